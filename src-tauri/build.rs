//! A release build holds the page. Where that has not been built, as under `cargo install`, it is built here.

#[path = "../packaging/stack.rs"]
mod stack;

use std::{env, path::PathBuf, process::Command};

fn main() {
    if env::var("PROFILE").is_ok_and(|profile| profile == "release") {
        let folder = |name| PathBuf::from(env::var_os(name).expect("cargo sets it"));
        let (root, out) = (folder("CARGO_MANIFEST_DIR").join(".."), folder("OUT_DIR"));
        let mut page = root.join("ui/dist");
        let mut watched = vec![page.clone()];
        if !page.join("page_bg.wasm").exists() {
            (page, watched) = (out.join("page"), ["ui", "pipeline/model"].map(|source| root.join(source)).into());
            let mut build = Command::new(bash());
            build.args(["dev", "page", "release"]).current_dir(&root).env("SHOTLOCK_PAGE", &page);
            // This build's folder is locked, and its compiler and flags may not suit wasm.
            build.env("CARGO_TARGET_DIR", out.join("wasm"));
            for name in ["RUSTC", "RUSTC_WORKSPACE_WRAPPER", "CARGO_ENCODED_RUSTFLAGS", "CARGO_BUILD_TARGET"] {
                build.env_remove(name);
            }
            let status = build.status().expect("building the page needs bash");
            assert!(status.success(), "the page could not be built");
        }
        watched.iter().for_each(|path| println!("cargo:rerun-if-changed={}", path.display()));
        println!("cargo:rustc-env=SHOTLOCK_PAGE={}", page.display());
    }
    stack::widen_on_windows();
    tauri_build::build();
}

/// On Windows the `bash` on `PATH` may be WSL's, which is another machine with other tools. Git's is the right one.
fn bash() -> PathBuf {
    if !cfg!(windows) {
        return "bash".into();
    }
    let of_git = Command::new("git").arg("--exec-path").output().ok().and_then(|said| {
        let inside_git = PathBuf::from(String::from_utf8(said.stdout).ok()?.trim());
        inside_git.ancestors().map(|folder| folder.join("bin/bash.exe")).find(|bash| bash.is_file())
    });
    of_git.expect("building the page needs Git for Windows, which brings bash")
}
