//! Keeps what a capture needs, all the time, since a desync is seen well after it happened.

use super::chunks::{Download, Want};
use super::journal::{Journal, Shape};
use crate::node::{Envelope, MILLISECOND, Machine, Moment, Node, Pass, Place, Run, Service};
use crate::wire::control::{self, topic};
use crate::wire::{Kind, Reject};
use crate::{Cabinet, CabinetSet, Checksum, ConfigError, Desync, Frame, Game, Input, SeatSet};
use serde::{Deserialize, Serialize};

/// How long the other side may stay silent before the capture goes without its half.
const PATIENCE: i32 = 2000 * MILLISECOND;
const MAX_TESTIMONY_HEADER: usize = 12;

/// Followed by `count` journal entries from the desync's frame on, then by a state.
#[derive(Serialize, Deserialize)]
pub(super) struct Testimony {
    pub state_frame: Frame,
    pub count: u8,
}

/// How the buffer is divided: two checkpoints, two testimonies, and a journal.
#[derive(Clone, Copy)]
struct Rooms {
    state: usize,
    testimony: usize,
    journal: usize,
}

impl Rooms {
    const fn new(state: usize, shape: Shape, history: usize) -> Self {
        let testimony = MAX_TESTIMONY_HEADER + history * shape.entry_len() + state;
        // From the older checkpoint to the newer is a history at most, and as much again until
        // that is verified; each is taken up to a window late.
        Self { state, testimony, journal: 3 * history * shape.entry_len() }
    }

    const fn total(self) -> usize {
        2 * self.state + 2 * self.testimony + self.journal
    }
}

/// The size of the buffer in an [`Evidence`], for `seats` seats in all and a storage's `history`.
pub const fn evidence_bytes<G: Game>(seats: usize, history: usize) -> usize {
    Rooms::new(G::MAX_STATE_BYTES, Shape::new(seats, G::Input::BITS), history).total()
}

/// Lets a cabinet explain a desync. See [`Session::lend_evidence`](crate::Session::lend_evidence).
///
/// `B` holds at least [`evidence_bytes`] bytes.
pub struct Evidence<B> {
    book: Casebook,
    buffer: B,
}

impl<B: AsMut<[u8]>> Evidence<B> {
    /// Works in `buffer`, whatever it holds.
    pub const fn new(buffer: B) -> Self {
        Self {
            book: Casebook::new(Rooms { state: 0, testimony: 0, journal: 0 }, Journal::NONE),
            buffer,
        }
    }

    pub(crate) fn prepare(
        &mut self,
        node: &Node<'_>,
        state_bytes: usize,
    ) -> Result<(), ConfigError> {
        let shape = Shape::of(node);
        let rooms = Rooms::new(state_bytes, shape, node.timeline.history() as usize);
        if self.buffer.as_mut().len() < rooms.total() {
            return Err(ConfigError::Buffer { needed: rooms.total() });
        }
        self.book = Casebook::new(rooms, Journal::new(shape, rooms.journal));
        self.book.verdicts = node.dispute.verdicts;
        Ok(())
    }
}

#[derive(Clone, Copy)]
pub(super) struct Checkpoint {
    pub frame: Frame,
    pub checksum: Checksum,
    pub slot: usize,
    pub len: usize,
}

/// The evidence of one desync. While there is one, nothing is overwritten.
pub(super) struct Case {
    pub desync: Desync,
    pub checkpoint: Checkpoint,
    pub rival: Option<Cabinet>,
    /// The length of the rival's testimony, once it is here.
    pub testimony: Option<usize>,
    /// The fetching of that, and when it last moved.
    pub download: Option<(Download, Moment)>,
}

pub(super) struct Shelves<'b> {
    pub checkpoints: [&'b mut [u8]; 2],
    pub own: &'b mut [u8],
    pub theirs: &'b mut [u8],
    pub entries: &'b mut [u8],
}

pub(crate) struct Casebook {
    rooms: Rooms,
    pub(super) journal: Journal,
    /// The node's count of loads when the journal was begun, if it has been.
    loads: Option<u8>,
    verdicts: u8,
    older: Option<Checkpoint>,
    newer: Option<Checkpoint>,
    pub(super) case: Option<Case>,
    /// The frame and length of this cabinet's testimony. It outlives the case, for slow rivals.
    pub(super) testimony: Option<(Frame, usize)>,
    wants: [Want; Cabinet::COUNT],
    asking: CabinetSet,
    request_due: bool,
}

impl Casebook {
    const fn new(rooms: Rooms, journal: Journal) -> Self {
        Self {
            rooms,
            journal,
            loads: None,
            verdicts: 0,
            older: None,
            newer: None,
            case: None,
            testimony: None,
            wants: [Want::NOTHING; Cabinet::COUNT],
            asking: CabinetSet::EMPTY,
            request_due: false,
        }
    }

    pub(super) fn shelves<'b>(&self, bytes: &'b mut [u8]) -> Shelves<'b> {
        let (first, rest) = bytes.split_at_mut(self.rooms.state);
        let (second, rest) = rest.split_at_mut(self.rooms.state);
        let (own, rest) = rest.split_at_mut(self.rooms.testimony);
        let (theirs, entries) = rest.split_at_mut(self.rooms.testimony);
        Shelves { checkpoints: [first, second], own, theirs, entries }
    }

    pub(super) fn release(&mut self) {
        (self.case, self.loads) = (None, None);
    }

    fn observe(&mut self, bytes: &mut [u8], node: &mut Node<'_>, machine: &mut dyn Machine) {
        let judged = core::mem::replace(&mut self.verdicts, node.dispute.verdicts) != self.verdicts;
        if self.case.is_some() || !node.has_state {
            return;
        }
        let mut shelves = self.shelves(bytes);
        if self.loads.replace(node.loads) != Some(node.loads) {
            self.journal.restart(node.timeline.base().1);
            (self.older, self.newer) = (None, None);
        }
        self.journal.catch_up(shelves.entries, node);
        match node.dispute.last.filter(|_| judged) {
            Some(desync) => self.case = self.open_case(&mut shelves, node, machine, desync),
            None => self.renew_checkpoint(&mut shelves, node, machine),
        }
    }

    /// Overwrites the older checkpoint only once every member has verified the newer.
    fn renew_checkpoint(
        &mut self,
        shelves: &mut Shelves<'_>,
        node: &Node<'_>,
        machine: &dyn Machine,
    ) {
        let (place, frame) = node.timeline.base();
        if let Some(newer) = self.newer {
            let unverified = |cabinet| newer.frame.is_after(node.peer(cabinet).verified);
            if frame.since(newer.frame) < node.timeline.history() as i32
                || node.open_peers().iter().any(unverified)
            {
                return;
            }
        }
        let slot = self.newer.map_or(0, |newer| 1 - newer.slot);
        let len = machine.encode(place, shelves.checkpoints[slot]);
        self.older = self.newer;
        self.newer =
            len.map(|len| Checkpoint { frame, checksum: node.timeline.chain(frame), slot, len });
    }

    fn open_case(
        &mut self,
        shelves: &mut Shelves<'_>,
        node: &mut Node<'_>,
        machine: &mut dyn Machine,
        desync: Desync,
    ) -> Option<Case> {
        let before = |checkpoint: &Checkpoint| desync.frame.is_after(checkpoint.frame);
        let checkpoint = self.newer.filter(before).or(self.older).or(self.newer)?;
        self.testimony =
            self.testify(shelves, node, machine, desync, checkpoint).map(|len| (desync.frame, len));
        let rival = node.dispute.rival;
        let download = rival.map(|_| (Download::of(desync.frame.number()), node.clock.now));
        Some(Case { desync, checkpoint, rival, testimony: None, download })
    }

    /// Writes this cabinet's testimony. The state of the bad frame itself is long gone, so it is
    /// made again from the checkpoint; if the fault does not come back, the confirmed state serves.
    fn testify(
        &self,
        shelves: &mut Shelves<'_>,
        node: &mut Node<'_>,
        machine: &mut dyn Machine,
        desync: Desync,
        checkpoint: Checkpoint,
    ) -> Option<usize> {
        let (confirmed, place) = (node.timeline.confirmed, node.expose_confirmed(machine));
        let saved_len = machine.encode(place, shelves.theirs)?;
        let saved = &shelves.theirs[..saved_len];
        let start = &shelves.checkpoints[checkpoint.slot][..checkpoint.len];
        let reproduced = desync.exact
            && machine.decode(start)
            && self.run_again(shelves.entries, machine, checkpoint.frame, desync.frame)
                == Some(true);
        if !reproduced {
            machine.decode(saved);
        }
        let entries = (0..node.timeline.history())
            .map_while(|ahead| self.journal.entry(shelves.entries, desync.frame + ahead));
        let state_frame = if reproduced { desync.frame } else { confirmed };
        let len = write_testimony(shelves.own, state_frame, entries, machine);
        machine.decode(saved);
        node.go_on_from_confirmed(machine);
        len
    }

    /// Whether running from `start` to `end` gives the state that was confirmed for `end`.
    fn run_again(
        &self,
        entries: &[u8],
        machine: &mut dyn Machine,
        start: Frame,
        end: Frame,
    ) -> Option<bool> {
        for frame in (1..=u32::try_from(end.since(start)).ok()?).map(|ahead| start + ahead) {
            let (mut inputs, _) = self.journal.read(entries, frame)?;
            let run =
                Run { frame, seats: inputs.seats(), guessed: SeatSet::EMPTY, pass: Pass::Settled };
            machine.run(run, &mut inputs.packed);
        }
        let (before, after) =
            (self.journal.read(entries, end - 1)?.1, self.journal.read(entries, end)?.1);
        Some(before.then(machine.digest(Place::Live)) == after)
    }

    fn tick(&mut self, now: Moment) {
        if let Some(case) = &mut self.case {
            case.download.take_if(|(_, moved_at)| now.since(*moved_at) >= PATIENCE);
            self.request_due = true;
        }
    }

    fn receive(
        &mut self,
        bytes: &mut [u8],
        now: Moment,
        envelope: Envelope,
        body: &[u8],
    ) -> Result<(), Reject> {
        let Envelope { peer, kind: Kind::Member, topic } = envelope else { return Ok(()) };
        let theirs = self.shelves(bytes).theirs;
        if topic == topic::WANT_TESTIMONY {
            let (want, _) = control::take::<Want>(body)?;
            if let Some(id) =
                want.id.filter(|&id| self.testimony.is_some_and(|(frame, _)| frame.number() == id))
            {
                self.wants[peer.index()] = want.of_blob(id);
                self.asking = self.asking.with(peer);
            }
        } else if let Some(case) = self.case.as_mut().filter(|case| case.rival == Some(peer))
            && let Some((download, moved_at)) =
                case.download.as_mut().filter(|_| topic == topic::TESTIMONY)
        {
            *moved_at = now;
            case.testimony = download.receive(body, theirs)?;
            case.download.take_if(|_| case.testimony.is_some());
        }
        Ok(())
    }

    fn transmit(&mut self, bytes: &mut [u8], room: &mut [u8]) -> Option<(Envelope, usize)> {
        let envelope = |peer, topic| Envelope { peer, kind: Kind::Member, topic };
        if core::mem::take(&mut self.request_due)
            && let Some(Case { rival: Some(rival), download: Some((download, _)), .. }) =
                &mut self.case
        {
            let left = control::put(&download.want(), room)?.len();
            return Some((envelope(*rival, topic::WANT_TESTIMONY), left));
        }
        loop {
            let (peer, (frame, len)) = (self.asking.first()?, self.testimony?);
            let own = &self.shelves(bytes).own[..len];
            match self.wants[peer.index()].serve(frame.number(), own, room) {
                Some(left) => return Some((envelope(peer, topic::TESTIMONY), left)),
                None => self.asking = self.asking.without(peer),
            }
        }
    }
}

fn write_testimony<'e>(
    room: &mut [u8],
    state_frame: Frame,
    entries: impl Iterator<Item = &'e [u8]> + Clone,
    machine: &dyn Machine,
) -> Option<usize> {
    let total = room.len();
    let mut rest =
        control::put(&Testimony { state_frame, count: entries.clone().count() as u8 }, room)?;
    for entry in entries {
        let slot;
        (slot, rest) = rest.split_at_mut_checked(entry.len())?;
        slot.copy_from_slice(entry);
    }
    Some(total - rest.len() + machine.encode(Place::Live, rest)?)
}

impl<B: AsMut<[u8]>> Service for Evidence<B> {
    fn observe(&mut self, node: &mut Node<'_>, machine: &mut dyn Machine) {
        self.book.observe(self.buffer.as_mut(), node, machine);
    }

    fn tick(&mut self, node: &mut Node<'_>, _: &mut dyn Machine) {
        self.book.tick(node.clock.now);
    }

    fn receive(
        &mut self,
        node: &mut Node<'_>,
        _: &mut dyn Machine,
        envelope: Envelope,
        body: &[u8],
    ) -> Result<(), Reject> {
        self.book.receive(self.buffer.as_mut(), node.clock.now, envelope, body)
    }

    fn transmit(&mut self, _: &Node<'_>, room: &mut [u8]) -> Option<(Envelope, usize)> {
        self.book.transmit(self.buffer.as_mut(), room)
    }

    fn casebook(&mut self) -> Option<(&mut Casebook, &mut [u8])> {
        Some((&mut self.book, self.buffer.as_mut()))
    }
}
