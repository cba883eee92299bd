//! The chip, driven by short programs and by writes to its bus.

use super::*;
use crate::image::TEST_CODE;
use crate::time::{Cycles, MICROSECOND, cycles};
use crate::{Event, Image, Pico};
use std::sync::Arc;
use std::time::Duration;

const RETURN: &[u16] = &[0x4770, NOP];
const NOP: u16 = 0xbf00;
const WFE: u16 = 0xbf20;
const SEV: u16 = 0xbf40;
const MASK: u16 = 0xb672;
const UNMASK: u16 = 0xb662;
const FOREVER: &[u16] = &[0xbf30, 0xe7fd];

const ISER: u32 = 0xe000_e100;
const ISPR: u32 = 0xe000_e200;
const UNMODELLED: u32 = 0x4005_c004;

/// Like all pieces of these programs, it is a whole number of words long.
fn store(address: u32, value: u32) -> Vec<u16> {
    // ldr r0, =address; ldr r1, =value; str r1, [r0]; b over
    let literals = [address, value].into_iter().flat_map(|word| [word as u16, (word >> 16) as u16]);
    [0x4801, 0x4902, 0x6001, 0xe003].into_iter().chain(literals).collect()
}

fn print(letter: u8) -> Vec<u16> {
    store(0x4003_4000, letter.into())
}

/// `main` and then the handlers, each a function that is named after its interrupt.
fn board(main: &[&[u16]], handlers: &[(usize, &[&[u16]])]) -> Pico {
    let mut code = [&store(0xe000_ed08, FLASH + 0x100), &main.concat(), FOREVER].concat();
    let end = |code: &[u16]| TEST_CODE + 2 * code.len() as u32;
    let names: Vec<_> = handlers.iter().map(|(irq, _)| irq.to_string()).collect();
    let (mut vectors, mut functions) = (Vec::new(), vec![("main", TEST_CODE, end(&code))]);
    for ((irq, body), name) in handlers.iter().zip(&names) {
        let start = end(&code);
        code.extend([&body.concat(), RETURN].concat());
        vectors.push((16 + irq, start));
        functions.push((name, start, end(&code)));
    }
    let mut pico = Pico::new(Arc::new(Image::from_code(&vectors, &code, &functions)), 1);
    pico.set_power(true);
    pico
}

fn printed(pico: &mut Pico, milliseconds: u64) -> String {
    pico.run_until(Duration::from_millis(milliseconds)).unwrap();
    let letter =
        |(_, event)| if let Event::Printed(byte) = event { Some(char::from(byte)) } else { None };
    pico.take_events().into_iter().filter_map(letter).collect()
}

fn fault(main: &[&[u16]]) -> (Cycles, String) {
    let mut pico = board(main, &[]);
    let fault = pico.run_until(Duration::from_millis(1)).unwrap_err();
    (cycles(pico.now()), fault.to_string())
}

#[test]
fn loops_take_the_manual_s_cycles() {
    // movs r2, #rounds; again: body; subs r2, #1; bne again
    let round = |body: [u16; 3]| {
        let time = |rounds: u16| {
            fault(&[&[0x2200 | rounds], &body, &[0x3a01, 0xd1fa], &store(UNMODELLED, 0)]).0
        };
        (time(110) - time(10)) / 100
    };
    assert_eq!(round([NOP; 3]), 3 + 1 + 2);
    // push {r0, r1}; pop {r0, r1}; muls r0, r1
    assert_eq!(round([0xb403, 0xbc03, 0x4348]), 3 + 3 + 1 + 3);
    // bl next; nop, and dmb; nop
    assert_eq!(round([0xf000, 0xf800, NOP]), 3 + 1 + 3);
    assert_eq!(round([0xf3bf, 0x8f5f, NOP]), 3 + 1 + 3);
}

#[test]
fn the_cache_keeps_the_last_two_lines_of_a_set() {
    let mut bus = Bus::new(&[], 1);
    let waits = [0, 4, 0x2000, 0, 0x4000, 0, 0x2000, 8].map(|offset| {
        let before = bus.now;
        bus.read::<4>(FLASH + offset);
        bus.now - before
    });
    assert_eq!(waits, [60, 0, 60, 0, 60, 0, 60, 60]);
}

fn nesting() -> Pico {
    let (low, high, equal) = (26, 27, 28);
    let priorities = [store(0xe000_e418, 0x4080_0000), store(0xe000_e41c, 0x80)].concat();
    let pend = store(ISPR, 1 << low);
    board(
        &[
            &priorities,
            &store(ISER, 7 << low),
            &[MASK, NOP],
            &pend,
            &print(b'a'),
            &[UNMASK, NOP],
            &print(b'f'),
        ],
        &[
            (low, &[&print(b'b'), &store(ISPR, 1 << high | 1 << equal), &print(b'd')]),
            (high, &[&print(b'c')]),
            (equal, &[&print(b'e')]),
        ],
    )
}

#[test]
fn a_higher_priority_preempts_and_an_equal_or_masked_one_waits() {
    assert_eq!(printed(&mut nesting(), 1), "abcdef");
}

#[test]
fn a_profile_counts_every_cycle_and_changes_no_time() {
    let (mut plain, mut profiled) = (nesting(), nesting());
    profiled.begin_profile(|_| false);
    [&mut plain, &mut profiled]
        .into_iter()
        .for_each(|it| it.run_until(Duration::from_millis(1)).unwrap());
    assert_eq!(plain.take_events(), profiled.take_events());
    let functions = profiled.profile().unwrap().functions;
    let exceptions = 3 * 2 * 15;
    let counted: u64 = functions.values().map(|cost| cost.cycles).sum();
    // Taking an interrupt reads its vector through the cache, which holds two vectors in a line.
    assert_eq!(counted + exceptions + 2 * 60, cycles(profiled.now() - profiled.slept()));
    assert_eq!((functions["27"].instructions, functions["26"].instructions), (5, 13));
}

#[test]
fn a_timed_call_is_counted_without_the_interrupt_that_preempts_it() {
    // bl over FOREVER, to the first handler's code, which is here a plain function.
    let mut pico = board(
        &[&store(ISER, 1 << 27), &[0xf000, 0xf802]],
        &[(26, &[&store(ISPR, 1 << 27)]), (27, &[&print(b'!')])],
    );
    pico.begin_profile(|name| name == "26");
    assert_eq!(printed(&mut pico, 1), "!");
    let profile = pico.profile().unwrap();
    assert_eq!(profile.calls, [profile.functions["26"]]);
    assert_eq!(profile.calls[0].instructions, 5);
}

#[test]
fn wfe_sleeps_until_an_alarm_unless_an_event_came_first() {
    let alarm = [store(0x4005_4038, 1), store(0x4005_4010, 5000), store(ISER, 1)].concat();
    let mut pico = board(
        &[&alarm, &[SEV, WFE], &print(b'a'), &[WFE, NOP], &print(b'c')],
        &[(0, &[&store(0x4005_4034, 1), &print(b'b')])],
    );
    assert_eq!((printed(&mut pico, 4), printed(&mut pico, 6)), ("a".into(), "bc".into()));
    assert!(pico.slept() > Duration::from_micros(5950));
}

#[test]
fn a_watchdog_that_is_not_fed_resets_the_chip() {
    let mut pico =
        board(&[&print(b'a'), &store(0x4005_8004, 2 * 3000), &store(0x4005_8000, 1 << 30)], &[]);
    assert_eq!(printed(&mut pico, 10), "aaaa");
}

#[test]
fn a_run_stops_with_the_name_of_what_is_not_modelled_or_went_wrong() {
    let cases = [
        (
            store(UNMODELLED, 1),
            "writing RTC.SETUP_0 (0x4005c004) is not modelled, at 0x10000214 in main",
        ),
        (store(0x5000_2434, 1), "writing DMA.SNIFF_CTRL"),
        (store(0xe000_e010, 1), "writing SYST.CSR"),
        (store(RAM - 4, 1), "the stack has overflowed"),
        (store(0x4000_8048, 1 << 11), "other than 125 MHz"),
        (store(0x1800_0008, 0), "out of XIP mode"),
        (vec![0xde00, NOP], "hard fault"),
    ];
    for (code, expected) in cases {
        let (_, message) = fault(&[&code]);
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn the_divider_rounds_toward_zero() {
    let mut bus = Bus::new(&[], 1);
    bus.now = 100;
    bus.write::<4>(0xd000_0068, -7_i32 as u32);
    bus.write::<4>(0xd000_006c, 2);
    assert_eq!(
        [0x78, 0x74, 0x70, 0x78].map(|offset| bus.read::<4>(0xd000_0000 + offset) as i32),
        [3, -1, -3, 1]
    );
}

#[test]
fn a_conversion_takes_two_microseconds_and_reads_the_chosen_pin() {
    const CS: u32 = 0x4004_c000;
    let mut bus = Bus::new(&[], 1);
    bus.wiring.potentiometers.set(2, 1234, 0);
    let state = |bus: &mut Bus| (bus.read::<4>(CS) >> 8 & 1, bus.read::<4>(CS + 4));
    assert_eq!(state(&mut bus), (0, 0));
    bus.write::<4>(CS, 1);
    assert_eq!(state(&mut bus), (1, 0));
    bus.write::<4>(CS, 2 << 12 | 5);
    bus.now += 2 * MICROSECOND - 10;
    assert_eq!(state(&mut bus), (0, 0));
    bus.now += 10;
    assert_eq!(state(&mut bus), (1, 1234));
    // Converting without end is not modelled.
    bus.write::<4>(CS, 9);
    assert!(bus.stop.is_some());
}

#[test]
fn the_flash_only_clears_bits_until_it_is_erased() {
    let mut flash = flash::Flash::new(&[0x0f]);
    assert!(flash.erase(0, 4096).is_err());
    flash.set_mapped(false);
    assert_eq!((flash.program(0, &[0x3c; 256]), flash.bytes()[0]), (Ok(500 * MICROSECOND), 0x0c));
    assert!(flash.erase(256, 4096).is_err());
    assert_eq!((flash.erase(0, 4096), flash.bytes()[0]), (Ok(45_000 * MICROSECOND), 0xff));
}

const PIXELS: u32 = 1000;

/// Starts sending a buffer of 0x1234 to an upright display at 62.5 MHz, in frames of 16 bits.
fn start_picture(mode: u32, more_control: u32) -> Bus {
    let mut bus = Bus::new(&[], 1);
    let display = &mut bus.wiring.display;
    for bytes in
        [&[0x11][..], &[0x29], &[0x21], &[0x36, 0x60], &[0x3a, 0x55], &[0x2a, 0, 0, 1, 63], &[0x2c]]
    {
        display.command(bytes[0]).unwrap();
        bytes[1..].iter().for_each(|&byte| display.data(byte));
    }
    (0..PIXELS).for_each(|index| bus.write::<2>(RAM + 2 * index, 0x1234));
    let functions = [(8, 5), (9, 5), (10, 1), (11, 1)].map(|(pin, it)| (0x4001_4004 + 8 * pin, it));
    let pins = [(0xd000_0010, 1 << 8), (0xd000_0020, 3 << 8)];
    let port = [(0x00, mode | 0xf), (0x10, 2), (0x24, 3), (0x04, 2)]
        .map(|(at, it)| (0x4004_0000 + at, it));
    let control = more_control | 18 << 15 | 1 << 4 | 1 << 2 | 1;
    let channel = [(0x404, 1), (0, RAM), (4, 0x4004_0008), (8, PIXELS), (12, control)];
    let channel = channel.map(|(at, it)| (0x5000_0000 + at, it));
    for (address, value) in [&functions[..], &pins, &port, &[(ISER, 1 << 11)], &channel].concat() {
        bus.write::<4>(address, value);
    }
    bus
}

/// Returns how long it took for the interrupt to come, if it did.
fn sleep(bus: &mut Bus, longest: Cycles) -> Option<Cycles> {
    let start = bus.now;
    loop {
        let next = bus.catch_up();
        if bus.devices.nvic.due().is_some() || bus.now == start + longest {
            return bus.devices.nvic.due().map(|_| bus.now - start);
        }
        bus.now = next.min(start + longest);
    }
}

#[test]
fn dma_is_paced_by_the_port_which_pauses_between_frames_in_mode_0() {
    // The channel ends with nine frames still in the port.
    let frames = Cycles::from(PIXELS - 9);
    assert_eq!(sleep(&mut start_picture(0xc0, 0), 100_000), Some(frames * 32));
    assert_eq!(sleep(&mut start_picture(0x00, 0), 100_000), Some(frames * 35));
}

#[test]
fn a_buffer_that_is_reused_too_early_shows_on_the_display() {
    let mut bus = start_picture(0xc0, 1 << 22);
    assert_eq!(sleep(&mut bus, 500 * 32), None);
    (0..PIXELS).for_each(|index| bus.write::<2>(RAM + 2 * index, 0xaaaa));
    sleep(&mut bus, 100_000);
    let picture = bus.wiring.display.picture();
    let count = |colour| picture.pixels().iter().filter(|&&pixel| pixel == colour).count();
    assert_eq!((count(0x3412), count(0xaaaa)), (509, 482));
}

#[test]
fn a_timer_paces_dma_round_a_ring_into_the_speaker_s_duty() {
    let mut bus = Bus::new(&[], 1);
    bus.write::<4>(RAM, 768 << 16 | 256);
    let slice = [(0x4005_004c, 1023), (0x4005_0048, 512), (0x4005_003c, 1), (0x4001_4034, 4)];
    let control = 0x3b << 15 | 2 << 6 | 1 << 4 | 1 << 2 | 1;
    let channel = [(0x420, 2 << 16 | 15_625), (0, RAM), (4, 0x4005_0048), (8, 3), (12, control)];
    for (address, value) in [&slice[..], &channel.map(|(at, it)| (0x5000_0000 + at, it))].concat() {
        bus.write::<4>(address, value);
    }
    sleep(&mut bus, 100_000);
    let heard = Vec::from_iter(bus.wiring.events.take().into_iter().map(|it| (cycles(it.0), it.1)));
    let expected = [(7813, -0x4000), (15_625, 0x4000), (23_438, -0x4000)];
    assert_eq!(heard, expected.map(|(time, level)| (time, Event::Sounded(level))));
}
