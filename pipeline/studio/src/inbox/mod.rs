//! The watched inbox. Files are copied and left where they are; the project remembers which it has had.

mod scan;
mod writers;

use std::{
    collections::HashMap,
    fs,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use notify::{Event, RecursiveMode, Watcher};
use scan::{Arrival, scan};
use shotlock_api::Actor;
use shotlock_model::{ErrorCode, Result, error::AtPath, id::ShotId, words};
use shotlock_support::Progress;
use tokio::time::sleep;

use crate::bin;
use crate::{
    Store, blocking,
    footage::{commit_footage, store_footage},
    store::{self, history::NewEntry},
};

const TICK: Duration = Duration::from_millis(250);
/// Network drives send no events, so the inbox is looked at this often whatever happens.
const RESCAN: Duration = Duration::from_secs(5);
/// What stands in place of the hash of a file that did not become a take.
const REFUSED: &str = "refused";

/// Each waiting file's stamp, and when the file was first seen with that stamp.
type FirstSeen = HashMap<String, (String, Instant)>;

/// Makes takes of what lies in the inbox now, and says what it did. A file that is still growing is left.
pub async fn sweep_inbox(store: &Store, stop: &Progress) -> Result<Vec<String>> {
    const LOOKS: usize = 8;
    let (mut first_seen, mut notices) = (FirstSeen::new(), Vec::new());
    for _ in 0..LOOKS {
        notices.extend(look_in_inbox(store, &mut first_seen, stop).await?);
        if first_seen.is_empty() {
            break;
        }
        sleep(TICK).await;
    }
    notices.extend(first_seen.keys().map(|path| format!("Left inbox/{path} for later: it is still being written.")));
    Ok(notices)
}

pub(crate) async fn watch_inbox(store: &Store, stop: &Progress) -> Result<()> {
    let folder = store.inbox_folder();
    fs::create_dir_all(&folder).at(&folder)?;
    let stirred = Arc::new(AtomicBool::new(true));
    let signal = stirred.clone();
    // Reading the inbox raises events too, and those events must not wake the watcher again.
    let on_event = move |event: notify::Result<Event>| {
        _ = signal.fetch_or(!event.is_ok_and(|event| event.kind.is_access()), Relaxed)
    };
    let _watcher = notify::recommended_watcher(on_event)
        .and_then(|mut watcher| watcher.watch(&folder, RecursiveMode::Recursive).map(|()| watcher));

    let (mut first_seen, mut looked) = (FirstSeen::new(), Instant::now());
    while !stop.is_cancelled() {
        if stirred.swap(false, Relaxed) || !first_seen.is_empty() || looked.elapsed() > RESCAN {
            // What failed for want of space or of FFmpeg is still there at the next look.
            if look_in_inbox(store, &mut first_seen, stop).await.is_err() {
                first_seen.clear();
            }
            looked = Instant::now();
        }
        sleep(TICK).await;
    }
    Ok(())
}

async fn look_in_inbox(store: &Store, first_seen: &mut FirstSeen, stop: &Progress) -> Result<Vec<String>> {
    let folder = store.inbox_folder();
    let arrivals = blocking(move || Ok(scan(&folder))).await?;
    let (known, shots) = {
        let (mut db, snapshot) = store.read().await?;
        (store::inbox::stamps(&mut db).await?, Vec::from_iter(snapshot.shot_ids().cloned()))
    };
    let (mut earlier, mut notices) = (std::mem::take(first_seen), Vec::new());
    for arrival in arrivals {
        if known.contains(&(arrival.path.clone(), arrival.stamp.clone())) {
            continue;
        }
        let since = earlier
            .remove(&arrival.path)
            .filter(|(stamp, _)| *stamp == arrival.stamp)
            .map_or_else(Instant::now, |(_, since)| since);
        if since.elapsed() < arrival.settle || arrival.is_open_for_writing() {
            first_seen.insert(arrival.path, (arrival.stamp, since));
            continue;
        }
        notices.extend(take_in(store, &arrival, arrival.shot(&shots), stop).await?);
    }
    Ok(notices)
}

/// A file that names no shot goes to the bin.
async fn take_in(store: &Store, arrival: &Arrival, shot: Option<&ShotId>, stop: &Progress) -> Result<Option<String>> {
    let staged = match store_footage(store, vec![arrival.footage.clone()], stop).await {
        Ok(staged) => staged,
        Err(error) if [ErrorCode::BadMedia, ErrorCode::ReadOnly].contains(&error.code) => {
            return refuse(store, arrival, error.reason()).await;
        }
        Err(error) => return Err(error),
    };
    let mut db = store.edit(&Actor::Person).await?;
    if let (None, Err(full)) = (shot, bin::check_room(&db.snapshot, staged.len())) {
        drop(db);
        return refuse(store, arrival, &full.message).await;
    }
    let hash = staged.first().map_or("", |staged| staged.media.hash());
    // Noted in the take's own transaction, so that two watchers make one take between them.
    if !store::inbox::note(&mut db, &arrival.path, hash, &arrival.stamp).await? {
        return db.commit_quietly().await.map(|()| None);
    }
    if let Some(shot) = shot {
        let takes = commit_footage(store, db, shot, None, &staged).await?;
        return Ok(Some(format!("Added inbox/{} to shot {shot} as {}.", arrival.path, words::list(takes))));
    }
    let (items, _) = bin::new_items(&mut db, staged).await?;
    if items.is_empty() {
        return db.commit_quietly().await.map(|()| None);
    }
    let event = NewEntry::event(format!("Put inbox/{} in the bin, since it names no shot.", arrival.path), Vec::new());
    Ok(Some(db.commit_entry(NewEntry { changes: items.iter().map(bin::arrival).collect(), ..event }).await?.summary))
}

async fn refuse(store: &Store, arrival: &Arrival, cause: &str) -> Result<Option<String>> {
    let mut db = store.db.write().await?;
    store::inbox::note(&mut db, &arrival.path, REFUSED, &arrival.stamp).await?;
    store
        .commit(db, &Actor::Person, NewEntry::event(format!("Left inbox/{} alone: {cause}", arrival.path), Vec::new()))
        .await
        .map(|entry| Some(entry.summary))
}
