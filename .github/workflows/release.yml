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
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: git config --global --add safe.directory "$PWD" && ./dev package
      - run: apt-get install --yes ./out/*.deb && shotlock doctor
      - run: cargo test --locked --release -p shotlock --test cli
      - uses: actions/upload-artifact@v4
        with:
          name: linux
          path: out/*.deb
          if-no-files-found: error

  macos:
    runs-on: macos-15
    steps:
      - uses: actions/checkout@v4
      - run: brew install bash ffmpeg-full espeak-ng nasm && echo "$(brew --prefix ffmpeg-full)/bin" >> "$GITHUB_PATH"
      - run: rustup update stable && ./dev package
        env:
          APPLE_CERTIFICATE: ${{ secrets.APPLE_CERTIFICATE }}
          APPLE_CERTIFICATE_PASSWORD: ${{ secrets.APPLE_CERTIFICATE_PASSWORD }}
          APPLE_SIGNING_IDENTITY: ${{ secrets.APPLE_SIGNING_IDENTITY }}
          APPLE_ID: ${{ secrets.APPLE_ID }}
          APPLE_PASSWORD: ${{ secrets.APPLE_PASSWORD }}
          APPLE_TEAM_ID: ${{ secrets.APPLE_TEAM_ID }}
      - name: Make a film with what the disk image holds
        run: |
          hdiutil attach out/*.dmg -mountpoint "$RUNNER_TEMP/image"
          scripts/demo.sh "$RUNNER_TEMP/image/Shotlock.app/Contents/MacOS/shotlock" "$RUNNER_TEMP/film"
      - run: cargo test --locked --release -p shotlock --test cli
      - uses: actions/upload-artifact@v4
        with:
          name: macos
          path: out/*.dmg
          if-no-files-found: error

  windows:
    runs-on: windows-2025
    env:
      IS_SIGNED: ${{ secrets.WINDOWS_CERTIFICATE != '' }}
    steps:
      - uses: actions/checkout@v4
      - run: choco install --yes ffmpeg nasm && echo "C:/Program Files/NASM" >> "$GITHUB_PATH"
      - name: Take in the certificate
        if: env.IS_SIGNED == 'true'
        shell: pwsh
        env:
          CERTIFICATE: ${{ secrets.WINDOWS_CERTIFICATE }}
          PASSWORD: ${{ secrets.WINDOWS_CERTIFICATE_PASSWORD }}
        run: |
          $file = Join-Path $env:RUNNER_TEMP certificate.pfx
          [IO.File]::WriteAllBytes($file, [Convert]::FromBase64String($env:CERTIFICATE))
          $password = ConvertTo-SecureString $env:PASSWORD -AsPlainText -Force
          $taken = Import-PfxCertificate -FilePath $file -CertStoreLocation Cert:\CurrentUser\My -Password $password
          Remove-Item $file
          "WINDOWS_THUMBPRINT=$($taken.Thumbprint)" >> $env:GITHUB_ENV
      - run: rustup update stable && ./dev package
      - name: Install
        shell: pwsh
        run: Start-Process -Wait (Get-Item out/*-setup.exe) -ArgumentList /S
      - name: Make a film with what was installed
        run: scripts/demo.sh "$(cygpath "$LOCALAPPDATA")/Shotlock/shotlock.exe" "$(cygpath "$RUNNER_TEMP")/film"
      - run: cargo test --locked --release -p shotlock --test cli
      - uses: actions/upload-artifact@v4
        with:
          name: windows
          path: out/*-setup.exe
          if-no-files-found: error

  publish:
    if: github.ref_type == 'tag'
    needs: [licences, linux, macos, windows]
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
          sha256sum ./*.deb ./*.dmg ./*.exe > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --generate-notes ./*.deb ./*.dmg ./*.exe SHA256SUMS
