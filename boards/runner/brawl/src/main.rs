//! Brawl, for `tickstep crosscheck`.

#![no_std]
#![no_main]

tickstep_runner::main!(brawl::Brawl);
