//! embassy-time's clock, from all 32 bits of TIM2.
//!
//! embassy-stm32's own counts 16 bits and needs an interrupt every 33 ms. Erasing flash holds
//! interrupts off for longer, after which that clock may jump back and forth until a reset.

use core::cell::RefCell;
use core::task::Waker;
use critical_section::Mutex;
use embassy_stm32::interrupt::InterruptExt;
use embassy_stm32::pac::TIM2 as TIMER;
use embassy_stm32::{Peri, interrupt, peripherals, rcc};
use embassy_time_driver::{Driver, TICK_HZ};
use embassy_time_queue_utils::Queue;

/// The alarm rings at least this often, so that the counter never laps its last reading.
const LONGEST_SLEEP: u64 = 1 << 30;

struct Clock(Mutex<RefCell<State>>);

struct State {
    last_reading: u64,
    sleepers: Queue,
}

embassy_time_driver::time_driver_impl!(
    static CLOCK: Clock = Clock(Mutex::new(RefCell::new(State {
        last_reading: 0,
        sleepers: Queue::new(),
    })))
);

pub(crate) fn start(_: Peri<'static, peripherals::TIM2>) {
    rcc::enable_and_reset::<peripherals::TIM2>();
    let divider = u64::from(rcc::frequency::<peripherals::TIM2>().0) / TICK_HZ;
    TIMER.psc().write_value(divider as u16 - 1);
    TIMER.arr().write_value(u32::MAX);
    // The prescaler takes effect at an update.
    TIMER.egr().write(|events| events.set_ug(true));
    TIMER.dier().write(|interrupts| interrupts.set_ccie(0, true));
    TIMER.cr1().write(|control| control.set_cen(true));
    CLOCK.with(State::wake_and_rearm);
    // SAFETY: the handler shares its state through critical sections, not by being masked.
    unsafe { interrupt::TIM2.enable() };
}

impl Clock {
    fn with<R>(&self, operation: impl FnOnce(&mut State) -> R) -> R {
        critical_section::with(|section| operation(&mut self.0.borrow_ref_mut(section)))
    }
}

impl State {
    fn now(&mut self) -> u64 {
        self.last_reading += u64::from(TIMER.cnt().read().wrapping_sub(self.last_reading as u32));
        self.last_reading
    }

    fn wake_and_rearm(&mut self) {
        loop {
            let now = self.now();
            let alarm = self.sleepers.next_expiration(now).min(now + LONGEST_SLEEP);
            TIMER.ccr(0).write_value(alarm as u32);
            // The timer only notices equality, so an alarm that has just passed would never ring.
            if alarm > self.now() {
                return;
            }
        }
    }
}

impl Driver for Clock {
    fn now(&self) -> u64 {
        self.with(State::now)
    }

    fn schedule_wake(&self, at: u64, waker: &Waker) {
        self.with(|state| {
            if state.sleepers.schedule_wake(at, waker) {
                state.wake_and_rearm();
            }
        });
    }
}

#[interrupt]
fn TIM2() {
    // Flags are cleared by writing 0.
    TIMER.sr().write(|_| {});
    CLOCK.with(State::wake_and_rearm);
}
