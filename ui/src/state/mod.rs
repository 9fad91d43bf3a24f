//! What the page knows. Each part is a signal of its own, and wakes its readers only when it differs.

mod calls;
mod follow;
mod generate;
mod memory;
pub mod typed;

use std::{cell::OnceCell, collections::HashMap, sync::Arc};

use leptos::prelude::*;
use shotlock_api::*;
use shotlock_keys::{Keymap, Room};
use shotlock_model::{Error, story::ShotVariant};

pub use calls::{
    attempt, change_settings, choose, edit, every, give_way_while, is_editing, lacks_an_edit, query, query_of,
    spawn_edit, spawn_undoable,
};
pub use follow::{follow_window, refresh};
pub use generate::{generate, queue_takes, rerun_shot};
pub use memory::{recall, remember, remembered};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Drawer {
    Queue,
    History,
}

#[derive(Clone, Copy)]
pub struct App {
    pub room: RwSignal<Room>,
    pub drawer: RwSignal<Option<Drawer>>,
    /// The shot in hand, which stays the same from room to room.
    pub shot: RwSignal<Option<ShotId>>,
    /// A take and the frame of it, at the project's rate, that Review is asked to show. Review clears it.
    pub reveal: RwSignal<Option<(TakeId, u32)>>,
    /// The variant that Review shows, which is the one that is re-run or given footage.
    pub variant: RwSignal<Option<ShotVariant>>,
    /// The name of the cut in hand.
    pub cut: RwSignal<String>,
    /// What the plan dialog is open for.
    pub planning: RwSignal<Option<Generate>>,
    /// What the director's dialog is open for.
    pub directing: RwSignal<Option<Direct>>,
    /// The shots that were last proposed for what is in the bin.
    pub bin_matches: RwSignal<Vec<BinMatch>>,

    /// The media server's address, which differs for each opening of a project. `None` where no project is open.
    pub media_url: RwSignal<Option<String>>,
    pub revision: RwSignal<i64>,
    /// The revision at which each topic was last touched, and that at which the whole status was last read.
    touched: StoredValue<HashMap<Topic, ArcRwSignal<i64>>>,
    read_whole: RwSignal<i64>,
    /// The whole status, for sums and filters. It changes with every edit, so prefer the parts below.
    pub status: RwSignal<Option<Arc<Status>>>,
    pub project: Memo<Project>,
    pub look: Memo<Look>,
    pub cast: Memo<Vec<Sheet>>,
    /// The shots' ids, in order.
    pub order: Memo<Vec<ShotId>>,
    shots: StoredValue<HashMap<ShotId, ArcRwSignal<Option<ShotStatus>>>>,

    /// The jobs, in the order in which they will run.
    pub jobs: RwSignal<Vec<Job>>,
    pub tasks: RwSignal<Vec<Task>>,
    pub error: RwSignal<Option<Error>>,
    pub settings: RwSignal<Settings>,
    pub keymap: Memo<Keymap>,
    /// What `doctor` found when it last looked.
    pub diagnoses: RwSignal<Vec<Diagnosis>>,
    pub missing_programs: RwSignal<Vec<MissingProgram>>,
}

thread_local! {
    static APP: OnceCell<App> = const { OnceCell::new() };
}

/// The page's state. The shell makes the first call, so the signals live as long as the page.
pub fn app() -> App {
    APP.with(|app| *app.get_or_init(App::new))
}

fn part_of<T>(status: RwSignal<Option<Arc<Status>>>, read: impl Fn(&Status) -> T + Send + Sync + 'static) -> Memo<T>
where
    T: Default + PartialEq + Send + Sync + 'static,
{
    Memo::new(move |_| status.with(|status| status.as_deref().map(&read).unwrap_or_default()))
}

impl App {
    fn new() -> Self {
        let status = RwSignal::new(None);
        let settings = RwSignal::new(Settings::default());
        Self {
            room: RwSignal::default(),
            drawer: RwSignal::default(),
            shot: RwSignal::default(),
            reveal: RwSignal::default(),
            variant: RwSignal::default(),
            cut: RwSignal::new(MAIN_CUT.into()),
            planning: RwSignal::default(),
            directing: RwSignal::default(),
            bin_matches: RwSignal::default(),
            media_url: RwSignal::default(),
            revision: RwSignal::default(),
            status,
            project: part_of(status, |status| status.project.clone()),
            look: part_of(status, |status| status.look.clone()),
            cast: part_of(status, |status| status.cast.clone()),
            order: part_of(status, |status| status.shots.iter().map(|each| each.shot.id.clone()).collect()),
            shots: StoredValue::default(),
            jobs: RwSignal::default(),
            tasks: RwSignal::default(),
            touched: StoredValue::default(),
            read_whole: RwSignal::default(),
            error: RwSignal::default(),
            settings,
            diagnoses: RwSignal::default(),
            missing_programs: RwSignal::default(),
            keymap: Memo::new(move |_| Keymap(settings.with(|settings| settings.keys.clone()))),
        }
    }

    /// Something worked out from the status, which wakes its readers only when the result differs.
    pub fn select<T>(self, read: impl Fn(&Status) -> T + Send + Sync + 'static) -> Memo<T>
    where
        T: Default + PartialEq + Send + Sync + 'static,
    {
        part_of(self.status, read)
    }

    /// One shot, tracked by itself. `None` where it is not in the list.
    pub fn shot_status(self, id: &ShotId) -> Option<ShotStatus> {
        self.shot_signal(id).get()
    }

    fn shot_signal(self, id: &ShotId) -> ArcRwSignal<Option<ShotStatus>> {
        self.shots.write_value().entry(id.clone()).or_default().clone()
    }

    /// The latest revision at which any of these may have changed. Its caller is woken when that grows.
    pub fn last_touched(self, topics: &[Topic]) -> i64 {
        topics.iter().map(|topic| self.topic_signal(topic).get()).fold(self.read_whole.get(), i64::max)
    }

    fn topic_signal(self, topic: &Topic) -> ArcRwSignal<i64> {
        self.touched.write_value().entry(topic.clone()).or_default().clone()
    }

    /// The newest task of a kind, running or finished.
    pub fn task(self, kind: TaskKind) -> Option<Task> {
        self.tasks.with(|tasks| tasks.iter().rfind(|task| task.kind == kind).cloned())
    }

    /// The variant of `shot` that Review shows. `None` outside Review, and for a shot that has no variants.
    pub fn variant_of(self, shot: &ShotId) -> Option<String> {
        self.variant.get_untracked().filter(|(of, name)| of == shot && !name.is_empty()).map(|(_, name)| name)
    }

    /// Goes to Review on that shot and, where one is given, on a frame of one of its takes.
    pub fn review(self, shot: ShotId, frame: Option<(TakeId, u32)>) {
        self.shot.set(Some(shot));
        self.reveal.set(frame);
        self.room.set(Room::Review);
    }
}

/// Sets a signal only if that changes it.
pub fn put<T: PartialEq + Send + Sync + 'static>(signal: RwSignal<T>, value: T) {
    if signal.try_with_untracked(|now| *now != value) == Some(true) {
        signal.set(value);
    }
}

pub fn rate() -> shotlock_model::time::Rate {
    app().project.read().rate
}
