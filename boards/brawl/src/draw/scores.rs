//! Health bars, the clock and announcements.

use super::{Drawn, FOOTER, GOLD, HEIGHT, INK, Shapes, WIDTH, colour, rgb};
use crate::fighter::{FULL_HEALTH, Fighter};
use crate::round::{Phase, SECOND};
use crate::{Brawl, all_seats};
use core::fmt::{Arguments, Write};
use embedded_graphics::mono_font::ascii::{FONT_6X10, FONT_10X20};
use embedded_graphics::mono_font::{MonoFont, MonoTextStyle};
use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::*;
use embedded_graphics::text::{Alignment, Text};
use tickstep::Seat;

pub(super) fn draw<D: Shapes>(game: &Brawl, screen: &mut D) -> Drawn<D> {
    let present = all_seats().zip(&game.fighters).filter(|(_, fighter)| fighter.is_present());
    for (place, (seat, fighter)) in (0..).zip(present) {
        bar(place, seat, fighter, screen)?;
    }
    let credits: u32 = game.fighters.iter().map(|fighter| u32::from(fighter.credits)).sum();
    let footer = Point::new(WIDTH / 2, HEIGHT - 5);
    let mut note = |text: Arguments<'_>| label(text, footer, &FONT_6X10, rgb(0xb0_98_b8), screen);
    match credits {
        0 => note(format_args!("FREE PLAY - A COIN BUYS HEALTH"))?,
        _ => note(format_args!("CREDITS {credits} - PRESS START FOR HEALTH"))?,
    }
    let round = &game.round;
    let mut large = |text: Arguments<'_>, row, colour| {
        label(text, Point::new(WIDTH / 2, row), &FONT_10X20, colour, screen)
    };
    match round.phase {
        Phase::Ready => large(format_args!("ROUND {}", round.number), 96, GOLD),
        Phase::Fight => {
            if round.frames_fought() < SECOND / 2 {
                large(format_args!("FIGHT!"), 96, GOLD)?;
            }
            large(format_args!("{}", round.clock.div_ceil(SECOND)), 19, Rgb565::WHITE)
        }
        Phase::Won(seat) => {
            let verdict = if game.is_champion(seat) { "IS THE CHAMPION" } else { "WINS" };
            large(format_args!("PLAYER {} {verdict}", seat.number() + 1), 96, colour(seat))
        }
        Phase::Drawn => large(format_args!("DRAW"), 96, GOLD),
    }
}

/// Bars fill two columns, and drain toward the clock between them.
fn bar<D: Shapes>(place: i32, seat: Seat, fighter: &Fighter, screen: &mut D) -> Drawn<D> {
    const LENGTH: i32 = FULL_HEALTH as i32;
    let top = 7 + place / 2 * 15;
    // The left edge of something `width` wide that begins `out` pixels from the middle.
    let left = |out: i32, width: i32| WIDTH / 2 + if place % 2 == 0 { -out - width } else { out };
    let health = i32::from(fighter.health.min(FULL_HEALTH));
    screen.block([left(31, LENGTH + 2), top - 1, LENGTH + 2, 10], rgb(0xb0_98_b8))?;
    screen.block([left(32, LENGTH), top, LENGTH, 8], INK)?;
    screen.block([left(32, health), top, health, 8], colour(seat))?;
    for win in 0..i32::from(fighter.wins.min(4)) {
        screen.block([left(25 - win / 2 * 5, 4), top - 1 + win % 2 * 6, 4, 4], GOLD)?;
    }
    let at = Point::new(left(146, 0), top + 7);
    let mut name = |text: Arguments<'_>| label(text, at, &FONT_6X10, colour(seat), screen);
    let number = seat.number() + 1;
    if fighter.sparring { name(format_args!("CPU")) } else { name(format_args!("P{number}")) }
}

/// Centred text with a shadow.
fn label<D: Shapes>(
    text: Arguments<'_>,
    at: Point,
    font: &MonoFont<'_>,
    colour: Rgb565,
    screen: &mut D,
) -> Drawn<D> {
    let mut line = heapless::String::<48>::new();
    // A line that does not fit is shown cut short.
    line.write_fmt(text).ok();
    // Letters are slow to draw, and on the footer a shadow would not show.
    let shadow = (at.y < FOOTER).then_some((at + Point::new(1, 1), INK));
    for (at, colour) in shadow.into_iter().chain([(at, colour)]) {
        let style = MonoTextStyle::new(font, colour);
        Text::with_alignment(&line, at, style, Alignment::Center).draw(screen)?;
    }
    Ok(())
}
