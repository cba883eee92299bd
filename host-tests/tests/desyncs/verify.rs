use crate::offline::record;
use brawl::Brawl;
use tickstep::{Frame, Game};
use tickstep_host::verify;

#[test]
fn a_whole_recording_verifies() {
    let (file, checksum) = record::<Brawl>(0, 2000, |_, _| {});
    let report = verify::recording::<Brawl>(&file, &[]).unwrap();
    assert!(report.ok && !report.truncated);
    assert_eq!((report.frames, &report.checksum), (2000, &checksum.to_string()));
    assert!(!report.to_string().contains('\x1b'), "text from the file is escaped");
}

#[test]
fn a_cut_recording_verifies_and_says_so() {
    let (file, _) = record::<Brawl>(0, 2000, |_, _| {});
    let report = verify::recording::<Brawl>(&file[..file.len() / 2], &[]).unwrap();
    assert!(report.ok && report.truncated && (1..2000).contains(&report.frames));
    assert!(report.to_string().contains("cut short"));
}

#[test]
fn a_recording_from_a_faulty_cabinet_fails_within_a_second_of_the_fault() {
    let (file, _) = record::<Brawl>(0, 400, |frame, state| {
        if frame == Frame::new(130) {
            state.restart(&crate::offline::start(0));
        }
    });
    let report = verify::recording::<Brawl>(&file, &[]).unwrap();
    assert_eq!((report.ok, report.mismatch_frame), (false, Some(Frame::new(180))));
}

#[test]
fn refusals_name_the_cause() {
    let (file, _) = record::<crate::diagnose::Drift>(0, 10, |_, _| {});
    let error = verify::recording::<Brawl>(&file, &[]).unwrap_err().to_string();
    assert!(error.contains("another game") && error.contains("\"drift\""), "{error}");
    let error = verify::recording::<crate::diagnose::Drift>(&file, b"rom").unwrap_err();
    assert!(error.to_string().contains("--assets"), "{error}");
}

#[test]
fn a_recording_under_other_rules_names_its_build_and_the_way_to_see_it() {
    #[derive(Clone, serde::Serialize, serde::Deserialize)]
    struct Older;
    impl Game for Older {
        type Input = u16;
        type Effect = ();
        const ID: tickstep::GameId = tickstep::GameId::new("brawl", 0);

        fn start(_: &tickstep::Start<'_>) -> Self {
            Self
        }

        fn step(&mut self, _: &mut tickstep::Step<'_, Self>) {}
    }
    let error = verify::recording::<Brawl>(&record::<Older>(0, 10, |_, _| {}).0, &[]).unwrap_err();
    let error = error.to_string();
    assert!(error.contains("`replay view`") && error.contains("build \"v1"), "{error}");
}
