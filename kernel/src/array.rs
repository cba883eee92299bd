//! Arrays of any length in a game's state.

use core::any::Any;
use core::fmt;
use core::ops::{Deref, DerefMut};
use serde::de::{DeserializeSeed, Error, SeqAccess, Visitor};
use serde::ser::SerializeTuple;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// An array for a game's state, where serde supports none longer than 32.
///
/// [`Game::restore`](crate::Game::restore) fills it in place, with no copy on the stack, so long
/// as only structs and arrays enclose it. `clone_from` works in place too, but a derived `Clone`
/// does not call it: a large state overrides [`Game::copy_from`](crate::Game::copy_from).
///
/// An `Array` of `u8` serialises as bytes, which are hashed four at a time; any other as a tuple.
/// A Cortex-M0 hashes bytes three times as fast where they are aligned to four.
/// A `heapless::Vec` needs no wrapper, but is restored by way of the stack.
///
/// ```
/// use tickstep::Array;
///
/// #[derive(Clone, serde::Serialize, serde::Deserialize)]
/// struct Console {
///     ram: Array<u8, 4096>,
///     palette: Array<u16, 256>,
/// }
///
/// let mut console = Console { ram: Array([0; 4096]), palette: Array([0; 256]) };
/// console.ram[0x200] = 0xea;
/// ```
#[derive(Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Array<T, const N: usize>(pub [T; N]);

impl<T: Clone, const N: usize> Clone for Array<T, N> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    fn clone_from(&mut self, other: &Self) {
        self.0.clone_from_slice(&other.0);
    }
}

impl<T: Default, const N: usize> Default for Array<T, N> {
    fn default() -> Self {
        Self(core::array::from_fn(|_| T::default()))
    }
}

impl<T, const N: usize> Deref for Array<T, N> {
    type Target = [T; N];

    fn deref(&self) -> &[T; N] {
        &self.0
    }
}

impl<T, const N: usize> DerefMut for Array<T, N> {
    fn deref_mut(&mut self) -> &mut [T; N] {
        &mut self.0
    }
}

// The downcasts below stand in for specialisation on `u8`; the compiler resolves them.
impl<T: Serialize + 'static, const N: usize> Serialize for Array<T, N> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        if let Some(bytes) = <dyn Any>::downcast_ref::<[u8; N]>(&self.0) {
            return to.serialize_bytes(bytes);
        }
        let mut tuple = to.serialize_tuple(N)?;
        for item in &self.0 {
            tuple.serialize_element(item)?;
        }
        tuple.end()
    }
}

impl<'de, T: Deserialize<'de> + Default + 'static, const N: usize> Deserialize<'de>
    for Array<T, N>
{
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let mut array = Self::default();
        Self::deserialize_in_place(from, &mut array)?;
        Ok(array)
    }

    fn deserialize_in_place<D: Deserializer<'de>>(
        from: D,
        place: &mut Self,
    ) -> Result<(), D::Error> {
        match <dyn Any>::downcast_mut::<[u8; N]>(&mut place.0) {
            Some(bytes) => from.deserialize_bytes(Bytes(bytes)),
            None => from.deserialize_tuple(N, Items(&mut place.0)),
        }
    }
}

struct Items<'a, T>(&'a mut [T]);

impl<'de, T: Deserialize<'de>> Visitor<'de> for Items<'_, T> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "an array of length {}", self.0.len())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        for index in 0..self.0.len() {
            if items.next_element_seed(InPlace(&mut self.0[index]))?.is_none() {
                return Err(Error::invalid_length(index, &self));
            }
        }
        Ok(())
    }
}

pub(crate) struct Bytes<'a>(pub &'a mut [u8]);

impl<'de> Visitor<'de> for Bytes<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} bytes", self.0.len())
    }

    fn visit_bytes<E: Error>(self, bytes: &[u8]) -> Result<(), E> {
        if bytes.len() != self.0.len() {
            return Err(E::invalid_length(bytes.len(), &self));
        }
        self.0.copy_from_slice(bytes);
        Ok(())
    }

    /// Text formats write bytes as a list of numbers.
    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<(), A::Error> {
        Items(self.0).visit_seq(items)
    }
}

struct InPlace<'a, T>(&'a mut T);

impl<'de, T: Deserialize<'de>> DeserializeSeed<'de> for InPlace<'_, T> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        T::deserialize_in_place(from, self.0)
    }
}
