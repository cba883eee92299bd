//! Reads all that is in a flash, a recording or a capture. Compiled once for each release.

use super::brawl::Brawl;
use super::hal::flash::{FileKind, Store};
use super::kernel::capture::Capture;
use super::kernel::recording::{Entry, Reader, Replay};
use super::kernel::{FrameInputs, Seat};
use released_cabinet::emulated::{RamFlash, SETTINGS_BYTES};
use std::ops::ControlFlow;

/// Each file's number, and a line for everything in it.
pub fn in_flash(image: &[u8]) -> Vec<(u32, Vec<String>)> {
    let (mut pages, mut backlog) = (image[SETTINGS_BYTES..].to_vec(), [0; 4096]);
    let range = 0..pages.len() as u32;
    let flash = RamFlash::new(&mut pages, |_, _: &[u8]| {});
    let (mut store, mut files) = (Store::mount(flash, range, 16, &mut backlog).unwrap(), vec![]);
    store.list(|file| files.push(file)).unwrap();
    files.sort_by_key(|file| file.number);
    let contents = files.iter().map(|file| {
        let mut bytes = Vec::new();
        let append = |piece: &[u8]| {
            bytes.extend_from_slice(piece);
            ControlFlow::Continue(())
        };
        store.read(file.number, 0, append).unwrap();
        assert_eq!(bytes.len(), file.length as usize);
        let read = if file.kind == FileKind::Capture { in_capture } else { in_recording };
        (file.number, read(&bytes))
    });
    contents.collect()
}

fn inputs(inputs: &FrameInputs) -> Vec<u32> {
    inputs.seats().iter().filter_map(|seat| inputs.packed(seat)).collect()
}

/// Also plays it with this release's brawl, which checks the stored checksums.
pub fn in_recording(file: &[u8]) -> Vec<String> {
    let (mut reader, mut lines) = (Reader::open(file).unwrap(), Vec::new());
    while let Some(entry) = reader.next_entry().unwrap() {
        lines.push(match entry {
            Entry::Meta(meta) => format!("meta {meta:?}"),
            Entry::Start { frame, checksum, seed, settings, seats, .. } => {
                format!("start {frame} {checksum} {seed} {settings:?} {}", seats.bits())
            }
            Entry::State { frame, checksum, bytes, reload, .. } => {
                let kind = if reload { "reload" } else { "keyframe" };
                format!("{kind} {frame} {checksum} {bytes:?}")
            }
            Entry::Frame { frame, inputs: held, checksum, .. } => {
                let (seats, checksum) = (held.seats().len(), checksum.map(|it| it.bits()));
                format!("frame of {seats} {frame} {:?} {checksum:?}", inputs(&held))
            }
            Entry::View(view) => {
                let guessed = [0, 1].map(|seat| view.predicted(Seat::new(seat)));
                format!("view {} {guessed:?} {:?}", view.frame(), view.round_trip())
            }
            other => format!("{other:?}"),
        });
    }
    let mut replay = Replay::<Brawl, _>::open(file, &[]).unwrap();
    // The odd one of a desync has recorded checksums that no sound replay reaches.
    let sound = std::iter::from_fn(|| replay.advance().transpose()).all(|step| step.is_ok());
    let ending = if reader.truncated() { "cut" } else { "ended" };
    lines.push(format!("{ending}, sound: {sound} {} {}", replay.frame(), replay.checksum()));
    lines
}

fn in_capture(file: &[u8]) -> Vec<String> {
    let capture = Capture::open(file).unwrap();
    let (summary, checkpoint) = (capture.summary, capture.checkpoint);
    let mut lines = vec![
        format!("desync {} {} {}", summary.frame, summary.exact, summary.odd.bits()),
        format!("checkpoint {} {} {:?}", checkpoint.frame, checkpoint.checksum, checkpoint.state),
        format!("truncated: {}", capture.truncated),
    ];
    lines.extend(capture.metadata().map(|meta| format!("meta {meta:?}")));
    for (name, side) in ["own", "other"].iter().zip([capture.own].iter().chain(&capture.other)) {
        let diverged = side.diverged.map(|(frame, state)| (frame.number(), state));
        lines.push(format!("{name} side {} {diverged:?}", side.cabinet.number()));
        lines
            .extend(side.frames().map(|(at, held, sum)| format!("{at} {:?} {sum}", inputs(&held))));
    }
    lines
}
