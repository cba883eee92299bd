//! Every `tickstep` command, for Pong.

fn main() -> std::process::ExitCode {
    tickstep_host::main::<pong::Pong>()
}
