use shotlock_model::camera::Move;

use crate::{import, summary, warns};

fn seconds(csv: &str) -> Vec<String> {
    summary(&import("a.csv", csv, &[]).shots).iter().map(|shot| shot.rsplit('|').take(1).collect()).collect()
}

#[test]
fn semicolons_leave_commas_to_sentences_and_decimals() {
    let merged = import("a.csv", "id;shot;duration\n010;Fox runs, pan left;2,5\n", &[]);
    assert_eq!(summary(&merged.shots), ["010|Fox runs, pan left|2.5"]);
    assert_eq!(merged.shots[0].camera_move, Some(Move::PanLeft));
    assert_eq!(merged.report.warnings, []);
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let clean = "id,description,duration\n010,\"Café opens, pan left\",2.5\n020,Owl lands,4\n";
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let saved: [Vec<u8>; 12] = [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")).into(),
        clean.replace('\n', "\r").into(),
        utf16(&format!("\u{feff}{clean}")),
        clean.chars().map(|c| c as u8).collect(),
        clean.replace('é', "e\u{301}").into(),
        format!("My film\nDirector,Me\n\n{clean},,\nTotal,,6.5\n").into(),
        format!("sep=,\n{clean}").into(),
        format!("```csv\n{clean}```\n").into(),
        clean.replace('"', "").into(),
        clean.replace("0,", "0, ").into(),
        "Length (s)\tShot Description\tShot #\n2.5E+00\tCafé opens, pan left\t010\n4\tOwl lands\t020".into(),
        "010;Café opens, pan left;2,5\n020;Owl lands;0:04\n".into(),
    ];
    for bytes in saved {
        let shots = summary(&import("a.CSV", &bytes, &[]).shots);
        assert_eq!(shots, ["010|Café opens, pan left|2.5", "020|Owl lands|4"], "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn other_encodings_are_detected_and_named() {
    let (bytes, ..) = encoding_rs::WINDOWS_1251
        .encode("id,description\n1,Лиса бежит через зимний лес\n2,Сова садится на ветку и Заяц прячется в траве\n");
    let merged = import("a.csv", bytes, &[]);
    assert_eq!(merged.shots[0].sentence, "Лиса бежит через зимний лес");
    assert!(warns(&merged, 2, "windows-1251"));
}

#[test]
fn the_whole_column_tells_what_its_times_mean() {
    let cases = [
        "description,frames\nA,48\nB,36",
        "description,frames,fps\nA,60,30\nB,45,30",
        "Trailer at 30 fps\ndescription,frames\nA,60\nB,45",
        "description,duration\nA,48\nB,36",
        "description,duration\n-,frames\nA,48\nB,36",
        "description,seconds,frames\nA,2,48\nB,1,36",
        "description,seconds,frames\nA,2,120\nB,1.5,90",
        "description,start frame,end frame\nA,1,48\nB,49,84",
        "description,in,out\nA,01:00:00:00,01:00:02:00\nB,01:00:02:00,01:00:03:12",
        "description,time\nA,0:00–0:02\nB,0:02–0:03.5",
        "description,duration\nA,0-2s\nB,2-3.5s",
        "description,duration\nA,2s (48 frames)\nB,1.5s (hold)",
        "On screen (copy as it is on the site),Beats / time\nA,0–4 · 0–2 s\nB,4–7 · 2–3.5 s",
        "description,duration\nA,1-3s\nB,1-2s",
        "description,duration\nA,0:02:00\nB,0:01:12",
    ];
    for csv in cases {
        assert_eq!(seconds(csv), ["2", "1.5"], "{csv}");
    }
    assert_eq!(seconds("description,time\nA,0:00\nB,0:02\nC,0:05"), ["2", "3", ""]);
    assert_eq!(seconds("description,duration\nA,30\nB,45"), ["30", "45"]);
}

#[test]
fn guesses_and_unreadable_values_are_warned_of_by_line() {
    let merged = import("a.csv", "id,description,duration,status\n\n1,Fox,48,ok\n2,Owl,soon,\n2,Hare,72,\n", &[]);
    assert_eq!(summary(&merged.shots), ["1|Fox|2", "2|Owl|", "2-2|Hare|3"]);
    for (line, words) in [(1, "read as frames"), (1, "\"status\""), (4, "\"soon\""), (5, "used above")] {
        assert!(warns(&merged, line, words), "{words}: {:?}", merged.report.warnings);
    }
}

#[test]
fn numbers_that_start_again_take_their_scene() {
    let merged = import("a.csv", "Scene,Shot,Action\n1,1,Fox runs\n,2,Total eclipse\n\n2,1,Owl lands\n", &[]);
    assert_eq!(summary(&merged.shots), ["1-1|Fox runs|", "1-2|Total eclipse|", "2-1|Owl lands|"]);
    assert_eq!(merged.shots[1].scene.as_deref(), Some("1"));
}

#[test]
fn parts_may_have_columns_of_their_own() {
    let csv = "Subject,Action,Shot Size,Movement,Location,Mood,Dialogue,Notes,Plate\nA fox,runs,CU,Dolly in,wood,tense,Hi,redo,a.png";
    let merged = import("a.csv", csv, &[]);
    let shot = &merged.shots[0];
    assert_eq!(shot.sentence, "A fox runs, CU, Dolly in, wood, tense");
    assert_eq!((shot.parts.environment.as_deref(), shot.camera_move), (Some("wood"), Some(Move::PushIn)));
    assert_eq!((shot.line.as_deref(), shot.notes.as_deref()), (Some("Hi"), Some("redo")));
    assert_eq!(merged.plates, [(shot.id.clone(), "a.png".into())]);
}

#[test]
fn a_shot_size_is_no_total_and_set_up_time_no_duration() {
    let merged = import("a.csv", "Nr,Size,Beschreibung,Est. Time\n1,Total,Ein Fuchs,15 min\n", &[]);
    assert_eq!(summary(&merged.shots), ["1|Ein Fuchs|"]);
    assert!(warns(&merged, 1, "Est. Time"));
}
