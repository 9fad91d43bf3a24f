//! One shot's recipes: on which generators, from which picture, with which words and settings.

use std::collections::{BTreeMap, HashMap, hash_map::Entry};

use shotlock_api::Generate;
use shotlock_generate::onnx;
use shotlock_model::{
    Error, ErrorCode, Result,
    generator::{DEFAULT_GENERATOR, Delivery, GeneratorRole, Kind, read_setting},
    id::ShotId,
    job::{Plan, PlannedJob, Wanted},
    recipe::{Inputs, Recipe, SourceTake, Start, StartKind},
    shot::Shot,
    story::Variant,
    take::{Flag, IMPORTED, Role, Take},
    words,
};
use shotlock_timeline::cut::speech_in_picture;

use super::{
    Attempt, Situation, draw,
    start_frame::{StartFrame, drop_unused_returns},
};
use crate::{
    Machine,
    generators::{self, Configured},
    models,
    store::{self, Connection},
};

const ROOM_FOR_OBJECTIONS: usize = 1500;

pub(super) struct Planner<'a> {
    situation: &'a Situation<'a>,
    request: &'a Generate,
    takes: u32,
    generators: HashMap<String, Configured>,
    /// Each generator with the model that it uses in a role.
    serving: HashMap<(String, GeneratorRole), Configured>,
    pub attempt: Option<&'a Attempt>,
    /// What each generator's model has lately returned.
    deliveries: HashMap<(String, String), Vec<Delivery>>,
    pub plan: Plan,
    /// What a generator cannot do, and the shots that this concerns.
    pub compromises: BTreeMap<String, Vec<ShotId>>,
    /// Why shots cannot be made yet.
    waiting: BTreeMap<&'static str, Vec<ShotId>>,
}

impl<'a> Planner<'a> {
    pub fn new(situation: &'a Situation<'a>, request: &'a Generate, takes: u32) -> Result<Self> {
        request.settings.keys().try_for_each(|path| read_setting(path, "").map(drop))?;
        let named =
            request.generators.iter().map(|name| Ok((name.clone(), generators::find(&situation.store.machine, name)?)));
        let (deliveries, plan, compromises, waiting) = Default::default();
        Ok(Self {
            situation,
            request,
            takes,
            generators: named.collect::<Result<_>>()?,
            serving: HashMap::new(),
            attempt: None,
            deliveries,
            plan,
            compromises,
            waiting,
        })
    }

    /// The role of the take that the request makes for a shot with no parent take.
    pub fn role(&self) -> Role {
        let first = self.request.generators.first().map(|name| self.generators[name].preset.makes);
        if self.request.keyframes { Role::Keyframe } else { first.unwrap_or_default() }
    }

    /// Says whether the shot got any job.
    pub async fn add(
        &mut self,
        db: &mut Connection,
        (shot, variant): (&Shot, &Variant),
        parent: Option<Take>,
        flag: Option<&Flag>,
    ) -> Result<bool> {
        // A take that was only upscaled is made again by what made it first.
        let mut origin = parent.clone();
        while let Some(source) =
            origin.as_ref().and_then(|take| take.recipe.as_ref()?.source.as_ref().filter(|it| it.take < take.id))
        {
            origin = Some(store::takes::take(db, source.take).await?);
        }
        let inherited = origin.as_ref().map(|take| take.generator.as_str()).filter(|&name| name != IMPORTED);
        let usual = match inherited {
            _ if !self.request.generators.is_empty() => None,
            // The animatic paints no keyframes.
            Some(name) if !(self.request.keyframes && name == DEFAULT_GENERATOR) => Some(name.to_owned()),
            _ => Some(self.usual_generator()?),
        };
        let mut names = Vec::new();
        for name in self.request.generators.iter().map(String::as_str).chain(usual.as_deref()) {
            names.extend((!names.contains(&name)).then_some(name));
            if !self.generators.contains_key(name) {
                self.generators.insert(name.into(), generators::find(&self.situation.store.machine, name)?);
            }
        }
        let (slot, jobs_before) = (self.situation.slot(shot, variant), self.plan.jobs.len());
        let (start_frame, returns) = (
            self.situation.start_frame(db, shot, &slot, self.attempt.and_then(|it| it.start)).await?,
            self.situation.returns(db, &slot).await?,
        );
        let of_other_variants = self.plan.jobs.iter().rev().take_while(|job| job.shot == shot.id).count() as u32;
        for (name, first) in names.into_iter().zip((of_other_variants..).step_by(self.takes as usize)) {
            let is_of_a_take = matches!(self.request.wanted, Wanted::From(_));
            let has_stills = Inputs::resolve(shot, variant, &self.situation.lock.frozen, true).has_stills();
            let has_pictures = has_stills || returns.has_frames() || matches!(self.request.wanted, Wanted::Like(_));
            let key = self.choose_model(name, parent.as_ref(), has_pictures, start_frame.is_some())?;
            let generator = &self.serving[&key];
            let role = self.role_on(generator, parent.as_ref()).map_err(|error| error.about(name))?;
            let start_frame = start_frame.as_ref().filter(|_| role.is_clip() && !is_of_a_take);
            let is_stale = start_frame.is_some_and(|start_frame| start_frame.is_stale);
            let is_named = !self.request.shots.is_empty() || parent.is_some();
            let obstacle = match (shot.continues && !is_of_a_take, role, start_frame) {
                (true, Role::Keyframe, _) if !is_named => {
                    Some("These continue the shot before, and so need no keyframe")
                }
                (true, Role::Clip, None) if self.situation.pick_before(&slot).is_none() => {
                    Some("These are set to continue, and no shot comes before them")
                }
                (true, Role::Clip, None) => Some("These start on the pick before them, and there is none yet"),
                _ if is_stale && !is_named => {
                    Some("These would start on a stale pick. Pick a fresh one, or name the shot")
                }
                _ => None,
            };
            if let Some(shots) = obstacle.map(|why| self.waiting.entry(why).or_default()) {
                shots.extend((shots.last() != Some(&shot.id)).then(|| shot.id.clone()));
                continue;
            }
            let deliveries = match self.deliveries.entry((name.into(), generator.preset.model.clone())) {
                Entry::Occupied(known) => known.get().clone(),
                Entry::Vacant(unknown) => {
                    unknown.insert(store::pricing::deliveries(db, name, &generator.preset.model).await?).clone()
                }
            };
            for nth in first..first + self.takes {
                let Situation { project, lock, .. } = self.situation;
                let drawn = draw(self.situation.tally(&shot.id), nth);
                let mut recipe =
                    Recipe { role, ..Recipe::resolve(project, lock, (shot, variant), name, &generator.preset, drawn) };
                recipe.settings.clone_from(&generator.rig.setup.settings);
                if let Some(StartFrame { start, basis, .. }) = start_frame {
                    (recipe.start, recipe.basis) = (Some(start.clone()), Some(basis.clone()));
                }
                if !is_of_a_take {
                    returns.condition(&mut recipe);
                }
                if generator.preset.kind != Kind::Animatic {
                    recipe.speech = speech_in_picture(shot, &lock.frozen.cast);
                }
                let mut recipe = match (&self.request.wanted, &parent) {
                    (Wanted::From(_), Some(take)) => self.working_on(recipe, take, origin.as_ref()),
                    (Wanted::Like(_), Some(take)) => {
                        like(self.after(recipe, shot, parent.as_ref(), origin.as_ref(), None), take, generator)
                    }
                    _ => self.after(recipe, shot, parent.as_ref(), origin.as_ref(), flag),
                };
                // Under a tight cap on the prompt, these words would push out the scene's.
                let has_room = generator.preset.prompt_chars.is_none_or(|cap| cap > ROOM_FOR_OBJECTIONS);
                if let Some(attempt) = self.attempt.filter(|_| has_room && generator.preset.follows_instructions()) {
                    recipe = recipe.told_of(&attempt.objections);
                }
                let is_inherited = |(path, own): &(&String, &serde_json::Value)| {
                    recipe.settings[*path] != **own && !self.request.settings.contains_key(*path)
                };
                let inherited = generator.rig.setup.settings.iter().filter(is_inherited);
                let inherited: Vec<_> = inherited
                    .map(|(path, own)| {
                        format!("keeps the take's {path} of {}, not its own {own}", recipe.settings[path])
                    })
                    .collect();
                // Checkpoints are compared on the same noise.
                if generator.preset.kind == Kind::World {
                    recipe.seed = draw(self.situation.tally(&shot.id), of_other_variants + nth - first).seed;
                }
                // A seed in the settings is counted up for each take, or every take of the batch would be the same.
                if let Some(seed) = recipe
                    .settings
                    .get("seed")
                    .and_then(|seed| seed.as_u64())
                    .filter(|_| generator.preset.takes("seed"))
                {
                    recipe.settings.remove("seed");
                    recipe.seed = seed.saturating_add((nth - first).into());
                }
                let (mut recipe, mut said) = self
                    .fitted(recipe, shot, generator)
                    .map_err(|error| Error::new(error.code, format!("Shot {}: {name} {error}.", shot.id)))?;
                if !is_of_a_take {
                    drop_unused_returns(&mut recipe);
                    let could_use_them = recipe.start.as_ref().is_none_or(|it| !it.from.is_composed())
                        || generator.preset.references > 0;
                    let unpicked = returns.unpicked.iter().filter(|_| could_use_them);
                    said.extend(
                        unpicked.map(|(place, why)| format!("is given no earlier frame of {place}, since {why}")),
                    );
                }
                let is_blind = recipe.order.is_none()
                    && !variant.name.is_empty()
                    && shot.plate.is_some()
                    && shot.rules.plates.is_empty();
                said.extend(
                    (is_blind && of_other_variants == 0)
                        .then(|| "shows the one plate in every variant. Give each state a plate".into()),
                );
                said.extend(
                    inherited
                        .into_iter()
                        .chain(is_stale.then(|| "starts on a stale pick, so it lacks the latest changes".into())),
                );
                let dollars = recipe.order.as_ref().map_or(Some(0.0), |order| order.expected_dollars(&deliveries));
                if dollars > recipe.dollars() {
                    said.push("has returned longer clips than were ordered, so the price is for those".into());
                }
                for words in said.into_iter().filter(|_| nth == first) {
                    self.compromises.entry(format!("{name} {words}.")).or_default().push(shot.id.clone());
                }
                let slurm = self.request.slurm || generator.rig.setup.slurm;
                self.plan.dollars += dollars.unwrap_or(0.0);
                self.plan.jobs.push(PlannedJob {
                    id: None,
                    shot: shot.id.clone(),
                    parent: parent.as_ref().map(|take| take.id),
                    dollars,
                    slurm,
                    recipe,
                });
            }
        }
        Ok(self.plan.jobs.len() > jobs_before)
    }

    /// The generator for a request that names none. Clips cost money only where the project has chosen a generator for them.
    fn usual_generator(&self) -> Result<String> {
        let (machine, chosen) = (&self.situation.store.machine, &self.situation.project.generators);
        let roles: &[_] = match self.request.wanted {
            Wanted::From(_) => &[GeneratorRole::Upscaler],
            _ if self.request.keyframes => &[GeneratorRole::ImageFromReferences, GeneratorRole::TextToImage],
            _ => {
                let name = chosen.get(&GeneratorRole::ImageToVideo).or(chosen.get(&GeneratorRole::TextToVideo));
                let known = name.filter(|name| generators::setup(machine, name).is_ok());
                return Ok(known.map_or(DEFAULT_GENERATOR, String::as_str).into());
            }
        };
        for &role in roles {
            if let Some(generator) = generators::for_role(machine, &[], chosen, role)? {
                return Ok(generator.rig.setup.name);
            }
        }
        Ok(DEFAULT_GENERATOR.into())
    }

    /// Gives the key in `serving` of the model with which the generator makes this take. A generator that cannot fill the
    /// role keeps its own model, whose refusal says what is lacking.
    fn choose_model(
        &mut self,
        name: &str,
        parent: Option<&Take>,
        has_pictures: bool,
        has_start_frame: bool,
    ) -> Result<(String, GeneratorRole)> {
        let own = &self.generators[name];
        let makes = match (self.attempt, parent) {
            (Some(attempt), _) => attempt.role,
            _ if self.request.keyframes => Role::Keyframe,
            (_, Some(take)) if own.rig.setup.serves_every_role() && self.request.generators.is_empty() => take.role,
            _ => own.preset.makes,
        };
        let role = match self.request.wanted {
            Wanted::From(_) => GeneratorRole::Upscaler,
            _ => GeneratorRole::making(makes, has_pictures || has_start_frame && makes.is_clip()),
        };
        let key = (name.to_owned(), role);
        if !self.serving.contains_key(&key) {
            let serving = own.serving(&self.situation.store.machine, role)?.unwrap_or_else(|| own.clone());
            self.serving.insert(key.clone(), serving);
        }
        Ok(key)
    }

    fn role_on(&self, generator: &Configured, parent: Option<&Take>) -> Result<Role> {
        let (preset, request) = (&generator.preset, self.request);
        let is_of_a_take = matches!(request.wanted, Wanted::From(_));
        let is_for_a_still = is_of_a_take && parent.is_some_and(|take| take.info.still);
        let rules = [
            (
                request.slurm && !preset.kind.is_local() && preset.kind != Kind::Command,
                "only commands and local jobs run on Slurm.",
            ),
            (
                is_of_a_take && !preset.takes("source"),
                "it cannot work on a take. Choose an upscaling or video-to-video generator.",
            ),
            (!is_of_a_take && preset.needs_source(), "it works on a take. Send one to it."),
            (
                is_of_a_take && !preset.makes_both() && is_for_a_still == preset.makes.is_clip(),
                "it does not take that kind of take.",
            ),
            (
                request.keyframes && preset.makes.is_clip() && !preset.makes_both(),
                "it makes no keyframes. Choose an image model.",
            ),
            (preset.kind == Kind::Animatic && !request.settings.is_empty(), "it has no inputs to set."),
        ];
        rules.into_iter().find(|(is_broken, _)| *is_broken).map_or(Ok(()), |(_, rule)| Err(Error::bad_input(rule)))?;
        Ok(match parent {
            Some(take) if is_of_a_take => take.role,
            _ if request.keyframes => Role::Keyframe,
            _ if self.attempt.is_some() => Role::Clip,
            Some(take) if preset.makes_both() => take.role,
            _ => preset.makes,
        })
    }

    /// Adds to the recipe all that was asked of the take's ancestors, and what is asked now.
    fn after(
        &self,
        mut recipe: Recipe,
        shot: &Shot,
        parent: Option<&Take>,
        origin: Option<&Take>,
        flag: Option<&Flag>,
    ) -> Recipe {
        let earlier = origin.and_then(|take| take.recipe.as_ref());
        let of_parent = self.situation.findings.iter().filter(|finding| finding.take == parent.map(|take| take.id));
        let told = self.request.faults.iter().filter(|(id, _)| *id == shot.id).map(|&(_, code)| code);
        let faults = earlier
            .iter()
            .flat_map(|it| it.corrections.clone())
            .chain(of_parent.map(|finding| finding.code))
            .chain(told);
        let wish = flag.filter(|flag| !flag.by_qc).map(|flag| flag.note.clone());
        recipe.settings.extend(
            earlier.filter(|it| it.generator == recipe.generator).into_iter().flat_map(|it| it.settings.clone()),
        );
        recipe.settings.extend(self.request.settings.clone());
        recipe.correcting(faults).noting(earlier.iter().flat_map(|it| it.notes.clone()).chain(wish))
    }

    /// The new take is as fresh as the take that it works on, and no fresher.
    fn working_on(&self, mut recipe: Recipe, take: &Take, origin: Option<&Take>) -> Recipe {
        let imported = origin.is_none_or(|origin| origin.recipe.is_none());
        recipe.source = Some(SourceTake {
            take: take.id,
            media: take.media.clone(),
            seconds: take.info.seconds,
            imported,
            inputs: None,
        });
        recipe.settings.extend(self.request.settings.clone());
        if let Some((source, earlier)) = recipe.source.as_mut().zip(take.recipe.as_ref()) {
            (recipe.basis, recipe.frames) = (earlier.basis.clone(), earlier.frames);
            recipe.returns.clone_from(&earlier.returns);
            source.inputs = Some(Box::new(earlier.made_from()));
        }
        recipe
    }

    /// An error's message is worded to follow the generator's name in a sentence.
    fn fitted(&self, mut recipe: Recipe, shot: &Shot, generator: &Configured) -> Result<(Recipe, Vec<String>)> {
        if generator.preset.kind != Kind::Animatic {
            let said = ordered(&self.situation.store.machine, &mut recipe, generator)?;
            return Ok((recipe, said));
        }
        if recipe.start.is_none() {
            return Err(Error::bad_input(
                "has no still to start from. Give the shot a plate or add references to the look, then lock again",
            ));
        }
        Ok((recipe, shot.end.is_some().then(|| "takes no end frame, so that is not used".into()).into_iter().collect()))
    }

    pub fn finish(mut self) -> Result<Plan> {
        let left_out: Vec<_> =
            self.waiting.iter().map(|(why, shots)| format!("{why}: {}.", words::list(shots))).collect();
        if self.plan.jobs.is_empty() && !left_out.is_empty() {
            return Err(Error::new(ErrorCode::NoPick, left_out.join(" ")));
        }
        self.plan.warnings.extend(left_out);
        let sentence = |(words, shots): (String, Vec<ShotId>)| {
            format!("Shot{} {}: {words}", if shots.len() == 1 { "" } else { "s" }, words::list(shots))
        };
        self.plan.warnings.extend(self.compromises.into_iter().map(sentence));
        self.plan.dollars = (self.plan.dollars * 1e6).round() / 1e6;
        Ok(self.plan)
    }
}

/// Fits the recipe to its model, and a local model's size to the free memory. Gives a remark on each compromise.
pub(super) fn ordered(machine: &Machine, recipe: &mut Recipe, generator: &Configured) -> Result<Vec<String>> {
    let (unordered, setup) = (recipe.clone(), &generator.rig.setup);
    let mut said = recipe.order_from(&generator.preset, setup.size)?;
    let paints_here = setup.kind == Kind::Onnx && !setup.slurm && onnx::paints(recipe);
    let Some(free) = paints_here.then(|| machine.free_memory()).flatten() else { return Ok(said) };
    let folder = models::local_folder(machine, &recipe.model);
    if let Some(size) = onnx::size_for_memory(recipe, folder.as_deref(), free)? {
        *recipe = unordered;
        said = recipe.order_from(&generator.preset, Some(size))?;
        said.push(format!("paints at {size}, since a larger picture would not fit in the free memory"));
    }
    Ok(said)
}

/// The recipe starts on the take's start frame if that was chosen for the shot, and otherwise on the take's own first
/// frame.
fn like(mut recipe: Recipe, take: &Take, generator: &Configured) -> Recipe {
    let earlier = take.recipe.as_ref();
    let keeps_start = |start: &Start| match generator.preset.kind {
        Kind::Animatic => earlier.is_some_and(|it| it.kind() == Kind::Animatic),
        Kind::Onnx => start.take.is_some() && take.role.is_clip(),
        _ => start.from.is_composed() && take.role.is_clip(),
    };
    let kept = earlier.and_then(|it| it.start.clone()).filter(keeps_start);
    if let Some(earlier) = earlier.filter(|_| kept.as_ref().is_some_and(|start| start.from == StartKind::Place)) {
        recipe.returns.clone_from(&earlier.returns);
    }
    recipe.start = kept.or_else(|| Some(Start::in_take(StartKind::Take, take, take.first_frame)));
    if let Some(earlier) = earlier.filter(|it| it.role == recipe.role) {
        recipe.basis.clone_from(&earlier.basis);
    }
    recipe
}
