//! Bytes into text, and text without the debris of copying and pasting.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use shotlock_model::{Error, Result};
use unicode_normalization::UnicodeNormalization;

use crate::Warnings;

/// How much of a file is looked at to tell its encoding.
const SAMPLE_BYTES: usize = 1 << 16;

/// The text of a file, with `\n` ending each line.
pub fn decode(bytes: &[u8], warnings: &mut Warnings) -> Result<String> {
    let (encoding, mark_bytes) = Encoding::for_bom(bytes).unwrap_or_else(|| (guess_encoding(bytes), 0));
    let start = &bytes[mark_bytes..bytes.len().min(SAMPLE_BYTES)];
    if is_binary(&encoding.decode_without_bom_handling(start).0) {
        return Err(Error::bad_input("it is not text or a spreadsheet. Give a text, Markdown, CSV, TSV or xlsx file."));
    }
    let (text, damaged) = encoding.decode_without_bom_handling(&bytes[mark_bytes..]);
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let line_of = |wanted: fn(char) -> bool| text.find(wanted).map(|at| text[..at].matches('\n').count() + 1);
    if damaged {
        let message =
            format!("Some bytes are not {} text and show as \u{fffd}. Save the file as UTF-8.", encoding.name());
        warnings.add(line_of(|c| c == char::REPLACEMENT_CHARACTER), message);
    } else if ![UTF_8, UTF_16LE, UTF_16BE].contains(&encoding) {
        let message =
            format!("The text was read as {}. If letters look wrong, save the file as UTF-8.", encoding.name());
        warnings.add(line_of(|c| !c.is_ascii()), message);
    }
    Ok(text)
}

fn guess_encoding(bytes: &[u8]) -> &'static Encoding {
    // UTF-16 without its mark shows in the zero half of every space, digit and Latin letter.
    let start = &bytes[..bytes.len().min(SAMPLE_BYTES)];
    let zeros = |offset| start.iter().skip(offset).step_by(2).filter(|&&byte| byte == 0).count();
    match (zeros(0), zeros(1)) {
        (even, odd) if odd > start.len() / 8 && odd > even * 8 => return UTF_16LE,
        (even, odd) if even > start.len() / 8 && even > odd * 8 => return UTF_16BE,
        _ if str::from_utf8(bytes).is_ok() => return UTF_8,
        _ => {}
    }
    let sample = &bytes[Encoding::ascii_valid_up_to(bytes).saturating_sub(SAMPLE_BYTES / 2)..];
    let sample = &sample[..sample.len().min(SAMPLE_BYTES)];
    let as_utf8 = String::from_utf8_lossy(sample);
    if as_utf8.chars().filter(|c| !c.is_ascii()).count() > 2 * as_utf8.matches(char::REPLACEMENT_CHARACTER).count() {
        return UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(sample, sample.len() < SAMPLE_BYTES);
    let guess = detector.guess(None, Utf8Detection::Deny);
    // A few accents or curly quotes are too little to tell one Latin code page from another.
    let unusual = sample.iter().filter(|byte| !byte.is_ascii()).count();
    let in_words = sample.windows(3).any(|run| run.iter().all(|byte| !byte.is_ascii()));
    if unusual < 8 && !in_words { WINDOWS_1252 } else { guess }
}

fn is_binary(text: &str) -> bool {
    const SIGNATURES: [&str; 3] = ["%PDF-", "{\\rtf", "SQLite format"];
    let is_odd = |c: &char| c.is_control() && !c.is_whitespace() && *c != '\u{1b}' || *c == char::REPLACEMENT_CHARACTER;
    let (odd, all) = (text.chars().filter(is_odd).count(), text.chars().count());
    odd > 2 && odd * 25 > all || odd * 3 > all || SIGNATURES.iter().any(|signature| text.starts_with(signature))
}

/// Trimmed and composed, with plain spaces, and without colour codes and other invisible characters.
pub fn clean(text: &str) -> String {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return text.trim().into();
    }
    let mut cleaned = String::with_capacity(text.len());
    let mut chars = text.nfc().peekable();
    while let Some(c) = chars.next() {
        match c {
            '\u{1b}' if chars.peek() == Some(&'[') => _ = chars.find(char::is_ascii_alphabetic),
            '\r' if chars.peek() == Some(&'\n') => {}
            '\n' | '\r' => cleaned.push('\n'),
            '\t' | '\u{a0}' | '\u{202f}' | '\u{2007}' => cleaned.push(' '),
            '\u{feff}' | '\u{200b}' | '\u{ad}' => {}
            _ if c.is_control() => {}
            _ => cleaned.push(c),
        }
    }
    cleaned.trim().into()
}

/// The lower-case words and numbers of a text.
pub fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase)
}

/// Whether `word` is in `list`, which has spaces between its words.
pub fn among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// The start of a text in quotation marks, for a message.
pub fn quoted(text: &str) -> String {
    const SHOWN_CHARS: usize = 48;
    let shown: String = text.chars().take(SHOWN_CHARS).map(|c| if c == '\n' { ' ' } else { c }).collect();
    format!("\"{shown}{}\"", if shown.len() < text.len() { "…" } else { "" })
}

/// "Total" and "Total running time: 40s", but not "Total eclipse".
pub fn is_total(text: &str) -> bool {
    const TOTALS: &str = "total totals subtotal sum summe gesamt totaal trt 合计 总计 合計 итого";
    const FILLERS: &str = "grand sub estimated est approx about duration length time running run runtime shots frames \
        seconds sec secs s minutes min scene film video of the";
    let all: Vec<_> = words(text).take(12).collect();
    let fits = |word: &String| among(word, TOTALS) || among(word, FILLERS) || word.starts_with(char::is_numeric);
    all.iter().any(|word| among(word, TOTALS)) && all.iter().all(fits)
}

/// "Scene 2: the tavern", "ACT ONE", "INT. KITCHEN".
pub fn is_scene_heading(text: &str) -> bool {
    let mut all = words(text);
    let (first, second) = (all.next().unwrap_or_default(), all.next().unwrap_or_default());
    let is_number =
        second.starts_with(char::is_numeric) || among(&second, "one two three four five six i ii iii iv v vi");
    among(&first, "scene sc sequence seq act part chapter szene escena scène") && is_number || among(&first, "int ext")
}
