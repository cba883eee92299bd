//! `--set NAME=VALUE`: settings by the names that a cabinet's console has for them.

use anyhow::{Result, anyhow};
use std::fmt;
use std::str::FromStr;
use tickstep::GameSettings;
use tickstep_cabinet::Settings;
use tickstep_cabinet::desktop::{self, Refusal};
use tickstep_hal::Setting;

#[derive(Clone, Debug)]
struct Assignment {
    name: String,
    value: String,
}

impl FromStr for Assignment {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
        Ok(Self { name: name.trim().to_lowercase(), value: value.trim().to_lowercase() })
    }
}

/// The value may be a key, so it is left out.
impl fmt::Display for Assignment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "--set {}", self.name)
    }
}

#[derive(Clone, Debug, Default, clap::Args)]
pub(crate) struct Assignments {
    /// Repeatable. Gives a setting by its name
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<Assignment>,
}

/// The game's settings, as `--help` lists them.
pub(crate) fn listed(declared: &[Setting]) -> String {
    let each = |it: &Setting| format!("{}={}", it.name(), it.values());
    match declared {
        [] => "this game has no settings of its own".into(),
        _ => format!("this game has {}", Vec::from_iter(declared.iter().map(each)).join(", ")),
    }
}

impl Assignments {
    /// Those that give each setting the value that it has in `settings`, where that byte is not zero.
    #[cfg(unix)]
    pub fn naming(settings: GameSettings, declared: &[Setting]) -> Self {
        let given = declared.iter().filter(|it| settings[usize::from(it.byte())] != 0);
        let name = |it: &Setting| Assignment {
            name: it.name().into(),
            value: it.show(settings).to_string(),
        };
        Self { set: given.map(name).collect() }
    }

    pub fn is_empty(&self) -> bool {
        self.set.is_empty()
    }

    /// What to type at a console.
    pub fn lines(&self) -> impl Iterator<Item = String> {
        self.set.iter().map(|Assignment { name, value }| format!("{name} {value}"))
    }

    /// For a command that runs a whole cabinet, and so takes any of its settings.
    pub fn on_cabinet(&self, settings: Settings, declared: &'static [Setting]) -> Result<Settings> {
        self.set.iter().try_fold(settings, |settings, it| {
            desktop::set(settings, declared, (&it.name, &it.value)).map_err(|refusal| {
                let names = Vec::from_iter(desktop::names(declared)).join(", ");
                match refusal {
                    Refusal::Unknown => anyhow!("{it}: {refusal}; there are {names}"),
                    _ => anyhow!("{it}: {refusal}"),
                }
            })
        })
    }

    /// For one that runs only the game.
    pub fn on_game(
        &self,
        settings: GameSettings,
        declared: &'static [Setting],
    ) -> Result<GameSettings> {
        self.set.iter().try_fold(settings, |settings, it| {
            let setting = declared.iter().find(|setting| setting.name() == it.name);
            let setting = setting.ok_or_else(|| anyhow!("{it}: {}", listed(declared)))?;
            setting
                .parse(settings, &it.value)
                .ok_or_else(|| anyhow!("{it}: {}", Refusal::Game(setting)))
        })
    }
}
