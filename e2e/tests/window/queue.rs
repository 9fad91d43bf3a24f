//! The queue drawer.

use std::fs;

use shotlock_e2e::{Fixture, Window, eventually};

fn press_tool(window: &Window, job: &str, label: &str) {
    window.tab_to(&format!("[data-job={job}] [aria-label='{label}']"), "");
    window.press("Enter");
}

fn queue_of(fixture: &Fixture) -> Vec<String> {
    let jobs = fixture.cli(&["queue", "list"])["jobs"].take();
    let line = |job: &shotlock_e2e::Value| format!("{} {}", job["id"], job["state"]).replace('"', "");
    jobs.as_array().expect("a list of jobs").iter().map(line).collect()
}

#[test]
fn jobs_are_reordered_cancelled_resumed_and_retried_by_keyboard() {
    let fixture = Fixture::with_shots(&["A fox runs, pan left, 1s"]);
    fixture.cli(&["generate", "--no-wait"]);
    fixture.cli(&["queue", "pause", "j1", "j2", "j3"]);
    let window = fixture.open();
    window.press("Q");
    window.wait_for_text(".queue-summary", "0 of 3 takes");
    press_tool(&window, "j2", "Cancel");
    window.wait_for("[data-job=j2][data-state=cancelled]");
    press_tool(&window, "j3", "Run next");
    window.wait_until("document.querySelector('.queue-job').dataset.job === 'j3'");
    assert_eq!(queue_of(&fixture).iter().find(|job| job.ends_with("paused")).unwrap(), "j3 paused");

    window.tab_to(".drawer button", "Resume all");
    window.press("Enter");
    window.wait_for_toast("The batch is done: 2 takes");
    press_tool(&window, "j2", "Retry");
    window.wait_for_count("[data-state=done]", 3);
    window.press("Q");
    window.wait_for_none(".drawer");
}

#[test]
fn a_running_job_shows_its_progress_and_can_be_paused() {
    let fixture = Fixture::with_shots(&["A fox runs, pan left, 300s"]);
    fixture.cli(&["generate", "--no-wait"]);
    let window = fixture.open();
    window.press("Q");
    window.wait_until("document.querySelector('[data-state=running] [role=progressbar]')?.ariaValueNow > 0");
    window.wait_for_text(".queue-summary", " left");
    window.click_text(".drawer button", "Pause all");
    window.wait_for_text(".queue-summary", "Paused");
    eventually("the last job to be paused", || queue_of(&fixture).pop().filter(|job| job == "j3 paused"));
}

#[test]
fn a_failure_is_told_in_words_and_can_be_retried() {
    let fixture = Fixture::with_shots(&["A fox runs, pan left, 1s"]);
    fixture.cli(&["generate", "--takes", "2", "--no-wait"]);
    let media: Vec<_> =
        fs::read_dir(fixture.project().join("media")).unwrap().map(|file| file.unwrap().path()).collect();
    media.iter().for_each(|file| fs::rename(file, file.with_extension("away")).unwrap());
    let window = fixture.open();
    window.press("Q");
    window.wait_for_text(".queue-failure strong", "2 takes of 010 failed");
    window.wait_for_text(".queue-failure p", ".png");

    media.iter().for_each(|file| fs::rename(file.with_extension("away"), file).unwrap());
    window.tab_to(".queue-failure button", "Retry");
    window.press("Enter");
    window.wait_for_count("[data-state=done]", 2);
    window.wait_for_none(".queue-failure");
}
