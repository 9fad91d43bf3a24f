//! Finds a film's lines in one recording of them all.
//!
//! A transcriber tells which words were said, but times them only to about a second. So it says near which pause each
//! line starts, and the recording's own level says just when that pause ends.

use std::ops::Range;

use shotlock_timeline::cut::captions::Cue;
use similar::{Algorithm, DiffTag};

use super::transcript::{Comparison, plain_words};

const STEP_SECONDS: f64 = 0.01;
/// A shorter gap is a stopped consonant, and no pause.
const LEAST_PAUSE_SECONDS: f64 = 0.12;
/// A sound that stays this far below the loud words is a breath or a rustle.
const BREATH_DB: f32 = 17.0;
const SHORTEST_WORD_SECONDS: f64 = 0.07;
/// A line with less than this share of its words in the transcript was not read.
const LEAST_HEARD: f64 = 0.34;
/// A line starts at most this far from where the transcript has it. Each second of the pause before a place makes up
/// for `PAUSE_WORTH` seconds of that distance, as far as `LONG_PAUSE_SECONDS`.
const REACH_SECONDS: f64 = 1.5;
const PAUSE_WORTH: f64 = 1.2;
const LONG_PAUSE_SECONDS: f64 = 0.8;

/// The stretches of a recording in which someone speaks, in seconds.
pub struct Speaking(Vec<Range<f64>>);

pub struct AlignedLine {
    pub seconds: Range<f64>,
    pub heard: String,
    pub comparison: Comparison,
    /// Whether the line was known by its words, and not only by its place between the others.
    pub is_understood: bool,
}

/// For each line that was read: its index, the heard word at which it starts, and whether it was understood. `matches`
/// pairs each line's written words with heard ones, and `line_of` gives the line of each written word.
fn first_words(matches: &[Vec<(usize, usize)>], line_of: &[usize], heard: usize) -> Vec<(usize, usize, bool)> {
    let words_of = |line: usize| line_of.partition_point(|&it| it < line)..line_of.partition_point(|&it| it <= line);
    // A line of names and numbers may be misheard throughout. It then has the speech that its neighbours leave over.
    let share_out = |missed: Vec<usize>, spare: Range<usize>| {
        let all: usize = missed.iter().map(|&line| words_of(line).len()).sum();
        if (spare.len() as f64) < LEAST_HEARD * all as f64 {
            return Vec::new();
        }
        let place = |done: &mut usize, line| {
            let word = spare.start + *done * spare.len() / all;
            *done += words_of(line).len();
            Some((line, word, false))
        };
        missed.into_iter().scan(0, place).collect()
    };
    let (mut found, mut missed, mut free, mut spare_from) = (Vec::new(), Vec::new(), 0, 0);
    for (line, own) in matches.iter().enumerate() {
        let words = words_of(line);
        match own.first().zip(own.last()).filter(|_| own.len() as f64 >= LEAST_HEARD * words.len() as f64) {
            Some((&(first, first_heard), &(last, last_heard))) => {
                // Its outer words may have been misheard, and then lie just beyond those that were not.
                let start = first_heard.saturating_sub(first - words.start).max(free);
                found.extend(share_out(std::mem::take(&mut missed), spare_from..start));
                found.push((line, start, true));
                (free, spare_from) = (last_heard + 1, last_heard + words.end - last);
            }
            None if words.is_empty() => {}
            None => missed.push(line),
        }
    }
    found.extend(share_out(missed, spare_from..heard));
    found
}

impl Speaking {
    /// `samples` are mono.
    pub fn of(samples: &[f32], sample_rate: u32) -> Self {
        // The differences of neighbouring samples have none of a room's hum and rumble.
        let level = |step: &[f32]| {
            let power = step.windows(2).map(|pair| (pair[1] - 0.95 * pair[0]).powi(2)).sum::<f32>() / step.len() as f32;
            10.0 * (power + 1e-12).log10()
        };
        let levels: Vec<_> = samples.chunks((f64::from(sample_rate) * STEP_SECONDS) as usize).map(level).collect();
        let mut sorted = levels.clone();
        sorted.sort_by(f32::total_cmp);
        let [floor, loud] =
            [0.05, 0.97].map(|share| sorted.get((share * sorted.len() as f64) as usize).copied().unwrap_or(-120.0));
        let least = (floor + 7.0).max(loud - 34.0).max(-85.0);
        let mut runs = Vec::<Range<usize>>::new();
        for at in (0..levels.len()).filter(|&at| levels[at] > least) {
            match runs.last_mut().filter(|run| ((at - run.end) as f64) < LEAST_PAUSE_SECONDS / STEP_SECONDS) {
                Some(run) => run.end = at + 1,
                None => runs.push(at..at + 1),
            }
        }
        let is_speech = |run: &Range<usize>| {
            let strong = levels[run.clone()].iter().filter(|&&level| level > loud - BREATH_DB).count();
            strong > 1 && run.len() as f64 * STEP_SECONDS >= SHORTEST_WORD_SECONDS
        };
        Self(
            runs.into_iter()
                .filter(is_speech)
                .map(|run| run.start as f64 * STEP_SECONDS..run.end as f64 * STEP_SECONDS)
                .collect(),
        )
    }

    /// From the first word to the last, or `None` where nobody speaks.
    pub fn whole(&self) -> Option<Range<f64>> {
        Some(self.0.first()?.start..self.0.last()?.end)
    }

    /// The time at which this share of the speaking between two times is over.
    fn partway(&self, [from, to]: [f64; 2], share: f64) -> f64 {
        let within = || self.0.iter().map(|run| run.start.max(from)..run.end.min(to)).filter(|run| !run.is_empty());
        let mut left = share * within().map(|run| run.end - run.start).sum::<f64>();
        for run in within() {
            if left < run.end - run.start {
                return run.start + left;
            }
            left -= run.end - run.start;
        }
        from + share * (to - from)
    }

    /// The likeliest start of a line that the transcript has at `guess`, and that comes after `earliest`.
    fn start_near(&self, guess: f64, earliest: f64) -> f64 {
        let pause = |nth: usize| nth.checked_sub(1).map_or(f64::MAX, |before| self.0[nth].start - self.0[before].end);
        let worth = |&nth: &usize| PAUSE_WORTH * pause(nth).min(LONG_PAUSE_SECONDS) - (self.0[nth].start - guess).abs();
        let near = (0..self.0.len()).filter(|&nth| {
            self.0[nth].start > earliest
                && (self.0[nth].start - guess).abs() < REACH_SECONDS + pause(nth).min(REACH_SECONDS)
        });
        near.max_by(|a, b| worth(a).total_cmp(&worth(b))).map_or(guess.max(earliest), |nth| self.0[nth].start)
    }

    /// Where each line is spoken, or `None` for one that is not. `cues` are a transcript of the recording.
    pub fn align(&self, lines: &[String], cues: &[Cue]) -> Vec<Option<AlignedLine>> {
        let mut tokens = Vec::new();
        for cue in cues {
            let weight =
                |token: &str| plain_words(token).iter().map(|word| word.chars().count() + 1).sum::<usize>() as f64;
            let (all, mut done) = (cue.text.split_whitespace().map(weight).sum::<f64>().max(1.0), 0.0);
            for token in cue.text.split_whitespace() {
                tokens.push((token, self.partway(cue.seconds, done / all)));
                done += weight(token);
            }
        }
        // Each word comes with its line, or with its token.
        let numbered = |texts: Vec<&str>| -> (Vec<String>, Vec<usize>) {
            texts
                .into_iter()
                .enumerate()
                .flat_map(|(nth, text)| plain_words(text).into_iter().map(move |word| (word, nth)))
                .unzip()
        };
        let (written, line_of) = numbered(lines.iter().map(String::as_str).collect());
        let (heard, token_of) = numbered(tokens.iter().map(|(token, _)| *token).collect());
        let mut matches = vec![Vec::new(); lines.len()];
        for (tag, old, new) in
            similar::capture_diff_slices(Algorithm::Myers, &written, &heard).iter().map(|it| it.as_tag_tuple())
        {
            old.zip(new)
                .filter(|_| tag == DiffTag::Equal)
                .for_each(|(old, new)| matches[line_of[old]].push((old, new)));
        }

        let (mut starts, mut earliest) = (Vec::new(), -1.0);
        for (line, word, is_understood) in first_words(&matches, &line_of, heard.len()) {
            let token = token_of[word];
            earliest = self.start_near(tokens[token].1, earliest);
            starts.push((line, token, earliest, is_understood));
        }
        let mut aligned = Vec::from_iter(lines.iter().map(|_| None));
        for (nth, &(line, token, start, is_understood)) in starts.iter().enumerate() {
            let (next_token, next) =
                starts.get(nth + 1).map_or((tokens.len(), f64::MAX), |&(_, token, start, _)| (token, start));
            let end = self.0.iter().rfind(|run| run.start < next).map_or(next, |run| run.end.min(next));
            let heard = Vec::from_iter(tokens[token..next_token].iter().map(|(token, _)| *token)).join(" ");
            aligned[line] = (end > start).then(|| AlignedLine {
                seconds: start..end,
                comparison: Comparison::of(&lines[line], &heard),
                heard,
                is_understood,
            });
        }
        aligned
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_start_after_their_pauses_though_the_transcript_runs_them_together_and_one_is_left_out() {
        let speaking = Speaking(vec![1.0..1.6, 1.8..3.0, 3.7..5.0, 5.2..5.9, 7.5..9.0]);
        let cue = |seconds, text: &str| Cue { seconds, text: text.into() };
        let cues = [
            cue([0.0, 6.5], "First, we train the robot. Hit falls over, twice."),
            cue([6.5, 9.0], "Then it walks 20 metres."),
        ];
        let lines = [
            "First, we train the robot.",
            "It falls over, twice.",
            "Nobody reads this line aloud.",
            "Then it walks twenty metres.",
        ];
        let found = speaking.align(&lines.map(String::from), &cues);
        let spans = Vec::from_iter(found.iter().map(|line| Some(line.as_ref()?.seconds.clone())));
        assert_eq!(spans, [Some(1.0..3.0), Some(3.7..5.9), None, Some(7.5..9.0)]);
    }

    #[test]
    fn a_line_that_is_misheard_throughout_has_the_speech_between_its_neighbours() {
        let speaking = Speaking(vec![1.0..3.0, 4.0..7.0, 8.0..9.0]);
        let text = "First, we train the robot. Cue our deacon beat sea poor. Then it walks.";
        let lines = ["First, we train the robot.", "QRDQN beats TRPO and SAC.", "Then it walks."];
        let found = speaking.align(&lines.map(String::from), &[Cue { seconds: [0.0, 9.0], text: text.into() }]);
        let spans = Vec::from_iter(found.into_iter().flatten().map(|line| (line.seconds, line.is_understood)));
        assert_eq!(spans, [(1.0..3.0, true), (4.0..7.0, false), (8.0..9.0, true)]);
    }
}
