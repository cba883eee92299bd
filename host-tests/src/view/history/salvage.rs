//! Cuts the damaged parts out of a recording.

use tickstep::file::Error;
use tickstep::recording::Reader;

/// Each entry point begins with the file's own first bytes.
const PREAMBLE_BYTES: usize = 5;

/// Drops all from each damaged record up to the next entry point. Returns those records' offsets.
pub(super) fn salvage(file: &mut Vec<u8>) -> Result<Vec<usize>, Error> {
    let header = Reader::open(&file[..])?.header().clone();
    let preamble = file[..PREAMBLE_BYTES].to_vec();
    let (mut start, mut kept, mut damaged) = (0, 0, Vec::new());
    while start < file.len() {
        let rest = &file[start..];
        let sound = match Reader::open(rest).map(|reader| (*reader.header() == header, reader)) {
            Ok((true, reader)) => sound_bytes(reader)?,
            _ => Some(0),
        };
        let (sound, next) = sound.map_or((rest.len(), rest.len()), |sound| {
            damaged.push(start + sound);
            let mut later = rest.windows(PREAMBLE_BYTES).enumerate().skip(sound + 1);
            (sound, later.find(|(_, bytes)| *bytes == preamble).map_or(rest.len(), |found| found.0))
        });
        file.copy_within(start..start + sound, kept);
        (start, kept) = (start + next, kept + sound);
    }
    file.truncate(kept);
    Ok(damaged)
}

/// `None` if all are sound.
fn sound_bytes(mut reader: Reader<&[u8]>) -> Result<Option<usize>, Error> {
    loop {
        match reader.next_entry() {
            Ok(Some(_)) => {}
            Ok(None) => return Ok(None),
            Err(Error::Damaged { offset }) => return Ok(Some(offset)),
            Err(error) => return Err(error),
        }
    }
}
