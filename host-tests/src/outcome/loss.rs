//! Finds a match that ended though a cabinet held it which kept its power, was not told to give it
//! up, and did not rightly yield to another. It goes by what the cabinets pressed and loaded, and
//! not by their own account of seniority.

use std::time::Duration;
use tickstep::{Cabinet, CabinetSet, Frame, TickRate};

/// A match whose players have not moved for this long is idle.
const LULL: Duration = Duration::from_secs(30);
/// Matches that are closer than this, in age or to the end of the lull, may yield either way.
const DOUBT: Duration = Duration::from_secs(3);

/// What one cabinet did from one load of its state to the next.
pub(super) struct Tenure {
    pub cabinet: Cabinet,
    /// The index of the tenure with which its match began.
    pub founding: usize,
    pub began: Duration,
    /// The frame that it loaded, and the last that it confirmed.
    pub frames: (Frame, Frame),
    /// When its input changed.
    pub moves: Vec<Duration>,
    /// It lost its power, or was told to give the match up.
    pub released: bool,
}

/// Whether any match was lost. `players` are the cabinets with seats.
pub(super) fn is_any_lost(tenures: &[Tenure], players: CabinetSet, rate: TickRate) -> bool {
    let next = |index: usize| {
        tenures[index + 1..].iter().find(|later| later.cabinet == tenures[index].cabinet)
    };
    let kept = || {
        let all = tenures.iter().enumerate();
        all.filter(|(_, tenure)| players.contains(tenure.cabinet) && !tenure.released)
    };
    kept().any(|(index, tenure)| {
        let Some(left_at) = next(index).filter(|new| is_wrong(tenures, tenure, new, rate)) else {
            return false;
        };
        // Others may hold it to the end, or rightly give it up later.
        !kept().any(|(index, other)| {
            let rightly_yields = |new: &Tenure| {
                new.founding != other.founding
                    && new.began >= left_at.began
                    && !is_wrong(tenures, other, new, rate)
            };
            other.founding == tenure.founding && next(index).is_none_or(rightly_yields)
        })
    })
}

/// Whether a cabinet should not have given up its `old` match for the `new`.
fn is_wrong(tenures: &[Tenure], old: &Tenure, new: &Tenure, rate: TickRate) -> bool {
    let (old_founding, new_founding) = (&tenures[old.founding], &tenures[new.founding]);
    let was_played = |founding: usize, within: Duration| {
        let moves = tenures.iter().filter(|it| it.founding == founding).flat_map(|it| &it.moves);
        moves.filter_map(|&at| new.began.checked_sub(at)).any(|ago| ago < within)
    };
    let (frames, seconds) = rate.ratio();
    let played = |last: Frame, founding: &Tenure| {
        Duration::from_secs(seconds.into()) * last.since(founding.frames.0) as u32 / frames
    };
    // A match is as old as it has been kept up. That is at least its frames, and at most its time.
    let old_length = played(old.frames.1, old_founding);
    let older = old_length > new.began.saturating_sub(new_founding.began) + DOUBT;
    match (was_played(old.founding, LULL - DOUBT), was_played(new.founding, LULL + DOUBT)) {
        _ if old.founding == new.founding => false,
        (true, true) => older,
        (true, false) => old_length > DOUBT,
        (false, played) => older && !played,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A cabinet, its match's founding, and the seconds from and to which it played without a break.
    fn tenure(cabinet: u8, founding: usize, founded: u32, (from, to): (u32, u32)) -> Tenure {
        let time = |seconds: u32| Duration::from_secs(seconds.into());
        let frame = |seconds| Frame::new(60 * (seconds - founded));
        Tenure {
            cabinet: Cabinet::new(cabinet),
            founding,
            began: time(from),
            frames: (frame(from), frame(to)),
            moves: (from..to).map(time).collect(),
            released: false,
        }
    }

    fn is_lost(tenures: &[Tenure]) -> bool {
        is_any_lost(tenures, CabinetSet::from_bits(0b111), TickRate::hz(60))
    }

    #[test]
    fn a_match_is_lost_when_its_last_holder_takes_a_younger_one_unasked() {
        let story =
            || [tenure(0, 0, 0, (0, 60)), tenure(1, 1, 50, (50, 70)), tenure(0, 1, 50, (60, 70))];
        assert!(is_lost(&story()));
        let (mut told, mut idle) = (story(), story());
        told[0].released = true;
        idle[0].moves.truncate(20);
        assert!(!is_lost(&told) && !is_lost(&idle));
        let held_elsewhere = story().into_iter().chain([tenure(2, 0, 0, (60, 70))]);
        assert!(!is_lost(&held_elsewhere.collect::<Vec<_>>()));
    }

    #[test]
    fn the_younger_match_rightly_yields_unless_the_older_is_idle() {
        let mut story =
            [tenure(0, 0, 0, (0, 70)), tenure(1, 1, 50, (50, 60)), tenure(1, 0, 0, (60, 70))];
        assert!(!is_lost(&story));
        story[0].moves.truncate(10);
        story[2].moves.clear();
        assert!(is_lost(&story));
    }
}
