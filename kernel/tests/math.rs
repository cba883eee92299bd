//! The stated error bounds, against `f64` and wide integers, and results that must never change.

use serde_test::Token;
use std::f64::consts::TAU;
use tickstep::math::{Angle, Axis, Fx, Rng, Vec2, WideFx};
use tickstep::{Checksum, Digest, Input};

const STEPS: f64 = 65_536.0;

/// All pairs of awkward values, then random ones of every magnitude.
fn pairs() -> impl Iterator<Item = (Fx, Fx)> {
    const EDGES: [i32; 9] = [0, 1, -1, 65_535, 65_536, -65_536, i32::MAX, -i32::MAX, i32::MIN];
    let mut rng = Rng::new(3);
    let mut random = move || rng.next_u32() as i32 >> rng.below(32);
    let edges = EDGES.into_iter().flat_map(|a| EDGES.map(|b| (a, b)));
    edges
        .chain((0..200_000).map(move |_| (random(), random())))
        .map(|(a, b)| (Fx::from_bits(a), Fx::from_bits(b)))
}

fn angles() -> impl Iterator<Item = Angle> {
    (0..=u16::MAX).map(Angle::from_bits)
}

fn steps(value: Fx) -> f64 {
    value.bits().into()
}

fn radians(angle: Angle) -> f64 {
    f64::from(angle.bits()) / STEPS * TAU
}

fn saturated(bits: i64) -> Fx {
    Fx::from_bits(bits.clamp(i32::MIN.into(), i32::MAX.into()) as i32)
}

#[test]
fn arithmetic_rounds_toward_zero_and_saturates() {
    for (a, b) in pairs() {
        let (x, y) = (i64::from(a.bits()), i64::from(b.bits()));
        assert_eq!((a + b, a - b), (saturated(x + y), saturated(x - y)));
        assert_eq!((-a, a.abs()), (saturated(-x), saturated(x.abs())));
        assert_eq!((a * b, a * b.bits()), (saturated(x * y / 65_536), saturated(x * y)));
        if y != 0 {
            assert_eq!((a / b, a / b.bits()), (saturated((x << 16) / y), saturated(x / y)));
        }
        assert_eq!(f64::from(a.round()), (steps(a) / STEPS).round());
        assert_eq!(f64::from(a.floor()), (steps(a) / STEPS).floor());
    }
}

#[test]
fn dividing_by_zero_saturates() {
    for (bits, expected) in [(1, Fx::MAX), (-1, Fx::MIN), (0, Fx::ZERO)] {
        assert_eq!(Fx::from_bits(bits) / Fx::ZERO, expected);
        assert_eq!(Fx::from_bits(bits) / 0, expected);
    }
}

#[test]
fn mirrored_motion_stays_mirrored_and_stops() {
    let speed = Vec2::from_angle(Angle::from_degrees(33)).x * 7;
    let (mut right, mut left) = (speed, -speed);
    for _ in 0..200 {
        right *= Fx::from_ratio(9, 10);
        left *= Fx::from_ratio(9, 10);
        assert_eq!(left, -right);
    }
    assert_eq!(left, Fx::ZERO);
}

#[test]
fn roots_and_lengths_round_down() {
    for (x, y) in pairs() {
        let root = (steps(x).max(0.0) * STEPS).sqrt();
        assert_eq!(steps(x.sqrt()), root.floor());
        let square = |part: Fx| u64::from(part.bits().unsigned_abs()).pow(2);
        assert_eq!(Vec2::new(x, y).length(), saturated((square(x) + square(y)).isqrt() as i64));
    }
}

#[test]
fn every_sine_and_cosine_is_within_a_step_and_symmetric() {
    for angle in angles() {
        assert!((steps(angle.sin()) - radians(angle).sin() * STEPS).abs() < 1.0, "{angle:?}");
        assert!((steps(angle.cos()) - radians(angle).cos() * STEPS).abs() < 1.0, "{angle:?}");
        let Vec2 { x, y } = Vec2::from_angle(angle);
        assert_eq!(Vec2::from_angle(-angle), Vec2::new(x, -y));
        assert_eq!(Vec2::from_angle(Angle::HALF - angle), Vec2::new(-x, y));
    }
    assert_eq!(Vec2::from_angle(Angle::QUARTER), Vec2::from_ints(0, 1));
}

#[test]
fn atan2_is_within_its_bound_and_symmetric() {
    // A slope is rounded down to 16 bits, so the worst ones are at either end of such a step.
    let ends = (0..=65_536).flat_map(|step| [step << 14, (step << 14) - 1]);
    let every_slope = ends.map(|bits| (Fx::from_bits(bits), Fx::from_bits(1 << 30)));
    for (y, x) in pairs().chain(every_slope).chain([(Fx::from_int(284), Fx::from_int(273))]) {
        let angle = Angle::atan2(y, x);
        let error = (radians(angle) - steps(y).atan2(steps(x))).rem_euclid(TAU);
        assert!(error.min(TAU - error) < 1.1 * TAU / STEPS, "{y} / {x}");
        if x != Fx::MIN && x != Fx::ZERO {
            assert_eq!(Angle::atan2(y, -x), Angle::HALF - angle);
        }
    }
    for (x, y, degrees) in [(0, 0, 0), (3, 0, 0), (3, 3, 45), (0, -3, 270), (-3, -3, -135)] {
        assert_eq!(Vec2::from_ints(x, y).angle(), Angle::from_degrees(degrees));
    }
}

#[test]
fn vector_products_keep_their_bounds() {
    for ((x, y), angle) in pairs().zip(angles()) {
        let vector = Vec2::new(x, y) / Fx::from_int(4);
        let (x, y, (sin, cos)) = (steps(vector.x), steps(vector.y), radians(angle).sin_cos());
        let (turned, bound) = (vector.rotated(angle), 2.0 + (x.abs() + y.abs()) / STEPS);
        assert!((steps(turned.x) - (x * cos - y * sin)).abs() < bound);
        assert!((steps(turned.y) - (x * sin + y * cos)).abs() < bound);
        let unit = Vec2::from_angle(angle);
        let dot = (x * steps(unit.x) + y * steps(unit.y)) / STEPS;
        assert!((steps(vector.dot(unit)) - dot).abs() < 2.0);
    }
}

/// Pairs of vectors, whose parts have every magnitude.
fn vector_pairs() -> impl Iterator<Item = (Vec2, Vec2)> {
    let vectors = || pairs().map(|(x, y)| Vec2::new(x, y));
    let edges = vectors().take(81).flat_map(move |a| vectors().take(81).map(move |b| (a, b)));
    edges.chain(vectors().zip(vectors().skip(1)).take(50_000))
}

#[test]
fn wide_products_and_distance_tests_are_exact() {
    let wide = |bits: i128| WideFx::from_bits(bits.min(i64::MAX.into()) as i64);
    for (a, b) in vector_pairs() {
        let [ax, ay, bx, by] = [a.x, a.y, b.x, b.y].map(|part| i128::from(part.bits()));
        assert_eq!(
            (a.wide_dot(b), a.wide_cross(b)),
            (wide(ax * bx + ay * by), wide(ax * by - ay * bx))
        );
        assert_eq!((a.x.wide_mul(b.x).to_fx(), WideFx::from(a.x).to_fx()), (a.x * b.x, a.x));
        assert_eq!(a.length_squared().sqrt(), a.length());
        let square = (ax - bx).pow(2) + (ay - by).pow(2);
        let distance = a.distance(b);
        assert_eq!(distance, saturated(square.isqrt() as i64));
        for radius in [distance, distance + Fx::from_bits(1), b.x] {
            let reach = i128::from(radius.bits());
            assert_eq!(a.is_within(b, radius), reach >= 0 && square <= reach * reach);
        }
        let quotient = (ax * ay).checked_div(bx).unwrap_or((ax * ay).signum() << 40);
        assert_eq!(a.x.mul_div(a.y, b.x), saturated(quotient as i64));
    }
    assert!(!Vec2::ZERO.is_within(Vec2::from_ints(5000, 0), Fx::from_int(190)));
}

#[test]
fn a_vector_of_any_size_takes_any_length() {
    for (vector, Vec2 { x: length, .. }) in vector_pairs() {
        let own = steps(vector.x).hypot(steps(vector.y)).max(1.0);
        for (result, length) in
            [(vector.with_length(length), length), (vector.normalized(), Fx::ONE)]
        {
            let bound = 2.0 + steps(length).abs() / STEPS / 8192.0;
            assert!((steps(result.x) - steps(vector.x) / own * steps(length)).abs() < bound);
            assert!((steps(result.y) - steps(vector.y) / own * steps(length)).abs() < bound);
        }
        if vector.x != Fx::MIN && vector.y != Fx::MIN {
            assert_eq!((-vector).normalized(), -vector.normalized());
        }
    }
    let (at, int) = (Vec2::from_ints, Fx::from_int);
    assert_eq!(
        [10, 5, 4, -1].map(|most| at(0, -5).limited(int(most))),
        [-5, -5, -4, 0].map(|y| at(0, y))
    );
    let steps = [-1, 5, 10, 11].map(|step| at(1, 1).toward(at(7, 9), int(step)));
    assert_eq!(steps, [at(1, 1), at(4, 5), at(7, 9), at(7, 9)]);
}

#[test]
fn interpolation_meets_both_ends_and_never_overshoots() {
    for (Vec2 { x: from, y: goal }, Vec2 { x: part, .. }) in vector_pairs() {
        assert_eq!([Fx::ZERO, Fx::ONE].map(|part| from.lerp(goal, part)), [from, goal]);
        let ideal = steps(from) + (steps(goal) - steps(from)) * steps(part) / STEPS;
        let ideal = ideal.clamp(steps(Fx::MIN), steps(Fx::MAX));
        assert!((steps(from.lerp(goal, part)) - ideal).abs() < 1.0);
        let most = steps(part).max(0.0);
        let moved = steps(from) + (steps(goal) - steps(from)).clamp(-most, most);
        assert_eq!(steps(from.toward(goal, part)), moved);
    }
    let (degrees, half) = (Angle::from_degrees, Fx::from_ratio(1, 2));
    assert_eq!(degrees(315).lerp(degrees(135), half), degrees(225));
    assert_eq!(degrees(315).lerp(degrees(45), half), Angle::ZERO);
    let turned = [45, 90, 270].map(|step| degrees(45).toward(degrees(315), degrees(step)));
    assert_eq!(turned, [0, 315, 315].map(degrees));
    assert_eq!(Vec2::ZERO.lerp(Vec2::from_ints(4, -2), half), Vec2::from_ints(2, -1));
}

#[test]
fn numbers_print_as_decimals_and_serialise_under_their_name() {
    assert_eq!(format!("{} {:?}", Fx::from_ratio(-5, 2), Fx::from_ratio(1, 10)), "-2.5 0.09999");
    assert_eq!(format!("{:.2}", Fx::from_ratio(2, 3)), "0.67");
    for value in (0..=65_536).map(Fx::from_bits) {
        assert_eq!((value.to_string().parse::<f64>().unwrap() * STEPS).round(), steps(value));
    }
    let tokens = [Token::NewtypeStruct { name: Fx::SERDE_NAME }, Token::I32(65_536)];
    serde_test::assert_tokens(&Fx::ONE, &tokens);
}

#[test]
fn an_axis_is_symmetric_with_an_exact_zero() {
    let axis = |offset| Axis::from_offset(offset, 100, 2000);
    for offset in 0..2100 {
        let ideal = (f64::from(offset - 100) / 1900.0).clamp(0.0, 1.0) * 127.0;
        assert!((f64::from(axis(offset).value()) - ideal).abs() <= 0.5);
        assert_eq!(axis(-offset).to_fx(), -axis(offset).to_fx());
        assert_eq!(Axis::unpack(axis(-offset).pack()), axis(-offset));
    }
    assert_eq!((axis(-100).pack(), axis(100).to_fx()), (0, Fx::ZERO));
    assert_eq!(Axis::from_offset(i32::MIN, 9, 0).to_fx(), -Fx::ONE);
    assert_eq!(Axis::unpack(0x80).value(), -127);
    assert_eq!(postcard::from_bytes(&[0x80]), Ok(Axis::new(-127)));
}

#[test]
fn the_generator_is_even_from_the_first_draw_of_consecutive_seeds() {
    let mut faces = [0; 6];
    let (mut wins, mut low) = (0, 0);
    for seed in 0..60_000 {
        let mut rng = Rng::new(seed);
        faces[rng.below(6) as usize] += 1;
        wins += i32::from(rng.chance(1, 6));
        low += i32::from(rng.fraction() < Fx::from_ratio(1, 6));
        assert_eq!(rng.below(0), 0);
    }
    for count in faces.into_iter().chain([wins, low]) {
        assert!((9600..10_400).contains(&count), "{count}");
    }
}

#[test]
fn golden_values() {
    fn chain<T: serde::Serialize>(results: impl Iterator<Item = T>) -> u32 {
        results.fold(Checksum::default(), |sum, result| sum.then(Digest::of(&result))).bits()
    }
    let mut rng = Rng::new(0x0123_4567_89ab_cdef);
    assert_eq!([(); 3].map(|()| rng.next_u32()), [0x8471_2d97, 0xf5a3_d9c8, 0x5cd0_a295]);
    let chains = [
        chain(angles().map(Vec2::from_angle)),
        chain(pairs().map(|(y, x)| Angle::atan2(y, x))),
        chain(pairs().map(|(a, b)| (a * b, a / b, a.sqrt(), Vec2::new(a, b).length()))),
        chain((-400..400).map(|n| (Angle::from_degrees(n), Axis::from_offset(n, 9, 300).to_fx()))),
        chain((0..1000).map(|n| (rng.below(n), rng.chance(n, 1000), rng.fraction()))),
    ];
    assert_eq!(chains, [0x299e_aa21, 0xf439_7c04, 0xb20e_2bd5, 0xb0fe_e37c, 0xd5ee_35c4]);
    let lengths = chain(vector_pairs().map(|(a, b)| (a.with_length(b.x), a.toward(b, b.y))));
    assert_eq!(
        (lengths, chain(vector_pairs().map(|(a, b)| a.lerp(b, b.x)))),
        (0xc460_ad7d, 0x686f_ed50)
    );
}
