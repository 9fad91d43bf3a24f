//! A project that a released version stored, beside all that this version said of it.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};

use crate::desk::{Desk, column, items, names_in, text};

fn stored(format: u32) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/projects/format-{format}"))
}

pub fn desk_of_format(format: u32) -> Desk {
    let (desk, stored) = (Desk::bare(), stored(format));
    let media = names_in(&stored.join("media")).into_iter().map(|name| format!("media/{name}"));
    let own = names_in(&stored).into_iter().filter(|name| name != "media" && name != "said.json");
    for name in media.chain(own) {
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

#[test]
fn a_project_of_format_5_opens_whole_with_its_story_its_drive_and_its_lines() {
    let desk = opened_whole(5);
    assert_eq!(
        desk.ok(&["story", "path", "Run"])["shots"].as_array().unwrap().last(),
        Some(&json!(["rest", "lamp=out"]))
    );
    desk.ok(&["export", "--draft", "--preset", "web", "-o", "web"]);
    let films = names_in(&desk.path("web/shots"));
    assert!(["fork", "rest-lamp-lit", "rest-lamp-out"].iter().all(|it| films.contains(&format!("shot-{it}.mp4"))));
    desk.ok(&["story", "value", "lamp", "out", "--describe", "its lamp smokes"]);
    desk.ok(&["lock"]);
    let stale = Vec::from_iter(desk.takes().into_iter().filter(|take| take["stale"] == true));
    assert_eq!(column(&stale, "variant"), json!(["lamp=out"]));
    while desk.run(&["undo"]).status == Some(0) {}
    assert_eq!((desk.shots().len(), desk.ok(&["lines", "list"])["lines"].clone()), (0, json!([])));
    desk.ok(&["verify"]);
}

#[test]
fn a_project_of_format_6_opens_whole_with_its_trims_and_its_split() {
    let desk = opened_whole(6);
    assert_eq!(desk.ok(&["export", "--draft", "--cut", "short", "-o", "film.mp4"])["frames"], 17);
    while desk.run(&["undo"]).status == Some(0) {}
    assert!(desk.takes().iter().all(|take| take["first_frame"] == 0 && take["end_frame"].is_null()));
    desk.ok(&["verify"]);
}

#[test]
fn a_caption_from_before_takes_had_ends_keeps_its_frame_through_a_trim() {
    let desk = desk_of_format(5);
    let caption = || {
        let parts = items(&desk.ok(&["cut", "show", "--cut", "short"])["parts"]);
        parts.into_iter().find(|part| part["kind"] == "caption").map(|part| part["frames"][0].clone())
    };
    let shot = desk.shots().into_iter().find(|shot| shot["id"] == "pip").unwrap();
    assert_eq!(caption(), Some(json!(8)));
    desk.ok(&["takes", "trim", text(&shot["pick"]), "--in", "3"]);
    assert_eq!(caption(), Some(json!(5)));
    desk.ok(&["cut", "set", "--cut", "short", "pip", "in=6f"]);
    assert_eq!(caption(), None);
    desk.ok(&["undo"]);
    desk.ok(&["undo"]);
    assert_eq!(caption(), Some(json!(8)));
}

#[test]
fn a_story_can_be_written_into_a_project_from_before_there_were_stories() {
    for format in [1, 4] {
        let desk = desk_of_format(format);
        let standing = || ["id", "stale", "verdict"].map(|field| column(&desk.takes(), field));
        let (before, shots) = (standing(), desk.shots());
        let [first, last] = [0, shots.len() - 1].map(|place| text(&shots[place]["id"]));
        desk.ok(&["cast", "add", "Sky", "--describe", "wide"]);
        desk.ok(&["story", "variable", "Sky", "time: day | night", "--everywhere"]);
        desk.ok(&["story", "value", "time", "night", "--describe", "under stars"]);
        desk.ok(&["shots", "set", first, &format!("choices=Go -> {last}; Wait -> {last} then time = night")]);
        desk.ok(&["lines", "add", "Sky", "Good night", "--if", "time=night"]);
        desk.ok(&["lock"]);
        // What was made shows the state in which the story starts, so it is as good as it was.
        assert_eq!(standing(), before, "{format}");
        let variants = || items(&desk.shots()[shots.len() - 1]["variants"]);
        assert_eq!(column(&variants(), "name"), json!(["time=day", "time=night"]));
        assert_eq!(column(&variants(), "pick"), json!([shots[shots.len() - 1]["pick"], null]));
        let added = desk.ok(&["takes", "add", last, &desk.clip("night.mp4", 0.5), "--variant", "time=night"]);
        let take = &added["takes"][0]["id"];
        desk.ok(&["pick", text(take)]);
        assert_eq!(column(&variants(), "pick"), json!([shots[shots.len() - 1]["pick"], take]));
        desk.ok(&["export", "--draft", "--path", "Wait", "-o", "film.mp4"]);
        desk.ok(&["verify"]);
    }
}
