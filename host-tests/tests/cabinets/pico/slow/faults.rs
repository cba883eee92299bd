//! A slow link, no cable, a dead Ethernet chip, short coins and a ping.

use super::pictures::Sheet;
use super::{FIRST, SECOND, assert_both_play, kinds, room, scenario, seconds};
use embedded_graphics::mono_font::{MonoTextStyle, ascii::FONT_9X15_BOLD};
use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::*;
use embedded_graphics::text::{Baseline, Text};
use etherparse::{IcmpEchoHeader, Icmpv4Type, PacketBuilder, SlicedPacket, TransportSlice};
use std::time::Duration;
use tickstep::Cabinet;
use tickstep_hal::LanAddress;
use tickstep_host::boards::pico::Watcher;
use tickstep_pico_emulator::{Event, Pico, Picture};

const NO_LINK: &str = "NO NETWORK LINK: CHECK THE CABLE";
const NO_CHIP: &str = "THE ETHERNET CHIP DOES NOT ANSWER";

/// What the first cabinet prints and sends.
#[derive(Default)]
struct Output {
    text: String,
    frames: Vec<Vec<u8>>,
}

impl Watcher for Output {
    fn event(&mut self, _: Duration, cabinet: Cabinet, event: &Event) {
        match (cabinet, event) {
            (FIRST, Event::Printed(byte)) => self.text.push(char::from(*byte)),
            (FIRST, Event::Sent(frame)) => self.frames.push(frame.clone()),
            _ => {}
        }
    }
}

/// Whether `text` is anywhere on the screen, in the letters of a notice.
fn shows(pico: &Pico, text: &str) -> bool {
    let (mut sheet, ink) = (Sheet::black(), Rgb565::YELLOW);
    let text = Text::with_baseline(
        text,
        Point::zero(),
        MonoTextStyle::new(&FONT_9X15_BOLD, ink),
        Baseline::Top,
    );
    let Ok(_) = text.draw(&mut sheet);
    let (screen, ink) = (pico.screen(), ink.into_storage());
    let offsets =
        || text.bounding_box().points().map(|at| at.y as usize * Picture::WIDTH + at.x as usize);
    (0..screen.pixels().len()).any(|corner| {
        offsets().all(|at| {
            screen.pixels().get(corner + at).is_some_and(|&it| (it == ink) == (sheet.0[at] == ink))
        })
    })
}

#[test]
fn with_links_that_take_four_and_a_half_seconds_there_is_one_match_from_the_start() {
    let scenario = scenario("--seconds 7");
    let mut room = room(&scenario);
    [FIRST, SECOND].into_iter().for_each(|it| room.pico(it).set_link_time(seconds(4.5)));
    let report = room.finish(&mut ()).unwrap();
    assert_both_play(&report);
    for cabinet in &report.cabinets {
        assert_eq!((kinds(cabinet), cabinet.events[0].frame.number()), (vec!["started"], 1));
        assert!(cabinet.events[0].time > 4.5 && cabinet.figures.ethernet_faults == 0);
        assert_eq!(cabinet.checked_frames, u64::from(cabinet.confirmed_frames));
    }
}

/// `set` makes the first cabinet well or not. It is not from its boot, nor for a while in the match.
fn assert_is_shown_and_outlived(set: fn(&mut Pico, bool), notice: &str, line: &str) {
    let scenario = scenario("--seconds 12.5");
    let mut room = room(&scenario);
    set(room.pico(FIRST), false);
    // The other comes up with it, so that it has no match of its own to play out first.
    room.pico(SECOND).set_link_time(seconds(5.0));
    let mut output = Output::default();
    room.run_until(seconds(3.0), &mut output).unwrap();
    assert!(shows(room.pico(FIRST), notice));
    assert!(output.text.contains(line), "{}", output.text);

    let mut output = Output::default();
    room.pico(FIRST).type_text("link\r");
    set(room.pico(FIRST), true);
    room.run_until(seconds(7.0), &mut output).unwrap();
    assert!(!shows(room.pico(FIRST), notice));
    assert!(
        output.text.contains("searching") && output.text.contains("the link is up"),
        "{}",
        output.text
    );

    let mut output = Output::default();
    room.pico(FIRST).set_link_time(seconds(0.3));
    set(room.pico(FIRST), false);
    room.run_until(seconds(7.5), &mut output).unwrap();
    assert!(shows(room.pico(FIRST), notice));
    assert!(output.text.contains(line), "{}", output.text);
    set(room.pico(FIRST), true);
    let report = room.finish(&mut ()).unwrap();
    assert_both_play(&report);
    assert!(
        report.cabinets.iter().all(|it| it.resets == 0 && kinds(it) == ["started"]),
        "{report:#?}"
    );
}

#[test]
fn a_missing_cable_is_shown_and_play_goes_on_when_it_is_back() {
    assert_is_shown_and_outlived(Pico::set_cable, NO_LINK, "network: no link");
}

#[test]
fn a_dead_ethernet_chip_is_shown_and_play_goes_on_when_it_answers() {
    assert_is_shown_and_outlived(
        Pico::set_ethernet_working,
        NO_CHIP,
        "the Ethernet chip does not answer",
    );
}

#[test]
fn a_dead_ethernet_chip_does_not_bring_the_watchdog_down_on_the_board() {
    let scenario = scenario("--cabinets 1 --seconds 10");
    let (mut room, mut output) = (room(&scenario), Output::default());
    room.pico(FIRST).set_ethernet_working(false);
    room.run_until(seconds(10.0), &mut output).unwrap();
    assert_eq!(output.text.matches("type help").count(), 1, "{}", output.text);
}

#[test]
fn sixty_coins_of_fifteen_milliseconds_are_all_metered_while_the_match_is_drawn() {
    const COIN: u32 = 1 << 18;
    let scenario = scenario("--seconds 12.5 --rtt 40");
    let mut room = room(&scenario);
    for coin in 0..60 {
        // At no fixed place in a tick.
        let falls = 4.0 + 0.1237 * f64::from(coin);
        for (time, closed) in [(falls, COIN), (falls + 0.015, 0)] {
            room.run_until(seconds(time), &mut ()).unwrap();
            room.pico(FIRST).set_switches(closed);
        }
    }
    let report = room.finish(&mut ()).unwrap();
    assert_both_play(&report);
    let [first, second] = [0, 1].map(|number| &report.cabinets[number].figures);
    assert_eq!((first.metered_coins, second.metered_coins), (60, 0));
    assert!(first.pictures_per_second > 50.0);
}

#[test]
fn a_ping_is_answered() {
    let (scenario, cabinet) = (scenario("--cabinets 1"), LanAddress::new(0, FIRST));
    let (mac, ip, its_ip) = ([2, 0, 0, 0, 0, 50], [10, 84, 0, 50], cabinet.ip().octets());
    let arp = |operation, to: [u8; 6], sender: [&[u8]; 2], target: [&[u8]; 2]| {
        [
            &to,
            sender[0],
            &[8, 6, 0, 1, 8, 0, 6, 4, 0, operation],
            &sender.concat(),
            &target.concat(),
        ]
        .concat()
    };
    let mut ping = Vec::new();
    let headers = PacketBuilder::ethernet2(mac, cabinet.mac()).ipv4(ip, its_ip, 64);
    headers.icmpv4_echo_request(7, 1).write(&mut ping, &[0x5a; 56]).unwrap();

    let (mut room, mut output) = (room(&scenario), Output::default());
    for (time, frame) in [(3.5, arp(1, [0xff; 6], [&mac, &ip], [&[0; 6], &its_ip])), (3.55, ping)] {
        room.run_until(seconds(time), &mut output).unwrap();
        room.pico(FIRST).receive(Duration::ZERO, frame);
    }
    room.run_until(seconds(3.6), &mut output).unwrap();
    output.frames.retain(|frame| frame.starts_with(&mac));
    let [address, echo] = &output.frames[..] else { panic!("{:?}", output.frames) };
    assert!(address.starts_with(&arp(2, mac, [&cabinet.mac(), &its_ip], [&mac, &ip])));
    let Some(TransportSlice::Icmpv4(echo)) = SlicedPacket::from_ethernet(echo).unwrap().transport
    else {
        panic!("{echo:?}")
    };
    assert_eq!(echo.icmp_type(), Icmpv4Type::EchoReply(IcmpEchoHeader { id: 7, seq: 1 }));
    assert_eq!(echo.payload(), [0x5a; 56]);
}
