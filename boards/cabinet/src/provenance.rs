//! What a file says of the cabinet that wrote it.

use tickstep::Cabinet;
use tickstep::file::Meta;
use tickstep_hal::Playable;

/// The name of the metadata field that holds the processor.
pub const PROCESSOR_FIELD: &str = "processor";

/// Processors with one name have the same word size, byte order and kind of floats.
const PROCESSOR: &str = match () {
    () if cfg!(all(target_arch = "arm", target_abi = "eabihf")) => "armhf",
    () if cfg!(target_arch = "arm") => "arm",
    () if cfg!(target_arch = "aarch64") => "aarch64",
    () if cfg!(target_arch = "x86_64") => "x86_64",
    () if cfg!(target_arch = "x86") => "x86",
    () if cfg!(target_arch = "riscv32") => "riscv32",
    () if cfg!(target_endian = "big") => "big-endian",
    () if cfg!(target_pointer_width = "64") => "64-bit",
    () => "32-bit",
};

/// The metadata at the head of a file.
pub type Provenance = heapless::Vec<Meta<'static>, 4>;

/// The cabinet, the game's build if that has a name, the processor, and `when`.
pub fn of<G: Playable>(cabinet: Cabinet, when: Meta<'static>) -> Provenance {
    const {
        if let Some(build) = G::BUILD {
            assert!(build.len() <= 200, "Playable::BUILD has at most 200 bytes");
        }
    }
    let processor = Meta::Field { name: PROCESSOR_FIELD, value: PROCESSOR };
    let all =
        [Some(Meta::Cabinet(cabinet)), G::BUILD.map(Meta::Build), Some(processor), Some(when)];
    all.into_iter().flatten().collect()
}
