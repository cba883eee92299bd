//! The way of a picture: from the cabinet to the painter as a scene, and on to the display in
//! patches, whose buffers go round.

use crate::display::{Display, WordBus};
use cortex_m::asm::{sev, wfe};
use embassy_sync::blocking_mutex::raw::CriticalSectionRawMutex as Interrupts;
use embassy_sync::channel::Channel;
use embassy_sync::mutex::Mutex;
use embassy_sync::signal::Signal;
use embedded_graphics::primitives::Rectangle;
use embedded_hal::digital::OutputPin;
use tickstep_cabinet::background::{MOST_PATCHES, Painter, Patches, Presenter, Scene};
use tickstep_hal::Playable;

type Buffer = &'static mut [u16];

enum Job {
    Patch(Rectangle, Buffer),
    EndOfPicture,
}

static EMPTY: Channel<Interrupts, Buffer, MOST_PATCHES> = Channel::new();
static JOBS: Channel<Interrupts, Job, MOST_PATCHES> = Channel::new();
static PICTURE_ENDED: Signal<Interrupts, ()> = Signal::new();

/// Whoever finds it locked tries again later, so the cabinet never waits for the painter.
pub(super) struct SharedScene<G: 'static>(Mutex<Interrupts, Scene<'static, G>>);

impl<G: Playable> SharedScene<G> {
    pub fn new(scene: Scene<'static, G>) -> Self {
        Self(Mutex::new(scene))
    }

    /// Paints every fresh scene, and sleeps in between.
    pub fn paint(&self, painter: &mut Painter<'_>, buffers: impl Iterator<Item = Buffer>) -> ! {
        buffers.for_each(|buffer| drop(EMPTY.try_send(buffer)));
        let mut outlet = Outlet(None);
        loop {
            let scene = sleep_until(|| self.0.try_lock().ok().filter(|scene| scene.is_fresh()));
            painter.paint(scene, &mut outlet);
            queue(Job::EndOfPicture);
        }
    }
}

impl<G> Presenter<G> for &SharedScene<G> {
    fn offer(&mut self, change: impl FnOnce(&mut Scene<'_, G>)) -> bool {
        let changed = self.0.try_lock().map(|mut scene| change(&mut scene));
        sev();
        changed.is_ok()
    }

    fn has_made_progress(&mut self) -> bool {
        PICTURE_ENDED.try_take().is_some()
    }
}

struct Outlet(Option<Buffer>);

impl Patches for Outlet {
    fn buffer(&mut self) -> &mut [u16] {
        self.0.get_or_insert_with(|| sleep_until(|| EMPTY.try_receive().ok()))
    }

    fn send(&mut self, area: Rectangle) {
        if let Some(buffer) = self.0.take() {
            queue(Job::Patch(area, buffer));
        }
    }
}

fn queue(job: Job) {
    sleep_until(|| (!JOBS.is_full()).then_some(()));
    // Nothing else adds jobs, so the room is still there.
    JOBS.try_send(job).ok();
}

fn sleep_until<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    loop {
        match attempt() {
            Some(outcome) => return outcome,
            None => wfe(),
        }
    }
}

/// Sends the painter's patches to `display`, for ever.
pub(super) async fn feed(mut display: Display<impl WordBus, impl OutputPin>) {
    loop {
        match JOBS.receive().await {
            Job::Patch(area, buffer) => {
                display.send(area, buffer).await;
                EMPTY.try_send(buffer).ok();
            }
            Job::EndOfPicture => {
                display.end_picture();
                PICTURE_ENDED.signal(());
            }
        }
        sev();
    }
}
