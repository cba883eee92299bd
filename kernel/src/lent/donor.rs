//! A member's side of a transfer. It only ever answers, so a follower cannot slow the match.

use super::chunks::Upload;
use super::compression::Compression;
use super::feed::Feed;
use super::journal::Pages;
use super::room::{Repeats, Room};
use crate::engine::App;
use crate::membership::Applicant;
use crate::node::Node;
use crate::pace::MILLISECOND;
use crate::wire::Reject;
use crate::wire::body::{self, Writer};
use crate::wire::control::topic;
use crate::wire::transfer::{Frames, ImageHeader, WantFrames, WantState};
use crate::{Cabinet, CabinetSet, Frame, FrameInputs};

/// An image that nobody has asked for in so many frames makes way for a newer one.
const IMAGE_PATIENCE: i32 = 30;

#[derive(Clone, Copy)]
struct Image {
    id: u32,
    len: usize,
    frame: Frame,
    wanted_at: Frame,
    compressed: bool,
}

#[derive(Clone, Copy)]
enum Answer {
    State(Upload),
    NoState,
    Frames(Feed),
}

pub(super) struct Donor {
    image: Option<Image>,
    answers: [Answer; Cabinet::COUNT],
    waiting: CabinetSet,
    served: Cabinet,
    admission_due: bool,
    /// Frames reach a follower little faster than they are made.
    is_scarce: bool,
    admissions: Repeats,
}

impl Donor {
    pub const IDLE: Self = Self {
        image: None,
        answers: [Answer::State(Upload::IDLE); Cabinet::COUNT],
        waiting: CabinetSet::EMPTY,
        served: Cabinet::new(0),
        admission_due: false,
        is_scarce: false,
        admissions: Repeats::NONE,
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
        compression: Option<&Compression>,
        node: &mut Node<'_>,
        app: &mut dyn App,
        follower: Cabinet,
        body: &[u8],
    ) -> Result<(), Reject> {
        let (WantState { chunks: want, desync, appetite, decompresses }, _) = body::parse(body)?;
        let compression = compression.filter(|_| decompresses.0 == Some(true));
        node.note_follower(follower);
        let confirmed = node.engine().confirmed();
        let usable = |image: &Image| {
            let young = confirmed.since(image.frame) < journal.capacity() as i32 / 2;
            let in_use = young && confirmed.since(image.wanted_at) < IMAGE_PATIENCE;
            let spoilt =
                desync.is_some_and(|at| at.is_after(image.frame) && !at.is_after(confirmed));
            (want.id == Some(image.id) || in_use)
                && !spoilt
                && (compression.is_some() || !image.compressed)
        };
        self.image = self.image.filter(usable).or_else(|| take_image(room, compression, node, app));
        if let Some(image) = &mut self.image {
            image.wanted_at = confirmed;
            let mut upload = match self.answers[follower.index()] {
                Answer::State(upload) => upload,
                _ => Upload::IDLE,
            };
            upload.ask(image.id, want, appetite);
            self.answer(follower, Answer::State(upload));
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
            let mut feed = match self.answers[follower.index()] {
                Answer::Frames(feed) => feed,
                _ => Feed::new(header),
            };
            feed.ask(header, node.now());
            self.answer(follower, Answer::Frames(feed));
        }
        if let Some(ticket) = ticket.filter(|_| !gone) {
            let applicant = Applicant { cabinet: follower, ticket };
            // Else it might come to be the only one with inputs that it cannot pass on.
            let is_shared = origin.0.is_none_or(|origin| node.is_verified(origin));
            if is_shared && behind <= 2 * node.round_trip_frames(follower) + 16 {
                node.sponsor(
                    app,
                    applicant,
                    if self.is_scarce { (2 * behind).clamp(0, 32) as u32 } else { 0 },
                );
            }
            self.admission_due |=
                node.admission().is_some_and(|(admitted, _)| admitted == applicant);
        }
        Ok(())
    }

    /// Returns the receiver and the topic.
    pub fn transmit(
        &mut self,
        (bytes, journal): (&[u8], &Pages<'_>),
        node: &Node<'_>,
        room: Room,
        body: &mut Writer<'_>,
    ) -> Option<(Cabinet, u8)> {
        self.is_scarce = room.scarce;
        if core::mem::take(&mut self.admission_due)
            && let Some((applicant, admission)) = node.admission()
            && self.admissions.allow(room, node.now(), 250 * MILLISECOND)
        {
            body.put(&admission);
            return Some((applicant.cabinet, topic::ADMISSION));
        }
        loop {
            // In turn, or on a slow line the lowest number would starve the others.
            let follower = self.waiting.first_from(self.served.number() + 1)?;
            self.served = follower;
            let topic = match (&mut self.answers[follower.index()], self.image) {
                (Answer::State(upload), Some(image)) => {
                    let topic =
                        if image.compressed { topic::COMPRESSED_STATE } else { topic::STATE };
                    upload.serve(image.id, &bytes[..image.len], body).then_some(topic)
                }
                (answer @ Answer::NoState, _) => {
                    *answer = Answer::State(Upload::IDLE);
                    Some(topic::NO_STATE)
                }
                (Answer::Frames(feed), _) => {
                    let round_trip_end = node.now().plus(node.round_trip(follower));
                    feed.write(journal, (room, node.is_legacy(follower)), round_trip_end, body)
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

fn take_image(
    room: &mut [u8],
    compression: Option<&Compression>,
    node: &mut Node<'_>,
    app: &mut dyn App,
) -> Option<Image> {
    let place = node.expose_confirmed(app);
    let (engine, frame) = (node.engine(), node.engine().confirmed());
    let checksum = engine.chain().checksum(frame);
    let inputs = FrameInputs::from_row(engine.chain().seats(frame), engine.inputs().row(frame));
    let mut image = Writer::new(room, 0);
    let header = ImageHeader { frame, checksum, digest: app.digest(place), inputs };
    header.write(node.settings().code.seat_bits(), &mut image);
    let len = image.fill(|rest| app.encode(place, rest)).then(|| image.len())?;
    let shorter = compression.and_then(|compression| (compression.compress)(room, len));
    let (len, compressed) = (shorter.unwrap_or(len), shorter.is_some());
    let id = checksum.bits() ^ frame.number() ^ u32::from(compressed) << 31;
    Some(Image { id, len, frame, wanted_at: frame, compressed })
}
