//! The items in flash: pieces of files, each labelled with where it belongs.

use super::FileKind;

/// The longest item. It takes a recording's block in one piece.
pub(super) const MAX_ITEM: usize = 320;
pub(super) const LABEL: usize = 9;

/// In the upper half of a label's first byte. Items of other versions are passed over.
const VERSION: u8 = 1;
const CAPTURE: u8 = 1;
const ENTRY_POINT: u8 = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Label {
    pub(super) number: u32,
    pub(super) kind: FileKind,
    /// Where in the file the chunk begins.
    pub(super) offset: u32,
    /// Whether the file can be read from here without what came before.
    pub(super) entry_point: bool,
}

impl Label {
    /// The label of what follows `length` bytes later.
    pub(super) fn after(self, length: usize) -> Self {
        Self { offset: self.offset.wrapping_add(length as u32), entry_point: false, ..self }
    }

    pub(super) fn encode(self) -> [u8; LABEL] {
        let capture = if self.kind == FileKind::Capture { CAPTURE } else { 0 };
        let mut bytes = [0; LABEL];
        bytes[0] = VERSION << 4 | capture | if self.entry_point { ENTRY_POINT } else { 0 };
        bytes[1..5].copy_from_slice(&self.number.to_le_bytes());
        bytes[5..].copy_from_slice(&self.offset.to_le_bytes());
        bytes
    }
}

pub(super) struct Chunk<'a> {
    pub(super) label: Label,
    pub(super) data: &'a [u8],
}

impl<'a> Chunk<'a> {
    pub(super) fn decode(item: &'a [u8]) -> Option<Self> {
        let (&flags, rest) = item.split_first().filter(|(flags, _)| *flags >> 4 == VERSION)?;
        let (number, rest) = rest.split_first_chunk()?;
        let (offset, data) = rest.split_first_chunk()?;
        let label = Label {
            number: u32::from_le_bytes(*number),
            kind: if flags & CAPTURE == 0 { FileKind::Recording } else { FileKind::Capture },
            offset: u32::from_le_bytes(*offset),
            entry_point: flags & ENTRY_POINT != 0,
        };
        Some(Self { label, data })
    }
}
