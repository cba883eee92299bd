//! Keeps what a capture needs, all the time, since a desync is seen well after it happened.

use super::chunks::{Download, Upload};
use super::dump::{self, Checkpoint};
use super::journal::{Journal, Pages, Shape};
use super::{Lent, Room, Service};
use crate::audit::Verdict;
use crate::described::Facts;
use crate::engine::App;
use crate::node::Node;
use crate::pace::{MILLISECOND, Moment};
use crate::wire::body::{self, Writer};
use crate::wire::control::{Envelope, Message, topic};
use crate::wire::transfer::{DumpHeader, WantDump};
use crate::wire::{Kind, Reject};
use crate::{Cabinet, CabinetSet, ConfigError, Event, Frame, Game, capture, file};

/// How long the other side may stay silent before the capture goes without its half.
const PATIENCE: i32 = 2000 * MILLISECOND;
/// On a slow line a chunk comes in fragments, and with loss it can take many tries.
const PATIENCE_ON_SLOW_LINE: i32 = 8000 * MILLISECOND;

/// How the buffer is divided: a journal, two checkpoints and two dumps.
#[derive(Clone, Copy)]
struct Rooms {
    state: usize,
    dump: usize,
    journal: usize,
}

impl Rooms {
    const fn new(state: usize, shape: Shape, history: usize) -> Self {
        let dump = DumpHeader::MAX_LEN + history * shape.entry_len() + state;
        // From the older checkpoint to the newer is a history at most, and as much again until
        // that is verified; each is taken up to a window late.
        Self { state, dump, journal: 3 * history * shape.entry_len() }
    }

    const fn total(self) -> usize {
        2 * self.state + 2 * self.dump + self.journal
    }
}

/// The size of the buffer in an [`Evidence`], for `seats` seats in all and a storage's `history`.
pub const fn evidence_bytes<G: Game>(seats: usize, history: usize) -> usize {
    Facts::of_typed::<G>().evidence_bytes(seats, history)
}

pub(crate) const fn evidence_room(state: usize, bits: u8, seats: usize, history: usize) -> usize {
    Rooms::new(state, Shape::new(seats, bits), history).total()
}

/// Lets a cabinet explain a desync. See [`Session::lend_evidence`](crate::Session::lend_evidence).
///
/// `B` holds at least [`evidence_bytes`] bytes.
pub struct Evidence<B> {
    collector: Collector,
    buffer: B,
}

impl<B: AsMut<[u8]>> Evidence<B> {
    /// Works in `buffer`, whatever it holds.
    pub const fn new(buffer: B) -> Self {
        Self {
            collector: Collector::new(Rooms { state: 0, dump: 0, journal: 0 }, Journal::NONE, 0),
            buffer,
        }
    }

    pub(crate) fn prepare(
        &mut self,
        node: &Node<'_>,
        bounds: [usize; 2],
    ) -> Result<Lent<'_>, ConfigError> {
        let (shape, bytes) = (Shape::of(node.settings()), self.buffer.as_mut());
        let rooms = bounds.map(|bound| Rooms::new(bound, shape, node.engine().history() as usize));
        let (len, needed) = (bytes.len(), rooms[0].total());
        let fitting = rooms.into_iter().find(|rooms| rooms.total() <= len);
        let rooms = fitting.ok_or(ConfigError::Buffer { needed })?;
        let journal = Journal::new(shape, rooms.journal);
        self.collector = Collector::new(rooms, journal, node.desyncs().count());
        Ok((&mut self.collector, bytes))
    }
}

/// The evidence of one desync. While there is one, nothing is overwritten.
struct Case {
    verdict: Verdict,
    checkpoint: Checkpoint,
    opponent: Option<Cabinet>,
    /// The length of the opponent's dump, once it is here.
    their_dump: Option<usize>,
    /// The fetching of that, and when it last moved.
    download: Option<(Download, Moment)>,
    request_due: bool,
    is_line_slow: bool,
}

/// The lent bytes in their parts.
struct Buffers<'b> {
    checkpoints: [&'b mut [u8]; 2],
    own_dump: &'b mut [u8],
    their_dump: &'b mut [u8],
    journal: Pages<'b>,
}

impl Rooms {
    #[inline(never)]
    fn divide<'b>(self, bytes: &'b mut [u8], journal: &'b mut Journal) -> Buffers<'b> {
        let (entries, rest) = bytes.split_at_mut(self.journal);
        let (first, rest) = rest.split_at_mut(self.state);
        let (second, rest) = rest.split_at_mut(self.state);
        let (own_dump, rest) = rest.split_at_mut(self.dump);
        let their_dump = &mut rest[..self.dump];
        Buffers {
            checkpoints: [first, second],
            own_dump,
            their_dump,
            journal: journal.with(entries),
        }
    }
}

/// All of an [`Evidence`] but its bytes.
pub(crate) struct Collector {
    rooms: Rooms,
    journal: Journal,
    /// The node's count of verdicts at the last look.
    verdicts: u8,
    older: Option<Checkpoint>,
    newer: Option<Checkpoint>,
    case: Option<Case>,
    /// The frame and length of this cabinet's dump. It outlives the case, for slow opponents.
    own_dump: Option<(Frame, usize)>,
    uploads: [Upload; Cabinet::COUNT],
    asking: CabinetSet,
}

impl Collector {
    const fn new(rooms: Rooms, journal: Journal, verdicts: u8) -> Self {
        Self {
            rooms,
            journal,
            verdicts,
            older: None,
            newer: None,
            case: None,
            own_dump: None,
            uploads: [Upload::IDLE; Cabinet::COUNT],
            asking: CabinetSet::EMPTY,
        }
    }

    pub(super) fn verdict(&self) -> Option<Verdict> {
        self.case.as_ref().map(|case| case.verdict)
    }

    pub(super) fn is_complete(&self) -> bool {
        self.case.as_ref().is_some_and(|case| case.download.is_none())
    }

    pub(super) fn release(&mut self) {
        self.case = None;
        self.journal.abandon();
    }

    /// Overwrites the older checkpoint only once every member has verified the newer.
    #[inline(never)]
    fn renew_checkpoint(&mut self, bytes: &mut [u8], node: &Node<'_>, app: &mut dyn App) {
        if self.newer.is_some_and(|newer| !node.is_verified(newer.frame)) {
            return;
        }
        let ((place, frame), slot) =
            (node.engine().base(), self.newer.map_or(0, |newer| 1 - newer.slot));
        let len = app.encode(place, self.rooms.divide(bytes, &mut self.journal).checkpoints[slot]);
        let checksum = node.engine().chain().checksum(frame);
        (self.older, self.newer) =
            (self.newer, len.map(|len| Checkpoint { frame, checksum, slot, len }));
    }

    #[cold]
    #[inline(never)]
    fn open_case(
        &mut self,
        bytes: &mut [u8],
        node: &mut Node<'_>,
        app: &mut dyn App,
    ) -> Option<Case> {
        let verdict = node.desyncs().last()?;
        let before = |checkpoint: &Checkpoint| verdict.frame.is_after(checkpoint.frame);
        let checkpoint = self.newer.filter(before).or(self.older).or(self.newer)?;
        let Buffers { checkpoints, own_dump, journal, .. } =
            self.rooms.divide(bytes, &mut self.journal);
        let start = (checkpoint.frame, &checkpoints[checkpoint.slot][..checkpoint.len]);
        let len = dump::write(own_dump, start, &journal, verdict, node, app);
        self.own_dump = len.map(|len| (verdict.frame, len));
        let opponent = node.desyncs().opponent();
        let download = opponent.map(|_| (Download::of(verdict.frame.number()), node.now()));
        let (their_dump, request_due, is_line_slow) = (None, false, false);
        Some(Case {
            verdict,
            checkpoint,
            opponent,
            their_dump,
            download,
            request_due,
            is_line_slow,
        })
    }

    /// Writes the case into a capture that has its summary.
    pub(super) fn write(
        &mut self,
        bytes: &mut [u8],
        mut writer: capture::Writer<'_>,
        own: Cabinet,
    ) -> Result<(), file::Error> {
        let Some(case) = &self.case else { return Ok(()) };
        let (buffers, checkpoint) = (self.rooms.divide(bytes, &mut self.journal), case.checkpoint);
        let (journal, shape) = (&buffers.journal, buffers.journal.shape());
        let state = &buffers.checkpoints[checkpoint.slot][..checkpoint.len];
        writer.checkpoint(checkpoint.frame, checkpoint.checksum, state)?;
        let first = checkpoint.frame + 1;
        let frames = (0..).map_while(|ahead| journal.read(first + ahead));
        let ours = self.own_dump.and_then(|(_, len)| dump::parse(&buffers.own_dump[..len], shape));
        writer.side(own, first, frames, ours.map(|dump| dump.state))?;
        if let (Some(opponent), Some(len)) = (case.opponent, case.their_dump)
            && let Some(theirs) = dump::parse(&buffers.their_dump[..len], shape)
        {
            let frames =
                theirs.entries.chunks_exact(shape.entry_len()).map(|entry| shape.read(entry));
            writer.side(opponent, case.verdict.frame, frames, Some(theirs.state))?;
        }
        writer.finish()
    }
}

impl Service for Collector {
    #[inline]
    fn observe(&mut self, bytes: &mut [u8], node: &mut Node<'_>, app: &mut dyn App) {
        let judged =
            core::mem::replace(&mut self.verdicts, node.desyncs().count()) != self.verdicts;
        let engine = node.engine();
        if self.case.is_some() || !engine.has_state() {
            return;
        }
        // The journal's bytes come first.
        if self.journal.with(bytes).catch_up(engine, || engine.base().1) {
            (self.older, self.newer) = (None, None);
        }
        let is_old =
            |newer: &Checkpoint| engine.base().1.since(newer.frame) >= engine.history() as i32;
        if judged {
            self.case = self.open_case(bytes, node, app);
            if self.case.is_none() || self.own_dump.is_none() {
                app.event(Event::CaptureFailed);
            }
        } else if self.newer.as_ref().is_none_or(is_old) {
            self.renew_checkpoint(bytes, node, app);
        }
    }

    fn tick(&mut self, bytes: &mut [u8], node: &mut Node<'_>, app: &mut dyn App) -> bool {
        self.observe(bytes, node, app);
        let Some(case) = &mut self.case else { return false };
        let patience = if case.is_line_slow { PATIENCE_ON_SLOW_LINE } else { PATIENCE };
        case.download.take_if(|(_, moved_at)| node.now().since(*moved_at) >= patience);
        case.request_due = case.download.is_some();
        case.request_due
    }

    fn receive(
        &mut self,
        bytes: &mut [u8],
        node: &mut Node<'_>,
        _: &mut dyn App,
        message: &Message<'_>,
    ) -> Result<(), Reject> {
        let Envelope { peer, kind: Kind::Member, topic } = message.envelope else { return Ok(()) };
        if topic == topic::WANT_DUMP {
            let (WantDump { chunks: want, appetite }, _) = body::parse(message.body)?;
            if let Some((frame, _)) =
                self.own_dump.filter(|(frame, _)| want.id == Some(frame.number()))
            {
                self.uploads[peer.index()].ask(frame.number(), want, appetite);
                self.asking = self.asking.with(peer);
            }
        } else if topic == topic::DUMP
            && let Some(case) = self.case.as_mut().filter(|case| case.opponent == Some(peer))
            && let Some((download, moved_at)) = &mut case.download
        {
            *moved_at = node.now();
            let room = self.rooms.divide(bytes, &mut self.journal).their_dump;
            case.their_dump = download.receive(message.body, room)?;
            case.download.take_if(|_| case.their_dump.is_some());
        }
        Ok(())
    }

    fn transmit(
        &mut self,
        bytes: &mut [u8],
        node: &Node<'_>,
        room: Room,
        body: &mut Writer<'_>,
    ) -> Option<Envelope> {
        let envelope = |peer, topic| Envelope { peer, kind: Kind::Member, topic };
        if let Some(Case {
            opponent: Some(opponent),
            download: Some((download, _)),
            request_due,
            is_line_slow,
            ..
        }) = &mut self.case
            && core::mem::take(request_due)
        {
            *is_line_slow |= room.scarce;
            let (chunks, appetite) = download.want(room.for_chunks_from(*opponent, node));
            body.put(&WantDump { chunks, appetite });
            return Some(envelope(*opponent, topic::WANT_DUMP));
        }
        loop {
            let (peer, (frame, len)) = (self.asking.first()?, self.own_dump?);
            let dump = &self.rooms.divide(bytes, &mut self.journal).own_dump[..len];
            if self.uploads[peer.index()].serve(frame.number(), dump, body) {
                return Some(envelope(peer, topic::DUMP));
            }
            self.asking = self.asking.without(peer);
        }
    }

    fn collector(&mut self) -> Option<&mut Collector> {
        Some(self)
    }
}
