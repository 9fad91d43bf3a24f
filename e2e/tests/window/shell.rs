//! The frame around the rooms: keys, the palette, and staying in step with the project.

use shotlock_e2e::Desk;

#[test]
fn keys_and_the_palette_change_room() {
    let desk = Desk::with_shots(&["A fox runs, pan left, 1s"]);
    let window = desk.open();
    for (chord, room) in [("Ctrl+2", "look"), ("Ctrl+3", "review"), ("Ctrl+4", "check"), ("Ctrl+5", "cut"), ("Ctrl+1", "board")] {
        window.press(chord);
        window.wait_for(&format!("main[data-room={room}]"));
    }
    window.command("Go to Check");
    window.wait_for("main[data-room=check]");
    window.press("?");
    window.wait_for_text(".key-list", "Re-run all flagged shots");
    window.press("Escape");
    window.wait_for_none("dialog");
}
