//! A follower's side of a transfer: fetch a state, run the confirmed frames, and perhaps sit down.

use super::Room;
use super::chunks::Download;
use super::compression::Compression;
use super::feed::Entries;
use super::journal::{Pages, checksum_in};
use crate::engine::App;
use crate::node::Node;
use crate::pace::{MILLISECOND, Moment};
use crate::wire::Reject;
use crate::wire::body::{self, Later, Writer};
use crate::wire::control::topic;
use crate::wire::transfer::{Admission, Chunk, Frames, ImageHeader, WantFrames, WantState};
use crate::{Cabinet, JoinFailure};

/// A spectator lets so many frames queue, to play smoothly through jitter.
const CUSHION: i32 = 6;
/// So many frames are run in a tick, or a sixteenth of a long backlog.
const FRAMES_PER_TICK: i32 = 6;
/// With two timeouts, in which the members may have to settle something else first, this is how
/// long a join may make no headway before the follower says so.
const PATIENCE: i32 = 5000 * MILLISECOND;

pub(super) struct Follower {
    /// `None` once the live state is the donor's, and the journal holds what comes after it.
    download: Option<Download>,
    /// With the donor that gave it, for whose history alone it holds.
    admission: Option<(Cabinet, Admission)>,
    request_due: bool,
    /// When the join last made headway, while there is a donor.
    moved_at: Option<Moment>,
}

/// The donor may have dropped a member since, and then its frames are not those of that epoch.
fn still_holds(admission: &Admission, node: &Node<'_>) -> bool {
    let chain = node.engine().chain();
    let expected = node.settings().layout.seats_of(admission.members - admission.arriving);
    // Nobody is present in the frame that a match starts from.
    let present = chain.seats(chain.confirmed());
    admission.arrival.is_after(chain.confirmed())
        && (present.is_empty() || (expected - present).is_empty())
}

impl Follower {
    pub const NEW: Self =
        Self { download: Some(Download::NEW), admission: None, request_due: false, moved_at: None };

    pub fn observe(&mut self, node: &Node<'_>) {
        self.admission.take_if(|(donor, _)| node.donor() != Some(*donor));
    }

    /// Gives this attempt up, and has the node wait before the next.
    fn fail(&mut self, node: &mut Node<'_>, failure: JoinFailure) {
        *self = Self::NEW;
        if let Some(joiner) = node.joiner() {
            joiner.attempts.fail(failure);
        }
    }

    fn note_setback(node: &mut Node<'_>) {
        if let Some(joiner) = node.joiner() {
            joiner.attempts.note_setback(JoinFailure::SlowLine);
        }
    }

    /// A download that stands still is given up. To go on following costs little, so there the
    /// reason is only told.
    fn check_headway(&mut self, node: &mut Node<'_>) {
        let watching = node.settings().is_spectator() && self.download.is_none();
        if watching || node.is_donor_paused() {
            self.moved_at = None;
        }
        let waited = node.now().since(*self.moved_at.get_or_insert(node.now()));
        if waited < PATIENCE + 2 * node.settings().timeout {
            return;
        }
        if self.download.is_some() {
            return self.fail(node, JoinFailure::SlowLine);
        }
        let failure =
            if node.may_apply() { JoinFailure::NotAdmitted } else { JoinFailure::Unreachable };
        if let Some(joiner) = node.joiner() {
            joiner.attempts.explain(failure);
        }
        self.moved_at = None;
    }

    pub fn tick(&mut self, journal: &Pages<'_>, node: &mut Node<'_>, app: &mut dyn App) {
        node.note_tick_outside();
        self.request_due = node.donor().is_some();
        if !self.request_due {
            self.moved_at = None;
            return;
        }
        self.check_headway(node);
        if self.download.is_some() {
            return;
        }
        let backlog = journal.last().since(node.engine().confirmed());
        let frames =
            if node.settings().is_spectator() { (backlog - CUSHION).max(1) } else { backlog };
        for _ in 0..frames.min(FRAMES_PER_TICK.max(backlog / 16)) {
            let Some((inputs, checksum)) = journal.read(node.engine().confirmed() + 1) else {
                break;
            };
            if !node.follow(app, &inputs, checksum) {
                *self = Self::NEW;
                return;
            }
            self.moved_at.take_if(|_| self.admission.is_some());
        }
        let confirmed = node.engine().confirmed();
        let ready = |(_, admission): &mut (Cabinet, Admission)| {
            !admission.floor.is_after(confirmed) && confirmed == journal.last()
        };
        if let Some((donor, admission)) = self.admission.take_if(ready)
            && still_holds(&admission, node)
        {
            node.sit_down(app, donor, &admission);
        }
    }

    /// Takes a chunk of an image, which has this `compression`.
    pub fn state(
        &mut self,
        room: &mut [u8],
        compression: Option<&Compression>,
        node: &mut Node<'_>,
        app: &mut dyn App,
        body: &[u8],
    ) -> Result<(), Reject> {
        let Some(download) = &mut self.download else { return Ok(()) };
        let (chunk, _) = body::parse::<Chunk>(body)?;
        if chunk.len as usize > room.len() {
            return self.no_state(node);
        }
        // The image has grown too old for the donor to go on from.
        if download.is_undone_by(&chunk) {
            Self::note_setback(node);
        }
        let held = download.chunks_held();
        let whole = download.receive(body, room)?;
        self.moved_at.take_if(|_| download.chunks_held() != held);
        let Some(len) = whole else { return Ok(()) };
        *self = Self::NEW;
        let len = compression.map_or(Some(len), |compression| (compression.decompress)(room, len));
        let Some(len) = len else { return self.no_state(node) };
        let (header, state) = ImageHeader::read(node.settings().code.seat_bits(), &room[..len])?;
        if node.load_image(app, &header, state) {
            (self.download, self.request_due) = (None, true);
        } else {
            self.fail(node, JoinFailure::Unreadable);
        }
        Ok(())
    }

    /// The state does not fit the donor's buffer, or this one's.
    pub fn no_state(&mut self, node: &mut Node<'_>) -> Result<(), Reject> {
        if self.download.is_some() {
            self.fail(node, JoinFailure::TooLarge);
        }
        Ok(())
    }

    pub fn frames(
        &mut self,
        journal: &mut Pages<'_>,
        node: &mut Node<'_>,
        (topic, body): (u8, &[u8]),
    ) -> Result<(), Reject> {
        let (Frames { after, checksum, gone }, entries) = body::parse(body)?;
        if self.download.is_some() || journal.checksum(after) != Some(checksum) {
            return Ok(());
        }
        if gone {
            *self = Self::NEW;
            Self::note_setback(node);
            return Ok(());
        }
        if node.settings().is_spectator()
            && let Some(joiner) = node.joiner()
        {
            joiner.attempts.succeed();
            joiner.attempts.forget_setbacks();
        }
        let (mut frame, mut entries) = (after, Entries::new(journal.shape(), topic, entries));
        while let Some(entry) = entries.next() {
            frame = frame + 1;
            // The donor itself may have changed sides between two answers.
            let diverges =
                frame == journal.last() && journal.checksum(frame) != Some(checksum_in(entry));
            // The frames not yet played must stay in the journal.
            if diverges || frame.since(node.engine().confirmed()) >= journal.capacity() as i32 {
                break;
            }
            if frame.is_after(journal.last()) {
                journal.push().copy_from_slice(entry);
            }
        }
        Ok(())
    }

    pub fn admission(
        &mut self,
        journal: &Pages<'_>,
        node: &Node<'_>,
        donor: Cabinet,
        body: &[u8],
    ) -> Result<(), Reject> {
        let (admission, _) = body::parse::<Admission>(body)?;
        let Admission { members, arriving, .. } = admission;
        let strangers = (members - node.settings().seated) | (arriving - members);
        if !strangers.is_empty() || !arriving.contains(node.settings().cabinet) {
            return Err(Reject::Malformed);
        }
        if admission.ticket == node.ticket() && self.download.is_none() {
            if !admission.arrival.is_near(journal.last()) {
                return Err(Reject::Malformed);
            }
            self.admission = Some((donor, admission));
        }
        Ok(())
    }

    /// Returns the topic.
    pub fn transmit(
        &mut self,
        journal: &Pages<'_>,
        node: &Node<'_>,
        (room, decompresses): (Room, bool),
        body: &mut Writer<'_>,
    ) -> Option<u8> {
        if !core::mem::take(&mut self.request_due) {
            return None;
        }
        if let Some(download) = &mut self.download {
            let desync = node.desyncs().last().map(|verdict| verdict.frame);
            let ((chunks, appetite), decompresses) = (
                download.want(room.for_chunks_from(node.donor()?, node)),
                Later(Some(decompresses)),
            );
            body.put(&WantState { chunks, desync, appetite, decompresses });
            return Some(topic::WANT_STATE);
        }
        // With frames still to run, it would keep the members waiting.
        let after = journal.last();
        let is_level = after.since(node.engine().confirmed()) <= 4 * FRAMES_PER_TICK;
        let ticket = (is_level && node.may_apply()).then(|| node.ticket());
        let origin = Later(ticket.map(|_| node.engine().origin()));
        body.put(&WantFrames { after, checksum: journal.checksum(after)?, ticket, origin });
        Some(topic::WANT_FRAMES)
    }
}
