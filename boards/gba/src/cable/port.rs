//! The serial port in multi-player mode, worked from interrupts.
//!
//! Each transfer gives every console one word from each. Only the parent, on the cable's small plug,
//! can start one. It does so without end, as it cannot know when a child has something to say.

use super::framing::{ABSENT, IDLE, is_data};
use super::queue::Queue;
use gba::prelude::*;

pub const CONSOLES: usize = 4;

// The bits of SIOCNT. The settings are multi-player mode at 115,200 baud, with its interrupt.
const SETTINGS: u16 = 0x6003;
const CHILD: u16 = 1 << 2;
const ALL_READY: u16 = 1 << 3;
const POSITION_SHIFT: u16 = 4;
const ERROR: u16 = 1 << 6;
const BUSY: u16 = 1 << 7;

/// Cycles between transfers, in which every console must take its interrupt.
const GAP: u16 = 1536;
/// After so many cycles without a transfer, the cable counts as dead.
const SILENCE: u16 = u16::MAX;
/// A position is believed after so many transfers, since a plug on its way in gives wrong ones.
const SETTLING: u8 = 32;

pub static OUTGOING: Queue = Queue::new();
pub static INCOMING: [Queue; CONSOLES] = [const { Queue::new() }; _];
/// A bit for each other console that answered in the last transfer.
static OTHERS: GbaCell<u8> = GbaCell::new(0);
/// A bit for each whose word was data.
static TALKING: GbaCell<u8> = GbaCell::new(0);
/// A datagram may have ended. It spares the main loop from looking after every word.
pub static NEWS: GbaCell<bool> = GbaCell::new(false);
static POSITION: GbaCell<u8> = GbaCell::new(0);
/// In how many transfers running that was the position, up to `SETTLING`.
static STREAK: GbaCell<u8> = GbaCell::new(0);
/// A transfer has ended since the timer last ran out.
static ALIVE: GbaCell<bool> = GbaCell::new(false);

pub fn start() {
    RCNT.write(0);
    SIOCNT.write(SETTINGS);
    SIOMLT_SEND.write(IDLE);
    set_timer(SILENCE);
    IE.write(IE.read().with_serial(true).with_timer3(true));
}

pub fn others() -> u8 {
    OTHERS.read()
}

pub fn position() -> Option<u8> {
    // The streak restarts with any change, so it is read last.
    let position = POSITION.read();
    (STREAK.read() == SETTLING).then_some(position)
}

#[inline(always)]
pub fn interrupt(causes: IrqBits) {
    if causes.serial() {
        end_transfer();
    } else if causes.timer3() {
        begin_transfer();
    }
}

#[inline(always)]
fn set_timer(cycles: u16) {
    TIMER3_CONTROL.write(TimerControl::new());
    TIMER3_RELOAD.write(cycles.wrapping_neg());
    TIMER3_CONTROL.write(const { TimerControl::new().with_overflow_irq(true).with_enabled(true) });
}

#[inline(always)]
fn begin_transfer() {
    if SIOCNT.read() & (CHILD | ALL_READY | BUSY) == ALL_READY {
        SIOCNT.write(SETTINGS | BUSY);
    }
    set_timer(SILENCE);
    if !ALIVE.read() {
        lose_cable();
        // It would be stale by the time that anybody heard it.
        OUTGOING.clear();
    }
    ALIVE.write(false);
}

#[inline(always)]
fn lose_cable() {
    OTHERS.write(0);
    STREAK.write(0);
}

#[inline(always)]
fn end_transfer() {
    let status = SIOCNT.read();
    let words = [SIOMULTI0.read(), SIOMULTI1.read(), SIOMULTI2.read(), SIOMULTI3.read()];
    SIOMLT_SEND.write(OUTGOING.pop().unwrap_or(IDLE));
    set_timer(if status & CHILD == 0 { GAP } else { SILENCE });
    ALIVE.write(true);
    // Among other causes, a console before this one is off, and so its turn never came.
    if status & ERROR != 0 {
        return lose_cable();
    }
    let own = (status >> POSITION_SHIFT) as u8 & 3;
    let streak = if own == POSITION.read() { STREAK.read() } else { 0 };
    STREAK.write(streak + u8::from(streak < SETTLING));
    POSITION.write(own);
    let mut heard = Heard { answering: 0, talking: 0 };
    heard.note::<0>(&words, own);
    heard.note::<1>(&words, own);
    heard.note::<2>(&words, own);
    heard.note::<3>(&words, own);
    OTHERS.write(heard.answering);
    if TALKING.read() & !heard.talking != 0 {
        NEWS.write(true);
    }
    TALKING.write(heard.talking);
}

/// What the other consoles did in one transfer, with a bit for each.
struct Heard {
    answering: u8,
    talking: u8,
}

impl Heard {
    #[inline(always)]
    fn note<const SENDER: usize>(&mut self, words: &[u16; CONSOLES], own: u8) {
        let word = words[SENDER];
        if word == ABSENT || SENDER == usize::from(own) {
            return;
        }
        self.answering |= 1 << SENDER;
        if word != IDLE {
            INCOMING[SENDER].push(word);
            self.talking |= u8::from(is_data(word)) << SENDER;
        }
    }
}
