//! A checked [`Config`], in the form that the node uses.

use super::clock::MILLISECOND;
use super::pace::Period;
use crate::wire::hello::{GameTerms, Terms};
use crate::wire::steady::ChangeCode;
use crate::wire::tag::Seal;
use crate::{
    Cabinet, CabinetSet, Config, ConfigError, Delay, Frame, Game, GameSettings, Input, Layout,
    OnDesync,
};
use core::time::Duration;

/// The constants of a game.
pub(crate) struct Rules {
    terms: GameTerms,
    pub period: Period,
    min_cabinets: u8,
}

impl Rules {
    pub const fn of<G: Game>() -> Self {
        let period = Period::of(G::TICK_RATE);
        let (name, rules) = (G::ID.name(), G::ID.rules());
        let terms = GameTerms { name, rules, period: period.fine(), input_bits: G::Input::BITS };
        Self { terms, period, min_cabinets: G::MIN_CABINETS }
    }
}

/// What a storage has room for.
#[derive(Clone, Copy)]
pub(crate) struct Capacity {
    pub seats: u8,
    pub history: u8,
    pub snapshots: u8,
    pub cabinets: usize,
}

#[repr(C)] // See `Node`.
pub(crate) struct Settings {
    pub cabinet: Cabinet,
    pub window: u8,
    /// The cabinets that have seats.
    pub seated: CabinetSet,
    pub layout: Layout,
    pub history: u8,
    pub snapshots: u8,
    pub min_cabinets: u8,
    pub code: ChangeCode,
    pub on_desync: OnDesync,
    pub display_locked: bool,
    /// These three are in microseconds.
    pub timeout: i32,
    pub warning: i32,
    pub countdown: i32,
    pub seal: Seal,
    pub terms: Terms,
    pub game: GameSettings,
    pub first_frame: Frame,
}

#[inline(never)]
fn micros(duration: Duration, least: i32) -> Result<i32, ConfigError> {
    let seconds = duration.as_secs().min(601) as i32;
    let micros = seconds * 1_000_000 + duration.subsec_micros() as i32;
    if (least..=600_000_000).contains(&micros) { Ok(micros) } else { Err(ConfigError::Time) }
}

impl Settings {
    #[inline(never)]
    pub fn new(config: &Config<'_>, rules: &Rules, room: Capacity) -> Result<Self, ConfigError> {
        let (layout, seated) = (config.layout, config.layout.cabinets());
        let history = room.history.min(config.max_history);
        let snapshots = room.snapshots.min(config.max_snapshots);
        if layout.seats_of(seated).len() > usize::from(room.seats) {
            return Err(ConfigError::Seats);
        }
        if u32::from(seated.with(config.cabinet).bits()) >> room.cabinets != 0 {
            return Err(ConfigError::Cabinets);
        }
        if !history.is_power_of_two() || history < 8 {
            return Err(ConfigError::History);
        }
        if config.window > 0 && snapshots == 0 {
            return Err(ConfigError::Snapshots);
        }
        let limit = (history / 2 - 2).min(47);
        let delay = if let Delay::Frames(frames) = config.delay { frames } else { 0 };
        if config.window.saturating_add(delay) > limit {
            return Err(ConfigError::Lead { limit });
        }
        let timeout = micros(config.timeout, 100 * MILLISECOND)?;
        Ok(Self {
            cabinet: config.cabinet,
            layout,
            seated,
            window: config.window,
            history,
            snapshots,
            min_cabinets: rules.min_cabinets,
            code: ChangeCode::new(rules.terms.input_bits),
            on_desync: config.on_desync,
            display_locked: config.display_locked,
            timeout,
            warning: (timeout / 4).min(500 * MILLISECOND),
            countdown: micros(config.countdown, 0)?,
            seal: Seal(config.key),
            terms: Terms::new(&rules.terms, config.assets, &layout, history),
            game: config.settings,
            first_frame: config.first_frame,
        })
    }
}
