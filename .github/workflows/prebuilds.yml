# Builds the addon for every supported Node on each platform, runs the example there, and packs one tarball with all of them.
name: Prebuilds

on:
  push:
    tags: ['v*']
  workflow_dispatch:

permissions:
  contents: read

jobs:
  prebuild:
    strategy:
      fail-fast: false
      matrix:
        # The oldest Ubuntu on offer, since its glibc is the oldest that the binary will load with.
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-15, macos-15-intel]
        node: [20, 22, 24, 26]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    needs: portable
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
      - run: npm ci --ignore-scripts
      # Without apt, cJSON comes from its upstream release, checked against a pinned SHA-256.
      - run: node scripts/build-addon.js
      - uses: actions/download-artifact@v5
        with:
          name: dist
          path: dist
      - run: node --no-node-snapshot examples/shop/main.js
      - run: node --no-node-snapshot dist/cli/main.js doctor
      - uses: actions/upload-artifact@v4
        with:
          name: prebuild-${{ matrix.os }}-${{ matrix.node }}
          path: prebuilds/
          if-no-files-found: error

  # dist/, WebAssembly included, is the same on every platform.
  portable:
    runs-on: ubuntu-24.04
    container: node:24-bookworm
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - run: npm test
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist/
      - uses: actions/upload-artifact@v4
        with:
          name: notices
          path: THIRD-PARTY-NOTICES.txt

  pack:
    needs: prebuild
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - uses: actions/download-artifact@v5
        with:
          name: dist
          path: dist
      - uses: actions/download-artifact@v5
        with:
          name: notices
      - uses: actions/download-artifact@v5
        with:
          pattern: prebuild-*
          path: prebuilds
          merge-multiple: true
      - run: npm pack --ignore-scripts
      - uses: actions/upload-artifact@v4
        with:
          name: tarball
          path: codemode-isolate-*.tgz
          if-no-files-found: error
