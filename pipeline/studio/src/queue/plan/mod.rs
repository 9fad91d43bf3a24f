//! Turns a request for takes into recipes, and queues them.

mod footing;
mod recipes;

use std::{
    borrow::Cow,
    collections::{HashMap, HashSet},
};

use shotlock_model::{
    Error, ErrorCode, Result,
    finding::Finding,
    generator::{DEFAULT_GENERATOR, Kind},
    history::Change,
    id::ShotId,
    job::{DEFAULT_TAKES, GenerateRequest, MAX_TAKES, Plan, Wanted},
    lock::{Draft, Lock},
    project::Project,
    recipe::{Draw, Picks, Recipe},
    shot::Shot,
    story::{ShotVariant, Variant, Walk},
    take::{Flag, Role, Take},
    words::{self, count},
};

use self::recipes::Planner;
use crate::{
    Studio, blocking, generators,
    lock::Staleness,
    models, settings,
    shots::naming,
    store::{self, Connection, draft::find_id, history::NewEntry, jobs::Tally, spend},
};

/// A shot's seeds start at its row key times this, so that no two takes in a project share one.
const SEEDS_A_SHOT: u64 = 100_000;

/// What planning reads from the project.
struct Situation {
    project: Project,
    draft: Draft,
    lock: Lock,
    flags: HashMap<ShotId, Flag>,
    /// The story as the lock has it, which is what is made, and as the draft has it, which is where takes go.
    locked: Walk,
    drafted: Walk,
    leading: HashMap<ShotVariant, Take>,
    picks: Picks,
    tallies: HashMap<ShotId, Tally>,
    /// Those of the last QC that are not waived.
    findings: Vec<Finding>,
}

impl Studio {
    /// Queues takes from the lock in force. [`Self::work`] or [`Self::serve`] then makes them.
    pub async fn generate(&self, request: GenerateRequest) -> Result<Plan> {
        let (mut planned, _) = plan(&mut *self.db.read().await?, &request).await?;
        // These ask servers, so no lock is held meanwhile.
        let firsts: HashMap<_, _> = planned
            .jobs
            .iter()
            .rev()
            .map(|job| (job.recipe.generator.clone(), (job.recipe.clone(), job.slurm)))
            .collect();
        let mut checked = blocking(move || firsts.values().map(check).collect::<Result<Vec<_>>>()).await?.concat();
        checked.sort();
        if !request.dry_run {
            settings::ffmpeg()?;
            planned = self.queue(&request).await?;
        }
        planned.warnings.extend(checked);
        Ok(planned)
    }

    /// As [`Self::generate`], but it can wait for an FFmpeg that is not there yet.
    pub(crate) async fn queue(&self, request: &GenerateRequest) -> Result<Plan> {
        let mut db = self.db.write().await?;
        let (mut plan, flags_cleared) = plan(&mut db, request).await?;
        if !plan.is_covered_by(request.consent) {
            let message =
                format!("{} would cost {}, which has not been accepted.", count(plan.jobs.len(), "take"), plan.price());
            return Err(Error::new(ErrorCode::PriceNotAccepted, message));
        }
        if plan.jobs.iter().any(|job| job.needs_owner()) {
            settings::name_installation()?;
        }
        if !plan.jobs.is_empty() {
            store::jobs::insert_batch(&mut db, &mut plan.jobs, &self.owner()).await?;
            let mut shots: Vec<_> = plan.jobs.iter().map(|job| job.shot.clone()).collect();
            shots.dedup();
            let summary = format!("Queued {} of {}", count(plan.jobs.len(), "take"), naming(&shots));
            self.commit(db, NewEntry { changes: flags_cleared, ..NewEntry::event(summary, shots) }).await?;
        }
        Ok(plan)
    }

    /// The recipe that a shot's next take would have if the draft were locked now.
    pub async fn preview_recipe(&self, shot: &str) -> Result<Recipe> {
        let mut db = self.db.read().await?;
        let (project, shot) = (store::draft::project(&mut db).await?, store::draft::shot(&mut db, shot).await?);
        let (frozen, in_force) = (store::draft::draft(&mut db).await?, store::draft::lock(&mut db).await?);
        let number = match in_force.filter(|lock| frozen.changes_since(&lock.frozen).is_empty()) {
            Some(lock) => lock.number,
            None => store::draft::next_lock_number(&mut db).await?,
        };
        let tally = store::jobs::tallies(&mut db).await?.remove(&shot.id).unwrap_or_default();
        let preset = generators::find(DEFAULT_GENERATOR)?.preset;
        let walk = frozen.walk()?;
        Ok(Recipe::resolve(
            &project,
            &Lock { number, frozen },
            (&shot, &walk.variants(&shot.id)[0]),
            DEFAULT_GENERATOR,
            &preset,
            draw(tally, 0),
        ))
    }
}

/// What stands in the way of one generator's jobs, by the first of them.
fn check((recipe, is_for_slurm): &(Recipe, bool)) -> Result<Vec<String>> {
    let name = &recipe.generator;
    let mut said = shotlock_generate::of(recipe.kind())
        .check(&generators::find(name)?.rig, recipe)
        .map_err(|error| error.about(name))?;
    if *is_for_slurm {
        shotlock_generate::slurm::version()?;
    }
    if recipe.kind() == Kind::Onnx {
        said.extend(
            (!models::is_fetched(&recipe.model))
                .then(|| format!("{} is fetched first, which is some gigabytes.", recipe.model)),
        );
        let flat =
            "The depth model is not on this machine. Unless it can be fetched, the camera moves over a flat picture.";
        said.extend((recipe.role.is_clip() && !models::has_depth_model()).then(|| flat.into()));
    }
    Ok(said.into_iter().map(|words| format!("{name}: {words}")).collect())
}

/// The plan, and the changes that clear the flags which it answers.
async fn plan(db: &mut Connection, request: &GenerateRequest) -> Result<(Plan, Vec<Change>)> {
    let situation = Situation::read(db).await?;
    let is_of_a_take = matches!(request.wanted, Wanted::From(_));
    let takes = request.takes.unwrap_or(if is_of_a_take { 1 } else { DEFAULT_TAKES });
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
            Wanted::Flagged => situation.flags.contains_key(&shot.id),
            Wanted::Stale => {
                situation.locked.variants(&shot.id).iter().any(|it| lacks_a_take(shot, it))
                    && situation.tally(&shot.id).active == 0
            }
            _ => true,
        };
        let is_rerun = matches!(request.wanted, Wanted::Flagged | Wanted::Rerun);
        for shot in situation.locked_shots(&request.shots, is_wanted, &mut planner.plan.warnings)? {
            let flag = situation.flags.get(&shot.id).filter(|_| is_rerun);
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
                let parent = own.or(situation.leading.get(&situation.slot(shot, variant)).filter(|_| is_rerun));
                let flag = flag.filter(|_| own.is_some() || flagged.is_none());
                if lacks_a_take(shot, variant) {
                    is_answered |= planner.add(db, (shot, variant), parent.cloned(), flag).await? && flag.is_some();
                }
            }
            let cleared = |flag: &Flag| Change::Flag { shot: shot.id.clone(), before: Some(flag.clone()), after: None };
            flags_cleared.extend(flag.filter(|_| is_answered && covers_the_flag).map(cleared));
        }
        let planned: HashSet<_> = planner.plan.jobs.iter().map(|job| &job.shot).collect();
        let troubles = situation.locked.troubles.iter().filter(|trouble| planned.contains(&trouble.shot));
        let warnings: Vec<_> = troubles.map(|trouble| trouble.message.clone()).collect();
        planner.plan.warnings.extend(warnings);
    }

    let mut plan = planner.finish()?;
    if let Some(budget) = situation.project.budget {
        let left =
            spend::dollars(spend::millionths(budget) - spend::committed(db).await? - spend::queued(db).await?).max(0.0);
        check_budget(&mut plan, left)?;
    }
    Ok((plan, flags_cleared))
}

fn check_budget(plan: &mut Plan, left: f64) -> Result<()> {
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

impl Situation {
    async fn read(db: &mut Connection) -> Result<Self> {
        let missing = || {
            Error::new(ErrorCode::NoLock, "Nothing is generated without a lock. Lock the look, cast and shots first.")
        };
        let (mut findings, waivers) = (store::qc::findings(db).await?, store::qc::waivers(db).await?);
        findings.retain(|finding| finding.needs_attention() && !waivers.contains_key(&finding.id));
        let (lock, draft) = (store::draft::lock(db).await?.ok_or_else(missing)?, store::draft::draft(db).await?);
        Ok(Self {
            locked: lock.frozen.walk()?,
            drafted: draft.walk()?,
            lock,
            draft,
            project: store::draft::project(db).await?,
            flags: store::draft::flags(db).await?,
            leading: store::takes::leading(db).await?,
            picks: store::takes::picks(db).await?,
            tallies: store::jobs::tallies(db).await?,
            findings,
        })
    }

    fn tally(&self, shot: &ShotId) -> Tally {
        self.tallies.get(shot).copied().unwrap_or_default()
    }

    fn staleness(&self) -> Staleness<'_> {
        Staleness::walked(Some(&self.lock), Cow::Borrowed(&self.locked), &self.picks)
    }

    /// The lock's variant that a take is of.
    fn variant_of(&self, take: &Take) -> &Variant {
        let named = || self.drafted.variant(&take.shot, &take.variant).map(Variant::key).unwrap_or_default();
        let key = take.variant.strip_prefix(shotlock_model::take::FORMER).map_or_else(named, Into::into);
        self.locked.nearest(&take.shot, &key)
    }

    /// A flag asks for the variant of its take again, and one of QC's also for the others that it found fault with.
    fn variants_wanted(
        &self,
        shot: &Shot,
        request: &GenerateRequest,
        flagged: Option<(&Flag, &Take)>,
    ) -> Result<Vec<&Variant>> {
        if let Some(label) = request.variant.as_deref().filter(|label| !label.is_empty()) {
            return self.variants_called(shot, label, !request.shots.is_empty());
        }
        let has_faults = |variant: &Variant| {
            let lead = self.leading.get(&self.slot(shot, variant)).map(|lead| lead.id);
            lead.is_some() && self.findings.iter().any(|finding| finding.take == lead)
        };
        let is_wanted = |variant: &&Variant| match request.only.as_slice() {
            [] => flagged
                .is_none_or(|(flag, take)| self.variant_of(take) == *variant || flag.by_qc && has_faults(variant)),
            only => only.iter().any(|(id, name)| *id == shot.id && *name == variant.name),
        };
        Ok(self.locked.variants(&shot.id).iter().filter(is_wanted).collect())
    }

    /// A condition gives all that can pass it. Only a shot that `is_named` must have one.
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
                variant.possible.get(name).is_some_and(|own| own.iter().any(|it| values.contains(it)))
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

    async fn fresh_shots(
        &self,
        db: &mut Connection,
        request: &GenerateRequest,
        role: Role,
    ) -> Result<HashSet<ShotVariant>> {
        let takes = if request.wanted == Wanted::Stale { store::takes::every(db).await? } else { Vec::new() };
        let staleness = self.staleness();
        Ok(takes
            .into_iter()
            .filter(|take| take.role == role && !staleness.is_stale(take))
            .map(|take| take.slot())
            .collect())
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
        } else if !self.draft.changes_since(&self.lock.frozen).is_empty() {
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
