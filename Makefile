# Every target installs what it needs and says so.

.PHONY: demo test test-all setup firmware format lint features
.NOTPARALLEL:

WORKSPACES := . benches/firmware host-tests/fuzz \
	$(addprefix boards/,mps2 nucleo-f767zi w5500-evb-pico runner template)
DENY := -- -D warnings
# In one directory, so that the workspaces share their macros and build scripts.
CLIPPY := CARGO_TARGET_DIR=$(CURDIR)/target cargo clippy -q --locked

demo: setup
	cargo run -- boards --seconds 10 --rtt 100 --loss 5

test: lint firmware
	cargo test --locked --features tickstep-host/emulated,tickstep-hal/std,tickstep-hal/embassy-net
	cargo run -q --locked -p tickstep-benches -- check

test-all: test features
	.ci/setup browser
	TICKSTEP_DEVIATIONS=3 cargo test --locked -p tickstep-host --all-features
	cargo run -q --locked -- swarm --seeds 1000..4000
	.ci/consoles
	.ci/newcomer

setup:
	.ci/setup

firmware:
	.ci/firmware --lint

format:
	for workspace in $(WORKSPACES); do (cd $$workspace && cargo fmt --all) || exit; done

lint: setup
	.ci/setup window
	for workspace in $(WORKSPACES); do (cd $$workspace && cargo fmt --all --check) || exit; done
	$(CLIPPY) --workspace --all-targets --all-features $(DENY)
	cd host-tests/fuzz && $(CLIPPY) --no-default-features --all-targets $(DENY)
	cd boards/mps2 && $(CLIPPY) --lib --bins --examples $(DENY)
	cd boards/runner && $(CLIPPY) --workspace --target thumbv7m-none-eabi $(DENY)
	cd boards/runner && $(CLIPPY) --target powerpc-unknown-linux-gnu $(DENY)
	cd benches/firmware && $(CLIPPY) --target thumbv7m-none-eabi $(DENY)
	cd boards/template && $(CLIPPY) --all-targets $(DENY)
	cd boards/template/firmware && $(CLIPPY) -p pong-firmware -p pong-runner $(DENY)

# Each feature alone, and the documentation with all of them.
features:
	for crate in tickstep tickstep-hal tickstep-cabinet tickstep-host; do \
		$(CLIPPY) -p $$crate --no-default-features $(DENY) || exit; done
	for feature in tickstep/defmt $(addprefix tickstep-hal/,std embassy-net flash defmt) \
		$(addprefix tickstep-cabinet/,embassy-net defmt) $(addprefix tickstep-host/,brawl window); do \
		$(CLIPPY) -p $${feature%/*} --no-default-features --features $${feature#*/} $(DENY) || exit; done
	RUSTDOCFLAGS="-D warnings" cargo doc -q --locked --no-deps --all-features
