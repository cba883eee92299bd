//! The window, the keyboard and the gamepads.

use super::desktop::{Shared, lock};
use anyhow::{Context, Result};
use gilrs::{Axis as Stick, Button as Pad, Gilrs};
use minifb::{Key, Scale, ScaleMode, Window, WindowOptions};
use std::sync::atomic::Ordering;
use std::thread;
use std::time::{Duration, Instant};
use tickstep::math::Axis;
use tickstep_cabinet::{Switch, Switches};
use tickstep_hal::{Button, Controls};

/// Between two looks at the gamepads and for a new picture.
const POLL: Duration = Duration::from_millis(4);
/// Keys are read only with a picture, so after this long the old one is shown again.
const KEY_POLL: Duration = Duration::from_millis(8);
/// A stick beyond this, of 1, counts as a direction as well.
const DIRECTION: f32 = 0.5;

/// Each button's key for the first seat and for the second, and its place on a gamepad.
const WIRING: [(Button, Key, Key, Pad); 11] = [
    (Button::Up, Key::Up, Key::T, Pad::DPadUp),
    (Button::Down, Key::Down, Key::G, Pad::DPadDown),
    (Button::Left, Key::Left, Key::F, Pad::DPadLeft),
    (Button::Right, Key::Right, Key::H, Pad::DPadRight),
    (Button::Attack, Key::Z, Key::Q, Pad::West),
    (Button::Special, Key::X, Key::W, Pad::North),
    (Button::Jump, Key::Space, Key::E, Pad::South),
    (Button::Guard, Key::C, Key::A, Pad::East),
    (Button::Grab, Key::V, Key::S, Pad::RightTrigger),
    (Button::Start, Key::Key1, Key::Key2, Pad::Start),
    (Button::Coin, Key::Key5, Key::Key6, Pad::Select),
];

const KEYS: &str = "arrows, Z X Space C V, 1 start, 5 coin; F2 test, 9 service, Esc quits";

/// Shows the cabinet until the window is closed or `has_ended`, and then has it switch off.
pub(super) fn show(title: &str, shared: &Shared, has_ended: impl Fn() -> bool) -> Result<()> {
    let outcome = pump(title, shared, has_ended);
    shared.closed.store(true, Ordering::Relaxed);
    outcome
}

fn pump(title: &str, shared: &Shared, has_ended: impl Fn() -> bool) -> Result<()> {
    let (width, height) = (shared.size.width as usize, shared.size.height as usize);
    let options = WindowOptions {
        resize: true,
        scale: if width <= 640 { Scale::X2 } else { Scale::X1 },
        scale_mode: ScaleMode::AspectRatioStretch,
        ..WindowOptions::default()
    };
    let mut window = Window::new(title, width, height, options)
        .context("cannot open a window; without a display, give --headless")?;
    window.set_target_fps(0);
    eprintln!("{KEYS}");
    let mut pads = Gilrs::new().inspect_err(|error| eprintln!("no gamepads: {error}")).ok();
    // On some systems the window reads it again later, so it has to be kept.
    let (mut shown, mut shown_at) = (vec![0; width * height], Instant::now());
    while window.is_open() && !window.is_key_down(Key::Escape) && !has_ended() {
        thread::sleep(POLL);
        let picture = lock(&shared.picture).take();
        if picture.is_some() || shown_at.elapsed() >= KEY_POLL {
            (shown, shown_at) = (picture.unwrap_or(shown), Instant::now());
            // minifb forbids mixing this with the `update` that takes no picture.
            window.update_with_buffer(&shown, width, height).context("cannot draw the window")?;
        }
        let mut switches = keyboard(|key| window.is_key_down(key));
        if let Some(pads) = &mut pads {
            while pads.next_event().is_some() {}
            for (seat, (_, pad)) in switches.seats.iter_mut().zip(pads.gamepads()) {
                *seat = gamepad(*seat, |button| pad.is_pressed(button), |stick| pad.value(stick));
            }
        }
        *lock(&shared.switches) = switches;
    }
    Ok(())
}

/// The direction keys also push the main stick all the way, for a game that reads only that.
fn keyboard(is_down: impl Fn(Key) -> bool) -> Switches {
    let seats = WIRING.into_iter().flat_map(|(button, first, second, _)| {
        [(first, Switch::First(button)), (second, Switch::Second(button))]
    });
    let all = seats.chain([(Key::F2, Switch::Test), (Key::Key9, Switch::Service)]);
    let mut switches: Switches = all.filter(|(key, _)| is_down(*key)).map(|(_, it)| it).collect();
    for seat in &mut switches.seats {
        let push = |less, more| axis(f32::from(seat.holds(more)) - f32::from(seat.holds(less)));
        [seat.axes[0], seat.axes[1]] =
            [push(Button::Left, Button::Right), push(Button::Down, Button::Up)];
    }
    switches
}

/// Adds a gamepad to what the keyboard holds.
fn gamepad(
    keys: Controls,
    is_down: impl Fn(Pad) -> bool,
    value: impl Fn(Stick) -> f32,
) -> Controls {
    let values =
        [Stick::LeftStickX, Stick::LeftStickY, Stick::RightStickX, Stick::RightStickY].map(value);
    let [x, y, ..] = values;
    let pushed = [(Button::Right, x), (Button::Left, -x), (Button::Up, y), (Button::Down, -y)];
    let pushed = pushed.into_iter().filter(|(_, far)| *far > DIRECTION).map(|(button, _)| button);
    let pressed = WIRING.into_iter().filter(|wire| is_down(wire.3)).map(|wire| wire.0);
    let mut controls = pushed.chain(pressed).fold(keys, Controls::with);
    for (held, value) in controls.axes.iter_mut().zip(values).filter(|(_, value)| *value != 0.0) {
        *held = axis(value);
    }
    controls
}

fn axis(value: f32) -> Axis {
    Axis::new((value * f32::from(i8::MAX)) as i8)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gamepad_adds_to_the_keyboard() {
        let keys = keyboard(|key| [Key::Up, Key::Key6].contains(&key));
        let stick = |stick| if stick == Stick::LeftStickX { -0.75 } else { 0.0 };
        let both = gamepad(keys.seats[0], |button| button == Pad::South, stick);
        let wanted = Controls::NONE.with(Button::Up).with(Button::Left).with(Button::Jump);
        assert_eq!(both.bits(), wanted.bits());
        assert_eq!(both.axes, [axis(-0.75), axis(1.0), Axis::ZERO, Axis::ZERO]);
        assert_eq!(keys.seats[1], Controls::NONE.with(Button::Coin));
    }
}
