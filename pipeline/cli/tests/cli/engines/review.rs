//! A client's way through the review page, and their notes' way back.

use super::{browser::Browser, *};
use crate::fixture::{column, eventually, names_in};

const ENTER: &str = "\u{e007}";
const RIGHT: &str = "\u{e014}";
const DOWN: &str = "\u{e015}";
const MARKUP: &str = "</script><img src=x onerror=window.hit=1> =1+1 'too dark'";

#[test]
fn a_clients_note_becomes_a_flag_on_the_take_that_they_saw_after_the_cut_has_changed() {
    let fixture = Fixture::with_shots(&["A door, 1s", "A hall, 2s"]);
    fixture.ok(&["project", "set", &format!("title={MARKUP}")]);
    fixture.pick_file("010", &fixture.clip("door.mp4", 1.0));
    let counting = "-f lavfi -i color=s=160x90:r=24:d=2,geq=30+4*N:128:128 -pix_fmt yuv420p -colorspace bt709";
    fixture.pick_file("020", &fixture.ffmpeg(counting, "hall.mp4"));
    fixture.ok(&["cut", "set", "020", "in=10f", "flip=yes"]);
    fixture.ok(&["cut", "add", "end-card", "text=End"]);
    fixture.ok(&["export", "--preset", "review", "--draft", "-o", "client/review.html"]);
    assert_eq!(names_in(&fixture.path("client")), ["review.html"]);

    let Some(browser) = Browser::start(&fixture, "the review page") else { return };
    browser.open(&fixture.path("client/review.html"));
    browser.until("video.readyState >= 2");
    browser.press(&[DOWN, RIGHT, RIGHT, RIGHT].concat());
    let texts =
        |ids: &str| browser.value(&format!("[...document.querySelectorAll('{ids}')].map((it) => it.textContent)"));
    assert_eq!(texts("#timecode, #shot"), json!(["00:00:01:03", "Shot 020"]));
    browser.until("!video.seeking");
    let grey = browser.run(
        "const pen = new OffscreenCanvas(160, 90).getContext('2d'); pen.drawImage(video, 0, 0, 160, 90);
         return pen.getImageData(80, 70, 1, 1).data[1]",
    );
    assert!(
        (number(&grey) - f64::from(30 + 4 * 13 - 16) * 255.0 / 219.0).abs() < 2.3,
        "it shows another frame: {grey}"
    );

    browser.run("document.querySelector('[data-tool=box]').click()");
    browser.drag("#drawing", [[0.1, 0.2], [0.3, 0.6]]);
    browser.press(&[MARKUP, ENTER, DOWN].concat());
    browser.run("element('text').focus()");
    browser.press(&["Larger", ENTER].concat());
    browser.run("element('name').focus()");
    browser.press("Zoë");
    assert_eq!(texts("h1, #notes p"), json!([MARKUP, MARKUP, "Larger"]));
    browser.run("element('approve').click(); element('save').click()");
    let saved = || names_in(&fixture.path("downloads")).into_iter().find(|name| name.ends_with(".json"));
    eventually("the notes are saved", || saved().is_some());
    assert_eq!((browser.value("'hit' in window"), browser.errors()), (json!(false), Vec::new()));

    fixture.ok(&["cut", "move", "020", "--first"]);
    fixture.ok(&["cut", "set", "020", "in=0f"]);
    let file = format!("downloads/{}", saved().unwrap());
    let imported = fixture.ok(&["notes", "import", &file]);
    assert_eq!(json!([imported["flagged"], imported["approved"], imported["markers"]]), json!([["020"], true, 1]));
    let [note] = &items(&fixture.ok(&["notes", "list"])["notes"])[..] else { panic!("one note is on a take") };
    assert_eq!(json!([note["take"], note["frame"], note["text"], note["who"]]), json!(["t2", 13, MARKUP, "Zoë"]));
    // The clip is mirrored, so the box is on the other side of the take.
    assert!((number(&note["marks"][0]["points"][0][0]) - 0.9).abs() < 0.02, "{note}");
    assert_eq!(column(&items(&fixture.ok(&["status"])["shots"]), "flagged"), json!([false, true]));

    assert_eq!(fixture.ok(&["notes", "import", &file])["notes"], json!([]));
    assert_eq!(fixture.ok(&["cut", "show"]).to_string().matches("Zoë wants a change: Larger").count(), 1);
    fixture.run(&["notes", "import", "client/review.html"]).refused(2, "bad-input", "Save");
    let other = Fixture::with_shots(&["A door, 1s"]);
    other.run(&["notes", "import", &other.write("notes.json", fixture.read(&file))]).refused(
        2,
        "bad-input",
        "another film",
    );
}
