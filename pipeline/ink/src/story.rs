//! Writes the graph as Shotlock's own variables and rules.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use shotlock_model::{
    Error, Result,
    id::ShotId,
    shot::Warning,
    story::{
        Choice, Comparison, Condition, ConversationLine, Effect, Effects, MAX_CHOICES, MAX_VARIABLES, Places, Rules,
        Shift, Test, Variable, check_choices, check_conversation, checked_name, name_of_speaker,
    },
    time::Rate,
    words::{list, non_empty},
};

use crate::{
    Line, Notes,
    domain::{Domain, Values},
    graph::Graph,
    program::{Op, Program},
    region::{Cell, Change, Changes, Region, narrowed},
    run::{Beat, Exit, Words},
};

const MAX_NAME_CHARS: usize = 36;
const MAX_SENTENCE_CHARS: usize = 200;

#[derive(Debug, Clone, PartialEq)]
pub struct Story {
    pub variables: Vec<Variable>,
    /// The names of the script's own counters for which it declares no ends.
    pub open_ended: HashSet<String>,
    /// The story starts at the first.
    pub shots: Vec<InkShot>,
    pub warnings: Vec<Warning>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct InkShot {
    pub id: ShotId,
    /// The knot that it is in.
    pub scene: String,
    /// The sentence that a `shot` tag gives it.
    pub sentence: Option<String>,
    /// A sentence made from its words, for a new shot that has no other.
    pub stand_in: String,
    /// The lines with the tag `line`, which belong to the cut.
    pub line: Option<String>,
    pub rules: Rules,
    /// Whether it has an `id` tag, as an exported shot does. Such a shot also has tags for all that Ink has no words for.
    pub is_tagged: bool,
    /// Whether it ends the story without an `ending` tag, so that its ending is named after its knot.
    pub ends_unnamed: bool,
}

/// Gives out names of which no two are alike, even when case is ignored.
#[derive(Default)]
pub struct Names(HashSet<String>);

impl Names {
    pub fn unique(&mut self, wanted: &str) -> String {
        let numbered = (2..).map(|nth| format!("{wanted}_{nth}"));
        [wanted.to_owned()]
            .into_iter()
            .chain(numbered)
            .find(|name| self.0.insert(name.to_lowercase()))
            .unwrap_or_default()
    }

    /// A name that a variable or a value can have.
    fn for_a_rule(&mut self, wanted: &str) -> String {
        let short: String = wanted.chars().take(MAX_NAME_CHARS).collect();
        let plain = || checked_name(&(short.replace(|c: char| !c.is_alphanumeric(), "_") + "_"));
        let name = if wanted.is_empty() { Ok("none".into()) } else { checked_name(&short).or_else(|_| plain()) };
        self.unique(&name.unwrap_or("value".into()))
    }
}

/// Splits `Pip: Hello.` into its speaker and words. Prose has colons too, so a speaker is a name in capitals.
pub fn split_speaker(text: &str) -> Option<(&str, &str)> {
    const MOST_WORDS: usize = 3;
    const HEADINGS: [&str; 10] = ["Act", "Chapter", "Day", "Hint", "Note", "Part", "Scene", "Score", "Tip", "Warning"];
    let (label, words) = text.split_once(": ")?;
    let name = name_of_speaker(label);
    let is_word = |word: &str| !word.starts_with(char::is_lowercase) && word.starts_with(char::is_alphanumeric);
    let is_name =
        name.starts_with(char::is_alphabetic) && name.split(' ').count() <= MOST_WORDS && name.split(' ').all(is_word);
    let is_read_back =
        format!("{label}: x").parse().is_ok_and(|line: ConversationLine| line.speaker.as_deref() == Some(label));
    let is_a_heading =
        name.split(' ').next().is_some_and(|first| HEADINGS.iter().any(|it| it.eq_ignore_ascii_case(first)));
    (is_name && is_read_back && !is_a_heading).then_some((label, words))
}

fn conversation_line(Words { text, tags }: &Words) -> Result<ConversationLine> {
    if let Some(asked) = tags.get("library") {
        let (speaker, moment) = asked.split_once(',').unwrap_or((asked, ""));
        return format!("{speaker}: {{library: {moment}}}").parse();
    }
    let (speaker, words) = match tags.get("speaker") {
        Some(speaker) => (
            non_empty(speaker),
            text.strip_prefix(&format!("{speaker}: ")).filter(|_| !speaker.is_empty()).unwrap_or(text),
        ),
        None => split_speaker(text).map_or((None, text.as_str()), |(speaker, words)| (Some(speaker.into()), words)),
    };
    let voice = tags.get("voice").and_then(|voice| non_empty(voice));
    let line = ConversationLine { speaker, voice, words: words.trim().into(), ..ConversationLine::default() };
    check_conversation(std::slice::from_ref(&line)).map(|()| line)
}

/// Turns `rope_bridge.take_it` into `Take it`.
fn in_words(name: &str) -> String {
    let words = name.rsplit('.').next().unwrap_or(name).replace('_', " ");
    let mut letters = words.trim().chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

impl Exit {
    fn is_unconditional(&self) -> bool {
        self.picked.is_none() && self.region == Region::everything()
    }
}

impl Beat {
    /// Takes out the changes that the shot makes whichever way it goes on, and words each exit's condition for the state
    /// after them. A change stays with the exits where some condition could not be told from the state after it.
    fn take_own_changes(&mut self, domains: &[Domain]) -> Changes {
        let mut own = Changes::new();
        while let Some(&(variable, change)) = self.exits.first().and_then(|exit| exit.changes.first()) {
            let domain = &domains[variable];
            let reworded = |cell: &Cell| {
                let Some(before) = cell.get(&variable) else { return Some(cell.clone()) };
                let later: Places = before.iter().map(|place| change.apply(place, domain)).collect();
                let is_same =
                    (0..domain.count()).all(|it| before.contains(it) == later.contains(change.apply(it, domain)));
                is_same.then(|| narrowed(cell.clone(), variable, later, domains))
            };
            let region = |exit: &Exit| {
                let is_shared = exit.own_changes > 0 && exit.changes.first() == Some(&(variable, change));
                exit.region.0.iter().map(reworded).collect::<Option<_>>().filter(|_| is_shared).map(Region)
            };
            let Some(regions) = self.exits.iter().map(region).collect::<Option<Vec<_>>>() else { break };
            for (exit, region) in self.exits.iter_mut().zip(regions) {
                (exit.region, exit.own_changes) = (region, exit.own_changes - 1);
                exit.changes.remove(0);
            }
            own.push((variable, change));
        }
        own
    }
}

struct Teller<'a> {
    domains: &'a [Domain],
    /// It is `None` for a variable that has one value only, or that nothing needs.
    variables: Vec<Option<Variable>>,
    ids: BTreeMap<Option<usize>, ShotId>,
    rate: Rate,
    notes: Notes,
}

impl Teller<'_> {
    fn name(&self, variable: &Variable, index: usize, place: u16) -> String {
        match self.domains[index].values {
            Values::Numbers(_) => self.domains[index].value(place).to_string(),
            Values::Listed(_) => variable.values[usize::from(place)].name.clone(),
        }
    }

    fn test(&self, index: usize, places: &Places) -> Option<Test> {
        let (variable, domain) = (self.variables[index].as_ref()?, &self.domains[index]);
        let (name, others) = (|place| self.name(variable, index, place), places.complement(domain.count()));
        let run = |&[first, last]: &[u16; 2]| {
            if first == last { name(first) } else { format!("{}..{}", name(first), name(last)) }
        };
        // An end that the script does not name stands for all the numbers past it.
        let is_past_the_named = |place: u16| {
            let is_at_an_end = place == 0 || place == domain.count() - 1;
            is_at_an_end && domain.value(place).number().is_some_and(|it| it < domain.named[0] || it > domain.named[1])
        };
        let (comparison, values) = match (places.spans(), others.spans()) {
            _ if matches!(domain.values, Values::Listed(_)) => (Comparison::Is, places.iter().map(name).collect()),
            (&[[first, last]], _) if first == last && !is_past_the_named(first) => (Comparison::Is, vec![name(first)]),
            (&[[0, last]], _) => (Comparison::AtMost, vec![name(last)]),
            (&[[first, _]], &[_]) => (Comparison::AtLeast, vec![name(first)]),
            (_, &[[first, last]]) if first == last => (Comparison::IsNot, vec![name(first)]),
            (spans, _) => (Comparison::Is, spans.iter().map(run).collect()),
        };
        Some(Test { variable: variable.name.clone(), comparison, values })
    }

    fn conditions<'a>(&'a self, region: &'a Region) -> impl Iterator<Item = Condition> {
        region
            .0
            .iter()
            .map(|cell| Condition(cell.iter().filter_map(|(&index, places)| self.test(index, places)).collect()))
    }

    fn effects(&self, changes: &Changes) -> Effects {
        let effect = |&(index, change): &(usize, Change)| {
            let variable = self.variables[index].as_ref()?;
            let shift = match change {
                Change::To(place) => Shift::To(self.name(variable, index, place)),
                Change::By(steps) => Shift::By(steps),
            };
            Some(Effect { variable: variable.name.clone(), shift })
        };
        Effects(changes.iter().filter_map(effect).collect())
    }

    fn choices(&self, exit: &Exit) -> Vec<Choice> {
        let words = exit.picked.as_ref().map(|picked| &picked.words);
        let has_tag = |tag: &str| words.is_some_and(|words| words.tags.contains_key(tag));
        let choice = |condition| Choice {
            // An arrow in the words would be read as where the choice leads.
            words: words.map(|words| words.text.replace("->", "⇒").replace('→', "⇒")).unwrap_or_default(),
            to: self.ids[&exit.to].clone(),
            condition,
            effects: self.effects(&exit.changes),
            is_default: has_tag("default") || words.is_some_and(|words| words.text.is_empty()),
            is_shown_closed: has_tag("shown"),
        };
        self.conditions(&exit.region).map(choice).collect()
    }

    fn shot(&mut self, landing: usize, line: Line, name: &str, mut beat: Beat) -> Result<InkShot> {
        let mut rules = Rules { changes: self.effects(&beat.take_own_changes(self.domains)), ..Rules::default() };
        let mut own_line = Vec::new();
        for said in &beat.said {
            if said.words.tags.contains_key("line")
                && said.region == Region::everything()
                && rules.conversation.is_empty()
            {
                own_line.push(said.words.text.as_str());
                continue;
            }
            let line = conversation_line(&said.words).map_err(|error| self.notes.error(said.line, error.message))?;
            rules
                .conversation
                .extend(self.conditions(&said.region).map(|condition| ConversationLine { condition, ..line.clone() }));
        }
        for field in ["question", "timer", "idle", "requires"] {
            if let Some((line, text)) = beat.tags.get(field) {
                let mut with_it = rules.clone();
                match with_it.set(field, text, self.rate) {
                    Ok(()) => rules = with_it,
                    Err(error) => self.notes.add(*line, format!("The tag \"{field}\" is left out: {error}")),
                }
            }
        }
        if beat.exits.is_empty() {
            self.notes.add(line, "No way on from here can ever be open, so the story ends here.");
        }
        let tag = |name: &str| beat.tags.get(name).and_then(|(_, text)| non_empty(text));
        let ends = beat.exits.iter().all(|exit| exit.to.is_none() && exit.picked.is_none() && exit.changes.is_empty());
        if ends {
            rules.ending = tag("ending").or(Some(in_words(name)));
        } else {
            beat.exits.sort_by_key(|exit| exit.picked.as_ref().map(|picked| picked.moment));
            rules.choices = beat.exits.iter().flat_map(|exit| self.choices(exit)).collect();
            // Where a shot has no worded choice and no open way, Shotlock goes on to the next shot, and Ink stops.
            let mut open = Region::default();
            beat.exits.iter().for_each(|exit| open.extend(exit.region.clone(), self.domains));
            let only_falls_back =
                rules.choices.iter().all(|it| it.words.is_empty()) && rules.choices.iter().any(|it| it.is_default);
            if only_falls_back && !open.0.contains(&Cell::new()) {
                self.notes.add(line, "In some states no way on from here is open, and the story then ends.");
                rules.choices.push(format!("[default] -> {}", self.ids[&None]).parse()?);
            }
        }
        if rules.choices.len() > MAX_CHOICES {
            let tests = rules.choices.iter().flat_map(|choice| &choice.condition.0);
            let (ways, names) = (rules.choices.len(), list(BTreeSet::from_iter(tests.map(|test| &test.variable))));
            let message = format!(
                "the story goes on from here in {ways} ways, by the values of {names}, and the limit is {MAX_CHOICES}. \
                 Move some of its conditions or cycles to a stitch with a line of its own."
            );
            return Err(self.notes.error(line, message));
        }
        let checked = check_choices(&rules.choices).and_then(|()| check_conversation(&rules.conversation));
        checked.map_err(|error| self.notes.error(line, error.message))?;
        let stand_in = match rules.conversation.iter().min_by_key(|line| !line.condition.0.is_empty()) {
            Some(ConversationLine { speaker: Some(speaker), .. }) => format!("{} speaks", name_of_speaker(speaker)),
            Some(line) => line.words.chars().take(MAX_SENTENCE_CHARS).collect(),
            None => in_words(name),
        };
        Ok(InkShot {
            id: self.ids[&Some(landing)].clone(),
            scene: in_words(name.split('.').next().filter(|_| name.contains('.')).unwrap_or(name)),
            sentence: tag("shot"),
            stand_in,
            line: non_empty(&own_line.join("\n")),
            is_tagged: beat.tags.contains_key("id"),
            ends_unnamed: ends && tag("ending").is_none(),
            rules,
        })
    }
}

/// Shotlock's variables for those that a game can use or that the graph reads. `start` holds their first values.
fn variables(program: &Program, graph: &Graph, domains: &[Domain], start: &[u16]) -> Result<Vec<Option<Variable>>> {
    let read: HashSet<_> = graph.0.values().flat_map(Beat::variables_read).collect();
    let (mut names, mut all) = (Names::default(), Vec::new());
    for (index, (variable, domain)) in program.variables.iter().zip(domains).enumerate() {
        if domain.count() < 2 || !variable.is_global && !read.contains(&index) {
            all.push(None);
            continue;
        }
        let name = domain.declared.as_ref().map_or_else(|| variable.name.clone(), |declared| declared.name.clone());
        let name = if domain.declared.is_some() { names.unique(&name) } else { names.for_a_rule(&name) };
        let (values, start) = match (&domain.values, &domain.declared) {
            (Values::Numbers([first, last]), _) => (format!("{first}..{last}"), domain.value(start[index]).to_string()),
            (Values::Listed(values), declared) => {
                let mut own = Names::default();
                let name = |value: String| if declared.is_some() { value } else { own.for_a_rule(&value) };
                let listed: Vec<_> = values.iter().map(ToString::to_string).map(name).collect();
                (listed.join(" | "), listed[usize::from(start[index])].clone())
            }
        };
        all.push(Some(Variable::declared(&format!("{name}: {values} = {start}"))?));
    }
    if all.iter().flatten().count() > MAX_VARIABLES {
        return Err(Error::bad_input(format!(
            "it needs over {MAX_VARIABLES} variables, with those that count visits and choices. Import it in parts."
        )));
    }
    Ok(all)
}

pub fn of(program: &Program, mut graph: Graph, domains: &[Domain], rate: Rate, mut notes: Notes) -> Result<Story> {
    let (mut start, mut first): (Vec<_>, _) = (domains.iter().map(Domain::start_place).collect(), 0);
    // The top of the script needs no shot where it only sets variables and diverts.
    if let [exit] = &graph.0[&0].exits[..]
        && exit.is_unconditional()
        && !program.starts_a_shot(0)
    {
        let empty = || match notes.all.first() {
            Some((line, lost)) => notes.error(*line, format!("nothing of the story can be carried over. {lost}")),
            None => Error::bad_input("it tells no story. Write a line, or a knot with lines in it."),
        };
        // A game often starts a script at a knot of its own choosing, and the script then has no divert at its top.
        first = exit.to.or(graph.0.keys().nth(1).copied()).ok_or_else(empty)?;
        if exit.to.is_none() {
            notes.add(
                program.ops[first].0,
                "Nothing at the top of the script leads anywhere, so the story starts here.",
            );
        }
        exit.changes.iter().for_each(|&(at, change)| start[at] = change.apply(start[at], &domains[at]));
        graph.0.remove(&0);
    }
    let variables = variables(program, &graph, domains, &start)?;
    let name_at = |landing: usize| if let Op::Landing(name) = &program.ops[landing].1 { name.as_str() } else { "" };
    let (mut names, mut ids) = (Names::default(), BTreeMap::new());
    // A shot that names its own id keeps that, whatever the knots are called.
    let (tagged, others): (Vec<_>, Vec<_>) = graph.0.iter().partition(|(_, beat)| beat.tags.contains_key("id"));
    for (&landing, beat) in tagged.into_iter().chain(others) {
        let from_its_name =
            || name_at(landing).chars().take(ShotId::MAX_CHARS - 6).collect::<String>().trim_end_matches('.').into();
        let (line, id) = beat.tags.get("id").cloned().unwrap_or_else(|| (program.ops[landing].0, from_its_name()));
        ids.insert(Some(landing), names.unique(&id).parse().map_err(|error: Error| notes.error(line, error.message))?);
    }
    let end: ShotId = names.unique("end").parse()?;
    ids.insert(None, end.clone());

    let (mut teller, mut shots) = (Teller { domains, variables, ids, rate, notes }, Vec::new());
    let mut beats = Vec::from_iter(graph.0);
    beats.sort_by_key(|&(landing, _)| landing != first);
    for (landing, beat) in beats {
        shots.push(teller.shot(landing, program.ops[landing].0, name_at(landing), beat)?);
    }
    if shots.iter().flat_map(|shot| &shot.rules.choices).any(|choice| choice.to == end) {
        let rules = Rules { ending: Some("The end".into()), ..Rules::default() };
        shots.push(InkShot {
            id: end,
            scene: "End".into(),
            sentence: None,
            stand_in: "The end".into(),
            line: None,
            is_tagged: false,
            ends_unnamed: true,
            rules,
        });
    }
    let is_open_ended = |&(at, _): &(usize, _)| program.variables[at].is_global && domains[at].declared.is_none();
    let open_ended = teller.variables.iter().enumerate().filter(is_open_ended).flat_map(|(_, variable)| variable);
    Ok(Story {
        open_ended: open_ended.map(|variable| variable.name.clone()).collect(),
        variables: teller.variables.into_iter().flatten().collect(),
        shots,
        warnings: teller.notes.into_warnings(),
    })
}
