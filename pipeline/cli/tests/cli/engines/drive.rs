//! A driven camera, from the keys to each kind of generator.

use shotlock_stand_ins::Comfy;

use super::*;
use crate::desk::column;

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/examples");

fn driven(script: &str) -> Desk {
    let desk = Desk::locked(&["A lamp, pan left, 2s"]);
    desk.ok(&[&["shots", "set", "010"][..], &marked_plate(&desk)].concat());
    desk.ok(&["shots", "drive", "010", script]);
    desk.ok(&["lock"]);
    desk
}

fn one_take(desk: &Desk, generator: &str) -> Value {
    desk.ok(&["generate", "--with", generator, "--takes", "1", "--yes"])["takes"][0].clone()
}

fn spots(take: &Value) -> Vec<[f64; 2]> {
    Film(text(&take["path"]).into()).pictures().iter().map(bright_spot).collect()
}

fn track(desk: &Desk) -> Value {
    serde_json::from_slice(&desk.read(&format!("project/media/{}", text(&desk.shots()[0]["drive"])))).unwrap()
}

#[test]
fn a_drive_is_the_shots_move_until_it_is_changed_or_cleared() {
    let desk = driven("- 6f, d 1s");
    assert_eq!(desk.shots()[0]["frames"], 30);
    let seen = spots(&one_take(&desk, "animatic"));
    assert!(seen.len() == 30 && (seen[6][0] - seen[0][0]).abs() < 0.05 && seen[29][0] < seen[0][0] - 10.0, "{seen:?}");
    let is_stale_after = |arguments: &[&str]| {
        desk.ok(arguments);
        desk.run(&["lock"]);
        desk.takes()[0]["stale"] == true
    };
    let file = desk.write("track.json", track(&desk).to_string());
    assert!(is_stale_after(&["shots", "drive", "010", "a 30f"]));
    assert!(!is_stale_after(&["shots", "set", "010", &format!("drive={file}")]));
    assert!(is_stale_after(&["shots", "set", "010", "drive="]));
    let panned = spots(&one_take(&desk, "animatic"));
    assert!(panned[29][0] > panned[0][0], "{panned:?}");

    let (before, broken) = (desk.fingerprint(), desk.write("broken.json", r#"{"format":1,"rate":"24/1","frames":[]}"#));
    desk.run(&["shots", "drive", "010", "x 1s"]).refused(2, "bad-input", "not a stretch of driving");
    desk.run(&["shots", "drive", "010", "w 100s, s 100s"]).refused(2, "bad-input", "at most 120 s");
    desk.run(&["shots", "set", "010", &format!("drive={broken}")]).refused(2, "bad-input", "one frame or more");
    assert_eq!(desk.fingerprint(), before);
}

#[test]
fn qc_finds_no_fault_in_a_drive_that_waits_and_meets_the_plates_edge() {
    let desk = Desk::locked(&["A wall, pan left, 2s"]);
    desk.ok(&["shots", "set", "010", &format!("plate={}", desk.still("wall.png", 9))]);
    desk.ok(&["shots", "drive", "010", "d 2s, ae 1s, l 12f, - 2s, j 12f"]);
    desk.ok(&["lock"]);
    desk.ok(&["pick", text(&one_take(&desk, "animatic")["id"])]);
    let findings = items(&desk.ok(&["qc"])["findings"]);
    assert_eq!(Vec::from_iter(findings.iter().filter(|it| it["severity"] != "note")), [] as [&Value; 0]);
}

#[test]
fn a_workflow_gets_the_actions_and_the_poses() {
    let workflow = json!({
        "1": { "class_type": "CLIPTextEncode", "inputs": { "text": "" } },
        "2": { "class_type": "WorldModel", "inputs": { "positive": ["1", 0], "seed": 1, "actions": "[]", "poses": "[]" } },
    });
    let (server, desk) = (Comfy::start(&workflow.to_string()), driven("w 12f, dl 12f"));
    let file = desk.write("world.json", workflow.to_string());
    desk.ok(&["generators", "add", "g", "--kind", "comfyui", "--url", &server.url, "--workflow", &file, "makes=clip"]);
    one_take(&desk, "g");
    let sent = server.state().received[0]["prompt"]["2"]["inputs"].clone();
    let [actions, poses] = ["actions", "poses"].map(|name| items(&serde_json::from_str(text(&sent[name])).unwrap()));
    assert_eq!(column(&actions, "keys"), json!([["w"; 12], ["d"; 12]].concat()));
    assert_eq!(actions[12]["look"], json!([0.166667, 0.0]));
    let frames = items(&track(&desk)["frames"]);
    assert!(["position", "yaw", "pitch"].iter().all(|name| column(&poses, name) == column(&frames, name)));

    let plain = desk.write("plain.json", workflow.to_string().replace("actions", "a").replace("poses", "b"));
    desk.ok(&["generators", "set", "g", &format!("workflow={plain}")]);
    let warnings = desk.ok(&["generate", "--with", "g", "--dry-run"])["warnings"].to_string();
    assert!(warnings.contains("takes no camera track"), "{warnings}");
}

#[test]
fn the_example_world_model_follows_the_actions() {
    let Some(python) = python_for("the example world model") else { return };
    let desk = driven("- 6f, d 20f, e 14f");
    let run = format!("'{}' '{EXAMPLES}/world_model.py'", python.display());
    desk.ok(&[
        "generators",
        "add",
        "world",
        "--kind",
        "command",
        "--run",
        &run,
        "licence=Toy licence",
        "commercial=false",
    ]);
    let take = one_take(&desk, "world");
    let seen = spots(&take);
    let moves = seen.windows(2).map(|pair| match [pair[1][0] - pair[0][0], pair[1][1] - pair[0][1]] {
        [across, _] if across < -0.25 => 'd',
        [_, down] if down > 0.25 => 'e',
        _ => '-',
    });
    assert_eq!(String::from_iter(moves), ["-".repeat(6), "d".repeat(20), "e".repeat(13)].concat());

    let track = desk.write("track.json", track(&desk).to_string());
    let script =
        format!("import json, world_model; print(world_model.gamecraft_actions(json.load(open('{track}'))['frames']))");
    let printed = printed_by(desk.program(&python).env("PYTHONPATH", EXAMPLES).args(["-B", "-c", &script]));
    assert_eq!(printed.trim(), "(['d', 'w'], [0.121, 0.0])");

    // A model was only asked to follow the poses, and the dataset says so.
    desk.ok(&["pick", text(&take["id"])]);
    desk.ok(&["export", "--preset", "dataset", "-o", "dataset", "--draft"]);
    let script = "import pyarrow.parquet as p; r = p.read_table('dataset/data').to_pylist()[6]; \
                  print(r['pose_source'], r['action_right'], r['depth'], r['licence'])";
    assert_eq!(printed_by(desk.program(&python).args(["-c", script])).trim(), "asked True None Toy licence");
    let card = String::from_utf8(desk.read("dataset/README.md")).unwrap();
    assert!(card.contains("| Toy licence |  | no | 010 |") && card.contains("This is a draft"), "{card}");

    desk.ok(&["shots", "set", "010", "drive="]);
    desk.ok(&["lock"]);
    desk.run(&["generate", "--with", "world", "--takes", "1", "--yes"]).refused(
        3,
        "failed",
        "needs a plate and a drive",
    );
}
