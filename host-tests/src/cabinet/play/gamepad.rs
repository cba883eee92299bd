//! A gamepad's sticks, whose tremble must not become input.

use gilrs::Axis as Stick;
use tickstep_cabinet::desktop::{Calibration, Quantiser};
use tickstep_hal::{Button, Controls};

const STICKS: [Stick; 4] =
    [Stick::LeftStickX, Stick::LeftStickY, Stick::RightStickX, Stick::RightStickY];
/// The left stick beyond this, of 127, counts as a direction as well.
const DIRECTION: i8 = 63;

#[derive(Default)]
pub(super) struct Sticks([Quantiser; STICKS.len()]);

impl Sticks {
    /// Adds the sticks to `controls`. Each `value` is from -1 to 1.
    pub fn add_to(&mut self, mut controls: Controls, value: impl Fn(Stick) -> f32) -> Controls {
        for ((axis, quantiser), stick) in controls.axes.iter_mut().zip(&mut self.0).zip(STICKS) {
            let reading = 2048.0 + 2047.0 * value(stick);
            *axis = quantiser.follow(reading as u16, Calibration::CENTRED);
        }
        let [x, y, ..] = controls.axes.map(i8::from);
        let ways = [(Button::Right, x), (Button::Left, -x), (Button::Up, y), (Button::Down, -y)];
        let pushed = ways.into_iter().filter(|(_, far)| *far > DIRECTION);
        pushed.map(|(button, _)| button).fold(controls, Controls::with)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stick_adds_axes_and_a_direction_to_the_keys() {
        let value = |stick| if stick == Stick::LeftStickX { -1.0 } else { 0.03 };
        let both = Sticks::default().add_to(Controls::NONE.with(Button::Up), value);
        assert_eq!(both.bits(), Controls::NONE.with(Button::Up).with(Button::Left).bits());
        assert_eq!(both.axes.map(i8::from), [-127, 0, 0, 0]);
    }

    #[test]
    fn a_tremble_changes_nothing_wherever_the_stick_is_held() {
        for hundredths in -100_i8..=100 {
            let (mut sticks, place) = (Sticks::default(), f32::from(hundredths) / 100.0);
            let seen = [0.0, 0.02, -0.02, 0.01]
                .map(|tremble| sticks.add_to(Controls::NONE, |_| place + tremble));
            assert_eq!(seen, [seen[0]; 4]);
        }
    }
}
