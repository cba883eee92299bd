//! Compresses an image where it lies, a block at a time, so that it needs no second buffer.
//!
//! Each block is two bytes of length and then LZ4, or its plain bytes if the length's top bit is set.

use lz4_flex::block::{
    CompressTable, compress_into_with_table, decompress_into, get_maximum_output_size,
};

const BLOCK: usize = 4096;
const LENGTH_LEN: usize = 2;
const PLAIN: u16 = 1 << 15;

/// Both take the buffer and how much of it is used, and return how much is used afterwards.
pub(super) struct Compression {
    /// Never fails if the buffer has [`slack`] beyond that; otherwise it changes nothing.
    pub compress: fn(&mut [u8], usize) -> Option<usize>,
    pub decompress: fn(&mut [u8], usize) -> Option<usize>,
}

/// Called through pointers, so that it is linked only where it is asked for.
pub(super) const LZ4: Compression = Compression { compress, decompress };

/// How much longer than its `len` bytes an image can become.
pub(super) const fn slack(len: usize) -> usize {
    len.div_ceil(BLOCK) * LENGTH_LEN
}

fn compress(buffer: &mut [u8], len: usize) -> Option<usize> {
    let (mut read, mut written) = (slack(len), 0);
    let end = read + len;
    buffer.get_mut(..end)?.copy_within(..len, read);
    let (mut table, mut block) = (CompressTable::small(), [0; get_maximum_output_size(BLOCK)]);
    while read < end {
        let (plain, start) = (read..end.min(read + BLOCK), written + LENGTH_LEN);
        let (len, flag) =
            match compress_into_with_table(&buffer[plain.clone()], &mut block, &mut table) {
                Ok(len) if len < plain.len() => {
                    buffer[start..][..len].copy_from_slice(&block[..len]);
                    (len, 0)
                }
                _ => {
                    buffer.copy_within(plain.clone(), start);
                    (plain.len(), PLAIN)
                }
            };
        buffer[written..start].copy_from_slice(&(len as u16 | flag).to_le_bytes());
        (read, written) = (plain.end, start + len);
    }
    Some(written)
}

fn decompress(buffer: &mut [u8], len: usize) -> Option<usize> {
    let (mut read, mut written, mut block) = (buffer.len().checked_sub(len)?, 0, [0; BLOCK]);
    buffer.copy_within(..len, read);
    while let Some((&length, rest)) = buffer[read..].split_first_chunk() {
        let length = u16::from_le_bytes(length);
        let stored = rest.get(..usize::from(length & !PLAIN))?;
        let len = match length & PLAIN {
            0 => decompress_into(stored, &mut block).ok()?,
            _ => block
                .get_mut(..stored.len())
                .map(|to| to.copy_from_slice(stored))
                .map(|()| stored.len())?,
        };
        read += LENGTH_LEN + stored.len();
        buffer[..read].get_mut(written..written + len)?.copy_from_slice(&block[..len]);
        written += len;
    }
    Some(written)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::Rng;

    const LEN: usize = 5 * BLOCK + 7;

    #[test]
    fn any_mix_of_noise_and_zeros_comes_back_with_no_more_than_the_slack() {
        let mut rng = Rng::new(1);
        for noisy_blocks in 0..64_u32 {
            let image: [u8; LEN] = core::array::from_fn(|at| {
                rng.next_u32() as u8 * (noisy_blocks >> (at / BLOCK) & 1) as u8
            });
            let mut buffer = [0; LEN + slack(LEN)];
            buffer[..LEN].copy_from_slice(&image);
            assert_eq!(compress(&mut buffer[..LEN + 1], LEN), None);
            let len = compress(&mut buffer, LEN).unwrap();
            assert!(len < (noisy_blocks & 31).count_ones() as usize * BLOCK + 200);
            assert_eq!(decompress(&mut { buffer }[..LEN - 1], len), None);
            assert_eq!(decompress(&mut buffer, len), Some(LEN));
            assert!(buffer[..LEN] == image);
        }
    }

    #[test]
    fn nonsense_is_refused_or_stays_within_the_buffer() {
        let mut rng = Rng::new(2);
        for _ in 0..2000 {
            let mut buffer: [u8; 300] = core::array::from_fn(|_| rng.next_u32() as u8);
            buffer[1] &= 0x80;
            let len = decompress(&mut buffer, rng.next_u32() as usize % 310);
            assert!(len.is_none_or(|len| len <= 300));
        }
    }
}
