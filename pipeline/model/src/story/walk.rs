//! Follows every way through the story, and so learns the state at each shot.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    sync::LazyLock,
};

use serde::{Deserialize, Serialize};

use super::{
    Condition, Places, Possible, Seen, ShotVariant, Value, Variant,
    course::{Leg, Onward, Values, Variables, holds},
    fault::Fault,
    overlap,
    places::Span,
    same,
};
use crate::{
    Error, Result,
    finding::Code,
    id::ShotId,
    look::{CastKind, Sheet, featured},
    shot::Shot,
    words,
};

/// The most variants that one shot can have.
pub const MAX_VARIANTS: usize = 32;
/// A situation is a shot and a whole state.
pub const MAX_SITUATIONS: usize = 100_000;
/// A story that is past the limit on variants is still followed for this many situations, to count its variants.
const MOST_COUNTED: usize = 5_000;

/// Every situation that the story can be in. It is empty, and costs nothing, for a list with no story.
#[derive(Debug, Clone, Default)]
pub struct Walk {
    pub(super) variables: Variables,
    pub(super) stages: Vec<Stage>,
    pub(super) places: HashMap<ShotId, usize>,
    /// The situations, in the order in which they are first reached.
    pub(super) situations: Vec<Situation>,
    pub diagnostics: Vec<Diagnostic>,
}

/// A shot, with what the walk knows of it.
#[derive(Debug, Clone)]
pub(super) struct Stage {
    pub id: ShotId,
    pub rules: super::Rules,
    pub leg: Leg,
    /// The variables that are seen in the shot, each with the runs of its values that show, in order. The values of one
    /// run look alike.
    watched: Vec<(usize, Vec<Span>)>,
    /// The values that each variable can have as the shot begins. Empty where no way leads here.
    possible: Vec<Places>,
    /// The names of the places that the shot features.
    pub settings: Vec<String>,
    pub variants: Vec<Variant>,
    /// Each variant's first situation. Empty where no way leads here.
    pub firsts: Vec<usize>,
}

#[derive(Debug, Clone)]
pub(super) struct Situation {
    pub stage: usize,
    /// The state as the shot begins.
    pub values: Values,
    pub variant: usize,
    /// The situation before this one on the shortest way here.
    pub parent: Option<usize>,
    /// The choice that is taken, if any, and the situation that follows.
    pub exits: Vec<(Option<usize>, usize)>,
    pub ends: bool,
    /// How many shots lie between this situation and the nearest ending.
    pub to_the_end: Option<usize>,
}

/// A fault in the list itself.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Diagnostic {
    pub code: Code,
    pub shot: ShotId,
    pub message: String,
    pub remedy: String,
    /// What tells this fault from any other, whatever its message says.
    #[serde(skip)]
    pub key: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Edge {
    pub from: ShotId,
    pub to: ShotId,
    /// The index of the choice among the shot's choices, or `None` where the list just goes on.
    pub choice: Option<usize>,
    /// Whether some way through the story takes this edge.
    pub taken: bool,
}

/// The story as a graph of shots.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Outline {
    pub branches: bool,
    pub edges: Vec<Edge>,
    /// The names of the endings that can be reached.
    pub endings: Vec<String>,
    #[serde(rename = "troubles")]
    pub diagnostics: Vec<Diagnostic>,
    /// Why the story cannot be followed at all.
    pub refusal: Option<String>,
}

/// For each watched variable, the run that shows as the shot begins and the run that shows as it ends.
type VisibleValues = Vec<u16>;
/// Stands in [`VisibleValues`] for any value that does not show.
const UNSEEN: u16 = u16::MAX;

/// The situations and variants that the walk has found so far.
#[derive(Default)]
struct Known {
    situations: HashMap<(usize, Values), usize>,
    variants: HashMap<(usize, VisibleValues), usize>,
    has_too_many_variants: bool,
}

fn run_of(runs: &[Span], value: u16) -> u16 {
    runs.iter().position(|run| (run[0]..=run[1]).contains(&value)).map_or(UNSEEN, |at| at as u16)
}

impl Stage {
    fn of(shot: &Shot, leg: Leg, variables: &Variables, telling: &[Sheet]) -> Self {
        let named = featured(shot, telling);
        let shows = |(place, (sheet, variable)): (usize, &(String, super::Variable))| {
            let is_there = variable.everywhere || named.iter().any(|it| it.name == *sheet);
            let scale = &variables.scales[place];
            let of_plates = leg.plates.iter().flat_map(|(_, masks)| masks).filter(|(other, _)| *other == place);
            let of_plates: Vec<_> = of_plates.flat_map(|(_, mask)| mask.spans()).collect();
            // A run ends where a described range does, and where a plate starts or stops.
            let edges: BTreeSet<_> =
                scale.spans.iter().chain(of_plates.iter().copied()).flat_map(|span| [span[0], span[1] + 1]).collect();
            let is_shown = |&[first, _]: &Span| {
                is_there && variable.values[scale.listed_at(first)].is_visible()
                    || of_plates.iter().any(|span| (span[0]..=span[1]).contains(&first))
            };
            let runs = edges.iter().zip(edges.iter().skip(1)).map(|(&first, &end)| [first, end - 1]);
            let runs: Vec<_> = runs.filter(is_shown).collect();
            (!runs.is_empty() && !shot.footage).then_some((place, runs))
        };
        let places = named.iter().filter(|sheet| sheet.kind == CastKind::Place && !shot.footage);
        Self {
            id: shot.id.clone(),
            rules: shot.rules.clone(),
            watched: variables.all.iter().enumerate().filter_map(shows).collect(),
            settings: places.map(|sheet| sheet.name.clone()).collect(),
            possible: Vec::new(),
            variants: Vec::new(),
            firsts: Vec::new(),
            leg,
        }
    }

    fn visible(&self, variables: &Variables, values: &[u16]) -> VisibleValues {
        let later = variables.after(&self.leg.changes, values);
        let mut visible = VisibleValues::with_capacity(2 * self.watched.len());
        for (place, runs) in &self.watched {
            visible.extend([values[*place], later[*place]].map(|value| run_of(runs, value)));
        }
        visible
    }

    fn variant(&self, variables: &Variables, values: &[u16], possible: Possible) -> Variant {
        let visible = self.visible(variables, values);
        let seen = |((place, runs), &[first, last]): (&(usize, Vec<Span>), &[u16; 2])| {
            let ((sheet, variable), scale) = (&variables.all[*place], &variables.scales[*place]);
            let of_run = |&run: &Span| Value {
                name: scale.name(variable, run),
                ..variable.values[scale.listed_at(run[0])].clone()
            };
            let value = |at: u16| runs.get(usize::from(at)).map(of_run).unwrap_or_default();
            ([first, last] != [UNSEEN; 2]).then(|| Seen {
                variable: variable.name.clone(),
                sheet: sheet.clone(),
                everywhere: variable.everywhere,
                value: value(first),
                becomes: (first != last).then(|| Value { stills: Vec::new(), ..value(last) }),
            })
        };
        let plate = self.leg.plates.iter().find(|(_, masks)| holds(masks, values));
        Variant {
            name: String::new(),
            seen: self.watched.iter().zip(visible.as_chunks::<2>().0).filter_map(seen).collect(),
            plate: plate.map(|&(place, _)| self.rules.plates[place].still.clone()),
            possible,
        }
    }
}

impl Walk {
    /// Fails where a shot would have more than [`MAX_VARIANTS`], or the story more than [`MAX_SITUATIONS`].
    pub fn of(cast: &[Sheet], shots: &[Shot]) -> Result<Self> {
        let tells = |sheet: &&Sheet| !sheet.variables.is_empty() || sheet.kind == CastKind::Place;
        let telling: Vec<_> = cast.iter().filter(tells).cloned().collect();
        if shots.is_empty() || telling.is_empty() && shots.iter().all(|shot| shot.rules.is_empty()) {
            return Ok(Self { variables: Variables::of(cast)?, ..Self::default() });
        }
        let places = shots.iter().map(|shot| shot.id.clone()).zip(0..).collect();
        let mut walk = Self { variables: Variables::of(cast)?, places, ..Self::default() };
        for shot in shots {
            let (leg, faults) = Leg::of(&shot.rules, &walk.variables, shots, &walk.places);
            walk.stages.push(Stage::of(shot, leg, &walk.variables, &telling));
            for fault in faults {
                walk.note(walk.stages.len() - 1, &fault);
            }
        }
        walk.explore()?;
        walk.describe_variants();
        walk.measure_ways_out();
        walk.find_faults();
        Ok(walk)
    }

    /// The rules of `shot` that name a variable, a value or a shot which is not there.
    pub fn faults_in_rules(shot: &Shot, cast: &[Sheet], shots: &[Shot]) -> Result<Vec<Error>> {
        let places = shots.iter().map(|shot| shot.id.clone()).zip(0..).collect();
        Ok(Leg::of(&shot.rules, &Variables::of(cast)?, shots, &places).1.into_iter().map(Error::from).collect())
    }

    /// The values that pass a condition, of the variables that it names.
    pub fn allowed_by(cast: &[Sheet], condition: &Condition) -> Result<Possible> {
        let variables = Variables::of(cast)?;
        Ok(variables.possible(variables.masks(condition)?))
    }

    fn explore(&mut self) -> Result<()> {
        let mut known = Known::default();
        self.reach(&mut known, 0, self.variables.start(), None);
        let mut at = 0;
        while let Some(Situation { stage, values, .. }) = self.situations.get(at) {
            if self.situations.len() > if known.has_too_many_variants { MOST_COUNTED } else { MAX_SITUATIONS } {
                self.check_variants("at least ")?;
                return Err(Error::bad_input(format!(
                    "The story can be in more than {MAX_SITUATIONS} situations, each a shot and a whole state, which \
                     is the limit. Set variables back once they no longer matter, or split the story."
                )));
            }
            let leg = &self.stages[*stage].leg;
            let later = self.variables.after(&leg.changes, values);
            let turn =
                |it: &super::course::Turning| (Some(it.choice), it.to, self.variables.after(&it.effects, &later));
            let (ends, exits) = match leg.onward(&later, stage + 1 == self.stages.len()) {
                Onward::Ends => (true, Vec::new()),
                Onward::Next => (false, vec![(None, stage + 1, later.clone())]),
                Onward::Taken(turning) => (false, vec![turn(turning)]),
                Onward::Offered(open) => (false, open.into_iter().map(turn).collect()),
            };
            let exits =
                exits.into_iter().map(|(choice, to, values)| (choice, self.reach(&mut known, to, values, Some(at))));
            let exits = exits.collect();
            (self.situations[at].exits, self.situations[at].ends) = (exits, ends);
            at += 1;
        }
        self.check_variants("")
    }

    fn reach(&mut self, known: &mut Known, place: usize, values: Values, parent: Option<usize>) -> usize {
        *known.situations.entry((place, values.clone())).or_insert_with(|| {
            let (at, stage) = (self.situations.len(), &mut self.stages[place]);
            let variant =
                *known.variants.entry((place, stage.visible(&self.variables, &values))).or_insert_with(|| {
                    stage.firsts.push(at);
                    stage.firsts.len() - 1
                });
            known.has_too_many_variants |= variant >= MAX_VARIANTS;
            let (exits, ends, to_the_end) = Default::default();
            self.situations.push(Situation { stage: place, values, parent, variant, exits, ends, to_the_end });
            at
        })
    }

    fn check_variants(&self, hedge: &str) -> Result<()> {
        let counts = self.stages.iter().map(|stage| stage.firsts.len());
        let most = counts.zip(&self.stages).reduce(|most, other| if other.0 > most.0 { other } else { most });
        let Some((count, stage)) = most.filter(|&(count, _)| count > MAX_VARIANTS) else { return Ok(()) };
        let seen = words::list(stage.watched.iter().map(|&(place, _)| &self.variables.at(place).name));
        Err(Error::bad_input(format!(
            "Shot {} would have {hedge}{count} variants, and the limit is {MAX_VARIANTS}. It shows {seen}. Give fewer \
             values words or stills, or bring the branches to one state before it.",
            stage.id
        )))
    }

    fn describe_variants(&mut self) {
        let mut masks = HashMap::<_, Vec<Places>>::new();
        for Situation { stage, variant, values, .. } in &self.situations {
            let masks = masks.entry((*stage, *variant)).or_insert_with(|| vec![Places::default(); values.len()]);
            masks.iter_mut().zip(values).for_each(|(mask, &value)| mask.insert(value));
        }
        let start = self.variables.start();
        for (place, stage) in self.stages.iter_mut().enumerate() {
            let variant = |(nth, &first): (usize, &usize)| {
                let possible = self.variables.possible(masks[&(place, nth)].iter().cloned().enumerate());
                stage.variant(&self.variables, &self.situations[first].values, possible)
            };
            let mut variants: Vec<_> = stage.firsts.iter().enumerate().map(variant).collect();
            // A shot that no way leads to can still be made, in the state in which the story starts.
            variants.extend(variants.is_empty().then(|| stage.variant(&self.variables, &start, Possible::new())));
            Variant::name_all(&mut variants);
            stage.variants = variants;
            let union = |a: Vec<Places>, b: Vec<Places>| a.iter().zip(&b).map(|(a, b)| a.union(b)).collect();
            let of_variants = (0..stage.firsts.len()).filter_map(|nth| masks.remove(&(place, nth)));
            stage.possible = of_variants.reduce(union).unwrap_or_default();
        }
    }

    fn measure_ways_out(&mut self) {
        let mut entries = vec![Vec::new(); self.situations.len()];
        for (from, situation) in self.situations.iter().enumerate() {
            situation.exits.iter().for_each(|&(_, to)| entries[to].push(from));
        }
        let mut front: Vec<_> = (0..self.situations.len()).filter(|&at| self.situations[at].ends).collect();
        for steps in 0.. {
            front.retain(|&at| {
                self.situations[at].to_the_end.is_none() && self.situations[at].to_the_end.replace(steps).is_none()
            });
            if front.is_empty() {
                break;
            }
            front = front.iter().flat_map(|&at| &entries[at]).copied().collect();
        }
    }

    fn note(&mut self, stage: usize, fault: &Fault) {
        let shot = self.stages[stage].id.clone();
        self.diagnostics.push(Diagnostic {
            code: fault.code(),
            message: fault.message(&shot),
            remedy: fault.remedy(),
            key: fault.key(&shot),
            shot,
        });
    }

    /// Reports each kind of fault once for a shot, by the shortest way to the fault.
    fn find_faults(&mut self) {
        let mut told = HashSet::new();
        let trapped = self.trapped();
        for at in 0..self.situations.len() {
            let Situation { stage, ref values, ref exits, ends, .. } = self.situations[at];
            let Stage { leg, rules, .. } = &self.stages[stage];
            let said = |places: BTreeSet<usize>, values: &[u16]| {
                let state = self.variables.named(values);
                let names = places.into_iter().map(|place| &self.variables.at(place).name);
                names.map(|name| (name.clone(), state[name].clone())).collect()
            };
            let mut found = Vec::new();
            if !holds(&leg.requires, values) && told.insert((stage, Code::State)) {
                let failing = leg.requires.iter().filter(|(place, passing)| !passing.contains(values[*place]));
                let (state, way) = (said(failing.map(|test| test.0).collect(), values), self.last_shots_before(at));
                found.push(Fault::Unmet { requires: rules.requires.to_string(), state, way });
            }
            if !ends && exits.is_empty() && told.insert((stage, Code::DeadEnd)) {
                let tested = leg.turnings.iter().flat_map(|turning| &turning.condition).map(|test| test.0).collect();
                let state = said(tested, &self.variables.after(&leg.changes, values));
                found.push(Fault::DeadEnd { state, way: self.last_shots_before(at) });
            }
            if trapped.contains(&at) && told.insert((stage, Code::DeadEnd)) {
                found.push(Fault::EndlessLoop { way: self.last_shots_before(at) });
            }
            found.iter().for_each(|fault| self.note(stage, fault));
        }
        for stage in 0..self.stages.len() {
            if self.stages[stage].firsts.is_empty() {
                self.note(stage, &Fault::Unreachable);
            }
        }
        self.diagnostics.sort_by_key(|diagnostic| self.places[&diagnostic.shot]);
    }

    /// A situation in each loop that nothing leaves. What merely leads into a dead end is not at fault.
    fn trapped(&self) -> HashSet<usize> {
        let lost = self.situations.iter().enumerate().filter(|(_, it)| it.to_the_end.is_none());
        let edges = lost.flat_map(|(from, it)| it.exits.iter().map(move |&(_, to)| (from, to)));
        let graph = petgraph::graphmap::DiGraphMap::<_, ()>::from_edges(edges);
        let closed = |part: Vec<usize>| {
            let members = HashSet::<_>::from_iter(part.iter().copied());
            let exits = || part.iter().flat_map(|&at| &self.situations[at].exits);
            (exits().next().is_some() && exits().all(|(_, to)| members.contains(to)))
                .then(|| part.iter().min().copied())?
        };
        petgraph::algo::kosaraju_scc(&graph).into_iter().filter_map(closed).collect()
    }

    /// The ids of the last few shots before a situation, for a message such as `by way of 010, 020`.
    fn last_shots_before(&self, at: usize) -> Vec<String> {
        const SHOWN: usize = 6;
        let mut before: Vec<_> = self.before(at).take(SHOWN + 1).map(|it| self.stages[it.stage].id.as_str()).collect();
        before.get_mut(SHOWN).into_iter().for_each(|first| *first = "…");
        before.reverse();
        before.into_iter().map(Into::into).collect()
    }

    /// The situations before `at`, going back along the shortest way to it.
    pub(super) fn before(&self, at: usize) -> impl Iterator<Item = &Situation> {
        let parent = |it: &Situation| it.parent.map(|parent| &self.situations[parent]);
        std::iter::successors(parent(&self.situations[at]), move |it| parent(it))
    }

    pub(super) fn slot(&self, situation: &Situation) -> ShotVariant {
        let stage = &self.stages[situation.stage];
        (stage.id.clone(), stage.variants[situation.variant].name.clone())
    }

    /// Whether the story may go somewhere other than the next shot in the list.
    pub fn branches(&self) -> bool {
        let (but_the_last, last) = self.stages.split_at(self.stages.len().saturating_sub(1));
        but_the_last.iter().any(|stage| stage.rules.branches()) || last.iter().any(|it| !it.rules.choices.is_empty())
    }

    pub fn has_variants(&self) -> bool {
        self.stages.iter().any(|stage| stage.variants.len() > 1)
    }

    /// The shot's variants, of which there is always at least one.
    pub fn variants(&self, shot: &ShotId) -> &[Variant] {
        static ONLY: LazyLock<[Variant; 1]> = LazyLock::new(Default::default);
        self.places.get(shot).map_or(&*ONLY, |&place| &self.stages[place].variants)
    }

    pub fn slots(&self, shot: &ShotId) -> impl Iterator<Item = ShotVariant> {
        self.variants(shot).iter().map(|variant| (shot.clone(), variant.name.clone()))
    }

    /// The shot's variant that is closest to the state with this [`Seen::key`].
    pub fn nearest(&self, shot: &ShotId, key: &str) -> &Variant {
        let variants = self.variants(shot);
        variants.iter().min_by_key(|variant| variant.distance(key)).unwrap_or(&variants[0])
    }

    /// The variant that a person means: by its name, or by values that only it has.
    pub fn variant(&self, shot: &ShotId, label: &str) -> Result<&Variant> {
        let variants = self.variants(shot);
        let wanted = label.parse().and_then(|condition| self.variables.masks(&condition).map_err(Error::from)).ok();
        let wanted = wanted.map(|masks| self.variables.possible(masks));
        let fits = |variant: &&Variant| {
            let may_be = |(name, values): (&String, &Vec<String>)| {
                variant
                    .possible
                    .get(name)
                    .is_some_and(|own| own.iter().any(|one| values.iter().any(|other| overlap(one, other))))
            };
            wanted.as_ref().is_some_and(|wanted| wanted.iter().all(may_be))
        };
        let mut fitting = variants.iter().filter(fits);
        let only = fitting.next().filter(|_| fitting.next().is_none());
        variants.iter().find(|variant| same(&variant.name, label)).or(only).ok_or_else(|| {
            Error::not_found(match variants {
                [_] => format!("Shot {shot} has no variants."),
                _ => {
                    let names: Vec<_> = variants.iter().map(|variant| variant.name.as_str()).collect();
                    format!("Shot {shot} has no one variant \"{label}\". Use one of: {}.", names.join("; "))
                }
            })
        })
    }

    /// The values that each variable can have as the shot begins.
    pub fn possible(&self, shot: &ShotId) -> Possible {
        let possible = self.places.get(shot).map_or(&[][..], |&place| &self.stages[place].possible);
        self.variables.possible(possible.iter().cloned().enumerate())
    }

    /// The states that a variant is for, by the variables that tell it from the shot's other variants. They include
    /// states that the story never reaches, since a game can set any.
    pub fn states_of(&self, (shot, variant): &ShotVariant) -> Possible {
        let Some(stage) = self.places.get(shot).map(|&place| &self.stages[place]).filter(|it| it.firsts.len() > 1)
        else {
            return Possible::new();
        };
        let Some(nth) = stage.variants.iter().position(|it| it.name == *variant) else { return Possible::new() };
        let own = &self.situations[stage.firsts[nth]].values;
        let alike = |(place, runs): &(usize, Vec<Span>)| {
            let sight = |value: u16| {
                let mut values = own.clone();
                values[*place] = value;
                [value, self.variables.after(&stage.leg.changes, &values)[*place]].map(|it| run_of(runs, it))
            };
            let wanted = sight(own[*place]);
            (*place, (0..self.variables.scales[*place].count).filter(|&value| sight(value) == wanted).collect())
        };
        let is_seen = |(place, _): &&(usize, Vec<Span>)| {
            stage.variants.iter().flat_map(|it| &it.seen).any(|seen| seen.variable == self.variables.at(*place).name)
        };
        self.variables.possible(stage.watched.iter().filter(is_seen).map(alike))
    }

    /// Whether what is said can differ from one play to the next.
    pub fn talks_by_state(&self) -> bool {
        let mut lines = self.stages.iter().flat_map(|stage| &stage.rules.conversation);
        lines.any(|line| line.from_library || !line.condition.0.is_empty())
    }

    pub(super) fn ending_of(&self, stage: usize) -> String {
        let Stage { id, rules, .. } = &self.stages[stage];
        rules.ending.clone().unwrap_or_else(|| format!("Shot {id}"))
    }

    pub fn outline(&self) -> Outline {
        let (branches, diagnostics) = (self.branches(), self.diagnostics.clone());
        if !branches {
            return Outline { diagnostics, ..Outline::default() };
        }
        let exits = self.situations.iter().flat_map(|it| it.exits.iter().map(|&(choice, _)| (it.stage, choice)));
        let (taken, mut edges) = (HashSet::<_>::from_iter(exits), Vec::new());
        for (place, Stage { id, leg, .. }) in self.stages.iter().enumerate().filter(|(_, it)| !it.leg.is_ending) {
            let may_go_on = leg.turnings.iter().all(|turning| !turning.is_worded && !turning.condition.is_empty());
            let next = (may_go_on && place + 1 < self.stages.len()).then_some((None, place + 1));
            for (choice, to) in leg.turnings.iter().map(|turning| (Some(turning.choice), turning.to)).chain(next) {
                let (from, to) = (id.clone(), self.stages[to].id.clone());
                edges.push(Edge { from, to, choice, taken: taken.contains(&(place, choice)) });
            }
        }
        let ends: BTreeSet<_> = self.situations.iter().filter(|it| it.ends).map(|it| it.stage).collect();
        let mut endings = Vec::new();
        ends.into_iter()
            .map(|stage| self.ending_of(stage))
            .for_each(|it| endings.extend((!endings.contains(&it)).then_some(it)));
        Outline { branches, edges, endings, diagnostics, refusal: None }
    }
}
