//! Keeps a ring of samples filled, which DMA carries to a pin without the processor's help.

use core::cell::{RefCell, UnsafeCell};
use core::ops::Range;
use embassy_sync::blocking_mutex::CriticalSectionMutex;
use embassy_time::{Duration, Timer};
use tickstep_cabinet::{Mixer, Speaker};

/// 16 ms, which is also the longest that a sound takes to begin.
pub const SAMPLES: usize = 256;
/// The other half of the ring outlasts any programming of flash, which holds interrupts off.
const INTERVAL: Duration = Duration::from_millis(8);

/// Aligned to its size, as the RP2040's DMA needs to go round it.
#[repr(C, align(512))]
struct Ring(UnsafeCell<[u16; SAMPLES]>);

// SAFETY: the processor touches it only in a critical section.
unsafe impl Sync for Ring {}

/// What turns numbers into a voltage, [`Mixer::SAMPLE_RATE`] times a second.
pub trait SoundPin {
    /// How many of a number's low bits it takes.
    const BITS: u32;

    /// Has it go round `ring` for ever, unless it does already. Returns the index that it reads next.
    fn circle(&mut self, ring: *const [u16; SAMPLES]) -> usize;
}

struct Shared(CriticalSectionMutex<RefCell<Mixer>>);

static MIXER: Shared = Shared(CriticalSectionMutex::new(RefCell::new(Mixer::new())));
static RING: Ring = Ring(UnsafeCell::new([0; SAMPLES]));

impl Speaker for Shared {
    fn with_mixer(&self, change: &mut dyn FnMut(&mut Mixer)) {
        self.0.lock(|mixer| change(&mut mixer.borrow_mut()));
    }
}

/// The cabinet's end. An image that calls neither this nor [`feed`] has none of their memory.
pub fn shared() -> &'static dyn Speaker {
    &MIXER
}

/// Runs for ever, at the first priority.
pub async fn feed<P: SoundPin>(mut pin: P) -> ! {
    let mut feeder = Feeder { next: 0, silent: 0 };
    feeder.fill::<P>(0..SAMPLES);
    loop {
        feeder.refill(&mut pin);
        Timer::after(INTERVAL).await;
    }
}

struct Feeder {
    /// The first cell that has been played and not filled again.
    next: usize,
    /// How many cells before it are known to hold silence.
    silent: usize,
}

impl Feeder {
    #[inline(never)] // So that a linker script can place it.
    fn refill<P: SoundPin>(&mut self, pin: &mut P) {
        let playing = pin.circle(RING.0.get()) % SAMPLES;
        while self.next != playing {
            self.fill::<P>(self.next..if self.next < playing { playing } else { SAMPLES });
        }
    }

    #[inline(never)]
    fn fill<P: SoundPin>(&mut self, cells: Range<usize>) {
        self.next = cells.end % SAMPLES;
        MIXER.0.lock(|mixer| {
            let mixer = &mut *mixer.borrow_mut();
            if !mixer.is_silent() {
                self.silent = 0;
            } else if self.silent < SAMPLES {
                self.silent += cells.len();
            } else {
                return;
            }
            // SAFETY: this is a critical section, and DMA only reads.
            let ring = unsafe { &mut *RING.0.get() };
            mixer.mix(&mut ring[cells], |sample| (sample as u16 ^ 0x8000) >> (u16::BITS - P::BITS));
        });
    }
}
