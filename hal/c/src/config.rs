//! How C sets a cabinet up.

use crate::boundary::{self, guard};
use crate::event::tickstep_event;
use crate::frontend::{tickstep_confirmed, tickstep_prompt, tickstep_stage};
use crate::growable::{Growable, Theirs};
use crate::result::*;
use crate::step::{tickstep_bytes, tickstep_input};
use core::ffi::{c_char, c_void};
use core::time::Duration;
use tickstep::{Cabinet, Config, Delay, Layout, MAX_DATAGRAM, Medium, OnDesync, SharedKey};

/// As a delay: as many frames as the slowest link needs, less half the window.
pub const TICKSTEP_DELAY_AUTO: u8 = 255;

const MAX_BUILD_BYTES: usize = 200;

/// Takes the next bytes of a file.
pub type tickstep_sink =
    Option<unsafe extern "C" fn(user: *mut c_void, bytes: *const u8, size: usize)>;

/// One cabinet's settings and callbacks. Fill it with `tickstep_config_init` first. Cabinets must
/// agree on `seats`, `history`, `key` and `assets`. A member that is said to be on or off is 1 or 0.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct tickstep_config {
    pub struct_size: u32,
    /// This cabinet's number, 0 to 15. One that has no seats spectates.
    pub cabinet: u32,
    /// A random number, new at every boot. It keeps old datagrams out and goes into the seed.
    pub nonce: u64,
    /// How many seats cabinets 0 to 7 have. Default: one each on cabinets 0 and 1.
    pub seats: [u8; 8],
    /// How many spectators there may be, numbered after the last cabinet with seats. Default 0.
    pub spectators: u8,
    /// How many frames may run on guesses; 0 is input-delay mode. Default 8.
    pub window: u8,
    /// For how many frames local input is held back, or `TICKSTEP_DELAY_AUTO`. Default 0.
    pub delay: u8,
    /// States kept for rollback, 1 to 16. Fewer than the window mean longer re-runs. Default 8.
    pub snapshots: u8,
    /// Frames of input kept: 8, 16, 32, 64 or 128. Default 32.
    pub history: u8,
    /// Has memory for `tickstep_run_ahead`. Default off.
    pub run_ahead: u8,
    /// Has memory to join, spectate and recover, and to let others do so. Default on.
    pub joining: u8,
    /// Compresses states for those who join, with 13 KiB of stack. Default off.
    pub compress: u8,
    /// Has memory to gather a capture after a desync. Default on.
    pub captures: u8,
    /// After a desync the odd one out rejoins. Default off: all halt.
    pub recover: u8,
    /// Gives this match up for a senior one as soon as that is in reach. If off, call
    /// `tickstep_restart` at a good moment. Default on.
    pub yield_to_senior: u8,
    /// Frames run in `tickstep_vblank` alone. Default off.
    pub display_locked: u8,
    /// Shortens the timeout to suit the links. Default off.
    pub auto_timeout: u8,
    /// Drops a member that holds the match to under half speed for 5 s. Default on.
    pub drop_laggards: u8,
    /// Learns how much the line carries, and goes round a broken link. Default on.
    pub line: u8,
    /// All hear whatever one sends, as on a cable or by radio. Default off.
    pub shared_line: u8,
    /// The longest datagram that the line carries, 32 or more. Default 512.
    pub max_datagram: u32,
    /// The silence after which a cabinet is dropped. Default 2000.
    pub timeout_ms: u32,
    /// How long to wait for missing cabinets before starting without them. Default 3000.
    pub countdown_ms: u32,
    /// Handed to the game's `start`, if this is the lowest cabinet then.
    pub settings: [u8; 8],
    /// Null, or 16 bytes. With a key, only cabinets that have it are heard.
    pub key: *const u8,
    /// Read-only data, such as a ROM. It must outlast the session.
    pub assets: tickstep_bytes,
    /// Null, or the program's version, for recordings and captures. It must outlast the session.
    pub build: *const c_char,
    /// Null, or the buffer for the game's `output`. It must outlast the session.
    pub output: *mut u8,
    pub output_size: usize,

    /// The first argument of each callback below. None of them may call this session.
    pub user: *mut c_void,
    /// Sets what a local seat presses now. To return false holds the match up until it is asked again.
    pub input: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            prompt: *const tickstep_prompt,
            input: *mut tickstep_input,
        ) -> bool,
    >,
    /// Optional. Something happened to the match or to a cabinet.
    pub event: Option<unsafe extern "C" fn(user: *mut c_void, event: *const tickstep_event)>,
    /// Optional. An effect that the game emitted in `frame` has reached a stage.
    pub effect: Option<
        unsafe extern "C" fn(user: *mut c_void, frame: u32, effect: u32, stage: tickstep_stage),
    >,
    /// Optional. A frame is final. It is called once for each, in order.
    pub confirmed:
        Option<unsafe extern "C" fn(user: *mut c_void, confirmed: *const tickstep_confirmed)>,
    /// Optional. Takes a recording (.tsr) of all that this cabinet confirms, until `tickstep_close`.
    pub record: tickstep_sink,
}

// SAFETY: it has only numbers and pointers, and its size comes first.
unsafe impl Growable for tickstep_config {}

/// Fills `config` with the defaults. `size` is `sizeof(tickstep_config)`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickstep_config_init(
    config: *mut tickstep_config,
    size: usize,
) -> tickstep_result {
    let defaults = tickstep_config {
        seats: [1, 1, 0, 0, 0, 0, 0, 0],
        window: 8,
        snapshots: 8,
        history: 32,
        joining: 1,
        captures: 1,
        yield_to_senior: 1,
        drop_laggards: 1,
        line: 1,
        max_datagram: MAX_DATAGRAM as u32,
        timeout_ms: 2000,
        countdown_ms: 3000,
        ..tickstep_config::zeroed()
    };
    // SAFETY: the caller vouches for so many bytes.
    guard(|| unsafe { Theirs::with_size(config, size) }.map(|theirs| theirs.write(&defaults)))
}

pub(crate) fn delay(frames: u8) -> Delay {
    if frames == TICKSTEP_DELAY_AUTO { Delay::Auto } else { Delay::Frames(frames) }
}

pub(crate) fn cabinet(number: u32) -> Result<Cabinet> {
    number.try_into().ok().and_then(Cabinet::checked).ok_or(TICKSTEP_ERROR_CABINET)
}

/// A config in which everything that decides the memory's size has been found in order.
pub(crate) struct CheckedConfig {
    pub raw: tickstep_config,
    pub kernel: Config<'static>,
    pub medium: Option<Medium>,
    pub build: Option<&'static str>,
    pub seats: usize,
    /// One more than the highest number.
    pub cabinets: usize,
}

impl CheckedConfig {
    pub unsafe fn new(config: *const tickstep_config) -> Result<Self> {
        // SAFETY: the caller vouches for the config and its pointers.
        let (raw, kernel, build) = unsafe {
            let raw = Theirs::at(config)?.read()?;
            boundary::bytes(raw.output, raw.output_size)?;
            (raw, kernel_config(&raw)?, boundary::text(raw.build))
        };
        let seated = kernel.layout.cabinets();
        let last_seated = seated.iter().last().map_or(0, Cabinet::index);
        let cabinets = kernel.cabinet.index().max(last_seated + usize::from(raw.spectators)) + 1;
        let is_plain = raw.shared_line == 0 && raw.max_datagram as usize >= MAX_DATAGRAM;
        let is_possible_line = raw.max_datagram as usize >= Medium::MIN_DATAGRAM && raw.line != 0;
        let is_short = |build: &str| build.len() <= MAX_BUILD_BYTES;
        let checks = [
            (cabinets <= Cabinet::COUNT, TICKSTEP_ERROR_CABINET),
            ((1..=16).contains(&raw.snapshots), TICKSTEP_ERROR_SNAPSHOTS),
            (raw.history >= 8 && raw.history.is_power_of_two(), TICKSTEP_ERROR_HISTORY),
            (is_plain || is_possible_line, TICKSTEP_ERROR_DATAGRAM_SIZE),
            (raw.build.is_null() || build.is_some_and(is_short), TICKSTEP_ERROR_BUILD),
            (raw.input.is_some() || !seated.contains(kernel.cabinet), TICKSTEP_ERROR_CALLBACK),
        ];
        checks.into_iter().try_for_each(|(holds, error)| holds.then_some(()).ok_or(error))?;
        let medium = (raw.line != 0).then(|| {
            let medium = Medium::new().with_max_datagram(raw.max_datagram as usize);
            if raw.shared_line == 0 { medium } else { medium.shared() }
        });
        let seats = kernel.layout.seats_of(seated).len();
        Ok(Self { raw, kernel, medium, build, seats, cabinets })
    }
}

unsafe fn kernel_config(raw: &tickstep_config) -> Result<Config<'static>> {
    let layout = Layout::new(&raw.seats).ok_or(TICKSTEP_ERROR_SEATS)?;
    let mut config = Config::new(cabinet(raw.cabinet)?, layout, raw.nonce);
    config.window = raw.window;
    config.delay = delay(raw.delay);
    config.timeout = Duration::from_millis(raw.timeout_ms.into());
    config.auto_timeout = raw.auto_timeout != 0;
    config.drop_laggards = raw.drop_laggards != 0;
    config.countdown = Duration::from_millis(raw.countdown_ms.into());
    config.on_desync = if raw.recover == 0 { OnDesync::Halt } else { OnDesync::Recover };
    config.display_locked = raw.display_locked != 0;
    config.settings = raw.settings;
    config.max_history = raw.history;
    // SAFETY: the caller vouches for both.
    unsafe {
        config.key = raw.key.cast::<[u8; 16]>().as_ref().copied().map(SharedKey::new);
        config.assets = boundary::bytes(raw.assets.data, raw.assets.size)?;
    }
    Ok(config)
}
