//! Cabinets on desktops and emulated boards, worked through the `tickstep` command as a user would.
//!
//! They run in real time, so the tests wait for outcomes and never check how long those took.

mod desktop;
#[cfg(feature = "emulated")]
mod emulated;
mod hall;
#[cfg(feature = "emulated")]
mod pico;
#[cfg(target_os = "linux")]
mod serial;
#[cfg(all(feature = "window", target_os = "linux"))]
mod window;
