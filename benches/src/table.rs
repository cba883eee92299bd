//! Markdown tables, and putting them in place of their older selves in a page.

use anyhow::{Context, Result};
use std::fmt;

pub struct Table {
    pub title: &'static str,
    head: Vec<String>,
    rows: Vec<Vec<String>>,
}

impl Table {
    /// `head` has a bar between the names of its columns.
    pub fn new(title: &'static str, head: &str, rows: impl Iterator<Item = Vec<String>>) -> Self {
        Self { title, head: head.split('|').map(String::from).collect(), rows: rows.collect() }
    }

    /// Replaces the table of `page` that has the same head.
    pub fn put_into(&self, page: &str) -> Result<String> {
        let lines: Vec<_> = page.split_inclusive('\n').collect();
        let is_head = |line: &&str| {
            line.trim().trim_matches('|').split('|').map(str::trim).eq(self.head.iter())
        };
        let first = (lines.iter().position(is_head))
            .with_context(|| format!("no table has the head {}", self.head.join(" | ")))?;
        let old = lines[first..].iter().take_while(|line| line.starts_with('|')).count();
        Ok(format!("{}{self}{}", lines[..first].concat(), lines[first + old..].concat()))
    }
}

/// Columns of numbers are set flush right.
impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_number = |cell: &String| cell.chars().all(|c| !c.is_alphabetic());
        let numeric: Vec<_> = self.rows.iter().take(1).flatten().map(is_number).collect();
        let rule = numeric.iter().map(|&it| if it { "--:" } else { "---" }.into()).collect();
        let rows: Vec<_> = [&self.head, &rule].into_iter().chain(&self.rows).collect();
        for row in &rows {
            for (column, cell) in row.iter().enumerate() {
                let width = rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
                match numeric[column] {
                    true => write!(f, "| {cell:>width$} ")?,
                    false => write!(f, "| {cell:width$} ")?,
                }
            }
            writeln!(f, "|")?;
        }
        Ok(())
    }
}

/// A row of a name and numbers.
pub fn cells(name: impl ToString, numbers: impl IntoIterator<Item = u64>) -> Vec<String> {
    std::iter::once(name.to_string()).chain(numbers.into_iter().map(grouped)).collect()
}

/// With commas between thousands.
pub fn grouped(number: u64) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), number % 1000),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_table_with_the_same_head_is_replaced() {
        let table = Table::new("", "what|count", [cells("new", [1234])].into_iter());
        let other = "| what |\n|---|\n| kept |\n\n";
        let page = format!("{other}|what| count |\n|---|---|\n| a | 1 |\n| b | 2 |\n\nEnd.\n");
        let new = "| what | count |\n| ---  |   --: |\n| new  | 1,234 |\n";
        assert_eq!(table.put_into(&page).unwrap(), format!("{other}{new}\nEnd.\n"));
        assert!(table.put_into(other).unwrap_err().to_string().contains("what | count"));
    }
}
