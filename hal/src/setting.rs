//! A game's own settings, declared once for the console, the test page and the command line.

use core::fmt;
use core::ops::RangeInclusive;
use tickstep::GameSettings;

/// One byte of a game's [`GameSettings`], with a name for the operator. Zeros give the defaults.
///
/// ```
/// use tickstep_hal::Setting;
///
/// const LIVES: Setting = Setting::number(0, "lives", 1..=5, 3);
/// const DIFFICULTY: Setting = Setting::choice(1, "difficulty", &["easy", "normal", "hard"], 1);
///
/// let settings = DIFFICULTY.parse([0; 8], "easy").unwrap();
/// assert_eq!((LIVES.of(settings), DIFFICULTY.of(settings)), (3, 0));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Setting {
    name: &'static str,
    /// Empty for a number.
    words: &'static [&'static str],
    byte: u8,
    least: u8,
    most: u8,
    default: u8,
}

const fn is_word(text: &str) -> bool {
    let mut rest = text.as_bytes();
    while let [b'a'..=b'z' | b'0'..=b'9' | b'-', after @ ..] = rest {
        rest = after;
    }
    rest.is_empty() && !text.is_empty() && text.len() <= Setting::MAX_NAME
}

impl Setting {
    /// The most letters in a name or a word.
    pub const MAX_NAME: usize = 14;

    /// A number, kept in `byte`.
    ///
    /// # Panics
    /// If `byte` is over 7, `default` is not among the `values`, or `name` is anything but 1 to 14
    /// small letters, digits and dashes. In a constant, that is an error of compilation.
    pub const fn number(
        byte: u8,
        name: &'static str,
        values: RangeInclusive<u8>,
        default: u8,
    ) -> Self {
        let (least, most) = (*values.start(), *values.end());
        assert!((byte as usize) < size_of::<GameSettings>(), "a setting's byte is 0 to 7");
        assert!(is_word(name), "a setting's name is 1 to 14 small letters, digits and dashes");
        assert!(least <= default && default <= most, "a setting's default is one of its values");
        Self { name, words: &[], byte, least, most, default }
    }

    /// One of several `words`. Its value is the word's index.
    ///
    /// # Panics
    /// As [`number`](Self::number). Each word is held to the rule for names.
    pub const fn choice(
        byte: u8,
        name: &'static str,
        words: &'static [&'static str],
        default: u8,
    ) -> Self {
        assert!(matches!(words.len(), 1..=256), "a choice has 1 to 256 words");
        let mut rest = words;
        while let [word, after @ ..] = rest {
            assert!(is_word(word), "a choice's word is 1 to 14 small letters, digits and dashes");
            rest = after;
        }
        Self { words, ..Self::number(byte, name, 0..=(words.len() - 1) as u8, default) }
    }

    /// `off`, which is 0, or `on`.
    ///
    /// # Panics
    /// As [`number`](Self::number).
    pub const fn switch(byte: u8, name: &'static str, default: bool) -> Self {
        Self::choice(byte, name, &["off", "on"], default as u8)
    }

    /// What the operator calls it.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// Which byte it is kept in.
    #[doc(hidden)]
    pub const fn byte(&self) -> u8 {
        self.byte
    }

    /// Zero and the default change places between a value and its byte.
    #[inline]
    const fn swap(&self, number: u8) -> u8 {
        if number == 0 || number == self.default { self.default - number } else { number }
    }

    /// Its value. A byte that stands for none gives the default.
    #[inline]
    pub const fn of(&self, settings: GameSettings) -> u8 {
        let value = self.swap(settings[self.byte as usize]);
        if self.least <= value && value <= self.most { value } else { self.default }
    }

    fn with(&self, mut settings: GameSettings, value: u8) -> GameSettings {
        settings[usize::from(self.byte)] = self.swap(value);
        settings
    }

    /// `settings` with the value that an operator typed, if that is one of its numbers or words.
    pub fn parse(&self, settings: GameSettings, text: &str) -> Option<GameSettings> {
        let value = match self.words {
            [] => text.parse().ok().filter(|value| (self.least..=self.most).contains(value))?,
            words => words.iter().position(|word| word.eq_ignore_ascii_case(text))? as u8,
        };
        Some(self.with(settings, value))
    }

    /// `settings` with the next value up or down, going round.
    #[must_use]
    #[doc(hidden)]
    pub fn turn(&self, settings: GameSettings, up: bool) -> GameSettings {
        let value = match (self.of(settings), up) {
            (value, true) if value < self.most => value + 1,
            (value, false) if value > self.least => value - 1,
            (_, true) => self.least,
            (_, false) => self.most,
        };
        self.with(settings, value)
    }

    /// Its value as an operator would type it.
    #[doc(hidden)]
    pub fn show(&self, settings: GameSettings) -> impl fmt::Display + use<> {
        let value = self.of(settings);
        let word = self.words.get(usize::from(value));
        fmt::from_fn(move |f| match word {
            Some(word) => f.write_str(word),
            None => write!(f, "{value}"),
        })
    }

    /// What may be typed, such as `1..5` or `off|on`.
    #[doc(hidden)]
    pub fn values(&self) -> impl fmt::Display + use<> {
        let Self { words, least, most, .. } = *self;
        fmt::from_fn(move |f| match words {
            [] => write!(f, "{least}..{most}"),
            [first, rest @ ..] => {
                f.write_str(first)?;
                rest.iter().try_for_each(|word| write!(f, "|{word}"))
            }
        })
    }
}

#[cfg(test)]
mod tests {
    extern crate std;

    use super::*;
    use std::string::ToString;

    #[test]
    fn every_value_is_reached_by_turning_and_can_be_typed_as_it_is_shown() {
        let all = [
            (Setting::number(7, "any", 0..=255, 200), 256),
            (Setting::number(0, "lives", 1..=5, 3), 5),
            (Setting::switch(2, "free-play", true), 2),
        ];
        for ((setting, count), up) in all.into_iter().flat_map(|it| [(it, true), (it, false)]) {
            let mut settings = [0; 8];
            for turn in 1..=count {
                settings = setting.turn(settings, up);
                let typed = setting.show(settings).to_string().to_uppercase();
                assert_eq!(setting.parse([0; 8], &typed), Some(settings));
                assert_eq!(settings == [0; 8], turn == count);
            }
        }
    }

    #[test]
    fn other_values_are_refused_when_typed_and_give_the_default_when_stored() {
        let lives = Setting::number(0, "lives", 1..=5, 3);
        assert_eq!(["0", "6", "", "many"].map(|text| lives.parse([0; 8], text)), [None; 4]);
        assert_eq!([0, 1, 3, 5, 6].map(|byte| lives.of([byte; 8])), [3, 1, 3, 5, 3]);
    }
}
