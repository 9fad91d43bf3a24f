//! The last steps of a layout: captions in pages, tags, and nothing past the film's end.

use super::{Bus, Cut, Placed, captions};
use crate::{
    explain::Origin,
    words::{self, decimal},
};
use std::collections::BTreeSet;

/// Gives the ids of those that start too late to be in it.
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

    pub(super) fn tag(&mut self) {
        for item in self.items.iter().filter(|item| item.source.is_some()) {
            let origin = Origin::words(item.source.as_ref().and_then(|source| source.origin));
            let speed = if item.speed == 1.0 { String::new() } else { format!("{}× speed", decimal(item.speed, 2)) };
            let moving = item.hold_at.map_or(item.frames - item.hold, |at| at + 1);
            let mut start = item.start;
            for (frames, pace) in [(moving, &*speed), (item.hold, "Paused"), (item.frames - moving - item.hold, &speed)]
            {
                let what = [origin, pace].into_iter().filter(|it| !it.is_empty()).collect::<Vec<_>>().join(" · ");
                self.tags.extend((frames > 0 && !what.is_empty()).then(|| Placed {
                    id: item.id.clone(),
                    start,
                    frames,
                    what,
                }));
                start += frames;
            }
        }
    }

    /// One caption shows at a time. Where several hold, their words are shown together if they fit, and else the latest.
    fn untangle_captions(&mut self) {
        let mut all = std::mem::take(&mut self.captions);
        all.sort_by_key(|caption| caption.start);
        let edges: BTreeSet<_> = all.iter().flat_map(|it| [it.start, it.end()]).collect();
        let (mut waiting, mut showing) = (all.into_iter().peekable(), Vec::<Placed<String>>::new());
        for (&start, &end) in edges.iter().zip(edges.iter().skip(1)) {
            showing.extend(std::iter::from_fn(|| waiting.next_if(|it| it.start <= start)));
            showing.retain(|it| it.end() > start);
            let Some(latest) = showing.last() else { continue };
            let together =
                Vec::from_iter(showing.iter().filter(|it| it.start == latest.start).map(|it| it.what.as_str()))
                    .join("\n");
            let what = if together.lines().count() <= 2 { together } else { latest.what.clone() };
            match self
                .captions
                .last_mut()
                .filter(|last| last.end() == start && last.id == latest.id && last.what == what)
            {
                Some(last) => last.frames += end - start,
                None => self.captions.push(Placed { id: latest.id.clone(), start, frames: end - start, what }),
            }
        }
    }

    /// Nothing outlasts the film.
    pub(super) fn settle(&mut self) {
        let total = self.frames();
        self.untangle_captions();
        for line in self.strands.iter().filter(|it| it.what.bus == Bus::Voice && it.end() > total) {
            let over = decimal(self.rate.seconds(line.end() - total), 2);
            self.cautions
                .push(format!("The line of {} runs {over} s past the end. Stretch the item to fit it.", line.id));
        }
        self.annotations.retain(|it| it.frames > 0);
        let mut late = [
            keep_within(&mut self.titles, total),
            keep_within(&mut self.captions, total),
            keep_within(&mut self.strands, total),
        ]
        .concat();
        late.dedup();
        self.cautions.extend(
            (!late.is_empty()).then(|| format!("After the film's end, and so left out: {}.", words::list(late))),
        );
    }
}
