//! Recordings and captures: round trips, limits, hostile bytes and golden files.

mod capture;
mod hostile;
mod recording;
mod tape;
