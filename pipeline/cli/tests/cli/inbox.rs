//! The watched inbox.

use std::{fs, io::Write};

use serde_json::json;

use crate::fixture::{Fixture, column, eventually};

fn drop_in(fixture: &Fixture, name: &str, bytes: &[u8]) {
    fixture.write(&format!("project/inbox/{name}"), bytes);
}

#[test]
fn a_file_in_a_shots_folder_or_with_its_id_becomes_a_take_once() {
    let fixture = Fixture::with_shots(&["A fox runs", "An owl watches"]);
    let clip = fixture.read(&fixture.clip("clip.mp4", 0.5));
    let _watchers = [(); 2].map(|()| fixture.start(&["queue", "run", "--watch"]));
    drop_in(&fixture, "010/from a friend.mp4", &clip);
    eventually("the first arrives", || !fixture.takes().is_empty());
    drop_in(&fixture, "020_v2.mp4.part", &clip);
    drop_in(&fixture, "20_v3.mp4", &clip);
    eventually("the second arrives", || fixture.takes().len() > 1);
    fixture.ok(&["queue", "run"]);
    let takes = fixture.takes();
    assert_eq!(
        (column(&takes, "shot"), column(&takes, "source")),
        (json!(["010", "020"]), json!(["from a friend.mp4", "20_v3.mp4"]))
    );
}

#[test]
fn a_half_copied_file_is_left_alone_until_it_is_whole() {
    let fixture = Fixture::with_shots(&["A fox runs"]);
    let clip = fixture.read(&fixture.clip("clip.mp4", 2.0));
    drop_in(&fixture, "010_slow.mp4", &clip[..clip.len() / 2]);
    let run = fixture.run(&["queue", "run"]);
    assert!(
        run.stderr.contains("010_slow.mp4 alone: the file is truncated") && fixture.takes().is_empty(),
        "{}",
        run.stderr
    );
    drop_in(&fixture, "010_slow.mp4", &clip);
    fixture.ok(&["queue", "run"]);
    assert_eq!(fixture.takes()[0]["info"]["frames"], 48);
}

/// Half of a transport stream is a valid, shorter clip, so only the open file shows that more is coming.
#[test]
fn a_stream_whose_writer_has_paused_is_not_taken_early() {
    let fixture = Fixture::with_shots(&["A fox runs"]);
    let stream = fixture
        .read(&fixture.ffmpeg("-f lavfi -i testsrc2=s=160x90:r=24:d=2 -c:v libx264 -pix_fmt yuv420p", "stream.ts"));
    let (first, rest) = stream.split_at(stream.len() / 188 / 2 * 188);
    let mut writer = fs::File::create(fixture.project.join("inbox/010_live.ts")).unwrap();
    writer.write_all(first).unwrap();
    let run = fixture.run(&["queue", "run"]);
    assert!(run.stderr.contains("still being written") && fixture.takes().is_empty(), "{}", run.stderr);
    writer.write_all(rest).unwrap();
    drop(writer);
    eventually("it arrives", || fixture.run(&["queue", "run"]).stderr.contains("Added"));
    assert_eq!(fixture.takes().iter().map(|take| &take["info"]["frames"]).collect::<Vec<_>>(), [48]);
}

#[test]
fn a_file_for_no_shot_goes_to_the_bin_and_frames_in_a_folder_are_one_take() {
    let fixture = Fixture::with_shots(&["A fox runs"]);
    (1..=3).for_each(|frame| {
        drop_in(&fixture, &format!("020/render/{frame:04}.png"), &fixture.read(&fixture.still("frame.png", frame)))
    });
    eventually("it is told of", || fixture.run(&["queue", "run"]).stderr.contains("names no shot"));
    fixture.ok(&["shots", "add", "An owl watches"]);
    fixture.ok(&["bin", "place", "b1", "020"]);
    fixture.ok(&["queue", "run"]);
    assert_eq!(
        fixture.takes().iter().map(|take| json!([take["shot"], take["info"]["frames"]])).collect::<Vec<_>>(),
        [json!(["020", 3])]
    );
}
