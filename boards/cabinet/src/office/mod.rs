//! The cabinet's business: money, the meter, audits, high scores and the game's settings.

mod meter;
mod statement;
mod steward;
mod till;

pub use statement::Statement;

use crate::Settings;
use crate::books::{Audits, Books, Stopwatch, count};
use crate::vault::Vault;
use embedded_storage::nor_flash::NorFlash;
use meter::Meter;
use steward::Steward;
use tickstep::message::Outbox;
use tickstep::{
    Cabinet, Confirmed, Event, Frame, Game, GameSettings, Instant, Loaded, Prompt, Seat, SeatSet,
};
use tickstep_hal::{Controls, Credit, HighScores, Playable};
use till::Till;

pub(crate) struct Office {
    books: Books,
    /// As they were last given to the vault.
    kept: Books,
    tills: [Till; 2],
    meter: Meter,
    stopwatch: Stopwatch,
    steward: Steward,
    seats: SeatSet,
    seats_each: u8,
    own_settings: GameSettings,
    /// With the first seat of their cabinet.
    match_settings: Option<(GameSettings, Seat)>,
    price: u8,
}

impl Office {
    pub fn open<G: Game>(kept: Books, settings: &Settings, seats: SeatSet) -> Self {
        let mut books = kept;
        books.reopen::<G>(settings.seats, settings.keep_credits);
        Self {
            books,
            // A cabinet that has counted nothing yet writes nothing.
            kept: if kept == Books::default() { books } else { kept },
            tills: Default::default(),
            meter: Meter::default(),
            stopwatch: Stopwatch::default(),
            steward: Steward::default(),
            seats,
            seats_each: settings.seats,
            own_settings: settings.game,
            match_settings: None,
            price: 1,
        }
    }

    /// With one seat, both slots credit it.
    pub fn take_coin(&mut self, slot: usize) {
        self.books.purses[if self.seats_each > 1 { slot } else { 0 }].put(Credit::Coin, 1);
        count(&mut self.books.audits.coins, 1);
    }

    pub fn give_service_credit(&mut self) {
        self.books.purses[0].put(Credit::Service, self.price.into());
        count(&mut self.books.audits.service_credits, 1);
        count(&mut self.books.audits.service_coins, self.price.into());
    }

    pub fn has_credit(&self) -> bool {
        self.books.purses.iter().any(|purse| purse.held() >= self.price.into())
    }

    pub fn scores(&self) -> &HighScores {
        &self.books.scores
    }

    pub fn statement(&self) -> Statement {
        let Books { purses, mut audits, scores, .. } = self.books;
        count(&mut audits.seconds_played, self.stopwatch.seconds());
        let owner = |seat: Seat| Cabinet::new(seat.number() / self.seats_each);
        let settings = self.match_settings.map(|(values, seat)| (values, owner(seat)));
        Statement { held: purses.map(|purse| purse.held()), audits, scores, settings }
    }

    pub fn clear_audits(&mut self) {
        (self.books.audits, self.stopwatch) = (Audits::default(), Stopwatch::default());
    }

    /// The other cabinets follow when they share a match with this one.
    pub fn clear_scores(&mut self) {
        self.books.scores.clear();
    }

    /// Writes what has changed, and returns false if that fails. With `everything`, as before a
    /// restart, the time played counts as a change.
    pub fn keep(
        &mut self,
        vault: &mut Vault<impl NorFlash>,
        now: Instant,
        everything: bool,
    ) -> bool {
        self.meter.arm(&mut self.books.unmetered);
        if self.books == self.kept && !self.stopwatch.is_due(now) && !everything {
            return true;
        }
        self.stopwatch.post(&mut self.books.audits);
        core::mem::replace(&mut self.kept, self.books) == self.books || vault.keep(&self.books)
    }

    /// The meter's new state, if it changes now.
    pub fn work_meter(&mut self, now: Instant) -> Option<bool> {
        self.meter.work(now)
    }

    pub fn meter_rests(&self) -> bool {
        self.meter.rests()
    }
}

/// What the session's frontend passes on.
impl Office {
    /// `controls` with the coin that is due, if any.
    pub fn serve<G: Playable>(&mut self, prompt: &Prompt<'_, G>, controls: Controls) -> Controls {
        let index = usize::from(self.seats.first() != Some(prompt.seat));
        self.price = prompt.state.price().max(1);
        self.tills[index].serve(prompt, controls, (&self.books, index))
    }

    pub fn outbox(&mut self) -> &mut Outbox {
        &mut self.steward.outbox
    }

    /// The input of one of this cabinet's seats has changed.
    pub fn note_move(&mut self, now: Instant) {
        if self.stopwatch.note_move(now) && self.tills[0].mirrors_nothing() {
            count(&mut self.books.audits.plays, 1);
        }
    }

    pub fn confirmed<G: Playable>(&mut self, confirmed: &Confirmed<'_, G>) {
        for (index, (till, seat)) in self.tills.iter_mut().zip(self.seats.iter()).enumerate() {
            till.confirmed(confirmed, seat, (&mut self.books, index));
        }
        if let Some(house) = confirmed.state.and_then(G::house) {
            self.match_settings = Some(house.settings());
            let seats = (self.seats.first(), confirmed.inputs.seats());
            let own = (self.own_settings, &mut self.books.scores);
            self.steward.visit((confirmed.frame, house), seats, own);
        }
    }

    /// Every cabinet hears of a confirmed effect, but only the one that it concerns counts it.
    pub fn note_effect<G: Playable>(&mut self, frame: Frame, effect: G::Effect) {
        if G::is_coin(effect) && self.tills.iter_mut().any(Till::claim) {
            self.books.unmetered = self.books.unmetered.saturating_add(1);
        }
        if let Some((payer, coins)) = G::payment(effect)
            && let Some(index) = self.seats.iter().position(|seat| seat == payer)
        {
            self.tills[index].paid(frame, coins, (&mut self.books, index));
        }
    }

    pub fn note_event(&mut self, event: Event) {
        match event {
            Event::Dropped { .. } => count(&mut self.books.audits.drops, 1),
            Event::Desync(_) => {
                count(&mut self.books.audits.desyncs, 1);
                self.steward.forget();
            }
            _ => {}
        }
    }

    pub fn loaded<G: Playable>(&mut self, loaded: &Loaded<'_, G>) {
        self.tills.iter_mut().for_each(Till::reloaded);
        self.steward.forget();
        self.match_settings =
            loaded.start.and_then(|it| Some((it.settings(), it.seats().first()?)));
    }
}
