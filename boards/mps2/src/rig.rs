//! The board on the test rig of `tickstep boards`, which commands it over the control UART.

use crate::io::Read;
use crate::{Board, Serial, argument, fs};
use embassy_futures::select::{Either, select};
use heapless::{CString, String};
use postcard::accumulator::{CobsAccumulator, FeedResult};
use static_cell::ConstStaticCell;
use tickstep::Game;
use tickstep_hal::{AsyncLink, Clock, LanAddress, Playable};
use tickstep_rig::{
    Command, MAX_MESSAGE, MAX_UPLOAD, Memory, Observer, Plan, Report, Rig, VERSION,
};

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
    async fn listen(&mut self) -> Option<(Command, Reporter<'_>)> {
        let mut byte = [0];
        self.uart.read(&mut byte).await;
        match self.unread.feed(&byte) {
            FeedResult::Consumed => None,
            FeedResult::Success { data, .. } => Some((data, Reporter(&mut self.uart))),
            _ => panic!("the host sent a command that cannot be read"),
        }
    }

    async fn await_boot(&mut self) -> Plan {
        loop {
            if let Some((Command::Boot(plan), _)) = self.listen().await {
                return plan;
            }
        }
    }
}

/// Reads the host file that the argument `upload` names, and returns its length.
fn read_upload(pool: &mut [u8]) -> Option<usize> {
    let mut name = CString::<256>::new();
    name.extend_from_bytes(argument::<String<255>>("upload")?.as_bytes()).ok()?;
    let mut file = fs::File::open(name.as_c_str()).ok()?;
    let len = file.metadata().ok()?.len() as usize;
    file.read_exact(pool.get_mut(..len)?).ok().map(|()| len)
}

/// For a board that is not on the rig, whose upload is only the assets, if there are any.
pub(crate) fn assets() -> &'static [u8] {
    let pool = POOL.take();
    let len = read_upload(pool).unwrap_or(0);
    &pool[..len]
}

pub(crate) async fn run<G: Playable>(board: Board) {
    let mut host = Host { uart: board.control, unread: CobsAccumulator::new() };
    let ready = Report::Ready { version: VERSION, game: G::ID.name(), rules: G::ID.rules() };
    Observer::<G>::report(&mut Reporter(&mut host.uart), ready);
    let pool = POOL.take();
    let len = read_upload(pool).expect("the host's upload can be read");
    let plan = host.await_boot().await;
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
