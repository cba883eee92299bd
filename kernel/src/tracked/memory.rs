//! Bytes that cannot be written without a mark.

use super::tracker::{Entry, GROUP_PAGES, Group, Ledger, PAGE, Tracker, is_current};
use crate::checksum::is_for_digest;
use core::fmt;
use core::ops::{Deref, Index, IndexMut, Range};
use core::slice::SliceIndex;
use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// `KIB` KiB of bytes that know which of their pages were written.
///
/// It reads like a `[u8]`. The only way to write is by index, as in `memory[at] = 1` or
/// `memory[from..to].fill(0)`, and that marks every page of what is indexed.
///
/// ```compile_fail
/// tickstep::tracked::Memory::<1, 1>::new().fill(0);
/// ```
pub struct Memory<const KIB: usize, const UNDO_KIB: usize> {
    bytes: Aligned<KIB>,
    ledger: Ledger,
    groups: [Group; KIB],
    ring: [[Entry; GROUP_PAGES]; UNDO_KIB],
}

#[repr(align(4))]
struct Aligned<const KIB: usize>([[u8; 1024]; KIB]);

impl<const KIB: usize, const UNDO_KIB: usize> Memory<KIB, UNDO_KIB> {
    /// All zeros.
    pub const fn new() -> Self {
        Self {
            bytes: Aligned([[0; _]; _]),
            ledger: Ledger::BLANK,
            groups: [[0; _]; _],
            ring: [[[0; _]; _]; _],
        }
    }

    #[inline]
    pub(super) fn split(&mut self) -> (Tracker<'_>, &mut [u8]) {
        let ring = self.ring.as_flattened_mut();
        (Tracker::new(&mut self.ledger, &mut self.groups, ring), self.bytes.0.as_flattened_mut())
    }

    /// Most writes are short, and to a page that this frame has marked already.
    #[inline]
    fn mark(&mut self, range: Range<usize>) {
        let page = range.start / PAGE;
        let is_marked = |group| !is_current(group, page % GROUP_PAGES);
        if range.end > (page + 1) * PAGE
            || !self.groups.get(page / GROUP_PAGES).is_some_and(is_marked)
        {
            let (mut tracker, bytes) = self.split();
            tracker.mark(bytes, range);
        }
    }
}

impl<const KIB: usize, const UNDO_KIB: usize> Default for Memory<KIB, UNDO_KIB> {
    fn default() -> Self {
        Self::new()
    }
}

impl<const KIB: usize, const UNDO_KIB: usize> Deref for Memory<KIB, UNDO_KIB> {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        self.bytes.0.as_flattened()
    }
}

impl<I: SliceIndex<[u8]>, const KIB: usize, const UNDO_KIB: usize> Index<I>
    for Memory<KIB, UNDO_KIB>
{
    type Output = I::Output;

    #[inline]
    fn index(&self, index: I) -> &I::Output {
        &(**self)[index]
    }
}

impl<I: SliceIndex<[u8]> + Clone, const KIB: usize, const UNDO_KIB: usize> IndexMut<I>
    for Memory<KIB, UNDO_KIB>
{
    #[inline]
    fn index_mut(&mut self, index: I) -> &mut I::Output {
        // By its address, which serves every kind of index.
        let part = &self[index.clone()];
        let start = core::ptr::from_ref(part).addr() - self.as_ptr().addr();
        self.mark(start..start + size_of_val(part));
        &mut self.bytes.0.as_flattened_mut()[index]
    }
}

/// A copy has nothing to undo. `clone_from` works in place.
impl<const KIB: usize, const UNDO_KIB: usize> Clone for Memory<KIB, UNDO_KIB> {
    fn clone(&self) -> Self {
        let (ledger, ring) = (self.ledger.for_copy(), [[[0; _]; _]; _]);
        Self { bytes: Aligned(self.bytes.0), ledger, groups: self.groups, ring }
    }

    fn clone_from(&mut self, other: &Self) {
        self.bytes.0.copy_from_slice(&other.bytes.0);
        self.groups.copy_from_slice(&other.groups);
        self.ledger = other.ledger.for_copy();
    }
}

impl<const KIB: usize, const UNDO_KIB: usize> PartialEq for Memory<KIB, UNDO_KIB> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl<const KIB: usize, const UNDO_KIB: usize> Eq for Memory<KIB, UNDO_KIB> {}

impl<const KIB: usize, const UNDO_KIB: usize> fmt::Debug for Memory<KIB, UNDO_KIB> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

/// Gives a checksum the digest of `memory`, and any other serialiser its bytes.
#[inline]
pub fn serialize<S: Serializer>(ledger: &Ledger, memory: &[u8], to: S) -> Result<S::Ok, S::Error> {
    if is_for_digest::<S>() {
        to.serialize_u32(ledger.digest(memory).bits())
    } else {
        to.serialize_bytes(memory)
    }
}

impl<const KIB: usize, const UNDO_KIB: usize> Serialize for Memory<KIB, UNDO_KIB> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        serialize(&self.ledger, self, to)
    }
}

impl<'de, const KIB: usize, const UNDO_KIB: usize> Deserialize<'de> for Memory<KIB, UNDO_KIB> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let mut memory = Self::new();
        Self::deserialize_in_place(from, &mut memory)?;
        Ok(memory)
    }

    fn deserialize_in_place<D: Deserializer<'de>>(
        from: D,
        place: &mut Self,
    ) -> Result<(), D::Error> {
        from.deserialize_bytes(Filling(place))
    }
}

struct Filling<'m, const KIB: usize, const UNDO_KIB: usize>(&'m mut Memory<KIB, UNDO_KIB>);

impl<'de, const KIB: usize, const UNDO_KIB: usize> Visitor<'de> for Filling<'_, KIB, UNDO_KIB> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} bytes", self.0.len())
    }

    fn visit_bytes<E: Error>(self, new: &[u8]) -> Result<(), E> {
        if new.len() != self.0.len() {
            return Err(E::invalid_length(new.len(), &self));
        }
        let (mut tracker, bytes) = self.0.split();
        tracker.overwrite(bytes, new);
        Ok(())
    }

    /// Text formats write bytes as a list of numbers.
    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        for index in 0..self.0.len() {
            let byte = items.next_element()?.ok_or_else(|| Error::invalid_length(index, &self))?;
            if self.0[index] != byte {
                self.0[index] = byte;
            }
        }
        Ok(())
    }
}
