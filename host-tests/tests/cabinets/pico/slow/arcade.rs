//! An evening in an arcade, on four boards that nobody has set up.

use super::{scenario, seconds};
use raid::Raid;
use std::time::Duration;
use tickstep::Cabinet;
use tickstep_cabinet::service::Statement;
use tickstep_host::boards::pico::{Extras, Firmware, Room};
use tickstep_host::boards::product::{Emulator, Watcher};
use tickstep_pico_emulator::Event;

const START: u32 = 1 << 17;
const COIN: u32 = 1 << 18;
const SERVICE: u32 = 1 << 19;
/// These are the second seat's.
const UP_2: u32 = 1 << 8;
const FIRE_2: u32 = 1 << 13;
const START_2: u32 = 1 << 21;
const COIN_2: u32 = 1 << 22;

const PORTS: [Cabinet; 4] = [Cabinet::new(0), Cabinet::new(1), Cabinet::new(2), Cabinet::new(3)];

#[derive(Default)]
struct Meters([u32; 4]);

impl Watcher for Meters {
    fn event(&mut self, _: Duration, port: Cabinet, event: &Event) {
        self.0[port.index()] += u32::from(*event == Event::Metered);
    }
}

struct Evening<'s> {
    room: Room<'s, Raid>,
    meters: Meters,
    now: Duration,
}

impl Evening<'_> {
    fn wait(&mut self, time: f64) {
        self.now += seconds(time);
        self.room.run_until(self.now, &mut self.meters).unwrap();
    }

    /// Closes these switches of each board for 50 ms.
    fn tap(&mut self, switches: [u32; 4]) {
        for closed in [switches, [0; 4]] {
            PORTS.iter().zip(closed).for_each(|(&port, it)| self.room.board(port).set_switches(it));
            self.wait(0.05);
        }
    }

    #[track_caller]
    fn repeat_until(&mut self, done: impl Fn(&Self) -> bool, mut act: impl FnMut(&mut Self)) {
        let limit = self.now + seconds(60.0);
        while !done(self) {
            assert!(self.now < limit, "{:#?}", PORTS.map(|port| self.room.page(port)));
            act(self);
        }
    }

    fn all_play(&self) -> bool {
        PORTS.iter().all(|&port| self.room.page(port).is_some_and(|it| it.players.len() == 4))
    }

    #[track_caller]
    fn gather(&mut self) {
        self.repeat_until(Self::all_play, |it| it.wait(0.25));
    }

    fn books(&self) -> [Statement; 4] {
        PORTS.map(|port| self.room.page(port).and_then(|it| it.statement).unwrap_or_default())
    }
}

#[test]
fn credits_high_scores_and_audits_are_right_after_a_pulled_cable_and_a_power_cut() {
    let scenario = scenario("--cabinets 4 --seats 2 --loss 1");
    let extras = Extras { blank: true, ..Extras::default() };
    let mut room = Room::new(&scenario, &Firmware::find::<Raid>(None).unwrap(), &extras).unwrap();
    room.send_players_home();
    let mut evening = Evening { room, meters: Meters::default(), now: Duration::ZERO };
    evening.gather();
    let numbers = PORTS.map(|port| evening.room.number(port));

    // The operator makes games short, on any one cabinet.
    evening.room.board(PORTS[2]).type_text("lives 1\rdifficulty hard\rsave\r");
    let is_told = |books: &Statement| {
        books.settings.is_some_and(|it| it == ([2, 1, 0, 0, 0, 0, 0, 0], numbers[2]))
    };
    evening.repeat_until(|it| it.all_play() && it.books().iter().all(is_told), |it| it.wait(0.25));
    evening.tap([COIN, COIN, COIN_2, SERVICE]);
    evening.tap([COIN, 0, 0, 0]);

    evening.room.board(PORTS[1]).set_cable(false);
    evening.wait(3.0);
    (0..3).for_each(|_| evening.tap([0, COIN, 0, 0]));
    evening.room.board(PORTS[1]).set_cable(true);
    evening.wait(0.6);
    evening.gather();

    // One player pays to go on. Another fires until the game is over, and signs with Bs.
    let paid = |it: &Evening<'_>| it.books()[0].audits.spent > 0;
    let signed = |it: &Evening<'_>| it.books().iter().all(|books| books.scores.iter().count() > 0);
    evening.repeat_until(
        |it| paid(it) && signed(it),
        |it| {
            it.tap([if paid(it) { 0 } else { START }, 0, 0, UP_2 | FIRE_2]);
            it.tap([0, 0, 0, START_2 | FIRE_2]);
        },
    );
    evening.wait(0.3);
    let before = evening.books();

    PORTS.iter().for_each(|&port| evening.room.set_power(port, false));
    evening.wait(0.2);
    PORTS.iter().for_each(|&port| evening.room.set_power(port, true));
    evening.gather();
    evening.wait(2.0);

    let after = evening.books();
    assert_eq!(PORTS.map(|port| evening.room.number(port)), numbers);
    assert_eq!(after.map(|it| it.held), [[1, 0], [4, 0], [0, 1], [1, 0]]);
    assert_eq!((after.map(|it| it.audits.coins), evening.meters.0), ([2, 4, 1, 0], [2, 4, 1, 0]));
    assert_eq!(after.map(|it| it.audits.service_credits), [0, 0, 0, 1]);
    assert_eq!(
        after.map(|it| (it.audits.spent, it.audits.desyncs)),
        [(1, 0), (0, 0), (0, 0), (0, 0)]
    );
    assert_eq!(after.map(|it| it.audits.plays), before.map(|it| it.audits.plays));
    assert!(
        after[0].audits.plays == 1
            && after[3].audits.plays > 0
            && after[3].audits.seconds_played > 0
    );
    // All but the one that restarted saw it go, and the one without its cable saw three go.
    assert_eq!(after.map(|it| it.audits.drops), [2, 4, 1, 2]);
    let best = after[0].scores.iter().next().unwrap();
    assert!(best.initials().ends_with("BB"), "{best:?}");
    assert!(after.iter().all(|it| it.scores == before[3].scores && is_told(it)), "{after:#?}");
}
