//! The four formats for editors, as OpenTimelineIO's own package and adapters read them.

use std::{env, process::Command};

use serde_json::{Value, json};

use crate::{
    film::Film,
    fixture::{Fixture, column, items, names_in, skipped, text},
};

const FORMATS: [(&str, &str); 4] =
    [("otio", "otio_json"), ("edl", "cmx_3600"), ("premiere", "fcp_xml"), ("fcpxml", "fcpx_xml")];
/// Past a minute at either rate, where drop-frame timecode skips two numbers.
const FIRST: usize = 1811;
const NOTE: &str = "Too <dark> & \"slow\"";

fn read_back(fps: &str, rate: [&str; 2]) {
    let Some(python) = env::var_os("SHOTLOCK_TEST_CLIENTS") else {
        return skipped("the editors' formats", "SHOTLOCK_TEST_CLIENTS is not set");
    };
    let sentences = [&format!("A wall, static, {FIRST}f"), "A fox & a <door>, static, 2s", "A hill, static, 47f"];
    let fixture = Fixture::bare().creating(&["--size", "160x90", "--fps", fps], &sentences);
    fixture.pick_file("010", &fixture.still("wall.png", 1));
    fixture.pick_file("020", &fixture.counting("fox.mp4", &rate.join("/"), 30));
    fixture.pick_file("030", &fixture.counting("hill.mp4", &rate.join("/"), 130));
    fixture.cut("set 020 in=9f length=37f transition=dissolve transition_length=13f");
    fixture.cut("set 030 in=5f length=11f speed=2");
    fixture.cut(&format!("add title text=Hello at={}f length=20f", FIRST - 40));
    fixture.cut(&format!("add music file={}", fixture.ffmpeg("-f lavfi -i sine=d=2", "song.wav")));
    fixture.ok(&["notes", "add", "t2", "20", NOTE]);
    let reports = items(
        &fixture.ok(&[
            "export",
            "--preset",
            &FORMATS.map(|(name, _)| name).join(","),
            "--with-recipes",
            "--media",
            "rendered",
            "-o",
            "for the editor/cut",
        ])["exports"],
    );
    for ((format, adapter), report) in FORMATS.into_iter().zip(reports) {
        let mut command = Command::new(&python);
        let output = command
            .args([concat!(env!("CARGO_MANIFEST_DIR"), "/tests/editors.py"), text(&report["path"]), adapter])
            .args(rate)
            .output()
            .unwrap();
        let read: Value = serde_json::from_slice(&output.stdout)
            .unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr)));
        let (dissolves, clips): (Vec<_>, Vec<_>) =
            items(&read["video"][0]).into_iter().partition(|part| part["dissolve"].is_array());
        // That adapter leaves a locator in the film's time, and reads it as if no numbers were dropped.
        let marked = if format == "edl" { (FIRST + 11 + if fps == "24" { 0 } else { 2 }) as f64 } else { 20.0 };
        let (first, what) = (FIRST as f64, format!("{format}: {read}"));
        assert_eq!(
            [column(&clips, "start"), column(&clips, "frames")],
            [json!([0.0, first, first + 37.0]), json!([first, 37.0, 11.0])],
            "{what}"
        );
        assert_eq!(
            (&clips[1]["name"], &clips[1]["markers"]),
            (&json!("002_020_a-fox-a-door-static_t2.mov"), &json!([[marked, NOTE]])),
            "{what}"
        );
        // An EDL has the stems, and the others have each sound by itself.
        let song = if fps == "24" { 48.0 } else { 60.0 };
        assert_eq!(read["audio"][0][0]["frames"], if format == "edl" { first + 48.0 } else { song }, "{what}");
        // That adapter reads no transitions, and an EDL has no second track.
        assert!(format == "fcpxml" || column(&dissolves, "dissolve") == json!([[0.0, 13.0]]), "{what}");
        assert!(format == "edl" || read["video"][1][0]["start"] == first - 40.0, "{what}");
        for (clip, level, step) in [(&clips[1], 39.0, 1.0), (&clips[2], 135.0, 2.0)] {
            let [from, length] = ["first", "frames"].map(|field| clip[field].as_f64().unwrap() as usize);
            assert!(
                format == "edl"
                    || text(&clip["url"]).ends_with(&format!("/for%20the%20editor/cut-media/{}", text(&clip["name"]))),
                "{what}"
            );
            let pictures = Film(format!("{}/{}", text(&report["beside"][0]), text(&clip["name"])).into()).pictures();
            let is_right =
                |at: usize| (pictures[at].mean_luma() - level - step * (at as f64 - from as f64)).abs() < 0.5;
            assert!(
                from > 0 && pictures.len() > from + length && (0..pictures.len()).all(is_right),
                "its frames and handles in {what}"
            );
        }
    }
    assert_eq!(
        String::from_utf8(fixture.read("for the editor/cut-edl.edl")).unwrap().contains("FCM: DROP FRAME"),
        fps == "29.97"
    );
}

#[test]
fn all_four_read_back_frame_for_frame_at_24() {
    read_back("24", ["24", "1"]);
}

#[test]
fn all_four_read_back_frame_for_frame_at_29_97_drop_frame() {
    read_back("29.97", ["30000", "1001"]);
}

#[test]
fn originals_keep_their_bytes_names_reels_and_timecode_and_speed_is_a_retime() {
    let fixture = Fixture::with_shots(&["One, 1s", "Two, 1s"]);
    let sources = "-f lavfi -i testsrc2=s=160x90:r=24:d=4 -f lavfi -i sine=d=4 -ac 2 -pix_fmt yuv420p";
    let camera =
        fixture.ffmpeg(&format!("{sources} -timecode 01:02:03:04 -metadata:s:v reel_name=A007"), "A007_C012.mov");
    fixture.pick_file("010", &camera);
    fixture.pick_file("020", &fixture.counting("b & c.mp4", "24", 30));
    fixture.write("look.cube", "LUT_1D_SIZE 2\n1 1 1\n0 0 0\n");
    fixture.cut("set 010 in=30f length=12f speed=2");
    fixture.cut("set 020 lut=look.cube exposure=1");
    fixture.ok(&["export", "--preset", "otio,edl,premiere,fcpxml", "--draft", "-o", "out/cut"]);

    assert_eq!(
        names_in(&fixture.path("out")),
        ["cut-edl.edl", "cut-fcpxml.fcpxml", "cut-media", "cut-otio.otio", "cut-premiere.xml"]
    );
    assert_eq!(fixture.read("out/cut-media/A007_C012.mov"), fixture.read(&camera));
    assert_eq!(fixture.read("out/cut-media/look.cube"), fixture.read("look.cube"));
    assert_eq!(Film(fixture.path("out/cut-media/reference.mp4")).frames(), 36);
    assert!(Film(fixture.path("out/cut-media/takes_010.wav")).seconds() > 1.5, "its sound has handles");

    let script = "
import json, opentimelineio as otio
from xml.etree import ElementTree
def first(name, **options):
    clip = otio.adapters.read_from_file('out/' + name, **options).find_clips()[0]
    return [clip.source_range.start_time.to_timecode(), clip.metadata['cmx_3600']['reel'], clip.effects[0].time_scalar]
tracks = ElementTree.parse('out/cut-premiere.xml').findall('sequence/media/audio/track')
channels = [[it.get('premiereTrackType'), it.findtext('clipitem/sourcetrack/trackindex')] for it in tracks]
print(json.dumps([first('cut-otio.otio'), first('cut-edl.edl', rate=24), channels]))";
    let Some(read) = fixture.python("the originals of a hand-over", script) else { return };
    let clip = json!(["01:02:04:10", "A007", 2.0]);
    assert_eq!(
        serde_json::from_slice::<Value>(&read).unwrap(),
        json!([clip, clip, [["Stereo", "1"], ["Stereo", "2"]]])
    );

    fixture.ok(&["export", "--preset", "otio", "--draft", "--media", "rendered", "-o", "new/cut.otio"]);
    let name = names_in(&fixture.path("new/cut-media")).into_iter().find(|name| name.starts_with("002_020")).unwrap();
    let rendered = Film(fixture.path("new/cut-media").join(name));
    assert!(
        rendered.video()["codec_name"] == "prores" && rendered.pictures()[0].mean_luma() < 100.0,
        "the LUT is not baked in"
    );
}
