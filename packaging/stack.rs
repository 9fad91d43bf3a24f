//! Shared by the build scripts of both programs.

use std::env;

/// Windows gives a program's main thread 1 or 2 MB of stack, which Shotlock overflows. Linux and macOS give it 8 MB.
pub fn widen_on_windows() {
    const BYTES: u32 = 8 << 20;
    let target = env::var("TARGET").expect("cargo sets it");
    if target.ends_with("windows-msvc") {
        println!("cargo:rustc-link-arg-bins=/STACK:{BYTES}");
    } else if target.contains("windows") {
        println!("cargo:rustc-link-arg-bins=-Wl,--stack,{BYTES}");
    }
}
