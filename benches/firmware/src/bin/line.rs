//! One of two cabinets with a line, and nothing else lent.

#![no_std]
#![no_main]

use rig::{Files, Pad, Tally};
use tickstep::{Line, Medium, Session, Storage};
use workload::Crowd;

rig::main!(run);

fn run(files: &mut Files) {
    let setup = files.setup();
    let config = rig::config(setup);
    let (mut storage, mut line) = (Storage::<Crowd<Tally>>::new(), <Line>::new(Medium::new()));
    let bytes = size_of_val(&storage) + size_of_val(&line);
    rig::play(
        files,
        setup,
        bytes,
        &mut Pad::default(),
        |_| {},
        || {
            let mut session = Session::new(&mut storage, &config)?;
            session.lend_line(&mut line);
            Ok(session)
        },
    );
}
