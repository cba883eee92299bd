//! Items that wait in RAM to be programmed, each after two bytes of length.

use super::chunk::{LABEL, Label, MAX_ITEM};

const LENGTH: usize = 2;
const MIN_BUFFER: usize = 512;

pub(super) struct Backlog<'a> {
    buffer: &'a mut [u8],
    used: usize,
    /// Where the last item begins, and the label of a byte that would continue it.
    last: Option<(usize, Label)>,
}

impl<'a> Backlog<'a> {
    pub(super) fn new(buffer: &'a mut [u8]) -> Option<Self> {
        (buffer.len() >= MIN_BUFFER).then_some(Self { buffer, used: 0, last: None })
    }

    /// Takes as many of `bytes` as fit one item, and returns how many: none only when it is full.
    pub(super) fn append(&mut self, label: Label, bytes: &[u8]) -> usize {
        let start = match self.last {
            Some((start, next)) if next == label && self.used - start < LENGTH + MAX_ITEM => start,
            _ if self.buffer.len() - self.used <= LENGTH + LABEL => return 0,
            _ => {
                let start = self.used;
                self.used += LENGTH + LABEL;
                self.buffer[start + LENGTH..self.used].copy_from_slice(&label.encode());
                start
            }
        };
        let limit = self.buffer.len().min(start + LENGTH + MAX_ITEM);
        let taken = bytes.len().min(limit - self.used);
        self.buffer[self.used..][..taken].copy_from_slice(&bytes[..taken]);
        self.used += taken;
        let length = (self.used - start - LENGTH) as u16;
        self.buffer[start..][..LENGTH].copy_from_slice(&length.to_le_bytes());
        self.last = Some((start, label.after(taken)));
        taken
    }

    pub(super) fn first(&self) -> Option<&[u8]> {
        let (length, rest) = self.buffer[..self.used].split_first_chunk()?;
        rest.get(..u16::from_le_bytes(*length).into())
    }

    pub(super) fn remove_first(&mut self) {
        let removed = self.first().map_or(0, |item| LENGTH + item.len());
        self.buffer.copy_within(removed..self.used, 0);
        self.used -= removed;
        self.last = self.last.and_then(|(start, next)| Some((start.checked_sub(removed)?, next)));
    }
}
