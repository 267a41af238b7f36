# The Rust suites that need only git, on each system that has a package. .ci/run has all suites, on Linux.
name: Platforms

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  rust:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.runner }}
    steps:
      - name: Keep line ends as they are committed
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Install Rust
        run: |
          rustup toolchain install stable --profile minimal --no-self-update
          rustup default stable
      - name: Run the demo
        run: cargo run --locked -- demo
      - name: Run the suites
        run: >-
          cargo test --locked --no-fail-fast --lib --test syntax --test lanes --test ledger --test sidecar
          --test contracts --test agents -- --skip postgres --skip shared_database
