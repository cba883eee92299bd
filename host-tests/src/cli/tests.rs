//! What the command says of a game that is not a sound brawl. Each test calls only the command that
//! it needs, since compiling all of them for one more game takes a minute.

use super::*;
use serde::{Deserialize, Serialize};
use tickstep::{Game, GameId, Start, Step};

/// It panics if there are more than two seats.
#[derive(Clone, Serialize, Deserialize)]
struct Duo([u8; 2]);

impl Game for Duo {
    type Input = u8;
    type Effect = ();
    const ID: GameId = GameId::new("duo", 1);

    fn start(_: &Start<'_>) -> Self {
        Self([0; 2])
    }

    fn step(&mut self, step: &mut Step<'_, Self>) {
        step.inputs().for_each(|(seat, input)| self.0[seat.index()] ^= input);
    }
}

fn parse(line: &str) -> Command {
    Line::parse_from(iter::once("tickstep").chain(line.split(' '))).command
}

#[test]
fn synctest_fails_a_game_that_breaks() {
    let passes = |line| {
        let Command::Synctest(WithGame { args, .. }) = parse(line) else { unreachable!() };
        synctest::run::<Duo>(args, false).unwrap()
    };
    assert!(passes("synctest --cases 2 --seats 2"));
    assert!(!passes("synctest --seats 3"));
}

#[test]
fn crosscheck_asks_for_the_runner_of_a_users_game() {
    let Command::Crosscheck(args) = parse("crosscheck Cargo.toml") else { unreachable!() };
    let error = crosscheck::run::<Duo>(args, false).unwrap_err();
    assert!(error.to_string().contains("--runner DIR"), "{error}");
}
