//! Memory for sending a match's state to newcomers, and for being one.

use super::chunks::Want;
use super::feed::Feed;
use super::follow::Follow;
use super::journal::{Journal, Shape};
use crate::node::{Envelope, Machine, Node, Phase, Service};
use crate::wire::control::topic;
use crate::wire::{Kind, Reject};
use crate::{Checksum, ConfigError, Digest, Frame, FrameInputs, Game, Input};
use serde::{Deserialize, Serialize};

/// Comes before the state in an image.
#[derive(Serialize, Deserialize)]
pub(super) struct ImageHeader {
    pub frame: Frame,
    pub checksum: Checksum,
    pub digest: Digest,
    /// Later inputs are sent as changes from these.
    pub inputs: FrameInputs,
}

const MAX_IMAGE_HEADER: usize = 56;

#[derive(Serialize, Deserialize)]
pub(super) struct WantState {
    pub chunks: Want,
    /// The guest's last desync. Running on from an older image, it might only meet that again.
    pub desync: Option<Frame>,
}

/// Followed by journal entries. `checksum` is that of `after`, and tells histories apart.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Frames {
    pub after: Frame,
    pub checksum: Checksum,
    /// The feeder's history does not go on from there, or no longer reaches back that far.
    pub gone: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct WantFrames {
    pub after: Frame,
    pub checksum: Checksum,
    /// Set by a cabinet that is ready for its seats.
    pub ticket: Option<u32>,
}

const fn needed(state_bytes: usize, shape: Shape) -> usize {
    // About four seconds of frames, and more where the state takes long to send.
    MAX_IMAGE_HEADER + state_bytes + (256 + state_bytes / 512) * shape.entry_len()
}

/// The size of the buffer in a [`Transfer`], for a match of `seats` seats in all.
pub const fn transfer_bytes<G: Game>(seats: usize) -> usize {
    needed(G::MAX_STATE_BYTES, Shape::new(seats, G::Input::BITS))
}

/// Lets a cabinet join or watch a running match, and lets others join or watch its own.
/// See [`Session::lend_transfer`](crate::Session::lend_transfer).
///
/// `B` holds at least [`transfer_bytes`] bytes. With more, a spectator can pause for longer before
/// it needs a new state.
pub struct Transfer<B> {
    courier: Courier,
    buffer: B,
}

impl<B: AsMut<[u8]>> Transfer<B> {
    /// Works in `buffer`, whatever it holds.
    pub const fn new(buffer: B) -> Self {
        Self { courier: Courier::new(Journal::NONE, 0), buffer }
    }

    pub(crate) fn prepare(
        &mut self,
        node: &Node<'_>,
        state_bytes: usize,
    ) -> Result<(), ConfigError> {
        let (shape, len) = (Shape::of(node), self.buffer.as_mut().len());
        let (needed, image_room) = (needed(state_bytes, shape), MAX_IMAGE_HEADER + state_bytes);
        if len < needed {
            return Err(ConfigError::Buffer { needed });
        }
        self.courier = Courier::new(Journal::new(shape, len - image_room), image_room);
        Ok(())
    }
}

/// The lent bytes in their two parts.
pub(super) struct Desk<'b> {
    pub image: &'b mut [u8],
    pub journal: &'b mut Journal,
    pub entries: &'b mut [u8],
}

struct Courier {
    image_room: usize,
    journal: Journal,
    /// The node's count of loads when the journal was begun, if it has been.
    loads: Option<u8>,
    feed: Feed,
    follow: Follow,
}

impl Courier {
    const fn new(journal: Journal, image_room: usize) -> Self {
        Self { image_room, journal, loads: None, feed: Feed::IDLE, follow: Follow::NEW }
    }

    fn parts<'b>(&'b mut self, bytes: &'b mut [u8]) -> (Desk<'b>, &'b mut Feed, &'b mut Follow) {
        let (image, entries) = bytes.split_at_mut(self.image_room);
        (Desk { image, journal: &mut self.journal, entries }, &mut self.feed, &mut self.follow)
    }

    fn observe(&mut self, bytes: &mut [u8], node: &Node<'_>) {
        if node.has_state && self.loads.replace(node.loads) != Some(node.loads) {
            self.journal.restart(node.timeline.confirmed);
            self.feed = Feed::IDLE;
        }
        let (desk, feed, follow) = self.parts(bytes);
        if node.has_state {
            desk.journal.catch_up(desk.entries, node);
        }
        if node.phase == Phase::Member {
            *follow = Follow::NEW;
            feed.age(&desk);
        } else {
            follow.observe(node);
            feed.drop_image();
        }
    }

    fn tick(&mut self, bytes: &mut [u8], node: &mut Node<'_>, machine: &mut dyn Machine) {
        let (mut desk, _, follow) = self.parts(bytes);
        follow.tick(&mut desk, node, machine);
    }

    fn receive(
        &mut self,
        bytes: &mut [u8],
        node: &mut Node<'_>,
        machine: &mut dyn Machine,
        Envelope { peer, kind, topic }: Envelope,
        body: &[u8],
    ) -> Result<(), Reject> {
        let (mut desk, feed, follow) = self.parts(bytes);
        let feeding = kind == Kind::Guest && node.phase == Phase::Member;
        let following = kind == Kind::Guest && node.phase == Phase::Guest(peer);
        match topic {
            topic::WANT_STATE if feeding => feed.want_state(&mut desk, node, machine, peer, body),
            topic::WANT_FRAMES if feeding => feed.want_frames(&desk, node, machine, peer, body),
            topic::STATE if following => follow.state(&mut desk, node, machine, body),
            topic::FRAMES if following => follow.frames(&mut desk, node, body),
            topic::ADMISSION if following => follow.admission(&desk, node, peer, body),
            _ => Ok(()),
        }
    }

    fn transmit(
        &mut self,
        bytes: &mut [u8],
        node: &Node<'_>,
        room: &mut [u8],
    ) -> Option<(Envelope, usize)> {
        let (desk, feed, follow) = self.parts(bytes);
        let (peer, topic, left) = match node.phase {
            Phase::Member => feed.transmit(&desk, node, room)?,
            Phase::Guest(feeder) => {
                let (topic, left) = follow.transmit(&desk, node, room)?;
                (feeder, topic, left)
            }
            _ => return None,
        };
        Some((Envelope { peer, kind: Kind::Guest, topic }, left))
    }
}

impl<B: AsMut<[u8]>> Service for Transfer<B> {
    fn observe(&mut self, node: &mut Node<'_>, _: &mut dyn Machine) {
        self.courier.observe(self.buffer.as_mut(), node);
    }

    fn tick(&mut self, node: &mut Node<'_>, machine: &mut dyn Machine) {
        self.courier.tick(self.buffer.as_mut(), node, machine);
    }

    fn receive(
        &mut self,
        node: &mut Node<'_>,
        machine: &mut dyn Machine,
        envelope: Envelope,
        body: &[u8],
    ) -> Result<(), Reject> {
        self.courier.receive(self.buffer.as_mut(), node, machine, envelope, body)
    }

    fn transmit(&mut self, node: &Node<'_>, room: &mut [u8]) -> Option<(Envelope, usize)> {
        self.courier.transmit(self.buffer.as_mut(), node, room)
    }
}
