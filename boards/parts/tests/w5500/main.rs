//! The real embassy-net-wiznet on a model of the chip, with and without the guard.
//!
//! When a test of the bare driver fails, a release has mended that fault.

mod chip;

use chip::{Chip, State};
use core::pin::{Pin, pin};
use core::task::{Context, Poll, Waker};
use embassy_futures::poll_once;
use embassy_net_driver::{Driver, RxToken, TxToken};
use embassy_net_wiznet::{Device, chip::W5500};
use embassy_time::{Duration, MockDriver};
use embedded_hal_async::{digital::Wait, spi::SpiDevice};
use std::cell::{RefCell, RefMut};
use tickstep_parts::w5500::Guard;

struct Bench<'a, 'd> {
    chip: Chip<'a>,
    device: Device<'d>,
    runner: Pin<&'a mut dyn Future<Output = ()>>,
}

impl Bench<'_, '_> {
    fn chip(&self) -> RefMut<'_, State> {
        self.chip.0.borrow_mut()
    }

    /// Runs the driver for a while, and returns the frames that it delivered.
    fn run(&mut self) -> Vec<Vec<u8>> {
        let mut frames = Vec::new();
        for _ in 0..20 {
            let _ = poll_once(self.runner.as_mut());
            while let Some((frame, _)) = self.device.receive(&mut never_woken()) {
                frames.push(frame.consume(|bytes| bytes.to_vec()));
            }
        }
        frames
    }

    fn send(&mut self, frame: &[u8]) {
        let token = self.device.transmit(&mut never_woken()).unwrap();
        token.consume(frame.len(), |bytes| bytes.copy_from_slice(frame));
    }
}

fn never_woken() -> Context<'static> {
    Context::from_waker(Waker::noop())
}

fn start(chip: Chip<'_>, bus: impl SpiDevice, pin: impl Wait, test: impl FnOnce(&mut Bench)) {
    let mut queues = embassy_net_wiznet::State::<4, 4>::new();
    let mut starting =
        pin!(embassy_net_wiznet::new::<4, 4, W5500, _, _, _>([2; 6], &mut queues, bus, pin, chip));
    let (device, runner) = loop {
        match poll_once(starting.as_mut()) {
            Poll::Ready(driver) => break driver.unwrap(),
            Poll::Pending => MockDriver::get().advance(Duration::from_millis(50)),
        }
    };
    test(&mut Bench { chip, device, runner: pin!(async { runner.run().await }) });
}

fn bare(test: impl FnOnce(&mut Bench)) {
    let chip = Chip(&RefCell::default());
    start(chip, chip, chip, test);
}

fn guarded(test: impl FnOnce(&mut Bench)) {
    let chip = Chip(&RefCell::default());
    let guard = Guard::new(chip);
    let (bus, arrivals) = guard.split(chip);
    start(chip, bus, arrivals, test);
}

/// More frames than the driver's queue holds, of the shortest and the longest length too.
fn burst(bench: &Bench) -> Vec<Vec<u8>> {
    let lengths = [60, 14, 1514, 60, 61, 300, 60];
    let frames: Vec<_> = (1..).zip(lengths).map(|(byte, length)| vec![byte; length]).collect();
    frames.iter().for_each(|frame| bench.chip().arrive(frame));
    frames
}

#[test]
fn the_bare_driver_delivers_one_frame_of_a_burst() {
    bare(|bench| assert_eq!(burst(bench)[..1], bench.run()));
}

#[test]
#[should_panic(expected = "out of range")]
fn the_bare_driver_panics_on_a_misread_length() {
    bare(|bench| {
        burst(bench);
        bench.chip().misread_lengths.push_back(0x803e);
        bench.run();
    });
}

#[test]
fn every_burst_is_delivered_whole() {
    guarded(|bench| (0..3).for_each(|_| assert_eq!(burst(bench), bench.run())));
}

#[test]
fn a_misread_length_loses_nothing() {
    guarded(|bench| {
        for length in [0, 1, 2, 15, 1517, 0xffff] {
            bench.chip().misread_lengths.extend([length, length]);
            assert_eq!(burst(bench), bench.run());
        }
    });
}

#[test]
fn a_frame_that_is_too_long_costs_only_what_was_waiting() {
    guarded(|bench| {
        bench.chip().arrive(&[9; 1518]);
        burst(bench);
        assert!(bench.run().is_empty());
        assert_eq!(burst(bench), bench.run());
    });
}

#[test]
fn a_wrong_but_possible_length_is_recovered_from() {
    guarded(|bench| {
        bench.chip().misread_lengths.push_back(30);
        bench.chip().arrive(&[0xaa; 60]);
        assert_eq!(bench.run(), [[0xaa; 28]]);
        assert_eq!(burst(bench), bench.run());
    });
}

#[test]
fn a_full_transmitter_holds_up_nothing_else() {
    guarded(|bench| {
        bench.chip().transmitter_full = true;
        bench.send(&[7; 60]);
        bench.run();
        assert!(bench.chip().sent.is_empty());
        bench.chip().transmitter_full = false;
        bench.run();
        assert_eq!(bench.chip().sent, [[7; 60]]);
    });
}

#[test]
fn a_dead_chip_holds_up_nothing_else() {
    guarded(|bench| {
        bench.chip().dead = true;
        assert!(bench.run().is_empty());
        bench.chip().dead = false;
        bench.run();
        assert_eq!(burst(bench), bench.run());
    });
}
