//! The link cable.

mod framing;
mod port;
mod queue;

use framing::Decoder;
use gba::interrupts::IrqBits;
use tickstep::{Cabinet, CabinetSet, Destination, MAX_DATAGRAM, Medium};
use tickstep_hal::Link;

/// In words: about an eighth of a second between four consoles.
const SHORT_QUEUE: usize = 96;

/// A [`Link`] between two to four consoles. Whatever one sends, all the others hear.
///
/// It takes the serial port and timer 3. Interrupts must never be held off, as by a long DMA, for
/// more than about 1,000 cycles: the datagrams that are under way would be lost.
pub struct Cable {
    decoders: [Decoder; port::CONSOLES],
    /// A datagram is dropped if more words than this wait to be sent.
    most_waiting: usize,
}

impl Cable {
    /// For the [`Line`](tickstep::Line) that the session must be lent. Short datagrams keep a tick's
    /// input from waiting long behind another message. A hello still fits in one.
    pub const MEDIUM: Medium = Medium::new().shared().with_max_datagram(96);

    /// Sets the port up and enables its interrupts. Make only one. Nothing moves until `IME` is on
    /// and [`interrupt`](Self::interrupt) is called.
    pub fn start() -> Self {
        port::start();
        Self { decoders: [Decoder::NEW; _], most_waiting: usize::MAX }
    }

    /// While `short`, a datagram is dropped if about an eighth of a second's worth waits to be sent.
    ///
    /// Call it at each tick, with whether the session is searching. The hellos of four consoles
    /// are more than the cable carries, and a full queue of them would stall the first seconds of a match.
    pub fn keep_queue_short(&mut self, short: bool) {
        self.most_waiting = if short { SHORT_QUEUE } else { usize::MAX };
    }

    /// Put this into `gba::RUST_IRQ_HANDLER`, or call it first in your own handler.
    #[unsafe(link_section = ".iwram.cable")]
    #[inline(never)]
    pub extern "C" fn interrupt(causes: IrqBits) {
        port::interrupt(causes);
    }

    /// This console's place on the cable, to be used as its number. `None` without a cable, and while
    /// a console before this one is off.
    pub fn position(&self) -> Option<Cabinet> {
        port::position().map(Cabinet::new)
    }

    /// The places of the other consoles that answer now.
    pub fn others(&self) -> CabinetSet {
        CabinetSet::from_bits(port::others().into())
    }

    /// Decodes what has come, up to the end of a datagram.
    #[unsafe(link_section = ".iwram.decode")]
    #[inline(never)]
    fn ready(&mut self) -> Option<&mut Decoder> {
        for (sender, decoder) in self.decoders.iter_mut().enumerate() {
            let queue = &port::INCOMING[sender];
            while !decoder.is_ready() {
                let Some(word) = queue.pop() else { break };
                decoder.push(word);
            }
            if decoder.is_ready() {
                return Some(decoder);
            }
        }
        None
    }
}

impl Link for Cable {
    fn send(&mut self, _: Destination, datagram: &[u8]) {
        if port::others() == 0 || datagram.len() > MAX_DATAGRAM {
            return;
        }
        let mut words = 0;
        framing::encode(datagram, |_| words += 1);
        if port::OUTGOING.len() <= self.most_waiting && words <= port::OUTGOING.room() {
            framing::encode(datagram, |word| port::OUTGOING.push(word));
        }
    }

    fn receive(&mut self, buffer: &mut [u8]) -> Option<usize> {
        port::NEWS.write(false);
        let datagram = self.ready()?.take()?;
        // There may be more behind it.
        port::NEWS.write(true);
        let len = datagram.len().min(buffer.len());
        buffer[..len].copy_from_slice(&datagram[..len]);
        Some(len)
    }

    #[inline(always)]
    fn may_receive(&mut self) -> bool {
        port::NEWS.read()
    }
}
