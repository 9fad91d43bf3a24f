//! Sets the size of the command's stack.

#[path = "../../packaging/stack.rs"]
mod stack;

fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    stack::widen_on_windows();
}
