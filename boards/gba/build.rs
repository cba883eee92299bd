//! Links the ROM with `link/cartridge.x`, and lets a dependant do the same.

fn main() {
    println!("cargo::rerun-if-changed=link");
    println!("cargo::rustc-link-search={}/link", env!("CARGO_MANIFEST_DIR"));
    println!("cargo::rustc-link-arg-bins=-Tcartridge.x");
}
