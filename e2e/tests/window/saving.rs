//! Saving from the window never replaces a person's file.

use std::fs;

use shotlock_e2e::{Fixture, eventually};

#[test]
fn the_next_versions_name_is_offered_in_place_of_a_persons_file() {
    let fixture = Fixture::with_shots(&["A fox runs, 1s"]);
    let own = fixture.write("film/exports/shots.csv", "shot,crew\n010,Ann\n");
    let window = fixture.open();
    window.command("Export the shot list");
    let dialog = window.native().xdotool(&["search", "--sync", "--onlyvisible", "--name", "Export the shot list"]);
    window.native().xdotool(&["windowfocus", "--sync", dialog.lines().next().unwrap()]);
    // GTK ignores Enter until it has looked the name up.
    let saved = eventually("the offered name to be taken", || {
        window.native().xdotool(&["key", "Return", "sleep", "0.5"]);
        fs::read_to_string(fixture.path("film/exports/shots-v2.csv")).ok()
    });
    assert!(saved.contains("A fox runs"));
    assert_eq!(fs::read_to_string(own).unwrap(), "shot,crew\n010,Ann\n");
}
