//! What the fuzz targets do with their input, and the seeds that they start from.
//! docs/testing.md says how to run them.

pub mod cabinet;
pub mod datagram;
pub mod files;
mod game;
pub mod roll_call;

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
