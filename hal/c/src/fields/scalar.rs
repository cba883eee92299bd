//! Numbers, between their size in memory and the size of their kind.

use super::tickstep_kind::{self, *};

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Bool,
    Unsigned,
    Signed,
    Float,
}

const KINDS: [(tickstep_kind, Class, u8); 11] = [
    (TICKSTEP_BOOL, Class::Bool, 1),
    (TICKSTEP_U8, Class::Unsigned, 1),
    (TICKSTEP_I8, Class::Signed, 1),
    (TICKSTEP_U16, Class::Unsigned, 2),
    (TICKSTEP_I16, Class::Signed, 2),
    (TICKSTEP_U32, Class::Unsigned, 4),
    (TICKSTEP_I32, Class::Signed, 4),
    (TICKSTEP_U64, Class::Unsigned, 8),
    (TICKSTEP_I64, Class::Signed, 8),
    (TICKSTEP_F32, Class::Float, 4),
    (TICKSTEP_F64, Class::Float, 8),
];

/// One kind of number, of one size in memory.
#[derive(Clone, Copy)]
pub struct Scalar {
    class: Class,
    saved_size: u8,
    memory_size: u8,
}

/// A saved number, for people.
#[derive(Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Value {
    Bool(bool),
    Unsigned(u64),
    Signed(i64),
    F32(f32),
    F64(f64),
}

#[derive(Clone, Copy)]
struct Encoding {
    size: u8,
    big_endian: bool,
}

impl Scalar {
    pub(super) fn new(kind: u32, memory_size: usize) -> Option<Self> {
        let &(known, class, saved_size) = KINDS.get(kind.wrapping_sub(1) as usize)?;
        debug_assert!(known as u32 == kind);
        let possible = match class {
            Class::Float => memory_size == saved_size.into(),
            _ => matches!(memory_size, 1 | 2 | 4 | 8),
        };
        possible.then_some(Self { class, saved_size, memory_size: memory_size as u8 })
    }

    /// How many bytes one takes in a saved state.
    pub fn saved_size(self) -> usize {
        self.saved_size.into()
    }

    /// The number that was saved as these bytes.
    pub fn value(self, saved: &[u8]) -> Value {
        let bits = self.read(saved, self.saved());
        match self.class {
            Class::Bool => Value::Bool(bits != 0),
            Class::Unsigned => Value::Unsigned(bits),
            Class::Signed => Value::Signed(bits as i64),
            Class::Float if self.saved_size == 4 => Value::F32(f32::from_bits(bits as u32)),
            Class::Float => Value::F64(f64::from_bits(bits)),
        }
    }

    pub(super) fn save(self, memory: &[u8], saved: &mut [u8]) -> Option<()> {
        self.convert((memory, self.in_memory()), (saved, self.saved()))
    }

    pub(super) fn load(self, memory: &mut [u8], saved: &[u8]) -> Option<()> {
        self.convert((saved, self.saved()), (memory, self.in_memory()))
    }

    fn saved(self) -> Encoding {
        Encoding { size: self.saved_size, big_endian: false }
    }

    fn in_memory(self) -> Encoding {
        Encoding { size: self.memory_size, big_endian: cfg!(target_endian = "big") }
    }

    /// Converts a whole array. `None` if a value does not survive that.
    fn convert(
        self,
        (from, source): (&[u8], Encoding),
        (to, target): (&mut [u8], Encoding),
    ) -> Option<()> {
        let same_order = source.big_endian == target.big_endian || source.size == 1;
        if source.size == target.size && same_order && self.class != Class::Bool {
            to.copy_from_slice(from);
            return Some(());
        }
        let targets = to.chunks_exact_mut(target.size.into());
        from.chunks_exact(source.size.into()).zip(targets).try_for_each(|(from, to)| {
            let bits = self.read(from, source);
            to.copy_from_slice(&bits.to_le_bytes()[..to.len()]);
            if target.big_endian {
                to.reverse();
            }
            (self.read(to, target) == bits && (self.class != Class::Bool || bits <= 1))
                .then_some(())
        })
    }

    /// Extends the number to 64 bits.
    fn read(self, bytes: &[u8], encoding: Encoding) -> u64 {
        let push = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
        let bits = if encoding.big_endian {
            bytes.iter().fold(0, push)
        } else {
            bytes.iter().rfold(0, push)
        };
        let spare = 64 - 8 * u32::from(encoding.size);
        if self.class == Class::Signed { ((bits << spare) as i64 >> spare) as u64 } else { bits }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn saved<const N: usize>(kind: tickstep_kind, memory: &[u8]) -> Option<[u8; N]> {
        let (scalar, mut saved) = (Scalar::new(kind as u32, memory.len())?, [0; N]);
        scalar.save(memory, &mut saved)?;
        let back = &mut [0xee; 8][..memory.len()];
        scalar.load(back, &saved).unwrap();
        assert_eq!(back, memory);
        Some(saved)
    }

    #[test]
    fn the_size_in_memory_changes_nothing_that_is_saved() {
        let expected = Some([0xfe, 0xff, 0xff, 0xff]);
        assert_eq!(saved(TICKSTEP_I32, &(-2_i8).to_ne_bytes()), expected);
        assert_eq!(saved(TICKSTEP_I32, &(-2_i32).to_ne_bytes()), expected);
        assert_eq!(saved(TICKSTEP_I32, &(-2_i64).to_ne_bytes()), expected);
        assert_eq!(saved(TICKSTEP_U16, &0x8001_u64.to_ne_bytes()), Some([1, 0x80]));
    }

    #[test]
    fn a_value_that_does_not_fit_is_refused_both_ways() {
        assert_eq!(saved::<1>(TICKSTEP_I8, &128_i32.to_ne_bytes()), None);
        assert_eq!(saved::<4>(TICKSTEP_U32, &(1_u64 << 32).to_ne_bytes()), None);
        assert_eq!(saved::<1>(TICKSTEP_BOOL, &[2]), None);
        let narrow_long = Scalar::new(TICKSTEP_I64 as u32, 4).unwrap();
        assert_eq!(narrow_long.load(&mut [0; 4], &(1_i64 << 31).to_le_bytes()), None);
    }

    #[test]
    fn a_big_endian_memory_is_turned_round() {
        let (scalar, mut saved) = (Scalar::new(TICKSTEP_I16 as u32, 4).unwrap(), [0; 2]);
        let big = Encoding { size: 4, big_endian: true };
        scalar.convert((&(-259_i32).to_be_bytes(), big), (&mut saved, scalar.saved())).unwrap();
        assert_eq!(scalar.value(&saved), Value::Signed(-259));
    }
}
