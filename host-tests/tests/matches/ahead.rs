//! Run-ahead.

use crate::hall::{Hall, Inspector, pressed};
use serde::{Deserialize, Serialize};
use tickstep::*;

const GUESS: u8 = 0xee;

/// Its picture is seat 0's input of two frames ago.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Sluggish {
    /// The newest first.
    inputs: [[Option<u8>; 2]; 6],
}

impl Game for Sluggish {
    type Input = u8;
    type Effect = ();
    const ID: GameId = GameId::new("sluggish", 1);

    fn start(_: &Start<'_>) -> Self {
        Self::default()
    }

    fn step(&mut self, step: &mut Step<'_, Self>) {
        self.inputs.rotate_right(1);
        self.inputs[0] = [0, 1].map(|seat| step.input(Seat::new(seat)));
        step.output(|picture| picture[0] += self.inputs[2][0].unwrap_or(0));
    }

    fn predict(&self, _: Seat, _: u8) -> u8 {
        GUESS
    }
}

#[derive(Default)]
struct Hands;

impl Frontend<Sluggish> for Hands {
    fn input(&mut self, prompt: &Prompt<'_, Sluggish>) -> Option<u8> {
        Some(pressed(prompt.seat, prompt.frame))
    }
}

impl Inspector<Sluggish> for Hands {}

#[test]
fn a_lone_cabinet_shows_a_press_in_the_frame_that_has_it() {
    let (mut hall, mut copy) = (Hall::<Sluggish, Hands>::new(1), Sluggish::default());
    assert_eq!(hall.boot_bare::<8>(0).run_ahead(2, &mut copy, None), None);
    hall.run(500);
    for _ in 0..100 {
        hall.run(12);
        let (session, mut picture) = (&hall.booth(0).session, [0]);
        assert_eq!(session.run_ahead(2, &mut copy, Some(&mut picture)), Some(session.frame() + 2));
        assert_eq!(picture, [pressed(Seat::new(0), session.frame())]);
        session.run_ahead(0, &mut copy, None);
        assert_eq!(Some(&copy), session.state());
    }
}

#[test]
fn in_a_match_known_inputs_are_used_and_then_held_or_predicted() {
    let (mut hall, mut copy) = (Hall::<Sluggish, Hands>::new(2), Sluggish::default());
    // Both hold their input back for three frames, so the other's comes early.
    hall.boot_bare::<0>(0);
    hall.boot_bare::<0>(1);
    hall.run(2000);
    for _ in 0..100 {
        hall.run(12);
        let session = &hall.booth(0).session;
        let last = session.run_ahead(6, &mut copy, None).unwrap();
        let real = |seat, age| Some(pressed(Seat::new(seat), last - age));
        assert_eq!(copy.inputs.map(|it| it[0]), [3, 3, 3, 3, 4, 5].map(|age| real(0, age)));
        assert_eq!([copy.inputs[0][1], copy.inputs[5][1]], [Some(GUESS), real(1, 5)]);
    }
}
