//! How a CSV file was saved: where its header is, what separates its cells, and how it writes numbers.

use super::{
    episodes::OUTCOME,
    logs::{OTHER_COUNTS, TRAINING_STEPS},
};

/// The header is looked for in this many lines, past any titles and notes. As many more lines are sampled for numbers.
const FIRST_LINES: usize = 40;
const OTHER_HEADINGS: [&str; 4] = ["r", "time", "timestamp", "frame_index"];

#[derive(Debug, Clone, Copy, Default)]
pub struct Dialect {
    pub delimiter: u8,
    has_decimal_comma: bool,
}

pub fn delimiter_of(line: &str) -> u8 {
    b";\t,".iter().copied().max_by_key(|&byte| line.matches(char::from(byte)).count()).unwrap_or(b',')
}

/// Case, and spaces or dashes for underscores, do not count in a heading.
pub fn as_heading(cell: &str) -> String {
    cell.to_lowercase().replace([' ', '-'], "_")
}

fn cells(line: &str, delimiter: u8) -> Vec<String> {
    let mut reader = csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).from_reader(line.as_bytes());
    let record = reader.records().next().and_then(Result::ok).unwrap_or_default();
    record.iter().map(|cell| as_heading(cell.trim())).filter(|cell| !cell.is_empty()).collect()
}

/// Whether the cell has a decimal comma, or `None` where it could be read either way, as `1,000` can.
fn shows_decimal_comma(cell: &str) -> Option<bool> {
    let cell = cell.trim_start_matches('_').trim_end_matches('%');
    let (whole, fraction) = cell
        .rsplit_once([',', '.'])
        .filter(|_| cell.chars().all(|c| c.is_ascii_digit() || ",._\u{a0}\u{202f}".contains(c)))?;
    let is_comma = cell[whole.len()..].starts_with(',');
    let is_decimal = fraction.len() != 3
        || whole == "0"
        || whole.contains(if is_comma { '.' } else { ',' })
        || whole.len() > 3 && !whole.contains([',', '.']);
    (is_decimal && !whole.contains(if is_comma { ',' } else { '.' })).then_some(is_comma)
}

impl Dialect {
    /// Detects the dialect of `text`, and returns it with the text from the header on.
    pub fn of(text: &str) -> (Self, &str) {
        let lines: Vec<_> = text.split_inclusive('\n').take(FIRST_LINES).collect();
        let rows: Vec<_> = lines.iter().map(|line| cells(line, delimiter_of(line))).collect();
        let widest = rows.iter().map(Vec::len).max().unwrap_or(0);
        let is_known = |cell: &String| {
            let counts = OTHER_COUNTS.iter().map(|(name, _)| name);
            TRAINING_STEPS.iter().chain(counts).chain(&OUTCOME).chain(&OTHER_HEADINGS).any(|name| name == cell)
        };
        let may_head =
            |row: &Vec<String>| row.len() * 2 > widest && row.iter().all(|cell| cell.parse::<f64>().is_err());
        let known = rows.iter().position(|row| may_head(row) && row.iter().any(is_known));
        let first = rows.iter().position(may_head).unwrap_or(0);
        // A row of outcomes may hold the word "success" too, and must not be preferred to a real header above it.
        let is_plain = |known: &usize| {
            rows[first..*known].iter().all(|row| row.len() < widest || row.windows(2).any(|pair| pair[0] == pair[1]))
        };
        let header = known.filter(is_plain).unwrap_or(first);
        let rest = &text[lines[..header].iter().map(|line| line.len()).sum()..];
        let delimiter = delimiter_of(lines.get(header).unwrap_or(&""));
        let shown = rest
            .lines()
            .skip(1)
            .take(FIRST_LINES)
            .flat_map(|line| cells(line, delimiter))
            .filter_map(|cell| shows_decimal_comma(&cell))
            .reduce(|all, cell| all && cell);
        (Self { delimiter, has_decimal_comma: shown.unwrap_or(delimiter == b';') }, rest)
    }

    pub fn number(self, cell: &str) -> Option<f64> {
        let plain = cell.parse().ok();
        if plain.is_some() && !(self.has_decimal_comma && cell.contains('.'))
            || !cell.ends_with(|c: char| c.is_ascii_digit() || c == '%')
        {
            return plain;
        }
        let (point, thousands) = if self.has_decimal_comma { (',', '.') } else { ('.', ',') };
        let (digits, share) = cell.strip_suffix('%').map_or((cell, 1.0), |digits| (digits.trim_end(), 100.0));
        let (whole, fraction) = digits.split_once(point).unwrap_or((digits, "0"));
        let groups: Vec<_> = whole.split([thousands, ' ', '\'', '\u{a0}', '\u{202f}']).collect();
        let grouped = groups[1..]
            .iter()
            .all(|group| group.len() == 3 && groups[0] != "0")
            .then(|| format!("{}.{fraction}", groups.concat().replace('−', "-")));
        grouped.and_then(|text| text.parse::<f64>().ok()).map(|number| number / share).or(plain)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_reads_alike_however_a_spreadsheet_saved_it() {
        let saved = [
            "step,reward\n2000,1250.5\n",
            "My run\n\nExported,today\nStep,reward,loss\n\"2,000\",\"1,250.5\",1\n",
            "Values;Values\nstep;reward\n2.000;1.250,5\n",
            "```\nstep\treward\n2\u{a0}000\t1 250,5\n```\n",
            "step;reward\n2000;1250.5\n",
        ];
        for text in saved {
            let (dialect, rest) = Dialect::of(text);
            let row = cells(rest.lines().nth(1).unwrap(), dialect.delimiter);
            let numbers: Vec<_> = row.iter().take(2).map(|cell| dialect.number(&cell.replace('_', " "))).collect();
            assert!(rest.to_lowercase().starts_with("step") && numbers == [Some(2000.0), Some(1250.5)], "{text}");
        }
    }
}
