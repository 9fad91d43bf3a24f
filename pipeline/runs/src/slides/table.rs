//! A table of results, from CSV or Markdown, with its best figures found.

use shotlock_model::{Error, Result, words};
use shotlock_timeline::explain::{Table, facts_named, read_aloud, read_amount};

use crate::read::delimiter_of;

const MOST_ROWS: usize = 13;
const MOST_COLUMNS: usize = 9;
/// A heading with one of these words is of a measure that is better when it is lower.
const LOWER_IS_BETTER: &str = "loss error errors err time latency cost costs regret collisions failures failure crashes falls \
    violations perplexity ppl mse rmse mae nll fid fvd lpips wer ade fde drift memory gap";
/// A heading with one of these says how a run was set up, and has no best.
const NO_RESULT: &str = "year seed seeds params parameters size runs trials episodes steps epochs n id lr batch layers";
/// A row of one of these names sums up the others, and does not compete with them.
const SUMMARIES: [&str; 4] = ["total", "sum", "average", "avg"];
/// It stands for a delimiter inside the name of a fact while the table is split.
const SHIELDS: [(char, char); 2] = [(',', '\u{1}'), (';', '\u{2}')];

fn rows_of(text: &str) -> Result<Vec<Vec<String>>> {
    let is_a_rule = |line: &str| line.contains('-') && line.contains('|') && line.chars().all(|c| "|-: \t".contains(c));
    if text.lines().any(is_a_rule) || text.starts_with('|') {
        let cells = |line: &str| {
            let line = line.trim().replace("\\|", "\u{1}");
            let inner = line.strip_prefix('|').unwrap_or(&line);
            let cells = inner.strip_suffix('|').unwrap_or(inner).split('|');
            cells.map(|cell| cell.trim().replace("**", "").replace('\u{1}', "|")).collect()
        };
        return Ok(text.lines().filter(|line| line.contains('|') && !is_a_rule(line)).map(cells).collect());
    }
    let swapped = |text: &str, back: bool| {
        SHIELDS.iter().fold(text.to_owned(), |text, &(mark, shield)| {
            let (from, to) = if back { (shield, mark) } else { (mark, shield) };
            text.replace(from, &to.to_string())
        })
    };
    let text = facts_named(text).fold(text.to_owned(), |text, name| {
        text.replace(&format!("{{{{{name}}}}}"), &format!("{{{{{}}}}}", swapped(name, false)))
    });
    // A title, a spreadsheet's `sep=` or a code fence has nothing after its first cell.
    let is_a_title = |line: &&str| {
        let rest = line.split_once(char::from(delimiter_of(line))).map_or("", |(_, rest)| rest);
        rest.trim_matches([',', ';', '\t', ' ']).is_empty()
    };
    let text = Vec::from_iter(text.lines().skip_while(is_a_title).filter(|line| !line.starts_with("```"))).join("\n");
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(delimiter_of(text.lines().next().unwrap_or_default())).has_headers(false).flexible(true);
    let row = |record: csv::Result<csv::StringRecord>| {
        Ok(record
            .map_err(|cause| Error::bad_input(format!("table: {cause}.")))?
            .iter()
            .map(|cell| swapped(cell.trim(), true))
            .collect())
    };
    reader.from_reader(text.as_bytes()).records().map(row).collect()
}

/// The number that a cell starts with, as in `93.2 ± 1.1`. A count such as `18/20` is its share.
fn figure_in(cell: &str) -> Option<f64> {
    let said = read_aloud(cell);
    let first = said.split(['±', '(', '[']).next()?.split("+/-").next()?.trim().trim_end_matches(['*', '†']);
    if let Some((count, of)) = first
        .split_once('/')
        .or(first.split_once(" of "))
        .and_then(|(count, of)| read_amount(count).zip(read_amount(of)))
    {
        return Some(count / of).filter(|share| share.is_finite());
    }
    let mut groups = first.split_whitespace();
    let mut number = groups.next()?.to_owned();
    // Thousands may be set off by spaces, or by points before a decimal comma.
    number.extend(groups.take_while(|group| group.chars().take_while(char::is_ascii_digit).count() == 3));
    if number.rfind(',') > number.rfind('.') {
        number = number.replace('.', "");
    }
    let number = number.trim_end_matches('%');
    read_amount(number).or_else(|| read_amount(number.trim_end_matches(|c: char| c.is_alphabetic() || c == '×')))
}

/// 1 where the highest figure under this heading is the best, -1 where the lowest is, and `None` where none is.
fn direction(heading: &str, lower: &[String]) -> Option<f64> {
    let small = heading.to_lowercase();
    let has = |list: &str| small.split(|c: char| !c.is_alphanumeric()).any(|word| words::is_among(word, list));
    match () {
        () if lower.iter().any(|name| small.starts_with(&name.to_lowercase())) => Some(-1.0),
        () if small.contains('↑') || small.contains("\\uparrow") => Some(1.0),
        () if small.contains('↓') || small.contains("\\downarrow") => Some(-1.0),
        () if has("time steps") && has("to until") || has("error loss regret") => Some(-1.0),
        () if has("success reward return accuracy score") => Some(1.0),
        () if has(LOWER_IS_BETTER) => Some(-1.0),
        () if has(NO_RESULT) => None,
        () => Some(1.0),
    }
}

/// `best` says whether figures are compared down `columns`, along `rows`, or `none`. `lower` names those in which the
/// lowest is the best, beyond what their headings say.
pub(super) fn read(text: &str, filled: impl Fn(&str) -> String, best: &str, lower: &[String]) -> Result<Table> {
    let mut rows = rows_of(text.trim())?;
    rows.retain(|row| row.iter().any(|cell| !cell.is_empty()));
    let width =
        rows.iter().filter_map(|row| row.iter().rposition(|cell| !cell.is_empty())).max().map_or(0, |last| last + 1);
    if rows.len() < 2 || width < 2 {
        return Err(Error::bad_input("A table has a header and a row, of two columns or more, as CSV or Markdown."));
    }
    if rows.len() > MOST_ROWS || width > MOST_COLUMNS {
        return Err(Error::bad_input(format!(
            "A slide holds a table of {} rows and {MOST_COLUMNS} columns, and this has {} and {width}.",
            MOST_ROWS - 1,
            rows.len() - 1
        )));
    }
    if let Some(row) = rows.iter().find(|row| row.iter().skip(rows[0].len()).any(|cell| !cell.is_empty())) {
        return Err(Error::bad_input(format!(
            "The row of {} has more cells than the header. Put a cell with a comma in quotes.",
            row[0]
        )));
    }
    for row in &mut rows {
        row.resize(width, String::new());
        row.iter_mut().for_each(|cell| *cell = filled(cell));
    }
    // Each group starts with its heading.
    let groups: Vec<Vec<[usize; 2]>> = match best {
        "" | "columns" => (1..width).map(|column| (0..rows.len()).map(|row| [row, column]).collect()).collect(),
        "rows" => (1..rows.len()).map(|row| (0..width).map(|column| [row, column]).collect()).collect(),
        "none" => Vec::new(),
        _ => return Err(Error::bad_input("best: use columns, rows or none.")),
    };
    let cell = |[row, column]: [usize; 2]| rows[row][column].as_str();
    let headings = || groups.iter().map(|group| cell(group[0]));
    if let Some(name) =
        lower.iter().find(|name| headings().all(|it| !it.to_lowercase().starts_with(&name.to_lowercase())))
    {
        return Err(Error::bad_input(format!(
            "lower: there is no \"{name}\". Use one of: {}.",
            words::list(headings())
        )));
    }
    let mut marked = Vec::new();
    for group in &groups {
        let Some(sign) = direction(cell(group[0]), lower) else { continue };
        let is_a_rival = |&&[row, column]: &&[usize; 2]| {
            let name = cell(if best == "rows" { [0, column] } else { [row, 0] });
            !SUMMARIES.contains(&name.to_lowercase().trim_end_matches(['.', ':']))
        };
        let figures: Vec<_> =
            group[1..].iter().filter(is_a_rival).filter_map(|&at| Some((at, sign * figure_in(cell(at))?))).collect();
        let top = figures.iter().map(|(_, figure)| *figure).fold(f64::MIN, f64::max);
        if figures.iter().any(|(_, figure)| *figure < top) {
            marked.extend(figures.into_iter().filter(|(_, figure)| *figure == top).map(|(at, _)| at));
        }
    }
    Ok(Table { rows, best: marked })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn marked(text: &str, best: &str, lower: &[String]) -> Vec<String> {
        let Table { rows, best } = read(text, str::to_owned, best, lower).unwrap();
        best.into_iter().map(|[row, column]| rows[row][column].clone()).collect()
    }

    #[test]
    fn the_best_is_the_highest_or_the_lowest_as_the_heading_says_however_the_table_is_saved() {
        let saved = [
            "Method,Year,Success,Error (cm),Reward\nA,2019,9/20,0.9 ± 2,−170\nB,2024,8/10,10 ± 1,\"−1,200\"\n",
            "Method;Year;Success;Error (cm);Reward;\nA;2019;9/20;0.9 ± 2;−170;\n;;;;;\nB;2024;8/10;10 ± 1;−1,200;",
            "```\nsep=,\nResults,,\n,,\nMethod,Year,Success,Error (cm),Reward\nA,2019,9/20,0.9 ± 2,−170\nB,2024,8/10,10 ± 1,−1 200\nTotal,,1,0,0\n```",
            "Method;Year;Success;Error (cm);Reward\nA;2019;9/20;0.9 ± 2;−170\nB;2024;8/10;10 ± 1;−1.200,5",
            "Results\n\n| Method | Year | Success | Error (cm) | Reward |\n|:--|--:|--|--|--|\n| A | 2019 | **9/20** | 0.9 ± 2 | −170 |\n| B | 2024 | 8/10 | 10 ± 1 | −1,200 |",
        ];
        for text in saved {
            assert_eq!(marked(text, "", &[]), ["8/10", "0.9 ± 2", "−170"], "{text}");
        }
        assert_eq!(
            marked("Task,A,B\nPush,$1\\pm2$,$3\\pm1$\nWobble,5 mm,4 mm\nLift,2,2", "rows", &["wobble".into()]),
            ["$3\\pm1$", "4 mm"]
        );
        assert_eq!(
            marked("Method;Steps to success;Score;Return\nA;900;0,925;9.2$\\pm$1\nB;100;0,95;3.1$\\pm$1", "", &[]),
            ["100", "0,95", "9.2$\\pm$1"]
        );
        assert_eq!(read("A,B\nx,{{Ours, success}}", str::to_owned, "", &[]).unwrap().rows[1][1], "{{Ours, success}}");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(20), ..ProptestConfig::default() })]

        #[test]
        fn any_table_that_is_read_is_a_rectangle(text in r#"[|,;"{}$\\/é1\n-]{0,40}"#) {
            if let Ok(table) = read(&text, str::to_owned, "", &[]) {
                prop_assert!(table.rows.iter().all(|row| row.len() == table.rows[0].len()));
            }
        }
    }
}
