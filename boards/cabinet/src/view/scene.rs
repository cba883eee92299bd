//! What one picture shows, held still while it is drawn: a game with perhaps a notice over it, or
//! the test page.

use super::attract::{self, Demo};
use super::{lettering, scoreboard};
use crate::menu::Cells;
use crate::screen::{Pen, picture_size};
use embedded_graphics::mono_font::{MonoTextStyle, ascii};
use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::Rectangle;
use embedded_graphics::text::{Alignment, Baseline, Text, TextStyleBuilder};
use tickstep::{Instant, SeatSet, Session};
use tickstep_hal::{HighScores, Playable, Viewer};

const NOTICE_HEIGHT: u32 = 24;

pub(crate) enum Showing {
    Attract { seed: u64, now: Instant, scores: HighScores },
    Match(SeatSet),
    TestPage,
}

/// The memory of a [`Scene`].
pub(crate) struct SceneMemory<'a, G> {
    pub state: &'a mut Option<G>,
    pub page: &'a mut Cells,
}

/// The subject of the next picture.
pub struct Scene<'a, G> {
    /// A copy of the match's state, or else the demonstration's own.
    state: &'a mut Option<G>,
    assets: &'static [u8],
    showing: Showing,
    notice: Option<&'static str>,
    demo: Option<Demo>,
    /// What [`Showing::TestPage`] shows.
    page: &'a mut Cells,
    /// It has changed since its last picture.
    fresh: bool,
}

impl<'a, G: Playable> Scene<'a, G> {
    pub(crate) fn new(
        SceneMemory { state, page }: SceneMemory<'a, G>,
        assets: &'static [u8],
    ) -> Self {
        let showing = Showing::Match(SeatSet::EMPTY);
        Self { state, assets, showing, notice: None, demo: None, page, fresh: false }
    }

    pub(crate) fn show(&mut self, showing: Showing, notice: Option<&'static str>) {
        (self.showing, self.notice, self.fresh) = (showing, notice, true);
    }

    /// Takes a copy of the state that [`Showing::Match`] shows, which is that of `session`.
    pub(crate) fn hold(&mut self, state: &G, session: &Session<'_, G>) {
        self.demo = None;
        match self.state {
            Some(_) if const { G::RUN_AHEAD > 0 } => {}
            Some(held) => held.copy_from(state),
            None if const { attract::has_blank::<G>() } => {}
            None => *self.state = Some(state.clone()),
        }
        if const { G::RUN_AHEAD > 0 }
            && let Some(held) = self.state
        {
            session.run_ahead(G::RUN_AHEAD, held, None);
        }
    }

    /// The test page's text, to be written afresh.
    pub(crate) fn blank_page(&mut self) -> &mut Cells {
        self.page
    }

    /// Whether it has changed since its last picture.
    pub fn is_fresh(&self) -> bool {
        self.fresh
    }

    /// Call it before each picture. It runs the demonstration, which thus costs the match no time.
    pub(super) fn prepare(&mut self) {
        self.fresh = false;
        let Showing::Attract { seed, now, .. } = self.showing else { return };
        self.demo.take_if(|demo| demo.is_over(now));
        let demo = self.demo.get_or_insert_with(|| Demo::start(self.state, self.assets, seed, now));
        if let Some(state) = self.state {
            demo.advance(state, self.assets, now);
        }
    }

    pub(super) fn draw(&self, pen: &mut Pen<'_, '_>) {
        let picture = const { picture_size(G::SCREEN) };
        pen.frame(picture);
        let seats = match &self.showing {
            Showing::TestPage => return lettering::draw(self.page, pen),
            Showing::Attract { .. } => attract::SEATS,
            Showing::Match(seats) => *seats,
        };
        if self.state.is_none() || picture != G::SCREEN {
            let Ok(()) = pen.clear(Rgb565::BLACK);
        }
        if let Some(state) = &*self.state {
            pen.frame(G::SCREEN);
            let Ok(()) = state.paint(&Viewer::new(seats, self.assets), pen);
        }
        if const { G::MESSAGES }
            && let Showing::Attract { now, scores, .. } = &self.showing
        {
            pen.frame(picture);
            scoreboard::draw(scores, *now, pen);
        }
        if let Some(text) = self.notice {
            pen.frame(picture);
            notice(text, pen);
        }
    }
}

/// Up to 35 characters.
fn notice(text: &str, pen: &mut Pen<'_, '_>) {
    let Size { width, height } = pen.size();
    let corner = Point::new(0, (height - NOTICE_HEIGHT) as i32);
    let strip = Rectangle::new(corner, Size::new(width, NOTICE_HEIGHT));
    let Ok(()) = pen.fill_solid(&strip, Rgb565::BLACK);
    let font = MonoTextStyle::new(&ascii::FONT_9X15_BOLD, Rgb565::YELLOW);
    let centred = TextStyleBuilder::new().alignment(Alignment::Center).baseline(Baseline::Middle);
    let Ok(_) = Text::with_text_style(text, strip.center(), font, centred.build()).draw(pen);
}

#[cfg(test)]
mod tests {
    use super::*;
    use tickstep::{Cabinet, Config, Game, GameId, Layout, Seat, Start, Step, Storage};
    use tickstep_hal::Controls;

    /// Counts its frames.
    #[derive(Clone, serde::Serialize, serde::Deserialize)]
    struct Sluggish(u32);

    impl Game for Sluggish {
        type Input = Controls;
        type Effect = ();
        const ID: GameId = GameId::new("sluggish", 1);

        fn start(_: &Start<'_>) -> Self {
            Self(0)
        }

        fn step(&mut self, _: &mut Step<'_, Self>) {
            self.0 += 1;
        }
    }

    impl Playable for Sluggish {
        const RUN_AHEAD: u8 = 2;

        fn input(controls: Controls) -> Controls {
            controls
        }
    }

    #[test]
    fn a_game_with_lag_of_its_own_is_shown_that_far_ahead() {
        let mut storage = Storage::<Sluggish, 1, 1>::new();
        let alone = Config::new(Cabinet::new(0), Layout::uniform(1, 1).unwrap(), 1);
        let mut session = Session::new(&mut storage, &alone).unwrap();
        let (mut shown, mut page) = (None, [0; _]);
        let mut scene = Scene::new(SceneMemory { state: &mut shown, page: &mut page }, &[]);
        for tick in 0..20 {
            session.advance(Instant::from_micros(tick * 16_667), &mut |_: Seat| Controls::NONE);
            let Some(state) = session.state() else { continue };
            scene.hold(state, &session);
            assert_eq!(scene.state.as_ref().map(|it| it.0), Some(state.0 + 2));
        }
        assert!(shown.is_some_and(|it| it.0 > 10));
    }
}
