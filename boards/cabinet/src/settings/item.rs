//! The cabinet's settings and the game's own, as one list.

use super::{Field, Settings, SettingsError};
use core::fmt;
use tickstep_hal::Setting;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Item {
    Own(Field),
    Game(&'static Setting),
}

/// Why a setting cannot have a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// No setting has that name.
    Unknown,
    /// It is the cabinet's.
    Own(SettingsError),
    /// It is this one of the game's.
    Game(&'static Setting),
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unknown => f.write_str("there is no such setting"),
            Self::Own(error) => error.fmt(f),
            Self::Game(setting) => write!(f, "give {} {}", setting.name(), setting.values()),
        }
    }
}

impl core::error::Error for Refusal {}

impl Item {
    pub fn all(declared: &'static [Setting]) -> impl Iterator<Item = Self> {
        Field::ALL.into_iter().map(Self::Own).chain(declared.iter().map(Self::Game))
    }

    /// A game's setting goes before one of the cabinet's with its name, which may be the later.
    pub fn named(declared: &'static [Setting], name: &str) -> Option<Self> {
        Self::all(declared).filter(|item| item.name() == name).last()
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Own(field) => field.name(),
            Self::Game(setting) => setting.name(),
        }
    }

    pub fn value(self, settings: &Settings) -> impl fmt::Display {
        fmt::from_fn(move |f| match self {
            Self::Own(field) => write!(f, "{}", field.value(settings)),
            Self::Game(setting) => write!(f, "{}", setting.show(settings.game)),
        })
    }

    /// `text` is in lower case.
    pub fn parse(self, settings: Settings, text: &str) -> Result<Settings, Refusal> {
        match self {
            Self::Own(field) => field.parse(settings, text).map_err(Refusal::Own),
            Self::Game(setting) => {
                let game = setting.parse(settings.game, text).ok_or(Refusal::Game(setting))?;
                Ok(Settings { game, ..settings })
            }
        }
    }

    pub fn turn(self, settings: Settings, by: i8) -> Settings {
        match self {
            Self::Own(field) => field.turn(settings, by),
            Self::Game(setting) => {
                Settings { game: setting.turn(settings.game, by > 0), ..settings }
            }
        }
    }
}

/// `settings` as after typing a `name` and a `value` at the console, both in lower case.
///
/// # Errors
/// If the console would refuse that.
pub fn set(
    settings: Settings,
    declared: &'static [Setting],
    (name, value): (&str, &str),
) -> Result<Settings, Refusal> {
    Item::named(declared, name).ok_or(Refusal::Unknown)?.parse(settings, value)
}

/// The names of all settings.
pub fn names(declared: &'static [Setting]) -> impl Iterator<Item = &'static str> {
    Item::all(declared).map(Item::name)
}
