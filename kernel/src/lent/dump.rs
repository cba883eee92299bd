//! One side's evidence of a desync: its frames from the bad one on, and a state that differs.

use super::journal::{Pages, Shape};
use crate::audit::Verdict;
use crate::engine::{App, Pass, Place, Run};
use crate::node::Node;
use crate::wire::body::{self, Writer};
use crate::wire::transfer::DumpHeader;
use crate::{Checksum, Frame, SeatSet};

/// An encoded state from which a desync can be run again.
#[derive(Clone, Copy)]
pub(super) struct Checkpoint {
    pub frame: Frame,
    pub checksum: Checksum,
    pub slot: usize,
    pub len: usize,
}

pub(super) struct Dump<'d> {
    pub entries: &'d [u8],
    pub state: (Frame, &'d [u8]),
}

pub(super) fn parse(bytes: &[u8], shape: Shape) -> Option<Dump<'_>> {
    let (DumpHeader { state_frame, count }, rest) = body::parse(bytes).ok()?;
    let (entries, state) = rest.split_at_checked(usize::from(count) * shape.entry_len())?;
    Some(Dump { entries, state: (state_frame, state) })
}

/// Writes this cabinet's dump into `room` and returns its length. The state of the bad frame itself
/// is long gone, so it is made again from `start`; if the fault does not come back, the confirmed
/// state serves. The live state is as before afterwards, whether or not the game's can be read back.
pub(super) fn write(
    room: &mut [u8],
    start: (Frame, &[u8]),
    journal: &Pages<'_>,
    verdict: Verdict,
    node: &mut Node<'_>,
    app: &mut dyn App,
) -> Option<usize> {
    if let Place::Snapshot(slot) = node.expose_confirmed(app) {
        app.load(slot);
    }
    let entries =
        (0..node.engine().history()).map_while(|ahead| journal.entry(verdict.frame + ahead));
    let mut write_live = |app: &mut dyn App, state_frame| {
        let mut dump = Writer::new(room, 0);
        dump.put(&DumpHeader { state_frame, count: entries.clone().count() as u8 });
        let whole = entries.clone().all(|entry| dump.raw(entry))
            && dump.fill(|rest| app.encode(Place::Live, rest));
        whole.then_some(dump.len())
    };
    let mut len = None;
    app.attempt(&mut |app| {
        let reproduced = verdict.exact
            && app.decode(start.1)
            && run_again(journal, app, start.0, verdict.frame) == Some(true);
        len = reproduced.then(|| write_live(app, verdict.frame)).flatten();
        false
    });
    let len = len.or_else(|| write_live(app, node.engine().confirmed()));
    node.go_on_from_confirmed(app);
    len
}

/// Whether running from `start` to `end` gives the state that was confirmed for `end`.
fn run_again(journal: &Pages<'_>, app: &mut dyn App, start: Frame, end: Frame) -> Option<bool> {
    for frame in (0..u32::try_from(end.since(start)).ok()?).map(|ahead| start + ahead + 1) {
        let (mut inputs, _) = journal.read(frame)?;
        let run = Run {
            frame,
            seats: inputs.seats(),
            guessed: SeatSet::EMPTY,
            pass: Pass::Settled,
            row: 0,
            before: 0,
        };
        app.run(&run, &mut inputs.packed);
    }
    Some(journal.checksum(end - 1)?.then(app.digest(Place::Live)) == journal.checksum(end)?)
}
