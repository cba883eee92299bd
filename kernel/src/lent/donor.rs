//! A member's side of a transfer. It only ever answers, so a follower cannot slow the match.

use super::journal::Pages;
use crate::engine::App;
use crate::membership::Applicant;
use crate::node::Node;
use crate::wire::Reject;
use crate::wire::body::{self, Writer};
use crate::wire::control::topic;
use crate::wire::transfer::{Frames, ImageHeader, Want, WantFrames, WantState};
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
    NoState,
    Frames { header: Frames, datagrams: u8 },
}

pub(super) struct Donor {
    image: Option<Image>,
    answers: [Answer; Cabinet::COUNT],
    waiting: CabinetSet,
    admission_due: bool,
}

impl Donor {
    pub const IDLE: Self = Self {
        image: None,
        answers: [Answer::State(Want::NOTHING); Cabinet::COUNT],
        waiting: CabinetSet::EMPTY,
        admission_due: false,
    };

    /// An image is useless once the journal no longer leads on from it.
    #[inline]
    pub fn age(&mut self, journal: &Pages<'_>) {
        self.image.take_if(|image| journal.entry(image.frame).is_none());
    }

    fn answer(&mut self, follower: Cabinet, answer: Answer) {
        self.answers[follower.index()] = answer;
        self.waiting = self.waiting.with(follower);
    }

    pub fn want_state(
        &mut self,
        (room, journal): (&mut [u8], &Pages<'_>),
        node: &mut Node<'_>,
        app: &mut dyn App,
        follower: Cabinet,
        body: &[u8],
    ) -> Result<(), Reject> {
        let (WantState { chunks: want, desync }, _) = body::parse(body)?;
        node.note_follower(follower);
        let confirmed = node.engine().confirmed();
        let usable = |image: &Image| {
            let young = confirmed.since(image.frame) < journal.capacity() as i32 / 2;
            let in_use = young && confirmed.since(image.wanted_at) < IMAGE_PATIENCE;
            let spoilt =
                desync.is_some_and(|at| at.is_after(image.frame) && !at.is_after(confirmed));
            (want.id == Some(image.id) || in_use) && !spoilt
        };
        self.image = self.image.filter(usable).or_else(|| take_image(room, node, app));
        if let Some(image) = &mut self.image {
            image.wanted_at = confirmed;
            let want = want.of_blob(image.id);
            self.answer(follower, Answer::State(want));
        } else {
            self.answer(follower, Answer::NoState);
        }
        Ok(())
    }

    pub fn want_frames(
        &mut self,
        journal: &Pages<'_>,
        node: &mut Node<'_>,
        app: &mut dyn App,
        follower: Cabinet,
        body: &[u8],
    ) -> Result<(), Reject> {
        let (WantFrames { after, checksum, ticket, origin }, _) = body::parse(body)?;
        let behind = node.engine().confirmed().since(after);
        // Its last donor may have been a little ahead of this one.
        if (-i32::from(node.settings().max_lead())..0).contains(&behind) && !node.is_stopping() {
            return Ok(());
        }
        let gone = journal.checksum(after) != Some(checksum);
        if gone || behind > 0 {
            let header = Frames { after, checksum, gone };
            self.answer(follower, Answer::Frames { header, datagrams: DATAGRAMS_PER_REQUEST });
        }
        if let Some(ticket) = ticket.filter(|_| !gone) {
            let applicant = Applicant { cabinet: follower, ticket };
            // Else it might come to be the only one with inputs that it cannot pass on.
            let is_shared = origin.0.is_none_or(|origin| node.is_verified(origin));
            if is_shared && behind <= 2 * node.round_trip_frames(follower) + 16 {
                node.sponsor(app, applicant);
            }
            self.admission_due |=
                node.admission().is_some_and(|(admitted, _)| admitted == applicant);
        }
        Ok(())
    }

    /// Returns the receiver and the topic.
    pub fn transmit(
        &mut self,
        (room, journal): (&[u8], &Pages<'_>),
        node: &Node<'_>,
        body: &mut Writer<'_>,
    ) -> Option<(Cabinet, u8)> {
        if core::mem::take(&mut self.admission_due)
            && let Some((applicant, admission)) = node.admission()
        {
            body.put(&admission);
            return Some((applicant.cabinet, topic::ADMISSION));
        }
        loop {
            let follower = self.waiting.first()?;
            let topic = match (&mut self.answers[follower.index()], self.image) {
                (Answer::State(want), Some(image)) => {
                    want.serve(image.id, &room[..image.len], body).then_some(topic::STATE)
                }
                (answer @ Answer::NoState, _) => {
                    *answer = Answer::State(Want::NOTHING);
                    Some(topic::NO_STATE)
                }
                (Answer::Frames { header, datagrams: datagrams @ 1.. }, _) => {
                    let more = write_frames(journal, header, body);
                    *datagrams = if more { *datagrams - 1 } else { 0 };
                    Some(topic::FRAMES)
                }
                _ => None,
            };
            if let Some(topic) = topic {
                return Some((follower, topic));
            }
            self.waiting = self.waiting.without(follower);
        }
    }
}

fn take_image(room: &mut [u8], node: &mut Node<'_>, app: &mut dyn App) -> Option<Image> {
    let place = node.expose_confirmed(app);
    let (engine, frame) = (node.engine(), node.engine().confirmed());
    let checksum = engine.chain().checksum(frame);
    let inputs = FrameInputs::from_row(engine.chain().seats(frame), engine.inputs().row(frame));
    let mut image = Writer::new(room, 0);
    image.put(&ImageHeader { frame, checksum, digest: app.digest(place), inputs });
    let id = checksum.bits() ^ frame.number();
    image.fill(|rest| app.encode(place, rest)).then(|| Image {
        id,
        len: image.len(),
        frame,
        wanted_at: frame,
    })
}

/// Writes the frames that fit and moves `header` past them. Returns whether there are more.
fn write_frames(journal: &Pages<'_>, header: &mut Frames, body: &mut Writer<'_>) -> bool {
    body.put(header);
    while let Some(entry) = journal.entry(header.after + 1).filter(|_| !header.gone) {
        if !body.raw(entry) {
            return true;
        }
        (header.after, header.checksum) = (header.after + 1, super::journal::checksum_in(entry));
    }
    false
}
