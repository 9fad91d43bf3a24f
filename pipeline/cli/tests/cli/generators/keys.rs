//! A key goes to its own service, and nowhere else.

use std::{path::Path, process::Command};

use shotlock_stand_ins::{KEY, Maker};

use super::*;
use crate::fixture::{Run, skipped};

fn holds(path: &Path, secret: &str) -> bool {
    match fs::read_dir(path) {
        Ok(entries) => entries.flatten().any(|entry| holds(&entry.path(), secret)),
        Err(_) => {
            fs::read(path).is_ok_and(|bytes| bytes.windows(secret.len()).any(|window| window == secret.as_bytes()))
        }
    }
}

#[test]
fn a_key_reaches_neither_the_host_of_the_results_nor_the_disk() {
    for maker in [Maker::Fal, Maker::Replicate, Maker::Runway, Maker::Gemini] {
        let (fixture, service) = fixture_with(maker);
        fixture.ok(&ONE_TAKE);
        let shop = service.shop();
        let elsewhere: Vec<_> =
            shop.requests.iter().filter(|(_, it)| it.url.as_str().starts_with(&shop.files_url)).collect();
        assert!(elsewhere.len() == 1 && !format!("{elsewhere:?}").contains(KEY), "{elsewhere:?}");
        fixture.ok(&["dump", "dumped"]);
        assert!(!holds(&fixture.path(""), KEY));
    }
}

#[test]
fn a_refused_key_is_not_repeated_in_the_error() {
    let (fixture, _service) = fixture_with(Maker::OpenAi);
    let run = |arguments: &[&str]| {
        Run::of(&fixture.command(arguments).env("OPENAI_API_KEY", "sk-mistyped-key").output().unwrap())
    };
    let (tested, generated) = (run(&["generators", "test", "g"]), run(&ONE_TAKE));
    generated.refused(3, "failed", "Check OPENAI_API_KEY");
    assert_ne!(tested.status, Some(0));
    assert!(![tested, generated].iter().any(|run| format!("{}{}", run.json, run.stderr).contains("mistyped")));
    assert!(!holds(&fixture.path(""), "mistyped"));
}

#[test]
fn a_key_cannot_be_stored_as_a_setting_or_in_an_address() {
    let fixture = Fixture::bare();
    let add = |more: &[&str]| fixture.run(&[&["generators", "add", "g", "--kind", "fal"], more].concat());
    add(&["--url", "http://me:secret@127.0.0.1:9"]).refused(2, "bad-input", "password");
    add(&["set.api_key=abc"]).refused(2, "bad-input", "looks like a key");
    add(&["key_variable=abc:def"]).refused(2, "bad-input", "not the key itself");
}

#[test]
fn a_ticket_in_someone_elses_project_draws_no_key_to_its_host() {
    let (fixture, service) = fixture_with(Maker::Fal);
    service.shop().fate = shotlock_stand_ins::Fate::KeepRunning;
    let worker = fixture.start(&ONE_TAKE);
    crate::fixture::eventually("it is polled", || service.shop().requests.len() > 1);
    drop(worker);
    fs::remove_dir_all(fixture.path("settings")).unwrap();
    fixture.run(&["queue", "run"]);
    assert_eq!(fixture.states()[0], "paused");
    service.shop().requests.clear();
    fixture.ok(&["queue", "resume", "--all"]);
    fixture.run(&["queue", "run"]).refused(3, "failed", "which you have not set up");
    assert!(service.shop().requests.is_empty());
}

#[test]
fn a_key_is_kept_in_the_keychain() {
    if Command::new("gnome-keyring-daemon").arg("--version").output().is_err() {
        return skipped("a_key_is_kept_in_the_keychain", "it needs gnome-keyring, to run a keychain of its own");
    }
    let (fixture, service) = fixture_with(Maker::Fal);
    let script = r#"printf secret | gnome-keyring-daemon --unlock --components=secrets >/dev/null
        try() { "$0" generators test g >/dev/null 2>&1 && echo accepted || echo refused; }
        try; echo "$1" | "$0" generators key g >&2; try; SHOTLOCK_KEYCHAIN=off try
        "$0" generators key g --forget >&2; try"#;
    let mut session = Command::new("dbus-run-session");
    session.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", fixture.path(""));
    session.env("SHOTLOCK_CONFIG_DIR", fixture.path("settings")).args([
        "sh",
        "-c",
        script,
        env!("CARGO_BIN_EXE_shotlock"),
        KEY,
    ]);
    let ended = session.output().unwrap();
    assert_eq!(
        String::from_utf8_lossy(&ended.stdout),
        "refused\naccepted\nrefused\nrefused\n",
        "{}",
        String::from_utf8_lossy(&ended.stderr)
    );
    assert!(service.shop().purchases.is_empty() && !holds(&fixture.path(""), KEY));
}
