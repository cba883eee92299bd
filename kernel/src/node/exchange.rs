//! Inputs between cabinets: the steady datagram, and relays of a closed cabinet's inputs.

use super::timing::FRAME;
use super::{Node, Peer};
use crate::wire::Reject;
use crate::wire::bits::{BitReader, BitWriter};
use crate::wire::control::{self, Relay};
use crate::wire::steady::{self, HEADER_LEN, Header, MAX_RUN_LEN};
use crate::wire::tag::Seal;
use crate::{Cabinet, Frame, MAX_DATAGRAM, Seat, SeatSet};

impl Node<'_> {
    /// Codes the inputs of `cabinet` after `base`, as far as they are known and fit. Returns the
    /// last frame coded and the length.
    fn write_inputs(&self, cabinet: Cabinet, base: Frame, out: &mut [u8]) -> (Frame, usize) {
        let (seats, timeline) = (self.settings.layout.seats(cabinet), &self.timeline);
        let (have, first) =
            (self.peers[cabinet.index()].have, seats.bits().trailing_zeros() as usize);
        let several = steady::are_several(seats);
        let (mut writer, mut frame) = (BitWriter::new(out), base);
        while writer.has_room(MAX_RUN_LEN + Seal::MAX_LEN) {
            let (mut held, toggled) = timeline.next_change(first, frame, have);
            if several {
                held = self.held_by_all(seats, frame, held);
            }
            writer.put(0, held.since(frame) as u32);
            if held == have {
                return (have, writer.finish());
            }
            frame = held + 1;
            writer.flag(true);
            if several {
                writer = self.write_changes(seats, frame, writer);
            } else {
                self.settings.code.write(toggled, &mut writer);
            }
        }
        (frame, writer.finish())
    }

    #[inline(never)]
    fn held_by_all(&self, seats: SeatSet, frame: Frame, last: Frame) -> Frame {
        seats.iter().fold(last, |last, seat| self.timeline.next_change(seat.index(), frame, last).0)
    }

    /// Codes a frame in which any of several seats changed. Taking the writer by value lets the
    /// caller keep it in registers.
    #[inline(never)]
    fn write_changes<'w>(
        &self,
        seats: SeatSet,
        frame: Frame,
        mut writer: BitWriter<'w>,
    ) -> BitWriter<'w> {
        for column in seats.iter().map(Seat::index) {
            let toggled =
                self.timeline.input(frame - 1, column) ^ self.timeline.input(frame, column);
            writer.put((toggled != 0).into(), 1);
            if toggled != 0 {
                self.settings.code.write(toggled, &mut writer);
            }
        }
        writer
    }

    /// Takes those of the `count` frames after `base` that are new and have room.
    fn read_inputs(
        &mut self,
        cabinet: Cabinet,
        base: Frame,
        count: u32,
        bytes: &[u8],
    ) -> Option<()> {
        let seats = self.settings.layout.seats(cabinet);
        let (have, timeline) = (&mut self.peers[cabinet.index()].have, &mut self.timeline);
        let (code, mut reader) = (&self.settings.code, BitReader::new(bytes));
        let known = u32::try_from(have.since(base)).ok()?.min(count);
        code.skip_frames(known, seats, &mut reader)?;
        let last_with_room = timeline.base().1 + timeline.history();
        for frame in (known..count).map(|offset| base + offset + 1) {
            if frame.is_after(last_with_room) {
                self.cramped = true;
                break;
            }
            let changed = reader.take(1)? == 1;
            for column in seats.iter().map(Seat::index) {
                let toggled = if changed { code.read_seat(seats, &mut reader)? } else { 0 };
                timeline.correct(frame, column, timeline.input(frame - 1, column) ^ toggled);
            }
            *have = frame;
        }
        Some(())
    }

    #[inline]
    pub(super) fn write_steady(&self, to: Cabinet, out: &mut [u8; MAX_DATAGRAM]) -> Option<usize> {
        let peer = &self.peers[to.index()];
        let base = peer.acked.earlier(self.head());
        let (header_bytes, rest) = out.split_first_chunk_mut()?;
        let (head, len) = self.write_inputs(self.settings.cabinet, base, rest);
        let checked = self.timeline.confirmed.earlier(head);
        let header = Header {
            head,
            count: head.since(base) as u32,
            ack: peer.have,
            confirmed: Some((checked, self.timeline.chain(checked))),
            timing: match steady::carries_reach(head) {
                true => self.reach() as i8,
                false => peer.timing.slack_quarters(),
            },
        };
        header.write(self.settings.cabinet, header_bytes);
        self.settings.seal.close(peer.member.salt, header.context(), out, HEADER_LEN + len)
    }

    #[inline]
    pub(super) fn receive_steady(&mut self, from: Cabinet, whole: &[u8]) -> Result<(), Reject> {
        let header_bytes = whole.first_chunk().ok_or(Reject::Malformed)?;
        if !self.open_peers().contains(from) {
            return Err(Reject::Unexpected);
        }
        let (peer, now) = (&self.peers[from.index()], self.clock.now);
        let had = peer.have;
        let header = Header::read(header_bytes, had, self.head());
        let body = self.settings.seal.open(peer.member.salt, header.context(), whole)?;
        let inputs = body.get(HEADER_LEN..).ok_or(Reject::Malformed)?;
        if header.head.is_after(had) {
            self.read_inputs(from, header.head - header.count, header.count, inputs)
                .ok_or(Reject::Malformed)?;
        }
        let slack = self.slack_of(header.head);
        let reach = self.reach();
        let peer = &mut self.peers[from.index()];
        let gained = peer.have.since(had) as u32;
        if gained > 0 {
            peer.timing.note_arrival(slack, gained, reach);
            match steady::carries_reach(header.head) {
                true => peer.timing.note_reach(header.timing as u8),
                false => peer.timing.note_their_slack(header.timing),
            }
        }
        if gained > 0 || header.ack.is_after(peer.acked) {
            peer.acked = peer.acked.later(header.ack);
            peer.member.heard_at = now;
        }
        self.watch.unheard = self.watch.unheard.without(from);
        if let Some(claim) = header.confirmed {
            self.compare(from, claim);
        }
        Ok(())
    }

    /// How much later than now the input for `frame` could come without a stall.
    #[inline]
    fn slack_of(&self, frame: Frame) -> i32 {
        let due = self.timeline.current + u32::from(self.pace.owed);
        let phase = self.pace.period.frames(self.clock.now.since(self.pace.ticked_at));
        (frame.since(due) + i32::from(self.settings.window)) * FRAME - phase.min(4 * FRAME)
    }

    pub(super) fn write_relay(&self, to: Cabinet, room: &mut [u8]) -> Option<usize> {
        let Peer { relay_of: cabinet, relay_after: base, .. } = *self.peer(to);
        let behind = self.peer(cabinet).have.since(base);
        let held = (1..128).contains(&behind) && !self.timeline.began_after(base);
        if !(held && self.roster.closed.contains(cabinet)) {
            return None;
        }
        let (count, inputs) = control::put(&Relay { cabinet, base }, room)?.split_first_mut()?;
        let (last, len) = self.write_inputs(cabinet, base, inputs);
        *count = last.since(base) as u8;
        Some(inputs.len() - len)
    }

    pub(super) fn receive_relay(&mut self, body: &[u8]) -> Result<(), Reject> {
        let (Relay { cabinet, base }, rest) = control::take(body)?;
        let (&count, inputs) = rest.split_first().ok_or(Reject::Malformed)?;
        if self.roster.closed.contains(cabinet) {
            let had = self.peer(cabinet).have;
            let read = self.read_inputs(cabinet, base, count.into(), inputs);
            if self.peer(cabinet).have != had {
                self.proposal_changed();
            }
            read.ok_or(Reject::Malformed)?;
        }
        Ok(())
    }
}
