//! Opens a session for a game that is described at run time.

use super::{Config, ConfigError, Session, Storage};
use crate::described::{Described, Description, Machine};
use crate::settings::Capacity;

impl<'a, M: Machine, B: AsRef<[u8]> + AsMut<[u8]> + Clone + 'static> Session<'a, Described<M, B>> {
    /// [`new`](Session::new), for a game that is [described at run time](crate::described).
    ///
    /// The first of `buffers` holds the state that runs, in [`Description::buffer_bytes`]. Up to
    /// `SNAPSHOTS` more hold snapshots. A game with a tracked memory or without a window needs
    /// none; give it one if it lends transfer or evidence, to put its own state aside in.
    ///
    /// # Errors
    /// As `new`, or if a buffer is too small or missing.
    pub fn described<
        const SEATS: usize,
        const SNAPSHOTS: usize,
        const HISTORY: usize,
        const CABINETS: usize,
    >(
        storage: &'a mut Storage<Described<M, B>, SEATS, SNAPSHOTS, HISTORY, CABINETS>,
        config: &Config<'a>,
        description: &'a Description,
        machine: M,
        buffers: impl IntoIterator<Item = B>,
    ) -> Result<Self, ConfigError> {
        let mut machine = Some(machine);
        let states = buffers.into_iter().map(|it| Described::new(description, machine.take(), it));
        let missing = ConfigError::Buffer { needed: description.buffer_bytes() };
        let snapshots = storage.fill(states)?.checked_sub(1).ok_or(missing)?;
        let room = Storage::<Described<M, B>, SEATS, SNAPSHOTS, HISTORY, CABINETS>::CAPACITY;
        Self::open(storage, config, Some(description), Capacity { snapshots, ..room })
    }
}
