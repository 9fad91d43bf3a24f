//! Reads a cut's fields as people type them, on the command line and in the window's inspector.

use std::path::PathBuf;

use shotlock_model::{Error, Result, duration, patch::Patch, shot::parse_yes_or_no, words::non_empty};

use super::{field_edit::no_such_field, *};

/// A time such as `1.5s`, `36f` or `0:01`, in frames.
pub fn read_frames(text: &str, rate: Rate) -> Result<u32> {
    let text = text.trim();
    match text.strip_suffix('f').and_then(|frames| frames.parse().ok()) {
        Some(frames) => Ok(frames),
        None if text.chars().all(|c| "0.:s ".contains(c)) => Ok(0),
        None => duration::parse(text, rate).map(|seconds| rate.frames(seconds)),
    }
}

/// Empty text and `auto` ask for the usual value.
fn optional<T>(text: &str, read: impl FnOnce(&str) -> Result<T>) -> Result<Option<T>> {
    non_empty(text).filter(|text| text != "auto").map(|_| read(text)).transpose()
}

fn patch<T>(text: &str, read: impl FnOnce(&str) -> Result<T>) -> Result<Patch<T>> {
    optional(text, read).map(Patch::from)
}

/// Reads a number, which may be followed by `unit`.
fn read_number(text: &str, unit: &str) -> Result<f64> {
    let plain = text.trim().to_lowercase().replace(',', ".").replace('−', "-");
    let number = plain.trim_end_matches(unit).trim();
    let read = if number.is_empty() { Some(0.0) } else { number.parse().ok().filter(|it: &f64| it.is_finite()) };
    read.ok_or_else(|| Error::bad_input(format!("\"{text}\" is not a number.")))
}

fn read_share(text: &str) -> Result<f64> {
    read_number(text, "%").map(|number| if text.contains('%') || number > 1.0 { number / 100.0 } else { number })
}

/// Reads a multiple, such as `1.2`, `1.2x` or `120%`.
fn read_factor(text: &str) -> Result<f64> {
    if text.contains('%') { read_share(text) } else { read_number(text.trim().trim_end_matches('×'), "x") }
}

/// A time that may be negative.
fn read_offset(text: &str, rate: Rate) -> Result<i32> {
    let (sign, time) = text.trim().strip_prefix(['-', '−']).map_or((1, text), |time| (-1, time));
    Ok(sign * i32::try_from(read_frames(time, rate)?).unwrap_or(i32::MAX))
}

/// Reads keys such as `0s:1, 1.5s:0.3`, in any order.
fn read_keys(text: &str, rate: Rate, read_value: impl Fn(&str) -> Result<f64>) -> Result<Envelope> {
    let mut keys = Envelope::default();
    for key in text.split([',', ';']).map(str::trim).filter(|key| !key.is_empty()) {
        let pair = key.rsplit_once(':').filter(|(time, value)| !time.is_empty() && !value.is_empty());
        let (time, value) = pair.ok_or_else(|| {
            Error::bad_input(format!("\"{key}\" is not a key. Write a time and a value for each, as 0s:1, 2s:0.5."))
        })?;
        keys.set(read_frames(time, rate)?, read_value(value)?);
    }
    Ok(keys)
}

fn read_pair(text: &str, between: &[char], example: &str) -> Result<[f64; 2]> {
    let read = |text: &str| text.trim().parse().ok().filter(|it: &f64| it.abs() < 1e5);
    let pair = text.split_once(between).and_then(|(a, b)| Some([read(a)?, read(b)?]));
    pair.ok_or_else(|| Error::bad_input(format!("Write it like {example}.")))
}

fn read_colour(text: &str) -> Result<[u8; 3]> {
    let digits = text.trim().trim_start_matches('#');
    let read = u32::from_str_radix(digits, 16).ok().filter(|_| digits.len() == 6).map(u32::to_be_bytes);
    read.map(|[_, r, g, b]| [r, g, b]).ok_or_else(|| Error::bad_input("Write a colour like #ffcc88."))
}

fn read_framing(text: &str) -> Result<Framing> {
    match text.trim() {
        "fit" => Ok(Framing::Fit),
        "blur" => Ok(Framing::Blur),
        "fill" => Ok(Framing::Fill),
        "follow" => Ok(Framing::Follow),
        _ => read_share(text)
            .map(Framing::At)
            .map_err(|_| Error::bad_input("Use fill, follow, fit, blur, or a place such as 30%.")),
    }
}

fn read_aspect(text: &str) -> Result<Size> {
    let sides = read_pair(text, &[':', 'x'], "9:16")?;
    let scale = if sides.iter().any(|side| side.fract() > 0.0) { 100.0 } else { 1.0 };
    let [width, height] = sides.map(|side| (side * scale).round() as u32);
    Ok(Size::new(width, height))
}

fn read_drawn(text: &str) -> Result<(u32, [[f32; 2]; 2])> {
    let read = text.split_once(':').and_then(|(frame, points)| Some((frame.parse().ok()?, points)));
    let (frame, points) =
        read.ok_or_else(|| Error::bad_input("write a frame of the film and two points, as 120:0.2,0.3,0.4,0.6."))?;
    Ok((frame, read_points(points)?))
}

impl CutFields {
    /// Reads typed fields. `known` holds the fields of the part that is meant, if it exists, to suggest in place of a
    /// misspelt name.
    pub fn parse(fields: &[(impl AsRef<str>, impl AsRef<str>)], rate: Rate, known: &Fields) -> Result<Self> {
        let mut read = Self::default();
        for (field, text) in fields {
            let field = field.as_ref();
            read.read_field(field, text.as_ref(), rate, known).map_err(|error| error.about(field))?;
        }
        Ok(read)
    }

    fn read_field(&mut self, field: &str, text: &str, rate: Rate, known: &Fields) -> Result<()> {
        let frames = |text: &str| read_frames(text, rate);
        let decibels = |text: &str| read_number(text, "db");
        let is_on_unless_said = || optional(text, parse_yes_or_no).map(|said| said.or(Some(true)));
        let words = Some(text.to_owned());
        let path = Patch::from(non_empty(text).map(|_| PathBuf::from(text)));
        match field {
            "in" => self.skip = Some(frames(text)?),
            "out" => self.out = patch(text, frames)?,
            "length" => self.length = patch(text, frames)?,
            "speed" => self.speed = patch(text, read_factor)?,
            "ramp" => self.ramp = Some(read_keys(text, rate, read_factor)?),
            "reverse" => self.reverse = Some(parse_yes_or_no(text)?),
            "sound_lead" => self.sound_lead = Some(read_offset(text, rate)?),
            "sound_lag" => self.sound_lag = Some(read_offset(text, rate)?),
            "crop" => self.crop = Some(read_keys(text, rate, read_share)?),
            "scale" => self.scale = patch(text, read_factor)?,
            "flip" => self.flip = Some(parse_yes_or_no(text)?),
            "opacity" => self.opacity = patch(text, read_share)?,
            "reset_grade" => self.reset_grade = Some(parse_yes_or_no(text)?),
            "exposure" => self.exposure = patch(text, |text| read_number(text.trim_end_matches('s'), "stop"))?,
            "temperature" => self.temperature = patch(text, |text| read_number(text, "%"))?,
            "tint" => self.tint = patch(text, |text| read_number(text, "%"))?,
            "contrast" => self.contrast = patch(text, read_factor)?,
            "saturation" => self.saturation = patch(text, read_factor)?,
            "keep_skin" => self.keep_skin = patch(text, read_share)?,
            "footer" => self.footer = words,
            "motion" => self.motion = Some(optional(text, str::parse)?.unwrap_or_default()),
            "design" => self.design = Some(optional(text, str::parse)?.unwrap_or_default()),
            "backdrop" => self.backdrop = Some(optional(text, str::parse)?.unwrap_or_default()),
            "levels" => self.levels = Some(read_keys(text, rate, decibels)?),
            "fit" => self.fit = Some(parse_yes_or_no(text)?),
            "hit" => self.hit = patch(text, frames)?,
            "hit_at" => self.hit_at = patch(text, frames)?,
            "hit_on" => self.hit_on = words,
            "follow_main" => self.follow_main = Some(parse_yes_or_no(text)?),
            "hold" => self.hold = Some(frames(text)?),
            "hold_at" => self.hold_at = patch(text, frames)?,
            "framing" => self.framing = patch(text, read_framing)?,
            "origin" => self.origin = patch(text, str::parse)?,
            "transition" => self.transition = Some(optional(text, str::parse)?.unwrap_or_default()),
            "transition_length" => self.transition_length = patch(text, frames)?,
            "gain" => self.gain = patch(text, decibels)?,
            "mute" => self.mute = Some(parse_yes_or_no(text)?),
            "tracks" => self.tracks = patch(text, str::parse)?,
            "line" => self.line = words,
            "recording" => self.recording = path,
            "stretch" => self.stretch = Some(parse_yes_or_no(text)?),
            "text" => self.text = words,
            "subtitle" => self.subtitle = words,
            "image" => self.image = path,
            "font" => self.font = words,
            "colour" | "color" => self.colour = patch(text, read_colour)?,
            "position" => {
                self.position = patch(text, |text| Ok(read_pair(text, &[','], "0.5,0.8")?.map(|at| at as f32)))?
            }
            "at" => self.at = Some(frames(text)?),
            "on" => self.on = words,
            "file" => self.file = path,
            "fade_in" => self.fade_in = Some(frames(text)?),
            "fade_out" => self.fade_out = patch(text, frames)?,
            "duck" => self.duck = patch(text, |text| decibels(text).map(f64::abs))?,
            "data" => self.data = path,
            "column" => self.column = words,
            "track" => self.track = is_on_unless_said()?,
            "points" => self.points = Some(read_points(text)?),
            "drawn_on" => self.drawn_on = Some(text.trim().parse().or_else(|_| frames(text))?),
            "drawn" => self.drawn = Some(read_drawn(text)?),
            "aspect" => self.aspect = patch(text, read_aspect)?,
            "follow" => self.follow = is_on_unless_said()?,
            "style" => self.style = Some(optional(text, str::parse)?.unwrap_or_default()),
            "captions" => self.captions = Some(optional(text, str::parse)?.unwrap_or_default()),
            "captions_high" => self.captions_high = Some(parse_yes_or_no(text)?),
            "caption_lines" => self.caption_lines = is_on_unless_said()?,
            "voice" => self.voice = words,
            "mute_takes" => self.mute_takes = Some(parse_yes_or_no(text)?),
            "colour_match" => self.colour_match = Some(read_share(text)?),
            "lut" => self.lut = path,
            "story" => self.story = Some(optional(text, str::parse)?.unwrap_or_default()),
            "tags" => self.tags = Some(parse_yes_or_no(text)?),
            "anonymous" => self.anonymous = Some(parse_yes_or_no(text)?),
            _ => return Err(no_such_field(known)),
        }
        Ok(())
    }
}

impl CutChange {
    /// Reads an addition. Its shot and its place are typed as the fields `shot` and `after`.
    pub fn parse_addition(kind: Addition, fields: &[(impl AsRef<str>, impl AsRef<str>)], rate: Rate) -> Result<Self> {
        let mut fields: Vec<_> = fields.iter().map(|(field, text)| (field.as_ref(), text.as_ref())).collect();
        let mut taken =
            |name: &str| fields.extract_if(.., |(field, _)| *field == name).last().map(|(_, text)| text.into());
        let (shot, after) = (taken("shot"), taken("after"));
        Ok(Self::Add { kind, shot, after, fields: CutFields::parse(&fields, rate, &Fields::new())?.into() })
    }
}

impl CutView {
    /// Reads a change to the fields of some parts of the cut or, with no `ids`, of the cut itself.
    pub fn parse_change(
        &self,
        ids: &[impl AsRef<str>],
        fields: &[(impl AsRef<str>, impl AsRef<str>)],
    ) -> Result<CutChange> {
        let mut also = ids.iter().map(|label| self.edit.find(label.as_ref())).collect::<Result<Vec<_>>>()?;
        let id = (!also.is_empty()).then(|| also.remove(0));
        let fields = CutFields::parse(fields, self.cut.rate, &self.edit.fields(id.as_deref(), &self.cut))?;
        Ok(CutChange::Set { id, also, fields: fields.into() })
    }
}
