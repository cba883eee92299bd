//! What connects a tickstep session to a machine: its link, clock and controls, and the loop.

#![no_std]
#![forbid(unsafe_code)]

mod link;

pub use link::{AsyncLink, Clock, Link};
