//! The dataset, as PyArrow and FFmpeg read it.

use std::collections::BTreeSet;

use super::*;
use crate::fixture::column;

const READ: &str =
    "import json, pyarrow.parquet; print(json.dumps(pyarrow.parquet.read_table('dataset/data').to_pylist()))";

/// The rows of each episode, once they are seen to be one for each frame of its films.
fn episodes(fixture: &Fixture, python: &OsString) -> BTreeMap<String, Vec<Value>> {
    deliver(fixture, "dataset");
    let mut episodes = BTreeMap::<String, Vec<_>>::new();
    for row in items(&serde_json::from_str(&printed_by(fixture.program(python).args(["-c", READ]))).unwrap()) {
        episodes.entry(text(&row["episode"]).into()).or_default().push(row);
    }
    let mut named = BTreeSet::new();
    for rows in episodes.values() {
        assert_eq!(column(rows, "frame"), Value::from_iter(0..rows.len()));
        assert!(rows.iter().all(|row| (number(&row["timestamp"]) * 24.0 - number(&row["frame"])).abs() < 1e-6));
        for name in ["video", "depth"].map(|kind| rows[0][kind].as_str()).into_iter().flatten() {
            assert_eq!(Film(fixture.path("dataset").join(name)).frames(), rows.len(), "{name}");
            named.insert(name.to_owned());
        }
    }
    assert_eq!(named, contents(&fixture.path("dataset")).into_keys().filter(|name| name.ends_with(".mp4")).collect());
    episodes
}

/// Where the row's camera sees the marker, whose nearness is 1.
fn projected(row: &Value) -> [f64; 2] {
    let of = |name: &str| number(&row[name]);
    let z = 1.0 / (of("depth_offset") + of("depth_scale"));
    let pixels = 80.0 / (of("field_of_view") / 2.0).to_radians().tan();
    [(MARKER[0], "x", "yaw"), (MARKER[1], "y", "pitch")].map(|(on_plate, place, turn)| {
        pixels * ((on_plate * z - of(place)) / (z - of("z")) - of(turn).to_radians().tan())
    })
}

#[test]
fn each_row_has_the_pose_that_drew_its_frame_and_the_action_that_leads_on() {
    let Some(python) = python_for("the dataset's poses") else { return };
    let drive = "d 8f, l 8f, k 6f, j 12f, wae 14f";
    let fixture = Fixture::locked(&["A lamp, 2s", "A lamp again, 2s", "A lamp once more, fast truck right, 1s"]);
    for shot in ["010", "020", "030"] {
        fixture.ok(&[&["shots", "set", shot][..], &marked_plate(&fixture)].concat());
    }
    ["010", "020"].iter().for_each(|shot| drop(fixture.ok(&["shots", "drive", shot, drive])));
    fixture.ok(&["lock"]);
    fixture.ok(&["generate", "--takes", "1"]);
    pick_all(&fixture);
    let second = fixture.takes().into_iter().find(|take| take["shot"] == "020").unwrap();
    fixture.ok(&["takes", "trim", text(&second["id"]), "--in", "5", "--out", "40"]);
    let episodes = episodes(&fixture, &python);

    for (name, rows) in &episodes {
        for kind in ["video", "depth"] {
            let film = Film(fixture.path("dataset").join(text(&rows[0][kind])));
            let spots: Vec<_> = film.pictures().iter().map(bright_spot).collect();
            // In pixels, with each frame held against the row before its own, its own, and the next.
            let [early, own, late] = [0, 1, 2].map(|shift| {
                let pairs = spots[1..spots.len() - 1].iter().zip(rows[shift..].iter().map(projected));
                pairs.map(|(spot, due)| (spot[0] - due[0]).hypot(spot[1] - due[1])).sum::<f64>()
                    / (spots.len() - 2) as f64
            });
            assert!(own < 0.15 && early.min(late) > 0.4, "{name} {kind}: {early}, {own}, {late}");
        }
    }

    let (whole, trimmed, moved) = (&episodes["shot-010"], &episodes["shot-020"], &episodes["shot-030"]);
    let held = |name: &str| Vec::from_iter((0..whole.len()).filter(|&frame| whole[frame][name] == true));
    assert_eq!(
        ["right", "forward", "left", "up", "back", "down"].map(|key| held(&format!("action_{key}"))),
        [0..8, 34..48, 34..48, 34..48, 0..0, 0..0].map(Vec::from_iter)
    );
    for pair in whole.windows(2) {
        let step = |name: &str| number(&pair[1][name]) - number(&pair[0][name]);
        assert!(
            ["yaw", "pitch"].iter().all(|turn| (step(turn) - number(&pair[0][format!("action_{turn}")])).abs() < 1e-5)
        );
        assert_eq!(step("z") > 0.0, pair[0]["action_forward"] == true);
    }
    assert!(
        ["x", "yaw", "action_yaw", "action_right"]
            .iter()
            .all(|name| column(trimmed, name) == column(&whole[5..40], name))
    );
    let kinds = [whole, moved].map(|rows| json!([rows[0]["move"], rows[0]["action_right"], rows[0]["pose_source"]]));
    assert_eq!(kinds, [json!([null, true, "rendered"]), json!(["truck-right", null, "rendered"])]);
}

#[test]
fn rows_hold_the_state_and_no_picture_is_in_both_splits() {
    let Some(python) = python_for("the dataset's state") else { return };
    let fixture = sample("branching");
    pick_all(&fixture);
    let episodes = episodes(&fixture, &python);
    assert_eq!((episodes.len(), episodes.values().map(Vec::len).sum::<usize>()), (13, 1080));
    let cell = |episode: &str, name: &str| text(&episodes[&format!("shot-{episode}")].last().unwrap()[name]).to_owned();
    assert_eq!(
        [
            cell("010", "state"),
            cell("030", "changes"),
            cell("050-lantern-broken", "state"),
            cell("060-lantern-lit", "line")
        ],
        [r#"{"lantern":"lit","spares":"1"}"#, "lantern = broken", r#"{"lantern":"broken"}"#, "Up a thousand steps."]
    );
    for (variant, words) in [("lit", "glows amber"), ("broken", "globe in shards")] {
        let caption = cell(&format!("050-lantern-{variant}"), "caption");
        assert!(caption.starts_with("Pip lifts the lantern") && caption.contains(words), "{caption}");
    }
    let split = |episode: &str| cell(episode, "split");
    assert!(
        ["050", "060", "100"]
            .iter()
            .all(|id| split(&format!("{id}-lantern-lit")) == split(&format!("{id}-lantern-broken")))
    );
    assert_eq!(split("010"), split("100-lantern-lit"), "they have one plate");
    let card = String::from_utf8(fixture.read("dataset/README.md")).unwrap();
    for split in ["train", "test"] {
        let own: Vec<_> = episodes.values().filter(|rows| rows[0]["split"] == split).map(Vec::len).collect();
        assert!(card.contains(&format!("| {split} | {} | {} |", own.len(), own.iter().sum::<usize>())), "{card}");
    }
    assert!(card.contains("| animatic | shotlock-animatic-1 | MIT |  | yes | 010, 020, 030,"), "{card}");
    assert_eq!(deliver(&fixture, "dataset")["files"][0], 0);
}

#[test]
fn footage_has_no_poses_and_one_clip_in_many_shots_stays_in_one_split() {
    let Some(python) = python_for("the dataset of footage") else { return };
    let fixture = Fixture::with_shots(&["A door, 2s", "A hall, 12f", "A yard, 12f", "A well, 12f"]);
    let clip = fixture.clip("door.mp4", 1.0);
    ["010", "020", "030"].iter().for_each(|shot| drop(fixture.pick_file(shot, &clip)));
    fixture.pick_file("040", &fixture.still("well.png", 1));
    let episodes = Vec::from_iter(episodes(&fixture, &python).into_values());
    // No frame is held to fill a shot that is longer than its take.
    assert_eq!(Vec::from_iter(episodes.iter().map(Vec::len)), [24, 12, 12, 12]);
    assert_eq!(
        Vec::from_iter(episodes.iter().map(|rows| rows[0]["split"] == episodes[0][0]["split"])),
        [true, true, true, false]
    );
    assert!(["x", "action_yaw", "depth", "pose_source"].iter().all(|name| episodes[0][0][name].is_null()));
    let card = String::from_utf8(fixture.read("dataset/README.md")).unwrap();
    assert!(card.contains("| unknown | 010, 020, 030, 040 |"), "{card}");
}

#[test]
fn the_one_driven_shot_is_trained_on_whichever_it_is() {
    let fixture = Fixture::locked(&["A door, 6f", "A hall, 6f"]);
    for (shot, other) in [("010", "020"), ("020", "010")] {
        let plate = fixture.still(&format!("{shot}.png"), shot.parse().unwrap());
        fixture.typed(&format!(
            "shots set {shot} plate={plate}\nshots set {other} drive=\nshots drive {shot} 'w 6f'\nlock"
        ));
        let takes = items(&fixture.typed("generate --takes 1")["takes"]);
        takes.iter().for_each(|take| drop(fixture.ok(&["pick", text(&take["id"])])));
        deliver(&fixture, "dataset");
        assert!(fixture.path(&format!("dataset/videos/train/shot-{shot}.mp4")).exists(), "{shot}");
    }
}
