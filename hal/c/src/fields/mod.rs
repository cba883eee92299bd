//! The table of a struct's fields. It saves the struct as its values alone: in the table's order,
//! each little-endian and as wide as its kind.

mod scalar;

pub use scalar::{Scalar, Value};

use crate::boundary;
use crate::growable::{Growable, Theirs};
use crate::result::*;
use core::ffi::c_char;
use core::ptr::NonNull;

/// This also ends a table that contains itself.
const MAX_DEPTH: u8 = 8;

/// How a member is saved, whatever its size in memory. A `long`, a `size_t` or an enum takes the kind
/// that holds its values on every processor.
#[repr(u32)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum tickstep_kind {
    TICKSTEP_BOOL = 1,
    TICKSTEP_U8,
    TICKSTEP_I8,
    TICKSTEP_U16,
    TICKSTEP_I16,
    TICKSTEP_U32,
    TICKSTEP_I32,
    TICKSTEP_U64,
    TICKSTEP_I64,
    TICKSTEP_F32,
    TICKSTEP_F64,
}

/// One member of a struct. Write these with `TICKSTEP_TABLE` and the macros that follow it.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct tickstep_field {
    pub struct_size: u32,
    /// A `tickstep_kind`, or 0 for a struct.
    pub kind: u32,
    /// Null ends the table.
    pub name: *const c_char,
    pub offset: usize,
    /// Of one element, in memory.
    pub size: usize,
    /// The length of an array, or 0 for a single value.
    pub rows: usize,
    /// The inner length of an array of arrays, or 0.
    pub columns: usize,
    /// The table of a struct.
    pub fields: *const tickstep_field,
}

// SAFETY: it has only numbers and pointers, and its size comes first.
unsafe impl Growable for tickstep_field {}

/// A table that has been checked, with all the tables within it.
#[derive(Clone, Copy)]
pub struct Table(NonNull<tickstep_field>);

/// A member of a checked table.
pub struct Field(tickstep_field);

/// What each element of a member is.
pub enum Shape {
    /// A number.
    Scalar(Scalar),
    /// A struct.
    Struct(Table),
}

impl Field {
    /// Its name in the struct.
    pub fn name(&self) -> &'static str {
        // SAFETY: the table outlives its game.
        unsafe { boundary::text(self.0.name) }.unwrap_or("?")
    }

    /// The lengths of its arrays, outermost first.
    pub fn lengths(&self) -> impl Iterator<Item = usize> + use<> {
        [self.0.rows, self.0.columns].into_iter().filter(|&length| length > 0)
    }

    /// What each element is.
    pub fn shape(&self) -> Shape {
        self.checked_shape().expect("the table was checked")
    }

    fn checked_shape(&self) -> Option<Shape> {
        match self.0.kind {
            0 => boundary::checked(self.0.fields).ok().map(Table).map(Shape::Struct),
            kind => Scalar::new(kind, self.0.size).map(Shape::Scalar),
        }
    }

    fn count(&self) -> Option<usize> {
        self.0.rows.max(1).checked_mul(self.0.columns.max(1))
    }

    /// Where it lies in its struct.
    fn span(&self) -> Option<core::ops::Range<usize>> {
        Some(self.0.offset..self.0.offset.checked_add(self.count()?.checked_mul(self.0.size)?)?)
    }
}

impl Table {
    /// Checks the table of a struct of `size` bytes, and also gives how many that saves as.
    pub(crate) unsafe fn check(first: *const tickstep_field, size: usize) -> Result<(Self, usize)> {
        let table = Self(boundary::checked(first)?);
        Ok((table, table.saved_size(size, MAX_DEPTH)?))
    }

    fn saved_size(self, size: usize, depth: u8) -> Result<usize> {
        let depth = depth.checked_sub(1).ok_or(TICKSTEP_ERROR_FIELD)?;
        let total = self.entries().try_fold(0_usize, |total, field| {
            let field = field?;
            field.span().filter(|span| span.end <= size).ok_or(TICKSTEP_ERROR_FIELD)?;
            let each = match field.checked_shape().ok_or(TICKSTEP_ERROR_FIELD)? {
                Shape::Scalar(scalar) => scalar.saved_size(),
                Shape::Struct(table) => table.saved_size(field.0.size, depth)?,
            };
            let all = field.count().and_then(|count| count.checked_mul(each));
            all.and_then(|all| all.checked_add(total)).ok_or(TICKSTEP_ERROR_STATE_SIZE)
        })?;
        if total == 0 { Err(TICKSTEP_ERROR_FIELD) } else { Ok(total) }
    }

    fn entries(self) -> impl Iterator<Item = Result<Field>> {
        let mut next = self.0.as_ptr().cast_const();
        core::iter::from_fn(move || {
            // SAFETY: entries follow each other up to one without a name, and outlive the game.
            let field = unsafe { Theirs::at(next) }.and_then(|theirs| theirs.read());
            next = next.wrapping_byte_add(field.map_or(0, |field| field.struct_size as usize));
            (!field.is_ok_and(|field| field.name.is_null())).then(|| field.map(Field))
        })
    }

    /// Its members, in the order in which they are saved.
    pub fn fields(self) -> impl Iterator<Item = Field> {
        self.entries().map_while(Result::ok)
    }

    /// Writes to the front of `to`, and leaves the rest there. `None` if a value does not fit its kind.
    pub(crate) fn save(self, state: &[u8], to: &mut &mut [u8]) -> Option<()> {
        self.fields().try_for_each(|field| {
            let memory = state.get(field.span()?)?;
            match field.shape() {
                Shape::Scalar(scalar) => {
                    scalar.save(memory, to.split_off_mut(..field.count()? * scalar.saved_size())?)
                }
                Shape::Struct(table) => {
                    memory.chunks_exact(field.0.size).try_for_each(|one| table.save(one, to))
                }
            }
        })
    }

    /// Reads from the front of `from`. `None` if that is too short, or a value does not fit its member.
    pub(crate) fn load(self, state: &mut [u8], from: &mut &[u8]) -> Option<()> {
        self.fields().try_for_each(|field| {
            let memory = state.get_mut(field.span()?)?;
            match field.shape() {
                Shape::Scalar(scalar) => {
                    scalar.load(memory, from.split_off(..field.count()? * scalar.saved_size())?)
                }
                Shape::Struct(table) => {
                    memory.chunks_exact_mut(field.0.size).try_for_each(|one| table.load(one, from))
                }
            }
        })
    }
}
