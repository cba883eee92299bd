//! What reaches the speaker's pin.

use super::{FIRST, scenario, seconds};
use brawl::Brawl;
use tickstep_host::boards::pico::{Extras, Firmware, Room};

const COIN: u32 = 1 << 18;
const SAMPLES_A_MILLISECOND: usize = 48;

fn hertz(samples: &[i16]) -> usize {
    let waves = samples.windows(2).filter(|pair| pair[0] <= 0 && pair[1] > 0).count();
    waves * 1000 * SAMPLES_A_MILLISECOND / samples.len()
}

#[test]
fn a_coin_s_two_notes_are_in_the_wav_file_soon_after_it_falls() {
    let (scenario, directory) = (scenario("--cabinets 1"), tempfile::tempdir().unwrap());
    let extras = Extras { screen: Some(directory.path().into()), ..Extras::default() };
    let firmware = Firmware::find::<Brawl>(None).unwrap();
    let mut room = Room::<Brawl>::new(&scenario, &firmware, &extras).unwrap();
    room.send_players_home();
    for (until, closed) in [(6.0, COIN), (6.03, 0), (7.0, 0)] {
        room.run_until(seconds(until), &mut ()).unwrap();
        room.pico(FIRST).set_switches(closed);
    }
    room.finish(&mut ()).unwrap();

    let wav = hound::WavReader::open(directory.path().join("cabinet-0.wav")).unwrap();
    let samples: Vec<i16> = wav.into_samples().map(Result::unwrap).collect();
    let start = samples.iter().position(|sample| sample.unsigned_abs() > 500).unwrap();
    assert!((6010..6080).contains(&(start / SAMPLES_A_MILLISECOND)), "{start}");
    let mut notes = samples[start..].chunks(110 * SAMPLES_A_MILLISECOND);
    for pitch in [988, 1319, 0] {
        let heard = hertz(&notes.next().unwrap()[..80 * SAMPLES_A_MILLISECOND]);
        assert!(heard.abs_diff(pitch) < 30, "{heard} Hz for {pitch}");
    }
}
