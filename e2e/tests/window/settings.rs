//! Settings, and a machine without FFmpeg or eSpeak NG.

use std::{env, fs, os::unix::fs::PermissionsExt};

use shotlock_e2e::{Fixture, Window, eventually};

#[test]
fn started_from_a_launcher_the_window_finds_ffmpeg_in_a_usual_folder() {
    let fixture = Fixture::with_shots(&["A fox runs, pan left, 1s"]);
    let window = Window::launch(&fixture, Some(fixture.project()), &[("PATH", &fixture.path("no programs here"))]);
    window.wait_for("main[data-room]");
    window.press("Ctrl+G");
    window.wait_for_toast("The batch is done: 3 takes");
    window.wait_for_none("body > .banner");
}

#[test]
fn a_missing_ffmpeg_is_a_visible_error_that_leads_to_its_setting() {
    let fixture = Fixture::with_shots(&["A fox runs, pan left, 1s"]);
    fixture.cli(&["generate", "--takes", "1", "--no-wait"]);
    fs::create_dir_all(fixture.path("settings")).unwrap();
    fixture.write("settings/settings.toml", &format!("ffmpeg = '{}'", fixture.path("uninstalled")));
    let window = fixture.open();
    window.wait_for_text("body > .banner[role=alert]", "uninstalled");
    window.click_text("body > .banner button", "Open settings");
    window.wait_for_text(".settings-doctor [data-tone=bad]", "FFmpeg");
    window.fill("input[aria-label=FFmpeg]", &fixture.path("not here either"));
    window.press("Enter");
    window.wait_for_text("dialog .banner", "not here either");
    window.press("Ctrl+A Backspace Enter");
    window.wait_for_none("dialog, body > .banner");
    window.wait_for_text("[data-action=next-step]", "Review takes");
}

#[test]
fn a_name_and_a_rebound_key_outlast_a_restart() {
    let fixture = Fixture::with_shots(&["A fox runs, pan left, 1s"]);
    let window = fixture.open();
    window.press("Ctrl+,");
    window.wait_for("dialog [name=name]:focus");
    window.type_text("The editor");
    window.press("Shift+Tab Enter");
    window.tab_to("[data-binding=queue] button", "queue");
    window.press("Enter H");
    window.wait_for_text("dialog [role=status]", "taken from \"Show or hide the history\"");
    window.click("dialog [type=submit]");
    window.wait_for_none("dialog");
    drop(window);

    let window = fixture.open();
    window.press("H");
    window.wait_for(".drawer[aria-label=Queue]");
    window.press("Q");
    crate::shell::retitle(&window, "Fox");
    window.wait_for(".drawer[aria-label=Queue]");
    window.command("Show or hide the history");
    window.wait_for_text(".history-entry:first-child", "The editor");
}

/// Opens the window where a broken eSpeak NG hides the real one. The test's own `pkexec` notes what it was asked to run,
/// runs none of it, and then does `as_root`.
fn open_without_espeak(fixture: &Fixture, as_root: &str) -> Window {
    fs::create_dir_all(fixture.path("bin")).unwrap();
    let scripts = [
        ("espeak-ng", "exit 1".to_owned()),
        ("apt-get", "exit 1".into()),
        ("pkexec", format!(r#"echo "$@" >"$HOME/asked"; {as_root}"#)),
        ("xdg-open", r#"echo "$@" >"$HOME/opened""#.into()),
    ];
    for (name, script) in scripts {
        let path = fixture.path(&format!("bin/{name}"));
        fs::write(&path, format!("#!/bin/sh\n{script}\n")).unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
    }
    Window::launch(fixture, None, &[("PATH", &format!("{}:{}", fixture.path("bin"), env::var("PATH").unwrap()))])
}

#[test]
fn the_first_start_installs_a_missing_program_when_it_is_asked_to() {
    let fixture = Fixture::empty();
    let window = open_without_espeak(&fixture, r#"printf '#!/bin/sh\necho a\n' >"$HOME/bin/espeak-ng""#);
    window.wait_for_text("dialog[aria-label='Finish setting up'] li", "eSpeak NG");
    assert!(!fs::exists(fixture.path("asked")).unwrap());
    window.click_text("dialog button", "Install with APT");
    window.wait_for_toast("eSpeak NG is installed.");
    window.wait_for_none("dialog");
    let asked = fs::read_to_string(fixture.path("asked")).unwrap();
    assert_eq!(asked, format!("--disable-internal-agent {} install --yes espeak-ng\n", fixture.path("bin/apt-get")));
}

#[test]
fn a_failed_installation_says_why_and_leads_to_the_download() {
    let fixture = Fixture::empty();
    let window = open_without_espeak(&fixture, "echo 'Not authorized' >&2; exit 127");
    window.click_text("dialog button", "Not now");
    window.wait_for_none("dialog");
    window.press("Ctrl+,");
    window.click_text("dialog.settings button", "Install with APT");
    window.wait_for_text(".settings-programs .banner", "APT did not install eSpeak NG: Not authorized");
    window.click_text("dialog button", "Open its page");
    eventually("the browser opens", || {
        fs::read_to_string(fixture.path("opened")).ok().filter(|url| url.contains("espeak-ng"))
    });
    window.click_text("dialog button", "Look again");
    window.wait_for_text(".settings-programs .banner", "eSpeak NG is still not there.");
    fixture.write("bin/espeak-ng", "#!/bin/sh\necho a\n");
    window.click_text("dialog button", "Look again");
    window.wait_for_none(".settings-programs li");
}
