//! Setting a cabinet up at the console.

use crate::arcade::{Arcade, ms};

#[track_caller]
pub fn assert_has(printed: &str, wanted: &str) {
    assert!(printed.contains(wanted), "no {wanted:?} in:\n{printed}");
}

#[test]
fn blank_cabinets_clash_until_one_is_numbered_and_it_keeps_its_number() {
    let mut arcade = Arcade::new(&[0, 0]).open();
    assert_has(&arcade.board(0).printed, "no settings are saved");
    let page = arcade.type_in(0, "link\r");
    assert_has(&page, "0  REFUSED: duplicate cabinet number");
    assert_has(&page, "1  MISSING");
    assert_has(&arcade.type_in(1, "number 1\rsave\r"), "saved\r\n\r\nbrawl: cabinet 1, group 0");
    arcade.power(1, false);
    arcade.power(1, true);
    arcade.run(ms(8000));
    let page = arcade.type_in(0, "link\r");
    assert_has(&page, "playing");
    assert_has(&page, "1  ok, round trip ");
    assert_has(&page, "loss 0%");
}

#[test]
fn the_link_page_names_what_differs() {
    for (setting, finding) in [
        ("seats 1", "REFUSED: different seat counts"),
        ("key 00112233-44556677-8899AABB-CCDDEEFF", "REFUSED: different key"),
        ("group 7", "MISSING"),
    ] {
        let mut arcade = Arcade::new(&[0, 1]).open();
        arcade.type_in(1, format!("{setting}\nsave\n"));
        arcade.run(ms(3000));
        assert_has(&arcade.type_in(0, "link\n"), &format!("1  {finding}"));
    }
}

#[test]
fn it_takes_lines_as_people_type_them() {
    let mut arcade = Arcade::new(&[0]).open();
    for line in [
        "group 12\r",
        "group 12\n",
        "group 12\r\n",
        "  GROUP \t 12  \r",
        "Set group=12\r",
        "group = 012\r",
        "\x7fgrop\x08up 13\x7f2\r",
        "group\x1b[A\x1bOD\x1b[3~ 12\r",
        "nonsense\x03group 12\r",
        "group 12\u{e9}\x7f\r",
    ] {
        let printed = arcade.type_in(0, line);
        assert!(printed.ends_with("\r\ngroup 12; type save to keep it\r\n> "), "{printed:?}");
        arcade.type_in(0, "group 0\r");
    }
}

#[test]
fn a_wrong_line_says_what_to_do_and_changes_nothing() {
    let mut arcade = Arcade::new(&[0]).open();
    let before = arcade.type_in(0, "show\r");
    for (line, advice) in [
        ("number 8", "0 to 7"),
        ("number 1\u{bd}", "0 to 7"),
        ("group 256", "0 to 255"),
        ("cabinets 5", "1 to 4 cabinets of two seats"),
        ("cabinets 0", "1 to 4"),
        ("seats 3", "1 or 2"),
        ("mode fast", "rollback or delay"),
        ("delay 16", "0 to 15"),
        ("key 1234", "32 hexadecimal"),
        ("timeout 99", "100 to 60000"),
        ("timeout 2s", "milliseconds"),
        ("kick", "number of a cabinet"),
        ("kick 1", "no cabinet 1 plays"),
        ("save me", "type help"),
        (&format!("group 1{}2", " ".repeat(200)), "too long"),
    ] {
        assert_has(&arcade.type_in(0, format!("{line}\r")), advice);
    }
    arcade.type_in(0, (0..=255).collect::<Vec<u8>>());
    arcade.type_in(0, "\r");
    assert_eq!(arcade.type_in(0, "show\r"), before);
}

#[test]
fn pasted_lines_lose_no_reply_and_the_key_is_never_shown() {
    let mut arcade = Arcade::new(&[0]).open();
    arcade.type_in(0, format!("key {}\r", "ab".repeat(16)));
    let printed = arcade.type_in(0, "help\rshow\r".repeat(5));
    assert_eq!(printed.matches("as a drill\r\n").count(), 5);
    assert_eq!(printed.matches("key set\r\n").count(), 5);
    assert!(!printed.contains("abab"));
}

#[test]
fn the_largest_settings_play() {
    for settings in ["cabinets 4\rnumber 3\rdelay 15", "seats 1\rcabinets 8\rnumber 7\rmode delay"]
    {
        let mut arcade = Arcade::new(&[0]).open();
        arcade.type_in(0, format!("{settings}\rsave\r"));
        arcade.run(ms(4000));
        assert_has(&arcade.type_in(0, "link\r"), "playing");
    }
}

#[test]
fn a_number_beyond_the_players_spectates() {
    let mut arcade = Arcade::new(&[0, 1, 5]).open();
    assert_has(&arcade.type_in(2, "link\r"), "spectating");
    assert_has(&arcade.type_in(2, "number 6\r"), "will only spectate");
}
