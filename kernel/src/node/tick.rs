//! One turn of the loop: timers, local input, and the frame that is due.

use super::machine::{Machine, Pass};
use super::outbox::Errand;
use super::timing::FRAME;
use super::{Node, Phase};
use crate::{Event, Frame, Instant};

impl Node<'_> {
    /// Takes the caller's time, and counts it as stalled if a frame is waiting.
    #[inline]
    pub(super) fn observe_time(&mut self, now: Instant) {
        let step = self.clock.observe(now);
        if self.pace.owed && self.started {
            self.stats.stalled_ticks += self.pace.stall(step);
        }
    }

    /// Whether [`advance`](Self::advance) has anything to do.
    #[inline]
    pub(crate) fn wake(&mut self, now: Instant) -> bool {
        self.observe_time(now);
        if self.pace.encore.is_some_and(|encore| self.clock.now.since(encore) >= 0) {
            self.pace.encore = None;
            self.outbox.owe(Errand::Steady, self.open_peers());
        }
        self.pace.owed || self.tick_is_due()
    }

    #[inline]
    fn tick_is_due(&self) -> bool {
        !self.settings.display_locked && self.clock.now.since(self.pace.due) >= 0
    }

    /// Returns how many new frames ran.
    pub(crate) fn advance(&mut self, machine: &mut dyn Machine) -> u8 {
        let before = self.timeline.current;
        if self.pace.owed {
            self.run_owed(machine);
            self.notify_services(machine);
        }
        if self.tick_is_due() {
            self.tick(machine);
        }
        self.frames_since(before)
    }

    /// The part of a due tick that comes before its frame, which stays owed.
    pub(crate) fn begin_tick(&mut self, machine: &mut dyn Machine, now: Instant) {
        if !(self.wake(now) && self.tick_is_due()) {
            return;
        }
        if self.pace.owed {
            self.run_owed(machine);
            self.notify_services(machine);
        }
        self.run_timers(machine);
        if self.phase == Phase::Member {
            self.take_input(machine);
            let depth = (self.timeline.current + 1).since(self.confirmable());
            self.owe_steady(depth.clamp(0, self.settings.window.into()) as u8);
        }
        self.end_tick(machine);
    }

    pub(crate) fn refresh(&mut self, machine: &mut dyn Machine, now: Instant) -> u8 {
        self.observe_time(now);
        let before = self.timeline.current;
        for _ in 0..self.pace.frames_for_refresh(self.clock.now) {
            self.tick(machine);
        }
        self.frames_since(before)
    }

    #[inline]
    fn frames_since(&self, before: Frame) -> u8 {
        self.timeline.current.since(before).clamp(0, u8::MAX.into()) as u8
    }

    #[inline]
    pub(crate) fn deadline(&self) -> Instant {
        let tick = match self.settings.display_locked {
            true => self.clock.now.plus(self.pace.period.micros),
            false => self.pace.due,
        };
        let encore = self.pace.encore.filter(|&encore| tick.since(encore) > 0);
        self.clock.instant(encore.unwrap_or(tick))
    }

    fn tick(&mut self, machine: &mut dyn Machine) {
        self.run_timers(machine);
        if self.phase == Phase::Member {
            self.take_input(machine);
            self.run_owed(machine);
            self.owe_steady(self.depth());
        }
        self.end_tick(machine);
    }

    #[inline]
    fn run_timers(&mut self, machine: &mut dyn Machine) {
        self.pace.schedule(self.clock.now, self.lead());
        self.tick_lobby(machine);
        if self.phase == Phase::Member {
            self.watch_members(machine);
        }
    }

    #[inline]
    fn end_tick(&mut self, machine: &mut dyn Machine) {
        self.stats.ticks += u64::from(self.started && self.is_in_match());
        if self.has_services() {
            self.outbox.ask_services = true;
            self.notify_services(machine);
            self.serve(&mut |service, node| service.tick(node, machine));
            self.notify_services(machine);
        }
    }

    /// The mean lead over the other members. Each of them corrects by its own, so the match as a
    /// whole keeps its speed.
    #[inline]
    fn lead(&self) -> i32 {
        let leads = self.open_peers().iter().filter_map(|c| self.peers[c.index()].timing.lead());
        let (sum, count) = leads.fold((0, 0), |(sum, count), lead| (sum + lead, count + 1));
        let lead = if count > 1 { sum / count } else { sum };
        // Whole frames are all that a locked cabinet can shift by, so it lets half a one stand.
        if self.settings.display_locked && lead.abs() < FRAME * 5 / 8 { 0 } else { lead }
    }

    #[inline]
    fn take_input(&mut self, machine: &mut dyn Machine) {
        if self.roster.arriving.contains(self.settings.cabinet) {
            self.catch_up(machine);
        }
        if !core::mem::replace(&mut self.pace.owed, true) {
            self.pace.ticked_at = self.clock.now;
        }
        if self.roster.pause.is_none_or(|pause| pause.is_after(self.timeline.current)) {
            self.sample_inputs(machine);
        }
    }

    #[inline]
    fn owe_steady(&mut self, depth: u8) {
        self.outbox.owe(Errand::Steady, self.open_peers());
        let window = self.settings.window;
        // Near the end of the window one lost datagram means a stall, so it gets a second chance.
        if window > 0 && depth * 4 >= window * 3 && self.roster.pause.is_none() {
            self.pace.encore = Some(self.clock.now.plus(self.pace.period.micros / 2));
        }
    }

    /// How many frames the live state is past the confirmed one.
    #[inline]
    pub(crate) fn depth(&self) -> u8 {
        self.timeline.current.since(self.timeline.confirmed) as u8
    }

    /// Runs the frame that is due, if the window allows.
    fn run_owed(&mut self, machine: &mut dyn Machine) {
        let limit = self.confirmable();
        self.settle(machine, limit);
        let frame = self.timeline.current + 1;
        let may_guess = || {
            self.depth() < self.settings.window
                && !frame.is_after(self.head())
                && self.roster.pause.is_none()
        };
        if frame.is_after(limit) && !may_guess() {
            return;
        }
        if !self.started && !self.is_before_arrival(frame) {
            self.announce_start(machine, frame);
        }
        self.run_next(machine, limit, Pass::First);
        self.pace.owed = false;
    }

    pub(crate) fn is_before_arrival(&self, frame: Frame) -> bool {
        self.roster.arriving.contains(self.settings.cabinet) && self.roster.arrival.is_after(frame)
    }

    pub(crate) fn announce_start(&mut self, machine: &mut dyn Machine, frame: Frame) {
        if !core::mem::replace(&mut self.started, true) {
            machine.event(Event::Started { frame });
        }
    }

    /// A newcomer comes from its feeder's confirmed frames, a round trip behind the others. Before
    /// its own input counts it runs extra frames, up to where pacing would put it.
    #[cold]
    fn catch_up(&mut self, machine: &mut dyn Machine) {
        let mut level = self.roster.arrival - u32::from(self.delay.longest()) - 2;
        for cabinet in (self.open_peers() - self.roster.arriving).iter() {
            let peer = self.peer(cabinet);
            let reaches = i32::from(self.reach()) + i32::from(peer.timing.their_reach);
            let slack = (reaches * FRAME - peer.timing.round_trip()) / (2 * FRAME);
            level = level.earlier(peer.have + u32::from(self.settings.window) - slack as u32 - 1);
        }
        for _ in 0..3 {
            if level.is_after(self.timeline.current) {
                self.run_owed(machine);
            }
        }
    }
}
