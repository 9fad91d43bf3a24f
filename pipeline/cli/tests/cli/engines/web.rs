//! The web player, opened from its folder in a real browser.

use super::{browser::Browser, *};

const ENTER: &str = "\u{e007}";
const RIGHT: &str = "\u{e014}";

fn open(browser: &Browser, fixture: &Fixture) {
    browser.open(&fixture.path("web/index.html"));
    browser.run(include_str!("spy.js"));
}

fn wait_for(browser: &Browser, phase: &str) {
    browser.until(&format!("document.body.dataset.phase === '{phase}'"));
}

/// Presses each key at a question, and gives the files that were played and what the page was told.
fn follow(browser: &Browser, keys: &[&str]) -> [Value; 2] {
    for key in keys {
        wait_for(browser, "choosing");
        browser.press(key);
    }
    wait_for(browser, "ended");
    [browser.value("spy.played.splice(0).join(' ')"), browser.value("spy.heard.splice(0)")]
}

fn difference(first: &Film, second: &Film) -> f64 {
    let [first, second] = [first, second].map(|film| film.pictures_at(&[10]).remove(0));
    first.luma().iter().zip(second.luma()).map(|(a, b)| f64::from(a.abs_diff(*b)).powi(2)).sum()
}

#[test]
fn each_ending_of_the_sample_is_played_with_the_keys() {
    let fixture = sample("branching");
    fixture.run(&["export", "--preset", "web", "-o", "web"]).refused(1, "no-pick", "050 (lantern=broken)");
    assert!(!fixture.path("web").exists());
    pick_all(&fixture);
    deliver(&fixture, "web");
    let takes: Vec<_> = fixture.takes().into_iter().filter(|take| take["shot"] == "050").collect();
    for (own, other) in [(&takes[0], &takes[1]), (&takes[1], &takes[0])] {
        let file = Film(fixture.path(&format!("web/shots/shot-050-{}.mp4", text(&own["variant"]).replace('=', "-"))));
        let [own, other] = [own, other].map(|take| difference(&file, &Film(text(&take["path"]).into())));
        assert!(2.0 * own < other, "{} shows the other variant: {own} against {other}", file.0.display());
    }

    let Some(browser) = Browser::start(&fixture, "the web player's endings") else { return };
    browser.open(&fixture.path("web/index.html?author"));
    browser.run(include_str!("spy.js"));
    let is_below =
        "document.querySelector('h1').getBoundingClientRect().top >= spy.shown().getBoundingClientRect().bottom";
    assert_eq!(browser.value(is_below), true, "the name is drawn over the picture");
    let said = || browser.value("spy.said.splice(0)");
    assert_eq!(
        browser.value("[document.title, ...spy.texts('h1')]"),
        json!(["The Broken Lantern", "The Broken Lantern"])
    );
    browser.press(ENTER);
    browser.until("spy.texts('#caption')[0] === 'One night, the last light went out.' && spy.loaded() === '010 020'");
    browser.press(" cs");
    browser.until("spy.texts('#caption')[0] === '' && spy.shown().paused");
    assert_eq!(browser.value("spy.texts('#state:not([hidden]) > *')"), json!(["lantern", "lit", "spares", "1"]));
    browser.press(" ");
    browser.run("spy.release()");
    // Both ways on are ready before either is chosen, and the shot before is let go.
    browser.until("spy.loaded() === '020 030 040'");
    let state = |lantern, spares| json!({ "lantern": lantern, "spares": spares });
    let (bridge, lake, climb) = ("Take the rope bridge", "Go round by the lake", "Climb on");
    assert_eq!(
        follow(&browser, &[&[RIGHT, ENTER].concat(), "1"]),
        [
            json!("010 020 040 050-lantern-lit 060-lantern-lit 070 080"),
            json!([lake, climb, "The light returns", state("lit", "1")])
        ]
    );
    let (warning, pieces) =
        ("Owl: The bridge is quick, little light. It is also old.", "Pip: Eleven pieces. I counted twice.");
    assert_eq!(
        said(),
        json!([warning, "Pip: One flame, two boots, a thousand steps.", "Owl: And not a scratch on the glass."])
    );
    browser.press(ENTER);
    assert_eq!(
        follow(&browser, &["1", "1"]),
        [
            json!("010 020 030 050-lantern-broken 060-lantern-broken 090"),
            json!([bridge, climb, "A dark watch", state("broken", "1")])
        ]
    );
    assert_eq!(said(), json!([warning, pieces, "Owl: There was a spare, you know."]));
    // The second time round there is no spare, so 2 is another choice.
    browser.press("r");
    assert_eq!(
        follow(&browser, &["1", "2", "1", "32"]),
        [
            json!("010 020 030 050-lantern-broken 020 030 050-lantern-broken 100-lantern-broken"),
            json!([bridge, "Go back for the spare", bridge, "Turn for home", "Home again", state("broken", "0")])
        ]
    );
    let again = [
        "Owl: You again. I heard the glass go.",
        "Pip: It was the plank's fault.",
        "Pip: I have stopped counting the pieces.",
    ];
    assert_eq!(said(), json!([&[warning, pieces][..], &again].concat()));
    assert_eq!(browser.value("spy.texts('h1, #state dd')"), json!(["broken", "0", "Home again"]));
    assert_eq!(browser.errors(), [] as [Value; 0]);
}

#[test]
fn a_choice_waits_over_its_idle_loop_and_the_story_is_taken_up_again_in_french() {
    let fixture = Fixture::market();
    let has_a_voice = fixture.use_the_tests_models("the web player's voices");
    has_a_voice.then(|| fixture.ok(&["cast", "add", "Ada", "--voice", "ljspeech"]));
    deliver_in_french(&fixture, "web");
    let idle = Film(fixture.path("web/shots/idle-010-gold-90.mp4")).pictures();
    let last = Film(fixture.path("web/shots/shot-010-gold-90.mp4")).pictures().pop().unwrap();
    let apart =
        |at: usize| idle[at].luma().iter().zip(last.luma()).map(|(a, b)| u32::from(a.abs_diff(*b))).sum::<u32>();
    assert!(idle.len() == 24 && 2 * apart(0).max(apart(23)) < apart(12), "it leaves the last picture and comes back");

    let Some(browser) = Browser::start(&fixture, "the web player's choices") else { return };
    open(&browser, &fixture);
    browser.run("spy.release()");
    browser.press(&[ENTER, "s"].concat());
    wait_for(&browser, "choosing");
    browser.until(
        "spy.shown().src.includes('idle-010') && !spy.shown().paused && document.querySelector('#timer').value < 1",
    );
    let screen = || {
        browser.value("spy.texts('#question, #choices :enabled, #state:not([hidden]), nav :not([hidden])#show-state')")
    };
    assert_eq!(screen(), json!(["What now?", "1Work"]));
    assert_eq!(browser.value("spy.texts('#choices :disabled')"), json!(["Buy the boat"]));
    browser.press("1");
    browser.until("spy.said.length === 2");
    wait_for(&browser, "choosing");

    browser.open(&fixture.path("web/index.html?lang=fr-CA"));
    browser.run(include_str!("spy.js"));
    assert_eq!(browser.value("spy.texts('#choices button')"), json!(["Continue", "Start again"]));
    browser.run("document.addEventListener('shotlock:line', () => (spy.sound = now.line.sound))");
    // The line's time is stopped as it begins, so that a slow machine still sees it.
    browser.run("document.addEventListener('shotlock:line', () => (now.line.seconds = 1e6), { once: true })");
    browser.press(ENTER);
    browser.until("spy.texts('#caption')[0] === 'Ada: Joli manteau.'");
    if has_a_voice {
        browser.until("spy.sound.currentTime > 0.1");
    }
    browser.run("spy.release()");
    browser.press(ENTER);
    wait_for(&browser, "choosing");
    assert_eq!(screen(), json!(["Alors ; quoi ?", "1Buy the boat", "2Travailler"]));
    browser.press("2");
    browser.until("spy.said.length === 3");
    assert_eq!(
        browser.value("spy.said"),
        json!(["Ada: Nice coat.", "Ada: Back so soon?", "Ada (aside): You look <b>rich</b>."])
    );
    wait_for(&browser, "choosing");
    browser.run("now.timeLeft = 0.2");
    assert_eq!(follow(&browser, &[])[1], json!(["Work", "", "Ashore", { "gold": "170" }]));
    open(&browser, &fixture);
    assert_eq!(browser.value("spy.texts('#choices button')"), json!(["Play"]), "a story that has ended is not kept");
    assert_eq!(browser.errors(), [] as [Value; 0]);
}

#[test]
fn a_persons_words_stay_words_and_a_lost_file_can_be_passed() {
    let markup = "</script><img src=x onerror=window.hit=1> \"&amp\" `${1}` \\";
    let fixture = Fixture::with_shots(&["A door, 1s", "A hall, 1s"]);
    fixture.ok(&["project", "set", &format!("title={markup}"), &format!("logline={markup}")]);
    fixture.ok(&["shots", "set", "010", "line=<b>Who</b> is there?", &format!("choices={markup} -> 020")]);
    fixture.ok(&["shots", "set", "020", &format!("ending={markup}")]);
    fixture.pick_file("010", &fixture.clip("door.mp4", 1.0));
    fixture.pick_file("020", &fixture.still("hall.png", 1));
    deliver(&fixture, "web");
    fs::remove_file(fixture.path("web/shots/shot-020.mp4")).unwrap();

    let Some(browser) = Browser::start(&fixture, "the web player's words") else { return };
    open(&browser, &fixture);
    assert_eq!(browser.value("[document.title, ...spy.texts('h1, #about')]"), json!([markup, markup, markup]));
    browser.press(ENTER);
    browser.until("spy.texts('#caption')[0] === '<b>Who</b> is there?'");
    browser.press("n");
    assert_eq!(browser.value("spy.texts('#choices button')"), json!([format!("1{markup}")]));
    browser.press("1");
    browser.until("spy.texts('#about')[0] === 'shots/shot-020.mp4 is missing or damaged.'");
    browser.press(ENTER);
    assert_eq!(browser.value("[...spy.texts('h1, img, b'), 'hit' in window]"), json!([markup, false]));
}

#[test]
fn a_draft_of_a_linear_film_plays_through_with_its_music_and_titles() {
    let fixture = sample("trailer");
    let report = fixture.ok(&["export", "--preset", "web", "-o", "web", "--draft"]);
    assert_eq!((&report["draft"], &report["warnings"]), (&json!(true), &json!([])));
    let film = |id: &str| Film(fixture.path(&format!("web/shots/shot-{id}.mp4")));
    // The pieces, one after another, are the film as it was edited, with its cover, its transitions and its end card.
    let pieces: Vec<_> = (1..=8).flat_map(|nth| film(&format!("0{nth}0")).pictures()).collect();
    let whole = fixture.export("whole.mp4", &["--draft"]).pictures();
    assert!(
        pieces.len() == whole.len()
            && pieces.iter().zip(whole).all(|(a, b)| (a.mean_luma() - b.mean_luma()).abs() < 1.0)
    );
    assert!(!film("010").clicks().is_empty(), "the line is not heard");

    let Some(browser) = Browser::start(&fixture, "the web player's music") else { return };
    open(&browser, &fixture);
    browser.press(ENTER);
    browser.until("music.currentTime > 0 && !music.loop");
    browser.run("spy.release()");
    assert_eq!(follow(&browser, &[]), [json!("010 020 030 040 050 060 070 080"), json!(["", {}])]);
    assert_eq!(browser.value("[...spy.texts('h1'), music.paused]"), json!(["The end", true]));
    assert_eq!(browser.errors(), [] as [Value; 0]);
}
