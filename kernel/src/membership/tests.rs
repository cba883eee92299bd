//! The agreement alone, with no bytes, clock or game.

use super::*;
use crate::math::Rng;
use crate::pace::{MILLISECOND, Moment};

const CONFIRMED: Frame = Frame::new(100);
const FOUR: CabinetSet = CabinetSet::from_bits(0b1111);

/// One of the first four of six cabinets, doing what the node does with each message.
struct Member {
    settings: Settings<'static>,
    membership: Membership,
    /// How far it has each cabinet's input.
    have: [Frame; 4],
    /// What ended the first epoch.
    first_decision: Option<Proposal>,
}

#[derive(Clone, Copy)]
struct Said {
    from: Cabinet,
    epoch: u32,
    proposal: Proposal,
    decided: bool,
}

fn join(number: u8) -> Join {
    Join { applicant: Applicant { cabinet: Cabinet::new(number), ticket: 1 }, frame: CONFIRMED }
}

impl Member {
    fn new(number: u8, have: [Frame; 4]) -> Self {
        let settings = Settings::sample(number, 6, 1);
        let membership = Membership::new(Salt(1), Roster::new(FOUR, CONFIRMED, &settings));
        Self { settings, membership, have, first_decision: None }
    }

    fn exclude(&mut self, cabinets: CabinetSet) {
        let leaving = cabinets & self.membership.roster().active() & FOUR;
        leaving.iter().for_each(|other| self.membership.exclude(other, self.have[other.index()]));
        if !leaving.is_empty() {
            self.membership.decide_if_alone(&self.settings);
        }
    }

    fn propose(&mut self, join: Join) {
        let fresh = CONFIRMED + 8 + u32::from(self.settings.cabinet.number());
        self.membership.propose_join(join, CONFIRMED, fresh, &self.settings);
    }

    /// Its word on the first epoch.
    fn say(&mut self) -> Said {
        let decision = self.membership.last_decision().map(|(_, proposal)| proposal);
        self.first_decision = self.first_decision.or(decision);
        let proposal = self.first_decision.unwrap_or(self.membership.proposal());
        Said { from: self.settings.cabinet, epoch: 1, proposal, decided: decision.is_some() }
    }

    fn hear(&mut self, Said { from, epoch, proposal, decided }: Said) {
        if self.say().decided || !self.membership.roster().active().contains(from) {
            return;
        }
        if decided {
            // One that was dropped is told so by a farewell, and never by a decision.
            if !proposal.excluded.contains(self.settings.cabinet) {
                self.membership.adopt(&proposal, CONFIRMED, &self.settings).unwrap();
            }
        } else if proposal.excluded.contains(self.settings.cabinet) {
            self.exclude(FOUR - proposal.excluded);
        } else {
            let relevance = self.membership.relevance(from, epoch, &proposal, CONFIRMED);
            assert_eq!(relevance, Ok(Relevance::Present));
            self.exclude(proposal.excluded);
            proposal.join.into_iter().for_each(|join| self.propose(join));
            // What a relay would bring.
            for other in proposal.excluded.iter() {
                if proposal.end(other).is_after(self.membership.roster().end(other)) {
                    self.membership.exclude(other, proposal.end(other));
                }
            }
            if self.membership.count(from, &proposal) {
                self.membership.decide_if_agreed(&self.settings);
            }
        }
    }
}

/// Four members give up on each other and sponsor applicants at random, while their reports are
/// lost, repeated and reordered. Returns what each decided.
fn quarrel(rng: &mut Rng) -> [Option<Proposal>; 4] {
    let mut below = |bound: u32| (rng.next_u32() % bound) as usize;
    let mut members =
        [0, 1, 2, 3].map(|n| Member::new(n, [(); 4].map(|()| CONFIRMED + below(4) as u32)));
    let mut in_flight = [None; 8];
    for _ in 0..300 {
        let member = &mut members[below(4)];
        match below(100) {
            _ if member.say().decided => in_flight[below(8)] = Some(member.say()),
            0..2 => member.exclude(CabinetSet::of(Cabinet::new(below(4) as u8))),
            2..6 => member.propose(join(4 + below(2) as u8)),
            6..40 => in_flight[below(8)] = Some(member.say()),
            _ => in_flight[below(8)].into_iter().for_each(|said| member.hear(said)),
        }
    }
    members.map(|mut member| member.say().decided.then_some(member.first_decision?))
}

#[test]
fn those_who_go_on_together_decide_the_same() {
    let (mut rng, mut drops, mut joins) = (Rng::new(1), 0, 0);
    for round in 0..2000 {
        let decisions = quarrel(&mut rng);
        let decided =
            || FOUR.iter().filter_map(|member| Some((member, decisions[member.index()]?)));
        for ((a, ours), (b, theirs)) in decided().flat_map(|a| decided().map(move |b| (a, b))) {
            if a < b && !ours.excluded.contains(b) && !theirs.excluded.contains(a) {
                assert_eq!(ours, theirs, "round {round}");
                *(if ours.join.is_some() { &mut joins } else { &mut drops }) += 1;
            }
        }
    }
    assert!(drops > 500 && joins > 500, "{drops} drops and {joins} joins");
}

#[test]
fn a_reported_join_holds_back_its_frame_even_once_it_is_cancelled() {
    let (mut member, far) = (Member::new(0, [CONFIRMED + 50; 4]), CONFIRMED + 99);
    assert_eq!(member.membership.cap(far), far);
    member.propose(join(4));
    member.exclude(CabinetSet::of(Cabinet::new(3)));
    assert_eq!(
        (member.membership.proposal().join, member.membership.cap(far)),
        (None, CONFIRMED + 7)
    );
}

#[test]
fn a_decision_that_was_never_reported_here_is_refused() {
    let (mut member, mut other) =
        (Member::new(0, [CONFIRMED; 4]), Member::new(1, [CONFIRMED + 1; 4]));
    for it in [&mut member, &mut other] {
        it.exclude(CabinetSet::of(Cabinet::new(3)));
    }
    let adopted =
        member.membership.adopt(&other.membership.proposal(), CONFIRMED, &member.settings);
    assert_eq!(adopted, Err(Impossible));
}

#[test]
fn one_of_a_pair_decides_alone_and_stops_after_the_last_input_of_the_other() {
    let (settings, other, end) = (Settings::sample(0, 2, 2), Cabinet::new(1), CONFIRMED + 3);
    let mut membership =
        Membership::new(Salt(1), Roster::new(settings.seated, CONFIRMED, &settings));
    membership.exclude(other, end);
    assert_eq!(membership.decide_if_alone(&settings), Some(CabinetSet::of(other)));
    let seats =
        [end, end + 1].map(|frame| membership.roster().seats_at(frame, &settings.layout).bits());
    assert_eq!((seats, membership.roster().stop()), ([0b11, 0b01], Some(end)));
    assert!(membership.retire_changes(CONFIRMED, end) && membership.roster().is_changing());
    assert!(!membership.retire_changes(end, end) && !membership.roster().is_changing());
}

/// Whom cabinet 1 of three excludes when `silent` has not been heard for the timeout.
fn culprits(silent: u8, witness_hears_it: bool) -> u16 {
    let (settings, silent, witness) =
        (Settings::sample(1, 3, 1), Cabinet::new(silent), Cabinet::new(2 - silent));
    let (active, now) = (CabinetSet::from_bits(0b101), Moment::ZERO.plus(2000 * MILLISECOND));
    let (mut watch, none) = (Watch::new(active, Moment::ZERO), CabinetSet::EMPTY);
    let said =
        Complaints { silent: none.with_if(silent, !witness_hears_it), deaf: none, awaited: none };
    let report = watch.note_report(witness, (said, LastReport::NONE), settings.cabinet, now);
    let (mut silences, timeouts) =
        (watch.begin_review(active), &mut Timeouts::of(settings.timeout));
    assert_eq!(watch.review(witness, (now, report), &mut silences, now, timeouts), None);
    let event =
        watch.review(silent, (Moment::ZERO, LastReport::NONE), &mut silences, now, timeouts);
    assert_eq!(event, Some(crate::Event::Interrupted { cabinet: silent }));
    let roster = Roster::new(settings.seated, CONFIRMED, &settings);
    watch.silent_culprits((settings.cabinet, &roster), silences, |_| report, now, timeouts).bits()
}

#[test]
fn a_dead_member_goes_but_of_two_with_a_broken_link_the_higher_number_does() {
    assert_eq!([culprits(0, false), culprits(2, false)], [0b001, 0b100]);
    assert_eq!([culprits(0, true), culprits(2, true)], [0b101, 0b100]);
}

#[test]
fn a_witness_that_has_only_just_heard_the_silent_one_gets_time_to_miss_it_again() {
    let (settings, silent, witness) = (Settings::sample(1, 3, 1), Cabinet::new(0), Cabinet::new(2));
    let (active, none) = (CabinetSet::from_bits(0b101), CabinetSet::EMPTY);
    let roster = Roster::new(settings.seated, CONFIRMED, &settings);
    let (mut watch, mut report) = (Watch::new(active, Moment::ZERO), LastReport::NONE);
    let timeouts = &mut Timeouts::of(settings.timeout);
    let steps = [(1000, true), (1800, false), (2000, false), (2800, false)];
    let culprits = steps.map(|(millis, misses_it)| {
        let now = Moment::ZERO.plus(millis * MILLISECOND);
        let said =
            Complaints { silent: none.with_if(silent, misses_it), deaf: none, awaited: none };
        report = watch.note_report(witness, (said, report), settings.cabinet, now);
        let mut silences = watch.begin_review(active);
        watch.review(silent, (Moment::ZERO, LastReport::NONE), &mut silences, now, timeouts);
        let own = (settings.cabinet, &roster);
        watch.silent_culprits(own, silences, |_| report, now, timeouts).bits()
    });
    assert_eq!(culprits, [0, 0, 0, 0b101]);
}
