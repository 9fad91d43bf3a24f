//! Job arrays on the real Slurm that `./dev slurm` starts.

use std::process::Command;

use serde_json::json;

use super::*;
use crate::{
    desk::{eventually, names_in, skipped},
    film::Film,
};

const WAITING: &str = r#"echo "$SLURM_ARRAY_JOB_ID" >> runs; until [ -e go ]; do sleep 0.2; done; cp clip.mp4 "$2""#;

/// Two tests would wait for each other's cores.
#[test]
fn arrays_run_are_taken_up_after_a_kill_fail_in_words_and_are_cancelled() {
    if std::env::var_os("SHOTLOCK_TEST_SLURM").is_none() {
        return skipped("arrays_run", "it needs the cluster of `./dev slurm`");
    }
    let desk = Desk::locked(&[FOX]);
    let shared = desk.path("shared folder");
    desk.ok(&["settings", "set", &format!("slurm_folder={}", shared.display())]);
    desk.add_script(WAITING, &[]);
    let on_slurm = |takes| ["generate", "--with", "g", "--slurm", "--takes", takes];
    let queue_is_empty = || Command::new("squeue").arg("--noheader").output().unwrap().stdout.is_empty();

    let worker = desk.start(&on_slurm("3"));
    eventually("a task runs", || desk.path("runs").exists());
    drop(worker);
    desk.write("go", "");
    eventually("the array ends by itself", queue_is_empty);
    desk.ok(&["queue", "run"]);
    let runs = String::from_utf8(desk.read("runs")).unwrap();
    assert_eq!(runs, format!("{}\n", runs.lines().next().unwrap()).repeat(3));
    assert_eq!((desk.states(), names_in(&shared).len()), (json!(vec!["done"; 3]), 0));

    let local = items(&desk.ok(&["generate", "--slurm", "--takes", "2"])["takes"]);
    assert_eq!(local.iter().map(|take| Film(text(&take["path"]).into()).frames()).collect::<Vec<_>>(), [48, 48]);
    assert!(desk.jobs().iter().all(|job| text(&job["ticket"]["id"]).contains('_')));

    fs::remove_file(desk.path("go")).unwrap();
    let worker = desk.start(&on_slurm("4"));
    eventually("Slurm's word shows", || {
        desk.jobs().iter().any(|job| job["note"].to_string().contains("Running on Slurm"))
    });
    desk.ok(&["queue", "cancel", "--all"]);
    worker.finish();
    eventually("the array is gone", queue_is_empty);

    desk.write("my script.sh", "echo out of memory; exit 9");
    desk.run(&on_slurm("1")).refused(3, "failed", "status 9:\nout of memory");
    desk.ok(&["settings", "set", "slurm_options=--partition nowhere"]);
    desk.run(&on_slurm("1")).refused(3, "failed", "partition");
}
