//! What a cabinet needs from a game, beyond its rules.

use crate::{Bot, Canvas, Controls, House, Setting, Sounds, Viewer};
use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::{DrawTarget, RgbColor, Size};
use tickstep::feel::Latch;
use tickstep::math::Vec2;
use tickstep::{Game, Seat};

/// A game that can be played with a cabinet's controls and shown on its screen.
/// It needs [`input`](Self::input), and either [`draw`](Self::draw) or [`paint`](Self::paint).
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

    /// Names this build of the game in its recordings and captures, in up to 200 bytes. Give it
    /// `option_env!("CARGO_PKG_VERSION")`, or better a commit, and `tickstep diagnose` can tell when
    /// two cabinets ran different builds.
    const BUILD: Option<&'static str> = None;

    /// The game's own settings, which cabinets and commands then offer by name. The game reads them
    /// from its [`house`](Self::house), or without one from [`Start::settings`](tickstep::Start::settings).
    const SETTINGS: &'static [Setting] = &[];

    /// The [`Sound`](crate::Sound) of each effect. With none, a firmware has no code or memory for
    /// sound.
    const SOUNDS: Option<Sounds<Self>> = None;

    /// How many frames of lag the game has of its own. Cabinets hide them by drawing a state that is
    /// [run ahead](tickstep::Session::run_ahead) so far, for as many more steps a picture.
    const RUN_AHEAD: u8 = 0;

    /// One seat's input, from its controls.
    fn input(controls: Controls) -> Self::Input;

    /// [`input`](Self::input), for a game that packs the player's
    /// [staleness](tickstep::Prompt::staleness) into it. Cabinets call this one, on the state that
    /// the player sees, and keep a `latch` for each seat.
    fn stamped_input(&self, controls: Controls, staleness: u8, latch: &mut Latch) -> Self::Input {
        let _ = (staleness, latch);
        Self::input(controls)
    }

    /// Paints every pixel of a picture that is the same on all cabinets. Its top left corner is the
    /// origin. Cabinets and tools reach it through [`paint`](Self::paint). By default it is black.
    fn draw<D: DrawTarget<Color = Rgb565>>(&self, screen: &mut D) -> Result<(), D::Error> {
        screen.clear(Rgb565::BLACK)
    }

    /// [`draw`](Self::draw), for a game with sprites, tiles, assets or a camera for each cabinet.
    /// It may be called several times for one picture, and must then paint the same.
    fn paint<'a, C: Canvas<'a>>(
        &self,
        viewer: &Viewer<'a>,
        canvas: &mut C,
    ) -> Result<(), C::Error> {
        let _ = viewer;
        self.draw(canvas)
    }

    /// Where in the picture `seat` is, in pixels, if anywhere. It is the point that a
    /// [`Smoother`](crate::Smoother) eases, and that a ghost's path goes through.
    fn locate(&self, seat: Seat) -> Option<Vec2> {
        let _ = seat;
        None
    }

    /// Moves `seat` to `place` in the picture. It is called on a copy that is only drawn.
    fn relocate(&mut self, seat: Seat, place: Vec2) {
        let _ = (seat, place);
    }

    /// Takes from a `confirmed` state what must never jump back, such as a camera or a score.
    /// It is called on a copy that is only drawn.
    fn steady(&mut self, confirmed: &Self) {
        let _ = confirmed;
    }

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

    /// For a game that keeps credits: how many coins `seat` has not spent. Each frame of
    /// [`Button::Coin`](crate::Button::Coin) must add one, and only a [`payment`](Self::payment)
    /// on a press of start may take any. The cabinet then keeps them in its flash, and brings a
    /// match that lacks some up to its count. It is best that a seat which is absent has none.
    fn coins(&self, seat: Seat) -> Option<u8> {
        let _ = seat;
        None
    }

    /// How many coins make a credit, which is what the service switch gives.
    fn price(&self) -> u8 {
        1
    }

    /// If `effect` stands for a play that was bought: by which seat, and with how many coins.
    fn payment(effect: Self::Effect) -> Option<(Seat, u8)> {
        let _ = effect;
        None
    }

    /// The part of the state in which cabinets keep the operator's settings and the high scores.
    fn house(&self) -> Option<&House> {
        None
    }
}
