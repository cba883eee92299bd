//! Writes each target's first inputs into its corpus.

use std::path::Path;
use tickstep_fuzz::{cabinet, datagram, files, roll_call};

fn main() -> std::io::Result<()> {
    for (target, seeds) in [
        ("datagram", datagram::seeds()),
        ("recording", files::recording_seeds()),
        ("capture", files::capture_seeds()),
        ("settings", cabinet::settings_seeds()),
        ("console", cabinet::console_seeds()),
        ("roll_call", roll_call::seeds()),
    ] {
        let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(target);
        std::fs::create_dir_all(&corpus)?;
        for (index, seed) in seeds.iter().enumerate() {
            std::fs::write(corpus.join(format!("seed-{index}")), seed)?;
        }
    }
    Ok(())
}
