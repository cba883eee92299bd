//! Which columns of a table are players', by their headings or by what is in them.

use super::row::{Row, count, follows, value};
use anyhow::{Result, bail, ensure};

const COUNTS: [&str; 9] = ["frame", "frames", "tick", "index", "row", "line", "n", "no", "nr"];
const TIMES: [&str; 4] = ["time", "t", "seconds", "ms"];
const NOTES: [&str; 6] = ["note", "notes", "comment", "comments", "remark", "remarks"];
/// A shorter first column that counts up is taken for buttons.
const SHORTEST_COUNT: usize = 4;
/// A player's buttons never rise for so many frames on end.
const LONGEST_RISE: usize = 24;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Column {
    /// With the number in its heading.
    Player(Option<u8>),
    /// The frames' numbers.
    Count,
    Time,
    Notes,
}

impl Column {
    pub const UNNAMED: Self = Self::Player(None);

    pub fn named(heading: &str) -> Self {
        let word =
            heading.split(|it: char| !it.is_alphanumeric()).next().unwrap_or("").to_lowercase();
        let kinds = [(&COUNTS[..], Self::Count), (&TIMES, Self::Time), (&NOTES, Self::Notes)];
        let kind = kinds.into_iter().find(|(names, _)| names.contains(&&*word));
        let number = || heading.trim_matches(|it: char| !it.is_ascii_digit()).parse().ok();
        kind.map_or_else(|| Self::Player(number()), |(_, kind)| kind)
    }
}

/// Whether a row is a title or names the columns, and is not a frame with a slip of the finger in it.
pub(super) fn is_heading(row: &Row<'_>) -> bool {
    let words = Vec::from_iter(row.words());
    let [first, rest @ ..] = &words[..] else { return false };
    let strange = first.chars().filter(|it| !it.is_ascii_hexdigit()).count();
    let is_player = first.len() == 2 && first.contains(['p', 'P']);
    let is_name = strange > 1 && !first.starts_with(|it: char| it.is_ascii_digit() || it == '-');
    // "Match 3" is a title.
    let ends_in_values = rest.last().is_some_and(|last| {
        value(last).is_some() && (row.cells.contains(last) || last.starts_with('0'))
    });
    let names_frames =
        words.iter().any(|word| matches!(Column::named(word), Column::Count) && *word != "n/a");
    names_frames || (is_player || is_name) && !ends_in_values
}

/// A data frame is saved with its columns' numbers above them, and no name for its index.
pub(super) fn is_numbered_heading(row: &Row<'_>, next: &Row<'_>) -> bool {
    row.cells.len() > 2
        && row.placed_words().all(|(place, word)| word.parse() == Ok(place.wrapping_sub(1)))
        && next.places().eq(0..row.cells.len())
}

/// How many cells come before the notes at the end of each row.
pub(super) fn width(heading: &Row<'_>) -> usize {
    let is_note = |name: &&str| Column::named(name) == Column::Notes;
    let notes = heading.cells.iter().position(is_note).filter(|&first| {
        first > 0 && heading.cells[first..].iter().all(|name| name.is_empty() || is_note(name))
    });
    notes.unwrap_or(usize::MAX)
}

/// One for each value of a row like `first`, or none if the `heading` is only a title.
pub(super) fn by_heading(heading: &Row<'_>, first: &Row<'_>) -> Result<Vec<Column>> {
    if first.cells.len() == 1 || heading.cells.len() == 1 {
        let columns = Vec::from_iter(heading.words().map(Column::named));
        return Ok(if columns.len() == first.words().count() { columns } else { Vec::new() });
    }
    if heading.cells.iter().filter(|name| !name.is_empty()).count() < 2 {
        return Ok(Vec::new());
    }
    let mut pairs = heading.cells.iter().zip(&first.cells);
    if let Some((name, _)) = pairs.find(|(name, cell)| !name.is_empty() && cell.is_empty()) {
        bail!(
            "line {}: the column {name:?} is empty; write 0 where nothing is pressed",
            first.number
        );
    }
    let named =
        |place| heading.cells.get(place).map_or(Column::UNNAMED, |name: &&str| Column::named(name));
    Ok(first.places().map(named).collect())
}

/// Whether a first column without a heading holds the frames' numbers.
pub(super) fn counts_frames<'t>(words: impl Iterator<Item = &'t str>) -> Result<bool> {
    let (mut length, mut last, mut decimal, mut hexadecimal) = (0, None, true, true);
    for word in words {
        if let Some(last) = last.replace(word) {
            if count(last, 16).is_none_or(|last| Some(last) >= count(word, 16)) {
                return Ok(false);
            }
            decimal &= follows(last, word, 10);
            hexadecimal &= follows(last, word, 16);
        }
        length += 1;
    }
    if decimal && !hexadecimal && length >= SHORTEST_COUNT {
        return Ok(true);
    }
    ensure!(
        length < if hexadecimal { SHORTEST_COUNT } else { LONGEST_RISE },
        "the first column only counts up. If it numbers the frames, say so in a first line such as \
         \"frame p1 p2\"; if it is a player's, write its first value with 0x"
    );
    Ok(false)
}

/// The indices of the players' columns: by their numbers if all have one, or else as they come.
pub(super) fn players(columns: &[Column]) -> Vec<usize> {
    let number = |(index, column): (usize, &Column)| match *column {
        Column::Player(number) => Some((number, index)),
        _ => None,
    };
    let mut players = Vec::from_iter(columns.iter().enumerate().filter_map(number));
    if players.iter().all(|(number, _)| number.is_some()) {
        players.sort_unstable();
    }
    players.into_iter().map(|(_, index)| index).collect()
}
