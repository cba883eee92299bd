//! Painting on any embedded-graphics display, in steps that fit between two ticks.

use super::{Presenter, Progress, Scene};
use crate::screen::{Need, Screen, picture_size};
use crate::slack::{Chore, Slack};
use core::time::Duration;
use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::pixelcolor::raw::RawU16;
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::Rectangle;
use tickstep_hal::{Clock, Playable};

/// Painting gives way to the link and the switches this often.
const SLICE: Duration = Duration::from_millis(1);
/// Sending a patch cannot be interrupted, so it has this many pixels at most.
const PATCH: usize = 256;

pub(crate) struct InSlack<'a, G, D> {
    display: &'a mut D,
    scene: Scene<'a, G>,
    screen: Screen<'a>,
    buffer: &'a mut [u16],
    /// One for each [`Need`], as they take very different times.
    chores: [Chore; 2],
}

impl<'a, G: Playable, D: DrawTarget<Color = Rgb565>> InSlack<'a, G, D> {
    /// `None` if the display has no pixels.
    pub fn new(display: &'a mut D, scene: Scene<'a, G>, canvas: &'a mut [u16]) -> Option<Self> {
        let area = Some(display.bounding_box()).filter(|area| !area.is_zero_sized())?;
        display.clear(Rgb565::BLACK).ok();
        let (screen, mut buffers) = Screen::new(picture_size(G::SCREEN), area.size, canvas);
        let buffer = buffers.next()?;
        let length = buffer.len().min(PATCH.max(screen.smallest_buffer()));
        let (buffer, chores) = (&mut buffer[..length], Default::default());
        Some(Self { display, scene, screen, buffer, chores })
    }

    fn need(&self) -> Option<Need> {
        self.screen.need().or(self.scene.is_fresh().then_some(Need::Drawing))
    }

    fn draw(&mut self) {
        if self.screen.need().is_none() {
            self.scene.prepare();
            self.screen.begin_picture();
        }
        self.screen.draw(&mut |pen| self.scene.draw(pen));
    }

    fn send(&mut self) {
        let Some(area) = self.screen.patch(self.buffer) else { return };
        let picture = Rectangle::new(Point::zero(), self.screen.size());
        let offset = self.display.bounding_box().center() - picture.center();
        let pixels = &self.buffer[..(area.size.width * area.size.height) as usize];
        let colours = pixels.iter().map(|&pixel| RawU16::new(pixel).into());
        if self.display.fill_contiguous(&area.translate(offset), colours).is_err() {
            self.screen.forget(area);
        }
    }
}

impl<G: Playable, D: DrawTarget<Color = Rgb565>> Presenter<G> for InSlack<'_, G, D> {
    fn offer(&mut self, change: impl FnOnce(&mut Scene<'_, G>)) -> bool {
        let free = self.screen.need().is_none() || self.screen.has_it_all();
        if free {
            change(&mut self.scene);
        }
        free
    }

    fn work(&mut self, slack: &Slack, mut beginning: bool, clock: &impl Clock) -> Progress {
        let mut now = clock.now();
        let slice_ends = now + SLICE;
        while let Some(need) = self.need() {
            let chore = &mut self.chores[need as usize];
            if !slack.admits(chore, now, core::mem::take(&mut beginning)) {
                return Progress::Idle;
            } else if now >= slice_ends {
                return Progress::Unfinished;
            }
            match need {
                Need::Drawing => self.draw(),
                Need::Buffer => self.send(),
            }
            let began = core::mem::replace(&mut now, clock.now());
            self.chores[need as usize].ran(began, now);
            if self.screen.need().is_none() {
                return Progress::Done;
            }
        }
        Progress::Idle
    }
}
