//! A member's side of a transfer. It only ever answers, so a guest cannot slow the match.

use super::chunks::Want;
use super::transfer::{Desk, Frames, ImageHeader, WantFrames, WantState};
use crate::node::{Machine, Node};
use crate::wire::Reject;
use crate::wire::control::{self, Admission, Applicant, topic};
use crate::{Cabinet, CabinetSet, Frame, FrameInputs};

/// An image that nobody has asked for in so many frames makes way for a newer one.
const IMAGE_PATIENCE: i32 = 30;
const DATAGRAMS_PER_REQUEST: u8 = 3;

#[derive(Clone, Copy)]
struct Image {
    id: u32,
    len: usize,
    frame: Frame,
    wanted_at: Frame,
}

#[derive(Clone, Copy)]
enum Answer {
    State(Want),
    Frames { header: Frames, datagrams: u8 },
}

pub(super) struct Feed {
    image: Option<Image>,
    answers: [Answer; Cabinet::COUNT],
    waiting: CabinetSet,
    admit: bool,
}

impl Feed {
    pub const IDLE: Self = Self {
        image: None,
        answers: [Answer::State(Want::NOTHING); Cabinet::COUNT],
        waiting: CabinetSet::EMPTY,
        admit: false,
    };

    pub fn drop_image(&mut self) {
        (self.image, self.waiting) = (None, CabinetSet::EMPTY);
    }

    /// An image is useless once the journal no longer leads on from it.
    pub fn age(&mut self, desk: &Desk<'_>) {
        self.image.take_if(|image| desk.journal.entry(desk.entries, image.frame).is_none());
    }

    fn answer(&mut self, guest: Cabinet, answer: Answer) {
        self.answers[guest.index()] = answer;
        self.waiting = self.waiting.with(guest);
    }

    pub fn want_state(
        &mut self,
        desk: &mut Desk<'_>,
        node: &mut Node<'_>,
        machine: &mut dyn Machine,
        guest: Cabinet,
        body: &[u8],
    ) -> Result<(), Reject> {
        let (WantState { chunks: want, desync }, _) = control::take(body)?;
        let confirmed = node.timeline.confirmed;
        let usable = |image: &Image| {
            let young = confirmed.since(image.frame) < desk.journal.capacity as i32 / 2;
            let in_use = young && confirmed.since(image.wanted_at) < IMAGE_PATIENCE;
            let spoilt =
                desync.is_some_and(|at| at.is_after(image.frame) && !at.is_after(confirmed));
            (want.id == Some(image.id) || in_use) && !spoilt
        };
        self.image = self.image.filter(usable).or_else(|| take_image(desk.image, node, machine));
        if let Some(image) = &mut self.image {
            image.wanted_at = confirmed;
            let want = want.of_blob(image.id);
            self.answer(guest, Answer::State(want));
        }
        Ok(())
    }

    pub fn want_frames(
        &mut self,
        desk: &Desk<'_>,
        node: &mut Node<'_>,
        machine: &mut dyn Machine,
        guest: Cabinet,
        body: &[u8],
    ) -> Result<(), Reject> {
        let (WantFrames { after, checksum, ticket }, _) = control::take(body)?;
        let behind = node.timeline.confirmed.since(after);
        // Its last feeder may have been a little ahead of this one.
        if (-(node.timeline.max_lead() as i32)..0).contains(&behind) && node.roster.pause.is_none()
        {
            return Ok(());
        }
        let gone = desk.journal.read(desk.entries, after).is_none_or(|(_, own)| own != checksum);
        if gone || behind > 0 {
            let header = Frames { after, checksum, gone };
            self.answer(guest, Answer::Frames { header, datagrams: DATAGRAMS_PER_REQUEST });
        }
        if let Some(ticket) = ticket.filter(|_| !gone) {
            let applicant = Applicant { cabinet: guest, ticket };
            if behind <= 2 * node.round_trip_frames(guest) + 16 {
                node.sponsor(machine, applicant);
            }
            self.admit |= node.agreement.decision.joiner.is_some_and(|(last, _)| last == applicant);
        }
        Ok(())
    }

    pub fn transmit(
        &mut self,
        desk: &Desk<'_>,
        node: &Node<'_>,
        room: &mut [u8],
    ) -> Option<(Cabinet, u8, usize)> {
        if core::mem::take(&mut self.admit)
            && let Some((guest, admission)) = admission(node)
        {
            return Some((guest, topic::ADMISSION, control::put(&admission, room)?.len()));
        }
        loop {
            let guest = self.waiting.first()?;
            let written = match &mut self.answers[guest.index()] {
                Answer::State(want) => self.image.and_then(|image| {
                    Some((topic::STATE, want.serve(image.id, &desk.image[..image.len], room)?))
                }),
                Answer::Frames { header, datagrams } => {
                    write_frames(desk, header, datagrams, room).map(|left| (topic::FRAMES, left))
                }
            };
            match written {
                Some((topic, left)) => return Some((guest, topic, left)),
                None => self.waiting = self.waiting.without(guest),
            }
        }
    }
}

fn take_image(room: &mut [u8], node: &mut Node<'_>, machine: &mut dyn Machine) -> Option<Image> {
    let place = node.expose_confirmed(machine);
    let (timeline, frame) = (&node.timeline, node.timeline.confirmed);
    let header = ImageHeader {
        frame,
        checksum: timeline.chain(frame),
        digest: machine.digest(place),
        inputs: FrameInputs::from_row(timeline.seats(frame), timeline.row(frame)),
    };
    let total = room.len();
    let rest = control::put(&header, room)?;
    let len = total - rest.len() + machine.encode(place, rest)?;
    Some(Image { id: header.checksum.bits() ^ frame.number(), len, frame, wanted_at: frame })
}

fn write_frames(
    desk: &Desk<'_>,
    header: &mut Frames,
    datagrams: &mut u8,
    room: &mut [u8],
) -> Option<usize> {
    *datagrams = datagrams.checked_sub(1)?;
    let mut room = control::put(header, room)?;
    let next = |header: &Frames| {
        desk.journal.entry(desk.entries, header.after + 1).filter(|_| !header.gone)
    };
    while let Some(entry) = next(header).filter(|entry| entry.len() <= room.len()) {
        let slot;
        (slot, room) = room.split_at_mut(entry.len());
        slot.copy_from_slice(entry);
        (header.after, header.checksum) = (header.after + 1, desk.journal.shape.read(entry).1);
    }
    if next(header).is_none() {
        *datagrams = 0;
    }
    Some(room.len())
}

/// The admission that the last decision made, while it still stands.
fn admission(node: &Node<'_>) -> Option<(Cabinet, Admission)> {
    let (Applicant { cabinet, ticket }, arrival) = node.agreement.decision.joiner?;
    let admission = Admission {
        ticket,
        view: node.agreement.view,
        members: node.roster.members,
        arriving: node.roster.arriving,
        arrival,
        floor: node.agreement.floor,
    };
    (node.roster.closed.is_empty() && node.watch.unheard.contains(cabinet))
        .then_some((cabinet, admission))
}
