//! A tickstep cabinet. It wakes for every datagram and for its deadlines.

use crate::arena::{Outbox, Player, Progress};
use crate::meter;
use crate::pads::Pads;
use anyhow::{Context, Result, ensure};
use tickstep::{
    Cabinet, Checksum, Config, Evidence, Frontend, Game, Input, Instant, Loaded, MAX_DATAGRAM,
    Prompt, Session, Start, Stats, Storage, Transfer, evidence_bytes, transfer_bytes,
};

/// One turn, as firmware must repeat it.
pub struct Turn {
    pub now: Instant,
    pub input: u16,
    pub arrival: Vec<u8>,
    /// These two are as of the end of the turn.
    pub stats: Stats,
    pub chain: Checksum,
}

struct Hands<'p> {
    pads: &'p Pads,
    last: u16,
    start: Option<Start<'static>>,
}

impl<G: Game> Frontend<G> for Hands<'_> {
    fn input(&mut self, prompt: &Prompt<'_, G>) -> Option<G::Input> {
        let (seat, frame) = (prompt.seat.number(), prompt.frame.number());
        self.last = meter::aside(|| self.pads.at(seat, frame));
        Some(G::Input::unpack(self.last.into()))
    }

    fn loaded(&mut self, loaded: &Loaded<'_, G>) {
        self.start = loaded.start.map(|it| Start::new(it.seed(), it.settings(), it.seats(), &[]));
    }
}

pub struct Ours<'p, G: Game> {
    session: Session<'static, G>,
    hands: Hands<'p>,
    buffer: [u8; MAX_DATAGRAM],
    deadline: Instant,
    /// Every turn so far, if this is set.
    pub log: Option<Vec<Turn>>,
}

/// A session borrows its memory, and a benchmark ends too soon to need it back.
fn leak<T>(value: T) -> &'static mut T {
    Box::leak(Box::new(value))
}

impl<'p, G: Game> Ours<'p, G> {
    pub fn boot(config: &Config<'static>, pads: &'p Pads, now: Instant) -> Result<Self> {
        Ok(Self {
            session: Session::new(leak(Storage::<G, 8>::new()), config)?,
            hands: Hands { pads, last: 0, start: None },
            buffer: [0; MAX_DATAGRAM],
            deadline: now,
            log: None,
        })
    }

    /// Switches on joining and evidence.
    pub fn lend_everything(&mut self) -> Result<()> {
        self.session.lend_transfer(leak(Transfer::new(vec![0; transfer_bytes::<G>(8)])))?;
        Ok(self.session.lend_evidence(leak(Evidence::new(vec![0; evidence_bytes::<G>(8, 32)])))?)
    }

    pub fn lend_line(&mut self) {
        self.session.lend_line(leak(<tickstep::Line>::new(tickstep::Medium::new())));
    }

    fn turn(&mut self, now: Instant, arrival: Option<Vec<u8>>, outbox: &mut Outbox) {
        let send = |to, datagram: &[u8]| meter::aside(|| outbox.push((to, datagram.to_vec())));
        let Self { session, hands, buffer, .. } = self;
        let datagram = arrival.as_deref();
        self.deadline =
            meter::library(|| workload::turn(session, hands, now, datagram, buffer, send));
        if let Some(log) = &mut self.log {
            let (stats, chain) = (session.stats(), session.confirmed().1);
            log.push(Turn {
                now,
                input: hands.last,
                arrival: arrival.unwrap_or_default(),
                stats,
                chain,
            });
        }
    }
}

impl<G: Game> Player for Ours<'_, G> {
    fn receive(&mut self, now: Instant, _: Cabinet, datagram: Vec<u8>, outbox: &mut Outbox) {
        self.turn(now, Some(datagram), outbox);
    }

    fn wake(&mut self, now: Instant, outbox: &mut Outbox) -> Result<()> {
        self.turn(now, None, outbox);
        Ok(())
    }

    fn deadline(&self) -> Instant {
        self.deadline
    }

    fn progress(&self) -> Progress {
        let frame = self.session.frame();
        let depth = frame.since(self.session.confirmed().0) as u32;
        Progress { frame: frame.number(), depth, stalled_ticks: self.session.stats().stalled_ticks }
    }

    /// The checksum is a chain, so the last one vouches for every frame.
    fn verify(&self) -> Result<()> {
        let start = self.hands.start.context("tickstep never started")?;
        let layout = self.session.layout();
        ensure!(start.seats() == layout.seats_of(layout.cabinets()), "tickstep started short");
        let (frame, checksum) = self.session.confirmed();
        let expected = self.hands.pads.reference::<G>(start).nth(frame.number() as usize);
        ensure!(
            expected.is_some_and(|(_, expected)| expected == checksum),
            "tickstep differs from the reference loop by frame {frame}"
        );
        Ok(())
    }
}
