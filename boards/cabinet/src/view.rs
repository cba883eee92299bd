//! Chooses what the screen shows, and draws it in the slack between ticks.

use crate::attract::Demo;
use crate::link_page::{Finding, LinkPage};
use crate::screen::{Screen, scene};
use crate::slack::{Chore, Slack};
use core::fmt;
use core::time::Duration;
use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::DrawTarget;
use tickstep::{Frame, Instant, Status};
use tickstep_hal::{Clock, Playable};

/// Drawing gives way to the link and the switches this often.
const SLICE: Duration = Duration::from_millis(1);
/// A picture that follows no game's frames is drawn this often.
const REFRESH: Duration = Duration::from_millis(100);

/// What there is to show.
pub(crate) struct Subject<'s, G> {
    pub page: &'s LinkPage,
    /// The match, if people are playing it.
    pub live: Option<(Frame, &'s G)>,
    /// The lower half of the test page, if that is open.
    pub menu: Option<&'s dyn fmt::Display>,
}

/// Why drawing stopped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pause {
    /// Its slice is over, and it can go on at once.
    Slice,
    /// It has just finished a picture.
    Done,
    /// It has nothing to draw, or no time before the next tick.
    Idle,
}

pub(crate) struct View<'a, G, D> {
    screen: Screen<'a, D>,
    demo: Demo<'a, G>,
    /// One for each kind of stroke.
    chores: [Chore; 2],
    shown: Frame,
    due_at: Instant,
}

impl<'a, G: Playable, D: DrawTarget<Color = Rgb565>> View<'a, G, D> {
    pub fn new(screen: Screen<'a, D>, demo: Demo<'a, G>) -> Self {
        let chores = Default::default();
        Self { screen, demo, chores, shown: Frame::ZERO, due_at: Instant::default() }
    }

    /// Draws for a slice of time at most.
    pub fn draw(
        &mut self,
        subject: &Subject<'_, G>,
        slack: &Slack,
        mut beginning: bool,
        clock: &impl Clock,
    ) -> Pause {
        self.follow(subject, clock.now());
        let mut now = clock.now();
        let slice_ends = now + SLICE;
        while let Some(stroke) = self.screen.next() {
            let chore = &mut self.chores[stroke as usize];
            if !slack.admits(chore, now, core::mem::take(&mut beginning)) {
                return Pause::Idle;
            } else if now >= slice_ends {
                return Pause::Slice;
            }
            self.screen.step(|band| match subject.menu {
                Some(menu) => scene::text(band, format_args!("{}\n{menu}", subject.page)),
                None => {
                    let state = subject.live.map(|(_, state)| state).or(self.demo.state());
                    scene::game(band, state, notice(subject));
                }
            });
            let began = core::mem::replace(&mut now, clock.now());
            chore.ran(began, now);
            if self.screen.next().is_none() {
                return Pause::Done;
            }
        }
        Pause::Idle
    }

    /// Begins a picture if the last is done and there is something new.
    fn follow(&mut self, subject: &Subject<'_, G>, now: Instant) {
        let moved = match subject.live {
            _ if subject.menu.is_some() => false,
            Some((frame, _)) => core::mem::replace(&mut self.shown, frame) != frame,
            None => self.demo.advance(now),
        };
        if moved {
            self.due_at = now;
        }
        if self.screen.next().is_none() && now >= self.due_at {
            self.due_at = now + REFRESH;
            self.screen.begin_picture();
        }
    }
}

fn notice<G>(Subject { page, live, .. }: &Subject<'_, G>) -> Option<&'static str> {
    let refused = page.findings().any(|(_, finding)| matches!(finding, Finding::Refused(_)));
    match page.status {
        Status::Halted => Some("OUT OF ORDER"),
        Status::Waiting(_) => Some("WAITING FOR A CABINET"),
        Status::Playing | Status::Spectating if live.is_some() => None,
        _ if refused => Some("LINK FAULT: PRESS TEST"),
        Status::Playing => Some("INSERT COIN"),
        Status::Spectating => Some("NO MATCH TO WATCH"),
        Status::Joining => Some("JOINING THE MATCH"),
        _ => Some("LOOKING FOR CABINETS"),
    }
}
