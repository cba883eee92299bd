//! A NOR flash in memory, whose power can fail in the middle of any write or erase.

use embedded_storage::nor_flash::{self, ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash};
use std::cell::RefCell;

pub const PAGE: usize = 1024;
pub const PAGES: usize = 8;

/// How much of the interrupted operation takes effect.
#[derive(Clone, Copy, Debug)]
pub enum Tear {
    Nothing,
    FirstHalf,
    SecondHalf,
    SomeBits,
}

pub struct Memory {
    pub bytes: Vec<u8>,
    pub operations: usize,
    pub reads: usize,
    pub erases: [u32; PAGES],
    /// At which operation the power fails, and how.
    pub cut: Option<(usize, Tear)>,
}

pub struct Chip(pub RefCell<Memory>);

impl Chip {
    pub fn new(bytes: Vec<u8>) -> Self {
        Self(RefCell::new(Memory { bytes, operations: 0, reads: 0, erases: [0; PAGES], cut: None }))
    }

    pub fn blank() -> Self {
        Self::new(vec![0xff; PAGES * PAGE])
    }

    pub fn erases(&self) -> u32 {
        self.0.borrow().erases.iter().sum()
    }

    pub fn is_dead(&self) -> bool {
        let memory = self.0.borrow();
        memory.cut.is_some_and(|(at, _)| memory.operations > at)
    }

    /// Changes each of `length` bytes toward `new(index, old)`, as far as the power lasts.
    fn change(&self, offset: u32, length: usize, new: impl Fn(usize, u8) -> u8) -> Outcome {
        let was_dead = self.is_dead();
        self.0.borrow_mut().operations += 1;
        let tear = self.0.borrow().cut.filter(|_| self.is_dead()).map(|(_, tear)| tear);
        let bytes = &mut self.0.borrow_mut().bytes[offset as usize..][..length];
        for (index, byte) in bytes.iter_mut().enumerate().filter(|_| !was_dead) {
            let reached = match tear {
                None => 0xff,
                Some(Tear::FirstHalf) if index < length / 2 => 0xff,
                Some(Tear::SecondHalf) if index >= length / 2 => 0xff,
                Some(Tear::SomeBits) => 0x49_u8.rotate_left(index as u32),
                Some(_) => 0,
            };
            *byte = *byte & !reached | new(index, *byte) & reached;
        }
        if tear.is_some() { Err(NorFlashErrorKind::Other) } else { Ok(()) }
    }
}

type Outcome = Result<(), NorFlashErrorKind>;

impl ErrorType for &Chip {
    type Error = NorFlashErrorKind;
}

impl ReadNorFlash for &Chip {
    const READ_SIZE: usize = 1;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Outcome {
        self.0.borrow_mut().reads += 1;
        bytes.copy_from_slice(&self.0.borrow().bytes[offset as usize..][..bytes.len()]);
        Ok(())
    }

    fn capacity(&self) -> usize {
        PAGES * PAGE
    }
}

impl NorFlash for &Chip {
    const WRITE_SIZE: usize = 4;
    const ERASE_SIZE: usize = PAGE;

    fn erase(&mut self, from: u32, to: u32) -> Outcome {
        nor_flash::check_erase(self, from, to).unwrap();
        self.0.borrow_mut().erases[from as usize / PAGE] += 1;
        self.change(from, (to - from) as usize, |_, _| 0xff)
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Outcome {
        nor_flash::check_write(self, offset, bytes.len()).unwrap();
        self.change(offset, bytes.len(), |index, old| old & bytes[index])
    }
}
