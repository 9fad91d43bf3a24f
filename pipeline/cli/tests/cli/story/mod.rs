//! Story state, branching and character lines.

mod branching;
mod checks;
mod conversation;
mod lines;
mod state;

use serde_json::Value;

use crate::fixture::{Fixture, Run, items, text};

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../assets/samples");

impl Fixture {
    /// Runs a command as a shell would read it, with single quotes round what holds a space.
    fn tried(&self, line: &str) -> Run {
        let pieces = line.split('\'').zip([false, true].into_iter().cycle());
        let words = pieces.flat_map(|(piece, is_quoted)| match is_quoted {
            true => vec![piece],
            false => piece.split_whitespace().collect(),
        });
        self.run(&Vec::from_iter(words))
    }

    /// Runs a command for each line, and gives the last one's answer.
    #[track_caller]
    pub(crate) fn typed(&self, script: &str) -> Value {
        let mut answer = Value::Null;
        for line in script.lines().filter(|line| !line.trim().is_empty()) {
            let run = self.tried(line);
            assert_eq!(run.status, Some(0), "{line}: {}", run.stderr);
            answer = run.json;
        }
        answer
    }

    /// With a look, and a lantern that is lit or broken. `lit.png` is the sheet's still and `shards.png` the value's.
    fn with_a_lantern(sentences: &[&str]) -> Self {
        let fixture = Self::locked(sentences);
        fixture.still("lit.png", 11);
        fixture.still("shards.png", 12);
        fixture.typed(
            "cast add Lantern --kind prop --ref lit.png
             story variable Lantern 'lantern: lit | broken'
             story value lantern lit --describe 'glowing amber'
             story value lantern broken --describe 'in shards' --ref shards.png",
        );
        fixture
    }

    /// Locks, makes one take of each variant that `flags` ask for, and picks them.
    #[track_caller]
    fn made_and_picked(&self, flags: &str) -> Vec<Value> {
        let takes = items(&self.typed(&format!("lock\ngenerate --takes 1 {flags}"))["takes"]);
        takes.iter().for_each(|take| drop(self.ok(&["pick", text(&take["id"])])));
        takes
    }

    /// The slot of each take that passes `test`, in order.
    fn slots_where(&self, test: impl Fn(&Value) -> bool) -> Vec<String> {
        let mut slots: Vec<_> = self.takes().iter().filter(|take| test(take)).map(slot).collect();
        slots.sort();
        slots
    }

    fn stale_slots(&self) -> Vec<String> {
        self.slots_where(|take| take["stale"] == true)
    }

    /// The jobs of a dry run.
    #[track_caller]
    fn jobs_of(&self, command: &str) -> Vec<Value> {
        items(&self.typed(&format!("{command} --dry-run --takes 1"))["jobs"])
    }

    /// The open findings of the continuity pass that have one of these codes.
    fn continuity(&self, codes: &[&str]) -> Vec<Value> {
        let findings = items(&self.tried("qc --pass continuity").json["findings"]);
        findings.into_iter().filter(|it| codes.contains(&text(&it["code"])) && it["waived"].is_null()).collect()
    }
}

/// `030`, or `030 lantern=lit`, of a take or a job.
fn slot(of: &Value) -> String {
    let variant = of["variant"].as_str().or(of["recipe"]["variant"].as_str()).unwrap_or_default();
    format!("{} {variant}", text(&of["shot"])).trim_end().into()
}

fn slots(all: &[Value]) -> Vec<String> {
    all.iter().map(slot).collect()
}

fn messages(findings: &[Value]) -> Vec<&str> {
    findings.iter().map(|finding| text(&finding["message"])).collect()
}

const NONE: [&str; 0] = [];
