//! What is measured at a Pico's pins while it is in a match.

use super::Profile;
use super::lateness::Ticks;
use crate::boards::product::is_in_match;
use etherparse::{SlicedPacket, TransportSlice};
use serde::Serialize;
use std::fmt;
use std::time::Duration;
use tickstep::Frame;
use tickstep_cabinet::service::LinkPage;
use tickstep_hal::LanAddress;
use tickstep_pico_emulator::{Event, Image, Pico};

/// A picture may end just after the next frame's datagram, so one frame can wait for its picture.
const MOST_FRAMES_UNSHOWN: u32 = 2;

/// One cabinet's figures. `docs/emulation.md` says how each is taken.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Figures {
    /// How long it was measured for.
    pub live_seconds: f64,
    /// Whole pictures of a new frame.
    pub pictures_per_second: f64,
    /// The ticks that were seen on the wire.
    pub ticks: u64,
    /// Those of them whose datagram left over 2 ms after its time.
    pub late_ticks: u64,
    /// The most by which one did.
    pub latest_tick_ms: f64,
    /// Between two readings of the switches.
    pub longest_switch_gap_ms: f64,
    /// The share of the time that the processor slept.
    pub idle_percent: f64,
    /// The image.
    pub flash_bytes: u64,
    /// Variables, and code that is copied to RAM.
    pub ram_bytes: u32,
    /// The most that was written to, over the whole run.
    pub stack_bytes: u32,
    /// Pulses of the coin meter, over the whole run.
    pub metered_coins: u32,
    /// Frames that were given to the W5500 while it was busy or had no link, over the whole run.
    pub ethernet_faults: u32,
    /// With `--profile`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub profile: Option<Profile>,
}

impl Figures {
    pub(super) const HEADING: &str =
        "pictures/s     late ticks    latest  switch gap   idle    flash      RAM   stack";
}

impl fmt::Display for Figures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let late = format!("{} of {}", self.late_ticks, self.ticks);
        write!(f, "{:10.1}  {late:>13}  {:5.1} ms", self.pictures_per_second, self.latest_tick_ms)?;
        write!(f, "  {:7.2} ms  {:4.1}%", self.longest_switch_gap_ms, self.idle_percent)?;
        write!(f, "  {:7}  {:7}  {:6}", self.flash_bytes, self.ram_bytes, self.stack_bytes)
    }
}

#[derive(Clone, Copy, Default)]
struct Clocks {
    time: Duration,
    slept: Duration,
}

#[derive(Clone, Copy)]
enum State {
    Resting,
    /// Since the board's clocks stood so.
    Live(Clocks),
    Closed,
}

pub(super) struct Gauges {
    state: State,
    /// What the spells of measuring that are over add up to.
    measured: Clocks,
    tick: Duration,
    ticks: Ticks,
    /// Frames that no picture has been counted for.
    unshown: u32,
    /// The last page's frame, unless a frame has been seen on the wire since.
    paged: Option<Frame>,
    pictures: u64,
    switches_read: Option<Duration>,
    longest_switch_gap: Duration,
    metered_coins: u32,
    ethernet_faults: u32,
}

impl Gauges {
    pub fn new(tick: Duration) -> Self {
        Self {
            state: State::Resting,
            measured: Clocks::default(),
            tick,
            ticks: Ticks::new(tick),
            unshown: 0,
            paged: None,
            pictures: 0,
            switches_read: None,
            longest_switch_gap: Duration::ZERO,
            metered_coins: 0,
            ethernet_faults: 0,
        }
    }

    pub fn set_live(&mut self, live: bool, pico: &mut Pico) {
        let now = Clocks { time: pico.now(), slept: pico.slept() };
        match (self.state, live) {
            (State::Resting, true) => self.state = State::Live(now),
            (State::Live(began), false) => {
                self.measured.time += now.time - began.time;
                self.measured.slept += now.slept - began.slept;
                (self.state, self.switches_read) = (State::Resting, None);
                (self.unshown, self.paged) = (0, None);
            }
            _ => return,
        }
        pico.set_profiling(live);
    }

    pub fn close(&mut self, pico: &mut Pico) {
        self.set_live(false, pico);
        self.state = State::Closed;
    }

    /// A cabinet that is alone or spectates sends no input, so its frames are taken from its pages.
    pub fn read_page(&mut self, page: &LinkPage, pico: &mut Pico) {
        self.set_live(is_in_match(page), pico);
        if let Some(before) = self.paged.replace(page.frame) {
            self.unshown =
                page.frame.since(before).max(0) as u32 + self.unshown.min(MOST_FRAMES_UNSHOWN);
        }
    }

    pub fn note(&mut self, time: Duration, event: &Event) {
        match (event, self.state) {
            (Event::Metered, _) => self.metered_coins += 1,
            (Event::Misused(_), _) => self.ethernet_faults += 1,
            (_, State::Resting | State::Closed) => {}
            (Event::Sent(frame), _) => self.note_frame(time, frame),
            (Event::Alarm, _) => self.ticks.note_alarm(time),
            (Event::Shown(_), _) if self.unshown > 0 => {
                (self.unshown, self.pictures) = (self.unshown - 1, self.pictures + 1);
            }
            (Event::SwitchesRead, _) => {
                let gap = time - self.switches_read.replace(time).unwrap_or(time);
                self.longest_switch_gap = self.longest_switch_gap.max(gap);
            }
            _ => {}
        }
    }

    fn note_frame(&mut self, time: Duration, frame: &[u8]) {
        if head(frame).is_some_and(|head| self.ticks.note_datagram(time, head)) {
            (self.unshown, self.paged) = (MOST_FRAMES_UNSHOWN.min(self.unshown + 1), None);
        }
    }

    pub fn ethernet_faults(&self) -> u32 {
        self.ethernet_faults
    }

    pub fn figures(&self, pico: &Pico, image: &Image) -> Figures {
        let Clocks { time, slept } = self.measured;
        let rounded =
            |value: f64| if value.is_finite() { (value * 100.0).round() / 100.0 } else { 0.0 };
        let milliseconds = |time: Duration| rounded(time.as_secs_f64() * 1e3);
        let lateness = self.ticks.lateness();
        Figures {
            live_seconds: rounded(time.as_secs_f64()),
            pictures_per_second: rounded(self.pictures as f64 / time.as_secs_f64()),
            ticks: lateness.len() as u64,
            late_ticks: lateness.iter().filter(|&&it| it > Duration::from_millis(2)).count() as u64,
            latest_tick_ms: milliseconds(lateness.iter().copied().max().unwrap_or_default()),
            longest_switch_gap_ms: milliseconds(self.longest_switch_gap),
            idle_percent: rounded(100.0 * slept.div_duration_f64(time)),
            flash_bytes: image.flash().len() as u64,
            ram_bytes: image.ram_bytes(),
            stack_bytes: pico.stack_bytes(),
            metered_coins: self.metered_coins,
            ethernet_faults: self.ethernet_faults,
            profile: pico.profile().map(|it| Profile::new(&it, time.div_duration_f64(self.tick))),
        }
    }
}

/// The low bits of the last frame whose input a steady datagram carries; see docs/protocol.md.
fn head(frame: &[u8]) -> Option<u8> {
    let Some(TransportSlice::Udp(udp)) = SlicedPacket::from_ethernet(frame).ok()?.transport else {
        return None;
    };
    let word = u16::from_le_bytes(*udp.payload().first_chunk()?);
    (udp.destination_port() == LanAddress::PORT && word & 1 == 0).then_some((word >> 4) as u8)
}
