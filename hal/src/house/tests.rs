use super::*;
use tickstep::math::Rng;
use tickstep::{Frame, FrameInputs, GameId};

#[derive(Clone, Serialize, Deserialize)]
struct Housed(House);

impl Game for Housed {
    type Input = u8;
    type Effect = ();
    const ID: GameId = GameId::new("housed", 1);
    const MESSAGES: bool = true;

    fn start(start: &Start<'_>) -> Self {
        Self(House::new(start))
    }

    fn step(&mut self, step: &mut Step<'_, Self>) {
        self.0.update(step);
    }
}

/// Lets the cabinets that are `present` send what they have. They must come to an end of it.
fn settle(house: &mut House, present: u8, cabinets: &[(GameSettings, HighScores); 3]) {
    let (present, mut outboxes) = (SeatSet::from_bits(present), [const { Outbox::new() }; 3]);
    for frame in (1..400).map(Frame::new) {
        let mut inputs = FrameInputs::EMPTY;
        for seat in present.iter() {
            let (outbox, (settings, scores)) =
                (&mut outboxes[seat.index()], cabinets[seat.index()]);
            if outbox.is_empty() {
                house.send_news((seat, present), (settings, &scores), outbox);
            }
            inputs.set(seat, 0_u8);
            outbox.feed::<Housed>(frame, seat, &mut inputs);
        }
        house.update(&Step::<Housed>::new(frame, &inputs, &[]));
    }
    assert!(outboxes.iter().all(Outbox::is_empty));
}

fn house() -> House {
    House::new(&Start::new(0, [0; 8], SeatSet::from_bits(1), &[]))
}

#[test]
fn the_settings_are_those_of_the_lowest_cabinet_that_has_any() {
    let mut house = house();
    let mut whose = |present, firsts: [u8; 3]| {
        settle(&mut house, present, &firsts.map(|first| ([first; 8], HighScores::default())));
        (house.settings[0], house.owner.number())
    };
    assert_eq!(whose(0b111, [0, 5, 6]), (5, 1));
    assert_eq!(whose(0b111, [4, 5, 6]), (4, 0));
    assert_eq!(whose(0b110, [4, 0, 0]), (4, 0));
    assert_eq!(whose(0b110, [4, 0, 6]), (6, 2));
    assert_eq!(whose(0b111, [0, 0, 0]), (0, 2));
}

#[test]
fn tables_merge_to_the_best_of_the_latest_season_by_messages_and_in_any_order() {
    for seed in 0..200 {
        let mut rng = Rng::new(seed);
        let tables = [(); 3].map(|()| {
            let mut table = HighScores::default();
            if rng.chance(1, 5) {
                table.clear();
            }
            for _ in 0..rng.next_u32() % 12 {
                table.insert(Score::new(rng.next_u32() % 9, [b'A' + rng.next_u32() as u8 % 3; 3]));
            }
            table
        });
        let mut house = house();
        settle(&mut house, 0b111, &tables.map(|table| ([0; 8], table)));
        for order in [[0, 1, 2], [2, 0, 1]] {
            let mut merged = HighScores::default();
            order.iter().for_each(|&index| merged.merge(&tables[index]));
            assert_eq!(&merged, house.scores(), "seed {seed}");
        }
    }
}

#[test]
fn a_table_keeps_the_best_eight_once_each() {
    let mut house = house();
    for points in [0, 5, 9, 1, 7, 7, 3, 8, 2, 6, 4] {
        house.record(Score::new(points, *b"ACE"));
    }
    assert!(house.scores().iter().map(Score::points).eq((2..=9).rev()));
    assert!(house.scores().admits(3) && !house.scores().admits(2));
}
