//! The cabinet's end of the service port.

use super::{Answer, BURST, Body, Envelope, MAX_MESSAGE, PIECE, Question, Unopened, VERSION};
use crate::archive::Archive;
use crate::link_page::LinkPage;
use crate::numbering::Numbering;
use crate::{Key, ServicePort};
use core::hash::{Hash, Hasher};
use core::net::SocketAddr;
use core::ops::ControlFlow;
use embedded_storage::nor_flash::NorFlash;
use siphasher::sip::SipHasher24;
use tickstep::Instant;
use tickstep_hal::Playable;

/// A token is good until this many microseconds have come round.
const TOKEN_LIFE: u64 = 60_000_000;
/// Any question fits, and the status of a cabinet of release 0.1.0, which a roll call draws.
const MAX_QUESTION: usize = 256;
/// So many datagrams of a roll call are taken in one go.
const ROLL_BURST: usize = 4;

pub(crate) struct Desk<P> {
    port: P,
    key: Option<Key>,
    /// New at every boot. Tokens are made from it, so nothing is kept for each tool.
    secret: [u64; 2],
}

/// A question from one who has the key and is where it says.
pub(crate) struct Call {
    from: SocketAddr,
    envelope: Envelope,
    question: Question,
}

impl<P: ServicePort> Desk<P> {
    pub fn new(port: P, key: Option<Key>, secret: [u64; 2]) -> Self {
        Self { port, key, secret }
    }

    pub fn port(&mut self) -> &mut P {
        &mut self.port
    }

    /// Takes one question at most. An unproven sender gets no more bytes than it sent, so a forged
    /// address gains nothing: the shortest question is as long as an answer without fields.
    pub fn listen(&mut self, numbering: &mut Numbering, now: Instant) -> Option<Call> {
        let mut buffer = [0; MAX_QUESTION];
        for _ in 0..ROLL_BURST {
            let (length, from) = self.port.receive(&mut buffer)?;
            let datagram = &buffer[..length];
            if !numbering.hear(datagram, from, now, &mut |to, reply| self.port.send(to, reply)) {
                return self.admit(datagram, from, now);
            }
        }
        None
    }

    #[cold]
    fn admit(&mut self, datagram: &[u8], from: SocketAddr, now: Instant) -> Option<Call> {
        let mut hasher = SipHasher24::new_with_keys(self.secret[0], self.secret[1]);
        (from, now.as_micros() / TOKEN_LIFE).hash(&mut hasher);
        let token = hasher.finish();
        match Envelope::open(datagram, self.key) {
            Ok((envelope, question)) if envelope.token == token => {
                return Some(Call { from, envelope, question });
            }
            Ok((Envelope { id, .. }, _)) => {
                self.send(from, Envelope { id, token }, &Answer::Challenge, self.key);
            }
            Err(Unopened::Key(Envelope { id, .. })) => {
                self.send(from, Envelope { id, token: 0 }, &Answer::WrongKey, None);
            }
            Err(Unopened::Version(_)) => {
                self.port.send(from, &[Answer::MAGIC[0], Answer::MAGIC[1], VERSION]);
            }
            Err(Unopened::Malformed) => {}
        }
        None
    }

    /// Reading files takes longer than a tick, so it waits while the match is `live`.
    #[cold]
    pub fn answer<G: Playable, F: NorFlash>(
        &mut self,
        call: &Call,
        page: LinkPage,
        archive: &mut Archive<'_, G, F>,
        live: bool,
        now: Instant,
    ) {
        let answer = match call.question {
            Question::Status => Answer::Status(page),
            Question::List { interrupt: false, .. }
            | Question::Read { interrupt: false, .. }
            | Question::Gaps { interrupt: false }
            | Question::ReadAfter { interrupt: false, .. }
                if live =>
            {
                Answer::Busy
            }
            Question::List { from, .. } => {
                archive.list(from, now).map_or(Answer::Unreadable, Answer::Files)
            }
            Question::Read { number, offset, .. } => {
                return self.send_pieces(call, archive, (number, 0), offset, now);
            }
            Question::Gaps { .. } => archive.gaps().map_or(Answer::Unreadable, Answer::Gaps),
            Question::ReadAfter { number, start, offset, .. } => {
                return self.send_pieces(call, archive, (number, start), offset, now);
            }
        };
        self.reply(call, &answer);
    }

    /// Finding the offset is the slow part, so several pieces go out for one search.
    fn send_pieces<G: Playable, F: NorFlash>(
        &mut self,
        call: &Call,
        archive: &mut Archive<'_, G, F>,
        part: (u32, u32),
        mut offset: u32,
        now: Instant,
    ) {
        let (mut piece, mut sent) = (heapless::Vec::<u8, PIECE>::new(), 0);
        let found = archive.read(part, offset, now, &mut |bytes| {
            for &byte in bytes {
                if piece.push(byte).is_ok() && piece.is_full() {
                    self.reply(call, &Answer::Piece { offset, bytes: &piece });
                    piece.clear();
                    (offset, sent) = (offset.wrapping_add(PIECE as u32), sent + 1);
                }
                if sent == BURST {
                    return ControlFlow::Break(());
                }
            }
            ControlFlow::Continue(())
        });
        if !found {
            self.reply(call, &Answer::Unreadable);
        } else if sent < BURST {
            self.reply(call, &Answer::Piece { offset, bytes: &piece });
        }
    }

    fn reply(&mut self, call: &Call, answer: &Answer<'_>) {
        self.send(call.from, call.envelope, answer, self.key);
    }

    fn send(&mut self, to: SocketAddr, envelope: Envelope, answer: &Answer<'_>, key: Option<Key>) {
        if let Some(datagram) = envelope.seal(answer, key, &mut [0; MAX_MESSAGE]) {
            self.port.send(to, datagram);
        }
    }
}
