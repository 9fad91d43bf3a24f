//! The methods side by side, under the conditions that all of them were filmed in.

use shotlock_timeline::explain::{Grid, Tile};

use super::rollouts::{tile, trained};
use crate::{Episode, Study};

const MOST_TILES: usize = Grid::MOST_ACROSS * Grid::MOST_ACROSS;

impl Study {
    /// A grid with a column for each method and a row for each of up to `most_conditions`. More than four methods get
    /// one tile each. `name` gives a method's name. Each tile takes the first episode that fits, and held-out conditions
    /// come first, so none is chosen for its looks.
    pub fn grid(&self, most_conditions: usize, name: impl Fn(usize) -> String) -> Option<Grid> {
        let filmed = self.methods.iter().map(trained).enumerate().filter(|(_, episodes)| !episodes.is_empty());
        let (methods, episodes): (Vec<_>, Vec<Vec<&Episode>>) = filmed.take(MOST_TILES).unzip();
        let alike = |first: &Episode| -> Option<Vec<&Episode>> {
            let of_method = |own: &Vec<&'_ Episode>| -> Option<usize> {
                let fitting = (0..own.len()).filter(|&nth| own[nth].condition == first.condition);
                fitting.min_by_key(|&nth| own[nth].trial != first.trial)
            };
            episodes.iter().map(|own| Some(own[of_method(own)?])).collect()
        };
        let mut rows: Vec<_> =
            episodes.first().filter(|_| methods.len() > 1)?.iter().filter_map(|first| alike(first)).collect();
        rows.sort_by_key(|row| (row[0].held_out != Some(true), row.iter().any(|it| it.trial != row[0].trial)));
        let mut seen = std::collections::HashSet::new();
        rows.retain(|row| seen.insert(&row[0].condition));
        let has_columns = methods.len() <= Grid::MOST_ACROSS;
        rows.truncate(if has_columns { most_conditions } else { 1 });
        let conditions = rows.iter().filter_map(|row| row[0].condition.clone()).collect::<Vec<_>>();
        if rows.is_empty() {
            rows.push(episodes.iter().map(|own| own[0]).collect());
        }
        let names: Vec<_> = methods.into_iter().map(name).collect();
        let labelled = |(episode, name): (&&Episode, &String)| {
            Some(Tile { label: if has_columns { String::new() } else { name.clone() }, ..tile(episode, "")? })
        };
        Some(Grid {
            tiles: rows.iter().flat_map(|row| row.iter().zip(&names)).filter_map(labelled).collect(),
            rows: if has_columns && conditions.len() == rows.len() { conditions } else { Vec::new() },
            width: if has_columns { names.len() } else { Grid::width_for(names.len()) },
            columns: if has_columns { names } else { Vec::new() },
        })
    }
}
