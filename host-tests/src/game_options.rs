//! The options of every command that starts matches: what the game is given.

use crate::assignment::Assignments;
use crate::scenario;
use anyhow::Result;
use std::path::PathBuf;
use tickstep::GameSettings;
use tickstep_cabinet::Settings;
use tickstep_hal::Setting;

#[derive(Clone, Debug, clap::Args)]
pub(crate) struct GameOptions {
    #[command(flatten)]
    pub named: Assignments,
    /// The game's settings as up to eight bytes, such as 30,2; --set applies on top
    #[arg(long, value_name = "BYTES", default_value = "0", value_parser = scenario::settings)]
    pub settings: GameSettings,
    /// The game's read-only assets, if it has any
    #[arg(long, value_name = "FILE")]
    pub assets: Option<PathBuf>,
}

impl GameOptions {
    /// For a command that runs only the game: turns `--set` into the bytes of its settings.
    pub fn resolve(&mut self, declared: &'static [Setting]) -> Result<()> {
        self.named.on_game(self.settings, declared).map(|settings| self.settings = settings)
    }

    /// For one that runs a whole cabinet, so that `--set` takes any of its `settings`.
    pub fn on_cabinet(
        &self,
        mut settings: Settings,
        declared: &'static [Setting],
    ) -> Result<Settings> {
        settings.game = self.settings;
        self.named.on_cabinet(settings, declared)
    }

    /// For a cabinet that is set up at its console: turns the bytes into names, if all have one.
    #[cfg(unix)]
    pub fn name_settings(&mut self, declared: &'static [Setting]) {
        let named = Assignments::naming(self.settings, declared);
        let is_whole = named.on_game([0; _], declared).is_ok_and(|bytes| bytes == self.settings);
        self.named = if is_whole { named } else { Assignments::default() };
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn bytes_are_named_only_if_each_has_a_name() {
        const DECLARED: &[Setting] =
            &[Setting::number(0, "lives", 1..=9, 3), Setting::number(1, "speed", 1..=9, 1)];
        let lines = |settings| {
            let mut options = GameOptions { named: Assignments::default(), settings, assets: None };
            options.name_settings(DECLARED);
            Vec::from_iter(options.named.lines())
        };
        assert_eq!(lines([0, 5, 0, 0, 0, 0, 0, 0]), ["speed 5"]);
        assert_eq!(lines([0, 5, 1, 0, 0, 0, 0, 0]), [""; 0]);
    }
}
