//! Turns a request for takes into recipes, and queues them.

mod recipes;
mod start_frame;
mod study;

use std::collections::{BTreeSet, HashMap, HashSet};

use shotlock_api::{Change, Generate, PreviewRecipe};
use shotlock_macros::handler;
use shotlock_model::{
    Error, ErrorCode, Result,
    error::Details,
    finding::{Code, Finding},
    generator::{DEFAULT_GENERATOR, Kind},
    id::{ShotId, TakeId},
    job::{Consent, DEFAULT_TAKES, MAX_TAKES, Plan, PlannedJob, Wanted},
    lock::{Draft, Lock},
    project::Project,
    recipe::{Draw, Picks, Recipe},
    shot::Shot,
    story::{ShotVariant, Variant, Walk, overlap},
    take::{Flag, Role, Take},
    words::{self, count},
};
use shotlock_snapshot::{Snapshot, Tally, find_id};

use self::recipes::Planner;
use crate::{
    Context, Machine, Store, blocking,
    generators::{self, Configured},
    models,
    shots::naming,
    store::{self, Connection, Editing, history::NewEntry, spend},
};

pub(crate) use self::study::plan_study;

/// A shot's seeds start at its row key times this, so that no two takes in a project share one.
const SEEDS_A_SHOT: u64 = 100_000;

/// What planning reads from the project.
struct Situation<'a> {
    snapshot: &'a Snapshot,
    project: &'a Project,
    draft: &'a Draft,
    lock: &'a Lock,
    /// The story as the lock has it, which is what is made, and as the draft has it, which is where takes go.
    locked: &'a Walk,
    drafted: &'a Walk,
    picks: &'a Picks,
    /// The findings of the last QC run that are not waived.
    findings: Vec<&'a Finding>,
    store: &'a Store,
}

#[handler]
async fn generate(cx: &Context, request: Generate) -> Result<Plan> {
    if request.slurm || !request.settings.is_empty() {
        cx.refuse_an_agent("change a generator's settings, or send jobs to a cluster")?;
    }
    let (mut db, snapshot) = cx.store.read().await?;
    let (mut planned, _) = plan(&mut db, Situation::of(&cx.store, &snapshot)?, &request).await?;
    drop(db);
    let checked = vouch_for(cx, &planned.jobs).await?;
    if !request.dry_run {
        cx.machine.ffmpeg()?;
        planned = queue(cx, &request).await?;
    }
    planned.warnings.extend(checked);
    Ok(planned)
}

/// As [`generate`], but it can wait for an FFmpeg that is not there yet.
pub(crate) async fn queue(cx: &Context, request: &Generate) -> Result<Plan> {
    let mut db = cx.edit().await?;
    let (mut plan, flags_cleared) = {
        let snapshot = db.snapshot.clone();
        plan(&mut db, Situation::of(&cx.store, &snapshot)?, request).await?
    };
    refuse_unless_covered(&plan, request.consent)?;
    if !plan.jobs.is_empty() {
        let entry = enqueue(cx, &mut db, &mut plan.jobs).await?;
        db.commit_entry(NewEntry { changes: flags_cleared, ..entry }).await?;
    }
    Ok(plan)
}

pub(crate) fn refuse_unless_covered(plan: &Plan, consent: Consent) -> Result<()> {
    if plan.is_covered_by(consent) {
        return Ok(());
    }
    let message =
        format!("{} would cost {}, which has not been accepted.", count(plan.jobs.len(), "take"), plan.price());
    let dollars = plan.jobs.iter().all(|job| job.dollars.is_some()).then_some(plan.dollars);
    Err(Error::new(ErrorCode::PriceNotAccepted, message).with_details(Details::Dollars(dollars)))
}

/// Writes the jobs as one batch, and gives the history's entry for the caller to commit.
pub(crate) async fn enqueue(cx: &Context, db: &mut Editing, jobs: &mut [PlannedJob]) -> Result<NewEntry> {
    if jobs.iter().any(|job| job.needs_owner()) {
        cx.machine.name_installation()?;
    }
    let mut studies = Vec::new();
    for study in jobs.iter().filter_map(|job| job.recipe.study.as_ref()) {
        let slot = study.shot(db.snapshot.project.rate);
        store::draft::add_study_slot(db, &slot).await?;
        studies.push(slot.sentence);
    }
    store::jobs::insert_batch(db, jobs, &cx.queue.owner()).await?;
    let mut shots: Vec<_> = jobs.iter().map(|job| job.shot.clone()).collect();
    shots.dedup();
    studies.dedup();
    let what = if studies.is_empty() { naming(&shots) } else { studies.join("; ") };
    Ok(NewEntry::event(format!("Queued {} of {what}", count(jobs.len(), "take")), shots))
}

/// Asks each generator what stands in the way of its jobs, and gives the warnings. This may ask servers, so no database
/// lock may be held meanwhile.
pub(crate) async fn vouch_for(cx: &Context, jobs: &[PlannedJob]) -> Result<Vec<String>> {
    let by_model =
        |job: &PlannedJob| ((job.recipe.generator.clone(), job.recipe.model.clone()), (job.recipe.clone(), job.slurm));
    let (firsts, machine): (HashMap<_, _>, _) = (jobs.iter().rev().map(by_model).collect(), cx.machine.clone());
    let checked = blocking(move || firsts.values().map(|first| check(&machine, first)).collect::<Result<Vec<_>>>());
    Ok(Vec::from_iter(BTreeSet::from_iter(checked.await?.concat())))
}

/// One try of the director's at one slot of the lock.
#[derive(Debug, Clone)]
pub(crate) struct Attempt {
    /// The slot as the lock has it.
    pub slot: ShotVariant,
    pub role: Role,
    /// The keyframe, or the clip of the shot before, to start on.
    pub start: Option<TakeId>,
    /// The try before, with what QC found in the tries so far.
    pub parent: Option<TakeId>,
    pub faults: Vec<Code>,
    pub objections: Vec<String>,
}

/// The job, with a remark on each thing that its model cannot do.
pub(crate) async fn plan_attempt(
    db: &mut Connection,
    (store, snapshot): (&Store, &Snapshot),
    generator: &str,
    attempt: &Attempt,
) -> Result<(PlannedJob, Vec<String>)> {
    let (situation, (id, variant)) = (Situation::of(store, snapshot)?, &attempt.slot);
    let request = Generate {
        shots: vec![id.to_string()],
        generators: vec![generator.into()],
        keyframes: attempt.role == Role::Keyframe,
        faults: attempt.faults.iter().map(|&code| (id.clone(), code)).collect(),
        ..Generate::default()
    };
    let unlocked = || Error::new(ErrorCode::NoLock, format!("Shot {id} is not in the lock."));
    let shot = snapshot.lock.as_ref().and_then(|locked| locked.shot(id)).ok_or_else(unlocked)?;
    let parent = match attempt.parent {
        Some(take) => Some(store::takes::take(db, take).await?),
        None => None,
    };
    let mut planner = Planner::new(&situation, &request, 1)?;
    planner.attempt = Some(attempt);
    planner.add(db, (shot, situation.locked.variant(id, variant)?), parent, None).await?;
    let compromises = std::mem::take(&mut planner.compromises).into_keys().collect();
    let job = planner.finish()?.jobs.pop().ok_or_else(unlocked)?;
    Ok((job, compromises))
}

#[handler]
async fn preview_recipe(cx: &Context, PreviewRecipe { shot }: PreviewRecipe) -> Result<Recipe> {
    let (mut db, snapshot) = cx.store.read().await?;
    let (shot, generator) = (snapshot.shot(&shot)?, generators::find(&cx.machine, DEFAULT_GENERATOR)?);
    draft_recipe(&mut db, &snapshot, (shot, &snapshot.walk()?.variants(&shot.id)[0]), &generator).await
}

/// The recipe of the shot's next take, as it would be once the draft is locked.
pub(crate) async fn draft_recipe(
    db: &mut Connection,
    snapshot: &Snapshot,
    (shot, variant): (&Shot, &Variant),
    Configured { rig, preset, .. }: &Configured,
) -> Result<Recipe> {
    let number = match snapshot.lock_number().filter(|_| snapshot.unlocked().is_empty()) {
        Some(number) => number,
        None => store::draft::next_lock_number(db).await?,
    };
    let lock = Lock { number, frozen: Draft::clone(&snapshot.draft) };
    let draw = draw(snapshot.tallies.get(&shot.id).copied().unwrap_or_default(), 0);
    let recipe = Recipe::resolve(&snapshot.project, &lock, (shot, variant), &rig.setup.name, preset, draw);
    Ok(Recipe { settings: rig.setup.settings.clone(), ..recipe })
}

/// Checks what stands in the way of one generator's jobs, using the recipe of the first job.
fn check(machine: &Machine, (recipe, is_for_slurm): &(Recipe, bool)) -> Result<Vec<String>> {
    let name = &recipe.generator;
    let generator = generators::for_recipe(machine, &generators::find(machine, name)?, recipe);
    let mut said =
        shotlock_generate::of(recipe.kind()).check(&generator.rig, recipe).map_err(|error| error.about(name))?;
    if *is_for_slurm {
        shotlock_generate::slurm::version()?;
    }
    if recipe.kind() == Kind::Onnx {
        said.extend(
            models::local_folder(machine, &recipe.model)
                .is_none()
                .then(|| format!("{} is fetched first, which is some gigabytes.", recipe.model)),
        );
        let flat =
            "The depth model is not on this machine. Unless it can be fetched, the camera moves over a flat picture.";
        said.extend((recipe.role.is_clip() && !models::has_depth_model(machine)).then(|| flat.into()));
    }
    Ok(said.into_iter().map(|words| format!("{name}: {words}")).collect())
}

/// The plan, and the changes that clear the flags which it answers.
async fn plan(db: &mut Connection, situation: Situation<'_>, request: &Generate) -> Result<(Plan, Vec<Change>)> {
    let is_of_a_take = matches!(request.wanted, Wanted::From(_));
    // A replay compares models on the same actions, for which one take of each will do.
    let is_a_world =
        |name: &String| generators::setup(&situation.store.machine, name).is_ok_and(|it| it.kind == Kind::World);
    let is_a_replay = !request.generators.is_empty() && request.generators.iter().all(is_a_world);
    let takes = request.takes.unwrap_or(if is_of_a_take || is_a_replay { 1 } else { DEFAULT_TAKES });
    if !(1..=MAX_TAKES).contains(&takes) {
        return Err(Error::bad_input(format!("{takes} takes a shot cannot be queued. Ask for 1 to {MAX_TAKES}.")));
    }
    let (mut planner, mut flags_cleared) = (Planner::new(&situation, request, takes)?, Vec::new());
    if let Wanted::Like(take) | Wanted::From(take) = request.wanted {
        let take = store::takes::take(db, take).await?;
        planner
            .add(db, (situation.shot_of(&take, is_of_a_take)?, situation.variant_of(&take)), Some(take), None)
            .await?;
    } else {
        let fresh = situation.fresh_shots(db, request, planner.role()).await?;
        let lacks_a_take = |shot: &Shot, variant: &Variant| {
            request.wanted != Wanted::Stale || !fresh.contains(&situation.slot(shot, variant))
        };
        let is_wanted = |shot: &Shot| match request.wanted {
            Wanted::Flagged => situation.snapshot.flags.contains_key(&shot.id),
            Wanted::Stale => {
                situation.locked.variants(&shot.id).iter().any(|it| lacks_a_take(shot, it))
                    && situation.tally(&shot.id).active == 0
            }
            _ => true,
        };
        let is_rerun = matches!(request.wanted, Wanted::Flagged | Wanted::Rerun);
        for shot in situation.locked_shots(&request.shots, is_wanted, &mut planner.plan.warnings)? {
            let flag = situation.snapshot.flags.get(&shot.id).filter(|_| is_rerun);
            let flagged = match flag.and_then(|flag| flag.take) {
                Some(take) => Some(store::takes::take(db, take).await?),
                None => None,
            };
            let wanted = situation.variants_wanted(shot, request, flag.zip(flagged.as_ref()))?;
            // A flag that names no take is about every variant.
            let is_every_variant = wanted.len() == situation.locked.variants(&shot.id).len();
            let covers_the_flag = flagged.is_some() || is_every_variant || !request.only.is_empty();
            let mut is_answered = false;
            for variant in wanted {
                let own = flagged.as_ref().filter(|take| situation.variant_of(take) == variant);
                let parent = match (own, situation.lead(shot, variant).filter(|_| is_rerun)) {
                    (None, Some(lead)) => Some(store::takes::take(db, lead).await?),
                    (own, _) => own.cloned(),
                };
                let flag = flag.filter(|_| own.is_some() || flagged.is_none());
                if lacks_a_take(shot, variant) {
                    is_answered |= planner.add(db, (shot, variant), parent, flag).await? && flag.is_some();
                }
            }
            let cleared = |flag: &Flag| Change::Flag { shot: shot.id.clone(), before: Some(flag.clone()), after: None };
            flags_cleared.extend(flag.filter(|_| is_answered && covers_the_flag).map(cleared));
        }
        let planned: HashSet<_> = planner.plan.jobs.iter().map(|job| &job.shot).collect();
        let diagnostics = situation.locked.diagnostics.iter().filter(|diagnostic| planned.contains(&diagnostic.shot));
        let warnings: Vec<_> = diagnostics.map(|diagnostic| diagnostic.message.clone()).collect();
        planner.plan.warnings.extend(warnings);
    }

    let mut plan = planner.finish()?;
    if let Some(left) = spend::left(db).await? {
        check_budget(&mut plan, left)?;
    }
    Ok((plan, flags_cleared))
}

pub(crate) fn check_budget(plan: &mut Plan, left: f64) -> Result<()> {
    plan.budget_left = Some(left);
    if let Some(job) = plan.jobs.iter().find(|job| job.dollars.is_none()) {
        let name = &job.recipe.generator;
        let message = format!(
            "{name} has no price, so the budget cannot be kept. Give it a dollars_a_second or a dollars_a_take."
        );
        return Err(Error::new(ErrorCode::OverBudget, message));
    }
    if spend::millionths(plan.dollars) > spend::millionths(left) {
        plan.warnings.push(format!(
            "The budget has {} left, so the queue will pause before all of these are made.",
            words::dollars(left)
        ));
    }
    Ok(())
}

fn draw(tally: Tally, nth: u32) -> Draw {
    let variation = tally.ever + nth;
    let seed = u64::from(tally.shot_key) * SEEDS_A_SHOT + u64::from(variation);
    Draw { seed, variation, turn: tally.shot_key.saturating_sub(1) as usize }
}

impl<'a> Situation<'a> {
    fn of(store: &'a Store, snapshot: &'a Snapshot) -> Result<Self> {
        let missing = || {
            Error::new(ErrorCode::NoLock, "Nothing is generated without a lock. Lock the look, cast and shots first.")
        };
        let locked = snapshot.lock.as_deref().ok_or_else(missing)?;
        Ok(Self {
            project: &snapshot.project,
            draft: &snapshot.draft,
            lock: &locked.lock,
            locked: locked.walk()?,
            drafted: snapshot.walk()?,
            picks: snapshot.picks(),
            findings: snapshot.findings().filter(|finding| finding.needs_attention()).collect(),
            snapshot,
            store,
        })
    }

    fn tally(&self, shot: &ShotId) -> Tally {
        self.snapshot.tallies.get(shot).copied().unwrap_or_default()
    }

    fn lead(&self, shot: &Shot, variant: &Variant) -> Option<TakeId> {
        Some(self.snapshot.leads().get(&self.slot(shot, variant))?.id)
    }

    /// The lock's variant that a take is of.
    fn variant_of(&self, take: &Take) -> &Variant {
        let named = || self.drafted.variant(&take.shot, &take.variant).map(Variant::key).unwrap_or_default();
        let key = take.variant.strip_prefix(shotlock_model::take::FORMER).map_or_else(named, Into::into);
        self.locked.nearest(&take.shot, &key)
    }

    /// A flag asks for its take's variant again. A flag from QC also asks for the other variants that QC found fault
    /// with.
    fn variants_wanted(
        &self,
        shot: &Shot,
        request: &Generate,
        flagged: Option<(&Flag, &Take)>,
    ) -> Result<Vec<&Variant>> {
        if let Some(label) = request.variant.as_deref().filter(|label| !label.is_empty()) {
            return self.variants_called(shot, label, !request.shots.is_empty());
        }
        let has_faults = |variant: &Variant| {
            let lead = self.lead(shot, variant);
            lead.is_some() && self.findings.iter().any(|finding| finding.take == lead)
        };
        let is_wanted = |variant: &&Variant| match request.only.as_slice() {
            [] => flagged
                .is_none_or(|(flag, take)| self.variant_of(take) == *variant || flag.by_qc && has_faults(variant)),
            only => only.iter().any(|(id, name)| *id == shot.id && *name == variant.name),
        };
        Ok(self.locked.variants(&shot.id).iter().filter(is_wanted).collect())
    }

    /// `label` is a variant's name, or a condition, which gives every variant that can pass it. Only a shot that
    /// `is_named` must have a match.
    fn variants_called(&self, shot: &Shot, label: &str, is_named: bool) -> Result<Vec<&Variant>> {
        let refusal = match self.locked.variant(&shot.id, label) {
            Ok(variant) => return Ok(vec![variant]),
            Err(refusal) => refusal,
        };
        let allowed = label.parse().and_then(|condition| Walk::allowed_by(&self.lock.frozen.cast, &condition));
        let allowed = match allowed {
            Ok(allowed) => allowed,
            Err(_) if is_named => return Err(refusal),
            // Another shot may have a variant of this name, as `lantern=other`.
            Err(_) if self.lock.frozen.shots.iter().any(|it| self.locked.variant(&it.id, label).is_ok()) => {
                return Ok(Vec::new());
            }
            Err(unread) => return Err(unread),
        };
        let may_pass = |variant: &&Variant| {
            allowed.iter().all(|(name, values)| {
                variant
                    .possible
                    .get(name)
                    .is_some_and(|own| own.iter().any(|it| values.iter().any(|value| overlap(it, value))))
            })
        };
        let passing: Vec<_> = self.locked.variants(&shot.id).iter().filter(may_pass).collect();
        if passing.is_empty() && is_named { Err(refusal) } else { Ok(passing) }
    }

    /// Footage can be worked over, though it is in no lock.
    fn shot_of(&self, take: &Take, may_be_unlocked: bool) -> Result<&Shot> {
        let is_it = |shot: &&Shot| shot.id == take.shot;
        let in_draft = self.draft.shots.iter().find(is_it);
        let locked = self.lock.frozen.shots.iter().find(is_it).filter(|_| in_draft.is_some_and(|shot| !shot.footage));
        let missing = || {
            Error::new(
                ErrorCode::NoLock,
                format!("Shot {} is footage, or is not in lock {}.", take.shot, self.lock.number),
            )
        };
        locked.or(in_draft.filter(|_| may_be_unlocked)).ok_or_else(missing)
    }

    /// The variants that have a take which is not stale. They are looked for only where the request asks what is stale.
    async fn fresh_shots(&self, db: &mut Connection, request: &Generate, role: Role) -> Result<HashSet<ShotVariant>> {
        let ids = if request.wanted == Wanted::Stale { self.snapshot.takes.ids() } else { Vec::new() };
        let takes = self.store.takes_through(Some(db), self.snapshot, &ids).await?;
        Ok(takes.into_iter().filter(|take| take.role == role && !take.stale).map(|take| take.slot()).collect())
    }

    /// The wanted shots in the list's order, as the lock has them.
    fn locked_shots(
        &self,
        labels: &[String],
        is_wanted: impl Fn(&Shot) -> bool,
        warnings: &mut Vec<String>,
    ) -> Result<Vec<&Shot>> {
        let named = labels
            .iter()
            .map(|label| find_id(label, self.draft.shots.iter().map(|shot| &shot.id)))
            .collect::<Result<Vec<_>>>()?;
        let frozen: HashMap<_, _> = self.lock.frozen.shots.iter().map(|shot| (&shot.id, shot)).collect();
        let (mut locked, mut unlocked, mut footage) = (Vec::new(), Vec::new(), Vec::new());
        for shot in
            self.draft.shots.iter().filter(|shot| (named.is_empty() || named.contains(&&shot.id)) && is_wanted(shot))
        {
            match frozen.get(&shot.id) {
                _ if shot.footage => footage.push(&shot.id),
                Some(&shot) => locked.push(shot),
                None => unlocked.push(&shot.id),
            }
        }
        let number = self.lock.number;
        if !unlocked.is_empty() {
            let message =
                format!("Not in lock {number}, and so not generated: {}. Lock again first.", words::list(unlocked));
            if locked.is_empty() || !named.is_empty() {
                return Err(Error::new(ErrorCode::NoLock, message));
            }
            warnings.push(message);
        } else if !self.snapshot.unlocked().is_empty() {
            warnings
                .push(format!("These takes follow lock {number}. Edits made since then count after the next lock."));
        }
        if !footage.is_empty() {
            warnings
                .push(format!("Footage is added, not generated, so these were left out: {}.", words::list(footage)));
        }
        Ok(locked)
    }
}
