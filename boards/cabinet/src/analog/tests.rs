extern crate std;

use super::*;
use std::vec::Vec;
use tickstep::math::Rng;

fn value(calibration: Calibration, reading: u16) -> i8 {
    Quantiser::default().follow(reading, calibration).value()
}

#[test]
fn rest_is_zero_and_each_end_is_full_however_the_control_is_wired() {
    for (rest, positive, negative) in [(2048, 4095, 0), (1500, 300, 3900), (2000, 2300, 1750)] {
        let stick = Calibration::new(rest, 10, positive, negative).unwrap();
        assert_eq!([negative, rest, positive].map(|it| value(stick, it)), [-127, 0, 127]);
        let mut sweep: Vec<_> = (0..=HIGHEST_READING).map(|it| value(stick, it)).collect();
        sweep.dedup();
        assert_eq!(sweep.len(), 65);
        assert!(sweep.iter().map(|&it| if positive > rest { it } else { -it }).is_sorted());
    }
}

#[test]
fn a_pedal_rests_at_an_end_and_never_goes_below() {
    for (rest, down, beyond) in [(300, 3500, 0), (3800, 900, 4095)] {
        let pedal = Calibration::new(rest, 10, down, rest + 40).unwrap();
        assert_eq!([beyond, rest, down].map(|it| value(pedal, it)), [0, 0, 127]);
        assert!((55..70).contains(&value(pedal, rest.midpoint(down))));
    }
}

#[test]
fn what_is_not_a_control_s_travel_is_refused() {
    assert_eq!(Calibration::new(2000, 5, 2000, 2000), Err(Unfit::Short));
    assert_eq!(Calibration::new(2000, 5, 2400, 1900), Err(Unfit::Short));
    assert_eq!(Calibration::new(2000, 5, 4000, 3900), Err(Unfit::OneSided));
    assert_eq!(Calibration::new(2000, 400, 4000, 0), Err(Unfit::Unsteady));
}

#[test]
fn any_stored_words_are_safe_and_none_steer_nothing() {
    let rng = &mut Rng::new(1);
    for _ in 0..20_000 {
        let words = [(); 4].map(|()| (rng.below(1 << 16) >> rng.below(12)) as u16);
        let calibration = Calibration::from_words(words);
        let reading = rng.below(4096) as u16;
        assert!(value(calibration, reading) == 0 || calibration != Calibration::default());
    }
}

/// Noise may be twice what the calibration saw.
#[test]
fn noise_moves_nothing_at_rest_at_an_end_or_wherever_the_control_is_held() {
    for seed in 0..300 {
        let rng = &mut Rng::new(seed);
        let (noise, rest) = (1 + rng.below(60) as u16, 1700 + rng.below(700) as u16);
        let ends = [rest + 750 + rng.below(800) as u16, rest - 750 - rng.below(800) as u16];
        let stick = Calibration::new(rest, noise, ends[0], ends[1]).unwrap();
        let mut quantiser = Quantiser::default();
        for _ in 0..10 {
            let anywhere = ends[1] + rng.below((ends[0] - ends[1]).into()) as u16;
            let places =
                [(rest, Some(0)), (ends[0], Some(127)), (ends[1], Some(-127)), (anywhere, None)];
            let (place, wanted) = places[rng.below(4) as usize];
            let noisy = |_| place - noise + rng.below((2 * noise + 1).into()) as u16;
            let mut values: Vec<_> =
                (0..200).map(noisy).map(|it| quantiser.follow(it, stick).value()).collect();
            values.dedup();
            match wanted {
                Some(wanted) => assert_eq!(values, [wanted], "seed {seed}"),
                // The move that brought it there may count late, if it was a small one.
                None => assert!(values.len() <= 2, "seed {seed}: {values:?}"),
            }
        }
    }
}

/// The first seat's second axis, whose conversions go round these.
struct Spiky([Option<u16>; 3]);

impl Converter for Spiky {
    fn is_wired(&self, seat: usize, axis: usize) -> bool {
        (seat, axis) == (0, 1)
    }

    fn convert(&mut self, _: usize, _: usize) -> Option<u16> {
        self.0.rotate_left(1);
        self.0[0]
    }
}

#[test]
fn a_spike_or_a_failed_conversion_moves_nothing() {
    let cases = [([2048, 4095, 2050], 0), ([0, 4095, 4090], 127), ([u16::MAX; 3], 127)];
    let cases = cases.into_iter().map(|(readings, wanted)| (readings.map(Some), wanted));
    for (readings, wanted) in cases.chain([([Some(0), Some(0), None], 0)]) {
        let analog: &mut Analog<dyn Converter> = &mut Analog::new(Spiky(readings));
        analog.read(&[Calibration::CENTRED; AXES], Reach::Calibrated, Instant::default());
        let mut switches = Switches::default();
        switches.seats[0].axes = [Axis::new(5); 4];
        analog.add_to(&mut switches);
        assert_eq!(switches.seats[0].axes, [5, wanted, 5, 5].map(Axis::new));
    }
}
