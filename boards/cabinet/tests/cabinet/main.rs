//! The whole cabinet, as its operator and its players meet it.

mod arcade;
mod console;
mod controls;
mod house;
mod lcd;
mod money;
mod network;
mod numbering;
mod screen;
mod service;
mod solvency;
mod stall;
mod test_page;
mod timeline;
mod troubles;
