//! `make`.

use serde_json::json;

use crate::{
    desk::{Desk, Run, names_in},
    film::Film,
};

fn make(desk: &Desk, list: &str, reference: &str) -> Run {
    desk.write("list.txt", list);
    desk.run(&["make", "list.txt", "--style", "ink", "--ref", reference, "--size", "160x90", "-o", "out/film.mp4"])
}

#[test]
fn a_list_becomes_a_film_of_its_length_and_a_second_run_redoes_only_what_changed() {
    let desk = Desk::bare();
    let reference = desk.still("ref.png", 1);
    make(&desk, "A fox runs, pan left, 0.5s\nAn owl watches, 7f\nSnow falls\n", &reference).succeeded();
    assert_eq!(Film(desk.path("out/film.mp4")).frames(), 12 + 7 + 96);
    assert_eq!(names_in(&desk.path("out")), ["film.manifest.json", "film.mp4", "film.poster.jpg", "film.shotlock"]);

    let again = make(&desk, "A bell rings in a tower, 1s\nA fox runs, pan left, 0.5s\n", &reference).succeeded();
    assert_eq!(json!([again["segments_rendered"], again["segments_reused"]]), json!([1, 1]));
    assert_eq!(Film(desk.path("out/film.mp4")).frames(), 24 + 12);
}

#[test]
fn bad_input_leaves_no_project_behind() {
    let desk = Desk::bare();
    make(&desk, "", &desk.still("ref.png", 1)).refused(2, "bad-input", "list.txt");
    make(&desk, "A fox runs\n", &desk.write("junk.png", "not a picture")).refused(2, "bad-media", "junk.png");
    assert_eq!(names_in(&desk.path("out")), [""; 0]);
}
