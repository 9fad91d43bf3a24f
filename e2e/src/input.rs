//! Keys and the pointer, through WebDriver's Actions API. Its send-keys command fails on some WebKitGTK versions.

use serde_json::{Value, json};

use crate::{Window, eventually};

const LEFT: u8 = 0;
const RIGHT: u8 = 2;

/// WebDriver's code for a key that types nothing.
fn key_code(name: &str) -> Option<char> {
    Some(match name {
        "Backspace" => '\u{E003}',
        "Tab" => '\u{E004}',
        "Enter" => '\u{E006}',
        "Shift" => '\u{E008}',
        "Ctrl" => '\u{E009}',
        "Alt" => '\u{E00A}',
        "Escape" => '\u{E00C}',
        "Space" => '\u{E00D}',
        "PageUp" => '\u{E00E}',
        "PageDown" => '\u{E00F}',
        "End" => '\u{E010}',
        "Home" => '\u{E011}',
        "Left" => '\u{E012}',
        "Up" => '\u{E013}',
        "Right" => '\u{E014}',
        "Down" => '\u{E015}',
        "Delete" => '\u{E017}',
        "F2" => '\u{E032}',
        _ => return None,
    })
}

fn strokes(keys: &[String]) -> Vec<Value> {
    let down = keys.iter().map(|key| json!({ "type": "keyDown", "value": key }));
    down.chain(keys.iter().rev().map(|key| json!({ "type": "keyUp", "value": key }))).collect()
}

fn chord_strokes(chord: &str) -> Vec<Value> {
    let names: Vec<_> = if chord == "+" { vec![chord] } else { chord.split('+').collect() };
    let key = |name: &&str| key_code(name).map_or_else(|| name.to_lowercase(), String::from);
    strokes(&names.iter().map(key).collect::<Vec<_>>())
}

fn move_to([x, y]: [f64; 2]) -> Value {
    json!({ "type": "pointerMove", "x": x.round() as i64, "y": y.round() as i64, "duration": 0 })
}

fn button(which: u8, change: &str) -> Value {
    json!({ "type": change, "button": which })
}

fn click(which: u8, point: [f64; 2]) -> Vec<Value> {
    vec![move_to(point), button(which, "pointerDown"), button(which, "pointerUp")]
}

impl Window {
    /// Presses chords as the table of keys writes them, with spaces between: `"Ctrl+3 Right Right P"`.
    pub fn press(&self, chords: &str) {
        for chord in chords.split(' ') {
            self.perform_keys(chord_strokes(chord));
        }
    }

    /// As [`Self::press`], with no pause between the chords.
    pub fn press_quickly(&self, chords: &str) {
        self.perform_keys(chords.split(' ').flat_map(chord_strokes).collect());
    }

    /// Holds a letter down while `meanwhile` runs.
    pub fn holding(&self, key: &str, meanwhile: impl FnOnce()) {
        self.perform_keys(vec![json!({ "type": "keyDown", "value": key })]);
        meanwhile();
        self.perform_keys(vec![json!({ "type": "keyUp", "value": key })]);
    }

    /// Types into whatever has the focus.
    pub fn type_text(&self, text: &str) {
        self.perform_keys(text.chars().flat_map(|character| strokes(&[character.into()])).collect());
    }

    /// Presses Tab until the focus is on an element that matches and holds `text`.
    #[track_caller]
    pub fn tab_to(&self, selector: &str, text: &str) {
        let arrived =
            "const e = document.activeElement; return e.matches(arguments[0]) && e.textContent.includes(arguments[1])";
        eventually(&format!("Tab to reach {selector} {text:?}"), || {
            (self.script(arrived, &[json!(selector), json!(text)]) == true).then_some(()).or_else(|| {
                self.press("Tab");
                None
            })
        });
    }

    /// Clicks a field and types over what it holds.
    #[track_caller]
    pub fn fill(&self, selector: &str, text: &str) {
        self.click(selector);
        self.press("Ctrl+A Backspace");
        self.type_text(text);
    }

    /// Chooses an option of a `<select>`, whose list is a native menu that WebDriver cannot reach.
    #[track_caller]
    pub fn choose(&self, selector: &str, value: &str) {
        self.wait_for(&format!("{selector} option[value='{value}']"));
        let choose = "const e = document.querySelector(arguments[0]); e.value = arguments[1];
            e.dispatchEvent(new Event('change', { bubbles: true }))";
        self.script(choose, &[json!(selector), json!(value)]);
    }

    /// Runs an action by its title, through the command palette.
    #[track_caller]
    pub fn command(&self, title: &str) {
        self.press("Ctrl+K");
        self.wait_for(".palette input:focus");
        self.type_text(title);
        self.wait_for_text(".palette [aria-selected=true]", title);
        self.press("Enter");
        self.wait_for_none(".palette");
    }

    #[track_caller]
    pub fn click(&self, selector: &str) {
        self.click_text(selector, "");
    }

    /// Clicks the first element that matches and holds `text`, once it is enabled and nothing covers it.
    #[track_caller]
    pub fn click_text(&self, selector: &str, text: &str) {
        self.click_with(LEFT, selector, text);
    }

    pub fn click_at(&self, point: [f64; 2]) {
        self.perform_pointer(click(LEFT, point));
    }

    #[track_caller]
    pub fn right_click(&self, selector: &str) {
        self.click_with(RIGHT, selector, "");
    }

    #[track_caller]
    fn click_with(&self, which: u8, selector: &str, text: &str) {
        eventually(&format!("{selector} {text:?} to keep still for a click"), || {
            self.perform_pointer(click(which, self.find(selector, text, [0.5; 2], true)));
            (self.script("return window.clickHasMissed?.() ?? false", &[]) == false).then_some(())
        });
    }

    /// The point that lies these fractions across and down an element.
    #[track_caller]
    pub fn point(&self, selector: &str, fractions: [f64; 2]) -> [f64; 2] {
        self.find(selector, "", fractions, false)
    }

    pub fn hover(&self, point: [f64; 2]) {
        self.perform_pointer(vec![move_to(point)]);
    }

    pub fn drag(&self, from: [f64; 2], to: [f64; 2]) {
        let midway = [0, 1].map(|axis| f64::midpoint(from[axis], to[axis]));
        self.perform_pointer(vec![
            move_to(from),
            button(LEFT, "pointerDown"),
            move_to(midway),
            move_to(to),
            button(LEFT, "pointerUp"),
        ]);
    }

    #[track_caller]
    fn find(&self, selector: &str, text: &str, fractions: [f64; 2], is_for_a_click: bool) -> [f64; 2] {
        let values = [json!(selector), json!(text), json!(fractions), json!(is_for_a_click)];
        let point =
            self.wait_on_script(&format!("{selector} {text:?} to be in reach"), include_str!("aim.js"), &values);
        serde_json::from_value(point).expect("a point")
    }

    fn perform_keys(&self, actions: Vec<Value>) {
        self.session.post("/actions", json!({ "actions": [{ "type": "key", "id": "keys", "actions": actions }] }));
    }

    fn perform_pointer(&self, actions: Vec<Value>) {
        self.session.post("/actions", json!({ "actions": [{ "type": "pointer", "id": "mouse", "actions": actions }] }));
    }
}
