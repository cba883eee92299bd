//! The image of the UF2 file on emulated Picos. Unlike their neighbours, these run in virtual time.

mod figures;
#[cfg(feature = "slow")]
mod slow;

use tickstep_host::Scenario;

/// Options, then actions after semicolons.
fn scenario(line: &str) -> Scenario {
    let mut parts = line.split(';');
    let options = parts.next().unwrap().split_whitespace();
    Scenario::parse(options.chain(parts.flat_map(|action| ["--at", action]))).unwrap()
}

#[test]
fn what_a_real_image_cannot_do_is_refused_before_it_is_built() {
    let cases: [(&[&str], &str); 8] = [
        (&["--at", "1 leave 0"], "--at \"1 leave 0\": a cabinet's own image cannot"),
        (&["--at", "1 flip 0 lasting"], "cannot be made to do that"),
        (&["--window", "4"], "no setting for --window"),
        (&["--seats", "3"], "give 1 or 2 seats"),
        (&["--spectators", "7"], "numbers for 8"),
        (&["--delay", "16"], "a delay from 0 to 15"),
        (&["--firmware", "Cargo.toml"], "Cargo.toml is no firmware for the Pico"),
        (&["--board", "mps2", "--screen", "out"], "--screen needs --board pico"),
    ];
    for (arguments, expected) in cases {
        let line = ["boards", "--board", "pico"].iter().chain(arguments);
        let error = format!("{:#}", tickstep_host::run::<brawl::Brawl>(line).unwrap_err());
        assert!(error.contains(expected), "{error}");
    }
}
