//! A cabinet's last inputs in a control message: passed on for an excluded member, or sent by one
//! that has left.

use super::Core;
use crate::Frame;
use crate::engine::Columns;
use crate::stream::write_inputs;
use crate::wire::Reject;
use crate::wire::body::Writer;
use crate::wire::control::Relay;

/// Writes the inputs up to `last`, unless there are none or they are not here.
#[inline(never)]
pub(super) fn write(core: &Core<'_>, relay: Relay, last: Frame, body: &mut Writer<'_>) -> bool {
    let Relay { cabinet, base } = relay;
    if !(1..128).contains(&last.since(base)) || core.engine.began_after(base) {
        return false;
    }
    let columns = Columns::of(core.settings.layout.seats(cabinet));
    body.put(&relay);
    body.fill(|room| {
        let (count, room) = room.split_first_mut()?;
        let (last, bits) =
            write_inputs(core.engine.inputs(), core.settings.code, columns, (base, last), room);
        *count = last.since(base) as u8;
        Some(1 + bits.div_ceil(8) as usize)
    })
}

/// Takes the bytes that follow `relay`, whose cabinet is a member.
#[inline(never)]
pub(super) fn read(core: &mut Core<'_>, relay: Relay, bytes: &[u8]) -> Result<(), Reject> {
    let (Relay { cabinet, base }, Core { engine, peers, settings, .. }) = (relay, core);
    let (&count, inputs) = bytes.split_first().ok_or(Reject::Malformed)?;
    let (stream, frames) = (&mut peers.get_mut(cabinet).stream, (base, base + count.into()));
    stream.read_inputs(engine, &settings.code, frames, inputs).ok_or(Reject::Malformed)
}
