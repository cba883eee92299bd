//! Memory for sending a match's state to newcomers, and for being one.

use super::compression::{self, Compression};
use super::donor::Donor;
use super::follower::Follower;
use super::journal::{Journal, Shape};
use super::{Lent, Room, Service};
use crate::described::Facts;
use crate::engine::App;
use crate::joining::Joiner;
use crate::node::Node;
use crate::wire::body::{self, Writer};
use crate::wire::control::{Envelope, Farewell, Message, topic};
use crate::wire::transfer::ImageHeader;
use crate::wire::{Kind, Reject};
use crate::{ConfigError, Game};

/// The least that will do: about four seconds of frames, and more where the state takes long to send.
const fn needed(state_bytes: usize, shape: Shape) -> usize {
    ImageHeader::max_len(shape.seat_bits())
        + state_bytes
        + (256 + state_bytes / 512) * shape.entry_len()
}

/// The size of the buffer in a [`Transfer`], for a match of `seats` seats in all.
pub const fn transfer_bytes<G: Game>(seats: usize) -> usize {
    Facts::of_typed::<G>().transfer_bytes(seats)
}

pub(crate) const fn transfer_room(state_bytes: usize, seat_bits: u8, seats: usize) -> usize {
    let shape = Shape::new(seats, seat_bits);
    // The frames that pass while a large state crosses a line of 8 kB a second.
    needed(state_bytes, shape) + state_bytes.saturating_sub(1 << 14) / 170 * shape.entry_len()
}

/// Lets a cabinet join or watch a running match, and lets others join or watch its own.
/// See [`Session::lend_transfer`](crate::Session::lend_transfer).
///
/// `B` holds at least [`transfer_bytes`] bytes. With more, a spectator can pause for longer before
/// it needs a new state.
pub struct Transfer<B> {
    state: TransferState,
    joiner: Joiner,
    buffer: B,
}

impl<B: AsMut<[u8]>> Transfer<B> {
    /// Works in `buffer`, whatever it holds.
    pub const fn new(buffer: B) -> Self {
        Self { state: TransferState::new(Journal::NONE, 0, None), joiner: Joiner::BLANK, buffer }
    }

    /// Compresses states with LZ4, between cabinets that both do. That is worth it for a state of
    /// kilobytes on a slow line, and takes 13 KiB of stack while a state is packed.
    #[must_use]
    pub const fn compressed(mut self) -> Self {
        self.state.compression = Some(&compression::LZ4);
        self
    }

    pub(crate) fn prepare(
        &mut self,
        node: &Node<'_>,
        bounds: [usize; 2],
    ) -> Result<(Lent<'_>, &mut Joiner), ConfigError> {
        let Self { state, joiner, buffer } = self;
        let bytes = buffer.as_mut();
        let (shape, len) = (Shape::of(node.settings()), bytes.len());
        let bound = bounds.into_iter().find(|&bound| needed(bound, shape) <= len);
        let bound = bound.ok_or(ConfigError::Buffer { needed: needed(bounds[0], shape) })?;
        let (compression, image_len) =
            (state.compression, ImageHeader::max_len(shape.seat_bits()) + bound);
        let image_room = image_len + compression.map_or(0, |_| compression::slack(image_len));
        let journal = Journal::new(shape, len - image_room);
        *state = TransferState::new(journal, image_room, compression);
        Ok(((state, bytes), joiner))
    }
}

#[expect(clippy::large_enum_variant, reason = "there is no heap to box it on")]
enum Role {
    /// While the cabinet plays.
    Donor(Donor),
    Follower(Follower),
}

/// All of a [`Transfer`] but its bytes, which are an image and then the journal's.
struct TransferState {
    image_room: usize,
    journal: Journal,
    compression: Option<&'static Compression>,
    role: Role,
}

impl TransferState {
    const fn new(
        journal: Journal,
        image_room: usize,
        compression: Option<&'static Compression>,
    ) -> Self {
        Self { image_room, journal, compression, role: Role::Follower(Follower::NEW) }
    }
}

impl Service for TransferState {
    fn observe(&mut self, bytes: &mut [u8], node: &mut Node<'_>, _: &mut dyn App) {
        let (engine, mut journal) =
            (node.engine(), self.journal.with(&mut bytes[self.image_room..]));
        let reloaded = engine.has_state() && journal.catch_up(engine, || engine.confirmed());
        match (&mut self.role, node.is_playing()) {
            (Role::Donor(donor), true) if !reloaded => donor.age(&journal),
            (Role::Follower(follower), false) => follower.observe(node),
            (_, true) => self.role = Role::Donor(Donor::IDLE),
            (_, false) => self.role = Role::Follower(Follower::NEW),
        }
    }

    fn tick(&mut self, bytes: &mut [u8], node: &mut Node<'_>, app: &mut dyn App) -> bool {
        self.observe(bytes, node, app);
        let Role::Follower(follower) = &mut self.role else { return false };
        follower.tick(&self.journal.with(&mut bytes[self.image_room..]), node, app);
        true
    }

    fn receive(
        &mut self,
        bytes: &mut [u8],
        node: &mut Node<'_>,
        app: &mut dyn App,
        message: &Message<'_>,
    ) -> Result<(), Reject> {
        let Message { envelope: Envelope { peer, kind, topic }, body, .. } = *message;
        if kind == Kind::Member {
            // The first farewell has ended the membership, and those that repeat it come here.
            if topic == topic::FAREWELL
                && let Some(cause) = body::parse::<Farewell>(body)?.0.cause.0
            {
                node.note_cause(cause);
            }
            return Ok(());
        }
        let (image, entries) = bytes.split_at_mut(self.image_room);
        let journal = &mut self.journal.with(entries);
        match &mut self.role {
            Role::Donor(donor) if node.is_playing() => match topic {
                topic::WANT_STATE => {
                    donor.want_state((image, journal), self.compression, node, app, peer, body)
                }
                topic::WANT_FRAMES => donor.want_frames(journal, node, app, peer, body),
                _ => Ok(()),
            },
            Role::Follower(follower) if node.follows(peer) => match topic {
                topic::STATE => follower.state(image, None, node, app, body),
                topic::COMPRESSED_STATE if self.compression.is_some() => {
                    follower.state(image, self.compression, node, app, body)
                }
                topic::NO_STATE => follower.no_state(node),
                topic::FRAMES | topic::CHANGES => follower.frames(journal, node, (topic, body)),
                topic::ADMISSION => follower.admission(journal, node, peer, body),
                _ => Ok(()),
            },
            _ => Ok(()),
        }
    }

    fn transmit(
        &mut self,
        bytes: &mut [u8],
        node: &Node<'_>,
        room: Room,
        body: &mut Writer<'_>,
    ) -> Option<Envelope> {
        let (image, entries) = bytes.split_at_mut(self.image_room);
        let journal = &self.journal.with(entries);
        let (peer, topic) = match &mut self.role {
            Role::Donor(donor) if node.is_playing() => {
                donor.transmit((image, journal), node, room, body)?
            }
            Role::Donor(_) => return None,
            Role::Follower(follower) => (
                node.donor()?,
                follower.transmit(journal, node, (room, self.compression.is_some()), body)?,
            ),
        };
        Some(Envelope { peer, kind: Kind::Link, topic })
    }
}
