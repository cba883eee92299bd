//! Picos and BusyBox's DHCP server, on the project's switch.
//!
//! The test runs itself again in a new network namespace, whose only interface is a tap that leads
//! to that switch. So neither the server nor the commands can reach anything else.

use super::{FIRST, SECOND, assert_both_play, kinds, room, scenario, seconds};
use brawl::Brawl;
use serde_json::Value;
use smoltcp::phy::{Device, Medium, RxToken, TunTapInterface, TxToken};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{env, fs, iter, thread};
use tickstep::Cabinet;
use tickstep_host::boards::pico::{Firmware, Room, Watcher};

/// Names the namespace that the test came from.
const OUTSIDE: &str = "TICKSTEP_OUTER_NETWORK";
const TAP: &str = "switch";
const STEP: Duration = Duration::from_millis(5);
const CONFIGURATION: &str = "\
interface switch
start 192.168.77.50
end 192.168.77.59
min_lease 1
option lease 6
option subnet 255.255.255.0
lease_file leases
";

/// Returns whether this is the run inside. The other has then seen that one pass.
fn enter_own_network() -> bool {
    let namespace = fs::read_link("/proc/self/ns/net").unwrap();
    if let Some(outside) = env::var_os(OUTSIDE) {
        assert_ne!(namespace, outside);
        return true;
    }
    // Building may need the registry.
    Firmware::find::<Brawl>(None).unwrap();
    let status = Command::new("unshare")
        .args(["--user", "--map-root-user", "--net"])
        .arg(env::current_exe().unwrap())
        .args(["--exact", "--nocapture", thread::current().name().unwrap()])
        .env(OUTSIDE, namespace)
        .status()
        .expect("run `.ci/setup dhcp`");
    assert!(status.success(), "it failed, or this machine allows no namespace with a tap");
    false
}

struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

fn start_server(directory: &Path) -> Process {
    fs::write(directory.join("udhcpd.conf"), CONFIGURATION).unwrap();
    fs::write(directory.join("leases"), "").unwrap();
    let mut command = Command::new("busybox");
    // Its wait for another owner of an address would be in real time.
    command.args(["udhcpd", "-f", "-a", "1", "udhcpd.conf"]).current_dir(directory);
    Process(command.spawn().expect("run `.ci/setup dhcp`"))
}

/// What each console has last said of DHCP.
#[derive(Default)]
struct Leases([String; 2]);

impl Watcher for Leases {
    fn line(&mut self, time: Duration, cabinet: Cabinet, line: &str) {
        if line.contains("DHCP") {
            println!("{time:.1?}, cabinet {cabinet}: {line}");
            self.0[cabinet.index()] = line.into();
        }
    }
}

struct Site<'s> {
    room: Room<'s, Brawl>,
    tap: TunTapInterface,
    now: Duration,
    leases: Leases,
}

impl<'s> Site<'s> {
    fn new(room: Room<'s, Brawl>) -> Self {
        let tap = TunTapInterface::new(TAP, Medium::Ethernet).unwrap();
        for line in ["address add 192.168.77.1/24 broadcast + dev switch", "link set switch up"] {
            assert!(Command::new("ip").args(line.split(' ')).status().unwrap().success());
        }
        Self { room, tap, now: Duration::ZERO, leases: Leases::default() }
    }

    fn step(&mut self) {
        let (tap, stamp) = (&mut self.tap, smoltcp::time::Instant::ZERO);
        let arrived = iter::from_fn(|| Some(tap.receive(stamp)?.0.consume(<[u8]>::to_vec)));
        for frame in self.room.exchange(arrived) {
            tap.transmit(stamp).unwrap().consume(frame.len(), |room| room.copy_from_slice(&frame));
        }
        self.now += STEP;
        self.room.run_until(self.now, &mut self.leases).unwrap();
    }

    #[track_caller]
    fn await_leases(&mut self, wanted: [bool; 2]) {
        let limit = self.now + seconds(15.0);
        while self.leases.0.each_ref().map(|line| line.contains("192.168.77.5")) != wanted {
            assert!(self.now < limit, "the leases are {:?}", self.leases.0);
            self.step();
        }
    }

    fn run_for(&mut self, time: f64) {
        (0..seconds(time).div_duration_f64(STEP) as u32).for_each(|_| self.step());
    }

    fn command(&mut self, line: &str, directory: &Path) -> Value {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tickstep"));
        command.args(line.split(' ')).arg("--json").env_remove("TICKSTEP_KEY");
        let mut child = command.current_dir(directory).stdout(Stdio::piped()).spawn().unwrap();
        while child.try_wait().unwrap().is_none() {
            self.step();
        }
        serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap()
    }

    fn turn_dhcp_on(&mut self, cabinet: Cabinet) {
        self.room.pico(cabinet).type_text("network dhcp\rsave\r");
    }
}

#[test]
fn cabinets_are_serviced_at_their_leases_and_play_on_when_the_server_goes() {
    if !enter_own_network() {
        return;
    }
    let (scenario, directory) = (scenario("--seconds 1"), tempfile::tempdir().unwrap());
    let (mut site, directory) = (Site::new(room(&scenario)), directory.path());
    let server = start_server(directory);
    let search = "--dhcp 0 --broadcast 192.168.77.255 --wait 30";
    site.run_for(0.5);
    site.turn_dhcp_on(FIRST);
    site.await_leases([true, false]);
    site.run_for(1.0);
    let mixed = site.command(&format!("status 0 {search}"), directory);
    assert_eq!(mixed["cabinets"][0]["peers"][0], 1, "{mixed}");

    site.turn_dhcp_on(SECOND);
    site.await_leases([true, true]);
    assert_ne!(site.leases.0[0], site.leases.0[1]);
    // Longer than a lease, so each is renewed.
    site.leases = Leases::default();
    site.run_for(7.0);
    assert_eq!(site.leases.0, ["", ""]);
    let both = site.command(&format!("status 0 1 {search}"), directory);
    assert!(both["ok"] == true && both["cabinets"][1]["peers"][0] == 0, "{both}");
    let pulled = site.command(&format!("pull 1 --interrupt -o . {search}"), directory);
    let verify = format!("replay verify {}", pulled["files"][0]["path"].as_str().unwrap());
    let last = pulled["files"].as_array().unwrap().last().unwrap();
    assert!(last["bytes"].as_u64().unwrap() > 512, "it should take several answers: {pulled}");
    assert_eq!(site.command(&verify, directory)["ok"], true);

    drop(server);
    let gone_at = site.now.as_secs_f64();
    while !site.leases.0.iter().all(|line| line.contains("no DHCP lease")) {
        assert!(site.now < seconds(gone_at + 8.0), "a lease has not run out");
        site.step();
    }
    site.run_for(1.0);
    let restarted_at = site.now.as_secs_f64();
    [FIRST, SECOND].into_iter().for_each(|it| site.room.pico(it).type_text("save\r"));
    site.run_for(4.0);

    let report = site.room.finish(&mut ()).unwrap();
    assert_both_play(&report);
    for cabinet in &report.cabinets {
        let undisturbed =
            cabinet.events.iter().all(|it| !(gone_at..restarted_at).contains(&it.time));
        assert!(undisturbed && kinds(cabinet).last() == Some(&"started"), "{report:#?}");
    }
}
