//! No black bars that nobody chose.

use serde_json::json;

use super::{drifting, errors, refusal};
use crate::desk::Desk;

/// The brightness of the film's left edge, and of its top.
fn edges(desk: &Desk) -> [u8; 2] {
    let picture = &desk.export("film.mp4", &[]).pictures_at(&[3])[0];
    [picture.rgb(1, 45)[1], picture.rgb(80, 1)[1]]
}

fn with_take(size: &str) -> Desk {
    let desk = Desk::with_shots(&["A fox runs, 1s"]);
    desk.pick_file("010", &drifting(&desk, "fox.mp4", 1.0, &format!("scale={size},setsar=1")));
    desk
}

#[test]
fn a_take_that_loses_under_a_third_fills_the_frame_unless_it_is_footage() {
    for (size, barred) in [("120:90", 0), ("108:90", 0), ("160:68", 1)] {
        let desk = with_take(size);
        assert!(edges(&desk).iter().all(|&level| level > 60), "{size}");
        desk.typed("shots set 010 footage=yes");
        assert!(edges(&desk)[barred] < 8, "{size}");
    }
}

#[test]
fn past_a_third_the_gate_asks_for_fill_fit_or_blur() {
    let desk = with_take("106:90");
    let ids = refusal(&desk, "export -o film.mp4", "aspect");
    refusal(&desk, "export --preset dataset -o data", "aspect");
    assert_eq!(errors(&desk.run(&["qc"]).json)[0]["remedies"], json!(["blur", "fill", "fit"]));
    for (framing, levels) in [("fill", 70..180), ("blur", 60..110), ("fit", 0..8)] {
        desk.ok(&["remedy", &ids[0], framing]);
        assert!(levels.contains(&edges(&desk)[0]), "{framing}");
        desk.typed("cut set 010 framing=");
        refusal(&desk, "export -o film.mp4", "aspect");
    }
    desk.typed("cut new upright aspect=9:16");
    desk.typed("export --cut upright -o upright.mp4");
}

#[test]
fn a_crop_onto_black_is_an_error() {
    let desk = Desk::with_shots(&["A fox runs, 1s"]);
    desk.pick_file("010", &drifting(&desk, "fox.mp4", 1.0, "drawbox=w=70:c=black:t=fill"));
    desk.typed("cut set aspect=9:16\ncut set 010 framing=0%");
    refusal(&desk, "export -o film.mp4", "black");
    desk.typed("cut set 010 framing=100%");
    desk.export("film.mp4", &[]);
}
