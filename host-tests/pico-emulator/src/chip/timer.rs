//! The microsecond timer and its four alarms.

use super::{Write, ones};
use crate::Event;
use crate::event::Events;
use crate::time::{Cycles, MICROSECOND, NEVER};

const TIMEHR: u32 = 0x08;
const TIMELR: u32 = 0x0c;
const ALARM0: u32 = 0x10;
const ARMED: u32 = 0x20;
const TIMERAWH: u32 = 0x24;
const TIMERAWL: u32 = 0x28;
const INTR: u32 = 0x34;
const INTE: u32 = 0x38;
const INTS: u32 = 0x40;

pub(super) struct Timer {
    origin: Cycles,
    latched_high: u32,
    alarms: [u32; 4],
    /// Never for an alarm that is not armed.
    rings_at: [Cycles; 4],
    raised: u32,
    enabled: u32,
}

impl Timer {
    pub fn new(origin: Cycles) -> Self {
        Self {
            origin,
            latched_high: 0,
            alarms: [0; 4],
            rings_at: [NEVER; 4],
            raised: 0,
            enabled: 0,
        }
    }

    fn count(&self, now: Cycles) -> u64 {
        (now - self.origin) / MICROSECOND
    }

    pub fn next_event(&self) -> Cycles {
        self.rings_at.into_iter().fold(NEVER, Cycles::min)
    }

    pub fn advance(&mut self, now: Cycles, events: &mut Events) {
        for (alarm, at) in self.rings_at.iter_mut().enumerate().filter(|(_, at)| **at <= now) {
            events.note(std::mem::replace(at, NEVER), Event::Alarm);
            self.raised |= 1 << alarm;
        }
    }

    /// A bit for each alarm.
    pub fn interrupts(&self) -> u32 {
        self.raised & self.enabled & 0xf
    }

    pub fn read(&mut self, offset: u32, now: Cycles) -> Option<u32> {
        let count = self.count(now);
        Some(match offset {
            TIMERAWL => count as u32,
            TIMERAWH => (count >> 32) as u32,
            TIMELR => {
                self.latched_high = (count >> 32) as u32;
                count as u32
            }
            TIMEHR => self.latched_high,
            ALARM0..ARMED => self.alarms[(offset - ALARM0) as usize / 4],
            ARMED => (0..4).map(|alarm| u32::from(self.rings_at[alarm] != NEVER) << alarm).sum(),
            INTR => self.raised,
            INTE => self.enabled,
            INTS => self.interrupts(),
            _ => return None,
        })
    }

    pub fn write(&mut self, offset: u32, write: Write, now: Cycles) -> Option<()> {
        match offset {
            ALARM0..ARMED => {
                let (alarm, count) = ((offset - ALARM0) as usize / 4, self.count(now));
                write.apply(&mut self.alarms[alarm]);
                // It rings when the low word matches, so one that is just past waits 72 minutes.
                let ahead = self.alarms[alarm].wrapping_sub(count as u32);
                self.rings_at[alarm] = self.origin + (count + u64::from(ahead)) * MICROSECOND;
            }
            ARMED => ones(write.bits & 0xf).for_each(|alarm| self.rings_at[alarm] = NEVER),
            INTR => self.raised &= !write.bits,
            INTE => write.apply(&mut self.enabled),
            _ => return None,
        }
        Some(())
    }
}
