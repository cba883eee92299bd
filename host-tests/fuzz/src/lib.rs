//! What the fuzz targets do with their input, and the seeds that they start from.
//! docs/testing.md says how to run them.

pub mod cabinet;
pub mod datagram;
pub mod files;
mod game;
pub mod roll_call;

/// A target's name, its work and its first inputs.
pub type Target = (&'static str, fn(&[u8]), fn() -> Vec<Vec<u8>>);

pub const TARGETS: [Target; 6] = [
    ("datagram", datagram::play, datagram::seeds),
    ("recording", files::recording, files::recording_seeds),
    ("capture", files::capture, files::capture_seeds),
    ("settings", cabinet::settings, cabinet::settings_seeds),
    ("console", cabinet::console, cabinet::console_seeds),
    ("roll_call", roll_call::run, roll_call::seeds),
];

/// A fuzz target's whole program. Outside `cargo fuzz` it compiles, and says how to run it.
#[macro_export]
macro_rules! target {
    ($run:path) => {
        libfuzzer_sys::fuzz_target!(|input: &[u8]| $run(input));

        #[cfg(not(fuzzing))]
        fn main() -> std::process::ExitCode {
            eprintln!("run this with cargo fuzz; docs/testing.md says how");
            std::process::ExitCode::from(2)
        }
    };
}
