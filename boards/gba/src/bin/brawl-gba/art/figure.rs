//! A fighter who faces right, on a sprite of 64 by 64.

use super::easel::Easel;
use super::palette::ink;
use crate::picture::Point;
use brawl::scene::{Joint, Pose};
use gba::video::Tile4;

pub const FIGURE_TILES: usize = 64;
/// Where on the sprite the fighter stands.
pub const FEET: Point = (32, 56);

fn at((x, y): Joint) -> Point {
    let scaled = |length: i16| (3 * i32::from(length) + 2) >> 2;
    (FEET.0 + scaled(x), FEET.1 - scaled(y))
}

pub fn paint_figure(pose: &Pose, tiles: &mut [Tile4]) {
    let easel = &mut Easel::new(tiles, 8);
    let (neck, hip, (x, y)) = (at(pose.neck), at(pose.hip), at(pose.head));
    limb(easel, hip, pose.legs[0], 4, ink::SHADE);
    limb(easel, neck, pose.arms[0], 3, ink::SHADE);
    limb(easel, hip, pose.legs[1], 4, ink::MAIN);
    easel.stroke(hip, neck, 9, ink::OUTLINE);
    easel.stroke(hip, neck, 7, ink::MAIN);
    easel.disc(((hip.0 + neck.0) / 2 + 1, (hip.1 + 3 * neck.1) / 4), 3, ink::LIGHT);
    easel.block([hip.0 - 3, hip.1 - 1, 7, 2], ink::OUTLINE);
    easel.disc((x, y), 11, ink::OUTLINE);
    easel.disc((x, y), 9, ink::SKIN);
    easel.block([x - 3, y - 4, 7, 1], ink::OUTLINE);
    easel.block([x - 4, y - 3, 9, 2], ink::MAIN);
    easel.stroke((x - 5, y - 3), (x - 8, y), 2, ink::LIGHT);
    easel.block([x + 2, y, 1, 2], ink::OUTLINE);
    limb(easel, (neck.0, neck.1 + 1), pose.arms[1], 3, ink::LIGHT);
}

fn limb(easel: &mut Easel<'_>, root: Point, joints: [Joint; 2], width: i32, cloth: u8) {
    let [middle, end] = joints.map(at);
    for (more, cloth, tip) in [(2, ink::OUTLINE, ink::OUTLINE), (0, cloth, ink::SKIN)] {
        easel.stroke(root, middle, width + more, cloth);
        easel.stroke(middle, end, width + more, cloth);
        easel.disc(end, 4 + more, tip);
    }
}
