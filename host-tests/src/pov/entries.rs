//! A recording's entries, each with its place, read one at a time.

use std::iter;
use tickstep::recording::{Entry, Reader, View};
use tickstep::{Frame, FrameInputs, GameSettings, SeatSet};

/// A frame's number can come round again after a reload, so a place does not go by it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Place {
    /// Counts the starts and reloads of a file. Each begins a stretch of unbroken frames.
    pub stretch: usize,
    /// Counts frames from the stretch's own state, which is 0.
    pub index: u32,
}

#[derive(Clone)]
pub(crate) enum Item {
    Start(u64, GameSettings, SeatSet),
    Reload(Vec<u8>),
    Inputs(FrameInputs),
    View(View),
}

/// It ends at the first error.
pub(crate) fn items(file: &[u8]) -> impl Iterator<Item = (Place, Frame, Item)> {
    let (mut reader, mut stretches, mut first) = (Reader::open(file).ok(), 0_usize, Frame::ZERO);
    iter::from_fn(move || {
        loop {
            let (frame, item) = match reader.as_mut()?.next_entry().ok()?? {
                Entry::Start { frame, seed, settings, seats, .. } => {
                    (frame, Item::Start(seed, settings, seats))
                }
                Entry::State { frame, bytes, reload: true, .. } => {
                    (frame, Item::Reload(bytes.to_vec()))
                }
                Entry::Frame { frame, inputs, .. } => (frame, Item::Inputs(inputs)),
                Entry::View(view) => (view.frame(), Item::View(view)),
                _ => continue,
            };
            if matches!(item, Item::Start(..) | Item::Reload(_)) {
                (stretches, first) = (stretches + 1, frame);
            }
            if let (Some(stretch), Ok(index)) =
                (stretches.checked_sub(1), frame.since(first).try_into())
            {
                return Some((Place { stretch, index }, frame, item));
            }
        }
    })
    .fuse()
}

pub(crate) fn inputs(file: &[u8]) -> impl Iterator<Item = (Place, Frame, FrameInputs)> {
    items(file).filter_map(|(place, frame, item)| match item {
        Item::Inputs(inputs) => Some((place, frame, inputs)),
        _ => None,
    })
}

pub(super) fn views(file: &[u8]) -> impl Iterator<Item = (Place, View)> {
    items(file).filter_map(|(place, _, item)| match item {
        Item::View(view) => Some((place, view)),
        _ => None,
    })
}
