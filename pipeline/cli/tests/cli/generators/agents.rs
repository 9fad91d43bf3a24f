//! `shotlock mcp`, driven by the protocol's own Python and TypeScript clients.

use std::{env, path::PathBuf, process::Command};

use serde_json::json;
use shotlock_stand_ins::Maker;

use super::*;
use crate::fixture::{Fixture, column, items, skipped};

/// The Python client's names for the protocol's version of 2025, and for the newest that the server has.
const MODES: [&str; 2] = ["legacy", "auto"];

/// A folder with `bin/python` and `node_modules`.
fn clients(test: &str) -> Option<PathBuf> {
    let folder = env::var_os("SHOTLOCK_TEST_MCP_CLIENTS");
    if folder.is_none() {
        skipped(test, "SHOTLOCK_TEST_MCP_CLIENTS is not set");
    }
    folder.map(Into::into)
}

#[track_caller]
fn succeeds(command: &mut Command) {
    let output = command.output().expect("the client starts");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[track_caller]
fn python(fixture: &Fixture, clients: &std::path::Path, scenario: &str, mode: &str, flags: &[&str]) {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/mcp/client.py");
    let mut command = fixture.program(clients.join("bin/python"));
    succeeds(command.args([script, scenario, mode, env!("CARGO_BIN_EXE_shotlock")]).arg(&fixture.project).args(flags));
}

fn empty_project() -> Fixture {
    let fixture = Fixture::with_shots(&[]);
    for seed in 1..=3 {
        fixture.still(&format!("ref{seed}.png"), seed);
    }
    fixture
}

/// Each take costs a dollar.
fn add_a_paid_generator(fixture: &Fixture) -> Service {
    let service = fixture.add_service("g", Maker::Fal, &[]);
    fixture.ok(&["generators", "set", "g", "dollars_a_second=0", "dollars_a_take=1"]);
    service
}

/// The draft shows the suggested takes and not the newest, and yet nothing is picked until a person accepts them.
#[track_caller]
fn assert_a_draft_of_suggestions(fixture: &Fixture, frames: u64) {
    let checked = fixture.run(&["check", "project/exports/draft.mp4"]).json;
    assert_eq!(checked["files"][0]["frames"], frames, "{checked}");
    let parts = items(&fixture.ok(&["cut", "show"])["parts"]);
    let shown: Vec<_> = parts.iter().filter(|part| part["kind"] == "shot").map(|part| &part["what"]).collect();
    assert_eq!(json!(shown), json!(["t1", "t3"]));
    assert_eq!(column(&fixture.shots(), "pick"), json!([null, null]));
    assert!(items(&fixture.ok(&["history"])["history"]).iter().any(|entry| entry["agent"] == "Test agent"));

    fixture.ok(&["suggest", "--agent", "--accept"]);
    assert_eq!(column(&fixture.shots(), "pick"), json!(["t1", "t3"]));
}

#[test]
fn the_python_client_takes_an_empty_project_to_a_draft_film() {
    let Some(clients) = clients("the Python MCP client") else { return };
    for mode in MODES {
        let fixture = empty_project();
        python(&fixture, &clients, "film", mode, &[]);
        assert_a_draft_of_suggestions(&fixture, 48);
        let sheet = image::load_from_memory(&fixture.read("compare_takes.jpg")).unwrap();
        assert!(sheet.width() > 3 * 160 && sheet.height() > 2 * 90);
    }
}

#[cfg(unix)]
#[test]
fn the_typescript_client_does_too_and_a_refused_approval_buys_nothing() {
    let Some(clients) = clients("the TypeScript MCP client") else { return };
    let fixture = empty_project();
    let service = add_a_paid_generator(&fixture);
    // Node looks for packages beside the script.
    std::os::unix::fs::symlink(clients.join("node_modules"), fixture.path("node_modules")).unwrap();
    let script = fixture.write("client.mjs", include_str!("../../mcp/client.mjs"));
    succeeds(fixture.program("node").args([&script, env!("CARGO_BIN_EXE_shotlock")]).arg(&fixture.project));
    assert_a_draft_of_suggestions(&fixture, 48);
    assert!(service.shop().purchases.is_empty());
    assert_eq!(fixture.spent(), 0.0);
}

#[test]
fn an_agent_spends_its_cap_and_what_a_person_approves_and_no_more() {
    let Some(clients) = clients("an agent's spending") else { return };
    for mode in MODES {
        let fixture = Fixture::locked(&[FOX]);
        let service = add_a_paid_generator(&fixture);
        python(&fixture, &clients, "spending", mode, &["--max-spend", "1.5"]);
        assert_eq!((service.shop().purchases.len(), fixture.jobs().len(), fixture.spent()), (2, 2, 2.0));
    }
}

#[cfg(unix)]
#[test]
fn an_agent_cannot_raise_the_budget_waive_an_error_or_reach_outside_the_project() {
    let Some(clients) = clients("an agent's limits") else { return };
    let fixture = Fixture::with_shots(&["A black card, 1s"]);
    fixture.ok(&["project", "set", "budget=5"]);
    fixture
        .pick_file("010", &fixture.ffmpeg("-f lavfi -i color=black:s=160x90:r=24:d=1 -pix_fmt yuv420p", "black.mp4"));
    fixture.write("secret.txt", "A key lies here\n");
    std::os::unix::fs::symlink(fixture.path(""), fixture.project.join("exports/out")).unwrap();
    python(&fixture, &clients, "limits", "auto", &[]);
    assert!(!fixture.path("film.mp4").exists() && !fixture.project.join("film.mp4").exists());
    assert!(!fixture.read("view_finding.jpg").is_empty());

    // A person's undo passes over the agent's edits, which have an undo of their own.
    assert_mentions(text(&fixture.ok(&["undo"])["entry"]["summary"]), "Picked t1");
    assert_eq!(fixture.shots().len(), 46);
    fixture.ok(&["undo", "--agent"]);
    assert_eq!(fixture.shots().len(), 1);
}

#[test]
fn a_long_call_reports_its_progress_and_cancelling_it_cancels_its_jobs() {
    let Some(clients) = clients("cancelling an agent's call") else { return };
    for mode in MODES {
        let fixture = Fixture::locked(&["A fox runs, pan left, 20s"]);
        python(&fixture, &clients, "cancelling", mode, &[]);
        assert!(fixture.jobs().iter().any(|job| job["state"] == "cancelled"), "{mode}");
    }
}
