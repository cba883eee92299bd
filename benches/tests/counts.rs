//! The exact counts against the committed ones.

use std::process::Command;

#[test]
fn no_count_has_grown_by_over_five_percent() {
    let check = Command::new(env!("CARGO_BIN_EXE_tickstep-benches")).arg("check").status();
    assert!(check.unwrap().success());
}
