//! The last seconds of a session, kept in RAM for whoever can look there: an emulator or a debugger.

use core::fmt::Write;
use core::panic::PanicInfo;
use core::time::Duration;
use gba::gba_cell::GbaCell;
use serde::Serialize;
use tickstep::message::{Delivery, Outbox, Ticket};
use tickstep::{
    Cabinet, CabinetSet, Checksum, Confirmed, Event, Frame, Frontend, Game, GameSettings, Input,
    Instant, Loaded, Prompt, Seat, SeatSet, Session, Stage, Stats, Status,
};

const CONDITION_INTERVAL: Duration = Duration::from_millis(250);
const LONGEST_ENTRY: usize = 128;

/// A ring of entries in postcard's encoding. `boards --board gba` reads it.
#[repr(C)]
struct Logbook {
    /// A reader finds the logbook by this. Its number rises with any change to the layout or entries.
    mark: [u8; 16],
    /// Bytes since the boot, up to the end of an entry.
    written: GbaCell<u32>,
    bytes: [GbaCell<u8>; 4096],
}

#[used]
#[unsafe(link_section = ".ewram.logbook")]
static LOGBOOK: Logbook = Logbook {
    mark: *b"tickstep log 1\0\0",
    written: GbaCell::new(0),
    bytes: [const { GbaCell::new(0) }; _],
};

#[derive(Serialize)]
enum Entry<'a> {
    Began {
        game: &'a str,
        rules: u16,
    },
    Pressed {
        seat: Seat,
        frame: Frame,
        span: u8,
        bits: u128,
    },
    Loaded {
        frame: Frame,
        checksum: Checksum,
        start: Option<(u64, GameSettings, SeatSet)>,
    },
    Confirmed {
        frame: Frame,
        seats: SeatSet,
        checksum: Checksum,
    },
    Event(Event),
    Condition {
        own: Cabinet,
        status: Status,
        players: CabinetSet,
        stats: Stats,
        delay: u8,
        round_trip: Duration,
    },
    Shown(Frame),
    Panicked(&'a str),
}

impl Entry<'_> {
    fn write(&self) {
        let mut buffer = [0; LONGEST_ENTRY];
        let Ok(bytes) = postcard::to_slice(self, &mut buffer) else { return };
        let mut at = LOGBOOK.written.read();
        for &byte in &*bytes {
            LOGBOOK.bytes[at as usize % LOGBOOK.bytes.len()].write(byte);
            at = at.wrapping_add(1);
        }
        LOGBOOK.written.write(at);
    }
}

/// Notes a panic in the logbook. Call it from the panic handler.
pub fn log_panic(info: &PanicInfo<'_>) {
    let mut text = heapless::String::<{ LONGEST_ENTRY - 2 }>::new();
    // What does not fit is left out.
    write!(text, "{}", info.message()).ok();
    info.location().map(|location| write!(text, " at {location}"));
    Entry::Panicked(&text).write();
}

/// A frontend whose inputs, checksums and events go into a logbook in RAM, by which
/// `boards --board gba` checks the console.
pub struct Logged<F> {
    frontend: F,
    next_condition: Instant,
}

impl<F> Logged<F> {
    /// Make one for each session.
    pub fn new<G: Game>(frontend: F) -> Self
    where
        F: Frontend<G>,
    {
        Entry::Began { game: G::ID.name(), rules: G::ID.rules() }.write();
        Self { frontend, next_condition: Instant::default() }
    }

    /// Notes the session's status and counters, if that is due. Call it at every refresh.
    pub fn note_condition<G: Game>(&mut self, session: &Session<'_, G>, now: Instant) {
        if now < self.next_condition {
            return;
        }
        self.next_condition = now + CONDITION_INTERVAL;
        let (own, players) = (session.cabinet(), session.players());
        let round_trips = players.iter().map(|cabinet| session.link(cabinet).round_trip);
        Entry::Condition {
            own,
            status: session.status(),
            players,
            stats: session.stats(),
            delay: session.layout().seats(own).first().map_or(0, |seat| session.delay(seat)),
            round_trip: round_trips.max().unwrap_or_default(),
        }
        .write();
    }

    /// Notes that the picture of `frame` has gone to the display.
    pub fn note_picture(&mut self, frame: Frame) {
        Entry::Shown(frame).write();
    }
}

// Every method is passed on, also one that is added later.
#[warn(clippy::missing_trait_methods)]
impl<G: Game, F: Frontend<G>> Frontend<G> for Logged<F> {
    fn input(&mut self, prompt: &Prompt<'_, G>) -> Option<G::Input> {
        let (input, &Prompt { seat, frame, span, .. }) = (self.frontend.input(prompt)?, prompt);
        Entry::Pressed { seat, frame, span, bits: input.pack_wide() }.write();
        Some(input)
    }

    fn effect(&mut self, frame: Frame, effect: G::Effect, stage: Stage) {
        self.frontend.effect(frame, effect, stage);
    }

    fn emitted(&mut self, frame: Frame, effects: &[G::Effect]) {
        self.frontend.emitted(frame, effects);
    }

    fn confirmed(&mut self, confirmed: &Confirmed<'_, G>) {
        let Confirmed { frame, checksum, .. } = *confirmed;
        Entry::Confirmed { frame, seats: confirmed.inputs.seats(), checksum }.write();
        self.frontend.confirmed(confirmed);
    }

    fn event(&mut self, event: Event) {
        Entry::Event(event).write();
        self.frontend.event(event);
    }

    fn loaded(&mut self, loaded: &Loaded<'_, G>) {
        let start = loaded.start.map(|start| (start.seed(), start.settings(), start.seats()));
        Entry::Loaded { frame: loaded.frame, checksum: loaded.checksum, start }.write();
        self.frontend.loaded(loaded);
    }

    fn outbox(&mut self) -> Option<&mut Outbox> {
        self.frontend.outbox()
    }

    fn delivery(&mut self, ticket: Ticket, delivery: Delivery) {
        self.frontend.delivery(ticket, delivery);
    }

    fn output(&mut self) -> Option<&mut [u8]> {
        self.frontend.output()
    }

    fn after_step(&mut self, frame: Frame, state: &mut G) {
        self.frontend.after_step(frame, state);
    }
}
