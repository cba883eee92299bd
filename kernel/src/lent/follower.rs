//! A follower's side of a transfer: fetch a state, run the confirmed frames, and perhaps sit down.

use super::chunks::Download;
use super::journal::{Pages, checksum_in};
use crate::Cabinet;
use crate::engine::App;
use crate::node::Node;
use crate::wire::Reject;
use crate::wire::body::{self, Writer};
use crate::wire::control::topic;
use crate::wire::transfer::{Admission, Frames, WantFrames, WantState};

/// A spectator lets so many frames queue, to play smoothly through jitter.
const CUSHION: i32 = 6;
const MAX_FRAMES_PER_TICK: i32 = 6;

pub(super) struct Follower {
    /// `None` once the live state is the donor's, and the journal holds what comes after it.
    download: Option<Download>,
    /// With the donor that gave it, for whose history alone it holds.
    admission: Option<(Cabinet, Admission)>,
    request_due: bool,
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
        Self { download: Some(Download::NEW), admission: None, request_due: false };

    pub fn observe(&mut self, node: &Node<'_>) {
        self.admission.take_if(|(donor, _)| node.donor() != Some(*donor));
    }

    pub fn tick(&mut self, journal: &Pages<'_>, node: &mut Node<'_>, app: &mut dyn App) {
        self.request_due = node.donor().is_some();
        if !self.request_due || self.download.is_some() {
            return;
        }
        let backlog = journal.last().since(node.engine().confirmed());
        let frames =
            if node.settings().is_spectator() { (backlog - CUSHION).max(1) } else { backlog };
        for _ in 0..frames.min(MAX_FRAMES_PER_TICK) {
            let Some((inputs, checksum)) = journal.read(node.engine().confirmed() + 1) else {
                break;
            };
            if !node.follow(app, &inputs, checksum) {
                *self = Self::NEW;
                return;
            }
        }
        let confirmed = node.engine().confirmed();
        let ready = |(_, admission): &mut (Cabinet, Admission)| {
            !admission.floor.is_after(confirmed) && confirmed == journal.last()
        };
        if let Some((_, admission)) = self.admission.take_if(ready)
            && still_holds(&admission, node)
        {
            node.sit_down(&admission);
        }
    }

    pub fn state(
        &mut self,
        room: &mut [u8],
        node: &mut Node<'_>,
        app: &mut dyn App,
        body: &[u8],
    ) -> Result<(), Reject> {
        let Some(download) = &mut self.download else { return Ok(()) };
        let Some(len) = download.receive(body, room)? else { return Ok(()) };
        *self = Self::NEW;
        let (header, state) = body::parse(&room[..len])?;
        node.load_image(app, &header, state)?;
        (self.download, self.request_due) = (None, true);
        Ok(())
    }

    pub fn frames(
        &mut self,
        journal: &mut Pages<'_>,
        node: &Node<'_>,
        body: &[u8],
    ) -> Result<(), Reject> {
        let (Frames { after, checksum, gone }, entries) = body::parse(body)?;
        if self.download.is_some() || journal.checksum(after) != Some(checksum) {
            return Ok(());
        }
        if gone {
            *self = Self::NEW;
            return Ok(());
        }
        let mut frame = after;
        for entry in entries.chunks_exact(journal.entry_len()) {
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
        body: &mut Writer<'_>,
    ) -> Option<u8> {
        if !core::mem::take(&mut self.request_due) {
            return None;
        }
        if let Some(download) = &mut self.download {
            let desync = node.desyncs().last().map(|verdict| verdict.frame);
            body.put(&WantState { chunks: download.want(), desync });
            return Some(topic::WANT_STATE);
        }
        let (after, ticket) = (journal.last(), node.may_apply().then(|| node.ticket()));
        body.put(&WantFrames { after, checksum: journal.checksum(after)?, ticket });
        Some(topic::WANT_FRAMES)
    }
}
