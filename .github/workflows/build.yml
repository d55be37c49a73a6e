# This workflow has never been run. Nothing has yet been built on Windows or macOS.
name: build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95.0"

defaults:
  run:
    shell: bash

jobs:
  test:
    runs-on: ubuntu-24.04
    # Only on Debian do the commands install their own tools.
    container: rust:1.95.0-bookworm
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run

  # The SDKs for Linux, and that for MinGW, each tested.
  cross:
    runs-on: ubuntu-24.04
    container: rust:1.95.0-bookworm
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target x86_64-pc-windows-gnu,aarch64-unknown-linux-gnu
      - run: cargo xtask cross
      - uses: actions/upload-artifact@v4
        with:
          name: part-cross
          path: target/dist

  package:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, platform: linux-x86_64 }
          - { runner: ubuntu-24.04-arm, platform: linux-arm64 }
          - { runner: windows-2022, platform: windows-x86_64-msvc }
          - { runner: macos-14, platform: macos-arm64 }
    runs-on: ${{ matrix.runner }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - if: runner.os == 'Linux'
        uses: mamba-org/setup-micromamba@v2
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: cargo xtask package ${{ matrix.platform }}
      - name: Build a game against the SDK, and run it
        run: |
          cmake -E tar xf target/dist/karakuri-sdk-*
          cp -r tests/package game
          cp -r examples/c/. examples/cpp/. tests/abi/. game
          cmake -S game -B game/build -DCMAKE_PREFIX_PATH="$(echo "$PWD"/karakuri-sdk-*)" \
            -DCMAKE_BUILD_TYPE=Release -DCMAKE_RUNTIME_OUTPUT_DIRECTORY_RELEASE=bin
          cmake --build game/build --config Release --target robot robot_static
          for robot in robot robot_static; do
            "game/build/bin/$robot" | tr -d '\r' | diff - tests/examples/robot.txt
          done
      - uses: actions/upload-artifact@v4
        with:
          name: part-${{ matrix.platform }}
          path: target/dist

  # One addon and one plugin for all platforms. They differ only in their binaries' folders.
  merge:
    needs: [cross, package]
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: part-*
      - run: |
          mkdir dist
          for sdk in part-*/karakuri-sdk-*; do cp -f "$sdk" dist; done
          for engine in godot unreal; do
            for part in part-*/karakuri-"$engine"-*.zip; do unzip -qo "$part" -d "$engine"; done
            (cd "$engine" && zip -qr "../dist/$(basename "$part")" .)
          done
      - uses: actions/upload-artifact@v4
        with:
          name: karakuri
          path: dist
