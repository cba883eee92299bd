//! Whole matches between bots, and states that have been damaged.

use brawl::{Brawl, Effect};
use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::Rectangle;
use std::convert::Infallible;
use tickstep::math::Rng;
use tickstep::{Checksum, Digest, Frame, FrameInputs, Game, SeatSet, Start, Step};
use tickstep_hal::{Bot, Playable};

const MINUTE: usize = 3600;

struct Match {
    game: Brawl,
    seats: SeatSet,
    bots: [Bot; 8],
    frame: Frame,
}

impl Match {
    fn new(seed: u64, seats: u8) -> Self {
        let seats = SeatSet::from_bits(u8::MAX >> (8 - seats));
        let game = Brawl::start(&Start::new(seed, [0, 0, 8, 1, 0, 0, 0, 0], seats, &[]));
        let bots = std::array::from_fn(|seat| Bot::new(seed << 8 | seat as u64));
        Self { game, seats, bots, frame: Frame::ZERO }
    }

    fn step(&mut self) -> (FrameInputs, Vec<Effect>) {
        let mut inputs = FrameInputs::EMPTY;
        for seat in self.seats.iter() {
            inputs.set(seat, self.game.bot(seat, &mut self.bots[seat.index()]));
        }
        self.frame = self.frame + 1;
        let mut step = Step::new(self.frame, &inputs, &[]);
        self.game.step(&mut step);
        (inputs, step.effects().to_vec())
    }
}

/// Notes which pixels are painted, and panics on any outside the picture.
struct Screen(Vec<[bool; 320]>);

impl Screen {
    fn of(game: &Brawl) -> Self {
        let mut screen = Self(vec![[false; 320]; 240]);
        let Ok(()) = game.draw(&mut screen);
        screen
    }
}

impl OriginDimensions for Screen {
    fn size(&self) -> Size {
        Brawl::SCREEN
    }
}

impl DrawTarget for Screen {
    type Color = Rgb565;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<Rgb565>>>(
        &mut self,
        all: I,
    ) -> Result<(), Infallible> {
        all.into_iter().for_each(|Pixel(at, _)| self.0[at.y as usize][at.x as usize] = true);
        Ok(())
    }

    fn fill_solid(&mut self, area: &Rectangle, _: Rgb565) -> Result<(), Infallible> {
        let Some(end) = area.bottom_right() else { return Ok(()) };
        let columns = area.top_left.x as usize..=end.x as usize;
        area.rows().for_each(|row| self.0[row as usize][columns.clone()].fill(true));
        Ok(())
    }
}

#[test]
fn bots_change_their_input_as_often_as_players_do() {
    for seats in 1..=8 {
        let mut play = Match::new(seats.into(), seats);
        let frames: Vec<_> = (0..MINUTE).map(|_| play.step().0).collect();
        for seat in play.seats.iter() {
            let changes = frames.windows(2).filter(|f| f[0].packed(seat) != f[1].packed(seat));
            let changes = changes.count();
            assert!((8 * 60..=12 * 60).contains(&changes), "{changes} changes in a minute");
        }
    }
}

#[test]
fn bots_cause_every_kind_of_effect() {
    for seats in [1, 2, 8] {
        let mut play = Match::new(1, seats);
        let effects = (0..10 * MINUTE).flat_map(|_| play.step().1);
        let kinds: std::collections::HashSet<_> =
            effects.map(|e| std::mem::discriminant(&e)).collect();
        assert_eq!(kinds.len(), 10, "with {seats} seats");
    }
}

#[test]
fn the_picture_covers_the_screen() {
    assert!(Screen::of(&Match::new(1, 2).game).0.as_flattened().iter().all(|&painted| painted));
}

#[test]
fn the_state_is_small_and_begins_with_the_first_fighters_health() {
    assert!((256..=384).contains(&size_of::<Brawl>()), "{} bytes", size_of::<Brawl>());
    let mut buffer = [0; Brawl::MAX_STATE_BYTES];
    let bytes = postcard::to_slice(&Match::new(1, 2).game, &mut buffer).unwrap();
    bytes[0] = 37;
    let game: Brawl = postcard::from_bytes(bytes).unwrap();
    assert!(format!("{game:?}").starts_with("Brawl { fighters: [Fighter { health: 37,"));
}

/// Flips a bit, overwrites a byte, or widens a one-byte number to the lowest or highest `i32`.
fn damage(game: &Brawl, rng: &mut Rng) -> Option<Brawl> {
    let mut bytes = postcard::to_slice(game, &mut [0; Brawl::MAX_STATE_BYTES]).unwrap().to_vec();
    let at = rng.below(bytes.len() as u32) as usize;
    match rng.below(3) {
        0 => bytes[at] ^= 1 << rng.below(8),
        1 => bytes[at] = [0, 1, 254, 255][rng.below(4) as usize],
        _ => drop(bytes.splice(at..=at, [0xfe | rng.below(2) as u8, 0xff, 0xff, 0xff, 0x0f])),
    }
    postcard::from_bytes(&bytes).ok()
}

#[test]
fn damaged_states_are_stepped_and_drawn_without_a_panic() {
    let mut rng = Rng::new(1);
    let mut accepted = 0;
    for seed in 0..200 {
        let mut play = Match::new(seed, 1 + rng.below(8) as u8);
        (0..rng.below(300)).for_each(|_| drop(play.step()));
        for frame in 0..40 {
            for _ in 0..10 {
                let Some(damaged) = damage(&play.game, &mut rng) else { continue };
                play.game = damaged;
                accepted += 1;
            }
            if frame % 10 == 9 {
                Screen::of(&play.game);
                play.seats = SeatSet::from_bits(rng.next_u32() as u8);
            }
            play.seats.iter().for_each(|seat| _ = play.game.predict(seat, Default::default()));
            play.step();
        }
    }
    assert!(accepted > 20_000, "only {accepted} damaged states could be read");
}

/// If this fails because the rules changed, raise the version in `Brawl::ID` too.
#[test]
fn the_rules_are_those_of_their_version() {
    let checksums = [1, 2, 8].map(|seats| {
        let mut play = Match::new(7, seats);
        let chain = (0..MINUTE).fold(Checksum::default(), |chain, _| {
            play.step();
            chain.then(Digest::of(&play.game))
        });
        chain.to_string()
    });
    assert_eq!(
        (Brawl::ID.rules(), checksums.join(" ").as_str()),
        (1, "5bd5e2ba 58d10c24 0a7de930")
    );
}
