//! Steady play on a medium that all hear. None of this is linked unless a line is lent.

use super::Match;
use super::steady::header_for;
use crate::node::Core;
use crate::wire::{Reject, broadcast};
use crate::{Cabinet, CabinetSet, Frame, MAX_DATAGRAM};

impl Match {
    /// It carries the inputs that any of the receivers has yet to acknowledge.
    pub(in crate::node) fn write_broadcast(
        &self,
        core: &Core<'_>,
        to: CabinetSet,
        out: &mut [u8; MAX_DATAGRAM],
    ) -> Option<usize> {
        let to = to & self.roster().active();
        let acked = to.iter().map(|cabinet| core.peers.get(cabinet).stream.acked());
        let base = acked.fold(self.sampler.head(), Frame::earlier);
        let (header, rest) = out.split_at_mut_checked(broadcast::header_len(to))?;
        let (head, len) = self.write_own_inputs(core, base, rest)?;
        let header_for = |cabinet| header_for(core, core.peers.get(cabinet), (base, head));
        broadcast::write(core.settings.cabinet, to, header_for, header)?;
        let (covered, len) =
            (broadcast::covered(self.membership.short_epoch(), head), header.len() + len);
        core.settings.tagger.append(&covered, out, len)
    }

    pub(in crate::node) fn receive_broadcast(
        &mut self,
        core: &mut Core<'_>,
        from: Cabinet,
        whole: &[u8],
    ) -> Result<(), Reject> {
        if !self.roster().active().contains(from) {
            return Err(Reject::Unexpected);
        }
        let have = core.peers.get(from).stream.have();
        let (mut header, inputs_at) =
            broadcast::read(whole, core.settings.cabinet, have).ok_or(Reject::Unexpected)?;
        // Members learn of a decision at different times. One that is ahead is not heard meanwhile.
        let excuse =
            if self.membership.is_agreeing() { Reject::Unexpected } else { Reject::BadTag };
        let epochs = [Some(self.membership.short_epoch()), self.membership.previous_epoch()];
        let verify = |epoch| {
            core.settings.tagger.verify(&broadcast::covered(epoch, header.head), whole).ok()
        };
        let body = epochs.into_iter().flatten().find_map(verify).ok_or(excuse)?;
        header.ack = header.ack.earlier(self.sampler.head());
        self.take_steady(core, from, header, body.get(inputs_at..).ok_or(Reject::Malformed)?)
    }
}
