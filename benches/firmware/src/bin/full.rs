//! One of two cabinets with everything on: a key, joining, evidence, captures and recording.

#![no_std]
#![no_main]

use core::hint::black_box;
use rig::{Files, Pad, Tally};
use tickstep::recording::Recorder;
use tickstep::{
    Confirmed, Evidence, Frontend, Loaded, Prompt, Session, Storage, Transfer, evidence_bytes,
    transfer_bytes,
};

type Crowd = workload::Crowd<Tally>;

struct Recording {
    pad: Pad,
    recorder: Recorder<Crowd>,
}

fn discard(bytes: &[u8]) {
    black_box(bytes);
}

impl Frontend<Crowd> for Recording {
    fn input(&mut self, prompt: &Prompt<'_, Crowd>) -> Option<u16> {
        self.pad.input(prompt)
    }

    fn loaded(&mut self, loaded: &Loaded<'_, Crowd>) {
        let Loaded { frame, checksum, state, start, .. } = *loaded;
        assert!(self.recorder.loaded(&mut discard, frame, checksum, state, start).is_ok());
    }

    fn confirmed(&mut self, confirmed: &Confirmed<'_, Crowd>) {
        let Confirmed { frame, ref inputs, checksum, state, .. } = *confirmed;
        assert!(self.recorder.confirmed(&mut discard, frame, inputs, checksum, state).is_ok());
    }
}

impl AsMut<Pad> for Recording {
    fn as_mut(&mut self) -> &mut Pad {
        &mut self.pad
    }
}

rig::main!(run);

fn run(files: &mut Files) {
    let setup = files.setup();
    let mut config = rig::config(setup);
    config.key = Some(workload::KEY);
    let mut storage = Storage::<Crowd>::new();
    let mut transfer = Transfer::new([0; transfer_bytes::<Crowd>(2)]);
    let mut evidence = Evidence::new([0; evidence_bytes::<Crowd>(2, 32)]);
    let Ok(recorder) = Recorder::new(&mut discard, &[], &[]) else { unreachable!() };
    let mut frontend = Recording { pad: Pad::default(), recorder };
    let bytes = size_of_val(&storage)
        + size_of_val(&transfer)
        + size_of_val(&evidence)
        + size_of_val(&frontend.recorder);
    rig::play(files, setup, bytes, &mut frontend, write_capture, || {
        let mut session = Session::new(&mut storage, &config)?;
        session.lend_transfer(&mut transfer)?;
        session.lend_evidence(&mut evidence)?;
        Ok(session)
    });
}

fn write_capture(session: &mut Session<'_, Crowd>) {
    if let Some(mut gathered) = session.gathered() {
        assert!(gathered.write(&mut discard, &[]).is_ok());
        gathered.release();
    }
}
