//! One of two cabinets with a line, and nothing else lent.

#![no_std]
#![no_main]

use rig::{Files, Pad, Tally};
use tickstep::{Line, Medium, Session, Storage};
use workload::Crowd;

/// The micro:bit's stack has no room for building it.
static mut LINE: Line = Line::new(Medium::new());

rig::main!(run);

fn run(files: &mut Files) {
    let setup = files.setup();
    let config = rig::config(setup);
    let (mut storage, line) = (Storage::<Crowd<Tally>>::new(), &raw mut LINE);
    // SAFETY: this runs once, and nothing else names the line.
    let line = unsafe { &mut *line };
    let bytes = size_of_val(&storage) + size_of_val(line);
    rig::play(
        files,
        setup,
        bytes,
        &mut Pad::default(),
        |_| {},
        || {
            let mut session = Session::new(&mut storage, &config)?;
            session.lend_line(line);
            Ok(session)
        },
    );
}
