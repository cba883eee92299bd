//! Two sessions on a simulated link, in virtual time.

use std::time::Duration;
use tickstep::{Cabinet, Config, Frontend, Game, Instant, Layout, MAX_DATAGRAM, Session, Storage};
use tickstep_host::link::{LinkModel, Network};

/// Cabinets look at their link this often.
const TURN: Duration = Duration::from_micros(500);

/// Milliseconds of round trip and of jitter, and the percentage lost.
pub fn link(rtt: u64, jitter: u64, loss: u8) -> LinkModel {
    let mut link = LinkModel::default();
    (link.rtt, link.jitter) = (Duration::from_millis(rtt), Duration::from_millis(jitter));
    link.loss = loss.into();
    link
}

/// Plays until both cabinets have confirmed `frames`. `watch` sees each session after each turn.
pub fn play<G: Game, F: Frontend<G>>(
    link: LinkModel,
    frames: u32,
    frontends: &mut [F; 2],
    blank: &G,
    mut watch: impl FnMut(Instant, &Session<'_, G>, &F),
) {
    let layout = Layout::uniform(2, 1).expect("two seats fit");
    let mut memory = [0, 1].map(|number| (number, Storage::<G>::new(), blank.clone()));
    let mut sessions = memory.each_mut().map(|(number, storage, previous)| {
        let config = Config::new(Cabinet::new(*number), layout, (*number + 1).into());
        let mut session = Session::new(storage, &config).expect("the defaults fit");
        session.lend_previous(previous);
        session
    });
    let (mut network, mut now) = (Network::<Vec<u8>>::new(link, 1), Instant::default());
    let mut buffer = [0; MAX_DATAGRAM];
    while sessions.iter().any(|session| session.confirmed().0.number() < frames) {
        now = now + TURN;
        assert!(now.as_micros() < u64::from(frames + 600) * 50_000, "the match hangs");
        for (index, session) in sessions.iter_mut().enumerate() {
            session.advance(now, &mut frontends[index]);
            while let Some((_, datagram)) = session.poll_transmit(&mut buffer) {
                network.send(
                    now,
                    session.cabinet(),
                    Cabinet::new(1 - index as u8),
                    datagram.into(),
                );
            }
            watch(now, session, &frontends[index]);
        }
        while let Some(delivery) = network.pop_due(now) {
            let index = delivery.to.index();
            sessions[index].handle_datagram(now, &delivery.payload, &mut frontends[index]);
        }
    }
}
