//! Boards under QEMU, and the Ethernet switch between them, in real time.
//!
//! Each board is wired to this process by socket pairs, so nothing it sends can leave the machine.

mod board;
mod bridge;
mod firmware;
pub(crate) mod log;
mod qemu;
pub(crate) mod switch;

use std::collections::VecDeque;
use std::marker::PhantomData;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rustix::event::{Timespec, poll};
use rustix::io::Errno;
use tickstep::{Cabinet, CabinetSet, Instant};

use crate::link::LinkModel;
use board::Board;
use bridge::Bridge;
pub use firmware::Firmware;
pub use log::LogLine;
use switch::Switch;
pub use switch::Traffic;

/// One of a board's two lossless byte channels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Uart {
    /// UART0: reports and commands.
    Control,
    /// UART1: the service console.
    Console,
}

/// Something that a board did.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// It wrote these bytes, which may begin and end anywhere in a message.
    Serial(Uart, Vec<u8>),
    /// It logged a line.
    Log(LogLine),
    /// It was switched off, or its firmware ended well. All that it wrote came before this.
    Off,
}

/// Up to 16 boards on one switch. Dropping it switches them off.
///
/// Frames and bytes move only inside [`poll`](Self::poll), so time spent elsewhere adds to the
/// link's delay. A board's receive FIFO holds about 10 KiB, or 18 of the longest datagrams; more
/// than that at one moment may be lost even on a perfect link.
pub struct Lan {
    firmware: Firmware,
    boards: [Option<Board>; Cabinet::COUNT],
    switch: Switch,
    bridge: Option<Bridge>,
    events: VecDeque<Result<(Cabinet, Event)>>,
    origin: std::time::Instant,
    /// Boards are killed when the thread that started them ends, so this has to stay on it.
    _not_send: PhantomData<*const ()>,
}

impl Lan {
    /// A switch whose faults follow `model` and `seed`, with every board off.
    pub fn new(firmware: Firmware, model: LinkModel, seed: u64) -> Self {
        Self {
            firmware,
            boards: Default::default(),
            switch: Switch::new(model, seed),
            bridge: None,
            events: VecDeque::new(),
            origin: std::time::Instant::now(),
            _not_send: PhantomData,
        }
    }

    /// Lets desktop cabinets and service tools on loopback reach boards that run the cabinet's
    /// firmware, on this machine from `port` up. The bridge takes the place of board 15.
    pub fn bridge(&mut self, port: u16) {
        self.bridge = Some(Bridge::new(port));
    }

    /// The time since the LAN was made.
    pub fn now(&self) -> Instant {
        Instant::default() + self.origin.elapsed()
    }

    /// The boards that are on, frozen or not.
    pub fn powered(&self) -> CabinetSet {
        let all = CabinetSet::from_bits(u16::MAX).iter();
        all.filter(|cabinet| self.boards[cabinet.index()].is_some()).collect()
    }

    /// Boots a board that is off. The firmware gets `arguments` by semihosting.
    pub fn power_on(&mut self, cabinet: Cabinet, arguments: &[String]) -> Result<()> {
        let slot = &mut self.boards[cabinet.index()];
        ensure!(slot.is_none(), "board {cabinet} is already on");
        *slot = Some(Board::start(&self.firmware, arguments)?);
        Ok(())
    }

    /// Cuts a board's power, if it is on.
    pub fn power_off(&mut self, cabinet: Cabinet) {
        let Some(board) = self.boards[cabinet.index()].take() else { return };
        let outcome =
            board.stop(&self.firmware, |event| self.events.push_back(Ok((cabinet, event))));
        let outcome = outcome.with_context(|| format!("board {cabinet} crashed"));
        self.events.push_back(outcome.map(|()| (cabinet, Event::Off)));
    }

    /// Stops a board's processor, but not its clock, for `duration` from now.
    pub fn freeze(&mut self, cabinet: Cabinet, duration: Duration) -> Result<()> {
        let until = self.now() + duration;
        self.board(cabinet)?.freeze(until)
    }

    /// Queues `bytes` for a board, which may still be booting.
    pub fn write(&mut self, cabinet: Cabinet, uart: Uart, bytes: &[u8]) -> Result<()> {
        self.board(cabinet)?.write(uart, bytes);
        Ok(())
    }

    /// Loses all frames from `from` to `to`, until [`heal`](Self::heal).
    pub fn cut(&mut self, from: Cabinet, to: Cabinet) {
        self.switch.network.cut(from, to);
    }

    /// Loses so many more of them, in percent.
    pub fn lose(&mut self, from: Cabinet, to: Cabinet, percent: f64) {
        self.switch.network.lose(from, to, percent);
    }

    /// Undoes [`cut`](Self::cut) and [`lose`](Self::lose).
    pub fn heal(&mut self, from: Cabinet, to: Cabinet) {
        self.switch.network.heal(from, to);
    }

    /// Loses all frames from and to a board, or lets them pass again.
    pub fn set_cable(&mut self, cabinet: Cabinet, plugged: bool) {
        self.switch.network.set_cable(cabinet, plugged);
    }

    /// Applies `model` to frames sent from now on.
    pub fn set_model(&mut self, model: LinkModel) {
        self.switch.network.set_model(model);
    }

    /// What a board has sent since the LAN was made, over all its boots.
    pub fn traffic(&self, cabinet: Cabinet) -> Traffic {
        self.switch.traffic(cabinet)
    }

    /// Runs the LAN until there is an event, or until `deadline`, which gives `None`.
    ///
    /// # Errors
    /// If a board crashed; the error quotes its last log line. That board is then off, and the
    /// others play on.
    pub fn poll(&mut self, deadline: Instant) -> Result<Option<(Cabinet, Event)>> {
        while self.events.is_empty() {
            self.sleep(deadline)?;
            self.serve()?;
            if self.now() >= deadline {
                break;
            }
        }
        self.events.pop_front().transpose()
    }

    fn board(&mut self, cabinet: Cabinet) -> Result<&mut Board> {
        self.boards[cabinet.index()].as_mut().with_context(|| format!("board {cabinet} is off"))
    }

    /// Sleeps until there may be something to serve.
    fn sleep(&self, deadline: Instant) -> Result<()> {
        let boards = || self.boards.iter().flatten();
        let alarms =
            boards().filter_map(Board::frozen_until).chain(self.switch.network.next_arrival());
        let timeout = Timespec::try_from(alarms.fold(deadline, Ord::min).since(self.now()))?;
        let mut interests: Vec<_> = boards().flat_map(Board::interests).collect();
        interests.extend(self.bridge.iter().flat_map(Bridge::interests));
        match poll(&mut interests, Some(&timeout)) {
            Ok(_) | Err(Errno::INTR) => Ok(()),
            Err(error) => Err(error).context("cannot wait for the boards"),
        }
    }

    fn serve(&mut self) -> Result<()> {
        let (now, powered) = (self.now(), self.powered());
        let up = if self.bridge.is_some() { powered.with(bridge::PORT) } else { powered };
        if let Some(bridge) = &mut self.bridge {
            bridge.take_frames(|frame| self.switch.forward(now, bridge::PORT, up, frame));
        }
        for cabinet in powered.iter() {
            let Some(board) = &mut self.boards[cabinet.index()] else { continue };
            board.thaw_if_due(now)?;
            board.take_frames(|frame| self.switch.forward(now, cabinet, up, frame));
            board.exchange(&self.firmware, |event| self.events.push_back(Ok((cabinet, event))));
            if board.has_ended() {
                self.power_off(cabinet);
            }
        }
        while let Some(delivery) = self.switch.network.pop_due(now) {
            if let Some(board) = &self.boards[delivery.to.index()] {
                board.give_frame(&delivery.payload);
            } else if let (bridge::PORT, Some(bridge)) = (delivery.to, &mut self.bridge) {
                bridge.give_frame(delivery.from, &delivery.payload)?;
            }
        }
        Ok(())
    }
}
