//! What goes out with a film says how it was made, and holds nothing private unless that is asked for.

use std::{fs, path::Path};

use serde_json::{Value, json};

use crate::fixture::{Fixture, items, names_in, text};

/// The files below `folder` that hold `word`, in their bytes.
fn holding(folder: &Path, word: &str) -> Vec<String> {
    let mut found = Vec::new();
    for name in names_in(folder) {
        match fs::read(folder.join(&name)) {
            Ok(bytes) if String::from_utf8_lossy(&bytes).contains(word) => found.push(name),
            Ok(_) => {}
            Err(_) => found.extend(holding(&folder.join(name), word)),
        }
    }
    found
}

fn manifest(fixture: &Fixture, name: &str) -> Value {
    serde_json::from_slice(&fixture.read(name)).unwrap()
}

#[test]
fn no_export_holds_a_note_a_prompt_a_name_or_a_path_unless_recipes_are_asked_for() {
    if !crate::fixture::has_a_shell("no_export_holds_a_note") {
        return;
    }
    let fixture = Fixture::locked(&["A fox runs by WORDING, 1s", "A dark door, 1s"]);
    fixture.ok(&["settings", "set", "name=SECRET-person"]);
    let moving = "-f lavfi -i testsrc2=s=160x90:r=24:d=1 -f lavfi -i sine=d=1 -pix_fmt yuv420p";
    fixture
        .ffmpeg(&format!("{moving} -metadata comment=SECRET-tag -metadata:s handler_name=SECRET-stream"), "clip.mp4");
    fixture.write("make.sh", "cp clip.mp4 \"$2\"");
    let model = "/home/SECRET-folder/ink.safetensors";
    fixture.ok(&["generators", "add", "own", "--kind", "command", "--run", "sh make.sh", "--model", model]);
    fixture.ok(&["generate", "--with", "own", "--shots", "010", "--takes", "1", "--set", "lora=SECRET-setting"]);
    fixture.ok(&["pick", "t1"]);
    fixture.ok(&["flag", "010", "--note", "SECRET-flag"]);
    fixture.ok(&["rerun", "--flagged", "--takes", "1"]);
    fixture.ok(&["pick", "t2"]);
    fixture.ok(&["notes", "add", "t2", "3", "SECRET-note"]);
    fixture.pick_file(
        "020",
        &fixture.ffmpeg("-f lavfi -i color=black:s=160x90:r=24:d=1 -pix_fmt yuv420p", "SECRET-take.mp4"),
    );
    let song = fixture.ffmpeg("-f lavfi -i sine=d=3 -metadata artist=SECRET-artist", "SECRET-song.flac");
    fixture.ok(&["cut", "add", "music", &format!("file={song}")]);
    for finding in items(&fixture.run(&["qc"]).json["findings"]).iter().filter(|it| it["severity"] == "error") {
        fixture.ok(&["waive", text(&finding["id"]), "--reason", "SECRET-reason"]);
    }

    let presets = "master,prores,gif,web,godot,dataset,storyboard,review,otio,edl,premiere,fcpxml";
    fixture.ok(&["export", "--preset", presets, "-o", "out/film"]);
    // An editor is given the takes' files under their own names.
    let named = ["film-edl.edl", "film-fcpxml.fcpxml", "film-otio.otio", "film-premiere.xml"];
    assert_eq!(holding(&fixture.path("out"), "SECRET"), named);
    assert!(named.iter().all(|name| {
        !String::from_utf8_lossy(&fixture.read(&format!("out/{name}")))
            .replace("SECRET-take.mp4", "")
            .contains("SECRET")
    }));
    // A dataset's captions are the shots' sentences.
    assert!(holding(&fixture.path("out"), "WORDING").iter().all(|name| name.ends_with(".parquet")));
    let disclosing = holding(&fixture.path("out"), "Generated: 1 shot, with own (ink.safetensors).");
    for name in ["film-master.manifest.json", "film-master.mp4", "film-prores.mov", "story.js", "story.json"] {
        assert!(disclosing.contains(&name.into()), "{name} is not among {disclosing:?}");
    }
    let public = manifest(&fixture, "out/film-master.manifest.json");
    assert!(items(&public["waivers"]).iter().any(|waiver| waiver["code"] == "black"), "{public}");

    fixture.ok(&["export", "--preset", "master,web,otio", "-o", "full/film", "--with-recipes"]);
    for private in ["person", "folder", "setting", "flag", "song", "reason"] {
        assert_eq!(
            holding(&fixture.path("full"), &format!("SECRET-{private}")),
            ["film-master.manifest.json"],
            "{private}"
        );
    }
    assert_eq!(holding(&fixture.path("full"), "SECRET-take"), ["film-master.manifest.json", "film-otio.otio"]);
    assert_eq!(holding(&fixture.path("full"), "SECRET-tag"), ["010_t2.mp4"]);
    assert_eq!(holding(&fixture.path("full"), "SECRET-note"), ["film-otio.otio"]);
    assert_eq!(holding(&fixture.path("full/film-web"), "WORDING"), ["story.js"]);
}

#[test]
fn a_take_that_was_made_from_a_generated_one_is_generated() {
    let fixture = Fixture::with_shots(&["A fox runs, 1s"]);
    let graph = json!({
        "1": { "class_type": "CheckpointLoaderSimple", "inputs": { "ckpt_name": "client/ink.safetensors" } },
        "3": { "class_type": "KSampler", "inputs": { "seed": 77, "positive": ["6", 0] } },
        "6": { "class_type": "CLIPTextEncode", "inputs": { "text": "fox" } },
    });
    let dark = "-f lavfi -i testsrc2=s=160x90:r=24:d=1,lutyuv=y=val*0.3+12 -pix_fmt yuv420p";
    let clip = fixture.ffmpeg(&format!("{dark} -movflags use_metadata_tags -metadata prompt={graph}"), "comfy.mp4");
    fixture.pick_file("010", &clip);
    fixture.pick_file("010", &fixture.clip("matched.mp4", 1.0));
    // Stored projects have takes with their colour matched, which have only their parent to tell.
    assert!(fixture.sql("UPDATE takes SET parent = 1 WHERE id = 2"));
    fixture.ok(&["export", "--draft", "-o", "film.mp4"]);
    let manifest = manifest(&fixture, "film.manifest.json");
    assert_eq!([&manifest["items"][0]["take"]["id"], &manifest["items"][0]["origin"]], ["t2", "generated"]);
    assert_eq!(manifest["disclosure"], "Generated: 1 shot, with ComfyUI (ink.safetensors).");
}

#[test]
fn a_comfyui_picture_is_credited_as_a_sequence_as_a_plate_and_through_a_frame_of_its_take() {
    let fixture = Fixture::locked(&["A fox runs, 6f"]);
    let graph =
        json!({ "1": { "class_type": "CheckpointLoaderSimple", "inputs": { "ckpt_name": "ink.safetensors" } } });
    for nth in 1..=12 {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, 160, 90);
        encoder.add_text_chunk("prompt".into(), graph.to_string()).unwrap();
        encoder.write_header().and_then(|mut writer| writer.write_image_data(&[nth * 9; 160 * 90])).unwrap();
        fixture.write(&format!("frames/f_{nth:04}.png"), bytes);
    }
    let disclosure = || {
        fixture.ok(&["export", "--draft", "-o", "film.mp4"]);
        text(&manifest(&fixture, "film.manifest.json")["disclosure"]).to_owned()
    };
    fixture.pick_file("010", "frames");
    assert_eq!(disclosure(), "Generated: 1 shot, with ComfyUI (ink.safetensors).");
    for (plate, take) in [("shots set 010 plate=frames/f_0001.png", "t2"), ("takes frame t1 3 --plate 010", "t3")] {
        fixture.typed(&format!("{plate}\nlock\ngenerate --takes 1\npick {take}"));
        assert!(disclosure().contains("ComfyUI (ink.safetensors), animatic"), "{plate}: {}", disclosure());
    }
}

#[test]
fn a_wall_of_generated_rollouts_is_disclosed_as_generated() {
    let fixture = Fixture::bare();
    let clip = fixture.read(&fixture.clip("clip.mp4", 0.5));
    let mut table = "outcome,condition,held_out,domain,video,trial\n".to_owned();
    for nth in 1..=6 {
        fixture.write(&format!("run/v{nth}.mp4"), [&clip[..], &[0; 8][..nth]].concat());
        let (domain, trial) = (if nth == 1 { "hardware" } else { "generated" }, if nth < 3 { 1 } else { nth });
        table += &format!("success,c{nth},no,{domain},v{nth}.mp4,{trial}\n");
    }
    fixture.write("run/episodes.csv", table);
    fixture.typed("explain run -o project --size 160x90\ncut set voice=\nexport --draft -o film.mp4");
    let manifest = manifest(&fixture, "film.manifest.json");
    assert!(items(&manifest["items"]).iter().all(|item| item["origin"] != "generated"), "only the wall shows them");
    assert!(text(&manifest["disclosure"]).starts_with("Generated: 1 shot."), "{}", manifest["disclosure"]);
}
