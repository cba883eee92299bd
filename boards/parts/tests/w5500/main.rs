//! The W5500's driver, on a model of the chip.

mod chip;

use chip::{Chip, State};
use core::pin::{Pin, pin};
use core::task::{Context, Waker};
use embassy_futures::poll_once;
use embassy_net_driver::{Driver, RxToken, TxToken};
use embassy_time::{Duration, MockDriver};
use std::cell::{RefCell, RefMut};
use std::sync::{Mutex, PoisonError};
use tickstep_cabinet::Connection;
use tickstep_parts::w5500::{Port, W5500};

struct Bench<'a, 'c> {
    chip: Chip<'c>,
    driver: &'a W5500<Chip<'c>>,
    port: Port<'a, Chip<'c>>,
    task: Pin<&'a mut dyn Future<Output = ()>>,
}

impl Bench<'_, '_> {
    fn chip(&self) -> RefMut<'_, State> {
        self.chip.0.borrow_mut()
    }

    /// Returns the frames that the driver delivered meanwhile.
    fn run(&mut self, millis: u64) -> Vec<Vec<u8>> {
        let mut frames = Vec::new();
        for _ in 0..millis {
            MockDriver::get().advance(Duration::from_millis(1));
            let _ = poll_once(self.task.as_mut());
            while let Some((frame, _)) = self.port.receive(&mut Context::from_waker(Waker::noop()))
            {
                frames.push(frame.consume(|bytes| bytes.to_vec()));
            }
        }
        frames
    }

    fn send(&mut self, frame: &[u8]) {
        let token = self.port.transmit(&mut Context::from_waker(Waker::noop())).unwrap();
        token.consume(frame.len(), |bytes| bytes.copy_from_slice(frame));
    }

    fn assert_works(&mut self) {
        assert_eq!(self.driver.connection(), Connection::Up);
        self.chip().sent.clear();
        self.chip().arrive(&frame(98));
        self.send(&frame(99));
        assert_eq!(self.run(1), [frame(98)]);
        assert_eq!(self.chip().sent, [frame(99)]);
    }
}

fn with(state: State, test: impl FnOnce(&mut Bench)) {
    static CLOCK: Mutex<()> = Mutex::new(());
    let _alone = CLOCK.lock().unwrap_or_else(PoisonError::into_inner);
    let chip = Chip(&RefCell::new(state));
    let (driver, mut frames) = (&W5500::new(chip, [2; 6]), [[0; _]; _]);
    let task = pin!(async { driver.tend(chip, chip).await });
    let mut bench = Bench { chip, driver, port: driver.port(&mut frames), task };
    bench.run(10);
    test(&mut bench);
}

fn frame(number: u8) -> Vec<u8> {
    (0..60).map(|place| place ^ number).collect()
}

#[test]
fn a_burst_is_delivered_at_once() {
    with(State::default(), |bench| {
        let burst = [1, 2, 3, 4, 5, 6].map(frame);
        burst.iter().for_each(|frame| bench.chip().arrive(frame));
        assert_eq!(bench.run(1), burst);
        bench.assert_works();
    });
}

#[test]
fn a_storm_of_frames_is_no_fault_of_the_chip() {
    with(State::default(), |bench| {
        bench.chip().storm = 250;
        assert_eq!(bench.run(200).len(), 250);
        assert_eq!(bench.chip().resets, 1);
    });
}

#[test]
fn a_length_that_was_damaged_on_the_bus_is_read_again() {
    for length in [0, 1, 15, 63, 1517, 0xffff] {
        with(State { misread_lengths: [length; 2].into(), ..State::default() }, |bench| {
            bench.assert_works();
        });
    }
}

#[test]
fn a_length_that_stays_wrong_costs_only_the_waiting_frames() {
    with(State { misread_lengths: [0; 3].into(), ..State::default() }, |bench| {
        bench.chip().arrive(&frame(1));
        assert!(bench.run(5).is_empty());
        bench.assert_works();
        assert_eq!(bench.chip().resets, 1);
    });
}

#[test]
fn each_frame_waits_for_the_one_before_and_no_arrival_is_missed_meanwhile() {
    with(State { sending_time: 20, ..State::default() }, |bench| {
        bench.chip().arrive(&frame(9));
        [1, 2, 3].map(frame).iter().for_each(|frame| bench.send(frame));
        assert_eq!(bench.chip().sent, [1, 2].map(frame));
        assert_eq!(bench.run(1), [frame(9)]);
    });
}

#[test]
fn a_cable_pulled_in_the_middle_of_a_frame_can_be_plugged_back() {
    with(State { sending_time: u32::MAX, ..State::default() }, |bench| {
        bench.send(&frame(1));
        bench.chip().unplugged = true;
        for _ in 0..30 {
            bench.send(&frame(2));
            bench.run(10);
        }
        assert_eq!(bench.driver.connection(), Connection::Down);
        bench.chip().unplugged = false;
        bench.chip().sending_time = 0;
        bench.run(100);
        bench.assert_works();
    });
}

#[test]
fn a_chip_that_does_not_answer_is_reported_and_used_once_it_does() {
    for (level, from_boot) in [(0, true), (0xff, true), (0, false), (0xff, false)] {
        let dead = from_boot.then_some(level);
        with(State { dead, interrupt_stuck_low: level == 0, ..State::default() }, |bench| {
            bench.chip().dead = Some(level);
            for _ in 0..20 {
                bench.send(&frame(1));
                assert!(bench.run(100).is_empty());
            }
            assert_eq!(bench.driver.connection(), Connection::Broken);
            bench.chip().dead = None;
            bench.chip().interrupt_stuck_low = false;
            bench.run(600);
            bench.assert_works();
        });
    }
}

#[test]
fn a_chip_that_has_forgotten_its_socket_is_set_up_again() {
    with(State::default(), |bench| {
        bench.chip().socket = None;
        bench.run(700);
        bench.assert_works();
    });
}
