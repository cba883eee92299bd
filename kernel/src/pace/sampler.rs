//! Asks the app for local input.

use super::Delays;
use crate::engine::{App, Columns, Engine};
use crate::packed::Packed;
use crate::wire::steady::ChangeCode;
use crate::{Frame, Seat};

#[repr(C)]
pub(crate) struct Sampler {
    /// The last frame for which all local seats have input.
    head: Frame,
    /// The last frame in which a local input differs from the one before.
    last_change: Frame,
    columns: Columns,
    /// By seat, the low bits of its own last frame with input. That is never before `head`.
    filled: [u8; Seat::COUNT],
}

impl Sampler {
    pub fn new(columns: Columns, head: Frame) -> Self {
        Self { head, last_change: head, columns, filled: [head.number() as u8; Seat::COUNT] }
    }

    #[inline]
    pub fn head(&self) -> Frame {
        self.head
    }

    #[inline]
    pub fn last_change(&self) -> Frame {
        self.last_change
    }

    #[inline]
    pub fn columns(&self) -> Columns {
        self.columns
    }

    /// Asks for each local seat's input for the frame that is due plus its delay. After a rise in
    /// delay that input fills the gap; after a fall nothing is asked until the frames catch up.
    #[inline]
    pub fn sample(
        &mut self,
        app: &mut dyn App,
        engine: &mut Engine<'_>,
        delays: &Delays,
        code: &ChangeCode,
    ) {
        let mut gained = u8::MAX;
        for column in self.columns.iter() {
            let seat = Seat::new(column as u8 % Seat::COUNT as u8);
            let target = engine.current() + 1 + u32::from(delays.of(seat));
            let low_bits = &mut self.filled[seat.index()];
            let mut filled = self.head + u32::from(low_bits.wrapping_sub(self.head.number() as u8));
            if filled.is_before(target)
                && let Some(bits) =
                    app.input(seat, target, target.since(filled) as u8, engine.depth())
            {
                engine.set_input(filled + 1, column, bits);
                let toggled = bits ^ engine.inputs().get(filled, column);
                if toggled != Packed::ZERO {
                    self.last_change = self.last_change.later(filled + 1);
                    if code.is_move(toggled) {
                        engine.note_move();
                    }
                }
                if target != filled + 1 {
                    fill_gap(engine, column, (filled + 1, target), bits);
                }
                filled = target;
            }
            *low_bits = filled.number() as u8;
            gained = gained.min(filled.since(self.head) as u8);
        }
        self.head = self.head + u32::from(gained);
    }
}

#[cold]
#[inline(never)]
fn fill_gap(
    engine: &mut Engine<'_>,
    column: usize,
    (mut frame, last): (Frame, Frame),
    bits: Packed,
) {
    while frame != last {
        frame = frame + 1;
        engine.set_input(frame, column, bits);
    }
}
