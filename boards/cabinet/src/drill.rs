//! Plants a fault in any game's state, for the console's `flip` and for the test rig.

use tickstep::{Digest, Frame, Game};

/// A desync that somebody has asked for. It strikes the next new frame, in every run of it.
#[derive(Default)]
pub struct Drill {
    armed: bool,
    newest: Frame,
    struck: Option<Frame>,
}

impl Drill {
    /// Asks for one.
    pub fn arm(&mut self) {
        (self.armed, self.struck) = (true, None);
    }

    /// The state was replaced, and the fault went with it.
    pub fn loaded(&mut self, frame: Frame) {
        (self.newest, self.struck) = (frame, None);
    }

    /// Call it after every run of a frame. Returns whether this is the first that it strikes.
    pub fn after_step<G: Game>(&mut self, frame: Frame, state: &mut G, scratch: &mut [u8]) -> bool {
        let new = frame.is_after(self.newest);
        let first = new && core::mem::take(&mut self.armed);
        if new {
            self.newest = frame;
        }
        if first {
            self.struck = Some(frame);
        }
        if self.struck == Some(frame) {
            flip(state, scratch);
        }
        first
    }
}

/// Makes the first field that can take it a little wrong, the same way for the same state.
/// `scratch` holds [`Game::MAX_STATE_BYTES`]. Returns false if no field can.
pub fn flip<G: Game>(state: &mut G, scratch: &mut [u8]) -> bool {
    let Ok(bytes) = postcard::to_slice(state, scratch) else { return false };
    let sound = Digest::of(state);
    let restore = |state: &mut G, bytes: &[u8]| {
        let mut from = postcard::Deserializer::from_bytes(bytes);
        tickstep::tracked::restore(state, &mut from).is_ok()
            && from.finalize().is_ok_and(<[u8]>::is_empty)
    };
    for at in 0..bytes.len() {
        // Bit 0 of a signed number is its sign, so it is the second choice, for a `bool`.
        for bit in [2, 1] {
            bytes[at] ^= bit;
            if restore(state, bytes) && Digest::of(state) != sound {
                return true;
            }
            bytes[at] ^= bit;
        }
    }
    restore(state, bytes);
    false
}
