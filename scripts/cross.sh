# shellcheck shell=bash
# What Linux can prove about Windows and macOS. `dev` sources this after setup.sh.
# shellcheck disable=SC2154 # `dev` and setup.sh set $models and $tools.

windows=x86_64-pc-windows-gnu
macos=aarch64-apple-darwin
# Debian has no FFmpeg for Windows. These two packages each hold one program, and are used by the tests alone.
windows_ffmpeg=imageio-ffmpeg==0.8.2
windows_ffprobe=@ffprobe-installer/win32-x64@5.1.0

need_cross_compilers() {
  is_debian || fail "./dev cross needs Debian or Ubuntu."
  need_engine
  need_linters
  apt_install gcc-mingw-w64-x86-64 g++-mingw-w64-x86-64
  rustup target add "$windows" "$macos"
}

# The window tests, the fuzzers and the page run on Linux or in a browser, so they are left out.
lint_for() {
  say "type-checking for $1"
  cargo clippy --locked --target "$1" --workspace --all-targets \
    --exclude shotlock-e2e --exclude shotlock-fuzz --exclude shotlock-ui -- -D warnings
}

# Apple's compiler runs only on a Mac. A type check links nothing, so the C of the dependencies may come out empty.
lint_for_macos() {
  local compiler=$tools/empty-cc
  cat >"$compiler" <<'SCRIPT'
#!/bin/sh
for word; do
  [ "$last" != -o ] || exec touch "$word"
  last=$word
done
# A call with no output asks what kind of compiler this is.
exec cc "$@"
SCRIPT
  chmod +x "$compiler"
  CC_aarch64_apple_darwin=$compiler CXX_aarch64_apple_darwin=$compiler AR_aarch64_apple_darwin=ar lint_for "$macos"
}

need_wine() {
  local programs=$tools/windows/bin fetched=$tools/windows/fetched
  apt_install wine wine64
  export WINEPREFIX=$tools/windows/prefix WINEDEBUG=-all WINEPATH=Z:$programs WINEDLLOVERRIDES=mscoree,mshtml=
  [[ $(cat "$programs/installed" 2>/dev/null) != "$windows_ffmpeg $windows_ffprobe" ]] || return 0
  say "setting up Wine, with an FFmpeg for Windows"
  mkdir -p "$programs" "$fetched"
  "$tools/python/bin/python" -m pip install --quiet --disable-pip-version-check --upgrade --no-deps \
    --platform win_amd64 --only-binary=:all: --target "$fetched" "$windows_ffmpeg"
  mv "$fetched"/imageio_ffmpeg/binaries/ffmpeg-*.exe "$programs/ffmpeg.exe"
  has npm || apt_install nodejs npm
  tar -xzf "$fetched/$(npm pack --silent --pack-destination "$fetched" "$windows_ffprobe")" \
    -C "$programs" --strip-components=1 package/ffprobe.exe
  rm -rf "$fetched"
  # Wine starts a program in half the time when its sections lie on whole pages of the file.
  for program in "$programs"/*.exe; do x86_64-w64-mingw32-objcopy --file-alignment=4096 --section-alignment=4096 "$program"; done
  wine wineboot --init
  # Rust takes its random numbers from a library that Wine has only since 8.13.
  local library=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
  [[ -e $library ]] || x86_64-w64-mingw32-gcc -shared -x c - -o "$library" -ladvapi32 <<'C'
#include <windows.h>
#include <ntsecapi.h>
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE bytes, SIZE_T count) { return RtlGenRandom(bytes, count); }
C
  echo "$windows_ffmpeg $windows_ffprobe" >"$programs/installed"
}

test_under_wine() {
  need_cross_compilers
  need_wine
  # These name programs for Linux, which a program for Windows cannot run.
  unset "${!SHOTLOCK_TEST_@}"
  # A heap at a random address now and then lies where Wine must put Windows' own data, and then a program does not start.
  CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER="setarch --addr-no-randomize wine" cargo test --locked --target "$windows" -p shotlock --test cli -- "$@"
}

test_in_chromium() {
  build_all dev
  need_models
  need_window_driver
  need_browser
  SHOTLOCK_TEST_MODELS=$models SHOTLOCK_TEST_IN_CHROMIUM=1 cargo test --locked --workspace --test window -- "$@"
}

lint_for_both() {
  need_cross_compilers
  lint_for "$windows"
  lint_for_macos
}

cross() {
  case ${1:-all} in
  all)
    lint_for_both
    test_in_chromium
    test_under_wine
    ;;
  lint) lint_for_both ;;
  page) test_in_chromium "${@:2}" ;;
  test) test_under_wine "${@:2}" ;;
  *) fail "there is no part of cross called $1. Use lint, page or test, or none for all." ;;
  esac
}
