//! One match through all that a hall sees. Each act waits for the events that prove it happened.

use crate::cabinet::{Call, Event, Kernel, Output, Setup};
use crate::hall::{Hall, MILLISECOND, SECOND, TIMEOUT};
use crate::judge;

/// Something that happened, to a cabinet that was set up so.
pub type Deed = (Act, Setup);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Act {
    Founds,
    Starts,
    Freezes,
    Drops,
    Leaves,
    Joins,
    Spectates,
    Recovers,
    Testifies,
    Merges,
    IsRefused,
}

impl Act {
    pub const ALL: [Self; 11] = {
        use Act::*;
        [
            Founds, Starts, Freezes, Drops, Leaves, Joins, Spectates, Recovers, Testifies, Merges,
            IsRefused,
        ]
    };
}

pub struct Evening {
    hall: Hall,
    /// Who is in the match or follows it.
    present: Vec<u8>,
    /// Where in the log the present act began.
    act_from: usize,
    flips: Vec<u32>,
    deeds: Vec<Deed>,
}

impl Evening {
    /// Panics unless everything goes as it should.
    pub fn play(seed: u64, kernels: [Kernel; 2]) -> Self {
        let hall = Hall::new(seed, kernels);
        let (setups, mut random) = (hall.setups().to_vec(), fastrand::Rng::with_seed(!seed));
        let mut players: Vec<u8> = (0..setups[0].layout.len() as u8).collect();
        let (flips, deeds) = Default::default();
        let mut evening = Self { hall, present: players.clone(), act_from: 0, flips, deeds };
        evening.start(|hall, number| {
            hall.boot(number);
            hall.run_for(random.u64(..300) * MILLISECOND);
        });
        if let Some(spectator) = setups.last().filter(|setup| !setup.plays()) {
            evening.spectate(spectator.number);
        }
        if players.len() > 1 {
            random.shuffle(&mut players);
            players[..2].iter().for_each(|&number| evening.put_through_everything(number));
        }
        judge::review(&evening.hall, &evening.flips);
        evening
    }

    pub fn deeds(&self) -> &[Deed] {
        &self.deeds
    }

    fn put_through_everything(&mut self, number: u8) {
        self.freeze(number);
        self.power_cut(number);
        self.try_wrong_key(number);
        self.hall.boot(number);
        self.come_back(number);
        self.leave(number);
        self.hall.call(number, Call::Restart);
        self.come_back(number);
        if self.setup(number).lends {
            self.desync(number);
            self.split(number);
        }
    }

    fn start(&mut self, mut begin: impl FnMut(&mut Hall, u8)) {
        let players = self.players();
        players.iter().for_each(|&number| begin(&mut self.hall, number));
        self.expect(&players, 5 * SECOND, |it| matches!(it, Event::Loaded { fresh: true, .. }));
        self.end_act(Act::Founds, 0);
        players[1..].iter().for_each(|&number| self.note(Act::Starts, number));
    }

    fn spectate(&mut self, number: u8) {
        self.hall.boot(number);
        self.expect(&[number], 5 * SECOND, |it| matches!(it, Event::Loaded { fresh: false, .. }));
        self.present.push(number);
        self.end_act(Act::Spectates, number);
    }

    fn freeze(&mut self, number: u8) {
        self.hall.freeze(number, 800 * MILLISECOND);
        let others = self.players_but(number);
        self.expect(&others, SECOND, |it| *it == Event::Interrupted(number));
        self.expect(&others, SECOND, |it| *it == Event::Resumed(number));
        self.end_act(Act::Freezes, number);
    }

    fn power_cut(&mut self, number: u8) {
        self.hall.switch_off(number);
        self.expect_drop(number, 2 * TIMEOUT);
        self.end_act(Act::Drops, number);
    }

    fn leave(&mut self, number: u8) {
        self.hall.call(number, Call::Leave);
        self.expect_drop(number, TIMEOUT / 2);
        self.end_act(Act::Leaves, number);
    }

    fn try_wrong_key(&mut self, number: u8) {
        self.hall.boot_as(&Setup { key: Some([7; 16]), ..self.setup(number).clone() });
        for other in self.players() {
            let refusal = |cabinet| Event::Refused { cabinet, for_key: true };
            self.expect(&[other], 2 * SECOND, |it| *it == refusal(number));
            self.expect(&[number], 2 * SECOND, |it| *it == refusal(other));
        }
        self.hall.switch_off(number);
        self.end_act(Act::IsRefused, number);
    }

    /// It is searching. Without memory for a transfer, all have to start again.
    fn come_back(&mut self, number: u8) {
        self.present.push(number);
        self.present.sort_unstable();
        if self.setup(number).lends {
            self.expect_join(number);
            self.end_act(Act::Joins, number);
        } else {
            self.start(|hall, other| {
                if other != number {
                    hall.call(other, Call::Restart);
                }
            });
        }
    }

    fn desync(&mut self, number: u8) {
        let frame = self.hall.read(number).unwrap().frame.wrapping_add(2);
        self.flips.push(frame);
        self.hall.call(number, Call::Flip(frame));
        let players = self.players();
        // Of two, the lower number counts as right.
        let odd = if players.len() == 2 { 1 } else { number };
        let verdict = Event::Desync { frame, exact: true, odd: 1 << odd };
        self.expect(&[odd], 3 * SECOND, |it| *it == verdict);
        self.expect(&[odd], 10 * SECOND, |it| *it == Event::Recovered(odd));
        let witnesses = if players.len() == 2 { players } else { vec![odd] };
        for witness in witnesses {
            let from = self.act_from;
            judge::run_until(&mut self.hall, 5 * SECOND, "a capture", |hall| {
                capture(hall, from, witness).is_some()
            });
            let file = capture(&self.hall, from, witness).unwrap();
            let capture = tickstep::capture::Capture::open(file).unwrap();
            let other = capture.other.expect("the capture lacks the other side");
            assert_eq!(capture.summary.frame.number(), frame);
            assert_ne!(capture.own.diverged.unwrap().1, other.diverged.unwrap().1);
            self.note(Act::Testifies, other.cabinet.number());
        }
        self.end_act(Act::Recovers, odd);
    }

    /// Both sides play on, find each other again, and the junior one joins the other.
    fn split(&mut self, number: u8) {
        self.hall.network.isolate(number);
        self.expect_drop(number, 2 * TIMEOUT);
        judge::play_together(&mut self.hall, &[number]);
        self.hall.network.heal();
        self.present.push(number);
        self.present.sort_unstable();
        self.act_from = self.hall.log().len();
        let junior = if self.players().len() == 2 { 1 } else { number };
        self.expect(&[junior], 5 * SECOND, |it| *it == Event::MatchFound { senior: true });
        self.hall.call(junior, Call::Restart);
        self.expect_join(junior);
        self.end_act(Act::Merges, junior);
    }

    fn expect_drop(&mut self, number: u8, limit: u64) {
        self.present.retain(|&other| other != number);
        let dropped =
            |it: &Event| matches!(it, Event::Dropped { cabinet, .. } if *cabinet == number);
        self.expect(&self.players(), limit, dropped);
    }

    fn expect_join(&mut self, number: u8) {
        self.expect(&[number], 5 * SECOND, |it| matches!(it, Event::Loaded { fresh: false, .. }));
        let joined = |it: &Event| matches!(it, Event::Joined { cabinet, .. } if *cabinet == number);
        self.expect(&self.players(), 5 * SECOND, joined);
    }

    /// Runs until each of `cabinets` has reported such an event in this act.
    #[track_caller]
    fn expect(&mut self, cabinets: &[u8], limit: u64, wanted: impl Fn(&Event) -> bool) {
        let from = self.act_from;
        let what = format!("the event at {} on {cabinets:?}", std::panic::Location::caller());
        judge::run_until(&mut self.hall, limit, &what, |hall| {
            cabinets.iter().all(|cabinet| {
                let mut own = hall.log()[from..].iter().filter(|(number, _)| number == cabinet);
                own.any(|(_, output)| matches!(output, Output::Event(event) if wanted(event)))
            })
        });
    }

    fn end_act(&mut self, act: Act, number: u8) {
        judge::play_together(&mut self.hall, &self.present);
        self.act_from = self.hall.log().len();
        self.note(act, number);
    }

    fn note(&mut self, act: Act, number: u8) {
        self.deeds.push((act, self.setup(number).clone()));
    }

    fn setup(&self, number: u8) -> &Setup {
        &self.hall.setups()[usize::from(number)]
    }

    fn players(&self) -> Vec<u8> {
        self.present.iter().copied().filter(|&number| self.setup(number).plays()).collect()
    }

    fn players_but(&self, number: u8) -> Vec<u8> {
        self.players().into_iter().filter(|&other| other != number).collect()
    }
}

fn capture(hall: &Hall, from: usize, cabinet: u8) -> Option<&[u8]> {
    hall.log()[from..].iter().find_map(|(number, output)| match output {
        Output::Capture(file) if *number == cabinet => Some(&file[..]),
        _ => None,
    })
}
