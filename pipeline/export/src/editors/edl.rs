//! A CMX 3600 edit decision list. It has one track of picture and four of sound, so it gets the items and the stems.

use shotlock_timeline::cut::timecode::{self, is_drop_frame, timebase, timecode};

use super::{Event, Timeline, one_line};

const SOUND_CHANNELS: [&str; 4] = ["A", "A2", "A3", "A4"];
/// Editors read reels of this many characters, though the standard has eight.
const MOST_REEL_CHARS: usize = 32;

fn reel(event: &Event) -> String {
    let own = event
        .media
        .reel
        .iter()
        .flat_map(|reel| reel.chars())
        .map(|c| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' });
    Some(own.take(MOST_REEL_CHARS).collect::<String>()).filter(|reel| !reel.is_empty()).unwrap_or("AX".into())
}

pub(super) fn write(timeline: &Timeline) -> String {
    let rate = timeline.rate;
    let code = |frame| timecode(frame, rate);
    // The list has one rate, so a file at another keeps the hours, minutes and seconds of its start.
    let source = |event: &Event, offset: u32| {
        let own = &event.media;
        let start = (u64::from(own.first_frame) * u64::from(timebase(rate)) / u64::from(timebase(own.rate))) as u32;
        start + (event.position(offset) + 1e-6) as u32
    };
    let source_code = |event: &Event, frame| {
        timecode::written(frame, rate, is_drop_frame(rate) && (event.media.drops || event.media.rate != rate))
    };
    let line = |number: usize, event: &Event, channel: &str, edit: &str, [first, start, frames]: [u32; 3]| {
        // Readers take a clip for retimed only where it uses more or fewer frames of its source than it lasts.
        let used = ((f64::from(frames) * event.speed.abs()).round() as u32).max(frames.min(1));
        let times =
            [source_code(event, first), source_code(event, first + used), code(start), code(start + frames)].join(" ");
        format!("{number:03}  {:<8} {channel:<5} {edit:<8} {times}\n", reel(event))
    };
    let span = |event: &Event| [source(event, 0), event.start, event.frames];
    let locator = |at: u32, colour: &str, text: &str| {
        // Locators are in the film's time, and some readers take only colons there.
        format!("* LOC: {} {colour:<7} {}\n", code(at).replace(';', ":"), one_line(text))
    };

    let mode = if is_drop_frame(rate) { "DROP FRAME" } else { "NON-DROP FRAME" };
    let mut list = format!("TITLE: {}\nFCM: {mode}\n", one_line(&timeline.name));
    let events = &timeline.video[0].events;
    for (index, event) in events.iter().enumerate() {
        let (number, name) = (index + 1, one_line(&event.media.name));
        let before = index.checked_sub(1).map(|before| &events[before]).filter(|_| event.dissolve > 0);
        list += "\n";
        if let Some(before) = before {
            list += &line(number, before, "V", "C", [source(before, before.frames), event.start, 0]);
        }
        list += &line(
            number,
            event,
            "V",
            &before.map_or("C".into(), |_| format!("D    {:03}", event.dissolve)),
            span(event),
        );
        if event.speed != 1.0 {
            let fps = event.speed * f64::from(timebase(rate));
            list += &format!(
                "M2   {:<8}       {fps:05.1}                {}\n",
                reel(event),
                source_code(event, source(event, 0))
            );
        }
        list += &match before {
            Some(before) => format!("* FROM CLIP NAME: {}\n* TO CLIP NAME: {name}\n", one_line(&before.media.name)),
            None => format!("* FROM CLIP NAME: {name}\n"),
        };
        list.extend(event.comment().map(|comment| format!("* {}\n", one_line(&comment))));
        list.extend(event.markers.iter().map(|(at, text)| locator(event.start + at, "RED", text)));
        let until = events.get(index + 1).map_or(u32::MAX, |next| next.start);
        let own = timeline.markers.iter().filter(|(at, _)| *at < until && (index == 0 || *at >= event.start));
        list.extend(own.map(|(at, text)| locator(*at, "BLUE", text)));
    }
    for ((stem, channel), number) in timeline.stems.iter().zip(SOUND_CHANNELS).zip(events.len() + 1..) {
        list += &format!("\n{}* FROM CLIP NAME: {}\n", line(number, stem, channel, "C", span(stem)), stem.media.name);
    }
    list
}
