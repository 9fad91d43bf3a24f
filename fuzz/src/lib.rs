//! Each of Shotlock's own parsers, as a function of any bytes. None may panic, hang or run out of memory.
//!
//! An input that once did so becomes a seed, and the tests run every seed.

use std::{fs, io::Write, path::PathBuf, sync::LazyLock};

use shotlock_export::VectorFile;
use shotlock_generate::{comfy::Workflow, embedded};
use shotlock_media::{Clip, Ffmpeg};
use shotlock_model::{
    client_notes::ClientNotes,
    drive::{Recording, Track},
    duration,
    generator::read_setting,
    id::{MediaId, ShotId},
    lock::Draft,
    look::Sheet,
    media::{Region, Size},
    prompt, sentence,
    shot::Shot,
    story::{Condition, Effects, Variable, Walk, read_choices, read_conversation},
    time::Rate,
    words::read_dollars,
};
use shotlock_runs::{Script, Study};
use shotlock_timeline::{
    cut::{CutFields, Stillness, captions, read_points},
    explain::{Explainer, OwnSlide, RunSource, SlideKind, pages_in},
};

pub struct Target {
    pub name: &'static str,
    /// Says whether the input was accepted.
    pub read: fn(&[u8]) -> bool,
    /// The first is a good input.
    pub seeds: &'static [&'static [u8]],
}

const WORKFLOW: &[u8] = include_bytes!("../../presets/generators/comfyui-ltx-video.json");

/// A sheet, its shared strings and its styles, a line each.
const WORKBOOK: &[u8] = br#"<worksheet><sheetData><row r="1"><c r="A1" t="s"><v>0</v></c><c r="B1" t="inlineStr"><is><t>Time</t></is></c></row><row r="2"><c r="A2" t="s"><v>1</v></c><c r="B2" s="1"><v>0.00005</v></c></row></sheetData><mergeCells><mergeCell ref="A2:A3"/></mergeCells></worksheet>
<sst><si><t>Action</t></si><si><t>A fox runs</t></si></sst>
<styleSheet><numFmts><numFmt numFmtId="164" formatCode="mm:ss"/></numFmts><cellXfs><xf numFmtId="0"/><xf numFmtId="164"/></cellXfs></styleSheet>"#;

pub const TARGETS: [Target; 34] = [
    Target { name: "sentence", read: a_sentence, seeds: &[b"CU: A fox runs \"Hi\", slow push in, forest at dusk, tense, 3-5s"] },
    Target { name: "values", read: values, seeds: &[b"00:01:02:03", b"1920x1080", b"30000/1001", b"0.1,0.2,0.3,0.4", b"$1,50", b"1 min 30 s"] },
    Target {
        name: "table",
        read: |bytes| a_list(bytes, "a.csv"),
        seeds: &[b"Title\nShot;Scene;Description;Camera;Duration\n1;A;\"A fox\nruns\";pan left;0:04\n2;;An owl;CU;2,5\nTotal;;;;6,5\n"],
    },
    Target {
        name: "outline",
        read: |bytes| a_list(bytes, "a.md"),
        seeds: &[b"# Scene 1\n1. **Shot 1** (3s): A fox runs\n   - Camera: pan left\n   - VO: Hi\n\n| # | Action | Time |\n|-|-|-|\n| 2 | An owl | 0:03-0:06 |\n"],
    },
    Target {
        name: "screenplay",
        read: |bytes| a_list(bytes, "a.fountain"),
        seeds: &[b"Title: A\n\nEXT. WOOD - NIGHT #1#\n\nA fox runs. [[note]] /* cut */\n\nPIP (V.O.)\n(softly)\nHello.\n\n> CUT TO:\n"],
    },
    Target {
        name: "final_draft",
        read: |bytes| a_list(bytes, "a.fdx"),
        seeds: &[br#"<FinalDraft><Content><Paragraph Type="Character"><Text>Pip</Text></Paragraph><Paragraph Type="Dialogue"><Text>Hi</Text></Paragraph></Content></FinalDraft>"#],
    },
    Target {
        name: "office",
        read: a_document,
        seeds: &[
            br#"<document><p><t>Shots</t></p><tbl><tr><tc><p><t>Action</t></p></tc></tr><tr><tc><tcPr><gridSpan val="2"/></tcPr><p><t>A fox</t></p></tc></tr></tbl></document>"#,
            br#"<spreadsheet><table><table-row number-rows-repeated="2"><table-cell number-columns-repeated="2"><p>A fox</p></table-cell></table-row></table></spreadsheet>"#,
        ],
    },
    Target { name: "workbook", read: a_workbook, seeds: &[WORKBOOK] },
    // The seeds are tables of three rows, written by PyArrow. The second has lists of text, in the delta encodings.
    Target { name: "parquet", read: |bytes| a_run(file("run.parquet", bytes)), seeds: &[include_bytes!("three-rows.parquet"), include_bytes!("deltas.parquet")] },
    Target { name: "tracker", read: a_tracked_run, seeds: &[b"\x12\x18\x0a\x0b\x0a\x05_step\x82\x01\x010\x0a\x09\x0a\x03ret\x82\x01\x011"] },
    // The seed is FFmpeg's `testsrc2=s=128x64`, through `avifenc --grid 2x1`.
    Target { name: "heif", read: a_photograph, seeds: &[include_bytes!("two-tiles.avif")] },
    Target {
        name: "client-notes",
        read: |bytes| ClientNotes::parse(&text(bytes)).is_ok(),
        seeds: &[br#"{"shotlock_notes":1,"cut":"main","name":"Zoe","notes":[{"id":"a","text":"Dark","wants_change":true,"frame":9,"clip":"010","offset":9,"take":{"id":"t1","hash":"00","seconds":0.4,"marks":[{"tool":"box","points":[[0,0],[1,1]]}]}}]}"#],
    },
    Target {
        name: "cut-keys",
        read: |bytes| CutFields::parse(&[("ramp".to_owned(), text(bytes).to_string())], Rate::FILM, &Vec::new()).is_ok(),
        seeds: &[b"0s:1, 1.5s:0.3, 90f:200%"],
    },
    Target {
        name: "captions",
        read: some_captions,
        seeds: &[b"1\n00:00:01,000 --> 00:00:02,500\n<i>Hello</i> &amp; {\\an8}you\n\n", b"WEBVTT\n\nNOTE a\n\n01:02.000 --> 01:03.000 line:0\n<v Pip><ruby>a<rt>b</rt></ruby>&#x41;\n"],
    },
    Target {
        name: "lut",
        read: |bytes| shotlock_export::Cube::read(&file("a.cube", bytes)).is_ok(),
        seeds: &[b"TITLE \"a\"\nLUT_1D_SIZE 2\nDOMAIN_MIN 0 0 0\nDOMAIN_MAX 1 1 1\n0 0 0\n1 1 1\n", b"LUT_3D_SIZE 2\n0 0 0\n1 0 0\n0 1 0\n1 1 0\n0 0 1\n1 0 1\n0 1 1\n1 1 1\n"],
    },
    Target {
        name: "slides",
        read: some_slides,
        seeds: &[b"Method;Success $\\uparrow$;Error\nOurs;92% \xc2\xb1 1;{{a, b}}\nSAC;18/20;0,9\n", b"| a | b |\n|-|-|\n| $x$ | **1** |\n"],
    },
    Target { name: "pages", read: some_pages, seeds: &[b"1, 4-6,9\xe2\x80\x9312", b"0-1", b"1-300"] },
    Target { name: "latex", read: |bytes| shotlock_export::check_latex(&text(bytes)).is_ok(), seeds: &[br"It is $\frac{a}{\sqrt{b_1}} \left( \sum_t x^t \right)$"] },
    Target {
        name: "pdf",
        read: |bytes| VectorFile::pdf(bytes.into()).and_then(|file| file.figure(0, Size::new(64, 64))).is_ok(),
        seeds: &[b"%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 16 9]/Contents 4 0 R>>endobj\n4 0 obj<</Length 21>>stream\n1 0 0 rg 2 2 9 5 re f\nendstream endobj\ntrailer<</Root 1 0 R>>\n%%EOF"],
    },
    Target {
        name: "svg",
        read: |bytes| VectorFile::svg(bytes).and_then(|file| file.figure(0, Size::new(64, 64))).is_ok(),
        seeds: &[br#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 9"><path d="M2 2h9v5z" fill="red"/><text y="8">a</text></svg>"#],
    },
    Target {
        name: "translations",
        read: |bytes| shotlock_export::play::read_translations(&text(bytes)).is_ok(),
        seeds: &[b"text;translation;where\nWhat now?;\"Alors ; quoi ?\";Shot 010\n"],
    },
    Target {
        name: "world-stream",
        read: a_world_stream,
        seeds: &[b"loading\n{\"width\":16,\"height\":16,\"fps\":24,\"controls\":[{\"name\":\"a\",\"min\":0,\"max\":2,\"default\":1}]}\n{\"frame\":true}\n"],
    },
    Target { name: "workflow", read: a_workflow, seeds: &[WORKFLOW] },
    Target {
        name: "embedded",
        read: |bytes| ["parameters", "prompt", "comment"].map(|name| embedded::from_text(&[(name.into(), text(bytes))].into()).is_some()).contains(&true),
        seeds: &[b"a fox\nNegative prompt: text\nSteps: 20, Sampler: Euler, Seed: 7, Size: 512x512, Model: m", WORKFLOW],
    },
    Target {
        name: "logs",
        read: |bytes| a_run(file("run.csv", bytes)),
        seeds: &[
            b"method,seed,step,reward\na,1,0,1\na,1,5,2\nb,1,0,nan\nb,1,9,1e9\n",
            b"#{\"t_start\": 1}\nr,l,t,is_success\n1,2,3,True\n2,2,4,False\n",
            b"method,checkpoint,outcome,failure_type,split,domain,stage\na,5k,success,,test,sim,shadow\nb,5k,fail,slips,train,real,\n",
            b"{\"_step\":0,\"a\":{\"loss\":1}}\n{\"_step\":1,\"a\":{\"loss\":NaN}}\n",
        ],
    },
    Target { name: "events", read: some_events, seeds: &[b"\x10\x01\x2a\x0a\x0a\x08\x0a\x01a\x15\0\0\x80\x3f\xff\x10\x02\x2a\x0a\x0a\x08\x0a\x01a\x15\0\0\0\x40"] },
    Target {
        name: "arrays",
        read: an_array,
        seeds: &[b"\x93NUMPY\x01\0\x3a\0{'descr': '<i4', 'fortran_order': False, 'shape': (2,), }\n\x01\0\0\0\x02\0\0\0"],
    },
    Target { name: "webp", read: an_animation, seeds: &[include_bytes!("two-frames.webp")] },
    Target {
        name: "rules",
        read: some_rules,
        seeds: &[
            b"Go; on -> 030 if a != b | c and n >= 1 then a = b; n -= 1; -> 040",
            b"a = b, n < 2",
            b"n + 1",
            b"a: b | c = c",
            b"n: 3..-1",
            b"n: -5..9000 = 20",
            b"n: 3000000000|3000000001",
        ],
    },
    Target {
        name: "story",
        read: a_story,
        seeds: &[b"2,Go back,1,Shot 3\na: b|c\nn: 0..3\nOn -> 3; Up -> 2 then n + 1\n-> 3 if n > 2 then a = c; Go back -> 1\n\n"],
    },
    Target {
        name: "conversation",
        read: a_conversation,
        seeds: &[b"[if gold = 5..9] Ada (aside) (voice john): At 9:45.\nAda: {library: on the stairs}\n: [Silence]\n"],
    },
    Target {
        name: "ink",
        read: an_ink_script,
        seeds: &[include_bytes!("../../pipeline/ink/tests/ink/scripts/ferry.ink"), include_bytes!("../../pipeline/ink/tests/ink/scripts/well.ink")],
    },
    Target {
        name: "drive",
        read: |bytes| Recording::scripted(&text(bytes), Rate::FILM).and_then(|it| it.track(Rate::FILM, 1.5)).is_ok(),
        seeds: &[b"w 1s, wdl 12f; - 0.5s"],
    },
    Target {
        name: "track",
        read: |bytes| Track::read(&text(bytes)).map(|track| track.fitted(Rate::FILM, 48)).is_ok(),
        seeds: &[br#"{"format":1,"rate":"30000/1001","frames":[{"keys":"wd","look":[1,-0.5],"position":[0,0.1,0.2],"yaw":2,"pitch":0},{}]}"#],
    },
];

static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().expect("a temporary folder"));

fn some_slides(bytes: &[u8]) -> bool {
    let read = |(kind, field)| {
        let mut slide = OwnSlide::of(kind, "010".parse().expect("an id"));
        slide
            .set(field, &text(bytes))
            .and_then(|()| shotlock_runs::own_figure(&slide, "", &Explainer::default()))
            .is_ok()
    };
    let others = [SlideKind::Points, SlideKind::Equation, SlideKind::Grid];
    let fields = others.into_iter().flat_map(|kind| kind.fields().into_iter().map(move |(field, ..)| (kind, field)));
    fields.for_each(|field| _ = read(field));
    read((SlideKind::Table, "table"))
}

/// A page that is chosen must be in the deck.
fn some_pages(bytes: &[u8]) -> bool {
    let read = |all| pages_in(&text(bytes), all).map(|pages| assert!(pages.iter().all(|&page| page < all))).is_ok();
    [0, 1, 300, usize::MAX].map(read).contains(&true)
}

/// The bytes of the smallest frame follow, or no input would be long enough to hold one.
fn a_world_stream(bytes: &[u8]) -> bool {
    shotlock_generate::world::frames_in(&[bytes, &[128; 16 * 16 * 3]].concat(), Rate::FILM) > 0
}

fn file(name: &str, bytes: &[u8]) -> PathBuf {
    let path = FOLDER.path().join(name);
    fs::write(&path, bytes).expect("the input is written");
    path
}

fn text(bytes: &[u8]) -> String {
    shotlock_support::text::decode(bytes).text
}

fn a_sentence(bytes: &[u8]) -> bool {
    let text = text(bytes);
    drop((prompt::without_duration(&text, Rate::FILM), sentence::spoken_line(&text)));
    sentence::read(&text, Rate::FILM).parts.subject.is_some()
}

fn values(bytes: &[u8]) -> bool {
    let text = text(bytes);
    let read = [
        duration::parse(&text, Rate::FILM).is_ok(),
        text.parse::<Rate>().is_ok_and(|rate| rate.frames(1.0) > 0),
        text.parse::<Size>().is_ok(),
        text.parse::<Region>().is_ok(),
        text.parse::<ShotId>().is_ok(),
        text.parse::<MediaId>().is_ok(),
        read_points(&text).is_ok(),
        read_dollars(&text).is_ok(),
        read_setting("steps", &text).is_ok(),
        Stillness::read(&format!("Slides and held frames, of 9 frames: {text}"), 9).is_some_and(|it| it.covers([1, 2])),
    ];
    read.contains(&true)
}

/// A project stores conditions and effects as text, and a dump its variables, so they must read back.
fn some_rules(bytes: &[u8]) -> bool {
    let text = text(bytes);
    let read = [
        text.parse::<Condition>().map(|it| assert_eq!(it.to_string().parse(), Ok(it))),
        text.parse::<Effects>().map(|it| assert_eq!(it.to_string().parse(), Ok(it))),
        Variable::declared(&text).map(|it| assert_eq!(Variable::declared(&it.declaration()), Ok(it))),
        read_choices(&text).map(drop),
    ];
    read.iter().any(Result::is_ok)
}

fn a_conversation(bytes: &[u8]) -> bool {
    read_conversation(&text(bytes)).is_ok()
}

fn an_ink_script(bytes: &[u8]) -> bool {
    let story = shotlock_ink::read(&text(bytes), &|_| Ok(String::new()), Rate::FILM);
    let draft = story.and_then(|story| shotlock_ink::merge(story, &Draft::default(), Rate::FILM));
    draft.and_then(|(draft, _)| shotlock_ink::write(&draft, true)).is_ok()
}

/// The first line is a path. Each other is a variable, or else the choices of a shot.
fn a_story(bytes: &[u8]) -> bool {
    let (text, mut sheet, mut shots) = (text(bytes), Sheet::default(), Vec::new());
    let (path, rest) = text.split_once('\n').unwrap_or_default();
    for line in rest.lines() {
        if let Ok(mut variable) = Variable::declared(line) {
            (variable.everywhere, variable.values[0].words) = (true, "it shows".into());
            sheet.variables.push(variable);
        } else {
            let mut shot = Shot::new((shots.len() + 1).to_string().parse().expect("an id"), "", Rate::FILM);
            shot.rules.choices = read_choices(line).unwrap_or_default();
            shots.push(shot);
        }
    }
    Walk::of(&[sheet], &shots).and_then(|walk| walk.way(path).map(|_| walk.routes())).is_ok()
}

fn a_list(bytes: &[u8], name: &str) -> bool {
    shotlock_shotlist::read(bytes, name, Rate::FILM)
        .and_then(|list| shotlock_shotlist::merge(&list, &[], &[], Rate::FILM))
        .is_ok()
}

fn some_captions(bytes: &[u8]) -> bool {
    let cues = captions::read(&text(bytes));
    cues.iter().flatten().for_each(|cue| drop(captions::pages(&cue.text, captions::NARROW_LINE)));
    cues.is_ok()
}

fn a_workflow(bytes: &[u8]) -> bool {
    Workflow::parse(&text(bytes)).and_then(|workflow| workflow.inputs(&Default::default())).is_ok()
}

/// Drafts from it too.
fn a_run(path: PathBuf) -> bool {
    Study::read(&[RunSource { path, method: None }], FOLDER.path())
        .map(|study| Script::of(&study, &Explainer::default()))
        .is_ok()
}

/// The checksums are made right, or no input would get past them.
fn some_events(bytes: &[u8]) -> bool {
    let summed =
        |data: &[u8]| [data, &crc32c::crc32c(data).rotate_right(15).wrapping_add(0xA282_EAD8).to_le_bytes()].concat();
    let records = bytes
        .split(|&byte| byte == 0xFF)
        .flat_map(|event| [summed(&(event.len() as u64).to_le_bytes()), summed(event)]);
    a_run(file("events.out.tfevents", &records.flatten().collect::<Vec<_>>()))
}

fn zipped<'a>(parts: impl IntoIterator<Item = (&'a str, &'a [u8])>) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in parts {
        let stored = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        zip.start_file(name, stored).expect("an entry");
        zip.write_all(bytes).expect("its bytes");
    }
    zip.finish().expect("an archive").into_inner()
}

fn an_array(bytes: &[u8]) -> bool {
    a_run(file("evaluations.npz", &zipped(["timesteps.npy", "results.npy", "successes.npy"].map(|name| (name, bytes)))))
}

fn a_document(bytes: &[u8]) -> bool {
    ["word/document.xml", "content.xml"].map(|part| a_list(&zipped([(part, bytes)]), "a.zip")).contains(&true)
}

fn a_workbook(bytes: &[u8]) -> bool {
    let frame: [(_, &[u8]); 3] = [
        ("_rels/.rels", br#"<Relationships><Relationship Id="r" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument" Target="xl/workbook.xml"/></Relationships>"#),
        ("xl/workbook.xml", br#"<workbook><sheets><sheet name="Shots" r:id="r"/></sheets></workbook>"#),
        ("xl/_rels/workbook.xml.rels", br#"<Relationships><Relationship Id="r" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/worksheet" Target="worksheets/a.xml"/></Relationships>"#),
    ];
    let parts = ["xl/worksheets/a.xml", "xl/sharedStrings.xml", "xl/styles.xml"];
    a_list(&zipped(parts.into_iter().zip(bytes.split(|&byte| byte == b'\n')).chain(frame)), "a.xlsx")
}

/// One record of a W&B run, with a checksum that is right.
fn a_tracked_run(bytes: &[u8]) -> bool {
    let chunk = [&[1], bytes].concat();
    let (sum, length) = (crc32fast::hash(&chunk).to_le_bytes(), (bytes.len() as u16).to_le_bytes());
    a_run(file("run.wandb", &[&b":W&B\xe1\xbe\x00"[..], &sum, &length, &chunk].concat()))
}

static FFMPEG: LazyLock<Ffmpeg> = LazyLock::new(|| Ffmpeg::locate(None).expect("FFmpeg is installed"));

fn an_animation(bytes: &[u8]) -> bool {
    let (path, scratch) = (file("a.webp", bytes), tempfile::tempdir().expect("a temporary folder"));
    // Anything else would go to FFmpeg, which is not ours to fuzz.
    let is_webp = bytes.starts_with(b"RIFF") && bytes.get(8..12) == Some(b"WEBP");
    is_webp && embedded::read(&FFMPEG, &path).is_none() && Clip::open(&FFMPEG, &path, scratch.path()).is_ok()
}

fn a_photograph(bytes: &[u8]) -> bool {
    let scratch = tempfile::tempdir().expect("a temporary folder");
    bytes.get(4..12) == Some(b"ftypavif") && Clip::open(&FFMPEG, &file("a.avif", bytes), scratch.path()).is_ok()
}

#[test]
fn each_targets_first_seed_is_accepted_and_no_seed_panics() {
    for target in TARGETS {
        let accepted: Vec<_> = target.seeds.iter().map(|seed| (target.read)(seed)).collect();
        assert!(accepted[0], "{}", target.name);
    }
}
