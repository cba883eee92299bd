//! The datagram of steady play on a medium that all hear: one for all fellow members.

use super::line::LineKind;
use super::steady::Header;
use super::tag::Covered;
use crate::salt::Salt;
use crate::{Cabinet, CabinetSet, Checksum, Frame};

/// The bytes before the slots, of which each receiver has one, in the order of their numbers.
const COMMON_LEN: usize = 9;
const SLOT_LEN: usize = 2;
const NO_CHECKSUM: u8 = u8::MAX;

/// The bytes before the inputs.
pub(crate) fn header_len(to: CabinetSet) -> usize {
    COMMON_LEN + SLOT_LEN * to.len()
}

/// No two members have a salt that the others know, so the epoch's short name serves.
pub(crate) fn covered(epoch: u32, head: Frame) -> Covered {
    Covered { salt: Salt(epoch.into()), context: [head.number(), 0] }
}

/// `header_for` gives what a steady datagram would tell each receiver. Those differ only in their
/// acknowledgement and timing.
pub(crate) fn write(
    from: Cabinet,
    to: CabinetSet,
    header_for: impl Fn(Cabinet) -> Header,
    out: &mut [u8],
) -> Option<()> {
    let (common, slots) = out.split_first_chunk_mut::<COMMON_LEN>()?;
    let Header { head, count, confirmed, .. } = header_for(to.first()?);
    let (age, checksum) = confirmed.map_or((NO_CHECKSUM, 0), |(frame, checksum)| {
        (head.since(frame).min(NO_CHECKSUM.into()) as u8, checksum.bits())
    });
    let (first, [c0, c1, c2, c3]) = (LineKind::Broadcast.first_byte(from), checksum.to_le_bytes());
    *common = [first, head.number() as u8, count as u8, age, c0, c1, c2, c3, to.bits() as u8];
    for (slot, Header { ack, timing, .. }) in
        slots.as_chunks_mut().0.iter_mut().zip(to.iter().map(header_for))
    {
        *slot = [ack.since(head).min(i8::MAX.into()) as u8, timing];
    }
    Some(())
}

/// What it tells `own`, and where the inputs begin. `have` is the sender's last input that `own`
/// has. `None` if it is cut short or not for `own`.
pub(crate) fn read(whole: &[u8], own: Cabinet, have: Frame) -> Option<(Header, usize)> {
    let (&[_, head, count, age, checksum @ .., to], slots) =
        whole.split_first_chunk::<COMMON_LEN>()?;
    let to = CabinetSet::from_bits(to.into());
    let &[ack, timing] = slots.as_chunks().0.get(to.iter().position(|it| it == own)?)?;
    let head = have + head.wrapping_sub(have.number() as u8) as i8 as u32;
    let checksum = Checksum::from_bits(u32::from_le_bytes(checksum));
    let confirmed = (age != NO_CHECKSUM).then_some((head - age.into(), checksum));
    let header =
        Header { head, count: count.into(), ack: head + ack as i8 as u32, confirmed, timing };
    Some((header, header_len(to)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_receiver_reads_its_own_slot_across_the_wrap() {
        let header_for = |to: Cabinet| Header {
            head: Frame::new(2),
            count: 7,
            ack: Frame::new(u32::MAX - 1) + to.number().into(),
            confirmed: Some((Frame::new(u32::MAX), Checksum::from_bits(0x0403_0201))),
            timing: 0xf0 + to.number(),
        };
        let (to, mut bytes) = (CabinetSet::from_bits(0b1000_0001), [0; 13]);
        write(Cabinet::new(5), to, header_for, &mut bytes).unwrap();
        assert_eq!(bytes, [0x5f, 2, 7, 3, 1, 2, 3, 4, 0x81, 0xfc, 0xf0, 3, 0xf7]);
        for own in (0..8).map(Cabinet::new) {
            let expected = to.contains(own).then(|| (header_for(own), 13));
            assert_eq!(read(&bytes, own, Frame::new(u32::MAX - 90)), expected);
        }
    }
}
