//! What every call returns.

use core::ffi::{CStr, c_char};
use tickstep::described::DescriptionError;
use tickstep::message::SendError;
use tickstep::{ConfigError, PauseError, file};
pub(crate) use tickstep_result::*;

pub(crate) type Result<T = ()> = core::result::Result<T, tickstep_result>;

/// How a call went. Errors are negative, and `tickstep_result_text` explains each. Later releases
/// may add more. A call that refuses its arguments has changed nothing.
#[repr(i32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum tickstep_result {
    TICKSTEP_OK = 0,
    /// No error, but there is no datagram, state, capture or further frame.
    TICKSTEP_NOTHING = 1,
    TICKSTEP_ERROR_POINTER = -1,
    TICKSTEP_ERROR_STRUCT_SIZE = -2,
    TICKSTEP_ERROR_NEWER_HEADER = -3,
    TICKSTEP_ERROR_NOT_OPEN = -4,
    TICKSTEP_ERROR_BUSY = -5,
    TICKSTEP_ERROR_INTERNAL = -6,
    TICKSTEP_ERROR_MEMORY = -7,
    TICKSTEP_ERROR_CLOCK = -8,
    TICKSTEP_ERROR_NAME = -10,
    TICKSTEP_ERROR_RATE = -11,
    TICKSTEP_ERROR_INPUT_BITS = -12,
    TICKSTEP_ERROR_STATE_SIZE = -13,
    TICKSTEP_ERROR_MIN_CABINETS = -14,
    TICKSTEP_ERROR_MESSAGE_SIZE = -15,
    TICKSTEP_ERROR_CALLBACK = -16,
    TICKSTEP_ERROR_SAVING = -17,
    TICKSTEP_ERROR_FIELD = -18,
    TICKSTEP_ERROR_FIELD_RANGE = -19,
    TICKSTEP_ERROR_SAVE_FAILED = -20,
    TICKSTEP_ERROR_MARK = -21,
    TICKSTEP_ERROR_WRITTEN_SIZE = -22,
    TICKSTEP_ERROR_CABINET = -30,
    TICKSTEP_ERROR_SEATS = -31,
    TICKSTEP_ERROR_SNAPSHOTS = -32,
    TICKSTEP_ERROR_HISTORY = -33,
    TICKSTEP_ERROR_WINDOW = -34,
    TICKSTEP_ERROR_TIMEOUT = -35,
    TICKSTEP_ERROR_DATAGRAM_SIZE = -36,
    TICKSTEP_ERROR_BUILD = -37,
    TICKSTEP_ERROR_NOT_LOCAL = -40,
    TICKSTEP_ERROR_NOT_PLAYING = -41,
    TICKSTEP_ERROR_NOT_MEMBER = -42,
    TICKSTEP_ERROR_OUTBOX_FULL = -43,
    TICKSTEP_ERROR_RUN_AHEAD = -44,
    TICKSTEP_ERROR_FILE = -50,
    TICKSTEP_ERROR_NEWER_FILE = -51,
    TICKSTEP_ERROR_OTHER_GAME = -52,
    TICKSTEP_ERROR_OTHER_RULES = -53,
    TICKSTEP_ERROR_OTHER_ASSETS = -54,
    TICKSTEP_ERROR_STATE = -55,
    TICKSTEP_ERROR_NO_SUCH_FRAME = -56,
    TICKSTEP_ERROR_DIVERGED = -57,
}

/// Makes the list of texts, and fails to compile if it leaves a result out.
macro_rules! texts {
    ($($result:ident => $text:literal,)*) => {
        const ALL: &[tickstep_result] = &[$($result),*];

        impl tickstep_result {
            /// What it means, and what to do.
            pub fn text(self) -> &'static CStr {
                match self {
                    $($result => $text,)*
                }
            }
        }
    };
}

texts! {
    TICKSTEP_OK => c"no error",
    TICKSTEP_NOTHING => c"there is nothing to give",
    TICKSTEP_ERROR_POINTER => c"a pointer is null or not aligned, or its size is impossible",
    TICKSTEP_ERROR_STRUCT_SIZE => c"set the struct's struct_size to its sizeof",
    TICKSTEP_ERROR_NEWER_HEADER => c"a struct sets a member that this library is too old to know",
    TICKSTEP_ERROR_NOT_OPEN => c"that handle is not open, or its memory has been moved or reused",
    TICKSTEP_ERROR_BUSY => c"a callback must not call the session or replay that called it",
    TICKSTEP_ERROR_INTERNAL => c"a bug in tickstep has stopped this handle; open another",
    TICKSTEP_ERROR_MEMORY => c"the memory is too small; ask for its size first",
    TICKSTEP_ERROR_CLOCK => c"the time must never go back, and must stay below 2^62 microseconds",
    TICKSTEP_ERROR_NAME => c"a game needs a name of 1 to 32 bytes of UTF-8",
    TICKSTEP_ERROR_RATE => c"rate_frames / rate_seconds must be 10 to 1000 frames a second",
    TICKSTEP_ERROR_INPUT_BITS => c"input_bits must be 1 to 128, or to 32 without TICKSTEP_WIDE_INPUTS",
    TICKSTEP_ERROR_STATE_SIZE => c"a state, with its tracked memory, has at most 15 MiB",
    TICKSTEP_ERROR_MIN_CABINETS => c"min_cabinets must be at most 8",
    TICKSTEP_ERROR_MESSAGE_SIZE => c"a message has at most the game's message_size, which is at most 64; beside over 30 input_bits it needs TICKSTEP_WIDE_INPUTS",
    TICKSTEP_ERROR_CALLBACK => c"a game needs start and step, and a cabinet with seats needs input",
    TICKSTEP_ERROR_SAVING => c"a game has either fields and state_size, or save, load and saved_size",
    TICKSTEP_ERROR_FIELD => c"a field has a wrong kind or size, lies outside its struct, or is nested over 8 deep",
    TICKSTEP_ERROR_FIELD_RANGE => c"a member of the state holds a value that its field's kind cannot",
    TICKSTEP_ERROR_SAVE_FAILED => c"the game's save returned 0, or more than saved_size",
    TICKSTEP_ERROR_MARK => c"the game marked bytes outside its tracked memory",
    TICKSTEP_ERROR_WRITTEN_SIZE => c"a game with a memory_size needs a written_size",
    TICKSTEP_ERROR_CABINET => c"cabinets, with the spectators, are numbered 0 to 15",
    TICKSTEP_ERROR_SEATS => c"a match has 1 to 8 seats, numbered from 0",
    TICKSTEP_ERROR_SNAPSHOTS => c"snapshots must be 1 to 16",
    TICKSTEP_ERROR_HISTORY => c"history must be 8, 16, 32, 64 or 128",
    TICKSTEP_ERROR_WINDOW => c"window and delay may add up to history / 2 - 2, and to 47 at most",
    TICKSTEP_ERROR_TIMEOUT => c"timeout_ms must be 100 to 600000, and countdown_ms at most 600000",
    TICKSTEP_ERROR_DATAGRAM_SIZE => c"max_datagram must be at least 32; below 512, or shared, it needs line",
    TICKSTEP_ERROR_BUILD => c"build must be at most 200 bytes of UTF-8",
    TICKSTEP_ERROR_NOT_LOCAL => c"that seat is not this cabinet's",
    TICKSTEP_ERROR_NOT_PLAYING => c"this cabinet plays in no match",
    TICKSTEP_ERROR_NOT_MEMBER => c"that cabinet is no other member of this one's match",
    TICKSTEP_ERROR_OUTBOX_FULL => c"too many messages are waiting; send it again later",
    TICKSTEP_ERROR_RUN_AHEAD => c"turn the config's run_ahead on, and run at most 47 frames ahead",
    TICKSTEP_ERROR_FILE => c"that is no recording, or it is damaged or cut short",
    TICKSTEP_ERROR_NEWER_FILE => c"the recording has a newer format; update tickstep",
    TICKSTEP_ERROR_OTHER_GAME => c"the recording was made by another game",
    TICKSTEP_ERROR_OTHER_RULES => c"the recording was made under other rules",
    TICKSTEP_ERROR_OTHER_ASSETS => c"the recording was made with other assets",
    TICKSTEP_ERROR_STATE => c"the game cannot save a state for the file, or load the one in it",
    TICKSTEP_ERROR_NO_SUCH_FRAME => c"that frame was not recorded",
    TICKSTEP_ERROR_DIVERGED => c"the recorded inputs do not give the recorded checksum; run tickstep synctest",
}

/// A sentence that explains any `tickstep_result`. It is never null and lasts for ever.
#[unsafe(no_mangle)]
pub extern "C" fn tickstep_result_text(result: i32) -> *const c_char {
    let known = ALL.iter().find(|&&known| known as i32 == result);
    known.map_or(c"that is no result of this library", |known| known.text()).as_ptr()
}

impl From<ConfigError> for tickstep_result {
    fn from(error: ConfigError) -> Self {
        match error {
            ConfigError::Seats => TICKSTEP_ERROR_SEATS,
            ConfigError::Cabinets => TICKSTEP_ERROR_CABINET,
            ConfigError::Snapshots => TICKSTEP_ERROR_SNAPSHOTS,
            ConfigError::History => TICKSTEP_ERROR_HISTORY,
            ConfigError::Lead { .. } | ConfigError::Window { .. } => TICKSTEP_ERROR_WINDOW,
            ConfigError::Time => TICKSTEP_ERROR_TIMEOUT,
            ConfigError::NotLocal => TICKSTEP_ERROR_NOT_LOCAL,
            _ => TICKSTEP_ERROR_INTERNAL,
        }
    }
}

impl From<DescriptionError> for tickstep_result {
    fn from(error: DescriptionError) -> Self {
        match error {
            DescriptionError::Name => TICKSTEP_ERROR_NAME,
            DescriptionError::InputBits => TICKSTEP_ERROR_INPUT_BITS,
            DescriptionError::StateBytes => TICKSTEP_ERROR_STATE_SIZE,
            DescriptionError::MinCabinets => TICKSTEP_ERROR_MIN_CABINETS,
            DescriptionError::Messages => TICKSTEP_ERROR_MESSAGE_SIZE,
            DescriptionError::Memory => TICKSTEP_ERROR_WRITTEN_SIZE,
            _ => TICKSTEP_ERROR_INTERNAL,
        }
    }
}

impl From<file::Error> for tickstep_result {
    fn from(error: file::Error) -> Self {
        match error {
            file::Error::Newer => TICKSTEP_ERROR_NEWER_FILE,
            file::Error::OtherGame => TICKSTEP_ERROR_OTHER_GAME,
            file::Error::OtherRules => TICKSTEP_ERROR_OTHER_RULES,
            file::Error::OtherAssets => TICKSTEP_ERROR_OTHER_ASSETS,
            file::Error::State | file::Error::TooLong => TICKSTEP_ERROR_STATE,
            file::Error::NoSuchFrame(_) => TICKSTEP_ERROR_NO_SUCH_FRAME,
            file::Error::Diverged { .. } => TICKSTEP_ERROR_DIVERGED,
            _ => TICKSTEP_ERROR_FILE,
        }
    }
}

impl From<SendError> for tickstep_result {
    fn from(error: SendError) -> Self {
        match error {
            SendError::Full => TICKSTEP_ERROR_OUTBOX_FULL,
            _ => TICKSTEP_ERROR_MESSAGE_SIZE,
        }
    }
}

/// No cabinet of release 0.1.0, which cannot pause, plays a described game.
impl From<PauseError> for tickstep_result {
    fn from(_: PauseError) -> Self {
        TICKSTEP_ERROR_NOT_PLAYING
    }
}
