//! Upright crops, on the real models.

use serde_json::{Value, json};

use crate::{
    fixture::{Fixture, column},
    opinions::{found, with_models},
};

/// A face of ovals that the detector finds, in the right half of a picture whose left has bright colours.
fn face_beside_colours(fixture: &Fixture) -> String {
    let reference: Value = serde_json::from_str(include_str!("../../../../infer/tests/pytorch.json")).unwrap();
    let ovals: Vec<[f64; 7]> = serde_json::from_value(reference["faces"]["ovals"].clone()).unwrap();
    let drawn = image::RgbImage::from_fn(960, 540, |x, y| {
        let (across, down) = (f64::from(x) - 320.0, f64::from(y) - 60.0);
        let holds = |it: &&[f64; 7]| ((across - it[0]) / it[2]).powi(2) + ((down - it[1]) / it[3]).powi(2) < 1.0;
        let ground = if (100..250).contains(&x) && (150..400).contains(&y) { [250, 20, 20] } else { [120; 3] };
        ovals.iter().rfind(holds).map_or(ground, |oval| [4, 5, 6].map(|at| oval[at] as u8)).into()
    });
    drawn.save(fixture.path("face.png")).unwrap();
    "face.png".into()
}

#[test]
fn the_crop_keeps_a_face_whole_and_one_that_is_keyed_through_it_is_a_finding() {
    let Some(fixture) = with_models(Fixture::with_shots(&["A man, static, 2s"]), "the crop of a face") else { return };
    fixture.pick_file("010", &face_beside_colours(&fixture));
    fixture.cut("new upright aspect=9:16");
    let cut_faces =
        || found(&fixture.run(&["qc", "--cut", "upright", "--pass", "technical"]).json["findings"], "cut-face");
    let is_warm = |frame| {
        let [red, _, blue] =
            fixture.export("film.mp4", &["--cut", "upright", "--draft"]).pictures_at(&[frame])[0].rgb(45, 86);
        red > blue + 20 && blue > 60
    };
    assert!(cut_faces().is_empty() && is_warm(0));
    fixture.cut("set --cut upright 010 crop=0s:0.85,0.5s:0.63");
    assert!(is_warm(0) && !is_warm(40));
    assert_eq!(column(&cut_faces(), "shot"), json!(["010"]));
}

#[test]
fn the_crop_follows_a_character_across_a_landscape() {
    let Some(fixture) = with_models(Fixture::with_shots(&["Pip walks, 3s"]), "the crop of a character") else { return };
    let walk = "[0]scale=640:360[land];[1]scale=-2:170[pip];[land][pip]overlay=20+t*140:150";
    let clip = fixture.ffmpeg(
        &format!("-loop 1 -r 24 -i ridges.jpg -i pip-1.jpg -filter_complex {walk} -t 3 -pix_fmt yuv420p"),
        "walk.mp4",
    );
    fixture.pick_file("010", &clip);
    fixture.cut("new upright aspect=9:16");
    for picture in fixture.export("film.mp4", &["--cut", "upright", "--draft"]).pictures_at(&[4, 24, 44, 66]) {
        let is_scarf = |[red, green, blue]: [u8; 3]| red > 140 && green < 80 && blue < 80;
        assert!((0..160).any(|y| (25..65).any(|x| is_scarf(picture.rgb(x, y)))), "the scarf is not in the middle");
    }
}
