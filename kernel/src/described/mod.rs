//! Games that are described at run time, such as an emulator with its ROM.
//!
//! Such a game is a [`Machine`], which steps, saves and loads itself, and a [`Description`]. The two
//! make a [`Described`], which is a [`Game`](crate::Game) like any other. Three calls need the
//! description where a typed game's need none: [`Session::described`](crate::Session::described),
//! [`Recorder::described`](crate::recording::Recorder::described) and
//! [`Replay::described`](crate::recording::Replay::described).
//!
//! ```
//! use tickstep::described::{Described, Description, Machine, Step};
//! use tickstep::{Cabinet, Config, Layout, Seat, Session, Start, Storage, TickRate};
//!
//! struct Console {
//!     rom: Vec<u8>,
//!     ram: Vec<u8>,
//! }
//!
//! impl Machine for Console {
//!     fn start(&mut self, _: &Start, _: &mut [u8]) {
//!         self.ram.fill(0);
//!     }
//!
//!     fn step(&mut self, step: &mut Step<'_>) {
//!         for (seat, pad) in step.inputs() {
//!             self.ram[seat.index()] += self.rom[pad as usize];
//!         }
//!     }
//!
//!     fn save(&mut self, to: &mut [u8]) -> Option<usize> {
//!         to.copy_from_slice(&self.ram);
//!         Some(to.len())
//!     }
//!
//!     fn load(&mut self, from: &[u8]) -> bool {
//!         let fits = from.len() == self.ram.len();
//!         if fits {
//!             self.ram.copy_from_slice(from);
//!         }
//!         fits
//!     }
//! }
//!
//! let console = Console { rom: vec![0, 1, 2, 3], ram: vec![0; 2048] };
//! let description = Description::new("console", 1, TickRate::hz(60), 2, console.ram.len())?;
//! let buffers = std::iter::repeat(vec![0; description.buffer_bytes()]);
//!
//! let mut storage = Storage::<Described<Console, Vec<u8>>>::new();
//! let config = Config::new(Cabinet::new(0), Layout::uniform(1, 1).unwrap(), 1);
//! let mut session = Session::described(&mut storage, &config, &description, console, buffers)?;
//! while session.frame().number() < 60 {
//!     session.advance(session.deadline(), &mut |_: Seat| 3);
//! }
//! assert_eq!(session.state().and_then(Described::machine).unwrap().ram[0], 180);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod description;
mod facts;
mod parts;
mod state;
mod step;
#[cfg(test)]
mod tests;

pub use description::{Description, DescriptionError};
#[doc(hidden)]
pub use facts::{Facts, Origin};
pub use state::Described;
pub use step::Step;

pub(crate) use facts::{description_of, process_description};

use crate::{Seat, Start};

/// A deterministic game that keeps its own state, with whatever never changes, such as a ROM.
///
/// It is saved after every step, and the checksum is that of the saved bytes. So equal states must
/// save as equal bytes on every cabinet: no padding, pointers or leftovers. It is loaded for a
/// rollback, and to take over another cabinet's state, perhaps without ever having been started.
pub trait Machine: 'static {
    /// Goes to the state before the first frame, from any state. `memory` is the
    /// [tracked one](Description::with_memory), if there is any, and all zeros.
    fn start(&mut self, start: &Start<'_>, memory: &mut [u8]);

    /// Runs one frame. The result may depend on the saved state, what never changes, and `step`.
    fn step(&mut self, step: &mut Step<'_>);

    /// Writes the state into `to`, which has the description's `state_bytes`, and returns how many
    /// of them it took. `None` if it cannot, which the other cabinets see as a desync.
    fn save(&mut self, to: &mut [u8]) -> Option<usize>;

    /// Goes to a state that [`save`](Self::save) wrote. The bytes may come from another cabinet or
    /// a file, so it returns false for any that make no sense. It may then be in any state.
    fn load(&mut self, from: &[u8]) -> bool;

    /// Guesses the next input of a seat whose real one is late, from its `last`.
    fn predict(&self, seat: Seat, last: u128) -> u128 {
        let _ = seat;
        last
    }

    /// Writes the picture or the sound of the frame that has just been run into the
    /// [frontend's buffer](crate::Frontend::output). It is not called for re-runs.
    fn output(&self, memory: &[u8], buffer: &mut [u8]) {
        let _ = (memory, buffer);
    }
}
