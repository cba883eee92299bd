//! The `tickstep-raid` command: the host library applied to raid.

fn main() -> std::process::ExitCode {
    tickstep_host::main::<raid::Raid>()
}
