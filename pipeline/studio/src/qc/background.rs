//! Measures new takes while nobody is waiting for the machine.

use std::{
    collections::HashMap,
    sync::{Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use shotlock_media::Progress;
use shotlock_model::{Error, ErrorCode, Result, id::TakeId};
use tokio::{sync::oneshot, time::sleep};

use super::{
    Effort,
    examiner::{Examiner, Film},
};
use crate::{Studio, store};

const IDLE_POLL: Duration = Duration::from_millis(400);
const BUSY_POLL: Duration = Duration::from_millis(50);
/// Work waits so long after playback was last reported.
const HOLD: Duration = Duration::from_millis(1500);

#[derive(Default)]
pub struct Background(Mutex<State>);

#[derive(Default)]
struct State {
    /// Those on screen, which go first.
    wanted: Vec<TakeId>,
    /// The project's revision at each take's last turn, so that what fails is not tried over and over.
    tried: HashMap<TakeId, i64>,
    played: Option<Instant>,
}

impl Background {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn want(&self, takes: Vec<TakeId>) {
        self.state().wanted = takes;
    }

    pub(super) fn has_tried(&self, take: TakeId, revision: i64) -> bool {
        self.state().tried.get(&take) == Some(&revision)
    }

    fn is_held(&self) -> bool {
        self.state().played.is_some_and(|played| played.elapsed() < HOLD)
    }
}

impl Studio {
    /// Says that something is playing now. Measuring in the background stops, and waits a moment after the last call.
    pub fn give_way(&self) {
        self.background.state().played = Some(Instant::now());
    }

    /// Until `stop` is cancelled. A take that fails is left to QC, which says why.
    pub(crate) async fn measure_new_takes(&self, stop: &Progress) {
        let newest = async || store::takes::newest_id(&mut *self.db.read().await?).await;
        let (mut measured, mut examiner) = (newest().await.unwrap_or_default(), None);
        while !stop.is_cancelled() {
            let wanted = self.background.state().wanted.first().copied();
            let next = match wanted {
                _ if self.background.is_held() => None,
                None => self.next_new(measured).await.unwrap_or_default(),
                wanted => wanted,
            };
            let Some(take) = next else {
                examiner = None;
                sleep(IDLE_POLL).await;
                continue;
            };
            let revision = self.revision().await.unwrap_or_default();
            if self
                .measure_quietly(take, &mut examiner, stop)
                .await
                .is_err_and(|error| error.code == ErrorCode::Cancelled)
            {
                continue;
            }
            self.background.state().tried.insert(take, revision);
            self.background.state().wanted.retain(|&other| other != take);
            measured = if wanted.is_none() { Some(take) } else { measured };
        }
    }

    /// None while a job runs on this machine.
    async fn next_new(&self, after: Option<TakeId>) -> Result<Option<TakeId>> {
        let db = &mut *self.db.read().await?;
        let is_generating =
            store::leases::leases(db).await?.iter().any(|lease| lease.host.is_empty() && !lease.line.slurm);
        if is_generating { Ok(None) } else { store::takes::next_id(db, after).await }
    }

    /// `kept` holds the loaded model from one take to the next.
    async fn measure_quietly(&self, take: TakeId, kept: &mut Option<Examiner>, stop: &Progress) -> Result<()> {
        let (film, take, shot) = {
            let db = &mut *self.db.read().await?;
            let take = store::takes::take(db, take).await?;
            let shot = store::draft::shot(db, take.shot.as_str()).await?;
            (Film::read(db, None).await?, take, shot)
        };
        let mut examiner = match kept.take() {
            Some(examiner) => Examiner { film, ..examiner },
            None => Examiner::new(self, film, Effort::Quick),
        };
        let (progress, (sender, mut done)) = (Progress::default(), oneshot::channel());
        let of_work = progress.clone();
        // A thread of its own, since a thread cannot raise its priority again. FFmpeg inherits it.
        std::thread::spawn(move || {
            #[cfg(target_os = "linux")]
            let _ = rustix::process::nice(19);
            let examined = examiner.examine(shot, take, &of_work).and_then(|examined| examined.measures).map(drop);
            let _ = sender.send((examiner, examined));
        });
        loop {
            if let Ok(ended) = tokio::time::timeout(BUSY_POLL, &mut done).await {
                let (examiner, examined) = ended.map_err(|_| Error::failed("Measuring stopped unexpectedly."))?;
                *kept = Some(examiner);
                return examined;
            }
            if stop.is_cancelled() || self.background.is_held() {
                progress.cancel();
            }
        }
    }
}
