//! Nobody pays twice, or more than they agreed to.

use serde_json::json;
use shotlock_stand_ins::{Fate, Maker, Mishap, Step};

use super::*;
use crate::fixture::eventually;

fn wait_until_it_is_out(fixture: &Fixture) {
    eventually("the job has its id", || fixture.jobs().first().is_some_and(|job| job["ticket"]["id"].is_string()));
}

#[test]
fn nothing_is_bought_until_the_price_is_accepted() {
    let (fixture, service) = fixture_with(Maker::Runway);
    let plan = fixture.ok(&["generate", "--with", "g", "--dry-run"]);
    assert_eq!((&plan["dollars"], items(&plan["jobs"]).len()), (&json!(0.72), 3));
    assert!(fs::exists(text(&plan["jobs"][0]["start_path"])).unwrap());
    fixture.run(&["generate", "--with", "g"]).refused(1, "price-not-accepted", "$0.72");
    assert_eq!((fixture.jobs().len(), service.shop().count(Step::Submit)), (0, 0));

    fixture.ok(&["generate", "--with", "g", "--yes"]);
    let spend = fixture.ok(&["spend"]);
    assert_eq!(spend["shots"], json!([{ "shot": "010", "dollars": 0.72 }]));
    assert_eq!(spend["generators"], json!([{ "generator": "g", "dollars": 0.72 }]));
}

#[test]
fn a_budget_stops_the_queue_before_it_is_passed() {
    let (fixture, service) = fixture_with(Maker::Runway);
    fixture.ok(&["project", "set", "budget=0.50"]);
    fixture.ok(&["generate", "--with", "g", "--takes", "5", "--yes", "--no-wait"]);
    let workers = [(); 3].map(|()| fixture.start(&["queue", "run"]));
    assert!(workers.map(|worker| worker.finish().status).contains(&Some(1)));
    assert_eq!((service.shop().purchases.len(), fixture.spent()), (2, 0.48));
    assert_eq!(fixture.states(), json!(["done", "done", "paused", "paused", "paused"]));

    fixture.ok(&["project", "set", "budget=1.20"]);
    fixture.ok(&["queue", "resume", "--all"]);
    fixture.ok(&["queue", "run"]);
    assert_eq!((service.shop().purchases.len(), fixture.spent()), (5, 1.2));
    let _unpriced = fixture.add_service("other", Maker::Fal, &["--model", "some/new/image-to-video"]);
    fixture.run(&["generate", "--with", "other", "--yes"]).refused(1, "over-budget", "has no price");
}

#[test]
fn a_submit_with_no_answer_is_looked_up_where_the_service_has_a_list() {
    for maker in [Maker::Fal, Maker::Replicate] {
        let (fixture, service) = fixture_with(maker);
        let mishaps = [Mishap::DropAfter, Mishap::ErrorAfter, Mishap::Truncate, Mishap::TruncateQuietly];
        service.shop().script.extend(mishaps.map(|mishap| (Step::Submit, mishap)));
        fixture.ok(&["generate", "--with", "g", "--takes", "4", "--yes"]);
        let (shop, takes) = (service.shop(), fixture.takes());
        assert_eq!((shop.count(Step::Submit), takes.len()), (4, 4));
        assert!(shop.purchases.iter().all(|purchase| takes.iter().any(|take| is_result_of(take, &purchase.id))));
    }
}

#[test]
fn a_list_that_fails_for_a_while_is_asked_until_it_answers() {
    let (fixture, service) = fixture_with(Maker::Replicate);
    service.shop().script.push_back((Step::Submit, Mishap::DropAfter));
    service.shop().script.extend([(Step::List, Mishap::Throttle(0)); 8]);
    fixture.ok(&ONE_TAKE);
    assert_eq!((fixture.states(), service.shop().purchases.len()), (json!(["done"]), 1));
}

#[test]
fn elsewhere_it_waits_for_a_person() {
    for maker in [Maker::Runway, Maker::Gemini, Maker::OpenAi] {
        let (fixture, service) = fixture_with(maker);
        service.shop().script.push_back((Step::Submit, Mishap::DropAfter));
        fixture.run(&ONE_TAKE).refused(3, "failed", "may have been bought");
        fixture.ok(&["queue", "retry", "--all"]);
        fixture.run(&["queue", "run"]).refused(3, "failed", "need a person");
        assert_eq!((fixture.states(), service.shop().count(Step::Submit)), (json!(["uncertain"]), 1));

        let id = service.shop().purchases[0].id.clone();
        let (answer, bought) =
            if maker == Maker::OpenAi { (vec!["retry", "j1"], 2) } else { (vec!["adopt", "j1", &id], 1) };
        fixture.ok(&[&["queue"], &answer[..]].concat());
        fixture.ok(&["queue", "run"]);
        assert_eq!((fixture.states(), service.shop().purchases.len()), (json!(["done"]), bought));
    }
}

#[test]
fn a_state_that_we_do_not_know_is_shown_and_the_ticket_kept() {
    let (fixture, service) = fixture_with(Maker::Fal);
    service.shop().fate = Fate::Melt;
    let worker = fixture.start(&ONE_TAKE);
    eventually("the state is shown", || {
        fixture.jobs().first().is_some_and(|job| job["note"].to_string().contains("MELTING"))
    });
    worker.finish().refused(3, "failed", "MELTING");
    service.shop().fate = Fate::Succeed;
    fixture.ok(&["queue", "retry", "j1"]);
    fixture.ok(&["queue", "run"]);
    assert_eq!((fixture.states(), service.shop().count(Step::Submit)), (json!(["done"]), 1));
}

#[test]
fn only_the_download_is_repeated() {
    let (fixture, service) = fixture_with(Maker::Replicate);
    service
        .shop()
        .script
        .extend([Mishap::ErrorBefore, Mishap::Truncate, Mishap::TruncateQuietly].map(|it| (Step::Download, it)));
    let take = fixture.ok(&ONE_TAKE)["takes"][0].clone();
    let shop = service.shop();
    assert!(is_result_of(&take, &shop.purchases[0].id));
    assert_eq!((shop.count(Step::Submit), shop.count(Step::Download)), (1, 4));
}

#[test]
fn length_and_cost_come_from_the_file() {
    let (fixture, service) = fixture_with(Maker::Fal);
    service.shop().delivers_seconds = Some(8.0);
    let take = fixture.ok(&ONE_TAKE)["takes"][0].clone();
    assert_eq!((&take["info"]["seconds"], fixture.spent()), (&json!(8.0), 0.896));
}

#[test]
fn a_ticket_keeps_its_host_and_model() {
    let (fixture, old) = fixture_with(Maker::Fal);
    old.shop().fate = Fate::KeepRunning;
    let worker = fixture.start(&ONE_TAKE);
    wait_until_it_is_out(&fixture);
    drop(worker);
    let new = Service::start(Maker::Fal);
    fixture.ok(&["generators", "set", "g", &format!("url={}", new.url), "model=fal-wan-3"]);
    old.shop().fate = Fate::Succeed;
    let take = fixture.ok(&["queue", "run"])["takes"][0].clone();
    assert_mentions(text(&take["recipe"]["model"]), "kling");
    assert_eq!((old.shop().purchases.len(), new.shop().requests.len()), (1, 0));
}

#[test]
fn a_refusal_is_shown_is_not_retried_and_stops_no_other_job() {
    for maker in Maker::ALL {
        let (fixture, service) = fixture_with(maker);
        fixture.ok(&["generators", "set", "g", "concurrency=1"]);
        service.shop().script.push_back((Step::Submit, Mishap::NoCredit));
        let cause = if maker == Maker::Gemini { "needs billing" } else { "enough credit" };
        fixture.run(&["generate", "--with", "g", "--takes", "2", "--yes"]).refused(3, "failed", cause);
        service.shop().fate = Fate::RefuseContent;
        fixture.run(&ONE_TAKE).refused(3, "failed", "The content was flagged");
        assert_eq!(
            (fixture.states(), service.shop().count(Step::Submit)),
            (json!(["failed", "done", "failed"]), 3),
            "{maker:?}"
        );
    }
}

#[test]
fn concurrency_rate_and_retry_after_are_kept() {
    let (fixture, service) = fixture_with(Maker::Runway);
    fixture.ok(&["generators", "set", "g", "concurrency=2"]);
    fixture.ok(&["generate", "--with", "g", "--takes", "8", "--yes", "--no-wait"]);
    [(); 2].map(|()| fixture.start(&["queue", "run"])).into_iter().for_each(|worker| drop(worker.finish().succeeded()));
    assert!((1..=2).contains(&service.shop().most_open));

    // These are least waits, which a slow machine only lengthens.
    let waited = |arguments: &[&str]| {
        let start = jiff::Timestamp::now();
        fixture.ok(arguments);
        service.shop().purchases.last().unwrap().at.duration_since(start).as_secs_f64()
    };
    service.shop().script.push_back((Step::Submit, Mishap::Throttle(3)));
    assert!(waited(&ONE_TAKE) >= 3.0);
    fixture.ok(&["generators", "set", "g", "per_minute=30", "concurrency=4"]);
    assert!(waited(&["generate", "--with", "g", "--yes"]) >= 4.0);
    assert_eq!(service.shop().purchases.len(), 12);
}

#[test]
fn a_cancel_reaches_the_service() {
    for maker in [Maker::Fal, Maker::Replicate, Maker::Runway, Maker::Gemini] {
        let (fixture, service) = fixture_with(maker);
        service.shop().fate = Fate::KeepRunning;
        let worker = fixture.start(&ONE_TAKE);
        wait_until_it_is_out(&fixture);
        fixture.ok(&["queue", "cancel", "j1"]);
        worker.finish();
        assert!(service.shop().purchases[0].is_cancelled && fixture.states() == json!(["cancelled"]), "{maker:?}");
    }
}

#[test]
fn the_jobs_in_a_copy_of_a_project_open_paused() {
    let (mut fixture, service) = fixture_with(Maker::Fal);
    fixture.ok(&[&ONE_TAKE[..], &["--no-wait"]].concat());
    fs::rename(&fixture.project, fixture.path("copy")).unwrap();
    fixture.project = fixture.path("copy");
    fixture.ok(&["queue", "run"]);
    assert_eq!((fixture.states(), service.shop().requests.len()), (json!(["paused"]), 0));
    fixture.ok(&["queue", "resume", "--all"]);
    fixture.ok(&["queue", "run"]);
    assert_eq!(fixture.states(), json!(["done"]));
}

#[test]
fn a_mistyped_id_can_be_corrected() {
    let (fixture, service) = fixture_with(Maker::Runway);
    service.shop().script.push_back((Step::Submit, Mishap::ErrorAfter));
    fixture.run(&ONE_TAKE);
    fixture.ok(&["queue", "adopt", "j1", "mistyped"]);
    fixture.run(&["queue", "run"]).refused(3, "failed", "knows no job mistyped");
    let id = service.shop().purchases[0].id.clone();
    fixture.ok(&["queue", "adopt", "j1", &id]);
    fixture.ok(&["queue", "run"]);
    assert_eq!(service.shop().purchases.len(), 1);
}

#[test]
fn a_job_that_is_cancelled_while_it_is_sent_cannot_be_sent_again_meanwhile() {
    let (fixture, service) = fixture_with(Maker::OpenAi);
    let (unanswering, worker) = (service.shop(), fixture.start(&ONE_TAKE));
    eventually("it is being sent", || fixture.jobs().first().is_some_and(|job| job["ticket"].is_object()));
    fixture.ok(&["queue", "cancel", "j1"]);
    fixture.run(&["queue", "retry", "j1"]).refused(2, "bad-input", "still waiting");
    drop(unanswering);
    worker.finish();
    assert_eq!((fixture.takes().len(), service.shop().purchases.len()), (1, 1));
}

#[test]
fn nothing_is_bought_for_a_removed_shot_or_at_another_price_than_the_plans() {
    let (fixture, service) = fixture_with(Maker::Fal);
    for setting in ["duration=15", "num_images=4", "model=other"] {
        fixture.run(&[&ONE_TAKE[..], &["--set", setting]].concat()).refused(2, "bad-input", "the price depends on it");
    }
    assert_mentions(&fixture.warnings(&[&ONE_TAKE[..], &["--set", "generate_audio=true"]].concat()), "may cost more");
    fixture.ok(&[&ONE_TAKE[..], &["--no-wait"]].concat());
    fixture.ok(&["shots", "remove", "010"]);
    assert_mentions(&fixture.run(&["queue", "run"]).stderr, "has been removed");
    assert!(service.shop().requests.is_empty());
}
