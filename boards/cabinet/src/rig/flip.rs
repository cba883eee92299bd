//! Plants a fault in any game's state.

use tickstep::{Digest, Game};

/// Makes the first field that can take it a little wrong, the same way for the same state.
/// `scratch` holds [`Game::MAX_STATE_BYTES`]. Returns false if no field can.
pub fn flip<G: Game>(state: &mut G, scratch: &mut [u8]) -> bool {
    let Ok(bytes) = postcard::to_slice(state, scratch) else { return false };
    let sound = Digest::of(state);
    let restore = |state: &mut G, bytes: &[u8]| {
        let mut from = postcard::Deserializer::from_bytes(bytes);
        state.restore(&mut from).is_ok() && from.finalize().is_ok_and(<[u8]>::is_empty)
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
