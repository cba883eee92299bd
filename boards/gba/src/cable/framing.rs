//! Datagrams as a stream of 16-bit words.
//!
//! A datagram is a header with its length, and then its bytes in pairs. No pair looks like a header,
//! so a listener that comes in or loses words at any point is in step again at the next datagram.
//! There is no check here, since the kernel's tag rejects a damaged datagram.

use tickstep::MAX_DATAGRAM;

/// What the port reads for a console that does not answer.
pub const ABSENT: u16 = 0xffff;
/// What a console sends when it has nothing to say.
pub const IDLE: u16 = 0xfffe;
/// The next word is a pair of bytes, inverted.
const ESCAPE: u16 = 0xfffd;
/// With a length added. All words from here up are reserved.
const HEADER: u16 = 0xfc00;

/// A datagram ends in such a word, and the next word is never one.
#[inline(always)]
pub fn is_data(word: u16) -> bool {
    word < HEADER
}

/// Gives `put` the words for a datagram of up to [`MAX_DATAGRAM`] bytes.
pub fn encode(datagram: &[u8], mut put: impl FnMut(u16)) {
    put(HEADER + datagram.len() as u16);
    let (pairs, rest) = datagram.as_chunks();
    for &pair in pairs {
        match u16::from_le_bytes(pair) {
            word @ HEADER.. => {
                put(ESCAPE);
                put(!word);
            }
            word => put(word),
        }
    }
    if let &[last] = rest {
        put(last.into());
    }
}

/// Gathers the datagrams of one sender.
pub struct Decoder {
    pairs: [[u8; 2]; MAX_DATAGRAM / 2],
    /// In bytes; zero between datagrams.
    len: usize,
    /// In pairs.
    filled: usize,
    escaped: bool,
}

impl Decoder {
    pub const NEW: Self = Self { pairs: [[0; 2]; _], len: 0, filled: 0, escaped: false };

    /// A whole datagram waits to be taken. The next header would replace it.
    #[inline(always)]
    pub fn is_ready(&self) -> bool {
        self.len > 0 && 2 * self.filled >= self.len
    }

    #[inline(always)]
    pub fn push(&mut self, word: u16) {
        match word {
            ABSENT | IDLE => {}
            ESCAPE => self.escaped = true,
            HEADER.. => {
                let len = Some(usize::from(word - HEADER)).filter(|&len| len <= MAX_DATAGRAM);
                (self.len, self.filled, self.escaped) = (len.unwrap_or(0), 0, false);
            }
            _ if 2 * self.filled < self.len => {
                self.pairs[self.filled] = if self.escaped { !word } else { word }.to_le_bytes();
                (self.filled, self.escaped) = (self.filled + 1, false);
            }
            _ => {}
        }
    }

    pub fn take(&mut self) -> Option<&[u8]> {
        let len = self.is_ready().then(|| core::mem::take(&mut self.len))?;
        Some(&self.pairs.as_flattened()[..len])
    }
}
