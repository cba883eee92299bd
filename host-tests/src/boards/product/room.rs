//! The boards of a scenario and the switch between them.

use super::booth::Booth;
use super::round::{self, Round};
use super::{Emulator, Extras, Report, judge};
use crate::lan::switch::Switch;
use crate::scenario::{Act, Order, Scenario};
use anyhow::{Context, Result, ensure};
use std::marker::PhantomData;
use std::time::Duration;
use tickstep::{Cabinet, Instant};
use tickstep_cabinet::service::LinkPage;
use tickstep_hal::Playable;
use tickstep_pico_emulator::Event;

/// How long the cabinets get at the end to answer and to write their recordings.
const CLOSING: Duration = Duration::from_secs(3);

/// The switch's port to the rest of the world.
const UPLINK: Cabinet = Cabinet::new(15);

/// Hears of what the boards do, with the time since the match was switched on.
pub trait Watcher {
    /// A line of a board's console or log.
    fn line(&mut self, time: Duration, cabinet: Cabinet, line: &str) {
        let _ = (time, cabinet, line);
    }

    /// Anything at a board's pins.
    fn event(&mut self, time: Duration, cabinet: Cabinet, event: &Event) {
        let _ = (time, cabinet, event);
    }
}

impl Watcher for () {}

/// A match between boards.
pub struct Room<'s, G, E> {
    scenario: &'s Scenario,
    booths: Vec<Booth<E>>,
    switch: Switch,
    /// Once the uplink is in use: the frames that have left by it.
    uplink: Option<Vec<Vec<u8>>>,
    now: Duration,
    /// How many of the scenario's actions are done.
    acted: usize,
    game: PhantomData<G>,
}

impl<'s, G: Playable, E: Emulator> Room<'s, G, E> {
    /// Flashes a board for each cabinet and sets it up at its console. Time begins after that, when
    /// they are switched on together.
    pub fn new(scenario: &'s Scenario, firmware: &E::Firmware, extras: &Extras) -> Result<Self> {
        let install = |cabinet| {
            let mut booth = Booth::<E>::install::<G>(scenario, cabinet, firmware, extras)
                .with_context(|| format!("board {cabinet}"))?;
            booth.set_power(scenario.starts_on(cabinet));
            Ok(booth)
        };
        Ok(Self {
            scenario,
            booths: scenario.everyone().iter().map(install).collect::<Result<_>>()?,
            switch: Switch::new(scenario.link(), scenario.options.seed),
            uplink: None,
            now: Duration::ZERO,
            acted: 0,
            game: PhantomData,
        })
    }

    /// A board, for what the scenario's actions cannot do.
    pub fn board(&mut self, cabinet: Cabinet) -> &mut E {
        &mut self.booths[cabinet.index()].board
    }

    /// The number that the board at this port of the switch last told. Only a blank one's differs.
    pub fn number(&self, port: Cabinet) -> Cabinet {
        self.booths[port.index()].number()
    }

    /// What the board at this port last told the service port.
    pub fn page(&self, port: Cabinet) -> Option<&LinkPage> {
        self.booths[port.index()].page()
    }

    /// As the actions `on` and `off`.
    pub fn set_power(&mut self, port: Cabinet, on: bool) {
        self.booths[port.index()].set_power(on);
    }

    /// Leaves the switches to the caller: no bot or trace plays.
    pub fn send_players_home(&mut self) {
        self.booths.iter_mut().for_each(Booth::send_players_home);
    }

    /// Puts `frames` into a further port of the switch, and returns those that have come out of it
    /// since the last call. The first call plugs it in.
    pub fn exchange(&mut self, frames: impl IntoIterator<Item = Vec<u8>>) -> Vec<Vec<u8>> {
        let (now, everyone) = (Instant::default() + self.now, self.scenario.everyone());
        frames.into_iter().for_each(|frame| self.switch.forward(now, UPLINK, everyone, &frame));
        self.uplink.replace(Vec::new()).unwrap_or_default()
    }

    /// Plays up to `time`, with the scenario's actions.
    pub fn run_until(&mut self, time: Duration, watcher: &mut dyn Watcher) -> Result<()> {
        while let Some(action) = self.scenario.actions.get(self.acted).filter(|it| it.time <= time)
        {
            while self.now < action.time {
                self.round(action.time, watcher)?;
            }
            self.act(action.act);
            self.acted += 1;
        }
        while self.now < time {
            self.round(time, watcher)?;
        }
        Ok(())
    }

    /// Plays for as long as no frame that is sent meanwhile can arrive, or for one turn.
    fn round(&mut self, limit: Duration, watcher: &mut dyn Watcher) -> Result<()> {
        let length = round::length(self.switch.network.shortest_trip());
        let (span, zero) = (self.now..limit.min(self.now + length), Instant::default());
        let mut rounds: Vec<_> = self.booths.iter().map(|_| Round::default()).collect();
        while let Some(delivery) = self.switch.network.pop_due(zero + span.end) {
            match (delivery.to, &mut self.uplink) {
                (UPLINK, Some(frames)) => frames.push(delivery.payload),
                (to, _) => rounds[to.index()].deliver(delivery.at.since(zero), delivery.payload),
            }
        }
        round::play(&mut self.booths, &mut rounds, &span);
        let everyone = self.scenario.everyone();
        let ports = if self.uplink.is_some() { everyone.with(UPLINK) } else { everyone };
        for (cabinet, round) in everyone.iter().zip(rounds) {
            let send = |at, frame: &[u8]| self.switch.forward(zero + at, cabinet, ports, frame);
            round.report(cabinet, send, watcher)?;
        }
        self.now = span.end;
        Ok(())
    }

    fn act(&mut self, act: Act) {
        match act {
            Act::Cut(from, to) => self.switch.network.cut(from, to),
            Act::Lose(from, to, percent) => self.switch.network.lose(from, to, percent),
            Act::Heal(from, to) => self.switch.network.heal(from, to),
            Act::Link(model) => self.switch.network.set_model(model),
            Act::Cable(cabinet, plugged) => self.booths[cabinet.index()].set_cable(plugged),
            Act::Cabinet(cabinet, order) => {
                let booth = &mut self.booths[cabinet.index()];
                match order {
                    Order::Off | Order::On => booth.set_power(order == Order::On),
                    Order::Freeze(time) => booth.freeze(time),
                    Order::Restart => booth.restart(),
                    Order::Flip { .. } => booth.board.type_text("flip\r"),
                    Order::Pause => booth.board.type_text("pause\r"),
                    Order::Unpause => booth.board.type_text("unpause\r"),
                    Order::Kick(whom) => booth.board.type_text(&format!("kick {whom}\r")),
                    _ => unreachable!("other orders are refused before the match"),
                }
            }
        }
    }

    /// Plays to the scenario's end, checks the match against the std build, and writes its files.
    pub fn finish(mut self, watcher: &mut dyn Watcher) -> Result<Report<E::Figures>> {
        self.run_until(self.scenario.options.seconds, watcher)?;
        self.finish_now(watcher)
    }

    pub(super) fn finish_now(mut self, watcher: &mut dyn Watcher) -> Result<Report<E::Figures>> {
        let everyone = self.scenario.everyone();
        let traffic: Vec<_> = everyone.iter().map(|cabinet| self.switch.traffic(cabinet)).collect();
        self.booths.iter_mut().try_for_each(Booth::begin_closing)?;
        let limit = self.now + CLOSING;
        while self.now < limit && !self.booths.iter().all(Booth::has_closed) {
            self.round(limit, watcher)?;
        }
        self.scenario.record().map_or(Ok(()), |files| files.clear())?;
        for (cabinet, booth) in everyone.iter().zip(&mut self.booths) {
            booth.save_files(self.scenario).with_context(|| format!("board {cabinet}"))?;
        }
        let mut booths: Vec<_> = self.booths.iter().zip(traffic).collect();
        booths.sort_by_key(|(booth, _)| booth.number());
        let numbers: Vec<_> = booths.iter().map(|(booth, _)| booth.number()).collect();
        ensure!(
            numbers.iter().copied().eq(everyone.iter()),
            "the boards have not numbered themselves from 0 up, but {numbers:?}; give them longer"
        );
        let evidence = booths.into_iter().map(|(booth, traffic)| booth.evidence(traffic));
        judge::<G, _>(self.scenario, evidence.collect())
    }
}
