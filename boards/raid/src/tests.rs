//! The rules, through whole steps.

extern crate std;

use crate::bullet::Shell;
use crate::debris::Prize;
use crate::enemy::Kind;
use crate::geometry::Heading;
use crate::pilot::{FULL_ARMOUR, Phase};
use crate::*;
use core::convert::Infallible;
use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::Rectangle;
use std::vec::Vec;
use tickstep::{Digest, Frame, FrameInputs, Input, SeatSet};
use tickstep_hal::{Button, Flip, Sheet};

const FIRST: Seat = Seat::new(0);
const MAP: &[u8] = include_bytes!("../map.txt");

type Player<'a> = &'a mut dyn FnMut(&Raid, Seat) -> Pad;

impl Raid {
    /// How many bullets are in the air, the pilots' and the enemies' together.
    fn bullets(&self) -> usize {
        self.bullets.len()
    }

    /// How many enemies there are.
    fn enemies(&self) -> usize {
        self.enemies.len() + usize::from(self.boss.is_some())
    }
}

struct Match<'a> {
    game: Raid,
    seats: SeatSet,
    assets: &'a [u8],
}

impl Match<'_> {
    /// Of one pilot.
    fn with(typed: &[(&str, &str)]) -> Self {
        let settings = typed.iter().fold([0; 8], |settings, (name, value)| {
            let setting = Raid::SETTINGS.iter().find(|setting| setting.name() == *name);
            setting.unwrap().parse(settings, value).unwrap()
        });
        let seats = SeatSet::from_bits(1);
        Self { game: Raid::start(&Start::new(1, settings, seats, &[])), seats, assets: &[] }
    }

    fn tap(&mut self, buttons: &[Button]) -> Vec<Effect> {
        buttons.iter().flat_map(|&it| [self.hold(&[it], 1), self.hold(&[], 1)].concat()).collect()
    }

    fn new(seats: u8, seed: u64) -> Self {
        let seats = SeatSet::from_bits(seats);
        Self { game: Raid::start(&Start::new(seed, [0; 8], seats, &[])), seats, assets: &[] }
    }

    fn step(&mut self, mut pad: impl FnMut(&Raid, Seat) -> Pad) -> Vec<Effect> {
        let mut inputs = FrameInputs::EMPTY;
        self.seats.iter().for_each(|seat| inputs.set(seat, pad(&self.game, seat)));
        let mut step = Step::new(Frame::new(1), &inputs, self.assets);
        self.game.step(&mut step);
        step.effects().to_vec()
    }

    /// Every seat holds `buttons` for so many frames.
    fn hold(&mut self, buttons: &[Button], frames: u32) -> Vec<Effect> {
        let pad = Pad::new(buttons.iter().copied().fold(Controls::NONE, Controls::with));
        (0..frames).flat_map(|_| self.step(|_, _| pad)).collect()
    }

    /// Puts flak on the first pilot, who has no shield, and runs a frame.
    fn strike(&mut self) -> Vec<Effect> {
        self.game.pilots[0].shield = 0;
        self.game.bullets.fan(Shell::Orb, self.game.pilots[0].at, Heading::SOUTH, 1, 0);
        self.hold(&[], 1)
    }

    fn paint(&self, seats: u8) -> Tally {
        let mut tally = Tally::default();
        let Ok(()) =
            self.game.paint(&Viewer::new(SeatSet::from_bits(seats), self.assets), &mut tally);
        tally
    }
}

fn bots(seed: u64) -> impl FnMut(&Raid, Seat) -> Pad {
    let mut bots: Vec<_> = (0..8).map(|seat| Bot::new(8 * seed + seat)).collect();
    move |game, seat| Pad::new(game.bot(seat, &mut bots[seat.index()]))
}

/// What a picture is made of.
#[derive(Default)]
struct Tally {
    scroll: Point,
    tiles: Vec<u16>,
    sprites: usize,
    sheets: Vec<(*const u8, tickstep_hal::Palette)>,
}

impl Tally {
    fn note(&mut self, sheet: &Sheet<'_>, index: u16) {
        assert!(sheet.picture(index).is_some(), "no picture {index} of {:?}", sheet.size());
        let sheet = (sheet.pixels().as_ptr(), *sheet.palette());
        if !self.sheets.contains(&sheet) {
            self.sheets.push(sheet);
        }
    }
}

impl OriginDimensions for Tally {
    fn size(&self) -> Size {
        Raid::SCREEN
    }
}

impl DrawTarget for Tally {
    type Color = Rgb565;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<Rgb565>>>(&mut self, _: I) -> Result<(), Infallible> {
        Ok(())
    }
}

impl<'a> Canvas<'a> for Tally {
    fn sprite(
        &mut self,
        sheet: &Sheet<'a>,
        index: u16,
        _: Point,
        _: Flip,
    ) -> Result<(), Infallible> {
        self.note(sheet, index);
        self.sprites += 1;
        Ok(())
    }

    fn tiles(
        &mut self,
        sheet: &Sheet<'a>,
        area: &Rectangle,
        scroll: Point,
        mut tile: impl FnMut(i32, i32) -> u16,
    ) -> Result<(), Infallible> {
        assert_eq!(*area, self.bounding_box());
        self.scroll = scroll;
        for cell in Rectangle::new(scroll / 16, Size::new(21, 16)).points() {
            self.tiles.push(tile(cell.x, cell.y));
            self.note(sheet, tile(cell.x, cell.y));
        }
        Ok(())
    }
}

/// The benchmark is a match of 40 s, however it is played.
#[test]
fn four_seats_meet_200_bullets_and_60_enemies_for_15_s_of_40() {
    for seed in 0..4 {
        let mut masher = Bot::new(seed);
        let mut dice = Rng::new(seed);
        let players: [Player<'_>; 4] = [
            &mut bots(seed),
            &mut |_, _| Pad::new(masher.mash()),
            &mut |_, _| Pad::unpack(dice.next_u32()),
            &mut |_, _| Pad::default(),
        ];
        for (number, player) in players.into_iter().enumerate() {
            let (mut play, mut busy, mut scroll) = (Match::new(0xf, seed), 0, Point::zero());
            for frame in 0..40 * 60 {
                play.step(&mut *player);
                busy += u32::from(play.game.bullets() >= 200 && play.game.enemies() >= 60);
                if frame % 30 == 0 {
                    let before = core::mem::replace(&mut scroll, play.paint(1).scroll);
                    assert_ne!(before, scroll, "the ground stood still");
                }
            }
            assert!(busy >= 15 * 60, "seed {seed}, player {number}: {busy} busy frames");
        }
    }
}

#[test]
fn bots_beat_the_fortress_alone_or_together_within_32_sheets() {
    for seats in [0b100, 0b11, 0xf, 0xff] {
        let (mut play, mut bots) = (Match::new(seats, 1), bots(1));
        let won = (0..120 * 60).any(|frame| {
            assert!(frame % 8 != 0 || play.paint(seats & 5).sheets.len() <= 32);
            play.step(&mut bots).contains(&Effect::Victory)
        });
        assert!(won, "{seats:b}");
        play.hold(&[], 300);
        assert_eq!((play.game.wave.stage, play.game.wave.number), (1, 0));
    }
}

#[test]
fn each_camera_follows_its_own_pilot() {
    let mut play = Match::new(0b11, 1);
    let west = Pad::new(Controls::NONE.with(Button::Left));
    let scrolls = |play: &Match<'_>| [0b01, 0b10, 0b11, 0].map(|seats| play.paint(seats).scroll.x);
    assert_eq!(scrolls(&play), [72, 88, 80, 80]);
    for _ in 0..100 {
        play.step(|_, seat| if seat == FIRST { west } else { Pad::default() });
    }
    assert_eq!(scrolls(&play), [4, 88, 46, 46]);

    let (mut moved, place) = (play.game.clone(), play.game.locate(FIRST).unwrap());
    assert_eq!((place.x.round(), place.y.round()), (9, 180));
    moved.relocate(FIRST, place);
    assert_eq!(moved, play.game);
}

#[test]
fn a_shot_scores_for_its_pilot() {
    let mut play = Match::new(0b11, 1);
    let at = play.game.pilots[1].at.moved((0, -400));
    play.game.enemies.push(Enemy::new(Kind::Drone, at, Heading::SOUTH, 1));
    assert_eq!(
        play.hold(&[Button::Special], 10),
        [Effect::Play(FIRST, 0), Effect::Play(Seat::new(1), 0), Effect::Kill(Seat::new(1))]
    );
    assert_eq!([0, 1].map(|seat| play.game.pilots[seat].score), [0, 10]);
}

#[test]
fn a_bomb_sweeps_flak_away_and_a_pickup_replaces_it() {
    let mut play = Match::new(1, 1);
    let at = play.game.pilots[0].at;
    play.game.bullets.fan(Shell::Orb, at.moved((0, -400)), Heading::NORTH, 16, 4);
    assert!(play.hold(&[Button::Grab], 30).contains(&Effect::Bomb(FIRST)));
    assert!(!play.game.bullets.flak.iter().any(|flak| flak.at().is_near(at, 90)));
    assert_eq!(play.game.pilots[0].bombs, 1);
    play.game.pickups.push(Pickup { at, prize: Prize::Bomb });
    assert_eq!(play.hold(&[], 1), [Effect::Pickup(FIRST)]);
    assert_eq!(play.game.pilots[0].bombs, 2);
}

#[test]
fn only_a_credit_saves_the_score_after_the_last_life() {
    for pays in [true, false] {
        let mut play = Match::new(1, 1);
        (play.game.pilots[0].lives, play.game.pilots[0].score) = (1, 700);
        let effects: Vec<_> = (0..FULL_ARMOUR).flat_map(|_| play.strike()).collect();
        assert_eq!(
            effects,
            [Effect::Hit, Effect::Hit, Effect::Hit, Effect::Crash].map(|it| it(FIRST))
        );
        play.hold(&[], 100);
        assert!(matches!(play.game.pilots[0].phase, Phase::GameOver(_)));
        play.hold(if pays { &[Button::Coin] } else { &[] }, 5);
        assert_eq!(play.hold(&[Button::Start], 1).contains(&Effect::Play(FIRST, 1)), pays);
        play.hold(&[], if pays { 0 } else { 300 });
        let pilot = play.game.pilots[0];
        assert_eq!((pilot.phase, pilot.lives, pilot.coins), (Phase::Flying, 3, 0));
        assert_eq!(pilot.score, if pays { 700 } else { 0 });
    }
}

#[test]
fn without_free_play_a_game_takes_its_price() {
    use Button::{Coin, Start};
    let mut play = Match::with(&[("free-play", "off"), ("coins-a-credit", "2"), ("lives", "5")]);
    assert_eq!(play.tap(&[Start, Coin, Start]), [Effect::Coin(FIRST)]);
    assert_eq!(play.game.pilots[0].phase, Phase::Waiting);
    assert_eq!(play.tap(&[Coin, Coin, Start]).last(), Some(&Effect::Play(FIRST, 2)));
    let pilot = play.game.pilots[0];
    assert_eq!((pilot.phase, pilot.lives, pilot.coins), (Phase::Flying, 5, 1));
}

#[test]
fn each_kind_of_coin_counts_and_is_told_apart() {
    use tickstep_hal::Credit;
    let (mut play, flying) = (Match::new(1, 1), Controls::NONE.with(Button::Left));
    let effects = [Credit::Coin, Credit::Service, Credit::Restored].map(|credit| {
        let pad = Pad::new(flying.with_credit(credit));
        assert_eq!(pad.course(), Some(Heading::WEST));
        [play.step(|_, _| pad), play.hold(&[], 1)].concat().pop()
    });
    assert_eq!(effects, [Some(Effect::Coin(FIRST)), Some(Effect::Service(FIRST)), None]);
    assert_eq!(play.game.coins(FIRST), Some(3));
}

#[test]
fn a_player_signs_a_high_score() {
    use Button::{Attack, Down, Start, Up};
    let mut play = Match::with(&[("lives", "1"), ("difficulty", "hard")]);
    assert_eq!(play.tap(&[Attack, Attack]), [Effect::Play(FIRST, 0)]);
    assert!([play.strike(), play.strike()].concat().contains(&Effect::Crash(FIRST)));
    play.hold(&[], 300);
    play.game.pilots[0].score = 700;
    play.hold(&[], 110);
    play.tap(&[Up, Start, Down, Start, Up, Up, Start]);
    let scores: Vec<_> = play.game.house.scores().iter().collect();
    assert_eq!(scores, [tickstep_hal::Score::new(700, *b"BZC")]);
    assert_eq!((play.game.pilots[0].phase, play.game.pilots[0].score), (Phase::Flying, 0));
}

#[test]
fn an_easy_match_has_half_the_bullets() {
    let [easy, normal] = ["easy", "normal"].map(|difficulty| {
        let mut play = Match::with(&[("difficulty", difficulty)]);
        (0..1300).map(|_| (play.hold(&[], 1), play.game.bullets()).1).max().unwrap()
    });
    assert!(easy <= normal / 2 + 8, "{easy} and {normal}");
}

#[test]
fn eight_coins_and_eight_bombs_in_a_frame_lose_no_coin() {
    let effects = Match::new(0xff, 1).hold(&[Button::Coin, Button::Grab], 5);
    assert_eq!(effects.into_iter().filter(|&effect| Raid::is_coin(effect)).count(), 8);
}

#[test]
fn a_map_in_the_assets_replaces_the_built_in_one() {
    let turrets = MAP.iter().map(|&it| if it == b'\n' { it } else { b'T' }).collect::<Vec<_>>();
    let outcome = |assets: &[u8]| {
        let mut play = Match { assets, ..Match::new(1, 1) };
        play.hold(&[], 40);
        let picture = play.paint(1);
        (play.game, picture.tiles, picture.sprites)
    };
    let built_in = outcome(&[]);
    assert_eq!(outcome(MAP), built_in);
    assert_eq!(outcome(include_bytes!(concat!(env!("OUT_DIR"), "/raid.assets"))), built_in);
    let other = outcome(&turrets);
    assert!(other.0.enemies() >= 30 && other.1 != built_in.1);
    for wrong in [b"?", &turrets[1..], &[&turrets[..], b"\n"].concat()] {
        let (game, tiles, sprites) = outcome(wrong);
        assert_eq!((&game, &tiles), (&built_in.0, &built_in.1));
        assert!(sprites > built_in.2 + 20, "a notice is written");
    }
}

#[test]
fn seats_come_and_go_in_damaged_states_on_any_map() {
    let mut dice = Rng::new(3);
    let map: Vec<_> =
        (0..4096).map(|at| if at == 31 { b'\n' } else { dice.next_u32() as u8 }).collect();
    let (mut play, mut bots, mut damaged) =
        (Match { assets: &map, ..Match::new(0, 1) }, bots(1), 0);
    for frame in 0..20_000 {
        if frame % 200 == 199 {
            play.seats = SeatSet::from_bits(dice.next_u32() as u8 >> dice.below(9).min(7));
        }
        play.step(
            |game, seat| {
                if frame & 1 == 0 { bots(game, seat) } else { Pad::unpack(dice.next_u32()) }
            },
        );
        if frame % 5 == 0 {
            let mut buffer = [0; Raid::MAX_STATE_BYTES];
            let bytes = postcard::to_slice(&play.game, &mut buffer).unwrap();
            assert_eq!(postcard::from_bytes(bytes).as_ref(), Ok(&play.game));
            bytes[dice.below(bytes.len().min(100 << (frame & 7)) as u32) as usize] =
                dice.next_u32() as u8;
            if let Ok(game) = postcard::from_bytes(bytes) {
                (play.game, damaged) = (game, damaged + 1);
            }
            play.paint(dice.next_u32() as u8);
        }
    }
    assert!(damaged > 1000);
}

/// Cabinets compare the assets that they are given, but not those that are built in. So a change
/// to the built-in map, as to the rules, needs a new version in `Raid::ID`.
#[test]
fn the_rules_and_the_map_are_those_of_version_2() {
    let (mut play, mut dice) = (Match::new(0xf, 1), Rng::new(1));
    for _ in 0..5000 {
        play.step(|_, _| Pad::unpack(dice.next_u32()));
    }
    assert_eq!(std::format!("{:?}", Digest::of(&(play.game, MAP))), "Digest(418950969)");
    assert!(size_of::<Raid>() <= 3072);
}
