//! Marks that follow an object, freezes and zooms, on any take.

use serde_json::json;

use crate::{
    film::Picture,
    fixture::{Fixture, items},
};

/// A red square of 20 pixels crosses a dark picture at 4 pixels a frame, from 40.
fn with_a_moving_square() -> Fixture {
    let fixture = Fixture::bare().creating(&["--size", "320x180"], &["A square slides, static, 2s"]);
    let sources = "-f lavfi -i color=0x202020:s=320x180:r=24:d=2 -f lavfi -i color=red:s=20x20:r=24";
    let clip = format!("{sources} -filter_complex overlay=x=40+round(96*t):y=100:shortest=1 -pix_fmt yuv420p -qp 0");
    fixture.pick_file("010", &fixture.ffmpeg(&clip, "square.mp4"));
    fixture
}

/// The first and the last column, on the square's middle row, that have such a colour.
fn columns(picture: &Picture, row: usize, has_colour: fn([u8; 3]) -> bool) -> [usize; 2] {
    let found: Vec<_> = (0..320).filter(|&x| has_colour(picture.rgb(x, row))).collect();
    [found[0], found[found.len() - 1]]
}

fn is_red([r, g, b]: [u8; 3]) -> bool {
    r > 180 && g < 70 && b < 70
}

#[test]
fn a_box_follows_its_object_both_ways_through_a_slow_part_and_a_freeze() {
    let fixture = with_a_moving_square();
    fixture.ok(&["cut", "add", "box", "on=010", "points=0.356,0.52,0.456,0.7", "drawn_on=20f"]);
    fixture.ok(&["cut", "set", "010", "speed=0.5", "length=4s", "hold=1s", "hold_at=60f", "origin=simulated"]);
    let shown = fixture.ok(&["cut", "set", "tags=yes"]);
    let tags = items(&shown["parts"]).into_iter().filter(|part| part["kind"] == "tag");
    let paces: Vec<_> = tags.map(|tag| json!([tag["frames"], tag["what"].to_string().contains("Paused")])).collect();
    assert_eq!(json!(paces), json!([[[0, 61], false], [[61, 85], true], [[85, 120], false]]));
    let pictures = fixture.export("film.mp4", &[]).pictures_at(&[10, 40, 70, 80, 114]);
    for (picture, of_take) in pictures.iter().zip([5, 20, 30, 30, 45]) {
        let (square, marked) = (columns(picture, 110, is_red), columns(picture, 110, |[_, _, b]| b > 90));
        let middles = [square, marked].map(|[left, right]| left.midpoint(right));
        assert!(middles.iter().all(|middle| middle.abs_diff(50 + 4 * of_take) <= 3), "{middles:?} on {of_take}");
    }
}

#[test]
fn a_zoom_enlarges_and_a_signal_names_the_column_that_it_lacks() {
    let fixture = with_a_moving_square();
    fixture.ok(&["cut", "add", "zoom", "at=0s", "points=0.106,0.52,0.206,0.7"]);
    let rows: String = (0..48).map(|frame| format!("{frame},{}\n", frame * 4)).collect();
    let data = format!("data={}", fixture.write("signals.csv", format!("frame,place\n{rows}")));
    let film = fixture.export("plain.mp4", &[]).pictures_at(&[24]).remove(0);
    let [left, right] = columns(&film, 90, is_red);
    assert!(right - left > 40 && left.midpoint(right).abs_diff(160) < 8, "{left} to {right}");
    let id = fixture.ok(&["cut", "add", "signal", "at=0s", &data])["id"].as_str().unwrap().to_owned();
    let plotted = fixture.export("plotted.mp4", &[]).pictures_at(&[24]).remove(0);
    assert!(plotted.luma()[..320 * 50].iter().filter(|&&level| level > 120).count() > 30);
    fixture.ok(&["cut", "set", &id, "column=speed"]);
    fixture.run(&["export", "-o", "film.mp4"]).refused(2, "bad-input", "place");
}
