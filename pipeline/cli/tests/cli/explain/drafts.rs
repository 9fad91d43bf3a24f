//! The draft, its numbers, and how it follows its runs.

use serde_json::{Value, json};

use super::fact;
use crate::{
    film::Film,
    fixture::{Fixture, Run, column, items, text},
    models::test_models,
};

fn story(fixture: &Fixture) -> Vec<String> {
    let findings = items(&fixture.run(&["qc", "--pass", "clarity"]).json["findings"]);
    findings.iter().filter(|it| it["code"] == "story").map(|it| text(&it["message"]).to_owned()).collect()
}

fn shot(fixture: &Fixture, sentence: &str) -> Value {
    fixture.shots().into_iter().find(|shot| shot["sentence"] == sentence).expect(sentence)
}

#[test]
fn a_monitor_and_videos_give_a_draft_that_follows_marks_and_new_logs_and_keeps_edits() {
    let fixture = Fixture::bare();
    fixture.monitor("run/monitor.csv", 0..9);
    fixture.clip("run/rl-video-episode-0.mp4", 1.0);
    fixture.clip("run/rl-video-episode-8.mp4", 2.0);
    let first = fixture.explain(&["run"]);
    let reward = fact(&first, "The agent, reward at the end");
    assert_eq!([&reward["value"], &reward["files"]], [&json!("8"), &json!(["run/monitor.csv"])]);
    let mut scenes = items(&column(&fixture.shots(), "scene"));
    scenes.dedup();
    assert_eq!(scenes, ["The task", "How it learns"]);
    let placeholders = || {
        let findings = items(&fixture.run(&["qc", "--pass", "clarity"]).json["findings"]);
        column(&Vec::from_iter(findings.into_iter().filter(|it| it["code"] == "placeholder")), "message").to_string()
    };
    assert!(placeholders().contains("Shot 020 still has the placeholder [Which checkpoint]"), "{}", placeholders());
    fixture.ok(&["cut", "remove", "020"]);
    assert_eq!(placeholders(), "[]");
    fixture.ok(&["undo"]);
    assert_eq!(fixture.ok(&["export", "--draft", "-o", "draft.mp4"])["warnings"], json!([]));

    let (takes, before) = (fixture.takes(), fixture.fingerprint());
    assert_eq!((fixture.explain(&[])["changes"].clone(), fixture.fingerprint()), (json!([]), before));

    let of_video = |name: &str| takes.iter().find(|take| text(&take["source"]).contains(name)).unwrap()["id"].clone();
    fixture.ok(&["runs", "mark", text(&of_video("episode-0")), "failure", "tips over"]);
    fixture.ok(&["runs", "mark", text(&of_video("episode-8")), "success"]);
    fixture.ok(&["shots", "set", text(&shot(&fixture, "Reward during training")["id"]), "line=Our PPO gets there."]);
    fixture.monitor("run/monitor.csv", 0..10);
    let second = fixture.explain(&[]);
    assert!(items(&second["changes"]).contains(&json!("The agent, reward at the end: was 8, now 9.")), "{second}");
    assert_eq!(fact(&second, "The agent, success in marked videos")["value"], "50% (1 of 2)");
    assert_eq!(shot(&fixture, "Reward during training")["line"], "Our PPO gets there.");
    assert!(text(&second["warnings"][0]).ends_with("goes from 0 to 9."), "{second}");

    fixture.explain(&["--set", "next=try again"]);
    fixture.ok(&["shots", "remove", text(&shot(&fixture, "Next steps")["id"])]);
    fixture.explain(&[]);
    let told = story(&fixture).join("\n");
    for lack in ["\"What comes next\" is missing", "no held-out trials", "\"PPO\" is never explained"] {
        assert!(told.contains(lack), "{told}");
    }
}

#[test]
fn groups_are_compared_and_an_anonymous_film_names_nobody() {
    let fixture = Fixture::bare();
    fixture.monitor("zorblab/ppo_1/monitor.csv", 0..5);
    fixture.monitor("zorblab/ppo_2/monitor.csv", 2..7);
    fixture.monitor("zorblab/zorb_baseline/monitor.csv", 0..2);
    fixture.clip("zorblab/zorb.mp4", 1.0);
    fixture.clip("zorblab/zorb_baseline/a.mp4", 0.5);
    let table = "Outcome;Failure type;Held-out;Video\nsuccess;;no;zorb.mp4\nsuccess;;yes;\nfailure;Slips;yes;\nfail;slips;yes;\n";
    fixture.write("zorblab/trials.csv", format!("\u{feff}{table}"));
    fixture.ok(&["settings", "set", "name=Zorb"]);
    let explained = fixture.explain(&["zorblab", "--group", "Ours=zorblab/ppo_*", "--set", "authors=Zorb"]);
    let names = [
        "Ours, reward at the end",
        "zorb baseline, reward at the end",
        "Ours, success in held-out conditions",
        "Ours, failures: slips",
    ];
    assert_eq!(names.map(|name| fact(&explained, name)["value"].clone()), ["5", "1", "33% (1 of 3)", "2 of 2"]);
    fixture.ok(&["cut", "add", "logo", &format!("image={}", fixture.still("zorb.png", 1)), "at=0s"]);
    let exported = || {
        let poster = fixture.export("film.mp4", &["--draft"]).pictures_at(&[60]).remove(0).luma().to_vec();
        let written = [fixture.read("film.mp4"), fixture.read("film.manifest.json")].concat();
        (String::from_utf8_lossy(&written).to_lowercase().contains("zorb"), poster)
    };
    let (is_named, signed) = exported();
    assert!(is_named);
    assert_eq!(fact(&fixture.explain(&["--anonymous"]), "Method B, reward at the end")["value"], "1");
    let (is_named, blind) = exported();
    assert!(!is_named && signed != blind);
    assert!(!fixture.ok(&["cut", "show"])["parts"].to_string().contains("logo"));
}

#[test]
fn the_sample_run_becomes_a_narrated_film_that_fits_a_paper() {
    let Some(models) = test_models("the sample explainer") else { return };
    let (fixture, runs) =
        (Fixture::bare(), concat!(env!("CARGO_MANIFEST_DIR"), "/../../assets/samples/explainer/runs"));
    let mut command = fixture.command(&["explain", runs, "-o", "project", "--size", "640x360", "--film", "film.mp4"]);
    let explained = Run::of(&command.env("SHOTLOCK_MODELS_DIR", &models).output().unwrap()).succeeded();
    assert_eq!([&explained["missing"], &explained["warnings"]], [&json!([]); 2]);
    assert_eq!(fact(&explained, "Varied, success in held-out conditions")["value"], "35% (42 of 120)");
    let film = Film(fixture.path("film.mp4"));
    assert!(
        (60.0..=90.0).contains(&film.seconds()) && film.loudness()[0] > -25.0 && explained["film"]["draft"] == false
    );
    assert_eq!(story(&fixture), [""; 0]);
    fixture.ok(&["check", "film.mp4", "--preset", "paper"]);
    // The file says which frames are held, and a copy that does not is judged like any other.
    fixture.ffmpeg("-i film.mp4 -c copy -map_metadata -1", "bare.mp4");
    assert_eq!(fixture.run(&["check", "bare.mp4", "--preset", "paper"]).status, Some(1));
}

#[test]
fn a_trailer_is_told_what_it_lacks() {
    let fixture = Fixture::with_shots(&["A quiet valley, static, 6s", "A fox runs, static, 6s"]);
    ["010", "020"].iter().for_each(|shot| drop(fixture.pick_file(shot, &fixture.still("plate.png", 1))));
    assert_eq!(story(&fixture).len(), 3);
    fixture.ok(&["cut", "move", "020", "--first"]);
    fixture.ok(&["cut", "add", "end-card", "text=Fox", "subtitle=Out in May"]);
    assert_eq!(story(&fixture), [""; 0]);
}
