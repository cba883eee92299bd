//! The files that a cabinet has written to its flash.

use crate::salvage::whole_records;
use anyhow::{Context, Result, anyhow};
use embedded_storage::nor_flash::{self, ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash};
use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::Path;
use tickstep::Cabinet;
use tickstep_hal::flash::{FileInfo, FileKind, Store};

/// Keeps each file as it was before the ring came round to it.
#[derive(Default)]
pub struct Shelf(BTreeMap<u32, (FileInfo, Vec<u8>)>);

impl Shelf {
    /// Takes what is new in the flash's area for files. Their layout depends on the sizes in which
    /// the board's driver writes and erases.
    pub fn stock<const WORD: usize, const PAGE: usize>(&mut self, area: &[u8]) -> Result<()> {
        let unreadable = |error| anyhow!("cannot read the files in its flash: {error}");
        let (flash, mut buffer, mut listed) =
            (Dump::<WORD, PAGE>(area.to_vec()), [0; 1024], Vec::new());
        let mut store =
            Store::mount(flash, 0..area.len() as u32, 1, &mut buffer).map_err(unreadable)?;
        store.list(|file| listed.push(file)).map_err(unreadable)?;
        for file in listed {
            let (first_seen, bytes) = self.0.entry(file.number).or_insert((file, Vec::new()));
            let have = first_seen.overwritten + bytes.len() as u32;
            let append = |piece: &[u8]| {
                bytes.extend(piece);
                ControlFlow::Continue(())
            };
            if let Some(offset) = have.checked_sub(file.overwritten) {
                store.read(file.number, offset, append).map_err(unreadable)?;
            }
        }
        Ok(())
    }

    fn of_kind(&self, kind: FileKind) -> impl Iterator<Item = &[u8]> {
        self.0.values().filter(move |(file, _)| file.kind == kind).map(|(_, bytes)| &bytes[..])
    }

    /// Oldest first. Each start, join and recovery begins one.
    pub fn recordings(&self) -> impl Iterator<Item = &[u8]> {
        self.of_kind(FileKind::Recording)
    }

    /// Writes all recordings as one, and the first capture.
    pub fn write(&self, directory: &Path, cabinet: Cabinet) -> Result<()> {
        let recording: Vec<u8> = self.recordings().flat_map(whole_records).copied().collect();
        let capture = self.of_kind(FileKind::Capture).next().unwrap_or_default();
        for (bytes, extension) in [(&recording[..], "tsr"), (capture, "tsc")] {
            let path = directory.join(format!("cabinet-{cabinet}.{extension}"));
            if !bytes.is_empty() {
                std::fs::write(&path, bytes)
                    .with_context(|| format!("cannot write {}", path.display()))?;
            }
        }
        Ok(())
    }
}

/// A copy of a board's flash. Mounting it may erase what a power cut left half done.
struct Dump<const WORD: usize, const PAGE: usize>(Vec<u8>);

impl<const WORD: usize, const PAGE: usize> ErrorType for Dump<WORD, PAGE> {
    type Error = NorFlashErrorKind;
}

impl<const WORD: usize, const PAGE: usize> ReadNorFlash for Dump<WORD, PAGE> {
    const READ_SIZE: usize = 1;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        nor_flash::check_read(self, offset, bytes.len())?;
        bytes.copy_from_slice(&self.0[offset as usize..][..bytes.len()]);
        Ok(())
    }

    fn capacity(&self) -> usize {
        self.0.len()
    }
}

impl<const WORD: usize, const PAGE: usize> NorFlash for Dump<WORD, PAGE> {
    const WRITE_SIZE: usize = WORD;
    const ERASE_SIZE: usize = PAGE;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        nor_flash::check_erase(self, from, to)?;
        self.0[from as usize..to as usize].fill(0xff);
        Ok(())
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        nor_flash::check_write(self, offset, bytes.len())?;
        self.0[offset as usize..].iter_mut().zip(bytes).for_each(|(cell, byte)| *cell &= byte);
        Ok(())
    }
}
