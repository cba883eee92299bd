//! The loops: one until Start is pressed, and one for a session.

use crate::display::Display;
use crate::picture::Picture;
use crate::player::Player;
use crate::roll::Roll;
use crate::{arena, lobby, sound};
use brawl::Brawl;
use core::time::Duration;
use gba::prelude::*;
use static_cell::ConstStaticCell;
use tickstep::{
    Cabinet, Config, Layout, Line, OnDesync, Session, Status, Storage, Transfer, transfer_bytes,
};
use tickstep_gba::{Cable, Clock, Logged};
use tickstep_hal::{Clock as _, Link};

pub const SEATS: usize = 4;
const LAYOUT: Layout = Layout::uniform(SEATS as u8, 1).unwrap();

/// What a session is lent.
struct Loans {
    line: Line,
    transfer: Transfer<[u8; transfer_bytes::<Brawl>(SEATS)]>,
}

/// In the slow RAM, since the fast one has only 32 KiB.
#[unsafe(link_section = ".ewram.loans")]
static LOANS: ConstStaticCell<Loans> =
    ConstStaticCell::new(Loans { line: Line::new(Cable::MEDIUM), transfer: Transfer::new([0; _]) });

/// A refresh has begun that the loop has not yet seen.
static REFRESHED: GbaCell<bool> = GbaCell::new(false);

#[unsafe(link_section = ".iwram.interrupt")]
extern "C" fn interrupt(causes: IrqBits) {
    Cable::interrupt(causes);
    if causes.vblank() {
        REFRESHED.write(true);
    }
}

fn take_refresh() -> bool {
    let refreshed = REFRESHED.read();
    if refreshed {
        REFRESHED.write(false);
    }
    refreshed
}

/// Until the next interrupt. If one has just been missed, the cable's timer soon brings another.
fn sleep() {
    // SAFETY: this is the BIOS's Halt, which only waits.
    unsafe { core::arch::asm!("swi #0x02", clobber_abi("C")) };
}

pub struct Console {
    cable: Cable,
    clock: Clock,
    display: Display,
    picture: Picture,
}

impl Console {
    pub fn start() -> Self {
        RUST_IRQ_HANDLER.write(Some(interrupt));
        DISPSTAT.write(DisplayStatus::new().with_irq_vblank(true));
        IE.write(IrqBits::VBLANK);
        // First, since a port that is not set up holds the whole cable still.
        let cable = Cable::start();
        IME.write(true);
        sound::start();
        Self { cable, clock: Clock::start(), display: Display::start(), picture: Picture::new() }
    }

    /// Shows the lobby, and returns a nonce: the moment of the press is all the entropy there is.
    pub fn wait_for_start(&mut self) -> u64 {
        let mut turns = 0_u32;
        while !KEYINPUT.read().start() {
            turns = turns.wrapping_add(1);
            if take_refresh() {
                self.display.show(&self.picture);
                lobby::compose(&mut self.picture, &Roll::of(&self.cable), None, self.clock.now());
            }
        }
        u64::from(turns) << 32 | self.clock.now().as_micros() & u64::from(u32::MAX)
    }

    fn config(&self, nonce: u64) -> Config<'static> {
        let cabinet = self.cable.position().unwrap_or(Cabinet::new(0));
        let mut config = Config::new(cabinet, LAYOUT, nonce);
        config.display_locked = true;
        // The most that the history allows: hellos can hold a full cable up for a fifth of a second.
        config.window = 14;
        config.on_desync = OnDesync::Recover;
        if self.cable.others().is_empty() {
            config.countdown = Duration::ZERO;
        }
        config
    }

    pub fn play(&mut self, mut nonce: u64) -> ! {
        let loans = LOANS.take();
        loop {
            self.play_session(loans, nonce);
            nonce += 1;
        }
    }

    /// Plays until the cable gives this console another number.
    fn play_session(&mut self, loans: &mut Loans, nonce: u64) {
        let mut storage = Storage::<Brawl, SEATS>::new();
        let mut session =
            Session::new(&mut storage, &self.config(nonce)).expect("the settings fit");
        session.lend_transfer(&mut loans.transfer).expect("the buffer has the size asked for");
        session.lend_line(&mut loans.line);
        let mut player = Logged::new(Player::default());
        let mut composed = None;
        while self.cable.position().is_none_or(|place| place == session.cabinet()) {
            while !take_refresh() {
                if self.cable.may_receive() || self.clock.now() >= session.deadline() {
                    self.poll(&mut session, &mut player);
                } else {
                    sleep();
                }
            }
            if self.display.show(&self.picture) {
                composed.inspect(|&frame| player.note_picture(frame));
            }
            self.tick(&mut session, &mut player);
            composed = self.compose(&session).then(|| session.frame());
        }
    }

    fn poll(&mut self, session: &mut Session<'_, Brawl>, player: &mut Logged<Player>) {
        tickstep_hal::poll(session, &mut self.cable, self.clock.now(), player);
    }

    fn tick(&mut self, session: &mut Session<'_, Brawl>, player: &mut Logged<Player>) {
        let now = self.clock.now();
        self.cable.keep_queue_short(session.status() == Status::Searching);
        self.poll(session, player);
        session.vblank(self.clock.now(), player);
        // A bout with the sparring partner is not worth finishing while people wait.
        let outranked = session.other_match().is_some_and(|other| other.senior);
        let gives_up = session.status() == Status::Halted && KEYINPUT.read().start();
        if outranked && session.players().len() == 1 || gives_up {
            session.restart(player);
        }
        tickstep_hal::join_senior_match(session, player);
        self.poll(session, player);
        player.note_condition(session, now);
    }

    /// Returns whether the picture is of a match.
    fn compose(&mut self, session: &Session<'_, Brawl>) -> bool {
        let (roll, status) = (Roll::of(&self.cable).with_session(session), session.status());
        let in_match = matches!(status, Status::Playing | Status::Waiting(_) | Status::Paused);
        let game = session.state().filter(|_| in_match);
        match game {
            Some(game) => arena::compose(&mut self.picture, game, session.frame(), &roll),
            None => lobby::compose(&mut self.picture, &roll, Some(status), self.clock.now()),
        }
        game.is_some()
    }
}
