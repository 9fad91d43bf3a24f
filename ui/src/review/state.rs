//! What the room knows: the shot's takes, which of them is focused, and how they are shown.

use std::{collections::HashMap, ops::Range};

use leptos::prelude::*;
use shotlock_api::*;
use shotlock_model::{
    Result,
    story::{ShotVariant, same},
    take::FORMER,
};

use super::{
    layout::{Focus, Reel},
    transport::Transport,
    view::View,
};
use crate::{
    engine,
    state::{app, put, query, query_of},
};

const MOST_SHOTS_KEPT: usize = 32;

type ShotTakes = (ShotId, Vec<Take>);

/// What is being typed in the bar under the stage.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Writing {
    Flag,
    Note,
    /// The type of a rollout's failure.
    Failure,
}

#[derive(Clone, Copy)]
pub struct Review {
    pub shot: Memo<Option<ShotStatus>>,
    /// `None` until the shot's takes have been fetched.
    loaded: Memo<Option<ShotTakes>>,
    /// Keyframes and clips are judged apart.
    pub role: Memo<Role>,
    shown_role: RwSignal<Option<(ShotId, Role)>>,
    /// Variants are judged apart too. This is the first variant that has no pick, until a person chooses another.
    pub variant: Memo<String>,
    shown_variant: RwSignal<Option<ShotVariant>>,
    /// The shot's takes of this `role` and `variant`.
    pub takes: Memo<Vec<Take>>,
    /// The takes of the shots that a key can lead to, the likeliest first.
    pub nearby: Memo<Vec<ShotTakes>>,
    /// In a story that branches, the best takes of what comes before and after this variant.
    pub beside: ReadSignal<Option<Option<[Option<Take>; 2]>>>,
    /// The shot's jobs that have not given a take yet.
    pub arriving: Memo<Vec<JobId>>,
    pub notes: Memo<Vec<Note>>,
    pub findings: Memo<Vec<Finding>>,
    /// The ranking, best first. It is empty until every take has been measured.
    pub ranked: Memo<Vec<Ranked>>,

    /// The takes last focused, the latest first.
    chosen: RwSignal<[Option<TakeId>; 2]>,
    pub focus: Memo<Option<Focus>>,
    pub take: Memo<Option<Take>>,
    pub reel: Memo<Option<Reel>>,
    /// The takes that are on the canvas, each with its picture or with why it has none.
    pub drawn: RwSignal<Vec<TakeId>>,

    pub transport: Transport,
    pub view: View,
    pub writing: RwSignal<Option<Writing>>,
    pub tool: RwSignal<Tool>,
    /// What has been drawn for the note being written.
    pub drawing: RwSignal<Vec<Mark>>,
}

/// The undecided shots after this one, and then those before it.
pub fn undecided_after<'a>(status: &'a Status, shot: Option<&ShotId>) -> impl Iterator<Item = &'a ShotId> + use<'a> {
    let place = status.shots.iter().position(|each| Some(&each.shot.id) == shot);
    let (before, after) = (&status.shots[..place.unwrap_or(0)], &status.shots[place.map_or(0, |place| place + 1)..]);
    after.iter().chain(before).filter(|each| each.is_undecided()).map(|each| &each.shot.id)
}

/// The shot that stands `by` places from the one in hand.
pub fn neighbour(by: isize) -> Option<ShotId> {
    let (shot, order) = (app().shot.get()?, app().order.read());
    order.get(order.iter().position(|id| *id == shot)?.checked_add_signed(by)?).cloned()
}

/// The takes that have been fetched, each shot's with the revision that the page had when it asked.
#[derive(Clone, Copy, Default)]
struct FetchedTakes(StoredValue<HashMap<ShotId, (i64, Vec<Take>)>>);

impl FetchedTakes {
    /// Fetches only the shots that have changed since they were last fetched. The caller is woken when any of them
    /// changes.
    fn of(self, shots: Vec<ShotId>) -> impl Future<Output = Result<Vec<ShotTakes>>> + use<> {
        let (app, revision) = (app(), app().revision.get_untracked());
        let still_fresh = |shot: &ShotId| {
            let known = self.0.read_value().get(shot).cloned();
            let last_touched = app.last_touched(&[Topic::Takes(shot.clone()), Topic::Lock, Topic::Explainer]);
            // Another shot's pick can make a take stale only where the take builds on a pick.
            let builds_on_a_pick =
                |take: &Take| take.recipe.as_ref().is_some_and(|recipe| recipe.picks_used().is_some());
            let last_pick = app.last_touched(&[Topic::Picks]);
            let (asked_at, takes) = known?;
            (asked_at >= last_touched && (asked_at >= last_pick || !takes.iter().any(builds_on_a_pick)))
                .then_some(takes)
        };
        let known: Vec<_> = shots.into_iter().map(|shot| (still_fresh(&shot), shot)).collect();
        async move {
            let mut all = Vec::new();
            for (takes, shot) in known {
                let takes = match takes {
                    Some(takes) => takes,
                    None => {
                        let takes = engine::run(ListTakes { shot: Some(shot.to_string()) }).await?;
                        self.keep(&shot, revision, &takes);
                        takes
                    }
                };
                all.push((shot, takes));
            }
            Ok(all)
        }
    }

    fn keep(self, shot: &ShotId, revision: i64, takes: &[Take]) {
        self.0.try_update_value(|known| {
            if known.len() >= MOST_SHOTS_KEPT {
                known.clear();
            }
            known.insert(shot.clone(), (revision, takes.to_vec()));
        });
    }
}

fn nearby_takes(fetched: FetchedTakes) -> Memo<Vec<ShotTakes>> {
    let undecided = app().select(|status| undecided_after(status, app().shot.get().as_ref()).next().cloned());
    let reply = query_of(&[], move || {
        let (after, before) = (neighbour(1), neighbour(-1));
        let undecided = undecided.get().filter(|id| ![&after, &before].contains(&&Some(id.clone())));
        fetched.of([after, undecided, before].into_iter().flatten().collect())
    });
    Memo::new(move |_| reply.get().unwrap_or_default())
}

/// A nearby shot's takes are known already, so going to it waits for nothing.
fn shot_takes(fetched: FetchedTakes, nearby: Memo<Vec<ShotTakes>>) -> Memo<Option<ShotTakes>> {
    let reply = query_of(&[], move || fetched.of(app().shot.get().into_iter().collect()));
    Memo::new(move |known: Option<&Option<ShotTakes>>| {
        let (shot, reply, nearby) = (app().shot.get()?, reply.read(), nearby.read());
        let mut sources = reply.iter().flatten().chain(known.into_iter().flatten()).chain(nearby.iter());
        sources.find(|(id, _)| *id == shot).cloned()
    })
}

fn arriving(shot: &ShotStatus, takes: &[Take], jobs: &[Job], role: Role, variant: &str) -> Vec<JobId> {
    let own: Vec<_> = jobs.iter().filter(|job| job.shot == shot.shot.id).collect();
    let (last_batch, last_take) = (own.iter().map(|job| job.batch).max(), takes.last().map(|take| take.id));
    // Jobs and takes are heard of separately. Counting by the shot's status keeps the tiles from jumping meanwhile.
    let expected = ((shot.takes + shot.keyframes + shot.queued) as usize).saturating_sub(takes.len());
    let mut coming: Vec<_> = own.iter().filter(|job| job.state.is_active() || job.take > last_take).collect();
    coming.drain(..coming.len().saturating_sub(expected));
    let stuck = own.iter().filter(|job| match job.state {
        JobState::Paused | JobState::Uncertain => true,
        state => state == JobState::Failed && Some(job.batch) == last_batch,
    });
    let is_of_another = |job: &Job| job.variant != variant && shot.variants.iter().any(|it| it.name == job.variant);
    coming.into_iter().chain(stuck).filter(|job| job.role == role && !is_of_another(job)).map(|job| job.id).collect()
}

/// A pick that gave way contends again, in the variant that is most like its own.
pub fn contending(mut take: Take, variants: &[VariantStatus]) -> Take {
    if let Some(state) = take.variant.strip_prefix(FORMER) {
        let shared =
            |it: &&VariantStatus| it.name.split(',').filter(|own| state.split(',').any(|it| same(it, own))).count();
        take.variant = variants.iter().rev().max_by_key(shared).map(|it| it.name.clone()).unwrap_or_default();
        take.verdict = None;
    }
    take
}

/// The role that a person chose for this shot, or else the role of the shot's newest job or take.
fn role_of((shot, takes): &ShotTakes, chosen: Option<(ShotId, Role)>) -> Role {
    let is_coming =
        |job: &&Job| job.shot == *shot && (job.state.is_active() || job.take > takes.last().map(|take| take.id));
    let coming = app().jobs.read().iter().filter(is_coming).max_by_key(|job| job.id).map(|job| job.role);
    chosen
        .filter(|(of, _)| of == shot)
        .map(|(_, role)| role)
        .or(coming)
        .or(takes.last().map(|take| take.role))
        .unwrap_or_default()
}

/// Every position at which some take has a frame, or the shot lasts.
fn reach(takes: &[Take], trimmed: Range<i32>) -> Range<i32> {
    let project = app().project.read();
    takes.iter().map(|take| Reel::of_take(take, &project)).fold(trimmed, |span, reel| {
        span.start.min(reel.position_of(0))..span.end.max(reel.position_of(reel.frames.unwrap_or(0)))
    })
}

impl Review {
    pub fn new() -> Self {
        let app = app();
        let shot = Memo::new(move |_| app.shot_status(&app.shot.get()?));
        let fetched = FetchedTakes::default();
        let nearby = nearby_takes(fetched);
        let loaded = shot_takes(fetched, nearby);
        let shown_role = RwSignal::new(None);
        let role = Memo::new(move |_| {
            loaded.with(|loaded| loaded.as_ref().map(|it| role_of(it, shown_role.get())).unwrap_or_default())
        });
        let shown_variant = RwSignal::new(None::<ShotVariant>);
        let variant = Memo::new(move |_| {
            let Some(ShotStatus { shot, variants, .. }) = shot.get() else { return String::new() };
            let chosen = variants.iter().find(|it| shown_variant.get() == Some((shot.id.clone(), it.name.clone())));
            let open = || variants.iter().find(|it| it.pick_in(role.get()).is_none());
            chosen.or_else(open).or(variants.first()).map(|it| it.name.clone()).unwrap_or_default()
        });
        Effect::new(move || put(app.variant, app.shot.get().map(|shot| (shot, variant.get()))));
        on_cleanup(move || put(app.variant, None));
        let takes = Memo::new(move |_| {
            loaded
                .get()
                .into_iter()
                .flat_map(|(_, takes)| takes)
                .map(|take| contending(take, shot.read().as_ref().map_or(&[], |it| &it.variants)))
                .filter(|take| take.role == role.get() && variant.with(|it| it.is_empty() || *it == take.variant))
                .collect::<Vec<_>>()
        });
        let arriving = Memo::new(move |_| match (&*shot.read(), &*loaded.read()) {
            (Some(shot), Some((_, takes))) => arriving(shot, takes, &app.jobs.read(), role.get(), &variant.read()),
            _ => Vec::new(),
        });
        let is_here = move |id: Option<TakeId>| takes.read().iter().any(|take| Some(take.id) == id);
        let all_notes = query_of(&[], move || {
            let shot = app.shot.get();
            app.last_touched(&Vec::from_iter(shot.clone().map(Topic::Notes)));
            async {
                if let Some(shot) = shot {
                    engine::run(ListNotes { shot: Some(shot.to_string()) }).await
                } else {
                    Ok(Vec::new())
                }
            }
        });
        let notes =
            Memo::new(move |_| all_notes.get().into_iter().flatten().filter(|note| is_here(Some(note.take))).collect());
        // What QC said of a shot holds only while its pick, its neighbours and the cut stay, so most edits may change it.

        let report = query(move || {
            let shot = app.shot.get().map(|shot| shot.to_string());
            async { if shot.is_some() { engine::run(GetFindings { shot }).await } else { Ok(QcReport::default()) } }
        });
        let ranked = super::ranking::ranked(takes);
        let findings = Memo::new(move |_| {
            let (report, ranked) = (report.read(), ranked.read());
            // QC has judged a pick beside its neighbours, and knows its waivers.
            let is_unchecked =
                |each: &&Ranked| report.as_ref().is_none_or(|report| !report.checked.contains(&each.take));
            let measured = ranked.iter().filter(is_unchecked).flat_map(|each| &each.findings);
            let all = report.iter().flat_map(|report| &report.findings).chain(measured);
            all.filter(|finding| finding.needs_attention() && is_here(finding.take)).cloned().collect()
        });
        let chosen = RwSignal::default();
        let focus = Memo::new(move |_| Focus::among(&takes.read(), chosen.get()));
        let take = Memo::new(move |_| focus.get().and_then(|focus| takes.read().get(focus.on).cloned()));
        let reel = Memo::new(move |_| take.read().as_ref().map(|take| Reel::of_take(take, &app.project.read())));
        let trimmed = Memo::new(move |_| {
            let duration = shot.read().as_ref().map_or(1, |status| status.shot.frames(app.project.read().rate));
            0..take.read().as_ref().and_then(Take::trimmed_frames).unwrap_or(duration) as i32
        });
        let transport = Transport::new(trimmed, Memo::new(move |_| reach(&takes.read(), trimmed.get())));
        let (view, tool) = (View::new(), RwSignal::new(Tool::Pen));
        let branches = app.select(|status| status.story.branches);
        let beside = query(move || {
            let slot = app
                .shot
                .get()
                .filter(|_| branches.get() && view.alongside.read().is_some())
                .map(|shot| (shot, variant.get()));
            async {
                if let Some(slot) = slot { engine::run(GetTakesBeside { slot }).await.map(Some) } else { Ok(None) }
            }
        });
        let (writing, drawing) = Default::default();
        Self {
            shot,
            loaded,
            role,
            shown_role,
            variant,
            shown_variant,
            takes,
            nearby,
            beside,
            arriving,
            notes,
            findings,
            ranked,
            chosen,
            focus,
            take,
            reel,
            drawn: RwSignal::default(),
            transport,
            view,
            writing,
            tool,
            drawing,
        }
    }

    pub fn show_role(self, role: Role) {
        put(self.shown_role, app().shot.get_untracked().map(|shot| (shot, role)));
    }

    pub fn show_variant(self, name: String) {
        put(self.shown_variant, app().shot.get_untracked().map(|shot| (shot, name)));
    }

    /// The shot's other variants, from the one after this.
    pub fn other_variants(self) -> Vec<VariantStatus> {
        let (mut all, own) = (self.shot.get().map(|shot| shot.variants).unwrap_or_default(), self.variant.get());
        let place = all.iter().position(|it| it.name == own).unwrap_or(0);
        all.rotate_left(place);
        all.into_iter().skip(1).collect()
    }

    pub fn is_loaded(self) -> bool {
        self.loaded.read().is_some()
    }

    /// Whether a person can see the focused take, or can see that there is none.
    pub fn is_on_show(self) -> bool {
        self.is_loaded() && self.take.read().as_ref().is_none_or(|take| self.drawn.read().contains(&take.id))
    }

    pub fn find(self, id: TakeId) -> Option<Take> {
        self.takes.read().iter().find(|take| take.id == id).cloned()
    }

    /// A take's number among the shot's takes, counted from 1.
    pub fn number(self, id: TakeId) -> usize {
        self.takes.read().iter().position(|take| take.id == id).map_or(0, |place| place + 1)
    }

    pub fn is_focused(self, id: TakeId) -> bool {
        self.reel.read().as_ref().is_some_and(|reel| reel.take == Some(id))
    }

    /// The take that the focused one is compared with.
    pub fn other(self) -> Option<Take> {
        let place = self.focus.get()?.other?;
        self.takes.read().get(place).cloned()
    }

    /// The take that had the focus becomes the one to compare with. A drawing stays with its take.
    pub fn focus_on(self, id: TakeId) {
        let before = untrack(|| if self.is_focused(id) { self.other() } else { self.take.get() });
        if self.drawing.read_untracked().is_empty() {
            put(self.chosen, [Some(id), before.map(|take| take.id)]);
        }
    }

    /// The focused take, and its own frame that is showing.
    pub fn frame(self) -> Option<(TakeId, u32)> {
        let reel = self.reel.get()?;
        Some((reel.take?, reel.frame_at(self.transport.position.get())))
    }

    /// Stops on a take's frame, counted at the project's rate.
    pub fn go_to(self, take: TakeId, frame: u32) {
        self.focus_on(take);
        if let Some(reel) = self.reel.get_untracked() {
            self.transport.seek(reel.position_of(frame));
        }
    }

    /// Keeps the position right as the shot or a trim changes, and answers other rooms' requests to show a frame.
    pub fn keep_position(self) {
        let (app, position) = (app(), self.transport.position);
        // New work is shown, whichever role a person was looking at.
        let queued = Memo::new(move |_| self.shot.read().as_ref().map_or(0, |shot| shot.queued));
        Effect::new(move |before: Option<u32>| {
            if before.is_some_and(|before| queued.get() > before) {
                put(self.shown_role, None);
            }
            queued.get()
        });
        Effect::new(move |before: Option<(Option<ShotId>, Option<Reel>)>| {
            let (shot, reel) = (app.shot.get(), self.reel.get());
            match (before, &reel) {
                (Some((earlier, _)), _) if earlier != shot => {
                    put(position, 0);
                    put(self.writing, None);
                    put(self.drawing, Vec::new());
                }
                (Some((_, Some(earlier))), Some(reel)) if earlier.take == reel.take => {
                    put(position, position.get_untracked() + reel.position_of(earlier.first_frame));
                }
                _ => {}
            }
            if let Some((take, frame)) = app.reveal.get().filter(|_| self.is_loaded()) {
                app.reveal.set(None);
                if let Some(take) = self.loaded.get().and_then(|(_, takes)| takes.into_iter().find(|it| it.id == take))
                {
                    self.show_role(take.role);
                    self.show_variant(take.variant.clone());
                    self.go_to(take.id, frame);
                }
            }
            (shot, self.reel.get())
        });
    }
}

/// QC counts a take's frames at the take's own rate.
pub fn frame_at_project_rate(take: &Take, frame: u32) -> u32 {
    app().project.read_untracked().rate.frames(take.info.rate.seconds(frame))
}
