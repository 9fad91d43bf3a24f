//! A hand-over's sound: a stereo file with handles for each clip, at the level that it has in the mix, and the stems.

use shotlock_media::{SAMPLE_RATE, SoundFormat, SoundWriter};
use shotlock_model::Result;
use shotlock_timeline::cut::Bus;

use super::{Delivery, Event, HANDLE_SECONDS, Media, Track, names, tracks_of};
use crate::sound_parts;

const FORMAT: SoundFormat = SoundFormat::Wav(24);

impl Delivery<'_> {
    pub(super) fn sound(&self) -> Result<(Vec<Track>, Vec<Event>)> {
        let (render, rate) = (&self.render, self.render.cut.rate);
        let (parts, handle) = (sound_parts(render.cut), rate.frames(HANDLE_SECONDS));
        let sound = |path, frames| Media { size: None, ..self.made(path, frames) }.into();
        let mut spoken = render.speech_over(&parts)?;
        spoken.iter_mut().flatten().for_each(|at| *at += rate.ticks(handle, SAMPLE_RATE));
        let mut events = Vec::new();
        for (part, name) in parts.iter().zip(names::sounds(&parts)) {
            self.progress.step(events.len() as u32, parts.len() as u32)?;
            let (longer, [head, tail]) = part.with_handles(handle, rate);
            let path = self.deliver(&name, |path| {
                let mut writer = SoundWriter::create(render.ffmpeg, FORMAT, path)?;
                let samples = longer.span[0]..longer.span[1];
                render.mix_parts(&[longer], &spoken, samples, &self.progress.unseen(), |block| writer.write(block))?;
                writer.finish()
            })?;
            let [start, end] = part.span.map(|at| rate.frames(at as f64 / f64::from(SAMPLE_RATE)));
            events.push((
                part.bus,
                Event {
                    first: head.into(),
                    ..Event::whole(sound(path, head + end - start + tail), start, end - start)
                },
            ));
        }
        let (mut tracks, mut stems) = (Vec::new(), Vec::new());
        for bus in render.buses() {
            let name = match bus {
                Bus::Takes => "Takes",
                Bus::Voice => "Voice",
                Bus::Music => "Music",
                Bus::Effects => "Sound effects",
            };
            tracks.extend(tracks_of(
                name,
                events.extract_if(.., |(own, _)| *own == bus).map(|(_, event)| event).collect(),
            ));
            let path = self
                .deliver(&names::stem(bus), |path| render.write_sound(&[bus], FORMAT, path, &self.progress.unseen()))?;
            stems.push(Event::whole(sound(path, render.cut.frames()), 0, render.cut.frames()));
        }
        Ok((tracks, stems))
    }
}
