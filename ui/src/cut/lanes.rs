//! The titles, captions and sounds above and below the pictures.

use std::{cell::RefCell, collections::HashMap, fmt::Write, sync::Arc};

use leptos::{prelude::*, task::spawn_local};
use shotlock_api::*;

use super::editor::CutEditor;
use crate::{
    engine,
    kit::{Icon, Tone},
    state::rate,
};

const MOST_WAVE_POINTS: usize = 1500;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Lane {
    Markers,
    Covers,
    Titles,
    Captions,
    Voice,
    Music,
}

#[derive(Debug, Clone, PartialEq)]
struct Block {
    id: String,
    span: [u32; 2],
    row: usize,
    label: String,
    /// The sound's file, and the second in the file at which the sound starts.
    sound: Option<(MediaId, f64)>,
    /// Whether this is an overlay. A spoken line is not one, since it moves with its item.
    is_pinned: bool,
    diagnostic: Option<String>,
    /// The heights of a sound's keyed level along it, and where its hit lies, in fractions of the block.
    levels: Vec<[f64; 2]>,
    hit: Option<f64>,
}

impl Lane {
    /// The lane's name, and the hint that it shows while it is empty.
    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Markers => ("markers", ""),
            Self::Covers => ("covers", ""),
            Self::Titles => ("titles", "Titles"),
            Self::Captions => ("captions", "Captions"),
            Self::Voice => ("voice", "Voice: give an item a line, and the cut a narrator"),
            Self::Music => ("music", "Music and effects: drop a file here"),
        }
    }

    fn blocks(self, CutView { cut, edit, .. }: &CutView) -> Vec<Block> {
        let pinned: std::collections::HashSet<_> = edit.pinned.iter().map(|it| &it.id).collect();
        let block = |id: &String, span, label: &str, sound| {
            let diagnostic = cut
                .diagnostics
                .iter()
                .find(|(of, _)| of == id && pinned.contains(id))
                .map(|(_, diagnostic)| diagnostic.clone());
            Block {
                id: id.clone(),
                span,
                row: 0,
                label: label.into(),
                sound,
                is_pinned: pinned.contains(id),
                diagnostic,
                levels: Vec::new(),
                hit: None,
            }
        };
        let mut blocks: Vec<_> = match self {
            Self::Titles => {
                let label = |it: &Title| {
                    it.image.as_ref().filter(|_| it.text.is_empty()).map_or(&it.text, |image| &image.name).clone()
                };
                let titles = cut
                    .titles
                    .iter()
                    .filter(|it| pinned.contains(&it.id))
                    .map(|it| block(&it.id, [it.start, it.end()], &label(&it.what), None));
                let named = |it: &Annotation| format!("{} {}", it.kind, it.text);
                titles
                    .chain(cut.annotations.iter().map(|it| block(&it.id, [it.start, it.end()], &named(&it.what), None)))
                    .collect()
            }
            Self::Markers => cut.markers.iter().map(|it| block(&it.id, [it.start, it.end()], &it.what, None)).collect(),
            Self::Covers => {
                let label = |it: &Item| {
                    let words = [
                        it.shot.as_ref().map(ToString::to_string).unwrap_or_default(),
                        it.speed_label(),
                        if it.is_graded() { "graded".into() } else { String::new() },
                    ];
                    Vec::from_iter(words.into_iter().filter(|word| !word.is_empty())).join(" · ")
                };
                cut.covers.iter().map(|it| block(&it.id, [it.start, it.end()], &label(it), None)).collect()
            }
            Self::Captions => {
                cut.captions.iter().map(|it| block(&it.id, [it.start, it.end()], &it.what, None)).collect()
            }
            Self::Voice | Self::Music => {
                let own = cut.sound_clips.iter().filter(|it| (it.what.bus == Bus::Voice) == (self == Self::Voice));
                let hit = |it: &Placed<SoundClip>| {
                    let Attachment::Sound(sound) = &edit.pinned.iter().find(|own| own.id == it.id)?.what else {
                        return None;
                    };
                    Some((f64::from(sound.hit?) - it.what.skip_seconds * cut.rate.fps()) / f64::from(it.frames))
                        .filter(|at| (0.0..1.0).contains(at))
                };
                own.map(|it| Block {
                    levels: level_line(it, cut.rate),
                    hit: hit(it),
                    ..block(
                        &it.id,
                        [it.start, it.end()],
                        &it.what.file.name,
                        Some((it.what.file.media.clone(), it.what.skip_seconds)),
                    )
                })
                .collect()
            }
        };
        blocks.sort_by_key(|block| block.span[0]);
        let mut row_ends = Vec::new();
        for block in blocks.iter_mut().filter(|_| self != Self::Markers) {
            block.row = row_ends
                .iter()
                .position(|&end| end <= block.span[0] + u32::from(block.sound.is_some()))
                .unwrap_or(row_ends.len());
            row_ends.resize(row_ends.len().max(block.row + 1), 0);
            row_ends[block.row] = block.span[1];
        }
        blocks
    }
}

/// The line of a sound's keyed level, from 6 dB over at the top to 30 dB under at the foot.
fn level_line(sound: &Placed<SoundClip>, rate: shotlock_model::time::Rate) -> Vec<[f64; 2]> {
    let (keys, first, frames) = (&sound.what.levels, sound.what.skip_seconds * rate.fps(), f64::from(sound.frames));
    let inner = keys.0.iter().map(|&(at, _)| f64::from(at)).filter(|at| (first..first + frames).contains(at));
    let point = |at: f64| Some([(at - first) / frames, ((6.0 - keys.value_at(at)?) / 36.0).clamp(0.05, 0.95)]);
    [first].into_iter().chain(inner).chain([first + frames]).filter_map(point).collect()
}

#[component]
pub fn LaneView(editor: CutEditor, lane: Lane, frame_px: Memo<f64>, in_view: Memo<[u32; 2]>) -> impl IntoView {
    let (blocks, (name, hint)) = (Memo::new(move |_| lane.blocks(&editor.view.read())), lane.words());
    let seen = move || {
        let [first, last] = in_view.get();
        blocks
            .read()
            .iter()
            .filter(|block| block.span[0] <= last && block.span[1] >= first)
            .cloned()
            .collect::<Vec<_>>()
    };
    let block = move |Block { id, span: [start, end], row, label, sound, is_pinned, diagnostic, levels, hit }| {
        let (px, own) = (move |frames: u32| format!("{:.1}px", f64::from(frames) * frame_px.get()), id.clone());
        view! {
            <div
                class="cut-block"
                data-part=is_pinned.then_some(id)
                aria-current=move || (is_pinned && editor.is_selected(&own)).to_string()
                title=diagnostic.clone().unwrap_or(label.clone())
                style:left=move || px(start)
                style:width=move || px(end - start)
                style:top=format!("calc({row} * var(--row))")
            >
                {sound.map(|(media, from)| view! { <Waveform media from seconds=rate().seconds(end - start) /> })}
                {diagnostic.is_some().then(|| view! { <span data-tone="bad" data-mark="Trouble"><Icon icon=Tone::Bad.icon() /></span> })}
                {(lane != Lane::Voice).then(|| view! { <span class="clip">{label.clone()}</span> })}
                {(!levels.is_empty()).then(|| {
                    let points = levels.iter().map(|[x, y]| format!("{x:.4},{y:.3} ")).collect::<String>();
                    view! { <svg class="cut-levels" viewBox="0 0 1 1" preserveAspectRatio="none" aria-hidden="true"><polyline points=points /></svg> }
                })}
                {hit.map(|at| view! { <i class="cut-hit" title="The hit" style:left=format!("{:.2}%", 100.0 * at)></i> })}
                {(is_pinned && lane != Lane::Markers).then(Grips)}
            </div>
        }
    };
    view! {
        <div class="cut-lane" data-lane=name hidden=move || hint.is_empty() && blocks.read().is_empty() style:height=move || format!("calc({} * var(--row))", blocks.read().iter().map(|it| it.row).max().unwrap_or(0) + 1)>
            <Show when=move || blocks.read().is_empty()><span class="cut-lane-hint">{hint}</span></Show>
            <For each=seen key=|block| format!("{block:?}") children=block />
        </div>
    }
}

#[component]
pub fn Grips() -> impl IntoView {
    view! { <i class="cut-grip" data-grip="start"></i><i class="cut-grip" data-grip="end"></i> }
}

fn wave(media: MediaId) -> ArcRwSignal<Option<Arc<Wave>>> {
    thread_local! {
        static WAVES: RefCell<HashMap<MediaId, ArcRwSignal<Option<Arc<Wave>>>>> = RefCell::default();
    }
    let fetched = |media: &MediaId| {
        let (wave, asking) = (ArcRwSignal::new(None), engine::run(GetWave { media: media.clone() }));
        let filled = wave.clone();
        // A sound that cannot be read is told of by its item.
        spawn_local(async move { filled.set(asking.await.ok().map(Arc::new)) });
        wave
    };
    WAVES.with_borrow_mut(|waves| waves.entry(media).or_insert_with_key(fetched).clone())
}

/// Fills its parent with the waveform of `seconds` of the sound, starting at `from`.
#[component]
pub fn Waveform(media: MediaId, from: f64, seconds: f64) -> impl IntoView {
    let [first, count] = [from, seconds].map(|seconds| (seconds * f64::from(Wave::PEAKS_A_SECOND)) as usize);
    let (wave, stride) = (wave(media), count.div_ceil(MOST_WAVE_POINTS).max(1));
    let outline = move || {
        let (wave, mut path) = (wave.get()?, String::from("M0 16"));
        let peaks = wave.peaks.get(first..(first + count).min(wave.peaks.len()))?;
        for (nth, some) in peaks.chunks(stride).enumerate() {
            // The square root lifts quiet sound into view.
            _ = write!(path, "L{} {:.1}", nth * stride, 16.0 - f32::from(*some.iter().max()?).sqrt());
        }
        Some(format!("{path}L{} 16Z", peaks.len()))
    };
    view! { <svg class="cut-wave" viewBox=format!("0 0 {} 16", count.max(1)) preserveAspectRatio="none" aria-hidden="true"><path d=outline /></svg> }
}
