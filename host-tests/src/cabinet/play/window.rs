//! The window, the keyboard and the gamepads.

use super::desktop::{Shared, lock};
use super::gamepad::Sticks;
use anyhow::{Context, Result};
use gilrs::{Button as Pad, Gilrs};
use minifb::{Key, Scale, ScaleMode, Window, WindowOptions};
use std::sync::atomic::Ordering;
use std::thread;
use std::time::{Duration, Instant};
use tickstep_cabinet::{Switch, Switches};
use tickstep_hal::{Button, Controls};

/// Between two looks at the gamepads and for a new picture.
const POLL: Duration = Duration::from_millis(4);
/// Keys are read only with a picture, so after this long the old one is shown again.
const KEY_POLL: Duration = Duration::from_millis(8);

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
    let mut sticks: [Sticks; 2] = Default::default();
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
            let seats = switches.seats.iter_mut().zip(&mut sticks);
            for ((seat, sticks), (_, pad)) in seats.zip(pads.gamepads()) {
                let pressed = buttons(*seat, |button| pad.is_pressed(button));
                *seat = sticks.add_to(pressed, |stick| pad.value(stick));
            }
        }
        *lock(&shared.switches) = switches;
    }
    Ok(())
}

fn keyboard(is_down: impl Fn(Key) -> bool) -> Switches {
    let seats = WIRING.into_iter().flat_map(|(button, first, second, _)| {
        [(first, Switch::First(button)), (second, Switch::Second(button))]
    });
    let all = seats.chain([(Key::F2, Switch::Test), (Key::Key9, Switch::Service)]);
    all.filter(|(key, _)| is_down(*key)).map(|(_, switch)| switch).collect()
}

/// Adds a gamepad's buttons to what the keyboard holds.
fn buttons(keys: Controls, is_down: impl Fn(Pad) -> bool) -> Controls {
    WIRING.into_iter().filter(|wire| is_down(wire.3)).map(|wire| wire.0).fold(keys, Controls::with)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gamepad_adds_to_the_keyboard() {
        let keys = keyboard(|key| [Key::Up, Key::Key6].contains(&key));
        let both = buttons(keys.seats[0], |button| button == Pad::South);
        assert_eq!(both, Controls::NONE.with(Button::Up).with(Button::Jump));
        assert_eq!(keys.seats[1], Controls::NONE.with(Button::Coin));
    }
}
