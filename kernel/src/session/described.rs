//! Opens a session for a game that is described at run time.

use super::{Config, ConfigError, Session, Storage};
use crate::described::{Described, Description, Machine};
use crate::settings::Capacity;

impl<'a, M: Machine, B: AsRef<[u8]> + AsMut<[u8]> + Clone + 'static> Session<'a, Described<M, B>> {
    /// [`new`](Session::new), for a game that is [described at run time](crate::described).
    ///
    /// Each of `buffers` holds one state of [`Description::buffer_bytes`]: first the one that runs,
    /// then up to `SNAPSHOTS` snapshots. There has to be one of those, even without a window.
    ///
    /// # Errors
    /// As `new`, or if a buffer is too small or there is no snapshot.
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
        let snapshots = storage.fill(states)?.saturating_sub(1);
        if snapshots == 0 {
            return Err(ConfigError::Snapshots);
        }
        let room = Storage::<Described<M, B>, SEATS, SNAPSHOTS, HISTORY, CABINETS>::CAPACITY;
        Self::open(storage, config, description.constants(), Capacity { snapshots, ..room })
    }
}
