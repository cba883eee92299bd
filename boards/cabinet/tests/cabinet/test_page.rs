//! Setting a cabinet up on the test page.

use crate::arcade::{Arcade, ms};
use tickstep_cabinet::Switch::{self, First, Service, Test};
use tickstep_hal::Button::{Down, Left, Right, Start, Up};

fn tap_all(arcade: &mut Arcade, switches: &[Switch]) {
    switches.iter().for_each(|&switch| arcade.tap(0, switch));
}

/// From the front page's first line, round by its last.
const SAVE: [Switch; 3] = [First(Up), First(Up), Service];

#[test]
fn the_test_page_changes_every_setting() {
    let mut arcade = Arcade::new(&[0]).open();
    let (left, right, start) = (First(Left), First(Right), First(Start));
    let lines: [&[Switch]; 8] = [
        &[Service, Test],
        &[left, Test],
        &[right, right, right, right, right, Test],
        &[right, Test],
        &[right, Test],
        &[right, right, Test],
        &[left, start, right, First(Down)],
        &[left, left, left],
    ];
    tap_all(&mut arcade, &[Test, Service]);
    tap_all(&mut arcade, &lines.concat());
    tap_all(&mut arcade, &[First(Up); 8]);
    arcade.tap(0, Service);
    tap_all(&mut arcade, &SAVE);
    arcade.run(ms(1000));
    assert_eq!(arcade.board(0).boots, 2);
    let wanted = "number 1,group 255,cabinets 2,seats 1,mode delay,delay 1,key set,timeout auto";
    let shown = arcade.type_in(0, "show\r");
    assert!(shown.contains(&wanted.replace(',', "\r\n")), "{shown}");
    assert_eq!(arcade.board(0).flash[12..14], [0xf1, 0]);
}

#[test]
fn leaving_the_test_page_drops_its_changes() {
    let mut arcade = Arcade::new(&[0]).open();
    tap_all(&mut arcade, &[Test, Service, Service]);
    assert!(arcade.type_in(0, "number\r").contains("number 1"));
    tap_all(&mut arcade, &[First(Up), Test, First(Up), Test]);
    assert!(arcade.type_in(0, "number\r").contains("number 0"));
    assert_eq!(arcade.board(0).boots, 1);
}
