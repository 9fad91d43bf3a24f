//! How the takes are shown: how many, compared in what way, beside what, and how close.

use leptos::prelude::*;
use shotlock_api::*;
use shotlock_keys::Action;
use shotlock_model::take::best;

use super::{
    geometry::Zoom,
    layout::{Content, Focus, LAYOUTS, MOST_TAKES, Mode, Reel, Tile, arrange, contents},
    state::{Review, neighbour},
};
use crate::{
    actions::on,
    kit::toast,
    state::{app, put, remembered},
};

const ZOOM_STEP: f64 = 2.0;
/// This step and the next are fractions of a tile.
const PAN_STEP: f64 = 0.2;
const WIPE_STEP: f64 = 0.05;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Alongside {
    Neighbours,
    Reference(usize),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Panel {
    Notes,
    Recipe,
}

#[derive(Clone, Copy)]
pub struct View {
    /// The most takes side by side.
    pub layout: RwSignal<usize>,
    pub mode: RwSignal<Mode>,
    pub alongside: RwSignal<Option<Alongside>>,
    pub zoom: RwSignal<Zoom>,
    pub wipe: RwSignal<f64>,
    pub panel: RwSignal<Option<Panel>>,
    /// Whether what an upright film would leave out of each take is dimmed.
    pub shows_crop: RwSignal<bool>,
}

impl View {
    pub fn new() -> Self {
        Self {
            layout: remembered("layout", MOST_TAKES),
            mode: RwSignal::new(Mode::SideBySide),
            shows_crop: RwSignal::new(false),
            alongside: RwSignal::default(),
            zoom: RwSignal::new(Zoom::FIT),
            wipe: RwSignal::new(0.5),
            panel: RwSignal::default(),
        }
    }

    pub fn set_layout(self, layout: usize) {
        put(self.mode, Mode::SideBySide);
        put(self.layout, layout);
    }

    /// Undoes one way of looking, and says whether there was one.
    pub fn step_back(self) -> bool {
        let steps: [(bool, &dyn Fn()); 4] = [
            (self.zoom.get() != Zoom::FIT, &|| self.zoom.set(Zoom::FIT)),
            (self.mode.get() != Mode::SideBySide, &|| self.mode.set(Mode::SideBySide)),
            (self.alongside.get().is_some(), &|| self.alongside.set(None)),
            (self.panel.get().is_some(), &|| self.panel.set(None)),
        ];
        steps.into_iter().find(|(applies, _)| *applies).map(|(_, undo)| undo()).is_some()
    }
}

fn reels_of(takes: &[Take], project: &Project) -> Vec<Reel> {
    takes.iter().map(|take| Reel::of_take(take, project)).collect()
}

/// The frame of the shot before or after that touches this one in the cut.
fn neighbouring_frame(review: Review, by: isize) -> Option<Content> {
    let (nearby, beside) = (review.nearby.read(), review.beside.read());
    let take = match beside.as_ref().and_then(Option::as_ref) {
        Some(beside) => beside[usize::from(by > 0)].as_ref()?,
        None => neighbour(by).and_then(|id| best(&nearby.iter().find(|(shot, _)| *shot == id)?.1))?,
    };
    let frames = take.frames_in(&app().shot_status(&take.shot)?.shot, app().project.read().rate);
    let (position, words) = if by < 0 { (frames as i32 - 1, "End") } else { (0, "Start") };
    let frame = Reel::of_take(take, &app().project.read()).frame_at(position);
    Some(Content::Alongside(Reel::of_picture(&take.media, frame), format!("{words} of shot {}", take.shot_label())))
}

fn reference(index: usize) -> Option<Content> {
    let look = app().look.read();
    let words = format!("Reference {} of {}", index + 1, look.references.len());
    Some(Content::Alongside(Reel::of_picture(&look.references.get(index)?.image, 0), words))
}

pub fn tiles(review: Review, stage: (f64, f64)) -> Vec<Tile> {
    let (view, project, focus) = (review.view, app().project.get(), review.focus.get());
    let reels = reels_of(&review.takes.read(), &project);
    let own = contents(&reels, &review.arriving.get(), focus, view.mode.get(), view.layout.get());
    let (before, after) = match view.alongside.get().filter(|_| !own.is_empty()) {
        Some(Alongside::Neighbours) => (neighbouring_frame(review, -1), neighbouring_frame(review, 1)),
        Some(Alongside::Reference(index)) => (None, reference(index)),
        None => (None, None),
    };
    arrange(before.into_iter().chain(own).chain(after).collect(), &project, stage)
}

/// The tiles that each nearby shot would open with.
pub fn upcoming_tiles(review: Review, stage: (f64, f64)) -> Vec<Vec<Tile>> {
    let (mode, layout, project) = (review.view.mode.get(), review.view.layout.get(), app().project.get());
    let opening =
        |takes: &[Take]| contents(&reels_of(takes, &project), &[], Focus::among(takes, [None; 2]), mode, layout);
    review.nearby.read().iter().map(|(_, takes)| arrange(opening(takes), &project, stage)).collect()
}

fn compare(review: Review, mode: Mode) {
    let Some(other) = review.other() else { return toast::say("Comparing needs two takes.") };
    match review.view.mode.get() {
        Mode::Flip if mode == Mode::Flip => review.focus_on(other.id),
        now => review.view.mode.set(if now == mode { Mode::SideBySide } else { mode }),
    }
}

fn next_alongside(review: Review) {
    let has_neighbours =
        [-1, 1].into_iter().filter_map(|by| app().shot_status(&neighbour(by)?)).any(|shot| shot.takes > 0);
    let references = (0..app().look.read().references.len()).map(Alongside::Reference);
    let choices: Vec<_> = has_neighbours.then_some(Alongside::Neighbours).into_iter().chain(references).collect();
    if choices.is_empty() {
        toast::say("There is no reference, and no take of a neighbouring shot.");
    }
    let place = choices.iter().position(|&choice| Some(choice) == review.view.alongside.get());
    review.view.alongside.set(choices.get(place.map_or(0, |place| place + 1)).copied());
}

fn answer_focus_keys(review: Review) {
    let focus_by = move |place_from: &dyn Fn(usize) -> usize| {
        let id = review.focus.get().and_then(|focus| Some(review.takes.read().get(place_from(focus.on))?.id));
        id.into_iter().for_each(|id| review.focus_on(id));
    };
    for (offset, action) in Action::FOCUS_TAKE.into_iter().enumerate() {
        on(action, move || focus_by(&|place| place - place % MOST_TAKES + offset));
    }
    on(Action::PreviousTake, move || focus_by(&|place| place.saturating_sub(1)));
    on(Action::NextTake, move || focus_by(&|place| place + 1));
}

pub fn answer_keys(review: Review) {
    let view = review.view;
    answer_focus_keys(review);
    on(Action::Layout, move || {
        view.set_layout(LAYOUTS.into_iter().find(|&most| most > view.layout.get()).unwrap_or(1))
    });
    let before_solo = StoredValue::new(MOST_TAKES);
    on(Action::Solo, move || match view.layout.get() {
        1 => view.set_layout(before_solo.get_value()),
        layout => {
            before_solo.set_value(layout);
            view.set_layout(1);
        }
    });
    for (action, mode) in
        [(Action::Wipe, Mode::Wipe), (Action::Flip, Mode::Flip), (Action::Difference, Mode::Difference)]
    {
        on(action, move || compare(review, mode));
    }
    on(Action::ShowCrop, move || view.shows_crop.update(|is_on| *is_on = !*is_on));
    for (action, by) in [(Action::WipeLeft, -WIPE_STEP), (Action::WipeRight, WIPE_STEP)] {
        on(action, move || view.wipe.update(|wipe| *wipe = (*wipe + by).clamp(0.0, 1.0)));
    }
    on(Action::Alongside, move || next_alongside(review));
    for (action, factor) in [(Action::ZoomIn, ZOOM_STEP), (Action::ZoomOut, 1.0 / ZOOM_STEP), (Action::ZoomFit, 0.0)] {
        on(action, move || view.zoom.update(|zoom| *zoom = zoom.scaled(factor, [0.5; 2])));
    }
    let pans = [
        (Action::PanLeft, [-1.0, 0.0]),
        (Action::PanRight, [1.0, 0.0]),
        (Action::PanUp, [0.0, -1.0]),
        (Action::PanDown, [0.0, 1.0]),
    ];
    for (action, direction) in pans {
        on(action, move || view.zoom.update(|zoom| *zoom = zoom.panned(direction.map(|sign| sign * PAN_STEP))));
    }
    for (action, panel) in [(Action::Notes, Panel::Notes), (Action::Recipe, Panel::Recipe)] {
        on(action, move || view.panel.update(|open| *open = (*open != Some(panel)).then_some(panel)));
    }
}
