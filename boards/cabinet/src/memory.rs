//! A cabinet's memory, sized for its game.

use crate::menu::Cells;
use crate::screen;
use crate::view::SceneMemory;
use tickstep::{Game, Line, Medium, Seat, Storage, Transfer, evidence_bytes, transfer_bytes};
use tickstep_hal::Playable;

pub(crate) const HISTORY: usize = 64;
/// Bytes of files that wait to be programmed. A capture that is longer waits for the flash.
const BACKLOG: usize = 4096;
/// A cabinet's datagrams are cut up only on a slow line, and then one at a time.
const LINE: usize = 640;

/// The part of a cabinet's memory that holds the game's states. It can be a `static`.
pub struct States<G: Game, const SNAPSHOTS: usize = 8> {
    storage: Storage<G, { Seat::COUNT }, SNAPSHOTS, HISTORY>,
    line: Line<LINE>,
    /// The state that is on the screen.
    shown: Option<G>,
}

impl<G: Game, const SNAPSHOTS: usize> States<G, SNAPSHOTS> {
    /// States that no cabinet has used yet.
    pub const fn new() -> Self {
        const { assert!(SNAPSHOTS >= 1, "a cabinet needs a snapshot for rollback mode") };
        Self { storage: Storage::new(), line: Line::new(Medium::new()), shown: G::BLANK }
    }
}

impl<G: Game, const SNAPSHOTS: usize> Default for States<G, SNAPSHOTS> {
    fn default() -> Self {
        Self::new()
    }
}

/// All the large memory of a cabinet. Firmware gets it from [`memory!`](crate::memory).
pub struct Memory<'a, G: Game, const SNAPSHOTS: usize = 8> {
    pub(crate) for_match: MatchMemory<'a, G, SNAPSHOTS>,
    pub(crate) shown: SceneMemory<'a, G>,
    pub(crate) canvas: &'a mut [u16],
}

/// All of a cabinet's memory that is not its screen's.
pub struct MatchMemory<'a, G: Game, const SNAPSHOTS: usize> {
    pub(crate) storage: &'a mut Storage<G, { Seat::COUNT }, SNAPSHOTS, HISTORY>,
    pub(crate) line: &'a mut Line<LINE>,
    /// These two are made where they stay, since each move of them would cost stack.
    pub(crate) transfer: &'a mut [u8],
    pub(crate) evidence: &'a mut [u8],
    pub(crate) make_transfer: fn(&'a mut [u8]) -> Transfer<&'a mut [u8]>,
    pub(crate) scratch: &'a mut [u8],
    pub(crate) backlog: &'a mut [u8],
}

impl<'a, G: Playable, const SNAPSHOTS: usize> Memory<'a, G, SNAPSHOTS> {
    const TRANSFER: usize = transfer_bytes::<G>(Seat::COUNT);
    const EVIDENCE: usize = evidence_bytes::<G>(Seat::COUNT, HISTORY);

    /// The length of the byte buffer.
    pub const BYTES: usize =
        Self::TRANSFER + Self::EVIDENCE + G::MAX_STATE_BYTES + BACKLOG + size_of::<Cells>();

    /// The length of a canvas as large as `rows` rows of the picture, or all if there are fewer.
    pub const fn canvas_len(rows: u32) -> usize {
        screen::canvas_len(screen::picture_size(G::SCREEN), rows)
    }

    /// Memory from anywhere, such as the heap of a desktop.
    ///
    /// # Panics
    /// If `bytes` is shorter than [`BYTES`](Self::BYTES), or `canvas` than
    /// [`canvas_len`](Self::canvas_len) gives for one row.
    pub fn new(
        states: &'a mut States<G, SNAPSHOTS>,
        bytes: &'a mut [u8],
        canvas: &'a mut [u16],
    ) -> Self {
        assert!(bytes.len() >= Self::BYTES, "lend Memory::BYTES bytes");
        assert!(canvas.len() >= Self::canvas_len(1), "lend a canvas of Memory::canvas_len");
        let (page, bytes) = bytes.split_first_chunk_mut().expect("it is part of BYTES");
        let (transfer, bytes) = bytes.split_at_mut(Self::TRANSFER);
        let (evidence, bytes) = bytes.split_at_mut(Self::EVIDENCE);
        let (scratch, backlog) = bytes.split_at_mut(G::MAX_STATE_BYTES);
        let make_transfer = Transfer::new;
        let States { storage, line, shown } = states;
        let for_match =
            MatchMemory { storage, line, transfer, evidence, make_transfer, scratch, backlog };
        Self { for_match, shown: SceneMemory { state: shown, page }, canvas }
    }

    /// Compresses the states that it sends and takes, as [`Transfer::compressed`] describes.
    #[must_use]
    pub fn compressed(mut self) -> Self {
        self.for_match.make_transfer = |bytes| Transfer::new(bytes).compressed();
        self
    }
}

/// A [`Memory`] for a game, in statics.
///
/// `rows` is the memory for drawing, in rows of the picture at 640 bytes a row of 320 pixels. With
/// less, a busy picture has to be drawn several times. `snapshots` is how many states are kept for
/// rollback. The defaults are 120 and 8.
///
/// ```
/// # use brawl::Brawl;
/// let usual = tickstep_cabinet::memory!(Brawl);
/// let small = tickstep_cabinet::memory!(Brawl, rows = 40, snapshots = 2);
/// ```
///
/// # Panics
/// If the same use of the macro is run twice.
#[macro_export]
macro_rules! memory {
    ($game:ty) => {
        $crate::memory!($game, rows = 120)
    };
    ($game:ty, rows = $rows:expr) => {
        $crate::memory!($game, rows = $rows, snapshots = 8)
    };
    ($game:ty, rows = $rows:expr, snapshots = $snapshots:expr) => {{
        use $crate::ConstStaticCell as Cell;
        type Sized = $crate::Memory<'static, $game, { $snapshots }>;
        // Apart, so that the two of zeros take no flash.
        static STATES: Cell<$crate::States<$game, { $snapshots }>> =
            Cell::new($crate::States::new());
        static BYTES: Cell<[u8; Sized::BYTES]> = Cell::new([0; Sized::BYTES]);
        static CANVAS: Cell<[u16; Sized::canvas_len($rows)]> =
            Cell::new([0; Sized::canvas_len($rows)]);
        Sized::new(STATES.take(), BYTES.take(), CANVAS.take())
    }};
}
