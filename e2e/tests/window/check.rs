//! The Check room.

use shotlock_e2e::{Fixture, Window, eventually};

/// Two picked shots of footage. The second goes black from frame 24 to 36.
pub fn fixture_with_a_fault() -> Fixture {
    let fixture = Fixture::with_shots(&["A test card, 2s", "A test card with a dropout, 2s"]);
    let card = "testsrc2=s=320x180:r=24:d=2";
    let dropout = format!("{card},drawbox=t=fill:c=black:enable='between(n,24,35)'");
    for (shot, take, graph) in [("010", "t1", card), ("020", "t2", &dropout)] {
        fixture.cli(&["takes", "add", shot, &fixture.clip(&format!("{shot}.mp4"), graph)]);
        fixture.cli(&["pick", take]);
    }
    fixture
}

fn run_qc(window: &Window) {
    window.press("Ctrl+4");
    window.wait_for("[data-gate=unchecked]");
    window.wait_for_count("[data-mark=not-checked]", 6);
    window.command("Run QC");
    window.wait_for("[data-gate=closed]");
    window.wait_for(".check-finding[data-code=black][aria-current=true]");
}

#[test]
fn a_finding_is_followed_to_its_frame_and_waived_by_keyboard() {
    let fixture = fixture_with_a_fault();
    let window = fixture.open();
    run_qc(&window);
    window.wait_for_text("[data-pass=technical][data-mark=error]", "1 error");
    window.wait_for_text(".check-findings header", "Take 1");
    window.wait_for_text(".check-finding[data-code=black] .check-facts", "24 to 35");
    assert!(window.pixels(".check-finding[data-code=black] img").pixels().all(|pixel| pixel.0 < [16; 3]));

    window.press("Enter");
    window.wait_for(".review-tile[data-take=t2]");
    window.wait_for_text(".review-time", "frame 24");

    window.press("Ctrl+4");
    window.wait_for(".check-finding[data-code=black][aria-current=true]");
    window.press("W");
    window.wait_for("dialog [name=reason]:focus");
    window.type_text("The lights go out");
    window.press("Enter");
    window.wait_for("[data-gate=doubtful]");
    window.wait_for_text(".check-waiver", "The lights go out");
    assert_eq!(fixture.cli(&["export", "-o", "film.mp4"])["frames"], 96);

    window.press("Shift+W");
    window.wait_for("[data-gate=closed]");
}

#[test]
fn a_finding_in_a_take_at_another_rate_opens_at_its_time() {
    let fixture = Fixture::with_shots(&["A test card with a dropout, 2s"]);
    let graph = "testsrc2=s=320x180:r=48:d=2,drawbox=t=fill:c=black:enable='between(n,48,71)'";
    fixture.cli(&["takes", "add", "010", &fixture.clip("fast.mp4", graph)]);
    fixture.cli(&["pick", "t1"]);
    let window = fixture.open();
    window.press("Ctrl+4");
    window.command("Run QC");
    window.wait_for(".check-finding[data-code=black][aria-current=true]");
    window.press("Enter");
    window.wait_for_text(".review-time", "frame 24");
}

#[test]
fn a_failing_shot_is_flagged_with_what_was_found_and_re_run() {
    let fixture = fixture_with_a_fault();
    let window = fixture.open();
    run_qc(&window);
    window.press("F");
    window.wait_until("document.querySelector('dialog [name=note]:focus')?.value.includes('black')");
    window.press("Enter");
    window.wait_for_text(".check-findings .banner", "Flagged: Shot 020");
    window.press("Shift+R");
    window.wait_for_toast("The batch is done: 3 takes");
    assert_eq!(fixture.cli(&["takes", "list", "020"])["takes"][3]["parent"], "t2");

    fixture.cli(&["pick", "t3"]);
    window.wait_for_none(".check-finding[data-code=black]");
    window.wait_for_text(".check-clear", "has not been checked");
}

#[test]
fn one_finding_is_remedied_and_another_waived() {
    let fixture = fixture_with_a_fault();
    let window = fixture.open();
    run_qc(&window);
    window.wait_for_count(".check-column", 2);
    window.wait_for(".check-marked [data-severity=error]");
    window.press("Enter");
    window.wait_for_text(".review-time", "frame 24");
    window.wait_for(".review-pin[data-tone=bad]");

    window.press("Ctrl+4");
    window.wait_for(".check-finding[data-code=black][aria-current=true]");
    window.press("A");
    window.wait_for_toast("runs from frame 0 to 24");
    window.wait_for("[data-gate=doubtful]");
    window.wait_for(".check-finding[data-code=lighting][aria-current=true]");
    window.press("W");
    window.wait_for("dialog [name=reason]:focus");
    window.type_text("It is a test card");
    window.press("Enter");
    window.wait_for_text(".check-waiver", "It is a test card");
    assert_eq!(fixture.cli(&["export", "-o", "film.mp4"])["frames"], 48 + 24);
}

#[test]
fn new_takes_are_ranked_in_review_and_a_suggestion_is_accepted() {
    let fixture = fixture_with_a_fault();
    let window = fixture.open();
    window.press("Ctrl+3");
    window.wait_for(".review-tile[data-take=t1]");
    window.press("Down");
    window.wait_for(".review-tile[data-take=t2]");
    fixture.cli(&["takes", "add", "020", "010.mp4"]);
    window.wait_for_text(".review-tile[data-take=t3] .review-rank", "Rank 1");
    window.wait_for(".review-tile[data-take=t2] .review-rank[title*='black']");

    window.command("Suggest picks");
    window.wait_for_text(".check-suggest li", "Shot 020: Take 2, in place of Take 1");
    assert_eq!(fixture.cli(&["takes", "list", "020"])["takes"][0]["verdict"], "picked");
    window.click(".check-suggest [type=submit]");
    window.wait_for(".review-tile[data-take=t3][data-verdict=picked]");
}

#[test]
fn the_models_are_offered_once_with_their_sizes_and_licences() {
    let fixture = fixture_with_a_fault();
    let window = fixture.open();
    window.press("Ctrl+4");
    window.click(".check-offer [data-action=models]");
    window.wait_for_text(".check-models tr", "Apache-2.0");
    window.wait_for_text(".check-models table", "516");
    window.press("Escape");
    window.click(".check-offer button:last-child");
    window.wait_for_none(".check-offer");
    window.press("Ctrl+,");
    window.click("dialog [type=submit]");
    window.wait_for_none("dialog");
    assert_eq!(fixture.cli(&["models", "list"])["consent"], false);
}

#[test]
fn the_film_as_a_whole_marks_the_doubtful_appearance_until_it_is_accepted() {
    let Ok(models) = std::env::var("SHOTLOCK_TEST_MODELS") else {
        return shotlock_stand_ins::skipped("the film as a whole", "SHOTLOCK_TEST_MODELS names no models");
    };
    let sample = |name: &str| format!("{}/../assets/samples/trailer/{name}.jpg", env!("CARGO_MANIFEST_DIR"));
    let fixture = Fixture::with_shots(&["Pip waits, 1s", "Pip nods, 1s", "Pip waves, 1s"]);
    fixture.cli(&["cast", "add", "Pip", "--ref", &sample("cast/pip-1"), "--ref", &sample("cast/pip-2")]);
    fixture.cli(&["lock"]);
    for (shot, take, still, hue) in [("010", "t1", 1, 0), ("020", "t2", 1, 200), ("030", "t3", 2, 200)] {
        let still = sample(&format!("cast/pip-{still}"));
        let graph = format!("movie={still},scale=-2:360,hue=h={hue}:s=1.3,loop=23:1,setpts=N/24/TB,fps=24");
        fixture.cli(&["takes", "add", shot, &fixture.clip(&format!("{shot}.mp4"), &graph)]);
        fixture.cli(&["pick", take]);
    }
    fixture.cli(&["settings", "set", &format!("models={models}")]);
    fixture.cli(&["qc", "--pass", "continuity"]);

    let window = fixture.open();
    window.press("Ctrl+4");
    let pip = ".check-row[aria-label=Pip]";
    window.wait_for_text(pip, "2 of 3 shots in doubt");
    window.wait_for(&format!("{pip} [data-shot='010'][data-doubtful=false]"));
    window.wait_for_count(".check-row.wide button", 3);
    window.wait_until(&format!("document.querySelector('{pip} button .check-crop > div').style.width.endsWith('%')"));

    window.click(&format!("{pip} [data-shot='020']"));
    window.wait_for_text(".check-finding[data-code=identity][aria-current=true]", "Shot 020 may not show Pip");
    window.press("W");
    window.wait_for("dialog [name=reason]:focus");
    window.type_text("Pip is repainted");
    window.press("Enter");
    window.wait_for_text(pip, "none in doubt");
    window.wait_for_text(&format!("{pip} [data-shot='020']"), "Accepted");

    window.press("O");
    window.wait_for("[data-pass=continuity]");
    window.choose("[aria-label=Strictness]", "strict");
    eventually("the strictness", || (fixture.cli(&["status"])["project"]["strictness"] == "strict").then_some(()));
}

#[test]
fn qc_runs_again_for_a_new_strictness_though_the_room_was_left_before_the_reply() {
    let fixture = fixture_with_a_fault();
    let window = fixture.open();
    run_qc(&window);
    window.wait_for("[aria-label='Flag failing']");
    window.holding_replies("set_project", || {
        window.choose("[aria-label=Strictness]", "strict");
        window.press("Ctrl+1");
        window.wait_for("main[data-room=board]");
        window.press("Escape");
        window.wait_for_none(".toast");
    });
    window.wait_for_toast("QC found");
}
