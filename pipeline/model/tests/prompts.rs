//! What a generator is told of a sentence, and what is said aloud in it.

use proptest::{prelude::*, test_runner::RngSeed};
use shotlock_model::{
    camera::Move,
    prompt::without_duration,
    sentence::{read, read_camera, spoken_line},
    time::Rate,
};

#[test]
fn a_sentence_loses_its_duration_and_nothing_else() {
    let pairs = [
        ("A cook lifts a frying pan left of the stove, 3s", "A cook lifts a frying pan left of the stove"),
        ("A fox runs across a frozen lake, tracking shot", "A fox runs across a frozen lake, tracking shot"),
        ("4s. Tense: at dusk, a fox runs", "Tense: at dusk, a fox runs"),
        ("A fox runs (2.5 s), wide", "A fox runs, wide"),
        ("A fox runs, 48f, at dusk.", "A fox runs, at dusk."),
        ("0:03–0:06 An owl lands", "An owl lands"),
        ("A timer counts down from 0:30", "A timer counts down from 0:30"),
        ("A clock shows 0:05 as the bomb ticks, 2s", "A clock shows 0:05 as the bomb ticks"),
        ("A timer reads 10 seconds", "A timer reads 10 seconds"),
        ("A man in his 40s waits", "A man in his 40s waits"),
        ("Ein Fuchs läuft über den See, 4s", "Ein Fuchs läuft über den See"),
        ("狐狸跑过结冰的湖面，3秒", "狐狸跑过结冰的湖面"),
    ];
    assert_eq!(pairs.map(|(sentence, _)| without_duration(sentence, Rate::FILM)), pairs.map(|(_, prompt)| prompt));
}

#[test]
fn a_move_in_a_phrase_of_its_own_outranks_words_of_the_action() {
    let moves = [
        ("A cook lifts a frying pan left of the stove", None),
        ("A cook lifts a frying pan left of the stove, slow push in", Some(Move::PushIn)),
        ("The doors pull back and the crowd pushes in, static", Some(Move::Static)),
        ("A car zooms in through the gate, pan right", Some(Move::PanRight)),
    ];
    for (sentence, wanted) in moves {
        let camera = read(sentence, Rate::FILM).parts.camera.unwrap_or_default();
        assert_eq!(read_camera(&camera).camera_move, wanted, "{sentence}");
    }
}

#[test]
fn quoted_speech_is_the_line_and_lettering_is_not() {
    let lines = [
        (r#"Mara says "We are early." and sits, 3s"#, Some("Mara: We are early.")),
        (r#""Wait," Mara whispers, close-up"#, Some("Mara: Wait.")),
        ("Mara: “Who is there?” Pip: “Me.”", Some("Mara: Who is there?\nPip: Me.")),
        (r#"Mara turns and says "Now.""#, Some("Mara: Now.")),
        (r#"Tom hands the phone to Mara, who says "Hello.""#, Some("Mara: Hello.")),
        (r#"Tom looks at Mara and she says "Go.""#, Some("Mara: Go.")),
        (r#"A ridge at dawn. VO: "It began here.""#, Some("It began here.")),
        ("Anna sagt: „Wir sind früh.“", Some("Anna: Wir sind früh.")),
        (r#"A sign says "Closed""#, None),
        (r#"A door with the words "Keep out!" on it"#, None),
        (r#"A 12" record spins on a 7" plate"#, None),
        ("The fox's den and the owls' tree", None),
    ];
    for (sentence, line) in lines {
        assert_eq!(spoken_line(sentence).as_deref(), line, "{sentence}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), cases: 2000, ..ProptestConfig::default() })]

    #[test]
    fn a_prompt_is_some_of_its_sentence_in_order(
        sentence in "(Mara |says |pan left|4s|0:01-0:03|3秒|[ ,.:;()\"“”'é狐，。]){0,14}"
    ) {
        let mut written = sentence.chars();
        prop_assert!(without_duration(&sentence, Rate::FILM).chars().all(|kept| written.any(|own| own == kept)));
        prop_assert!(spoken_line(&sentence).is_none_or(|line| !line.is_empty()));
    }
}
