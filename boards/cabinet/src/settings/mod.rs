//! What an operator sets, so that one image serves every cabinet.

mod field;
pub(crate) mod item;
pub(crate) mod stored;

pub(crate) use field::Field;
pub(crate) use item::Item;

use crate::Opposites;
use crate::analog::Calibrations;
use crate::sound::{LOUDEST, USUAL_VOLUME};
use core::fmt;
use core::ops::RangeInclusive;
use core::str::FromStr;
use core::time::Duration;
use tickstep::{Cabinet, Config, Delay, Game, GameSettings, Layout, OnDesync, Seat, SharedKey};
use tickstep_hal::LanAddress;

/// The longest input delay that can be set, in frames.
pub(crate) const MAX_DELAY: u8 = 15;
pub(crate) const WINDOW: u8 = 8;
/// For a row that nobody has counted, and that may never be full.
const SHORT_COUNTDOWN: Duration = Duration::from_millis(1500);
const TIMEOUTS: RangeInclusive<u16> = 100..=60_000;

/// A cabinet's settings. The default is cabinet 0 of two, with two seats each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Settings {
    /// This cabinet's number, 0 to 7. From `cabinets` up it spectates.
    pub number: u8,
    /// Groups that share a switch do not hear each other.
    pub group: u8,
    /// How many cabinets play.
    pub cabinets: u8,
    /// The seats of each cabinet, 1 or 2. All together have 8 at most.
    pub seats: u8,
    /// How late input is dealt with.
    pub mode: Mode,
    /// The input delay, up to 15 frames.
    pub delay: Delay,
    /// With a key, only cabinets and service tools that have it are heard.
    pub key: Option<Key>,
    /// The silence after which another cabinet is dropped.
    pub timeout: Timeout,
    /// From 0 for silence to 10, in steps of 3 dB. The default is 8.
    pub volume: u8,
    /// Whether it takes an address from a DHCP server.
    pub network: Network,
    /// Whether credits last through a power cut or a restart.
    pub keep_credits: bool,
    /// The game's own, which its [`Setting`](tickstep_hal::Setting)s name.
    pub game: GameSettings,
    /// Which game those were saved for, or 0.
    pub(crate) game_mark: u32,
    /// What the game gets while opposite directions are held.
    pub opposites: Opposites,
    pub(crate) calibrations: Calibrations,
    pub(crate) number_source: NumberSource,
    /// `cabinets` and `seats` are those of the others, where an operator has set any.
    pub(crate) follows_row: bool,
}

/// Which addresses a cabinet has. The match is always on the fixed one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Network {
    /// Only that of its group and number.
    Fixed,
    /// Also one from a DHCP server, for service tools.
    Dhcp,
}

/// Where a cabinet's number comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NumberSource {
    Operator,
    /// The cabinet has chosen it, and gives it up to any with a better right.
    Chosen,
    /// The cabinet is still to choose one. Until then it can play alone, as cabinet 0.
    Unchosen,
}

/// How long another cabinet may be silent. The default is 2 s.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Timeout {
    /// From 100 to 60,000 milliseconds.
    Millis(u16),
    /// From 0.4 to 2 s, as the links need.
    Auto,
}

impl Default for Timeout {
    fn default() -> Self {
        Self::Millis(2000)
    }
}

impl FromStr for Timeout {
    type Err = SettingsError;

    fn from_str(text: &str) -> Result<Self, SettingsError> {
        let millis = text.parse().ok().filter(|millis| TIMEOUTS.contains(millis));
        let auto = text.eq_ignore_ascii_case("auto").then_some(Self::Auto);
        millis.map(Self::Millis).or(auto).ok_or(SettingsError::Timeout)
    }
}

impl fmt::Display for Timeout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Millis(millis) => millis.fmt(f),
            Self::Auto => f.write_str("auto"),
        }
    }
}

/// What a cabinet does when another's input is late.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Mode {
    /// It guesses, for up to 8 frames, and corrects.
    Rollback,
    /// It waits.
    Delay,
}

impl Default for Settings {
    fn default() -> Self {
        let (mode, delay, timeout) = (Mode::Rollback, Delay::Auto, Timeout::default());
        Self {
            number: 0,
            group: 0,
            cabinets: 2,
            seats: 2,
            mode,
            delay,
            key: None,
            timeout,
            volume: USUAL_VOLUME,
            network: Network::Fixed,
            keep_credits: true,
            game: [0; _],
            game_mark: 0,
            opposites: Opposites::default(),
            calibrations: Calibrations::default(),
            number_source: NumberSource::Operator,
            follows_row: false,
        }
    }
}

impl Settings {
    /// The settings of a board that is just plugged in: `number auto` and `cabinets auto`. It takes
    /// a free number, and the `cabinets` and `seats` of the others or else four of two seats.
    /// Its [`ServicePort`](crate::ServicePort) must carry broadcasts.
    pub fn self_numbering() -> Self {
        let number_source = NumberSource::Unchosen;
        Self { cabinets: 4, number_source, follows_row: true, ..Self::default() }
    }

    /// Whether the cabinet is still to choose its number. Meanwhile `number` means nothing.
    #[doc(hidden)]
    pub fn is_unnumbered(&self) -> bool {
        self.number_source == NumberSource::Unchosen
    }

    /// Whether a cabinet can run with these.
    ///
    /// # Errors
    /// Names the setting that is out of range.
    pub fn check(&self) -> Result<(), SettingsError> {
        self.layout().map(drop)
    }

    /// These settings, without the game's own if those were saved for another.
    pub(crate) fn for_game<G: Game>(self) -> Self {
        let game_mark = crate::books::mark_of::<G>();
        let game = if [0, game_mark].contains(&self.game_mark) { self.game } else { [0; _] };
        Self { game, game_mark, ..self }
    }

    fn layout(&self) -> Result<Layout, SettingsError> {
        if usize::from(self.number) >= Seat::COUNT {
            Err(SettingsError::Number)
        } else if !(1..=2).contains(&self.seats) {
            Err(SettingsError::Seats)
        } else if matches!(self.delay, Delay::Frames(frames) if frames > MAX_DELAY) {
            Err(SettingsError::Delay)
        } else if matches!(self.timeout, Timeout::Millis(millis) if !TIMEOUTS.contains(&millis)) {
            Err(SettingsError::Timeout)
        } else if self.volume > LOUDEST {
            Err(SettingsError::Volume)
        } else {
            Layout::uniform(self.cabinets, self.seats).ok_or(SettingsError::Cabinets)
        }
    }

    /// Where the cabinet is until it restarts.
    pub(crate) fn address(&self, entropy: u64) -> LanAddress {
        let fixed = LanAddress::new(self.group, Cabinet::new(self.number));
        match self.number_source {
            NumberSource::Operator => fixed,
            NumberSource::Chosen => fixed.self_chosen(),
            NumberSource::Unchosen => {
                LanAddress::unnumbered(self.group, (entropy ^ entropy >> 32) as u32)
            }
        }
    }

    pub(crate) fn config(&self, nonce: u64) -> Result<Config<'static>, SettingsError> {
        let layout = self.layout()?;
        let mut config = Config::new(Cabinet::new(self.number), layout, nonce);
        config.window = if self.mode == Mode::Rollback { WINDOW } else { 0 };
        config.delay = self.delay;
        config.settings = self.game;
        config.key = self.key.map(|key| SharedKey::new(key.0));
        match self.timeout {
            Timeout::Millis(millis) => config.timeout = Duration::from_millis(millis.into()),
            Timeout::Auto => config.auto_timeout = true,
        }
        if self.follows_row {
            config.countdown = SHORT_COUNTDOWN;
        }
        config.on_desync = OnDesync::Recover;
        Ok(config)
    }
}

/// An operator's secret. It is written as 32 hexadecimal digits, with any spaces or dashes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Key(pub(crate) [u8; 16]);

impl FromStr for Key {
    type Err = SettingsError;

    fn from_str(text: &str) -> Result<Self, SettingsError> {
        let (mut value, mut digits) = (0_u128, 0_usize);
        for letter in text.chars().filter(|&letter| !letter.is_whitespace() && letter != '-') {
            value = value << 4 | u128::from(letter.to_digit(16).ok_or(SettingsError::Key)?);
            digits += 1;
        }
        if digits == 32 { Ok(Self(value.to_be_bytes())) } else { Err(SettingsError::Key) }
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Key(..)")
    }
}

/// Which setting cannot have the value that it was given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum SettingsError {
    /// [`Settings::number`].
    Number,
    /// [`Settings::group`].
    Group,
    /// [`Settings::cabinets`], or there would be more than 8 seats.
    Cabinets,
    /// [`Settings::seats`].
    Seats,
    /// [`Settings::mode`].
    Mode,
    /// [`Settings::delay`].
    Delay,
    /// [`Settings::key`].
    Key,
    /// [`Settings::timeout`].
    Timeout,
    /// [`Settings::keep_credits`].
    Credits,
    /// [`Settings::opposites`].
    Opposites,
    /// [`Settings::volume`].
    Volume,
    /// [`Settings::network`].
    Network,
}

impl fmt::Display for SettingsError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Number => "give a number from 0 to 7, or auto",
            Self::Group => "give a group from 0 to 255",
            Self::Cabinets => "have 1 to 4 cabinets of two seats, 1 to 8 of one seat, or auto",
            Self::Seats => "give 1 or 2 seats",
            Self::Mode => "give the mode rollback or delay",
            Self::Delay => "give a delay from 0 to 15 frames, or auto",
            Self::Credits => "give keep or clear",
            Self::Network => "give the network fixed or dhcp",
            Self::Key => "give a key of 32 hexadecimal digits",
            Self::Timeout => "give a timeout from 100 to 60000 milliseconds, or auto",
            Self::Opposites => "give the rule cancel, last, first or up",
            Self::Volume => "give a volume from 0 to 10",
        })
    }
}

impl core::error::Error for SettingsError {}
