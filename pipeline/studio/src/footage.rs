//! Footage from elsewhere becomes takes.

use std::{
    fs,
    path::{Path, PathBuf},
};

use shotlock_api::{AddTakes, GetTake};
use shotlock_macros::handler;
use shotlock_media::{
    Clip,
    sequence::{self, Sequence},
};
use shotlock_model::{
    Error, Result,
    error::AtPath,
    id::{MediaId, ShotId, TakeId},
    media::MediaInfo,
    take::{Added, Embedded, Grouping, IMPORTED},
    time::Rate,
    words::{self, count},
};
use shotlock_support::Progress;

use crate::{
    Context, Store, file_name,
    previews::prepare_stand_in,
    staging::{MOST_CLIP_BYTES, Staging, check_file, naming},
    store::{self, Editing, history::NewEntry, takes::NewTake},
    story::state_of,
};

/// This many numbered pictures, named one by one, count as a sequence. Fewer are more likely alternatives.
pub(crate) const FEWEST_LOOSE_FRAMES: usize = 8;
/// The fewest pictures that count as a sequence where they have a folder or a pattern to themselves.
pub(crate) const FEWEST_FRAMES: usize = 2;
const SLOW_COPY_BYTES: u64 = 200_000_000;
/// Files that programs leave beside media, or have not finished.
const NOT_MEDIA: &[&str] =
    &["json", "txt", "md", "xmp", "xml", "ini", "db", "log", "part", "partial", "crdownload", "download", "tmp"];

/// What becomes one take.
#[derive(Debug, Clone)]
pub(crate) enum Footage {
    File(PathBuf),
    Sequence(Sequence),
}

#[derive(Clone)]
pub(crate) struct Staged {
    pub source: String,
    pub media: MediaId,
    pub original: Option<MediaId>,
    pub info: MediaInfo,
    pub embedded: Option<Embedded>,
}

impl Staged {
    pub fn of(source: String, media: MediaId, info: MediaInfo) -> Self {
        Self { source, media, original: None, info, embedded: None }
    }

    fn remark(&self) -> Option<String> {
        let tracks = self.info.sound.as_ref().filter(|sound| sound.tracks.len() > 1)?.describe_tracks();
        Some(format!(
            "{} has the sound tracks {tracks}. To choose others, set tracks on its item in the cut, such as tracks=2.",
            self.source
        ))
    }
}

#[handler]
async fn add_takes(cx: &Context, AddTakes { shot, variant, files: paths, grouping }: AddTakes) -> Result<Added> {
    let progress = &cx.progress;
    let variant = variant.as_deref();
    let shot = cx.snapshot().await?.shot(&shot)?.id.clone();
    state_of(&*cx.snapshot().await?, &shot, variant)?;
    let footage = gather(&paths, grouping)?;
    let mut warnings: Vec<_> = footage.iter().filter_map(Footage::remark).collect();
    let staged = store_footage(&cx.store, footage, progress).await?;
    warnings.extend(staged.iter().filter_map(Staged::remark));
    let mut takes = Vec::new();
    for id in commit_footage(&cx.store, cx.edit().await?, &shot, variant, &staged).await? {
        takes.push(cx.run(GetTake { take: id }).await?);
    }
    let guessed = takes.first().filter(|take| variant.is_none() && !take.variant.is_empty());
    warnings
        .extend(guessed.map(|take| format!("Shot {shot} has variants, and this went to its first, {}.", take.variant)));
    Ok(Added { takes, warnings })
}

pub(crate) async fn store_footage(store: &Store, footage: Vec<Footage>, progress: &Progress) -> Result<Vec<Staged>> {
    let (rate, progress) = (store.snapshot().await?.project.rate, progress.clone());
    let stage_all = move |staging: &mut Staging| {
        let total = footage.len() as u32;
        footage.iter().zip(0..).map(|(one, done)| one.stage(staging, rate, &progress.part(done, 1, total))).collect()
    };
    let (staged, staging) = store.stage(stage_all).await?;
    staging.store().await?;
    Ok(staged)
}

pub(crate) async fn commit_footage(
    store: &Store,
    mut db: Editing,
    shot: &ShotId,
    variant: Option<&str>,
    staged: &[Staged],
) -> Result<Vec<TakeId>> {
    let (state, mut ids) = (state_of(&db.snapshot, shot, variant)?, Vec::new());
    for Staged { source, media, original, info, embedded } in staged {
        let (original, source) = (original.as_ref(), Some(source.as_str()));
        let take = NewTake {
            original,
            source,
            embedded: embedded.as_ref(),
            state: Some(&state),
            ..NewTake::of(shot, media, info, IMPORTED)
        };
        ids.push(store::takes::insert(&store.machine, &mut db, take).await?);
    }
    let summary =
        format!("Added {} to shot {shot} as {}", words::list(staged.iter().map(|one| &one.source)), words::list(&ids));
    db.commit_entry(NewEntry::event(summary, vec![shot.clone()])).await?;
    for Staged { media, info, .. } in staged {
        prepare_stand_in(store, media, info, 0).await;
    }
    Ok(ids)
}

impl Footage {
    pub fn group(files: &[PathBuf], fewest_frames: usize) -> Vec<Self> {
        let (sequences, loose) = sequence::group(files, fewest_frames);
        loose.into_iter().map(Self::File).chain(sequences.into_iter().map(Self::Sequence)).collect()
    }

    pub fn files(&self) -> Vec<&Path> {
        match self {
            Self::File(path) => vec![path],
            Self::Sequence(sequence) => sequence.files().collect(),
        }
    }

    fn remark(&self) -> Option<String> {
        let Self::Sequence(sequence) = self else { return None };
        let gaps = match sequence.missing() {
            0 => String::new(),
            missing => format!(" It skips {}; the frame before each gap is held.", count(missing as usize, "number")),
        };
        let held = match sequence.hold() {
            1 => String::new(),
            step => format!(" Its numbers go up in steps of {step}, so each is shown for {step} frames."),
        };
        Some(format!(
            "{} was read as one sequence of {}, at the project's rate.{held}{gaps}",
            sequence.name,
            count(sequence.files().count(), "frame")
        ))
    }

    pub fn stage(&self, staging: &mut Staging, rate: Rate, progress: &Progress) -> Result<Staged> {
        progress.step(0, 1)?;
        let ffmpeg = staging.machine.ffmpeg()?;
        let (source, clip, original, embedded) = match self {
            Self::Sequence(sequence) => (
                sequence.name.clone(),
                sequence.to_clip(&ffmpeg, rate, staging.scratch().path(), progress)?,
                None,
                sequence.files().next().and_then(|first| shotlock_generate::embedded::read(&ffmpeg, first)),
            ),
            Self::File(path) if let Some(page) = staging.first_page(path)? => {
                (file_name(path), Clip::open_still(&page)?, None, None)
            }
            Self::File(path) => {
                // A large file that is going to be refused is not copied first.
                if check_file(path, MOST_CLIP_BYTES)? > SLOW_COPY_BYTES {
                    Clip::open(&ffmpeg, path, staging.scratch().path()).map_err(|error| naming(error, path))?;
                }
                let copy = staging.copy(path, MOST_CLIP_BYTES)?;
                let clip = Clip::open(&ffmpeg, &copy, staging.scratch().path()).map_err(|error| naming(error, path))?;
                let original = (clip.path != copy).then(|| staging.keep(&copy)).transpose()?;
                (file_name(path), clip, original, shotlock_generate::embedded::read(&ffmpeg, &copy))
            }
        };
        Ok(Staged { source, media: staging.keep(&clip.path)?, original, info: clip.info, embedded })
    }
}

fn gather(paths: &[PathBuf], grouping: Grouping) -> Result<Vec<Footage>> {
    let fewest = |guess| match grouping {
        Grouping::Guess => guess,
        Grouping::Sequence => FEWEST_FRAMES,
        Grouping::Stills => usize::MAX,
    };
    let (mut loose, mut grouped) = (Vec::new(), Vec::new());
    for path in paths {
        let files = match Pattern::in_name(path) {
            _ if path.is_dir() => media_in(path)?,
            Some(pattern) if !path.exists() => pattern.files(path.with_file_name("."))?,
            _ => {
                loose.push(path.clone());
                continue;
            }
        };
        if files.is_empty() {
            return Err(Error::not_found("there are no clips or stills there.").about(path.display()));
        }
        grouped.extend(Footage::group(&files, fewest(FEWEST_FRAMES)));
    }
    if paths.is_empty() {
        return Err(Error::bad_input("Name at least one clip or still."));
    }
    Ok([Footage::group(&loose, fewest(FEWEST_LOOSE_FRAMES)), grouped].concat())
}

pub(crate) fn may_be_media(path: &Path) -> bool {
    let name = file_name(path).to_lowercase();
    !name.starts_with(['.', '~']) && !name.rsplit_once('.').is_some_and(|(_, extension)| NOT_MEDIA.contains(&extension))
}

fn media_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files: Vec<_> = fs::read_dir(folder).at(folder)?.flatten().map(|entry| entry.path()).collect();
    files.retain(|path| path.is_file() && may_be_media(path));
    files.sort();
    Ok(files)
}

/// A name with `%04d`, `####`, `@@@@` or `$F4` where the frame's number goes.
struct Pattern {
    head: String,
    tail: String,
}

impl Pattern {
    fn in_name<'a>(path: &'a Path) -> Option<Self> {
        let name = path.file_name()?.to_str()?;
        let after_width = |rest: &'a str| rest.trim_start_matches(|c: char| c.is_ascii_digit());
        let padded = |mark| name.rsplit_once(mark).map(|(head, tail)| (head.trim_end_matches(mark), tail));
        let (head, tail) = padded('#')
            .or_else(|| {
                name.rsplit_once('%').and_then(|(head, rest)| Some((head, after_width(rest).strip_prefix('d')?)))
            })
            .or_else(|| name.rsplit_once("$F").map(|(head, rest)| (head, after_width(rest))))
            .or_else(|| padded('@').filter(|(_, tail)| !tail.starts_with(char::is_alphanumeric)))?;
        Some(Self { head: head.into(), tail: tail.into() })
    }

    fn files(&self, folder: PathBuf) -> Result<Vec<PathBuf>> {
        let fits = |name: String| {
            name.strip_prefix(&self.head)
                .and_then(|rest| rest.strip_suffix(&self.tail))
                .is_some_and(|number| number.parse::<i64>().is_ok())
        };
        Ok(media_in(&folder)?.into_iter().filter(|path| fits(file_name(path))).collect())
    }
}
