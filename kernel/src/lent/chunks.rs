//! Moves a blob in chunks. The receiver asks for some every tick, more as more arrive, so
//! the sender keeps no timers and never sends faster than it is asked.

use super::Room;
use crate::wire::Reject;
use crate::wire::body::{self, Later, Writer};
use crate::wire::transfer::{Appetite, Chunk, Want};

/// Release 0.1.0 knows no other length, sends this many for a request, and looks 32 ahead.
const USUAL_LEN: u16 = 448;
const USUAL_CHUNKS: u8 = 4;
/// A burst that a receive queue of 64 takes, with room for play.
const MOST_CHUNKS: u8 = 48;
const WINDOW: u32 = u64::BITS;
/// The most that a datagram has around a chunk.
const OVERHEAD: usize = 26;

/// The first of the bits in `mask` from `cursor` on, or else the first of all.
fn next_round(mask: u64, cursor: u32) -> u32 {
    let ahead = mask & u64::MAX.checked_shl(cursor).unwrap_or(0);
    (if ahead == 0 { mask } else { ahead }).trailing_zeros()
}

/// The sender's side.
#[derive(Clone, Copy)]
pub(super) struct Upload {
    first: u32,
    /// Bit `n` is set if chunk `first + n` is wanted, and has not been sent for this request.
    wanted: u64,
    /// The chunk after the last one sent. It goes round the window, so that those under way come
    /// up last.
    cursor: u32,
    chunk_len: u16,
    chunks: u8,
}

impl Upload {
    pub const IDLE: Self = Self { first: 0, wanted: 0, cursor: 0, chunk_len: 0, chunks: 0 };

    /// Takes a request, while the blob is `id`.
    pub fn ask(&mut self, id: u32, want: Want, Later(appetite): Later<Appetite>) {
        let usual = Appetite { held: !u64::from(want.mask), chunks: 0, chunk_len: USUAL_LEN };
        let Appetite { held, chunks, chunk_len } = appetite.unwrap_or(usual);
        (self.first, self.wanted) = match want.id == Some(id) {
            true => (want.first, !held),
            false => (0, (1 << USUAL_CHUNKS) - 1),
        };
        self.chunks = chunks.clamp(USUAL_CHUNKS, MOST_CHUNKS);
        self.chunk_len = chunk_len.clamp(1, USUAL_LEN);
    }

    /// Writes the next chunk that is wanted, if there is one.
    pub fn serve(&mut self, id: u32, blob: &[u8], body: &mut Writer<'_>) -> bool {
        let mut chunks = blob.chunks(self.chunk_len.max(1).into());
        let left = (chunks.len() as u32).saturating_sub(self.first);
        self.wanted &= !u64::MAX.checked_shl(left).unwrap_or(0);
        if self.wanted == 0 || self.chunks == 0 {
            return false;
        }
        let offset = next_round(self.wanted, self.cursor.saturating_sub(self.first));
        let index = self.first + offset;
        (self.wanted, self.chunks) = (self.wanted & !(1 << offset), self.chunks - 1);
        self.cursor = index + 1;
        chunks.nth(index as usize).is_some_and(|chunk| {
            body.put(&Chunk { id, len: blob.len() as u32, index });
            body.raw(chunk)
        })
    }
}

pub(crate) struct Download {
    id: Option<u32>,
    len: u32,
    /// The first chunk that is missing.
    first: u32,
    /// Bit `n` is set if chunk `first + n` is here.
    held: u64,
    /// The chunk to ask release 0.1.0 for next, which keeps no cursor itself.
    cursor: u32,
    chunk_len: u16,
    /// New chunks of late; each request halves the count.
    arrivals: u8,
}

impl Download {
    pub const NEW: Self =
        Self { id: None, len: 0, first: 0, held: 0, cursor: 0, chunk_len: USUAL_LEN, arrivals: 0 };

    /// A download of a blob whose identity is known beforehand.
    pub const fn of(id: u32) -> Self {
        Self { id: Some(id), ..Self::NEW }
    }

    fn chunks(&self) -> u32 {
        self.len.div_ceil(self.chunk_len.into())
    }

    pub fn chunks_held(&self) -> u32 {
        self.first + self.held.count_ones()
    }

    /// Whether `chunk` is of another blob than those that are here.
    pub fn is_undone_by(&self, chunk: &Chunk) -> bool {
        self.chunks_held() > 0 && (self.id, self.len) != (Some(chunk.id), chunk.len)
    }

    pub fn want(&mut self, room: Room) -> (Want, Later<Appetite>) {
        self.chunk_len = (room.len - OVERHEAD).min(USUAL_LEN.into()) as u16;
        let left = if self.len == 0 { USUAL_CHUNKS.into() } else { self.chunks() - self.first };
        let (missing, mut mask) = (!self.held & !(u64::MAX << left.min(u32::BITS)), 0);
        for _ in 0..missing.count_ones().min(USUAL_CHUNKS.into()) {
            let offset = next_round(missing, self.cursor.saturating_sub(self.first));
            (mask, self.cursor) = (mask | 1 << offset, self.first + offset + 1);
        }
        let appetite = Appetite {
            held: self.held,
            chunks: self.arrivals.saturating_add(self.arrivals / 2),
            chunk_len: self.chunk_len,
        };
        self.arrivals /= 2;
        (Want { id: self.id, first: self.first, mask }, Later(Some(appetite)))
    }

    /// Stores a chunk, and returns the blob's length once it is whole. A chunk of another blob
    /// starts the download over.
    pub fn receive(&mut self, body: &[u8], blob: &mut [u8]) -> Result<Option<usize>, Reject> {
        let (Chunk { id, len, index }, bytes) = body::parse(body)?;
        let chunk_len = self.chunk_len;
        let slots = blob.get_mut(..len as usize).map(|blob| blob.chunks_mut(chunk_len.into()));
        let slot = slots.and_then(|mut slots| slots.nth(index as usize));
        let slot = slot.filter(|slot| slot.len() == bytes.len()).ok_or(Reject::Malformed)?;
        if (self.id, self.len) != (Some(id), len) {
            *self = Self { len, cursor: USUAL_CHUNKS.into(), chunk_len, ..Self::of(id) };
        }
        let is_new = |&offset: &u32| offset < WINDOW && self.held >> offset & 1 == 0;
        if let Some(offset) = index.checked_sub(self.first).filter(is_new) {
            slot.copy_from_slice(bytes);
            (self.held, self.arrivals) = (self.held | 1 << offset, self.arrivals.saturating_add(1));
            while self.held & 1 == 1 {
                (self.first, self.held) = (self.first + 1, self.held >> 1);
            }
        }
        Ok((self.first == self.chunks()).then_some(len as usize))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::Rng;

    /// The ticks that 40,000 bytes take if so many of three chunks arrive.
    fn ticks(room: usize, arriving: u32, legacy: bool) -> u32 {
        let (mut rng, room) = (Rng::new(3), Room { len: room, scarce: false });
        let blob: [u8; 40_000] = core::array::from_fn(|_| rng.next_u32() as u8);
        let (mut copy, mut download, mut upload) = ([0; 40_000], Download::NEW, Upload::IDLE);
        let ticks = (1..500).find(|_| {
            let ((want, appetite), mut bytes, mut whole) = (download.want(room), [0; 500], None);
            upload.ask(7, want, Later(appetite.0.filter(|_| !legacy)));
            loop {
                let mut body = Writer::new(&mut bytes[..room.len - 14], 0);
                if !upload.serve(7, &blob, &mut body) {
                    return whole == Some(blob.len());
                }
                let len = body.len();
                if rng.chance(arriving, 3) {
                    whole = download.receive(&bytes[..len], &mut copy).unwrap();
                }
            }
        });
        assert!(copy == blob);
        ticks.unwrap()
    }

    #[test]
    fn a_blob_of_many_windows_arrives_whole_through_heavy_loss() {
        assert!(ticks(512, 2, true) < 60 && ticks(512, 2, false) < 20 && ticks(85, 2, false) < 80);
    }

    #[test]
    fn the_pace_grows_with_what_arrives() {
        assert_eq!([true, false].map(|legacy| ticks(512, 3, legacy)), [23, 5]);
    }
}
