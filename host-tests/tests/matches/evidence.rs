//! Planted faults: found at their frame, explained by a capture, and healed.

use crate::games::Mixer;
use crate::*;
use brawl::Brawl;
use tempfile::TempDir;
use tickstep_host::diagnose::{self, Diagnosis};
use tickstep_host::verify;

pub fn recorded<G: Playable>(line: &str) -> (Outcome, TempDir) {
    let directory = TempDir::new().unwrap();
    (outcome::<G>(&format!("--record {} {line}", directory.path().display())), directory)
}

pub fn file(directory: &TempDir, name: String) -> Vec<u8> {
    std::fs::read(directory.path().join(&name)).unwrap_or_else(|_| panic!("no {name}"))
}

fn diagnosis<G: Playable>(directory: &TempDir, cabinet: u8) -> Diagnosis {
    diagnose::capture::<G>(&file(directory, format!("cabinet-{cabinet}.tsc")), &[]).unwrap()
}

/// The capture of each of `witnesses` names the frame, the cabinet and only the field.
#[track_caller]
pub fn assert_explained<G: Playable>(line: &str, witnesses: &[u8]) -> Outcome {
    let (outcome, directory) = recorded::<G>(line);
    let planted = &outcome.planted[0];
    assert!(!outcome.ok);
    for &witness in witnesses {
        let found = diagnosis::<G>(&directory, witness);
        let paths: Vec<_> = found.fields.iter().map(|field| &field.path).collect();
        let named = (found.frame, found.cabinet, paths, found.fields_frame);
        assert_eq!(
            named,
            (planted.frame, Some(planted.cabinet), vec![&planted.field], Some(planted.frame)),
            "{line}"
        );
    }
    outcome
}

#[test]
fn either_capture_names_frame_cabinet_and_field_for_200_seeds_on_a_bad_link() {
    for seed in 0..200 {
        let line = format!(
            "--seed {seed} --rtt 200 --jitter 30 --loss 20 --seconds 8; 4 flip {}",
            seed % 2
        );
        let outcome = assert_explained::<Brawl>(&line, &[0, 1]);
        assert_eq!(outcome.planted[0].field, "fighters[0].health");
        assert!(outcome.cabinets.iter().all(|cabinet| cabinet.status == Ending::Halted));
    }
}

#[test]
fn a_fault_at_frame_one_is_explained() {
    assert_eq!(
        assert_explained::<Mixer>(&format!("{LINK_C}; 0 flip 1"), &[0, 1]).planted[0]
            .frame
            .number(),
        1
    );
}

#[test]
fn a_fault_on_the_slowest_link_is_explained() {
    assert_explained::<Mixer>(
        "--rtt 900 --jitter 40 --loss 10 --window 47 --seconds 20; 10 flip 1",
        &[0, 1],
    );
    assert_explained::<Mixer>("--rtt 900 --window 2 --history 8 --seconds 20; 10 flip 0", &[0, 1]);
}

#[test]
fn one_snapshot_under_jitter_still_finds_the_frame() {
    for seed in 0..20 {
        let line = format!(
            "--cabinets 3 --snapshots 1 --seed {seed} --rtt 100 --jitter 45; 3 flip {}",
            seed % 3
        );
        let outcome = assert_explained::<Mixer>(&line, &[0, 1, 2]);
        let planted = (outcome.planted[0].cabinet.number(), outcome.planted[0].frame.number());
        assert!(outcome.cabinets.iter().all(|cabinet| named(cabinet, "desync") == [planted]));
    }
}

#[test]
fn a_cabinet_keeps_its_own_half_when_the_other_is_gone() {
    let (outcome, directory) = recorded::<Mixer>("--rtt 200; 3 flip 0; 3.2 off 1");
    assert_eq!(events(&outcome.cabinets[0], "desync").len(), 1, "{outcome}");
    let found = diagnosis::<Mixer>(&directory, 0);
    assert_eq!((found.frame, found.cabinet), (outcome.planted[0].frame, Some(Cabinet::new(0))));
}

#[test]
fn one_flipped_bit_heals_and_leaves_a_capture() {
    let outcome = assert_explained::<Mixer>(
        &format!("--cabinets 3 --on-desync recover {LINK_C}; 3 flip 0"),
        &[0, 1, 2],
    );
    assert_together(&outcome.cabinets, &[0, 1, 2]);
    assert!(outcome.cabinets.iter().all(|cabinet| events(cabinet, "recovered").len() == 1));
    let sound: Vec<_> = outcome.cabinets.iter().map(|cabinet| cabinet.matches_reference).collect();
    assert_eq!(sound, [false, true, true], "the majority outvotes the lowest number");
}

#[test]
fn in_a_tie_the_lowest_number_is_followed_even_if_it_is_wrong() {
    let outcome =
        assert_explained::<Mixer>(&format!("--on-desync recover {LINK_C}; 3 flip 0"), &[0, 1]);
    assert_together(&outcome.cabinets, &[0, 1]);
    assert_eq!(named(&outcome.cabinets[0], "recovered")[0].0, 1);
}

#[test]
fn a_lasting_fault_stops_after_three_tries_and_leaves_a_capture() {
    let line = format!("--cabinets 3 --on-desync recover --seconds 15 {LINK_C}; 3 flip 1 lasting");
    let outcome = assert_explained::<Mixer>(&line, &[0, 1]);
    assert_together(&outcome.cabinets, &[0, 2]);
    let faulty = &outcome.cabinets[1];
    assert_eq!((faulty.status, events(faulty, "recovered").len()), (Ending::Halted, 3));
}

#[test]
fn a_spectator_that_goes_wrong_disturbs_nobody() {
    let outcome = assert_explained::<Mixer>(
        &format!("--spectators 1 --on-desync recover {LINK_C}; 3 flip 2"),
        &[2],
    );
    assert_uneventful(&outcome.cabinets[..2]);
    assert_eq!(outcome.cabinets[2].status, Ending::Spectating);
}

#[test]
fn every_cabinets_recording_plays_through_reboots_and_joins() {
    let line = format!(
        "--cabinets 3 --spectators 1 --snapshots 2 --seconds 30 {LINK_C}; 12 off 1; 16 on 1"
    );
    let (outcome, directory) = recorded::<Brawl>(&line);
    for cabinet in &outcome.cabinets {
        let report = verify::recording::<Brawl>(
            &file(&directory, format!("cabinet-{}.tsr", cabinet.id)),
            &[],
        )
        .unwrap();
        assert_eq!(
            (report.ok, report.truncated, &report.checksum),
            (true, false, &cabinet.checksum)
        );
    }
}

/// Counts its desyncs, and causes them if it is faulty.
struct Relapsing {
    faulty: bool,
    desyncs: u32,
}

impl tickstep::Frontend<Mixer> for Relapsing {
    fn input(&mut self, _: &tickstep::Prompt<'_, Mixer>) -> Option<u16> {
        Some(0)
    }

    fn event(&mut self, event: tickstep::Event) {
        self.desyncs += u32::from(matches!(event, tickstep::Event::Desync(_)));
    }

    fn after_step(&mut self, _: tickstep::Frame, state: &mut Mixer) {
        state.credits += u32::from(self.faulty);
    }
}

#[test]
fn a_cabinet_with_a_lasting_fault_halts_however_often_it_is_restarted() {
    use tickstep::*;
    let mut memory =
        [(); 2].map(|()| (Storage::<Mixer>::new(), Transfer::new([0; transfer_bytes::<Mixer>(2)])));
    let mut cabinets = Vec::new();
    for (number, (storage, transfer)) in (0..).zip(&mut memory) {
        let mut config = Config::new(Cabinet::new(number), Layout::uniform(2, 1).unwrap(), 1);
        config.on_desync = OnDesync::Recover;
        let mut session = Session::new(storage, &config).unwrap();
        session.lend_transfer(transfer).unwrap();
        cabinets.push((session, Relapsing { faulty: number == 1, desyncs: 0 }));
    }
    let (mut halts, mut buffer) = (0, [0; MAX_DATAGRAM]);
    for tick in 0..20_000 {
        let now = Instant::from_micros(tick * 16_667);
        for pair in [[0, 1], [1, 0]] {
            let [(session, own), (other, theirs)] = cabinets.get_disjoint_mut(pair).unwrap();
            if session.status() == Status::Halted {
                halts += 1;
                session.restart(own);
            }
            session.advance(now, own);
            while let Some((_, datagram)) = session.poll_transmit(&mut buffer) {
                other.handle_datagram(now, datagram, theirs);
            }
        }
    }
    assert!(halts > 300, "{halts}");
    assert!(cabinets[1].1.desyncs <= halts + 4);
}
