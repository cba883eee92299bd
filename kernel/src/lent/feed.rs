//! The confirmed frames that a donor sends to one follower.
//!
//! Release 0.1.0 takes whole journal entries. Later ones get *changes*: the seats present once, and for
//! each frame its checksum, a byte of the seats whose input differs from the last, and those inputs.

use super::Room;
use super::journal::{INPUTS_AT, MAX_ENTRY_LEN, Pages, Shape, checksum_in};
use crate::pace::{MILLISECOND, Moment};
use crate::wire::body::Writer;
use crate::wire::control::topic;
use crate::wire::line::Address;
use crate::wire::tag::Tagger;
use crate::wire::transfer::Frames;
use crate::{Frame, MAX_DATAGRAM};

/// One request draws about so many bytes.
const BYTES_PER_REQUEST: usize = 3 * MAX_DATAGRAM;
/// On a scarce line a datagram is no longer, so that losing one costs little time.
const SCARCE_LEN: usize = 160;
/// What a follower may take to ask again, beyond a round trip.
const MARGIN: i32 = 150 * MILLISECOND;

#[derive(Clone, Copy)]
pub(super) struct Feed {
    /// Where the next datagram begins, if all that is not acknowledged is repeated.
    next: Frames,
    /// Bytes left for the present request.
    budget: u16,
    /// The last frame sent, and one that should be acknowledged by some time.
    sent: Frame,
    awaited: Option<(Frame, Moment)>,
}

impl Feed {
    pub fn new(header: Frames) -> Self {
        Self { next: header, budget: BYTES_PER_REQUEST as u16, sent: header.after, awaited: None }
    }

    /// Takes the follower's next request.
    pub fn ask(&mut self, header: Frames, now: Moment) {
        let is_overdue =
            |(frame, by): (Frame, Moment)| frame.is_after(header.after) && now.since(by) > 0;
        if header.gone || self.awaited.is_some_and(is_overdue) || !self.sent.is_after(header.after)
        {
            *self = Self::new(header);
        }
        self.awaited.take_if(|(frame, _)| !frame.is_after(header.after));
        // Where the line holds an answer back, to begin again at each request would send nothing
        // but its first frames, until they are acknowledged a round trip later.
        if self.budget == 0 || !self.next.after.is_after(header.after) {
            (self.next, self.budget) = (header, BYTES_PER_REQUEST as u16);
        }
    }

    /// Writes the next datagram, if there is one, and returns its topic. `round_trip_end` is when an
    /// answer would be here to what has been sent.
    pub fn write(
        &mut self,
        journal: &Pages<'_>,
        (room, legacy): (Room, bool),
        round_trip_end: Moment,
        body: &mut Writer<'_>,
    ) -> Option<u8> {
        let next = &mut self.next;
        if room.scarce
            && self.sent.is_after(next.after)
            && let Some(checksum) = journal.checksum(self.sent)
        {
            self.awaited.get_or_insert((self.sent, round_trip_end.plus(MARGIN)));
            (next.after, next.checksum) = (self.sent, checksum);
        }
        if self.budget == 0 || !next.gone && next.after == journal.last() {
            return None;
        }
        body.put(next);
        let len = room.len.min(if room.scarce { SCARCE_LEN } else { MAX_DATAGRAM - Address::LEN });
        let (first, mut last, end) = (next.after, None, len - Tagger::MAX_LEN);
        while let Some(entry) = journal.entry(next.after + 1).filter(|_| !next.gone) {
            let written = match legacy {
                true => body.len() + entry.len() <= end && body.raw(entry),
                false => write_change(journal.shape(), last.replace(entry), entry, end, body),
            };
            if !written {
                break;
            }
            (next.after, next.checksum) = (next.after + 1, checksum_in(entry));
        }
        self.sent = next.after;
        self.budget = if next.after == first || next.after == journal.last() {
            0
        } else {
            self.budget.saturating_sub(len.max(200) as u16 + 2)
        };
        Some(if legacy { topic::FRAMES } else { topic::CHANGES })
    }
}

/// False if it would go beyond `end`, or other seats are present than in the `last` entry.
fn write_change(
    shape: Shape,
    last: Option<&[u8]>,
    entry: &[u8],
    end: usize,
    body: &mut Writer<'_>,
) -> bool {
    let (present, before) = (entry[INPUTS_AT - 1], last.unwrap_or(&[0; MAX_ENTRY_LEN]));
    let pairs = shape.inputs(entry).zip(shape.inputs(before)).enumerate();
    let seats = pairs.fold(0_u8, |seats, (seat, (new, old))| seats | u8::from(new != old) << seat);
    let len = INPUTS_AT + seats.count_ones() as usize * shape.input_len();
    if last.is_none() {
        body.byte(present);
    } else if present != before[INPUTS_AT - 1] || body.len() + len > end {
        return false;
    }
    body.raw(&entry[..INPUTS_AT - 1]);
    body.byte(seats);
    shape.inputs(entry).enumerate().all(|(seat, input)| seats >> seat & 1 == 0 || body.raw(input))
}

/// The journal entries in the bytes after a [`Frames`].
pub(super) struct Entries<'b> {
    shape: Shape,
    bytes: &'b [u8],
    are_changes: bool,
    entry: [u8; MAX_ENTRY_LEN],
}

impl<'b> Entries<'b> {
    pub fn new(shape: Shape, topic: u8, mut bytes: &'b [u8]) -> Self {
        let (are_changes, mut entry) = (topic == topic::CHANGES, [0; MAX_ENTRY_LEN]);
        if are_changes {
            entry[INPUTS_AT - 1] = bytes.split_off_first().copied().unwrap_or(0);
        }
        Self { shape, bytes, are_changes, entry }
    }

    pub fn next(&mut self) -> Option<&[u8]> {
        if !self.are_changes {
            return self.bytes.split_off(..self.shape.entry_len());
        }
        let (head, inputs) = self.entry[..self.shape.entry_len()].split_at_mut(INPUTS_AT);
        head[..INPUTS_AT - 1].copy_from_slice(self.bytes.split_off(..INPUTS_AT - 1)?);
        let seats = *self.bytes.split_off_first()?;
        for (seat, input) in inputs.chunks_mut(self.shape.input_len()).enumerate() {
            if seats >> seat & 1 == 1 {
                input.copy_from_slice(self.bytes.split_off(..input.len())?);
            }
        }
        Some(&self.entry[..self.shape.entry_len()])
    }
}

#[cfg(test)]
mod tests {
    use super::super::journal::Journal;
    use super::*;

    #[test]
    fn an_answer_that_is_held_back_goes_on_to_its_end_before_it_is_repeated() {
        let (mut journal, mut bytes) = (Journal::new(Shape::new(1, 8), 600), [0; 600]);
        let mut journal = journal.with(&mut bytes);
        (0..31).for_each(|_| journal.push().fill(0));
        let after = Frame::new(1);
        let header = Frames { after, checksum: journal.checksum(after).unwrap(), gone: false };
        let (mut feed, room) = (Feed::new(header), Room { len: 80, scarce: false });
        let reached = [(); 4].map(|()| {
            feed.ask(header, Moment::ZERO);
            feed.write(&journal, (room, false), Moment::ZERO, &mut Writer::new(&mut [0; 80], 0));
            feed.sent.number()
        });
        assert_eq!(reached, [14, 27, 31, 14]);
    }

    #[test]
    fn changes_have_fixed_bytes_and_end_where_the_seats_change() {
        let (shape, mut bytes, mut last) = (Shape::new(2, 12), [0; 64], None);
        let entries = [
            [1, 1, 1, 1, 3, 0, 0, 8, 9],
            [2, 2, 2, 2, 3, 0, 0, 8, 9],
            [3, 3, 3, 3, 3, 7, 0, 0, 0],
            [4, 4, 4, 4, 1, 7, 0, 0, 0],
        ];
        let mut body = Writer::new(&mut bytes, 0);
        let written = entries
            .each_ref()
            .map(|entry| write_change(shape, last.replace(&entry[..]), entry, 64, &mut body));
        assert_eq!((written, body.len()), ([true, true, true, false], 22));
        assert_eq!(bytes[..22], [3, 1, 1, 1, 1, 2, 8, 9, 2, 2, 2, 2, 0, 3, 3, 3, 3, 3, 7, 0, 0, 0]);
        let mut read = Entries::new(shape, topic::CHANGES, &bytes[..25]);
        entries[..3].iter().for_each(|entry| assert_eq!(read.next(), Some(&entry[..])));
        assert_eq!(read.next(), None);
    }
}
