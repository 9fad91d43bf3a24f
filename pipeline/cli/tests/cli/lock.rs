//! The lock, recipes, and what goes stale.

use serde_json::{Value, json};

use crate::desk::{Desk, column, items, text};

fn stale_after(desk: &Desk, edit: &[&str]) -> Value {
    desk.ok(edit);
    let stale = desk.ok(&["lock"])["stale_shots"].clone();
    let listed: Vec<_> = desk.takes().into_iter().filter(|take| take["stale"] == true).collect();
    assert_eq!(column(&listed, "shot"), stale, "after {edit:?}");
    (0..2).for_each(|_| drop(desk.ok(&["undo"])));
    stale
}

#[test]
fn nothing_is_generated_without_a_lock() {
    let desk = Desk::with_shots(&["A fox runs, 2f"]);
    let look = desk.ok(&["look", "set", "--style", "ink", "--ref", &desk.still("only.png", 1)]);
    assert!(text(&look["warnings"][0]).contains("1 reference"));
    desk.run(&["generate"]).refused(1, "no-lock", "lock");
    desk.ok(&["lock"]);
    desk.ok(&["shots", "add", "A new shot"]);
    desk.run(&["generate", "--shots", "020"]).refused(1, "no-lock", "020");
    assert_eq!(desk.jobs().len(), 0);
}

#[test]
fn a_recipe_carries_the_locked_descriptors_verbatim_and_not_the_drafts() {
    let desk = Desk::locked(&["A fox runs, pan left, 2f"]);
    let style = "35mm,  Ektachrome; \"lived-in\" <b>&</b>";
    desk.ok(&["look", "set", "--style", style]);
    desk.ok(&["lock"]);
    desk.ok(&["look", "set", "--style", "a later draft"]);
    let recipe = &desk.ok(&["generate", "--takes", "1"])["takes"][0]["recipe"];
    assert_eq!(
        json!([recipe["style"], recipe["avoid"], recipe["lock"], recipe["format"]]),
        json!([style, "text", 2, 1])
    );
    assert_eq!(recipe["prompt"], format!("A fox runs, pan left. {style}"));
}

#[test]
fn a_shot_starts_from_its_plate_else_its_cast_else_a_reference() {
    let desk = Desk::locked(&["Pip waves", "Pip sleeps", "Rain falls"]);
    desk.ok(&["cast", "add", "Pip", "--describe", "a tin robot", "--ref", &desk.still("pip.png", 7)]);
    desk.ok(&["shots", "set", "010", &format!("plate={}", desk.still("plate.png", 8))]);
    desk.ok(&["lock"]);
    let jobs = items(&desk.ok(&["generate", "--takes", "1", "--dry-run"])["jobs"]);
    assert_eq!(
        jobs.iter().map(|job| text(&job["recipe"]["start"]["from"])).collect::<Vec<_>>(),
        ["plate", "cast", "reference"]
    );
    assert!(text(&jobs[1]["recipe"]["prompt"]).contains("Pip: a tin robot"));
    assert_eq!(desk.jobs().len(), 0);
}

#[test]
fn a_new_lock_makes_stale_only_what_the_change_touched() {
    let desk = Desk::locked(&["Pip waves, 4f", "A fox runs, pan left, 4f", "Rain falls, 4f"]);
    desk.ok(&["cast", "add", "Pip", "--ref", &desk.still("pip.png", 7)]);
    desk.ok(&["shots", "set", "030", &format!("plate={}", desk.still("plate.png", 8))]);
    desk.ok(&["lock"]);
    desk.ok(&["generate", "--takes", "1"]);
    desk.ok(&["takes", "add", "020", "plate.png"]);

    assert_eq!(stale_after(&desk, &["shots", "set", "020", "mood=tense"]), json!(["020"]));
    assert_eq!(stale_after(&desk, &["shots", "set", "020", "seconds=5f"]), json!(["020"]));
    assert_eq!(stale_after(&desk, &["cast", "add", "Pip", "--describe", "rusty"]), json!(["010"]));
    assert_eq!(stale_after(&desk, &["look", "set", "--add-ref", "plate.png"]), json!(["020"]));
    assert_eq!(stale_after(&desk, &["look", "set", "--style", "oil paint"]), json!(["010", "020", "030"]));
    assert_eq!(stale_after(&desk, &["shots", "set", "020", "sentence=A fox runs, pan left, 3f"]), json!([]));
    assert_eq!(stale_after(&desk, &["shots", "set", "010", "line=Hello"]), json!([]));
    assert_eq!(stale_after(&desk, &["cast", "add", "Owl"]), json!([]));
    desk.ok(&["shots", "move", "020", "--first"]);
    assert_eq!(desk.ok(&["lock"])["changes"], json!([]));
}

#[test]
fn a_stale_pick_stays_picked_and_exports_with_a_warning() {
    let desk = Desk::locked(&["A fox runs, 6f", "Rain falls, 6f"]);
    desk.ok(&["generate", "--takes", "1"]);
    desk.ok(&["pick", "t1"]);
    desk.ok(&["pick", "t2"]);
    desk.ok(&["shots", "set", "020", "mood=grim"]);
    desk.ok(&["lock"]);
    assert!(text(&desk.ok(&["export", "-o", "film.mp4"])["warnings"][0]).ends_with("pick: 020."));
    assert_eq!(column(&items(&desk.ok(&["generate", "--stale", "--takes", "1"])["takes"]), "shot"), json!(["020"]));
    assert_eq!(column(&desk.takes(), "verdict"), json!(["picked", "picked", null]));
}
