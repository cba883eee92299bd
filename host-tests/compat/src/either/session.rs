//! A session as a [`Cabinet`]. It is compiled once for each kernel, so it also shows that a program
//! written against the release still builds.

use super::kernel::{self, Config, Confirmed, Delay, Destination, Evidence, Frame, Frontend};
use super::kernel::{Instant, Layout, Loaded, Mismatch, OnDesync, Prompt, Session, SharedKey};
use super::kernel::{Stage, Storage, Transfer, evidence_bytes, transfer_bytes};
use crate::cabinet::{Cabinet, Call, Event, Output, Reading, Setup, Status};
use crate::game::Stir;

const SEATS: usize = 8;
const HISTORY: usize = 32;

struct Running {
    session: Session<'static, Stir>,
    player: Player,
}

struct Player {
    random: fastrand::Rng,
    held: [u16; SEATS],
    flip: Option<Frame>,
    outputs: Vec<Output>,
}

pub fn leak<T>(value: T) -> &'static mut T {
    Box::leak(Box::new(value))
}

pub fn boot(setup: &Setup, nonce: u64) -> Box<dyn Cabinet> {
    let layout = Layout::new(&setup.layout).unwrap();
    let mut config = Config::new(kernel::Cabinet::new(setup.number), layout, nonce);
    config.window = setup.window;
    config.delay = setup.delay.map_or(Delay::Auto, Delay::Frames);
    config.max_snapshots = setup.snapshots;
    config.timeout = setup.timeout;
    config.first_frame = Frame::new(setup.first_frame);
    config.key = setup.key.map(SharedKey::new);
    config.on_desync = if setup.lends { OnDesync::Recover } else { OnDesync::Halt };
    let mut session = if setup.pair {
        Session::new(leak(Storage::<Stir, 4, 8, HISTORY, 2>::new()), &config).unwrap()
    } else {
        Session::new(leak(Storage::<Stir, SEATS, 8, HISTORY, 8>::new()), &config).unwrap()
    };
    if setup.lends {
        let transfer = Transfer::new(vec![0; transfer_bytes::<Stir>(SEATS)]);
        let evidence = Evidence::new(vec![0; evidence_bytes::<Stir>(SEATS, HISTORY)]);
        let transfer = super::lend_later_parts(&mut session, transfer, nonce);
        session.lend_transfer(leak(transfer)).unwrap();
        session.lend_evidence(leak(evidence)).unwrap();
    }
    let random = fastrand::Rng::with_seed(nonce);
    let player = Player { random, held: [0; SEATS], flip: None, outputs: Vec::new() };
    Box::new(Running { session, player })
}

impl Running {
    fn turn(&mut self, now: Instant) {
        self.session.advance(now, &mut self.player);
        let mut buffer = [0; kernel::MAX_DATAGRAM];
        while let Some((to, bytes)) = self.session.poll_transmit(&mut buffer) {
            let to = if let Destination::Cabinet(to) = to { Some(to.number()) } else { None };
            self.player.outputs.push(Output::Sent { to, bytes: bytes.to_vec() });
        }
        if let Some(mut gathered) = self.session.gathered().filter(|it| it.is_complete()) {
            let mut file = Vec::new();
            gathered.write(&mut |bytes: &[u8]| file.extend_from_slice(bytes), &[]).unwrap();
            gathered.release();
            self.player.outputs.push(Output::Capture(file));
        }
    }
}

impl Cabinet for Running {
    fn call(&mut self, call: Call<'_>) -> Vec<Output> {
        match call {
            Call::Receive(now, bytes) => {
                self.session.handle_datagram(Instant::from_micros(now), bytes, &mut self.player);
            }
            Call::Turn(now) => self.turn(Instant::from_micros(now)),
            Call::Leave => self.session.leave(&mut self.player),
            Call::Restart => self.session.restart(&mut self.player),
            Call::Flip(frame) => self.player.flip = Some(Frame::new(frame)),
        }
        std::mem::take(&mut self.player.outputs)
    }

    fn read(&self) -> Reading {
        let ((frame, checksum), stats) = (self.session.confirmed(), self.session.stats());
        Reading {
            deadline: self.session.deadline().as_micros(),
            status: match self.session.status() {
                kernel::Status::Searching => Status::Searching,
                kernel::Status::Joining => Status::Joining,
                kernel::Status::Playing => Status::Playing,
                kernel::Status::Spectating => Status::Spectating,
                kernel::Status::Waiting(awaited) => Status::Waiting(awaited.bits()),
                _ => Status::Stopped,
            },
            players: self.session.players().bits(),
            frame: self.session.frame().number(),
            confirmed: (frame.number(), checksum.bits()),
            malformed: stats.malformed,
            bad_tag: stats.bad_tag,
        }
    }
}

impl Frontend<Stir> for Player {
    fn input(&mut self, prompt: &Prompt<'_, Stir>) -> Option<u16> {
        let held = &mut self.held[prompt.seat.index()];
        // A change of one bit and a change of many travel in different forms.
        match self.random.u8(..16) {
            0 => *held = self.random.u16(..),
            1..4 => *held ^= 1 << self.random.u8(..16),
            _ => {}
        }
        let (seat, frame) = (prompt.seat.number(), prompt.frame.number());
        self.outputs.push(Output::Pressed { seat, frame, span: prompt.span, input: *held });
        Some(*held)
    }

    fn effect(&mut self, frame: Frame, effect: u8, stage: Stage) {
        self.outputs.push(Output::Effect { frame: frame.number(), effect, stage: stage as u8 });
    }

    fn confirmed(&mut self, confirmed: &Confirmed<'_, Stir>) {
        let Confirmed { frame, inputs, checksum, .. } = confirmed;
        let input = |seat: kernel::Seat| (seat.number(), inputs.packed(seat).unwrap() as u16);
        let inputs = inputs.seats().iter().map(input).collect();
        let (frame, checksum) = (frame.number(), checksum.bits());
        self.outputs.push(Output::Confirmed { frame, inputs, checksum });
    }

    fn event(&mut self, event: kernel::Event) {
        use kernel::Event as E;
        self.outputs.push(Output::Event(match event {
            E::Started { .. } => Event::Started,
            E::Interrupted { cabinet } => Event::Interrupted(cabinet.number()),
            E::Resumed { cabinet } => Event::Resumed(cabinet.number()),
            E::Dropped { cabinet, frame } => {
                Event::Dropped { cabinet: cabinet.number(), frame: frame.number() }
            }
            E::Joined { cabinet, frame } => {
                Event::Joined { cabinet: cabinet.number(), frame: frame.number() }
            }
            E::Refused { cabinet, mismatch } => {
                Event::Refused { cabinet: cabinet.number(), for_key: mismatch == Mismatch::Key }
            }
            E::Desync(it) => {
                Event::Desync { frame: it.frame.number(), exact: it.exact, odd: it.odd.bits() }
            }
            E::Recovered { cabinet, .. } => Event::Recovered(cabinet.number()),
            E::MatchFound(other) => Event::MatchFound { senior: other.senior },
            other => Event::Other(format!("{other:?}")),
        }));
    }

    fn loaded(&mut self, loaded: &Loaded<'_, Stir>) {
        self.flip = None;
        let (frame, fresh) = (loaded.frame.number(), loaded.start.is_some());
        self.outputs.push(Output::Event(Event::Loaded { frame, fresh }));
    }

    fn after_step(&mut self, frame: Frame, state: &mut Stir) {
        state.pot ^= u32::from(self.flip == Some(frame));
    }
}
