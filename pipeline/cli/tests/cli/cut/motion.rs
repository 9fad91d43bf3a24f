//! Speed, ramps, covers and the transitions of a trailer.

use serde_json::json;

use super::spans;
use crate::fixture::{Fixture, column, items};

/// The level of each frame of the film.
fn levels(fixture: &Fixture) -> Vec<i32> {
    let film = fixture.export("film.mov", &["--preset", "prores", "--draft"]);
    film.pictures().iter().map(|picture| i32::from(picture.luma()[160 * 80 + 10])).collect()
}

fn steps(levels: &[i32]) -> Vec<i32> {
    levels.windows(2).map(|pair| pair[1] - pair[0]).collect()
}

#[test]
fn slow_motion_shows_each_frame_of_a_fast_take_and_reverse_plays_them_backward() {
    let fixture = Fixture::with_shots(&["One, 1s"]);
    fixture.pick_file("010", &fixture.counting("fast.mp4", "60", 30));
    fixture.cut("set 010 speed=0.4");
    assert_eq!(levels(&fixture), Vec::from_iter(30..90));
    fixture.cut("set 010 reverse=yes");
    assert_eq!(levels(&fixture), Vec::from_iter((30..90).rev()));
}

#[test]
fn a_ramp_slows_down_on_its_frames_of_the_take_and_outlasts_a_trim_and_a_split() {
    let fixture = Fixture::with_shots(&["One, 3s"]);
    fixture.pick_file("010", &fixture.counting("count.mp4", "24", 30));
    fixture.cut("set 010 ramp=24f:3,48f:1");
    let whole = levels(&fixture);
    let paces = steps(&whole);
    assert!(paces[..8] == [3; 8] && paces.ends_with(&[1; 22]) && paces.contains(&2), "{paces:?}");
    fixture.cut("split 13f");
    assert_eq!(levels(&fixture), whole);
    fixture.ok(&["undo"]);
    fixture.cut("set 010 in=12f");
    assert_eq!(levels(&fixture), whole[4..]);
    fixture.run(&["cut", "set", "010", "ramp=0s:0"]).refused(2, "bad-input", "speed");
}

#[test]
fn a_cover_replaces_the_picture_or_lies_in_it_and_follows_a_new_pick() {
    let fixture = Fixture::with_shots(&["One, 1s", "Two, 1s"]);
    fixture.pick_file("010", &fixture.counting("under.mp4", "24", 30));
    fixture.pick_file("020", &fixture.counting("over.mp4", "24", 130));
    fixture.cut("remove 020");
    let cut = fixture.cut("add cover shot=020 in=5f at=8f length=6f");
    assert_eq!((spans(&cut, "cover"), &cut["departure"]["left_out"]), (vec!["cover1 8-14".into()], &json!([])));
    assert_eq!(column(&items(&cut["tracks"][1]["children"]), "is"), json!(["gap", "clip"]));
    assert_eq!(levels(&fixture), Vec::from_iter((30..38).chain(135..141).chain(44..54)));

    fixture.pick_file("020", &fixture.made("new.mp4", "color=s=160x90:r=24:d=1,geq='if(lt(X,80),200,100)':128:128"));
    fixture.cut("set cover1 origin=recorded scale=50% position=0.75,0.75 opacity=50% flip=yes");
    let picture = fixture.export("film.mov", &["--preset", "prores", "--draft"]).pictures_at(&[10]).remove(0);
    let found = [(70, 70), (100, 35), (100, 70), (140, 70)].map(|(x, y)| picture.luma()[y * 160 + x]);
    assert!(found.iter().zip([40, 40, 70, 120]).all(|(found, wanted)| found.abs_diff(wanted) <= 1), "{found:?}");
}

#[test]
fn a_flash_is_white_and_a_whip_blurs_at_the_cut_and_neither_changes_the_length() {
    let fixture = Fixture::with_shots(&["One, 1s", "Two, 1s", "Three, 1s"]);
    let stripes = fixture.made("stripes.mp4", "color=s=160x90:r=24:d=1,geq=100+60*sin(X/2+N):128:128");
    ["010", "020", "030"].iter().for_each(|shot| drop(fixture.pick_file(shot, &stripes)));
    fixture.cut("set 020 transition=flash");
    fixture.cut("set 030 transition=whip");
    let film = fixture.export("film.mp4", &["--draft"]);
    assert_eq!((film.frames(), film.flashes()), (72, vec![24]));
    let contrast = |frame| {
        let row = film.pictures_at(&[frame])[0].luma()[160 * 80..][40..120].to_vec();
        row.iter().max().unwrap() - row.iter().min().unwrap()
    };
    assert!(contrast(36) > 100 && contrast(48) < 30 && contrast(60) > 100);
}

#[test]
fn a_title_is_sized_and_moves_as_it_is_told() {
    let fixture = Fixture::with_greys(&["One, 3s"]);
    fixture.cut("add title text=MMMM at=0s length=3s motion=none");
    // The first and the last column, and the first row, that have lettering.
    let bounds = |frame| {
        let picture = fixture.export("film.mp4", &[]).pictures_at(&[frame]).remove(0);
        let lit = Vec::from_iter((0..160 * 90).filter(|&at| picture.luma()[at] > 110));
        let columns = || lit.iter().map(|at| at % 160);
        [columns().min(), columns().max(), lit.first().map(|at| at / 160)].map(|it| it.unwrap() as f64)
    };
    let width = |frame| bounds(frame)[1] - bounds(frame)[0];
    let usual = width(0);
    fixture.cut("set title1 scale=200%");
    assert!((width(0) / usual - 2.0).abs() < 0.15);
    fixture.cut("set title1 motion=push");
    assert!(width(58) > width(12) + 1.0);
    fixture.cut("set title1 motion=rise");
    assert!(bounds(4)[2] > bounds(40)[2]);
    fixture.cut("set title1 motion=reveal");
    assert!(bounds(4)[1] < bounds(40)[1] - 8.0);
}
