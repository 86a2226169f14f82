name: test

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    container: rust:1.95-bookworm
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
          micromamba-binary-path: /usr/local/bin/micromamba
      - run: rustup component add rustfmt clippy
      - name: make test, which leaves out the tests on skynet
        run: .ci/run

  platforms:
    runs-on: ubuntu-latest
    container: rust:1.95-bookworm
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
          micromamba-binary-path: /usr/local/bin/micromamba
      - run: make lint-workflows check-platforms test-32-bit QUICK=1
      - run: make test-arm DIST_FEATURES="lua54 luajit" QUICK=1

  macos:
    runs-on: macos-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - name: Install Lua 5.4, busted and protoc
        run: |
          brew install lua@5.4 luarocks protobuf
          lua=$(brew --prefix lua@5.4)
          echo "$lua/bin" >>"$GITHUB_PATH"
          luarocks --lua-version=5.4 --lua-dir="$lua" --tree="$RUNNER_TEMP/rocks" install busted
      - run: make test-rust build
      - name: The native module's specs and the model checks
        run: |
          export QUICK=1
          export LUA_PATH="./?.lua;$RUNNER_TEMP/rocks/share/lua/5.4/?.lua;$RUNNER_TEMP/rocks/share/lua/5.4/?/init.lua"
          export LUA_CPATH="build/lua54/?.so;$RUNNER_TEMP/rocks/lib/lua/5.4/?.so"
          lua5.4 spec/run.lua spec/core spec/sync
          lua5.4 spec/checks/model.lua
          lua5.4 spec/checks/collider_model.lua
