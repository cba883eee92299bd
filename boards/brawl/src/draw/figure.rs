//! A fighter, as a jointed figure.

use super::{Drawn, GOLD, INK, Shapes, project, rgb};
use crate::scene::Figure;
use crate::stance::{Joint, Pose};
use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::*;
use tickstep::math::{Angle, Fx, Vec2};

pub(super) fn draw<D: Shapes>(figure: &Figure, colour: Rgb565, screen: &mut D) -> Drawn<D> {
    const SKIN: Rgb565 = rgb(0xf8_c8_98);
    let ahead = if figure.faces_left { -1 } else { 1 };
    let at = |(x, y): Joint| project(figure.position + Vec2::from_ints(ahead * x, y));
    let Pose { head, neck, hip, arms, legs } = figure.stance.pose();
    let near = if figure.flashes { Rgb565::WHITE } else { colour };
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
    if figure.blocks {
        screen.limb(at((17, 26)), at((17, 54)), 3, Rgb565::CYAN)?;
    }
    figure.spark.map_or(Ok(()), |centre| spark(centre, screen))
}

fn spark<D: Shapes>(centre: Vec2, screen: &mut D) -> Drawn<D> {
    for degrees in (10..360).step_by(60) {
        let ray = Vec2::from_angle(Angle::from_degrees(degrees));
        let out = |pixels| project(centre + ray * Fx::from_int(pixels));
        screen.limb(out(5), out(11), 2, GOLD)?;
    }
    Ok(())
}
