//! Boards that are nothing but a [`Numbering`] and its saved settings, on a faulty switch.

extern crate std;

use super::*;
use crate::Key;
use crate::service::{Answer, Body, MAX_MESSAGE, Unopened};
use core::net::IpAddr;
use fastrand::Rng;
use std::vec::Vec;
use tickstep::Cabinet;

const STEP: Duration = Duration::from_millis(10);
/// From naming new settings to the reset, and from that to a link.
const FAREWELL: Duration = Duration::from_millis(600);
const LINK_TIME: Duration = Duration::from_secs(2);
const KEY: Option<Key> = Some(Key([7; 16]));

fn blank() -> Settings {
    Settings::self_numbering()
}

fn chosen(number: u8) -> Settings {
    Settings { number, number_source: NumberSource::Chosen, ..blank() }
}

fn set(number: u8, cabinets: u8, seats: u8) -> Settings {
    Settings { number, cabinets, seats, ..Settings::default() }
}

struct Life {
    numbering: Numbering,
    linked_at: Instant,
    reset_at: Option<Instant>,
}

#[derive(Default)]
struct Board {
    saved: Settings,
    saves: u32,
    /// It runs release 0.1.0.
    old: bool,
    playing: bool,
    /// Only boards on the same side hear each other.
    side: u8,
    life: Option<Life>,
}

/// The beginning of the status that release 0.1.0 tells.
#[derive(serde::Serialize)]
struct OldStatus(u8, &'static str, u16, [u8; 3], [u8; 32]);

impl Body for OldStatus {
    const MAGIC: [u8; 2] = Answer::MAGIC;
}

fn answer_as_of_old(settings: &Settings, datagram: &[u8]) -> Option<Vec<u8>> {
    let Settings { number, group, cabinets, key, .. } = *settings;
    let (token, buffer) = (77 + u64::from(number), &mut [0; MAX_MESSAGE]);
    let answer = match Envelope::open::<Question>(datagram, key) {
        Ok((envelope, _)) if envelope.token == token => {
            envelope.seal(&OldStatus(4, "brawl", 1, [number, group, cabinets], [0; _]), key, buffer)
        }
        Ok((Envelope { id, .. }, _)) => {
            Envelope { id, token }.seal(&Answer::Challenge, key, buffer)
        }
        Err(Unopened::Key(Envelope { id, .. })) => {
            Envelope { id, token: 0 }.seal(&Answer::WrongKey, None, buffer)
        }
        Err(_) => None,
    };
    answer.map(Vec::from)
}

struct Hall {
    boards: Vec<Board>,
    now: Instant,
    random: Rng,
    loss_percent: u8,
    /// When it arrives, at which board, and from where.
    under_way: Vec<(Instant, usize, SocketAddr, Vec<u8>)>,
    sent: Vec<Vec<u8>>,
}

impl Hall {
    fn new(seed: u64, saved: &[Settings]) -> Self {
        let boards = saved.iter().map(|&saved| Board { saved, ..Board::default() }).collect();
        let (now, under_way, sent) = Default::default();
        Self { boards, now, random: Rng::with_seed(seed), loss_percent: 0, under_way, sent }
    }

    fn power(&mut self, index: usize, on: bool) {
        let numbering = Numbering::new(self.boards[index].saved, self.random.u64(..));
        let linked_at = self.now + LINK_TIME;
        self.boards[index].life = on.then_some(Life { numbering, linked_at, reset_at: None });
    }

    fn open(mut self, seconds: u64) -> Self {
        (0..self.boards.len()).for_each(|index| self.power(index, true));
        self.run(seconds * 1000);
        self
    }

    fn add(&mut self, saved: Settings, old: bool) {
        self.boards.push(Board { saved, old, ..Board::default() });
        self.power(self.boards.len() - 1, true);
    }

    fn run(&mut self, millis: u64) {
        let end = self.now + Duration::from_millis(millis);
        while self.now < end {
            self.now = self.now + STEP;
            (0..self.boards.len()).for_each(|index| self.turn(index));
        }
    }

    fn turn(&mut self, index: usize) {
        let (now, own) = (self.now, self.boards[index].saved);
        let is_due = |it: &mut (Instant, usize, _, _)| it.0 <= now && it.1 == index;
        let arrived: Vec<_> = self.under_way.extract_if(.., is_due).collect();
        let others = self.boards.iter().filter(|it| it.life.is_some()).map(|it| it.saved);
        let others = others.filter(|it| it.key == own.key && row_of(it) != row_of(&own));
        let refusing = others.map(|it| Cabinet::new(it.number)).collect();
        let (board, mut outbox) = (&mut self.boards[index], Vec::new());
        let Some(life) = &mut board.life else { return };
        if life.reset_at.is_some_and(|at| now >= at) {
            return self.power(index, true);
        }
        let (linked, source) = (now >= life.linked_at, life.numbering.address.ip());
        let send = &mut |to, datagram: &[u8]| outbox.push((to, Vec::from(datagram)));
        for (_, _, from, datagram) in arrived.into_iter().filter(|_| linked) {
            if !board.old {
                life.numbering.hear(&datagram, from, now, send);
            } else if let Some(answer) = answer_as_of_old(&own, &datagram) {
                send(from, &answer);
            }
        }
        let situation = Situation { linked, playing: board.playing, attended: false, refusing };
        if let Some(settings) = life.numbering.poll(situation, now, send) {
            assert!(settings != own && settings.check().is_ok());
            (board.saved, board.saves, board.playing) = (settings, board.saves + 1, false);
            life.reset_at = Some(now + FAREWELL);
        }
        outbox.into_iter().for_each(|(to, datagram)| self.send(index, source.into(), to, datagram));
    }

    fn send(&mut self, from: usize, source: IpAddr, to: SocketAddr, datagram: Vec<u8>) {
        let sender = self.boards[from].life.as_ref().unwrap().numbering.address;
        let is_broadcast = to.ip() == sender.broadcast();
        let reaches = |index: &usize| {
            let address = self.boards[*index].life.as_ref().map(|it| it.numbering.address);
            let has_address = |it: LanAddress| to.ip() == it.ip() && it.mac() != sender.mac();
            *index != from
                && self.boards[*index].side == self.boards[from].side
                && address.is_some_and(|it| is_broadcast || has_address(it))
        };
        let mut receivers: Vec<_> = (0..self.boards.len()).filter(reaches).collect();
        if !is_broadcast {
            // Of boards with one address, any may get it.
            receivers = self.random.choice(receivers).into_iter().collect();
        }
        for index in receivers {
            let at = self.now + Duration::from_millis(self.random.u64(..30));
            if self.random.u8(..100) >= self.loss_percent {
                self.under_way.push((at, index, (source, SERVICE_PORT).into(), datagram.clone()));
            }
        }
        self.sent.push(datagram);
    }

    /// Of the boards that are on and sure of theirs.
    fn numbers(&self) -> Vec<u8> {
        let is_sure = |life: &Life| life.numbering.holdup().is_none() && life.reset_at.is_none();
        let sure = self.boards.iter().filter(|it| it.life.as_ref().is_some_and(is_sure));
        sure.map(|it| it.saved.number).collect()
    }

    fn sorted_numbers(&self) -> Vec<u8> {
        let mut numbers = self.numbers();
        numbers.sort();
        numbers
    }

    fn saves(&self) -> Vec<u32> {
        self.boards.iter().map(|it| it.saves).collect()
    }

    fn numbering(&mut self, index: usize) -> &mut Numbering {
        &mut self.boards[index].life.as_mut().unwrap().numbering
    }
}

#[test]
fn boards_that_come_on_together_number_themselves_with_one_save_and_keep_that() {
    for seed in 0..50 {
        let mut hall = Hall::new(seed, &[blank(); 4]).open(8);
        assert_eq!(hall.sorted_numbers(), [0, 1, 2, 3], "seed {seed}");
        let numbers = hall.numbers();
        hall.loss_percent = 30;
        let hall = hall.open(10);
        assert_eq!((hall.numbers(), hall.saves()), (numbers, [1; 4].into()), "seed {seed}");
    }
}

#[test]
fn boards_that_come_on_in_turn_are_numbered_in_that_order() {
    let mut hall = Hall::new(1, &[]);
    for _ in 0..4 {
        hall.add(blank(), false);
        hall.run(7000);
    }
    assert_eq!(hall.numbers(), [0, 1, 2, 3]);
}

#[test]
fn a_replacement_takes_the_free_number_and_the_row_of_any_release() {
    for (old, cabinets, seats) in [false, true].into_iter().flat_map(|old| {
        [(2, 2), (2, 1), (3, 2), (4, 1), (4, 2), (8, 1)].map(|(all, seats)| (old, all, seats))
    }) {
        for free in 0..cabinets {
            let mut hall = Hall::new(free.into(), &[]);
            (0..cabinets)
                .filter(|&number| number != free)
                .for_each(|number| hall.add(set(number, cabinets, seats), old));
            hall.add(blank(), false);
            hall.run(20_000);
            let expected = Settings { cabinets, seats, ..chosen(free) };
            assert_eq!(hall.boards.last().unwrap().saved, expected, "old: {old}");
        }
    }
}

#[test]
fn a_number_that_an_operator_set_wins_even_against_a_game() {
    for (old, key) in [(false, None), (true, None), (false, KEY), (true, KEY)] {
        let mut hall = Hall::new(2, &[chosen(0), chosen(1)]).open(5);
        hall.boards[1].playing = true;
        hall.add(Settings { key, ..set(1, 4, 2) }, old);
        hall.run(10_000);
        assert_eq!(hall.numbers(), [0, 2, 1], "old: {old}, key: {key:?}");
    }
}

#[test]
fn a_board_that_comes_back_yields_to_its_replacement_and_an_idle_one_to_a_game() {
    for seed in 0..10 {
        let mut hall = Hall::new(seed, &[chosen(0), chosen(0)]);
        hall.boards[1].side = 1;
        let mut hall = hall.open(5);
        hall.boards[1].playing = true;
        hall.run(3000);
        hall.boards[1].side = 0;
        hall.run(10_000);
        hall.add(chosen(1), false);
        hall.run(10_000);
        assert_eq!(hall.numbers(), [1, 0, 2], "seed {seed}");
    }
}

#[test]
fn extra_boards_spectate_or_wait_and_move_up_when_a_place_stays_free() {
    let mut hall = Hall::new(3, &[blank(); 9]).open(30);
    assert_eq!(hall.sorted_numbers(), [0, 1, 2, 3, 4, 5, 6, 7]);
    let ninth = hall.boards.iter().position(|it| it.saved.is_unnumbered()).unwrap();
    assert_eq!(hall.numbering(ninth).holdup(), Some(Holdup::NoFreeNumber));

    let mut hall = Hall::new(3, &[0, 1, 2, 3, 4].map(chosen)).open(5);
    hall.power(2, false);
    hall.run(30_000);
    assert_eq!(hall.numbers(), [0, 1, 3, 4]);
    hall.run(25_000);
    assert_eq!(hall.numbers(), [0, 1, 3, 2]);
}

#[test]
fn a_new_row_waits_for_the_end_of_a_game() {
    let mut hall = Hall::new(4, &[chosen(1)]).open(5);
    hall.boards[0].playing = true;
    hall.add(set(0, 2, 1), false);
    hall.run(20_000);
    assert_eq!(hall.saves(), [0, 0]);
    hall.boards[0].playing = false;
    hall.run(10_000);
    assert_eq!(hall.boards[0].saved, Settings { cabinets: 2, seats: 1, ..chosen(1) });
}

#[test]
fn operators_who_disagree_wear_out_no_flash() {
    for old in [false, true] {
        let mut hall = Hall::new(5, &[blank()]).open(0);
        [set(0, 3, 2), set(1, 3, 1), set(3, 6, 1)].into_iter().for_each(|it| hall.add(it, old));
        hall.run(120_000);
        assert_eq!(hall.saves(), [1, 0, 0, 0]);
    }
}

#[test]
fn with_a_key_neither_a_stranger_nor_a_recording_moves_a_board() {
    let keyed = |settings| Settings { key: KEY, ..settings };
    let mut before = Hall::new(6, &[keyed(chosen(0)), keyed(set(0, 2, 1))]).open(0);
    before.add(keyed(set(0, 2, 1)), true);
    before.run(10_000);
    assert_eq!(before.boards[0].saved.number, 1);

    let mut hall = Hall::new(7, &[keyed(chosen(0)), set(0, 2, 1)]).open(0);
    hall.add(Settings { key: Some(Key([8; 16])), ..set(0, 2, 1) }, true);
    let from = (LanAddress::new(0, Cabinet::new(0)).ip(), SERVICE_PORT).into();
    for _ in 0..100 {
        let now = hall.now;
        hall.under_way.extend(before.sent.iter().map(|it| (now, 0, from, it.clone())));
        hall.run(100);
    }
    assert_eq!((hall.numbers(), hall.saves()), ([0; 3].into(), [0; 3].into()));
}

#[test]
fn another_group_is_not_counted() {
    let hall = Hall::new(8, &[blank(), Settings { group: 1, ..set(0, 2, 1) }]).open(8);
    assert_eq!(hall.boards[0].saved, chosen(0));
}

#[test]
fn cabinets_that_are_all_set_send_nothing() {
    assert!(Hall::new(9, &[set(0, 2, 2), set(1, 2, 2)]).open(10).sent.is_empty());
}

#[test]
fn the_bytes_are_pinned_and_an_answer_is_no_longer_than_its_call() {
    let mut numbering = Numbering::new(Settings { group: 9, ..set(3, 5, 1) }, 0);
    numbering.ticket = 0x1122;
    let call = Vec::from(wire::call(0x0604, None, &mut Buffer::default()));
    assert_eq!(call[..21], *b"T?\x01\x04\x06\0\0rollcall\0\0\0\0\0\0");
    let (tool, mut answers) = (([10, 84, 9, 100], 1).into(), Vec::new());
    let mut short = Buffer::default();
    let envelope = Envelope::open::<Question>(&call, None).unwrap().0;
    for call in [&call, wire::seal(envelope, &Question::Status, None, &mut short)] {
        let send = &mut |_, answer: &[u8]| answers.push(Vec::from(answer));
        assert!(numbering.hear(call, tool, Instant::default(), send));
    }
    assert_eq!((answers.len(), answers[0].len(), call.len()), (1, 29, 29));
    let claim = b"T#\x01\x04\x06\0\0\x22\x11\0\0\0\0\0\0\x09\x04\x03\x05\x01\x01";
    assert_eq!(answers[0][..21], *claim);
}

/// Boards come and go, are replaced and are parted, with loss. Then only the loss goes on.
#[test]
fn whatever_happens_the_numbers_end_up_apart_with_every_place_filled() {
    for seed in 0..100 {
        let mut hall = Hall::new(seed, &[]);
        let random = &mut Rng::with_seed(!seed);
        hall.loss_percent = random.choice([0, 10, 25]).unwrap();
        let (cabinets, seats) = random.choice([(2, 2), (3, 1), (4, 2), (8, 1)]).unwrap();
        let (key, set_ones) = (random.bool().then_some(KEY).flatten(), random.u8(..3));
        let mut numbers: Vec<_> = (0..cabinets).collect();
        random.shuffle(&mut numbers);
        for &number in &numbers[..set_ones.into()] {
            let saved = Settings { key, ..set(number, cabinets, seats) };
            hall.boards.push(Board { saved, old: random.bool(), ..Board::default() });
        }
        let (first_auto, count) = (hall.boards.len(), random.usize(3..=8));
        let blank = Settings { key, ..blank() };
        hall.boards.resize_with(count, || Board { saved: blank, ..Board::default() });
        for _ in 0..random.usize(..30) {
            let index = random.usize(..count);
            match random.u8(..6) {
                0 => hall.boards[index].side = random.u8(..3),
                1 => hall.boards[index].playing = random.bool(),
                2 if index >= first_auto => {
                    hall.boards[index].saved = blank;
                    hall.power(index, true);
                }
                turn => hall.power(index, turn != 3),
            }
            hall.run(random.choice([0, 100, 1500, 6000]).unwrap());
        }
        for index in 0..count {
            (hall.boards[index].side, hall.boards[index].playing) = (0, false);
            if hall.boards[index].life.is_none() {
                hall.power(index, true);
            }
        }
        hall.run(30_000);
        let apart = |numbers: Vec<u8>| numbers.is_sorted_by(|a, b| a < b);
        assert!(apart(hall.sorted_numbers()), "seed {seed}: {:?}", hall.numbers());
        hall.run(90_000);
        let (numbers, saves) = (hall.sorted_numbers(), hall.saves());
        let row = if set_ones > 0 { Row { cabinets, seats } } else { row_of(&blank) };
        let players = numbers.iter().filter(|&&number| number < row.cabinets).count();
        assert_eq!(players, count.min(row.cabinets.into()), "seed {seed}: {numbers:?}");
        assert!(numbers.len() == count && apart(numbers), "seed {seed}: {:?}", hall.numbers());
        assert!(hall.boards.iter().all(|it| row_of(&it.saved) == row), "seed {seed}");
        hall.run(60_000);
        assert_eq!(hall.saves(), saves, "seed {seed}");
    }
}
