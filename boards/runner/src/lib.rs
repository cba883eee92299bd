//! Bare firmware that plays a recording, so that `tickstep crosscheck` can compare processors.
//!
//! A game's runner is a crate that depends on this one and on the game, with this `main.rs`:
//!
//! ```text
//! #![no_std]
//! #![no_main]
//!
//! tickstep_runner::main!(pong::Pong);
//! ```
//!
//! `tickstep crosscheck --runner DIR` supplies the targets, profiles and linker flags. It talks to
//! the firmware through files in the emulator's working directory:
//!
//! | file | holds |
//! |---|---|
//! | `recording` | what to play |
//! | `stop` | if it exists, after how many advances to stop, as four little-endian bytes |
//! | `checksums` | written: four little-endian bytes for the first state and for each advance |
//! | `state` | written: the state at the stop, in postcard's encoding |
//! | `refusal`, `crash` | written: why the recording cannot be played, or a panic's message |

#![no_std]

#[cfg_attr(target_os = "none", path = "bare.rs")]
#[cfg_attr(target_arch = "wasm32", path = "wasm.rs")]
#[cfg_attr(not(any(target_os = "none", target_arch = "wasm32")), path = "powerpc.rs")]
mod system;

use core::ffi::CStr;
use core::fmt::{self, Write};
use postcard::ser_flavors::Flavor;
use system::File;
use tickstep::Game;
use tickstep::file::{Error, Source};
use tickstep::recording::{Reader, Replay};

/// Defines the firmware's entry point for a game, with its assets if it has any:
/// `main!(Pong)` or `main!(Pong, include_bytes!("levels.bin"))`.
#[macro_export]
macro_rules! main {
    ($game:ty $(,)?) => {
        $crate::main!($game, &[]);
    };
    ($game:ty, $assets:expr $(,)?) => {
        #[unsafe(no_mangle)]
        extern "C" fn tickstep_runner_main() -> ! {
            $crate::run::<$game>($assets, &mut [0; $crate::buffer_length::<$game>()])
        }
    };
}

#[doc(hidden)]
pub const fn buffer_length<G: Game>() -> usize {
    Reader::WINDOW + G::MAX_STATE_BYTES
}

#[doc(hidden)]
pub fn run<G: Game>(assets: &[u8], buffer: &mut [u8]) -> ! {
    match play::<G>(assets, buffer) {
        Ok(()) => system::exit(0),
        Err(error @ (Error::OtherGame | Error::OtherRules | Error::OtherAssets)) => {
            give_up(c"refusal", format_args!("{error}"))
        }
        Err(error) => give_up(c"crash", format_args!("{error}")),
    }
}

fn play<G: Game>(assets: &[u8], buffer: &mut [u8]) -> Result<(), Error> {
    let mut stop = [0; 4];
    let stop = File::open(c"stop")
        .and_then(|mut file| file.read_at(0, &mut stop))
        .map(|_| u32::from_le_bytes(stop));
    let file = File::open(c"recording").ok_or(Error::Unreadable)?;
    let mut replay = Replay::<G, _>::open(Recording { file, buffer }, assets)?;
    let mut checksums = File::create(c"checksums").ok_or(Error::Unreadable)?;
    for advances in 0.. {
        // Unbuffered, so that the host knows the frame of a crash or a hang.
        checksums.write(&replay.checksum().bits().to_le_bytes()).ok_or(Error::Unreadable)?;
        if stop == Some(advances) {
            let file = File::create(c"state").ok_or(Error::Unreadable)?;
            return postcard::serialize_with_flavor(replay.state(), file).map_err(|_| Error::State);
        }
        match replay.advance() {
            // The comparison is with the host's build, which may differ from the recording too.
            Ok(Some(_)) | Err(Error::Diverged { .. }) => {}
            Ok(None) => break,
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

struct Recording<'a> {
    file: File,
    buffer: &'a mut [u8],
}

impl Source for Recording<'_> {
    fn read(&mut self, offset: usize, length: usize) -> Result<&[u8], Error> {
        let buffer = self.buffer.get_mut(..length).ok_or(Error::Unreadable)?;
        let length = self.file.read_at(offset, buffer).ok_or(Error::Unreadable)?;
        Ok(&buffer[..length])
    }
}

impl Flavor for File {
    type Output = ();

    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.try_extend(&[byte])
    }

    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        self.write(bytes).ok_or(postcard::Error::SerializeBufferFull)
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}

impl Write for File {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.write(text.as_bytes()).ok_or(fmt::Error)
    }
}

fn give_up(name: &CStr, why: fmt::Arguments<'_>) -> ! {
    if let Some(mut file) = File::create(name) {
        // The exit status tells of the failure even if its cause cannot be written.
        let _ = file.write_fmt(why);
    }
    system::exit(1)
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo<'_>) -> ! {
    give_up(c"crash", format_args!("{info}"))
}
