#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| tickstep_fuzz::files::recording(input));
