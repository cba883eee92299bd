# Every target installs what it needs and says so.

.PHONY: demo test test-all setup setup-test firmware host-build format lint lint-host \
	lint-firmware features

# Cargo would take make's -j2 for its own limit.
unexport MAKEFLAGS MFLAGS

WORKSPACES := . benches/firmware host-tests/fuzz \
	$(addprefix boards/,mps2 nucleo-f767zi w5500-evb-pico runner template)
DENY := -- -D warnings
# In shared directories and with one profile, so that the workspaces reuse each other's dependencies.
clippy = CARGO_TARGET_DIR=$(CURDIR)/$(1) CARGO_PROFILE_DEV_OPT_LEVEL=1 cargo clippy -q --locked
CLIPPY := $(call clippy,target)
BOARD_CLIPPY := CARGO_PROFILE_DEV_PANIC=abort $(call clippy,target/boards)
TEST := cargo test --locked --workspace \
	--features tickstep-host/emulated,tickstep-benches/emulated,tickstep-hal/std,tickstep-hal/embassy-net

demo: setup
	cargo run -- boards --seconds 10 --rtt 100 --loss 5

# The two builds fill each other's idle cores. The tests run alone, as boards play in real time.
test: setup-test
	$(MAKE) --no-print-directory -j2 -o setup-test host-build lint-firmware
	$(TEST)

test-all: test
	$(MAKE) --no-print-directory features firmware
	.ci/setup browser
	TICKSTEP_DEVIATIONS=3 cargo test --locked -p tickstep-host --all-features
	cargo run -q --locked -- swarm --seeds 1000..4000
	.ci/consoles
	.ci/newcomer

setup:
	.ci/setup

setup-test: setup
	.ci/setup window
	.ci/setup firmware

firmware:
	.ci/firmware

host-build: lint-host
	$(TEST) -q --no-run

format:
	for workspace in $(WORKSPACES); do (cd $$workspace && cargo fmt --all) || exit; done

lint: lint-host lint-firmware

lint-host: setup-test
	for workspace in $(WORKSPACES); do (cd $$workspace && cargo fmt --all --check) || exit; done
	$(CLIPPY) --workspace --all-targets --all-features $(DENY)
	cd host-tests/fuzz && $(CLIPPY) --no-default-features --all-targets $(DENY)
	cd boards/template && $(CLIPPY) --all-targets $(DENY)

lint-firmware: setup-test
	.ci/firmware --lint
	$(BOARD_CLIPPY) -p tickstep-parts --target thumbv7m-none-eabi $(DENY)
	cd boards/mps2 && $(BOARD_CLIPPY) --lib --bins --examples $(DENY)
	cd boards/runner && $(BOARD_CLIPPY) --workspace --target thumbv7m-none-eabi $(DENY)
	cd boards/runner && $(BOARD_CLIPPY) --target powerpc-unknown-linux-gnu $(DENY)
	cd benches/firmware && $(BOARD_CLIPPY) --target thumbv7m-none-eabi $(DENY)
	cd boards/template/firmware && $(BOARD_CLIPPY) -p pong-firmware -p pong-runner $(DENY)

# Each feature alone, and the documentation with all of them.
features:
	for crate in tickstep tickstep-hal tickstep-cabinet tickstep-host; do \
		$(CLIPPY) -p $$crate --no-default-features $(DENY) || exit; done
	for feature in tickstep/defmt $(addprefix tickstep-hal/,std embassy-net flash defmt) \
		$(addprefix tickstep-cabinet/,embassy-net defmt) $(addprefix tickstep-host/,brawl window); do \
		$(CLIPPY) -p $${feature%/*} --no-default-features --features $${feature#*/} $(DENY) || exit; done
	RUSTDOCFLAGS="-D warnings" cargo doc -q --locked --no-deps --all-features
