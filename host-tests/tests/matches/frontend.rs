//! All that a frontend can read is right between any two calls.

use crate::hall::{Hall, Inspector, pressed};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use tickstep::math::Fx;
use tickstep::*;

const KEPT: u32 = 16;

/// Remembers how it came to be: the hash before its last step, and the inputs of its last frames.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Trail {
    frame: u32,
    hash: u32,
    hash_before: u32,
    inputs: [[Option<u8>; 3]; KEPT as usize],
    spoilt: bool,
}

impl Trail {
    fn inputs(&self, frame: Frame) -> [Option<u8>; 3] {
        self.inputs[(frame.number() % KEPT) as usize]
    }

    fn effect(&self, frame: Frame) -> Option<u8> {
        let sum = self.inputs(frame).into_iter().flatten().fold(0, u8::wrapping_add);
        (sum % 3 == 0).then_some(sum)
    }
}

impl Game for Trail {
    type Input = u8;
    type Effect = u8;
    const ID: GameId = GameId::new("trail", 1);

    fn start(start: &Start<'_>) -> Self {
        Self { hash: start.seed() as u32, ..Self::default() }
    }

    fn step(&mut self, step: &mut Step<'_, Self>) {
        let mix = |hash: u32, (_, input)| hash.wrapping_mul(31) ^ u32::from(input);
        (self.hash_before, self.hash) = (self.hash, step.inputs().fold(self.hash, mix));
        self.frame += 1;
        self.inputs[(self.frame % KEPT) as usize] = [0, 1, 2].map(|n| step.input(Seat::new(n)));
        self.effect(step.frame()).map(|effect| step.emit(effect));
    }
}

/// Runs the reference loop on what was pressed, and holds the session to it.
#[derive(Default)]
struct Sceptic {
    /// Since the last load.
    reference: HashMap<Frame, (Trail, Checksum)>,
    predicted: Vec<(Frame, u8)>,
    stats: Stats,
    flip_at: Option<Frame>,
}

impl Frontend<Trail> for Sceptic {
    fn input(&mut self, prompt: &Prompt<'_, Trail>) -> Option<u8> {
        Some(pressed(prompt.seat, prompt.frame))
    }

    fn loaded(&mut self, loaded: &Loaded<'_, Trail>) {
        self.reference = [(loaded.frame, (loaded.state.clone(), loaded.checksum))].into();
        self.flip_at = None;
    }

    fn confirmed(&mut self, &Confirmed { frame, inputs, .. }: &Confirmed<'_, Trail>) {
        let ((mut state, checksum), mut real) = (self.reference[&(frame - 1)].clone(), inputs);
        inputs.seats().iter().for_each(|seat| real.set(seat, pressed(seat, frame)));
        state.step(&mut Step::new(frame, &real, &[]));
        self.after_step(frame, &mut state);
        self.reference.insert(frame, (state.clone(), checksum.then(Digest::of(&state))));
    }

    fn effect(&mut self, frame: Frame, effect: u8, stage: Stage) {
        let known = self.predicted.iter().position(|&it| it == (frame, effect));
        if stage == Stage::Predicted {
            self.predicted.push((frame, effect));
        } else {
            self.predicted.swap_remove(known.expect("an effect is predicted first"));
            let happened = self.reference.get(&frame).and_then(|it| it.0.effect(frame));
            assert!(stage == Stage::Cancelled || happened == Some(effect));
        }
    }

    fn after_step(&mut self, frame: Frame, state: &mut Trail) {
        state.spoilt ^= self.flip_at == Some(frame);
    }
}

impl Inspector<Trail> for Sceptic {
    fn inspect(&mut self, session: &Session<'_, Trail>, now: Instant) {
        let (status, players, stats) = (session.status(), session.players(), session.stats());
        let plays = matches!(status, Status::Playing | Status::Waiting(_));
        assert!(!plays || players.contains(session.cabinet()) && session.state().is_some());
        assert!(players.is_empty() || !matches!(status, Status::Searching | Status::Left));
        assert!(session.other_match().is_none_or(|other| (other.cabinets & players).is_empty()));
        assert!((Fx::ZERO..=Fx::ONE).contains(&session.fraction(now)));
        let counts = |it: Stats| [it.ticks, it.stalled_ticks, it.rollbacks, it.resimulated_frames];
        let before = std::mem::replace(&mut self.stats, stats);
        assert!(counts(before).iter().zip(counts(stats)).all(|(&before, now)| before <= now));
        assert!(stats.rollbacks <= stats.resimulated_frames);
        match session.state() {
            Some(state) => self.inspect_states(session, state),
            None => {
                assert!(session.previous_state().is_none() && session.confirmed_state().is_none())
            }
        }
    }
}

impl Sceptic {
    fn inspect_states(&self, session: &Session<'_, Trail>, state: &Trail) {
        let (frame, (confirmed, checksum)) = (session.frame(), session.confirmed());
        assert_eq!((state.frame, checksum), (frame.number(), self.reference[&confirmed].1));
        let (base, sure) = session.confirmed_state().unwrap();
        assert_eq!(*sure, self.reference[&base].0);
        assert!(frame != confirmed || *state == self.reference[&frame].0);
        let previous = session.previous_state().unwrap();
        let precedes = (previous.frame + 1, previous.hash) == (state.frame, state.hash_before);
        assert!(precedes || previous == state && frame == confirmed, "{previous:?}\n{state:?}");
        for guess in (0..frame.since(confirmed) as u32).map(|back| frame - back) {
            for (seat, input) in (0..).map(Seat::new).zip(state.inputs(guess)) {
                let is_sure = frame.since(guess) >= session.guessed_frames(seat).into();
                assert!(!is_sure || input.is_none_or(|input| input == pressed(seat, guess)));
            }
            assert!(state.effect(guess).is_none_or(|it| self.predicted.contains(&(guess, it))));
        }
        assert!(self.predicted.iter().all(|it| it.0.is_after(confirmed) && !it.0.is_after(frame)));
    }
}

fn boot(hall: &mut Hall<Trail, Sceptic>, number: u8) {
    let session = match number {
        0 => hall.boot::<8>(number),
        _ => hall.boot::<2>(number),
    };
    session.lend_previous(Box::leak(Box::default()));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn after_any_correction_join_recovery_or_restart(
        (one_way_ms, loss_percent) in (0..80_u64, 0..20_u32),
        acts in vec((0..3_u8, 0..8, 20..2500_u64), 1..8),
    ) {
        let mut hall = Hall::<Trail, Sceptic>::new(3);
        (hall.one_way_ms, hall.loss_percent) = (one_way_ms, loss_percent);
        (0..3).for_each(|number| boot(&mut hall, number));
        hall.run(1000);
        for (number, act, millis) in acts {
            let next = Cabinet::new((number + 1) % 3);
            match act {
                0 => boot(&mut hall, number),
                1 => hall.booth(number).plugged ^= true,
                _ => hall.call(number.into(), |session, frontend| match act {
                    2 => session.restart(frontend),
                    3 => session.leave(frontend),
                    4 => _ = session.kick(next, frontend),
                    5 => _ = session.pause(frontend),
                    6 => _ = session.unpause(frontend),
                    _ => _ = frontend.flip_at.get_or_insert(session.frame() + 1),
                }),
            }
            hall.run(millis);
        }
    }
}
