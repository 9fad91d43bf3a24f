//! Backups, clean-up and verifying, from the File menu's actions.

use std::fs;

use shotlock_e2e::Fixture;

#[test]
fn space_is_freed_a_backup_is_restored_and_damage_is_named() {
    let fixture = Fixture::with_shots(&["A red card, static, 1s"]);
    let takes = ["red", "blue"].map(|colour| {
        let clip = fixture.clip(&format!("{colour}.mp4"), &format!("color={colour}:s=320x180:r=24:d=1"));
        fixture.cli(&["takes", "add", "010", &clip])["takes"][0]["path"].as_str().unwrap().to_owned()
    });
    fixture.cli(&["reject", "t2"]);
    let window = fixture.open();
    window.command("Free disk space");
    window.wait_for_text("dialog.upkeep li", "0 files that nothing needs");
    window.click("dialog.upkeep label");
    window.wait_for_text("dialog.upkeep li", "1 file that nothing needs, with 1 rejected take");
    window.click("dialog.upkeep [type=submit]");
    window.wait_for_toast("Freed");
    window.wait_for(".review-tile[data-take=t1]");
    assert!(!fs::exists(&takes[1]).unwrap());

    fixture.cli(&["backups", "make"]);
    fixture.cli(&["shots", "add", "A later shot"]);
    window.press("Ctrl+1");
    window.wait_for_count(".board-poster", 2);
    window.command("Backups");
    window.click_text("dialog.upkeep li button", "Restore");
    window.wait_for_toast("Restored the backup");
    assert_eq!(fixture.cli(&["shots", "list"])["shots"].as_array().unwrap().len(), 1);

    window.wait_for("main[data-room]");
    fs::write(&takes[0], "altered").unwrap();
    window.command("Verify the project");
    window.wait_for_toast("take t1 of shot 010 was altered");
}

#[test]
fn a_backup_that_fails_is_shown_until_one_is_made() {
    let fixture = Fixture::with_shots(&["A red card, static, 1s"]);
    let folder = fixture.project().join("backups");
    fs::remove_dir_all(&folder).and_then(|()| fs::write(&folder, "in the way")).unwrap();
    let window = fixture.open();
    fixture.cli(&["shots", "add", "A later shot"]);
    window.wait_until("document.body.innerText.includes('The last backup of the project failed')");
    fs::remove_file(&folder).unwrap();
    window.command("Backups");
    window.click_text("dialog.upkeep footer button", "Back up now");
    window.wait_until("!document.body.innerText.includes('The last backup of the project failed')");
}
