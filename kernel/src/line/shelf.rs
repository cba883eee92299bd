//! Records of any length in one buffer, oldest first. A new one pushes the oldest out, which to
//! the protocol is loss like any other.

use core::ops::Range;

const LENGTH_LEN: usize = 2;

pub(super) struct Shelf<B: ?Sized> {
    used: usize,
    bytes: B,
}

impl<const BYTES: usize> Shelf<[u8; BYTES]> {
    pub const EMPTY: Self = Self { used: 0, bytes: [0; BYTES] };
}

impl Shelf<[u8]> {
    pub fn is_empty(&self) -> bool {
        self.used == 0
    }

    pub fn clear(&mut self) {
        self.used = 0;
    }

    /// Where the bytes are of the record that begins at `at`.
    fn span(&self, at: usize) -> Option<Range<usize>> {
        let length = self.bytes.get(at..self.used)?.first_chunk()?;
        Some(at + LENGTH_LEN..at + LENGTH_LEN + usize::from(u16::from_le_bytes(*length)))
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u8]> {
        let spans = core::iter::successors(self.span(0), |last| self.span(last.end));
        spans.map(|span| &self.bytes[span])
    }

    /// Adds one record, made of these parts.
    pub fn push(&mut self, parts: &[&[u8]]) {
        let len: usize = parts.iter().map(|part| part.len()).sum();
        if LENGTH_LEN + len > self.bytes.len() {
            return;
        }
        while self.used + LENGTH_LEN + len > self.bytes.len()
            && let Some(oldest) = self.span(0)
        {
            self.cut(0..oldest.end);
        }
        for part in [&(len as u16).to_le_bytes()[..]].iter().chain(parts) {
            self.bytes[self.used..][..part.len()].copy_from_slice(part);
            self.used += part.len();
        }
    }

    pub fn retain(&mut self, keep: impl Fn(&[u8]) -> bool) {
        let mut at = 0;
        while let Some(span) = self.span(at) {
            if keep(&self.bytes[span.clone()]) {
                at = span.end;
            } else {
                self.cut(at..span.end);
            }
        }
    }

    /// Offers each record to `take`, until that returns which of its bytes are used up. If they
    /// reach its end, the record goes.
    pub fn consume(&mut self, mut take: impl FnMut(&mut [u8]) -> Option<Range<usize>>) {
        let mut at = 0;
        while let Some(span) = self.span(at) {
            match take(&mut self.bytes[span.clone()]) {
                None => at = span.end,
                Some(used) if used.end == span.len() => return self.cut(at..span.end),
                Some(used) => {
                    let left = (span.len() - used.len()) as u16;
                    self.bytes[at..span.start].copy_from_slice(&left.to_le_bytes());
                    return self.cut(span.start + used.start..span.start + used.end);
                }
            }
        }
    }

    #[inline(never)]
    fn cut(&mut self, range: Range<usize>) {
        self.bytes.copy_within(range.end..self.used, range.start);
        self.used -= range.len();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_oldest_make_way_and_records_shrink_in_place() {
        let shelf: &mut Shelf<[u8]> = &mut { Shelf::<[u8; 16]>::EMPTY };
        shelf.push(&[b"old"]);
        shelf.push(&[b"ab", b"cde"]);
        shelf.push(&[b"new"]);
        shelf.push(&[b"far too long for it"]);
        assert!(shelf.iter().eq([&b"abcde"[..], b"new"]));
        shelf.consume(|_| Some(1..3));
        assert!(shelf.iter().eq([b"ade", b"new"]));
        shelf.consume(|record| (record == b"new").then_some(1..3));
        assert!(shelf.iter().eq([b"ade"]));
        shelf.retain(|_| false);
        assert!(shelf.is_empty());
    }
}
