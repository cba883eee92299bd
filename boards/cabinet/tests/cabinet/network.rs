//! A port whose link is late, missing or broken.

use crate::arcade::{Arcade, ms};
use tickstep_cabinet::{Connection, Switch};
use tickstep_hal::Button;

fn switched_on(connection: Connection) -> Arcade {
    let mut arcade = Arcade::new(&[0, 1]);
    for index in 0..2 {
        arcade.board(index).fault = Some(connection);
        arcade.power(index, true);
    }
    arcade
}

fn link_page(arcade: &mut Arcade) -> String {
    arcade.type_in(0, "link\r")
}

#[test]
fn cabinets_whose_links_come_late_start_one_match() {
    for (connection, millis) in [(Connection::Down, 4500), (Connection::Broken, 60_000)] {
        let mut arcade = switched_on(connection);
        arcade.run(ms(millis));
        assert!(link_page(&mut arcade).contains("searching"));
        for index in 0..2 {
            arcade.board(index).fault = None;
            arcade.run(ms(1000));
        }
        assert!(arcade.board(0).printed.contains("network: the link is up"));
        let page = link_page(&mut arcade);
        assert!(page.contains("playing") && page.contains("1  ok"), "{page}");
    }
}

#[test]
fn the_console_names_the_fault_when_it_comes_and_when_asked() {
    for (connection, words) in [(Connection::Down, "cable"), (Connection::Broken, "chip")] {
        let mut arcade = switched_on(connection);
        arcade.run(ms(1000));
        assert_eq!(arcade.board(0).printed.matches(words).count(), 1);
        assert!(link_page(&mut arcade).contains(words));
    }
}

#[test]
fn a_coin_gets_its_game_without_a_link_once_that_is_overdue() {
    let mut arcade = switched_on(Connection::Down);
    arcade.tap(0, Switch::First(Button::Coin));
    arcade.run(ms(8000));
    assert!(link_page(&mut arcade).contains("searching"));
    arcade.run(ms(5000));
    assert!(link_page(&mut arcade).contains("playing"));
    assert_eq!(arcade.board(0).meter.len(), 2);
}

#[test]
fn a_cabinet_that_is_set_to_play_alone_needs_no_link() {
    let arcade = Arcade::new(&[0]);
    arcade.board(0).factory.cabinets = 1;
    arcade.board(0).fault = Some(Connection::Down);
    let page = link_page(&mut arcade.open());
    assert!(page.contains("playing") && !page.contains("cable"), "{page}");
}

#[test]
fn a_lease_is_shown_as_it_comes_and_goes_once_the_settings_ask_for_one() {
    let arcade = Arcade::new(&[0]);
    arcade.board(0).lease = Some(Some([192, 168, 7, 9].into()));
    let mut arcade = arcade.open();
    assert!(!link_page(&mut arcade).contains("DHCP"));
    assert!(arcade.type_in(0, "network auto\r").contains("fixed or dhcp"));
    assert!(arcade.type_in(0, "network dhcp\rsave\r").contains("192.168.7.9 by DHCP"));
    assert!(link_page(&mut arcade).contains("192.168.7.9 by DHCP"));
    arcade.board(0).lease = Some(None);
    assert_eq!(link_page(&mut arcade).matches("no DHCP lease").count(), 2);
    arcade.board(0).lease = None;
    assert!(link_page(&mut arcade.open()).contains("has no DHCP client"));
}
