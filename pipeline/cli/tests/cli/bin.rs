//! The bin: footage with any names, and the shots that are proposed for it.

use std::fs;

use serde_json::{Value, json};

use crate::fixture::{Fixture, column, items, text};

fn names(fixture: &Fixture) -> Value {
    column(&items(&fixture.ok(&["bin", "list"])["items"]), "name")
}

#[test]
fn a_folder_goes_into_the_bin_once_and_an_item_becomes_a_take() {
    let fixture = Fixture::with_shots(&["A fox runs"]);
    fs::create_dir_all(fixture.path("downloads/more")).unwrap();
    fixture.clip("downloads/video (1).mp4", 1.0);
    fixture.clip("downloads/more/-&amp;.mp4", 2.0);
    fixture.write("downloads/broken.mp4", "not a clip");
    fixture.write("downloads/prompt.txt", "words");
    let added = fixture.ok(&["bin", "add", "downloads"]);
    assert_eq!(names(&fixture), json!(["-&amp;.mp4", "video (1).mp4"]));
    assert!(items(&added["warnings"]).len() == 1 && text(&added["warnings"][0]).contains("broken.mp4"), "{added}");
    fixture.run(&["bin", "add", "downloads/broken.mp4"]).refused(2, "bad-media", "broken.mp4");

    fixture.run(&["bin", "place", "b2", "999"]).refused(2, "not-found", "999");
    fixture.ok(&["bin", "place", "b2", "10"]);
    assert_eq!(column(&fixture.takes(), "source"), json!(["video (1).mp4"]));
    fixture.ok(&["undo"]);
    assert_eq!((items(&names(&fixture)).len(), column(&fixture.takes(), "verdict")), (2, json!(["rejected"])));
    fixture.ok(&["redo"]);
    assert_eq!(fixture.ok(&["bin", "add", "downloads"])["items"], json!([]));

    fixture.ok(&["bin", "remove", "b1"]);
    fixture.ok(&["clean", "--yes"]);
    fixture.ok(&["undo"]);
    assert_eq!(names(&fixture), json!(["-&amp;.mp4"]));
    fixture.ok(&["verify"]);
}

#[test]
fn with_no_models_nothing_is_proposed_and_the_reason_is_given() {
    let fixture = Fixture::with_shots(&["A fox runs"]);
    fixture.ok(&["bin", "add", &fixture.clip("a.mp4", 1.0)]);
    let matched = fixture.ok(&["bin", "match", "--accept"]);
    assert_eq!((&matched["matches"][0]["shot"], names(&fixture)), (&Value::Null, json!(["a.mp4"])));
    assert!(matched["warnings"].to_string().contains("models pull"), "{matched}");
}

#[test]
fn a_prompt_a_plate_and_a_camera_move_each_find_a_clips_shot() {
    let sentences = ["A lighthouse stands in a storm", "Something waits, pan left", "Something waits, pan right"];
    let Some(fixture) =
        crate::opinions::with_models(Fixture::with_shots(&sentences), "a_prompt_a_plate_and_a_camera_move")
    else {
        return;
    };
    let plate = concat!(env!("CARGO_MANIFEST_DIR"), "/../../assets/samples/branching/plates/overlook.jpg");
    fs::copy(plate, fixture.path("plate.jpg")).unwrap();
    fixture.ok(&["shots", "set", "020", "plate=plate.jpg"]);
    fixture.ok(&["shots", "set", "030", "plate=plate.jpg"]);
    let pan = |x: &str| format!("-loop 1 -t 2 -i plate.jpg -vf scale=400:224,crop=320:180:{x}:20 -pix_fmt yuv420p");
    fixture.ffmpeg(&pan("t*35"), "a.mp4");
    fixture.ffmpeg(&pan("70-t*35"), "b.mp4");
    let mut file = png::Encoder::new(fs::File::create(fixture.path("c.png")).unwrap(), 64, 64);
    file.add_text_chunk("parameters".into(), "a tall lighthouse, stormy sea\nSteps: 20, Seed: 1".into()).unwrap();
    file.write_header().unwrap().write_image_data(&[90; 64 * 64]).unwrap();

    fixture.ok(&["bin", "add", "a.mp4", "b.mp4", "c.png"]);
    let matches = items(&fixture.ok(&["bin", "match"])["matches"]);
    assert_eq!(
        (column(&matches, "name"), column(&matches, "shot")),
        (json!(["a.mp4", "b.mp4", "c.png"]), json!(["030", "020", "010"]))
    );
    assert!(fixture.takes().is_empty());
    fixture.ok(&["bin", "match", "--accept"]);
    assert_eq!((column(&fixture.takes(), "shot"), names(&fixture)), (json!(["030", "020", "010"]), json!([])));
}
