//! What a cabinet needs from a game, beyond its rules.

use crate::{Bot, Controls};
use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::{DrawTarget, Size};
use tickstep::{Game, Seat};

/// A game that can be played with a cabinet's controls and shown on its screen.
/// Only [`input`](Self::input) and [`draw`](Self::draw) are required.
///
/// ```
/// use embedded_graphics::{pixelcolor::Rgb565, prelude::*};
/// use tickstep::{Game, GameId, Start, Step};
/// use tickstep_hal::{Button, Controls, Playable};
///
/// #[derive(Clone, serde::Serialize, serde::Deserialize)]
/// struct Race(u8);
///
/// impl Game for Race {
///     type Input = u8;
///     type Effect = ();
///     const ID: GameId = GameId::new("race", 1);
///
///     fn start(_: &Start) -> Self {
///         Race(0)
///     }
///
///     fn step(&mut self, step: &mut Step<'_, Self>) {
///         self.0 = step.inputs().fold(self.0, |x, (_, push)| x.wrapping_add(push));
///     }
/// }
///
/// impl Playable for Race {
///     fn input(controls: Controls) -> u8 {
///         controls.holds(Button::Right).into()
///     }
///
///     fn draw<D: DrawTarget<Color = Rgb565>>(&self, screen: &mut D) -> Result<(), D::Error> {
///         screen.clear(Rgb565::BLACK)?;
///         Pixel(Point::new(self.0.into(), 120), Rgb565::WHITE).draw(screen)
///     }
/// }
/// ```
pub trait Playable: Game {
    /// The size of the picture, in pixels.
    const SCREEN: Size = Size::new(320, 240);

    /// One seat's input, from its controls.
    fn input(controls: Controls) -> Self::Input;

    /// Paints every pixel of the picture, whose top left corner is the origin.
    fn draw<D: DrawTarget<Color = Rgb565>>(&self, screen: &mut D) -> Result<(), D::Error>;

    /// Plays `seat` for one frame, in demos and tests. The state may be a prediction.
    /// The default mashes buttons.
    fn bot(&self, seat: Seat, bot: &mut Bot) -> Controls {
        let _ = seat;
        bot.mash()
    }

    /// Whether a cabinet may now give up this match to join another, as between rounds.
    /// By default it always may.
    fn at_break(&self) -> bool {
        true
    }

    /// Whether `effect` stands for one coin, which a coin meter counts once it is confirmed.
    fn is_coin(effect: Self::Effect) -> bool {
        let _ = effect;
        false
    }
}
