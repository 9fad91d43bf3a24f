//! The last steps of a layout: captions in pages, tags, and nothing past the film's end.

use shotlock_model::{
    rollout::Origin,
    words::{self, decimal},
};

use super::{Bus, Cut, Item, Placed, captions};

/// What is left of a tag before and after a clip.
fn outside(tag: Placed<String>, clip: &Item) -> impl Iterator<Item = Placed<String>> + use<> {
    let spans = [tag.start..tag.end().min(clip.start), tag.start.max(clip.end())..tag.end()];
    spans.into_iter().filter(|span| !span.is_empty()).map(move |span| Placed {
        start: span.start,
        frames: span.len() as u32,
        ..tag.clone()
    })
}

/// Trims what is placed to the film's `total` frames, and returns the ids of whatever starts too late to be in the
/// film.
fn keep_within<T>(placed: &mut Vec<Placed<T>>, total: u32) -> Vec<String> {
    let late = placed.iter().filter(|it| it.start >= total).map(|it| it.id.clone()).collect();
    placed.iter_mut().for_each(|it| it.frames = it.frames.min(total.saturating_sub(it.start)));
    placed.retain(|it| it.frames > 0);
    late
}

impl Cut {
    /// Text that fills more than two lines is shown in turn, each part for its share of the time.
    pub(super) fn caption(&mut self, id: &str, text: &str, start: u32, frames: u32) {
        let pages =
            captions::pages(text, if self.size.aspect() < 1.1 { captions::NARROW_LINE } else { captions::LINE });
        let (all, mut done) = (pages.iter().map(|page| captions::width(page)).sum::<usize>().max(1), 0);
        for what in pages {
            let [from, to] =
                [done, done + captions::width(&what)].map(|part| (u64::from(frames) * part as u64 / all as u64) as u32);
            done += captions::width(&what);
            self.captions.push(Placed { id: id.into(), start: start + from, frames: to - from, what });
        }
    }

    /// The caption of a spoken line gives way to that of the next.
    pub(super) fn end_captions_at(&mut self, frame: u32) {
        for caption in self.captions.iter_mut().rev().take_while(|caption| caption.end() > frame) {
            caption.frames = frame.saturating_sub(caption.start);
        }
    }

    pub(super) fn tag(&mut self) {
        let mut tags = Vec::new();
        for item in self.clips().filter(|item| item.source.is_some()) {
            let origin = Origin::words(item.source.as_ref().and_then(|source| source.origin));
            let speed = item.speed_label().replace('×', "× speed");
            // A cover's tag takes the place of those under it.
            if self.covers.contains(item) {
                tags = tags.into_iter().flat_map(|tag| outside(tag, item)).collect();
            }
            let moving = item.hold_at.map_or(item.frames - item.hold, |at| at + 1);
            let mut start = item.start;
            for (frames, pace) in [(moving, &*speed), (item.hold, "Paused"), (item.frames - moving - item.hold, &speed)]
            {
                let what = [origin, pace].into_iter().filter(|it| !it.is_empty()).collect::<Vec<_>>().join(" · ");
                tags.extend((frames > 0 && !what.is_empty()).then(|| Placed {
                    id: item.id.clone(),
                    start,
                    frames,
                    what,
                }));
                start += frames;
            }
        }
        self.tags = tags;
    }

    /// Finishes the layout, so that nothing outlasts the film.
    pub(super) fn settle(&mut self) {
        let total = self.frames();
        self.captions.sort_by_key(|caption| caption.start);
        for line in self.sound_clips.iter().filter(|it| it.what.bus == Bus::Voice && it.end() > total) {
            let over = decimal(self.rate.seconds(line.end() - total), 2);
            self.cautions
                .push(format!("The line of {} runs {over} s past the end. Stretch the item to fit it.", line.id));
        }
        self.annotations.retain(|it| it.frames > 0);
        let mut late = [
            keep_within(&mut self.titles, total),
            keep_within(&mut self.captions, total),
            keep_within(&mut self.sound_clips, total),
            keep_within(&mut self.markers, total),
        ]
        .concat();
        late.dedup();
        self.cautions.extend(
            (!late.is_empty()).then(|| format!("After the film's end, and so left out: {}.", words::list(late))),
        );
    }
}
