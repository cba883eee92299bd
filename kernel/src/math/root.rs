//! The square root behind lengths and `Fx::sqrt`.

/// Rounded down. `u64::isqrt` would call the 64-bit division, which is large and slow on a board.
pub(super) const fn root(square: u64) -> u32 {
    if square == 0 {
        return 0;
    }
    let shift = square.leading_zeros() / 2;
    let scaled = square << (2 * shift);
    let (high, low) = ((scaled >> 32) as u32, scaled as u32);
    // Sixteen bits from the high half, and sixteen from one step of Newton's method, which
    // overshoots by one at most.
    let first = high.isqrt();
    let second = ((high - first * first) << 15 | low >> 17) / first;
    let guess = (first << 16).saturating_add(second) >> shift;
    if guess as u64 * guess as u64 > square { guess - 1 } else { guess }
}

#[cfg(test)]
mod tests {
    use super::root;

    #[test]
    fn it_is_exact_on_both_sides_of_a_square() {
        let edges = (0..32).flat_map(|bit| [(1 << bit) - 1, 1 << bit, (1 << bit) + 1]);
        for side in edges.chain((0..=u64::from(u32::MAX)).step_by(65_521)).chain([0xffff_ffff]) {
            for square in [(side * side).saturating_sub(1), side * side, side * (side + 2)] {
                assert_eq!(u64::from(root(square)), square.isqrt(), "{square}");
            }
        }
    }
}
