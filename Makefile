# Every target installs what it needs and says so. docs/testing.md describes the checks.

# What `test-all` adds to `test`. Each can be run alone.
SLOW_CHECKS := slow-tests swarm compat semver features uf2 cartridge consoles newcomer c libretro
CHECKS := test test-all pico-figures lint lint-format lint-host lint-firmware $(SLOW_CHECKS)
.PHONY: demo setup setup-test firmware format header $(CHECKS)

# Cargo would take make's -j2 for its own limit.
unexport MAKEFLAGS MFLAGS

# All checks build in one directory and in one way, so that nothing is compiled twice. That holds
# for the firmware that tests build, too. Use plain `cargo test` to debug.
$(CHECKS): export CARGO_TARGET_DIR := $(CURDIR)/target/checks
$(CHECKS): export CARGO_PROFILE_RELEASE_DEBUG := false

# Every feature but defmt, which only links on a board.
HOST := --locked --profile suite --workspace --features tickstep-benches/emulated \
	$(addprefix --features tickstep-host/,window slow browser) --features tickstep-cabinet/embassy-net \
	--features tickstep-hal/dhcp
# Tests whose path contains one of these wait for `test-all`.
SLOW_TESTS := slow:: browser::
WRAPPER := $(CURDIR)/.ci/lint-rustc
LINT := RUSTC_WRAPPER=$(WRAPPER) cargo build -q
LINT_FIRMWARE := env -u RUSTFLAGS -u CARGO_ENCODED_RUSTFLAGS $(LINT) --locked --release

demo: setup
	cargo run -- boards --board pico --seconds 12 --rtt 100 --jitter 10 --loss 5 --screen target/demo
	@echo "What the two screens showed:" target/demo/*.gif

firmware:
	.ci/firmware

setup:
	.ci/setup

setup-test: setup
	.ci/setup window
	.ci/setup firmware

format:
	for workspace in . boards boards/template; do (cd $$workspace && cargo fmt --all) || exit; done
	rustfmt --edition 2024 host-tests/compat/src/main.rs

# The tests run after all building, as boards play in real time.
test: lint
	cargo test $(HOST) --no-fail-fast -- $(addprefix --skip ,$(SLOW_TESTS))

test-all: test $(SLOW_CHECKS)

# The two builds fill each other's idle cores.
lint: setup-test
	$(MAKE) --no-print-directory -j2 -o setup-test lint-firmware lint-host lint-format

lint-format:
	for workspace in . boards boards/template; do (cd $$workspace && cargo fmt --all --check) || exit; done
	rustfmt --edition 2024 --check host-tests/compat/src/main.rs

lint-host: setup-test
	$(LINT) $(HOST) --all-targets

# A crate is linted when it is first built, so each is named by the first build that needs it.
lint-firmware: setup-test
	cd boards/w5500-evb-pico && $(LINT_FIRMWARE) -p tickstep-w5500-evb-pico -p tickstep-parts
	cd boards/nucleo-f767zi && $(LINT_FIRMWARE)
	.ci/firmware --no-uf2
	cd boards/gba && LINT_ONLY=1 $(LINT_FIRMWARE)
	cd boards/mps2 && $(LINT_FIRMWARE) --lib --bins --examples \
		-p tickstep-mps2 -p tickstep -p tickstep-hal -p tickstep-cabinet -p tickstep-rig
	cd boards/mps2/raid && LINT_ONLY=1 $(LINT_FIRMWARE)
	cd benches/firmware && $(LINT_FIRMWARE)
	cd boards && LINT_ONLY=1 $(LINT_FIRMWARE) -p '*-runner' --target thumbv7m-none-eabi
	cd boards && cargo clippy -q --locked --release -p tickstep-runner \
		--target powerpc-unknown-linux-gnu --target wasm32-unknown-unknown -- -D warnings
	cd boards/template/firmware && LINT_ONLY=1 $(LINT_FIRMWARE) -p pong-firmware
	cd boards/template/firmware && LINT_ONLY=1 $(LINT_FIRMWARE) -p pong-runner
	cd boards/template/pico && LINT_ONLY=1 $(LINT_FIRMWARE)

slow-tests: lint-host
	.ci/setup browser
	.ci/setup renode
	.ci/setup dhcp
	.ci/setup gba
	TICKSTEP_DEVIATIONS=3 cargo test $(HOST) --tests -- $(SLOW_TESTS) exhaustive::

# Commits to the emulated Pico's present figures.
pico-figures: setup-test
	TICKSTEP_UPDATE_FIGURES=1 cargo test $(HOST) --test cabinets pico::figures::

swarm: lint-host
	$(CARGO_TARGET_DIR)/suite/tickstep swarm --seeds 1000..4000

compat:
	.ci/compat play
	.ci/compat maths
	.ci/compat upgrade

# Each feature alone, the kernel's tests without the tools' wide inputs, and the documentation.
features:
	for crate in tickstep tickstep-hal tickstep-cabinet tickstep-host; do \
		cargo clippy -q --locked --profile suite -p $$crate --no-default-features -- -D warnings || exit; done
	for feature in tickstep/defmt $(addprefix tickstep-hal/,std embassy-net dhcp flash serial defmt) \
		$(addprefix tickstep-cabinet/,embassy-net defmt) $(addprefix tickstep-host/,brawl raid window); do \
		cargo clippy -q --locked --profile suite -p $${feature%/*} --no-default-features --features $${feature#*/} \
			-- -D warnings || exit; done
	cargo test -q --locked --profile suite -p tickstep --tests
	RUSTDOCFLAGS="-D warnings" cargo doc -q --locked --profile suite --no-deps --all-features

uf2: lint-firmware
	.ci/firmware

# The ROM as it goes onto a cartridge, header and all.
cartridge: uf2 lint-host
	.ci/setup gba
	$(CARGO_TARGET_DIR)/suite/tickstep boards --board gba --firmware target/firmware/brawl.gba

header:
	.ci/c write-header

c libretro: export TICKSTEP = $(CARGO_TARGET_DIR)/suite/tickstep

c: lint-host
	.ci/c

libretro: lint-host
	.ci/c libretro

semver consoles newcomer:
	.ci/$@
