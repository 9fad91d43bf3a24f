//! The user's own program.

use serde_json::json;

use super::*;
use crate::desk::eventually;

impl Desk {
    /// The generator `g`: a script that finds `clip.mp4` beside it, the recipe in `$1` and its output path in `$2`.
    pub(super) fn add_script(&self, script: &str, more: &[&str]) {
        self.clip("clip.mp4", 2.0);
        self.write("my script.sh", script);
        self.ok(&[&["generators", "add", "g", "--kind", "command", "--run", "sh 'my script.sh'"], more].concat());
    }
}

#[test]
fn a_program_gets_a_recipe_and_an_output_path_and_no_shell_reads_the_words() {
    let desk = Desk::locked(&["A fox `touch pwned` runs, 2s"]);
    desk.add_script(r#"cp "$1" seen.json; cp "$(dirname "$1")"/*.jpg .; cp clip.mp4 "$2""#, &["--set", "lora=ink"]);
    let take = desk.ok(&["generate", "--with", "g", "--takes", "1"])["takes"][0].clone();
    assert_eq!(fs::read(text(&take["path"])).unwrap(), desk.read("clip.mp4"));
    let seen: Value = serde_json::from_slice(&desk.read("seen.json")).unwrap();
    assert_mentions(text(&seen["prompt"]), "`touch pwned`");
    assert_eq!(
        json!([seen["width"], seen["height"], seen["frames"], seen["fps"], seen["settings"]]),
        json!([160, 90, 48, 24, { "lora": "ink" }])
    );
    let references = items(&seen["files"]["references"]);
    assert!(
        references.len() == 3
            && references.iter().all(|path| desk.path(text(path).rsplit('/').next().unwrap()).exists())
    );
    assert!(!desk.path("pwned").exists());
}

#[test]
fn a_program_that_fails_or_writes_no_clip_says_so() {
    let desk = Desk::locked(&[FOX]);
    desk.add_script("", &[]);
    for (script, said) in [
        ("echo no GPU for $FAL_KEY >&2; exit 7", "status 7:\nno GPU for [the key]"),
        ("true", "wrote nothing"),
        (r#"echo words > "$2""#, "cannot be used"),
        (r#"head -c 9000 clip.mp4 > "$2""#, "cannot be used"),
    ] {
        desk.write("my script.sh", script);
        desk.run(&ONE_TAKE).refused(3, "failed", said);
    }
    assert!(desk.takes().is_empty());
}

#[test]
fn a_program_shows_its_progress_and_a_cancel_ends_all_that_it_started() {
    let desk = Desk::locked(&[FOX]);
    desk.add_script("sleep 600 & echo $! > child; printf ' 50%%\\r'; wait", &[]);
    let worker = desk.start(&ONE_TAKE);
    eventually("its progress shows", || desk.jobs().first().is_some_and(|job| job["progress"].as_f64() > Some(0.4)));
    desk.ok(&["queue", "cancel", "j1"]);
    worker.finish();
    let child = String::from_utf8(desk.read("child")).unwrap();
    let state = || std::process::Command::new("ps").args(["-o", "stat=", "-p", child.trim()]).output().unwrap().stdout;
    eventually("its child has ended", || !state().starts_with(b"S"));
}

#[test]
fn a_job_whose_worker_only_slept_is_not_started_again() {
    let desk = Desk::locked(&["A fox runs, 4f"]);
    desk.add_script(
        r#"echo run >> runs; until [ -e go ]; do sleep 0.05; done; cp clip.mp4 "$2""#,
        &["dollars_a_take=1"],
    );
    let sleeper = desk.start(&ONE_TAKE);
    eventually("the program runs", || desk.path("runs").exists());
    desk.put_to_sleep(&sleeper);
    // Every worker looks for lost jobs before it takes one of its own.
    desk.ok(&["generate", "--takes", "1"]);
    assert_eq!(desk.states(), json!(["running", "done"]));
    sleeper.signal("CONT");
    desk.write("go", "");
    sleeper.finish().succeeded();
    assert_eq!((desk.states(), desk.read("runs"), desk.spent()), (json!(["done", "done"]), b"run\n".to_vec(), 1.0));
}

#[test]
fn a_priced_program_that_ends_well_has_paid_whatever_it_wrote() {
    let desk = Desk::locked(&[FOX]);
    desk.add_script("exit 1", &["dollars_a_take=2"]);
    desk.run(&ONE_TAKE).refused(3, "failed", "status 1");
    assert_eq!(desk.spent(), 0.0);
    desk.write("my script.sh", r#"echo words > "$2""#);
    desk.run(&ONE_TAKE).refused(3, "failed", "A retry pays again");
    assert_eq!(desk.spent(), 2.0);
}
