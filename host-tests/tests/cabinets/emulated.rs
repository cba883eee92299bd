//! The cabinet's firmware under QEMU.

use crate::hall::{Hall, KEY, until};

#[test]
fn two_blank_boards_are_numbered_play_survive_a_power_cut_and_hand_over_a_capture() {
    let (hall, key) = (Hall::new(), format!(" --key {KEY}"));
    let mut boards = hall.start("cabinets 2 --blank");
    boards.expect("no settings are saved", 2);
    for number in 0..2 {
        for line in [&format!("number {number}"), "group 9", &format!("key {KEY}"), "save"] {
            boards.type_line(&format!("{number} {line}"));
        }
        boards.expect(&format!("[{number}] brawl: cabinet {number}, group 9"), 1);
    }
    hall.await_match(&key);

    boards.type_line("1 press coin2 start2");
    boards.expect("[1] (coin meter 1)", 1);
    boards.type_line("0 bot on\n1 bot on");
    hall.await_equal_frames(300, &key);
    let before = hall.shared_frames(1, &key);

    boards.type_line("0 off\n1 off\n0 on\n1 on");
    boards.expect(", group 9; type help", 4);
    hall.await_match(&key);
    assert!(hall.shared_frames(1, &key).is_superset(&before));

    // A board that a busy machine has just cut off has nobody to disagree with.
    let mut tries = 0..;
    let capture = until("a capture", || {
        if tries.next().unwrap() % 50 == 0 {
            hall.await_match(&key);
            boards.type_line("1 flip");
        }
        hall.pull(0, "capture", &key).into_iter().next()
    });
    let diagnosis =
        hall.json(&format!("diagnose pulled/{}", capture.file_name().unwrap().display()));
    assert_eq!((&diagnosis["cabinet"], &diagnosis["cause"]), (&1.into(), &"simulation".into()));
    assert_eq!(boards.printed().matches("coin meter").count(), 1);
}

#[test]
fn a_blank_board_takes_a_number_and_the_row_of_a_desktop() {
    let hall = Hall::new();
    let mut board = hall.start("cabinets 1 --blank");
    board.expect("brawl: cabinet 0, group 0", 1);
    let _desktop = hall.start("play 1 --headless");
    board.expect("taking number 0, with cabinets 2 and seats 2", 1);
    hall.await_match("");
}

#[test]
fn a_desktop_plays_a_board_with_equal_checksums() {
    let hall = Hall::new();
    let mut board = hall.start("cabinets 1");
    board.expect("cabinet 0, group 0", 1);
    let _desktop = hall.start("play 1 --headless --bot");
    board.type_line("0 bot on");
    hall.await_equal_frames(600, "");
    board.type_line("3 help\n0 press any\n0 on");
    for complaint in ["there is no board 3", "there is no switch", "already on"] {
        board.expect(complaint, 1);
    }
}

#[test]
fn a_board_takes_assets_and_settings_as_a_desktop_does() {
    let hall = Hall::new();
    std::fs::write(hall.directory.path().join("levels"), "any").unwrap();
    let mut board = hall.start("cabinets 1 --assets levels --settings 30");
    board.expect("type help", 1);
    let _desktop = hall.start("play 1 --headless --assets levels --settings 30");
    let status = hall.await_match("");
    assert_eq!(status["cabinets"][0]["game_settings"]["values"]["round-seconds"], "30");
}
