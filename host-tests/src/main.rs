//! The `tickstep` command: the host library applied to brawl.

fn main() -> std::process::ExitCode {
    tickstep_host::brawl_main()
}
