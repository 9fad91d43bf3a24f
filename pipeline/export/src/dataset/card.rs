//! The dataset's card: what is in it, and under which licences.

use std::{collections::BTreeSet, fmt::Write};

use shotlock_model::{generator::Licence, take::IMPORTED, words};
use shotlock_timeline::cut::Cut;

use super::{Dataset, Episode, SPLITS, table::COLUMNS};

/// A person's words stay words in Markdown.
fn plain(text: &str) -> String {
    let escaped = |c: char| match c {
        '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '#' | '&' | '!' => format!("\\{c}"),
        _ if c.is_control() => " ".into(),
        _ => c.into(),
    };
    text.chars().map(escaped).collect()
}

fn licence_row(generator: &str, model: &str, licence: &Licence, shots: String) -> String {
    let commercial = licence.commercial.map_or("unknown", |is_allowed| if is_allowed { "yes" } else { "no" });
    let cells = [generator, model, &licence.name, licence.url.as_deref().unwrap_or_default(), commercial, &shots];
    format!("| {} |\n", cells.map(plain).join(" | "))
}

pub fn write(dataset: &Dataset, splits: &[Vec<&Episode>; 2], cut: &Cut, draft: bool) -> String {
    let filled = || SPLITS.into_iter().zip(splits).filter(|(_, episodes)| !episodes.is_empty());
    let mut card = String::from("---\nlicense: other\nconfigs:\n- config_name: default\n  data_files:\n");
    filled().for_each(|(split, _)| card += &format!("  - split: {split}\n    path: data/{split}.parquet\n"));
    let _ = write!(
        card,
        "---\n\n# {}\n\nExported from Shotlock at {} and {} frames a second.{} Each row is one frame: it is seen from that row's \
         pose, and that row's action leads to the next row's frame. What is not known is null.\n\n\
         | Split | Episodes | Frames | With actions | With poses | With depth |\n|---|---|---|---|---|---|\n",
        plain(dataset.title),
        cut.size,
        cut.rate.label(),
        if draft { " **This is a draft: its takes may be unreviewed, and its pictures are marked.**" } else { "" },
    );
    for (split, episodes) in filled() {
        let frames =
            |has: fn(&Episode) -> bool| episodes.iter().filter(|it| has(it)).map(|it| u64::from(it.cut.frames())).sum();
        let tests: [fn(&Episode) -> bool; 4] =
            [|_| true, |it| !it.actions.is_empty(), |it| !it.cameras.is_empty(), |it| it.inverse_depth.is_some()];
        let counts = tests.map(frames).map(|count: u64| count.to_string());
        let _ = writeln!(card, "| {split} | {} | {} |", episodes.len(), counts.join(" | "));
    }
    card += "\nEach shot has about one chance in ten of being held out, by a lot drawn from its id. A shot's \
             variants, and shots that start from the same picture, stay in one split. The training split has \
             driven shots wherever the dataset does.\n\n\
             ## Licences\n\n| Generator | Model | Licence | Terms | Commercial use | Shots |\n|---|---|---|---|---|---|\n";
    card.extend(
        dataset.credits.iter().map(|it| licence_row(&it.generator, &it.model, &it.licence, words::list(&it.shots))),
    );
    let imported: BTreeSet<_> =
        dataset.episodes.iter().filter(|it| it.generator == IMPORTED).map(|it| &it.shot).collect();
    card.extend((!imported.is_empty()).then(|| licence_row(IMPORTED, "", &Licence::default(), words::list(imported))));
    card += "\nThese are the generators' licences. Some services forbid training on their output, so read their terms. \
             Shotlock does not know the rights in plates, references and imported footage.\n\n## Columns\n\n| Column | Holds |\n|---|---|\n";
    for alike in COLUMNS.chunk_by(|_, next| next.2.is_empty()) {
        let _ = writeln!(
            card,
            "| {} | {} |",
            words::list(alike.iter().map(|column| format!("`{}`", column.0))),
            alike[0].2
        );
    }
    card + "\nA `rendered` episode is a camera moving over one still. Its turns are shifts of the picture, its depth is relative, \
            and what comes into view behind a near thing is stretched background.\n"
}
