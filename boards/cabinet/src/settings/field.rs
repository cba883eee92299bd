//! The settings one by one, as the console and the test page name, show and change them.

use super::{MAX_DELAY, Mode, Settings, SettingsError, Timeout};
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
}

impl Field {
    pub const ALL: [Self; 9] = {
        use Field::*;
        [Number, Group, Cabinets, Seats, Mode, Delay, Key, Timeout, Credits]
    };

    pub fn name(self) -> &'static str {
        ["number", "group", "cabinets", "seats", "mode", "delay", "key", "timeout", "credits"]
            [self as usize]
    }

    /// A key is never shown.
    pub fn value(self, settings: &Settings) -> impl fmt::Display {
        fmt::from_fn(move |f| match (self, settings.delay) {
            (Self::Number, _) => write!(f, "{}", settings.number),
            (Self::Group, _) => write!(f, "{}", settings.group),
            (Self::Cabinets, _) => write!(f, "{}", settings.cabinets),
            (Self::Seats, _) => write!(f, "{}", settings.seats),
            (Self::Mode, _) if settings.mode == Mode::Delay => f.write_str("delay"),
            (Self::Mode, _) => f.write_str("rollback"),
            (Self::Delay, Delay::Frames(frames)) => write!(f, "{frames}"),
            (Self::Delay, _) => f.write_str("auto"),
            (Self::Timeout, _) => write!(f, "{}", settings.timeout),
            (Self::Credits, _) => f.write_str(if settings.keep_credits { "keep" } else { "clear" }),
            (Self::Key, _) => f.write_str(if settings.key.is_some() { "set" } else { "none" }),
        })
    }

    /// `text` is in lower case.
    pub fn parse(self, mut settings: Settings, text: &str) -> Result<Settings, SettingsError> {
        let number = |error| text.parse::<u8>().map_err(|_| error);
        match (self, text) {
            (Self::Number, _) => settings.number = number(SettingsError::Number)?,
            (Self::Group, _) => settings.group = number(SettingsError::Group)?,
            (Self::Cabinets, _) => settings.cabinets = number(SettingsError::Cabinets)?,
            (Self::Seats, _) => settings.seats = number(SettingsError::Seats)?,
            (Self::Mode, "rollback") => settings.mode = Mode::Rollback,
            (Self::Mode, "delay") => settings.mode = Mode::Delay,
            (Self::Mode, _) => return Err(SettingsError::Mode),
            (Self::Delay, "auto") => settings.delay = Delay::Auto,
            (Self::Delay, _) => settings.delay = Delay::Frames(number(SettingsError::Delay)?),
            (Self::Key, "none" | "off") => settings.key = None,
            (Self::Key, _) => settings.key = Some(text.parse()?),
            (Self::Credits, "keep" | "clear") => settings.keep_credits = text == "keep",
            (Self::Credits, _) => return Err(SettingsError::Credits),
            (Self::Timeout, _) => settings.timeout = text.parse()?,
        }
        settings.check().map(|()| settings)
    }

    /// The next allowed value up or down, going round. A key stays as it is.
    pub fn turn(self, mut settings: Settings, by: i8) -> Settings {
        // The present value is allowed, so one round of a byte finds one.
        for _ in 0..=u8::MAX {
            let turn = |value: &mut u8| *value = value.wrapping_add_signed(by);
            match self {
                Self::Number => turn(&mut settings.number),
                Self::Group => turn(&mut settings.group),
                Self::Cabinets => turn(&mut settings.cabinets),
                Self::Seats => turn(&mut settings.seats),
                Self::Mode if settings.mode == Mode::Delay => settings.mode = Mode::Rollback,
                Self::Mode => settings.mode = Mode::Delay,
                Self::Delay => {
                    let auto = MAX_DELAY + 1;
                    let mut frames = if let Delay::Frames(n) = settings.delay { n } else { auto };
                    turn(&mut frames);
                    settings.delay =
                        if frames == auto { Delay::Auto } else { Delay::Frames(frames) };
                }
                Self::Key => {}
                Self::Credits => settings.keep_credits ^= true,
                Self::Timeout => settings.timeout = turn_timeout(settings.timeout, by),
            }
            if settings.check().is_ok() {
                break;
            }
        }
        settings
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
