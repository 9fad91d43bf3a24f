//! The story for a player to follow as it runs: in the window, in a browser or in a game.

use serde::{Deserialize, Serialize};

use super::{
    ConversationLine, Effect, Possible, Shift, ShotVariant, State, Walk,
    course::{Masks, Setting, Settings, Turning},
};
use crate::{Error, Result, id::ShotId, names::is_default};

/// One shot's rules, with each condition as the values that pass it. A game may be in states that no walk reaches.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Script {
    pub changes: Vec<Effect>,
    pub choices: Vec<Move>,
    /// The shot that follows when there is no choice to take or to offer.
    pub next: Option<ShotId>,
    pub ending: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub question: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timer: Option<f64>,
    #[serde(skip)]
    pub lines: Vec<ScriptLine>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct ScriptLine {
    pub line: ConversationLine,
    pub condition: Possible,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Move {
    pub words: String,
    pub to: ShotId,
    #[serde(rename = "if")]
    pub condition: Possible,
    #[serde(rename = "then")]
    pub effects: Vec<Effect>,
    #[serde(rename = "default", skip_serializing_if = "is_default")]
    pub is_default: bool,
    #[serde(rename = "shown", skip_serializing_if = "is_default")]
    pub is_shown_closed: bool,
}

/// A choice as it is put before a person.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Offer {
    pub words: String,
    /// Its index among the exits, or `None` while it is closed.
    pub exit: Option<usize>,
}

/// Where a play of the story stands.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Played {
    pub slot: ShotVariant,
    /// The state as the shot begins, and as it ends.
    pub states: [State; 2],
    /// The words of each exit, with the situation that it leads to.
    pub exits: Vec<(String, usize)>,
    /// With no offers, the first exit is taken without asking.
    pub offers: Vec<Offer>,
    /// The exit that is taken when the time runs out.
    pub default: usize,
    pub question: Option<String>,
    pub timer: Option<f64>,
    pub ending: Option<String>,
}

impl Walk {
    /// The story starts in situation 0.
    pub fn played(&self, situation: usize) -> Result<Played> {
        let here = self.situations.get(situation).ok_or_else(|| {
            Error::not_found("There is no story to play. Give a shot choices first, with C on the Board.")
        })?;
        let stage = &self.stages[here.stage];
        let words = |choice: Option<usize>| choice.map(|choice| stage.rules.choices[choice].words.clone());
        let choices = &stage.rules.choices;
        let exit_of = |choice: usize| here.exits.iter().position(|exit| exit.0 == Some(choice));
        let is_open =
            |words: &String| here.exits.iter().filter_map(|exit| exit.0).any(|it| choices[it].words == *words);
        let mut offers = Vec::<Offer>::new();
        for turning in stage.leg.turnings.iter().filter(|turning| turning.is_worded && self.asks(here)) {
            let (choice, exit) = (&choices[turning.choice], exit_of(turning.choice));
            let is_new = !is_open(&choice.words) && offers.iter().all(|offer| offer.words != choice.words);
            if exit.is_some() || choice.is_shown_closed && is_new {
                offers.push(Offer { words: choice.words.clone(), exit });
            }
        }
        let default = here.exits.iter().position(|exit| exit.0.is_some_and(|choice| choices[choice].is_default));
        Ok(Played {
            offers,
            default: default.unwrap_or(0),
            question: stage.rules.question.clone(),
            timer: stage.rules.timer,
            slot: self.slot(here),
            states: [&here.values, &self.variables.after(&stage.leg.changes, &here.values)]
                .map(|it| self.variables.named(it)),
            exits: here.exits.iter().map(|&(choice, to)| (words(choice).unwrap_or_default(), to)).collect(),
            ending: here.ends.then(|| self.ending_of(here.stage)),
        })
    }

    fn effects(&self, settings: &Settings) -> Vec<Effect> {
        let effect = |&(place, setting): &(usize, Setting)| {
            let variable = self.variables.at(place);
            let shift = match setting {
                Setting::To(value) => Shift::To(self.variables.name_of(place, value)),
                Setting::By(steps) => Shift::By(steps),
            };
            Effect { variable: variable.name.clone(), shift }
        };
        settings.iter().map(effect).collect()
    }

    /// The script of `shot`. `next` is the shot that follows it in the list.
    pub fn script(&self, shot: &ShotId, next: Option<&ShotId>) -> Script {
        let Some(&place) = self.places.get(shot) else {
            let ending = next.is_none().then(String::new);
            return Script { next: next.cloned(), ending, ..Script::default() };
        };
        let stage = &self.stages[place];
        let choice = |turning: &Turning| Move {
            is_default: turning.is_default,
            is_shown_closed: stage.rules.choices[turning.choice].is_shown_closed,
            words: stage.rules.choices[turning.choice].words.clone(),
            to: self.stages[turning.to].id.clone(),
            condition: self.variables.possible(turning.condition.clone()),
            effects: self.effects(&turning.effects),
        };
        let ends = stage.leg.is_ending && self.branches() || next.is_none() && stage.leg.turnings.is_empty();
        let asks = stage.leg.turnings.iter().any(|turning| turning.is_worded);
        let line = |(index, masks): &(usize, Masks)| ScriptLine {
            line: stage.rules.conversation[*index].clone(),
            condition: self.variables.possible(masks.clone()),
        };
        Script {
            question: stage.rules.question.clone(),
            timer: stage.rules.timer,
            lines: stage.leg.lines.iter().map(line).collect(),
            changes: self.effects(&stage.leg.changes),
            choices: stage.leg.turnings.iter().filter(|_| !ends).map(choice).collect(),
            next: next.filter(|_| !ends && !asks).cloned(),
            ending: ends.then(|| stage.rules.ending.clone().unwrap_or_default()),
        }
    }

    pub fn is_reached(&self, shot: &ShotId) -> bool {
        self.places.get(shot).is_none_or(|&place| !self.stages[place].firsts.is_empty())
    }
}
