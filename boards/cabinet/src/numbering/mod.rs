//! How boards number themselves, and agree on how many play. `docs/network.md` has the protocol.
//!
//! A board with anything to find out calls the roll of its group, and every board answers with its
//! claim. Only answers to a board's own recent calls move it, so a recorded one is of no use later.
//! This part has no clock, socket or flash. It ends by naming the settings to restart with.

mod roster;
#[cfg(test)]
mod tests;
mod wire;

use crate::service::{Envelope, Question};
use crate::settings::NumberSource;
use crate::{SERVICE_PORT, Settings};
use core::net::{IpAddr, SocketAddr};
use core::time::Duration;
use roster::{Entry, KnownRow, Roster};
use siphasher::sip::SipHasher24;
use tickstep::{CabinetSet, Instant};
use tickstep_hal::LanAddress;
use wire::{Buffer, Claim, Message, Row, Standing};

/// Between calls while a board is making up its mind, and otherwise. Each is up to a quarter less.
const HURRIED: Duration = Duration::from_millis(200);
const LEISURELY: Duration = Duration::from_secs(2);
/// Calls before a board plays under the number that it has, and before it changes anything.
const CALLS_TO_CHECK: u8 = 3;
const CALLS_TO_CHANGE: u8 = 8;
/// Answers to so many of the last calls count.
const FRESH_CALLS: u32 = 4;
/// A spectator takes a place that has been free for this long. Its owner may just be restarting.
const VACANCY: Duration = Duration::from_secs(30);

/// Takes a datagram for the service port to send.
pub type Send<'a> = &'a mut dyn FnMut(SocketAddr, &[u8]);

/// What the rest of the cabinet is doing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Situation {
    /// Its network port has a link.
    pub linked: bool,
    /// People are in the middle of a game.
    pub playing: bool,
    /// An operator is changing settings.
    pub attended: bool,
    /// Those that refuse to play because their seats differ.
    pub refusing: CabinetSet,
}

/// Why a cabinet keeps out of matches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holdup {
    /// It is calling the roll.
    Asking,
    /// All eight numbers are taken.
    NoFreeNumber,
}

/// One board's part in the roll calls, for one boot.
pub struct Numbering {
    settings: Settings,
    address: LanAddress,
    /// Random. It tells boards with one number apart, and breaks ties.
    ticket: u64,
    standing: Standing,
    /// Since it booted, it has found its number to be its own.
    was_sure: bool,
    /// It has named new settings, and answers with those until it restarts.
    is_moving: bool,
    roster: Roster,
    /// That of the last call. It is even, and the next odd one is for asking release 0.1.0 again.
    id: u32,
    call_at: Instant,
    /// While there is one, a decision follows after so many more calls.
    calls_to_go: Option<u8>,
    vacant_since: Option<Instant>,
    /// The highest number of a player that it has heard of.
    last_player: u8,
}

impl Numbering {
    /// `entropy` must differ between boards and between boots.
    pub fn new(settings: Settings, entropy: u64) -> Self {
        let ticket = mix(entropy, 0);
        let standing = match settings.number_source {
            NumberSource::Operator => Standing::Set,
            NumberSource::Chosen => Standing::Checking,
            NumberSource::Unchosen => Standing::Seeking,
        };
        let mut numbering = Self {
            settings,
            address: settings.address(entropy),
            ticket,
            standing,
            was_sure: true,
            is_moving: false,
            roster: Roster::default(),
            id: mix(entropy, 1) as u32 & !1,
            call_at: Instant::default(),
            calls_to_go: None,
            vacant_since: None,
            last_player: settings.number,
        };
        if numbering.has_questions() {
            numbering.was_sure = false;
            numbering.begin_anew();
        }
        numbering
    }

    /// While there is one, the cabinet must not be heard under the number in its settings.
    pub fn holdup(&self) -> Option<Holdup> {
        let is_full = || self.roster.free_numbers().next().is_none();
        match self.standing {
            _ if self.was_sure => None,
            Standing::Seeking if is_full() => Some(Holdup::NoFreeNumber),
            _ => Some(Holdup::Asking),
        }
    }

    /// How many cabinets should be there. The factory's row is only room, so it misses nobody
    /// beyond the last that it has heard.
    pub fn expected_cabinets(&self) -> u8 {
        let is_room =
            self.settings.follows_row && self.row() == row_of(&Settings::self_numbering());
        if is_room { self.settings.cabinets.min(self.last_player + 1) } else { self.row().cabinets }
    }

    /// Whether [`poll`](Self::poll) has anything to do.
    #[inline]
    pub fn is_due(&self, now: Instant) -> bool {
        now >= self.call_at && self.has_questions() && !self.is_moving
    }

    /// Calls the roll when that is due. Once, it may return settings to save and restart with.
    #[cold]
    pub fn poll(&mut self, situation: Situation, now: Instant, send: Send<'_>) -> Option<Settings> {
        if !self.is_due(now) {
            return None;
        }
        self.standing = match self.standing {
            Standing::Seeking | Standing::Set => self.standing,
            _ if situation.playing => Standing::Playing,
            _ if self.was_sure => Standing::Holding,
            _ => Standing::Checking,
        };
        if !situation.linked {
            // Calls that nobody can hear prove nothing.
            self.begin_anew();
            self.call_at = now + HURRIED / 4;
            return None;
        }
        self.roster.forget_silent(now);
        if self.calls_to_go.is_none_or(|calls| calls == 0)
            && let Some(settings) = self.review(situation, now)
        {
            (self.settings, self.is_moving) = (settings, true);
            return Some(settings);
        }
        self.call(now, send);
        None
    }

    /// Returns whether the datagram was part of a roll call. If not, it is for the service desk.
    #[cold]
    pub fn hear(
        &mut self,
        datagram: &[u8],
        from: SocketAddr,
        now: Instant,
        send: Send<'_>,
    ) -> bool {
        let Some(message) = Message::read(datagram, from.ip(), self.settings.key) else {
            return false;
        };
        let is_ours = |id: u32, group| {
            self.has_questions()
                && group == self.settings.group
                && self.id.wrapping_sub(id & !1) < 2 * FRESH_CALLS
        };
        match message {
            Message::Call { id, has_key } => {
                self.answer(id, has_key, from, datagram.len(), send);
                if has_key {
                    self.suspect(from.ip(), now);
                }
            }
            Message::Claim { id, ticket, claim } if is_ours(id, claim.group) => {
                let Claim { standing, number, row, row_is_set, .. } = claim;
                let row = if row_is_set { KnownRow::Set(row) } else { KnownRow::Followed(row) };
                self.note(Entry { ticket, standing, number, row, heard_at: now });
            }
            Message::Old { id, group, number, cabinets } if is_ours(id, group) => {
                self.note(Entry::old(number, cabinets, now));
            }
            Message::Challenge(Envelope { id, token })
                if id % 2 == 0 && is_ours(id, self.settings.group) =>
            {
                let (again, key) = (Envelope { id: id + 1, token }, self.settings.key);
                send(from, wire::seal(again, &Question::Status, key, &mut Buffer::default()));
                // No MAC covers the sender's address, so it only keeps that number from being chosen.
                if let Some((_, number)) = wire::place(from.ip()) {
                    self.roster.note(Entry::old(number, None, now));
                }
                self.suspect(from.ip(), now);
            }
            _ => {}
        }
        true
    }

    fn has_questions(&self) -> bool {
        self.settings.number_source != NumberSource::Operator || self.settings.follows_row
    }

    fn row(&self) -> Row {
        row_of(&self.settings)
    }

    fn everyone(&self) -> SocketAddr {
        (self.address.broadcast(), SERVICE_PORT).into()
    }

    fn begin_anew(&mut self) {
        let seeks = self.standing == Standing::Seeking;
        self.calls_to_go = Some(if seeks { CALLS_TO_CHANGE } else { CALLS_TO_CHECK });
        self.vacant_since = None;
    }

    /// Calls again soon if `other` is its own address.
    fn suspect(&mut self, other: IpAddr, now: Instant) {
        if other == self.address.ip() {
            self.call_at = self.call_at.min(now + HURRIED);
        }
    }

    fn give_number_up(&mut self) {
        self.standing = Standing::Seeking;
        self.begin_anew();
    }

    fn call(&mut self, now: Instant, send: Send<'_>) {
        self.id = self.id.wrapping_add(2);
        send(self.everyone(), wire::call(self.id, self.settings.key, &mut Buffer::default()));
        let pause = if self.calls_to_go.is_some() { HURRIED } else { LEISURELY };
        self.calls_to_go = self.calls_to_go.map(|calls| calls.saturating_sub(1));
        // Boards that share an address get their answers only if they call at different times.
        self.call_at = now + pause / 256 * (193 + mix(self.ticket, self.id) as u32 % 64);
    }

    fn answer(&self, id: u32, has_key: bool, caller: SocketAddr, room: usize, send: Send<'_>) {
        let Settings { group, number, key, follows_row, .. } = self.settings;
        // It will not move for a caller with another key, and one without a key can still believe it.
        let unmoved = !has_key && self.standing != Standing::Seeking;
        let standing = if unmoved { Standing::Set } else { self.standing };
        let claim = Claim { group, standing, number, row: self.row(), row_is_set: !follows_row };
        let (envelope, mut buffer) = (Envelope { id, token: self.ticket }, Buffer::default());
        let datagram = wire::seal(envelope, &claim, key.filter(|_| has_key), &mut buffer);
        if datagram.len() <= room {
            // A switch cannot tell two boards with one address apart.
            send(if caller.ip() == self.address.ip() { self.everyone() } else { caller }, datagram);
        }
    }

    fn note(&mut self, entry: Entry) {
        if entry.ticket == self.ticket || self.is_moving {
            return;
        }
        self.roster.note(entry);
        if entry.standing == Standing::Seeking {
            return;
        }
        if entry.number < self.settings.cabinets {
            self.last_player = self.last_player.max(entry.number);
        }
        if entry.number == self.settings.number
            && !matches!(self.standing, Standing::Seeking | Standing::Set)
            && entry.rank() > (self.standing, self.ticket)
        {
            self.give_number_up();
            self.call_at = entry.heard_at;
        }
    }

    /// Draws the conclusions from what it has heard. Only a run of hurried calls changes anything.
    fn review(&mut self, situation: Situation, now: Instant) -> Option<Settings> {
        let has_asked = self.calls_to_go.take().is_some();
        let mut next = self.settings;
        if next.follows_row {
            Row { cabinets: next.cabinets, seats: next.seats } =
                self.roster.row_to_follow(self.row(), situation.refusing);
        }
        // To restart would end a game, or lose what the operator has typed.
        let is_free = !(situation.playing || situation.attended);
        if self.standing == Standing::Seeking {
            // One that is still at the address of a number that it has lost cannot wait.
            if !is_free && next.number_source == NumberSource::Unchosen {
                return None;
            } else if !has_asked {
                self.calls_to_go = self.choose(next.cabinets).map(|_| CALLS_TO_CHANGE);
                return None;
            }
            (next.number, next.number_source) = match self.choose(next.cabinets) {
                Some(number) => (number, NumberSource::Chosen),
                None if next.number_source == NumberSource::Unchosen => {
                    // It keeps up its pace behind others, to hear what they take before they restart.
                    self.calls_to_go = self.roster.free_numbers().next().map(|_| 1);
                    return None;
                }
                None => (0, NumberSource::Unchosen),
            };
            if next.number_source == NumberSource::Chosen {
                self.standing = Standing::Checking;
            }
            if next != self.settings {
                return Some(next);
            }
        } else if self.has_vacancy(next.cabinets, now) && is_free {
            self.give_number_up();
            return None;
        } else if next != self.settings && is_free {
            self.calls_to_go = (!has_asked).then_some(CALLS_TO_CHANGE);
            return has_asked.then_some(next);
        }
        self.standing = self.standing.max(Standing::Holding);
        self.was_sure = true;
        None
    }

    /// Seekers take the free numbers in the order of their tickets, so those who hear each other
    /// choose apart.
    fn choose(&self, cabinets: u8) -> Option<u8> {
        let lowest = self.roster.free_numbers().next()?;
        let number = self.roster.free_numbers().nth(self.roster.seekers_before(self.ticket))?;
        // One of those before it may be gone, so it waits to see the last place taken.
        let can_wait = self.settings.number_source == NumberSource::Unchosen;
        (!(can_wait && lowest < cabinets && number >= cabinets)).then_some(number)
    }

    /// Whether it would spectate in a row of so many `cabinets`, and should play instead.
    fn has_vacancy(&mut self, cabinets: u8, now: Instant) -> bool {
        let is_vacant = self.standing != Standing::Set
            && self.settings.number >= cabinets
            && self.roster.free_numbers().next().is_some_and(|number| number < cabinets);
        self.vacant_since = is_vacant.then(|| self.vacant_since.unwrap_or(now));
        let restarts_anyway = cabinets != self.settings.cabinets;
        self.vacant_since.is_some_and(|since| restarts_anyway || now >= since + VACANCY)
    }
}

fn row_of(settings: &Settings) -> Row {
    Row { cabinets: settings.cabinets, seats: settings.seats }
}

fn mix(secret: u64, count: u32) -> u64 {
    SipHasher24::new_with_keys(secret, count.into()).hash(&[])
}
