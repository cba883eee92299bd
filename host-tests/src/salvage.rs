//! What can still be played of a recording that is damaged, or comes in parts.

use std::borrow::Cow;
use std::ops::Range;
use tickstep::file::Error;
use tickstep::recording::Reader;

/// Begins a recording, and each point in one from which it can be played alone.
const PREAMBLE: &[u8] = b"TSR\x1a\x01";
/// A record's kind, length and guard, and its check.
const FRAMING: usize = 9;
/// A file that is damaged more often is refused.
const MOST_HOLES: usize = 100;

pub(crate) struct Salvage<'a> {
    /// A sound recording.
    pub bytes: Cow<'a, [u8]>,
    /// What was left out of the file for that.
    pub holes: Vec<Range<usize>>,
}

/// Leaves out each damaged record, and what follows it up to the next stored state.
pub(crate) fn recording(file: &[u8]) -> Result<Salvage<'_>, Error> {
    let (mut sound, mut holes, mut start) = (Vec::new(), Vec::<Range<usize>>::new(), 0);
    while start < file.len() || holes.is_empty() {
        let part = &file[start..];
        let good = match read_through(part) {
            Ok(()) if holes.is_empty() => return Ok(Salvage { bytes: file.into(), holes }),
            Ok(()) => {
                sound.extend(part);
                break;
            }
            Err(Error::Cut) if !holes.is_empty() => break,
            Err(Error::Damaged { offset }) if holes.len() < MOST_HOLES => offset,
            Err(error) => return Err(error),
        };
        sound.extend(whole_records(&part[..good]));
        let next = part[good..].windows(PREAMBLE.len()).skip(1).position(|it| it == PREAMBLE);
        let hole = start + good..next.map_or(file.len(), |skipped| start + good + skipped + 1);
        start = hole.end;
        holes.push(hole);
    }
    match sound.is_empty() {
        true => Err(Error::Damaged { offset: holes[0].start }),
        false => Ok(Salvage { bytes: sound.into(), holes }),
    }
}

fn read_through(file: &[u8]) -> Result<(), Error> {
    let mut reader = Reader::open(file)?;
    while reader.next_entry()?.is_some() {}
    Ok(())
}

/// A recording without the half of a record that it may end in, so that another can follow it.
pub(crate) fn whole_records(file: &[u8]) -> &[u8] {
    let (mut whole, mut next) = (0, 0);
    while let Some(rest @ &[_, low, middle, high, ..]) = file.get(next..) {
        if rest.starts_with(PREAMBLE) {
            next += PREAMBLE.len();
            continue;
        }
        next += FRAMING + u32::from_le_bytes([low, middle, high, 0]) as usize;
        if next <= file.len() {
            whole = next;
        }
    }
    &file[..whole]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_records_go_on_past_an_entry_point() {
        let part = [PREAMBLE, &[1, 2, 0, 0, 0], b"ab", b"1234"].concat();
        let file = part.repeat(2);
        assert_eq!(whole_records(&file), file);
        for length in part.len()..file.len() {
            assert_eq!(whole_records(&file[..length]), part);
        }
    }
}
