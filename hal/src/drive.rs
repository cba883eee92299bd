//! The one loop that drives a session, on a board, on a desktop and in the simulator.

use crate::{AsyncLink, Link, Playable};
use tickstep::described::Facts;
use tickstep::{Frontend, Game, Instant, JoinFailure, MAX_DATAGRAM, Session, Status};

/// A flood of datagrams must not keep a tick from running.
const MAX_RECEIVED_PER_POLL: usize = 64;

/// Takes what has arrived, does what is due, and sends what that made. Returns when to call it
/// again, unless a datagram comes sooner. It never waits.
pub fn poll<G: Game>(
    session: &mut Session<'_, G>,
    link: &mut (impl Link + ?Sized),
    now: Instant,
    frontend: &mut (impl Frontend<G> + ?Sized),
) -> Instant {
    let mut buffer = None;
    let drained = !link.may_receive() || receive(session, link, now, frontend, &mut buffer);
    session.advance(now, frontend);
    if session.may_transmit() {
        transmit(session, link, &mut buffer);
    }
    if drained { session.deadline() } else { now }
}

/// [`poll`] for a slow processor: a tick's input is sent before the tick's rollback and frame are
/// simulated. The call that begins a tick sends and returns `now`, so that a network stack which
/// only queues gets its turn; the next call simulates. The checksum that is sent is one tick older.
#[inline(never)] // So that a linker script can place it.
pub fn poll_promptly<G: Game>(
    session: &mut Session<'_, G>,
    link: &mut (impl Link + ?Sized),
    now: Instant,
    frontend: &mut (impl Frontend<G> + ?Sized),
) -> Instant {
    let mut buffer = None;
    let drained = !link.may_receive() || receive(session, link, now, frontend, &mut buffer);
    let begun = session.begin_tick(now, frontend);
    if !begun {
        session.advance(now, frontend);
    }
    if session.may_transmit() {
        transmit(session, link, &mut buffer);
    }
    if drained && !begun { session.deadline() } else { now }
}

/// Cleared when it is first needed, so that a poll with nothing to do does not pay for that.
type LazyBuffer = Option<[u8; MAX_DATAGRAM]>;

/// Returns whether the link has no more.
fn receive<G: Game>(
    session: &mut Session<'_, G>,
    link: &mut (impl Link + ?Sized),
    now: Instant,
    frontend: &mut (impl Frontend<G> + ?Sized),
    buffer: &mut LazyBuffer,
) -> bool {
    let buffer = buffer.get_or_insert([0; MAX_DATAGRAM]);
    for _ in 0..MAX_RECEIVED_PER_POLL {
        let Some(len) = link.receive(buffer) else { return true };
        session.handle_datagram(now, &buffer[..len], frontend);
    }
    false
}

fn transmit<G: Game>(
    session: &mut Session<'_, G>,
    link: &mut (impl Link + ?Sized),
    buffer: &mut LazyBuffer,
) {
    let buffer = buffer.get_or_insert([0; MAX_DATAGRAM]);
    while let Some((to, datagram)) = session.poll_transmit(buffer) {
        link.send(to, datagram);
    }
}

/// Sleeps until something is due or has arrived, then [`poll`]s. An async application's whole
/// loop is this, followed by drawing.
pub async fn turn<G: Game>(
    session: &mut Session<'_, G>,
    link: &mut impl AsyncLink,
    frontend: &mut (impl Frontend<G> + ?Sized),
) {
    link.wait(session.deadline()).await;
    let now = link.now();
    poll(session, link, now, frontend);
}

/// The confirmed state or, for a tracked one that has no copy of that, the newest.
#[doc(hidden)]
#[inline]
pub fn surest_state<'s, G: Game>(session: &'s Session<'_, G>) -> Option<&'s G> {
    let newest = || session.state().filter(|_| const { G::TRACKING.is_some() });
    session.confirmed_state().map(|(_, state)| state).or_else(newest)
}

/// Whether a senior match is in reach, and there is the memory to fetch it.
fn can_join_senior_match<G: Game>(session: &Session<'_, G>) -> bool {
    session.other_match().is_some_and(|other| other.senior)
        && session.link(session.cabinet()).join_failure != Some(JoinFailure::NoTransferMemory)
}

/// Gives up this cabinet's match for a senior one, if there is one and nothing is lost by it: the
/// game is [at a break](Playable::at_break), or has too few cabinets to go on.
pub fn join_senior_match<G: Playable>(
    session: &mut Session<'_, G>,
    frontend: &mut (impl Frontend<G> + ?Sized),
) {
    if can_join_senior_match(session) {
        let ready = match session.status() {
            // A cabinet that has no input to give would only hold the other match up too.
            Status::Waiting(awaited) if awaited.contains(session.cabinet()) => false,
            Status::Paused => false,
            Status::Waiting(_)
                if session.players().len() < usize::from(Facts::of::<G>().min_cabinets) =>
            {
                true
            }
            _ => surest_state(session).is_some_and(G::at_break),
        };
        if ready {
            session.restart(frontend);
        }
    }
}
