fn main() {
    // Only a release build embeds the page, so only it is built again when the page changes.
    if std::env::var("PROFILE").is_ok_and(|profile| profile == "release") {
        println!("cargo:rerun-if-changed=../ui/dist");
    }
    tauri_build::build();
}
