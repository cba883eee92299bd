//! `play` without a window, and `status` and `pull` against it.

use crate::hall::{Hall, KEY, until};
use brawl::Brawl;
use serde_json::Value;
use std::net::{Ipv4Addr, UdpSocket};
use std::time::Duration;
use std::{fs, thread};
use tickstep::Frame;
use tickstep::recording::Recorder;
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
fn a_cabinet_with_another_key_is_named_and_the_other_is_served() {
    let hall = Hall::new();
    let mut both = [KEY.into(), "7".repeat(32)]
        .into_iter()
        .zip(0..)
        .map(|(key, number)| {
            hall.start(&format!("play {number} --headless --cabinets 1 --key {key}"))
        })
        .collect::<Vec<_>>();
    both.iter_mut().for_each(|cabinet| cabinet.expect("type help", 1));
    for (line, served) in [("status", "cabinets"), ("pull --interrupt", "files")] {
        for (numbers, status) in [("", 1), (" 0 1", 2)] {
            let (output, report) = until("an answer from both", || {
                let output = hall.output(&format!("{line}{numbers} --json --key {KEY}"));
                let report: Value = serde_json::from_slice(&output.stdout).ok()?;
                let is_refused = report["failures"][0]["error"].as_str()?.contains("another key");
                (is_refused && !report[served][0].is_null()).then_some((output, report))
            });
            assert_eq!((output.status.code(), &report["ok"]), (Some(status), &false.into()));
            assert_eq!(report["failures"][0]["cabinet"], 1);
        }
    }
}

#[cfg(unix)]
#[test]
fn a_bot_outlasts_a_restart_and_an_interrupt_finishes_its_recording() {
    use rustix::process::{Pid, Signal, kill_process};
    let hall = Hall::new();
    let mut desktop = hall.start("play --headless --cabinets 1 --bot --settings 30 --flash flash");
    desktop.expect("bot on", 1);
    desktop.type_line("restart");
    desktop.expect("bot on", 2);
    until("the match's settings", || {
        let status = hall.json("status 0");
        (status["cabinets"][0]["game_settings"]["values"]["round-seconds"] == "30").then_some(())
    });
    kill_process(Pid::from_child(&desktop.child), Signal::INT).unwrap();
    assert!(desktop.child.wait().unwrap().success());
    assert!(desktop.printed().contains("has left its match, and its files are in flash"));

    let _reader = hall.start("play 0 --headless --flash flash");
    let pulled = hall.json("pull 0 --interrupt --wait 30");
    assert!(
        pulled["files"][0]["finished"] == true && pulled["files"][1]["finished"] == true,
        "{pulled}"
    );
}

/// The flash of a cabinet with one recording of `frames` frames, in which seat 0 presses at random.
fn flash_with_recording(frames: u32) -> Vec<u8> {
    use tickstep::{Checksum, Digest, FrameInputs, Game, Input, Seat, SeatSet, Start, Step};
    use tickstep_hal::flash::{FileKind::Recording, Store};
    use tickstep_rig::hardware::{IMAGE_BYTES, RamFlash, SETTINGS_BYTES};
    let (mut image, mut backlog) = (vec![0xff; IMAGE_BYTES], [0; 1024]);
    let flash = RamFlash::new(&mut image[SETTINGS_BYTES..], |_, _: &[u8]| {});
    let mut store =
        Store::mount(flash, 0..(IMAGE_BYTES - SETTINGS_BYTES) as u32, 1, &mut backlog).unwrap();
    store.create(Recording);
    let mut recorder = Recorder::new(&mut store.sink(Recording), &[], &[]).unwrap();
    let mut state = Brawl::start(&Start::new(1, [0; 8], SeatSet::from_bits(1), &[]));
    let (mut checksum, mut rng) =
        (Checksum::start(Digest::of(&state)), fastrand::Rng::with_seed(1));
    recorder.loaded(&mut store.sink(Recording), Frame::ZERO, checksum, &state, None).unwrap();
    for frame in (1..=frames).map(Frame::new) {
        let mut inputs = FrameInputs::EMPTY;
        inputs.set(Seat::new(0), brawl::Pad::unpack(rng.u32(..256)));
        state.step(&mut Step::new(frame, &inputs, &[]));
        checksum = checksum.then(Digest::of(&state));
        recorder
            .confirmed(&mut store.sink(Recording), frame, &inputs, checksum, Some(&state))
            .unwrap();
    }
    recorder.finish(&mut store.sink(Recording)).unwrap();
    while store.poll().unwrap() {}
    image
}

#[test]
fn a_bad_bit_in_the_flash_is_named_and_what_follows_it_is_pulled() {
    let (hall, mut image) = (Hall::new(), flash_with_recording(9000));
    image[tickstep_rig::hardware::SETTINGS_BYTES + 2000] ^= 1;
    fs::write(hall.directory.path().join("flash"), image).unwrap();
    let _cabinet = hall.start("play --headless --flash flash");
    let output = hall.output("pull 0 --interrupt --wait 30 --json");
    let pulled: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(
        (output.status.code(), &pulled["damage"][0]["file"]),
        (Some(1), &0.into()),
        "{pulled}"
    );
    let file =
        fs::read(hall.directory.path().join(pulled["files"][0]["path"].as_str().unwrap())).unwrap();
    let played = tickstep_host::verify::recording::<Brawl>(&file, &[]).unwrap();
    assert!(played.ok && played.last_frame == Frame::new(9000) && played.frames < 9000, "{played}");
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
            _ => panic!("a cabinet of release 0.1.0 is asked {question:?}"),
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
