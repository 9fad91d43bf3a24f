//! Captions: reading and writing SRT and WebVTT, and breaking words into lines that are easy to read.

use super::Cut;
use crate::{Error, Result};

/// In the widths of Latin letters, after Netflix's guide. A vertical picture has less room.
pub const LINE: usize = 42;
pub const NARROW_LINE: usize = 28;
const COMFORTABLE_WIDTH_A_SECOND: f64 = 15.0;
const LEAST_SECONDS: f64 = 1.5;
const MOST_SECONDS: f64 = 86_400.0;
/// A line is best broken before one of these.
const JOINTS: [&str; 20] = [
    "and", "but", "or", "so", "because", "that", "which", "who", "when", "while", "if", "to", "in", "on", "at", "of",
    "for", "with", "from", "across",
];
const ENDINGS: &str = ".!?…。！？؟";
const PAUSES: &str = ",;:—、，،」）";

#[derive(Debug, Clone, PartialEq)]
pub struct Cue {
    pub seconds: [f64; 2],
    pub text: String,
}

fn is_wide(c: char) -> bool {
    matches!(c, '\u{2E80}'..='\u{9FFF}' | '\u{AC00}'..='\u{D7AF}' | '\u{F900}'..='\u{FAFF}' | '\u{FF00}'..='\u{FF60}')
}

/// A CJK character is as wide as two letters, and takes as long to read.
pub fn width(text: &str) -> usize {
    text.chars().map(|c| 1 + usize::from(is_wide(c))).sum()
}

pub fn reading_seconds(text: &str) -> f64 {
    (width(text) as f64 / COMFORTABLE_WIDTH_A_SECOND).max(LEAST_SECONDS)
}

/// Where to split `text` so that the first part is no wider than `most`, and near `ideal`.
fn best_break(text: &str, ideal: usize, most: usize) -> usize {
    let (mut used, mut before, mut best) = (0, ' ', None::<(usize, usize)>);
    for (at, c) in text.char_indices() {
        let is_possible = c == ' ' || (is_wide(c) || is_wide(before)) && !ENDINGS.contains(c) && !PAUSES.contains(c);
        if is_possible && at > 0 {
            let (last_word, next_word) = (text[..at].rsplit(' ').next(), text[at..].split_whitespace().next());
            let awkwardness = match () {
                () if ENDINGS.contains(before) => 0,
                () if PAUSES.contains(before) => most / 8,
                () if last_word.is_some_and(|word| JOINTS.contains(&word) || ["a", "an", "the"].contains(&word)) => {
                    most
                }
                () if next_word.is_some_and(|word| JOINTS.contains(&word)) => most / 4,
                () => most / 2,
            };
            let rest_is_too_long = ideal < most && width(text[at..].trim_start()) > most && width(text) <= 2 * most;
            let cost = awkwardness + ideal.abs_diff(used) + if rest_is_too_long { 4 * most } else { 0 };
            best = best.filter(|&(least, _)| least <= cost).or(Some((cost, at)));
        }
        used += width(c.encode_utf8(&mut [0; 4]));
        before = c;
        // One word that is longer than a line stays whole.
        if used > most && best.is_some() {
            break;
        }
    }
    best.map_or(text.len(), |(_, at)| at)
}

/// Parts no wider than `most`, as even as the words allow.
fn parts(mut text: &str, most: usize) -> Vec<&str> {
    let mut parts = Vec::new();
    while !text.is_empty() {
        let whole = width(text);
        let end = if whole <= most { text.len() } else { best_break(text, whole / whole.div_ceil(most), most) };
        parts.push(text[..end].trim_end());
        text = text[end..].trim_start();
    }
    parts
}

/// Each has at most two lines. Lines that a person broke stay so, where they fit.
pub fn pages(text: &str, line: usize) -> Vec<String> {
    if text.lines().count() <= 2 && text.lines().all(|own| width(own) <= line) {
        return vec![text.into()];
    }
    let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let of_page = |page| parts(page, line).chunks(2).map(|lines| lines.join("\n")).collect::<Vec<_>>();
    parts(&words, 2 * line - line / 8).into_iter().flat_map(of_page).collect()
}

fn read_time(text: &str) -> Option<f64> {
    let parts: Vec<_> = text.split(':').collect();
    let number = |part: &&str| {
        part.replace(',', ".").parse::<f64>().ok().filter(|_| part.starts_with(|c: char| c.is_ascii_digit()))
    };
    let seconds = parts.iter().try_fold(0.0, |sum, part| Some(sum * 60.0 + number(part)?))?;
    ((2..=3).contains(&parts.len()) && seconds <= MOST_SECONDS).then_some(seconds)
}

/// Drops the tags that players act on. Any other angle bracket is text.
fn plain(line: &str) -> String {
    let is_tag = |inside: &str| {
        let name = inside.trim_start_matches('/').split([' ', '.']).next().unwrap_or_default().to_lowercase();
        ["i", "b", "u", "c", "v", "font", "ruby", "rt", "lang"].contains(&name.as_str()) || read_time(inside).is_some()
    };
    let bare: String = line
        .split("<rt>")
        .enumerate()
        .map(|(nth, part)| if nth == 0 { part } else { part.split_once("</rt>").map_or("", |it| it.1) })
        .collect();
    let (mut kept, mut rest) = (String::new(), bare.as_str());
    while let Some(at) = rest.find(['<', '{']) {
        let tag = rest[at + 1..].split_once(if rest[at..].starts_with('<') { '>' } else { '}' });
        let after = tag
            .filter(|(inside, _)| is_tag(inside) && rest[at..].starts_with('<') || inside.starts_with('\\'))
            .map(|(_, after)| after);
        kept += &rest[..at + usize::from(after.is_none())];
        rest = after.unwrap_or(&rest[at + 1..]);
    }
    let entities = [
        ("&lt;", "<"),
        ("&gt;", ">"),
        ("&nbsp;", " "),
        ("&quot;", "\""),
        ("&#39;", "'"),
        ("&apos;", "'"),
        ("&lrm;", ""),
        ("&rlm;", ""),
        ("&amp;", "&"),
    ];
    entities.iter().fold(kept + rest, |text, (entity, plain)| text.replace(entity, plain)).trim().into()
}

/// Either format. Errors name the line.
pub fn read(text: &str) -> Result<Vec<Cue>> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let (lines, mut cues) = (text.lines().map(str::trim).collect::<Vec<_>>(), Vec::<Cue>::new());
    // A line of two times is meant as one, whatever stands between them.
    let is_timing = |at: usize| {
        let times = |line: &str| {
            line.split(|c: char| !c.is_ascii_digit() && !":,.".contains(c))
                .filter(|it| it.contains([',', '.']) && read_time(it).is_some())
                .count()
        };
        lines.get(at).is_some_and(|line| {
            line.contains("-->") || line.starts_with(|c: char| c.is_ascii_digit()) && times(line) == 2
        })
    };
    let is_vtt = text.trim_start().starts_with("WEBVTT");
    let mut is_open = false;
    for (at, line) in lines.iter().enumerate() {
        if is_timing(at) {
            let times = line
                .split_once("-->")
                .and_then(|(from, to)| Some([read_time(from.trim())?, read_time(to.split_whitespace().next()?)?]));
            let seconds = times.filter(|[from, to]| from <= to).ok_or_else(|| {
                Error::bad_input(format!(
                    "line {}: write the times as 00:00:01,000 --> 00:00:03,500, the earlier first.",
                    at + 1
                ))
            })?;
            cues.push(Cue { seconds, text: String::new() });
            is_open = true;
        } else if line.is_empty() {
            // An SRT file may have a blank line inside a caption.
            is_open &= !is_vtt;
        } else if let Some(cue) = cues
            .last_mut()
            .filter(|_| is_open && !(line.parse::<u32>().is_ok() && (is_timing(at + 1) || lines[at - 1].is_empty())))
        {
            cue.text = format!("{}\n{}", cue.text, plain(line)).trim().into();
        }
    }
    cues.retain(|cue| !cue.text.is_empty());
    if cues.is_empty() { Err(Error::bad_input("it has no captions. Use an SRT or WebVTT file.")) } else { Ok(cues) }
}

pub fn write(cut: &Cut, as_vtt: bool) -> String {
    let time = |frame| {
        let (ms, mark) = (cut.rate.ticks(frame, 1000), if as_vtt { '.' } else { ',' });
        format!("{:02}:{:02}:{:02}{mark}{:03}", ms / 3_600_000, ms / 60_000 % 60, ms / 1000 % 60, ms % 1000)
    };
    let cue = |(caption, nth): (&super::Placed<String>, u32)| {
        let lines = caption.what.lines().filter(|line| !line.trim().is_empty()).collect::<Vec<_>>().join("\n");
        let text = if as_vtt {
            lines.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
        } else {
            lines.replace("-->", "→")
        };
        format!("{nth}\n{} --> {}\n{text}\n\n", time(caption.start), time(caption.end()))
    };
    let cues: String = cut.captions.iter().zip(1..).map(cue).collect();
    if as_vtt { format!("WEBVTT\n\n{cues}") } else { cues }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn lines_break_at_the_joints_of_a_sentence() {
        let broken = pages("When the last light went out, a small robot set off across the mountains.", LINE);
        assert_eq!(broken, ["When the last light went out, a small\nrobot set off across the mountains."]);
        assert_eq!(
            pages("One lantern, one courier and one long night.", NARROW_LINE),
            ["One lantern, one courier\nand one long night."]
        );
    }

    #[test]
    fn tags_go_and_other_brackets_stay() {
        let cues =
            read("WEBVTT\n\nNOTE hi\n\nfirst\n00:01.000 --> 00:02.500 align:start\n{\\an8}<i>a < b</i> &amp; {c}\n")
                .unwrap();
        assert_eq!(cues, [Cue { seconds: [1.0, 2.5], text: "a < b & {c}".into() }]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(6), ..ProptestConfig::default() })]

        #[test]
        fn pages_keep_every_character_and_fit(text in "([a-zé]{1,12}[,.]? |[狐の。]{1,9} ){1,30}") {
            let pages = pages(text.trim(), NARROW_LINE);
            let bare = |text: &str| text.split_whitespace().collect::<String>();
            prop_assert_eq!(bare(&pages.concat()), bare(&text));
            prop_assert!(pages.iter().all(|page| page.lines().count() <= 2 && page.lines().all(|line| width(line) <= NARROW_LINE + 18)));
        }

        #[test]
        fn any_text_gives_cues_in_order_or_an_error(text in "(00:0[0-9]:0[0-9],5| --> |[\n\r<>{}\\\\i1é狐]){0,24}") {
            prop_assert!(read(&text).is_err() || read(&text).unwrap().iter().all(|cue| cue.seconds[0] <= cue.seconds[1]));
        }
    }
}
