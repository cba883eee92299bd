use crate::offline::{self, Player};
use serde::{Deserialize, Serialize};
use tickstep::capture::{Summary, Writer};
use tickstep::math::{Fx, Vec2};
use tickstep::{Cabinet, CabinetSet, Frame, Game, GameId, Seat, Start, Step};
use tickstep_host::diagnose::{self, Cause, Diagnosis};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Drift {
    fighters: [Fighter; 2],
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Fighter {
    velocity: Vec2,
    presses: u32,
}

impl Game for Drift {
    type Input = u16;
    type Effect = ();
    const ID: GameId = GameId::new("drift", 1);

    fn start(_: &Start<'_>) -> Self {
        let mut game = Self::default();
        game.fighters[1].velocity.x = Fx::from_ratio(-5, 2);
        game
    }

    fn step(&mut self, step: &mut Step<'_, Self>) {
        for (seat, input) in step.inputs() {
            self.fighters[seat.index()].presses += u32::from(input);
        }
    }
}

/// The frame numbers wrap between the checkpoint and the fault.
const CHECKPOINT: Frame = Frame::new(u32::MAX - 20);
const BAD: Frame = Frame::new(30);
const HELD: Frame = Frame::new(36);

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    None,
    Flip,
    Input,
}

/// What cabinet 0 captures. Each side has its number, its fault and the first frame that it kept.
fn capture(odd: u8, sides: &[(u8, Fault, Frame)]) -> Vec<u8> {
    let mut file = Vec::new();
    let sink = &mut |bytes: &[u8]| file.extend_from_slice(bytes);
    let summary = Summary::new(Cabinet::new(0), BAD, true, CabinetSet::from_bits(1 << odd));
    let mut writer = Writer::new::<Drift>(sink, &[], &[], summary).unwrap();
    let encode = |state: &Drift| postcard::to_allocvec(state).unwrap();
    let agreed = || Player::<Drift>::new(&offline::start(0), CHECKPOINT);
    writer.checkpoint(CHECKPOINT, agreed().checksum, &encode(&agreed().state)).unwrap();
    for &(cabinet, fault, first) in sides {
        let (mut player, mut frames, mut held) = (agreed(), Vec::new(), Vec::new());
        for mut inputs in offline::inputs::<Drift>(3).take(70) {
            if fault == Fault::Input && player.frame + 1 == BAD {
                inputs.set(Seat::new(1), 0x8000_u16);
            }
            player.step(&inputs, |frame, state| {
                if fault == Fault::Flip && frame == BAD {
                    let speed = &mut state.fighters[1].velocity.x;
                    *speed = Fx::from_bits(speed.bits() ^ 1 << 14);
                }
            });
            frames.extend((!first.is_after(player.frame)).then_some((inputs, player.checksum)));
            if player.frame == HELD {
                held = encode(&player.state);
            }
        }
        writer.side(Cabinet::new(cabinet), first, frames, Some((HELD, &held))).unwrap();
    }
    writer.finish().unwrap();
    file
}

fn diagnose(odd: u8, sides: &[(u8, Fault)]) -> Diagnosis {
    let sides: Vec<_> = sides.iter().map(|&(n, fault)| (n, fault, CHECKPOINT + 1)).collect();
    diagnose::capture::<Drift>(&capture(odd, &sides), &[]).unwrap()
}

fn assert_names_the_flip(diagnosis: &Diagnosis, cabinet: u8) {
    let expected = serde_json::json!({
        "frame": 30, "exact": true, "cabinet": cabinet, "cause": "simulation", "fields_frame": 36,
        "fields": [{ "path": "fighters[1].velocity.x", "expected": "-2.5", "actual": "-2.25" }],
        "inputs": [], "notes": [], "metadata": [],
    });
    let found = serde_json::to_value(diagnosis).unwrap();
    expected.as_object().unwrap().iter().for_each(|(name, value)| assert_eq!(&found[name], value));
}

#[test]
fn a_bit_flip_is_named_with_both_values() {
    let diagnosis = diagnose(2, &[(0, Fault::None), (2, Fault::Flip)]);
    assert_names_the_flip(&diagnosis, 2);
    assert_eq!(
        diagnosis.to_string(),
        "frame 30: cabinet 2 got another state from the same inputs\n\
         fields at frame 36:\n  \
         fighters[1].velocity.x: expected -2.5, cabinet 2 had -2.25\n\
         the evidence points to damaged memory:\n  \
         Here the game plays these frames alike when repeated, restored or cloned.\n  \
         One flipped bit explains frame 30 and the 19 after it: fighters[1].velocity.x went from -2.5 to -2.25.\n  \
         The files beside the capture do not name both sides' builds.\n  \
         The files beside the capture do not name both sides' processors.\n\
         Unless it was a drill, check that cabinet's power and stack, and any unsafe code or DMA.\n"
    );
}

#[test]
fn the_rerun_overrules_the_vote() {
    assert_names_the_flip(&diagnose(1, &[(0, Fault::Flip), (1, Fault::None)]), 0);
}

#[test]
fn the_faulty_half_is_enough() {
    assert_names_the_flip(&diagnose(1, &[(0, Fault::Flip)]), 0);
}

#[test]
fn a_side_that_kept_only_late_frames_borrows_the_inputs() {
    for first in [BAD - 3, BAD + 2, BAD + 1000] {
        let file = capture(1, &[(0, Fault::None, CHECKPOINT + 1), (1, Fault::Flip, first)]);
        assert_names_the_flip(&diagnose::capture::<Drift>(&file, &[]).unwrap(), 1);
    }
}

#[test]
fn the_sound_half_alone_points_to_the_other_capture() {
    let diagnosis = diagnose(1, &[(0, Fault::None)]);
    assert_eq!((diagnosis.frame, diagnosis.cabinet), (BAD, Some(Cabinet::new(1))));
    assert_eq!((diagnosis.cause, diagnosis.fields_frame), (None, None));
    assert!(diagnosis.to_string().contains("the other cabinet's capture"));
}

#[test]
fn different_inputs_are_told_from_a_different_simulation() {
    let diagnosis = diagnose(1, &[(0, Fault::None), (1, Fault::Input)]);
    assert_eq!((diagnosis.frame, diagnosis.cause), (BAD, Some(Cause::Input)));
    assert_eq!(diagnosis.cabinet, Some(Cabinet::new(1)));
    assert_eq!((&*diagnosis.inputs[0].path, &*diagnosis.inputs[0].actual), ("inputs[1]", "0x8000"));
    assert_eq!(diagnosis.fields[0].path, "fighters[1].presses");
}

#[test]
fn two_faulty_sides_point_to_the_other_tools() {
    let diagnosis = diagnose(1, &[(0, Fault::Flip), (1, Fault::Flip)]);
    assert_eq!((diagnosis.root_cause, diagnosis.possible_causes.len()), (None, 5));
    let text = diagnosis.to_string();
    assert!(
        ["neither cabinet", "synctest", "--crosscheck"].iter().all(|it| text.contains(it)),
        "{text}"
    );
}

#[test]
fn a_capture_cut_anywhere_is_refused_or_says_so() {
    let first = CHECKPOINT + 1;
    let file = capture(1, &[(0, Fault::None, first), (1, Fault::Flip, first)]);
    for length in 0..file.len() {
        let text = match diagnose::capture::<Drift>(&file[..length], &[]) {
            Ok(diagnosis) => diagnosis.to_string(),
            Err(error) => error.to_string(),
        };
        assert!(text.contains("cut"), "{length} bytes: {text}");
    }
}
