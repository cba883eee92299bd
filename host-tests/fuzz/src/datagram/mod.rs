//! Three cabinets and a spectator play through a drop, a join and a desync, while the input edits,
//! inserts and loses their datagrams. Every tag passes, so each is a member that talks nonsense.
//!
//! The input is two bytes of set-up and then a list of [`Meddling`]s.

mod meddling;

use crate::game::{Churn, HERTZ};
use meddling::{CLASSES, Deed, FRAGMENT, HELLO, Meddling, REFUSAL, class_of};
use std::sync::LazyLock;
use std::time::Duration;
use tickstep::*;

const CABINETS: usize = 4;
const SEATS: usize = 4;
const LAST_TICK: u8 = 100;
/// The frames that one call may run, in histories: evidence is re-run from a checkpoint.
const MOST_STEPS: u32 = 5;
/// The datagrams that one cabinet may send in one tick.
const MOST_DATAGRAMS: usize = 256;

/// The last datagram of each class.
type Samples = [Vec<u8>; CLASSES as usize];

/// Lets a class be inserted before the story has come to it.
static SAMPLES: LazyLock<Samples> = LazyLock::new(|| {
    let stories = [0xc0, 0x80, 0x40, 0].map(|options| [0, options]).into_iter();
    let mut samples =
        stories.fold(Samples::default(), |all, setup| run::<1>(setup, Vec::new(), all));
    // No story has a refusal, frames for release 0.1.0, or a state that is too large.
    samples[usize::from(REFUSAL)] = [&[3], &samples[usize::from(HELLO)][1..]].concat();
    for topic in [9, 13] {
        samples[topic] = samples[15].clone();
        samples[topic][5] = topic as u8;
    }
    let missing = samples.iter().position(Vec::is_empty);
    assert_eq!(missing, None, "the story has to reach every class of datagram");
    samples
});

pub fn play(input: &[u8]) {
    let Some((&setup, rest)) = input.split_first_chunk::<2>() else { return };
    let meddlings = rest.as_chunks().0.iter().take(16).map(Meddling::parse).collect();
    let run = if setup[1] & 1 == 0 { run::<1> } else { run::<3> };
    run(setup, meddlings, SAMPLES.clone());
}

/// Each class of datagram inserted in each part of the story, and each of its fields made wild.
pub fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    let mut sow = |setup: [u8; 2], meddling: &[u8]| {
        let mut seed = [&setup, meddling].concat();
        seed.resize(2 + Meddling::LEN, 0);
        // The newcomer speaks whatever has become of its join.
        seed.extend([44, 0, meddling::STEADY, 2, 0xf, 2]);
        seed.resize(2 + 2 * Meddling::LEN, 0);
        seeds.push(seed);
    };
    for class in 0..CLASSES {
        let line = if class == 14 || class >= FRAGMENT { 0xc0 } else { 0 };
        for (index, tick) in (0..).zip([0, 2, 8, 16, 22, 30, 34, 38, 44, 56, 62, 70]) {
            let from = (index + class) % 3;
            sow([index * 21 + class, line | (index + class)], &[tick, 0, class, from, 0xf, 2]);
        }
        for (at, from) in (6..30).flat_map(|at| [(at, 0), (at, 1), (at, 2)]) {
            for (how, value) in [(5, 100), (6, 1), (7, 0)] {
                // A report's last fields are there only during the join.
                let tick = if at < 22 { 20 } else { 31 };
                sow([at % 4, line], &[tick, 1, class, from, 0xf, 63, how, at, value]);
            }
        }
    }
    seeds
}

#[derive(Default)]
struct Player {
    confirmed: Option<Frame>,
    steps: u32,
    /// Its game goes wrong from this frame on, until it gets another state.
    faulty_from: Option<Frame>,
}

impl<const MIN: u8> Frontend<Churn<MIN>> for Player {
    fn input(&mut self, prompt: &Prompt<'_, Churn<MIN>>) -> Option<u16> {
        Some((prompt.frame.number() as u16 / 3).wrapping_mul(37) << prompt.seat.number())
    }

    fn loaded(&mut self, loaded: &Loaded<'_, Churn<MIN>>) {
        (self.confirmed, self.faulty_from) = (Some(loaded.frame), None);
    }

    fn confirmed(&mut self, confirmed: &Confirmed<'_, Churn<MIN>>) {
        let before = self.confirmed.replace(confirmed.frame);
        assert_eq!(before, Some(confirmed.frame - 1), "frames are confirmed once and in order");
    }

    fn after_step(&mut self, frame: Frame, state: &mut Churn<MIN>) {
        self.steps += 1;
        assert!(self.steps <= MOST_STEPS * 128, "the work of one call is bounded");
        state.hash ^= u32::from(self.faulty_from == Some(frame));
    }
}

impl Player {
    fn for_one_call(&mut self) -> &mut Self {
        self.steps = 0;
        self
    }
}

fn config(cabinet: u8, [capacities, options]: [u8; 2]) -> Config<'static> {
    let pick = |shift: u8, choices: [u8; 4]| choices[usize::from(capacities >> shift & 3)];
    let has = |bit: u8| options >> bit & 1 != 0;
    let mut config = Config::new(Cabinet::new(cabinet), Layout::new(&[1, 2, 1]).unwrap(), 1);
    config.max_history = pick(0, [16, 8, 32, 128]);
    config.max_snapshots = pick(2, [8, 1, 2, 3]);
    config.window = pick(4, [4, 0, 2, 20]).min(config.max_history / 2 - 2);
    config.first_frame =
        Frame::new(u32::from(pick(6, [0, 0, 1, 2])) << 31) - pick(6, [0, 5, 30, 30]).into();
    config.delay = if has(1) || config.window == 0 { Delay::Auto } else { Delay::Frames(0) };
    config.settings[0] = if has(2) && has(3) { 48 } else { 0 };
    config.on_desync = if has(4) && has(5) { OnDesync::Halt } else { OnDesync::Recover };
    (config.timeout, config.countdown) = (Duration::from_millis(400), Duration::from_millis(500));
    config
}

fn run<const MIN: u8>(setup: [u8; 2], meddlings: Vec<Meddling>, samples: Samples) -> Samples {
    let (wide, shared) = (Medium::new(), Medium::new().shared());
    let media = [None, Some(wide), Some(shared), Some(shared.with_max_datagram(32))];
    let medium = media[usize::from(setup[1] >> 6)];
    let mut memory = [(); CABINETS].map(|()| {
        let transfer = Transfer::new(vec![0; transfer_bytes::<Churn<MIN>>(SEATS)]);
        let transfer = if medium.is_some() { transfer.compressed() } else { transfer };
        let line: Option<Line> = medium.map(Line::new);
        let evidence = Evidence::new(vec![0; evidence_bytes::<Churn<MIN>>(SEATS, 128)]);
        (Storage::<Churn<MIN>, SEATS, 8, 128, CABINETS>::new(), transfer, evidence, line)
    });
    let sessions = (0..).zip(&mut memory).map(|(cabinet, (storage, transfer, evidence, line))| {
        let mut session = Session::new(storage, &config(cabinet, setup)).unwrap();
        session.lend_transfer(transfer).unwrap();
        session.lend_evidence(evidence).unwrap();
        if let Some(line) = line {
            session.lend_line(line);
        }
        session
    });
    let (sessions, (players, in_flight)) = (sessions.collect(), Default::default());
    let mut hall = Hall { sessions, players, in_flight, meddlings, samples, tick: 0 };
    while hall.tick < LAST_TICK {
        hall.follow_story();
        hall.meddle();
        hall.turn();
        hall.tick += 1;
    }
    hall.samples
}

struct Hall<'a, const MIN: u8> {
    sessions: Vec<Session<'a, Churn<MIN>>>,
    players: [Player; CABINETS],
    in_flight: Vec<(usize, Vec<u8>)>,
    meddlings: Vec<Meddling>,
    samples: Samples,
    tick: u8,
}

impl<const MIN: u8> Hall<'_, MIN> {
    fn follow_story(&mut self) {
        match self.tick {
            30 => self.sessions[2].restart(self.players[2].for_one_call()),
            56 => self.players[1].faulty_from = Some(self.sessions[1].frame() + 1),
            90 => self.sessions[0].leave(self.players[0].for_one_call()),
            _ => {}
        }
    }

    /// Cabinet 2 falls silent, first to cabinet 1 alone so that its last inputs need a relay.
    fn story_cuts(&self, from: usize, to: usize) -> bool {
        (from, to) == (2, 1) && (12..14).contains(&self.tick)
            || (from == 2 || to == 2) && (14..30).contains(&self.tick)
    }

    fn meddle(&mut self) {
        let tick = self.tick;
        for meddling in self.meddlings.iter_mut().filter(|it| it.tick <= tick && it.count > 0) {
            let from = usize::from(meddling.from);
            match meddling.deed {
                Deed::Edit | Deed::Lose => continue,
                Deed::Insert => {
                    let sample = &self.samples[usize::from(meddling.class)];
                    let datagram = meddling.forge(sample, 16 * u32::from(tick));
                    let receivers = (0..CABINETS).filter(|&to| meddling.reaches(to));
                    self.in_flight.extend(receivers.map(|to| (to, datagram.clone())));
                }
                Deed::Restart if tick == meddling.tick => {
                    self.sessions[from].restart(self.players[from].for_one_call());
                }
                Deed::Desync if tick == meddling.tick => {
                    self.players[from].faulty_from = Some(self.sessions[from].frame() + 1);
                }
                _ => {}
            }
            meddling.count -= 1;
        }
    }

    fn turn(&mut self) {
        let now = Instant::from_micros(u64::from(self.tick) * u64::from(1_000_000 / HERTZ));
        for (to, datagram) in std::mem::take(&mut self.in_flight) {
            self.sessions[to].handle_datagram(now, &datagram, self.players[to].for_one_call());
        }
        let mut buffer = [0; MAX_DATAGRAM];
        for from in 0..CABINETS {
            self.sessions[from].advance(now, self.players[from].for_one_call());
            let mut sent = 0;
            while let Some((to, datagram)) = self.sessions[from].poll_transmit(&mut buffer) {
                sent += 1;
                assert!(sent <= MOST_DATAGRAMS, "the datagrams of one tick are bounded");
                datagram.clone_into(&mut self.samples[usize::from(class_of(datagram))]);
                for other in (0..CABINETS).filter(|&other| other != from) {
                    if [Destination::Everyone, Destination::Cabinet(Cabinet::new(other as u8))]
                        .contains(&to)
                    {
                        self.send(from, other, datagram.to_vec());
                    }
                }
            }
            inspect(&mut self.sessions[from], now);
        }
    }

    fn send(&mut self, from: usize, to: usize, mut datagram: Vec<u8>) {
        let (class, mut lost) = (class_of(&datagram), self.story_cuts(from, to));
        for meddling in &mut self.meddlings {
            let due = meddling.tick <= self.tick && meddling.count > 0;
            if !due || usize::from(meddling.from) != from || !meddling.reaches(to) {
                continue;
            }
            lost |= meddling.deed == Deed::Cut;
            if meddling.class == class && matches!(meddling.deed, Deed::Edit | Deed::Lose) {
                meddling.count -= 1;
                meddling.edit(&mut datagram);
                lost |= meddling.deed == Deed::Lose;
            }
        }
        if !lost {
            self.in_flight.push((to, datagram));
        }
    }
}

/// Asks what an application would.
fn inspect<G: Game>(session: &mut Session<'_, G>, now: Instant) {
    let links = session.players().iter().map(|cabinet| session.link(cabinet)).last();
    let state = session.confirmed_state().map(|(frame, _)| frame);
    let timing = (session.deadline(), session.fraction(now), session.view(), session.link_note());
    std::hint::black_box((session.status(), session.confirmed(), links, state, timing));
    if let Some(mut gathered) = session.gathered().filter(Gathered::is_complete) {
        let mut file = Vec::new();
        gathered.write(&mut |bytes: &[u8]| file.extend_from_slice(bytes), &[]).unwrap();
        capture::Capture::open(&file).expect("a cabinet can read the capture that it wrote");
        gathered.release();
    }
}
