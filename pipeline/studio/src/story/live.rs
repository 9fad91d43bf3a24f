//! Playing a world model live, and keeping what was played as a take.

use std::sync::{Arc, Mutex, PoisonError};

use shotlock_api::{Actor, CloseWorld, KeepWorldDrive, OpenWorld, RestartWorld, StepWorld, shot_changes};
use shotlock_generate::world::World;
use shotlock_macros::handler;
use shotlock_media::{Frame, VideoWriter};
use shotlock_model::{
    Error, Result,
    drive::{CameraAction, MAX_TRACK_SECONDS, Recording},
    generator::Kind,
    id::{ShotId, TakeId},
    recipe::{Basis, Recipe, Start, StartKind},
    world::WorldSpec,
};
use shotlock_support::Progress;

use super::drive::{driven, keep_track};
use crate::{
    Context, Store, blocking,
    cut::data_url,
    generators::{self, Configured},
    lock::lock_with,
    queue::{Made, draft_recipe},
    staging::Staging,
    store::{self, history::NewEntry},
};

/// A model that is being played.
struct Session {
    world: World,
    generator: Configured,
    shot: ShotId,
    /// The recipe as it was when the model was opened, which is what the model has been given.
    recipe: Recipe,
    recorder: Option<Recorder>,
}

struct Recorder {
    actions: Vec<CameraAction>,
    /// `None` after a fault, such as a full disk. The actions can make it again.
    footage: Option<Footage>,
}

/// Frames are encoded as they come, since two minutes of them would not fit in memory.
struct Footage {
    writer: VideoWriter,
    staging: Staging,
}

impl Footage {
    fn start(world: &World, store: &Store) -> Result<Self> {
        let staging = store.staging()?;
        Ok(Self { writer: world.writer(&staging.machine.ffmpeg()?, staging.scratch().path())?, staging })
    }

    fn add(&mut self, world: &World) -> Result<()> {
        self.writer.write(&Frame::from_rgb(world.picture()))
    }

    fn replay(world: &mut World, actions: &[CameraAction], store: &Store, stop: &Progress) -> Result<Self> {
        world.restart();
        let mut footage = Self::start(world, store)?;
        for action in actions {
            footage.add(world)?;
            world.step(action, stop)?;
        }
        Ok(footage)
    }
}

/// A session's own lock is held while its model works, so its number and its cancel are kept outside that.
#[derive(Clone)]
struct Handle {
    number: u32,
    stop: Progress,
    session: Arc<Mutex<Option<Session>>>,
}

/// A model may fill the GPU, so only one is open at a time.
#[derive(Clone, Default)]
pub(crate) struct LiveWorld(Arc<Mutex<Option<Handle>>>);

impl LiveWorld {
    /// Closes the model that is open, where `is_meant` accepts its number.
    fn replace(&self, new: Option<Handle>, is_meant: impl Fn(u32) -> bool) {
        let mut open = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if open.as_ref().is_none_or(|handle| is_meant(handle.number)) {
            std::mem::replace(&mut *open, new).iter().for_each(|old| old.stop.cancel());
        }
    }

    async fn with<T: Send + 'static>(
        &self,
        number: u32,
        work: impl FnOnce(&mut Session, &Progress) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let closed = || Error::not_found("The world model has been closed. Choose it again.");
        let open = self.0.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let Handle { stop, session, .. } = open.filter(|handle| handle.number == number).ok_or_else(closed)?;
        blocking(move || {
            work(session.lock().unwrap_or_else(PoisonError::into_inner).as_mut().ok_or_else(closed)?, &stop)
        })
        .await
    }
}

#[handler]
async fn open_world(
    cx: &Context,
    OpenWorld { session: number, shot, plate, generator }: OpenWorld,
) -> Result<WorldSpec> {
    let handle = Handle { number, stop: Progress::default(), session: Arc::default() };
    cx.live_world.replace(Some(handle.clone()), |_| true);
    let machine = cx.machine.clone();
    let generator = blocking(move || generators::find(&machine, &generator)).await?;
    if generator.preset.kind != Kind::World {
        return Err(Error::bad_input(format!("{} is not a world model.", generator.rig.setup.name)));
    }
    let (mut db, snapshot) = cx.store.read().await?;
    let shot = snapshot.shot(&shot)?;
    let (variants, plate) = (snapshot.walk()?.variants(&shot.id), shot.plates().nth(plate).map(|(_, still)| still));
    let variant = variants.iter().find(|it| it.plate.as_ref().or(shot.plate.as_ref()) == plate).unwrap_or(&variants[0]);
    let mut recipe = draft_recipe(&mut db, &snapshot, (shot, variant), &generator).await?;
    // A replay starts on the picked keyframe where there is one, so the drive does too.
    if let Some(&keyframe) = snapshot.picks().keyframes.get(&(shot.id.clone(), variant.name.clone())) {
        let take = store::takes::take(&mut db, keyframe).await?;
        recipe.start = Some(Start::in_take(StartKind::Keyframe, &take, 0));
        recipe.basis = Some(Basis { shot: shot.id.clone(), take: keyframe, was_unpicked: false });
    }
    drop(db);
    let (store, shot) = (cx.store.clone(), shot.id.clone());
    blocking(move || {
        let (ffmpeg, media) = (store.machine.ffmpeg()?, store.media_folder());
        let world = World::open(&generator.rig.setup, &recipe, &ffmpeg, &media, &store.machine, &handle.stop)?;
        let (spec, mut session) = (world.spec.clone(), handle.session.lock().unwrap_or_else(PoisonError::into_inner));
        *session = Some(Session { world, generator, shot, recipe, recorder: None });
        Ok(spec)
    })
    .await
}

#[handler]
async fn close_world(cx: &Context, CloseWorld { session }: CloseWorld) -> Result<()> {
    cx.live_world.replace(None, |number| number == session);
    Ok(())
}

#[handler]
async fn restart_world(cx: &Context, RestartWorld { session, records }: RestartWorld) -> Result<String> {
    let store = cx.store.clone();
    let restart = move |Session { world, recorder, .. }: &mut Session, _: &Progress| {
        world.restart();
        if records {
            *recorder = Some(Recorder { actions: Vec::new(), footage: Some(Footage::start(world, &store)?) });
        }
        data_url(world.picture())
    };
    cx.live_world.with(session, restart).await
}

#[handler]
async fn step_world(cx: &Context, StepWorld { session, action, is_recorded }: StepWorld) -> Result<String> {
    let step = move |Session { world, recorder, .. }: &mut Session, stop: &Progress| {
        let most = world.spec.rate.frames(MAX_TRACK_SECONDS) as usize;
        if let Some(Recorder { actions, footage }) =
            recorder.as_mut().filter(|it| is_recorded && it.actions.len() < most)
        {
            // A fault does not end the drive. If it lasts, keeping the recording meets it again and reports it.
            footage.take_if(|footage| footage.add(world).is_err());
            actions.push(action.clone());
        }
        world.step(&action, stop).and_then(|()| data_url(world.picture()))
    };
    cx.live_world.with(session, step).await
}

#[handler]
async fn keep_world_drive(cx: &Context, KeepWorldDrive { session }: KeepWorldDrive) -> Result<TakeId> {
    let (snapshot, store) = (cx.snapshot().await?, cx.store.clone());
    let finish = move |Session { world, generator, shot, recipe, recorder }: &mut Session, stop: &Progress| {
        snapshot.shot(shot.as_str())?;
        let empty = || Error::bad_input("Nothing has been recorded. Press Space to start.");
        // The actions stay in the session, so that a person can try again after any failure below.
        let Recorder { actions, footage } = recorder.as_mut().filter(|it| !it.actions.is_empty()).ok_or_else(empty)?;
        let Footage { writer, mut staging } =
            footage.take().map_or_else(|| Footage::replay(world, actions, &store, stop), Ok)?;
        let recording = Recording { actions: actions.clone(), ..Recording::default() };
        let track = recording.track(world.spec.rate, recipe.size.aspect())?;
        let (mut recipe, media) = (recipe.clone(), keep_track(&mut staging, &track)?);
        (recipe.inputs.drive, recipe.frames) = (Some(media.clone()), recipe.rate.frames(track.seconds()).max(1));
        recipe.order_from(&generator.preset, generator.rig.setup.size)?;
        let made = Made::of(writer.finish()?, &recipe, &mut staging)?;
        Ok((shot.clone(), recipe, media, made, staging))
    };
    let (shot, mut recipe, track, made, staging) = cx.live_world.with(session, finish).await?;
    let _held = staging.store().await?;

    let mut db = cx.edit().await?;
    let before = [db.snapshot.shot(shot.as_str())?.clone()];
    let after = [driven(&before[0], track, recipe.rate.seconds(recipe.frames), recipe.rate)?];
    let (changes, did) = (shot_changes(&before, &after), format!("Drove the camera of shot {shot}"));
    recipe.lock = store::draft::next_lock_number(&mut db).await?;
    // The take is fresh, and can be replayed, once its drive is locked. A person's other edits are theirs to lock.
    if db.snapshot.lock.is_none() || db.snapshot.unlocked().is_empty() {
        recipe.lock = lock_with(cx, db, changes, Some(&did)).await?.lock;
    } else {
        db.commit_edit(did, changes).await?;
    }
    let mut db = cx.store.db.write().await?;
    let take = store::takes::insert(&cx.machine, &mut db, made.take_of(&shot, &recipe)).await?;
    let entry = NewEntry::event(format!("Recorded {take} for shot {shot} in {}", recipe.generator), vec![shot]);
    cx.store.commit(db, &Actor::Person, entry).await.map(|_| take)
}
