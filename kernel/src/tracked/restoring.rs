//! Reads a [`Tracked`]. Unlike a derived `Deserialize`, in place it keeps what can be undone, so that
//! a drill may restore a state between a snapshot and its rollback.

use super::{Memory, Tracked, no_slots};
use serde::de::Error;
use serde::{Deserialize, Deserializer};

#[derive(Deserialize)]
#[serde(rename = "Tracked")]
struct Parts<F, M> {
    fields: F,
    memory: M,
}

/// Is read into what it borrows.
struct Place<'a, T>(&'a mut T);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Place<'_, T> {
    fn deserialize<D: Deserializer<'de>>(_: D) -> Result<Self, D::Error> {
        Err(Error::custom("a part of the state is missing"))
    }

    fn deserialize_in_place<D: Deserializer<'de>>(from: D, to: &mut Self) -> Result<(), D::Error> {
        T::deserialize_in_place(from, to.0)
    }
}

impl<'de, T: Deserialize<'de>, const KIB: usize, const UNDO_KIB: usize, const WINDOW: usize>
    Deserialize<'de> for Tracked<T, KIB, UNDO_KIB, WINDOW>
{
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let Parts { fields, memory } = Parts::<T, Memory<KIB, UNDO_KIB>>::deserialize(from)?;
        Ok(Self { fields, memory, slots: no_slots() })
    }

    fn deserialize_in_place<D: Deserializer<'de>>(from: D, to: &mut Self) -> Result<(), D::Error> {
        let mut parts = Parts { fields: Place(&mut to.fields), memory: Place(&mut to.memory) };
        Parts::deserialize_in_place(from, &mut parts)
    }
}
