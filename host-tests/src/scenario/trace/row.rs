//! One line of a table, as an editor or a spreadsheet saves it.

/// What a spreadsheet writes for a formula that fails. As a comment it would drop a frame unseen.
const FORMULA_ERRORS: [&str; 6] = ["#DIV/0!", "#N/A", "#NAME?", "#NUM!", "#REF!", "#VALUE!"];

/// Without its comment.
pub(super) struct Row<'t> {
    pub number: usize,
    /// The empty ones too. Without a delimiter or a tab, the whole line is one.
    pub cells: Vec<&'t str>,
}

impl<'t> Row<'t> {
    pub fn new(number: usize, line: &'t str) -> Self {
        let is_comment =
            |&at: &usize| !FORMULA_ERRORS.iter().any(|error| line[at..].starts_with(error));
        let line = &line
            [..line.match_indices('#').map(|(at, _)| at).find(is_comment).unwrap_or(line.len())];
        // A semicolon comes first, since a file that has them may have decimal commas.
        let delimiter = [';', '|', ','].into_iter().find(|&it| line.contains(it)).unwrap_or('\t');
        let padding = |it: char| it.is_whitespace() || "\"'=\u{1a}\u{feff}".contains(it);
        Self {
            number,
            cells: line.split(delimiter).map(|cell| cell.trim_matches(padding)).collect(),
        }
    }

    /// Its values, each with the index of its cell. One cell may hold several.
    pub fn placed_words(&self) -> impl Iterator<Item = (usize, &'t str)> {
        let words = |(index, cell): (usize, &&'t str)| {
            cell.split_whitespace().map(move |word| (index, word.trim_matches('"')))
        };
        self.cells.iter().enumerate().flat_map(words)
    }

    pub fn words(&self) -> impl Iterator<Item = &'t str> {
        self.placed_words().map(|(_, word)| word)
    }

    pub fn places(&self) -> impl Iterator<Item = usize> {
        self.placed_words().map(|(place, _)| place)
    }

    pub fn is_empty(&self) -> bool {
        self.words().next().is_none()
    }
}

/// A player's buttons.
pub(super) fn value(word: &str) -> Option<u16> {
    let digits = word.strip_prefix("0x").or(word.strip_prefix("0X")).unwrap_or(word);
    u16::from_str_radix(digits, 16).ok()
}

/// A frame's number, which a spreadsheet may have given decimals.
pub(super) fn count(word: &str, radix: u32) -> Option<u64> {
    let (whole, fraction) = word.split_once('.').unwrap_or((word, ""));
    u64::from_str_radix(whole, radix).ok().filter(|_| fraction.bytes().all(|digit| digit == b'0'))
}

pub(super) fn follows(last: &str, next: &str, radix: u32) -> bool {
    let due = count(last, radix).and_then(|last| last.checked_add(1));
    due.is_some() && count(next, radix) == due
}
