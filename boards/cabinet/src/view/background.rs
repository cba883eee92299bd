//! Painting that has time of its own, which the match interrupts.

use super::Scene;
use crate::screen::{Need, Screen};
use core::ops::DerefMut;
use embedded_graphics::primitives::Rectangle;
use tickstep_hal::Playable;

/// The way to a display.
pub trait Patches {
    /// A buffer to fill, once there is one. It stays the same until it is sent.
    fn buffer(&mut self) -> &mut [u16];

    /// The buffer begins with the pixels of `area`.
    fn send(&mut self, area: Rectangle);
}

/// Paints whole pictures.
pub struct Painter<'a>(pub(crate) Screen<'a>);

impl Painter<'_> {
    /// Sends what has changed in `scene`, and lets go of that as early as it can.
    pub fn paint<'s, G: Playable>(
        &mut self,
        mut scene: impl DerefMut<Target = Scene<'s, G>>,
        patches: &mut impl Patches,
    ) {
        scene.prepare();
        self.0.begin_picture();
        while !self.0.has_it_all() {
            self.send(patches);
            self.0.draw(&mut |pen| scene.draw(pen));
        }
        drop(scene);
        self.send(patches);
    }

    fn send(&mut self, patches: &mut impl Patches) {
        while self.0.need() == Some(Need::Buffer) {
            if let Some(area) = self.0.patch(patches.buffer()) {
                patches.send(area);
            }
        }
    }
}
