//! Numbers and lists as they stand in messages, and phrases as they stand in text.

use std::fmt::Display;

/// A number with its noun, as in `1 shot` or `3 shots`.
pub fn count(n: usize, noun: &str) -> String {
    format!("{n} {noun}{}", if n == 1 { "" } else { "s" })
}

/// At most `places` decimals, with no trailing zeros.
pub fn decimal(value: f64, places: usize) -> String {
    let text = format!("{value:.places$}");
    if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.').into() } else { text }
}

/// The items with commas between them. A long list ends in "and 5 more".
pub fn list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    const SHOWN: usize = 24;
    let mut items = items.into_iter();
    let shown = items.by_ref().take(SHOWN).map(|item| item.to_string()).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => shown,
        rest => format!("{shown} and {rest} more"),
    }
}

/// Where `phrase` first stands in `text` as whole words.
pub fn find_phrase(text: &str, phrase: &str) -> Option<usize> {
    phrase_places(text, phrase).next()
}

/// Each place where `phrase` stands in `text` as whole words. Scripts from Thai onward in Unicode set no spaces, so
/// they match anywhere.
pub fn phrase_places(text: &str, phrase: &str) -> impl Iterator<Item = usize> {
    let in_word = |c: char| c.is_alphanumeric() && (c < '\u{0E00}' || ('\u{1E00}'..'\u{2000}').contains(&c));
    text.match_indices(phrase).map(|(at, _)| at).filter(move |&at| {
        let joined_before = text[..at].ends_with(in_word) && phrase.starts_with(in_word);
        let joined_after = text[at + phrase.len()..].starts_with(in_word) && phrase.ends_with(in_word);
        !joined_before && !joined_after
    })
}

/// Trimmed text, or `None` where nothing is left.
pub fn non_empty(text: &str) -> Option<String> {
    Some(text.trim()).filter(|text| !text.is_empty()).map(Into::into)
}

/// Formats a sum as `$1.20`. A sum above zero but under half a cent reads `$0.004`.
pub fn dollars(sum: f64) -> String {
    if sum > 0.0 && sum < 0.005 { unit_price(sum) } else { format!("${:.2}", sum.abs()) }
}

/// Formats the price of one unit, as in `$0.12` or `$0.084`.
pub fn unit_price(price: f64) -> String {
    let exact = decimal(price, 4);
    if exact.split_once('.').is_some_and(|(_, places)| places.len() > 2) {
        format!("${exact}")
    } else {
        format!("${price:.2}")
    }
}

/// Reads `5`, `$2.50` or `2,50`.
pub fn read_dollars(text: &str) -> crate::Result<f64> {
    let bare = text.trim().trim_matches('$').trim();
    // `1,000` may be one or a thousand.
    let is_unclear = bare.split_once(',').is_some_and(|(whole, after)| whole != "0" && after.len() > 2);
    let sum = bare.replace(',', ".").parse().ok().filter(|sum| (0.0..=1e9).contains(sum) && !is_unclear);
    sum.ok_or_else(|| crate::Error::bad_input(format!("\"{text}\" is not a sum of dollars. Write it like 2.50.")))
}

/// Formats a number of bytes, as in `820 kB` or `12.4 MB`.
pub fn bytes(bytes: u64) -> String {
    match bytes as f64 {
        n if n < 1e6 => format!("{} kB", (n / 1e3).ceil()),
        n if n < 1e9 => format!("{} MB", decimal(n / 1e6, 1)),
        n => format!("{} GB", decimal(n / 1e9, 2)),
    }
}

/// Whether the word is one of those in `list`, which has spaces between them.
pub fn is_among(word: &str, list: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}
