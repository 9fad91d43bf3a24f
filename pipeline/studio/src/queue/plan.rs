//! Turns a request for takes into recipes, and queues them.

use std::collections::HashMap;

use shotlock_generate::DEFAULT_GENERATOR;
use shotlock_model::{
    Error, ErrorCode, Result,
    finding::Finding,
    history::Change,
    id::ShotId,
    job::{DEFAULT_TAKES, GenerateRequest, MAX_TAKES, Plan, PlannedJob, Wanted},
    lock::{Draft, Lock},
    project::Project,
    recipe::{Draw, GeneratorCard, Recipe},
    shot::Shot,
    take::{Flag, IMPORTED, Take},
    words::{self, count},
};

use crate::{
    Studio,
    lock::Staleness,
    settings,
    shots::naming,
    store::{self, Connection, draft::find_id, history::NewEntry, jobs::Tally},
};

/// A shot's seeds start at its row key times this, so that no two takes in a project share one.
const SEEDS_A_SHOT: u64 = 100_000;

/// What planning reads from the project.
struct Situation {
    project: Project,
    draft: Draft,
    lock: Lock,
    flags: HashMap<ShotId, Flag>,
    leading: HashMap<ShotId, Take>,
    tallies: HashMap<ShotId, Tally>,
}

impl Studio {
    /// Queues takes from the lock in force. [`Self::work`] or [`Self::serve`] then makes them.
    pub async fn generate(&self, request: GenerateRequest) -> Result<Plan> {
        if request.dry_run {
            let mut db = self.db.read().await?;
            let lock = require_lock(&mut db).await?;
            return Ok(plan(&mut db, lock, &request).await?.0);
        }
        require_lock(&mut *self.db.read().await?).await?;
        settings::ffmpeg()?;
        self.queue(&request).await
    }

    /// As [`Self::generate`], but it can wait for an FFmpeg that is not there yet.
    pub(crate) async fn queue(&self, request: &GenerateRequest) -> Result<Plan> {
        let mut db = self.db.write().await?;
        let lock = require_lock(&mut db).await?;
        let (mut plan, flags_cleared) = plan(&mut db, lock, request).await?;
        if !plan.jobs.is_empty() {
            store::jobs::insert_batch(&mut db, &mut plan.jobs).await?;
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
        let card = shotlock_generate::find(DEFAULT_GENERATOR)?.card();
        Ok(Recipe::resolve(&project, &Lock { number, frozen }, &shot, &card, draw(tally, 0)))
    }
}

async fn require_lock(db: &mut Connection) -> Result<Lock> {
    let missing =
        || Error::new(ErrorCode::NoLock, "Nothing is generated without a lock. Lock the look, cast and shots first.");
    store::draft::lock(db).await?.ok_or_else(missing)
}

/// The plan, and the changes that clear the flags which it answers.
async fn plan(db: &mut Connection, lock: Lock, request: &GenerateRequest) -> Result<(Plan, Vec<Change>)> {
    let takes = request.takes.unwrap_or(DEFAULT_TAKES);
    if !(1..=MAX_TAKES).contains(&takes) {
        return Err(Error::bad_input(format!("{takes} takes a shot cannot be queued. Ask for 1 to {MAX_TAKES}.")));
    }
    let asked_for = request.generator.as_deref().map(shotlock_generate::find).transpose()?;
    let situation = Situation {
        project: store::draft::project(db).await?,
        draft: store::draft::draft(db).await?,
        flags: store::draft::flags(db).await?,
        leading: store::takes::leading(db).await?,
        tallies: store::jobs::tallies(db).await?,
        lock,
    };
    let (mut plan, mut flags_cleared) = (Plan::default(), Vec::new());
    let is_rerun = matches!(request.wanted, Wanted::Flagged | Wanted::Rerun);
    let (found, waivers) = (store::qc::last_run(db).await?.report.findings, store::qc::waivers(db).await?);
    let fresh = if request.wanted == Wanted::Stale {
        shots_with_fresh_takes(db, &situation.lock).await?
    } else {
        Default::default()
    };
    let is_wanted = |shot: &Shot| match request.wanted {
        Wanted::All | Wanted::Rerun => true,
        Wanted::Flagged => situation.flags.contains_key(&shot.id),
        Wanted::Stale => !fresh.contains(&shot.id) && situation.tally(&shot.id).active == 0,
    };
    for shot in situation.locked_shots(&request.shots, is_wanted, &mut plan.warnings)? {
        let flag = situation.flags.get(&shot.id).filter(|_| is_rerun);
        let parent = match flag.and_then(|flag| flag.take) {
            Some(take) => Some(store::takes::take(db, take).await?),
            None => situation.leading.get(&shot.id).filter(|_| is_rerun).cloned(),
        };
        let inherited = parent.as_ref().map(|take| take.generator.as_str()).filter(|&name| name != IMPORTED);
        let card =
            asked_for.map_or_else(|| shotlock_generate::find(inherited.unwrap_or(DEFAULT_GENERATOR)), Ok)?.card();
        let is_open = |finding: &&Finding| finding.needs_attention() && !waivers.contains_key(&finding.id);
        let of_parent =
            found.iter().filter(is_open).filter(|finding| finding.take == parent.as_ref().map(|take| take.id));
        let earlier =
            parent.iter().filter_map(|take| take.recipe.as_ref()).flat_map(|recipe| recipe.corrections.clone());
        let told = request.faults.iter().filter(|(id, _)| *id == shot.id).map(|&(_, code)| code);
        let faults: Vec<_> = earlier.chain(of_parent.map(|finding| finding.code)).chain(told).collect();
        for nth in 0..takes {
            let recipe = situation.recipe(shot, &card, nth)?.correcting(faults.iter().copied());
            plan.dollars += card.dollars_a_second * recipe.rate.seconds(recipe.frames);
            plan.jobs.push(PlannedJob {
                id: None,
                shot: shot.id.clone(),
                parent: parent.as_ref().map(|take| take.id),
                recipe,
            });
        }
        flags_cleared.extend(flag.map(|flag| Change::Flag {
            shot: shot.id.clone(),
            before: Some(flag.clone()),
            after: None,
        }));
    }
    Ok((plan, flags_cleared))
}

async fn shots_with_fresh_takes(db: &mut Connection, lock: &Lock) -> Result<std::collections::HashSet<ShotId>> {
    let (takes, staleness) = (store::takes::every(db).await?, Staleness::under(Some(lock)));
    Ok(takes.into_iter().filter(|take| !staleness.is_stale(take)).map(|take| take.shot).collect())
}

fn draw(tally: Tally, nth: u32) -> Draw {
    let variation = tally.ever + nth;
    let seed = u64::from(tally.shot_key) * SEEDS_A_SHOT + u64::from(variation);
    Draw { seed, variation, turn: tally.shot_key.saturating_sub(1) as usize }
}

impl Situation {
    fn tally(&self, shot: &ShotId) -> Tally {
        self.tallies.get(shot).copied().unwrap_or_default()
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

    fn recipe(&self, shot: &Shot, card: &GeneratorCard, nth: u32) -> Result<Recipe> {
        let recipe = Recipe::resolve(&self.project, &self.lock, shot, card, draw(self.tally(&shot.id), nth));
        if card.needs_start && recipe.start.is_none() {
            return Err(Error::bad_input(format!(
                "Shot {} has no still for the {} to start from. Give it a plate or add references to the look, then lock again.",
                shot.id, card.name
            )));
        }
        Ok(recipe)
    }
}
