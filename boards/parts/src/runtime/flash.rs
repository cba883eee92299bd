//! The areas of flash that a board's `memory.x` sets aside.

use core::cell::RefCell;
use embassy_embedded_hal::flash::partition::BlockingPartition;
use embassy_sync::blocking_mutex::NoopMutex;
use embedded_storage::nor_flash::NorFlash;

unsafe extern "C" {
    static _settings_start: u8;
    static _settings_end: u8;
    static _files_start: u8;
    static _files_end: u8;
}

/// A flash driver that its areas can share.
pub struct SharedFlash<F> {
    driver: NoopMutex<RefCell<F>>,
    base: usize,
}

impl<F: NorFlash> SharedFlash<F> {
    /// `base` is the address at which the driver's offset 0 is mapped.
    pub fn new(driver: F, base: usize) -> Self {
        Self { driver: NoopMutex::new(RefCell::new(driver)), base }
    }

    /// The area that `memory.x` sets aside for settings.
    pub fn settings(&self) -> impl NorFlash {
        self.area(&raw const _settings_start, &raw const _settings_end)
    }

    /// The area that `memory.x` sets aside for recordings and captures.
    pub fn files(&self) -> impl NorFlash {
        self.area(&raw const _files_start, &raw const _files_end)
    }

    fn area(&self, start: *const u8, end: *const u8) -> impl NorFlash {
        let (offset, size) = (start.addr() - self.base, end.addr() - start.addr());
        BlockingPartition::new(&self.driver, offset as u32, size as u32)
    }
}
