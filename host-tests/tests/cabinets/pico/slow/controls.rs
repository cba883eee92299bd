//! Coins during an erase, and an analog stick from floating pins to play.

use super::{FIRST, scenario, seconds};
use raid::{Pad, Raid};
use tickstep::Seat;
use tickstep::recording::{Advance, Replay};
use tickstep_hal::{Controls, Playable};
use tickstep_host::boards::pico::{Extras, Firmware, Room};
use tickstep_host::boards::product::{Emulator, Shelf};
use tickstep_pico_emulator::{Event, Pico};

const UP: u32 = 1;
const COIN: u32 = 1 << 18;
const SERVICE: u32 = 1 << 19;
const TEST: u32 = 1 << 23;

/// Flash that held something else is erased at the boot, sector by sector.
#[test]
fn a_coin_within_an_erase_counts_and_static_does_not() {
    let scenario = scenario("--cabinets 1");
    let mut room = super::room(&scenario);
    let pico = room.pico(FIRST);
    pico.flash_between_mut("_files_start", "_files_end").unwrap()[..12 * 4096].fill(0);
    let mut hold = |closed, millis: f64| {
        pico.set_switches(closed);
        pico.run_until(pico.now() + seconds(millis / 1000.0)).unwrap();
        pico.is_erasing()
    };
    for closed_for in [15.0, 2.0, 15.0, 2.0, 2.0, 15.0, 2.0, 15.0] {
        assert!((0..20_000).any(|_| hold(0, 0.1)), "no further erase");
        assert!(hold(0, 14.0) && hold(COIN, closed_for) && hold(0, 14.0));
        while hold(0, 0.01) {}
    }
    hold(0, 5000.0);
    let events = pico.take_events();
    assert_eq!(events.iter().filter(|(_, event)| *event == Event::Metered).count(), 4);
    let readings = events.iter().filter(|(_, event)| *event == Event::SwitchesRead);
    let times: Vec<_> = readings.map(|(at, _)| *at).collect();
    let longest_gap = times.windows(2).map(|pair| pair[1] - pair[0]).max().unwrap();
    assert!(longest_gap < seconds(0.0025), "{longest_gap:?}");
}

fn wait(pico: &mut Pico, time: f64) {
    pico.run_until(pico.now() + seconds(time)).unwrap();
}

fn tap(pico: &mut Pico, switches: &[u32]) {
    for closed in switches.iter().flat_map(|&switch| [switch, 0]) {
        pico.set_switches(closed);
        wait(pico, 0.04);
    }
}

fn hold_stick(pico: &mut Pico, levels: [u16; 2], time: f64) {
    (0..2).for_each(|input| pico.set_analog(input, levels[input], 30));
    wait(pico, time);
}

/// The first seat's input in all recordings, each change once.
fn changes(room: &mut Room<'_, Raid>) -> Vec<Pad> {
    let mut shelf = Shelf::default();
    room.board(FIRST).stock(&mut shelf).unwrap();
    let mut pads = Vec::new();
    for file in shelf.recordings() {
        let mut replay = Replay::<Raid, _>::open(file, &[]).unwrap();
        while let Some(advance) = replay.advance().unwrap() {
            if let Advance::Stepped(inputs) = advance {
                pads.extend(inputs.packed(Seat::new(0)).map(<Pad as tickstep::Input>::unpack));
            }
        }
    }
    assert!(pads.len() > 200);
    pads.dedup();
    pads
}

#[test]
fn raid_s_stick_rests_until_it_is_calibrated_and_then_sends_moves_but_no_noise() {
    // The second axis is wired the other way round.
    const REST: [u16; 2] = [1900, 2200];
    const ENDS: [[[u16; 2]; 2]; 2] = [[[3700, 2200], [400, 2200]], [[1900, 500], [1900, 3800]]];
    let scenario = scenario("--cabinets 1");
    let firmware = Firmware::find::<Raid>(None).unwrap();
    let mut room = Room::<Raid>::new(&scenario, &firmware, &Extras::default()).unwrap();
    let pico = room.pico(FIRST);
    // The match begins with both pins floating.
    wait(pico, 4.5);

    tap(pico, &[TEST, TEST, TEST, SERVICE]);
    for ends in ENDS {
        hold_stick(pico, REST, 0.3);
        tap(pico, &[SERVICE]);
        wait(pico, 0.6);
        for end in ends {
            hold_stick(pico, end, 0.3);
            tap(pico, &[SERVICE]);
        }
        tap(pico, &[TEST]);
    }
    // Back, and round by the top of the front page to the line that saves.
    tap(pico, &[TEST, TEST, UP, UP, UP, UP, SERVICE]);
    hold_stick(pico, REST, 5.0);
    assert!(pico.take_events().iter().any(|(_, event)| *event == Event::Reset));

    // 1,150 is half way to the left.
    let places =
        [(ENDS[0][0], [127, 0]), (ENDS[1][0], [0, 127]), ([1150, 2200], [-64, 0]), (REST, [0, 0])];
    places.iter().for_each(|(levels, _)| hold_stick(pico, *levels, 0.4));
    wait(pico, 2.5);
    let pad = |[x, y]: [i8; 2]| {
        let mut controls = Controls::NONE;
        controls.axes = [x, y, 0, 0].map(Into::into);
        Raid::input(controls)
    };
    let wanted = [[0, 0]].into_iter().chain(places.map(|(_, axes)| axes));
    assert_eq!(changes(&mut room), Vec::from_iter(wanted.map(pad)));
}
