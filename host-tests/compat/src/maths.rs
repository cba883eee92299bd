//! The maths gives the bits that it gave in the release, and prints the same text.

macro_rules! results {
    ($kernel:ident, $a:expr, $b:expr) => {{
        use $kernel::math::{Angle, Fx, Vec2};
        let (a, b) = (Fx::from_bits($a), Fx::from_bits($b));
        let (vector, angle) = (Vec2::new(a, b), Angle::from_bits($a as u16));
        let numbers = [a * b, a / b, a.sqrt(), vector.length(), angle.sin(), vector.dot(vector)];
        let places = $b as usize % 20;
        let text = format!("{a} {a:?} {a:.places$} {a:+014.places$} {a:*^13} {a:<9.1} {a:12}");
        (numbers.map(Fx::bits), vector.angle().bits(), text)
    }};
}

pub fn compare() {
    let mut random = fastrand::Rng::with_seed(0);
    let mut any = || random.i32(..) >> random.u8(..32);
    let edges = [i32::MIN, i32::MIN + 1, -0x8000, -1, 0, 1, 0x8000, 0x1_8000, 0x9_ffff, i32::MAX];
    let mut pairs: Vec<_> = edges.iter().flat_map(|&a| edges.map(|b| (a, b))).collect();
    pairs.extend((-0x1_0000..0x2_0000).map(|a| (a, any())));
    pairs.extend((0..300_000).map(|_| (any(), any())));
    for &(a, b) in &pairs {
        assert_eq!(results!(released, a, b), results!(tickstep, a, b), "bits {a} and {b}");
    }
    println!("compat: the maths agrees on {} pairs", pairs.len());
}
