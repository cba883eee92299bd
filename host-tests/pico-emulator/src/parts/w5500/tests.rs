//! The chip through its SPI port, with the data sheet's numbers.

use super::*;
use crate::{Event, Misuse};

const OWN: [u8; 6] = [2, 0, 0, 0, 0, 1];
const COMMON: u8 = 0;
const SOCKET: u8 = 1;
const OUTGOING: u8 = 2;
const INCOMING: u8 = 3;

struct Bench {
    chip: W5500,
    now: Cycles,
    events: Events,
}

impl Bench {
    /// Linked and open, with the filter on and buffers of 2 KiB.
    fn new() -> Self {
        let mut bench =
            Self { chip: W5500::new(), now: 2000 * MILLISECOND, events: Events::default() };
        bench.write(COMMON, 0x09, &OWN);
        bench.write(COMMON, 0x18, &[1]);
        bench.write(SOCKET, 0x00, &[0x84, 0x01]);
        bench
    }

    fn transfer(&mut self, control: u8, address: u16, bytes: &[u8]) -> Result<Vec<u8>, Fault> {
        let all = [&address.to_be_bytes()[..], &[control], bytes].concat();
        let answers = all.iter().map(|&byte| self.chip.exchange(self.now, byte, &mut self.events));
        let answers: Result<Vec<_>, _> = answers.collect();
        self.chip.end_transfer();
        Ok(answers?.split_off(3))
    }

    fn write(&mut self, block: u8, address: u16, bytes: &[u8]) {
        self.transfer(block << 3 | 4, address, bytes).unwrap();
    }

    fn read(&mut self, block: u8, address: u16, length: usize) -> Vec<u8> {
        self.transfer(block << 3, address, &vec![0; length]).unwrap()
    }

    fn word(&mut self, address: u16) -> u16 {
        u16::from_be_bytes(self.read(SOCKET, address, 2).try_into().unwrap())
    }

    fn send(&mut self, frame: &[u8]) -> Vec<Event> {
        let start = self.word(0x24);
        self.write(OUTGOING, start, frame);
        self.write(SOCKET, 0x24, &start.wrapping_add(frame.len() as u16).to_be_bytes());
        self.write(SOCKET, 0x01, &[0x20]);
        self.events.take().into_iter().map(|(_, event)| event).collect()
    }

    fn receive(&mut self) -> Option<Vec<u8>> {
        let start = Some(self.word(0x28)).filter(|_| self.word(0x26) > 0)?;
        let length = u16::from_be_bytes(self.read(INCOMING, start, 2).try_into().unwrap());
        let frame = self.read(INCOMING, start.wrapping_add(2), usize::from(length) - 2);
        self.write(SOCKET, 0x28, &start.wrapping_add(length).to_be_bytes());
        self.write(SOCKET, 0x01, &[0x40]);
        Some(frame)
    }

    fn is_linked(&mut self) -> bool {
        self.read(COMMON, 0x2e, 1)[0] & 1 == 1
    }
}

fn frame(to: [u8; 6], length: usize, mark: u8) -> Vec<u8> {
    to.into_iter().chain((6..length).map(|index| mark.wrapping_add(index as u8))).collect()
}

#[test]
fn frames_pass_both_ways_while_the_buffers_and_the_pointers_wrap() {
    let mut bench = Bench::new();
    for mark in 0..100 {
        let frame = frame(OWN, 999, mark);
        assert_eq!(bench.send(&frame), [Event::Sent(frame.clone())]);
        bench.chip.deliver(bench.now, frame.clone());
        bench.now += MILLISECOND;
        assert_eq!(bench.receive(), Some(frame));
        assert_eq!((bench.word(0x20), bench.word(0x26)), (2048, 0));
    }
}

#[test]
fn frames_for_others_and_frames_without_room_are_lost() {
    let mut bench = Bench::new();
    let arrivals = [([4; 6], 100), ([0xff; 6], 1000), (OWN, 1100), (OWN, 20)];
    arrivals
        .into_iter()
        .for_each(|(to, length)| bench.chip.deliver(bench.now, frame(to, length, 0)));
    let lengths: Vec<_> = std::iter::from_fn(|| bench.receive()).map(|frame| frame.len()).collect();
    assert_eq!(lengths, [1000, 60]);
}

#[test]
fn the_interrupt_pin_follows_the_flags_and_the_masks() {
    let mut bench = Bench::new();
    bench.send(&frame(OWN, 101, 0));
    assert_eq!(bench.chip.next_event(), bench.now + 10 * crate::time::MICROSECOND);
    assert!(!bench.chip.interrupts());
    bench.now += MILLISECOND;
    bench.chip.deliver(bench.now, frame(OWN, 60, 0));
    assert_eq!(bench.read(SOCKET, 0x02, 1), [0x14]);
    bench.write(SOCKET, 0x02, &[0x10]);
    assert!(bench.chip.interrupts());
    bench.write(COMMON, 0x18, &[0]);
    assert!(!bench.chip.interrupts());
}

#[test]
fn sending_too_early_or_into_a_dead_link_shows() {
    let (mut bench, frame) = (Bench::new(), frame(OWN, 60, 0));
    bench.send(&frame);
    assert_eq!(bench.send(&frame), [Event::Misused(Misuse::SendWhileSending)]);
    bench.now += MILLISECOND;
    bench.write(SOCKET, 0x02, &[0x10]);
    bench.chip.set_cable(bench.now, false);
    assert_eq!(bench.send(&frame), [Event::Misused(Misuse::SendWithoutLink)]);
    bench.now += 5000 * MILLISECOND;
    assert_eq!(bench.read(SOCKET, 0x02, 1), [0]);
}

#[test]
fn the_link_takes_its_time_after_a_cable_or_the_reset_pin_but_outlasts_a_soft_reset() {
    let disturbances: [fn(&mut W5500, Cycles, bool); 3] =
        [W5500::set_cable, W5500::set_working, |chip, now, well| chip.set_reset(now, !well)];
    for disturb in disturbances {
        let mut bench = Bench::new();
        bench.write(COMMON, 0x00, &[0x80]);
        assert!(bench.is_linked() && bench.read(SOCKET, 0x03, 1) == [0]);
        disturb(&mut bench.chip, bench.now, false);
        assert!(!bench.is_linked());
        disturb(&mut bench.chip, bench.now, true);
        bench.now += 1999 * MILLISECOND;
        assert!(!bench.is_linked() && bench.read(COMMON, 0x39, 1) == [4]);
        bench.now += MILLISECOND;
        assert!(bench.is_linked());
    }
}

#[test]
fn what_is_not_modelled_is_named() {
    let fault = Bench::new().transfer(SOCKET << 3 | 4, 0x04, &[0]).unwrap_err();
    assert_eq!(fault.to_string(), "the W5500's socket register 0x0004 is not modelled");
}
