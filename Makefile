# `make help` lists the targets.

LUA ?= lua5.4
CARGO ?= cargo
CARGO_TARGET_DIR ?= target
FUZZ_SECONDS ?= 600
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
export CARGO_TARGET_DIR
MAKEFLAGS += --no-print-directory

# Programs that the system's packages lack are installed under .tools.
export PATH := $(PATH):$(CURDIR)/.tools/bin
NEED := scripts/need
LUA55 = $(NEED) --or-skip lua5.5 "a check on Lua 5.5" lua5.5

FEATURES := lua51 lua53 lua54 lua55 luajit
interpreter = $(if $(filter lua55,$1),$(LUA55),$(subst luajit,scripts/luajit,$(subst lua5,lua5.,$1)))

# The Cargo feature for an interpreter, as a shell expression: the interpreter may be installed only just before use.
feature_of = $$($1 scripts/feature.lua)

# $(call run,FEATURE,INTERPRETER) runs Lua against that build, with the checkout's Lua files ahead of the embedded ones.
run = LUA_CPATH="build/$1/?.so;build/support/?.so;;" LUA_PATH="lua/?.lua;lua/?/init.lua;./?.lua;;" $2
run_chosen = $(call run,$(call feature_of,$(LUA)),$(LUA))

# $(call on_luas,FEATURES,SCRIPT[,DIRECTORY]) runs a script once per Lua, against the builds in build/DIRECTORY.
on_luas = $(foreach f,$1,$(call run,$3$f,$(call interpreter,$f)) $2 &&) true
on_every_lua = $(call on_luas,$(FEATURES),$1)

# Directories are listed too, so that removing a file rebuilds.
SOURCES := Cargo.toml Cargo.lock build.rs $(shell find src lua/aoi lua/native)
LIBRARY := $(CARGO_TARGET_DIR)/release/libaoi.$(if $(filter Darwin,$(shell uname -s)),dylib,so)
ALL_BUILDS := $(FEATURES:%=build/%/aoi.so)
# LuaJIT unwinds the stack in its own way, and the other Luas in one.
PANIC_FEATURES := $(if $(QUICK),lua54 luajit,$(FEATURES))
PANIC_BUILDS := $(PANIC_FEATURES:%=build/test-panic/%/aoi.so)
NODE_DIR := clients/typescript
NODE_TOOLS := $(NODE_DIR)/node_modules/.package-lock.json
TS_CLIENT := $(NODE_DIR)/dist/index.js
CHECKS := valgrind model misuse faults callbacks loading panics dropped caps limits soak

# Every build passes through the one file $(LIBRARY), so only `make test`, which allows for that, runs jobs side by side.
ifndef SIDE_BY_SIDE
.NOTPARALLEL:
endif

.PHONY: build skynet install rock clean demo demo-skynet play bench bench-games bench-packets bench-skynet \
	test first-lane second-lane lint-and-test-rust test-rust test-lua \
	test-page test-typescript test-skynet test-play test-rock $(CHECKS) simulate fuzz \
	lint lint-rust lint-lua lint-types lint-page help \
	need-lua need-skynet need-test-tools

## Build

build: ## build/<feature>/aoi.so for LUA=<interpreter>
	@feature=$(call feature_of,$(LUA)) && $(MAKE) build/$$feature/aoi.so

# Every agent loads these. skynet shares the code of a file among its services, but not that of an embedded module.
HANDLE_FILES := $(addprefix skynet/,init guard line mailbox methods handle world) internal/observers

skynet: need-skynet ## build for the Lua of SKYNET_DIR=<built skynet>, and copy to its luaclib/ and lualib/aoi/
	@$(MAKE) install LUA="$(SKYNET_DIR)/3rd/lua/lua" LIBDIR="$(SKYNET_DIR)/luaclib"
	mkdir -p "$(SKYNET_DIR)/lualib/aoi/skynet" "$(SKYNET_DIR)/lualib/aoi/internal"
	for file in $(HANDLE_FILES); do install -m 644 lua/aoi/$$file.lua "$(SKYNET_DIR)/lualib/aoi/$$file.lua" || exit; done

install: build ## copy aoi.so to LIBDIR=<directory>
	@test -n "$(LIBDIR)" || { echo "Set LIBDIR to a directory on package.cpath." >&2; exit 1; }
	mkdir -p "$(LIBDIR)"
	install -m 755 build/$(call feature_of,$(LUA))/aoi.so "$(LIBDIR)/aoi.so"

rock: URL ?= git+file://$(CURDIR)
rock: ## a rockspec and a source rock in build/, for the git repository at URL=git+<address> (default: this one)
	mkdir -p build
	URL="$(URL)" $(LUA) scripts/rockspec.lua < rockspec/aoi-scm-1.rockspec > build/aoi-scm-1.rockspec
	cd build && luarocks pack aoi-scm-1.rockspec

# `install` replaces the file instead of writing into it, which would crash a process that has it loaded.
define compile
@sh $(NEED)
$(CARGO) rustc --release --locked --lib --crate-type cdylib --no-default-features --features $1 $2
@mkdir -p $(@D)
install -m 755 $(LIBRARY) $@
endef

build/%/aoi.so: $(SOURCES)
	$(call compile,$*)

# The release profile decides what a panic does. Optimising would only take time.
build/test-panic/%/aoi.so: $(SOURCES)
	$(call compile,"$* test-panic",-- -C opt-level=0)

build/support/%.so: spec/support/%.c
	@mkdir -p $(@D)
	$(CC) -std=c99 -O2 -Wall -Wextra -Werror -shared -fPIC -o $@ $<

build/support/floor.so: bench/packets/floor.c
	@mkdir -p $(@D)
	$(CC) -O3 -mavx2 -mbmi -shared -fPIC -o $@ $<

clean: ## remove what was built
	rm -rf build target fuzz/target $(NODE_DIR)/dist

## Run

demo: need-lua build ## a small MMO scene, and a page that replays it
	@$(run_chosen) examples/demo.lua

demo-skynet: skynet ## a server in two skynet processes, with a gate, agents and bots
	@examples/skynet/run.sh "$(SKYNET_DIR)"

play: skynet $(TS_CLIENT) ## a small game for the browser, on 127.0.0.1; PORT=<n> chooses the port
	@examples/play/run.sh "$(SKYNET_DIR)"

bench-skynet: skynet ## how many clients a scene and a world hold, optionally beside BASELINE=<an older aoi.so>
	@"$(SKYNET_DIR)/3rd/lua/lua" bench/skynet/run.lua "$(SKYNET_DIR)" $(BASELINE)

bench: need-lua build ## the benchmarks, with ARGS=<their options>
ifndef ARGS
	@$(MAKE) bench-games
endif
	@$(run_chosen) bench/run.lua $(ARGS)
ifndef ARGS
	@$(MAKE) bench-packets
	@$(run_chosen) bench/shard.lua
	@$(run_chosen) bench/siege.lua
	@$(run_chosen) bench/snapshots.lua
	@$(if $(AOI_PEERS),$(run_chosen) bench/adapters.lua)
endif

IS_LUA54 = $(filter lua54,$(shell $(LUA) scripts/feature.lua))

bench-games: need-lua build ## six games with many features each, on Lua 5.4; ARGS=<games>, BASELINE=<an older aoi.so>
	@$(if $(IS_LUA54),BASELINE="$(BASELINE)" $(run_chosen) bench/games.lua $(ARGS), \
	  echo "The games did not run: they need LUA=lua5.4.")

HAS_AVX2 = $(shell grep -s -m1 -ow avx2 /proc/cpuinfo)

bench-packets: need-lua build ## the bare tick with aoi.sync, on Lua 5.4; ARGS=<race, features, bytes>
	@$(if $(IS_LUA54),$(if $(HAS_AVX2),$(MAKE) build/support/floor.so &&) \
	  $(run_chosen) bench/packets.lua $(ARGS), \
	  echo "The packet benchmarks did not run: they need LUA=lua5.4.")

## Test

test: need-test-tools ## lint, test-rust, test-lua, test-page, the clients' tests and a short form of each check but fuzz
	@$(MAKE) -j2 SIDE_BY_SIDE=1 QUICK=1 first-lane second-lane
	@$(MAKE) -j$(JOBS) --output-sync --assume-old=build SIDE_BY_SIDE=1 QUICK=1 $(FIRST_LANE:%=specs-%) $(CHECKS) test-page
ifdef SKYNET_DIR
	@$(MAKE) test-skynet
else
	@echo "The skynet tests did not run: set SKYNET_DIR to a built skynet tree."
endif

# An optimised build keeps one core busy, so there are two lanes of about one length, each with its own $(LIBRARY).
FIRST_LANE := $(filter-out luajit,$(FEATURES))

first-lane:
	@$(MAKE) SIDE_BY_SIDE= $(FIRST_LANE:%=build/%/aoi.so)

second-lane: lint-and-test-rust
	@$(MAKE) SIDE_BY_SIDE= CARGO_TARGET_DIR=$(CARGO_TARGET_DIR)/second-lane $(PANIC_BUILDS) build/support/allocator.so \
	  specs-luajit test-typescript test-csharp

lint-and-test-rust:
	@$(MAKE) SIDE_BY_SIDE= lint test-rust

test-rust: ## Rust unit and property tests
	$(CARGO) test --locked

test-lua: $(FEATURES:%=specs-%) ## the specs on each Lua; specs-<feature> runs one, with ARGS=<busted's options>

# In the short form, the long random games run on one Lua with integers and on one without.
specs-%: build/%/aoi.so
	$(call run,$*,$(call interpreter,$*)) spec/run.lua $(if $(QUICK),$(if $(filter lua51 lua54,$*),,--exclude-tags=long)) $(ARGS)

# Lua 5.5 has no busted. It runs the native module's specs, borrowing Lua 5.4's luassert.
specs-lua55: build/lua55/aoi.so
	@LUA_PATH_5_5="./?.lua;$$(lua5.4 -e 'io.write(package.path)')" $(call run,lua55,$(LUA55)) spec/run.lua spec/core/*_spec.lua

test-page: build $(NODE_TOOLS) ## the page of aoi.debug, in Chromium
	@$(call run,$(call feature_of,$(LUA)),LUA="$(LUA)" $(NEED)) --or-skip node "the page's tests" \
	  node --test --test-concurrency=1 --test-reporter=spec spec/debug/page/*.test.mjs

test-typescript: $(TS_CLIENT) ## the TypeScript client, beside the Lua client and as a package
	@$(NEED) lua5.4
	@$(NEED) --or-skip node "the TypeScript client's tests" node --test --test-reporter=spec $(NODE_DIR)/test/*.test.js

$(NODE_TOOLS): $(NODE_DIR)/package-lock.json
	@$(NEED) npm
	@$(NEED) --or-skip npm "installing Node's tools" npm ci --prefix $(NODE_DIR) --ignore-scripts

$(TS_CLIENT): $(NODE_TOOLS) $(NODE_DIR)/tsconfig.json $(wildcard $(NODE_DIR)/src/*.ts)
	@$(NEED) --or-skip npm "building the TypeScript client" npm run --prefix $(NODE_DIR) --silent build

test-skynet: skynet test-play ## the tests on a real skynet, given SKYNET_DIR
	spec/skynet/run.sh "$(SKYNET_DIR)"

test-play: skynet $(TS_CLIENT) ## the game of `make play`, with two players in Chromium
	@SKYNET_DIR="$(SKYNET_DIR)" $(NEED) --or-skip node "the game's test" \
	  node --test --test-reporter=spec spec/skynet/play.test.mjs

test-rock: ## install the last commit with LuaRocks in three ways, and use it
	@$(NEED) cc git zip unzip lua5.4 luarocks
	spec/rock.sh

## Checks (SEED=<n> and ROUNDS=<n> vary the random ones)

model: $(ALL_BUILDS) ## random scenes against brute force
	@$(call on_every_lua,spec/checks/model.lua)
	@$(call on_every_lua,spec/checks/collider_model.lua)

simulate: build/lua54/aoi.so ## regions over bad links, with new maps, snapshots and deaths, in SEEDS=<n> worlds (20)
	SEEDS=$(or $(SEEDS),20) $(MAKE) specs-lua54 ARGS="$(patsubst %,spec/shard/%_spec.lua,simulation remap snapshot)"

misuse: $(ALL_BUILDS) ## every function with wrong types and extreme values
	@$(call on_every_lua,spec/checks/misuse.lua)

faults: $(ALL_BUILDS) build/support/allocator.so ## each Lua allocation fails in turn
	@$(call on_every_lua,spec/checks/faults.lua)

callbacks: $(ALL_BUILDS) ## metamethods and finalizers that meddle during a call
	@$(call on_every_lua,spec/checks/callbacks.lua)

loading: $(ALL_BUILDS) ## each build is loaded by each other Lua, and by one with a larger LUA_IDSIZE
	@$(NEED) cc valgrind
	@$(call on_every_lua,spec/checks/loading.lua)

panics: $(PANIC_BUILDS) ## a panic in the core
	@$(call on_luas,$(PANIC_FEATURES),spec/checks/panics.lua,test-panic/)

dropped: $(ALL_BUILDS) ## spaces and colliders that are dropped without close
	@$(call on_every_lua,spec/checks/dropped.lua)

# The cap on processor time only turns a hang into a failure.
caps: build ## max_bytes on the paths that grow most, and the memory of bounds, in 2 GiB of address space
	@ulimit -v 2097152 && ulimit -t 1200 && $(run_chosen) spec/checks/caps.lua
	@ulimit -v 2097152 && ulimit -t 1200 && $(run_chosen) spec/checks/sync_caps.lua

limits: build ## crowds and huge numbers in 3 GiB of address space
	@ulimit -v 3145728 && ulimit -t 1200 && $(run_chosen) spec/checks/limits.lua

soak: build ## 50 million calls, or CALLS=<n>, with flat memory
	@$(run_chosen) spec/checks/soak.lua

VALGRIND := valgrind --quiet --error-exitcode=1 --leak-check=full --errors-for-leak-kinds=definite \
	--show-leak-kinds=definite
SYNC_BOUNDARY := spec/sync/encoder_spec.lua spec/sync/events_spec.lua spec/sync/handover_spec.lua
GRID_AND_COLLIDER := --filter='%(grid' --filter=collider

# Optimised Rust branches on the unused payload of a `None`, which memcheck takes for a fault.
# So uninitialised values are looked for in the unoptimised build, and everything else in the real one.
under_valgrind = $(call run,$(call feature_of,$(LUA)),$(VALGRIND) --undef-value-errors=no $(LUA))
unoptimised_under_valgrind = $(call run,test-panic/$(call feature_of,$(LUA)),$(VALGRIND) $(LUA))

valgrind: build build/support/allocator.so ## the native module's specs and the random checks under valgrind
	@$(NEED) valgrind
	@$(under_valgrind) spec/run.lua --exclude-tags=large spec/core $(if $(QUICK),$(GRID_AND_COLLIDER))
	@$(under_valgrind) spec/run.lua $(if $(QUICK),--exclude-tags=long $(SYNC_BOUNDARY),spec/sync)
ifndef QUICK
	@for check in model collider_model misuse faults callbacks; do \
	  QUICK=1 $(under_valgrind) spec/checks/$$check.lua || exit; \
	done
	@$(MAKE) build/test-panic/$(call feature_of,$(LUA))/aoi.so
	@ROUNDS=1 $(unoptimised_under_valgrind) spec/checks/model.lua
endif

# The core is safe Rust but for the vector kernels, so it runs without a sanitizer, which would need a nightly compiler.
fuzz: ## call sequences against a linear scan for FUZZ_SECONDS=600, then snapshots for half and packets for a tenth of that
	@$(NEED) cargo-fuzz
	$(CARGO) fuzz run --sanitizer none --debug-assertions calls -- \
	  -max_total_time=$(FUZZ_SECONDS) -max_len=3000 -len_control=0
	mkdir -p fuzz/corpus/restore
	$(CARGO) fuzz run --sanitizer none --debug-assertions restore fuzz/corpus/restore spec/stored -- \
	  -max_total_time=$$(($(FUZZ_SECONDS) / 2 + 1)) -max_len=4000 -len_control=0 -timeout=10 -malloc_limit_mb=64
	$(CARGO) fuzz run --sanitizer none --debug-assertions decode -- -max_total_time=$$(($(FUZZ_SECONDS) / 10 + 1))

## Lint

lint: lint-rust lint-lua lint-types lint-page lint-csharp ## all four below, and lint-csharp

lint-rust: ## rustfmt, and clippy for each Lua
	$(CARGO) fmt --check
	$(CARGO) fmt --check --manifest-path fuzz/Cargo.toml
	$(CARGO) clippy --locked --all-targets -- -D warnings
	for feature in $(filter-out lua54,$(FEATURES)); do \
	  $(CARGO) clippy --locked --no-default-features --features $$feature -- -D warnings || exit; \
	done

lint-lua: ## luacheck
	luacheck --quiet .

lint-types: ## lua-language-server on lua/
	@$(NEED) --or-skip lua-language-server "the type check" \
	  lua-language-server --check lua --configpath "$(CURDIR)/.luarc.json" --logpath "$(CURDIR)/build/luals"

lint-page: $(TS_CLIENT) ## ESLint on all scripts, and TypeScript on the client and the pages
	@$(NEED) --or-skip npm "the scripts' lint" npm run --prefix $(NODE_DIR) --silent lint

include scripts/csharp.mk scripts/platforms.mk

help:
	@awk -F ':.*## ' '/^## /{ print "\n" substr($$0, 4) } NF == 2 && !/^\t/{ printf "  %-15s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

need-lua:
	@$(NEED) cc $(LUA)

need-test-tools:
	@$(NEED) cc lua5.1 lua5.3 lua5.4 rolling-luajit busted luacheck protoc valgrind lua5.5 lua-language-server

need-skynet:
	@test -x "$(SKYNET_DIR)/3rd/lua/lua" || { echo "Set SKYNET_DIR to a skynet tree that has been built." >&2; exit 1; }

.PRECIOUS: build/%/aoi.so build/test-panic/%/aoi.so build/support/%.so
