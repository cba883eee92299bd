//! Chooses what the screen shows and when, and hands that to whatever paints it.

mod attract;
mod background;
mod in_slack;
mod lettering;
mod scene;
mod scoreboard;

pub(crate) use attract::frame_time;
pub use background::{Painter, Patches};
pub(crate) use in_slack::InSlack;
pub use scene::Scene;
pub(crate) use scene::{SceneMemory, Showing};

use crate::connection::PortState;
use crate::link_page::{Finding, LinkPage};
use crate::numbering::Holdup;
use crate::slack::Slack;
use crate::{Connection, Switches};
use core::time::Duration;
use tickstep::{Frame, Game, Instant, Status};
use tickstep_hal::Clock;

/// A picture in which nothing moves is drawn this often.
const REFRESH: Duration = Duration::from_millis(100);
/// A scene that was in use is tried again this soon.
const RETRY: Duration = Duration::from_millis(1);

/// Without a picture for this long, the match has to leave the painter some time.
const STARVED: Duration = Duration::from_millis(500);
/// Without one for this long, the painter has hung.
const HUNG: Duration = Duration::from_secs(10);

/// Gets scenes onto a display.
pub trait Presenter<G> {
    /// Lets `change` set up the next picture, unless one is being drawn from the scene.
    /// Returns whether it did.
    fn offer(&mut self, change: impl FnOnce(&mut Scene<'_, G>)) -> bool;

    /// For one that paints in time of its own: whether a picture has reached the display since
    /// the last call.
    fn has_made_progress(&mut self) -> bool {
        true
    }

    /// Paints for a moment between two ticks, if it has no time of its own for that.
    fn work(&mut self, slack: &Slack, beginning: bool, clock: &impl Clock) -> Progress {
        let _ = (slack, beginning, clock);
        Progress::Idle
    }
}

/// `None` for a cabinet without a display.
impl<G, P: Presenter<G>> Presenter<G> for Option<P> {
    fn offer(&mut self, change: impl FnOnce(&mut Scene<'_, G>)) -> bool {
        self.as_mut().is_none_or(|presenter| presenter.offer(change))
    }

    fn work(&mut self, slack: &Slack, beginning: bool, clock: &impl Clock) -> Progress {
        self.as_mut().map_or(Progress::Idle, |presenter| presenter.work(slack, beginning, clock))
    }
}

/// Why painting stopped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Progress {
    /// Its slice of time is over, and it can go on at once.
    Unfinished,
    /// It has just finished a picture.
    Done,
    /// It has nothing to paint, or no time before the next tick.
    Idle,
}

/// What makes one picture differ from the last.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Subject {
    #[default]
    Attract,
    Match(Frame),
    /// It shows these, or may.
    TestPage(Switches),
}

/// Knows when the next picture is due.
#[derive(Default)]
pub(crate) struct Director {
    shown: Subject,
    due_at: Instant,
    /// Since when pictures have been asked for, and none has come.
    waiting_since: Option<Instant>,
}

impl Director {
    /// Has `compose` set the scene if a picture is due. Returns when to call it again.
    pub fn direct<G: Game>(
        &mut self,
        presenter: &mut impl Presenter<G>,
        subject: Subject,
        now: Instant,
        compose: impl FnOnce(&mut Scene<'_, G>),
    ) -> Instant {
        if subject != self.shown || now >= self.due_at {
            self.waiting_since.take_if(|_| presenter.has_made_progress());
            self.waiting_since.get_or_insert(now);
            if !presenter.offer(compose) {
                return now + RETRY;
            }
            self.shown = subject;
            self.due_at = match subject {
                Subject::Attract => now + const { attract::frame_time::<G>() },
                _ => now + REFRESH,
            };
        }
        self.due_at
    }

    pub fn painter_is_starved(&self, now: Instant) -> bool {
        self.waiting_since.is_some_and(|since| now >= since + STARVED)
    }

    pub fn painter_has_hung(&self, now: Instant) -> bool {
        self.waiting_since.is_some_and(|since| now >= since + HUNG)
    }
}

pub(crate) const INSERT_COIN: &str = "INSERT COIN";

/// The line at the foot of the game. `page` is only called while nobody plays.
pub(crate) fn notice(
    status: Status,
    port: PortState,
    live: bool,
    page: impl FnOnce() -> LinkPage,
) -> Option<&'static str> {
    let refuses = |page: LinkPage| {
        page.findings().any(|it| matches!(it.1, Finding::Refused(_) | Finding::CannotJoin(_)))
    };
    match (status, port.connection) {
        (Status::Halted, _) => Some("OUT OF ORDER"),
        (_, Connection::Broken) => Some("THE ETHERNET CHIP DOES NOT ANSWER"),
        (_, Connection::Down) => Some("NO NETWORK LINK: CHECK THE CABLE"),
        (Status::Paused, _) => Some("PAUSED"),
        (Status::Waiting(_), _) => Some("WAITING FOR A CABINET"),
        (Status::Playing | Status::Spectating, _) if live => None,
        _ if port.holdup == Some(Holdup::NoFreeNumber) => Some("TOO MANY CABINETS: NO FREE NUMBER"),
        _ if refuses(page()) => Some("LINK FAULT: PRESS TEST"),
        (Status::Playing, _) => Some(INSERT_COIN),
        (Status::Spectating, _) => Some("NO MATCH TO WATCH"),
        (Status::Joining, _) => Some("JOINING THE MATCH"),
        _ => Some("LOOKING FOR CABINETS"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use brawl::Brawl;

    /// It takes every scene, and paints them or not.
    struct Paints(bool);

    impl Presenter<Brawl> for Paints {
        fn offer(&mut self, _: impl FnOnce(&mut Scene<'_, Brawl>)) -> bool {
            true
        }

        fn has_made_progress(&mut self) -> bool {
            self.0
        }
    }

    #[test]
    fn a_painter_that_stops_is_first_given_time_and_then_given_up() {
        let mut director = Director::default();
        let turns = [(0, true), (20_000, true), (20_400, false), (20_600, false), (31_000, false)];
        let verdicts = turns.map(|(millis, paints)| {
            let now = Instant::from_micros(millis * 1000);
            director.direct(
                &mut Paints(paints),
                Subject::TestPage(Switches::default()),
                now,
                |_| (),
            );
            u8::from(director.painter_is_starved(now)) + u8::from(director.painter_has_hung(now))
        });
        assert_eq!(verdicts, [0, 0, 0, 1, 2]);
    }
}
