//! A guest's side of a transfer: fetch a state, follow the confirmed frames, and perhaps sit down.

use super::chunks::Download;
use super::transfer::{Desk, Frames, ImageHeader, WantFrames, WantState};
use crate::node::{Machine, Node, Pass, Phase, Place, Run};
use crate::wire::Reject;
use crate::wire::control::{self, Admission, topic};
use crate::{Cabinet, CabinetSet, Desync, Frame, FrameInputs, SeatSet};

/// A spectator lets so many frames queue, to play smoothly through jitter.
const CUSHION: i32 = 6;
const MAX_FRAMES_PER_TICK: i32 = 6;

pub(super) struct Follow {
    /// `None` once the live state is the feeder's, and the journal holds what comes after it.
    download: Option<Download>,
    /// With the feeder that gave it, for whose history alone it holds.
    admission: Option<(Cabinet, Admission)>,
    request_due: bool,
}

fn ticket(node: &Node<'_>) -> u32 {
    node.lobby.nonce().with(node.loads.into()).0 as u32
}

/// The feeder may have dropped a member since, and then its frames are not those of that view.
fn still_holds(admission: &Admission, node: &Node<'_>) -> bool {
    let confirmed = node.timeline.confirmed;
    let expected = node.settings.layout.seats_of(admission.members - admission.arriving);
    // Nobody is present in the frame that a match starts from.
    let present = node.timeline.seats(confirmed);
    admission.arrival.is_after(confirmed) && (present.is_empty() || (expected - present).is_empty())
}

fn write_row(node: &mut Node<'_>, frame: Frame, inputs: &FrameInputs) {
    node.timeline.row_mut(frame).iter_mut().zip(inputs.packed).for_each(|(to, bits)| *to = bits);
}

impl Follow {
    pub const NEW: Self =
        Self { download: Some(Download::NEW), admission: None, request_due: false };

    pub fn observe(&mut self, node: &Node<'_>) {
        self.admission.take_if(|(feeder, _)| node.phase != Phase::Guest(*feeder));
    }

    pub fn tick(&mut self, desk: &mut Desk<'_>, node: &mut Node<'_>, machine: &mut dyn Machine) {
        self.request_due = matches!(node.phase, Phase::Guest(_));
        if !self.request_due || self.download.is_some() {
            return;
        }
        let backlog = desk.journal.last.since(node.timeline.confirmed);
        let frames = if node.is_spectator() { (backlog - CUSHION).max(1) } else { backlog };
        for _ in 0..frames.min(MAX_FRAMES_PER_TICK) {
            let frame = node.timeline.confirmed + 1;
            let Some((inputs, checksum)) = desk.journal.read(desk.entries, frame) else { break };
            play(node, machine, frame, &inputs);
            if node.timeline.chain(frame) != checksum {
                *self = Self::NEW;
                let odd = CabinetSet::EMPTY.with(node.settings.cabinet);
                return node.judge(machine, Desync { frame, exact: true, odd });
            }
        }
        let confirmed = node.timeline.confirmed;
        let ready = |(_, admission): &mut (Cabinet, Admission)| {
            !admission.floor.is_after(confirmed) && confirmed == desk.journal.last
        };
        if let Some((_, admission)) = self.admission.take_if(ready)
            && still_holds(&admission, node)
        {
            node.sit_down(&admission);
        }
    }

    pub fn state(
        &mut self,
        desk: &mut Desk<'_>,
        node: &mut Node<'_>,
        machine: &mut dyn Machine,
        body: &[u8],
    ) -> Result<(), Reject> {
        let Some(download) = &mut self.download else { return Ok(()) };
        let Some(len) = download.receive(body, desk.image)? else { return Ok(()) };
        *self = Self::NEW;
        let (ImageHeader { frame, checksum, digest, inputs }, state) =
            control::take(&desk.image[..len])?;
        node.has_state = machine.decode(state) && machine.digest(Place::Live) == digest;
        if !node.has_state {
            return Err(Reject::Malformed);
        }
        (self.download, self.request_due) = (None, true);
        node.load(frame, checksum);
        write_row(node, frame, &inputs);
        node.timeline.seal(frame, inputs.seats(), checksum);
        machine.loaded(frame, checksum, None);
        if node.is_spectator() {
            node.announce_start(machine, frame + 1);
            node.announce_recovery(machine, node.settings.cabinet, frame + 1);
        }
        Ok(())
    }

    pub fn frames(
        &mut self,
        desk: &mut Desk<'_>,
        node: &Node<'_>,
        body: &[u8],
    ) -> Result<(), Reject> {
        let (Frames { after, checksum, gone }, entries) = control::take(body)?;
        let journal = &mut *desk.journal;
        let continues = journal.read(desk.entries, after).is_some_and(|(_, own)| own == checksum);
        if self.download.is_some() || !continues {
            return Ok(());
        }
        if gone {
            *self = Self::NEW;
            return Ok(());
        }
        let known = journal.last.since(after) as usize;
        let entries = entries.chunks_exact(journal.shape.entry_len());
        // The feeder itself may have changed sides between two answers.
        let last = journal.read(desk.entries, journal.last).map(|(_, checksum)| checksum);
        let overlap = known.checked_sub(1).and_then(|index| entries.clone().nth(index));
        if overlap.is_some_and(|entry| Some(journal.shape.read(entry).1) != last) {
            return Ok(());
        }
        // The frames not yet played must stay in the journal.
        let room = journal.capacity - 1 - journal.last.since(node.timeline.confirmed) as usize;
        for entry in entries.skip(known).take(room) {
            journal.push(desk.entries).copy_from_slice(entry);
        }
        Ok(())
    }

    pub fn admission(
        &mut self,
        desk: &Desk<'_>,
        node: &Node<'_>,
        feeder: Cabinet,
        body: &[u8],
    ) -> Result<(), Reject> {
        let (admission, _) = control::take::<Admission>(body)?;
        let Admission { members, arriving, .. } = admission;
        let strangers = (members - node.settings.seated) | (arriving - members);
        if !strangers.is_empty() || !arriving.contains(node.settings.cabinet) {
            return Err(Reject::Malformed);
        }
        if admission.ticket == ticket(node) && self.download.is_none() {
            if !admission.arrival.is_near(desk.journal.last) {
                return Err(Reject::Malformed);
            }
            self.admission = Some((feeder, admission));
        }
        Ok(())
    }

    pub fn transmit(
        &mut self,
        desk: &Desk<'_>,
        node: &Node<'_>,
        room: &mut [u8],
    ) -> Option<(u8, usize)> {
        if !core::mem::take(&mut self.request_due) {
            return None;
        }
        if let Some(download) = &mut self.download {
            let desync = node.dispute.last.map(|desync| desync.frame);
            let want = WantState { chunks: download.want(), desync };
            return Some((topic::WANT_STATE, control::put(&want, room)?.len()));
        }
        let after = desk.journal.last;
        let (_, checksum) = desk.journal.read(desk.entries, after)?;
        // Joining without a link to every member would only end in another drop.
        let unlinked = node.players().without(node.settings.cabinet) - node.lobby.linked;
        let ticket = (unlinked.is_empty() && !node.is_spectator()).then(|| ticket(node));
        Some((
            topic::WANT_FRAMES,
            control::put(&WantFrames { after, checksum, ticket }, room)?.len(),
        ))
    }
}

fn play(node: &mut Node<'_>, machine: &mut dyn Machine, frame: Frame, inputs: &FrameInputs) {
    write_row(node, frame, inputs);
    let run = Run { frame, seats: inputs.seats(), guessed: SeatSet::EMPTY, pass: Pass::First };
    let digest = machine.run(run, node.timeline.row_mut(frame));
    node.timeline.set_digest(frame, digest);
    node.timeline.current = frame;
    node.confirm(machine, inputs.seats(), Some(Place::Live));
}
