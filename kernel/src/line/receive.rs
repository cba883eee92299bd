//! Takes off a datagram what the sender's line has put on it: first fragments, then the address.

use super::fragments::{Share, assemble};
use super::rate::{Change, Pressure};
use super::shelf::Shelf;
use super::{LineState, cost};
use crate::driver::Driver;
use crate::engine::App;
use crate::node::Node;
use crate::wire::Reject;
use crate::wire::line::{Address, LineKind, Probe};
use crate::{Cabinet, Destination, MAX_DATAGRAM};

impl LineState {
    pub(super) fn receive(
        &mut self,
        parts: &mut Shelf<[u8]>,
        driver: &mut Driver<'_>,
        app: &mut dyn App,
        datagram: &[u8],
    ) {
        let Some(&first) = datagram.first().filter(|_| datagram.len() <= MAX_DATAGRAM) else {
            return driver.node_mut().count_reject(Reject::Malformed);
        };
        let (kind, from) = LineKind::parse(first);
        if from != driver.node().settings().cabinet {
            self.detours.hear_directly(from);
            self.gauge.note_received(from, cost(datagram.len()));
        }
        self.is_idle &= kind.is_none();
        match kind {
            Some(LineKind::Fragment) => self.receive_fragment(parts, driver, app, datagram),
            _ => self.receive_whole(driver, app, datagram),
        }
    }

    /// Out of line, so that other datagrams do not pay for its buffer.
    #[inline(never)]
    fn receive_fragment(
        &mut self,
        parts: &mut Shelf<[u8]>,
        driver: &mut Driver<'_>,
        app: &mut dyn App,
        fragment: &[u8],
    ) {
        if let Some(whole) = assemble(parts, fragment, &mut [0; MAX_DATAGRAM]) {
            self.receive_whole(driver, app, whole);
        }
    }

    #[inline(never)]
    fn receive_whole(&mut self, driver: &mut Driver<'_>, app: &mut dyn App, mut whole: &[u8]) {
        let (node, parse) =
            (driver.node_mut(), |bytes: &[u8]| bytes.first().copied().map(LineKind::parse));
        if let Some((Some(LineKind::Addressed), from)) = parse(whole) {
            match self.open_address(node, from, whole) {
                Ok(Some(inner)) => whole = inner,
                Ok(None) => return,
                Err(reject) => return node.count_reject(reject),
            }
        }
        let outcome = match parse(whole) {
            Some((Some(LineKind::Probe), from)) => self.receive_probe(node, from, whole),
            Some((Some(LineKind::Broadcast), from)) => node.receive_broadcast(from, whole),
            _ => return driver.receive(app, whole),
        };
        outcome.unwrap_or_else(|reject| node.count_reject(reject));
    }

    /// The datagram inside, if it is for this cabinet.
    #[inline(never)]
    fn open_address<'d>(
        &mut self,
        node: &mut Node<'_>,
        from: Cabinet,
        whole: &'d [u8],
    ) -> Result<Option<&'d [u8]>, Reject> {
        let (Address { to, via }, inner) = Address::read(whole).ok_or(Reject::Malformed)?;
        let (_, origin) = LineKind::parse(*inner.first().ok_or(Reject::Malformed)?);
        let own = node.settings().cabinet;
        if via != own {
            return Ok(None);
        }
        if to != own {
            // Passing on only what comes from its origin keeps anything from going in circles.
            let known = self.detours.near() & node.lined();
            if origin == from && known.contains(from) && known.contains(to) {
                let address = Address { to, via: to }.to_bytes(own);
                self.outgoing.push(own, Share::Play, Destination::Cabinet(to), [&address, inner]);
                node.expect_foreign();
            }
        } else if inner.len() > 1 {
            return Ok(Some(inner));
        } else if origin != own && origin != from && node.lined().contains(from) {
            self.detours.hear_plea(origin, from);
        }
        Ok(None)
    }

    #[inline(never)]
    fn receive_probe(
        &mut self,
        node: &mut Node<'_>,
        from: Cabinet,
        whole: &[u8],
    ) -> Result<(), Reject> {
        let (Probe { token, receipt }, now) =
            (Probe::read(whole, &node.settings().tagger)?, node.now().stamp());
        // It may have waited for this cabinet, which would look like a queue.
        if node.has_overslept() {
            return Ok(());
        }
        let Some(receipt) = receipt else {
            let receipt = Some(self.gauge.receipt_for(from, now));
            self.queue_probe(node, from, Probe { token, receipt });
            return Ok(());
        };
        if let Some(reading) = self.gauge.read(from, token, receipt, now) {
            let to_player = node.active().is_empty() || node.active().contains(from);
            let pressure = core::mem::replace(&mut self.pressure, Pressure::None);
            let needed = self.needed(node);
            match self.rate.note(reading, to_player, needed, pressure) {
                Some(Change::Cut { backlog }) => self.allowance.spend(Share::Spare, backlog),
                Some(Change::LongerWay) => self.gauge.forget_delays(),
                None => {}
            }
            if !self.rate.is_calm() {
                self.steady.note_queue();
            }
            self.probing.note_reading(self.rate.is_calm(), node.slowest_round_trip());
        }
        Ok(())
    }
}
