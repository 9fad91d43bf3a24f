//! The gate: what stands between the project and a final export, and the way to each shot that does.

use leptos::prelude::*;
use shotlock_model::{
    api::*,
    keys::{Action, Room},
    words::{self, count},
};

use super::results::title;
use crate::{
    kit::{Button, Icon, ShotLinks, Style, Tone},
    state::{app, put},
};

/// So many findings are spelled out. The Check room has them all.
const MOST_SPELLED_OUT: usize = 3;

#[derive(Clone, Default, PartialEq)]
pub struct Obstacles {
    unpicked: Vec<ShotId>,
    with_errors: Vec<ShotId>,
    with_warnings: Vec<ShotId>,
    stale: Vec<ShotId>,
    /// The open findings, the worst first, where they are to be spelled out.
    findings: Vec<Finding>,
    skipped: Vec<Skipped>,
    /// All three passes have run since the last change.
    is_current: bool,
}

/// How a shot stands or, where it has variants, each of them. A shot with none has the empty name.
fn variants_of(shot: &ShotStatus) -> Vec<VariantStatus> {
    if !shot.variants.is_empty() {
        return shot.variants.clone();
    }
    let ShotStatus { pick, stale, errors, warnings, .. } = *shot;
    vec![VariantStatus { pick, stale, errors, warnings, ..VariantStatus::default() }]
}

fn shots_of(findings: &[Finding], severity: Severity) -> Vec<ShotId> {
    let mut shots = Vec::new();
    for shot in findings.iter().filter(|it| it.severity == severity).flat_map(|it| &it.shot) {
        if !shots.contains(shot) {
            shots.push(shot.clone());
        }
    }
    shots
}

impl Obstacles {
    /// Of the variants that are shown. With a `report`, QC's part is that of one export, and else of every cut.
    pub fn of(status: &Status, report: Option<&GateReport>, is_shown: impl Fn(&ShotId, &str) -> bool) -> Self {
        let mut shown = Vec::new();
        for each in &status.shots {
            let mut variants = variants_of(each);
            variants.retain(|variant| is_shown(&each.shot.id, &variant.name));
            shown.push((&each.shot.id, variants));
        }
        let shots = |test: fn(&VariantStatus) -> bool| {
            shown.iter().filter(|(_, variants)| variants.iter().any(test)).map(|&(shot, _)| shot.clone()).collect()
        };
        let of_picks = Self {
            unpicked: shots(|it| it.pick.is_none()),
            with_errors: shots(|it| it.errors > 0),
            with_warnings: shots(|it| it.warnings > 0),
            stale: shots(|it| it.stale && it.pick.is_some()),
            findings: Vec::new(),
            skipped: status.skipped.clone(),
            is_current: status.checked || !status.skipped.is_empty(),
        };
        let Some(report) = report else { return of_picks };
        let is_in_the_export = |finding: &&Finding| {
            let own = shown.iter().find(|(shot, _)| finding.shot.as_ref() == Some(shot));
            own.is_none_or(|(_, variants)| variants.iter().any(|it| finding.take.is_none() || finding.take == it.pick))
        };
        let findings: Vec<_> = report.findings.iter().filter(is_in_the_export).cloned().collect();
        Self {
            with_errors: shots_of(&findings, Severity::Error),
            with_warnings: shots_of(&findings, Severity::Warning),
            findings,
            skipped: report.skipped.clone(),
            is_current: report.is_current,
            ..of_picks
        }
    }

    pub fn close_the_gate(&self) -> bool {
        !self.unpicked.is_empty() || !self.with_errors.is_empty() || self.findings.iter().any(Finding::is_open_error)
    }

    /// The checks that could not run. That of shots with no pick is told as what it is.
    fn skipped_checks(&self) -> impl Iterator<Item = &Skipped> {
        self.skipped.iter().filter(|skipped| skipped.check != "all")
    }

    fn has_doubts(&self) -> bool {
        !self.with_warnings.is_empty() || !self.stale.is_empty() || self.skipped_checks().next().is_some()
    }
}

/// Its children are buttons.
#[component]
pub fn Gate(
    #[prop(optional)] obstacles: Option<Memo<Obstacles>>,
    #[prop(optional)] children: Option<ChildrenFn>,
) -> impl IntoView {
    let obstacles = obstacles.unwrap_or_else(|| app().select(|status| Obstacles::of(status, None, |_, _| true)));
    move || {
        let obstacles = obstacles.get();
        let (state, tone, headline) = if obstacles.close_the_gate() {
            ("closed", Tone::Bad, "A final export would be refused")
        } else if !obstacles.is_current {
            ("unchecked", Tone::Info, "Not checked as it now stands. A final export runs all three passes first.")
        } else if obstacles.has_doubts() {
            ("doubtful", Tone::Warning, "No open error, but not everything has passed")
        } else {
            ("open", Tone::Good, "Ready for a final export")
        };
        let export = (matches!(state, "open" | "doubtful") && app().room.get_untracked() != Room::Cut)
            .then(|| view! { <Button label="Export…" style=Style::Quiet action=Action::Export /> });
        let (skipped, findings) = (skipped_line(&obstacles), spelled_out(&obstacles.findings));
        view! {
            <div class="gate banner" data-gate=state data-tone=tone.name() role="status">
                <Icon icon=tone.icon() />
                <div class="gate-lines">
                    <strong>{headline}</strong>
                    {line("No pick in", obstacles.unpicked, Room::Review)}
                    {line("Open errors in", obstacles.with_errors, Room::Check)}
                    {line("Warnings in", obstacles.with_warnings, Room::Check)}
                    {findings}
                    {line("Stale picks in", obstacles.stale, Room::Review)}
                    {skipped}
                </div>
                {export}
                {children.as_ref().map(|children| children())}
            </div>
        }
    }
}

fn line(what: &str, shots: Vec<ShotId>, room: Room) -> Option<impl IntoView + use<>> {
    let text = format!("{what} {}", count(shots.len(), "shot"));
    let go = move |shot| {
        app().shot.set(Some(shot));
        put(app().room, room);
    };
    (!shots.is_empty())
        .then(|| view! { <div><span>{text}</span><ShotLinks shots to=room.title() on_choose=go /></div> })
}

fn spelled_out(findings: &[Finding]) -> Option<impl IntoView + use<>> {
    let mut lines: Vec<_> = findings.iter().take(MOST_SPELLED_OUT).map(|finding| finding.message.clone()).collect();
    if findings.len() > MOST_SPELLED_OUT {
        lines.push(format!("The Check room has {} more.", findings.len() - MOST_SPELLED_OUT));
    }
    let items: Vec<_> = lines.into_iter().map(|line| view! { <li class="selectable">{line}</li> }).collect();
    (!items.is_empty()).then(|| view! { <ul class="gate-findings">{items}</ul> })
}

fn skipped_line(obstacles: &Obstacles) -> Option<impl IntoView + use<>> {
    let mut checks: Vec<_> = obstacles.skipped_checks().map(|skipped| title(&skipped.check)).collect();
    checks.sort();
    checks.dedup();
    let reasons: Vec<_> = obstacles.skipped_checks().map(|it| format!("{}: {}", title(&it.check), it.reason)).collect();
    let text = format!("Skipped checks: {}", words::list(&checks));
    (!checks.is_empty()).then(|| view! { <div class="gate-skipped" title=reasons.join("\n")>{text}</div> })
}
