//! A history entry's changes, each as a before and an after.

use std::collections::BTreeMap;

use leptos::prelude::*;
use serde::Serialize;
use serde_json::{Map, Value};
use shotlock_api::*;
use shotlock_model::{story, words};

use crate::{kit::Picture, media};

const MOST_LINES: usize = 24;
const THUMBNAIL_WIDTH: u32 = 160;

struct Line {
    what: String,
    before: Value,
    after: Value,
}

fn json(value: impl Serialize) -> Value {
    serde_json::to_value(value).unwrap_or_default()
}

fn whole(what: String, before: impl Serialize, after: impl Serialize) -> Vec<Line> {
    vec![Line { what, before: json(before), after: json(after) }]
}

/// A line for each field that differs, so that a field added to the model shows here by itself.
fn by_field<T: Serialize>(subject: &str, before: T, after: T) -> Vec<Line> {
    let (before, after) = (json(before), json(after));
    let gone =
        before.as_object().into_iter().flat_map(|fields| fields.keys()).filter(|field| after.get(field).is_none());
    let fields = after.as_object().into_iter().flat_map(|fields| fields.keys()).chain(gone);
    let differing = fields.filter(|&field| field != "corrected" && before[field] != after[field]);
    let line = |field: &String| Line {
        what: format!("{subject}, {}", field.replace('_', " ")),
        before: before[field].clone(),
        after: after[field].clone(),
    };
    differing.map(line).collect()
}

/// The explainer's task card, its facts, its own slides and the outcomes that a person marked.
fn stated(explainer: Option<&Explainer>) -> BTreeMap<String, String> {
    let of = |it: &Explainer| {
        let outcome =
            |ending: Ending| if ending.succeeded { "success".into() } else { format!("failure {}", ending.failure) };
        let marked = it
            .rollouts
            .iter()
            .map(|(file, it)| (crate::format::file_name(file), it.marked.clone().map(outcome).unwrap_or_default()));
        it.card
            .clone()
            .into_iter()
            .chain(it.facts.iter().map(|fact| (fact.name.clone(), fact.value.clone())))
            .chain(marked)
            .chain(it.slides.iter().flat_map(|slide| {
                slide.fields.iter().map(|(field, text)| (format!("{field} of {}", slide.shot), text.clone()))
            }))
            .collect()
    };
    explainer.map(of).unwrap_or_default()
}

fn of_cut(name: &str, before: &Edit, after: &Edit, places: Option<&[Places; 2]>) -> Vec<Line> {
    let own = |edit: &Edit| Edit { items: Vec::new(), pinned: Vec::new(), ..edit.clone() };
    let order = |edit: &Edit| words::list(edit.items.iter().map(|item| &item.id));
    let mut lines = by_field(&format!("Cut {name}"), own(before), own(after));
    if let Some([were, are]) = places {
        for (item, now) in after.items.iter().zip(&are.items) {
            let was =
                before.items.iter().zip(&were.items).find(|(other, _)| other.id == item.id).map(|(_, was)| was + 1);
            // An item that was changed is also shifted by those that came or went before it, which is no move.
            if was.is_none() || before.items.contains(item) {
                lines.extend(whole(format!("{}, place", item.id), was, now + 1));
            }
        }
        for (item, was) in
            before.items.iter().zip(&were.items).filter(|(item, _)| after.items.iter().all(|other| other.id != item.id))
        {
            lines.extend(whole(format!("{}, place", item.id), was + 1, ()));
        }
    } else if !before.items.is_empty() && order(before) != order(after) {
        lines.extend(whole("Order".into(), order(before), order(after)));
    }
    let [before, after] = [before, after].map(parts);
    for id in after.keys().chain(before.keys().filter(|id| !after.contains_key(*id))) {
        let [before, mut after] = [&before, &after].map(|parts| parts.get(id).cloned().unwrap_or_default());
        before.keys().for_each(|field| _ = after.entry(field).or_insert(Value::Null));
        lines.extend(by_field(id, before, after));
    }
    lines
}

/// The fields that each part of a cut has set, however deep they lie.
fn parts(edit: &Edit) -> BTreeMap<String, Map<String, Value>> {
    fn flat(name: &str, value: Value) -> Vec<(String, Value)> {
        match value {
            Value::Object(mut file) if file.contains_key("media") => {
                vec![(name.into(), file.remove("name").unwrap_or_default())]
            }
            // These fields only keep a part on its frame, and no person set them.
            _ if ["timing", "take_starts", "phase"].contains(&name) => Vec::new(),
            Value::Object(fields) => fields.into_iter().flat_map(|(name, value)| flat(&name, value)).collect(),
            _ if ["id", "shot"].contains(&name) => Vec::new(),
            value => vec![(name.into(), value)],
        }
    }
    let parts = edit.items.iter().map(|it| (&it.id, json(it))).chain(edit.pinned.iter().map(|it| (&it.id, json(it))));
    parts.map(|(id, part)| (id.clone(), flat("", part).into_iter().collect())).collect()
}

fn lines(change: &Change) -> Vec<Line> {
    let flag_note =
        |flag: &Option<Flag>| flag.as_ref().map(|flag| words::non_empty(&flag.note).unwrap_or("flagged".into()));
    match change {
        Change::Project { before, after } => by_field("Project", before, after),
        Change::Shot { shot, before: Some(before), after: Some(after) } => {
            by_field(&format!("Shot {shot}"), before, after)
        }
        Change::Shot { shot, before, after } => {
            whole(format!("Shot {shot}"), before.as_ref().map(|s| &s.sentence), after.as_ref().map(|s| &s.sentence))
        }
        // Shots that came or went have lines of their own.
        Change::Order { before, after } if before.len() != after.len() => Vec::new(),
        Change::Order { before, after } => whole("Order".into(), words::list(before), words::list(after)),
        Change::Look { before, after } => by_field("Look", before, after),
        Change::Sheet { name, before, after } => by_field(name, before, after),
        Change::Cut { name, after: None, .. } => whole("Cut".into(), name, ()),
        Change::Cut { name, before, after: Some(after), places } => {
            of_cut(name, &before.clone().map_or_else(|| Edit::named(name), |it| *it), after, places.as_deref())
        }
        Change::Explainer { before, after } => {
            by_field("Explainer", stated(before.as_deref()), stated(after.as_deref()))
        }
        Change::Lock { before, after } => whole("Lock in force".into(), before, after),
        Change::Verdict { shot, take, before, after } => whole(format!("Shot {shot}, take {take}"), before, after),
        Change::Suggestion { shot, take, before, after } => {
            whole(format!("Shot {shot}, suggestion of {take}"), before, after)
        }
        Change::Flag { shot, before, after } => {
            whole(format!("Shot {shot}, flag"), flag_note(before), flag_note(after))
        }
        Change::Trim { shot, take, before, after } => {
            whole(format!("Shot {shot}, first frame of {take}"), before, after)
        }
        Change::TrimEnd { shot, take, before, after } => whole(format!("Shot {shot}, end of {take}"), before, after),
        Change::Note { shot, before, after, .. } => {
            whole(format!("Shot {shot}, note"), before.as_ref().map(|n| &n.text), after.as_ref().map(|n| &n.text))
        }
        Change::Line { line, before, after } => by_field(&format!("Line {line}"), before, after),
        Change::Bin { item, before, after } => {
            let name = |item: &Option<Box<BinItem>>| item.as_ref().map(|item| item.name.clone());
            whole(format!("{item} in the bin"), name(before), name(after))
        }
        Change::Waiver { finding, before, after, .. } => whole(format!("Waiver of {finding}"), before, after),
    }
}

/// Stills show as pictures, and all else as text.
fn value_view(value: &Value) -> AnyView {
    match value {
        Value::Array(items) if !items.is_empty() => items.iter().map(value_view).collect_view().into_any(),
        Value::Object(fields) if let Some(Ok(image)) = fields.get("image").and_then(Value::as_str).map(str::parse) => {
            view! { <Picture src=Some(media::picture(&image, 0, THUMBNAIL_WIDTH)) /> }.into_any()
        }
        Value::Object(_) if let Ok(choice) = serde_json::from_value::<story::Choice>(value.clone()) => {
            view! { <p>{choice.to_string()}</p> }.into_any()
        }
        Value::Object(_) if let Ok(line) = serde_json::from_value::<story::ConversationLine>(value.clone()) => {
            view! { <p>{line.to_string()}</p> }.into_any()
        }
        Value::Object(_) if let Ok(variable) = serde_json::from_value::<story::Variable>(value.clone()) => {
            let described = variable
                .values
                .iter()
                .filter(|it| !it.words.is_empty())
                .map(|it| format!("; {}: {}", it.name, it.words));
            view! { <p>{variable.declaration() + &String::from_iter(described)}</p> }.into_any()
        }
        Value::String(text) if !text.is_empty() => text.clone().into_any(),
        Value::Null | Value::String(_) | Value::Array(_) => view! { <i>"none"</i> }.into_any(),
        other => other.to_string().into_any(),
    }
}

pub fn table(changes: &[Change]) -> impl IntoView + use<> {
    let mut lines: Vec<_> = changes.iter().flat_map(lines).take(MOST_LINES + 1).collect();
    let more =
        (lines.len() > MOST_LINES).then(|| format!("And more: {} in all.", words::count(changes.len(), "change")));
    lines.truncate(MOST_LINES);
    let line = |Line { what, before, after }| {
        view! {
            <dt class="heading clip">{what}</dt>
            <dd class="history-before"><span>"Before"</span><div class="selectable">{value_view(&before)}</div></dd>
            <dd class="history-after"><span>"After"</span><div class="selectable">{value_view(&after)}</div></dd>
        }
    };
    view! {
        <dl>{lines.into_iter().map(line).collect_view()}</dl>
        {more.map(|more| view! { <p class="heading">{more}</p> })}
    }
}
