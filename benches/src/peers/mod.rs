//! A cabinet of ggrs or fortress-rollback, which share their design.
//!
//! As in their examples it polls once a tick, and ticks a tenth slower while it is ahead.

mod fortress;
mod ggrs;

pub use self::{fortress::Fortress, ggrs::Ggrs};

use crate::arena::{Outbox, Player, Progress};
use crate::meter::{self, aside, game};
use crate::pads::Pads;
use anyhow::{Result, ensure};
use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Duration;
use tickstep::{
    Cabinet, Destination, Digest, Frame, FrameInputs, Game, Instant, Seat, SeatSet, Start, Step,
};
use workload::Unmetered;

type Crowd = workload::Crowd<Unmetered>;

/// They count the last confirmed frame into their window, so this lets them guess as far.
const PREDICTION_WINDOW: usize = workload::WINDOW as usize + 1;
const TICK: Duration = Duration::from_nanos(16_666_667);

/// What differs between the two libraries.
pub trait PeerSession: Sized {
    /// It compares checksums `interval` frames apart, or never.
    fn start(local: u8, cabinets: u8, interval: Option<u32>, socket: Socket) -> Result<Self>;
    /// Returns false while the handshake lasts.
    fn tick(&mut self, local: u8, input: u16, game: &mut Table) -> Result<bool>;
    /// The number of steps that made the state, and how many of those had every input.
    fn frames(&self) -> (u32, u32);
    fn is_ahead(&self) -> bool;
}

/// A socket in memory. Like a real one it copies bytes; the codec on top is the library's cost.
#[derive(Clone, Default)]
pub struct Socket(Rc<RefCell<Queues>>);

#[derive(Default)]
struct Queues {
    inbox: VecDeque<(Cabinet, Vec<u8>)>,
    outbox: Outbox,
}

impl Socket {
    fn send(&self, to: u8, datagram: &[u8]) {
        let to = Destination::Cabinet(Cabinet::new(to));
        aside(|| self.0.borrow_mut().outbox.push((to, datagram.to_vec())));
    }

    fn receive<'b>(&self, buffer: &'b mut [u8]) -> Option<(u8, &'b [u8])> {
        aside(|| {
            let (from, datagram) = self.0.borrow_mut().inbox.pop_front()?;
            let buffer = buffer.get_mut(..datagram.len())?;
            buffer.copy_from_slice(&datagram);
            Some((from.number(), &*buffer))
        })
    }
}

/// The game's side of the libraries' requests.
pub struct Table {
    state: Crowd,
    /// The game hashes only the frames that the library compares.
    interval: Option<u32>,
    /// Of each frame's last save, for the check against the reference.
    digests: Vec<Digest>,
}

impl Table {
    fn save(&mut self, frame: i32) -> (Option<Crowd>, Option<u128>) {
        aside(|| {
            self.digests.truncate(frame as usize);
            self.digests.push(Digest::of(&self.state));
        });
        let compared = self.interval.is_some_and(|it| (frame as u32).is_multiple_of(it));
        game(|| (Some(self.state.clone()), compared.then(|| Digest::of(&self.state).bits().into())))
    }

    fn load(&mut self, saved: &Crowd) {
        game(|| self.state.copy_from(saved));
    }

    fn step(&mut self, pads: impl Iterator<Item = u16>) {
        let mut inputs = FrameInputs::EMPTY;
        aside(|| (0..).zip(pads).for_each(|(seat, pad)| inputs.set(Seat::new(seat), pad)));
        game(|| self.state.step(&mut Step::new(Frame::ZERO, &inputs, &[])));
    }
}

pub struct Peer<'p, S> {
    session: S,
    number: u8,
    start: Start<'static>,
    socket: Socket,
    table: Table,
    pads: &'p Pads,
    due: Duration,
    stalled_ticks: u64,
}

impl<'p, S: PeerSession> Peer<'p, S> {
    pub fn boot(
        number: u8,
        cabinets: u8,
        interval: Option<u32>,
        pads: &'p Pads,
        now: Instant,
    ) -> Result<Self> {
        let start = Start::new(0, [0; 8], SeatSet::from_bits(u8::MAX >> (8 - cabinets)), &[]);
        let socket = Socket::default();
        Ok(Self {
            session: S::start(number, cabinets, interval, socket.clone())?,
            number,
            start,
            socket,
            table: Table { state: Crowd::start(&start), interval, digests: Vec::new() },
            pads,
            due: now.since(Instant::default()),
            stalled_ticks: 0,
        })
    }
}

impl<S: PeerSession> Player for Peer<'_, S> {
    fn receive(&mut self, _: Instant, from: Cabinet, datagram: Vec<u8>, _: &mut Outbox) {
        self.socket.0.borrow_mut().inbox.push_back((from, datagram));
    }

    fn wake(&mut self, _: Instant, outbox: &mut Outbox) -> Result<()> {
        let before = self.session.frames().0;
        let input = self.pads.at(self.number, before + 1);
        let running = meter::library(|| self.session.tick(self.number, input, &mut self.table))?;
        self.stalled_ticks += u64::from(running && self.session.frames().0 == before);
        self.due += if self.session.is_ahead() { TICK * 11 / 10 } else { TICK };
        outbox.append(&mut self.socket.0.borrow_mut().outbox);
        Ok(())
    }

    fn deadline(&self) -> Instant {
        Instant::default() + self.due
    }

    fn progress(&self) -> Progress {
        let (frame, confirmed) = self.session.frames();
        Progress {
            frame,
            depth: frame.saturating_sub(confirmed),
            stalled_ticks: self.stalled_ticks,
        }
    }

    fn verify(&self) -> Result<()> {
        let (frame, confirmed) = self.session.frames();
        let confirmed = confirmed.min(frame) as usize;
        let expected = self.pads.reference::<Crowd>(self.start).map(|(digest, _)| digest);
        ensure!(
            expected.take(confirmed).eq(self.table.digests.iter().copied().take(confirmed)),
            "a peer differs from the reference loop"
        );
        Ok(())
    }
}
