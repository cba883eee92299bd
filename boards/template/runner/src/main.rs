//! Pong, for `tickstep crosscheck`.

#![no_std]
#![no_main]

tickstep_runner::main!(pong::Pong);
