//! Lengths, sizes and times as the window shows them.

use shotlock_model::words::decimal;

const MINUTE_S: f64 = 60.0;
const HOUR_S: f64 = 60.0 * MINUTE_S;
const DAY_S: f64 = 24.0 * HOUR_S;

/// `4.5 s`, or `1:05` from a minute up.
pub fn length(seconds: f64) -> String {
    if seconds < MINUTE_S {
        return format!("{} s", decimal(seconds, 1));
    }
    let whole = seconds.round();
    format!("{}:{:02}", (whole / MINUTE_S).floor(), whole % MINUTE_S)
}

/// `just now`, `5 min ago`, and the date once a day has gone by.
pub fn ago(at_ms: i64, now_ms: f64) -> String {
    match (now_ms - at_ms as f64) / 1000.0 {
        s if s < MINUTE_S => "just now".into(),
        s if s < HOUR_S => format!("{} min ago", (s / MINUTE_S).floor()),
        s if s < DAY_S => format!("{} h ago", (s / HOUR_S).floor()),
        _ => date(at_ms).to_locale_date_string("default", &wasm_bindgen::JsValue::UNDEFINED).into(),
    }
}

/// The date and time, in the user's locale.
pub fn moment(at_ms: i64) -> String {
    date(at_ms).to_locale_string("default", &wasm_bindgen::JsValue::UNDEFINED).into()
}

fn date(at_ms: i64) -> js_sys::Date {
    js_sys::Date::new(&(at_ms as f64).into())
}

/// SMPTE timecode at the project's rate, as the hand-overs to other editors write it.
pub fn timecode(frame: u32) -> String {
    shotlock_api::timecode::timecode(frame, crate::state::rate())
}

pub fn file_name(path: &str) -> String {
    shotlock_model::path::file_name(path).to_owned()
}
