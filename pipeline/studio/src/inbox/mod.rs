//! The watched inbox. Files are copied and left where they are; the project remembers which it has had.

mod scan;

use std::{
    collections::HashMap,
    fs,
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use notify::{Event, RecursiveMode, Watcher};
use scan::{Arrival, scan};
use shotlock_media::Progress;
use shotlock_model::{ErrorCode, Result, error::AtPath, id::ShotId, words};
use tokio::time::sleep;

use crate::{
    Studio, blocking,
    store::{self, Database, history::NewEntry},
};

const TICK: Duration = Duration::from_millis(250);
/// Network drives send no events, so the inbox is looked at this often whatever happens.
const RESCAN: Duration = Duration::from_secs(5);
/// What stands in place of the hash of a file that did not become a take.
const REFUSED: &str = "refused";
const UNCLAIMED: &str = "unclaimed";

/// Each waiting file's stamp, and when it was first seen with it.
type Sightings = HashMap<String, (String, Instant)>;

impl Studio {
    pub fn inbox_folder(&self) -> PathBuf {
        self.root.join(crate::project::INBOX)
    }

    /// Makes takes of what lies in the inbox now, and says what it did. A file that is still growing is left.
    pub async fn sweep_inbox(&self, stop: &Progress) -> Result<Vec<String>> {
        const LOOKS: usize = 8;
        let (mut sightings, mut notices) = (Sightings::new(), Vec::new());
        for _ in 0..LOOKS {
            notices.extend(self.look_in_inbox(&mut sightings, stop).await?);
            if sightings.is_empty() {
                break;
            }
            sleep(TICK).await;
        }
        notices.extend(sightings.keys().map(|path| format!("Left inbox/{path} for later: it is still being written.")));
        Ok(notices)
    }

    pub(crate) async fn watch_inbox(&self, stop: &Progress) -> Result<()> {
        let folder = self.inbox_folder();
        fs::create_dir_all(&folder).at(&folder)?;
        let stirred = Arc::new(AtomicBool::new(true));
        let signal = stirred.clone();
        // Reading the inbox raises events too, and must not wake it again.
        let on_event = move |event: notify::Result<Event>| {
            _ = signal.fetch_or(!event.is_ok_and(|event| event.kind.is_access()), Relaxed)
        };
        let _watcher = notify::recommended_watcher(on_event)
            .and_then(|mut watcher| watcher.watch(&folder, RecursiveMode::Recursive).map(|()| watcher));

        let (mut sightings, mut looked) = (Sightings::new(), Instant::now());
        while !stop.is_cancelled() {
            if stirred.swap(false, Relaxed) || !sightings.is_empty() || looked.elapsed() > RESCAN {
                // What failed for want of space or of FFmpeg is still there at the next look.
                if self.look_in_inbox(&mut sightings, stop).await.is_err() {
                    sightings.clear();
                }
                looked = Instant::now();
            }
            sleep(TICK).await;
        }
        Ok(())
    }

    async fn look_in_inbox(&self, sightings: &mut Sightings, stop: &Progress) -> Result<Vec<String>> {
        let folder = self.inbox_folder();
        let arrivals = blocking(move || Ok(scan(&folder))).await?;
        let (known, shots) = {
            let mut db = self.db.read().await?;
            (store::inbox::stamps(&mut db).await?, store::draft::shot_ids(&mut db, false).await?)
        };
        let (mut earlier, mut notices) = (std::mem::take(sightings), Vec::new());
        for mut arrival in arrivals {
            let shot = arrival.shot(&shots);
            if shot.is_none() {
                // It is told of once, and looked at again when there is such a shot.
                arrival.stamp = UNCLAIMED.into();
            }
            if known.contains(&(arrival.path.clone(), arrival.stamp.clone())) {
                continue;
            }
            let since = earlier
                .remove(&arrival.path)
                .filter(|(stamp, _)| *stamp == arrival.stamp)
                .map_or_else(Instant::now, |(_, since)| since);
            if since.elapsed() < arrival.settle || arrival.is_open_for_writing() {
                sightings.insert(arrival.path, (arrival.stamp, since));
                continue;
            }
            notices.extend(match shot {
                Some(shot) => self.take_in(&arrival, shot, stop).await?,
                None => {
                    let cause = "it names no shot. Put it in a folder named after the shot, or start its name with the id and _.";
                    self.refuse(&arrival, UNCLAIMED, cause).await?
                }
            });
        }
        Ok(notices)
    }

    async fn take_in(&self, arrival: &Arrival, shot: &ShotId, stop: &Progress) -> Result<Option<String>> {
        let staged = match self.store_footage(vec![arrival.footage.clone()], stop).await {
            Ok(staged) => staged,
            Err(error) if [ErrorCode::BadMedia, ErrorCode::ReadOnly].contains(&error.code) => {
                let cause = error
                    .message
                    .rsplit_once(&format!("{}: ", arrival.path))
                    .map_or(&*error.message, |(_, cause)| cause);
                return self.refuse(arrival, REFUSED, cause).await;
            }
            Err(error) => return Err(error),
        };
        let mut db = self.db.write().await?;
        let hash = staged.first().map_or("", |staged| staged.media.hash());
        // Noted in the take's own transaction, so that two watchers make one take between them.
        if store::inbox::note(&mut db, &arrival.path, hash, &arrival.stamp).await? {
            let takes = self.commit_footage(db, shot, None, &staged).await?;
            Ok(Some(format!("Added inbox/{} to shot {shot} as {}.", arrival.path, words::list(takes))))
        } else {
            Database::commit_quietly(db).await.map(|()| None)
        }
    }

    async fn refuse(&self, arrival: &Arrival, mark: &str, cause: &str) -> Result<Option<String>> {
        let mut db = self.db.write().await?;
        store::inbox::note(&mut db, &arrival.path, mark, &arrival.stamp).await?;
        self.commit(db, NewEntry::event(format!("Left inbox/{} alone: {cause}", arrival.path), Vec::new()))
            .await
            .map(|entry| Some(entry.summary))
    }
}
