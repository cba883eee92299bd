//! `play` without a window, and `status` and `pull` against it.

use crate::hall::{Hall, KEY, until};
use std::net::{Ipv4Addr, UdpSocket};
use std::time::Duration;
use std::{fs, thread};
use tickstep::Frame;
use tickstep_cabinet::service::{Answer, BURST, Envelope, File, LinkPage, PIECE, Question};

#[test]
fn two_desktops_play_and_open_only_to_their_key() {
    let (hall, key) = (Hall::new(), format!(" --key {KEY}"));
    let _both = [0, 1].map(|number| hall.start(&format!("play {number} --headless --bot{key}")));
    hall.await_equal_frames(120, &key);
    assert!(hall.refusal("status 0 --wait 30").contains("give that with --key"));
    let other_key = format!("pull 1 --wait 30 --key {}", "7".repeat(32));
    assert!(hall.refusal(&other_key).contains("another key"));
    until("a refusal to disturb the match", || {
        let output = hall.output(&format!("pull 0 --wait 30{key}"));
        String::from_utf8_lossy(&output.stderr).contains("--interrupt").then_some(())
    });
}

#[test]
fn a_desktop_is_renumbered_at_its_console_and_keeps_that_in_its_flash() {
    let hall = Hall::new();
    let mut desktop = hall.start("play --headless --flash flash");
    desktop.type_line("Number 1\r\nsave");
    desktop.expect("cabinet 1, group 0", 1);
    assert!(hall.refusal("play --headless --flash flash").contains("another cabinet is using it"));
    assert!(hall.refusal("play 1 --headless").contains("is another cabinet 1 running"));
    let status = hall.output("status 1 --wait 30");
    assert_eq!(status.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&status.stdout).contains("0  MISSING"));
    drop(desktop);
    let last = hall.json("play --headless --flash flash --seconds 0");
    assert_eq!((&last["ok"], &last["cabinets"][0]["id"]), (&true.into(), &1.into()));
}

#[test]
fn status_shows_the_books_and_whose_settings_the_match_has() {
    let hall = Hall::new();
    let options = ["--set rounds-to-win=5 --set volume=0", "--set rounds-to-win=1"];
    let _both = [0, 1].map(|it| hall.start(&format!("play {it} --headless {}", options[it])));
    let status = hall.await_match("");
    for cabinet in status["cabinets"].as_array().unwrap() {
        let settings = &cabinet["game_settings"];
        assert_eq!(settings["cabinet"], 0, "{cabinet}");
        assert_eq!(settings["values"]["rounds-to-win"], "5");
        assert_eq!(
            (&cabinet["coins_held"][0], &cabinet["audits"]["coins"]),
            (&0.into(), &0.into())
        );
    }
}

#[test]
fn wrong_calls_name_the_cause() {
    let hall = Hall::new();
    fs::write(hall.directory.path().join("notes"), "mine").unwrap();
    for (line, cause) in [
        ("play --headless --cabinets 5", "1 to 4 cabinets of two seats"),
        ("play --headless --delay 16", "0 to 15"),
        ("play --headless --flash notes", "some other file"),
        ("play 8 --headless", "0 to 7"),
        ("play --headless --set lives=2", "there are number, group"),
        ("play --headless --set volume=11", "0 to 10"),
        ("status --wait 0.1", "no cabinet answers"),
        ("status --wait nan", "number of seconds"),
        ("pull 1 --wait 0.1", "cabinet 1 at 127.0.0.1"),
        ("pull --key 12", "32 hexadecimal"),
    ] {
        let said = hall.refusal(line);
        assert!(said.contains(cause), "{line}: {said}");
    }
    assert_eq!(fs::read(hall.directory.path().join("notes")).unwrap(), b"mine");
}

/// Runs `test` while cabinet 0's service port is answered by `answer`.
fn with_mock(
    hall: &Hall,
    mut answer: impl FnMut(&[u8]) -> Vec<Vec<u8>> + Send,
    test: impl FnOnce() + Send,
) {
    let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, hall.port + 1)).unwrap();
    socket.set_read_timeout(Some(Duration::from_millis(50))).unwrap();
    thread::scope(|scope| {
        let (test, mut buffer) = (scope.spawn(test), [0; 128]);
        while !test.is_finished() {
            let Ok((length, from)) = socket.recv_from(&mut buffer) else { continue };
            for datagram in answer(&buffer[..length]) {
                socket.send_to(&datagram, from).unwrap();
            }
        }
    });
}

#[test]
fn a_pull_survives_lost_and_repeated_pieces() {
    let (hall, mut sent) = (Hall::new(), 0);
    let contents: Vec<u8> = (0..20_000_u32).map(|index| (index % 251) as u8).collect();
    let file = File { number: 4, capture: true, length: 20_000, overwritten: 0 };
    let page = LinkPage {
        game: Default::default(),
        rules: 1,
        cabinet: Default::default(),
        group: 0,
        cabinets: 1,
        status: tickstep::Status::Playing,
        players: Default::default(),
        frame: Frame::ZERO,
        checksum: Default::default(),
        desync: None,
        links: Default::default(),
        troubles: Default::default(),
        statement: None,
    };
    let piece = |at: usize| Answer::Piece {
        offset: at as u32,
        bytes: &contents[at..contents.len().min(at + PIECE)],
    };
    let answer = |datagram: &[u8]| {
        let (envelope, question) = Envelope::open(datagram, None).unwrap();
        let answers = match question {
            Question::Status => vec![Answer::Status(page.clone())],
            Question::List { .. } => vec![Answer::Files([file].into())],
            Question::Read { offset, .. } => {
                (offset as usize..contents.len()).step_by(PIECE).take(BURST).map(piece).collect()
            }
        };
        let copies = answers.iter().flat_map(|answer| {
            sent += 1;
            let datagram = envelope.seal(answer, None, &mut [0; 1100]).unwrap().to_vec();
            vec![datagram; [1, 0, 2, 1, 1, 1, 0][sent % 7]]
        });
        copies.collect()
    };
    with_mock(&hall, answer, || {
        assert_eq!(fs::read(&hall.pull(0, "capture", "")[0]).unwrap(), contents);
    });
}

#[test]
fn a_cabinet_of_another_version_is_named() {
    let hall = Hall::new();
    let test = || assert!(hall.refusal("status 0 --wait 30").contains("speaks version 2"));
    with_mock(&hall, |_| vec![b"T!\x02".to_vec()], test);
}
