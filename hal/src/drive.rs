//! The one loop that drives a session, on a board, on a desktop and in the simulator.

use crate::{AsyncLink, Link, Playable};
use tickstep::{Frontend, Game, Instant, MAX_DATAGRAM, Session, Status};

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
    let mut buffer = [0; MAX_DATAGRAM];
    let drained = (0..MAX_RECEIVED_PER_POLL).any(|_| match link.receive(&mut buffer) {
        Some(len) => {
            session.handle_datagram(now, &buffer[..len], frontend);
            false
        }
        None => true,
    });
    session.advance(now, frontend);
    while let Some((to, datagram)) = session.poll_transmit(&mut buffer) {
        link.send(to, datagram);
    }
    if drained { session.deadline() } else { now }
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

/// Gives up this cabinet's match for a senior one, if there is one and nothing is lost by it: the
/// game is [at a break](Playable::at_break), or has too few cabinets to go on.
pub fn join_senior_match<G: Playable>(
    session: &mut Session<'_, G>,
    frontend: &mut (impl Frontend<G> + ?Sized),
) {
    if session.other_match().is_some_and(|other| other.senior) {
        let ready = match session.status() {
            // A cabinet that has no input to give would only hold the other match up too.
            Status::Waiting(awaited) if awaited.contains(session.cabinet()) => false,
            Status::Waiting(_) if session.players().len() < usize::from(G::MIN_CABINETS) => true,
            _ => session.confirmed_state().is_some_and(|(_, state)| state.at_break()),
        };
        if ready {
            session.restart(frontend);
        }
    }
}
