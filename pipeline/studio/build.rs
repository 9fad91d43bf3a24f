//! These folders are compiled in, and cargo would not notice a new file in them.

fn main() {
    for folder in ["migrations", "presets", "assets/samples"] {
        println!("cargo::rerun-if-changed=../../{folder}");
    }
}
