name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  licences:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable && ./dev licences

  linux:
    # The oldest system that the package is for.
    runs-on: ubuntu-24.04
    container: rust:1-bookworm
    steps:
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$PWD" && ./dev package
      - run: apt-get install --yes ./out/*.deb && shotlock doctor
      - uses: actions/upload-artifact@v4
        with:
          name: linux
          path: out/*.deb
          if-no-files-found: error

  others:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: macos-15, name: macos-arm64, install: brew install bash ffmpeg-full nasm }
          - { runner: windows-2025, name: windows-x64, install: choco install --yes ffmpeg nasm && echo "C:/Program Files/NASM" >> "$GITHUB_PATH" }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - run: ${{ matrix.install }}
      - run: rustup update stable && ./dev build
      - name: Make a film, and the archive
        env:
          NAME: shotlock-${{ matrix.name }}
        run: |
          scripts/demo.sh target/release/shotlock out
          mkdir "$NAME"
          for program in shotlock shotlock-studio; do
            cp "target/release/$program" "$NAME/" 2>/dev/null || cp "target/release/$program.exe" "$NAME/"
          done
          cp -R README.md docs "$NAME/"
          bash scripts/notices.sh > "$NAME/LICENCES.txt"
          tar -czf "$NAME.tar.gz" "$NAME"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: shotlock-*.tar.gz
          if-no-files-found: error

  publish:
    if: github.ref_type == 'tag'
    needs: [licences, linux, others]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum ./*.deb ./*.tar.gz > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --generate-notes ./*.deb ./*.tar.gz SHA256SUMS
