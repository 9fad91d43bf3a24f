use std::io::{Cursor, Write};

use shotlock_model::time::Rate;
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::{import, summary, warns};

/// An xlsx file. A sheet is lines of cells between bars; `@` before a number formats it as a time, and `#` as `000`.
pub fn workbook(sheets: &[(&str, &str)], merged: &str) -> Vec<u8> {
    let each = |make: &dyn Fn(usize, &str) -> String| {
        (1..).zip(sheets).map(|(n, (name, _))| make(n, name)).collect::<String>()
    };
    let relation = |id: &str, kind: &str, target: &str| {
        format!(
            r#"<Relationship Id="{id}" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}" Target="{target}"/>"#
        )
    };
    let names = each(&|n, name| format!(r#"<sheet name="{name}" sheetId="{n}" r:id="r{n}"/>"#));
    let targets = each(&|n, _| relation(&format!("r{n}"), "worksheet", &format!("worksheets/sheet{n}.xml")));
    let styles = r#"<styleSheet><numFmts><numFmt numFmtId="164" formatCode="000"/></numFmts>
        <cellXfs><xf numFmtId="0"/><xf numFmtId="20"/><xf numFmtId="164"/></cellXfs></styleSheet>"#;
    let mut parts = vec![
        ("[Content_Types].xml".into(), "<Types/>".into()),
        (
            "_rels/.rels".into(),
            format!("<Relationships>{}</Relationships>", relation("r", "officeDocument", "xl/workbook.xml")),
        ),
        ("xl/workbook.xml".into(), format!(r#"<workbook xmlns:r="r"><sheets>{names}</sheets></workbook>"#)),
        ("xl/_rels/workbook.xml.rels".into(), format!("<Relationships>{targets}</Relationships>")),
        ("xl/styles.xml".into(), styles.into()),
    ];
    parts
        .extend((1..).zip(sheets).map(|(n, (_, cells))| (format!("xl/worksheets/sheet{n}.xml"), sheet(cells, merged))));
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, xml) in parts {
        archive.start_file(name, SimpleFileOptions::default()).expect("a part starts");
        archive.write_all(xml.as_bytes()).expect("a part is written");
    }
    archive.finish().expect("the archive ends").into_inner()
}

fn sheet(cells: &str, merged: &str) -> String {
    let cell = |text: &str| match text.split_at_checked(1) {
        Some(("@", days)) => format!(r#"<c s="1"><v>{days}</v></c>"#),
        Some(("#", number)) => format!(r#"<c s="2"><v>{number}</v></c>"#),
        _ => format!(r#"<c t="inlineStr"><is><t>{text}</t></is></c>"#),
    };
    let rows: String =
        cells.lines().map(|line| format!("<row>{}</row>", line.split('|').map(cell).collect::<String>())).collect();
    format!(
        r#"<worksheet><sheetData>{rows}</sheetData><mergeCells><mergeCell ref="{merged}"/></mergeCells></worksheet>"#
    )
}

#[test]
fn sheets_times_padded_ids_and_merged_cells_read_as_they_look() {
    let first = "My film\nId|Location|Description|Duration\n#10|wood|Fox runs|@0.002777777777777778\n#20||Owl lands|@0.001388888888888889";
    let second = "Id|Location|Description|Duration\n#30|den|Cubs sleep|@45356";
    let merged =
        import("a.xlsx", workbook(&[("Cast", "Name|Phone\nAl|1"), ("One", first), ("Two", second)], "B3:B4"), &[]);
    assert_eq!(summary(&merged.shots), ["010|Fox runs|4", "020|Owl lands|2", "030|Cubs sleep|"]);
    assert_eq!(merged.shots[1].parts.environment.as_deref(), Some("wood"));
    assert_eq!(merged.shots[2].scene.as_deref(), Some("Two"));
    assert!(warns(&merged, 1, "\"Cast\" was skipped") && warns(&merged, 2, "is a date"));
}

#[test]
fn an_archive_that_claims_to_be_huge_is_refused() {
    const SIZE_IN_DIRECTORY_ENTRY: usize = 24;
    let mut bytes = workbook(&[("One", "Description\nFox runs")], "A1:A1");
    let entry = bytes.windows(4).position(|mark| mark == b"PK\x01\x02").unwrap() + SIZE_IN_DIRECTORY_ENTRY;
    for (claimed, cause) in [(1_u32 << 30, "unpacks to more than"), (1, "not a readable")] {
        bytes[entry..entry + 4].copy_from_slice(&claimed.to_le_bytes());
        let error = shotlock_shotlist::read(&bytes, "a.xlsx", Rate::FILM).unwrap_err();
        assert!(error.message.contains(cause), "{error}");
    }
}
