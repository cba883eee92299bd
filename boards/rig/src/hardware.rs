//! Stand-ins for hardware, which the emulated board, the desktop cabinet and the tests share.

use embedded_storage::nor_flash::{self, ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash};
use tickstep_cabinet::Switches;
use tickstep_hal::Controls;

/// The erase page of a [`RamFlash`].
pub const PAGE: usize = 4096;
/// An image of a cabinet's flash begins with this many bytes for settings. The rest is for files.
pub const SETTINGS_BYTES: usize = 2 * PAGE;
/// The length of that image.
pub const IMAGE_BYTES: usize = SETTINGS_BYTES + 64 * PAGE;

/// NOR flash in RAM.
pub struct RamFlash<'a, W> {
    image: &'a mut [u8],
    changed: W,
}

impl<'a, W: FnMut(usize, &[u8])> RamFlash<'a, W> {
    /// `changed` is given the offset and the new bytes of every change, to keep them.
    pub fn new(image: &'a mut [u8], changed: W) -> Self {
        Self { image, changed }
    }
}

impl<W> ErrorType for RamFlash<'_, W> {
    type Error = NorFlashErrorKind;
}

impl<W> ReadNorFlash for RamFlash<'_, W> {
    const READ_SIZE: usize = 1;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        nor_flash::check_read(self, offset, bytes.len())?;
        bytes.copy_from_slice(&self.image[offset as usize..][..bytes.len()]);
        Ok(())
    }

    fn capacity(&self) -> usize {
        self.image.len()
    }
}

impl<W: FnMut(usize, &[u8])> NorFlash for RamFlash<'_, W> {
    const WRITE_SIZE: usize = 4;
    const ERASE_SIZE: usize = PAGE;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        nor_flash::check_erase(self, from, to)?;
        let pages = &mut self.image[from as usize..to as usize];
        pages.fill(0xff);
        (self.changed)(from as usize, pages);
        Ok(())
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        nor_flash::check_write(self, offset, bytes.len())?;
        let cells = &mut self.image[offset as usize..][..bytes.len()];
        cells.iter_mut().zip(bytes).for_each(|(cell, byte)| *cell &= byte);
        (self.changed)(offset as usize, cells);
        Ok(())
    }
}

/// The host moves a switch by sending its number, with this bit set to close it. Numbers 0 to 15
/// are the first seat's buttons, and 16 to 31 the second's.
pub const CLOSED: u8 = 0x80;
/// The number of the service switch.
pub const SERVICE: u8 = 32;
/// The number of the test switch.
pub const TEST: u8 = 33;

/// Obeys one byte from the host.
pub fn move_switch(switches: &mut Switches, byte: u8) {
    let closed = byte & CLOSED != 0;
    match byte & !CLOSED {
        number @ ..SERVICE => {
            let (seat, bit) = (&mut switches.seats[usize::from(number / 16)], number % 16);
            *seat = Controls::from_bits(seat.bits() & !(1 << bit) | u16::from(closed) << bit);
        }
        SERVICE => switches.service = closed,
        TEST => switches.test = closed,
        _ => {}
    }
}
