//! Review in the real window, beside four `<video>` elements that show the same files in the same places.
//!
//! Keys go in through the X server, and each take's frame number is read back from the display's own pixels.

#[cfg(target_os = "linux")]
mod compare;
#[cfg(target_os = "linux")]
mod viewer;

fn main() {
    #[cfg(target_os = "linux")]
    compare::run();
    #[cfg(not(target_os = "linux"))]
    println!("SKIPPED review: it needs Linux, with Xvfb and WebKitGTK's driver.");
}
