//! Reads the buttons out of a table, or says what is in doubt.

use super::columns::{self, Column};
use super::row::{Row, follows, value};
use anyhow::{Context, Result, bail, ensure};

/// Returns the number of players, and their buttons frame after frame.
pub(super) fn buttons(text: &str) -> Result<(usize, Vec<u16>)> {
    let lines = (1..).zip(text.lines().flat_map(|line| line.split('\r')));
    let all = lines.map(|(number, line)| Row::new(number, line));
    let heading = all.clone().filter(|row| !row.is_empty()).take_while(columns::is_heading).last();
    let width = heading.as_ref().map_or(usize::MAX, columns::width);
    let rows = all.skip(heading.as_ref().map_or(0, |row| row.number)).map(|mut row| {
        row.cells.truncate(width);
        row
    });
    let mut filled = rows.clone().filter(|row| !row.is_empty());
    let mut first = filled.next().context("the trace has no frames")?;
    if let Some(next) = filled.next().filter(|next| columns::is_numbered_heading(&first, next)) {
        first = next;
    }
    let rows = rows.skip_while(|row| row.number < first.number);
    let named = heading.map(|heading| columns::by_heading(&heading, &first)).transpose()?;
    let mut columns = named.unwrap_or_default();
    columns.resize(first.words().count(), Column::UNNAMED);
    if columns.len() > 1
        && columns.iter().all(|column| matches!(column, Column::Player(_)))
        && columns::counts_frames(rows.clone().filter_map(|row| row.words().next()))?
    {
        columns[0] = Column::Count;
    }
    read(rows, &first, &columns)
}

fn read<'t>(
    rows: impl Iterator<Item = Row<'t>>,
    first: &Row<'t>,
    columns: &[Column],
) -> Result<(usize, Vec<u16>)> {
    let (players, counter) =
        (columns::players(columns), columns.iter().position(|&it| it == Column::Count));
    ensure!(!players.is_empty(), "the trace has no column of buttons");
    let (mut buttons, mut last_count, mut hollow) = (Vec::new(), None, None);
    for row in rows {
        let (number, words) = (row.number, Vec::from_iter(row.words()));
        let is_aligned = row.cells.len() == first.cells.len() && row.cells.len() > 1;
        if words.is_empty() {
            hollow = hollow.or((is_aligned && counter.is_none()).then_some(number));
            continue;
        }
        if let Some(hollow) = hollow {
            bail!(
                "line {hollow} has only empty cells; write 0 where nothing is pressed, or delete the line"
            );
        }
        let mut pairs = row.cells.iter().zip(&first.cells);
        ensure!(
            !(is_aligned && pairs.any(|(cell, above)| cell.is_empty() != above.is_empty())),
            "line {number} has an empty cell where line {} has none, or the reverse; write 0 where nothing is pressed",
            first.number
        );
        for word in players.iter().filter_map(|&index| words.get(index)) {
            buttons.push(value(word).with_context(|| complaint(number, word))?);
        }
        let (found, wanted) = (words.len(), columns.len());
        ensure!(
            found == wanted,
            "line {number} has {found} value(s), but earlier lines have {wanted}"
        );
        if let Some(word) = counter.map(|index| words[index])
            && let Some(last) = last_count.replace(word)
            && !(follows(last, word, 10) || follows(last, word, 16))
        {
            let [word, last] = [word, last].map(beginning);
            bail!(
                "line {number}: frame {word:?} follows {last:?}; a trace has a line for each frame, numbered in plain digits"
            );
        }
    }
    Ok((players.len(), buttons))
}

fn beginning(word: &str) -> String {
    word.chars().take(20).collect()
}

fn complaint(number: usize, word: &str) -> String {
    let hint = match word.contains('.') || word.contains("E+") {
        true => "; a spreadsheet has made a number of it, so have it keep the column as text",
        false => "",
    };
    format!("line {number}: {:?} is not a hexadecimal value from 0 to ffff{hint}", beginning(word))
}
