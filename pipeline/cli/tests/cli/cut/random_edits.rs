//! Seeded random edits, after each of which the cut is held to a plain model. Undo, redo and restores are among them.

use std::collections::BTreeMap;

use fastrand::Rng;
use shotlock_api::*;
use shotlock_model::time::Rate;
use shotlock_studio::{Machine, Studio};

use super::plain_model::{Kind, Model, Part, Shot, TAKE_FRAMES, Take, drawn_number};
use crate::fixture::Fixture;

const SEEDS: [u64; 3] = [1, 2, 3];
const STEPS_A_SEED: usize = 80;
/// No trim of a shot's first part starts later, and no shot is shorter, so each shot always has a frame to show.
const LATEST_START: u32 = 3;
const BIT_PX: usize = 20;

struct Session {
    fixture: Fixture,
    studio: Studio,
    random: Rng,
    model: Model,
    to_undo: Vec<Model>,
    to_redo: Vec<Model>,
    /// What stood after each entry of the history.
    versions: BTreeMap<i64, Model>,
    /// For a failure's message.
    steps: Vec<String>,
}

fn fields(words: &str) -> Vec<(String, String)> {
    words.split(' ').filter_map(|word| word.split_once('=')).map(|(name, text)| (name.into(), text.into())).collect()
}

/// Three shots with two takes each. Every frame of every take has its own number along its foot, in binary.
fn numbered_project() -> (Fixture, Model) {
    let fixture = Fixture::with_shots(&["One, 12f", "Two, 12f", "Three, 12f"]);
    fixture.ffmpeg("-f lavfi -i sine=d=0.1", "knock.wav");
    let mut model = Model::default();
    for (shot, numbers) in [("010", [1, 2]), ("020", [3, 4]), ("030", [5, 6])] {
        let [picked, other] = numbers.map(|take| {
            let bit = format!("mod(floor((N+{})/pow(2,floor(X/{BIT_PX}))),2)", drawn_number(take, 0));
            let source = format!("color=s=160x90:r={TAKE_FRAMES}:d=1,geq='if(gt(Y,77),16+219*{bit},90)':128:128");
            fixture.made(&format!("{take}.mp4"), &source)
        });
        fixture.pick_file(shot, &picked);
        fixture.ok(&["takes", "add", shot, &other]);
        let takes = numbers.map(|number| Take { number, start: 0, length: None }).into();
        model.shots.insert(shot.into(), Shot { duration: 12, takes, pick: 0 });
        model.list.push(shot.into());
    }
    (fixture, model)
}

fn numbers_in(cut: &Cut) -> Vec<u32> {
    let mut numbers = Vec::new();
    for item in &cut.items {
        let number = |at| Some(drawn_number(item.source.as_ref()?.take.0 as u32, item.take_frame(at, cut.rate)?));
        numbers.extend((0..item.frames).map(|at| number(at).unwrap_or(0)));
    }
    numbers
}

impl Session {
    async fn latest_entry(&self) -> i64 {
        self.studio.run(ListHistory { last: Some(1), ..ListHistory::default() }).await.unwrap()[0].number
    }

    async fn change(&mut self, change: CutChange) -> Option<String> {
        self.steps.push(format!("{change:?}"));
        self.studio.run(ChangeCut { cut: MAIN_CUT.into(), change }).await.unwrap().added
    }

    fn any_shot(&mut self) -> String {
        self.random.choice(&self.model.list).unwrap().clone()
    }

    async fn step(&mut self) {
        let (before, entry) = (self.model.clone(), self.latest_entry().await);
        match self.random.u32(0..20) {
            0..3 => {
                let Some(earlier) = self.to_undo.pop() else { return };
                self.steps.push(self.studio.run(Undo { of_agent: false }).await.unwrap().summary);
                self.to_redo.push(std::mem::replace(&mut self.model, earlier));
            }
            3..5 => {
                let Some(later) = self.to_redo.pop() else { return assert!(self.studio.run(Redo).await.is_err()) };
                self.steps.push(self.studio.run(Redo).await.unwrap().summary);
                self.to_undo.push(std::mem::replace(&mut self.model, later));
            }
            kind => {
                match kind {
                    5..8 => self.split().await,
                    8..11 => self.pin().await,
                    11..14 => self.edit_a_part().await,
                    14..17 => self.review().await,
                    17..19 => self.change_the_list().await,
                    _ => self.restore().await,
                }
                // An edit that changes nothing leaves no entry.
                if self.latest_entry().await > entry {
                    self.to_undo.push(before);
                    self.to_redo.clear();
                }
            }
        }
        self.versions.insert(self.latest_entry().await, self.model.clone());
    }

    async fn split(&mut self) {
        let film = self.model.film();
        let at = self.random.usize(1..film.len().max(2));
        if film.get(at).is_some_and(|frame| frame.part == film[at - 1].part) {
            let id = self.change(CutChange::Split(at as u32)).await.unwrap();
            self.model.split(at, &id);
            assert!(self.model.film().iter().map(|it| it.number).eq(film.iter().map(|it| it.number)));
        }
    }

    async fn pin(&mut self) {
        let at = self.random.usize(..self.model.film().len());
        let text = format!("w{}", self.steps.len());
        let (kind, addition, field) = match self.random.u32(0..3) {
            0 => (Kind::Title, Addition::Title, ("text", text.clone())),
            1 => (Kind::Caption, Addition::Caption, ("text", text.clone())),
            _ => (Kind::Effect, Addition::Effect, ("file", self.fixture.path("knock.wav").display().to_string())),
        };
        let mut fields = fields(&format!("at={at}f length=1f"));
        fields.push((field.0.into(), field.1));
        self.change(CutChange::parse_addition(addition, &fields, Rate::FILM).unwrap()).await;
        self.model.pin(kind, &text, at);
    }

    async fn edit_a_part(&mut self) {
        let frame = self.random.choice(self.model.film()).unwrap();
        let is_first = frame.part == frame.shot;
        if !is_first && self.random.u32(0..4) == 0 {
            self.change(CutChange::Remove { ids: vec![frame.part.clone()] }).await;
            return self.model.remove_part(&frame.shot, &frame.part);
        }
        let mut parts = self.model.parts_of(&frame.shot);
        let start = self.random.u32(0..=if is_first { LATEST_START } else { 12 });
        let step = self.random.choice([1, 2, 2, 4]).unwrap();
        let length = (parts.len() > 1 || self.random.bool()).then(|| self.random.u32(1..12));
        let written = length.map(|frames| format!("{frames}f")).unwrap_or_default();
        let words = format!("in={start}f speed={} length={written}", f64::from(step) / 2.0);
        let fields = CutFields::parse(&fields(&words), Rate::FILM, &Vec::new()).unwrap().into();
        self.change(CutChange::Set { id: Some(frame.part.clone()), also: Vec::new(), fields }).await;
        let part = parts.iter_mut().find(|part| part.id == frame.part).unwrap();
        *part = Part { id: frame.part, from: 2 * start, step, length };
        self.model.parts.insert(frame.shot, parts);
    }

    async fn review(&mut self) {
        let (shot, index) = (self.any_shot(), self.random.usize(0..2));
        let Some(take) = self.model.shots[&shot].takes.get(index) else { return };
        let id = TakeId(take.number.into());
        if self.random.u32(0..3) == 0 {
            self.steps.push(format!("Pick {id}"));
            self.studio.run(JudgeTake { take: id, verdict: Some(Verdict::Picked) }).await.unwrap();
            self.model.shots.get_mut(&shot).unwrap().pick = index;
            return;
        }
        let (start, length) = (self.random.u32(0..8), self.random.u32(LATEST_START + 1..16));
        self.steps.push(format!("Trim {id} to {length} frames from {start}"));
        self.studio.run(TrimTake { take: id, start: Some(start), end: Some(start + length) }).await.unwrap();
        let own = &self.model.shots[&shot];
        let trimmed = Take { start, length: (length != own.duration).then_some(length), ..own.takes[index].clone() };
        if own.pick == index && own.takes[index] != trimmed {
            self.model.hold_pins_on(&shot);
        }
        self.model.shots.get_mut(&shot).unwrap().takes[index] = trimmed;
    }

    async fn change_the_list(&mut self) {
        let (shot, other) = (self.any_shot(), self.any_shot());
        let after_other = |list: &[String]| list.iter().position(|id| *id == other).unwrap() + 1;
        let shots = vec![shot.clone()];
        let kind = self.random.u32(0..5);
        self.steps.push(format!("List change {kind} with {shot} and {other}"));
        match kind {
            0 => {
                let id = self
                    .studio
                    .run(AddShots { sentences: vec!["More, 4f".into()], after: Some(other.clone()) })
                    .await
                    .unwrap()[0]
                    .to_string();
                self.model.shots.insert(id.clone(), Shot { duration: 4, ..Shot::default() });
                self.model.list.insert(after_other(&self.model.list), id);
            }
            // One shot with takes always stays, since an export needs one.
            1 if shot != "010" => {
                self.studio.run(RemoveShots { shots }).await.unwrap();
                self.model.list.retain(|id| *id != shot);
            }
            2 if self.model.pick(&shot).is_some() => {
                let duration = self.random.u32(LATEST_START + 1..16);
                let set = ShotEdit::parse(&fields(&format!("seconds={duration}f")), Rate::FILM).unwrap();
                self.studio.run(SetShots { shots, set }).await.unwrap();
                self.model.shots.get_mut(&shot).unwrap().duration = duration;
            }
            _ if shot != other => {
                self.studio.run(MoveShots { shots, after: Some(other.clone()), scene: None }).await.unwrap();
                self.model.list.retain(|id| *id != shot);
                self.model.list.insert(after_other(&self.model.list), shot);
            }
            _ => {}
        }
    }

    async fn restore(&mut self) {
        let (entry, then) = self.random.choice(&self.versions).unwrap();
        let shot = self.random.choice(self.model.shots.keys().cloned().collect::<Vec<_>>()).unwrap();
        let scope = if self.random.u32(0..3) == 0 { Scope::Project } else { Scope::Shot(shot.clone()) };
        self.steps.push(format!("Restore {scope:?} to entry {entry}"));
        self.studio.run(Restore { version: entry.to_string(), scope: scope.clone() }).await.unwrap();
        match scope {
            Scope::Project => self.model = then.clone(),
            _ => self.model.restore_shot(&shot, then),
        }
    }

    fn failure(&self) -> String {
        format!("after {:#?}\n{:?}", &self.steps[self.steps.len().saturating_sub(12)..], self.model)
    }

    async fn check_the_cut(&self) {
        let (cut, film) = (self.studio.run(GetCut::default()).await.unwrap().cut, self.model.film());
        let listed = self.studio.run(GetStatus).await.unwrap().shots.into_iter().map(|it| it.shot.id.to_string());
        assert_eq!(listed.collect::<Vec<_>>(), self.model.list, "{}", self.failure());
        assert_eq!(numbers_in(&cut), Vec::from_iter(film.iter().map(|frame| frame.number)), "{}", self.failure());

        let shown = |kind: Kind| -> Vec<_> {
            let own = self.model.pins.iter().filter(|pin| pin.kind == kind);
            own.filter_map(|pin| Some((self.model.frame_of(pin, &film)? as u32, pin.text.clone()))).collect()
        };
        let titles: Vec<_> = cut.titles.iter().map(|title| (title.start, title.what.text.clone())).collect();
        assert_eq!(titles, shown(Kind::Title), "{}", self.failure());
        let effects: Vec<_> = cut.sound_clips.iter().map(|sound| sound.start).collect();
        assert_eq!(effects, Vec::from_iter(shown(Kind::Effect).iter().map(|it| it.0)), "{}", self.failure());
        // Two captions on one frame are shown together, and of more only the latest.
        let mut on_frames = BTreeMap::<_, Vec<_>>::new();
        shown(Kind::Caption).into_iter().for_each(|(frame, text)| on_frames.entry(frame).or_default().push(text));
        let words =
            |texts: Vec<String>| if texts.len() > 2 { texts[texts.len() - 1].clone() } else { texts.join("\n") };
        let wanted: Vec<_> = on_frames.into_iter().map(|(frame, texts)| (frame, words(texts))).collect();
        let captions: Vec<_> = cut.captions.iter().map(|caption| (caption.start, caption.what.clone())).collect();
        assert_eq!(captions, wanted, "{}", self.failure());
    }

    fn check_an_export(&self, name: &str) {
        let pictures = self.fixture.export(name, &["--draft"]).pictures();
        let read = |picture: &crate::film::Picture| -> u32 {
            (0..8).filter(|bit| picture.rgb(bit * BIT_PX + BIT_PX / 2, 86)[1] > 100).map(|bit| 1 << bit).sum()
        };
        let wanted: Vec<_> = self.model.film().iter().map(|frame| frame.number).collect();
        assert_eq!(pictures.iter().map(read).collect::<Vec<_>>(), wanted, "{}", self.failure());
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn random_edits_undo_redo_and_export_as_a_plain_model_does() {
    let (fixture, model) = numbered_project();
    let studio = Studio::open(&Machine::in_folder(&fixture.path("machine")), &fixture.project).await.unwrap();
    let (to_undo, to_redo, versions, steps) = Default::default();
    let mut session = Session { fixture, studio, random: Rng::with_seed(0), model, to_undo, to_redo, versions, steps };
    let (start, first_entry) = (session.model.clone(), session.latest_entry().await);
    for seed in SEEDS {
        session.random = Rng::with_seed(seed);
        session.versions = [(first_entry, start.clone())].into();
        for _ in 0..STEPS_A_SEED {
            session.step().await;
            session.check_the_cut().await;
        }
        session.check_an_export(&format!("seed-{seed}.mp4"));
        while let Some(earlier) = session.to_undo.pop() {
            session.steps.push(session.studio.run(Undo { of_agent: false }).await.unwrap().summary);
            session.to_redo.push(std::mem::replace(&mut session.model, earlier));
            session.check_the_cut().await;
        }
        assert_eq!(session.model, start);
    }
    session.fixture.ok(&["verify"]);
}
