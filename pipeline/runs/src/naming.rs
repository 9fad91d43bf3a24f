//! What the names of files and folders say of a method.

use std::path::Path;

const STAMP_DIGITS: usize = 4;
const EVALUATIONS: [&str; 6] = ["eval", "evals", "evaluation", "test", "val", "validation"];
/// These say what a file or folder holds, and not whose it is.
const CONTENTS: &str = "evaluations train training progress history metrics log logs episodes trials results rollouts videos \
    sim simulation real hardware robot heldout held out ckpt checkpoint checkpoints step steps final data tb tensorboard";

/// `ppo` for `ppo_3`, for `ppo_seed3.csv` and for `ppo1729642919`, but `td3` for `td3_1`. Empty for `seed3`.
fn stem(name: &str) -> &str {
    let name = [".csv", ".tsv", ".jsonl", ".ndjson", ".json", ".parquet"]
        .iter()
        .find_map(|end| name.strip_suffix(end))
        .unwrap_or(name);
    let bare = name.trim_end_matches(|c: char| c.is_ascii_digit() || "._- ".contains(c));
    let digits = name[bare.len()..].chars().take_while(char::is_ascii_digit).count();
    let counted = ["seed", "run", "_s", "-s"].iter().find_map(|word| bare.strip_suffix(word));
    let own = if bare.is_empty() || digits >= STAMP_DIGITS { bare } else { &name[..bare.len() + digits] };
    counted.unwrap_or(own).trim_end_matches(['_', '-', ' '])
}

fn last_stem(path: &Path) -> String {
    stem(&path.file_name().unwrap_or_default().to_string_lossy()).into()
}

pub(crate) fn is_of_evaluation(path: &Path) -> bool {
    EVALUATIONS.contains(&last_stem(path).to_lowercase().as_str())
}

/// It names neither a method nor a seed.
pub(crate) fn tells_only_contents(path: &Path) -> bool {
    let stem = last_stem(path).to_lowercase();
    let is_plain = |word: &str| EVALUATIONS.contains(&word) || CONTENTS.split(' ').any(|known| known == word);
    let is_makers = stem.contains("tfevents")
        || stem.ends_with("monitor")
        || stem.ends_with(".npz")
        || stem.starts_with("wandb_export");
    is_makers || !stem.is_empty() && stem.split(['_', '-', ' ']).all(is_plain)
}

/// From the last part of the path that names one.
pub(crate) fn method_in(path: &Path) -> String {
    path.ancestors()
        .filter(|part| !tells_only_contents(part))
        .map(last_stem)
        .find(|stem| !stem.is_empty())
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_method_is_named_without_its_seed_or_stamp() {
        for path in ["ppo_3", "ppo/seed3", "ppo/12/logs/progress.csv", "a/ppo-s1.csv", "ppo1729642919.4"] {
            assert_eq!(method_in(path.as_ref()), "ppo");
        }
        assert_eq!(
            ["td3_1", "gpt2", "sac_v2_2026-01-05"].map(|path| method_in(path.as_ref())),
            ["td3", "gpt2", "sac_v2"]
        );
    }
}
