//! The director's tries, its cap, and its life after a kill. A black picture stands for one that QC objects to,
//! so that no model is needed.

use std::{collections::HashSet, io::Cursor};

use serde_json::json;
use shotlock_stand_ins::{Fate, Mishap, Step};

use super::*;
use crate::fixture::eventually;

fn png(picture: image::RgbImage) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    picture.write_to(&mut file, image::ImageFormat::Png).unwrap();
    file.into_inner()
}

/// Has the service paint black wherever `is_black` says so of a request.
fn paint_black(fixture: &Fixture, service: &Service, is_black: impl Fn(&Value) -> bool + Send + 'static) {
    fixture.still("good.png", 3);
    let (good, black) = (fixture.read("good.png"), png(image::RgbImage::new(320, 180)));
    service.shop().painter = Some(Box::new(move |it| if is_black(&it.body) { black.clone() } else { good.clone() }));
}

fn locked_with_fal(sentences: &[&str]) -> (Fixture, Service) {
    let fixture = Fixture::locked(sentences);
    let service = fixture.add_service("g", Maker::Fal, &[]);
    (fixture, service)
}

/// The report of a run that leaves something to a person.
fn unfinished(fixture: &Fixture, arguments: &[&str]) -> Value {
    let ended = fixture.command(arguments).output().unwrap();
    assert_eq!(ended.status.code(), Some(1), "{}", String::from_utf8_lossy(&ended.stdout));
    serde_json::from_slice(&ended.stdout).unwrap()
}

#[test]
fn a_clip_is_bought_only_from_a_keyframe_that_passes_and_tries_stop_where_they_do_not_help() {
    let (fixture, service) = locked_with_fal(&["A fox runs, 3s", "An owl lands, 3s", "A hare hides, 3s"]);
    let is_black = |body: &Value| {
        let prompt = text(&body["prompt"]);
        prompt.contains("hare") || prompt.contains("owl") && !prompt.contains("stays visible")
    };
    paint_black(&fixture, &service, is_black);
    let shots = items(&unfinished(&fixture, &["direct", "--max-spend", "5"])["shots"]);
    assert_eq!(column(&shots, "outcome"), json!(["unchecked", "unchecked", "needs-a-person"]));
    assert_eq!((column(&shots, "keyframes"), column(&shots, "clips")), (json!([1, 2, 4]), json!([1, 1, 0])));
    assert_mentions(&shots[2]["reasons"].to_string(), "more tries are unlikely to help");
    let products: Vec<_> = service.shop().purchases.iter().map(|purchase| purchase.product).collect();
    assert_eq!(products, [[Product::Still; 7].as_slice(), &[Product::Clip; 2]].concat());

    let takes = fixture.takes();
    let take = |id: &Value| takes.iter().find(|take| take["id"] == *id).unwrap();
    let start = take(&take(&shots[1]["take"])["recipe"]["start"]["take"]);
    assert_eq!((&start["recipe"]["corrections"], &take(&start["parent"])["shot"]), (&json!(["black"]), &json!("020")));
    assert!(takes.iter().all(|take| take["verdict"].is_null() && take["stale"] == false));
    assert_eq!(column(&fixture.shots(), "suggested"), json!([shots[0]["take"], shots[1]["take"], null]));

    assert_eq!(unfinished(&fixture, &["direct", "--max-spend", "5"])["dollars"], 0.0);
    fixture.ok(&["reject", text(&start["id"])]);
    assert_eq!(column(&fixture.shots(), "stale"), json!([false, true, false]));
}

#[test]
fn a_clip_that_qc_objects_to_is_tried_again_with_the_fault_in_its_prompt() {
    // The stand-in's camera only ever moves in, towards the top left.
    let (fixture, service) = locked_with_fal(&["A fox runs, pan right, 3s"]);
    paint_black(&fixture, &service, |_| false);
    let shot = unfinished(&fixture, &["direct", "--yes", "--max-spend", "5"])["shots"][0].clone();
    assert_eq!((&shot["outcome"], &shot["clips"]), (&json!("needs-a-person"), &json!(2)));
    assert_eq!(fixture.shots()[0]["suggested"], shot["take"]);
    let second = bought(&service, Product::Clip).remove(1);
    assert_mentions(
        text(&second.body["prompt"]),
        "To put right from the last try: Asks for the camera move \"pan-right\"",
    );
}

#[test]
fn the_cap_and_the_budget_are_never_passed() {
    let (fixture, service) = locked_with_fal(&["A fox runs, 3s", "An owl lands, 3s", "A hare hides, 3s"]);
    let report = unfinished(&fixture, &["direct", "--max-spend", "0.5"]);
    assert_eq!(
        (&report["is_over_budget"], column(&items(&report["shots"]), "clips")),
        (&json!(true), json!([1, 0, 0]))
    );
    assert_eq!((fixture.spent(), &report["shots"][0]["outcome"]), (0.468, &json!("unchecked")), "{report}");
    fixture.ok(&["project", "set", "budget=0.9"]);
    assert_eq!(
        column(&items(&unfinished(&fixture, &["direct", "--max-spend", "50"])["shots"]), "clips"),
        json!([0, 1, 0])
    );
    assert!(fixture.jobs().iter().all(|job| job["state"] == "done"));
    assert_eq!(service.shop().purchases.len(), 5);

    let _unpriced = fixture.add_service("odd", Maker::Fal, &["--model", "some/image-to-video"]);
    fixture.run(&["direct", "--with", "odd", "--max-spend", "1"]).refused(1, "over-budget", "no price");
}

#[test]
fn picks_flags_plates_and_continued_shots_are_respected() {
    let (fixture, service) =
        locked_with_fal(&["A fox runs, 1s", "It stops, 3s", "It turns, 3s", "An owl lands, 3s", "Snow falls, 3s"]);
    fixture.pick_file("010", &fixture.clip("own.mp4", 1.0));
    fixture.ok(&["shots", "set", "020", &format!("plate={}", fixture.still("plate.png", 4))]);
    fixture.ok(&["shots", "set", "030", "continues=yes"]);
    fixture.ok(&["lock"]);
    fixture.ok(&["flag", "040"]);
    fixture.ok(&["pick", text(&fixture.ok(&["generate", "--shots", "050", "--takes", "1"])["takes"][0]["id"])]);
    let shots = items(&unfinished(&fixture, &["direct", "--max-spend", "5"])["shots"]);
    assert_eq!(column(&shots, "outcome"), json!(["picked", "unchecked", "unchecked", "needs-a-person", "unchecked"]));
    assert_eq!((column(&shots, "keyframes"), bought(&service, Product::Clip).len()), (json!([0, 0, 0, 0, 1]), 3));
    let continued = fixture.takes().into_iter().find(|take| take["id"] == shots[2]["take"]).unwrap();
    assert_eq!(continued["recipe"]["start"]["take"], shots[1]["take"]);
}

#[cfg(unix)]
#[test]
fn it_needs_a_lock_and_runs_alone_and_buys_nothing_more_after_a_stop() {
    let (fixture, service) = unpainted(Maker::Fal, &["A fox runs, 3s"]);
    fixture.run(&["direct", "--yes"]).refused(1, "no-lock", "locked list");
    fixture.ok(&["generators", "set", "g", "concurrency=1"]);
    fixture.ok(&["look", "set", "--ref", &fixture.still("a.png", 1)]);
    fixture.ok(&["shots", "add", "An owl lands, 3s"]);
    service.shop().fate = Fate::KeepRunning;
    let running = fixture.start(&["direct", "--lock", "--yes"]);
    eventually("a keyframe is bought", || service.shop().count(Step::Poll) > 0);
    fixture.run(&["direct", "--yes"]).refused(2, "bad-input", "at work");
    running.signal("INT");
    running.finish();
    assert_eq!(fixture.states(), json!(["queued", "cancelled"]));
    service.shop().fate = Fate::Succeed;
    fixture.ok(&["direct", "--yes"]);
    assert_eq!(bought(&service, Product::Still).len(), 2);
}

#[test]
fn through_faults_and_kills_no_study_keyframe_clip_or_sound_is_bought_twice() {
    let sentences = ["Mara lifts a lamp, in a wood, 3s", "Oto rows, on a lake, 3s", "Mara waves, on a pier, 3s"];
    let (fixture, service) = unpainted(Maker::Replicate, &sentences);
    fixture.ok(&["cast", "add", "Mara", "--describe", "a yellow coat"]);
    fixture.ok(&["cast", "add", "Oto", "--describe", "a grey beard"]);
    let direct = ["direct", "--lock", "--music", "--max-spend", "2"];
    let price = fixture.ok(&[&direct[..], &["--dry-run"]].concat())["dollars"].as_f64().unwrap();
    let each_surely = [Mishap::ErrorAfter, Mishap::Throttle(1), Mishap::DropAfter].map(|it| (Step::Submit, it));
    service.shop().script.extend(each_surely.into_iter().chain([(Step::Download, Mishap::Truncate)]));

    // Each kill comes soon after a purchase, in every stage.
    for purchases in [1, 2, 4, 7, 11, 12, 14, 15, 17, 18] {
        let running = fixture.start(&direct);
        eventually("more is bought", || service.shop().purchases.len() >= purchases);
        fixture.kill_between_requests(running);
    }
    let report = fixture.ok(&direct);
    let purchases = service.shop().purchases.clone();
    let prompts: HashSet<_> = purchases.iter().map(|it| (&it.model, text(&it.body["input"]["prompt"]))).collect();
    assert_eq!((purchases.len(), prompts.len(), fixture.takes().len()), (18, 18, 18), "{report}");
    assert!((fixture.spent() - price).abs() < 1e-6);
    assert_eq!(sounds_of(&fixture).len(), 1);
    fixture.ok(&["verify"]);
}

#[test]
fn the_cap_counts_what_a_killed_run_has_spent() {
    let (fixture, service) = locked_with_fal(&["A fox runs, 3s", "An owl lands, 3s"]);
    service.shop().fate = Fate::KeepRunning;
    let running = fixture.start(&["direct", "--max-spend", "0.7"]);
    eventually("both keyframes are sent", || {
        fixture.jobs().iter().filter(|job| job["ticket"]["id"].is_string()).count() == 2
    });
    drop(running);
    service.shop().fate = Fate::Succeed;
    assert_eq!(fixture.ok(&["direct", "--dry-run"])["spent_before"], 0.088);
    let report = unfinished(&fixture, &["direct", "--max-spend", "0.7"]);
    assert_eq!((&report["dollars"], service.shop().purchases.len()), (&json!(0.424), 3));
}

#[test]
fn a_lower_cap_holds_for_what_a_killed_run_had_queued() {
    let (fixture, service) = locked_with_fal(&["A fox runs, 3s", "An owl lands, 3s", "A hare hides, 3s"]);
    fixture.ok(&["generators", "set", "g", "concurrency=1"]);
    service.shop().fate = Fate::KeepRunning;
    let running = fixture.start(&["direct", "--yes"]);
    eventually("a keyframe is sent", || fixture.jobs().iter().any(|job| job["ticket"]["id"].is_string()));
    drop(running);
    service.shop().fate = Fate::Succeed;
    let estimate = fixture.ok(&["direct", "--dry-run"]);
    assert_eq!((&estimate["spent_before"], &estimate["stages"][0]["takes"]), (&json!(0.044), &json!(2)));
    assert_eq!(unfinished(&fixture, &["direct", "--max-spend", "0.1"])["dollars"], 0.088);
    assert_eq!(service.shop().purchases.len(), 2);
}

#[test]
fn no_still_is_painted_that_would_make_a_pick_stale() {
    let (fixture, _service) = unpainted(Maker::Fal, &["Mara runs, 3s", "Mara waves, 3s"]);
    fixture.ok(&["cast", "add", "Mara", "--describe", "a yellow coat"]);
    fixture.ok(&["lock"]);
    fixture.ok(&["pick", text(&fixture.ok(&[&ONE_TAKE[..], &["--shots", "010"]].concat())["takes"][0]["id"])]);
    let report = fixture.ok(&["direct", "--shots", "020", "--yes"]);
    assert_mentions(&report["warnings"].to_string(), "Mara has no stills");
    assert_eq!((&report["studies"], column(&fixture.shots(), "stale")), (&json!(0), json!([false, false])));
}

#[test]
fn a_picked_clip_stays_fresh_when_its_keyframe_is_no_longer_suggested() {
    let (fixture, _service) = locked_with_fal(&["A fox runs, 3s"]);
    let report = fixture.ok(&["direct", "--yes"]);
    while fixture.run(&["undo", "--agent"]).status == Some(0) {}
    fixture.ok(&["pick", text(&report["shots"][0]["take"])]);
    assert!(fixture.takes().iter().all(|take| take["role"] == "clip" || take["suggested"].is_null()));
    assert_eq!(fixture.shots()[0]["stale"], false);
}
