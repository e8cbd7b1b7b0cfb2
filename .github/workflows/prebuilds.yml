# Builds the addon for every supported Node on each platform, runs the transports' conformance suite there, and packs one tarball with all of them.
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
      - uses: actions/download-artifact@v5
        with:
          name: dist
          path: dist
      - run: sh scripts/prebuild
      - uses: actions/upload-artifact@v4
        with:
          name: prebuild-${{ matrix.os }}-${{ matrix.node }}
          path: prebuilds/
          if-no-files-found: error

  prebuild-musl:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm]
        node: [20, 22, 24, 26]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    needs: portable
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          name: dist
          path: dist
      # Not as the job's container, since the actions themselves do not run on Alpine for arm64.
      - run: >-
          docker run --rm --init --volume "$PWD:/project" --workdir /project node:${{ matrix.node }}-alpine
          sh -c 'apk add --no-cache curl g++ linux-headers make python3 && sh scripts/prebuild'
      - uses: actions/upload-artifact@v4
        with:
          name: prebuild-musl-${{ matrix.os }}-${{ matrix.node }}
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
    needs: [prebuild, prebuild-musl]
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
