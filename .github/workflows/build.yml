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
      - uses: actions/checkout@v6
      - run: .ci/run

  # The job `test` covers Linux. The C tests need GCC or Clang, so Windows uses MinGW.
  test-desktop:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: windows-2025, host: x86_64-pc-windows-gnu }
          - { runner: macos-15, host: aarch64-apple-darwin }
    runs-on: ${{ matrix.runner }}
    env:
      RUSTUP_TOOLCHAIN: 1.95.0-${{ matrix.host }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v6
      - uses: chickensoft-games/setup-godot@v2
        with: { version: 4.6.3, use-dotnet: false, include-templates: true }
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: cargo xtask test c
      - run: cargo xtask test godot

  # The SDKs for Linux, and that for MinGW, each tested.
  cross:
    runs-on: ubuntu-24.04
    container: rust:1.95.0-bookworm
    steps:
      - uses: actions/checkout@v6
      - uses: mamba-org/setup-micromamba@v3
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target x86_64-pc-windows-gnu,aarch64-unknown-linux-gnu
      - run: cargo xtask cross
      - uses: actions/upload-artifact@v6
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
          - { runner: windows-2025, platform: windows-x86_64-msvc }
          - { runner: macos-15, platform: macos-arm64 }
    runs-on: ${{ matrix.runner }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v6
      - if: runner.os == 'Linux'
        uses: mamba-org/setup-micromamba@v3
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
      - uses: actions/upload-artifact@v6
        with:
          name: part-${{ matrix.platform }}
          path: target/dist

  # One addon and one plugin for all platforms. They differ only in their binaries' folders.
  merge:
    needs: [cross, package]
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@v7
        with:
          pattern: part-*
      - run: |
          mkdir dist
          for file in part-*/karakuri-sdk-* part-*/karakuri-unreal-samples-*; do cp -f "$file" dist; done
          for engine in godot unreal; do
            for part in part-*/karakuri-"$engine"-[0-9]*.zip; do unzip -qo "$part" -d "$engine"; done
            (cd "$engine" && zip -qr "../dist/$(basename "$part")" .)
          done
      - uses: actions/upload-artifact@v6
        with:
          name: karakuri
          path: dist

  publish:
    if: github.ref_type == 'tag'
    needs: [test, test-desktop, merge]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: karakuri
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes karakuri-*
        env:
          GH_TOKEN: ${{ github.token }}
