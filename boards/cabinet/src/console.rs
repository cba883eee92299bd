//! The service console: line editing, commands and replies.

use crate::settings::{Field, Item};
use crate::{Board, Settings};
use core::fmt::{self, Write};
use tickstep::{Cabinet, Event};
use tickstep_hal::Setting;

const LINE: usize = 80;
/// What can wait to be sent: the longest reply, and the echo of two lines.
const UNSENT: usize = 1664;

const HELP: &str = "\
number 0..7|auto     this cabinet
group 0..255         cabinets that play together
cabinets 1..8|auto   how many play
seats 1|2            on each; 8 in all at most
mode rollback|delay
delay 0..15|auto     frames
key HEX|none         32 digits, the same on all
timeout MS|auto      silence until a drop
credits keep|clear   at a boot
opposites RULE       cancel, last, first or up
volume 0..10
network fixed|dhcp   dhcp adds a leased address
show                 the settings
save                 keep them and restart
restart              without keeping them
link                 the link test page
audits               counts, credits and high scores
clear audits|scores  scores: on all linked cabinets
pause, unpause       the match, for all
kick 0..7            have that cabinet dropped
bot on|off           the cabinet plays by itself
flip                 cause a desync, as a drill
";

/// A game may add eight lines.
const _: () = assert!(HELP.len() + 8 * 48 + 2 * LINE < UNSENT);

/// What the console or the test page asks of the cabinet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Order {
    Save,
    Restart,
    ShowLink,
    ShowMatchSettings,
    ShowAudits,
    ClearAudits,
    ClearScores,
    Bot(bool),
    Flip,
    Pause(bool),
    Kick(Cabinet),
}

/// Where in a terminal's escape sequence the typing is. Arrow keys send those.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Escape {
    #[default]
    Outside,
    Begun,
    Parameters,
}

#[derive(Default)]
pub(crate) struct Console {
    line: heapless::String<LINE>,
    /// Characters typed beyond the line's room.
    excess: usize,
    previous: u8,
    escape: Escape,
    unsent: heapless::Deque<u8, UNSENT>,
    declared: &'static [Setting],
}

/// What a terminal that never reads has no room for is dropped.
impl Write for Console {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for byte in text.bytes() {
            if byte == b'\n' {
                self.unsent.push_back(b'\r').ok();
            }
            self.unsent.push_back(byte).ok();
        }
        Ok(())
    }
}

impl Console {
    /// For a game with these settings of its own.
    pub fn new(declared: &'static [Setting]) -> Self {
        Self { declared, ..Self::default() }
    }

    pub fn say(&mut self, text: impl fmt::Display) {
        write!(self, "{text}").ok();
    }

    pub fn prompt(&mut self) {
        self.say("> ");
    }

    /// Prints a line that nobody has asked for.
    pub fn announce(&mut self, news: impl fmt::Display) {
        self.say(format_args!("\n{news}\n"));
        self.prompt();
    }

    /// Tells the operator of what keeps the match from running as usual.
    #[cold]
    pub fn log(&mut self, event: Event) {
        match event {
            Event::JoinFailed { cabinet, reason } => {
                self.announce(format_args!("cabinet {cabinet} cannot join: {reason}"));
            }
            Event::MatchFound(other) => {
                let who =
                    if other.senior { "this one will join it" } else { "it will join this one" };
                self.announce(format_args!(
                    "cabinets {:?} play another match; {who}",
                    other.cabinets
                ));
            }
            Event::Lagging { cabinet } => {
                self.announce(format_args!("cabinet {cabinet} slows the match"))
            }
            Event::Paused { cabinet } => {
                self.announce(format_args!("cabinet {cabinet} paused the match"))
            }
            Event::Unpaused { cabinet } => {
                self.announce(format_args!("cabinet {cabinet} unpaused the match"))
            }
            Event::CaptureFailed => self.announce("no capture: state exceeds MAX_STATE_BYTES"),
            Event::UndoFailed => self.announce("no rollback: writes exceed UNDO_KIB"),
            _ => {}
        }
    }

    pub fn send(&mut self, board: &mut impl Board) {
        if !self.unsent.is_empty() {
            for _ in 0..board.write_console(self.unsent.as_slices().0) {
                self.unsent.pop_front();
            }
        }
    }

    /// Reads up to the end of a line, unless its reply would not fit yet. Whoever carries out the
    /// order owes the next [`prompt`](Self::prompt).
    pub fn listen(&mut self, board: &mut impl Board, draft: &mut Settings) -> Option<Order> {
        let mut byte = [0];
        for _ in 0..LINE {
            if self.unsent.len() > 2 * LINE || board.read_console(&mut byte) == 0 {
                break;
            }
            if self.edit(byte[0]) {
                return self.enter(draft);
            }
        }
        None
    }

    /// Returns whether `byte` ends the line.
    #[cold]
    fn edit(&mut self, byte: u8) -> bool {
        let previous = core::mem::replace(&mut self.previous, byte);
        match (core::mem::take(&mut self.escape), byte) {
            (_, b'\n') if previous == b'\r' => {}
            (_, b'\r' | b'\n') => return true,
            (_, 0x1b) => self.escape = Escape::Begun,
            (Escape::Begun, b'[' | b'O') | (Escape::Parameters, b' '..=b'?') => {
                self.escape = Escape::Parameters;
            }
            (Escape::Parameters, _) => {}
            (_, 0x08 | 0x7f) if self.excess > 0 => self.excess -= 1,
            (_, 0x08 | 0x7f) if self.line.pop().is_some() => self.say("\x08 \x08"),
            // Ctrl-C and Ctrl-U.
            (_, 0x03 | 0x15) => {
                (self.line, self.excess) = Default::default();
                return true;
            }
            (_, b' '..=b'~' | b'\t' | 0xc0..) => {
                // A character beyond ASCII is kept as a mark, so that `1½` is not taken for `1`.
                let letter = if byte.is_ascii() { char::from(byte.max(b' ')) } else { '?' };
                match self.line.push(letter.to_ascii_lowercase()) {
                    Ok(()) => self.say(letter),
                    Err(_) => self.excess = self.excess.saturating_add(1),
                }
            }
            _ => {}
        }
        false
    }

    #[cold]
    fn enter(&mut self, draft: &mut Settings) -> Option<Order> {
        let line = core::mem::take(&mut self.line);
        self.say('\n');
        if core::mem::take(&mut self.excess) > 0 {
            self.say("error: the line is too long\n");
        } else if let Some(order) = self.interpret(&line, draft) {
            return Some(order);
        }
        self.prompt();
        None
    }

    fn interpret(&mut self, line: &str, draft: &mut Settings) -> Option<Order> {
        let line = line.trim();
        let line = line.strip_prefix("set ").unwrap_or(line).trim();
        let (word, value) = line.split_once([' ', '=', ':']).unwrap_or((line, ""));
        let value = value.trim_start_matches([' ', '=', ':']);
        match (word, value) {
            ("", "") => {}
            ("help" | "?", _) => self.help(),
            ("show" | "settings", "") => {
                Item::all(self.declared).for_each(|item| self.show(item, draft));
                return Some(Order::ShowMatchSettings);
            }
            ("audits" | "scores", "") => return Some(Order::ShowAudits),
            ("clear", "audits") => return Some(Order::ClearAudits),
            ("clear", "scores") => return Some(Order::ClearScores),
            ("clear", _) => self.say("error: type clear audits or clear scores\n"),
            ("save", "") => return Some(Order::Save),
            ("restart" | "reboot", "") => return Some(Order::Restart),
            ("link" | "status", "") => return Some(Order::ShowLink),
            ("bot", "on" | "off") => return Some(Order::Bot(value == "on")),
            ("flip", "") => return Some(Order::Flip),
            ("pause" | "unpause", "") => return Some(Order::Pause(word == "pause")),
            ("kick", _) => match value.parse().ok().and_then(Cabinet::checked) {
                Some(cabinet) => return Some(Order::Kick(cabinet)),
                None => self.say("error: give the number of a cabinet\n"),
            },
            _ => match Item::named(self.declared, word) {
                Some(field) if value.is_empty() => self.show(field, draft),
                Some(field) => self.set(field, value, draft),
                None => self.say("error: no such command; type help\n"),
            },
        }
        None
    }

    fn help(&mut self) {
        for setting in self.declared {
            self.say(format_args!("{} {}\n", setting.name(), setting.values()));
        }
        self.say(HELP);
    }

    fn show(&mut self, field: Item, settings: &Settings) {
        self.say(format_args!("{} {}\n", field.name(), field.value(settings)));
    }

    fn set(&mut self, field: Item, value: &str, draft: &mut Settings) {
        match field.parse(*draft, value) {
            Ok(changed) => *draft = changed,
            Err(error) => return self.say(format_args!("error: {error}\n")),
        }
        self.say(format_args!("{} {}; type save to keep it\n", field.name(), field.value(draft)));
        if draft.number >= draft.cabinets
            && matches!(field, Item::Own(Field::Number | Field::Cabinets))
        {
            self.say("this cabinet will only spectate, unless cabinets is above its number\n");
        }
    }
}
