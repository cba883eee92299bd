//! Matches in one process and in virtual time. The same scenario always gives the same outcome.
//!
//! ```
//! # #[cfg(feature = "brawl")] {
//! use tickstep_host::{Scenario, sim};
//!
//! let scenario = Scenario::parse(["--cabinets", "3", "--rtt", "100", "--at", "2 off 1"])?;
//! let outcome = sim::play::<brawl::Brawl>(&scenario)?;
//! assert!(outcome.ok);
//! assert_eq!(outcome.cabinets[0].peers, [tickstep::Cabinet::new(2)]);
//! # }
//! # Ok::<(), anyhow::Error>(())
//! ```

mod cabinet;
mod transmitter;

use crate::interrupt;
use crate::link::Network;
use crate::outcome::{Outcome, Tally};
use crate::scenario::{Act, Order, Scenario};
use anyhow::Result;
use cabinet::{Crystal, Simulated};
use std::collections::VecDeque;
use std::time::Duration;
use tickstep::{Cabinet, CabinetSet, Destination, Frame, Game, Instant, Session, Stage};
use tickstep_hal::{Link, Playable};
use tickstep_rig::{Command, Observer, Report};
use transmitter::Transmitter;

/// Of polls at one instant. More means a deadline that never moves, which on a board is a busy loop.
const MOST_ROUNDS: u32 = 100_000;

/// Plays a scenario to its end.
///
/// # Errors
/// If its files cannot be written.
pub fn play<G: Playable>(scenario: &Scenario) -> Result<Outcome> {
    Simulation::<G>::new(scenario)?.finish(&mut ())
}

/// Looks inside a simulation as it runs. `()` looks at nothing.
pub trait Watcher<G: Game> {
    /// A cabinet has had its turn; `session` is as its player would now see it.
    fn polled(&mut self, now: Instant, session: &Session<'_, G>) {
        let _ = (now, session);
    }

    /// An effect has reached a stage on `cabinet`.
    fn effect(&mut self, cabinet: Cabinet, frame: Frame, effect: G::Effect, stage: Stage) {
        let _ = (cabinet, frame, effect, stage);
    }

    /// A datagram is put on the link, which may yet lose it.
    fn sent(&mut self, from: Cabinet, to: Cabinet, datagram: &[u8]) {
        let _ = (from, to, datagram);
    }
}

impl<G: Game> Watcher<G> for () {}

/// A scenario that is being played, for tests that need to look at it or meddle on the way.
pub struct Simulation<'s, G: Game> {
    scenario: &'s Scenario,
    now: Instant,
    next_action: usize,
    network: Network<Vec<u8>>,
    cabinets: Vec<Simulated<G>>,
    tally: Tally,
}

impl<'s, G: Playable> Simulation<'s, G> {
    /// The scenario at time zero.
    ///
    /// # Errors
    /// If its files could not be written.
    pub fn new(scenario: &'s Scenario) -> Result<Self> {
        scenario.prepare_record()?;
        let mut origins = fastrand::Rng::with_seed(scenario.options.seed);
        let cabinets = scenario.everyone().iter().map(|cabinet| {
            // No two clocks agree, and each passes 2³² µs within its first ten seconds.
            let reading = Instant::from_micros((1 << 32) - origins.u64(..10_000_000));
            Simulated::new(
                scenario.plan(cabinet),
                Crystal::new(reading),
                Transmitter::new(scenario.options.line),
            )
        });
        let mut simulation = Self {
            scenario,
            now: Instant::default(),
            next_action: 0,
            network: Network::new(scenario.link(), scenario.options.seed),
            cabinets: cabinets.collect(),
            tally: Tally::new::<G>(scenario),
        };
        for (cabinet, order) in scenario.boot_orders() {
            order.amend(&mut simulation.cabinets[cabinet.index()].plan);
        }
        for cabinet in scenario.everyone().iter().filter(|&cabinet| scenario.starts_on(cabinet)) {
            simulation.order(cabinet, Order::On, &mut ())?;
        }
        Ok(simulation)
    }

    /// Plays until `time` after the beginning.
    ///
    /// # Errors
    /// If a cabinet refuses the settings that an action gives it.
    pub fn run_until(&mut self, time: Duration, watcher: &mut dyn Watcher<G>) -> Result<()> {
        let (end, mut rounds) = (Instant::default() + time, 0);
        loop {
            let action = self.scenario.actions.get(self.next_action);
            let action_time = action.map(|action| Instant::default() + action.time);
            let turns = self.cabinets.iter().filter_map(Simulated::next_turn);
            let next = turns.chain(action_time).chain(self.network.next_arrival()).min();
            let Some(next) = next.filter(|&next| next <= end) else { break };
            let time_passes = next > self.now;
            self.now = self.now.max(next);
            if let Some(action) = action.filter(|_| action_time == Some(next)) {
                self.next_action += 1;
                self.act(action.act, watcher)?;
                continue;
            }
            rounds = if time_passes { 0 } else { rounds + 1 };
            assert!(rounds < MOST_ROUNDS, "at {:?} a cabinet never lets time pass", self.now);
            while let Some(delivery) = self.network.pop_due(self.now) {
                self.cabinets[delivery.to.index()].deliver(self.now, delivery.payload);
            }
            for cabinet in self.scenario.everyone().iter() {
                if self.cabinets[cabinet.index()].next_turn().is_some_and(|turn| turn <= self.now) {
                    self.poll(cabinet, watcher);
                }
            }
        }
        self.now = self.now.max(end);
        Ok(())
    }

    /// Puts a datagram straight into a cabinet's receive queue.
    pub fn inject(&mut self, to: Cabinet, datagram: &[u8]) {
        if let Some(cabinet) = self.cabinets.get_mut(to.index()) {
            cabinet.deliver(self.now, datagram.to_vec());
        }
    }

    /// Plays the rest of the scenario and checks it against the reference.
    ///
    /// # Errors
    /// As [`run_until`](Self::run_until), or if the scenario's files cannot be written.
    pub fn finish(mut self, watcher: &mut dyn Watcher<G>) -> Result<Outcome> {
        self.run_until(self.scenario.options.seconds, watcher)?;
        self.finish_now(watcher)
    }

    /// [`finish`](Self::finish), for a command: it tells each whole second, and an interrupt ends it there.
    pub(crate) fn finish_or_stop(
        mut self,
        watcher: &mut dyn Watcher<G>,
        passed: &dyn Fn(),
    ) -> Result<Outcome> {
        for time in (1..=self.scenario.options.seconds.as_secs()).map(Duration::from_secs) {
            self.run_until(time, watcher)?;
            if interrupt::is_requested() {
                self.scenario.say_interrupted(time);
                return self.finish_now(watcher);
            }
            passed();
        }
        self.finish(watcher)
    }

    pub(crate) fn finish_now(mut self, watcher: &mut dyn Watcher<G>) -> Result<Outcome> {
        for cabinet in self.scenario.everyone().iter() {
            self.command(cabinet, Command::Finish, watcher)?;
        }
        self.tally.finish::<G>(self.scenario)
    }

    fn act(&mut self, act: Act, watcher: &mut dyn Watcher<G>) -> Result<()> {
        match act {
            Act::Cabinet(cabinet, order) => self.order(cabinet, order, watcher)?,
            Act::Cut(from, to) => self.network.cut(from, to),
            Act::Lose(from, to, percent) => self.network.lose(from, to, percent),
            Act::Heal(from, to) => self.network.heal(from, to),
            Act::Cable(cabinet, plugged) => self.network.set_cable(cabinet, plugged),
            Act::Link(model) => self.network.set_model(model),
        }
        Ok(())
    }

    fn order(
        &mut self,
        cabinet: Cabinet,
        order: Order,
        watcher: &mut dyn Watcher<G>,
    ) -> Result<()> {
        if matches!(order, Order::On | Order::Off) {
            self.command(cabinet, Command::Flush, watcher)?;
        }
        let (now, simulated) = (self.now, &mut self.cabinets[cabinet.index()]);
        match order {
            Order::On if simulated.running.is_none() || self.tally.has_quit(cabinet) => {
                self.scenario.count_boot(&mut simulated.plan);
                self.tally.power(cabinet, true);
                let observer = &mut Witness { tally: &mut self.tally, watcher, cabinet, now };
                simulated.boot(now, self.scenario.upload::<G>(cabinet), observer)?;
            }
            Order::Off => {
                simulated.running = None;
                self.tally.power(cabinet, false);
            }
            Order::Freeze(time) => simulated.frozen_until = simulated.frozen_until.max(now + time),
            Order::Clock(ppm) => {
                simulated.crystal.set_rate(now, ppm);
                simulated.wake = now;
            }
            _ => {
                if let Some(command) = order.amend(&mut simulated.plan) {
                    self.command(cabinet, command, watcher)?;
                }
            }
        }
        Ok(())
    }

    fn command(
        &mut self,
        cabinet: Cabinet,
        command: Command,
        watcher: &mut dyn Watcher<G>,
    ) -> Result<()> {
        let (now, simulated) = (self.now, &mut self.cabinets[cabinet.index()]);
        let observer = &mut Witness { tally: &mut self.tally, watcher, cabinet, now };
        let reading = simulated.crystal.read(now);
        if let Some(running) = &mut simulated.running {
            running.with_rig_mut(|rig| rig.obey(command, reading, observer))?;
            simulated.wake = now;
        }
        Ok(())
    }

    fn poll(&mut self, cabinet: Cabinet, watcher: &mut dyn Watcher<G>) {
        let (now, simulated) = (self.now, &mut self.cabinets[cabinet.index()]);
        let Some(running) = &mut simulated.running else { return };
        let mut port = Port { inbox: &mut simulated.inbox, sent: Vec::new() };
        let reading = simulated.crystal.read(now);
        let deadline = running.with_rig_mut(|rig| {
            let observer = &mut Witness { tally: &mut self.tally, watcher, cabinet, now };
            let deadline = rig.poll(&mut port, reading, observer);
            watcher.polled(now, rig.session());
            deadline
        });
        let others = self.scenario.everyone().without(cabinet);
        for (to, datagram) in port.sent {
            let receivers = match to {
                Destination::Cabinet(to) if !self.scenario.options.line.shared => {
                    others & CabinetSet::EMPTY.with(to)
                }
                _ => others,
            };
            let departure = simulated.transmitter.accept(now, datagram.len());
            for to in receivers.iter() {
                watcher.sent(cabinet, to, &datagram);
                if let Some(departure) = departure {
                    self.network.send(departure, cabinet, to, datagram.clone());
                }
            }
        }
        simulated.wake = simulated.crystal.when(deadline).max(now);
    }
}

struct Port<'p> {
    inbox: &'p mut VecDeque<Vec<u8>>,
    sent: Vec<(Destination, Vec<u8>)>,
}

impl Link for Port<'_> {
    fn send(&mut self, to: Destination, datagram: &[u8]) {
        self.sent.push((to, datagram.to_vec()));
    }

    fn receive(&mut self, buffer: &mut [u8]) -> Option<usize> {
        let datagram = self.inbox.pop_front()?;
        let len = datagram.len().min(buffer.len());
        buffer[..len].copy_from_slice(&datagram[..len]);
        Some(len)
    }
}

struct Witness<'w, G> {
    tally: &'w mut Tally,
    watcher: &'w mut dyn Watcher<G>,
    cabinet: Cabinet,
    now: Instant,
}

impl<G: Game> Observer<G> for Witness<'_, G> {
    fn report(&mut self, report: Report<'_>) {
        self.tally.note(self.now.since(Instant::default()), self.cabinet, report);
    }

    fn effect(&mut self, frame: Frame, effect: G::Effect, stage: Stage) {
        self.watcher.effect(self.cabinet, frame, effect, stage);
    }
}
