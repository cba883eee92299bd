//! A game that is not portable, with which the tests prove that the cross-check can fail.

#![no_std]
#![no_main]

mod game;

tickstep_runner::main!(game::Unportable);
