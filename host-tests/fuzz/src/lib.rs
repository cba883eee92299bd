//! What the fuzz targets do with their input, and the seeds that they start from.
//! docs/testing.md says how to run them.

pub mod cabinet;
pub mod datagram;
pub mod files;
mod game;
