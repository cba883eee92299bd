//! What connects a tickstep session to a machine: its link, clock and controls, and the loop.

#![no_std]
#![forbid(unsafe_code)]

mod address;
mod bot;
mod controls;
#[cfg(feature = "dhcp")]
mod dhcp;
mod drive;
#[cfg(feature = "embassy-net")]
mod embassy;
#[cfg(feature = "flash")]
pub mod flash;
mod house;
mod link;
mod picture;
mod playable;
#[cfg(feature = "serial")]
mod serial;
mod setting;
mod smoother;
mod sound;
#[cfg(feature = "std")]
mod udp;

pub use address::LanAddress;
pub use bot::Bot;
pub use controls::{Button, Controls, Credit};
#[cfg(feature = "dhcp")]
pub use dhcp::{Dhcp, DhcpStorage, Lease};
pub use drive::{join_senior_match, poll, poll_promptly, surest_state, turn};
#[cfg(feature = "embassy-net")]
pub use embassy::{EmbassyLink, Ethernet, LinkStorage, PolledLink};
pub use house::{HighScores, House, Score};
pub use link::{AsyncLink, Clock, Link};
pub use picture::{Canvas, Flip, Palette, Plain, Sheet, Viewer};
pub use playable::Playable;
#[cfg(feature = "serial")]
pub use serial::SerialLink;
pub use setting::Setting;
pub use smoother::Smoother;
#[doc(hidden)]
pub use sound::SoundSource;
pub use sound::{Sound, Sounds};
#[cfg(feature = "std")]
pub use udp::UdpLink;

#[cfg(all(doctest, feature = "serial"))]
#[doc = include_str!("../../docs/porting.md")]
struct PortingExamples;
