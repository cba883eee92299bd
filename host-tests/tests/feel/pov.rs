//! Rebuilt views against the checksums of what was on show live.

use crate::support::Recorded;
use brawl::Brawl;
use tickstep::{Cabinet, Digest, Frame, Instant, Session};
use tickstep_host::pov::Playback;
use tickstep_host::sim::Watcher;

type Picture = (Frame, Digest);

/// Every picture that each cabinet had after any of its turns, without repeats.
#[derive(Default)]
struct Live {
    pictures: [Vec<Picture>; 4],
    rerun: [u64; 4],
}

impl Watcher<Brawl> for Live {
    fn polled(&mut self, _: Instant, session: &Session<'_, Brawl>) {
        let index = session.cabinet().index();
        let picture = session.state().map(|state| (session.frame(), Digest::of(state)));
        if self.pictures[index].last() != picture.as_ref() {
            self.pictures[index].extend(picture);
        }
        self.rerun[index] = session.stats().resimulated_frames;
    }
}

fn rebuild(recorded: &Recorded, recorder: u8, viewer: u8) -> Vec<Picture> {
    let playback = open(recorded, recorder);
    let moments = playback.moments(Cabinet::new(viewer));
    let mut pictures: Vec<_> = moments.map(|m| (m.view.frame(), Digest::of(&m.shown))).collect();
    pictures.dedup();
    pictures
}

fn open(recorded: &Recorded, recorder: u8) -> Playback<'static, Brawl> {
    Playback::open(&recorded.read(&format!("cabinet-{recorder}.tsr")), &[]).unwrap()
}

/// Only the frames that were still unconfirmed at the end may be missing.
fn assert_exact(options: &str, cabinets: &[u8]) {
    let mut live = Live::default();
    let recorded = Recorded::new(&format!("--seconds 20 --record-view {options}"), &mut live);
    for &cabinet in cabinets {
        let (rebuilt, live) =
            (rebuild(&recorded, cabinet, cabinet), &live.pictures[cabinet as usize]);
        let wrong = rebuilt.iter().zip(live).find(|(rebuilt, live)| rebuilt != live);
        assert_eq!(wrong, None, "cabinet {cabinet} with {options}");
        let missing = live.last().unwrap().0.since(rebuilt.last().unwrap().0);
        assert!(rebuilt.len() > 300 && (0..=8).contains(&missing), "{missing} with {options}");
    }
}

#[test]
fn views_are_exact_on_any_link_and_in_any_mode() {
    for options in [
        "",
        "--rtt 100 --jitter 10 --loss 5",
        "--rtt 200 --jitter 30 --loss 20",
        "--rtt 100 --mode delay --loss 10",
        "--rtt 140 --delay 2 --seats 2 --snapshots 1",
        "--rtt 100 --first-frame 4294967000",
        "--rtt 100 @ 0 display 1 50",
    ] {
        assert_exact(options, &[0, 1]);
    }
}

#[test]
fn views_are_exact_with_grace_and_a_predictor_that_reads_the_state() {
    assert_exact("--cabinets 4 --rtt 150 --jitter 30 --loss 10 --settings 0,0,8,1", &[0, 3]);
}

#[test]
fn views_are_exact_while_cabinets_come_and_go() {
    let link = "--cabinets 3 --rtt 100 --jitter 10 --loss 5";
    assert_exact(&format!("{link} @ 4 off 2 @ 9 on 2 @ 15 leave 2 @ 17 freeze 1 300"), &[0, 1]);
    assert_exact(&format!("{link} @ 6 on 2"), &[0, 1, 2]);
    assert_exact(&format!("{link} --spectators 1"), &[3]);
}

#[test]
fn wrong_guesses_and_their_corrections_come_back() {
    let mut live = Live::default();
    let recorded = Recorded::new("--rtt 120 --jitter 10 --record-view", &mut live);
    let moments: Vec<_> = open(&recorded, 0).moments(Cabinet::new(0)).collect();
    assert!(moments.iter().filter(|moment| moment.shown != moment.confirmed).count() > 100);
    let rerun: u64 = moments.iter().map(|moment| u64::from(moment.corrected)).sum();
    assert!((rerun..rerun + 16).contains(&live.rerun[0]), "{rerun} of {}", live.rerun[0]);
}

#[test]
fn another_cabinets_view_is_a_close_estimate_and_says_so() {
    for options in ["--record-view", "", "--seats 2 --delay 1"] {
        let mut live = Live::default();
        let recorded = Recorded::new(&format!("--rtt 120 {options}"), &mut live);
        let exact = [0, 1].map(|number| open(&recorded, 0).is_exact(Cabinet::new(number)));
        assert_eq!(exact, [options == "--record-view", false]);
        let estimate = rebuild(&recorded, 0, 1);
        let right = estimate.iter().filter(|picture| live.pictures[1].contains(picture)).count();
        assert!(right > 500 && right * 10 > estimate.len() * 9, "{right} with {options}");
    }
}

#[test]
fn a_cut_recording_shows_what_it_has_or_is_refused() {
    let file = Recorded::new("--rtt 100 --loss 5 --record-view", &mut ()).read("cabinet-0.tsr");
    let count =
        |file| Some(Playback::<Brawl>::open(file, &[]).ok()?.moments(Cabinet::new(0)).count());
    let counts: Vec<_> = (0..file.len()).step_by(23).map(|len| count(&file[..len])).collect();
    assert_eq!(counts[0], None);
    assert!(counts.last().unwrap().is_some_and(|count| count > 100));
}
