name: Build

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    runs-on: ubuntu-24.04
    # The tests install Debian's cross compilers, and download its mipsel packages.
    container: rust:1-bookworm
    steps:
      - name: Install a JDK, Maven and pip
        run: |
          apt-get update
          apt-get install --yes openjdk-17-jdk-headless maven python3-pip
          rustup component add clippy rustfmt
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE" && .ci/run

  sidecar:
    strategy:
      fail-fast: false
      matrix:
        include: &platforms
          - {classifier: linux-x86_64, runner: ubuntu-24.04}
          - {classifier: linux-aarch_64, runner: ubuntu-24.04-arm}
          - {classifier: osx-x86_64, runner: macos-15-intel}
          - {classifier: osx-aarch_64, runner: macos-15}
          - {classifier: windows-x86_64, runner: windows-2025}
          - {classifier: windows-aarch_64, runner: windows-11-arm}
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - &java
        uses: actions/setup-java@v4
        with:
          distribution: microsoft
          java-version: 21
      - uses: dtolnay/rust-toolchain@stable
      - name: Build
        env:
          CLASSIFIER: ${{ matrix.classifier }}
          RUSTFLAGS: -Cstrip=symbols ${{ runner.os != 'macOS' && '-Ctarget-feature=+crt-static' || '' }}
          SUFFIX: ${{ runner.os == 'Windows' && '.exe' || '' }}
        run: |
          target=$(rustc --print host-tuple)
          cargo build --release --locked --package nestedvm --target "$target"
          cp "target/$target/release/nestedvm$SUFFIX" "$CLASSIFIER.exe"
      - uses: actions/upload-artifact@v4
        with:
          name: sidecar-${{ matrix.classifier }}
          path: ${{ matrix.classifier }}.exe

  repository:
    needs: sidecar
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - *java
      - uses: dtolnay/rust-toolchain@stable
      - uses: actions/download-artifact@v4
        with:
          pattern: sidecar-*
          merge-multiple: true
          path: target/sidecars
      - run: cargo xtask dist --sidecars target/sidecars
      - uses: actions/upload-artifact@v4
        with:
          name: repository
          path: target/dist
      - name: Compile the examples' program
        run: |
          pipx run --spec ziglang==0.15.2 python-zig cc -target mipsel-linux-musleabihf -O2 \
            examples/shell/lib.c -o lib.elf
      - uses: actions/upload-artifact@v4
        with:
          name: elf
          path: lib.elf

  examples:
    needs: repository
    strategy:
      fail-fast: false
      matrix:
        include: *platforms
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - *java
      - uses: gradle/actions/setup-gradle@v4
        with:
          gradle-version: 9.3.1
      - uses: actions/download-artifact@v4
        with:
          name: repository
          path: ~/.m2/repository
      - uses: actions/download-artifact@v4
        with:
          name: elf
      - name: Gradle
        working-directory: examples/gradle
        run: cp ../../lib.elf . && gradle --quiet run | grep 'Hello from C, Gradle'
      - name: Maven
        working-directory: examples/maven
        run: |
          cp ../../lib.elf .
          mvn --batch-mode package exec:java -Dexec.mainClass=com.acme.Main | grep 'Hello from C, Maven'
