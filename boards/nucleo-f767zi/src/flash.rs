//! Flash that is erased 32 bits wide. embassy-stm32 0.6 leaves the width at 8 bits, which takes twice
//! as long: for a sector of 256 KiB, longer than the other cabinets wait.

use embassy_stm32::pac::FLASH;
use embassy_stm32::pac::flash::vals::Psize;
use embedded_storage::nor_flash::{ErrorType, NorFlash, ReadNorFlash};

const KEYS: [u32; 2] = [0x4567_0123, 0xcdef_89ab];

pub(crate) struct WideErase<F>(pub F);

impl<F: ErrorType> ErrorType for WideErase<F> {
    type Error = F::Error;
}

impl<F: ReadNorFlash> ReadNorFlash for WideErase<F> {
    const READ_SIZE: usize = F::READ_SIZE;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), F::Error> {
        self.0.read(offset, bytes)
    }

    fn capacity(&self) -> usize {
        self.0.capacity()
    }
}

impl<F: NorFlash> NorFlash for WideErase<F> {
    const WRITE_SIZE: usize = F::WRITE_SIZE;
    const ERASE_SIZE: usize = F::ERASE_SIZE;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), F::Error> {
        // The driver's erase keeps this field, but each of its writes clears it.
        if FLASH.cr().read().lock() {
            KEYS.into_iter().for_each(|key| FLASH.keyr().write_value(key));
        }
        FLASH.cr().modify(|control| control.set_psize(Psize::PSIZE32));
        FLASH.cr().modify(|control| control.set_lock(true));
        self.0.erase(from, to)
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), F::Error> {
        self.0.write(offset, bytes)
    }
}
