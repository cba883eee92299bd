//! Moves a blob in chunks. The receiver asks for a few every tick, so the sender keeps no timers
//! and never sends faster than it is asked.

use crate::wire::Reject;
use crate::wire::body::{self, Writer};
use crate::wire::transfer::{Chunk, Want};

const CHUNK_LEN: usize = 448;
const CHUNKS_PER_REQUEST: u32 = 4;
const WINDOW: u32 = u32::BITS;

impl Want {
    pub const NOTHING: Self = Self { id: None, first: 0, mask: 0 };
    const BEGINNING: Self = Self { id: None, first: 0, mask: (1 << CHUNKS_PER_REQUEST) - 1 };

    /// What to send of the blob `id` in answer.
    pub fn of_blob(self, id: u32) -> Self {
        let sound = self.id == Some(id) && self.mask.count_ones() <= CHUNKS_PER_REQUEST;
        if sound { self } else { Self::BEGINNING }
    }

    /// Writes the next chunk that is wanted, if there is one.
    pub fn serve(&mut self, id: u32, blob: &[u8], body: &mut Writer<'_>) -> bool {
        if self.mask == 0 {
            return false;
        }
        let index = self.first.saturating_add(self.mask.trailing_zeros());
        self.mask &= self.mask - 1;
        blob.chunks(CHUNK_LEN).nth(index as usize).is_some_and(|chunk| {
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
    held: u32,
    /// The chunk to ask for next. It goes round the window, so a lost one comes up again.
    cursor: u32,
}

impl Download {
    pub const NEW: Self = Self { id: None, len: 0, first: 0, held: 0, cursor: 0 };

    /// A download of a blob whose identity is known beforehand.
    pub const fn of(id: u32) -> Self {
        Self { id: Some(id), ..Self::NEW }
    }

    fn chunks(&self) -> u32 {
        self.len.div_ceil(CHUNK_LEN as u32)
    }

    pub fn chunks_held(&self) -> u32 {
        self.first + self.held.count_ones()
    }

    /// Whether `chunk` is of another blob than those that are here.
    pub fn is_undone_by(&self, chunk: &Chunk) -> bool {
        self.chunks_held() > 0 && (self.id, self.len) != (Some(chunk.id), chunk.len)
    }

    pub fn want(&mut self) -> Want {
        if self.len == 0 {
            return Want { id: self.id, ..Want::BEGINNING };
        }
        let span = (self.chunks() - self.first).min(WINDOW);
        let (mut offset, mut mask, mut asked) = (self.cursor.saturating_sub(self.first), 0, 0);
        for _ in 0..span {
            if offset >= span {
                offset = 0;
            }
            if self.held >> offset & 1 == 0 {
                mask |= 1 << offset;
                asked += 1;
            }
            offset += 1;
            if asked == CHUNKS_PER_REQUEST {
                break;
            }
        }
        self.cursor = self.first + offset;
        Want { id: self.id, first: self.first, mask }
    }

    /// Stores a chunk, and returns the blob's length once it is whole. A chunk of another blob
    /// starts the download over.
    pub fn receive(&mut self, body: &[u8], blob: &mut [u8]) -> Result<Option<usize>, Reject> {
        let (Chunk { id, len, index }, bytes) = body::parse(body)?;
        let slot =
            blob.get_mut(..len as usize).and_then(|b| b.chunks_mut(CHUNK_LEN).nth(index as usize));
        let slot = slot.filter(|slot| slot.len() == bytes.len()).ok_or(Reject::Malformed)?;
        if (self.id, self.len) != (Some(id), len) {
            *self = Self { len, cursor: CHUNKS_PER_REQUEST, ..Self::of(id) };
        }
        if let Some(offset) = index.checked_sub(self.first).filter(|&offset| offset < WINDOW) {
            slot.copy_from_slice(bytes);
            self.held |= 1 << offset;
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

    #[test]
    fn a_blob_of_many_windows_arrives_whole_through_heavy_loss() {
        let mut rng = Rng::new(3);
        let blob: [u8; 40_000] = core::array::from_fn(|_| rng.next_u32() as u8);
        let (mut copy, mut download) = ([0; 40_000], Download::NEW);
        let ticks = (1..200).find(|_| {
            let (mut want, mut room, mut whole) = (download.want().of_blob(7), [0; 500], None);
            loop {
                let mut body = Writer::new(&mut room, 0);
                if !want.serve(7, &blob, &mut body) {
                    break;
                }
                let len = body.len();
                if rng.chance(2, 3) {
                    whole = download.receive(&room[..len], &mut copy).unwrap();
                }
            }
            whole == Some(blob.len())
        });
        assert!(ticks.is_some_and(|ticks| ticks < 60), "{ticks:?}");
        assert!(copy == blob);
    }
}
