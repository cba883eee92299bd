//! The settings one by one, as the console and the test page name, show and change them.

use super::{MAX_DELAY, Mode, Network, NumberSource, Settings, SettingsError, Timeout};
use core::fmt;
use tickstep::Delay;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Field {
    Number,
    Group,
    Cabinets,
    Seats,
    Mode,
    Delay,
    Key,
    Timeout,
    Credits,
    Opposites,
    Volume,
    Network,
}

impl Field {
    pub const ALL: [Self; 12] = {
        use Field::*;
        [
            Number, Group, Cabinets, Seats, Mode, Delay, Key, Timeout, Credits, Opposites, Volume,
            Network,
        ]
    };

    pub fn name(self) -> &'static str {
        [
            "number",
            "group",
            "cabinets",
            "seats",
            "mode",
            "delay",
            "key",
            "timeout",
            "credits",
            "opposites",
            "volume",
            "network",
        ][self as usize]
    }

    /// A key is never shown.
    pub fn value(self, settings: &Settings) -> impl fmt::Display {
        fmt::from_fn(move |f| match (self, settings.delay) {
            (Self::Number, _) => match settings.number_source {
                NumberSource::Operator => write!(f, "{}", settings.number),
                NumberSource::Chosen => write!(f, "auto (now {})", settings.number),
                NumberSource::Unchosen => f.write_str("auto"),
            },
            (Self::Group, _) => write!(f, "{}", settings.group),
            (Self::Cabinets, _) if settings.follows_row => {
                write!(f, "auto (now {})", settings.cabinets)
            }
            (Self::Seats, _) if settings.follows_row => write!(f, "auto (now {})", settings.seats),
            (Self::Cabinets, _) => write!(f, "{}", settings.cabinets),
            (Self::Seats, _) => write!(f, "{}", settings.seats),
            (Self::Mode, _) if settings.mode == Mode::Delay => f.write_str("delay"),
            (Self::Mode, _) => f.write_str("rollback"),
            (Self::Delay, Delay::Frames(frames)) => write!(f, "{frames}"),
            (Self::Delay, _) => f.write_str("auto"),
            (Self::Timeout, _) => write!(f, "{}", settings.timeout),
            (Self::Credits, _) => f.write_str(if settings.keep_credits { "keep" } else { "clear" }),
            (Self::Opposites, _) => write!(f, "{}", settings.opposites),
            (Self::Volume, _) => write!(f, "{}", settings.volume),
            (Self::Network, _) if settings.network == Network::Dhcp => f.write_str("dhcp"),
            (Self::Network, _) => f.write_str("fixed"),
            (Self::Key, _) => f.write_str(if settings.key.is_some() { "set" } else { "none" }),
        })
    }

    /// `text` is in lower case.
    pub fn parse(self, mut settings: Settings, text: &str) -> Result<Settings, SettingsError> {
        let number = |error| text.parse::<u8>().map_err(|_| error);
        match (self, text) {
            (Self::Number, "auto") => set_number(&mut settings, None),
            (Self::Number, _) => set_number(&mut settings, Some(number(SettingsError::Number)?)),
            (Self::Group, _) => settings.group = number(SettingsError::Group)?,
            (Self::Cabinets | Self::Seats, "auto") => follow_row(&mut settings),
            (Self::Cabinets, _) => {
                (settings.cabinets, settings.follows_row) =
                    (number(SettingsError::Cabinets)?, false);
            }
            (Self::Seats, _) => {
                (settings.seats, settings.follows_row) = (number(SettingsError::Seats)?, false);
            }
            (Self::Mode, "rollback") => settings.mode = Mode::Rollback,
            (Self::Mode, "delay") => settings.mode = Mode::Delay,
            (Self::Mode, _) => return Err(SettingsError::Mode),
            (Self::Delay, "auto") => settings.delay = Delay::Auto,
            (Self::Delay, _) => settings.delay = Delay::Frames(number(SettingsError::Delay)?),
            (Self::Key, "none" | "off") => settings.key = None,
            (Self::Key, _) => settings.key = Some(text.parse()?),
            (Self::Credits, "keep" | "clear") => settings.keep_credits = text == "keep",
            (Self::Credits, _) => return Err(SettingsError::Credits),
            (Self::Network, "fixed" | "static") => settings.network = Network::Fixed,
            (Self::Network, "dhcp") => settings.network = Network::Dhcp,
            (Self::Network, _) => return Err(SettingsError::Network),
            (Self::Timeout, _) => settings.timeout = text.parse()?,
            (Self::Opposites, _) => settings.opposites = text.parse()?,
            (Self::Volume, _) => settings.volume = number(SettingsError::Volume)?,
        }
        settings.check().map(|()| settings)
    }

    /// The next allowed value up or down, going round. A key stays as it is.
    pub fn turn(self, mut settings: Settings, by: i8) -> Settings {
        // The present value is allowed, so one round of a byte finds one.
        for _ in 0..=u8::MAX {
            let turn = |value: &mut u8| *value = value.wrapping_add_signed(by);
            match self {
                Self::Number => turn_number(&mut settings, by),
                Self::Group => turn(&mut settings.group),
                Self::Cabinets => turn_cabinets(&mut settings, by),
                Self::Seats => {
                    turn(&mut settings.seats);
                    settings.follows_row = false;
                }
                Self::Mode if settings.mode == Mode::Delay => settings.mode = Mode::Rollback,
                Self::Mode => settings.mode = Mode::Delay,
                Self::Delay => {
                    let auto = MAX_DELAY + 1;
                    let mut frames = if let Delay::Frames(n) = settings.delay { n } else { auto };
                    turn(&mut frames);
                    settings.delay =
                        if frames == auto { Delay::Auto } else { Delay::Frames(frames) };
                }
                Self::Network if settings.network == Network::Dhcp => {
                    settings.network = Network::Fixed;
                }
                Self::Network => settings.network = Network::Dhcp,
                Self::Key => {}
                Self::Credits => settings.keep_credits ^= true,
                Self::Timeout => settings.timeout = turn_timeout(settings.timeout, by),
                Self::Opposites => settings.opposites = settings.opposites.turned(by),
                Self::Volume => turn(&mut settings.volume),
            }
            if settings.check().is_ok() {
                break;
            }
        }
        settings
    }
}

/// `None` is auto. A cabinet that has chosen its number already keeps that.
fn set_number(settings: &mut Settings, number: Option<u8>) {
    (settings.number, settings.number_source) = match (number, settings.number_source) {
        (Some(number), _) => (number, NumberSource::Operator),
        (None, NumberSource::Chosen) => return,
        (None, _) => (0, NumberSource::Unchosen),
    };
}

fn follow_row(settings: &mut Settings) {
    let Settings { cabinets, seats, .. } = Settings::self_numbering();
    (settings.cabinets, settings.seats, settings.follows_row) = (cabinets, seats, true);
}

/// Auto lies between the highest number and the lowest.
fn turn_number(settings: &mut Settings, by: i8) {
    const AUTO: u8 = 8;
    let now = if settings.number_source == NumberSource::Operator { settings.number } else { AUTO };
    let next = (now + AUTO + 1).wrapping_add_signed(by) % (AUTO + 1);
    set_number(settings, (next != AUTO).then_some(next));
}

/// Auto is in the place of none.
fn turn_cabinets(settings: &mut Settings, by: i8) {
    let now = if settings.follows_row { 0 } else { settings.cabinets };
    (settings.cabinets, settings.follows_row) = (now.wrapping_add_signed(by), false);
    if settings.cabinets == 0 {
        follow_row(settings);
    }
}

/// Goes round the usual values.
fn turn_timeout(timeout: Timeout, by: i8) -> Timeout {
    let mut usual = [500, 1000, 2000, 3000, 5000, 10_000, 30_000].into_iter();
    let next = match (timeout, by > 0) {
        (Timeout::Millis(now), true) => usual.find(|&millis| millis > now),
        (Timeout::Millis(now), false) => usual.rfind(|&millis| millis < now),
        (Timeout::Auto, true) => usual.next(),
        (Timeout::Auto, false) => usual.next_back(),
    };
    next.map_or(Timeout::Auto, Timeout::Millis)
}
