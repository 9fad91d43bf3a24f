//! Random keys and clicks in every room, with replies held back at random. `SHOTLOCK_SEED` chooses other ones.

use std::{collections::BTreeMap, env, fs, io::ErrorKind, net::TcpListener};

use fastrand::Rng;
use shotlock_e2e::{Fixture, Value, Window, json};
use shotlock_keys::{Action, Group, Room};

const INPUTS: usize = 2000;
/// After so many inputs the room that has had the fewest is asked for, wherever the others have led.
const INPUTS_A_VISIT: usize = 50;
const TYPED: [&str; 14] =
    ["a", "e", "s", "t", "1", "2", ",", "<", "Space", "Backspace", "Tab", "Enter", "Enter", "Escape"];

/// Five shots with takes, picks, a plate, a cast sheet and findings.
fn furnished_desk() -> Fixture {
    let fixture = crate::check::fixture_with_a_fault();
    fs::create_dir_all(fixture.path("settings")).unwrap();
    fixture.write("settings/settings.toml", "fetch_models = false\n");
    fixture.cli(&["cast", "add", "Pip"]);
    for sentence in ["Pip runs, pan left, 12f", "A heron lands, push in, 12f", "An owl waits, tilt up, 12f"] {
        fixture.cli(&["shots", "add", sentence]);
    }
    fixture.cli(&["lock"]);
    fixture.cli(&["generate", "--shots", "030,040", "--takes", "2"]);
    fixture.cli(&["shots", "set", "030", &format!("plate={}", fixture.path("a.png"))]);
    fixture.shotlock().arg("-C").arg(fixture.project()).arg("qc").output().unwrap();
    fixture
}

/// What the file dialogs are answered with, by the kind of file that they ask for.
fn files(fixture: &Fixture) -> Value {
    json!({
        "folder": fixture.path(""),
        "Any": fixture.path("010.mp4"),
        "Still": fixture.path("b.png"),
        "ShotList": fixture.path("shots.txt"),
        "Sound": fixture.clip("song.mp4", "color=s=16x16:d=2[out0];sine=d=2[out1]"),
        "Captions": fixture.write("words.srt", "1\n00:00:00,500 --> 00:00:01,500\nHello\n"),
    })
}

/// Mostly a key of the room's own, and otherwise any key but the one that quits.
fn chord(random: &mut Rng, room: Room) -> &'static str {
    let own = match room {
        Room::Board => Group::Board,
        Room::Look => Group::Look,
        Room::Review => Group::Review,
        Room::Check => Group::Check,
        Room::Cut => Group::Cut,
    };
    let group = match random.u8(..10) {
        0..5 => own,
        5..7 => Group::Moving,
        _ => *random.choice(Group::ALL).unwrap(),
    };
    let chords = group.actions().filter(|&action| action != Action::Quit).flat_map(Action::default_keys);
    random.choice(chords.copied().collect::<Vec<_>>()).unwrap()
}

/// The keys that ask the palette for an action that has no key of its own.
fn command(random: &mut Rng) -> Vec<&'static str> {
    let keyless: Vec<_> = Action::ALL.iter().filter(|action| action.default_keys().is_empty()).collect();
    let words = random.choice(keyless).unwrap().title().split(|letter: char| !letter.is_ascii_alphabetic());
    let longest = words.max_by_key(|word| word.len()).unwrap();
    let letters = (0..longest.len().min(5)).map(|at| &longest[at..=at]);
    ["Ctrl+K"].into_iter().chain(letters).chain(["Enter"]).collect()
}

fn edits(fixture: &Fixture) -> usize {
    fixture.cli(&["history"])["history"].as_array().unwrap().iter().filter(|it| it["kind"] == "edit").count()
}

#[test]
fn two_thousand_random_keys_and_clicks_neither_crash_the_page_nor_damage_the_project() {
    let seed = env::var("SHOTLOCK_SEED").map_or(1, |seed| seed.parse().expect("a seed is a number"));
    let mut random = Rng::with_seed(seed);
    let fixture = furnished_desk();
    let edits_before = edits(&fixture);
    // A download would come to this proxy, which never answers.
    let proxy = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", proxy.local_addr().unwrap());
    let window =
        Window::launch(&fixture, Some(fixture.project()), &[("HTTPS_PROXY", &address), ("https_proxy", &address)]);
    window.resize(1100, 660);
    window.crash_on_exceptions();
    window.script(include_str!("random.js"), &[json!(random.u32(..1 << 30)), files(&fixture)]);

    let mut inputs_by_room = BTreeMap::<String, usize>::new();
    let mut moves = Vec::new();
    let mut sent = 0;
    let mut visits = 0;
    while sent < INPUTS {
        let fractions = [(); 3].map(|()| json!(random.f64()));
        let seen = window.script("return survey(...arguments)", &fractions);
        let latest = &moves[moves.len().saturating_sub(12)..];
        assert!(seen["crash"].is_null(), "seed {seed} crashed the page: {}\nafter {latest:#?}", seen["crash"]);
        let Some(room) = seen["room"].as_str().map(|room| room.parse::<Room>().unwrap()) else {
            open_again(&window, &fixture);
            continue;
        };
        let is_in_dialog = seen["dialog"].is_string();
        let keys = if sent >= visits * INPUTS_A_VISIT && !is_in_dialog {
            visits += 1;
            let least_used = Room::ALL.iter().min_by_key(|room| inputs_by_room.get(room.name())).unwrap();
            vec![least_used.action().default_keys()[0]]
        } else if (is_in_dialog || seen["isTyping"] == true) && random.u8(..3) == 0 {
            vec!["Escape"]
        } else if random.u8(..3) == 0 {
            Vec::new()
        } else if is_in_dialog || seen["isTyping"] == true {
            (0..random.usize(1..5)).map(|_| random.choice(TYPED).unwrap()).collect()
        } else if random.u8(..8) == 0 {
            command(&mut random)
        } else {
            (0..random.usize(1..9)).map(|_| chord(&mut random, room)).collect()
        };
        if keys.is_empty() {
            window.click_at(serde_json::from_value(seen["point"].clone()).unwrap());
        } else {
            window.press_quickly(&keys.join(" "));
        }
        let inputs = keys.len().max(1);
        sent += inputs;
        if !is_in_dialog {
            *inputs_by_room.entry(room.to_string()).or_default() += inputs;
        }
        moves.push(format!("{keys:?} at {seen}"));
    }

    window.wait_until("traffic.unanswered === 0");
    let held_back = window.script("return traffic.heldBack", &[]).as_u64().unwrap();
    drop(window);
    assert_eq!(fixture.cli(&["verify"])["damage"], json!([]));
    proxy.set_nonblocking(true).unwrap();
    assert!(proxy.accept().is_err_and(|error| error.kind() == ErrorKind::WouldBlock), "something tried to download");

    let edits = edits(&fixture) - edits_before;
    println!("Seed {seed}: {inputs_by_room:?}, {edits} edits, {held_back} replies held back.");
    assert!(Room::ALL.iter().all(|room| inputs_by_room.get(room.name()) > Some(&40)), "a room was hardly used");
    assert!(edits > 15 && held_back > 50, "too little happened");
}

/// A random key or click has closed the project.
fn open_again(window: &Window, fixture: &Fixture) {
    let open = "return __TAURI__.core.invoke('ask', { name: 'open_project', arguments: JSON.stringify({ folder: arguments[0] }) })";
    window.wait_until("traffic.unanswered === 0");
    window.script(open, &[json!(fixture.project())]);
    window.wait_for("main[data-room]");
}
