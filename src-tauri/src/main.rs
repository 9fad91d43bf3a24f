//! `shotlock-studio [PROJECT]`: the window around the page, and the page's way to the engine.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod bridge;
mod dialogs;
mod handlers;
mod host;
mod media_server;
mod menu;
mod notices;
mod page;

use std::{error::Error, path::PathBuf, process::ExitCode, sync::Arc};

use bridge::{Handler, Pending, Route};
use shotlock_studio::{Machine, ModelRuntime};
use tauri::{Manager, RunEvent, async_runtime};

use crate::{host::Host, media_server::MediaServer};

const USAGE: &str =
    "Usage: shotlock-studio [PROJECT]\n\nOpens Shotlock's window, on the project in that folder if one is named.";

fn main() -> ExitCode {
    #[cfg(target_os = "linux")]
    configure_webkit();
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let project = match arguments.as_slice() {
        [flag] if flag == "--help" || flag == "-h" => return say(USAGE),
        [flag] if flag == "--version" || flag == "-V" => {
            return say(concat!("shotlock-studio ", env!("CARGO_PKG_VERSION")));
        }
        [] => None,
        [folder] => Some(PathBuf::from(folder)),
        [dashes, folder] if dashes == "--" => Some(PathBuf::from(folder)),
        _ => return fail(USAGE, 2),
    };
    #[cfg(target_os = "linux")]
    if ["DISPLAY", "WAYLAND_DISPLAY"].iter().all(|name| std::env::var_os(name).is_none_or(|value| value.is_empty())) {
        return fail(
            "There is no display to open a window on. The `shotlock` program does the same work without one.",
            3,
        );
    }
    run(project).map_or_else(|error| fail(&format!("The window could not open: {error}"), 3), |()| ExitCode::SUCCESS)
}

fn say(text: &str) -> ExitCode {
    println!("{text}");
    ExitCode::SUCCESS
}

fn fail(text: &str, status: u8) -> ExitCode {
    eprintln!("{text}");
    status.into()
}

fn run(project: Option<PathBuf>) -> Result<(), Box<dyn Error>> {
    let machine = Machine::from_environment();
    machine.start_log();
    let server = MediaServer::bind()?;
    let origin = server.origin().to_owned();
    let mut context = tauri::generate_context!(assets = page::Files);
    context.config_mut().app.security.csp = Some(page::content_security_policy(&origin));
    let app = tauri::Builder::default()
        .plugin(tauri_plugin_dialog::init())
        .plugin(tauri_plugin_notification::init())
        .plugin(tauri_plugin_window_state::Builder::new().build())
        .plugin(page::stay_on_the_page())
        .invoke_handler(tauri::generate_handler![bridge::ask])
        .on_window_event(notices::forward_file_drags)
        .on_menu_event(menu::forward)
        .build(context)?;

    let host = Arc::new(Host::new(app.handle().clone(), machine, origin));
    app.manage(host.clone());
    if let Some(folder) = project {
        async_runtime::block_on(host.open_at_launch(&folder));
    }
    async_runtime::spawn(server.serve(host.clone()));
    host.show_menus()?;
    app.run(move |_, event| match event {
        RunEvent::Ready => drop(async_runtime::spawn(notices::report_changes(host.clone()))),
        RunEvent::Exit => {
            async_runtime::block_on(host.close());
            ModelRuntime::release();
        }
        _ => {}
    });
    Ok(())
}

/// WebKitGTK takes these choices only from the environment. One that a person has set there stands.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn configure_webkit() {
    let mut devices = std::fs::read_dir("/dev/dri").into_iter().flatten().flatten();
    let has_gpu = devices.any(|device| device.file_name().to_string_lossy().starts_with("renderD"));
    let choices = [
        // With no GPU the compositor runs in software, and makes a frame step three times slower.
        ("WEBKIT_DISABLE_COMPOSITING_MODE", "1", !has_gpu),
        // WebKit signals the page's thread after each WebAssembly function that it compiles. A signal can overwrite
        // what its interpreters keep on the stack, so the page must be waiting, and not running, when one comes.
        ("JSC_useConcurrentJIT", "0", true),
        // The optimising compiler is too slow to wait for.
        ("JSC_useOMGJIT", "0", true),
    ];
    for (name, value, is_wanted) in choices {
        if is_wanted && std::env::var_os(name).is_none() {
            // SAFETY: `main` calls this first, while the process has one thread.
            unsafe { std::env::set_var(name, value) };
        }
    }
}
