//! A short list in no particular order.

use core::fmt;
use core::ops::{Deref, DerefMut};
use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Only the items in use are hashed, as in a `heapless::Vec`. But this is `Copy`, so a snapshot
/// moves it as one block of words, and not item by item.
#[derive(Clone, Copy)]
pub(crate) struct List<T, const N: usize> {
    len: usize,
    items: [T; N],
}

impl<T: Copy, const N: usize> List<T, N> {
    /// Adds `item`, unless the list is full.
    #[inline]
    pub fn push(&mut self, item: T) {
        if let Some(slot) = self.items.get_mut(self.len) {
            *slot = item;
            self.len += 1;
        }
    }

    /// Visits each item once. The last item takes the place of one that is not kept.
    #[inline]
    pub fn keep(&mut self, mut keep: impl FnMut(&mut T) -> bool) {
        let mut len = self.len.min(N);
        for index in (0..len).rev() {
            if !keep(&mut self.items[index]) {
                len -= 1;
                self.items[index] = self.items[len];
            }
        }
        self.len = len;
    }
}

impl<T: Copy + Default, const N: usize> Default for List<T, N> {
    fn default() -> Self {
        Self { len: 0, items: [T::default(); N] }
    }
}

impl<T, const N: usize> Deref for List<T, N> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.items[..self.len]
    }
}

impl<T, const N: usize> DerefMut for List<T, N> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items[..self.len]
    }
}

impl<T: PartialEq, const N: usize> PartialEq for List<T, N> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl<T: Eq, const N: usize> Eq for List<T, N> {}

impl<T: fmt::Debug, const N: usize> fmt::Debug for List<T, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

impl<T: Serialize, const N: usize> Serialize for List<T, N> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        (**self).serialize(to)
    }
}

impl<'de, T: Deserialize<'de> + Copy + Default, const N: usize> Deserialize<'de> for List<T, N> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let mut list = Self::default();
        Self::deserialize_in_place(from, &mut list)?;
        Ok(list)
    }

    /// Item by item, since a Pico's stack has no room for copies of a list.
    fn deserialize_in_place<D: Deserializer<'de>>(
        from: D,
        list: &mut Self,
    ) -> Result<(), D::Error> {
        list.len = 0;
        from.deserialize_seq(list)
    }
}

impl<'de, T: Deserialize<'de> + Copy, const N: usize> Visitor<'de> for &mut List<T, N> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "at most {N} items")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while let Some(item) = items.next_element()? {
            if self.len == N {
                return Err(Error::invalid_length(N + 1, &self));
            }
            self.push(item);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reading_replaces_the_items_and_refuses_too_many() {
        let mut list: List<u8, 2> = postcard::from_bytes(&[2, 7, 8]).unwrap();
        assert_eq!(*list, [7, 8]);
        let mut shorter = postcard::Deserializer::from_bytes(&[1, 9]);
        List::deserialize_in_place(&mut shorter, &mut list).unwrap();
        assert_eq!(*list, [9]);
        assert!(postcard::from_bytes::<List<u8, 2>>(&[3, 7, 8, 9]).is_err());
    }
}
