//! The page that the test switch opens.

use super::{Bench, Change, PAGES, Page, Text};
use crate::console::Order;
use core::fmt::{self, Write};

/// The names of the other pages, which the menu opens, and then the line that saves.
#[derive(Clone, Copy)]
pub(super) struct FrontPage;

impl Page for FrontPage {
    fn lines(&self, _: &Bench<'_>) -> usize {
        PAGES.len() + 1
    }

    fn write_line(&self, line: usize, _: &Bench<'_>, text: &mut Text) -> fmt::Result {
        text.write_str(PAGES.get(line).map_or("save and restart", |page| page.0))
    }

    fn change(&mut self, _: usize, change: Change, _: &mut Bench<'_>) -> Option<Order> {
        (change == Change::More).then_some(Order::Save)
    }
}
