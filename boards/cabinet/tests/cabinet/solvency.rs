//! Coins in are credits spent and credits held, whatever goes wrong.

use crate::arcade::{Arcade, ms};
use crate::service::Tool;
use crate::stall::{PLAYS_HEARD, Stall};
use tickstep::math::Rng;
use tickstep_cabinet::Switch;
use tickstep_hal::Button;

const COIN: Switch = Switch::First(Button::Coin);
const START: Switch = Switch::First(Button::Start);

/// What was done at one cabinet, counted outside it.
#[derive(Clone, Copy, Debug, Default)]
struct Witnessed {
    coins: u32,
    /// Coins during which the power failed.
    doubtful: u32,
    starts: u32,
    cuts: u32,
}

struct Evening {
    arcade: Arcade,
    seen: Vec<Witnessed>,
}

impl Evening {
    fn new(cabinets: u8) -> Self {
        let arcade = Arcade::new(&Vec::from_iter(0..cabinets)).playing::<Stall>();
        for index in 0..cabinets.into() {
            let factory = &mut arcade.board(index).factory;
            (factory.cabinets, factory.seats) = (cabinets, 1);
        }
        Self { arcade, seen: vec![Witnessed::default(); cabinets.into()] }
    }

    fn tap(&mut self, index: usize, switch: Switch) {
        let boots = self.arcade.board(index).boots;
        let now = self.arcade.board(index).now;
        // A frozen board has no interrupt to read its switches.
        if !self.arcade.is_on(index) || now > self.arcade.now + ms(1) {
            return;
        }
        self.arcade.tap(index, switch);
        let reboots = (self.arcade.board(index).boots - boots) as u32;
        let seen = &mut self.seen[index];
        match switch {
            COIN if self.arcade.is_on(index) && reboots == 0 => seen.coins += 1,
            // These boards boot in no time, so two lives can see one coin.
            COIN => seen.doubtful += 1 + reboots,
            START => seen.starts += 1,
            _ => {}
        }
    }

    fn type_in(&mut self, index: usize, line: &str) {
        self.arcade.board(index).typed.extend(line.bytes().chain([b'\n']));
    }

    fn power_off(&mut self, index: usize) {
        self.seen[index].cuts += 1;
        self.arcade.power(index, false);
    }

    fn mend(&mut self, index: usize) {
        if !self.arcade.is_on(index) {
            self.arcade.power(index, true);
        }
        let mut board = self.arcade.board(index);
        (board.unplugged, board.deaf_to) = (false, 0);
    }

    fn strike(&mut self, rng: &mut Rng) {
        let count = self.seen.len();
        let (one, other) = (rng.below(count as u32) as usize, rng.below(count as u32));
        match rng.below(14) {
            0 => self.power_off(one),
            1 => (0..count).for_each(|index| self.power_off(index)),
            2 => {
                let mut board = self.arcade.board(one);
                board.fatal_write = Some(board.writes + 1 + rng.below(3) as usize);
                self.seen[one].cuts += 1;
            }
            3 => self.arcade.board(one).unplugged = true,
            4 => self.arcade.board(one).deaf_to |= 1 << other,
            5 => self.arcade.board(one).now = self.arcade.now + ms(rng.below(3000).into()),
            6 => self.type_in(one, "flip"),
            7 => self.type_in(one, "restart"),
            8 => self.type_in(one, "save"),
            9 => self.type_in(one, &format!("kick {other}")),
            10 => self.type_in(one, ["pause", "unpause"][other as usize % 2]),
            11 => (0..count).for_each(|index| self.mend(index)),
            _ => self.mend(one),
        }
    }

    /// Ends all faults, checks the books against what was seen, and spends what they hold.
    fn settle(mut self, case: &str) {
        let all = 0..self.seen.len();
        for index in all.clone() {
            self.arcade.board(index).fatal_write = None;
            self.mend(index);
            self.type_in(index, "unpause");
        }
        self.arcade.run(ms(8000));
        for index in all.clone() {
            // One that was kicked or has halted keeps to itself until then.
            if !Tool::new(index).page(&mut self.arcade).is_sound() {
                self.type_in(index, "restart");
                self.arcade.run(ms(3000));
            }
        }
        self.arcade.run(ms(3000));
        for index in all.clone() {
            let page = Tool::new(index).page(&mut self.arcade);
            let (books, seen) = (page.statement.unwrap(), self.seen[index]);
            let (audits, held) = (books.audits, u32::from(books.held[0]));
            let metered = self.arcade.board(index).meter.len() as u32 / 2;
            let case =
                format!("{case}, cabinet {index}: {seen:?}, {metered} metered, {books:?}\n{page}");
            assert_eq!(page.players.len(), all.len(), "{case}");
            assert!((seen.coins..=seen.coins + seen.doubtful).contains(&audits.coins), "{case}");
            assert!((metered..=metered + seen.cuts).contains(&audits.coins), "{case}");
            assert_eq!(audits.coins + audits.service_credits, audits.spent + held, "{case}");
            assert!(audits.plays == audits.spent && audits.spent <= seen.starts, "{case}");
            PLAYS_HEARD.take();
            (0..held + 2).for_each(|_| self.arcade.tap(index, START));
            self.arcade.run(ms(200));
            assert_eq!(PLAYS_HEARD.take()[index], held * all.len() as u32, "{case}");
        }
    }
}

fn storm(seed: u64) {
    let mut rng = Rng::new(seed);
    let mut evening = Evening::new(2 + rng.below(3) as u8);
    (0..evening.seen.len()).for_each(|index| evening.mend(index));
    // Without any play, every coin must be held in the end.
    let hands = [COIN, COIN, Switch::Service, if seed.is_multiple_of(3) { COIN } else { START }];
    for _ in 0..60 {
        match rng.below(5) {
            0 => evening.strike(&mut rng),
            1 => evening.arcade.run(ms(rng.below(2500).into())),
            _ => {
                let index = rng.below(evening.seen.len() as u32) as usize;
                evening.tap(index, hands[rng.below(4) as usize]);
            }
        }
    }
    evening.settle(&format!("seed {seed}"));
}

#[test]
fn money_adds_up_after_any_faults() {
    (0..8).for_each(storm);
}

#[test]
fn money_adds_up_after_a_power_cut_in_any_write() {
    for fatal in 1.. {
        let mut evening = Evening::new(1);
        evening.arcade.board(0).fatal_write = Some(fatal);
        evening.mend(0);
        for switch in [COIN, COIN, Switch::Service, START, COIN, START] {
            evening.tap(0, switch);
        }
        evening.type_in(0, "save");
        evening.arcade.run(ms(1500));
        evening.tap(0, START);
        if evening.arcade.is_on(0) {
            return assert!(fatal > 12, "only {fatal} writes");
        }
        evening.seen[0].cuts = 1;
        evening.settle(&format!("write {fatal}"));
    }
}

mod slow {
    #[test]
    fn money_adds_up_after_any_faults() {
        (8..400).for_each(super::storm);
    }
}
