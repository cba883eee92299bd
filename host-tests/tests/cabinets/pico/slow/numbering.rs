//! Blank boards, with nobody at their consoles but to turn the bots on.

use super::{scenario, seconds};
use brawl::Brawl;
use tickstep::Cabinet;
use tickstep_host::boards::pico::{Extras, Firmware, Room};
use tickstep_host::outcome::Ending;

#[test]
fn four_blank_boards_number_themselves_play_and_keep_their_numbers_over_a_power_cut() {
    let cut: String = (0..4).map(|port| format!(";8 off {port};8.2 on {port}")).collect();
    let scenario = scenario(&format!("--cabinets 4 --seats 2 --loss 5 --seconds 13{cut}"));
    let (firmware, extras) =
        (Firmware::find::<Brawl>(None).unwrap(), Extras { blank: true, ..Extras::default() });
    let mut room = Room::<Brawl>::new(&scenario, &firmware, &extras).unwrap();
    let numbers = [7.9, 12.9].map(|time| {
        room.run_until(seconds(time), &mut ()).unwrap();
        [0, 1, 2, 3].map(|port| room.number(Cabinet::new(port)))
    });
    assert_eq!(numbers[0], numbers[1]);
    let report = room.finish(&mut ()).unwrap();
    assert!(report.ok, "{report:#?}");
    for cabinet in &report.cabinets {
        assert_eq!((cabinet.status, cabinet.peers.len()), (Ending::Playing, 3), "{report:#?}");
    }
}
