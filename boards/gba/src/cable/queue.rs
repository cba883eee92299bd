//! Words on their way between the interrupt and the main loop.

use gba::gba_cell::GbaCell;

/// A ring with one writer and one reader, neither of which holds interrupts off: a late interrupt
/// would miss a transfer. Its 512 bytes go with indices that wrap by themselves.
pub struct Queue {
    words: [GbaCell<u16>; 256],
    written: GbaCell<u8>,
    read: GbaCell<u8>,
}

// All is inlined, so that the interrupt does not leave the fast RAM.
impl Queue {
    pub const fn new() -> Self {
        Self {
            words: [const { GbaCell::new(0) }; _],
            written: GbaCell::new(0),
            read: GbaCell::new(0),
        }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.written.read().wrapping_sub(self.read.read()).into()
    }

    #[inline(always)]
    pub fn room(&self) -> usize {
        self.read.read().wrapping_sub(self.written.read()).wrapping_sub(1).into()
    }

    /// Drops the word if there is no room.
    #[inline(always)]
    pub fn push(&self, word: u16) {
        let at = self.written.read();
        if self.room() > 0 {
            self.words[usize::from(at)].write(word);
            self.written.write(at.wrapping_add(1));
        }
    }

    #[inline(always)]
    pub fn pop(&self) -> Option<u16> {
        let at = self.read.read();
        if at == self.written.read() {
            return None;
        }
        let word = self.words[usize::from(at)].read();
        self.read.write(at.wrapping_add(1));
        Some(word)
    }

    /// For the reader.
    #[inline(always)]
    pub fn clear(&self) {
        self.read.write(self.written.read());
    }
}
