//! The datagram of steady play, and the coding of inputs as changes.

use crate::bits::BitReader;
use crate::packed::{Packed, is_wide, words};
use crate::{Cabinet, Checksum, Frame};

/// The bytes before the inputs.
pub(crate) const HEADER_LEN: usize = 9;
const NO_CHECKSUM: u32 = 63;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Header {
    /// The last frame of input carried.
    pub head: Frame,
    /// How many frames are carried.
    pub count: u32,
    /// The last frame of the receiver's input that the sender has.
    pub ack: Frame,
    pub confirmed: Option<(Frame, Checksum)>,
    /// The sender's slack in quarter frames or, where [`carries_reach`] holds, its window plus delay.
    pub timing: u8,
}

/// The reach changes rarely, so it borrows the timing byte now and then.
#[inline]
pub(crate) fn carries_reach(head: Frame) -> bool {
    head.number().is_multiple_of(16)
}

impl Header {
    /// The full frame numbers, of which only the low bits travel. The tag covers them, so a
    /// datagram that is too old or too new to be read right is rejected.
    #[inline]
    pub fn context(&self) -> [u32; 2] {
        [self.head.number(), self.ack.number()]
    }

    #[inline]
    pub fn write(&self, from: Cabinet, out: &mut [u8; HEADER_LEN]) {
        let (age, checksum) = self.confirmed.map_or((NO_CHECKSUM, 0), |(frame, checksum)| {
            ((self.head.since(frame) as u32).min(NO_CHECKSUM), checksum.bits())
        });
        let word = u32::from(from.number()) << 1
            | (self.head.number() & 0xff) << 4
            | self.count << 12
            | (self.ack.number() & 0x7f) << 19
            | age << 26;
        out[..4].copy_from_slice(&word.to_le_bytes());
        out[4] = self.timing;
        out[5..].copy_from_slice(&checksum.to_le_bytes());
    }

    /// `have` is the sender's last input that the reader has, `own_head` the reader's own last.
    #[inline]
    pub fn read(bytes: &[u8; HEADER_LEN], have: Frame, own_head: Frame) -> Self {
        let [word @ .., timing, _, _, _, _] = *bytes;
        let ([_, _, _, _, _, checksum @ ..], word) = (*bytes, u32::from_le_bytes(word));
        let head = have + (word >> 4).wrapping_sub(have.number()) as i8 as u32;
        let age = word >> 26;
        let checksum = Checksum::from_bits(u32::from_le_bytes(checksum));
        Self {
            head,
            count: word >> 12 & 0x7f,
            ack: own_head - (own_head.number().wrapping_sub(word >> 19) & 0x7f),
            confirmed: (age != NO_CHECKSUM).then_some((head - age, checksum)),
            timing,
        }
    }
}

/// Codes the change of one seat's input: the numbers of the toggled bits, or all bits if that is
/// shorter, as it is for an analog stick. All bits as zeros announce a change that reaches into the
/// bits of a message, which thus cost nothing at other times.
///
/// Over 32 bits are coded word by word: a flag, and if that word changed, the same as for an input.
#[derive(Clone, Copy)]
pub(crate) struct ChangeCode {
    input_bits: u8,
    index_bits: u8,
    /// With those of a message.
    seat_bits: u8,
}

impl ChangeCode {
    pub const fn new(input_bits: u8) -> Self {
        let index_bits = input_bits.next_power_of_two().trailing_zeros() as u8;
        Self { input_bits, index_bits, seat_bits: input_bits }
    }

    pub const fn with_seat_bits(self, seat_bits: u8) -> Self {
        Self { seat_bits, ..self }
    }

    pub const fn seat_bits(self) -> u8 {
        self.seat_bits
    }

    /// The most bytes that a cabinet's unchanged frames and the change after them can take. One word
    /// that leaves room for a message is narrow enough to make up for its longer code.
    #[inline(always)]
    pub fn max_run_len(self, seats: usize) -> usize {
        let wide_seat = (usize::from(self.seat_bits) + 12).div_ceil(8);
        16 + if is_wide(self.seat_bits) { seats * wide_seat } else { 36 }
    }

    /// Whether a player did something, apart from any message.
    #[inline(always)]
    pub fn is_move(self, toggled: Packed) -> bool {
        match is_wide(self.input_bits) {
            true => toggled.truncated(self.input_bits) != Packed::ZERO,
            false => toggled.low << (32 - self.input_bits) != 0,
        }
    }

    /// `toggled` is not zero. `put` takes a value and its number of bits, 1 to 32.
    #[inline(always)]
    pub fn write(self, toggled: Packed, put: &mut impl FnMut(u32, u32)) {
        match is_wide(self.seat_bits) {
            true => self.write_wide(toggled, put),
            false => self.write_word(toggled.low, put),
        }
    }

    fn write_wide(self, toggled: Packed, put: &mut impl FnMut(u32, u32)) {
        for (index, width) in words(self.seat_bits) {
            let word = toggled.word(index);
            put((word != 0).into(), 1);
            if word != 0 {
                Self::new(width).write_word(word, put);
            }
        }
    }

    #[inline(always)]
    fn write_word(self, toggled: u32, put: &mut impl FnMut(u32, u32)) {
        let (whole, code, bits) = if toggled >> (self.input_bits - 1) > 1 {
            // The flag for all bits, and all zeros but the last, which follows in a flag's place.
            put(1, self.input_bits.into());
            (false, toggled, self.seat_bits.into())
        } else {
            self.shorter(toggled)
        };
        put(whole.into(), 1);
        put(code, bits);
    }

    #[inline(always)]
    fn shorter(self, toggled: u32) -> (bool, u32, u32) {
        let (mut rest, mut code, mut bits) = (toggled, 0, 0);
        while rest != 0 {
            let (index, end) = (rest.trailing_zeros(), bits + u32::from(self.index_bits) + 1);
            if end > self.input_bits.into() {
                return (true, toggled, self.input_bits.into());
            }
            rest &= rest - 1;
            (code, bits) = (code | (index << 1 | u32::from(rest != 0)) << bits, end);
        }
        (false, code, bits)
    }

    #[inline(always)]
    pub fn read(self, from: &mut BitReader<'_>) -> Option<Packed> {
        match is_wide(self.seat_bits) {
            true => self.read_wide(from),
            false => self.read_word(from).map(Packed::new),
        }
    }

    fn read_wide(self, from: &mut BitReader<'_>) -> Option<Packed> {
        words(self.seat_bits).try_fold(Packed::ZERO, |toggled, (index, width)| {
            let word = if from.flag()? { Self::new(width).read_word(from)? } else { 0 };
            Some(toggled.with_word(index, word))
        })
    }

    #[inline(always)]
    fn read_word(self, from: &mut BitReader<'_>) -> Option<u32> {
        let bits = u32::from(self.input_bits);
        if from.flag()? {
            return match from.take_wide(bits)? {
                0 => from.take_wide(self.seat_bits.into()),
                toggled => Some(toggled),
            };
        }
        let mut toggled = 0;
        loop {
            let code = from.take(u32::from(self.index_bits) + 1)?;
            toggled |= 1 << (code >> 1);
            if code & 1 == 0 {
                return Some(toggled & u32::MAX >> (32 - bits));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bits::BitWriter;

    #[test]
    fn changes_of_every_width_come_back_and_fit_their_bound() {
        let mut rng = crate::math::Rng::new(1);
        for bits in 1..=Packed::MAX_BITS {
            let code = ChangeCode::new(bits.min(128)).with_seat_bits(bits);
            for round in 0..200 {
                let mut sparse =
                    || (0..round % 7).fold(rng.next_u32(), |it, _| it & rng.next_u32());
                let toggled = Packed { low: sparse().max(1), high: [(); _].map(|()| sparse()) };
                let toggled = toggled.truncated(bits) | Packed::placed(1, round % bits);
                let mut buffer = [0; 20];
                let mut writer = BitWriter::new(&mut buffer[..]);
                code.write(toggled, &mut |value, bits| writer.put_wide(value, bits));
                let len = writer.finish().div_ceil(8) as usize;
                let flags = if is_wide(bits) { 2 * bits.div_ceil(32) } else { 1 };
                assert!(len <= usize::from(bits + flags).div_ceil(8));
                assert_eq!(code.read(&mut BitReader::new(&buffer[..len])), Some(toggled));
            }
        }
    }

    #[test]
    fn room_for_messages_changes_no_other_code() {
        let written = |code: ChangeCode, toggled| {
            let mut writer = BitWriter::new([0; 8]);
            code.write(Packed::new(toggled), &mut |value, bits| writer.put_wide(value, bits));
            heapless::Vec::<u8, 8>::from_slice(writer.bytes()).unwrap()
        };
        let (plain, roomy) = (ChangeCode::new(15), ChangeCode::new(15).with_seat_bits(24));
        for toggled in [1, 0x4001, 0x7fff] {
            assert_eq!(written(roomy, toggled), written(plain, toggled));
        }
        assert_eq!(written(roomy, 0xab_8001)[..], [1, 0, 1, 0x80, 0xab]);
        assert_eq!(
            roomy.read(&mut BitReader::new(&[1, 0, 1, 0x80, 0xab])),
            Some(Packed::new(0xab_8001))
        );
    }

    #[test]
    #[cfg(feature = "wide-inputs")]
    fn a_wide_change_has_fixed_bytes() {
        let mut writer = BitWriter::new([0; 8]);
        let toggled = Packed::from_u128(1 << 37 | 0xab << 64);
        ChangeCode::new(72).write(toggled, &mut |value, bits| writer.put_wide(value, bits));
        // Words: none, bit 5, all eight bits.
        assert_eq!(writer.bytes(), [0b0101_0010, 0b0101_1110, 0b101]);
    }

    #[test]
    fn a_header_has_fixed_bytes_and_is_read_across_the_wrap() {
        let header = Header {
            head: Frame::new(2),
            count: 7,
            ack: Frame::new(u32::MAX - 1),
            confirmed: Some((Frame::new(u32::MAX), Checksum::from_bits(0x0403_0201))),
            timing: 0xfd,
        };
        let mut bytes = [0; HEADER_LEN];
        header.write(Cabinet::new(5), &mut bytes);
        assert_eq!(bytes, [0x2a, 0x70, 0xf0, 0x0f, 0xfd, 1, 2, 3, 4]);
        assert_eq!(Header::read(&bytes, Frame::new(u32::MAX - 90), Frame::new(40)), header);
    }
}
