//! One short match, whose figures may not get worse. `make pico-figures` commits new ones.

use super::scenario;
use brawl::Brawl;
use std::collections::BTreeMap;
use std::{env, fs};
use tickstep_host::boards::pico::{Extras, Figures, Firmware, POLL, Room};
use tickstep_host::outcome::Ending;
use tickstep_host::verify;

const COMMITTED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cabinets/pico/figures.json");

type Figure = (&'static str, fn(&Figures) -> f64, f64);

/// Each with the share by which it may grow or, if that is negative, fall. Where the linker puts
/// the code decides what stays in the flash cache, so times vary more between builds than sizes.
const FIGURES: [Figure; 9] = [
    ("pictures_per_second", |it| it.pictures_per_second, -0.03),
    ("late_ticks", |it| it.late_ticks as f64, 0.0),
    ("longest_switch_gap_ms", |it| it.longest_switch_gap_ms, 0.25),
    ("idle_percent", |it| it.idle_percent, -0.1),
    ("idle_poll_cycles", |it| calls(it).idle_cycles as f64, 0.25),
    ("poll_cycles_per_tick", |it| calls(it).cycles_per_tick as f64, 0.1),
    ("flash_bytes", |it| it.flash_bytes as f64, 0.05),
    ("ram_bytes", |it| it.ram_bytes.into(), 0.05),
    ("stack_bytes", |it| it.stack_bytes.into(), 0.05),
];

fn calls(figures: &Figures) -> &tickstep_host::boards::pico::Calls {
    figures.profile.as_ref().and_then(|it| it.calls.as_ref()).expect("the poll is out of line")
}

#[test]
fn two_picos_play_a_match_and_no_figure_has_got_worse() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path();
    let scenario = scenario(&format!(
        "--seconds 7 --rtt 100 --jitter 10 --loss 5 --record {}",
        path.display()
    ));
    let extras =
        Extras { screen: Some(path.into()), profile: Some(POLL.into()), ..Extras::default() };
    let firmware = Firmware::find::<Brawl>(None).unwrap();
    let report =
        Room::<Brawl>::new(&scenario, &firmware, &extras).unwrap().finish(&mut ()).unwrap();
    assert!(report.ok, "{report:?}");
    for cabinet in &report.cabinets {
        let file =
            |extension| fs::read(path.join(format!("cabinet-{}.{extension}", cabinet.id))).unwrap();
        assert_eq!((cabinet.status, cabinet.peers.len()), (Ending::Playing, 1));
        assert!(cabinet.checked_frames > 200 && cabinet.figures.ticks > 200, "{cabinet:?}");
        assert_eq!((cabinet.unchecked_frames, cabinet.figures.ethernet_faults), (0, 0));
        assert_eq!(
            verify::recording::<Brawl>(&file("tsr"), &[]).unwrap().checksum,
            cabinet.checksum
        );
        let gif = file("gif");
        let frames = gif::DecodeOptions::new().read_info(&gif[..]).unwrap().into_iter();
        let delays: Vec<_> = frames.map(|frame| frame.unwrap().delay).collect();
        assert!(
            delays.len() > 60 && (700..=704).contains(&delays.iter().sum::<u16>()),
            "{delays:?}"
        );
    }

    let worst = |&(name, read, share): &Figure| {
        let values = report.cabinets.iter().map(|cabinet| read(&cabinet.figures));
        (name.to_owned(), values.reduce(if share < 0.0 { f64::min } else { f64::max }).unwrap())
    };
    let measured: BTreeMap<_, _> = FIGURES.iter().map(worst).collect();
    if env::var_os("TICKSTEP_UPDATE_FIGURES").is_some() {
        fs::write(COMMITTED, serde_json::to_string_pretty(&measured).unwrap() + "\n").unwrap();
    }
    let committed: BTreeMap<String, f64> =
        serde_json::from_slice(&fs::read(COMMITTED).unwrap()).unwrap();
    let complaints = FIGURES.iter().filter_map(|&(name, _, share)| {
        let (was, now) = (committed[name], measured[name]);
        let beyond = (now - was * (1.0 + share)) * share.signum();
        (beyond > 0.0).then(|| format!("{name} went from {was} to {now}\n"))
    });
    let complaints: String = complaints.collect();
    assert!(complaints.is_empty(), "{complaints}If that is meant, run `make pico-figures`.");
}
