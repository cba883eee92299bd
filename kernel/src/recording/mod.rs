//! Recordings (`.tsr`): a match's confirmed inputs, from which it can be played again.
//!
//! ```
//! use tickstep::recording::{Recorder, Replay};
//! use tickstep::{Checksum, Digest, Frame, FrameInputs, Game, GameId, Seat, SeatSet, Start, Step};
//! # #[derive(Clone, serde::Serialize, serde::Deserialize)]
//! # struct Sum(u32);
//! # impl Game for Sum {
//! #     type Input = u8;
//! #     type Effect = ();
//! #     const ID: GameId = GameId::new("sum", 1);
//! #     fn start(_: &Start) -> Self { Sum(0) }
//! #     fn step(&mut self, step: &mut Step<'_, Self>) {
//! #         self.0 += step.inputs().map(|(_, input)| u32::from(input)).sum::<u32>();
//! #     }
//! # }
//!
//! let mut file = Vec::new();
//! let sink = &mut |bytes: &[u8]| file.extend_from_slice(bytes);
//! let mut recorder = Recorder::new(sink, &[], &[])?;
//!
//! // In a match these two calls come from `Frontend::loaded` and `Frontend::confirmed`.
//! let start = Start::new(1, [0; 8], SeatSet::from_bits(1), &[]);
//! let mut game = Sum::start(&start);
//! let mut checksum = Checksum::start(Digest::of(&game));
//! recorder.loaded(sink, Frame::ZERO, checksum, &game, Some(start))?;
//! for frame in (1..=100).map(Frame::new) {
//!     let mut inputs = FrameInputs::EMPTY;
//!     inputs.set(Seat::new(0), 2_u8);
//!     game.step(&mut Step::new(frame, &inputs, &[]));
//!     checksum = checksum.then(Digest::of(&game));
//!     recorder.confirmed(sink, frame, &inputs, checksum, Some(&game))?;
//! }
//! recorder.finish(sink)?;
//!
//! let mut replay = Replay::<Sum, _>::open(&file[..], &[])?;
//! replay.seek(Frame::new(21))?;
//! assert_eq!(replay.state().0, 42);
//! # Ok::<(), tickstep::file::Error>(())
//! ```

mod inputs;
mod mark;
mod reader;
mod recorder;
mod replay;
mod timekeeper;
mod views;

pub use mark::{Mark, MarkKind};
pub use reader::{Entry, Reader};
pub use recorder::Recorder;
pub use replay::{Advance, Replay};
pub use timekeeper::Timekeeper;
pub use views::View;
