# Builds and tests for machines other than this one. docs/install.md describes them.

DIST_PLATFORMS ?= linux-x86_64 linux-aarch64
DIST_FEATURES ?= $(FEATURES)
# Debian has no Lua 5.5.
EMULATED_FEATURES ?= $(filter-out lua55,$(DIST_FEATURES))

rust_target_linux-x86_64 := x86_64-unknown-linux-gnu
rust_target_linux-aarch64 := aarch64-unknown-linux-gnu
rust_target_linux-i686 := i686-unknown-linux-gnu
rust_target_linux-x86_64-musl := x86_64-unknown-linux-musl

DIST_MODULES := $(foreach platform,$(DIST_PLATFORMS),$(DIST_FEATURES:%=build/dist/$(platform)/%/aoi.so))

.PHONY: dist test-arm test-x86 test-32-bit check-platforms lint-workflows

## Other platforms

dist: $(DIST_MODULES) ## ready modules, archives and checksums in build/dist, for DIST_PLATFORMS and DIST_FEATURES
	scripts/dist-pack $^

test-arm: $(EMULATED_FEATURES:%=build/dist/linux-aarch64/%/aoi.so) ## the aarch64 modules of `dist` under qemu
	@$(NEED) qemu-aarch64 lua5.4 busted protoc
	scripts/cross $(rust_target_linux-aarch64) test --no-default-features --lib kernel
	spec/emulated.sh arm64 $^

test-x86: $(EMULATED_FEATURES:%=build/dist/linux-x86_64/%/aoi.so) ## the x86-64 modules of `dist` under qemu, without AVX2
	@$(NEED) qemu-x86_64 lua5.4 busted protoc
	spec/emulated.sh amd64 $^

test-32-bit: build/cross/linux-i686/lua54/aoi.so ## an i686 module under qemu
	@$(NEED) qemu-i386 lua5.4 busted protoc
	spec/emulated.sh i386 $^

check-platforms: build/cross/linux-x86_64-musl/lua54/aoi.so ## link a module for musl, and compile for macOS
	scripts/cross aarch64-apple-darwin check --all-targets

lint-workflows: ## actionlint
	@$(NEED) actionlint
	actionlint

# The stem of both rules is <platform>/<feature>.
stem_target = $(or $(rust_target_$(*D)),$(error There is no platform $(*D)))

define cross_compile
@$(NEED) cc cross-toolchain $(if $(filter %-i686,$(*D)),i686-linux-gnu-gcc) $(if $(filter %-musl,$(*D)),musl-gcc)
scripts/cross $(stem_target) rustc --release --lib --crate-type cdylib --no-default-features --features $(*F) $(extra_flags)
@mkdir -p $(@D)
install -m 755 target/cross/$(stem_target)/release/libaoi.so $@
endef

# Debian's musl-gcc comes without the libgcc_s that Rust links against.
build/cross/linux-x86_64-musl/%: extra_flags := -- -L $(CURDIR)/.tools/cross/lib

build/dist/%/aoi.so: $(SOURCES) scripts/cross
	$(cross_compile)

build/cross/%/aoi.so: $(SOURCES) scripts/cross
	$(cross_compile)
