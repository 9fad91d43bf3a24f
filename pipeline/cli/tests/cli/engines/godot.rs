//! The Godot project: in a real Godot, in other parsers, and exported again.

use super::*;

const PIECES: &str = "Pip: Eleven pieces. I counted twice.";

fn three_shots() -> Fixture {
    let fixture = Fixture::with_shots(&["A door, 1s", "A hall, static, 2s", "A yard, static, 1s"]);
    fixture.ok(&["shots", "set", "010", "choices=Go in -> 020; Go round -> 030"]);
    fixture.ok(&["shots", "set", "020", "ending=Inside"]);
    fixture.pick_file("010", &fixture.clip("door.mp4", 1.0));
    fixture.pick_file("020", &fixture.ffmpeg("-f lavfi -i color=0x505050:s=160x90 -frames:v 1", "hall.png"));
    fixture.pick_file("030", &fixture.still("yard.png", 2));
    fixture
}

/// Opens the export in Godot's editor, then runs one of the tests' scripts in it.
fn report_of(fixture: &Fixture, godot: &OsString, script: &str, arguments: &[&str]) -> Value {
    let run = |arguments: &[&str]| {
        let mut command = fixture.program(godot);
        command.env_remove("XDG_CONFIG_HOME").env_remove("XDG_DATA_HOME");
        let printed = printed_by(command.args(["--headless", "--path", "godot"]).args(arguments));
        assert!(!printed.contains("ERROR") && !printed.contains("WARNING"), "{printed}");
        printed
    };
    run(&["--import"]);
    // Game time passes by the frame, however slow the machine is.
    let script = format!("{HERE}/{script}");
    let printed = run(&[&["--fixed-fps", "48", "--quit-after", "9000", "--script", &script, "--"], arguments].concat());
    let report = printed.lines().find_map(|line| line.strip_prefix("REPORT ")).unwrap_or_else(|| panic!("{printed}"));
    serde_json::from_str(report).unwrap()
}

#[test]
fn a_real_godot_waits_over_an_idle_loop_and_takes_the_story_up_again_in_french() {
    let Some(godot) = std::env::var_os("SHOTLOCK_TEST_GODOT") else {
        return skipped("the choices in Godot", "SHOTLOCK_TEST_GODOT is not set");
    };
    let fixture = Fixture::market();
    let is_heard = fixture.use_the_tests_models("the voices in Godot");
    is_heard.then(|| fixture.ok(&["cast", "add", "Ada", "--voice", "ljspeech"]));
    deliver_in_french(&fixture, "godot");
    assert_eq!(
        report_of(&fixture, &godot, "market.gd", &[]),
        json!({
            "said": [["Ada: Morning.", is_heard], ["Ada: Nice coat.", is_heard]],
            "screens": [["What now?", "(Buy the boat)", "1   Work"], ["What now?", "1   Buy the boat", "2   Work"]],
            "status": "",
        })
    );
    let report = report_of(&fixture, &godot, "market.gd", &["fr"]);
    let said = Vec::from_iter(items(&report["said"]).iter().map(|it| it[0].clone()));
    assert_eq!(said[..3], ["Ada: Joli manteau.", "Ada: Back so soon?", "Ada (aside): You look <b>rich</b>."]);
    assert_eq!(report["screens"][0], json!(["Alors ; quoi ?", "1   Buy the boat", "2   Travailler"]));
    assert_eq!(
        json!([report["ending"], report["resumes"], report["barks"]]),
        json!(["Ashore", false, ["Mind the step.", ""]])
    );
}

#[test]
fn a_real_godot_plays_each_ending_over_a_running_game() {
    let Some(godot) = std::env::var_os("SHOTLOCK_TEST_GODOT") else {
        return skipped("the cutscene in Godot", "SHOTLOCK_TEST_GODOT is not set");
    };
    let (fixture, title) = (sample("branching"), "The \"Broken\" \\ Lantern; [é]");
    fixture.ok(&["project", "set", &format!("title={title}")]);
    pick_all(&fixture);
    deliver(&fixture, "godot");
    let report = report_of(&fixture, &godot, "play.gd", &["21", "11", "1212"]);

    assert_eq!(report["title"], title);
    for (seen, seconds, caption, game_moved) in
        [(&report["first"], 4.0, "One night, the last light went out.", true), (&report["paused"], 3.0, PIECES, false)]
    {
        assert_eq!(json!([seen["width"], seen["caption"], seen["game_moved"]]), json!([160, caption, game_moved]));
        assert!((number(&seen["seconds"]) - seconds).abs() < 0.15, "{seen}");
    }
    let (warning, paths) =
        ("Owl: The bridge is quick, little light. It is also old.", "Take the rope bridge | Go round by the lake");
    let bridge = "Take the rope bridge -> 030, 030, lantern = broken, 050 lantern=broken";
    let (two, three) = ("Climb on | Turn for home", "Climb on | Go back for the spare | Turn for home");
    let (broken, home) = (
        format!("010, 020, {warning}, {paths}, {bridge}, {PIECES}, {three}"),
        format!("{two}, Turn for home -> 100, 100 lantern=broken, ends: Home again"),
    );
    let ways = [
        format!(
            "010, 020, {warning}, {paths}, Go round by the lake -> 040, 040, 050 lantern=lit, Pip: One flame, two boots, a \
             thousand steps., {two}, Climb on -> 060, 060 lantern=lit, 070, 080, Owl: And not a scratch on the glass., \
             ends: The light returns"
        ),
        format!(
            "{broken}, Climb on -> 060, 060 lantern=broken, 090, Owl: There was a spare, you know., ends: A dark watch"
        ),
        format!(
            "lantern = lit, {broken}, lantern = lit, spares = 0, Go back for the spare -> 020, 020, Owl: You again. I heard \
             the glass go., Pip: It was the plank's fault., {paths}, {bridge}, Pip: I have stopped counting the pieces., {home}"
        ),
    ];
    assert_eq!(report["ways"], json!(ways));
    assert_eq!(
        report["from_the_game"],
        format!("lantern = lit, spares = 1, lantern = broken, spares = 0, 050 lantern=broken, {PIECES}, {home}")
    );
    assert_eq!([&report["is_left_paused"], &report["is_left_visible"]], [false, false]);
    // What the editor wrote on opening it is not taken for an edit.
    let again = deliver(&fixture, "godot");
    assert_eq!((&again["files"][0], &again["warnings"]), (&json!(0), &json!([])));
}

#[test]
fn other_parsers_read_its_scenes_and_scripts() {
    let Some(python) = python_for("Godot's files in other parsers") else { return };
    let fixture = three_shots();
    deliver(&fixture, "godot");
    let nodes = printed_by(fixture.program(python).args([&format!("{HERE}/scenes.py"), "godot"]));
    assert_eq!(
        serde_json::from_str::<Value>(&nodes).unwrap_or_else(|_| panic!("{nodes}")),
        json!({
            "cutscene.tscn": "Cutscene Screen Frame Picture Words Caption Question Timer Choices",
            "demo.tscn": "Demo Runner Status Cutscene Screen",
        })
    );
}

#[test]
fn exporting_again_changes_only_what_changed_and_keeps_edits() {
    let fixture = three_shots();
    // Each file that changes, with how many of its lines are new where it is text. Then the warnings.
    let again = || {
        let before = contents(&fixture.path("godot"));
        let (report, after) = (deliver(&fixture, "godot"), contents(&fixture.path("godot")));
        let change = |name: &String| match [&before, &after].map(|all| all.get(name).map(|it| str::from_utf8(it))) {
            [Some(Ok(old)), Some(Ok(new))] => {
                json!(new.lines().filter(|&line| !old.lines().any(|it| it == line)).count())
            }
            [_, Some(_)] => json!("written"),
            [_, None] => json!("removed"),
        };
        let changed = before.keys().chain(after.keys()).filter(|&name| before.get(name) != after.get(name));
        let of_files = items(&report["warnings"]).into_iter().filter(|warning| !text(warning).starts_with("Shot "));
        (changed.map(|name| (name.clone(), change(name))).collect::<Value>(), of_files.collect::<Value>().to_string())
    };
    let (record, story, words) = (".shotlock-godot.jsonl", "cutscene/story.json", "languages/words.csv");
    let [hall, yard] = ["cutscene/shots/shot-020.ogv", "cutscene/shots/shot-030.ogv"];
    fixture.write("godot/project.godot", "my own game");
    let (_, warnings) = again();
    assert!(warnings.contains("kept as they are: project.godot."), "{warnings}");
    let video = Film(fixture.path("godot").join(hall));
    assert_eq!(
        (&video.video()["codec_name"], video.times().last()),
        (&json!("theora"), Some(&47)),
        "a still keeps its length"
    );
    assert_eq!(again(), (json!({}), "[]".into()));

    fixture.pick_file("020", &fixture.still("other.png", 3));
    assert_eq!(again(), (json!({ record: 1, hall: "written" }), "[]".into()));
    fixture.ok(&["shots", "set", "020", "ending=Indoors"]);
    assert_eq!(again(), (json!({ record: 2, story: 1, words: 1 }), "[]".into()));

    let edited = [hall, story, "cutscene/cutscene.gd"].map(|name| fixture.write(&format!("godot/{name}"), "mine"));
    fixture.pick_file("020", &fixture.still("third.png", 4));
    fixture.ok(&["shots", "set", "010", "choices=Go in -> 020"]);
    fixture.ok(&["shots", "remove", "030"]);
    let (changed, warnings) = again();
    assert_eq!(changed, json!({ record: 1, words: 0, yard: "removed" }));
    assert!(warnings.contains(hall) && warnings.contains(story), "{warnings}");
    assert!(
        edited.iter().all(|name| fixture.read(name) == b"mine")
            && fixture.read("godot/project.godot") == b"my own game"
    );
    fs::remove_file(fixture.path(&edited[0])).unwrap();
    assert_eq!(again().0, json!({ record: 1, hall: "written" }));
}

#[test]
fn a_choice_of_a_shot_that_is_not_exported_is_left_out_with_a_warning() {
    let fixture = three_shots();
    fixture.ok(&["cast", "add", "Key", "--kind", "prop"]);
    fixture.ok(&["story", "variable", "Key", "key: no | yes"]);
    fixture.ok(&["shots", "set", "010", "choices=Go in -> 020 if key = yes; Go round -> 030"]);
    let warnings = deliver(&fixture, "godot")["warnings"].to_string();
    assert!(warnings.contains("no way leads to them") && warnings.contains("020"), "{warnings}");
    let story: Value = serde_json::from_slice(&fixture.read("godot/cutscene/story.json")).unwrap();
    assert_eq!(Vec::from_iter(items(&story["shots"][0]["choices"]).iter().map(|it| text(&it["to"]))), ["030"]);
}
