//! The queue, through crashes, cancels and company.

use std::{fs, thread::sleep, time::Duration};

use serde_json::json;

use crate::{
    desk::{Desk, column, eventually, names_in, text},
    film::Film,
};

fn state_of_first(desk: &Desk) -> String {
    desk.jobs().first().map(|job| text(&job["state"]).into()).unwrap_or_default()
}

#[cfg(unix)]
impl Desk {
    /// Stops a worker, and lets its leases run out as a long sleep would.
    pub fn put_to_sleep(&self, worker: &crate::desk::Running) {
        // Stopped inside a write it would hold the database, so it is stopped again until it holds nothing.
        eventually("the lease is made to run out", || {
            worker.signal("CONT");
            worker.signal("STOP");
            self.sql("UPDATE jobs SET lease_ends_ms = 0")
        });
    }
}

#[track_caller]
fn assert_one_whole_take_a_job(desk: &Desk, jobs: usize) {
    let takes = desk.takes();
    assert_eq!((column(&desk.jobs(), "state"), takes.len()), (json!(vec!["done"; jobs]), jobs));
    takes.iter().for_each(|take| assert_eq!(take["recipe"]["frames"], Film(text(&take["path"]).into()).frames()));
    desk.ok(&["verify"]);
}

#[test]
fn killing_the_worker_at_any_moment_loses_nothing_and_repeats_nothing() {
    let desk = Desk::locked(&["A fox runs, pan left, 1s", "An owl watches, push in, 1s", "Snow falls, tilt up, 1s"]);
    desk.ok(&["generate", "--no-wait"]);
    let mut random = fastrand::Rng::with_seed(9);
    for _ in 0..12 {
        let _killed_on_drop = desk.start(&["queue", "run"]);
        sleep(Duration::from_millis(random.u64(20..700)));
    }
    desk.ok(&["queue", "run"]);
    assert_one_whole_take_a_job(&desk, 9);
}

#[test]
fn a_killed_workers_job_is_taken_up_and_its_scratch_cleared() {
    let desk = Desk::locked(&["A fox runs, pan left, 60s"]);
    let worker = desk.start(&["generate", "--takes", "1"]);
    eventually("the job runs", || state_of_first(&desk) == "running");
    drop(worker);
    desk.ok(&["queue", "run"]);
    assert_one_whole_take_a_job(&desk, 1);
    assert_eq!(
        (names_in(&desk.project.join("cache/work")).len(), names_in(&desk.project.join("media")).len()),
        (0, 3 + 1)
    );
}

#[test]
fn three_workers_share_a_queue_while_shots_are_edited() {
    let desk = Desk::locked(&["A fox runs, 6f", "An owl watches, 6f"]);
    desk.ok(&["generate", "--takes", "5", "--no-wait"]);
    let workers = [(); 3].map(|()| desk.start(&["queue", "run"]));
    let editors = ["One", "Two", "Three"].map(|sentence| desk.start(&["shots", "add", sentence]));
    workers.into_iter().chain(editors).for_each(|process| drop(process.finish().succeeded()));
    assert_one_whole_take_a_job(&desk, 10);
    assert_eq!(column(&desk.shots(), "id"), json!(["010", "020", "030", "040", "050"]));
}

#[cfg(unix)]
#[test]
fn a_worker_that_was_only_asleep_cannot_deliver_a_job_that_moved_on() {
    let desk = Desk::locked(&["A fox runs, pan left, 40s"]);
    let sleeper = desk.start(&["generate", "--takes", "1"]);
    eventually("the job runs", || state_of_first(&desk) == "running");
    desk.put_to_sleep(&sleeper);
    desk.ok(&["queue", "pause", "j1"]);
    desk.ok(&["queue", "resume", "j1"]);
    desk.ok(&["queue", "run"]);
    sleeper.signal("CONT");
    sleeper.finish().succeeded();
    assert_one_whole_take_a_job(&desk, 1);
}

#[test]
fn a_running_job_shows_progress_and_is_cancelled_from_another_process() {
    let desk = Desk::locked(&["A fox runs, pan left, 3600s"]);
    let worker = desk.start(&["generate", "--takes", "1"]);
    eventually("it shows progress", || desk.jobs().first().is_some_and(|job| job["progress"].as_f64() > Some(0.0)));
    desk.ok(&["queue", "cancel", "j1"]);
    worker.finish().succeeded();
    assert_eq!((state_of_first(&desk).as_str(), desk.takes().len()), ("cancelled", 0));
}

#[cfg(unix)]
#[test]
fn ctrl_c_hands_the_job_back() {
    let desk = Desk::locked(&["A fox runs, pan left, 3600s"]);
    let worker = desk.start(&["generate", "--takes", "1"]);
    eventually("the job runs", || state_of_first(&desk) == "running");
    worker.signal("INT");
    worker.finish().refused(3, "cancelled", "stay in the queue");
    assert_eq!(state_of_first(&desk), "queued");
}

#[test]
fn a_failed_job_stops_no_other_and_can_be_retried() {
    let desk = Desk::locked(&["A fox runs, 4f", "An owl watches, 4f"]);
    let plate =
        &desk.ok(&["shots", "set", "010", &format!("plate={}", desk.still("plate.png", 8))])["shots"][0]["plate"];
    desk.ok(&["lock"]);
    let stored = desk.project.join("media").join(text(&plate["image"]));
    fs::remove_file(&stored).unwrap();
    desk.run(&["generate", "--takes", "1"]).refused(3, "failed", "j1");
    assert_eq!(column(&desk.jobs(), "state"), json!(["failed", "done"]));

    desk.run(&["queue", "retry", "j2"]).refused(2, "bad-input", "done");
    fs::copy(desk.path("plate.png"), stored).unwrap();
    desk.ok(&["queue", "retry", "j1"]);
    desk.ok(&["queue", "run"]);
    assert_one_whole_take_a_job(&desk, 2);
}

#[test]
fn jobs_are_paused_and_reordered() {
    let desk = Desk::locked(&["One, 2f", "Two, 2f", "Three, 2f"]);
    desk.ok(&["generate", "--takes", "1", "--no-wait"]);
    desk.ok(&["queue", "move", "j3"]);
    desk.ok(&["queue", "pause", "j1"]);
    desk.ok(&["queue", "run"]);
    desk.ok(&["queue", "resume", "--all"]);
    desk.ok(&["queue", "run"]);
    assert_eq!(column(&desk.takes(), "shot"), json!(["030", "020", "010"]));
}
