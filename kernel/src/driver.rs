//! Runs the node, and after it the services in lent memory. The services call the node, which knows
//! nothing of them. A line, if one is lent, calls this.

use crate::engine::App;
use crate::joining::Joiner;
use crate::lent::{Collector, Lent, Room};
use crate::node::{Node, Order, Received};
use crate::wire::control::{self, Message, topic};
use crate::{Cabinet, Checksum, Destination, Frame, Instant, MAX_DATAGRAM};

#[repr(C)]
pub(crate) struct Driver<'a> {
    node: Node<'a>,
    /// Evidence, then transfer: a transfer may replace the state that evidence needs.
    services: [Option<Lent<'a>>; 2],
}

impl<'a> Driver<'a> {
    #[inline(always)]
    pub fn new(node: Node<'a>) -> Self {
        Self { node, services: [None, None] }
    }

    #[inline]
    pub fn node(&self) -> &Node<'a> {
        &self.node
    }

    #[inline]
    pub fn node_mut(&mut self) -> &mut Node<'a> {
        &mut self.node
    }

    pub fn lend_evidence(&mut self, evidence: Lent<'a>) {
        self.services[0] = Some(evidence);
    }

    pub fn lend_transfer(&mut self, transfer: Lent<'a>, joiner: &'a mut Joiner) {
        self.services[1] = Some(transfer);
        self.node.allow_joining(joiner);
    }

    pub fn collector(&mut self) -> Option<(&mut Collector, &mut [u8])> {
        let (evidence, bytes) = self.services[0].as_mut()?;
        Some((evidence.collector()?, bytes))
    }

    #[inline(always)]
    pub fn receive(&mut self, app: &mut dyn App, datagram: &[u8]) {
        match self.node.receive(app, datagram) {
            Received::Steady => {}
            Received::Rare => self.wake_services(app),
            Received::Foreign(message) => self.offer(app, &message),
        }
    }

    #[inline(never)]
    fn wake_services(&mut self, app: &mut dyn App) {
        self.node.expect_foreign();
        self.notify(app);
    }

    #[cold]
    #[inline(never)]
    fn offer(&mut self, app: &mut dyn App, message: &Message<'_>) {
        // Answers are far larger than requests, so one that a later request has replaced gets none.
        let asks = matches!(
            message.envelope.topic,
            topic::WANT_STATE | topic::WANT_FRAMES | topic::WANT_DUMP
        );
        for (service, bytes) in
            self.services.iter_mut().flatten().filter(|_| message.newest || !asks)
        {
            if let Err(reject) = service.receive(bytes, &mut self.node, app, message) {
                self.node.count_reject(reject);
            }
        }
        self.wake_services(app);
    }

    #[inline(never)]
    fn notify(&mut self, app: &mut dyn App) {
        for (service, bytes) in self.services.iter_mut().flatten() {
            service.observe(bytes, &mut self.node, app);
        }
    }

    /// Returns how many new frames ran.
    #[inline]
    pub fn advance(&mut self, app: &mut dyn App) -> u8 {
        let before = self.node.engine().current();
        self.run_owed(app);
        if self.node.is_tick_due() {
            self.tick(app, Order::Simulate);
        }
        self.frames_since(before)
    }

    /// The part of a due tick that comes before its frame, which stays owed.
    pub fn begin_tick(&mut self, app: &mut dyn App) {
        self.run_owed(app);
        self.tick(app, Order::Send);
    }

    pub fn refresh(&mut self, app: &mut dyn App, now: Instant) -> u8 {
        self.node.observe_time(now);
        let before = self.node.engine().current();
        for _ in 0..self.node.ticks_for_refresh() {
            self.tick(app, Order::Simulate);
        }
        self.frames_since(before)
    }

    #[inline]
    fn frames_since(&self, before: Frame) -> u8 {
        self.node.engine().current().since(before).clamp(0, u8::MAX.into()) as u8
    }

    #[inline]
    fn run_owed(&mut self, app: &mut dyn App) {
        if self.node.owes_frame() {
            self.node.run_owed(app);
            self.notify(app);
        }
    }

    #[inline]
    fn tick(&mut self, app: &mut dyn App, order: Order) {
        self.node.tick(app, order);
        if !matches!(self.services, [None, None]) {
            self.tick_services(app);
        }
    }

    #[inline(never)]
    fn tick_services(&mut self, app: &mut dyn App) {
        let [evidence, transfer] = &mut self.services;
        let mut tick = |(service, bytes): &mut Lent<'_>| service.tick(bytes, &mut self.node, app);
        if evidence.as_mut().is_some_and(&mut tick) | transfer.as_mut().is_some_and(tick) {
            self.wake_services(app);
        }
    }

    pub fn resume(&mut self, app: &mut dyn App, frame: Frame, checksum: Checksum) {
        self.node.resume(app, frame, checksum);
        self.notify(app);
    }

    pub fn kick(&mut self, app: &mut dyn App, cabinet: Cabinet) -> bool {
        let kicked = self.node.kick(app, cabinet);
        self.notify(app);
        kicked
    }

    #[inline]
    pub fn may_transmit(&self) -> bool {
        self.node.may_transmit()
    }

    #[inline(always)]
    pub fn transmit(&mut self, out: &mut [u8; MAX_DATAGRAM]) -> Option<(Destination, usize)> {
        self.node.transmit_steady(out).or_else(|| self.transmit_rare(out))
    }

    #[cold]
    #[inline(never)]
    fn transmit_rare(&mut self, out: &mut [u8; MAX_DATAGRAM]) -> Option<(Destination, usize)> {
        self.node.transmit(out).or_else(|| {
            let (to, len) = self.write_for_service(Room::AMPLE, out)?;
            self.node.expect_foreign();
            self.node.count_sent(len);
            Some((to, len))
        })
    }

    #[inline]
    pub fn write_for_service(
        &mut self,
        room: Room,
        out: &mut [u8; MAX_DATAGRAM],
    ) -> Option<(Destination, usize)> {
        for (service, bytes) in self.services.iter_mut().flatten() {
            let mut body = control::body_writer(out);
            if let Some(envelope) = service.transmit(bytes, &self.node, room, &mut body) {
                let len = body.len();
                let len = self.node.wrap(envelope, len, out)?;
                return Some((Destination::Cabinet(envelope.peer), len));
            }
        }
        None
    }
}
