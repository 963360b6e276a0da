name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Install the oldest supported Rust
        run: |
          rustup toolchain install 1.95.0 --profile minimal --component clippy
          rustup override set 1.95.0
      - run: cargo clippy --locked --workspace --all-targets -- -D warnings
      - run: cargo test --locked --workspace --no-fail-fast
      - name: Test what needs PowerShell, Git Bash or administrator rights
        if: runner.os == 'Windows' && !cancelled()
        shell: bash
        env:
          TEST_MAY_EDIT_REGISTRY: 1
        run: |
          cargo test --locked --test windows -- --ignored
          cargo test --locked --lib -- --ignored sys::
