//! The service port, and the files behind it.

use crate::arcade::{Arcade, ms};
use brawl::Brawl;
use std::net::{Ipv4Addr, SocketAddr};
use tickstep::recording::Replay;
use tickstep_cabinet::service::{Answer, Envelope, File, LISTED, LinkPage, Question};
use tickstep_cabinet::{Key, Switch};
use tickstep_hal::Button;
use tickstep_rig::hardware::{PAGE, SETTINGS_BYTES};

pub struct Tool {
    board: usize,
    port: u16,
    key: Option<Key>,
    token: u64,
}

impl Tool {
    pub fn new(board: usize) -> Self {
        Self { board, port: 1, key: None, token: 0 }
    }

    fn send(&self, arcade: &mut Arcade, datagram: &[u8]) -> Vec<Vec<u8>> {
        let from = SocketAddr::new(Ipv4Addr::LOCALHOST.into(), self.port);
        arcade.board(self.board).questions.push_back((from, datagram.to_vec()));
        arcade.run(ms(10));
        std::mem::take(&mut arcade.board(self.board).answers)
    }

    fn seal(&self, question: Question) -> Vec<u8> {
        let envelope = Envelope { id: 7, token: self.token };
        envelope.seal(&question, self.key, &mut [0; 64]).unwrap().to_vec()
    }

    fn open<'d>(&self, datagram: &'d [u8]) -> Answer<'d> {
        Envelope::open(datagram, self.key).unwrap().1
    }

    fn ask(&mut self, arcade: &mut Arcade, question: Question) -> Vec<Vec<u8>> {
        let answers = self.send(arcade, &self.seal(question));
        let Ok((envelope, Answer::Challenge)) = Envelope::open(&answers[0], self.key) else {
            return answers;
        };
        self.token = envelope.token;
        self.ask(arcade, question)
    }

    pub fn page(&mut self, arcade: &mut Arcade) -> LinkPage {
        let answers = self.ask(arcade, Question::Status);
        let Answer::Status(page) = self.open(&answers[0]) else { panic!("no page") };
        page
    }

    fn list(&mut self, arcade: &mut Arcade, from: u32) -> Vec<File> {
        let answers = self.ask(arcade, Question::List { from, interrupt: true });
        let Answer::Files(files) = self.open(&answers[0]) else { panic!("no list") };
        files.to_vec()
    }

    pub fn pull(&mut self, arcade: &mut Arcade) -> Vec<(File, Vec<u8>)> {
        let files = self.list(arcade, 0);
        files.into_iter().map(|file| (file, self.read(arcade, file))).collect()
    }

    fn read(&mut self, arcade: &mut Arcade, File { number, length, .. }: File) -> Vec<u8> {
        let mut whole = Vec::new();
        while whole.len() < length as usize {
            let question = Question::Read { number, offset: whole.len() as u32, interrupt: true };
            for answer in self.ask(arcade, question) {
                let Answer::Piece { offset, bytes } = self.open(&answer) else {
                    panic!("no piece")
                };
                assert_eq!(offset as usize, whole.len());
                whole.extend(bytes);
            }
        }
        whole[..length as usize].to_vec()
    }
}

fn key(digit: &str) -> Option<Key> {
    Some(digit.repeat(32).parse().unwrap())
}

fn frames(recording: &[u8]) -> usize {
    let mut replay = Replay::<Brawl, _>::open(recording, &[]).unwrap();
    std::iter::from_fn(|| replay.advance().unwrap()).count()
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

#[test]
fn the_format_is_pinned() {
    let (envelope, key) = (Envelope { id: 1, token: 2 }, key("a"));
    let asked = |question: Question| hex(envelope.seal(&question, key, &mut [0; 99]).unwrap());
    let told = |answer: Answer<'_>| hex(envelope.seal(&answer, key, &mut [0; 199]).unwrap());
    let file = File { number: 3, capture: true, length: 300, overwritten: 5 };
    let page = r#"{"game": "g", "rules": 1, "cabinet": 2, "group": 3, "cabinets": 4,
        "status": {"Waiting": 8}, "players": 12, "frame": 5, "checksum": 6,
        "desync": {"frame": 7, "exact": true, "odd": 4}, "links": [L, L, L, L, L, L, L, L]}"#;
    let link =
        r#"{"connected": true, "round_trip": [0, 9], "loss_percent": 10, "mismatch": "Key"}"#;
    let datagrams = [
        asked(Question::Status),
        asked(Question::List { from: 3, interrupt: false }),
        asked(Question::Read { number: 3, offset: 1024, interrupt: true }),
        told(Answer::Challenge),
        told(Answer::WrongKey),
        told(Answer::Busy),
        told(Answer::Unreadable),
        told(Answer::Status(serde_json::from_str(&page.replace('L', link)).unwrap())),
        told(Answer::Files([file].into())),
        told(Answer::Piece { offset: 4, bytes: b"abc" }),
    ];
    assert_eq!(datagrams.join("\n"), include_str!("service.hex").trim_end());
}

#[test]
fn the_page_of_the_release_is_read_and_todays_begins_with_it() {
    let (line, mut buffer) = (include_str!("service-1.hex").trim_end(), [0; 199]);
    let byte = |at| u8::from_str_radix(&line[at..at + 2], 16).unwrap();
    let released: Vec<_> = (0..line.len()).step_by(2).map(byte).collect();
    let (envelope, answer) = Envelope::open::<Answer<'_>>(&released, key("a")).unwrap();
    let todays = envelope.seal(&answer, key("a"), &mut buffer).unwrap();
    assert!(todays.len() > released.len() && todays.starts_with(&released[..released.len() - 8]));
}

#[test]
fn only_the_key_opens_the_port() {
    let arcade = Arcade::new(&[0]);
    arcade.board(0).factory.key = key("1");
    let (mut arcade, mut tool) = (arcade.open(), Tool { key: key("1"), ..Tool::new(0) });
    assert_eq!(tool.page(&mut arcade).game, "brawl");
    for key in [None, key("2")] {
        let answers = Tool { key, ..tool }.ask(&mut arcade, Question::Status);
        assert_eq!(Tool::new(0).open(&answers[0]), Answer::WrongKey);
    }
}

#[test]
fn a_token_serves_one_address_for_a_while() {
    let (mut arcade, mut tool) = (Arcade::new(&[0]).open(), Tool::new(0));
    tool.page(&mut arcade);
    let question = tool.seal(Question::Status);
    let elsewhere = Tool { port: 2, ..tool }.send(&mut arcade, &question);
    arcade.run(ms(60_000));
    for answers in [elsewhere, tool.send(&mut arcade, &question)] {
        assert_eq!(tool.open(&answers[0]), Answer::Challenge);
    }
}

#[test]
fn the_unproven_get_no_more_bytes_than_they_sent() {
    let (mut arcade, tool) = (Arcade::new(&[0]).open(), Tool::new(0));
    let mut answered = 0;
    for question in [Question::Status, Question::Read { number: 0, offset: 0, interrupt: true }] {
        let whole = tool.seal(question);
        let cut = (0..=whole.len()).map(|length| whole[..length].to_vec());
        let damaged =
            (0..whole.len()).map(|at| [&whole[..at], &[!whole[at]], &whole[at + 1..]].concat());
        for datagram in cut.chain(damaged).chain([whole.repeat(50), b"T?\x02".to_vec()]) {
            let answer = tool.send(&mut arcade, &datagram).concat();
            assert!(answer.len() <= datagram.len(), "{datagram:?} drew {answer:?}");
            assert!(tool.send(&mut arcade, &answer).is_empty());
            answered += usize::from(!answer.is_empty());
        }
    }
    assert!(answered > 40);
    assert_eq!(tool.send(&mut arcade, b"T?\x02"), [b"T!\x01"]);
}

#[test]
fn files_wait_while_people_play_at_any_cabinet() {
    let (mut arcade, mut tool) = (Arcade::new(&[0, 1]).open(), Tool::new(0));
    arcade.tap(1, Switch::First(Button::Jump));
    let question = Question::List { from: 0, interrupt: false };
    let during = tool.ask(&mut arcade, question);
    arcade.run(ms(31_000));
    let after = tool.ask(&mut arcade, question);
    assert_eq!(tool.open(&during[0]), Answer::Busy);
    assert!(matches!(tool.open(&after[0]), Answer::Files(files) if files.len() == 1));
    let missing = tool.ask(&mut arcade, Question::Read { number: 9, offset: 0, interrupt: false });
    assert_eq!(tool.open(&missing[0]), Answer::Unreadable);
}

#[test]
fn a_power_cut_loses_two_seconds_of_a_recording_at_most() {
    let (mut arcade, mut tool) = (Arcade::new(&[0, 1]).open(), Tool::new(0));
    arcade.type_in(0, "bot on\r");
    arcade.run(ms(120_000));
    let played = tool.page(&mut arcade).frame.number() as usize;
    arcade.power(0, true);
    arcade.run(ms(100));
    let (_, recording) = &tool.pull(&mut arcade)[0];
    assert!(recording.len() > 4096, "it takes more than one burst");
    assert!(frames(recording) + 125 >= played);
}

#[test]
fn an_empty_ring_is_not_recorded_and_the_next_player_is() {
    let (mut arcade, mut tool) = (Arcade::new(&[0]).open(), Tool::new(0));
    arcade.run(ms(40_000));
    let before = tool.pull(&mut arcade);
    arcade.run(ms(60_000));
    assert_eq!(tool.pull(&mut arcade), before);
    arcade.tap(0, Switch::First(Button::Jump));
    arcade.run(ms(1000));
    assert!(frames(&tool.pull(&mut arcade)[0].1) >= frames(&before[0].1) + 60);
}

#[test]
fn flash_is_erased_only_when_nobody_plays() {
    let arcade = Arcade::new(&[0, 1]);
    arcade.board(0).flash.truncate(SETTINGS_BYTES + 3 * PAGE);
    let mut arcade = arcade.open();
    arcade.type_in(1, "bot on\r");
    arcade.run(ms(150_000));
    assert_eq!(arcade.board(0).erases, 0);
    arcade.type_in(1, "bot off\r");
    arcade.run(ms(33_000));
    assert!(arcade.board(0).erases > 0);
    assert!(arcade.now.since(arcade.board(0).fed_at) <= ms(3));
}

#[test]
fn a_drill_leaves_a_capture_on_both_and_play_goes_on() {
    let mut arcade = Arcade::new(&[0, 1]).open();
    arcade.type_in(1, "flip\r");
    arcade.run(ms(4000));
    for mut tool in [Tool::new(0), Tool::new(1)] {
        let page = tool.page(&mut arcade);
        assert!(page.desync.is_some() && page.is_sound() && page.players.len() == 2, "{page}");
        assert_eq!(tool.pull(&mut arcade).iter().filter(|(file, _)| file.capture).count(), 1);
    }
}

#[test]
fn a_long_list_comes_in_parts() {
    let (mut arcade, mut tool) = (Arcade::new(&[0]), Tool::new(0));
    arcade.board(0).factory.cabinets = 1;
    for _ in 0..40 {
        arcade.power(0, true);
        arcade.run(ms(300));
    }
    let files = [tool.list(&mut arcade, 0), tool.list(&mut arcade, LISTED as u32)].concat();
    assert!(files.iter().map(|file| file.number).eq(0..40));
}

#[test]
fn a_cabinet_without_flash_says_so_and_plays() {
    let arcade = Arcade::new(&[0]);
    arcade.board(0).flash.truncate(SETTINGS_BYTES);
    let mut arcade = arcade.open();
    assert!(arcade.board(0).printed.contains("nothing is recorded"));
    assert_eq!(Tool::new(0).page(&mut arcade).doing(), "playing");
}
