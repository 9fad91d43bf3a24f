//! CSV files in which a spreadsheet takes every cell for text.

/// Without this mark, Excel does not read the file as UTF-8.
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";
/// A spreadsheet takes text that starts with one of these for a formula, unless an apostrophe comes first.
const FORMULA_STARTS: [char; 7] = ['=', '+', '-', '@', '\t', '\r', '\''];

pub fn to_csv(rows: impl IntoIterator<Item = Vec<String>>) -> Vec<u8> {
    let mut builder = csv::WriterBuilder::new();
    let mut writer = builder.flexible(true).terminator(csv::Terminator::CRLF).from_writer(BYTE_ORDER_MARK.to_vec());
    for row in rows {
        writer.write_record(row.into_iter().map(guarded)).expect("writing to memory cannot fail");
    }
    writer.into_inner().expect("flushing to memory cannot fail")
}

fn guarded(cell: String) -> String {
    if cell.trim_start_matches(' ').starts_with(FORMULA_STARTS) { format!("'{cell}") } else { cell }
}

/// A cell without the apostrophe that [`to_csv`] may have put before it.
pub fn unguarded(cell: &str) -> &str {
    cell.strip_prefix('\'')
        .filter(|rest| rest.starts_with(FORMULA_STARTS) || rest.starts_with(' '))
        .map_or(cell, str::trim)
}
