//! World models: the sample, a damaged copy of it, and programs.

use super::*;
use crate::fixture::column;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

fn driven(drive: &str) -> Fixture {
    let fixture = Fixture::bare().creating(&["--size", "320x180"], &["A path"]);
    fixture.ok(&["shots", "set", "010", &format!("plate={ROOT}/assets/samples/trailer/plates/020.jpg")]);
    fixture.ok(&["shots", "drive", "010", drive]);
    fixture.ok(&["lock"]);
    fixture
}

/// The sample with each of its weights multiplied by a number from `-spread` to `spread`.
fn damaged_sample(spread: f32) -> Vec<u8> {
    // In the file, a tensor's name is followed by the tag of its raw data, and then by their length.
    const MARK: &[u8] = b".weight\x4a";
    let (mut bytes, mut random) =
        (fs::read(format!("{ROOT}/assets/models/world.onnx")).unwrap(), fastrand::Rng::with_seed(1));
    let starts = Vec::from_iter((0..bytes.len()).filter(|&at| bytes[at..].starts_with(MARK)).map(|at| at + MARK.len()));
    assert!(starts.len() > 10);
    for start in starts {
        let digits = 1 + bytes[start..].iter().position(|byte| byte & 0x80 == 0).unwrap();
        let length =
            bytes[start..start + digits].iter().rev().fold(0, |length, byte| length << 7 | usize::from(byte & 0x7f));
        for weight in bytes[start + digits..][..length].as_chunks_mut::<4>().0 {
            *weight = (f32::from_le_bytes(*weight) * spread * (2.0 * random.f32() - 1.0)).to_le_bytes();
        }
    }
    bytes
}

#[test]
fn one_drive_is_replayed_through_two_checkpoints_and_qc_tells_the_damaged_one() {
    let fixture = driven("d 1s, a 2s, d 1s, e 1s, q 1s");
    if !fixture.use_the_tests_models("the sample world model") {
        return;
    }
    fixture.write("damaged.onnx", damaged_sample(6.0));
    fixture.typed("generators add good --kind world\ngenerators add bad --kind world --model damaged.onnx");
    let takes = items(&fixture.typed("generate --with good --with bad")["takes"]);
    assert_eq!(takes.len(), 2);
    for take in &takes {
        assert_eq!(
            (Film(text(&take["path"]).into()).frames(), &take["recipe"]["drive"]),
            (144, &fixture.shots()[0]["drive"])
        );
    }
    // The three measures need no other model.
    fixture.typed("settings set models=");
    let ranked = items(&fixture.typed("rank 010")["takes"]);
    let (good, bad) = (&ranked[0], &ranked[1]);
    assert!(takes.iter().any(|take| take["id"] == good["take"] && take["generator"] == "good"), "{good}");
    assert_eq!(
        json!([good["findings"], good["driving"]["obeyed"], good["driving"]["collapse_seconds"]]),
        json!([[], 1.0, null])
    );
    assert!(number(&good["driving"]["likeness_on_return"]) > 0.75, "{good}");
    let codes = items(&column(&items(&bad["findings"]), "code"));
    assert!(["controls", "revisit", "collapse"].iter().all(|code| codes.contains(&json!(code))), "{bad}");
}

#[test]
fn a_file_that_is_no_world_model_and_a_wrong_control_are_refused_in_words() {
    let fixture = driven("w 6f");
    if !fixture.use_the_tests_models("refusing a world model") {
        return;
    }
    fixture.run(&["generators", "add", "gone", "--kind", "world", "--model", "gone.onnx"]).refused(
        2,
        "not-found",
        "gone.onnx",
    );
    let other = crate::models::test_models("refusing a world model").unwrap().join("minilm/model.onnx");
    fixture.ok(&["generators", "add", "words", "--kind", "world", "--model", other.to_str().unwrap()]);
    fixture.write("half.onnx", &damaged_sample(1.0)[..400_000]);
    fixture.typed("generators add half --kind world --model half.onnx\ngenerators add sample --kind world");
    for (flags, cause) in [
        ("words", "no input \"frame\""),
        ("half", "half.onnx"),
        ("sample --set gravity=2", "Use one of: speed, parallax"),
        ("sample --set speed=9", "from 0.25 to 2"),
    ] {
        let run = fixture.run(&Vec::from_iter("generate --with".split(' ').chain(flags.split(' '))));
        let error = fixture.jobs().pop().unwrap()["error"].clone();
        assert!(run.status != Some(0) && text(&error).contains(cause), "{flags}: {error}");
    }
    fixture.typed("shots set 010 drive=\nlock");
    fixture.run(&["generate", "--with", "sample"]).refused(2, "bad-input", "Drive the shot's camera");
    assert_eq!(fixture.takes(), [] as [Value; 0]);
}

#[test]
fn a_killed_drive_through_a_program_is_made_again_from_its_start() {
    let Some(python) = python_for("killing a world model's job") else { return };
    let fixture = driven("d 1s, a 1s");
    let toy = format!("'{}' '{ROOT}/docs/examples/world_stream.py'", python.display());
    fixture.ok(&["generators", "add", "toy", "--kind", "world", "--run", &toy]);
    let started = std::time::Instant::now();
    let whole = fixture.typed("generate --with toy")["takes"][0]["path"].clone();
    let usual = started.elapsed();
    fixture.typed("generate --with toy --no-wait");
    for share in [0.2, 0.4, 0.6, 0.8] {
        fixture.start(&["queue", "run"]).kill_after(usual.mul_f64(share));
    }
    fixture.typed("queue run\nverify");
    let takes = fixture.takes();
    let last_pictures =
        [&whole, &takes[1]["path"]].map(|path| Film(text(path).into()).pictures_at(&[47])[0].rgb(160, 90));
    assert_eq!(
        (takes.len(), Film(text(&takes[1]["path"]).into()).frames(), last_pictures[1]),
        (2, 48, last_pictures[0])
    );
}

#[test]
fn a_program_is_given_each_action_with_its_controls_and_its_failure_is_told() {
    let Some(python) = python_for("a world model's stream") else { return };
    let (fixture, python) = (driven("d 1s, a 30f, w 1s"), python.to_str().unwrap());
    let add = |name: &str, script: &str| {
        fixture.ok(&["generators", "add", name, "--kind", "world", "--run", &format!("'{python}' '{script}'")])
    };
    add("toy", &format!("{ROOT}/docs/examples/world_stream.py"));
    fixture.typed("generate --with toy\ngenerate --with toy --set gravity=40");
    let ranked = items(&fixture.typed("rank 010")["takes"]);
    // The toy cannot go forward, and with gravity it never comes back.
    let scores = |at: usize| {
        (ranked[at]["driving"]["obeyed"].clone(), number(&ranked[at]["driving"]["likeness_on_return"]) > 0.6)
    };
    assert_eq!((&ranked[0]["take"], scores(0), scores(1).1), (&json!("t1"), (json!(0.667), true), false));

    let hello = "import sys; print('loading'); print('{\"width\": 32, \"height\": 18}', flush=True)";
    let worker = "import time; time.sleep(900)";
    for (name, script, cause) in [
        (
            "dies",
            format!("{hello}; sys.exit('CUDA is out of memory')"),
            "before it sent a whole frame:\nCUDA is out of memory",
        ),
        (
            "short",
            format!("{hello}; sys.stdin.buffer.read(32 * 18 * 3 + 60); print('{{\"frame\": true}}'); print('abc')"),
            "before it sent a whole frame",
        ),
        (
            "leaves",
            format!("{hello}; import subprocess; subprocess.Popen([sys.executable, '-c', '{worker}']); sys.exit(3)"),
            "ended with status 3",
        ),
        (
            "long",
            format!(
                "{hello}; sys.stdin.buffer.read(32 * 18 * 3 + 60); print('{{\"frame\": true}}'); print('\\0' * 32 * 18 * 4, flush=True); sys.stdin.buffer.read()"
            ),
            "more bytes than a frame has",
        ),
        ("huge", "print('{\"width\": 99999, \"height\": 18}')".into(), "16 to 4096"),
        (
            "busy",
            "import json; print(json.dumps({'width': 32, 'height': 18, 'controls': [{'name': f'c{nth}', 'min': 0, 'max': 1, 'default': 0} for nth in range(17)]}))".into(),
            "more than 16 controls",
        ),
        ("mute", String::new(), "before it sent its first message"),
    ] {
        add(name, &fixture.write(&format!("{name}.py"), script));
        assert_ne!(fixture.run(&["generate", "--with", name]).status, Some(0));
        let error = fixture.jobs().pop().unwrap()["error"].clone();
        assert!(text(&error).contains(cause), "{name}: {error}");
    }
}

#[test]
fn noise_falls_apart_and_obeys_no_key_and_checkpoints_share_a_seed() {
    let Some(python) = python_for("a world model of noise") else { return };
    let fixture = driven("d 1s, a 1s");
    let script = fixture.write(
        "noise.py",
        r#"import json, random, sys
print('{"width": 160, "height": 160}', flush=True)
while line := sys.stdin.buffer.readline():
    if json.loads(line).get("reset"):
        random.seed(json.loads(line)["seed"])
        sys.stdin.buffer.read(160 * 160 * 3)
    else:
        sys.stdout.buffer.write(b'{"frame": true}\n' + random.randbytes(160 * 160 * 3))
        sys.stdout.flush()
"#,
    );
    for name in ["one", "two"] {
        fixture.ok(&[
            "generators",
            "add",
            name,
            "--kind",
            "world",
            "--run",
            &format!("'{}' '{script}'", python.display()),
        ]);
    }
    let takes =
        items(&fixture.typed("generate --with one --with two --set seed=7\ngenerate --with one --with two")["takes"]);
    assert_eq!((&takes[0]["path"], &takes[0]["recipe"]["model"]), (&takes[1]["path"], &json!("noise.py")));
    let scores = fixture.typed("rank 010")["takes"][0]["driving"].clone();
    assert!(scores["obeyed"] == 0.0 && number(&scores["collapse_seconds"]) < 0.2, "{scores}");
}
