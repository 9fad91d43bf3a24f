//! The draft, its numbers, and how it follows its runs.

use serde_json::{Value, json};

use super::fact;
use crate::{
    desk::{Desk, Run, column, items, text},
    film::Film,
    models::test_models,
};

fn story(desk: &Desk) -> Vec<String> {
    let findings = items(&desk.run(&["qc", "--pass", "clarity"]).json["findings"]);
    findings.iter().filter(|it| it["code"] == "story").map(|it| text(&it["message"]).to_owned()).collect()
}

fn shot(desk: &Desk, sentence: &str) -> Value {
    desk.shots().into_iter().find(|shot| shot["sentence"] == sentence).expect(sentence)
}

#[test]
fn a_monitor_and_videos_give_a_draft_that_follows_marks_and_new_logs_and_keeps_edits() {
    let desk = Desk::bare();
    desk.monitor("run/monitor.csv", 0..9);
    desk.clip("run/rl-video-episode-0.mp4", 1.0);
    desk.clip("run/rl-video-episode-8.mp4", 2.0);
    let first = desk.explain(&["run"]);
    let reward = fact(&first, "The agent, reward at the end");
    assert_eq!([&reward["value"], &reward["files"]], [&json!("8"), &json!(["run/monitor.csv"])]);
    let mut scenes = items(&column(&desk.shots(), "scene"));
    scenes.dedup();
    assert_eq!(scenes, ["The task", "How it learns", "Where it fails", "What comes next"]);
    let placeholders = || {
        let findings = items(&desk.run(&["qc", "--pass", "clarity"]).json["findings"]);
        column(&Vec::from_iter(findings.into_iter().filter(|it| it["code"] == "placeholder")), "message").to_string()
    };
    assert!(placeholders().contains("Shot 020 still has the placeholder [How it can fail]"), "{}", placeholders());
    desk.ok(&["cut", "remove", "020"]);
    assert!(placeholders().contains("[A success rate") && !placeholders().contains("can fail"), "{}", placeholders());
    desk.ok(&["undo"]);
    assert_eq!(desk.ok(&["export", "--draft", "-o", "draft.mp4"])["warnings"], json!([]));

    let (takes, before) = (desk.takes(), desk.fingerprint());
    assert_eq!((desk.explain(&[])["changes"].clone(), desk.fingerprint()), (json!([]), before));

    let of_video = |name: &str| takes.iter().find(|take| text(&take["source"]).contains(name)).unwrap()["id"].clone();
    desk.ok(&["runs", "mark", text(&of_video("episode-0")), "failure", "tips over"]);
    desk.ok(&["runs", "mark", text(&of_video("episode-8")), "success"]);
    desk.ok(&["shots", "set", text(&shot(&desk, "Reward during training")["id"]), "line=Our PPO gets there."]);
    desk.monitor("run/monitor.csv", 0..10);
    let second = desk.explain(&[]);
    assert!(items(&second["changes"]).contains(&json!("The agent, reward at the end: was 8, now 9.")), "{second}");
    assert_eq!(fact(&second, "The agent, success in marked videos")["value"], "50% (1 of 2)");
    assert_eq!(shot(&desk, "Reward during training")["line"], "Our PPO gets there.");
    assert!(text(&second["warnings"][0]).ends_with("goes from 0 to 9."), "{second}");

    let [stages, next] = ["The way to real use", "Next steps"].map(|sentence| shot(&desk, sentence)["id"].clone());
    desk.ok(&["shots", "remove", text(&stages), text(&next)]);
    desk.explain(&[]);
    let told = story(&desk).join("\n");
    for lack in ["\"What comes next\" is missing", "no held-out trials", "\"PPO\" is never explained"] {
        assert!(told.contains(lack), "{told}");
    }
}

#[test]
fn groups_are_compared_and_an_anonymous_film_names_nobody() {
    let desk = Desk::bare();
    desk.monitor("zorblab/ppo_1/monitor.csv", 0..5);
    desk.monitor("zorblab/ppo_2/monitor.csv", 2..7);
    desk.monitor("zorblab/zorb_baseline/monitor.csv", 0..2);
    desk.clip("zorblab/zorb.mp4", 1.0);
    desk.clip("zorblab/zorb_baseline/a.mp4", 0.5);
    let table = "Outcome;Failure type;Held-out;Video\nsuccess;;no;zorb.mp4\nsuccess;;yes;\nfailure;Slips;yes;\nfail;slips;yes;\n";
    desk.write("zorblab/trials.csv", format!("\u{feff}{table}"));
    desk.ok(&["settings", "set", "name=Zorb"]);
    let explained = desk.explain(&["zorblab", "--group", "Ours=zorblab/ppo_*", "--set", "authors=Zorb"]);
    let names = [
        "Ours, reward at the end",
        "zorb baseline, reward at the end",
        "Ours, success in held-out conditions",
        "Ours, failures: slips",
    ];
    assert_eq!(names.map(|name| fact(&explained, name)["value"].clone()), ["5", "1", "33% (1 of 3)", "2 of 2"]);
    desk.ok(&["cut", "add", "logo", &format!("image={}", desk.still("zorb.png", 1)), "at=0s"]);
    let exported = || {
        let poster = desk.export("film.mp4", &["--draft"]).pictures_at(&[60]).remove(0).luma().to_vec();
        let written = [desk.read("film.mp4"), desk.read("film.manifest.json")].concat();
        (String::from_utf8_lossy(&written).to_lowercase().contains("zorb"), poster)
    };
    let (is_named, signed) = exported();
    assert!(is_named);
    assert_eq!(fact(&desk.explain(&["--anonymous"]), "Method B, reward at the end")["value"], "1");
    let (is_named, blind) = exported();
    assert!(!is_named && signed != blind);
    assert!(!desk.ok(&["cut", "show"])["parts"].to_string().contains("logo"));
}

#[test]
fn the_sample_run_becomes_a_narrated_film_that_fits_a_paper() {
    let Some(models) = test_models("the sample explainer") else { return };
    let (desk, runs) = (Desk::bare(), concat!(env!("CARGO_MANIFEST_DIR"), "/../../assets/samples/explainer/runs"));
    let mut command = desk.command(&["explain", runs, "-o", "project", "--size", "640x360", "--film", "film.mp4"]);
    let explained = Run::of(&command.env("SHOTLOCK_MODELS_DIR", &models).output().unwrap()).succeeded();
    assert_eq!([&explained["missing"], &explained["warnings"]], [&json!([]); 2]);
    assert_eq!(fact(&explained, "Varied, success in held-out conditions")["value"], "35% (42 of 120)");
    let film = Film(desk.path("film.mp4"));
    assert!(
        (60.0..=90.0).contains(&film.seconds()) && film.loudness()[0] > -25.0 && explained["film"]["draft"] == false
    );
    assert_eq!(story(&desk), [""; 0]);
    desk.ok(&["check", "film.mp4", "--preset", "paper"]);
    // The file says which frames are held, and a copy that does not is judged like any other.
    desk.ffmpeg("-i film.mp4 -c copy -map_metadata -1", "bare.mp4");
    assert_eq!(desk.run(&["check", "bare.mp4", "--preset", "paper"]).status, Some(1));
}

#[test]
fn a_trailer_is_told_what_it_lacks() {
    let desk = Desk::with_shots(&["A quiet valley, static, 6s", "A fox runs, static, 6s"]);
    ["010", "020"].iter().for_each(|shot| drop(desk.pick_file(shot, &desk.still("plate.png", 1))));
    assert_eq!(story(&desk).len(), 3);
    desk.ok(&["cut", "move", "020", "--first"]);
    desk.ok(&["cut", "add", "end-card", "text=Fox", "subtitle=Out in May"]);
    assert_eq!(story(&desk), [""; 0]);
}
