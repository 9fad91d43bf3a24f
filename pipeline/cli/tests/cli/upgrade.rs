//! A project that a released version stored, beside all that this version said of it.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};

use crate::fixture::{Fixture, column, items, names_in, text, with_slashes};

fn stored(format: u32) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/projects/format-{format}"))
}

pub fn fixture_of_format(format: u32) -> Fixture {
    let (fixture, stored) = (Fixture::bare(), stored(format));
    let media = names_in(&stored.join("media")).into_iter().map(|name| format!("media/{name}"));
    let own = names_in(&stored).into_iter().filter(|name| name != "media" && name != "said.json");
    for name in media.chain(own) {
        fixture.write(&format!("project/{name}"), fs::read(stored.join(&name)).unwrap());
    }
    fixture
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
        (Value::String(now), Value::String(then)) => assert_eq!(with_slashes(now), with_slashes(then), "{place}"),
        _ => assert_eq!(now, then, "{place}"),
    }
}

/// The project, once it has said all that it said then.
fn opened_whole(format: u32) -> Fixture {
    let fixture = fixture_of_format(format);
    let said = fs::read_to_string(stored(format).join("said.json")).unwrap();
    let said: Value =
        serde_json::from_str(&said.replace("PROJECT", &with_slashes(fixture.project.to_str().unwrap()))).unwrap();
    // Several programs may be the first to open it.
    [(); 3].map(|()| fixture.start(&["status"])).into_iter().for_each(|first| drop(first.finish().succeeded()));
    for (command, then) in said.as_object().unwrap() {
        assert_holds(&fixture.ok(&command.split(' ').collect::<Vec<_>>()), then, command);
    }
    fixture
}

#[test]
fn a_project_of_format_1_opens_whole_and_its_work_goes_on() {
    let fixture = opened_whole(1);
    fixture.ok(&["undo"]);
    fixture.ok(&["queue", "run"]);
    fixture.ok(&["rerun", "--flagged", "--takes", "1"]);
    assert_eq!(column(&fixture.takes(), "stale"), json!(vec![false; 6]));
    assert!(fixture.ok(&["qc"]).to_string().contains("It is night"));
    assert_eq!(fixture.ok(&["export", "-o", "film.mp4"])["frames"], 36);
    fixture.ok(&["verify"]);
}

#[test]
fn a_project_of_format_4_opens_whole_with_its_cuts_and_its_explainer() {
    let fixture = opened_whole(4);
    assert_eq!(fixture.ok(&["export", "--cut", "short", "-o", "film.mp4"])["frames"], 20);
    fixture.ok(&["dump", "dump"]);
    assert!(String::from_utf8(fixture.read("dump/explainer.toml")).unwrap().contains("tips over"));
    while fixture.run(&["undo"]).status == Some(0) {}
    assert_eq!(fixture.shots().len(), 0);
    fixture.ok(&["verify"]);
}

#[test]
fn a_project_of_format_5_opens_whole_with_its_story_its_drive_and_its_lines() {
    let fixture = opened_whole(5);
    assert_eq!(
        fixture.ok(&["story", "path", "Run"])["shots"].as_array().unwrap().last(),
        Some(&json!(["rest", "lamp=out"]))
    );
    fixture.ok(&["export", "--draft", "--preset", "web", "-o", "web"]);
    let films = names_in(&fixture.path("web/shots"));
    assert!(["fork", "rest-lamp-lit", "rest-lamp-out"].iter().all(|it| films.contains(&format!("shot-{it}.mp4"))));
    fixture.ok(&["story", "value", "lamp", "out", "--describe", "its lamp smokes"]);
    fixture.ok(&["lock"]);
    let stale = Vec::from_iter(fixture.takes().into_iter().filter(|take| take["stale"] == true));
    assert_eq!(column(&stale, "variant"), json!(["lamp=out"]));
    while fixture.run(&["undo"]).status == Some(0) {}
    assert_eq!((fixture.shots().len(), fixture.ok(&["lines", "list"])["lines"].clone()), (0, json!([])));
    fixture.ok(&["verify"]);
}

#[test]
fn a_project_of_format_6_opens_whole_with_its_trims_and_its_split() {
    let fixture = opened_whole(6);
    assert_eq!(fixture.ok(&["export", "--draft", "--cut", "short", "-o", "film.mp4"])["frames"], 17);
    while fixture.run(&["undo"]).status == Some(0) {}
    assert!(fixture.takes().iter().all(|take| take["first_frame"] == 0 && take["end_frame"].is_null()));
    fixture.ok(&["verify"]);
}

#[test]
fn a_project_of_format_7_opens_whole_and_undoes_to_its_start() {
    let fixture = opened_whole(7);
    while fixture.run(&["undo"]).status == Some(0) {}
    assert!(fixture.takes().iter().all(|take| take["first_frame"] == 0 && take["end_frame"].is_null()));
    fixture.ok(&["verify"]);
}

#[test]
fn a_project_of_format_8_opens_whole_and_what_is_in_its_bin_can_be_placed() {
    let fixture = opened_whole(8);
    fixture.ok(&["bin", "place", "b1", "pip"]);
    while fixture.run(&["undo"]).status == Some(0) {}
    fixture.ok(&["verify"]);
}

#[test]
fn a_project_of_format_9_opens_whole_with_its_cover_and_its_grades() {
    let fixture = opened_whole(9);
    fixture.ok(&["export", "--draft", "--cut", "short", "-o", "film.mp4"]);
    while fixture.run(&["undo"]).status == Some(0) {}
    fixture.ok(&["verify"]);
}

#[test]
fn a_project_of_format_10_opens_whole_with_its_conversation_and_its_counter() {
    let fixture = opened_whole(10);
    fixture.ok(&["export", "--preset", "ink", "-o", "story.ink"]);
    assert!(String::from_utf8(fixture.read("story.ink")).unwrap().contains("Pip: Nothing to spend."));
    while fixture.run(&["undo"]).status == Some(0) {}
    fixture.ok(&["verify"]);
}

#[test]
fn a_caption_from_before_takes_had_ends_keeps_its_frame_through_a_trim() {
    let fixture = fixture_of_format(5);
    let caption = || {
        let parts = items(&fixture.ok(&["cut", "show", "--cut", "short"])["parts"]);
        parts.into_iter().find(|part| part["kind"] == "caption").map(|part| part["frames"][0].clone())
    };
    let shot = fixture.shots().into_iter().find(|shot| shot["id"] == "pip").unwrap();
    assert_eq!(caption(), Some(json!(8)));
    fixture.ok(&["takes", "trim", text(&shot["pick"]), "--in", "3"]);
    assert_eq!(caption(), Some(json!(5)));
    fixture.ok(&["cut", "set", "--cut", "short", "pip", "in=6f"]);
    assert_eq!(caption(), None);
    fixture.ok(&["undo"]);
    fixture.ok(&["undo"]);
    assert_eq!(caption(), Some(json!(8)));
}

#[test]
fn a_story_can_be_written_into_a_project_from_before_there_were_stories() {
    for format in [1, 4] {
        let fixture = fixture_of_format(format);
        let standing = || ["id", "stale", "verdict"].map(|field| column(&fixture.takes(), field));
        let (before, shots) = (standing(), fixture.shots());
        let [first, last] = [0, shots.len() - 1].map(|place| text(&shots[place]["id"]));
        fixture.ok(&["cast", "add", "Sky", "--describe", "wide"]);
        fixture.ok(&["story", "variable", "Sky", "time: day | night", "--everywhere"]);
        fixture.ok(&["story", "value", "time", "night", "--describe", "under stars"]);
        fixture.ok(&["shots", "set", first, &format!("choices=Go -> {last}; Wait -> {last} then time = night")]);
        fixture.ok(&["lines", "add", "Sky", "Good night", "--if", "time=night"]);
        fixture.ok(&["lock"]);
        // What was made shows the state in which the story starts, so it is as good as it was.
        assert_eq!(standing(), before, "{format}");
        let variants = || items(&fixture.shots()[shots.len() - 1]["variants"]);
        assert_eq!(column(&variants(), "name"), json!(["time=day", "time=night"]));
        assert_eq!(column(&variants(), "pick"), json!([shots[shots.len() - 1]["pick"], null]));
        let added = fixture.ok(&["takes", "add", last, &fixture.clip("night.mp4", 0.5), "--variant", "time=night"]);
        let take = &added["takes"][0]["id"];
        fixture.ok(&["pick", text(take)]);
        assert_eq!(column(&variants(), "pick"), json!([shots[shots.len() - 1]["pick"], take]));
        fixture.ok(&["export", "--draft", "--path", "Wait", "-o", "film.mp4"]);
        fixture.ok(&["verify"]);
    }
}
