//! Ten keys as a panel's eleven buttons.

use gba::prelude::*;
use tickstep_hal::{Button, Controls};

/// A is attack, B jump, L special, R guard and Select a coin. A is grab if R is held as it goes down.
#[derive(Default)]
pub struct Keypad {
    /// What A has meant since it went down.
    a: Option<Button>,
}

impl Keypad {
    /// What is held now.
    pub fn read(&mut self) -> Controls {
        let keys = KEYINPUT.read();
        let meaning = if keys.r() { Button::Grab } else { Button::Attack };
        self.a = keys.a().then(|| self.a.unwrap_or(meaning));
        let buttons = [
            (keys.up(), Button::Up),
            (keys.down(), Button::Down),
            (keys.left(), Button::Left),
            (keys.right(), Button::Right),
            (keys.b(), Button::Jump),
            (keys.l(), Button::Special),
            (keys.r(), Button::Guard),
            (keys.start(), Button::Start),
            (keys.select(), Button::Coin),
        ];
        let held = buttons.iter().filter(|(held, _)| *held).map(|&(_, button)| button);
        held.chain(self.a).fold(Controls::NONE, Controls::with)
    }
}
