//! Finding and building a game's firmware for a real board.

use crate::cargo;
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};
use tickstep::Game;

/// A real board.
pub(crate) struct Target {
    /// As in the names of its crate and programs.
    pub name: &'static str,
    pub rust_target: &'static str,
    /// Where a game that was copied from the template has its firmware.
    pub own_directory: &'static str,
    /// A checkout has these games' firmware in the board's own crate, as the program `GAME-BOARD`.
    pub games: &'static [&'static str],
}

impl Target {
    /// The ELF file at `path`, built first if that is a crate; without a path, the game's usual one.
    pub fn elf<G: Game>(&self, path: Option<&Path>) -> Result<PathBuf> {
        match path {
            Some(directory) if directory.is_dir() => self.build(directory, G::ID.name(), &[]),
            Some(elf) => Ok(elf.to_owned()),
            None => self.build_usual(G::ID.name()),
        }
    }

    fn build_usual(&self, game: &str) -> Result<PathBuf> {
        let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("../boards").join(self.name);
        if self.games.contains(&game) && directory.is_dir() {
            return self.build(&directory, game, &["--bin", &format!("{game}-{}", self.name)]);
        }
        let own = Path::new(self.own_directory);
        ensure!(
            own.is_dir(),
            "there is no firmware crate in ./{}: name an image with --firmware",
            self.own_directory
        );
        self.build(own, game, &[])
    }

    /// For release, as for flashing. Of several programs it takes the one that is named after the game.
    fn build(&self, directory: &Path, game: &str, arguments: &[&str]) -> Result<PathBuf> {
        let name = directory.display();
        ensure!(directory.join("Cargo.toml").is_file(), "there is no firmware crate in {name}");
        let arguments = ["--release"].iter().chain(arguments);
        let (programs, own) = (
            cargo::build(directory, &[self.rust_target], arguments)?,
            format!("{game}-{}", self.name),
        );
        let chosen = programs.iter().find(|elf| programs.len() == 1 || elf.ends_with(&own));
        chosen
            .cloned()
            .with_context(|| format!("expected one program in {name}, or one called {own}"))
    }
}
