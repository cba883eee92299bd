//! Hands the linker scripts to every firmware that depends on this crate.

fn main() {
    println!("cargo::rerun-if-changed=link");
    println!("cargo::rustc-link-search={}/link", env!("CARGO_MANIFEST_DIR"));
    let game = if cfg!(feature = "game-in-ram") { "game-in-ram" } else { "game-in-flash" };
    println!("cargo::rustc-link-search={}/link/{game}", env!("CARGO_MANIFEST_DIR"));
    if cfg!(feature = "raid") {
        println!("cargo::rustc-link-arg-bin=raid-w5500-evb-pico=--defsym=_stack_size=58K");
    }
    // Link arguments stop at this package, but libraries reach its dependants, and the linker
    // reads a library that turns out to be text as a script.
    println!("cargo::rustc-link-lib=static:-bundle,+verbatim=board.x");
}
