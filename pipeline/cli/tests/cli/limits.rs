//! What is past a limit is refused without the work: under a cap on memory, and on processor time.

#![cfg(target_os = "linux")]

use std::fs::File;

use serde_json::json;

use crate::fixture::{Fixture, Run, items};

/// 400 MB of data, and 5 s of a processor. Reading any of these inputs whole would pass one of them.
const CAPS: &str = r#"ulimit -d 400000 -t 5; exec "$@""#;

fn capped(fixture: &Fixture, words: &str) -> Run {
    let own = fixture.command(&Vec::from_iter(words.split(' ')));
    let output =
        fixture.program("bash").args(["-c", CAPS, "-"]).arg(own.get_program()).args(own.get_args()).output().unwrap();
    assert!(output.status.code().is_some(), "{words:.80} ran into a cap: {}", output.status);
    Run::of(&output)
}

/// Each command must name its limit, and all of them change nothing.
#[track_caller]
fn assert_refused(fixture: &Fixture, refusals: &[(&str, &str)]) {
    let before = fixture.fingerprint();
    let unmet = refusals.iter().filter_map(|(words, limit)| {
        let run = capped(fixture, words);
        (run.status != Some(2) || !run.stderr.replace(',', "").contains(limit))
            .then(|| format!("{words:.80}: {:.300}", run.stderr))
    });
    assert_eq!((unmet.collect::<Vec<_>>(), fixture.fingerprint()), (Vec::new(), before));
}

/// Only its header is there.
fn huge_png(fixture: &Fixture, name: &str, side: u32) {
    let mut writer = png::Encoder::new(File::create(fixture.path(name)).unwrap(), side, side).write_header().unwrap();
    writer.write_chunk(png::chunk::IDAT, &[0x78, 0x9C, 0x63, 0, 0]).unwrap();
}

#[test]
fn what_is_past_a_limit_is_refused_with_that_limit() {
    let fixture = Fixture::with_shots(&["One, 1s"]);
    huge_png(&fixture, "wide.png", 40_000);
    huge_png(&fixture, "dense.png", 13_000);
    fixture.ffmpeg("-f lavfi -i color=s=16x16:r=1/600:d=25200 -pix_fmt yuv420p", "long.mp4");
    fixture.ffmpeg("-f lavfi -i color=s=33000x16:r=2:d=1 -c:v ffv1", "wide.mkv");
    fixture.write("many.txt", "A fox runs, 1s\n".repeat(20_001));
    for (name, gigabytes) in [
        ("big.csv", 2),
        ("big.srt", 2),
        ("big.cube", 2),
        ("big.json", 2),
        ("big.ttf", 2),
        ("big.png", 2),
        ("big.mp4", 101),
    ] {
        File::create(fixture.path(name)).and_then(|file| file.set_len(gigabytes * 1_000_000_000)).unwrap();
    }
    fixture.write("deep.json", "[".repeat(1_000_000));
    fixture.write("deep.jsonl", "{\"a\":".repeat(1_000_000));
    fixture.write("deep.md", ">".repeat(200_000));
    fixture.write("settings/presets/platforms/deep.toml", format!("title = {}", "[".repeat(1_000_000)));
    let refusals = [
        ("look set --ref wide.png", "32768"),
        ("takes add 010 dense.png", "150"),
        ("takes add 010 long.mp4", "6 hours"),
        ("takes add 010 wide.mkv", "32768"),
        ("takes add 010 big.mp4", "100 GB"),
        ("look set --ref big.png", "1 GB"),
        ("shots import many.txt", "20000"),
        ("shots import big.csv", "32 MB"),
        ("shots import deep.md", "no shots"),
        ("shots set 010 seconds=2h", "hour"),
        ("runs read big.csv", "1 GB"),
        ("runs read deep.jsonl", "no rows"),
        ("cut captions big.srt", "8 MB"),
        ("cut set lut=big.cube", "128 MB"),
        ("cut set font=big.ttf", "128 MB"),
        ("generators add a --kind comfyui --workflow big.json", "16 MB"),
        ("generators add a --kind comfyui --workflow deep.json", "recursion"),
        ("export --preset deep -o a.mp4", "recurs"),
        ("new other --size 9000x9000", "8192"),
    ];
    assert_refused(&fixture, &refusals);
}

#[test]
fn a_small_file_that_unpacks_past_a_limit_is_refused() {
    let fixture = Fixture::with_shots(&[]);
    let script = "
import zipfile, pyarrow, pyarrow.parquet, xlwt
pyarrow.parquet.write_table(pyarrow.table({'reward': pyarrow.chunked_array([pyarrow.repeat(1, 10**6)] * 101)}), 'dense.parquet')
notes = pyarrow.DictionaryArray.from_arrays([0] * 2000, ['a' * 10**6])
lists = pyarrow.table({'notes': pyarrow.ListArray.from_arrays([0, 2000], notes)})
pyarrow.parquet.write_table(lists, 'lists.parquet', dictionary_pagesize_limit=10**7, write_statistics=False)
pyarrow.parquet.write_table(pyarrow.table({'action': [list(range(10_001))]}), 'wide.parquet')
pyarrow.parquet.write_table(pyarrow.table({'reward': [1, 2]}), 'brotli.parquet', compression='brotli')
with zipfile.ZipFile('dense.xlsx', 'w', zipfile.ZIP_DEFLATED) as archive:
    archive.writestr('xl/workbook.xml', ' ' * 70_000_000)
workbook = xlwt.Workbook()
for nth in range(501):
    workbook.add_sheet(str(nth)).write(0, 0, 'A fox runs')
workbook.save('sheets.xls')
";
    let Some(_) = fixture.python("packed files past a limit", script) else { return };
    assert_refused(
        &fixture,
        &[
            ("runs read dense.parquet", "100 million"),
            ("runs read lists.parquet", "1 GB"),
            ("runs read wide.parquet", "10000 columns"),
            ("runs read brotli.parquet", "Brotli"),
            ("shots import dense.xlsx", "64 MB"),
            ("shots import sheets.xls", "500 sheets"),
        ],
    );
}

#[test]
fn slides_notes_translations_ink_and_the_bin_past_a_limit_are_refused() {
    let fixture = Fixture::with_shots(&["One, 6f"]);
    fixture.pick_file("010", &fixture.clip("clip.mp4", 0.25));
    for name in ["big.pdf", "big.svg", "big.json", "big.txt", "web/languages/fr.csv"] {
        File::create(fixture.path(&fixture.write(name, ""))).and_then(|file| file.set_len(2_000_000_000)).unwrap();
    }
    fixture.write("talk.pdf", crate::explain::DECK);
    fixture.write("deep.svg", format!("<svg xmlns='http://www.w3.org/2000/svg'>{}", "<g>".repeat(100_000)));
    let notes =
        vec![json!({ "id": "a", "text": "Dark", "wants_change": false, "frame": 0, "clip": "010", "offset": 0 }); 2001];
    fixture.write(
        "many.json",
        json!({ "shotlock_notes": 1, "cut": "main", "name": "Client", "notes": notes }).to_string(),
    );
    fixture.write("deep.ink", format!("{}a{}\n", "{true:".repeat(10_000), "}".repeat(10_000)));
    fixture.write(
        "many.ink",
        String::from_iter((0..201).map(|nth| format!("INCLUDE {}\n", fixture.write(&format!("{nth}.ink"), "")))),
    );
    (0..2001).for_each(|nth| drop(fixture.write(&format!("downloads/{nth}.png"), "")));
    let refusals = [
        ("slides add deck big.pdf", "500 MB"),
        ("slides add figure big.svg", "500 MB"),
        ("slides add figure deep.svg", "not an SVG that can be read"),
        ("slides add points big.txt", "20 kB"),
        (&format!("slides add deck talk.pdf pages={}1", "1-2,".repeat(100)), "200 pages"),
        (&format!("slides add equation latex={}a{}", "{".repeat(4000), "}".repeat(4000)), "Recursion limit"),
        ("notes import big.json", "32 MB"),
        ("notes import many.json", "2000 notes"),
        ("shots import deep.ink", "30 levels"),
        ("shots import many.ink", "200"),
        ("bin add downloads", "2000 files"),
    ];
    assert_refused(&fixture, &refusals);
    capped(&fixture, "export --draft --force --preset web -o web").refused(2, "bad-input", "32 MB");
}

#[test]
fn a_parquet_page_that_overstates_its_size_is_refused_and_a_sound_one_is_read() {
    let fixture = Fixture::with_shots(&[]);
    let script = include_str!("limits/write_parquet.py");
    let Some(_) = fixture.python("damaged Parquet pages", script) else { return };
    for kind in ["dictionary", "unpacked", "values", "lengths-1.0", "lengths-2.0", "suffixes-1.0", "suffixes-2.0"] {
        let read = capped(&fixture, &format!("runs read sound/{kind}.parquet")).succeeded();
        assert!(read.to_string().contains("reward"), "{kind}: {read}");
        assert_refused(&fixture, &[(&format!("runs read damaged/{kind}.parquet"), "declares more than it holds")]);
    }
}

/// A dump in which each of so many shots has a choice that turns on a variable of its own.
fn forking(fixture: &Fixture, name: &str, count: usize, words: &str) {
    fixture.ok(&["dump", name]);
    let variable = |nth| format!("[[cast.variable]]\nis = 'v{nth}: off | on'\nvalue.on.words = '{words}'\n");
    let sheet = "style = ''\navoid = ''\n[[cast]]\nname = 'Pip'\nkind = 'character'\ndescription = ''\n";
    fixture.write(&format!("{name}/look.toml"), sheet.to_owned() + &String::from_iter((0..count).map(variable)));
    let shot = |nth| format!("[[shot]]\nid = 's{nth}'\nsentence = 'Pip walks, 1s'\n");
    let fork =
        |nth| format!("{}choices = ['Yes -> s{next} then v{nth} = on', 'No -> s{next}']\n", shot(nth), next = nth + 1);
    fixture.write(&format!("{name}/shots.toml"), String::from_iter((0..count).map(fork)) + &shot(count));
}

#[test]
fn a_story_or_a_drive_past_a_limit_is_refused_with_its_count() {
    let fixture = Fixture::with_shots(&[]);
    for (name, count, words) in [
        ("five", 5, "lit"),
        ("six", 6, "lit"),
        ("forty", 40, "lit"),
        ("most", 200, "lit"),
        ("more", 201, ""),
        ("unseen", 40, ""),
    ] {
        forking(&fixture, name, count, words);
    }
    // Each of these is at its limit.
    fixture.ok(&["apply", "five"]);
    fixture.ok(&["story", "variable", "Pip", "count: 1..128"]);
    fixture.ok(&["shots", "drive", "s0", "w 60s, s 60s"]);
    fixture.ok(&["lines", "add", "Pip", &"é".repeat(500)]);
    fixture.ok(&["shots", "set", "s0", &format!("choices=Yes->s1 then v0=on;{}", "No->s1;".repeat(8))]);
    fixture.ok(&["story", "variable", "Pip", "spare: off | on"]);
    fixture.ok(&["story", "value", "spare", "on", "--describe", "lit"]);
    assert_eq!(items(&fixture.shots()[5]["variants"]).len(), 32);

    let track = |rate: &str, frames: usize| {
        format!(r#"{{"format":1,"rate":"{rate}","frames":[{}{{}}]}}"#, "{},".repeat(frames - 1))
    };
    fixture.write("long.json", track("24", 120 * 24 + 1));
    fixture.write("dense.json", track("1000000", 5_500_000));
    fixture.write("deep.json", format!(r#"{{"frames":[{{"a":{}"#, "[".repeat(1_000_000)));
    File::create(fixture.path("big.json")).and_then(|file| file.set_len(2_000_000_000)).unwrap();
    fixture.write("big.ink", "Pip: Hello.\n".repeat(400_000));
    let values = Vec::from_iter((0..129).map(|nth| format!("v{nth}"))).join("|");
    // A tab is a space that does not part two arguments.
    let refusals = [
        ("apply six --force", "Shot s6 would have 64 variants and the limit is 32"),
        ("apply forty --force", "Shot s11 would have at least"),
        ("apply most --force", "would have at least"),
        ("apply more --force", "200 variables"),
        ("apply unseen --force", "100000 situations"),
        ("shots set s4 choices=Yes->s5\tthen\tv4=on;No->s5;Or->s5\tthen\tspare=on", "Shot s5 would have 48 variants"),
        ("story variable Pip count:0..10001", "at most 10000 apart"),
        ("story variable Pip count:-2000000000..2000000000", "at most 10000 apart"),
        (&format!("story variable Pip count:{values}"), "129 values"),
        (&format!("story variable Pip {}:a|b", "n".repeat(41)), "1 to 40 letters"),
        (
            &format!("shots set s0 choices={}", String::from_iter((0..10).map(|nth| format!("Go{nth}->s1;")))),
            "9 of them with words",
        ),
        (&format!("shots set s0 choices={}", "->s1;".repeat(257)), "256 choices"),
        (&format!("shots set s0 requires={}", "v0=on,".repeat(2000)), "10000 characters"),
        (&format!("lines add Pip {}", "é".repeat(501)), "500 characters"),
        ("shots drive s0 w\t120s,s\t1f", "120 s"),
        (&format!("shots drive s0 {}", "w\t59min,".repeat(10_000)), "120 s"),
        ("shots set s0 drive=long.json", "120 s"),
        ("shots set s0 drive=dense.json", "150000 frames"),
        ("shots set s0 drive=deep.json", "recursion"),
        ("shots set s0 drive=big.json", "16 MB"),
        ("shots import big.ink", "4 MB"),
        (&format!("shots set s0 conversation={}", "Pip:\tHello.\n".repeat(501)), "500"),
    ];
    assert_refused(&fixture, &refusals);
}
