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
    name: ${{ matrix.os }}, Node ${{ matrix.node }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        node: [20, 24]
        include:
          - os: ubuntu-latest
            node: 22
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - name: The demo, from a fresh clone
        run: npm run demo
      - name: Lint, types and all tests
        if: runner.os == 'Linux'
        run: .ci/run
      - name: Quick tests
        if: runner.os == 'macOS'
        run: npm test
      # The other tests drive their fixtures with sh and POSIX signals.
      - name: Tests that need no POSIX
        if: runner.os == 'Windows'
        run: npm test -- test/platforms.test.js test/installation.test.js histories
