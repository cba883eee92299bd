//! Finds what is missing from files, by the labels of the chunks that are left.

use super::FileKind;
use super::chunk::Chunk;

/// Bytes of a file that were programmed, and can no longer be read: the flash is damaged there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Gap {
    /// The file's number.
    pub number: u32,
    /// What the file is.
    pub kind: FileKind,
    /// The first lost byte, counted from the beginning of the file as it was written.
    pub offset: u32,
    /// How many are lost.
    pub length: u32,
}

/// Is shown every chunk, from the oldest on.
pub(super) struct Finder {
    /// For each kind, the file that was last seen and the offset that should follow.
    expected: [Option<(u32, u32)>; 2],
    /// Files from this number up cannot have lost their beginning to an erase.
    whole_from: u32,
}

impl Finder {
    pub(super) fn new(may_have_wrapped: bool) -> Self {
        Self { expected: [None; 2], whole_from: if may_have_wrapped { u32::MAX } else { 0 } }
    }

    pub(super) fn gap_before(&mut self, chunk: &Chunk<'_>) -> Option<Gap> {
        let label = chunk.label;
        let next = (label.number, label.after(chunk.data.len()).offset);
        let offset = match self.expected[label.kind as usize].replace(next) {
            Some((number, offset)) if number == label.number => offset,
            _ if label.number >= self.whole_from => 0,
            _ => label.offset,
        };
        self.whole_from = self.whole_from.min(label.number.saturating_add(1));
        let length = label.offset.saturating_sub(offset);
        (length > 0).then_some(Gap { number: label.number, kind: label.kind, offset, length })
    }
}
