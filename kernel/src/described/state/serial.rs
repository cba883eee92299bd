//! A described state for serde: the saved bytes, then those of the other parts that its game has.

use super::Described;
use crate::array::Bytes;
use crate::described::Machine;
use crate::described::parts::Parts;
use crate::tracked::{self, Ledger};
use core::fmt;
use serde::de::{self, DeserializeSeed, SeqAccess, Visitor};
use serde::ser::{self, SerializeStruct};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

const NAME: &str = "Described";

fn field_names(arrivals: &[u8], memory: &[u8]) -> &'static [&'static str] {
    match (arrivals.is_empty(), memory.is_empty()) {
        (true, true) => &["saved"],
        (false, true) => &["saved", "messages"],
        (true, false) => &["saved", "memory"],
        (false, false) => &["saved", "messages", "memory"],
    }
}

enum Part<'b> {
    Plain(&'b [u8]),
    Tracked(&'b Ledger, &'b [u8]),
}

impl Serialize for Part<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::Plain(bytes) => to.serialize_bytes(bytes),
            Self::Tracked(ledger, memory) => tracked::serialize(ledger, memory, to),
        }
    }
}

impl<M: Machine, B: AsRef<[u8]> + AsMut<[u8]>> Serialize for Described<M, B> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let saved = self.saved().ok_or_else(|| ser::Error::custom("the machine did not save"))?;
        let (arrivals, memory) = (self.arrivals(), self.memory());
        let parts = [
            Some(Part::Plain(saved)),
            (!arrivals.is_empty()).then_some(Part::Plain(arrivals)),
            (!memory.is_empty()).then_some(Part::Tracked(&self.ledger, memory)),
        ];
        let names = field_names(arrivals, memory);
        let mut fields = to.serialize_struct(NAME, names.len())?;
        for (name, part) in names.iter().zip(parts.iter().flatten()) {
            fields.serialize_field(name, part)?;
        }
        fields.end()
    }
}

impl<'de, M, B> Deserialize<'de> for Described<M, B> {
    fn deserialize<D: Deserializer<'de>>(_: D) -> Result<Self, D::Error> {
        Err(de::Error::custom("make a described state with `Described::new`, and `restore` it"))
    }
}

/// Fills the parts, and gives the length of the saved one.
pub(super) fn fill<'de, D: Deserializer<'de>>(
    parts: Parts<'_>,
    from: D,
) -> Result<usize, D::Error> {
    from.deserialize_struct(NAME, field_names(parts.arrivals, parts.memory), parts)
}

impl<'de> Visitor<'de> for Parts<'_> {
    type Value = usize;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a described state")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<usize, A::Error> {
        let missing = || de::Error::custom("a part of the state is missing");
        let len = fields.next_element_seed(UpTo(self.saved))?.ok_or_else(missing)?;
        for part in [self.arrivals, self.memory].into_iter().filter(|part| !part.is_empty()) {
            fields.next_element_seed(Exactly(part))?.ok_or_else(missing)?;
        }
        Ok(len)
    }
}

struct Exactly<'b>(&'b mut [u8]);

impl<'de> DeserializeSeed<'de> for Exactly<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        from.deserialize_bytes(Bytes(self.0))
    }
}

/// Takes as many bytes as fit, and gives their number.
struct UpTo<'b>(&'b mut [u8]);

impl<'de> DeserializeSeed<'de> for UpTo<'_> {
    type Value = usize;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<usize, D::Error> {
        from.deserialize_bytes(self)
    }
}

impl Visitor<'_> for UpTo<'_> {
    type Value = usize;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "up to {} bytes", self.0.len())
    }

    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<usize, E> {
        if bytes.len() > self.0.len() {
            return Err(E::invalid_length(bytes.len(), &self));
        }
        self.0[..bytes.len()].copy_from_slice(bytes);
        Ok(bytes.len())
    }
}
