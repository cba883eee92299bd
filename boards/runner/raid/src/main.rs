//! Raid, for `tickstep-raid crosscheck`.

#![no_std]
#![no_main]

tickstep_runner::main!(raid::Raid);
