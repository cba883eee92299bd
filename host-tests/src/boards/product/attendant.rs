//! A service PC beside one cabinet, in the emulator's time. Its frames suffer no faults.

use etherparse::{NetSlice, PacketBuilder, SlicedPacket, TransportSlice};
use std::time::Duration;
use tickstep::Cabinet;
use tickstep_cabinet::service::{Answer, Envelope, LinkPage, MAX_MESSAGE, Question};
use tickstep_cabinet::{Key, SERVICE_PORT};
use tickstep_hal::LanAddress;

const MAC: [u8; 6] = [0x02, 0, 0, 0, 0, 100];
const IP: [u8; 4] = [10, 84, 0, 100];
const PORT: u16 = 50_000;
/// About four times a second, and at no fixed place in a tick.
const INTERVAL: Duration = Duration::from_millis(251);

pub(crate) struct Attendant {
    /// The cabinet's MAC and IP addresses.
    cabinet: ([u8; 6], [u8; 4]),
    key: Option<Key>,
    envelope: Envelope,
    /// What it keeps asking, if anything.
    question: Option<Question>,
    ask_at: Duration,
}

impl Attendant {
    pub fn new(cabinet: Cabinet, key: Option<Key>) -> Self {
        let address = LanAddress::new(0, cabinet);
        Self {
            cabinet: (address.mac(), address.ip().octets()),
            key,
            envelope: Envelope { id: 0, token: 0 },
            question: Some(Question::Status),
            ask_at: Duration::ZERO,
        }
    }

    /// Whether a frame is for an attendant, and so for no other cabinet.
    pub fn is_addressee(frame: &[u8]) -> bool {
        frame.starts_with(&MAC)
    }

    /// Takes the cabinet's address from a frame that it has sent, since it may choose its number.
    pub fn follow(&mut self, frame: &[u8]) {
        if let Ok(SlicedPacket { net: Some(NetSlice::Ipv4(ip)), .. }) =
            SlicedPacket::from_ethernet(frame)
            && let source @ [10, 84, ..] = ip.header().source()
        {
            self.cabinet = (frame.as_chunks().0[1], source);
        }
    }

    /// Asks for a last page at once, and then has the cabinet write all that it has played to flash.
    pub fn begin_closing(&mut self) {
        self.envelope.id += 1;
        self.ask_at = Duration::ZERO;
    }

    pub fn has_closed(&self) -> bool {
        self.question.is_none()
    }

    /// The frame to send now, if any.
    pub fn speak(&mut self, now: Duration) -> Option<Vec<u8>> {
        let question = self.question.filter(|_| now >= self.ask_at)?;
        self.ask_at = now + INTERVAL;
        let (mut buffer, mut frame) = ([0; MAX_MESSAGE], Vec::new());
        let datagram = self.envelope.seal(&question, self.key, &mut buffer)?;
        let headers = PacketBuilder::ethernet2(MAC, self.cabinet.0);
        let headers = headers.ipv4(IP, self.cabinet.1, 1).udp(PORT, SERVICE_PORT);
        headers.write(&mut frame, datagram).ok().map(|()| frame)
    }

    /// Returns the link page, if the frame has one.
    pub fn hear(&mut self, frame: &[u8]) -> Option<LinkPage> {
        let Some(TransportSlice::Udp(udp)) = SlicedPacket::from_ethernet(frame).ok()?.transport
        else {
            return None;
        };
        let (envelope, answer) = Envelope::open(udp.payload(), self.key).ok()?;
        match answer {
            _ if envelope.id != self.envelope.id => {}
            Answer::Challenge => (self.envelope, self.ask_at) = (envelope, Duration::ZERO),
            Answer::Status(page) => {
                if envelope.id > 0 {
                    // Listing the files flushes the recording.
                    self.question = Some(Question::List { from: u32::MAX, interrupt: true });
                    self.begin_closing();
                }
                return Some(page);
            }
            _ => self.question = None,
        }
        None
    }
}
