#!/usr/bin/env bash
# package.sh PROGRAMS RUNTIME OUT: makes this system's installer in OUT with Tauri's bundler, of the two programs in cargo's
# folder PROGRAMS. The .deb also holds the ONNX Runtime library that is in RUNTIME.
set -euo pipefail
cd "$(dirname "$0")/.."
programs=$1 runtime=$2 out=$3
umask 022

staged=$PWD/packaging/staged
rm -rf "$staged" "$programs/bundle"
mkdir -p "$staged" "$out"
trap 'rm -rf "$staged"' EXIT
version=$("$programs/shotlock" --version | cut -d ' ' -f 2)

# put FILE: saves standard input there.
put() { mkdir -p "$(dirname "$1")" && cat >"$1"; }

# bundle KIND SETTINGS: the settings are JSON, and add to packaging/bundle.json.
bundle() {
  local options=(--ci --bundles "$1" --config "$PWD/packaging/bundle.json" --config "{\"bundle\": $2}")
  [[ $programs != */debug ]] || options+=(--debug)
  (cd src-tauri && tauri bundle "${options[@]}")
}

# The bundler finds the command under a name that ends in the system's.
stage_command() { cp "$programs/shotlock$1" "$staged/shotlock-$(rustc --print host-tuple)$1"; }

stage_manual() {
  mkdir -p "$1"
  cp -R README.md CHANGELOG.md docs "$1"
  bash scripts/notices.sh >"$1/$2"
}

for_debian() {
  local usr=$staged/usr libraries needs
  stage_command ""
  stage_manual "$usr/share/doc/shotlock" copyright
  install -D -m 644 -t "$usr/lib/shotlock" "$runtime"/libonnxruntime.so*
  put "$usr/share/icons/hicolor/scalable/apps/shotlock-studio.svg" <assets/icons/app/icon.svg
  "$programs/shotlock" completions bash | put "$usr/share/bash-completion/completions/shotlock"
  "$programs/shotlock" completions zsh | put "$usr/share/zsh/vendor-completions/_shotlock"
  "$programs/shotlock" completions fish | put "$usr/share/fish/vendor_completions.d/shotlock.fish"
  "$programs/shotlock" man "$usr/share/man/man1" >/dev/null
  cp packaging/shotlock-studio.1 "$usr/share/man/man1"
  gzip -9n "$usr"/share/man/man1/*

  # The bundler does not work out which libraries the programs need, and dpkg's tool wants a package's sources around it.
  printf 'Source: shotlock\n\nPackage: shotlock\nArchitecture: any\n' | put "$staged/debian/control"
  libraries=$(cd "$staged" && dpkg-shlibdeps -O "$programs"/shotlock{,-studio} "$usr"/lib/shotlock/* 2>/dev/null)
  needs="${libraries#shlibs:Depends=}, ca-certificates, espeak-ng, ffmpeg (>= 7:5.1)"
  needs+=$(printf ', gstreamer1.0-%s' gl libav plugins-{bad,base,good})
  bundle deb "{\"linux\": {\"deb\": {\"depends\": [\"${needs//, /\", \"}\"]}}}"
  mv "$programs"/bundle/deb/*.deb "$out/shotlock_${version}_$(dpkg --print-architecture).deb"
}

manual='"resources": {"../packaging/staged/manual/": "manual/"}'

for_macos() {
  stage_command ""
  stage_manual "$staged/manual" LICENCES.txt
  # The bundler takes an empty variable for a given one, and a workflow's missing secret arrives empty.
  for name in "${!APPLE_@}"; do [[ ${!name} ]] || unset "$name"; done
  # With no certificate the app is signed by nobody, since macOS calls one that is not signed at all damaged.
  APPLE_SIGNING_IDENTITY=${APPLE_SIGNING_IDENTITY:--} bundle dmg "{$manual}"
  mv "$programs"/bundle/dmg/*.dmg "$out"
}

for_windows() {
  local signing=${WINDOWS_THUMBPRINT:+, \"windows\": {\"certificateThumbprint\": \"$WINDOWS_THUMBPRINT\"\}}
  stage_command .exe
  stage_manual "$staged/manual" LICENCES.txt
  bundle nsis "{$manual$signing}"
  mv "$programs"/bundle/nsis/*.exe "$out"
}

case $(uname) in
Linux) for_debian ;;
Darwin) for_macos ;;
*) for_windows ;;
esac
