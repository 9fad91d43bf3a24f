//! The sheets of an xlsx file, with each cell as the text that a spreadsheet shows.

use std::{
    collections::BTreeMap,
    fmt::Display,
    io::{self, Cursor, Read},
};

use calamine::{DataRef, Dimensions, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx};
use shotlock_model::{Error, Result, words::decimal};

use super::MAX_LINES;
use crate::{
    MAX_BYTES, Warnings,
    table::{DITTO, Grid, MAX_COLUMNS, Record},
    text,
};

const MAX_UNPACKED_BYTES: u64 = 2 * MAX_BYTES;
const MAX_SHEETS: usize = 500;

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;
/// The cells that hold something, by row.
type Rows = BTreeMap<u32, Vec<String>>;

pub fn sheets(bytes: &[u8], warnings: &mut Warnings) -> Result<Vec<Grid>> {
    check_archive(bytes)?;
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
    if workbook.sheets_metadata().len() > MAX_SHEETS {
        return Err(Error::bad_input(format!(
            "it has more than {MAX_SHEETS} sheets. Copy the shots to a new workbook."
        )));
    }
    let (mut grids, mut room_bytes) = (Vec::new(), MAX_UNPACKED_BYTES as usize);
    for sheet in workbook.sheets_metadata().to_vec().into_iter().filter(|sheet| sheet.typ == SheetType::WorkSheet) {
        if sheet.visible != SheetVisible::Visible {
            warnings.add(None, format!("The hidden sheet {} was skipped.", text::quoted(&sheet.name)));
            continue;
        }
        let mut rows = cells(&mut workbook, &sheet.name, &mut room_bytes)?;
        mark_merged_cells(&mut rows, &workbook.merge_cells_by_sheet_name(&sheet.name).unwrap_or_default());
        let records = rows.into_iter().filter_map(|(row, cells)| Record::new(row as usize + 1, cells)).collect();
        grids.push(Grid { name: Some(sheet.name), records });
    }
    Ok(grids)
}

fn damaged(cause: impl Display) -> Error {
    Error::bad_input(format!("it is not a readable xlsx workbook ({cause}). Save it again as xlsx or CSV."))
}

/// Refuses an archive that unpacks to too much, whatever sizes it claims.
fn check_archive(bytes: &[u8]) -> Result<()> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    if archive.index_for_name("[Content_Types].xml").is_none() || archive.index_for_name("word/document.xml").is_some()
    {
        return Err(Error::bad_input(
            "it is an archive or a document, and not an xlsx workbook. Save it as xlsx or CSV.",
        ));
    }
    let mut room_bytes = MAX_UNPACKED_BYTES;
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(damaged)?;
        let claimed = entry.size();
        room_bytes = room_bytes.checked_sub(claimed).ok_or_else(unpacks_too_large)?;
        if io::copy(&mut entry.take(claimed + 1), &mut io::sink()).map_err(damaged)? > claimed {
            return Err(damaged("a part is larger than it claims"));
        }
    }
    Ok(())
}

fn unpacks_too_large() -> Error {
    Error::bad_input(format!(
        "it unpacks to more than {} MB. Copy the shots to a new workbook.",
        MAX_UNPACKED_BYTES >> 20
    ))
}

/// Reads cell by cell, so that one stray cell far away costs nothing.
fn cells(workbook: &mut Workbook, sheet: &str, room_bytes: &mut usize) -> Result<Rows> {
    let mut reader = workbook.worksheet_cells_reader(sheet).map_err(damaged)?;
    let mut rows = Rows::new();
    while let Some((cell, style)) = reader.next_cell_with_style_id().map_err(damaged)? {
        let format = reader.styles().get(style).and_then(|style| style.number_format.as_ref());
        let shown = shown(cell.get_value(), format.map_or("", |format| &format.format_code));
        let (row, column) = cell.get_position();
        if shown.is_empty() || column as usize >= MAX_COLUMNS {
            continue;
        }
        let cells = rows.entry(row).or_default();
        let added = (column as usize + 1).saturating_sub(cells.len());
        *room_bytes =
            room_bytes.checked_sub(shown.len() + added * size_of::<String>()).ok_or_else(unpacks_too_large)?;
        cells.resize(cells.len() + added, String::new());
        cells[column as usize] = shown;
        if rows.len() > MAX_LINES {
            return Err(crate::too_many_shots());
        }
    }
    Ok(rows)
}

fn shown(value: &DataRef, format: &str) -> String {
    // The format "000" shows 10 as 010.
    let padding = if format.bytes().all(|byte| byte == b'0') { format.len() } else { 0 };
    match value {
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text::clean(text),
        DataRef::SharedString(text) => text::clean(text),
        DataRef::Int(number) => format!("{number:0padding$}"),
        DataRef::Float(number) => format!("{:0>padding$}", decimal(*number, 9)),
        DataRef::Bool(value) => value.to_string(),
        DataRef::DateTime(time) => shown_time(time),
        DataRef::Error(error) => error.to_string(),
        DataRef::Empty => String::new(),
    }
}

fn shown_time(time: &ExcelDateTime) -> String {
    /// 0:45 typed as 45:00 is under two days. Anything later is a date.
    const LONGEST_DAYS: f64 = 3.0;
    const LAST_DATE: f64 = 2_958_465.0;
    let days = time.as_f64();
    if (LONGEST_DAYS..LAST_DATE).contains(&days) {
        let (year, month, day, ..) = time.to_ymd_hms_milli();
        return format!("{year}-{month:02}-{day:02}");
    }
    let milliseconds = (days * 86_400_000.0).round() as u64;
    let (minutes, seconds) = (milliseconds / 60_000, milliseconds % 60_000);
    let zero = if seconds < 10_000 { "0" } else { "" };
    format!("{}:{:02}:{zero}{}", minutes / 60, minutes % 60, decimal(seconds as f64 / 1000.0, 3))
}

/// Puts a ditto mark in the cells that a merged cell covers below its first.
fn mark_merged_cells(rows: &mut Rows, regions: &[Dimensions]) {
    let covered =
        regions.iter().filter(|region| region.start.0 < region.end.0 && (region.start.1 as usize) < MAX_COLUMNS);
    let mut room = MAX_LINES;
    for region in covered {
        let column = region.start.1 as usize;
        for cells in rows.range_mut(region.start.0 + 1..=region.end.0).map(|(_, cells)| cells).take(room) {
            cells.resize(cells.len().max(column + 1), String::new());
            cells[column] = DITTO.into();
            room -= 1;
        }
    }
}
