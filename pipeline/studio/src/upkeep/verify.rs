//! The project's integrity.

use std::collections::BTreeMap;

use shotlock_api::Verify;
use shotlock_macros::handler;
use shotlock_model::{ErrorCode, Result, id::MediaId, machine::Damage, words};
use shotlock_support::hash_file;

use crate::{
    Context, Store, blocking,
    store::{self, DATABASE_FILE, records::RECORDS_FILE},
};

#[handler]
async fn verify(cx: &Context, _: Verify) -> Result<Vec<Damage>> {
    let progress = &cx.progress;
    let (mut damage, users) = {
        let db = &mut *cx.store.db.read().await?;
        let problems = store::integrity_problems(db).await?.into_iter();
        let damage: Vec<_> = problems.map(|message| Damage { path: DATABASE_FILE.into(), message }).collect();
        let mut users = BTreeMap::<MediaId, Vec<String>>::new();
        for (media, user) in store::draft::draft(db).await?.files() {
            users.entry(media.clone()).or_default().push(user);
        }
        for take in store::takes::every(db).await? {
            users.entry(take.media).or_default().push(format!("take {} of shot {}", take.id, take.shot));
        }
        for item in store::bin::items(db).await? {
            users.entry(item.media).or_default().push(format!("{} in the bin", item.name));
        }
        for edit in store::draft::cuts(db).await? {
            for (_, asset) in edit.assets() {
                users.entry(asset.media.clone()).or_default().push(format!("{} in the cut {}", asset.name, edit.name));
            }
        }
        for slide in store::draft::explainer(db).await?.unwrap_or_default().slides {
            for file in slide.files {
                users.entry(file.media).or_default().push(format!("{} on the slide {}", file.name, slide.shot));
            }
        }
        let locked = store::draft::lock(db).await?.map(|lock| lock.frozen).unwrap_or_default();
        for (media, user) in locked.files() {
            users.entry(media.clone()).or_insert_with(|| vec![format!("{user}, in the lock")]);
        }
        for (take, media) in store::takes::originals(db).await? {
            users.entry(media).or_default().push(format!("the original of take {take}"));
        }
        (damage, users)
    };
    damage.extend(verify_records(&cx.store).await?);
    let (studio, progress) = (cx.clone(), progress.clone());
    blocking(move || {
        for ((media, used_by), done) in users.iter().zip(0..) {
            progress.step(done, users.len() as u32)?;
            let fault = match hash_file(&studio.store.media_path(media)) {
                Ok(hash) if hash == media.hash() => continue,
                Ok(_) => "was altered",
                Err(error) if error.code == ErrorCode::NotFound => "is missing",
                Err(_) => "cannot be read",
            };
            let message =
                format!("The file of {} {fault}. Put it back from a copy, or add it again.", words::list(used_by));
            damage.push(Damage { path: format!("media/{media}"), message });
        }
        Ok(damage)
    })
    .await
}

/// Damaged records are written again at once, while the database still has what they lack.
async fn verify_records(store: &Store) -> Result<Option<Damage>> {
    // A read-only project of an earlier format has no records, and cannot be given any.
    if store.db.check_writable().is_err() {
        return Ok(None);
    }
    let problem = store::records::problem(&mut *store.db.read().await?, store.root()).await?;
    let Some(problem) = problem else { return Ok(None) };
    let message = match store.db.mend_records().await {
        Ok(()) => format!("{problem} It has been written again from the database."),
        Err(error) => format!("{problem} It could not be written again. {error}"),
    };
    Ok(Some(Damage { path: RECORDS_FILE.into(), message }))
}
