//! Nothing that was acknowledged is lost: not to a kill, a crowd, or what happens to the folder.

use std::{
    fs,
    time::{Duration, Instant},
};

use serde_json::{Value, json};

use crate::{
    desk::{Desk, column, items, names_in, text},
    film::Film,
};

const KILLS: usize = 200;

fn arguments(words: &str) -> Vec<&str> {
    words.split(' ').collect()
}

/// What the project must hold, by what its commands have said.
#[derive(Default)]
struct Promised {
    lists: Vec<usize>,
    takes: Vec<Value>,
    notes: Vec<String>,
}

impl Promised {
    #[track_caller]
    fn assert_kept(&self, desk: &Desk) {
        desk.ok(&["verify"]);
        let [shots, notes] = [&["shots", "list"][..], &["notes", "list"]].map(|command| desk.ok(command).to_string());
        // A list of two shots comes in whole or not at all.
        assert_eq!(shots.matches("\"sentence\":\"First of").count(), shots.matches("\"sentence\":\"Second of").count());
        assert!(self.lists.iter().all(|round| shots.contains(&format!("Second of list{round},"))));
        assert!(self.notes.iter().all(|note| notes.contains(&format!("\"{note}\""))));
        let takes = items(&column(&desk.takes(), "id"));
        assert!(self.takes.iter().all(|take| takes.contains(take)));
    }
}

#[test]
fn two_hundred_kills_across_import_generate_review_and_export_lose_nothing() {
    let desk = Desk::locked(&["A fox runs, pan left, 12f"]);
    desk.pick_file("010", &desk.clip("clip.mp4", 1.0));
    desk.ok(&["cut", "new", "one", "--shots", "010"]);
    let (mut random, mut promised) = (fastrand::Rng::with_seed(4), Promised::default());
    let (mut usual, mut kills) = ([None::<Duration>; 6], [0; 6]);
    for round in 0.. {
        let kind = round % usual.len();
        let command = match kind {
            0 => {
                let list = format!(
                    "id,description\na{round},\"First of list{round}, 1s\"\nb{round},\"Second of list{round}, 1s\"\n"
                );
                format!("shots import {}", desk.write("list.csv", list))
            }
            1 => format!("takes add 010 {}", desk.still("new.png", round as u64)),
            2 if desk.jobs().iter().any(|job| job["state"] != "done") => "queue run".into(),
            2 => "generate --shots 010 --takes 1".into(),
            3 => format!("notes add t1 0 note{round}"),
            4 => format!("pick {}", text(&promised.takes[random.usize(..promised.takes.len())])),
            _ => "export --cut one --draft -o film.mp4".into(),
        };
        // The first of each kind shows how long it takes, and the others are killed at any point of that.
        let (started, running) = (Instant::now(), desk.start(&arguments(&command)));
        let ended = match usual[kind] {
            Some(usual) => running.kill_after(usual.mul_f64(1.2 * random.f64())),
            None => Some(running.finish()),
        };
        usual[kind] = ended.as_ref().map_or(usual[kind], |_| Some(usual[kind].unwrap_or(started.elapsed())));
        match (ended.map(|run| run.succeeded()), kind) {
            (None, _) => kills[kind] += 1,
            (_, 0) => promised.lists.push(round),
            (Some(said), 1 | 2) => {
                promised.takes.extend(items(&said["takes"]).iter().map(|it| it.get("id").unwrap_or(it).clone()))
            }
            (_, 3) => promised.notes.push(format!("note{round}")),
            (_, 4) => assert_eq!(desk.shots()[0]["pick"], command["pick ".len()..]),
            _ => {}
        }
        promised.assert_kept(&desk);
        if kind == 5 {
            assert_eq!(Film(desk.path("film.mp4")).frames(), 12);
        }
        if kills.iter().sum::<usize>() == KILLS {
            break;
        }
    }
    assert!(kills.iter().all(|&kills| kills > 5), "{kills:?}");
    desk.ok(&["queue", "run"]);
    let made = desk.takes().into_iter().filter(|take| take["generator"] == "animatic");
    assert_eq!(
        made.map(|take| Film(text(&take["path"]).into()).frames()).collect::<Vec<_>>(),
        vec![12; desk.jobs().len()]
    );
}

#[test]
fn four_programs_write_at_once() {
    let desk = Desk::locked(&["A fox runs, pan left, 6f"]);
    desk.pick_file("010", &desk.clip("clip.mp4", 0.5));
    let commands =
        ["shots add More", "takes add 010 clip.mp4", "notes add t1 0 Dark", "generate --shots 010 --takes 1"];
    std::thread::scope(|scope| {
        for command in commands {
            scope.spawn(|| (0..8).for_each(|_| drop(desk.ok(&arguments(command)))));
        }
    });
    let notes = items(&desk.ok(&["notes", "list"])["notes"]);
    assert_eq!([desk.shots().len(), desk.takes().len(), notes.len()], [1 + 8, 1 + 16, 8]);
    desk.ok(&["verify"]);
}

#[test]
fn verify_names_just_the_files_that_were_lost_or_altered_and_the_cache_is_never_missed() {
    let mut desk = Desk::with_shots(&["One, 6f", "Two, 6f", "Three, 6f"]);
    let takes = [("010", 0.3), ("020", 0.4), ("030", 0.5)]
        .map(|(shot, seconds)| desk.pick_file(shot, &desk.clip(&format!("{shot}.mp4"), seconds)));
    desk.export("before.mp4", &[]);
    fs::remove_dir_all(desk.project.join("cache")).unwrap();
    fs::rename(&desk.project, desk.path("elsewhere")).unwrap();
    desk.project = desk.path("elsewhere");
    desk.export("after.mp4", &[]);
    assert!(desk.read("before.mp4") == desk.read("after.mp4"));

    let [lost, altered, _] = takes.map(|take| format!("media/{}", text(&take["media"])));
    fs::remove_file(desk.project.join(&lost)).unwrap();
    fs::write(desk.project.join(&altered), "something else").unwrap();
    let run = desk.run(&["verify"]);
    let mut told: Vec<_> =
        items(&run.json["damage"]).iter().map(|it| (text(&it["message"]).to_owned(), it["path"].clone())).collect();
    told.sort_by(|a, b| a.0.cmp(&b.0));
    assert!(
        run.status == Some(1)
            && told[0].0.contains("t1 of shot 010 is missing")
            && told[1].0.contains("t2 of shot 020 was altered")
    );
    assert_eq!(json!(told.iter().map(|it| &it.1).collect::<Vec<_>>()), json!([lost, altered]));
    desk.ok(&["takes", "add", "010", "010.mp4", "020.mp4"]);
    desk.ok(&["verify"]);
    assert_eq!(names_in(&desk.project.join("media")).len(), 3);
}
