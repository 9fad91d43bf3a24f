//! Excel's workbooks, new and old.

use std::{io::Cursor, panic};

use calamine::{Data, DataRef, Dimensions, ExcelDateTime, Reader, Sheet, SheetType, SheetVisible, Xls, Xlsx};
use shotlock_model::{Error, Result, words::decimal};

use super::{
    damaged,
    sheet::{Sheets, skip_hidden},
};
use crate::{Pictures, Warnings, table::Grid, text};

fn shown_sheets(all: &[Sheet], warnings: &mut Warnings) -> Vec<String> {
    let sheets = all.iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let (shown, hidden): (Vec<_>, Vec<_>) = sheets.partition(|sheet| sheet.visible == SheetVisible::Visible);
    for sheet in hidden {
        skip_hidden(&sheet.name, warnings);
    }
    shown.into_iter().map(|sheet| sheet.name.clone()).collect()
}

fn merge(sheets: &mut Sheets, regions: Vec<Dimensions>) {
    for Dimensions { start, end } in regions {
        sheets.merge(start.0 as usize..=end.0 as usize, start.1 as usize);
    }
}

pub fn xlsx(bytes: &[u8], pictures: &mut Pictures, warnings: &mut Warnings) -> Result<Vec<Grid>> {
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
    let (mut sheets, mut placed) = (Sheets::default(), workbook.pictures_with_metadata());
    for name in shown_sheets(workbook.sheets_metadata(), warnings) {
        let mut reader = workbook.worksheet_cells_reader(&name).map_err(damaged)?;
        while let Some((cell, style)) = reader.next_cell_with_style_id().map_err(damaged)? {
            let format = reader.styles().get(style).and_then(|style| style.number_format.as_ref());
            let (row, column) = cell.get_position();
            let shown = shown(cell.get_value(), format.map_or("", |format| &format.format_code));
            sheets.put(row as usize, column as usize, shown)?;
        }
        drop(reader);
        merge(&mut sheets, workbook.merge_cells_by_sheet_name(&name).unwrap_or_default());
        for picture in placed.extract_if(.., |picture| picture.sheet_name == name) {
            let file = format!("xl/media/picture{}.{}", pictures.len() + 1, picture.extension);
            sheets.put_picture(picture.row as usize, &file);
            pictures.insert(file, picture.data);
        }
        sheets.end_sheet(&name)?;
    }
    Ok(sheets.grids)
}

pub fn xls(bytes: &[u8], warnings: &mut Warnings) -> Result<Vec<Grid>> {
    // The reader panics on some damaged files.
    let opened = panic::catch_unwind(|| Xls::new(Cursor::new(bytes)).ok()).ok().flatten();
    let mut workbook = opened.ok_or_else(|| {
        Error::bad_input(
            "it is an old Word file, a protected one, or a damaged xls. Save it as plain DOCX, xlsx or CSV.",
        )
    })?;
    let mut sheets = Sheets::default();
    for name in shown_sheets(workbook.sheets_metadata(), warnings) {
        let range = workbook.worksheet_range(&name).map_err(damaged)?;
        let (top, left) = range.start().unwrap_or_default();
        for (row, column, value) in range.used_cells() {
            let shown = match value {
                Data::Float(number) => decimal(*number, 9),
                Data::DateTime(time) => shown_time(time),
                other => text::clean(&other.to_string()),
            };
            sheets.put(top as usize + row, left as usize + column, shown)?;
        }
        merge(&mut sheets, workbook.merge_cells_by_sheet_name(&name).unwrap_or_default());
        sheets.end_sheet(&name)?;
    }
    Ok(sheets.grids)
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
