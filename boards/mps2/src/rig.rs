//! The board on the test rig of `tickstep boards`, which commands it over the control UART.

use crate::{Board, Serial};
use embassy_futures::select::{Either, select};
use postcard::accumulator::{CobsAccumulator, FeedResult};
use static_cell::ConstStaticCell;
use tickstep::Game;
use tickstep_cabinet::rig::{
    Command, MAX_MESSAGE, MAX_UPLOAD, Memory, Observer, Plan, Report, Rig, VERSION,
};
use tickstep_hal::{AsyncLink, Clock, LanAddress, Playable};

/// The upload, and as much again for the buffers that the session borrows.
static POOL: ConstStaticCell<[u8; 2 * MAX_UPLOAD]> = ConstStaticCell::new([0; 2 * MAX_UPLOAD]);

struct Host {
    uart: Serial,
    unread: CobsAccumulator<MAX_MESSAGE>,
}

struct Reporter<'a>(&'a mut Serial);

impl<G: Game> Observer<G> for Reporter<'_> {
    fn report(&mut self, report: Report<'_>) {
        let mut buffer = [0; MAX_MESSAGE];
        self.0.write(postcard::to_slice_cobs(&report, &mut buffer).expect("a report fits"));
    }
}

impl Host {
    /// Waits for a byte, and returns the command that it completes. Safe to cancel.
    async fn listen(&mut self) -> Option<(Command<'_>, Reporter<'_>)> {
        let mut byte = [0];
        self.uart.read(&mut byte).await;
        match self.unread.feed_ref(&byte) {
            FeedResult::Consumed => None,
            FeedResult::Success { data, .. } => Some((data, Reporter(&mut self.uart))),
            _ => panic!("the host sent a command that cannot be read"),
        }
    }

    /// Fills `upload`, and returns the plan and how much was filled.
    async fn await_boot(&mut self, upload: &mut [u8]) -> (Plan, usize) {
        let mut len = 0;
        loop {
            match self.listen().await {
                Some((Command::Boot(plan), _)) => return (plan, len),
                Some((Command::Upload(piece), _)) => {
                    upload[len..][..piece.len()].copy_from_slice(piece);
                    len += piece.len();
                }
                _ => {}
            }
        }
    }
}

pub(crate) async fn run<G: Playable>(board: Board) {
    let mut host = Host { uart: board.control, unread: CobsAccumulator::new() };
    let ready = Report::Ready { version: VERSION, game: G::ID.name(), rules: G::ID.rules() };
    Observer::<G>::report(&mut Reporter(&mut host.uart), ready);
    let pool = POOL.take();
    let (plan, len) = host.await_boot(pool).await;
    let (upload, mut spare) = pool.split_at_mut(len);
    let mut memory = Memory::<G, _>::new(&plan, |len| {
        spare.split_off_mut(..len).expect("the state is too large")
    });
    let mut link = board.network.start(LanAddress::new(0, plan.cabinet));
    let rig = Rig::new(plan, &mut memory, upload, link.now(), &mut Reporter(&mut host.uart));
    let mut rig = defmt::unwrap!(rig);
    defmt::info!("cabinet {} runs {}", plan.cabinet.number(), G::ID.name());
    loop {
        let now = link.now();
        let deadline = rig.poll(&mut link, now, &mut Reporter(&mut host.uart));
        if let Either::First(Some((command, mut reporter))) =
            select(host.listen(), link.wait(deadline)).await
        {
            defmt::unwrap!(rig.obey(command, link.now(), &mut reporter));
            if matches!(command, Command::Finish) {
                // What it did from here on would be missing from its files.
                core::future::pending().await
            }
        }
    }
}
