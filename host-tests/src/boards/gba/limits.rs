//! What of a scenario consoles on a cable can do.

use super::table::PLACES;
use crate::boards::product::setup;
use crate::scenario::{Act, Order, Scenario};
use anyhow::{Result, bail, ensure};

pub(super) fn check(scenario: &Scenario) -> Result<()> {
    let (ours, usual) = (&scenario.options, Scenario::parse([""; 0])?.options);
    ensure!(usize::from(ours.cabinets) <= PLACES, "a link cable takes {PLACES} consoles at most");
    let (link, clean) = (ours.link, usual.link);
    let of_the_cable = [
        ("--rtt", link.rtt != clean.rtt),
        ("--jitter", link.jitter != clean.jitter),
        ("--loss", link.loss != clean.loss),
        ("--duplicate", link.duplicate != clean.duplicate),
        ("--burst", link.burst != clean.burst),
        ("--burst-length", link.burst_length != clean.burst_length),
        ("--damage", link.damage != clean.damage),
        ("--mtu", ours.line.mtu.is_some()),
        ("--rate", ours.line.rate.is_some()),
    ];
    if let Some((option, _)) = of_the_cable.iter().find(|(_, given)| *given) {
        bail!("the link cable is emulated as it is, so {option} does not apply; use `sim`");
    }
    let of_the_rom = [
        ("--seats", ours.seats != usual.seats),
        ("--spectators", ours.spectators != usual.spectators),
        ("--mode", ours.mode != usual.mode),
        ("--delay", ours.delay.is_some()),
        ("--window", ours.window.is_some()),
        ("--timeout", ours.timeout != usual.timeout),
        ("--key", ours.key.is_some()),
        ("--no-line", ours.line.no_line),
        ("--record", ours.record.is_some()),
    ];
    if let Some((option, _)) = of_the_rom.iter().find(|(_, given)| *given) {
        bail!("a ROM has no setting for {option}; use `sim`");
    }
    for action in &scenario.actions {
        ensure!(
            matches!(action.act, Act::Cabinet(_, Order::Off | Order::On)),
            "--at \"{action}\": a Game Boy Advance can only be switched off and on"
        );
    }
    // A cable is shared in any case.
    let mut rest = scenario.clone();
    rest.options.line.shared = false;
    setup::check(&rest)
}
