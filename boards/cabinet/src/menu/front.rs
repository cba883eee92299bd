//! The page that the test switch opens.

use super::{Bench, Change, Page, Text, pages};
use crate::console::Order;
use core::fmt::{self, Write};

/// The names of the other pages, which the menu opens, and then the line that saves.
#[derive(Clone, Copy)]
pub(super) struct FrontPage;

impl Page for FrontPage {
    fn lines(&self, bench: &Bench<'_>) -> usize {
        pages(bench).count() + 1
    }

    fn write_line(&self, line: usize, bench: &Bench<'_>, text: &mut Text) -> fmt::Result {
        text.write_str(pages(bench).nth(line).map_or("save and restart", |page| page.0))
    }

    fn change(&mut self, _: usize, change: Change, _: &mut Bench<'_>) -> Option<Order> {
        (change == Change::More).then_some(Order::Save)
    }
}
