//! What stands between the node and a line that is narrow, slow, shared or partly broken.
//!
//! | file | job |
//! |---|---|
//! | `receive`, `transmit` | carry datagrams between the driver and the parts below |
//! | `fragments`, `shelf` | datagrams that are too long, or have to wait |
//! | `detours` | going round a broken link |
//! | `probing`, `gauge` | when to measure the line, and what is measured |
//! | `delays`, `losses`, `rate` | what that says about its rate |
//! | `allowance`, `breather`, `steady`, `turns` | keeping to the rate, and whose turn it is |

mod allowance;
mod breather;
mod delays;
mod detours;
mod fragments;
mod gauge;
mod losses;
mod medium;
mod probing;
mod rate;
mod receive;
mod shelf;
mod steady;
mod transmit;
mod turns;

pub use medium::Medium;

use crate::driver::Driver;
use crate::engine::App;
use crate::node::Node;
use crate::{Destination, MAX_DATAGRAM};
use allowance::Allowance;
use detours::Detours;
use fragments::Outgoing;
use gauge::Gauge;
use probing::Probing;
use rate::{Pressure, Rate};
use shelf::Shelf;
use steady::SteadyRound;
use turns::Turns;

/// Memory for playing over a line that is not an endless Ethernet.
/// See [`Session::lend_line`](crate::Session::lend_line).
///
/// - It keeps to the [`Medium`]'s longest datagram, and sends one a tick if all hear it.
/// - It learns from delay and loss how much the line carries, and puts play first.
/// - If two cabinets do not hear each other, a third passes their datagrams on.
///
/// Each cabinet concerned needs one. With a cabinet that has none it plays as if it had none itself.
///
/// `BYTES`, at least 640, hold fragments until their datagram is whole. Many cabinets, short
/// datagrams and a line that reorders them want more.
///
/// ```
/// use tickstep::{Line, Medium};
///
/// let nrf24: Line = Line::new(Medium::new().shared().with_max_datagram(32));
/// ```
pub struct Line<const BYTES: usize = 1024> {
    state: LineState,
    parts: Shelf<[u8; BYTES]>,
}

impl<const BYTES: usize> Line<BYTES> {
    /// A line of whose speed nothing is known yet.
    pub const fn new(medium: Medium) -> Self {
        const { assert!(BYTES >= 640, "a line needs 640 bytes for the fragments of one datagram") };
        Self { state: LineState::new(medium, 0), parts: Shelf::EMPTY }
    }

    pub(crate) fn prepare(&mut self, node: &mut Node<'_>) -> &mut dyn Carrier {
        self.state = LineState::new(self.state.medium, node.note_own_line());
        Shelf::<[u8]>::clear(&mut self.parts);
        self
    }
}

/// Being behind this trait, a line is linked only where it is lent.
pub(crate) trait Carrier: Send {
    fn receive(&mut self, driver: &mut Driver<'_>, app: &mut dyn App, datagram: &[u8]);
    fn transmit(
        &mut self,
        driver: &mut Driver<'_>,
        out: &mut [u8; MAX_DATAGRAM],
    ) -> Option<(Destination, usize)>;
}

impl<const BYTES: usize> Carrier for Line<BYTES> {
    fn receive(&mut self, driver: &mut Driver<'_>, app: &mut dyn App, datagram: &[u8]) {
        self.state.receive(&mut self.parts, driver, app, datagram);
    }

    fn transmit(
        &mut self,
        driver: &mut Driver<'_>,
        out: &mut [u8; MAX_DATAGRAM],
    ) -> Option<(Destination, usize)> {
        self.state.transmit(driver, out)
    }
}

/// All of a [`Line`] that does not depend on its size.
#[repr(C)]
struct LineState {
    /// There is nothing to do but to pass steady datagrams on.
    is_idle: bool,
    medium: Medium,
    outgoing: Outgoing,
    detours: Detours,
    gauge: Gauge,
    rate: Rate,
    allowance: Allowance,
    turns: Turns,
    probing: Probing,
    pressure: Pressure,
    steady: SteadyRound,
}

impl LineState {
    const fn new(medium: Medium, first_token: u16) -> Self {
        Self {
            is_idle: false,
            medium,
            outgoing: Outgoing::EMPTY,
            detours: Detours::NONE,
            gauge: Gauge::new(first_token),
            rate: Rate::UNKNOWN,
            allowance: Allowance::NEW,
            turns: Turns::NEW,
            probing: Probing::NEW,
            pressure: Pressure::None,
            steady: SteadyRound::NONE,
        }
    }

    /// What control messages and hellos need at least: a few a second for each other cabinet.
    fn upkeep(&self) -> i32 {
        300 * self.detours.near().len().max(1) as i32
    }

    /// The rate at which play is not held back.
    fn needed(&self, node: &Node<'_>) -> i32 {
        let play = if node.active().is_empty() { 0 } else { self.steady.cost() };
        play * node.ticks_per_second() * 9 / 8 + self.upkeep()
    }

    /// Until the first probes are answered the line may be the slowest. A handshake goes at once, but
    /// repeating it would flood such a line.
    fn limit(&self, node: &Node<'_>) -> Option<i32> {
        if self.rate.may_be_slowest() && self.probing.has_sent_blind(self.upkeep() * 2 / 3) {
            return Some(self.needed(node) + self.upkeep());
        }
        self.rate.limit(|| self.needed(node))
    }
}

/// What a datagram takes of the line: most have some framing around it.
fn cost(len: usize) -> u16 {
    len.min(MAX_DATAGRAM) as u16 + 2
}
