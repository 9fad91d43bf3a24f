//! Nothing that was acknowledged is lost: not to a kill, a crowd, or what happens to the folder.

use std::{
    fs,
    path::{Path, PathBuf},
    thread::sleep,
    time::{Duration, Instant},
};

use serde_json::{Value, json};

use crate::{
    film::Film,
    fixture::{Fixture, Run, column, items, names_in, text},
};

const KILLS: usize = 200;

fn arguments(words: &str) -> Vec<&str> {
    words.split(' ').collect()
}

/// Kills the runs of one kind of command at any point of their work.
#[derive(Clone, Copy, Default)]
struct Killer {
    /// The quickest run that has ended, so that a slow first run does not put every kill after the end.
    quickest: Option<Duration>,
    kills: usize,
}

impl Killer {
    /// What the command said, or `None` where it was killed. The first run is left alone, to show how long one takes.
    fn run(&mut self, fixture: &Fixture, command: &str, random: &mut fastrand::Rng) -> Option<Value> {
        let (started, running) = (Instant::now(), fixture.start(&arguments(command)));
        let ended = match self.quickest {
            Some(usual) => running.kill_after(usual.mul_f64(1.2 * random.f64())),
            None => Some(running.finish()),
        };
        match ended {
            Some(_) => self.quickest = Some(self.quickest.unwrap_or(Duration::MAX).min(started.elapsed())),
            None => self.kills += 1,
        }
        ended.map(Run::succeeded)
    }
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
    fn assert_kept(&self, fixture: &Fixture) {
        fixture.ok(&["verify"]);
        let [shots, notes] =
            [&["shots", "list"][..], &["notes", "list"]].map(|command| fixture.ok(command).to_string());
        // A list of two shots comes in whole or not at all.
        assert_eq!(shots.matches("\"sentence\":\"First of").count(), shots.matches("\"sentence\":\"Second of").count());
        assert!(self.lists.iter().all(|round| shots.contains(&format!("Second of list{round},"))));
        assert!(self.notes.iter().all(|note| notes.contains(&format!("\"{note}\""))));
        let takes = items(&column(&fixture.takes(), "id"));
        assert!(self.takes.iter().all(|take| takes.contains(take)));
    }
}

#[test]
fn two_hundred_kills_across_import_generate_review_and_export_lose_nothing() {
    let fixture = Fixture::locked(&["A fox runs, pan left, 12f"]);
    fixture.pick_file("010", &fixture.clip("clip.mp4", 1.0));
    fixture.ok(&["cut", "new", "one", "--shots", "010"]);
    let (mut random, mut promised) = (fastrand::Rng::with_seed(4), Promised::default());
    let mut killers = [Killer::default(); 6];
    for round in 0.. {
        let kind = round % killers.len();
        let command = match kind {
            0 => {
                let list = format!(
                    "id,description\na{round},\"First of list{round}, 1s\"\nb{round},\"Second of list{round}, 1s\"\n"
                );
                format!("shots import {}", fixture.write("list.csv", list))
            }
            1 => format!("takes add 010 {}", fixture.still("new.png", round as u64)),
            2 if fixture.jobs().iter().any(|job| job["state"] != "done") => "queue run".into(),
            2 => "generate --shots 010 --takes 1".into(),
            3 => format!("notes add t1 0 note{round}"),
            4 => format!("pick {}", text(&promised.takes[random.usize(..promised.takes.len())])),
            _ => "export --cut one --draft -o film.mp4".into(),
        };
        match (killers[kind].run(&fixture, &command, &mut random), kind) {
            (None, _) => {}
            (_, 0) => promised.lists.push(round),
            (Some(said), 1 | 2) => {
                promised.takes.extend(items(&said["takes"]).iter().map(|it| it.get("id").unwrap_or(it).clone()))
            }
            (_, 3) => promised.notes.push(format!("note{round}")),
            (_, 4) => assert_eq!(fixture.shots()[0]["pick"], command["pick ".len()..]),
            _ => {}
        }
        promised.assert_kept(&fixture);
        if kind == 5 {
            assert_eq!(Film(fixture.path("film.mp4")).frames(), 12);
        }
        let kills = killers.map(|killer| killer.kills);
        if kills.iter().sum::<usize>() >= KILLS && kills.iter().all(|&kills| kills > 5) {
            break;
        }
    }
    fixture.ok(&["queue", "run"]);
    let made = fixture.takes().into_iter().filter(|take| take["generator"] == "animatic");
    assert_eq!(
        made.map(|take| Film(text(&take["path"]).into()).frames()).collect::<Vec<_>>(),
        vec![12; fixture.jobs().len()]
    );
}

/// Shot 020 has two variants, `lamp=lit` and `lamp=out`.
fn forked() -> Fixture {
    let fixture = Fixture::with_shots(&["Pip walks, 6f", "Pip rests, 6f"]);
    fixture.ok(&["cast", "add", "Pip", "--describe", "a robot"]);
    fixture.ok(&["story", "variable", "Pip", "lamp: lit | out"]);
    fixture.ok(&["story", "value", "lamp", "out", "--describe", "dark"]);
    fixture.ok(&["shots", "set", "010", "choices=Keep it -> 020; Drop it -> 020 then lamp = out"]);
    fixture.pick_file("010", &fixture.clip("clip.mp4", 0.25));
    for variant in ["lamp=lit", "lamp=out"] {
        let added = fixture.ok(&["takes", "add", "020", "clip.mp4", "--variant", variant]);
        fixture.ok(&["pick", text(&added["takes"][0]["id"])]);
    }
    fixture
}

#[test]
fn kills_across_story_edits_lines_and_drives_lose_nothing() {
    let (fixture, mut random) = (forked(), fastrand::Rng::with_seed(5));
    let (mut killers, mut promised) = ([Killer::default(); 6], Vec::new());
    for round in 0.. {
        let kind = round % killers.len();
        let story = fixture.ok(&["story", "show"]);
        // The takes move between the variants in the same step that makes or merges them.
        let is_forked = story["variables"][0]["values"][1]["words"] == "dark";
        let picks = story["shots"][1]["variants"].as_array().map(|variants| column(variants, "pick"));
        assert_eq!(picks, is_forked.then(|| json!(["t2", "t3"])));
        assert!(is_forked || story["shots"][1]["pick"] == "t2");
        // A drive and its length come in together.
        let shot = &story["shots"][0];
        if let Some(track) = shot["drive"].as_str() {
            let track: Value = serde_json::from_slice(&fixture.read(&format!("project/media/{track}"))).unwrap();
            assert_eq!(shot["frames"], items(&track["frames"]).len());
        }
        let kept = format!("{story}{}", fixture.ok(&["lines", "list"]));
        assert_eq!(promised.iter().find(|it: &&String| !kept.contains(*it)), None);
        if killers.iter().all(|killer| killer.kills >= 6) {
            break;
        }

        let (command, promise) = match kind {
            0 => (format!("story value lamp out --describe={}", if is_forked { "" } else { "dark" }), None),
            1 => (format!("story variable Pip v{round}:a|b"), Some(format!("\"v{round}\""))),
            2 => (format!("lines add Pip line{round} --if lamp=out"), Some(format!("\"line{round}\""))),
            3 => (format!("shots drive 010 w\t{round}f"), None),
            4 => (format!("shots set 020 conversation=Pip:\tsaid{round}"), None),
            _ => (format!("story plate 010 lamp=out {}", fixture.still("new.png", round as u64)), None),
        };
        let Some(said) = killers[kind].run(&fixture, &command, &mut random) else { continue };
        promised.extend(promise);
        match kind {
            0 => assert_eq!(fixture.shots()[1]["variants"].is_array(), !is_forked),
            3 => assert_eq!(fixture.shots()[0]["frames"], round),
            4 => assert!(fixture.shots()[1]["conversation"].to_string().contains(&format!("said{round}"))),
            5 => assert_eq!(fixture.shots()[0]["plates"], said["shots"][0]["plates"]),
            _ => {}
        }
    }
    fixture.ok(&["verify"]);
    while fixture.run(&["undo"]).status == Some(0) {}
    assert_eq!([fixture.shots(), items(&fixture.ok(&["lines", "list"])["lines"])], [Vec::<Value>::new(), Vec::new()]);
}

#[test]
fn a_killed_import_of_ink_slides_runs_notes_or_the_bin_comes_in_whole_or_not_at_all() {
    let (fixture, mut random) = (Fixture::with_shots(&["A fox runs, 6f"]), fastrand::Rng::with_seed(7));
    let take = fixture.pick_file("010", &fixture.clip("clip.mp4", 0.25));
    let seen =
        json!({ "id": "t1", "hash": text(&take["media"]).trim_end_matches(".mp4"), "seconds": 0.1, "marks": [] });
    fixture.write("run.csv", "step,reward\n0,1\n5,2\n9,4\n");
    let (mut killers, mut promised) = ([Killer::default(); 5], Vec::new());
    for round in 0.. {
        let kind = round % killers.len();
        if killers.iter().all(|killer| killer.kills >= 5) {
            break;
        } else if killers[kind].kills >= 5 {
            continue;
        }
        let [first, second] = ["first", "second"].map(|word| format!("{word}{round}x"));
        let (command, listing) = match kind {
            0 => {
                let script =
                    format!("-> {first}\n== {first}\nA hare sits.\n-> {second}\n== {second}\nIt goes.\n-> END\n");
                (format!("shots import {}", fixture.write("a.ink", script)), "shots list")
            }
            1 => (format!("slides add points points=a heading={first} line={second}"), "shots list"),
            2 => (format!("explain run.csv --set title={first} --set next={second}"), "history"),
            3 => {
                let still = |name: &str, seed| fixture.still(&format!("{name}.png"), 2 * round as u64 + seed);
                (format!("bin add {} {}", still(&first, 0), still(&second, 1)), "bin list")
            }
            _ => {
                let note = |words| json!({ "id": words, "text": words, "wants_change": false, "frame": 2, "clip": "010", "offset": 2, "take": seen });
                let notes = json!({ "shotlock_notes": 1, "cut": "main", "name": "Client", "notes": [note(&first), note(&second)] });
                (format!("notes import {}", fixture.write("notes.json", notes.to_string())), "notes list")
            }
        };
        let has_ended = killers[kind].run(&fixture, &command, &mut random).is_some();
        let listed = fixture.ok(&arguments(listing)).to_string();
        assert_eq!(listed.contains(&first), listed.contains(&second), "{command}");
        promised.extend(has_ended.then_some((listing, second)));
        fixture.ok(&["verify"]);
    }
    for (listing, word) in promised {
        assert!(fixture.ok(&arguments(listing)).to_string().contains(&word), "{listing} lacks {word}");
    }
}

/// All but the partial files, which a later export sweeps once they are old.
fn files_in(folder: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let of_name = |name: String| match fs::read(folder.join(&name)) {
        Ok(bytes) => vec![(name.into(), bytes)],
        Err(_) => {
            files_in(&folder.join(&name)).into_iter().map(|(path, it)| (Path::new(&name).join(path), it)).collect()
        }
    };
    names_in(folder).into_iter().filter(|name| !name.ends_with(".part")).flat_map(of_name).collect()
}

#[test]
fn a_folder_export_that_was_killed_leaves_no_file_that_looks_edited() {
    let (fixture, mut random) = (forked(), fastrand::Rng::with_seed(6));
    let takes = [0.3, 0.4, 0.5].map(|start| {
        let clip = fixture.ffmpeg(&format!("-f lavfi -i testsrc2=s=160x90:r=24 -ss {start} -t 0.25"), "other.mp4");
        fixture.pick_file("010", &clip)["id"].clone()
    });
    // What the killed export wrote is neither what was there nor what the next one wants.
    let mut takes = takes.iter().cycle();
    let mut pick_another = || fixture.ok(&["pick", text(takes.next().unwrap())]);
    let (table, french) = ("languages/fr.csv", "text,translation\nKeep it,Garde-la\n");
    for kind in ["web", "godot", "dataset"] {
        for folder in [kind, "fresh"] {
            fixture.write(&format!("{folder}/{table}"), french);
        }
        let export = ["export", "--draft", "--preset", kind, "-o", kind];
        let (journal, mut kills) = (fixture.path(&format!("{kind}/.shotlock-{kind}.pending")), 0);
        let record = || fs::read(journal.with_extension("jsonl")).ok();
        for round in 0.. {
            assert!(round < 200, "no kill of the {kind} export comes while it writes");
            let (before, started, running) = (record(), Instant::now(), fixture.start(&export));
            while !journal.exists() && record() == before && started.elapsed() < Duration::from_secs(60) {
                sleep(Duration::from_millis(1));
            }
            running.kill_after(Duration::from_micros(random.u64(..20_000) >> (round % 4))).map(Run::succeeded);
            kills += usize::from(journal.exists());
            pick_another();
            let run = fixture.run(&export);
            assert!(run.status == Some(0) && !run.stderr.contains("edited"), "{kind}: {}", run.stderr);
            if kills == 3 {
                break;
            }
            pick_another();
        }
        fixture.ok(&["export", "--draft", "--preset", kind, "-o", "fresh"]);
        let [mended, fresh] = [kind, "fresh"].map(|name| files_in(&fixture.path(name)));
        let differing = mended.iter().zip(&fresh).find(|(one, other)| one != other).map(|(one, _)| &one.0);
        assert_eq!((differing, mended.len()), (None, fresh.len()), "{kind}");
        assert_eq!(fixture.read(&format!("{kind}/{table}")), french.as_bytes());
        fs::remove_dir_all(fixture.path("fresh")).unwrap();
    }
    // A real edit is told in that word, where a new take would have replaced it.
    fixture.write("web/shots/shot-010.mp4", "mine");
    fixture.pick_file("010", &fixture.ffmpeg("-f lavfi -i testsrc2=s=160x90:r=24 -ss 0.7 -t 0.25", "new.mp4"));
    assert!(fixture.run(&["export", "--draft", "--preset", "web", "-o", "web"]).stderr.contains("edited"));
    fixture.ok(&["verify"]);
}

#[test]
fn four_programs_write_at_once() {
    let fixture = Fixture::locked(&["A fox runs, pan left, 6f"]);
    fixture.pick_file("010", &fixture.clip("clip.mp4", 0.5));
    let commands =
        ["shots add More", "takes add 010 clip.mp4", "notes add t1 0 Dark", "generate --shots 010 --takes 1"];
    std::thread::scope(|scope| {
        for command in commands {
            scope.spawn(|| (0..8).for_each(|_| drop(fixture.ok(&arguments(command)))));
        }
    });
    let notes = items(&fixture.ok(&["notes", "list"])["notes"]);
    assert_eq!([fixture.shots().len(), fixture.takes().len(), notes.len()], [1 + 8, 1 + 16, 8]);
    fixture.ok(&["verify"]);
}

#[test]
fn verify_names_just_the_files_that_were_lost_or_altered_and_the_cache_is_never_missed() {
    let mut fixture = Fixture::with_shots(&["One, 6f", "Two, 6f", "Three, 6f"]);
    let takes = [("010", 0.3), ("020", 0.4), ("030", 0.5)]
        .map(|(shot, seconds)| fixture.pick_file(shot, &fixture.clip(&format!("{shot}.mp4"), seconds)));
    fixture.export("before.mp4", &[]);
    fs::remove_dir_all(fixture.project.join("cache")).unwrap();
    fs::rename(&fixture.project, fixture.path("elsewhere")).unwrap();
    fixture.project = fixture.path("elsewhere");
    fixture.export("after.mp4", &[]);
    assert!(fixture.read("before.mp4") == fixture.read("after.mp4"));

    let [lost, altered, _] = takes.map(|take| format!("media/{}", text(&take["media"])));
    fs::remove_file(fixture.project.join(&lost)).unwrap();
    fs::write(fixture.project.join(&altered), "something else").unwrap();
    let run = fixture.run(&["verify"]);
    let mut told: Vec<_> =
        items(&run.json["damage"]).iter().map(|it| (text(&it["message"]).to_owned(), it["path"].clone())).collect();
    told.sort_by(|a, b| a.0.cmp(&b.0));
    assert!(
        run.status == Some(1)
            && told[0].0.contains("t1 of shot 010 is missing")
            && told[1].0.contains("t2 of shot 020 was altered")
    );
    assert_eq!(json!(told.iter().map(|it| &it.1).collect::<Vec<_>>()), json!([lost, altered]));
    fixture.ok(&["takes", "add", "010", "010.mp4", "020.mp4"]);
    fixture.ok(&["verify"]);
    assert_eq!(names_in(&fixture.project.join("media")).len(), 3);
}
