//! The state at each shot: what it gives the recipes, what it makes stale, and how it is kept.

use std::fs;

use serde_json::{Value, json};

use super::{NONE, slot, slots};
use crate::{
    film::{Film, assert_colour},
    fixture::{Fixture, column, items, names_in, text},
};

const WALK: [&str; 5] = [
    "The lantern hangs, 0.5s",
    "The lantern falls, 0.5s",
    "An owl watches, 0.5s",
    "The lantern lies still, 0.5s",
    "The lantern is carried off, 0.5s",
];

/// Whether a recipe's still is this file.
fn is_file(fixture: &Fixture, still: &Value, name: &str) -> bool {
    fixture.read(&format!("project/media/{}", text(&still["image"]))) == fixture.read(name)
}

#[test]
fn the_state_reaches_every_later_recipe() {
    let fixture = Fixture::with_a_lantern(&WALK);
    for (name, seed) in [("whole.png", 21), ("dark.png", 22)] {
        fixture.still(name, seed);
    }
    fixture.typed(
        "cast add Owl
         story variable Owl 'health: 0..3 = 3'
         story variable Owl 'time: day | night' --everywhere
         story value time night --describe 'under stars'
         shots set 020 'changes=lantern = broken, health - 1'
         shots set 040 'changes=time = night, health - 5'
         shots set 010 plate=whole.png
         shots set 050 plate=whole.png
         story plate 010 lantern=broken dark.png
         story plate 050 lantern=broken dark.png",
    );
    let recipes = items(&column(&fixture.made_and_picked(""), "recipe"));
    let states =
        [("lit", 3, "day"), ("lit", 3, "day"), ("broken", 2, "day"), ("broken", 2, "day"), ("broken", 0, "night")];
    let said: [&[&str]; 5] = [
        &["Lantern now: glowing amber"],
        &["Lantern now: at first glowing amber; by the end in shards"],
        &[],
        &["Lantern now: in shards", "time: by the end under stars"],
        &["Lantern now: in shards", "time: under stars"],
    ];
    assert_eq!(recipes.len(), 5);
    for ((recipe, (lantern, health, time)), said) in recipes.iter().zip(states).zip(said) {
        assert_eq!(recipe["state"], json!({ "lantern": lantern, "health": health.to_string(), "time": time }));
        let sentences = text(&recipe["prompt"]).split(". ");
        assert_eq!(Vec::from_iter(sentences.filter(|it| it.contains(':'))), said);
        assert_eq!(recipe["seen"].as_array().map_or(0, Vec::len), said.len());
    }
    assert_eq!(recipes[1]["seen"][0]["becomes"]["name"], "broken");
    for (at, start) in [(0, "whole.png"), (1, "lit.png"), (3, "shards.png"), (4, "dark.png")] {
        assert!(is_file(&fixture, &recipes[at]["start"], start), "{start}");
    }
    assert!(is_file(&fixture, &recipes[4]["cast"][0]["stills"][0], "shards.png"));
    assert_eq!(fixture.typed("shots prompt 050")["recipe"]["prompt"], recipes[4]["prompt"]);
    assert_eq!(fixture.shots()[2]["state"], json!({ "lantern": ["broken"], "health": ["2"], "time": ["day"] }));
}

#[test]
fn an_early_change_stales_just_the_later_takes_that_show_it() {
    let fixture = Fixture::with_a_lantern(&WALK);
    fixture.made_and_picked("");
    fixture.typed(
        "story variable Lantern 'oil: 0..3 = 3'
         shots set 010 'changes=oil - 1' 'requires=lantern = lit'
         lock",
    );
    assert_eq!(fixture.stale_slots(), NONE, "nothing of it can be seen");

    fixture.typed("shots set 020 changes=lantern=broken");
    assert_eq!(fixture.stale_slots(), NONE, "it counts from the next lock");
    fixture.typed("lock");
    assert_eq!(fixture.stale_slots(), ["020", "040", "050"]);
    assert_eq!(column(&fixture.shots(), "standing"), json!(["picked", "stale", "picked", "stale", "stale"]));
    assert_eq!(column(&fixture.shots(), "pick"), json!(["t1", "t2", "t3", "t4", "t5"]));
    assert_eq!(slots(&fixture.made_and_picked("--stale")), ["020", "040", "050"], "a linear story has no variants");

    let stale_picks = || fixture.slots_where(|take| take["stale"] == true && take["verdict"] == "picked");
    fixture.typed("shots move 040 --after 010\nlock");
    assert_eq!(stale_picks(), ["040"]);
    assert_eq!(slots(&fixture.jobs_of("generate --stale")), NONE, "its first take fits again");
    fixture.typed("undo\nundo");
    assert_eq!(stale_picks(), NONE);
    fixture.typed("story value lantern lit --describe 'burning white'\nlock");
    assert_eq!(stale_picks(), ["010", "020"]);
}

#[test]
fn a_branch_that_comes_and_goes_loses_no_pick() {
    let fixture = Fixture::with_a_lantern(&WALK[..4]);
    fixture.typed("shots set 020 changes=lantern=broken");
    fixture.made_and_picked("");
    let picks = || {
        let last = fixture.shots().pop().unwrap();
        let own = last["variants"].as_array().into_iter().flatten().map(|it| json!([it["name"], it["pick"]]));
        json!([last["pick"], Value::from_iter(own)])
    };
    fixture.typed("shots set 010 'choices=Drop it -> 020; Hold on -> 030'\nlock");
    assert_eq!(picks(), json!([null, [["lantern=lit", null], ["lantern=broken", "t4"]]]));
    assert_eq!(fixture.stale_slots(), NONE);
    assert_eq!(slots(&fixture.made_and_picked("--stale")), ["040 lantern=lit"]);
    let both = json!(["t5", [["lantern=lit", "t5"], ["lantern=broken", "t4"]]]);
    assert_eq!(picks(), both);

    for (edit, left) in [("shots set 010 choices=", "t4"), ("shots set 020 changes=", "t5"), ("shots remove 020", "t5")]
    {
        fixture.typed(edit);
        assert_eq!(picks(), json!([left, []]), "{edit}");
        fixture.typed("verify\nundo");
        assert_eq!(picks(), both, "{edit}");
    }
    fixture.typed("story remove lantern\nstory variable Lantern 'lantern: lit | broken'");
    fixture
        .typed("story value lantern lit --describe 'glowing amber'\nstory value lantern broken --describe 'in shards'");
    assert_eq!(picks(), both);

    // The pick that gave way can be chosen over the one that stayed.
    fixture.typed("shots set 010 choices=\npick t5");
    assert_eq!(picks(), json!(["t5", []]));
    fixture.typed("undo\nundo");
    assert_eq!(picks(), both);
}

#[test]
fn a_new_pick_in_one_variant_leaves_the_others_alone() {
    let fixture = Fixture::with_a_lantern(&["A fork, 0.5s", "The lantern waits, 0.5s"]);
    fixture.typed(
        "story variable Lantern 'lantern: lit | broken | lost'
         story value lantern lost --describe gone
         shots set 010 'choices=A -> 020; B -> 020 then lantern = broken; C -> 020 then lantern = lost'",
    );
    fixture.made_and_picked("--shots 020");
    fixture.typed("shots set 010 'choices=A -> 020; B -> 020 then lantern = broken'");
    fixture.made_and_picked("--shots 020 --variant lantern=broken");
    fixture.typed("shots set 010 'choices=A -> 020; B -> 020 then lantern = broken; C -> 020 then lantern = lost'");
    assert_eq!(column(&items(&fixture.shots()[1]["variants"]), "pick"), json!(["t1", "t4", "t3"]));
}

#[test]
fn a_return_to_a_place_is_made_from_the_frames_last_picked_there() {
    if !crate::fixture::has_a_shell("a_return_to_a_place") {
        return;
    }
    let fixture =
        Fixture::locked(&["Rain falls, at the Mill, 0.5s", "An owl watches, 0.5s", "Snow falls, at the Mill, 0.5s"]);
    fixture.typed("cast add Mill --kind place\nlock");
    let unpicked = fixture.typed("generate --shots 030 --dry-run");
    assert!(unpicked["warnings"].to_string().contains("no earlier frame of Mill"), "{}", unpicked["warnings"]);

    // Red, green for the shot's last frames, and blue past its end.
    let colours =
        "color=red:s=160x90:r=24:d=1,drawbox=c=lime:t=fill:enable='gte(n,6)',drawbox=c=blue:t=fill:enable='gte(n,12)'";
    let clip = fixture.ffmpeg(&format!("-f lavfi -i {colours} -pix_fmt yuv420p"), "clip.mp4");
    fixture.pick_file("010", &clip);
    let take = fixture.made_and_picked("--shots 030").remove(0);
    let start = &take["recipe"]["start"];
    assert_eq!(json!([start["from"], start["take"], start["frame"]]), json!(["place", "t1", 11]));
    assert_colour(
        Film(text(&take["path"]).into()).pictures()[0].rgb(80, 45),
        [0, 255, 0],
        45,
        "the place as it was left",
    );

    fixture.write("run.sh", r#"cp "$1" seen.json; cp "$(dirname "$1")"/*.jpg .; cp clip.mp4 "$2""#);
    fixture.typed("generators add g --kind command --run 'sh run.sh'\ngenerate --shots 030 --with g --takes 1");
    let seen: Value = serde_json::from_slice(&fixture.read("seen.json")).unwrap();
    let colour = |path: &Value| {
        let picture = image::open(fixture.path(text(path).rsplit(['/', '\\']).next().unwrap())).unwrap().to_rgb8();
        picture.get_pixel(80, 45).0.map(|value| value > 200)
    };
    let given: Vec<_> = items(&seen["files"]["references"]).iter().map(colour).collect();
    assert!(given[0] == [false, true, false] && given.contains(&[true, false, false]), "{given:?}");

    // A plate of its own is all that the animatic uses.
    fixture.typed("shots set 030 plate=ref1.png\nlock\ngenerate --shots 030 --takes 1\nundo\nundo");
    fixture.typed("shots set 030 plate=\nlock");
    let before = column(&fixture.takes(), "stale");
    assert_eq!(before, json!([false, false, false, true]));
    fixture.pick_file("020", &clip);
    assert_eq!(column(&fixture.takes()[..4], "stale"), before, "a pick elsewhere");
    fixture.pick_file("010", &fixture.clip("other.mp4", 1.0));
    assert_eq!(column(&fixture.takes()[1..3], "stale"), json!([true, true]));
    assert_eq!(fixture.shots()[2]["standing"], "stale");
    fixture.typed("shots set 030 plate=ref1.png\nlock");
    assert_eq!(fixture.takes()[3]["stale"], false);
}

#[test]
fn a_wrong_rule_is_refused_in_words_and_changes_nothing() {
    let fixture = Fixture::with_a_lantern(&WALK[..2]);
    fixture.typed("cast add Owl\nshots set 020 ending=Dark");
    let before = fixture.fingerprint();
    for (line, code, said) in [
        ("shots set 010 changes=lamp=lit", "bad-input", "no variable \"lamp\". Use one of: lantern."),
        ("shots set 010 requires=lantern=out", "bad-input", "no value \"out\". Use one of: lit, broken."),
        ("shots set 010 'requires=lantern is lit'", "bad-input", "is not a condition"),
        ("shots set 010 changes=lantern", "bad-input", "is not a change"),
        ("shots set 010 'choices=Run away'", "bad-input", "leads nowhere"),
        ("shots set 010 'choices=Run -> 990'", "bad-input", "no shot \"990\""),
        ("shots set 020 'choices=Again -> 010'", "bad-input", "an ending has no choices"),
        ("story variable Owl 'Lantern: a | b'", "bad-input", "Both"),
        ("story variable Owl 'mood: calm'", "bad-input", "two values or more"),
        ("story variable Owl 'age: 0..50000'", "bad-input", "at most 10000 apart"),
        ("story variable Owl 'age: 0..3 = 7'", "bad-input", "no value \"7\""),
        ("story variable Fox 'age: 0..3'", "not-found", "no cast sheet \"Fox\""),
        ("story value lantern out --ref ref1.png", "bad-input", "no value \"out\""),
        ("story remove oil", "not-found", "no variable \"oil\""),
        ("story plate 010 oil=low ref1.png", "bad-input", "no variable \"oil\""),
        ("story plate 010 lantern=lit", "not-found", "has no plate for"),
        ("story path 1", "bad-input", "does not branch"),
        ("takes add 010 lit.png --variant lantern=broken", "not-found", "has no variants"),
    ] {
        fixture.tried(line).refused(2, code, said);
    }
    fixture.still("new.png", 40);
    fixture.tried("story value lantern out --ref new.png").refused(2, "bad-input", "no value");
    assert_eq!(fixture.fingerprint(), before);
}

#[test]
fn a_story_survives_a_dump_an_undo_and_a_clean() {
    let fixture = Fixture::with_a_lantern(&WALK[..4]);
    fixture.still("dark.png", 22);
    let dumped = |fixture: &Fixture, folder: &str| {
        fixture.ok(&["dump", folder]);
        ["look", "shots", "lines"]
            .map(|file| fs::read_to_string(fixture.path(&format!("{folder}/{file}.toml"))).unwrap_or_default())
    };
    let plain = dumped(&fixture, "plain");
    let edits = "cast add Owl --manner Dry --knows 'The woods' --off-limits mice
         story variable Owl 'health: 3..0' --everywhere
         shots set 010 'choices=Drop it; now -> 020 if health > 0 then health - 1; Say \"no\" -> 030'
         shots set 020 requires=lantern=lit changes=lantern=broken
         shots set 040 'ending=The end'
         story plate 040 lantern=broken dark.png
         lines add Owl 'Who, me?' --if 'health < 2'
         lines pick l1";
    fixture.typed(edits);
    let (first, story) = (dumped(&fixture, "dump"), fixture.typed("story show"));
    assert_eq!(fixture.typed("apply dump")["changes"], 0);

    let fresh = Fixture::with_shots(&[]);
    fresh.ok(&["apply", fixture.path("dump").to_str().unwrap()]);
    assert_eq!(dumped(&fresh, "dump"), first);
    assert_eq!(fresh.typed("story show"), story);
    assert_eq!(fresh.typed("lines list"), fixture.typed("lines list"));
    let media = names_in(&fresh.project.join("media"));
    assert_eq!(fresh.typed("clean --yes\nverify")["ok"], true);
    assert_eq!((media.len(), names_in(&fresh.project.join("media"))), (6, media));
    let plate = text(&story["shots"][3]["plates"][0]["image"]);
    let shards = text(&story["variables"][0]["values"][1]["stills"][0]["image"]);
    for lost in [plate, shards] {
        fs::remove_file(fresh.project.join("media").join(lost)).unwrap();
        assert!(fresh.tried("verify").json["damage"].to_string().contains(lost));
    }

    fixture.typed(&"undo\n".repeat(edits.lines().count()));
    assert_eq!(dumped(&fixture, "undone"), plain);
    fixture.typed("apply dump --force");
    assert_eq!(dumped(&fixture, "again"), first);

    // Picks go back to their variants, even from a project in which these have gone.
    fixture.made_and_picked("--shots 040");
    fixture.typed("dump picked\nunpick t1\nshots set 010 choices=\napply picked --force");
    assert_eq!(fixture.slots_where(|take| take["verdict"] == "picked"), ["040 lantern=broken", "040 lantern=lit"]);
    assert_eq!(slot(&fixture.takes()[0]), "040 lantern=lit");
}

#[test]
fn a_return_does_not_bring_back_a_state_that_has_passed_or_a_stale_look() {
    let fixture =
        Fixture::with_a_lantern(&["The lantern at the Mill, 6f", "A stone falls, 6f", "The lantern at the Mill, 6f"]);
    fixture.typed("cast add Mill --kind place\ngenerators add g --kind command --run 'sh run.sh'");
    fixture.made_and_picked("--shots 010");
    let recipe = || fixture.jobs_of("generate --shots 030").remove(0)["recipe"].take();
    assert_eq!(recipe()["start"]["from"], "place");

    fixture.typed("shots set 020 changes=lantern=broken\nlock");
    assert_eq!(recipe()["start"]["from"], "cast");
    let given = items(&fixture.jobs_of("generate --shots 030 --with g")[0]["recipe"]["order"]["references"]);
    assert_eq!(column(&given[..2], "from"), json!(["cast", "place"]));

    fixture.typed("shots set 020 changes=\nlook set --style chalk\nlock");
    assert_eq!(recipe()["start"]["from"], "cast");
    let warnings = fixture.typed("generate --shots 030 --dry-run")["warnings"].to_string();
    assert!(warnings.contains("the pick there is stale"), "{warnings}");
}

#[test]
fn renaming_the_sheet_of_a_variable_that_is_seen_everywhere_stales_nothing() {
    let fixture = Fixture::locked(&["Rain falls, 6f"]);
    fixture.typed(
        "cast add World\nstory variable World 'time: dusk | night' --everywhere\nstory value time dusk --describe red",
    );
    fixture.made_and_picked("");
    fixture.typed("cast rename World Sky\nlock");
    assert_eq!(fixture.stale_slots(), NONE);
}
