//! Shot lists from office programs, and the pictures beside their shots.

use serde_json::json;

use crate::desk::{Desk, column, items};

#[test]
fn a_table_reads_the_same_from_word_opendocument_and_old_excel() {
    let desk = Desk::with_shots(&[]);
    desk.still("one.png", 1);
    desk.still("two.png", 2);
    if desk.python("office files", include_str!("write_documents.py")).is_none() {
        return;
    }
    for file in ["list.docx", "list.ods", "list.xls"] {
        let shots = items(&desk.ok(&["shots", "parse", file])["shots"]);
        let read = ["id", "sentence", "seconds"].map(|field| column(&shots, field));
        assert_eq!(
            json!(read),
            json!([["010", "020"], ["Café opens, pan left", "An owl lands"], [2.5, 4.0]]),
            "{file}"
        );
        let whole = desk.read(file);
        let cut = desk.write(&format!("cut-{file}"), &whole[..whole.len() / 2]);
        desk.run(&["shots", "import", &cut]).refused(2, "bad-input", &cut);
    }
    desk.ok(&["shots", "import", "list.docx"]);
    let plates = column(&desk.shots(), "plate");
    assert!(plates[0].is_object() && plates[1].is_object() && plates[0] != plates[1], "{plates}");
}

#[test]
fn a_storyboards_pictures_become_plates_and_an_address_is_not_fetched() {
    let desk = Desk::with_shots(&[]);
    desk.write("board/frames/.keep", "");
    desk.still("board/frames/a b.png", 1);
    let text =
        "## Shot 1\nA fox runs\n![](frames/a%20b.png)\n## Shot 2\nAn owl lands\n![](https://example.invalid/b.png)\n";
    let report = desk.ok(&["shots", "import", &desk.write("board/list.md", text)]);
    let plates = column(&desk.shots(), "plate");
    assert!(plates[0].is_object() && plates[1].is_null(), "{plates}");
    assert!(report["warnings"].to_string().contains("nothing is fetched"), "{report}");
}
