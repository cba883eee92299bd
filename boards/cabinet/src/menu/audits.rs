//! The page with the audits and the high scores.

use super::{Bench, Change, Page, Text};
use crate::console::Order;
use core::fmt::{self, Write};

const LINES: [(&str, Order); 2] =
    [("clear the audits", Order::ClearAudits), ("clear the high scores", Order::ClearScores)];

#[derive(Clone, Copy)]
pub(super) struct AuditsPage {
    /// The line that has been chosen once. Clearing takes two presses.
    asked: Option<u8>,
}

impl AuditsPage {
    pub const NEW: Self = Self { asked: None };
}

impl Page for AuditsPage {
    fn write_heading(&self, bench: &Bench<'_>, text: &mut Text) -> fmt::Result {
        let statement = bench.office.statement();
        writeln!(text, "{}\n{}", statement.money(), statement.table())
    }

    fn lines(&self, _: &Bench<'_>) -> usize {
        LINES.len()
    }

    fn write_line(&self, line: usize, _: &Bench<'_>, text: &mut Text) -> fmt::Result {
        text.write_str(LINES[line].0)?;
        text.write_str(if self.asked == Some(line as u8) { "? Once more to do it" } else { "" })
    }

    fn change(&mut self, line: usize, change: Change, _: &mut Bench<'_>) -> Option<Order> {
        let (is_sure, more) = (self.asked.is_some(), change == Change::More);
        self.asked = (more && !is_sure).then_some(line as u8);
        (more && is_sure).then_some(LINES[line].1)
    }

    fn moved(&mut self) {
        self.asked = None;
    }
}
