//! Plays the host's script through a session and reports what every turn cost.
//! [`workload::script`] describes the two files.

#![no_std]

mod board;
mod files;

pub use board::count;
pub use files::Files;

use core::hint::black_box;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
use tickstep::{
    Config, ConfigError, Digest, Frame, FrameInputs, Frontend, Game, Input, Instant, MAX_DATAGRAM,
    Prompt, Seat, SeatSet, Session, Start, Step, Storage,
};
use workload::large::{Large, Plain};
use workload::script::{Bill, Memory, Prices, Setup};
use workload::{Meter, Part};

static CALLS: [AtomicU32; 3] = [const { AtomicU32::new(0) }; 3];

/// Counts the calls of each part of the game. The host multiplies them by the [`Prices`].
#[derive(Clone)]
pub struct Tally;

impl Meter for Tally {
    #[inline(never)]
    fn aside<R>(part: Part, work: impl FnOnce() -> R) -> R {
        let calls = &CALLS[part as usize];
        calls.store(calls.load(Relaxed) + 1, Relaxed);
        work()
    }
}

fn take_calls(part: Part) -> u32 {
    let calls = CALLS[part as usize].load(Relaxed);
    CALLS[part as usize].store(0, Relaxed);
    calls
}

/// The least that a frontend can be: the packed input that is pressed now.
#[derive(Default)]
pub struct Pad(pub u32);

impl<G: Game> Frontend<G> for Pad {
    fn input(&mut self, _: &Prompt<'_, G>) -> Option<G::Input> {
        Some(G::Input::unpack(self.0))
    }
}

impl AsMut<Self> for Pad {
    fn as_mut(&mut self) -> &mut Self {
        self
    }
}

/// The settings of cabinet 0. They are hidden from the optimiser, as if read from flash.
pub fn config(setup: Setup) -> Config<'static> {
    let config = workload::config(0, setup.cabinets as u8, setup.snapshots as u8);
    let mut hidden = black_box(config);
    // A key that might be there would not link SipHash, but firmware without one knows that.
    hidden.key = config.key;
    hidden
}

/// Measures one call of each part of the game.
#[inline(never)]
pub fn prices<G: Game>(setup: Setup) -> Prices {
    let mut inputs = FrameInputs::EMPTY;
    (0..setup.cabinets as u8).for_each(|seat| inputs.set_packed(Seat::new(seat), 0));
    let mut state = G::start(&Start::new(0, [0; 8], SeatSet::EMPTY, &[]));
    let mut other = state.clone();
    let mut step = Step::new(Frame::new(1), black_box(&inputs), &[]);
    let (state, other, step) = black_box((&mut state, &mut other, &mut step));
    let prices = Prices {
        step: count(|| state.step(step)),
        copy: count(|| other.copy_from(state)),
        checksum: count(|| _ = black_box(Digest::of(state))),
    };
    CALLS.iter().for_each(|calls| calls.store(0, Relaxed));
    prices
}

/// Plays the script on a cabinet with nothing lent.
#[inline(never)]
pub fn play_plain<G: Game, const SEATS: usize>(files: &mut Files, setup: Setup) {
    let mut storage = Storage::<G, SEATS>::new();
    let (config, storage_bytes) = (config(setup), size_of_val(&storage));
    let pad = &mut Pad::default();
    play(files, setup, storage_bytes, pad, |_| {}, || Session::new(&mut storage, &config));
}

/// Plays the script with a state that is too large for the stack. Its step is priced on a small plain
/// array, and its copies and checksums count as the kernel's.
pub fn play_large<G: Large, const SNAPSHOTS: usize>(
    files: &mut Files,
    storage: &mut Storage<G, 2, SNAPSHOTS>,
) {
    const { assert!(G::CHANGED == 1024) };
    let setup = files.setup();
    prices::<Plain<Tally, 1024, 1024>>(setup).write(|word| files.put(word));
    let (config, sizes) = (config(setup), (size_of_val(storage) - G::BYTES, G::BYTES));
    play_turns(files, sizes, &mut Pad::default(), |_| {}, || Session::new(storage, &config));
}

/// Plays the script on the session that `open` makes in a storage of `storage_bytes`.
/// `between` is called after each turn, and not counted.
#[inline(never)]
pub fn play<'a, G: Game>(
    files: &mut Files,
    setup: Setup,
    storage_bytes: usize,
    frontend: &mut (impl Frontend<G> + AsMut<Pad>),
    between: impl FnMut(&mut Session<'a, G>),
    open: impl FnOnce() -> Result<Session<'a, G>, ConfigError>,
) {
    prices::<G>(setup).write(|word| files.put(word));
    let states = size_of::<G>() * (usize::from(workload::WINDOW) + 1);
    play_turns(files, (storage_bytes - states, size_of::<G>()), frontend, between, open);
}

/// The sizes are those of the storage without the game's states, and of one state.
#[inline(always)]
fn play_turns<'a, G: Game>(
    files: &mut Files,
    (storage_bytes, state_bytes): (usize, usize),
    frontend: &mut (impl Frontend<G> + AsMut<Pad>),
    mut between: impl FnMut(&mut Session<'a, G>),
    open: impl FnOnce() -> Result<Session<'a, G>, ConfigError>,
) {
    let (mut arrived, mut buffer) = ([0; MAX_DATAGRAM], [0; MAX_DATAGRAM]);
    let stack = board::paint_stack();
    let mut session = apart(open);
    // `expect` would link the formatting of the error.
    let Ok(session) = &mut session else { panic!("the settings do not fit the storage") };
    while let Some((wake, arrival)) = files.next_turn(&mut arrived) {
        let (now, mut bytes_sent) = (Instant::from_micros(wake.micros.into()), 0);
        frontend.as_mut().0 = wake.input;
        let instructions = count(|| {
            let send = |_, datagram: &[u8]| bytes_sent += datagram.len() as u32;
            black_box(workload::turn(session, frontend, now, arrival, &mut buffer, send));
        });
        let [steps, copies, checksums] = [Part::Step, Part::Copy, Part::Checksum].map(take_calls);
        let chain = session.confirmed().1.bits();
        Bill { instructions, steps, copies, checksums, bytes_sent, chain }
            .write(|word| files.put(word));
        apart(|| between(session));
    }
    let kernel = (storage_bytes + size_of_val(session)) as u32;
    Memory { kernel, state: state_bytes as u32, stack: stack.depth() }
        .write(|word| files.put(word));
}

/// Keeps the temporaries of `work` out of the caller's frame, where the paint would miss them.
#[inline(never)]
fn apart<R>(work: impl FnOnce() -> R) -> R {
    work()
}

/// Makes `$main`, a function of the [`Files`], the program.
#[macro_export]
macro_rules! main {
    ($main:path) => {
        #[unsafe(no_mangle)]
        fn bench_main(files: &mut $crate::Files) {
            $main(files);
        }
    };
}
