//! A checked [`Config`], in the form that the parts use. It never changes.

use crate::described::Facts;
use crate::pace::{MILLISECOND, Period};
use crate::wire::hello::Terms;
use crate::wire::steady::ChangeCode;
use crate::wire::tag::{Covered, Tagger, check};
use crate::{
    Cabinet, CabinetSet, Config, ConfigError, Delay, Frame, GameSettings, Layout, OnDesync, SeatSet,
};
use core::time::Duration;

/// The constants of a game.
#[derive(Clone, Copy)]
pub(crate) struct Constants {
    terms: Terms,
    code: ChangeCode,
    pub period: Period,
    min_cabinets: u8,
}

impl Constants {
    pub const fn new(facts: &Facts<'_>) -> Self {
        let period = Period::of(facts.tick_rate);
        let terms = Terms::of_game(facts.name, facts.rules, period.fine(), facts.seat_bits());
        let code = ChangeCode::new(facts.input_bits()).with_seat_bits(facts.seat_bits());
        Self { terms, code, period, min_cabinets: facts.min_cabinets }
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

/// The busiest fields come first, where a Thumb processor reaches them with short instructions.
#[repr(C)]
pub(crate) struct Settings<'a> {
    pub cabinet: Cabinet,
    pub window: u8,
    /// The cabinets that have seats.
    pub seated: CabinetSet,
    pub layout: Layout,
    pub history: u8,
    pub snapshots: u8,
    pub code: ChangeCode,
    pub on_desync: OnDesync,
    pub auto_timeout: bool,
    pub drop_laggards: bool,
    /// These two are in microseconds.
    pub timeout: i32,
    pub countdown: i32,
    pub tagger: Tagger,
    constants: &'a Constants,
    assets_check: u32,
    pub game: GameSettings,
    pub first_frame: Frame,
}

#[inline(never)]
fn micros(duration: Duration, least: i32) -> Result<i32, ConfigError> {
    let seconds = duration.as_secs().min(601) as i32;
    let micros = seconds * 1_000_000 + duration.subsec_micros() as i32;
    if (least..=600_000_000).contains(&micros) { Ok(micros) } else { Err(ConfigError::Time) }
}

/// How far a cabinet's input may run ahead of its confirmed frame. No two cabinets are then more
/// than twice this apart, which the history covers and the wire's short numbers can say.
fn max_lead(history: u8) -> u8 {
    (history / 2 - 1).min(48)
}

impl<'a> Settings<'a> {
    pub fn terms(&self) -> Terms {
        self.constants.terms.with(self.assets_check, &self.layout, self.history)
    }

    pub fn max_lead(&self) -> u8 {
        max_lead(self.history)
    }

    #[inline]
    pub fn local_seats(&self) -> SeatSet {
        self.layout.seats(self.cabinet)
    }

    pub fn is_spectator(&self) -> bool {
        !self.seated.contains(self.cabinet)
    }

    /// Whether the game needs more cabinets than these.
    pub fn are_too_few(&self, members: CabinetSet) -> bool {
        members.len() < usize::from(self.constants.min_cabinets)
    }

    #[inline(never)]
    pub fn new(
        config: &Config<'_>,
        constants: &'a Constants,
        room: Capacity,
    ) -> Result<Self, ConfigError> {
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
        let limit = max_lead(history) - 1;
        let delay = if let Delay::Frames(frames) = config.delay { frames } else { 0 };
        if config.window.saturating_add(delay) > limit {
            return Err(ConfigError::Lead { limit });
        }
        Ok(Self {
            cabinet: config.cabinet,
            layout,
            seated,
            window: config.window,
            history,
            snapshots,
            code: constants.code,
            on_desync: config.on_desync,
            auto_timeout: config.auto_timeout,
            drop_laggards: config.drop_laggards,
            timeout: micros(config.timeout, 100 * MILLISECOND)?,
            countdown: micros(config.countdown, 0)?,
            tagger: Tagger(config.key),
            constants,
            assets_check: check(&Covered::NOTHING, config.assets),
            game: config.settings,
            first_frame: config.first_frame,
        })
    }
}

#[cfg(test)]
impl Settings<'static> {
    /// The defaults for one of `cabinets` cabinets with a seat each.
    pub fn sample(cabinet: u8, cabinets: u8, min_cabinets: u8) -> Self {
        const fn constants(min_cabinets: u8) -> Constants {
            let (terms, period) =
                (Terms::of_game("sample", 1, 0, 16), Period::of(crate::TickRate::hz(60)));
            Constants { terms, code: ChangeCode::new(16), period, min_cabinets }
        }
        static CONSTANTS: [Constants; 2] = [constants(1), constants(2)];
        let constants = &CONSTANTS[usize::from(min_cabinets) - 1];
        let config = Config::new(Cabinet::new(cabinet), Layout::uniform(cabinets, 1).unwrap(), 1);
        let room = Capacity { seats: 8, history: 32, snapshots: 8, cabinets: 16 };
        Self::new(&config, constants, room).unwrap()
    }
}
