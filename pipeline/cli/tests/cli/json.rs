//! Pins what every command prints with `--json`, since other programs read it.
//!
//! After a change that is meant, run these with `INSTA_UPDATE=always` and read the difference in git.

use serde_json::{Value, json};

use crate::fixture::{Fixture, items, text, with_slashes};

/// These depend on the clock, on chance, on the user's name or on the encoder's version, so only their type is pinned.
const UNSTEADY: [&str; 20] = [
    "at_ms",
    "created_ms",
    "started_ms",
    "finished_ms",
    "who",
    "bytes",
    "media_bytes",
    "cache_bytes",
    "bit_rate",
    "measured",
    "colours",
    "brightness",
    "loudness",
    "palette",
    "measures",
    "revision",
    "backup",
    "backups",
    "reasons",
    "script",
];

/// A desk, and all that its commands have printed.
struct Transcript {
    fixture: Fixture,
    printed: String,
}

impl Transcript {
    fn of(fixture: Fixture) -> Self {
        Self { fixture, printed: String::new() }
    }

    /// The arguments have ` | ` between them where one holds a space.
    fn run(&mut self, command: &str) -> Value {
        self.record(command, steady)
    }

    /// For a reply whose values depend on the machine.
    fn run_for_shape(&mut self, command: &str) -> Value {
        self.record(command, shape)
    }

    fn record(&mut self, command: &str, pin: fn(&Value) -> Value) -> Value {
        let arguments: Vec<_> = command.split(if command.contains(" | ") { " | " } else { " " }).collect();
        let run = self.fixture.run(&arguments);
        let (command, status) = (arguments.join(" "), run.status.unwrap());
        self.printed += &format!("$ {command} -> {status}\n{}\n", on_lines(&pin(&run.json)));
        run.json
    }

    fn check(&self, name: &str) {
        let folder = self.fixture.path("").canonicalize().unwrap();
        let printed = self.printed.replace(&with_slashes(folder.to_str().unwrap().trim_start_matches(r"\\?\")), "DESK");
        let filters = vec![("[0-9a-f]{64}", "HASH"), (r"\bn[0-9a-f]{10}\b", "NOTE")];
        insta::with_settings!({ filters => filters, omit_expression => true, prepend_module_to_snapshot => false }, {
            insta::assert_snapshot!(name, printed);
        });
    }
}

/// One line for each field, and for each row of a list, so that a difference is easy to read.
fn on_lines(reply: &Value) -> String {
    let mut lines = String::new();
    for (name, value) in reply.as_object().unwrap() {
        match value.as_array().filter(|rows| rows.first().is_some_and(Value::is_object)) {
            Some(rows) => rows.iter().for_each(|row| lines += &format!("  {name}[]: {row}\n")),
            None => lines += &format!("  {name}: {value}\n"),
        }
    }
    lines
}

fn steady(value: &Value) -> Value {
    let field = |(name, value): (&String, &Value)| {
        (name.clone(), if UNSTEADY.contains(&name.as_str()) { shape(value) } else { steady(value) })
    };
    match value {
        Value::Object(fields) => Value::Object(fields.iter().map(field).collect()),
        Value::Array(rows) => rows.iter().map(steady).collect(),
        Value::String(words) => with_slashes(words).into(),
        other => other.clone(),
    }
}

fn shape(value: &Value) -> Value {
    match value {
        Value::Object(fields) => Value::Object(fields.iter().map(|(name, it)| (name.clone(), shape(it))).collect()),
        Value::Array(rows) => rows.iter().take(1).map(shape).collect(),
        Value::String(_) => json!("<text>"),
        Value::Number(_) => json!("<number>"),
        Value::Bool(_) => json!("<flag>"),
        Value::Null => Value::Null,
    }
}

#[test]
fn writing_shots_and_the_look() {
    let mut said = Transcript::of(Fixture::bare());
    said.fixture.still("a.png", 1);
    said.fixture.write("list.csv", "id,description\n030,\"Snow falls, tilt up, 1s\"\n");
    for command in [
        "status",
        "new project --size 160x90",
        "project set title=Fox target_seconds=3s budget=2 strictness=strict",
        "project set colour=red",
        "shots | add | A fox runs, pan left, 1s | An owl watches",
        "shots set 020 duration=12f mood=calm plate=a.png focus=0.1,0.1,0.5,0.5",
        "shots set 020 move=sideways",
        "shots import list.csv",
        "shots parse list.csv",
        "shots move 030 --first",
        "shots remove 030",
        "shots | drive | 020 | w 6f",
        "shots export out.csv",
        "look set --style ink --avoid text --ref a.png",
        "look show",
        "cast add Fox --describe red --ref a.png",
        "cast rename Fox Vixen",
        "cast remove Vixen",
        "shots prompt 010",
        "lock --dry-run",
        "lock",
        "status",
        "name first",
        "shots set 010 notes=soon",
        "undo",
        "redo",
        "restore first",
        "restore first --look",
        "history --last 2",
        "dump dump",
        "apply dump",
    ] {
        said.run(command);
    }
    said.check("writing");
}

#[test]
fn making_and_reviewing_takes() {
    let mut said = Transcript::of(Fixture::locked(&["A fox runs, pan left, 12f"]));
    for command in [
        "generate --takes 1 --dry-run",
        "generate --takes 2 --no-wait",
        "queue pause j1",
        "queue resume --all",
        "queue move j2",
        "queue cancel j2",
        "queue run",
        "pick t1",
        "pick t9",
        "takes trim t1 --in 2 --out 8",
        "takes frame t1 3 --plate 010",
        "takes add 010 ref1.png",
        "reject t2",
        "flag 010 --note faster",
        "unflag 010",
        "spend",
    ] {
        said.run(command);
    }
    let note = said.run("notes add t1 2 blurred");
    said.run(&format!("notes remove {}", text(&note["notes"][0]["id"])));
    said.run_for_shape("generators compare");
    said.run("rerun --flagged --until-pass");
    said.check("takes");
}

#[test]
fn checking_cutting_and_exporting() {
    let mut said = Transcript::of(Fixture::with_shots(&["A card, 1s", "A night, 1s"]));
    said.run("export -o film.mp4");
    image::RgbImage::new(160, 90).save(said.fixture.path("night.png")).unwrap();
    said.fixture.pick_file("010", &said.fixture.still("card.png", 1));
    said.fixture.pick_file("020", "night.png");
    let findings = items(&said.run("qc --pass technical")["findings"]);
    let black = findings.iter().find(|finding| finding["code"] == "black").unwrap();
    said.run("export -o film.mp4");
    said.run(&format!("waive {} --reason night", text(&black["id"])));
    for command in [
        "rank 010",
        "suggest",
        "check night.png",
        "cut add caption text=Hello at=0 length=1s",
        "cut set 020 length=12f",
        "cut split 6f",
        "cut new short --shots 010 aspect=9:16",
        "cut list",
        "cut delete short",
        "export --preset srt -o film.srt",
        "export --draft --preset master,srt -o draft",
        "verify",
        "backups make",
        "backups list",
        "clean",
        "pack -o film.zip",
        "unpack film.zip copy",
    ] {
        said.run(command);
    }
    said.check("delivery");
}

#[test]
fn stories_and_lines() {
    let mut said = Transcript::of(Fixture::with_shots(&["Pip waits, 1s", "Pip rests, 1s"]));
    said.fixture.ok(&["cast", "add", "Pip"]);
    for command in [
        "story | variable | Pip | lamp: lit|out",
        "story value lamp out --describe dark",
        "shots | set | 010 | choices=Go -> 020; Wait -> 020 then lamp = out",
        "story show",
        "story path Wait",
        "lines add Pip Hello",
        "lines pick l1",
        "lines set l1 Goodbye",
        "lines remove l1",
        "story remove lamp",
    ] {
        said.run(command);
    }
    said.check("story");
}

#[test]
fn what_needs_no_project() {
    let mut said = Transcript::of(Fixture::bare());
    said.fixture.write("run.csv", "step,reward\n0,1\n10,2.5\n20,4\n");
    for command in [
        "settings set name=Ada",
        "settings set colour=red",
        "generators add far --kind fal --url http://127.0.0.1:9",
        "generators list",
        "generators remove far",
        "runs read run.csv",
        "man man",
        "completions bash",
    ] {
        said.run(command);
    }
    for command in
        ["doctor", "presets", "models list", "generators test animatic", "explain run.csv -o told --size 320x180"]
    {
        said.run_for_shape(command);
    }
    said.check("machine");
}
