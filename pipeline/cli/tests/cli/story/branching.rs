//! Choices, variants, and films of one way through.

use serde_json::{Value, json};

use super::{NONE, messages, slots};
use crate::{
    film::{Film, Picture},
    fixture::{Fixture, column, items, text},
};

/// 010 asks, 020 breaks the lantern, 030 goes round, and 040 shows it either way and may lead back.
fn forked() -> Fixture {
    let fixture = Fixture::with_a_lantern(&[
        "A path divides, 6f",
        "A plank gives way, 7f",
        "A lake lies still, 8f",
        "The lantern is lifted, 9f",
        "A beacon blazes, 10f",
        "Night falls, 11f",
    ]);
    fixture.typed(
        "shots set 010 'choices=Cross, quickly -> 020; Go round -> 030'
         shots set 020 changes=lantern=broken 'choices=-> 040'
         shots set 040 'choices=Light it -> 050 if lantern = lit; Go back -> 010 then lantern = lit; Rest -> 060'
         shots set 050 ending=Light
         shots set 060 ending=Dark
         lock",
    );
    fixture
}

/// Picks a grey for each variant of [`forked`], 20 levels of luma apart from 60 up.
fn pick_greys(fixture: &Fixture) {
    let all = ["010", "020", "030", "040 --variant lantern=broken", "040 --variant lantern=lit", "050", "060"];
    for (slot, luma) in all.into_iter().zip((60..).step_by(20)) {
        let grey = format!("-f lavfi -i color=s=160x90,format=gray,geq=({luma}-16)*255/219 -frames:v 1");
        let take = fixture.typed(&format!("takes add {slot} {}", fixture.ffmpeg(&grey, "grey.png")));
        fixture.ok(&["pick", text(&take["takes"][0]["id"])]);
    }
}

#[test]
fn the_sample_has_three_endings_and_a_lantern_that_stays_broken() {
    let fixture = Fixture::bare().creating(&["--sample", "branching", "--size", "160x90"], &[]);
    let story = fixture.typed("story show");
    assert_eq!(story["endings"], json!(["The light returns", "A dark watch", "Home again"]));
    assert_eq!(json!([story["troubles"], story["variants"], fixture.jobs().len()]), json!([[], 13, 39]));
    let after_the_bridge = items(&fixture.typed("story path 'A dark watch'")["shots"]).split_off(3);
    assert_eq!(json!(after_the_bridge), json!([["050", "lantern=broken"], ["060", "lantern=broken"], ["090", ""]]));

    // The same seed draws the same move, so the pictures differ by the state alone.
    let first_picture = |variant: &str| {
        let fixture = Fixture::bare().creating(&["--sample", "branching", "--size", "160x90"], &[]);
        let take = &fixture.typed(&format!("generate --shots 050 --takes 1 --variant lantern={variant}"))["takes"][0];
        Film(text(&take["path"]).into()).pictures_at(&[0]).remove(0)
    };
    let [lit, broken] = ["lit", "broken"].map(first_picture);
    let darker =
        |a: &Picture, b: &Picture| a.luma().iter().zip(b.luma()).filter(|(a, b)| a.saturating_sub(**b) > 50).count();
    let (put_out, lit_up) = (darker(&lit, &broken), darker(&broken, &lit));
    assert!((60..3000).contains(&put_out) && lit_up < put_out / 4, "{put_out} pixels went dark, and {lit_up} bright");
}

#[test]
fn each_variant_is_priced_before_it_is_made() {
    let fixture = forked();
    fixture.typed("generators add paid --kind command --run false dollars_a_take=0.25");
    let plan = fixture.typed("generate --with paid --takes 2 --dry-run");
    assert_eq!((&plan["dollars"], items(&plan["jobs"]).len()), (&json!(3.5), 14));
    let mut seeds: Vec<_> = items(&plan["jobs"]).iter().map(|job| job["recipe"]["seed"].as_u64()).collect();
    seeds.sort();
    seeds.dedup();
    assert_eq!(seeds.len(), 14);
    fixture.tried("generate --with paid --takes 2").refused(1, "price-not-accepted", "14 takes would cost $3.50");

    assert_eq!(slots(&fixture.jobs_of("generate --shots 040")), ["040 lantern=broken", "040 lantern=lit"]);
    assert_eq!(slots(&fixture.jobs_of("generate --shots 040 --variant 'Lantern != lit'")), ["040 lantern=broken"]);
    assert_eq!(slots(&fixture.jobs_of("generate --variant lantern=broken")), ["040 lantern=broken", "060"]);
    fixture.tried("generate --shots 040 --variant wet").refused(2, "not-found", "lantern=broken; lantern=lit");
    fixture.tried("generate --shots 050 --variant lantern=broken").refused(2, "not-found", "has no variants");
    assert!(fixture.jobs().is_empty());
}

#[test]
fn a_story_past_the_cap_is_refused_with_the_count_and_can_be_mended() {
    let fixture = Fixture::locked(&["A fork, 0.5s", "Another, 0.5s", "The owl waits, 0.5s"]);
    fixture.typed("cast add Owl");
    for (shot, next, name) in [("010", "020", "hat"), ("020", "030", "coat")] {
        fixture.typed(&format!("story variable Owl '{name}: 1..6'"));
        (1..=6).for_each(|value| drop(fixture.typed(&format!("story value {name} {value} --describe {name}{value}"))));
        let choices = String::from_iter((1..=6).map(|value| format!("Take {value} -> {next} then {name} = {value};")));
        let run = fixture.tried(&format!("shots set {shot} 'choices={choices}'"));
        if name == "coat" {
            run.refused(2, "bad-input", "Shot 030 would have 36 variants, and the limit is 32");
        }
    }
    assert_eq!(fixture.typed("story show")["variants"], 8);
}

#[test]
fn each_variant_is_reviewed_flagged_and_run_again_by_itself() {
    let fixture = forked();
    let standing = || fixture.shots()[3]["standing"].clone();
    fixture.typed("generate --shots 040 --variant lantern=lit --takes 2");
    assert_eq!(standing(), "no-takes");
    assert_eq!(slots(&fixture.jobs_of("generate --shots 040 --stale")), ["040 lantern=broken"]);

    let black = fixture.ffmpeg("-f lavfi -i color=black:s=160x90:r=24:d=1 -pix_fmt yuv420p", "black.mp4");
    let added = fixture.typed(&format!("takes add 040 {black}"));
    assert!(added["warnings"].to_string().contains("went to its first, lantern=broken"), "{added}");
    fixture.typed("generate --shots 040 --variant lantern=broken --takes 1\npick t1");
    assert_eq!(standing(), "to-review");
    let ranked = items(&fixture.typed("rank 040")["takes"]);
    assert_eq!((column(&ranked[..2], "take"), column(&ranked, "rank")), (json!(["t4", "t3"]), json!([1, 2, 1, 2])));
    fixture.typed("reject t2");
    assert_eq!(column(&items(&fixture.typed("suggest --accept")["picks"]), "take"), json!(["t4", "t1"]));
    assert_eq!(fixture.slots_where(|take| take["verdict"] == "picked"), ["040 lantern=broken", "040 lantern=lit"]);
    assert_eq!(standing(), "picked");

    fixture.typed("flag 040 --take t1 --note Brighter");
    assert_eq!(standing(), "flagged");
    let again = items(&fixture.typed("rerun --flagged --takes 1")["takes"]);
    assert_eq!((slots(&again), &again[0]["parent"]), (vec!["040 lantern=lit".into()], &json!("t1")));
    assert!(text(&again[0]["recipe"]["prompt"]).contains("Brighter"));
    fixture.typed("pick t5");
    assert_eq!(column(&items(&fixture.shots()[3]["variants"]), "pick"), json!(["t4", "t5"]));
    assert_eq!(standing(), "picked");

    // A flag on the whole shot stands until each variant has been run again.
    fixture.typed("flag 040 --note Slower");
    assert_eq!(column(&fixture.jobs_of("rerun --flagged"), "parent"), json!(["t4", "t5"]));
    fixture.typed("rerun --flagged --variant lantern=lit --takes 1");
    assert_eq!(standing(), "flagged");
    fixture.typed("unflag 040\nstory value lantern broken --describe 'in pieces'\nlock");
    assert_eq!((fixture.stale_slots(), standing()), (vec!["040 lantern=broken".into()], json!("stale")));
}

#[test]
fn a_path_is_exported_by_numbers_words_or_its_ending_and_may_loop() {
    let fixture = forked();
    pick_greys(&fixture);
    // Each stretch as its luma and its length.
    let shown = |path: &str| {
        let film = fixture.export("film.mp4", &["--path", path]);
        let lumas: Vec<_> = film.pictures().iter().map(|it| (it.mean_luma() / 20.0).round() as usize * 20).collect();
        Vec::from_iter(lumas.chunk_by(|a, b| a == b).map(|run| (run[0], run.len())))
    };
    let (fork, bridge, lake, broken, lit, light, dark) =
        ((60, 6), (80, 7), (100, 8), (120, 9), (140, 9), (160, 10), (180, 11));
    assert_eq!(shown("1,2"), [fork, bridge, broken, dark], "the choice that is closed has no number");
    assert_eq!(shown("light"), [fork, lake, lit, light]);
    assert_eq!(shown("cross, quickly, Go back, 030, Dark"), [fork, bridge, broken, fork, lake, lit, dark]);
    for (path, said) in
        [("3", "offers 1 \"Cross, quickly\", 2 \"Go round\""), ("1,Light it", "shot 040 offers 1 \"Go back\"")]
    {
        fixture.run(&["export", "-o", "no.mp4", "--path", path]).refused(2, "bad-input", said);
    }
    assert!(fixture.typed("export -o all.mp4")["warnings"].to_string().contains("Name a path"));

    fixture.typed("unpick t4\nexport -o film.mp4 --path Light");
    fixture.tried("export -o no.mp4 --path 1,2").refused(1, "no-pick", "040");
    assert!(!fixture.path("no.mp4").exists());
}

#[test]
fn dead_ends_contradictions_and_unreachable_shots_are_findings_and_errors_stop_an_export() {
    let fixture = forked();
    pick_greys(&fixture);
    let found = || fixture.continuity(&["state", "dead-end", "unreachable"]);
    assert_eq!(messages(&found()), NONE);
    let cases = [
        (
            "shots set 060 requires=lantern=lit",
            json!([["060", "state", "error"]]),
            "requires lantern = lit, but lantern is broken by way of 010, 020, 040",
        ),
        (
            "shots set 040 'choices=Light it -> 050 if lantern = lit'",
            json!([["040", "dead-end", "error"], ["060", "unreachable", "warning"]]),
            "no choice is open while lantern is broken",
        ),
        (
            "shots set 020 'choices=Again -> 020'",
            json!([["020", "dead-end", "error"]]),
            "a loop that reaches no ending",
        ),
    ];
    for (edit, wanted, said) in cases {
        fixture.typed(edit);
        let found = found();
        assert_eq!(Value::from_iter(found.iter().map(|it| json!([it["shot"], it["code"], it["severity"]]))), wanted);
        fixture.tried("export --preset web -o web").refused(1, "open-error", said);
        assert_eq!(items(&fixture.typed("story show")["troubles"]).len(), found.len());
        fixture.typed("undo");
    }

    fixture.typed("shots set 060 requires=lantern=lit");
    fixture.tried("export -o film.mp4 --path 1,Dark").refused(1, "open-error", "requires lantern = lit");
    fixture.typed("export -o film.mp4 --path Light");
    let finding = found().remove(0);
    assert_eq!(fixture.shots()[5]["standing"], "failing-qc");
    fixture.typed(&format!("waive {} --reason Meant\nexport -o film.mp4 --path 1,Dark", text(&finding["id"])));

    fixture.typed("shots remove 030");
    assert!(messages(&found())[0].starts_with("Shot 010 has a rule that is left out: there is no shot \"030\""));
}

#[test]
fn continuity_is_checked_across_each_edge_and_not_down_the_list() {
    let fixture = Fixture::with_shots(&["A fox runs, 2s"; 4]);
    let inputs = format!("-loop 1 -r 24 -i {} -i {}", fixture.still("ground.png", 7), fixture.still("fox.png", 8));
    let graph = "[0]scale=320:180[a];[1]scale=320:180,crop=80:80[b];[a][b]overlay=40+2*n:50";
    let right = fixture.ffmpeg(&format!("{inputs} -filter_complex {graph} -t 2 -pix_fmt yuv420p"), "right.mp4");
    let left = fixture.ffmpeg("-i right.mp4 -vf hflip", "left.mp4");
    for (shot, file) in [("010", &right), ("020", &right), ("030", &left), ("040", &left)] {
        fixture.pick_file(shot, file);
    }
    let flips = || {
        let found = fixture.continuity(&["direction"]);
        let earlier = |it: &Value| text(&it["message"]).split("but shot ").nth(1).unwrap()[..3].to_owned();
        Vec::from_iter(found.iter().map(|it| format!("{}>{}", earlier(it), text(&it["shot"]))))
    };
    assert_eq!(flips(), ["020>030"]);
    fixture.typed("shots set 010 'choices=Stay -> 020; Go -> 030; Leap -> 040'\nshots set 020 ending=Home");
    assert_eq!(flips(), ["010>030", "010>040"]);
    fixture.typed("shots set 020 ending= 'choices=-> 040'\nshots set 040 'choices=Again -> 020; On -> 030'\nshots set 030 ending=Away");
    assert_eq!(flips(), ["040>020", "010>030", "010>040", "020>040"]);
    fixture.typed("shots set 010 choices=\nshots set 020 choices=\nshots set 030 ending=\nshots set 040 'choices=Again -> 010; On -> 030'");
    assert_eq!(flips(), ["040>010", "020>030"], "a loop's way back is a cut too");
    fixture.typed("shots set 010 'choices=Stay -> 020; Go -> 030; Leap -> 040'\nshots set 030 ending=Away");

    // 040 now follows 010 alone, so it should run as that does, and not as the shot above it.
    fixture.typed("shots set 040 choices=\nshots set 020 choices= ending=Home\ntakes add 040 right.mp4");
    assert_eq!(column(&items(&fixture.typed("suggest")["picks"]), "take"), json!(["t1", "t2", "t3", "t5"]));
}

#[test]
fn a_rerun_until_it_passes_answers_for_every_variant() {
    if !crate::fixture::has_a_shell("a_rerun_of_every_variant") {
        return;
    }
    let fixture = forked();
    fixture.ffmpeg("-f lavfi -i color=black:s=160x90:r=24:d=1 -pix_fmt yuv420p", "black.mp4");
    fixture.write("run.sh", r#"grep -q "in shards" "$1" && exit 7; cp black.mp4 "$2""#);
    fixture.typed("generators add g --kind command --run 'sh run.sh'\nflag 040");
    let mended = fixture.tried("rerun --flagged --until-pass --with g --takes 1 --max-rounds 2").json;
    let shots = items(&mended["shots"]);
    assert_eq!(json!([column(&shots, "take"), column(&shots, "passes")]), json!([["t2", null], [false, false]]));
    assert_eq!(column(&fixture.jobs(), "shot"), json!(["040", "040", "040", "040"]));
    assert_eq!(fixture.shots()[3]["standing"], "flagged");
}

#[test]
fn a_rerun_until_it_passes_does_not_make_again_a_variant_that_has_passed() {
    if !crate::fixture::has_a_shell("a_rerun_beside_a_variant_that_has_passed") {
        return;
    }
    let fixture = forked();
    let good = &fixture.typed("generate --shots 040 --variant lantern=lit --takes 1")["takes"][0];
    fixture.write("good.mp4", std::fs::read(text(&good["path"])).unwrap());
    fixture.write("run.sh", r#"grep -q "in shards" "$1" && exit 7; cp good.mp4 "$2""#);
    fixture.typed("generators add g --kind command --run 'sh run.sh'\nflag 040");
    let mended = fixture.tried("rerun --flagged --until-pass --with g --takes 1 --max-rounds 3").json;
    assert_eq!(
        (column(&items(&mended["shots"]), "passes"), &mended["rounds"]),
        (json!([true, false]), &json!(3)),
        "{mended}"
    );
    assert_eq!((slots(&fixture.takes()), fixture.jobs().len()), (vec!["040 lantern=lit".into(); 2], 5));
}

#[test]
fn a_story_is_not_held_to_the_shape_of_a_trailer() {
    let fixture = Fixture::with_shots(&["A fox waits, 6s", "An owl waits, 6s"]);
    let clip = fixture.clip("wood.mp4", 6.0);
    ["010", "020"].into_iter().for_each(|shot| _ = fixture.pick_file(shot, &clip));
    let notes = || items(&fixture.tried("qc").json["findings"]).iter().filter(|it| it["code"] == "story").count();
    assert!(notes() > 0);
    fixture.typed("shots set 010 'choices=Go on -> 020; Wait -> 010'");
    assert_eq!(notes(), 0);
    fixture.typed("cut set follow=no");
    assert!(notes() > 0, "a cut with its own shots is a film");
}

#[test]
fn a_story_goes_through_a_spreadsheet_and_its_troubles_are_told() {
    let fixture = forked();
    let before = fixture.typed("shots export story.csv\nstory show");
    fixture.typed("shots set 010 choices=\nshots set 020 changes=\nshots set 050 ending=");
    assert_eq!(fixture.typed("shots import story.csv")["warnings"], json!([]));
    assert_eq!(fixture.typed("story show"), before);

    fixture.write("slip.csv", "id,changes\n030,torch = lit\n");
    let warnings = fixture.typed("shots import slip.csv")["warnings"].to_string();
    assert!(warnings.contains("Shot 030 has a rule that is left out") && warnings.contains("torch"), "{warnings}");
}

#[test]
fn a_fault_that_the_cut_trims_away_stops_no_path_in_any_variant() {
    let fixture = Fixture::with_a_lantern(&["A road forks, 1s", "The lantern hangs, 2s"]);
    fixture.typed("shots set 010 'choices=Go -> 020; Fall -> 020 then lantern = broken'");
    fixture.pick_file("010", &fixture.clip("road.mp4", 1.0));
    fixture.clip("lamp.mp4", 2.0);
    fixture.ffmpeg("-i lamp.mp4 -vf drawbox=c=black:t=fill:enable='between(n,4,6)' -pix_fmt yuv420p", "gap.mp4");
    fixture.typed("takes add 020 gap.mp4 --variant lantern=broken\npick t2");
    fixture.tried("export --preset master --path Fall -o fall.mp4").refused(1, "open-error", "black");
    fixture.typed("cut set 020 in=12f");
    fixture.typed("export --preset master --path Fall -o fall.mp4");
}
