//! Sentences and durations as people write them.

use proptest::{prelude::*, test_runner::RngSeed};
use shotlock_model::{
    camera::{Angle, Move, ShotSize, Speed},
    duration,
    sentence::{read, read_camera},
    shot::{MAX_TEXT_CHARS, Parts},
    time::Rate,
};

const TUNED: &str = include_str!("data/sentences.txt");
const FRESH: &str = include_str!("data/fresh-sentences.txt");

fn labelled(file: &str) -> impl Iterator<Item = Vec<&str>> {
    file.lines().filter(|line| !line.starts_with('#')).map(|line| line.split('¦').map(str::trim).collect())
}

fn misread(file: &str) -> Vec<String> {
    let wrong = labelled(file).filter_map(|label| {
        let Parts { subject, action, camera, environment, mood, seconds } = read(label[0], Rate::FILM).parts;
        let camera_move =
            camera.as_deref().and_then(|words| read_camera(words).camera_move).map(|found| found.to_string());
        let found =
            [subject, action, camera, environment, mood, seconds.map(|seconds| seconds.to_string()), camera_move];
        let found = found.map(Option::unwrap_or_default);
        (found != label[1..]).then(|| format!("{}: {found:?}", label[0]))
    });
    wrong.collect()
}

#[test]
fn known_sentences_read_into_their_parts() {
    assert_eq!(misread(TUNED), [""; 0]);
}

#[test]
fn nine_in_ten_fresh_sentences_are_right_in_every_part() {
    let (wrong, all) = (misread(FRESH), labelled(FRESH).count());
    println!("{} of {all} are right. The rest: {wrong:#?}", all - wrong.len());
    assert!(wrong.len() * 10 <= all, "{wrong:#?}");
}

#[test]
fn only_labels_and_linking_words_are_left_out() {
    let separators = "of on with as and in while subject action camera setting mood duration";
    for label in labelled(TUNED).chain(labelled(FRESH)) {
        let mut rest = label[0].to_owned();
        for (_, span) in read(label[0], Rate::FILM).spans.into_iter().rev() {
            rest.replace_range(span, " ");
        }
        let mut left = rest.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        assert!(left.all(|word| separators.split(' ').any(|known| known == word)), "{}: {rest}", label[0]);
    }
}

#[test]
fn another_duration_leaves_the_other_parts_alone() {
    let sentences = [
        "A fox runs, pan left, tense, @",
        "@. ECU of an owl at night",
        "A fox runs, @, misty wood",
        "A fox (@) runs home",
    ];
    for sentence in sentences {
        let with = |duration| read(&sentence.replace('@', duration), Rate::FILM).parts;
        for (duration, seconds) in
            [("2,5s", 2.5), ("96f", 4.0), ("0:07", 7.0), ("3-5 sec", 4.0), ("about ten seconds", 10.0), ("1m30s", 90.0)]
        {
            assert_eq!(with(duration), Parts { seconds: Some(seconds), ..with("4s") }, "{sentence} {duration}");
        }
    }
}

#[test]
fn every_move_has_its_synonyms() {
    let cases = [
        (Move::Static, "locked off; tripod; no camera movement; hold"),
        (Move::PushIn, "dolly in; pushing in; track forward; creeps in; static then push in; the camera approaches"),
        (Move::PullOut, "dollies back; pull away; tracking out; pullback"),
        (Move::PanLeft, "panning left; pan from right to left; left pan; pan right to left"),
        (Move::PanRight, "whip pan; pan slowly to the right; pan L to R"),
        (Move::TiltUp, "tilts upward; pan up"),
        (Move::TiltDown, "tilting down; camera panning downwards"),
        (Move::TruckLeft, "crab left; dolly left; slide left"),
        (Move::TruckRight, "trucking right; track right"),
        (Move::CraneUp, "jib up; pedestal up; camera rises"),
        (Move::CraneDown, "boom down; camera descends"),
        (Move::OrbitLeft, "arc left; circling clockwise"),
        (Move::OrbitRight, "orbit; 360; orbit counter-clockwise"),
        (Move::ZoomIn, "crash zoom; punch in; zoom in on the left eye"),
        (Move::ZoomOut, "zooming out"),
        (Move::Follow, "tracking shot; steadicam; follows him; tracking in a forest"),
        (Move::Handheld, "hand-held; shaky cam"),
    ];
    for (expected, synonyms) in cases {
        for words in synonyms.split("; ").chain([expected.name()]) {
            assert_eq!(read_camera(words).camera_move, Some(expected), "{words}");
        }
    }
}

#[test]
fn sizes_angles_and_speeds_are_read() {
    let sizes = ["EWS", "long shot", "full shot", "MLS", "medium close-up", "C.U.", "extreme closeup"];
    assert_eq!(sizes.map(|words| read_camera(words).size.unwrap()), ShotSize::ALL);
    let angles = ["worm's-eye view", "high angle", "top-down", "canted", "OTS", "POV"];
    assert_eq!(angles.map(|words| read_camera(words).angle.unwrap()), Angle::ALL);
    assert_eq!(["gentle pan", "whip pan"].map(|words| read_camera(words).speed.unwrap()), Speed::ALL);
    assert_eq!(read_camera("slow motion").speed, None);
    assert_eq!(read_camera("push in on the wide river").size, None);
}

#[test]
fn durations_read_in_every_spelling() {
    let cases = [
        (
            4.0,
            "4|4s|4 sec|4 Secs.|4\"|0:04|:04|00:00:04|96f|96 frames|00:00:04:00|3-5 sec|3 to 5 s|~4s|four seconds|４秒",
        ),
        (2.5, "2,5|2.5 s|2½ s|two and a half seconds|0:02.5|00:00:02,500|2s12f|2500ms|2,500 ms"),
        (3.0, "0:03–0:06|0:03 - 0:06|0-3s"),
        (90.0, "1m30s|1 min 30|1'30\"|1.5 minutes|1:30"),
    ];
    for (seconds, spellings) in cases {
        for text in spellings.split('|') {
            assert_eq!(duration::parse(text, Rate::FILM), Ok(seconds), "{text}");
        }
    }
}

#[test]
fn drop_frame_timecode_skips_its_labels() {
    let ntsc: Rate = "29.97".parse().unwrap();
    let frames = |text| ntsc.frames(duration::parse(text, ntsc).unwrap());
    assert_eq!([frames("00:01:00;02"), frames("00:10:00;00"), frames("00:01:00:02")], [1800, 17_982, 1802]);
}

#[test]
fn impossible_durations_say_why() {
    let cases = [
        ("above zero", "0|0s|-4s|0:06-0:03"),
        ("over an hour", "3601|2h"),
        ("not a duration", "|soon|NaN|inf|a|4 cats|0:75|00:00:01:24"),
    ];
    for (cause, texts) in cases {
        for text in texts.split('|') {
            assert!(duration::parse(text, Rate::FILM).is_err_and(|error| error.message.contains(cause)), "{text}");
        }
    }
}

#[test]
fn the_longest_sentences_are_read() {
    for word in ["pan left ", "in the ", "\"", "1 ", "slowly ", "a-", "狐"] {
        let sentence = word.repeat(MAX_TEXT_CHARS / word.len());
        assert!(!read(&sentence, Rate::FILM).spans.is_empty(), "{word}");
    }
}

fn jumbled() -> impl Strategy<Value = String> {
    let words: Vec<_> = TUNED.split(' ').filter(|word| *word != "¦").map(String::from).collect();
    let piece = prop_oneof![8 => prop::sample::select(words).prop_map(|word| word + " "), 1 => "[-,.:;()\"“” 0-9sé狐İ]{1,3}", 1 => "\\PC"];
    prop::collection::vec(piece, 0..14).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_text_gives_ordered_spans_of_its_parts(sentence in jumbled()) {
        let reading = read(&sentence, Rate::FILM);
        prop_assert!(reading.spans.windows(2).all(|two| two[0].1.end <= two[1].1.start));
        for (part, span) in reading.spans {
            prop_assert!(reading.parts.words(part).map_or(reading.parts.has(part), |words| words.contains(&sentence[span])));
        }
        read_camera(&sentence);
        prop_assert!(duration::parse(&sentence, Rate::FILM).ok().is_none_or(|seconds| seconds > 0.0 && seconds <= duration::MAX_SECONDS));
    }
}
