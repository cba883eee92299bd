//! The embassy-time driver: TIMER0 counts, and TIMER1 is the alarm.

use core::cell::RefCell;
use core::task::Waker;

use critical_section::Mutex;
use embassy_time_driver::{Driver, TICK_HZ};
use embassy_time_queue_utils::Queue;

use crate::interrupt::Interrupt;
use crate::register::Register;

const CYCLES_PER_SECOND: u64 = 25_000_000;
const CYCLES_PER_TICK: u64 = CYCLES_PER_SECOND / TICK_HZ;

// SAFETY: the addresses are those of the two CMSDK timers and the FPGA's counter, without DMA.
const COUNTER: Timer = unsafe { Timer::at(0x4000_0000) };
const ALARM: Timer = unsafe { Timer::at(0x4000_1000) };
const CENTISECONDS: Register = unsafe { Register::at(0x4002_8014) };

/// A CMSDK timer: 32 bits, counting down.
struct Timer {
    control: Register,
    value: Register,
    reload: Register,
    interrupt_clear: Register,
}

impl Timer {
    const ENABLE: u32 = 1 << 0;
    const INTERRUPT_ENABLE: u32 = 1 << 3;

    /// # Safety
    /// There must be such a timer at `base`.
    const unsafe fn at(base: usize) -> Self {
        // SAFETY: these are the timer's registers.
        unsafe {
            Self {
                control: Register::at(base),
                value: Register::at(base + 0x4),
                reload: Register::at(base + 0x8),
                interrupt_clear: Register::at(base + 0xc),
            }
        }
    }

    fn start(&self, cycles: u32, control: u32) {
        self.control.write(0);
        self.reload.write(u32::MAX);
        self.value.write(cycles);
        self.control.write(Self::ENABLE | control);
    }
}

struct Clock {
    sleepers: Mutex<RefCell<Queue>>,
}

embassy_time_driver::time_driver_impl!(
    static CLOCK: Clock = Clock { sleepers: Mutex::new(RefCell::new(Queue::new())) }
);

impl Clock {
    /// Wakes the tasks that are due and sets the alarm for the next.
    fn wake_due(&self, sleepers: &mut Queue) {
        let next = sleepers.next_expiration(self.now());
        let cycles = next.saturating_sub(self.now()).saturating_mul(CYCLES_PER_TICK);
        // An alarm beyond the timer's range goes off early, and is set again.
        ALARM.start(cycles.clamp(1, u32::MAX.into()) as u32, Timer::INTERRUPT_ENABLE);
    }
}

impl Driver for Clock {
    fn now(&self) -> u64 {
        // The counter wraps every 172 s, and a frozen emulator could sleep through an interrupt
        // that counted the wraps. The 100 Hz counter tells the lap instead, for 497 days.
        let roughly = u64::from(CENTISECONDS.read()) * (CYCLES_PER_SECOND / 100);
        let error = (!COUNTER.value.read()).wrapping_sub(roughly as u32).cast_signed();
        roughly.saturating_add_signed(error.into()) / CYCLES_PER_TICK
    }

    fn schedule_wake(&self, at: u64, waker: &Waker) {
        critical_section::with(|cs| {
            let mut sleepers = self.sleepers.borrow_ref_mut(cs);
            if sleepers.schedule_wake(at, waker) {
                self.wake_due(&mut sleepers);
            }
        });
    }
}

pub(crate) fn start() {
    CENTISECONDS.write(0);
    COUNTER.start(u32::MAX, 0);
    Interrupt::TIMER1.enable();
}

pub(crate) fn on_alarm() {
    ALARM.interrupt_clear.write(1);
    critical_section::with(|cs| CLOCK.wake_due(&mut CLOCK.sleepers.borrow_ref_mut(cs)));
}
