//! Sets how the command is linked for Windows.

#[path = "../../packaging/stack.rs"]
mod stack;

fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    stack::widen_on_windows();
    // Wine copies a program into memory at each start, unless its sections lie on whole pages of the file.
    if std::env::var("TARGET").is_ok_and(|target| target.ends_with("windows-gnu")) {
        println!("cargo:rustc-link-arg-bins=-Wl,--file-alignment,4096");
    }
}
