//! Prints a number of 1/65,536ths without floats.

use core::fmt::{self, Alignment, Formatter, Write};

const ONE: u64 = 1 << 16;
/// With this many places every value is exact.
const EXACT_PLACES: usize = 16;

/// `part` / 65,536 in units of the last of so many places. Halves go to the even one.
fn rounded(whole: u32, part: u32, places: usize) -> u64 {
    // Ten is five times two, and taking the twos from the divisor keeps this within 64 bits.
    let (scaled, divisor) = (u64::from(part) * 5_u64.pow(places as u32), ONE >> places);
    let (floor, rest) = (scaled / divisor, scaled % divisor);
    let last_digit = if places == 0 { whole.into() } else { floor };
    floor + u64::from(2 * rest + last_digit % 2 > divisor)
}

/// The fewest places that come within a quarter of a step, so that neighbours print apart.
fn fewest_places(part: u32) -> usize {
    let near = |&places: &usize| {
        let unit = 10_u64.pow(places as u32);
        4 * (rounded(0, part, places) * ONE).abs_diff(u64::from(part) * unit) < unit
    };
    (0..6).find(near).unwrap_or(6)
}

/// Obeys the formatter as a float does.
pub(super) fn write(bits: i32, f: &mut Formatter<'_>) -> fmt::Result {
    let (whole, part) = (bits.unsigned_abs() >> 16, bits.unsigned_abs() & 0xffff);
    let wanted = f.precision().unwrap_or_else(|| fewest_places(part));
    let places = wanted.min(EXACT_PLACES);
    let (unit, fraction) = (10_u64.pow(places as u32), rounded(whole, part, places));
    let (whole, fraction) = (whole + (fraction / unit) as u32, fraction % unit);

    let plus = if f.sign_plus() { "+" } else { "" };
    let sign = if bits < 0 { "-" } else { plus };
    let digits = whole.checked_ilog10().unwrap_or(0) as usize + 1;
    let length = sign.len() + digits + usize::from(wanted > 0) + wanted;
    let spare = f.width().unwrap_or(0).saturating_sub(length);
    let (before, zeros) = match f.align() {
        _ if f.sign_aware_zero_pad() => (0, spare),
        Some(Alignment::Left) => (0, 0),
        Some(Alignment::Center) => (spare / 2, 0),
        Some(Alignment::Right) | None => (spare, 0),
    };

    repeat(f, f.fill(), before)?;
    f.write_str(sign)?;
    repeat(f, '0', zeros)?;
    write!(f, "{whole}")?;
    if wanted > 0 {
        write!(f, ".{fraction:0places$}")?;
        repeat(f, '0', wanted - places)?;
    }
    repeat(f, f.fill(), spare - before - zeros)
}

fn repeat(f: &mut Formatter<'_>, letter: char, count: usize) -> fmt::Result {
    (0..count).try_for_each(|_| f.write_char(letter))
}
