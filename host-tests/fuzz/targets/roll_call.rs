#![cfg_attr(fuzzing, no_main)]

tickstep_fuzz::target!(tickstep_fuzz::roll_call::run);
