//! A compressed stream with an entry for each moment. `page/reel.js` reads it.
//!
//! An entry is coded against the one before, so entries come in chapters that each start afresh.
//! The page decodes only the chapter that it shows.

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::GzEncoder;
use std::io::{self, Write};

const CHAPTER_ENTRIES: usize = 256;

pub(super) struct Reel {
    packed: GzEncoder<Vec<u8>>,
    chapter: Vec<u8>,
    entries: usize,
}

impl Default for Reel {
    fn default() -> Self {
        let packed = GzEncoder::new(Vec::new(), Compression::default());
        Self { packed, chapter: Vec::new(), entries: 0 }
    }
}

impl Reel {
    /// Returns whether the entry begins a chapter.
    pub fn begin_entry(&mut self) -> io::Result<bool> {
        let is_first = self.entries.is_multiple_of(CHAPTER_ENTRIES);
        if is_first && self.entries > 0 {
            self.end_chapter()?;
        }
        self.entries += 1;
        Ok(is_first)
    }

    pub fn put_byte(&mut self, byte: u8) {
        self.chapter.push(byte);
    }

    /// In LEB128.
    pub fn put(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.chapter.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.chapter.push(number as u8);
    }

    pub fn put_signed(&mut self, number: i64) {
        self.put(zigzag(number));
    }

    fn end_chapter(&mut self) -> io::Result<()> {
        self.packed.write_all(&(self.chapter.len() as u32).to_le_bytes())?;
        self.packed.write_all(&self.chapter)?;
        self.chapter.clear();
        Ok(())
    }

    /// As gzip in base 64.
    pub fn finish(mut self) -> io::Result<String> {
        self.end_chapter()?;
        Ok(BASE64_STANDARD.encode(self.packed.finish()?))
    }
}

pub(super) fn zigzag(number: i64) -> u64 {
    (number << 1 ^ number >> 63) as u64
}

/// As gzip in base 64.
pub(super) fn pack(bytes: &[u8]) -> io::Result<String> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes)?;
    Ok(BASE64_STANDARD.encode(encoder.finish()?))
}
