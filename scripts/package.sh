#!/usr/bin/env bash
# package.sh PROGRAMS RUNTIME OUT: makes a .deb in OUT, of the two programs and the ONNX Runtime library in those folders.
set -euo pipefail
cd "$(dirname "$0")/.."
programs=$1 runtime=$2 out=$3
umask 022

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/debian/shotlock
usr=$root/usr
version=$("$programs/shotlock" --version | cut -d ' ' -f 2)
architecture=$(dpkg --print-architecture)
maintainer="${DEBFULLNAME:-The Shotlock authors} <${DEBEMAIL:-$(git log -1 --format=%ae)}>"

# put FILE: saves standard input there.
put() { mkdir -p "$(dirname "$1")" && cat >"$1"; }

install -D -t "$usr/bin" "$programs/shotlock" "$programs/shotlock-studio"
install -D -m 644 -t "$usr/lib/shotlock" "$runtime"/libonnxruntime.so*
put "$usr/share/applications/shotlock-studio.desktop" <packaging/shotlock-studio.desktop
put "$usr/share/icons/hicolor/scalable/apps/shotlock.svg" <assets/icons/app/icon.svg
put "$usr/share/icons/hicolor/512x512/apps/shotlock.png" <assets/icons/app/icon.png
"$programs/shotlock" completions bash | put "$usr/share/bash-completion/completions/shotlock"
"$programs/shotlock" completions zsh | put "$usr/share/zsh/vendor-completions/_shotlock"
"$programs/shotlock" completions fish | put "$usr/share/fish/vendor_completions.d/shotlock.fish"
"$programs/shotlock" man "$usr/share/man/man1" >/dev/null
cp packaging/shotlock-studio.1 "$usr/share/man/man1"
gzip -9n "$usr"/share/man/man1/*

manual=$usr/share/doc/shotlock
scripts/notices.sh | put "$manual/copyright"
cp -R README.md docs "$manual"
printf 'shotlock (%s) stable; urgency=medium\n\n  * Version %s.\n\n -- %s  %s\n' "$version" "$version" "$maintainer" "$(git log -1 --format=%aD)" |
  gzip -9n >"$manual/changelog.gz"

printf 'Source: shotlock\n\nPackage: shotlock\nArchitecture: any\n' >"$work/debian/control"
mkdir "$root/DEBIAN"
libraries=$(cd "$work" && dpkg-shlibdeps -O "$usr"/bin/* "$usr"/lib/shotlock/* 2>/dev/null | sed 's/^shlibs:Depends=//')
{
  printf 'Package: shotlock\nVersion: %s\nArchitecture: %s\nMaintainer: %s\n' "$version" "$architecture" "$maintainer"
  echo "Installed-Size: $(du -sk "$usr" | cut -f 1)"
  sed "s/^Depends: /&$libraries, /" packaging/control
} >"$root/DEBIAN/control"
(cd "$root" && find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)

mkdir -p "$out"
dpkg-deb --root-owner-group -Zxz -z3 --build "$root" "$out/shotlock_${version}_$architecture.deb"
