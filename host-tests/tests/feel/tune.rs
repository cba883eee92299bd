//! `tickstep tune`.

use brawl::Brawl;
use clap::Parser;
use tickstep_host::tune::{self, Report};

#[derive(Parser)]
#[command(no_binary_name = true, args_override_self = true)]
struct Line {
    #[command(flatten)]
    args: tune::Args,
}

fn tune(options: &str) -> Result<Report, String> {
    let line = Line::parse_from(["--seconds", "20"].into_iter().chain(options.split(' ')));
    tune::compare::<Brawl>(&line.args).map_err(|error| format!("{error:#}"))
}

#[test]
fn at_120_ms_without_delay_corrections_are_at_most_five_frames_deep() {
    let row = tune("--rtt 120 --delays 0 --windows 8").unwrap().recommendation;
    assert!(row.depths.iter().sum::<u64>() > 300 && row.shallow_percent >= 98.0, "{row:?}");
}

#[test]
fn each_frame_of_delay_takes_one_off_every_cost() {
    let rows = tune("--rtt 120 --delays 0,1,2,3,4 --windows 8 --seconds 120").unwrap().rows;
    for (row, frames) in rows.iter().zip([4.0, 3.0, 2.0, 1.0, 0.0]) {
        let rerun_per_second = row.mean_depth * row.rollbacks_per_second;
        // The bot changes its input about 10.5 times a second.
        for cost in [rerun_per_second / 10.5, row.startup_frames_lost] {
            assert!((cost - frames).abs() < 0.3, "{row:?}");
        }
        assert_eq!(row.worst_resimulated_frames as usize, row.depths.len().saturating_sub(1));
    }
    assert!(rows[0].effects_cancelled_percent > 0.0 && rows[4].effects_cancelled_percent == 0.0);
}

#[test]
fn the_recommendation_is_the_least_delay_that_is_smooth_and_shallow() {
    for (options, expected) in [
        ("--rtt 120", (0, 4)),
        ("--rtt 120 --depth 2", (2, 2)),
        ("--rtt 120 --windows 0", (4, 0)),
        ("--rtt 220", (2, 6)),
    ] {
        let report = tune(options).unwrap();
        assert!(report.ok && report.within_limits);
        assert_eq!((report.recommendation.delay, report.recommendation.window), expected);
        let advice = format!("recommended: --delay {} --window {}\n", expected.0, expected.1);
        assert!(report.to_string().ends_with(&advice) && report.to_string().contains("██████"));
    }
}

#[test]
fn a_link_too_slow_for_every_choice_is_reported_as_such() {
    let report = tune("--rtt 300 --delays 0,1 --windows 2").unwrap();
    assert_eq!((report.within_limits, report.recommendation.delay), (false, 1));
    assert!(tune("--loss 100 --delays 0").unwrap_err().contains("never played together"));
    assert!(tune("--delays 45").unwrap_err().contains("the limit is 47"));
}
