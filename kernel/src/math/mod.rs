//! Arithmetic that gives the same bits on every processor, in debug and release builds alike.
//!
//! Every result is part of the formats: a later release returns the same bits.
//!
//! ```
//! use tickstep::math::{Angle, Fx, Vec2};
//!
//! let mut velocity = Vec2::from_angle(Angle::from_degrees(90)) * Fx::from_int(4);
//! velocity.y -= Fx::from_ratio(1, 4);
//! assert_eq!(velocity.y.to_string(), "3.75");
//! ```

mod angle;
mod axis;
mod decimal;
mod fx;
mod rng;
mod root;
mod vec2;
mod wide;

pub use angle::Angle;
pub use axis::Axis;
pub use fx::Fx;
pub use rng::Rng;
pub use vec2::Vec2;
pub use wide::WideFx;
