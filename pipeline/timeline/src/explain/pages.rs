//! Choosing pages of a PDF.

use shotlock_model::{Error, Result};

use super::listed;

const MOST_PAGES: usize = 200;

/// The indices of the pages in a list such as `1, 4-6`, or of all where it is empty.
pub fn pages_in(list: &str, all: usize) -> Result<Vec<usize>> {
    let range = |text: &str| {
        let (first, last) = text.split_once(['-', '–']).unwrap_or((text, text));
        let [first, last] = [first, last].map(|page| page.trim().parse().ok().filter(|page| (1..=all).contains(page)));
        let pages =
            first.zip(last).filter(|(first, last)| first <= last).map(|(first, last): (usize, usize)| first - 1..last);
        pages.ok_or_else(|| Error::bad_input(format!("\"{text}\" is not among its pages, which run from 1 to {all}.")))
    };
    let ranges = listed(list, &[',']).into_iter().map(range).collect::<Result<Vec<_>>>()?;
    let pages: Vec<_> = if ranges.is_empty() {
        (0..all).take(MOST_PAGES + 1).collect()
    } else {
        ranges.into_iter().flatten().take(MOST_PAGES + 1).collect()
    };
    match pages.len() {
        0 => Err(Error::bad_media("it has no pages.")),
        1..=MOST_PAGES => Ok(pages),
        _ => Err(Error::bad_input(format!("a deck has up to {MOST_PAGES} pages. Choose some with the field pages."))),
    }
}
