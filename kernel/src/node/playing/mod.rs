//! The state of a cabinet that plays: the parts that last as long as one match.
//!
//! | file | routes |
//! |---|---|
//! | `steady` | a tick, a frame and the steady datagram |
//! | `broadcast` | the steady datagram of a medium that all hear |
//! | `trouble` | silence, stalls, desyncs and the control messages about them |
//! | `agreement` | what differs between a pair and a group |
//! | `group` | reports, relays and decisions among three or more |
//! | `newcomers` | joining, on both sides |
//! | `lagging` | members that slow the match |
//! | `pausing` | pauses |

mod agreement;
mod broadcast;
mod group;
mod lagging;
mod lineup;
mod newcomers;
mod pausing;
mod steady;
mod trouble;

pub(crate) use agreement::{Agreement, agreement_for};

use super::outbox::Due;
use super::{Core, Exit, Peer};
use crate::audit::{Audit, Check};
use crate::engine::{App, Columns};
use crate::link::{Channel, Company};
use crate::membership::{Lag, Membership, Pause, Roster, Watch};
use crate::pace::{Moment, Sampler};
use crate::salt::Salt;
use crate::stream::RecentCode;
use crate::wire::Reject;
use crate::wire::body::{Later, Writer};
use crate::wire::control::{Founding, topic};
use crate::{Cabinet, CabinetSet, Event, Frame, OtherMatch, Status};

/// Why a control message was not followed through.
pub(crate) enum Break {
    Reject(Reject),
    Exit(Exit),
}

impl From<Reject> for Break {
    fn from(reject: Reject) -> Self {
        Self::Reject(reject)
    }
}

impl From<Exit> for Break {
    fn from(exit: Exit) -> Self {
        Self::Exit(exit)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    Done,
    /// It is due, and has not been tried yet.
    Due,
    /// It is due, and could not run.
    Stalled,
}

/// How far the present tick has come.
#[repr(C)]
struct Turn {
    frame: Progress,
    /// Something is amiss, or may be, so the members are looked at every tick.
    uneasy: bool,
    /// Counts ticks, and wraps.
    count: u8,
    /// That count when the ticks were last taken.
    taken: u8,
    /// When its frame fell due.
    due_at: Moment,
    /// When its frame was last found stalled.
    tried_at: Moment,
}

/// How this cabinet came into the match.
#[derive(Clone, Copy)]
enum Entry {
    /// With the members that it has to tell of the founding until they are heard. Only while the
    /// first epoch and the same links last: over a later link, one might start the match again.
    Founded {
        cofounders: CabinetSet,
    },
    Joined,
}

#[repr(C)]
pub(crate) struct Match {
    turn: Turn,
    sampler: Sampler,
    recent: RecentCode,
    audit: Audit,
    watch: Watch,
    pause: Pause,
    entry: Entry,
    membership: Membership,
    other_match: Option<OtherMatch>,
    /// How far the last cabinet admitted has to follow its donor.
    floor: Frame,
    lag: Lag,
}

impl Match {
    /// Begins at the confirmed frame.
    #[inline]
    pub(super) fn begin(
        core: &mut Core<'_>,
        epoch: Salt,
        roster: Roster,
        cofounders: CabinetSet,
    ) -> Self {
        let (confirmed, now, others) = (core.engine.confirmed(), core.now(), roster.active());
        others.iter().for_each(|other| open_peer(core, other, epoch, (confirmed, confirmed)));
        core.adapt(others, true);
        core.engine.take_moved();
        Self {
            turn: Turn {
                frame: Progress::Done,
                uneasy: true,
                count: 0,
                taken: 0,
                due_at: now,
                tried_at: now,
            },
            sampler: Sampler::new(Columns::of(core.settings.local_seats()), confirmed),
            recent: RecentCode::NONE,
            audit: Audit::NEW,
            watch: Watch::new(others, now),
            pause: Pause::NEVER,
            entry: Entry::Founded { cofounders },
            membership: Membership::new(epoch, roster),
            other_match: None,
            floor: Frame::ZERO,
            lag: Lag::new(now, confirmed),
        }
    }

    /// Takes the live state back to the confirmed frame and says farewell.
    pub(super) fn end(&self, core: &mut Core<'_>, app: &mut dyn App) {
        let (engine, mut lineup) = self.engine_and_lineup(core);
        engine.rewind(app, &mut lineup);
        core.pace.straighten();
        core.farewells.set_deserted(self.roster().active());
        // A follower must not take this cabinet's next match for the one that it chose.
        core.links.unlink(self.roster().active() | core.links.followers());
        core.bid_farewell(self.roster().active());
    }

    pub(super) fn epoch(&self) -> Salt {
        self.membership.epoch()
    }

    #[inline]
    pub(super) fn roster(&self) -> &Roster {
        self.membership.roster()
    }

    /// Those who go on with this cabinet, and itself.
    pub(super) fn side(&self) -> CabinetSet {
        self.roster().staying()
    }

    /// The ticks since the last call.
    pub(super) fn take_ticks(&mut self) -> u8 {
        self.turn.count.wrapping_sub(core::mem::replace(&mut self.turn.taken, self.turn.count))
    }

    /// The members whose datagrams are arriving.
    pub(super) fn heard(&self) -> CabinetSet {
        self.roster().active() - self.watch.silent() - self.watch.unheard()
    }

    pub(super) fn head(&self) -> Frame {
        self.sampler.head()
    }

    /// The members who have begun to send.
    pub(super) fn regulars(&self) -> CabinetSet {
        self.roster().active() - self.watch.unheard()
    }

    pub(super) fn company(&self) -> Company {
        let (active, silent) = (self.roster().active(), self.watch.silent());
        Company { playing: true, active, silent, cofounders: self.cofounders() }
    }

    fn cofounders(&self) -> CabinetSet {
        match self.entry {
            Entry::Founded { cofounders } => cofounders,
            Entry::Joined => CabinetSet::EMPTY,
        }
    }

    /// Notes that the links to these cabinets are no longer those of the founding.
    pub(super) fn note_unlinked(&mut self, cabinets: CabinetSet) {
        if let Entry::Founded { cofounders } = &mut self.entry {
            *cofounders = *cofounders - cabinets;
        }
    }

    pub(super) fn other_match(&self) -> Option<OtherMatch> {
        self.other_match.filter(|other| (other.cabinets & self.roster().members()).is_empty())
    }

    pub(super) fn note_other_match(&mut self, app: &mut dyn App, found: Option<OtherMatch>) {
        let before = core::mem::replace(&mut self.other_match, found);
        if let Some(found) = found
            && before.is_none_or(|before| before.senior != found.senior)
        {
            app.event(Event::MatchFound(found));
        }
    }

    /// Writes the body of a control message and returns its topic, unless it has become needless.
    pub(super) fn write(
        &self,
        core: &Core<'_>,
        due: Due,
        to: Cabinet,
        body: &mut Writer<'_>,
    ) -> Option<u8> {
        match due {
            _ if !self.roster().active().contains(to) => None,
            Due::Founding => {
                let (id, members) = (self.membership.epoch(), self.roster().members());
                let (settings, first_frame) = (core.settings.game, core.settings.first_frame);
                let stamp_echo = Later(Some(core.links.stamp_echo(to, core.now())));
                body.put(&Founding { id, members, settings, first_frame, stamp_echo });
                self.cofounders().contains(to).then_some(topic::FOUNDING)
            }
            Due::Checksums => {
                trouble::write_checksums(core, to, body);
                Some(topic::CHECKSUMS)
            }
            _ => core.agreement.write(self, core, due, to, body),
        }
    }

    pub(super) fn status(&self, core: &Core<'_>) -> Status {
        let (roster, engine, own) = (self.roster(), &core.engine, core.settings.cabinet);
        let lacks_input = self.sampler.head() == engine.current();
        if self.is_paused() {
            Status::Paused
        } else if roster.stop() == Some(engine.confirmed()) {
            Status::Waiting(core.settings.seated - roster.members())
        } else if roster.is_early(own, engine.current()) {
            Status::Joining
        } else if self.owes_frame() && self.watch.is_stalled(lacks_input, core.now()) {
            let awaited = self.awaited(core) | roster.excluded();
            Status::Waiting(if awaited.is_empty() { CabinetSet::of(own) } else { awaited })
        } else {
            Status::Playing
        }
    }
}

/// Begins play with `cabinet` under a salt made from `epoch`. Its inputs are known up to `have`, and
/// it needs this cabinet's after `floor`.
#[inline(never)]
fn open_peer(core: &mut Core<'_>, cabinet: Cabinet, epoch: Salt, (have, floor): (Frame, Frame)) {
    let salt = epoch.with(CabinetSet::of(cabinet).with(core.settings.cabinet).bits().into());
    let columns = Columns::of(core.settings.layout.seats(cabinet));
    let (now, peer) = (core.now(), core.peers.get_mut(cabinet));
    let stream =
        peer.stream.reopened(columns, (have, floor), core.links.legacy().contains(cabinet));
    *peer =
        Peer { stream, check: Check::new(floor), channel: Channel::new(salt, now), ..Peer::BLANK };
    core.farewells.forget(CabinetSet::of(cabinet));
    core.links.note_member(cabinet);
}
