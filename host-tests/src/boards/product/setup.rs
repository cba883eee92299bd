//! What of a scenario a real image can do, and what to type at its console for that.

use crate::scenario::{Act, Mode, Order, Scenario};
use anyhow::{Result, bail, ensure};
use tickstep::{Cabinet, Delay};
use tickstep_cabinet::{Settings, Timeout};

/// Refuses what needs the test firmware or the simulator.
pub(crate) fn check(scenario: &Scenario) -> Result<()> {
    let (ours, usual) = (&scenario.options, Scenario::parse([""; 0])?.options);
    let fixed = [
        ("--window", ours.mode == Mode::Rollback && ours.window.is_some_and(|it| it != 8)),
        ("--countdown", ours.countdown != usual.countdown),
        ("--snapshots", ours.snapshots != usual.snapshots),
        ("--history", ours.history != usual.history),
        ("--first-frame", ours.first_frame != usual.first_frame),
        ("--record-view", ours.record_view),
        ("--eager", ours.eager),
        ("--same-nonce", ours.same_nonce),
    ];
    if let Some((option, _)) = fixed.iter().find(|(_, given)| *given) {
        bail!("a cabinet's own image has no setting for {option}; use `sim` or --board mps2");
    }
    ensure!(
        ours.game.settings == usual.game.settings || !ours.game.named.is_empty(),
        "a cabinet's own image takes only the settings that the game has named: give --set"
    );
    for action in &scenario.actions {
        use Order::{Flip, Freeze, Kick, Off, On, Pause, Restart, Unpause};
        let possible = match action.act {
            Act::Cabinet(_, order) => {
                matches!(
                    order,
                    Off | On
                        | Restart
                        | Pause
                        | Unpause
                        | Kick(_)
                        | Freeze(_)
                        | Flip { lasting: false }
                )
            }
            act => matches!(
                act,
                Act::Cut(..) | Act::Lose(..) | Act::Heal(..) | Act::Cable(..) | Act::Link(_)
            ),
        };
        ensure!(
            possible,
            "--at \"{action}\": a cabinet's own image cannot be made to do that; there are off, on, \
             restart, pause, unpause, kick, freeze, flip, unplug, plug, cut, lose, heal and link"
        );
    }
    let mut settings = Settings::default();
    (settings.cabinets, settings.seats) = (ours.cabinets, ours.seats);
    (settings.number, settings.delay) = (ours.cabinets + ours.spectators - 1, scenario.delay());
    ensure!(settings.number < 8, "a cabinet's own image has numbers for 8, spectators included");
    let timeout = timeout(scenario).parse::<Timeout>();
    timeout.and(settings.check()).or_else(|error| bail!("for a cabinet's own image, {error}"))
}

/// Refuses settings that nobody would type at a blank board.
pub(crate) fn check_blank(scenario: &Scenario) -> Result<()> {
    let settings = |scenario| lines(scenario, Cabinet::new(0)).split_off(3);
    ensure!(
        settings(scenario) == settings(&Scenario::parse([""; 0])?),
        "blank boards have the factory's --mode, --delay, --timeout and --key, and no --set"
    );
    let (ours, room) = (&scenario.options, Settings::self_numbering().cabinets);
    ensure!(
        ours.cabinets <= room && (ours.spectators == 0 || ours.cabinets == room),
        "the first {room} blank boards play, and any further ones are --spectators"
    );
    Ok(())
}

/// The lines that set a cabinet up. The last makes it restart.
pub(crate) fn lines(scenario: &Scenario, cabinet: Cabinet) -> Vec<String> {
    let options = &scenario.options;
    let delay = match scenario.delay() {
        Delay::Frames(frames) => frames.to_string(),
        _ => "auto".into(),
    };
    let mode = if options.mode == Mode::Delay { "delay" } else { "rollback" };
    let own = [
        // First, since more than four cabinets cannot have the factory's two seats.
        format!("seats {}", options.seats),
        format!("cabinets {}", options.cabinets),
        format!("number {cabinet}"),
        format!("mode {mode}"),
        format!("delay {delay}"),
        format!("timeout {}", timeout(scenario)),
        format!("key {}", key(scenario).as_deref().unwrap_or("none")),
    ];
    own.into_iter().chain(options.game.named.lines()).chain(["save".into()]).collect()
}

fn timeout(scenario: &Scenario) -> String {
    let timeout = scenario.options.timeout;
    if timeout.automatic { "auto".into() } else { timeout.longest.as_millis().to_string() }
}

/// As an operator would type it.
pub(crate) fn key(scenario: &Scenario) -> Option<String> {
    scenario.options.key.map(|key| format!("{key:032x}"))
}
