//! Writes each target's first inputs into its corpus.

use std::path::Path;
use tickstep_fuzz::TARGETS;

fn main() -> std::io::Result<()> {
    for (target, _, seeds) in TARGETS {
        let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(target);
        std::fs::create_dir_all(&corpus)?;
        for (index, seed) in seeds().iter().enumerate() {
            std::fs::write(corpus.join(format!("seed-{index}")), seed)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod slow {
    use super::*;

    /// Otherwise a target that the product has outgrown is noticed only by whoever fuzzes next.
    #[test]
    fn every_target_passes_its_checks_on_its_seeds_and_on_nothing() {
        for (target, run, seeds) in TARGETS {
            println!("{target}");
            seeds().iter().chain([&Vec::new()]).for_each(|seed| run(seed));
        }
    }
}
