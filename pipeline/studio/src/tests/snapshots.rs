//! Seeded random operations, after each of which an advanced snapshot must equal one that is read afresh.

use fastrand::Rng;
use shotlock_snapshot::Contents;

use super::*;

const SEEDS: std::ops::Range<u64> = 0..3;
const STEPS_A_SEED: usize = 120;

/// Many of the random operations are refused, and a refusal must leave no trace either.
async fn any_operation(fixture: &Fixture, studio: &Studio, random: &mut Rng) -> Result<Call> {
    let snapshot = studio.store.snapshot().await?;
    let mut any_shot = || random.choice(Vec::from_iter(snapshot.shot_ids())).map_or("010".into(), ToString::to_string);
    let (shot, other) = (any_shot(), any_shot());
    let take = random.choice(snapshot.takes.ids()).unwrap_or(TakeId(1));
    let (shots, text) = (vec![shot.clone()], Some(format!("word {}", random.u8(..3))));
    let sheet = String::from(["Pip", "Owl"][random.usize(..2)]);
    let verdict = [None, Some(Verdict::Picked), Some(Verdict::Picked), Some(Verdict::Rejected)][random.usize(..4)];
    let variable = |edit| EditVariable { sheet: "Pip".into(), edit };
    match random.u32(..34) {
        0 => Call::of(&AddShots { sentences: vec!["Pip waits, 6f".into()], after: Some(shot) }),
        1 if snapshot.draft.shots.len() > 2 => Call::of(&RemoveShots { shots }),
        2 => Call::of(&MoveShots { shots, after: Some(other), scene: text }),
        3 => Call::of(&set_shot(&shot, "mood", &text.unwrap_or_default())),
        4 => Call::of(&set_shot(&shot, "changes", "lantern = broken")),
        5 => Call::of(&EditLook { style: text, ..EditLook::default() }),
        6 => Call::of(&EditSheet { name: sheet, description: text, ..EditSheet::default() }),
        7 => Call::of(&RenameSheet { name: "Owl".into(), new_name: "Ant".into() }),
        8 => Call::of(&variable(VariableEdit::Declare { text: "lantern: lit | broken".into(), everywhere: None })),
        9 => {
            let stills = StillsEdit::default();
            Call::of(&variable(VariableEdit::Describe {
                variable: "lantern".into(),
                value: "broken".into(),
                words: text,
                stills,
            }))
        }
        10 => Call::of(&MakeLock::default()),
        11..=13 => Call::of(&fixture.add_a_take(&shot, random.u8(..))),
        14..=16 => Call::of(&JudgeTake { take, verdict }),
        17 => Call::of(&SuggestPick { take, reason: "It fits.".into() }),
        18 => Call::of(&FlagShots { shots, note: text.filter(|_| random.bool()), take: None }),
        19 => Call::of(&AddNote { take, frame: 0, text: "Look here".into(), marks: Vec::new() }),
        20 => Call::of(&Generate { shots, takes: Some(1), ..Generate::default() }),
        21 => Call::of(&CancelJobs { jobs: vec![JobId(random.i64(1..4))] }),
        22 => Call::of(&ChangeCut {
            cut: MAIN_CUT.into(),
            change: CutChange::Move { also: Vec::new(), id: shot, after: None },
        }),
        23 => Call::of(&AddLine { sheet, words: "Hello".into(), condition: Default::default(), about: String::new() }),
        24 => Call::of(&SetProject { set: ProjectEdit { logline: text, ..ProjectEdit::default() } }),
        25 => Call::of(&RunQc { passes: vec![Pass::Technical], flag: random.bool(), ..RunQc::default() }),
        26 => Call::of(&Waive {
            finding: snapshot.findings().next().map(|it| it.id.clone()).unwrap_or_default(),
            reason: text,
        }),
        27 => Call::of(&Restore { version: random.i64(1..=snapshot.last_entry).to_string(), scope: Scope::Shot(shot) }),
        28 => Call::of(&Restore { version: random.i64(3..=snapshot.last_entry).to_string(), scope: Scope::Project }),
        29 | 30 => Call::of(&Redo),
        _ => Call::of(&Undo { of_agent: false }),
    }
}

#[tokio::test]
async fn an_advanced_snapshot_equals_a_fresh_one_and_so_do_a_status_and_a_cut_that_have_caught_up() {
    let mut succeeded = std::collections::HashSet::new();
    for seed in SEEDS {
        let (fixture, mut random) =
            (Fixture::with_shots(&["Pip runs, 6f", "Pip rests, 6f", "Snow falls, 6f"]).await, Rng::with_seed(seed));
        let (own, other) = (&fixture.studio, fixture.open_again().await);
        let references = StillsEdit { add: vec![fixture.still(0)], ..StillsEdit::default() };
        own.run(EditLook { references, ..EditLook::default() }).await.unwrap();
        own.run(EditSheet { name: "Pip".into(), ..EditSheet::default() }).await.unwrap();
        let mut status = own.run(GetStatus).await.unwrap();
        let (mut view, mut since) = (None, None);
        for step in 0..STEPS_A_SEED {
            let studio = if random.bool() { own } else { &other };
            let call = any_operation(&fixture, studio, &mut random).await.unwrap();
            if crate::execute_call(&studio.machine, Some(studio), &call, &Progress::default()).await.is_ok() {
                succeeded.insert(call.name.clone());
            }
            // A reader that looks only now and then advances over several revisions at once.
            if random.u8(..3) == 0 {
                continue;
            }
            let fresh = fixture.open_again().await;
            let [advanced, read] = [own.store.snapshot().await.unwrap(), fresh.store.snapshot().await.unwrap()];
            assert_eq!(Contents::clone(&advanced), Contents::clone(&read), "seed {seed}, step {step}: {call:?}");
            match own.run(CatchUp { since: Some(status.revision) }).await.unwrap() {
                CaughtUp::Since { change, .. } => drop(change.apply_to(&mut status)),
                CaughtUp::Whole(_) => panic!("seed {seed}, step {step}: the status was sent whole"),
            }
            let update = own.run(FollowCut { since, ..FollowCut::default() }).await.unwrap();
            (since, view) = (Some(update.id), Some(update.applied_to(view.as_ref())));
            assert_eq!(view, fresh.run(GetCut::default()).await.ok(), "seed {seed}, step {step}: {call:?}");
            assert_eq!(status, fresh.run(GetStatus).await.unwrap(), "seed {seed}, step {step}: {call:?}");
        }
    }
    assert!(succeeded.len() >= 22, "only {succeeded:?} ever succeeded");
}
