//! Finds the shots in an outline, and lays them out as a table.

mod node;
mod pick;

use std::collections::HashMap;

use node::Node;
use shotlock_model::{Result, shot::MAX_SHOTS, time::Rate};

use super::document::{Block, Kind};
use crate::{
    Warnings,
    table::{MAX_COLUMNS, Record, Role, Table},
    text,
};

/// The columns that every outline has. Labels such as "Camera:" add more.
const COLUMNS: [&str; 6] = ["id", "scene", "description", "title", "duration", "line"];
const ID: usize = 0;
const SCENE: usize = 1;
const DESCRIPTION: usize = 2;
const TITLE: usize = 3;
const DURATION: usize = 4;
const LINE: usize = 5;

pub struct Outline {
    pub table: Table,
    /// How many of its shots have an id, and how many a duration.
    pub numbered: usize,
    pub timed: usize,
}

pub fn read(blocks: &[Block], rate: Rate, warnings: &mut Warnings) -> Result<Outline> {
    let nodes = node::tree(blocks, rate)?;
    let owners = pick::owners(&nodes);
    let mut layout = Layout { names: COLUMNS.map(String::from).into(), ..Layout::default() };
    let mut skipping = false;
    for (index, (node, owner)) in nodes.iter().zip(&owners).enumerate() {
        match *owner {
            Some(shot) if shot == index => layout.open_shot(&nodes, index),
            Some(shot) => {
                if node.parent == nodes[shot].parent && node.kind() == Kind::Item && node.field.is_none() {
                    let message =
                        format!("{} has no duration, so it joined the shot before it.", text::quoted(node.text));
                    warnings.add(node.block.line, message);
                }
                layout.add_detail(&nodes, index);
            }
            None if node.kind() == Kind::Heading || owners[index..node.end].iter().any(Option::is_some) => {
                skipping = false
            }
            None if !std::mem::replace(&mut skipping, true) => {
                let more =
                    owners.get(index + 1).is_some_and(Option::is_none) && nodes[index + 1].kind() != Kind::Heading;
                let what = if more {
                    "and the lines after it were skipped, as they are not shots"
                } else {
                    "was skipped, as it is not a shot"
                };
                warnings.add(node.block.line, format!("{} {what}.", text::quoted(&node.block.text)));
            }
            None => {}
        }
        skipping &= owner.is_none();
        if layout.records.len() > MAX_SHOTS {
            return Err(crate::too_many_shots());
        }
    }
    let filled = |column: usize| layout.records.iter().filter(|record| !record.cell(column).is_empty()).count();
    let (numbered, timed) = (filled(ID), filled(DURATION));
    Ok(Outline { table: Table::with_names(layout.names, layout.records), numbered, timed })
}

#[derive(Default)]
struct Layout {
    names: Vec<String>,
    records: Vec<Record>,
    /// The column that a labelled node went to. What is nested under it goes there too.
    columns: HashMap<usize, usize>,
    /// Whether the open shot has had a label such as "Visual:".
    described: bool,
}

impl Layout {
    fn open_shot(&mut self, nodes: &[Node], index: usize) {
        let node = &nodes[index];
        self.records.push(Record { line: node.block.line, cells: Vec::new() });
        self.described = false;
        self.put(ID, node.id.unwrap_or_default());
        self.put(SCENE, scene(nodes, index).unwrap_or_default());
        if node.field.is_some() {
            return self.add_detail(nodes, index);
        }
        let duration = node.duration.unwrap_or_default();
        self.put(DURATION, duration);
        if node.text.replacen(duration, "", 1).contains(|c: char| !c.is_ascii_punctuation() && !" –—·".contains(c))
        {
            self.put(DESCRIPTION, node.text);
        }
    }

    fn add_detail(&mut self, nodes: &[Node], index: usize) {
        let node = &nodes[index];
        let inherited = node.parent.and_then(|parent| self.columns.get(&parent).copied());
        let (column, text) = match (&node.field, inherited) {
            (Some(field), _) if inherited.is_none() || matches!(field.role, Role::Part(_)) => {
                (self.column_for(field.label, field.role), field.value)
            }
            (_, Some(column)) => (column, node.text),
            (_, None) if node.kind() == Kind::Quote => (LINE, node.text),
            (_, None) if node.duration == Some(node.text) => (DURATION, node.text),
            (_, None) => (DESCRIPTION, node.text),
        };
        if node.field.is_some() || inherited.is_some() {
            self.columns.insert(index, column);
        }
        self.put(column, text);
    }

    fn column_for(&mut self, label: &str, role: Role) -> usize {
        let Some(record) = self.records.last_mut() else { return DESCRIPTION };
        record.cells.resize(record.cells.len().max(COLUMNS.len()), String::new());
        match role {
            Role::Description => {
                // What stood above a description was the shot's title.
                if !std::mem::replace(&mut self.described, true) {
                    record.cells.swap(DESCRIPTION, TITLE);
                }
                DESCRIPTION
            }
            Role::Duration(None) | Role::Time => {
                record.cells[DURATION].clear();
                DURATION
            }
            Role::Line => LINE,
            _ => match self.names.iter().position(|name| name.eq_ignore_ascii_case(label)) {
                Some(column) => column,
                None if self.names.len() < MAX_COLUMNS => {
                    self.names.push(label.into());
                    self.names.len() - 1
                }
                None => DESCRIPTION,
            },
        }
    }

    fn put(&mut self, column: usize, text: &str) {
        let Some(record) = self.records.last_mut().filter(|_| !text.is_empty()) else { return };
        record.cells.resize(record.cells.len().max(column + 1), String::new());
        let cell = &mut record.cells[column];
        if !cell.is_empty() {
            cell.push_str(if cell.ends_with(['.', '!', '?', ':', ';', ',']) || column == LINE { " " } else { "; " });
        }
        cell.push_str(text);
    }
}

/// What a shot stands under, unless that is the title of the whole list.
fn scene<'a>(nodes: &[Node<'a>], shot: usize) -> Option<&'a str> {
    let parent = nodes[shot].parent?;
    let above = &nodes[parent];
    let is_title = parent == 0 && above.end == nodes.len()
        || text::words(above.text).any(|word| text::among(&word, "shots shotlist list storyboard"));
    let is_scene =
        text::is_scene_heading(above.text) || !is_title && above.kind() != Kind::Line && !pick::is_aside(above);
    let labelled = above.text.split_once(": ").filter(|(label, _)| label.to_lowercase().ends_with("scene"));
    is_scene.then(|| labelled.map_or(above.text, |(_, name)| name).trim_end_matches(':'))
}
