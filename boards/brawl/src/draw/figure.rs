//! A fighter, as a jointed figure.

use super::{Drawn, GOLD, INK, Shapes, project, rgb};
use crate::fighter::{Action, Fighter};
use crate::moves::{Move, Stage};
use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::*;
use tickstep::math::{Angle, Fx, Vec2};

/// Pixels ahead of and above the feet.
type Joint = (i16, i16);

/// Limbs are an elbow and a hand, or a knee and a foot; the far one comes first.
#[derive(Clone, Copy)]
struct Pose {
    head: Joint,
    neck: Joint,
    hip: Joint,
    arms: [[Joint; 2]; 2],
    legs: [[Joint; 2]; 2],
}

const STAND: Pose = Pose {
    head: (2, 50),
    neck: (0, 41),
    hip: (-1, 24),
    arms: [[(8, 35), (14, 42)], [(2, 31), (10, 35)]],
    legs: [[(-5, 13), (-10, 2)], [(7, 14), (8, 2)]],
};
const CROUCH: Pose = Pose {
    head: (6, 29),
    neck: (2, 22),
    hip: (-5, 10),
    arms: [[(9, 17), (15, 22)], [(4, 14), (12, 15)]],
    legs: [[(2, 6), (-10, 2)], [(8, 11), (7, 2)]],
};
const JUMP: Pose = Pose { legs: [[(3, 16), (-7, 9)], [(11, 23), (5, 12)]], ..STAND };
const GUARD: Pose =
    Pose { head: (-2, 48), arms: [[(10, 37), (10, 50)], [(7, 34), (8, 45)]], ..STAND };
const WIND_UP: Pose =
    Pose { head: (-2, 50), arms: [[(6, 35), (11, 41)], [(-11, 35), (-4, 37)]], ..STAND };
const STUNNED: Pose = Pose {
    head: (-11, 47),
    neck: (-6, 39),
    arms: [[(3, 41), (10, 46)], [(0, 32), (9, 32)]],
    ..STAND
};
const FLAT: Pose = Pose {
    head: (-24, 6),
    neck: (-15, 4),
    hip: (1, 4),
    arms: [[(-10, 10), (-4, 8)], [(-9, 2), (-2, 2)]],
    legs: [[(10, 11), (17, 2)], [(12, 3), (23, 2)]],
};

fn pose(fighter: &Fighter) -> Pose {
    match fighter.action {
        Action::Attack(attack) => attacking(attack, attack.stage(fighter.timer)),
        Action::Crouch => CROUCH,
        Action::Guard | Action::Blocking => GUARD,
        Action::KnockedOut if !fighter.is_airborne() => FLAT,
        Action::Stunned | Action::KnockedOut => STUNNED,
        _ if fighter.is_airborne() => JUMP,
        _ if fighter.velocity.x == Fx::ZERO => STAND,
        _ => {
            // The stride follows the distance covered, so it needs no state of its own.
            let stride = Angle::from_degrees(fighter.position.x.round() * 9);
            let swing = (stride.sin() * 9).round() as i16;
            let leg = |swing| [(3 + swing / 2, 13), (swing, 2)];
            Pose { legs: [leg(-swing), leg(swing)], ..STAND }
        }
    }
}

/// The striking limb ends where the rules test for a hit.
fn attacking(attack: Move, stage: Stage) -> Pose {
    let mut pose = match attack {
        Move::Sweep => CROUCH,
        Move::Kick => JUMP,
        _ if stage == Stage::StartUp => WIND_UP,
        _ => Pose { head: (6, 49), neck: (4, 41), ..STAND },
    };
    if stage == Stage::StartUp {
        return pose;
    }
    let tip = attack.data().tip;
    let withdrawn = if stage == Stage::Active { 0 } else { 8 };
    let tip = (tip.x.round() as i16 - withdrawn, tip.y.round() as i16);
    let reach = |(x, y): Joint| [((x + tip.0) / 2 + 1, (y + tip.1) / 2 - withdrawn / 2), tip];
    match attack {
        Move::Sweep | Move::Kick => pose.legs[1] = reach(pose.hip),
        Move::Jab | Move::Uppercut => pose.arms[1] = reach(pose.neck),
        Move::Grab | Move::Cast => pose.arms = [reach((4, 47)), reach((4, 35))],
    }
    pose
}

pub(super) fn draw<D: Shapes>(fighter: &Fighter, colour: Rgb565, screen: &mut D) -> Drawn<D> {
    const SKIN: Rgb565 = rgb(0xf8_c8_98);
    let at = |(x, y): Joint| project(fighter.position + fighter.facing.turn(Vec2::from_ints(x, y)));
    let Pose { head, neck, hip, arms, legs } = pose(fighter);
    let flashes = fighter.action == Action::Stunned && fighter.timer % 8 >= 5;
    let near = if flashes { Rgb565::WHITE } else { colour };
    let far = Rgb565::new(near.r() * 2 / 3, near.g() * 2 / 3, near.b() * 2 / 3);
    let side = |screen: &mut D, side: usize, shade| {
        for (root, [middle, end], width) in [(hip, legs[side], 6), (neck, arms[side], 4)] {
            screen.limb(at(root), at(middle), width, shade)?;
            screen.limb(at(middle), at(end), width - 1, shade)?;
            screen.disc(at(end), 6, SKIN)?;
        }
        Ok(())
    };
    side(screen, 0, far)?;
    screen.limb(at(hip), at(neck), 10, near)?;
    screen.disc(at(head), 13, SKIN)?;
    screen.limb(at((head.0 - 8, head.1 + 2)), at((head.0 + 5, head.1 + 4)), 3, near)?;
    screen.disc(at((head.0 + 3, head.1)), 2, INK)?;
    side(screen, 1, near)?;
    match fighter.action {
        Action::Blocking => screen.limb(at((17, 26)), at((17, 54)), 3, Rgb565::CYAN),
        Action::Attack(attack)
            if fighter.landed && attack.stage(fighter.timer) == Stage::Active =>
        {
            spark(fighter.position + fighter.facing.turn(attack.data().tip), screen)
        }
        _ => Ok(()),
    }
}

fn spark<D: Shapes>(centre: Vec2, screen: &mut D) -> Drawn<D> {
    for degrees in (10..360).step_by(60) {
        let ray = Vec2::from_angle(Angle::from_degrees(degrees));
        let out = |pixels| project(centre + ray * Fx::from_int(pixels));
        screen.limb(out(5), out(11), 2, GOLD)?;
    }
    Ok(())
}
