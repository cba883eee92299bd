//! The test page: a front page that leads to the others, each a list that scrolls. The test and
//! service switches alone can work all of it.
//!
//! A further page is a file with a [`Page`], a variant of [`Open`] and a row of [`PAGES`].

mod audits;
mod calibration;
mod front;
mod settings;
mod switches;
#[cfg(test)]
mod tests;
mod text;

pub(crate) use calibration::CalibrationCode;
pub(crate) use text::{Cells, rows_of};

use crate::console::Order;
use crate::office::Office;
use crate::panel::Presses;
use crate::{Analog, Converter, Settings, Switches};
use audits::AuditsPage;
use calibration::CalibrationPage;
use core::fmt::{self, Write};
use front::FrontPage;
use settings::SettingsPage;
use switches::SwitchesPage;
use text::Text;
use tickstep::Instant;
use tickstep_hal::{Button, Setting};

/// What the front page leads to.
const PAGES: &[(&str, Open)] = &[
    ("settings", Open::Settings(SettingsPage::NEW)),
    ("switches and axes", Open::Switches(SwitchesPage::NEW)),
    ("calibration", Open::Calibration(CalibrationPage::NEW)),
    ("audits", Open::Audits(AuditsPage::NEW)),
];

/// The open page, with what it remembers until it is left.
#[derive(Clone, Copy)]
enum Open {
    Front(FrontPage),
    Settings(SettingsPage),
    Switches(SwitchesPage),
    Calibration(CalibrationPage),
    Audits(AuditsPage),
}

impl Open {
    /// `None` if this cabinet has no use for it.
    fn page(&mut self, bench: &Bench<'_>) -> Option<&mut dyn Page> {
        Some(match self {
            Self::Front(page) => page,
            Self::Settings(page) => page,
            Self::Switches(page) => page,
            Self::Calibration(page) => (bench.analog?.page.0)(page),
            Self::Audits(page) => page,
        })
    }
}

/// Those of the [`PAGES`] that this cabinet has.
fn pages<'b, 'a>(bench: &'b Bench<'a>) -> impl Iterator<Item = (&'static str, Open)> + use<'b, 'a> {
    let all = PAGES.iter().copied();
    all.filter(|&(_, mut open)| open.page(bench).is_some())
}

/// The parts of the cabinet that pages show and change.
pub(crate) struct Bench<'a> {
    /// The settings that `save` would keep.
    pub draft: &'a mut Settings,
    /// Those in force.
    pub active: &'a Settings,
    /// The game's own settings.
    pub declared: &'static [Setting],
    pub office: &'a Office,
    pub switches: Switches,
    pub analog: Option<&'a Analog<dyn Converter>>,
    pub now: Instant,
}

/// Some text, and under it any number of lines to choose from. The menu adds the way out.
trait Page {
    fn write_heading(&self, _: &Bench<'_>, _: &mut Text) -> fmt::Result {
        Ok(())
    }

    fn lines(&self, bench: &Bench<'_>) -> usize;

    /// One row of up to 49 characters, without its ending.
    fn write_line(&self, line: usize, bench: &Bench<'_>, text: &mut Text) -> fmt::Result;

    fn change(&mut self, line: usize, change: Change, bench: &mut Bench<'_>) -> Option<Order>;

    /// Called at every sample of the switches. The menu does not get presses that it takes away.
    fn watch(&mut self, _: &mut Presses, _: &Bench<'_>) {}

    /// Moves on within the chosen line, if that has a further part. Returns whether it did.
    fn next_part(&mut self) -> bool {
        false
    }

    /// Another line has been chosen.
    fn moved(&mut self) {}
}

/// What the operator does to a line. `More` also chooses one that is an action.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Change {
    Less = -1,
    More = 1,
}

/// What a press means here.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Command {
    Next,
    NextPart,
    Up,
    Down,
    Change(Change),
}

impl Command {
    fn of(presses: Presses) -> Option<Self> {
        let pressed = |button| presses.seats[0].holds(button);
        let more = presses.service || pressed(Button::Right) || pressed(Button::Attack);
        let meanings = [
            (presses.test, Self::Next),
            (more, Self::Change(Change::More)),
            (pressed(Button::Left), Self::Change(Change::Less)),
            (pressed(Button::Up), Self::Up),
            (pressed(Button::Down), Self::Down),
            (pressed(Button::Start), Self::NextPart),
        ];
        meanings.into_iter().find_map(|(is_meant, command)| is_meant.then_some(command))
    }
}

#[derive(Default)]
pub(crate) struct Menu {
    open: Option<Open>,
    /// The chosen line of the open page. The one after its last is the way out.
    line: usize,
    /// The front page's line that led to it.
    front_line: usize,
}

impl Menu {
    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    /// To leave the front page puts the draft back to the settings in force.
    #[inline]
    pub fn press(&mut self, presses: Presses, bench: &mut Bench<'_>) -> Option<Order> {
        if self.is_open() || presses.test { self.obey(presses, bench) } else { None }
    }

    #[cold]
    fn obey(&mut self, mut presses: Presses, bench: &mut Bench<'_>) -> Option<Order> {
        let Some(open) = &mut self.open else {
            (self.open, self.line) = (Some(Open::Front(FrontPage)), 0);
            return None;
        };
        let (line, is_front) = (self.line, matches!(open, Open::Front(_)));
        let page = open.page(bench)?;
        page.watch(&mut presses, bench);
        let way_out = page.lines(bench);
        match Command::of(presses)? {
            Command::Next | Command::Change(Change::More) if line >= way_out => self.leave(bench),
            Command::Change(Change::More) if is_front && line < pages(bench).count() => {
                *self = Self { open: Some(pages(bench).nth(line)?.1), line: 0, front_line: line };
            }
            Command::Change(change) if line < way_out => return page.change(line, change, bench),
            Command::Change(_) => {}
            Command::Next | Command::NextPart if page.next_part() => {}
            Command::NextPart => {}
            way @ (Command::Next | Command::Down | Command::Up) => {
                page.moved();
                self.line = (line + if way == Command::Up { way_out } else { 1 }) % (way_out + 1);
            }
        }
        None
    }

    fn leave(&mut self, bench: &mut Bench<'_>) {
        match self.open {
            Some(Open::Front(_)) => (self.open, *bench.draft) = (None, *bench.active),
            _ => (self.open, self.line) = (Some(Open::Front(FrontPage)), self.front_line),
        }
    }

    /// Writes the open page. `status` heads the front page, and has 13 rows at most.
    #[cold]
    pub fn write(&mut self, bench: &Bench<'_>, status: &dyn fmt::Display, cells: &mut Cells) {
        // The text takes whatever it is given.
        self.write_page(bench, status, &mut Text::new(cells)).ok();
    }

    fn write_page(
        &mut self,
        bench: &Bench<'_>,
        status: &dyn fmt::Display,
        text: &mut Text,
    ) -> fmt::Result {
        let Some(open) = &mut self.open else { return Ok(()) };
        let way_out = match open {
            Open::Front(_) => {
                writeln!(text, "{status}")?;
                if bench.draft == bench.active { "leave" } else { "leave without saving" }
            }
            _ => {
                writeln!(
                    text,
                    "{}\n",
                    pages(bench).nth(self.front_line).map_or("", |page| page.0)
                )?;
                "back"
            }
        };
        let Some(page) = open.page(bench) else { return Ok(()) };
        page.write_heading(bench, text)?;
        let last = page.lines(bench);
        write_list(text, last + 1, self.line, &|line, text| match line < last {
            true => page.write_line(line, bench, text),
            false => text.write_str(way_out),
        })?;
        text.go_to_last_row();
        text.write_str("TEST next line   SERVICE change or choose")
    }
}

/// As many of `count` lines as fit above the last two rows, around the `chosen` one.
fn write_list(
    text: &mut Text,
    count: usize,
    chosen: usize,
    write_line: &dyn Fn(usize, &mut Text) -> fmt::Result,
) -> fmt::Result {
    let shown = text.rows_left().saturating_sub(2).min(count);
    let first = chosen.saturating_sub(shown / 2).min(count - shown);
    let end = first + shown;
    for line in first..end {
        let mark = match line {
            _ if line == chosen => "> ",
            _ if line == first && first > 0 => "^ ",
            _ if line + 1 == end && end < count => "v ",
            _ => "  ",
        };
        text.write_str(mark)?;
        write_line(line, text)?;
        text.write_char('\n')?;
    }
    Ok(())
}
