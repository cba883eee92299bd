//! Cabinets that only watch.

use crate::games::Mixer;
use crate::*;
use tickstep::{Instant, Session};
use tickstep_host::sim::{Simulation, Watcher};

#[track_caller]
fn assert_keeps_up(cabinets: &[CabinetOutcome], spectator: usize, player: usize) {
    assert_eq!(cabinets[spectator].status, Ending::Spectating);
    let lag = cabinets[player].confirmed_frames - cabinets[spectator].confirmed_frames;
    assert!(lag < 20, "{lag} frames behind");
}

#[test]
fn players_never_stall_for_a_spectator_that_comes_or_goes() {
    let cabinets = play(&format!("--spectators 4 {LINK_C}; 3 off 3; 5 on 5"));
    assert_uneventful(&cabinets[..2]);
    assert_eq!(cabinets[0].stalled_ticks + cabinets[1].stalled_ticks, 0);
    [2, 4, 5].into_iter().for_each(|spectator| assert_keeps_up(&cabinets, spectator, 0));
}

#[test]
fn a_spectator_moves_to_another_donor_when_its_own_dies() {
    for victim in [0, 1] {
        assert_keeps_up(&play(&format!("--spectators 1 {LINK_C}; 3 off {victim}")), 2, 1 - victim);
    }
}

/// The longest step in the frames that cabinet 2 showed.
#[derive(Default)]
struct Leap {
    shown: Option<u32>,
    longest: u32,
}

impl Watcher<Mixer> for Leap {
    fn polled(&mut self, _: Instant, session: &Session<'_, Mixer>) {
        if session.cabinet().number() == 2 && session.state().is_some() {
            let frame = session.frame().number();
            self.longest = self.longest.max(frame - self.shown.replace(frame).unwrap_or(frame));
        }
    }
}

#[test]
fn a_paused_spectator_catches_up_or_takes_a_new_state() {
    // Its donor holds 256 frames, 4.27 s, of which finding it again takes a little.
    for (pause, reloads) in [(3600, false), (4400, true)] {
        let scenario =
            scenario(&format!("--spectators 1 --rtt 20 --seconds 12; 2 freeze 2 {pause}"));
        let mut leap = Leap::default();
        let outcome = Simulation::new(&scenario).unwrap().finish(&mut leap).unwrap();
        assert!(outcome.ok);
        assert_keeps_up(&outcome.cabinets, 2, 0);
        assert_eq!((outcome.cabinets[0].stalled_ticks, leap.longest > 200), (0, reloads));
    }
}

/// Both lives have the same seed, and press differently at the frames that the spectator has queued.
#[test]
fn the_reference_tells_two_lives_with_the_same_nonce_apart() {
    let options = "--seed 13611 --cabinets 1 --spectators 2 --same-nonce --jitter 37 --seconds 14";
    let line = format!("{options}; 5.729 delay 0 9; 5.857 off 0; 5.915 on 0");
    assert_keeps_up(&play_as::<brawl::Brawl>(&line), 1, 0);
}

/// Cabinet 1 presses for frame 9 in two lives, both before the spectator has played that frame.
#[test]
fn the_reference_feeds_a_late_spectator_what_the_players_confirmed() {
    let options = "--seed 27136 --spectators 1 --history 32 --window 7 --delay auto --same-nonce";
    let line =
        format!("{options} --no-line --rtt 300 --timeout 992 --eager; 0.551 leave 1; 0.643 on 1");
    let cabinets = play_as::<brawl::Brawl>(&line);
    assert_eq!(named(&cabinets[2], "started")[0], (2, 9));
    assert!(cabinets[2].matches_reference);
}
