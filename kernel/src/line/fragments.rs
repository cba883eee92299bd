//! Cuts datagrams into fragments, and puts them together again.

use super::shelf::Shelf;
use crate::wire::line::Fragment;
use crate::{Cabinet, Destination, MAX_DATAGRAM};

/// Which share of the line a datagram is sent from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Share {
    Play,
    Spare,
}

/// The bytes before a datagram in the queue: its share, where it goes, and its next fragment's header.
const LABEL_LEN: usize = 2 + Fragment::LEN;
const EVERYONE: u8 = u8::MAX;

/// Datagrams that cannot go on the line at once, or not in one piece.
pub(super) struct Outgoing {
    serial: u16,
    /// Room for one of any length from the spare share, beside the small ones of play.
    queue: Shelf<[u8; MAX_DATAGRAM + 192]>,
}

impl Outgoing {
    pub const EMPTY: Self = Self { serial: 0, queue: Shelf::EMPTY };

    pub fn is_empty(&self) -> bool {
        Shelf::<[u8]>::is_empty(&self.queue)
    }

    /// Queues a datagram made of two parts.
    pub fn push(&mut self, from: Cabinet, share: Share, to: Destination, parts: [&[u8]; 2]) {
        let to = if let Destination::Cabinet(cabinet) = to { cabinet.number() } else { EVERYONE };
        self.serial = (self.serial + 1) % Fragment::SERIALS;
        let first = Fragment { from, serial: self.serial, index: 0, last: false }.to_bytes();
        Shelf::<[u8]>::push(&mut self.queue, &[&[share as u8, to], &first, parts[0], parts[1]]);
    }

    /// Moves the oldest datagram of a share into `out` or, if it does not fit, its next fragment.
    pub fn pop(&mut self, share: Share, out: &mut [u8]) -> Option<(Destination, usize)> {
        let mut popped = None;
        Shelf::<[u8]>::consume(&mut self.queue, |record| {
            let ([own_share, to, header @ ..], rest) =
                record.split_first_chunk_mut::<LABEL_LEN>()?;
            let (fragment, _) = Fragment::read(header).filter(|_| *own_share == share as u8)?;
            let whole = fragment.index == 0 && rest.len() <= out.len();
            let start = if whole { 0 } else { Fragment::LEN };
            let len = rest.len().min(out.len() - start);
            out[..start].copy_from_slice(
                &Fragment { last: len == rest.len(), ..fragment }.to_bytes()[..start],
            );
            out[start..][..len].copy_from_slice(&rest[..len]);
            *header = Fragment { index: fragment.index + 1, ..fragment }.to_bytes();
            let to = match *to {
                EVERYONE => Destination::Everyone,
                number => Destination::Cabinet(Cabinet::new(number)),
            };
            popped = Some((to, start + len));
            Some(LABEL_LEN..LABEL_LEN + len)
        });
        popped
    }
}

/// Keeps a fragment among the `parts`, and gives its datagram if that is now complete.
pub(super) fn assemble<'o>(
    parts: &mut Shelf<[u8]>,
    fragment: &[u8],
    out: &'o mut [u8; MAX_DATAGRAM],
) -> Option<&'o [u8]> {
    let (new, _) = Fragment::read(fragment)?;
    let is_sibling = |old: &Fragment| (old.from, old.serial) == (new.from, new.serial);
    // What is left of an old datagram must be gone before its serial comes round again.
    let is_stale = |old: Fragment| {
        let apart = (old.serial.wrapping_sub(new.serial) / (Fragment::SERIALS / 4)) % 4;
        old.from == new.from && matches!(apart, 1 | 2)
    };
    parts.retain(|part| Fragment::read(part).is_some_and(|(old, _)| !is_stale(old) && old != new));
    parts.push(&[fragment]);
    let siblings = || parts.iter().filter_map(Fragment::read).filter(|(old, _)| is_sibling(old));
    let (last, _) = siblings().find(|(old, _)| old.last)?;
    if siblings().count() <= last.index.into() {
        return None;
    }
    let len = (0..=last.index).try_fold(0, |len, index| {
        let (_, part) = siblings().find(|(old, _)| old.index == index)?;
        out.get_mut(len..len + part.len())?.copy_from_slice(part);
        Some(len + part.len())
    });
    parts.retain(|part| Fragment::read(part).is_some_and(|(old, _)| !is_sibling(&old)));
    Some(&out[..len?])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::Rng;
    use heapless::Vec;

    type Pieces = Vec<Vec<u8, MAX_DATAGRAM>, 64>;

    fn cut(outgoing: &mut Outgoing, from: u8, datagram: &[u8], max: usize, pieces: &mut Pieces) {
        outgoing.push(Cabinet::new(from), Share::Spare, Destination::Everyone, [&[], datagram]);
        let mut out = [0; MAX_DATAGRAM];
        assert_eq!(outgoing.pop(Share::Play, &mut out), None);
        while let Some((_, len)) = outgoing.pop(Share::Spare, &mut out[..max]) {
            pieces.push(Vec::from_slice(&out[..len]).unwrap()).unwrap();
        }
    }

    #[test]
    fn fragments_of_two_senders_in_any_order_give_both_datagrams() {
        let (mut rng, mut parts) = (Rng::new(1), Shelf::<[u8; 2048]>::EMPTY);
        let mut senders = [Outgoing::EMPTY, Outgoing::EMPTY];
        // More rounds than serials, and each loses a fragment of a third datagram.
        for _ in 0..1100 {
            let bytes: [u8; 1024] = core::array::from_fn(|_| rng.next_u32() as u8);
            let (max, mut pieces) = (32 + rng.next_u32() as usize % 40, Pieces::new());
            let sent = [0, 512].map(|at| &bytes[at..][..512 - rng.next_u32() as usize % 440]);
            cut(&mut senders[0], 0, &bytes[..80], max, &mut pieces);
            pieces.swap_remove(rng.next_u32() as usize % pieces.len());
            cut(&mut senders[0], 0, sent[0], max, &mut pieces);
            cut(&mut senders[1], 1, sent[1], max, &mut pieces);
            let mut whole = 0;
            while !pieces.is_empty() {
                let piece = pieces.swap_remove(rng.next_u32() as usize % pieces.len());
                assert!(piece.len() <= max);
                if let Some(datagram) = assemble(&mut parts, &piece, &mut [0; MAX_DATAGRAM]) {
                    assert_eq!(datagram, sent[usize::from(piece[0] >> 4)]);
                    whole += 1;
                }
            }
            assert_eq!(whole, 2);
        }
    }

    #[test]
    fn what_fits_goes_as_it_is() {
        let (mut outgoing, mut pieces) = (Outgoing::EMPTY, Pieces::new());
        cut(&mut outgoing, 0, &[7; 32], 32, &mut pieces);
        assert_eq!(pieces, [[7; 32]]);
    }
}
