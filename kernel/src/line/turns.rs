//! Shares what play leaves of a slow line between control messages, hellos and the services.

use crate::driver::Driver;
use crate::lent::Room;
use crate::node::{Node, Round};
use crate::{Destination, MAX_DATAGRAM};

/// What a byte counts for hellos and a follower's requests, of which a few a second will do.
const DEAR: i32 = 4;
/// On a shared medium everyone receives these, so a report from each to each in one tick would
/// overrun the receivers. So many may go in a window of so many stamps.
const SHARED_CONTROLS: u8 = 3;
const WINDOW: u16 = 16;

pub(super) struct Turns {
    control: Round,
    hellos: Round,
    /// How far each is ahead of its share.
    leads: [i32; 3],
    /// Any of them may have something to send.
    expected: bool,
    /// The window of the last control message, and how many it has had.
    burst: (u8, u8),
}

impl Turns {
    pub const NEW: Self = Self {
        control: Round::CONTROL,
        hellos: Round::HELLOS,
        leads: [0; 3],
        expected: false,
        burst: (0, 0),
    };

    pub fn expect(&mut self) {
        self.expected = true;
    }

    /// The stamps from `now` until the next window, in which what was held back may go.
    pub fn until_next_window(now: u16) -> i32 {
        (WINDOW - now % WINDOW).into()
    }

    pub fn is_expecting(&self) -> bool {
        self.expected
    }

    pub fn owes_founding(&self, node: &Node<'_>) -> bool {
        node.owes_founding(&self.control)
    }

    /// Writes a datagram of whichever is furthest behind and has one.
    pub fn write(
        &mut self,
        driver: &mut Driver<'_>,
        (room, is_limited, is_shared): (Room, bool, bool),
        out: &mut [u8; MAX_DATAGRAM],
    ) -> Option<(Destination, usize)> {
        let window = (driver.node().now().stamp() / WINDOW) as u8;
        let controls = if self.burst.0 == window { self.burst.1 } else { 0 };
        let is_held = is_shared && controls >= SHARED_CONTROLS;
        let mut untried = [!is_held, true, true];
        while let Some(next) = (0..3).filter(|&it| untried[it]).min_by_key(|&it| self.leads[it]) {
            untried[next] = false;
            let written = match next {
                0 => driver.node_mut().write_next(&mut self.control, out),
                1 => driver.node_mut().write_next(&mut self.hellos, out),
                _ => driver.write_for_service(room, out),
            };
            if let Some((_, len)) = written {
                self.burst = (window, controls.saturating_add((next == 0).into()));
                let level = self.leads[next];
                self.leads = self.leads.map(|lead| (lead - level).max(0));
                let is_dear = next == 1 || next == 2 && !driver.node().is_playing();
                let price = if is_dear {
                    DEAR
                } else if next == 0 {
                    2
                } else {
                    1
                };
                self.leads[next] = if is_limited { len as i32 * price } else { 0 };
                return written;
            }
        }
        self.expected = is_held;
        None
    }
}
