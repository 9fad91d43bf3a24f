//! The state at each shot: what it gives the recipes, what it makes stale, and how it is kept.

use std::fs;

use serde_json::{Value, json};

use super::{NONE, slot, slots};
use crate::{
    desk::{Desk, column, items, names_in, text},
    film::{Film, assert_colour},
};

const WALK: [&str; 5] = [
    "The lantern hangs, 0.5s",
    "The lantern falls, 0.5s",
    "An owl watches, 0.5s",
    "The lantern lies still, 0.5s",
    "The lantern is carried off, 0.5s",
];

/// Whether a recipe's still is this file.
fn is_file(desk: &Desk, still: &Value, name: &str) -> bool {
    desk.read(&format!("project/media/{}", text(&still["image"]))) == desk.read(name)
}

#[test]
fn the_state_reaches_every_later_recipe() {
    let desk = Desk::with_a_lantern(&WALK);
    for (name, seed) in [("whole.png", 21), ("dark.png", 22)] {
        desk.still(name, seed);
    }
    desk.typed(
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
    let recipes = items(&column(&desk.made_and_picked(""), "recipe"));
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
        assert!(is_file(&desk, &recipes[at]["start"], start), "{start}");
    }
    assert!(is_file(&desk, &recipes[4]["cast"][0]["stills"][0], "shards.png"));
    assert_eq!(desk.typed("shots prompt 050")["recipe"]["prompt"], recipes[4]["prompt"]);
    assert_eq!(desk.shots()[2]["state"], json!({ "lantern": ["broken"], "health": ["2"], "time": ["day"] }));
}

#[test]
fn an_early_change_stales_just_the_later_takes_that_show_it() {
    let desk = Desk::with_a_lantern(&WALK);
    desk.made_and_picked("");
    desk.typed(
        "story variable Lantern 'oil: 0..3 = 3'
         shots set 010 'changes=oil - 1' 'requires=lantern = lit'
         lock",
    );
    assert_eq!(desk.stale_slots(), NONE, "nothing of it can be seen");

    desk.typed("shots set 020 changes=lantern=broken");
    assert_eq!(desk.stale_slots(), NONE, "it counts from the next lock");
    desk.typed("lock");
    assert_eq!(desk.stale_slots(), ["020", "040", "050"]);
    assert_eq!(column(&desk.shots(), "standing"), json!(["picked", "stale", "picked", "stale", "stale"]));
    assert_eq!(column(&desk.shots(), "pick"), json!(["t1", "t2", "t3", "t4", "t5"]));
    assert_eq!(slots(&desk.made_and_picked("--stale")), ["020", "040", "050"], "a linear story has no variants");

    let stale_picks = || desk.slots_where(|take| take["stale"] == true && take["verdict"] == "picked");
    desk.typed("shots move 040 --after 010\nlock");
    assert_eq!(stale_picks(), ["040"]);
    assert_eq!(slots(&desk.jobs_of("generate --stale")), NONE, "its first take fits again");
    desk.typed("undo\nundo");
    assert_eq!(stale_picks(), NONE);
    desk.typed("story value lantern lit --describe 'burning white'\nlock");
    assert_eq!(stale_picks(), ["010", "020"]);
}

#[test]
fn a_branch_that_comes_and_goes_loses_no_pick() {
    let desk = Desk::with_a_lantern(&WALK[..4]);
    desk.typed("shots set 020 changes=lantern=broken");
    desk.made_and_picked("");
    let picks = || {
        let last = desk.shots().pop().unwrap();
        let own = last["variants"].as_array().into_iter().flatten().map(|it| json!([it["name"], it["pick"]]));
        json!([last["pick"], Value::from_iter(own)])
    };
    desk.typed("shots set 010 'choices=Drop it -> 020; Hold on -> 030'\nlock");
    assert_eq!(picks(), json!([null, [["lantern=lit", null], ["lantern=broken", "t4"]]]));
    assert_eq!(desk.stale_slots(), NONE);
    assert_eq!(slots(&desk.made_and_picked("--stale")), ["040 lantern=lit"]);
    let both = json!(["t5", [["lantern=lit", "t5"], ["lantern=broken", "t4"]]]);
    assert_eq!(picks(), both);

    for (edit, left) in [("shots set 010 choices=", "t4"), ("shots set 020 changes=", "t5"), ("shots remove 020", "t5")]
    {
        desk.typed(edit);
        assert_eq!(picks(), json!([left, []]), "{edit}");
        desk.typed("verify\nundo");
        assert_eq!(picks(), both, "{edit}");
    }
    desk.typed("story remove lantern\nstory variable Lantern 'lantern: lit | broken'");
    desk.typed("story value lantern lit --describe 'glowing amber'\nstory value lantern broken --describe 'in shards'");
    assert_eq!(picks(), both);

    // The pick that gave way can be chosen over the one that stayed.
    desk.typed("shots set 010 choices=\npick t5");
    assert_eq!(picks(), json!(["t5", []]));
    desk.typed("undo\nundo");
    assert_eq!(picks(), both);
}

#[test]
fn a_new_pick_in_one_variant_leaves_the_others_alone() {
    let desk = Desk::with_a_lantern(&["A fork, 0.5s", "The lantern waits, 0.5s"]);
    desk.typed(
        "story variable Lantern 'lantern: lit | broken | lost'
         story value lantern lost --describe gone
         shots set 010 'choices=A -> 020; B -> 020 then lantern = broken; C -> 020 then lantern = lost'",
    );
    desk.made_and_picked("--shots 020");
    desk.typed("shots set 010 'choices=A -> 020; B -> 020 then lantern = broken'");
    desk.made_and_picked("--shots 020 --variant lantern=broken");
    desk.typed("shots set 010 'choices=A -> 020; B -> 020 then lantern = broken; C -> 020 then lantern = lost'");
    assert_eq!(column(&items(&desk.shots()[1]["variants"]), "pick"), json!(["t1", "t4", "t3"]));
}

#[test]
fn a_return_to_a_place_is_made_from_the_frames_last_picked_there() {
    let desk =
        Desk::locked(&["Rain falls, at the Mill, 0.5s", "An owl watches, 0.5s", "Snow falls, at the Mill, 0.5s"]);
    desk.typed("cast add Mill --kind place\nlock");
    let unpicked = desk.typed("generate --shots 030 --dry-run");
    assert!(unpicked["warnings"].to_string().contains("no earlier frame of Mill"), "{}", unpicked["warnings"]);

    // Red, green for the shot's last frames, and blue past its end.
    let colours =
        "color=red:s=160x90:r=24:d=1,drawbox=c=lime:t=fill:enable='gte(n,6)',drawbox=c=blue:t=fill:enable='gte(n,12)'";
    let clip = desk.ffmpeg(&format!("-f lavfi -i {colours} -pix_fmt yuv420p"), "clip.mp4");
    desk.pick_file("010", &clip);
    let take = desk.made_and_picked("--shots 030").remove(0);
    let start = &take["recipe"]["start"];
    assert_eq!(json!([start["from"], start["take"], start["frame"]]), json!(["place", "t1", 11]));
    assert_colour(
        Film(text(&take["path"]).into()).pictures()[0].rgb(80, 45),
        [0, 255, 0],
        45,
        "the place as it was left",
    );

    desk.write("run.sh", r#"cp "$1" seen.json; cp "$(dirname "$1")"/*.jpg .; cp clip.mp4 "$2""#);
    desk.typed("generators add g --kind command --run 'sh run.sh'\ngenerate --shots 030 --with g --takes 1");
    let seen: Value = serde_json::from_slice(&desk.read("seen.json")).unwrap();
    let colour = |path: &Value| {
        let picture = image::open(desk.path(text(path).rsplit('/').next().unwrap())).unwrap().to_rgb8();
        picture.get_pixel(80, 45).0.map(|value| value > 200)
    };
    let given: Vec<_> = items(&seen["files"]["references"]).iter().map(colour).collect();
    assert!(given[0] == [false, true, false] && given.contains(&[true, false, false]), "{given:?}");

    // A plate of its own is all that the animatic uses.
    desk.typed("shots set 030 plate=ref1.png\nlock\ngenerate --shots 030 --takes 1\nundo\nundo");
    desk.typed("shots set 030 plate=\nlock");
    let before = column(&desk.takes(), "stale");
    assert_eq!(before, json!([false, false, false, true]));
    desk.pick_file("020", &clip);
    assert_eq!(column(&desk.takes()[..4], "stale"), before, "a pick elsewhere");
    desk.pick_file("010", &desk.clip("other.mp4", 1.0));
    assert_eq!(column(&desk.takes()[1..3], "stale"), json!([true, true]));
    assert_eq!(desk.shots()[2]["standing"], "stale");
    desk.typed("shots set 030 plate=ref1.png\nlock");
    assert_eq!(desk.takes()[3]["stale"], false);
}

#[test]
fn a_wrong_rule_is_refused_in_words_and_changes_nothing() {
    let desk = Desk::with_a_lantern(&WALK[..2]);
    desk.typed("cast add Owl\nshots set 020 ending=Dark");
    let before = desk.fingerprint();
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
        ("story variable Owl 'age: 0..500'", "bad-input", "501 values"),
        ("story variable Owl 'age: 0..3 = 7'", "bad-input", "no value \"7\""),
        ("story variable Fox 'age: 0..3'", "not-found", "no cast sheet \"Fox\""),
        ("story value lantern out --ref ref1.png", "bad-input", "no value \"out\""),
        ("story remove oil", "not-found", "no variable \"oil\""),
        ("story plate 010 oil=low ref1.png", "bad-input", "no variable \"oil\""),
        ("story plate 010 lantern=lit", "not-found", "has no plate for"),
        ("story path 1", "bad-input", "does not branch"),
        ("takes add 010 lit.png --variant lantern=broken", "not-found", "has no variants"),
    ] {
        desk.tried(line).refused(2, code, said);
    }
    desk.still("new.png", 40);
    desk.tried("story value lantern out --ref new.png").refused(2, "bad-input", "no value");
    assert_eq!(desk.fingerprint(), before);
}

#[test]
fn a_story_survives_a_dump_an_undo_and_a_clean() {
    let desk = Desk::with_a_lantern(&WALK[..4]);
    desk.still("dark.png", 22);
    let dumped = |desk: &Desk, folder: &str| {
        desk.ok(&["dump", folder]);
        ["look", "shots", "lines"]
            .map(|file| fs::read_to_string(desk.path(&format!("{folder}/{file}.toml"))).unwrap_or_default())
    };
    let plain = dumped(&desk, "plain");
    let edits = "cast add Owl --manner Dry --knows 'The woods' --off-limits mice
         story variable Owl 'health: 3..0' --everywhere
         shots set 010 'choices=Drop it; now -> 020 if health > 0 then health - 1; Say \"no\" -> 030'
         shots set 020 requires=lantern=lit changes=lantern=broken
         shots set 040 'ending=The end'
         story plate 040 lantern=broken dark.png
         lines add Owl 'Who, me?' --if 'health < 2'
         lines pick l1";
    desk.typed(edits);
    let (first, story) = (dumped(&desk, "dump"), desk.typed("story show"));
    assert_eq!(desk.typed("apply dump")["changes"], 0);

    let fresh = Desk::with_shots(&[]);
    fresh.ok(&["apply", desk.path("dump").to_str().unwrap()]);
    assert_eq!(dumped(&fresh, "dump"), first);
    assert_eq!(fresh.typed("story show"), story);
    assert_eq!(fresh.typed("lines list"), desk.typed("lines list"));
    let media = names_in(&fresh.project.join("media"));
    assert_eq!(fresh.typed("clean --yes\nverify")["ok"], true);
    assert_eq!((media.len(), names_in(&fresh.project.join("media"))), (6, media));
    let plate = text(&story["shots"][3]["plates"][0]["image"]);
    let shards = text(&story["variables"][0]["values"][1]["stills"][0]["image"]);
    for lost in [plate, shards] {
        fs::remove_file(fresh.project.join("media").join(lost)).unwrap();
        assert!(fresh.tried("verify").json["damage"].to_string().contains(lost));
    }

    desk.typed(&"undo\n".repeat(edits.lines().count()));
    assert_eq!(dumped(&desk, "undone"), plain);
    desk.typed("apply dump --force");
    assert_eq!(dumped(&desk, "again"), first);

    // Picks go back to their variants, even from a project in which these have gone.
    desk.made_and_picked("--shots 040");
    desk.typed("dump picked\nunpick t1\nshots set 010 choices=\napply picked --force");
    assert_eq!(desk.slots_where(|take| take["verdict"] == "picked"), ["040 lantern=broken", "040 lantern=lit"]);
    assert_eq!(slot(&desk.takes()[0]), "040 lantern=lit");
}

#[test]
fn a_return_does_not_bring_back_a_state_that_has_passed_or_a_stale_look() {
    let desk =
        Desk::with_a_lantern(&["The lantern at the Mill, 6f", "A stone falls, 6f", "The lantern at the Mill, 6f"]);
    desk.typed("cast add Mill --kind place\ngenerators add g --kind command --run 'sh run.sh'");
    desk.made_and_picked("--shots 010");
    let recipe = || desk.jobs_of("generate --shots 030").remove(0)["recipe"].take();
    assert_eq!(recipe()["start"]["from"], "place");

    desk.typed("shots set 020 changes=lantern=broken\nlock");
    assert_eq!(recipe()["start"]["from"], "cast");
    let given = items(&desk.jobs_of("generate --shots 030 --with g")[0]["recipe"]["order"]["references"]);
    assert_eq!(column(&given[..2], "from"), json!(["cast", "place"]));

    desk.typed("shots set 020 changes=\nlook set --style chalk\nlock");
    assert_eq!(recipe()["start"]["from"], "cast");
    let warnings = desk.typed("generate --shots 030 --dry-run")["warnings"].to_string();
    assert!(warnings.contains("the pick there is stale"), "{warnings}");
}

#[test]
fn renaming_the_sheet_of_a_variable_that_is_seen_everywhere_stales_nothing() {
    let desk = Desk::locked(&["Rain falls, 6f"]);
    desk.typed(
        "cast add World\nstory variable World 'time: dusk | night' --everywhere\nstory value time dusk --describe red",
    );
    desk.made_and_picked("");
    desk.typed("cast rename World Sky\nlock");
    assert_eq!(desk.stale_slots(), NONE);
}
