//! What a session offers for drawing between ticks, and what a `Smoother` makes of it.

use crate::pair::{link, play};
use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::DrawTarget;
use serde::{Deserialize, Serialize};
use tickstep::math::{Fx, Vec2};
use tickstep::{Frontend, Game, GameId, Instant, Prompt, Seat, Session, Start, Step};
use tickstep_hal::{Controls, Playable, Smoother};

/// Two walkers, each of whom takes a step of one pixel in every frame.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Walk {
    frame: u32,
    places: [Vec2; 2],
    /// Like a camera, it follows the walkers.
    middle: Fx,
}

impl Game for Walk {
    type Input = u8;
    type Effect = ();
    const ID: GameId = GameId::new("walk", 1);

    fn start(_: &Start<'_>) -> Self {
        Self::default()
    }

    fn step(&mut self, step: &mut Step<'_, Self>) {
        for (seat, back) in step.inputs() {
            self.places[seat.index()].x += Fx::from_int(1 - 2 * i16::from(back));
        }
        (self.frame, self.middle) = (step.frame().number(), self.places[0].x + self.places[1].x);
    }
}

impl Playable for Walk {
    fn input(_: Controls) -> u8 {
        0
    }

    fn draw<D: DrawTarget<Color = Rgb565>>(&self, _: &mut D) -> Result<(), D::Error> {
        Ok(())
    }

    fn locate(&self, seat: Seat) -> Option<Vec2> {
        self.places.get(seat.index()).copied()
    }

    fn relocate(&mut self, seat: Seat, place: Vec2) {
        self.places[seat.index()] = place;
    }

    fn steady(&mut self, confirmed: &Self) {
        self.middle = confirmed.middle;
    }
}

/// Both turn round every 20 frames.
fn turns_back(frame: u32) -> bool {
    frame / 20 % 2 == 1
}

fn true_x(frame: u32) -> Fx {
    Fx::from_int((1..=frame).map(|frame| if turns_back(frame) { -1 } else { 1 }).sum())
}

#[derive(Default)]
struct Walker {
    staleness: u8,
}

impl Frontend<Walk> for Walker {
    fn input(&mut self, prompt: &Prompt<'_, Walk>) -> Option<u8> {
        self.staleness = prompt.staleness;
        Some(turns_back(prompt.frame.number()).into())
    }
}

const LOCAL: Seat = Seat::new(0);
const REMOTE: Seat = Seat::new(1);

/// Watches cabinet 0 from its 60th frame on, 2,000 times a second, at a round trip of 120 ms.
fn watch(mut look: impl FnMut(Instant, &Session<'_, Walk>, &Walker)) {
    let (walkers, mut looks) = (&mut Default::default(), 0);
    play(link(120, 0, 0), 300, walkers, &Walk::default(), |now, session, walker| {
        if session.cabinet().number() == 0 && session.frame().number() >= 60 {
            looks += 1;
            look(now, session, walker);
        }
    });
    assert!(looks > 7000);
}

#[test]
fn the_previous_state_is_one_step_before_the_present_one_even_after_a_rollback() {
    let mut rollbacks = 0;
    watch(|_, session, _| {
        let (previous, present) = (session.previous_state().unwrap(), session.state().unwrap());
        assert_eq!(previous.frame + 1, present.frame);
        assert_eq!((present.places[1].x - previous.places[1].x).abs(), Fx::ONE);
        rollbacks = session.stats().rollbacks;
    });
    assert!(rollbacks >= 10);
}

#[test]
fn frame_and_fraction_together_are_an_even_clock() {
    let mut before = None;
    watch(|now, session, _| {
        let fraction = session.fraction(now);
        assert!((Fx::ZERO..=Fx::ONE).contains(&fraction));
        let time = Fx::from_int(session.frame().number() as i16) + fraction;
        let step = before.replace(time).map_or(Fx::ZERO, |before| time - before);
        // Half a millisecond is 0.03 frames.
        assert!((Fx::ZERO..Fx::from_ratio(7, 100)).contains(&step), "a step of {step}");
    });
}

#[test]
fn the_confirmed_state_is_never_wrong_and_the_present_one_sometimes_is() {
    let mut wrong = 0;
    watch(|_, session, _| {
        let (frame, confirmed) = session.confirmed_state().unwrap();
        assert_eq!((frame, confirmed.frame), (session.confirmed().0, frame.number()));
        assert_eq!(confirmed.places[1].x, true_x(frame.number()));
        let present = session.state().unwrap();
        wrong += u32::from(present.places[1].x != true_x(present.frame));
    });
    assert!(wrong > 0);
}

#[test]
fn staleness_and_guessed_frames_are_the_one_way_trip() {
    let mut frame = None;
    watch(|_, session, walker| {
        if frame.replace(session.frame()).is_some_and(|frame| frame != session.frame()) {
            let guessed = [LOCAL, REMOTE].map(|seat| session.guessed_frames(seat));
            assert_eq!((guessed, walker.staleness), ([0, 4], 4));
        }
    });
}

#[test]
fn a_smoother_turns_jumps_into_motion() {
    let (mut smoother, mut before) = (Smoother::new(), None);
    let mut longest = [Fx::ZERO; 2];
    watch(|now, session, _| {
        let picture = smoother.picture(session, now).unwrap();
        assert_eq!(picture.middle, session.confirmed_state().unwrap().1.middle);
        let places = [session.state().unwrap().places[1].x, picture.places[1].x];
        for (index, old) in before.replace(places).into_iter().flatten().enumerate() {
            longest[index] = longest[index].max((places[index] - old).abs());
        }
        // The local walker is never guessed, so it is at most the one frame behind.
        assert!((picture.places[0].x - true_x(picture.frame)).abs() <= Fx::ONE);
    });
    assert_eq!(longest[0], Fx::from_int(9));
    assert!((Fx::from_ratio(1, 20)..Fx::from_ratio(1, 3)).contains(&longest[1]), "{}", longest[1]);
}
