use proptest::prelude::*;
use serde::{Deserialize, Serialize};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use tickstep::{Game, GameId, Input, Start, Step};
use tickstep_host::synctest::{self, Check, Failure, Options};

/// Defines a game whose `$rule` runs at each frame in which seat 0 presses anything above 200.
macro_rules! game {
    ($name:ident, |$game:ident, $step:ident| $rule:expr $(, $extra:item)?) => {
        impl Game for $name {
            type Input = u8;
            type Effect = u32;
            const ID: GameId = GameId::new("broken", 1);
            $($extra)?

            fn start(_: &Start<'_>) -> Self {
                Self::default()
            }

            fn step(&mut self, $step: &mut Step<'_, Self>) {
                if $step.input(tickstep::Seat::new(0)).is_some_and(|input| input > 200) {
                    let $game = self;
                    $rule;
                }
            }
        }
    };
}

fn failure<G: Game<Input = u8>>() -> Box<Failure> {
    synctest::check::<G>(&Options::default(), &[], any::<u8>()).unwrap_err()
}

#[track_caller]
fn assert_caught<G: Game<Input = u8>>(check: Check, paths: &[&str], frames: usize) {
    let failure = failure::<G>();
    let found: Vec<_> = failure.fields.iter().map(|field| &*field.path).collect();
    assert_eq!(
        (&failure.check, &*found, failure.inputs.len()),
        (&check, paths, frames),
        "{failure}"
    );
}

#[test]
fn brawl_is_deterministic() {
    let mut options = Options::default();
    (options.cases, options.seats) = (6, 8);
    let controls = any::<u32>().prop_map(brawl::Pad::unpack);
    synctest::check::<brawl::Brawl>(&options, &[], controls).unwrap();
}

#[test]
fn a_static_counter_is_caught() {
    static NEXT_ID: AtomicU32 = AtomicU32::new(0);
    #[derive(Clone, Default, Serialize, Deserialize)]
    struct Shooter {
        bullet_id: u32,
    }
    game!(Shooter, |game, step| game.bullet_id = NEXT_ID.fetch_add(1, Relaxed));
    assert_caught::<Shooter>(Check::Repeat, &["bullet_id"], 1);
}

#[test]
fn a_skipped_field_that_affects_play_is_caught() {
    #[derive(Clone, Default, Serialize, Deserialize)]
    struct Combo {
        score: u32,
        #[serde(skip)]
        streak: u32,
    }
    game!(Combo, |game, step| {
        game.streak += 1;
        game.score += game.streak;
    });
    assert_caught::<Combo>(Check::Restore, &["score"], 2);
    assert!(
        failure::<Combo>().to_string().ends_with("seed 0:\n  2 × seat 0 = 0xc9 seat 1 = 0x0\n")
    );
}

#[test]
fn a_clone_that_forgets_a_field_is_caught() {
    #[derive(Default, Serialize, Deserialize)]
    struct Forgetful {
        health: u32,
        shield: u32,
    }
    impl Clone for Forgetful {
        fn clone(&self) -> Self {
            Self { health: self.health, shield: 0 }
        }
    }
    game!(Forgetful, |game, step| (game.health, game.shield) = (1, 1));
    assert_caught::<Forgetful>(Check::Copy, &["shield"], 2);
}

#[test]
fn a_cache_that_survives_a_rollback_is_caught() {
    #[derive(Clone, Default, Serialize, Deserialize)]
    struct Cached {
        total: u32,
        #[serde(skip)]
        hits: u32,
    }
    game!(
        Cached,
        |game, step| {
            game.hits += 1;
            game.total = game.hits;
        },
        fn copy_from(&mut self, other: &Self) {
            self.total = other.total;
        }
    );
    assert_caught::<Cached>(Check::Rollback(1), &["total"], 1);
}

#[test]
fn effects_that_differ_are_caught() {
    static SOUNDS: AtomicU32 = AtomicU32::new(0);
    #[derive(Clone, Default, Serialize, Deserialize)]
    struct Noisy(u8);
    game!(Noisy, |_game, step| step.emit(SOUNDS.fetch_add(1, Relaxed)));
    assert_caught::<Noisy>(Check::Repeat, &[], 1);
}

#[test]
fn a_state_over_its_bound_is_caught() {
    #[derive(Clone, Default, Serialize, Deserialize)]
    struct Log(Vec<u8>);
    game!(Log, |game, step| game.0.push(0), const MAX_STATE_BYTES: usize = 3;);
    assert_caught::<Log>(Check::Size(4), &[], 4);
}

#[test]
fn a_panic_is_shrunk_too() {
    #[derive(Clone, Default, Serialize, Deserialize)]
    struct Fragile(u8);
    game!(Fragile, |game, step| assert!(game.0 > 0, "no lives"));
    let failure = failure::<Fragile>();
    assert_eq!((failure.check, failure.inputs.len()), (Check::Panic("no lives".into()), 1));
}

#[test]
fn without_time_to_shrink_the_first_failure_is_reported() {
    static STEPS: AtomicU32 = AtomicU32::new(0);
    #[derive(Clone, Default, Serialize, Deserialize)]
    struct Late {
        shots: u32,
        id: u32,
    }
    game!(Late, |game, step| {
        game.shots += 1;
        game.id = if game.shots > 50 { STEPS.fetch_add(1, Relaxed) } else { 0 };
    });
    let mut options = Options::default();
    options.shrink_seconds = 0;
    let failure = synctest::check::<Late>(&options, &[], any::<u8>()).unwrap_err();
    assert_eq!((failure.check, &*failure.fields[0].path), (Check::Repeat, "id"));
    assert_eq!(STEPS.load(Relaxed), 2, "no match is played after the one that failed");
}
