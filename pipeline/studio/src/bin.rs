//! The bin: footage that has no shot yet.

use std::path::PathBuf;

use shotlock_api::{AddToBin, Change, Commit, ListBin, MatchBin, PlaceBinItems, RemoveFromBin};
use shotlock_macros::handler;
use shotlock_model::{
    Error, ErrorCode, Result,
    bin::{BinItem, BinMatches, Binned},
    id::{BinId, TakeId},
    take::{IMPORTED, Verdict},
    words::{self, count},
};
use shotlock_snapshot::Snapshot;

use crate::{
    Context, blocking,
    footage::{Footage, Staged, may_be_media, store_footage},
    qc::propose_shots,
    store::{self, Editing, takes::NewTake},
    story::state_of,
};

const MOST_ITEMS: usize = 2000;
/// Folders are looked into this deep.
const DEEPEST: usize = 4;

/// Each file is an item of its own, even where it is numbered, since web sites number their downloads.
fn files_in(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        let entries = walkdir::WalkDir::new(path).max_depth(DEEPEST).sort_by_file_name().into_iter();
        let entries = entries.filter_entry(|entry| entry.depth() == 0 || may_be_media(entry.path())).flatten();
        files.extend(entries.filter(|it| it.path().is_file()).map(|it| it.into_path()).take(MOST_ITEMS + 1));
    }
    if files.is_empty() {
        return Err(Error::not_found("There are no clips or stills there."));
    }
    Ok(files)
}

pub(crate) fn check_room(snapshot: &Snapshot, more: usize) -> Result<()> {
    if snapshot.bin.len() + more > MOST_ITEMS {
        return Err(Error::bad_input(format!("The bin holds at most {MOST_ITEMS} files. Add fewer at a time.")));
    }
    Ok(())
}

#[handler]
async fn add_to_bin(cx: &Context, AddToBin { files }: AddToBin) -> Result<Binned> {
    let files = files_in(&files)?;
    check_room(&*cx.snapshot().await?, files.len())?;
    let (mut staged, mut refusals) = (Vec::new(), Vec::new());
    for (file, done) in files.iter().zip(0..) {
        match store_footage(
            &cx.store,
            vec![Footage::File(file.clone())],
            &cx.progress.part(done, 1, files.len() as u32),
        )
        .await
        {
            Ok(one) => staged.extend(one),
            Err(error) if [ErrorCode::BadMedia, ErrorCode::NotFound].contains(&error.code) => refusals.push(error),
            Err(error) => return Err(error),
        }
    }
    if staged.is_empty() {
        return Err(refusals.remove(0));
    }
    let mut warnings: Vec<_> = refusals.iter().map(|error| format!("Left out {error}")).collect();
    let mut db = cx.edit().await?;
    let (items, repeats) = new_items(&mut db, staged).await?;
    if !repeats.is_empty() {
        warnings.push(format!("Left out what the project has already: {}.", words::list(repeats)));
    }
    db.commit_edit(format!("Put {} in the bin", naming(&items)), items.iter().map(arrival).collect()).await?;
    Ok(Binned { items, warnings })
}

/// Gives each file an id. Also gives the names of those that are in the bin or a take already, so that a folder can be
/// dropped again after more has been saved into it.
pub(crate) async fn new_items(db: &mut Editing, staged: Vec<Staged>) -> Result<(Vec<BinItem>, Vec<String>)> {
    check_room(&db.snapshot, staged.len())?;
    let (snapshot, mut items, mut repeats) = (db.snapshot.clone(), Vec::<BinItem>::new(), Vec::new());
    for Staged { source: name, media, original, info, embedded } in staged {
        let is_binned = snapshot.bin.values().chain(&items).any(|item| item.media.hash() == media.hash());
        let mut takes = snapshot.shot_ids().flat_map(|shot| snapshot.takes.of_shot(shot));
        let is_a_take = takes.any(|it| it.media.hash() == media.hash() && it.verdict != Some(Verdict::Rejected));
        if is_binned || is_a_take {
            repeats.push(name);
        } else {
            items.push(BinItem { id: store::bin::new_id(db).await?, name, media, original, info, embedded });
        }
    }
    Ok((items, repeats))
}

pub(crate) fn arrival(item: &BinItem) -> Change {
    Change::Bin { item: item.id, before: None, after: Some(item.clone().into()) }
}

fn naming(items: &[BinItem]) -> String {
    match items {
        [item] => item.name.clone(),
        _ => count(items.len(), "file"),
    }
}

fn find(snapshot: &Snapshot, id: BinId) -> Result<BinItem> {
    snapshot.bin.get(&id).cloned().ok_or_else(|| Error::not_found(format!("There is no {id} in the bin.")))
}

#[handler]
async fn list_bin(cx: &Context, _: ListBin) -> Result<Vec<BinItem>> {
    Ok(cx.snapshot().await?.bin.values().cloned().collect())
}

#[handler]
async fn match_bin(cx: &Context, MatchBin { accept }: MatchBin) -> Result<BinMatches> {
    let (store, snapshot, progress) = (cx.store.clone(), cx.snapshot().await?, cx.progress.clone());
    let mut matched = blocking(move || propose_shots(&store, &snapshot, &progress)).await?;
    if accept {
        let places = matched.matches.iter().filter_map(|it| Some((it.item, it.shot.as_ref()?.to_string()))).collect();
        let takes = cx.run(PlaceBinItems { places }).await?;
        for (accepted, take) in matched.matches.iter_mut().filter(|it| it.shot.is_some()).zip(takes) {
            accepted.take = Some(take);
        }
    }
    Ok(matched)
}

#[handler]
async fn place_bin_items(cx: &Context, PlaceBinItems { places }: PlaceBinItems) -> Result<Vec<TakeId>> {
    let mut db = cx.edit().await?;
    let (mut items, mut shots, mut takes) = (Vec::<BinItem>::new(), Vec::new(), Vec::new());
    for (id, label) in places {
        let (item, shot) = (find(&db.snapshot, id)?, db.snapshot.shot(&label)?.id.clone());
        if items.iter().any(|other| other.id == id) {
            return Err(Error::bad_input(format!("{id} can go to one shot.")));
        }
        let state = state_of(&db.snapshot, &shot, None)?;
        let take = NewTake {
            original: item.original.as_ref(),
            source: Some(&item.name),
            embedded: item.embedded.as_ref(),
            state: Some(&state),
            ..NewTake::of(&shot, &item.media, &item.info, IMPORTED)
        };
        takes.push(store::takes::insert(&cx.machine, &mut db, take).await?);
        items.push(item);
        shots.push(shot);
    }
    if !items.is_empty() {
        let summary = format!("Added {} from the bin to {}", naming(&items), crate::shots::naming(&shots));
        // No take is ever deleted, so an undo rejects it as its item goes back to the bin.
        let placed = |(shot, &take)| Change::Verdict { shot, take, before: Some(Verdict::Rejected), after: None };
        let departures = items.iter().map(|item| arrival(item).reversed());
        db.commit_edit(summary, departures.chain(shots.into_iter().zip(&takes).map(placed)).collect()).await?;
    }
    Ok(takes)
}

#[handler]
async fn remove_from_bin(cx: &Context, RemoveFromBin { mut items }: RemoveFromBin) -> Result<Commit> {
    items.sort();
    items.dedup();
    let db = cx.edit().await?;
    let items = items.into_iter().map(|id| find(&db.snapshot, id)).collect::<Result<Vec<_>>>()?;
    let changes = items.iter().map(|item| arrival(item).reversed()).collect();
    db.commit_edit(format!("Took {} out of the bin", naming(&items)), changes).await
}
