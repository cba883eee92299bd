use super::*;
use crate::pace::Period;
use crate::{SeatSet, TickRate};

const CABINETS: [Cabinet; 4] = [Cabinet::new(0), Cabinet::new(1), Cabinet::new(2), Cabinet::new(3)];
const LAST: u32 = 10;

/// The checksum of a cabinet that goes wrong at frame `bad`.
fn checksum(frame: u32, bad: u32) -> Checksum {
    Checksum::from_bits(if frame >= bad { frame + 1000 * bad } else { frame })
}

/// Calls `test` with the chain of a sound cabinet.
fn with_chain(test: impl FnOnce(&mut Chain<'_>)) {
    let (checksums, seats) = (&mut [Checksum::default(); 16], &mut [SeatSet::EMPTY; 16]);
    let mut chain = Chain::new(checksums, seats, 16);
    (0..=LAST).for_each(|n| chain.end_with(Frame::new(n), SeatSet::EMPTY, checksum(n, u32::MAX)));
    test(&mut chain);
}

/// What cabinet `own` finds when each of the others goes wrong at its frame.
fn audit(chain: &Chain<'_>, own: usize, bad: &[u32]) -> (Audit, [Check; 4], CabinetSet) {
    let (mut audit, mut checks) = (Audit::NEW, [Check::new(Frame::ZERO); 4]);
    let others: CabinetSet = (0..bad.len()).filter(|&n| n != own).map(|n| CABINETS[n]).collect();
    for other in others.iter() {
        let checksums = (1..=LAST).map(|frame| checksum(frame, bad[other.index()]));
        audit.locate(other, &mut checks[other.index()], chain, Frame::ZERO, checksums);
    }
    (audit, checks, others)
}

#[test]
fn the_largest_group_wins_and_then_the_lowest_number() {
    let cases: [(usize, &[u32], u16); 4] = [
        (0, &[99, 4, 99], 0b010),
        (0, &[99, 4, 4], 0b001),
        (2, &[4, 4, 99, 99], 0b1100),
        (1, &[7, 99, 4], 0b100),
    ];
    with_chain(|chain| {
        for (own, bad, odd) in cases {
            let (audit, checks, others) = audit(chain, own, bad);
            let verdict =
                audit.verdict_of_group(CABINETS[own], others, chain, |c| checks[c.index()]);
            assert_eq!(
                verdict,
                Some(Verdict {
                    frame: Frame::new(4),
                    exact: true,
                    odd: CabinetSet::from_bits(odd)
                })
            );
        }
    });
}

#[test]
fn a_pair_finds_what_a_group_of_two_would() {
    with_chain(|chain| {
        for (own, bad) in [(0, [99, 6]), (1, [6, 99]), (0, [99, 99])] {
            let (audit, checks, others) = audit(chain, own, &bad);
            let (own, check) = (CABINETS[own], |cabinet: Cabinet| checks[cabinet.index()]);
            assert_eq!(
                audit.verdict_of_pair(own, check),
                audit.verdict_of_group(own, others, chain, check)
            );
            assert_eq!(audit.verdict_of_pair(own, check).is_some(), bad.contains(&6));
        }
    });
}

#[test]
fn an_early_checksum_is_kept_and_a_leaver_gets_an_inexact_verdict() {
    with_chain(|chain| {
        let (mut audit, mut check, other) = (Audit::NEW, Check::new(Frame::new(3)), CABINETS[1]);
        for frame in [LAST + 1, LAST + 2] {
            audit.compare(other, &mut check, chain, (Frame::new(frame), checksum(frame, 5)));
        }
        assert!(audit.disputed().is_empty());
        chain.end_with(Frame::new(LAST + 1), SeatSet::EMPTY, checksum(LAST + 1, u32::MAX));
        audit.compare_kept(other, &mut check, chain);
        assert_eq!(audit.verdict_on_leavers(CabinetSet::of(CABINETS[2]), |_| check), None);
        let odd = CabinetSet::of(other);
        assert_eq!(
            audit.verdict_on_leavers(odd, |_| check),
            Some(Verdict { frame: Frame::new(4), exact: false, odd })
        );
    });
}

#[test]
fn the_fourth_desync_in_a_row_is_hopeless_unless_a_minute_lay_between() {
    for (gap, hopeless) in [(3600, true), (3700, false)] {
        let (mut record, own) = (Record::CLEAN, CABINETS[1]);
        for count in 1..=4 {
            assert!(!record.is_hopeless());
            let verdict =
                Verdict { frame: Frame::new(count * gap), exact: true, odd: CabinetSet::of(own) };
            record.note(verdict, own, CabinetSet::of(CABINETS[0]), Period::of(TickRate::hz(60)));
        }
        assert_eq!((record.is_hopeless(), record.opponent()), (hopeless, Some(CABINETS[0])));
    }
}
