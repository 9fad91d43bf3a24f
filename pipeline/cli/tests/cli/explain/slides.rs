//! A person's own slides, the plots' fields, and numbers that stay tied to the logs.

use serde_json::{Value, json};

use super::{claims::drafted, fact};
use crate::{
    film::{Picture, assert_colour},
    fixture::{Fixture, column, items, text},
};

/// Two pages of 16 by 9 points, of which the first is red and the second blue.
pub const DECK: &str = "%PDF-1.4
1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj
2 0 obj<</Type/Pages/Kids[3 0 R 4 0 R]/Count 2>>endobj
3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 16 9]/Contents 5 0 R>>endobj
4 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 16 9]/Contents 6 0 R>>endobj
5 0 obj<</Length 22>>stream
1 0 0 rg 0 0 16 9 re f
endstream endobj
6 0 obj<</Length 22>>stream
0 0 1 rg 0 0 16 9 re f
endstream endobj
trailer<</Root 1 0 R>>
%%EOF";

/// A project with no shot, so that its film is only the slides of a test.
fn blank() -> Fixture {
    let fixture = Fixture::bare();
    fixture.ok(&["new", "project", "--size", "320x180", "--fps", "4"]);
    fixture
}

impl Fixture {
    #[track_caller]
    fn slide(&self, words: &[&str]) -> String {
        text(&self.ok(&[&["slides", "add"], words].concat())["slides"][0]["shot"]).into()
    }

    fn svg_of(&self, shot: &[&str]) -> String {
        self.ok(&[&["slides", "svg", "-o", "slide.svg", "--force"], shot].concat());
        String::from_utf8(self.read("slide.svg")).unwrap()
    }

    fn findings_of(&self, code: &str) -> Vec<Value> {
        items(&self.run(&["qc"]).json["findings"]).into_iter().filter(|finding| finding["code"] == code).collect()
    }
}

/// How many pixels of the part under the heading are bright.
fn ink(picture: &Picture) -> usize {
    picture.luma()[320 * 45..].iter().filter(|&&luma| luma > 120).count()
}

#[test]
fn a_deck_becomes_shots_and_a_page_of_it_a_figure() {
    let fixture = blank();
    fixture.write("talk.pdf", DECK);
    fixture.slide(&["deck", "talk.pdf", "length=2s"]);
    fixture.slide(&["figure", "talk.pdf", "page=2", "heading=Our method", "length=2s"]);
    assert_eq!(column(&items(&fixture.ok(&["slides", "list"])["slides"]), "kind"), json!(["deck", "deck", "figure"]));
    let pictures = fixture.export("film.mp4", &[]).pictures_at(&[4, 13, 22]);
    for (picture, colour) in pictures.iter().zip([[255, 0, 0], [0, 0, 255], [0, 0, 255]]) {
        assert_colour(picture.rgb(160, 100), colour, 12, "a page");
    }
    fixture.ok(&["undo"]);
    assert_eq!(fixture.shots().len(), 2);
}

#[test]
fn points_appear_in_turn_and_are_drawn_again_for_an_upright_cut() {
    let fixture = blank();
    fixture.slide(&["points", "heading=Plan", "points=Vary the lag; Push the ball; Test on a real tray", "length=8s"]);
    let seen: Vec<_> = fixture.export("film.mp4", &[]).pictures_at(&[4, 31]).iter().map(ink).collect();
    assert!(seen[0] > 0 && seen[1] > 2 * seen[0], "{seen:?}");

    fixture.ok(&["cut", "new", "upright", "aspect=9:16"]);
    let film = fixture.export("upright.mp4", &["--cut", "upright"]);
    let picture = &film.pictures_at(&[31])[0];
    // The heading is far above where a wide slide between bars would start.
    assert!(picture.luma()[..180 * 70].iter().any(|&luma| luma > 150));
}

#[test]
fn a_grid_plays_its_clips_in_their_places_and_at_their_own_speeds() {
    let fixture = blank();
    let turning = |from: &str| {
        format!("-f lavfi -i color={from}:s=160x90:r=8:d=4,drawbox=c=white:t=fill:enable='gte(t,2)' -pix_fmt yuv420p")
    };
    let clips =
        ["red", "lime", "blue", "magenta"].map(|colour| fixture.ffmpeg(&turning(colour), &format!("{colour}.mp4")));
    let fields = [
        "columns=Ours; Theirs",
        "rows=Seen; Unseen",
        "speed=1; 1; 1; 4",
        "outcomes=success; failure; -; -",
        "footage=simulated",
    ];
    fixture.slide(&[&["grid"], &clips.each_ref().map(String::as_str)[..], &fields].concat());
    let picture = &fixture.export("film.mp4", &[]).pictures_at(&[3])[0];
    let middle_of = |colour: [u8; 3]| {
        let is_it = |&(x, y): &(usize, usize)| picture.rgb(x, y).iter().zip(colour).all(|(a, b)| a.abs_diff(b) < 20);
        let found: Vec<_> = (0..180).flat_map(|y| (0..320).map(move |x| (x, y))).filter(is_it).collect();
        (found.len() > 1000)
            .then(|| found.iter().fold([0, 0], |[xs, ys], (x, y)| [xs + x, ys + y]).map(|sum| sum / found.len()))
    };
    let [red, green, blue, white] =
        [[255, 0, 0], [0, 255, 0], [0, 0, 255], [255; 3]].map(|colour| middle_of(colour).unwrap());
    assert!(red[0] < green[0] && red[1] < blue[1] && blue[0] < white[0] && green[1] < white[1]);
    assert_eq!(middle_of([255, 0, 255]), None, "the fast clip has already turned white");
}

#[test]
fn a_slide_that_cannot_be_drawn_is_refused_with_its_cause_and_changes_nothing() {
    let fixture = blank();
    fixture.write("talk.pdf", DECK);
    fixture.write("broken.pdf", "not a PDF");
    fixture.write("linked.svg", r#"<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><image href="a.png" width="9" height="9"/></svg>"#);
    let clip = fixture.clip("a.mp4", 1.0);
    let before = fixture.fingerprint();
    for (words, code, cause) in [
        (&["equation", r"latex=\frac{a}{"][..], "bad-input", "LaTeX"),
        (&["points", r"points=It is $\nothing$"], "bad-input", "LaTeX"),
        (&["points", "points=It wins {{Ours, success}}"], "not-found", "no fact"),
        (&["table", "table=Only a header, here"], "bad-input", "a header and a row"),
        (&["figure", "talk.pdf", "page=3"], "bad-input", "from 1 to 2"),
        (&["equation", r"latex=\begin{alignat}{99999}a\end{alignat}"], "bad-input", "number of columns"),
        (&["figure", "linked.svg"], "bad-media", "embedded"),
        (&["deck", "broken.pdf"], "bad-media", "broken.pdf"),
        (&["grid", &clip, &clip, &clip, "columns=A; B", "rows=C"], "bad-input", "3 clips"),
    ] {
        fixture.run(&[&["slides", "add"], words].concat()).refused(2, code, cause);
    }
    assert_eq!(fixture.fingerprint().0, before.0);
}

#[test]
fn a_table_reads_alike_from_csv_and_markdown_and_an_equation_is_typeset() {
    let fixture = blank();
    fixture.write("a.csv", "\u{feff}Method;Success;Error\r\nOurs;92%;1.3\r\nTheirs;71%;0.9\r\n");
    fixture.write(
        "a.md",
        "| Method | Success | Error |\n|:--|--:|--:|\n| Ours | **92%** | 1.3 |\n| Theirs | 71% | 0.9 |\n",
    );
    let svg = |words: &[&str]| fixture.svg_of(&[&fixture.slide(&[words, &["length=1s"]].concat())]);
    let marked = svg(&["table", "a.csv"]);
    assert!(marked == svg(&["table", "a.md"]) && marked != svg(&["table", "a.md", "best=none"]));
    // Both spellings are the same formula, which typed text would not be.
    assert!(svg(&["equation", r"latex=\frac ab"]) == svg(&["equation", r"latex=\frac{a}{b}"]));
}

#[test]
fn a_named_fact_follows_the_logs_and_a_typed_number_is_held_to_them() {
    let fixture = Fixture::bare();
    let trials = |won: usize| {
        fixture.write(
            "runs/episodes.csv",
            format!("method,success\n{}{}", "Ours,1\n".repeat(won), "Ours,0\n".repeat(10 - won)),
        )
    };
    trials(6);
    let explained = fixture.explain(&["runs", "--fps", "4"]);
    let facts = items(&explained["facts"]);
    let name =
        facts.iter().find(|fact| text(&fact["value"]).starts_with("60%")).map(|fact| text(&fact["name"])).unwrap();
    let [tied, line] = ["points", "line"].map(|field| format!("{field}=Ours succeeds in {{{{{name}}}}} of trials."));
    let own = fixture.slide(&["points", &tied, &line]);
    let typed = fixture.slide(&["points", "points=Ours succeeds in 60% of trials"]);
    assert_eq!(fixture.findings_of("fact"), [json!(null); 0]);

    let pick_of = |shot: &str| fixture.takes().into_iter().filter(|take| take["shot"] == shot).count();
    trials(9);
    fixture.explain(&[]);
    assert_eq!([pick_of(&own), pick_of(&typed)], [2, 1]);
    fixture.ok(&["export", "--preset", "srt", "-o", "film.srt"]);
    assert!(String::from_utf8(fixture.read("film.srt")).unwrap().contains("Ours succeeds in 90% of trials."));
    let found = fixture.findings_of("fact");
    assert!(found.len() == 1 && found[0]["shot"] == typed && text(&found[0]["message"]).contains("90%"), "{found:?}");
}

#[test]
fn reviewers_get_the_baselines_and_no_glosses_and_nobody_gets_an_empty_slide() {
    let log = |end: i32| format!("time/total_timesteps,rollout/ep_rew_mean\n0,0\n100,{end}\n");
    let files = [("Ours_1/progress.csv", log(90)), ("SAC_1/progress.csv", log(40))];
    let (explained, public) = drafted(&files, &[]);
    assert!(public.contains("trained to raise") && !public.contains("baseline"), "{public}");
    assert!(items(&explained["left_out"]).iter().any(|it| text(it).contains("What comes next")), "{explained}");
    let said = drafted(&files, &["--set", "audience=reviewers"]).1;
    assert!(!said.contains("trained to raise") && said.contains("The baseline is SAC."), "{said}");
}

#[test]
fn the_interquartile_mean_and_its_interval_are_those_of_scipy() {
    const ENDS: [i32; 11] = [120, 340, 410, 455, 480, 520, 545, 590, 640, 700, 990];
    let fixture = Fixture::bare();
    let script = format!(
        "import json, numpy as np
from scipy import stats
ends = np.array({ENDS:?}, float)
iqm = lambda values, axis=0: stats.trim_mean(values, 0.25, axis=axis)
found = stats.bootstrap((ends,), iqm, method='percentile', n_resamples=50000, rng=1).confidence_interval
print(json.dumps([iqm(ends), found.low, found.high, ends.mean(), ends.mean() + ends.std(ddof=1)]))"
    );
    let Some(printed) = fixture.python("intervals", &script) else { return };
    let [iqm, low, high, mean, above]: [f64; 5] = serde_json::from_slice(&printed).unwrap();
    for (seed, end) in ENDS.iter().enumerate() {
        fixture.write(&format!("runs/ppo_{seed}/progress.csv"), format!("step,reward\n0,0\n100,{end}\n"));
    }
    let numbers = |explained: &Value, name: &str| -> Vec<f64> {
        text(&fact(explained, name)["value"]).split(" to ").map(|number| number.parse().unwrap()).collect()
    };
    let explained = fixture.explain(&["runs", "--fps", "4", "--set", "average=iqm", "--set", "band=interval"]);
    assert!((numbers(&explained, "The agent, reward at the end")[0] - iqm).abs() <= 0.5);
    // Two bootstraps differ by their draws.
    let band = numbers(&explained, "The agent, band of reward at the end");
    assert!((band[0] - low).abs().max((band[1] - high).abs()) < 0.02 * (high - low), "{band:?}, not {low} to {high}");
    let banded = fixture.svg_of(&[]);

    let explained = fixture.explain(&["--set", "average=", "--set", "band=deviation"]);
    assert!((numbers(&explained, "The agent, reward at the end")[0] - mean).abs() <= 0.5);
    assert!((numbers(&explained, "The agent, band of reward at the end")[1] - above).abs() <= 0.5);
    assert!(banded.contains("<path") && fixture.svg_of(&[]) != banded);
}

#[test]
fn a_deeply_nested_svg_is_drawn() {
    let fixture = blank();
    let [open, close] = ["<g opacity='0.999'>", "</g>"].map(|tag| tag.repeat(900));
    let svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='900' height='900'>{open}<rect width='9' height='9'/>{close}</svg>"
    );
    assert_eq!(fixture.slide(&["figure", &fixture.write("deep.svg", svg), "length=1s"]), "010");
}

#[test]
fn a_grid_from_a_table_keeps_folders_anonymous_and_takes_its_outcomes_afresh() {
    let fixture = Fixture::bare();
    let clip = fixture.read(&fixture.clip("a.mp4", 0.5));
    let write = |outcomes: [u8; 2]| {
        for (method, outcome) in ["runs/northlab", "runs/southlab"].into_iter().zip(outcomes) {
            fixture.write(
                &format!("{method}/episodes.csv"),
                format!("success,video,domain\n{outcome},a.mp4,simulation\n"),
            );
            fixture.write(&format!("{method}/a.mp4"), &clip);
        }
    };
    write([1, 0]);
    fixture.explain(&["runs", "--fps", "4", "--anonymous", "--set", "next=try again"]);
    let grid = fixture.slide(&["grid", "runs"]);
    write([0, 1]);
    let fields = fixture.ok(&["slides", "set", &grid, "runs"])["slides"][0]["fields"].clone();
    assert_eq!([&fields["columns"], &fields["outcomes"]], ["Method A; Method B", "failure; success"]);

    let last = text(&fixture.shots().pop().unwrap()["id"]).to_owned();
    fixture.ok(&["cut", "set", &last, "line=Thank you."]);
    assert!(fixture.explain(&["--set", "next="])["warnings"].to_string().contains("your own words"));
    assert!(fixture.shots().iter().any(|shot| shot["id"] == last));
}

#[test]
fn an_upright_cut_that_follows_gets_the_narration_new_slides_and_updates() {
    let fixture = Fixture::bare();
    fixture.monitor("run/monitor.csv", 0..9);
    fixture.explain(&["run", "--fps", "4"]);
    fixture.ok(&["cut", "new", "upright", "aspect=9:16", "follow_main=yes"]);
    let own = fixture.slide(&["points", "points=One", "line=This line lasts far longer than its slide.", "length=1s"]);
    fixture.explain(&["--set", "next=try a real tray"]);
    let next = text(&fixture.shots().pop().unwrap()["id"]).to_owned();
    let shown = |cut: &str| {
        let show = |id: &[&str]| fixture.ok(&[&["cut", "show", "--cut", cut], id].concat());
        [show(&[])["frames"].clone(), show(&[&own])["fields"].clone(), show(&[&next])["fields"].clone()]
    };
    assert_eq!(shown("upright"), shown("main"));
    assert_eq!(shown("upright")[2]["stretch"], "yes");
}

#[test]
fn the_first_page_of_a_pdf_is_a_still() {
    let fixture = Fixture::with_shots(&["A figure, 1s"]);
    fixture.write("talk.PDF", DECK);
    let added = fixture.ok(&["takes", "add", "010", "talk.PDF"]);
    fixture.ok(&["pick", text(&added["takes"][0]["id"])]);
    let picture = &fixture.export("film.mp4", &["--draft"]).pictures_at(&[1])[0];
    assert_colour(picture.rgb(60, 50), [255, 0, 0], 12, "the first page");
    fixture.ok(&["look", "set", "--ref", "talk.PDF"]);
    fixture.run(&["takes", "add", "010", &fixture.write("cut.pdf", "%PDF-1.4")]).refused(
        2,
        "bad-media",
        "not a whole PDF",
    );
}
