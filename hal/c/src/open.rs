//! Lays a session out in the caller's memory.

use crate::arena::{self, Arena, Buffer};
use crate::boundary::{checked, guard};
use crate::config::{CheckedConfig, tickstep_config};
use crate::frontend::{Application, State};
use crate::game::{CheckedGame, tickstep_game};
use crate::handle::Handle;
use crate::machine::Callbacks;
use crate::result::*;
use crate::session::{Cabinet, tickstep_session};
use core::ffi::c_void;
use core::iter;
use tickstep::{Evidence, Line, Session, Storage, Transfer};

type Bytes = &'static mut [u8];
type Open = fn(&mut Arena, &Plan, &'static CheckedGame) -> Result<Session<'static, State>>;

/// One of the kernel's storages, whose capacities are constants.
struct Capacity {
    seats: usize,
    snapshots: usize,
    history: usize,
    cabinets: usize,
    size: usize,
    open: Open,
}

/// A session takes the first that is enough, and the last is enough for any.
const CAPACITIES: [Capacity; 3] =
    [capacity::<2, 8, 32, 4>(), capacity::<8, 8, 32, 16>(), capacity::<8, 16, 128, 16>()];

const fn capacity<
    const SEATS: usize,
    const SNAPSHOTS: usize,
    const HISTORY: usize,
    const CABINETS: usize,
>() -> Capacity {
    Capacity {
        seats: SEATS,
        snapshots: SNAPSHOTS,
        history: HISTORY,
        cabinets: CABINETS,
        size: size_of::<Storage<State, SEATS, SNAPSHOTS, HISTORY, CABINETS>>(),
        open: |arena, plan, game| {
            let storage = arena.place(Storage::<State, SEATS, SNAPSHOTS, HISTORY, CABINETS>::new);
            let machine = Callbacks::within(game, arena);
            let buffers = plan.buffers().map(|size| Buffer(arena.bytes(size)));
            Ok(Session::described(
                storage,
                &plan.config.kernel,
                game.description(),
                machine,
                buffers,
            )?)
        },
    }
}

/// The parts of one session, with their sizes.
struct Plan {
    config: CheckedConfig,
    capacity: &'static Capacity,
    own_state: usize,
    buffer: usize,
    snapshot: usize,
    snapshots: usize,
    transfer: Option<usize>,
    evidence: Option<usize>,
}

impl Plan {
    fn new(game: &CheckedGame, config: CheckedConfig) -> Result<Self> {
        let (raw, description) = (&config.raw, game.description());
        let history = usize::from(raw.history);
        // A state that is never copied for a rollback still has to be put aside for these two.
        let snapshots = match game.raw.memory_size > 0 || raw.window == 0 {
            true => usize::from(raw.joining != 0 || raw.captures != 0),
            false => raw.snapshots.into(),
        };
        let is_enough = |capacity: &&Capacity| {
            config.seats <= capacity.seats
                && snapshots <= capacity.snapshots
                && history <= capacity.history
                && config.cabinets <= capacity.cabinets
        };
        Ok(Self {
            capacity: CAPACITIES.iter().find(is_enough).ok_or(TICKSTEP_ERROR_INTERNAL)?,
            own_state: game.own_state_size(),
            buffer: description.buffer_bytes(),
            snapshot: description.snapshot_bytes(),
            snapshots,
            transfer: (raw.joining != 0).then(|| description.transfer_bytes(config.seats)),
            evidence: (raw.captures != 0)
                .then(|| description.evidence_bytes(config.seats, history)),
            config,
        })
    }

    /// For the state that runs, and for each snapshot.
    fn buffers(&self) -> impl Iterator<Item = usize> + use<> {
        iter::once(self.buffer).chain(iter::repeat_n(self.snapshot, self.snapshots))
    }

    fn size(&self) -> Result<usize> {
        let always = [
            size_of::<Handle<Cabinet>>(),
            size_of::<CheckedGame>(),
            self.capacity.size,
            self.own_state,
        ];
        let transfer = self.transfer.map(|bytes| [size_of::<Transfer<Bytes>>(), bytes]);
        let evidence = self.evidence.map(|bytes| [size_of::<Evidence<Bytes>>(), bytes]);
        let line = self.config.medium.map(|_| size_of::<Line>());
        let lent = transfer.into_iter().chain(evidence).flatten().chain(line);
        let ahead = (self.config.raw.run_ahead != 0).then_some([
            size_of::<State>(),
            self.own_state,
            self.buffer,
        ]);
        let lent = lent.chain(ahead.into_iter().flatten());
        arena::size_for(always.into_iter().chain(self.buffers()).chain(lent))
    }

    fn open(&self, game: CheckedGame, mut arena: Arena) -> Result<*mut tickstep_session> {
        let (handle, game) = (arena.room(), &*arena.place(|| game));
        let mut session = (self.capacity.open)(&mut arena, self, game)?;
        if let Some(bytes) = self.transfer.map(|size| arena.bytes(size)) {
            session.lend_transfer(arena.place(|| match Transfer::new(bytes) {
                transfer if self.config.raw.compress == 0 => transfer,
                transfer => transfer.compressed(),
            }))?;
        }
        if let Some(bytes) = self.evidence.map(|size| arena.bytes(size)) {
            session.lend_evidence(arena.place(|| Evidence::new(bytes)))?;
        }
        if let Some(medium) = self.config.medium {
            session.lend_line(arena.place(|| -> Line { Line::new(medium) }));
        }
        let ahead = (self.config.raw.run_ahead != 0).then(|| {
            let (machine, buffer) =
                (Callbacks::within(game, &mut arena), Buffer(arena.bytes(self.buffer)));
            State::new(game.description(), Some(machine), buffer).map(|state| arena.place(|| state))
        });
        let (ahead, application) = (ahead.transpose()?, Application::new(game, &self.config)?);
        Ok(Handle::open(handle, Cabinet::new(game, session, application, ahead)))
    }
}

/// Gives the `size` of the memory that `tickstep_open` needs. It depends on the processor and on the
/// release, so check a static array against it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickstep_memory_size(
    game: *const tickstep_game,
    config: *const tickstep_config,
    size: *mut usize,
) -> tickstep_result {
    // SAFETY: the caller vouches for the pointers.
    guard(|| unsafe {
        let config = CheckedConfig::new(config)?;
        let plan = Plan::new(&CheckedGame::new(game, config.raw.window)?, config)?;
        checked(size)?.write(plan.size()?);
        Ok(())
    })
}

/// Opens a `session` in `size` bytes of `memory`, which may have any alignment and must not move. It
/// begins by searching for the other cabinets. `game` and `config` are copied. After an error
/// `session` is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickstep_open(
    game: *const tickstep_game,
    config: *const tickstep_config,
    memory: *mut c_void,
    size: usize,
    session: *mut *mut tickstep_session,
) -> tickstep_result {
    // SAFETY: the caller vouches for the pointers.
    guard(|| unsafe {
        let session = checked(session)?;
        session.write(core::ptr::null_mut());
        let config = CheckedConfig::new(config)?;
        let game = CheckedGame::new(game, config.raw.window)?;
        let plan = Plan::new(&game, config)?;
        session.write(plan.open(game, Arena::new(memory, size, plan.size()?)?)?);
        Ok(())
    })
}
