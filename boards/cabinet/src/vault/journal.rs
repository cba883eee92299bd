//! A block of bytes in flash that changes often. Each change is appended as one record, which after
//! a power cut is there whole or not at all.
//!
//! A record is a count, so many pairs of an index and its new byte, padding, and a check.

use core::ops::Range;
use embedded_storage::nor_flash::NorFlash;
use tickstep::Digest;

/// All zeros before the first record.
pub(crate) type Block = [u8; 160];
pub(super) const BLANK: u8 = 0xff;
const CHECK: usize = 4;
/// The widest programming that is allowed for.
pub(super) const WIDEST: usize = 32;

/// Some drivers read and program whole aligned words only.
#[repr(align(4))]
pub(super) struct Words<const N: usize>(pub [u8; N]);

type Buffer = Words<{ (1 + 2 * size_of::<Block>() + CHECK).next_multiple_of(WIDEST) }>;

fn record_len<F: NorFlash>(changes: u8) -> usize {
    (1 + 2 * usize::from(changes) + CHECK).next_multiple_of(F::WRITE_SIZE.max(4))
}

pub(super) fn is_blank(flash: &mut impl NorFlash, mut range: Range<u32>) -> bool {
    let mut words = Words([0; WIDEST]);
    while !range.is_empty() {
        let bytes = &mut words.0[..range.len().min(WIDEST)];
        if flash.read(range.start, bytes).is_err() || bytes.iter().any(|&byte| byte != BLANK) {
            return false;
        }
        range.start += bytes.len() as u32;
    }
    true
}

/// The pairs of the record at the start of `room`, and its length.
fn read<'b, F: NorFlash>(
    flash: &mut F,
    room: &Range<u32>,
    Words(buffer): &'b mut Buffer,
) -> Option<(&'b [[u8; 2]], u32)> {
    flash.read(room.start, buffer.get_mut(..4).filter(|_| room.len() >= 4)?).ok()?;
    let changes = buffer[0];
    let record = buffer.get_mut(..record_len::<F>(changes)).filter(|it| it.len() <= room.len())?;
    flash.read(room.start, record).ok()?;
    let (checked, check) = record.split_last_chunk::<CHECK>()?;
    let pairs = checked[1..].as_chunks().0.get(..changes.into())?;
    (Digest::of_bytes(checked).bits().to_le_bytes() == *check)
        .then_some((pairs, record.len() as u32))
}

pub(super) struct Journal {
    block: Block,
    /// Where further records go.
    room: Range<u32>,
}

impl Journal {
    /// A journal in `room`, which is erased.
    pub fn new(room: Range<u32>) -> Self {
        Self { block: [0; _], room }
    }

    /// The journal in `area`, and whether it has any record. After a torn one it takes no more.
    pub fn open(flash: &mut impl NorFlash, area: Range<u32>) -> (Self, bool) {
        let (mut journal, mut buffer) = (Self::new(area.clone()), Words([0; _]));
        while let Some((pairs, length)) = read(flash, &journal.room, &mut buffer) {
            for &[index, byte] in pairs {
                if let Some(old) = journal.block.get_mut(usize::from(index)) {
                    *old = byte;
                }
            }
            journal.room.start += length;
        }
        let begun = journal.room != area;
        if !is_blank(flash, journal.room.clone()) {
            journal.room = 0..0;
        }
        (journal, begun)
    }

    pub fn block(&self) -> &Block {
        &self.block
    }

    /// Returns false if it is full, or the record does not read back.
    pub fn append<F: NorFlash>(&mut self, flash: &mut F, block: &Block) -> bool {
        let (mut buffer, mut changes): (Buffer, _) = (Words([0; _]), 0);
        let changed =
            (0..=u8::MAX).zip(block).zip(&self.block).filter(|((_, new), old)| new != old);
        for (pair, ((index, &byte), _)) in buffer.0[1..].as_chunks_mut().0.iter_mut().zip(changed) {
            (*pair, changes) = ([index, byte], changes + 1);
        }
        buffer.0[0] = changes;
        let record = &mut buffer.0[..record_len::<F>(changes)];
        let (checked, check) = record.split_at_mut(record.len() - CHECK);
        check.copy_from_slice(&Digest::of_bytes(checked).bits().to_le_bytes());
        let room = core::mem::take(&mut self.room);
        let written = record.len() <= room.len() && flash.write(room.start, record).is_ok();
        let Some((_, length)) = written.then(|| read(flash, &room, &mut buffer)).flatten() else {
            return false;
        };
        (self.block, self.room) = (*block, room.start + length..room.end);
        true
    }
}
