//! A project that a released version stored, beside all that this version said of it.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};

use crate::desk::{Desk, column, names_in};

fn stored(format: u32) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/projects/format-{format}"))
}

pub fn desk_of_format(format: u32) -> Desk {
    let (desk, stored) = (Desk::bare(), stored(format));
    let media = names_in(&stored.join("media")).into_iter().map(|name| format!("media/{name}"));
    for name in media.chain(["project.db".into()]) {
        desk.write(&format!("project/{name}"), fs::read(stored.join(&name)).unwrap());
    }
    desk
}

/// Fields may be added.
fn assert_holds(now: &Value, then: &Value, place: &str) {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => {
            for (name, value) in then {
                let place = format!("{place}.{name}");
                assert_holds(now.get(name).unwrap_or_else(|| panic!("{place} is gone")), value, &place);
            }
        }
        (Value::Array(now), Value::Array(then)) if now.len() == then.len() => {
            now.iter().zip(then).for_each(|(now, then)| assert_holds(now, then, place));
        }
        _ => assert_eq!(now, then, "{place}"),
    }
}

/// The project, once it has said all that it said then.
fn opened_whole(format: u32) -> Desk {
    let desk = desk_of_format(format);
    let said = fs::read_to_string(stored(format).join("said.json")).unwrap();
    let said: Value = serde_json::from_str(&said.replace("PROJECT", desk.project.to_str().unwrap())).unwrap();
    // Several programs may be the first to open it.
    [(); 3].map(|()| desk.start(&["status"])).into_iter().for_each(|first| drop(first.finish().succeeded()));
    for (command, then) in said.as_object().unwrap() {
        assert_holds(&desk.ok(&command.split(' ').collect::<Vec<_>>()), then, command);
    }
    desk
}

#[test]
fn a_project_of_format_1_opens_whole_and_its_work_goes_on() {
    let desk = opened_whole(1);
    desk.ok(&["undo"]);
    desk.ok(&["queue", "run"]);
    desk.ok(&["rerun", "--flagged", "--takes", "1"]);
    assert_eq!(column(&desk.takes(), "stale"), json!(vec![false; 6]));
    assert!(desk.ok(&["qc"]).to_string().contains("It is night"));
    assert_eq!(desk.ok(&["export", "-o", "film.mp4"])["frames"], 36);
    desk.ok(&["verify"]);
}

#[test]
fn a_project_of_format_4_opens_whole_with_its_cuts_and_its_explainer() {
    let desk = opened_whole(4);
    assert_eq!(desk.ok(&["export", "--cut", "short", "-o", "film.mp4"])["frames"], 20);
    desk.ok(&["dump", "dump"]);
    assert!(String::from_utf8(desk.read("dump/explainer.toml")).unwrap().contains("tips over"));
    while desk.run(&["undo"]).status == Some(0) {}
    assert_eq!(desk.shots().len(), 0);
    desk.ok(&["verify"]);
}
