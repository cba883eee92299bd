//! A cabinet's session: the public face of the kernel.

mod ahead;
mod app;
mod config;
mod described;
mod effects;
mod event;
mod failure;
mod frontend;
mod status;
mod storage;
mod undoing;

pub use config::{Config, ConfigError, Delay, Layout, OnDesync};
pub use event::{Desync, Event, Mismatch, OtherMatch};
pub use failure::{JoinFailure, PauseError};
pub use frontend::{Confirmed, Frontend, Loaded, Prompt, Stage};
pub use status::{LinkStats, Stats, Status};
pub use storage::Storage;

use crate::described::{Description, Facts, Origin, process_description};
use crate::driver::Driver;
use crate::engine::Place;
use crate::file::Meta;
use crate::game::state_bounds;
use crate::line::{Carrier, Line};
use crate::math::Fx;
use crate::node::{Exit, Node, agreement_for};
use crate::recording::View;
use crate::settings::{Capacity, Constants, Settings};
use crate::{
    Cabinet, CabinetSet, Checksum, Destination, Evidence, Frame, Game, Gathered, Instant,
    MAX_DATAGRAM, Seat, SeatSet, Transfer,
};
use app::{Bound, Codec, GameSide};
use core::time::Duration;
use undoing::undone_frames;

/// One cabinet's part in a match. Datagrams and the time go in; datagrams and a deadline come out.
/// No call waits, and each does bounded work. It is `Send` if the game and its effects are.
///
/// ```
/// # use tickstep::*;
/// # #[derive(Clone, serde::Serialize, serde::Deserialize)]
/// # struct Tally(u32);
/// # impl Game for Tally {
/// #     type Input = u8;
/// #     type Effect = ();
/// #     const ID: GameId = GameId::new("tally", 1);
/// #     fn start(_: &Start) -> Self { Tally(0) }
/// #     fn step(&mut self, step: &mut Step<'_, Self>) {
/// #         self.0 += step.inputs().map(|(_, input)| u32::from(input)).sum::<u32>();
/// #     }
/// # }
/// # let receive = || None::<&[u8]>;
/// # let send = |_: Destination, _: &[u8]| {};
/// # let (nonce, read_pad) = (1, || 1);
/// let mut storage = Storage::<Tally>::new();
/// let config = Config::new(Cabinet::new(0), Layout::uniform(2, 1).unwrap(), nonce);
/// let mut session = Session::new(&mut storage, &config)?;
/// let (mut now, mut buffer) = (Instant::default(), [0; MAX_DATAGRAM]);
/// let mut pad = |_: Seat| read_pad();
/// while session.frame().number() < 60 {
///     while let Some(datagram) = receive() {
///         session.handle_datagram(now, datagram, &mut pad);
///     }
///     session.advance(now, &mut pad);
///     while let Some((to, datagram)) = session.poll_transmit(&mut buffer) {
///         send(to, datagram);
///     }
///     now = session.deadline(); // A real loop sleeps until then, or until a datagram comes.
/// }
/// assert_eq!(session.state().unwrap().0, 60);
/// # Ok::<(), ConfigError>(())
/// ```
pub struct Session<'a, G: Game> {
    driver: Driver<'a>,
    line: Option<&'a mut dyn Carrier>,
    game: GameSide<'a, G>,
}

impl<'a, G: Game> Session<'a, G> {
    /// A session that begins by searching for the other cabinets.
    ///
    /// # Errors
    /// If the settings are out of range or need more than the storage has.
    #[inline]
    pub fn new<
        const SEATS: usize,
        const SNAPSHOTS: usize,
        const HISTORY: usize,
        const CABINETS: usize,
    >(
        storage: &'a mut Storage<G, SEATS, SNAPSHOTS, HISTORY, CABINETS>,
        config: &Config<'a>,
    ) -> Result<Self, ConfigError> {
        let room = Storage::<G, SEATS, SNAPSHOTS, HISTORY, CABINETS>::CAPACITY;
        Self::open(storage, config, process_description::<G>(), room)
    }

    #[inline(always)]
    fn open<
        const SEATS: usize,
        const SNAPSHOTS: usize,
        const HISTORY: usize,
        const CABINETS: usize,
    >(
        storage: &'a mut Storage<G, SEATS, SNAPSHOTS, HISTORY, CABINETS>,
        config: &Config<'a>,
        description: Option<&'a Description>,
        room: Capacity,
    ) -> Result<Self, ConfigError> {
        let typed = &const { Constants::new(&Facts::of_type::<G>()) };
        let constants = description.map_or(typed, Description::constants);
        let undone = undone_frames::<G>(description, config.window, room.snapshots)?;
        let settings = match undone {
            None => Settings::new(config, constants, room),
            Some(snapshots) => {
                let config = Config { max_snapshots: snapshots, ..*config };
                Settings::new(&config, constants, Capacity { snapshots, ..room })
            }
        }?;
        let agreement = agreement_for::<CABINETS>(settings.seated);
        let (mut states, memory) = storage.split();
        if const { matches!(G::ORIGIN, Origin::State(_)) } {
            // No further state can be made, on the stack or in a slot that was given no buffer.
            states.keep_snapshots(room.snapshots);
            states.stack_slot = None;
        }
        if undone.is_some() {
            states.keep_snapshots(1);
        }
        Ok(Self {
            driver: Driver::new(Node::new(memory, settings, config, constants.period, agreement)),
            line: None,
            game: GameSide { states, assets: config.assets, codec: None, previous: None },
        })
    }

    /// Lets this cabinet join, watch and recover, and lets others join or watch through it.
    ///
    /// # Errors
    /// If the buffer is too small.
    pub fn lend_transfer<B: AsMut<[u8]>>(
        &mut self,
        transfer: &'a mut Transfer<B>,
    ) -> Result<(), ConfigError> {
        let bounds = state_bounds::<G>(self.game.states.description());
        let (service, joiner) = transfer.prepare(self.driver.node(), bounds)?;
        self.game.codec = Some(&Codec::POSTCARD);
        self.driver.lend_transfer(service, joiner);
        Ok(())
    }

    /// Has this cabinet keep the evidence of a desync, to be read through [`gathered`](Self::gathered).
    ///
    /// # Errors
    /// If the buffer is too small.
    pub fn lend_evidence<B: AsMut<[u8]>>(
        &mut self,
        evidence: &'a mut Evidence<B>,
    ) -> Result<(), ConfigError> {
        let evidence = evidence
            .prepare(self.driver.node(), state_bounds::<G>(self.game.states.description()))?;
        self.game.codec = Some(&Codec::POSTCARD);
        self.driver.lend_evidence(evidence);
        Ok(())
    }

    /// Suits the datagrams to a line that is narrow, slow or shared, and takes them round a broken
    /// link between two cabinets. Lend it before the first call that takes the time.
    pub fn lend_line<const BYTES: usize>(&mut self, line: &'a mut Line<BYTES>) {
        self.line = Some(line.prepare(self.driver.node_mut()));
    }

    /// Keeps in `state` the frame before the present one, at the cost of one copy for each frame
    /// and each rollback.
    /// See [`previous_state`](Self::previous_state).
    pub fn lend_previous(&mut self, state: &'a mut G) {
        self.game.previous = Some(state);
        self.game.forget_previous();
    }

    /// Takes a datagram from any cabinet. Bad ones are counted in [`stats`](Self::stats) and dropped.
    /// Call [`advance`](Self::advance) after the last one that has arrived.
    #[inline]
    pub fn handle_datagram(
        &mut self,
        now: Instant,
        datagram: &[u8],
        frontend: &mut (impl Frontend<G> + ?Sized),
    ) {
        let app = &mut Bound { game: &mut self.game, frontend };
        self.driver.node_mut().observe_time(now);
        match &mut self.line {
            None => self.driver.receive(app, datagram),
            Some(line) => line.receive(&mut self.driver, app, datagram),
        }
    }

    /// Does what is due at `now`: at most one tick, and a frame that was waiting for input.
    /// Returns how many frames further the state is.
    #[inline]
    pub fn advance(&mut self, now: Instant, frontend: &mut (impl Frontend<G> + ?Sized)) -> u8 {
        if self.driver.node_mut().wake(now) {
            self.driver.advance(&mut Bound { game: &mut self.game, frontend })
        } else {
            0
        }
    }

    /// Does the first half of a tick, if one is due: it asks for input and makes the tick's
    /// datagrams due, but leaves the rollback and the new frame to [`advance`](Self::advance).
    /// Where those take milliseconds, call this and, if it returns true, send and then call `advance`
    /// without waiting for the deadline. The time between the two does not count as a stall.
    #[inline]
    pub fn begin_tick(&mut self, now: Instant, frontend: &mut (impl Frontend<G> + ?Sized)) -> bool {
        let due = self.driver.node_mut().wake(now) && self.node().is_tick_due();
        if due {
            self.driver.begin_tick(&mut Bound { game: &mut self.game, frontend });
        }
        due
    }

    /// Ticks a [display-locked](Config::display_locked) cabinet: call it once for each refresh.
    /// It runs 0, 1 or 2 frames, whichever keeps the match level, and returns how many.
    pub fn vblank(&mut self, now: Instant, frontend: &mut (impl Frontend<G> + ?Sized)) -> u8 {
        self.driver.refresh(&mut Bound { game: &mut self.game, frontend }, now)
    }

    /// False if [`poll_transmit`](Self::poll_transmit) is sure to give nothing.
    #[inline]
    pub fn may_transmit(&self) -> bool {
        self.driver.may_transmit()
    }

    /// The next datagram to send, written into `buffer`. Call it until there is none.
    #[inline]
    pub fn poll_transmit<'b>(
        &mut self,
        buffer: &'b mut [u8; MAX_DATAGRAM],
    ) -> Option<(Destination, &'b [u8])> {
        if !self.driver.may_transmit() {
            return None;
        }
        let (to, len) = match &mut self.line {
            None => self.driver.transmit(buffer),
            Some(line) => line.transmit(&mut self.driver, buffer),
        }?;
        Some((to, buffer.get(..len)?))
    }

    /// When [`advance`](Self::advance) is next needed, unless a datagram comes first.
    #[inline]
    pub fn deadline(&self) -> Instant {
        self.node().deadline()
    }

    /// Quits, and tells the others so that they need not wait for the timeout. Keep polling for
    /// half a second in case the word is lost.
    pub fn leave(&mut self, frontend: &mut (impl Frontend<G> + ?Sized)) {
        self.driver.node_mut().leave(&mut Bound { game: &mut self.game, frontend }, Exit::Quit);
    }

    /// Leaves the match, if any, and searches as after a boot: this cabinet joins the most senior
    /// match in reach, or starts a new one with whoever else is searching.
    ///
    /// If [`other_match`](Self::other_match) is senior, the state is kept until that one's has
    /// arrived. Should it not, the cabinet plays on from where it was.
    pub fn restart(&mut self, frontend: &mut (impl Frontend<G> + ?Sized)) {
        self.driver.node_mut().restart(&mut Bound { game: &mut self.game, frontend });
    }

    /// Pauses the match on all its cabinets, for any length of time. It goes on when any member
    /// [unpauses](Self::unpause) it, or this one is dropped. Nobody joins meanwhile.
    ///
    /// # Errors
    /// If this cabinet plays in no match, or a member knows no pauses.
    pub fn pause(&mut self, frontend: &mut (impl Frontend<G> + ?Sized)) -> Result<(), PauseError> {
        self.driver.node_mut().set_paused(&mut Bound { game: &mut self.game, frontend }, true)
    }

    /// Ends a pause, whoever began it.
    ///
    /// # Errors
    /// If this cabinet plays in no match.
    pub fn unpause(
        &mut self,
        frontend: &mut (impl Frontend<G> + ?Sized),
    ) -> Result<(), PauseError> {
        self.driver.node_mut().set_paused(&mut Bound { game: &mut self.game, frontend }, false)
    }

    /// Has a fellow member dropped, and returns false if `cabinet` is none. It plays on alone, and
    /// stays out until it is restarted.
    pub fn kick(&mut self, cabinet: Cabinet, frontend: &mut (impl Frontend<G> + ?Sized)) -> bool {
        self.driver.kick(&mut Bound { game: &mut self.game, frontend }, cabinet)
    }

    /// Leaves the match, if any, and plays on alone from `state`, as from a place in a recording.
    /// Others can join. A spectator ignores this.
    pub fn resume(
        &mut self,
        frame: Frame,
        checksum: Checksum,
        state: &G,
        frontend: &mut (impl Frontend<G> + ?Sized),
    ) {
        if !self.node().settings().is_spectator() {
            self.restart(frontend);
            self.game.states.live.write(|live| live.copy_from(state), || Some(state.clone()));
            self.driver.resume(&mut Bound { game: &mut self.game, frontend }, frame, checksum);
        }
    }

    /// Changes the delay of local seats, at any time.
    ///
    /// # Errors
    /// If a seat is not local, or the delay is too long for the history.
    pub fn set_delay(&mut self, seats: SeatSet, delay: Delay) -> Result<(), ConfigError> {
        self.driver.node_mut().set_delay(seats, delay)
    }

    /// The evidence of a desync, if there has been one since [`lend_evidence`](Self::lend_evidence).
    pub fn gathered(&mut self) -> Option<Gathered<'_, G>> {
        let cabinet = self.cabinet();
        Gathered::new(
            self.driver.collector()?,
            cabinet,
            self.game.assets,
            self.game.states.description(),
        )
    }
}

/// Questions.
impl<'a, G: Game> Session<'a, G> {
    #[inline]
    fn node(&self) -> &Node<'a> {
        self.driver.node()
    }

    /// The newest state, which may rest on guesses: the one to draw. `None` before the first match.
    #[inline]
    pub fn state(&self) -> Option<&G> {
        self.game.state(Place::Live).filter(|_| self.node().engine().has_state())
    }

    /// The frame of [`state`](Self::state).
    #[inline]
    pub fn frame(&self) -> Frame {
        self.node().engine().current()
    }

    /// The state one frame before [`state`](Self::state), if [one was lent](Self::lend_previous).
    /// Just after a load, or outside a match, it equals that state.
    pub fn previous_state(&self) -> Option<&G> {
        self.game.previous.as_deref().filter(|_| self.node().engine().has_state())
    }

    /// How far to draw from [`previous_state`](Self::previous_state) towards
    /// [`state`](Self::state) at `now`: 0 just after a tick, rising to 1 at the next.
    pub fn fraction(&self, now: Instant) -> Fx {
        Fx::from_bits(self.node().phase_of_tick(now) << 8)
    }

    /// A confirmed state and its frame, for what must never jump back, such as the camera. It is
    /// that of the last confirmed frame, or up to a window older with fewer snapshots than that.
    /// A [tracked](crate::tracked) state has no copies, so there this is `None` while frames are guessed.
    pub fn confirmed_state(&self) -> Option<(Frame, &G)> {
        let (place, frame) = self.node().engine().base();
        Some((frame, self.game.state(place).filter(|_| self.node().engine().has_state())?))
    }

    /// The last confirmed frame and its checksum.
    pub fn confirmed(&self) -> (Frame, Checksum) {
        let frame = self.node().engine().confirmed();
        (frame, self.node().engine().chain().checksum(frame))
    }

    /// For how many frames up to [`frame`](Self::frame) the state rests on guesses about `seat`:
    /// its input is still to come, or a correction waits for the next tick.
    pub fn guessed_frames(&self, seat: Seat) -> u8 {
        self.node().guessed_frames(seat)
    }

    /// What is on show now, for [`Recorder::view`](crate::recording::Recorder::view).
    pub fn view(&self) -> View {
        let seats = self.layout().seats_of(self.players()).iter();
        seats.fold(View::new(self.frame(), 0, self.longest_round_trip()), |view, seat| {
            view.with_seat(seat, self.guessed_frames(seat))
        })
    }

    /// How this cabinet is linked now, for [`Recorder::note`](crate::recording::Recorder::note).
    pub fn link_note(&self) -> Meta<'static> {
        let seats_of = |number| self.layout().seats(Cabinet::new(number as u8));
        Meta::Link {
            round_trip_ms: self.longest_round_trip().as_millis().try_into().unwrap_or(u16::MAX),
            delay: self.node().delays().longest(),
            seats: core::array::from_fn(|number| seats_of(number).len() as u8),
        }
    }

    fn longest_round_trip(&self) -> Duration {
        let trips = self.players().iter().map(|cabinet| self.link(cabinet).round_trip);
        trips.max().unwrap_or_default()
    }

    /// What this cabinet is doing.
    pub fn status(&self) -> Status {
        self.node().status()
    }

    /// This cabinet's number.
    pub fn cabinet(&self) -> Cabinet {
        self.node().settings().cabinet
    }

    /// Who has which seats.
    pub fn layout(&self) -> &Layout {
        &self.node().settings().layout
    }

    /// The cabinets that play in the match that this one is in or follows.
    pub fn players(&self) -> CabinetSet {
        self.node().players()
    }

    /// The present delay of a local seat, in frames.
    pub fn delay(&self, seat: Seat) -> u8 {
        self.node().delays().of(seat)
    }

    /// The last desync, however long ago.
    pub fn desync(&self) -> Option<Desync> {
        self.node().desyncs().last().map(Desync::from)
    }

    /// Another match that is within reach now. If it is the senior one, call
    /// [`restart`](Self::restart) at a good moment to join it. After a failed join, a senior one is
    /// left out until it is time to try again; [`link`](Self::link) has the reason.
    pub fn other_match(&self) -> Option<OtherMatch> {
        self.node().other_match()
    }

    /// Counters since the session was made.
    pub fn stats(&self) -> Stats {
        self.node().stats()
    }

    /// The silence after which a member is dropped now.
    pub fn timeout(&self) -> Duration {
        self.node().timeout()
    }

    /// The link to another cabinet. For this one's own number, only the failures count.
    pub fn link(&self, cabinet: Cabinet) -> LinkStats {
        self.node().link(cabinet)
    }
}

const fn _is_send_with_any_lent_memory<G: Game<Effect: Send> + Send>() {
    const fn is_send<T: Send>() {}
    is_send::<Session<'_, G>>();
}
