//! Flashing that only the cut brings about.

use serde_json::json;

use super::{drifting, errors, refusal};
use crate::desk::{Desk, column, items, names_in};

/// It is bright on the frames where `bright` holds, and dark on the rest.
fn lamp(desk: &Desk, name: &str, seconds: f64, bright: &str) -> String {
    drifting(desk, name, seconds, &format!("geq=lum='if({bright},220,50)+10*sin((X+T*48)/9)':cb=128:cr=128"))
}

/// Each take has six transitions at the cut between them, which is within the limit.
fn storm() -> Desk {
    let desk = Desk::with_shots(&["A storm, 2s", "The storm again, 2s", "A calm, 1s"]);
    desk.pick_file("010", &lamp(&desk, "first.mp4", 2.0, "gte(N,36)*lt(mod(N,4),2)"));
    desk.pick_file("020", &lamp(&desk, "second.mp4", 2.0, "lt(N,12)*lt(mod(N,4),2)"));
    desk.pick_file("030", &lamp(&desk, "calm.mp4", 1.0, "0"));
    desk
}

#[test]
fn flashing_across_a_cut_stops_films_players_and_timelines_until_it_is_waived() {
    let desk = storm();
    let ids = refusal(&desk, "export -o out/film.mp4", "flash");
    for preset in ["web -o out/web", "godot -o out/godot", "otio -o out/film.otio"] {
        assert_eq!(refusal(&desk, &format!("export --preset {preset}"), "flash"), ids);
    }
    assert_eq!(names_in(&desk.path("out")), [""; 0]);
    let found = errors(&desk.run(&["qc"]).json);
    assert_eq!(json!([column(&found, "id"), found[0]["frames"]]), json!([ids, [36, 59]]));
    desk.typed("export --preset dataset -o data");

    desk.ok(&["waive", &ids[0], "--reason", "Shown with a warning"]);
    desk.typed("shots move 030 --first");
    desk.export("film.mp4", &[]);
    let of_file = errors(&desk.run(&["check", "film.mp4"]).json["files"][0]);
    assert_eq!(column(&of_file, "frames"), json!([[60, 83]]), "a decode of the whole file agrees");
    desk.pick_file("020", "second.mp4");
    assert_ne!(refusal(&desk, "export -o film.mp4", "flash"), ids);
}

#[test]
fn a_cut_that_parts_the_two_takes_passes_and_a_choice_that_joins_them_does_not() {
    let desk = storm();
    desk.typed("shots move 030 --after 010");
    desk.export("film.mp4", &[]);
    desk.typed(
        "shots set 010 'choices=Wait -> 030; Run -> 020'
         shots set 020 ending=Home",
    );
    desk.typed("export --path Wait -o wait.mp4");
    let ids = refusal(&desk, "export --path Run -o run.mp4", "flash");
    assert_eq!(refusal(&desk, "export --preset web -o web", "flash"), ids);
    assert_eq!(column(&errors(&desk.run(&["qc"]).json), "id"), json!(ids));
}

#[test]
fn quick_cuts_between_steady_pictures_flash() {
    let desk = Desk::with_shots(&["A wall, 3f"; 9]);
    let greys = ["0x303030", "0xe0e0e0"]
        .map(|grey| desk.ffmpeg(&format!("-f lavfi -i color={grey}:s=160x90 -frames:v 1"), &format!("{grey}.png")));
    (1..=9).for_each(|nth| drop(desk.pick_file(&format!("0{nth}0"), &greys[nth % 2])));
    refusal(&desk, "export -o film.mp4", "flash");
    let draft = desk.typed("export --draft -o draft.mp4");
    assert_eq!(column(&errors(&draft), "code"), json!(["flash"]));
    desk.typed("cut remove 080 090");
    desk.export("film.mp4", &[]);
}

#[test]
fn a_take_is_judged_at_the_speed_at_which_it_plays_and_one_waiver_serves() {
    let desk = Desk::with_shots(&["A lamp blinks, 2s"]);
    desk.pick_file("010", &lamp(&desk, "fast.mp4", 2.0, "lt(mod(N,4),2)"));
    let ids = refusal(&desk, "export -o film.mp4", "flash");
    assert_eq!(ids.len(), 1);
    desk.typed("cut set 010 speed=0.4");
    desk.export("film.mp4", &[]);
    desk.typed("cut set 010 speed=0.9");
    assert_eq!(refusal(&desk, "export -o film.mp4", "flash"), ids);
    desk.ok(&["waive", &ids[0], "--reason", "Meant"]);
    desk.export("film.mp4", &[]);
}

#[test]
fn a_new_pick_is_all_that_is_measured_again() {
    let desk = Desk::with_shots(&["One, 2s", "Two, 2s", "Three, 2s", "Four, 2s"]);
    let clip = drifting(&desk, "one.mp4", 2.0, "null");
    (1..=4).for_each(|nth| drop(desk.pick_file(&format!("0{nth}0"), &clip)));
    desk.typed("cut set 010 speed=0.5\ncut set 020 speed=0.6\ncut set 030 speed=0.7\ncut set 040 speed=0.8");
    desk.export("film.mp4", &[]);
    let measured = || names_in(&desk.project.join("cache/measures")).len();
    let before = measured();
    desk.pick_file("030", &drifting(&desk, "other.mp4", 2.0, "vflip"));
    let report = desk.typed("export -o film.mp4");
    assert_eq!((measured() - before, &report["segments_rendered"]), (2, &json!(1)), "the take, and its item");
    assert!(items(&report["skipped"]).iter().all(|skipped| skipped["check"] != "flash"));
}
