//! Flash with an erase of the board's own, which mends two things in embassy-stm32 0.6's:
//!
//! - It erases 8 bits wide, which takes twice as long as 32: for a sector of 256 KiB, longer than
//!   the other cabinets wait.
//! - It waits in code that is in the flash, so the processor stands still for a second or more and
//!   misses every coin. This one waits in RAM, and reads the switches meanwhile.

use crate::switches::{Levels, Wiring};
use embassy_stm32::flash::{Error, FlashRegion};
use embassy_stm32::pac::flash::regs::Cr;
use embassy_stm32::pac::flash::vals::Psize;
use embassy_stm32::pac::{FLASH, TIM2};
use embedded_storage::nor_flash::{ErrorType, NorFlash, ReadNorFlash};
use tickstep_parts::runtime::{SWITCH_INTERVAL, report_missed};

const KEYS: [u32; 2] = [0x4567_0123, 0xcdef_89ab];
/// The changes of the switches that are kept during one erase.
const MOST_MISSED: usize = 96;
/// The size of each of the first five sectors, in KiB. The rest have 256.
const FIRST_SECTORS: [u32; 5] = [32, 32, 32, 32, 128];

/// The driver for a region of equal sectors.
pub(crate) struct WatchfulErase<F> {
    driver: F,
    first_sector: u32,
    switches: Wiring,
}

impl<F> WatchfulErase<F> {
    pub fn new(driver: F, region: &FlashRegion, switches: Wiring) -> Self {
        let starts =
            FIRST_SECTORS.iter().scan(0, |end, size| Some(core::mem::replace(end, *end + size)));
        let first_sector = starts.take_while(|start| start * 1024 < region.offset).count() as u32;
        Self { driver, first_sector, switches }
    }
}

impl<F: ErrorType> ErrorType for WatchfulErase<F> {
    type Error = F::Error;
}

impl<F: ReadNorFlash> ReadNorFlash for WatchfulErase<F> {
    const READ_SIZE: usize = F::READ_SIZE;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), F::Error> {
        self.driver.read(offset, bytes)
    }

    fn capacity(&self) -> usize {
        self.driver.capacity()
    }
}

impl<F: NorFlash<Error = Error>> NorFlash for WatchfulErase<F> {
    const WRITE_SIZE: usize = F::WRITE_SIZE;
    const ERASE_SIZE: usize = F::ERASE_SIZE;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Error> {
        let size = F::ERASE_SIZE as u32;
        if from > to || to as usize > self.capacity() {
            return Err(Error::Size);
        } else if !from.is_multiple_of(size) || !to.is_multiple_of(size) {
            return Err(Error::Unaligned);
        }
        (from / size..to / size).try_for_each(|sector| {
            critical_section::with(|_| erase((self.first_sector + sector) as u8, &self.switches))
        })
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Error> {
        self.driver.write(offset, bytes)
    }
}

#[inline(never)]
fn erase(sector: u8, switches: &Wiring) -> Result<(), Error> {
    if FLASH.cr().read().lock() {
        KEYS.into_iter().for_each(|key| FLASH.keyr().write_value(key));
    }
    // Errors are cleared by writing them back.
    FLASH.sr().modify(|_| {});
    let mut control = Cr(0);
    control.set_psize(Psize::PSIZE32);
    control.set_ser(true);
    control.set_snb(sector);
    FLASH.cr().write_value(control);
    control.set_strt(true);
    let mut changes = [(0, Levels(0)); MOST_MISSED];
    let count = start_and_watch(control, switches, &mut changes);
    let status = FLASH.sr().read();
    FLASH.sr().write_value(status);
    FLASH.cr().write(|control| control.set_lock(true));
    let missed = changes[..count].iter().map(|&(at, levels)| (at, switches.closed(levels)));
    report_missed(missed, MOST_MISSED);
    match status {
        _ if status.wrperr() => Err(Error::Protected),
        _ if status.erserr() || status.pgperr() || status.pgaerr() => Err(Error::Seq),
        _ => Ok(()),
    }
}

/// Returns how many `changes` it has filled in, each with the low word of the clock. Any call from
/// here into the flash would only return after the erase, so all that it uses is inlined.
#[inline(never)]
#[unsafe(link_section = ".data.tickstep_erase")]
fn start_and_watch(
    start: Cr,
    switches: &Wiring,
    changes: &mut [(u32, Levels); MOST_MISSED],
) -> usize {
    // No reading has all of these bits, so the first is a change.
    let (mut count, mut last) = (0, u64::MAX);
    let mut read_at = TIM2.cnt().read().wrapping_sub(SWITCH_INTERVAL);
    FLASH.cr().write_value(start);
    cortex_m::asm::dsb();
    while FLASH.sr().read().bsy() {
        let now = TIM2.cnt().read();
        if now.wrapping_sub(read_at) >= SWITCH_INTERVAL {
            let levels = switches.levels();
            if levels.0 != last && count < MOST_MISSED {
                changes[count] = (now, levels);
                (count, last) = (count + 1, levels.0);
            }
            read_at = now;
        }
    }
    count
}
