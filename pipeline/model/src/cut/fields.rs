//! A cut's parts as named fields of text, which the command line and the window's inspector share.

use super::{Anchor, Cut, anchor::Locator, edit::*};
use crate::{
    Error, Result, duration,
    media::Size,
    shot::parse_yes_or_no,
    sound::TrackChoice,
    time::Rate,
    words::{self, decimal, non_empty},
};

/// Their values are paths, whose files are stored first. A font may also be a family's name.
pub const FILE_FIELDS: [&str; 6] = ["data", "file", "recording", "image", "font", "lut"];

pub type Fields = Vec<(&'static str, String)>;

/// What a field is set to.
pub(super) struct Given<'a> {
    pub text: &'a str,
    pub file: Option<&'a Asset>,
    pub cut: &'a Cut,
}

fn time(frames: u32, rate: Rate) -> String {
    let seconds = decimal(rate.seconds(frames), 2);
    let is_exact = seconds.parse().is_ok_and(|seconds: f64| (seconds * rate.fps() - f64::from(frames)).abs() < 0.06);
    if is_exact { format!("{seconds}s") } else { format!("{frames}f") }
}

pub(super) fn name_of(file: Option<&Asset>) -> String {
    file.map(|file| file.name.clone()).unwrap_or_default()
}

fn font_name(font: Option<&Font>) -> String {
    match font {
        Some(Font::Family(name) | Font::File(Asset { name, .. })) => name.clone(),
        None => String::new(),
    }
}

pub(super) fn yes_or_no(is_so: bool) -> String {
    if is_so { "yes" } else { "no" }.into()
}

impl Given<'_> {
    pub fn words(&self) -> String {
        self.text.replace("\r\n", "\n").trim().into()
    }

    fn optional<T>(&self, read: impl FnOnce(&Self) -> Result<T>) -> Result<Option<T>> {
        non_empty(self.text).filter(|text| text != "auto").map(|_| read(self)).transpose()
    }

    pub(crate) fn or_usual<T>(&self, usual: T, read: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        self.optional(read).map(|own| own.unwrap_or(usual))
    }

    pub fn frames(&self) -> Result<u32> {
        let (text, rate) = (self.text.trim(), self.cut.rate);
        match text.strip_suffix('f').and_then(|frames| frames.parse().ok()) {
            Some(frames) => Ok(frames),
            None if text.chars().all(|c| "0.:s ".contains(c)) => Ok(0),
            None => duration::parse(text, rate).map(|seconds| rate.frames(seconds)),
        }
    }

    /// With a unit that may follow it.
    fn number(&self, unit: &str) -> Result<f64> {
        let text = self.text.trim().to_lowercase().replace(',', ".").replace('−', "-");
        let number = text.trim_end_matches(unit).trim();
        let read = if number.is_empty() { Some(0.0) } else { number.parse().ok().filter(|it: &f64| it.is_finite()) };
        read.ok_or_else(|| Error::bad_input(format!("\"{}\" is not a number.", self.text)))
    }

    fn share(&self) -> Result<f64> {
        self.number("%").map(|number| if self.text.contains('%') || number > 1.0 { number / 100.0 } else { number })
    }

    fn font(&self) -> Option<Font> {
        self.file.cloned().map(Font::File).or_else(|| non_empty(self.text).map(Font::Family))
    }

    fn pair(&self, between: &[char], example: &str) -> Result<[f64; 2]> {
        let read = |text: &str| text.trim().parse().ok().filter(|it: &f64| (0.0..1e5).contains(it));
        let pair = self.text.split_once(between).and_then(|(a, b)| Some([read(a)?, read(b)?]));
        pair.ok_or_else(|| Error::bad_input(format!("Write it like {example}.")))
    }

    /// Tracks that the item's take has.
    fn tracks_of(&self, id: &str) -> Result<TrackChoice> {
        let (choice, item) = (self.text.parse()?, self.cut.items.iter().find(|item| item.id == id));
        let sound = item.and_then(|item| item.source.as_ref()?.info.sound.clone());
        sound.ok_or_else(|| Error::bad_input("The item has no take with sound."))?.choose(&choice)?;
        Ok(choice)
    }

    fn colour(&self) -> Result<[u8; 3]> {
        let digits = self.text.trim().trim_start_matches('#');
        let read = u32::from_str_radix(digits, 16).ok().filter(|_| digits.len() == 6).map(u32::to_be_bytes);
        read.map(|[_, r, g, b]| [r, g, b]).ok_or_else(|| Error::bad_input("Write a colour like #ffcc88."))
    }
}

/// `None` where there is no such field.
pub(super) type Setting = Option<Result<()>>;

pub(super) fn put<T>(place: &mut T, value: Result<T>) -> Setting {
    Some(value.map(|value| *place = value))
}

impl Wording {
    fn fields(&self) -> Fields {
        let mut fields = vec![
            ("text", self.text.clone()),
            ("subtitle", self.subtitle.clone()),
            ("image", name_of(self.image.as_ref())),
            ("font", font_name(self.font.as_ref())),
            ("colour", self.colour.map(|[r, g, b]| format!("#{r:02x}{g:02x}{b:02x}")).unwrap_or_default()),
            ("position", self.position.map(|[x, y]| format!("{x}, {y}")).unwrap_or_default()),
        ];
        fields.retain(|(name, _)| self.kind != TitleKind::Logo || ["image", "position"].contains(name));
        fields
    }

    fn set(&mut self, field: &str, given: &Given) -> Setting {
        match field {
            "text" => put(&mut self.text, Ok(given.words())),
            "subtitle" => put(&mut self.subtitle, Ok(given.words())),
            "image" => put(&mut self.image, Ok(given.file.cloned())),
            "font" => put(&mut self.font, Ok(given.font())),
            "colour" | "color" => put(&mut self.colour, given.optional(Given::colour)),
            "position" => {
                put(&mut self.position, given.optional(|it| Ok(it.pair(&[','], "0.5,0.8")?.map(|at| at as f32))))
            }
            _ => None,
        }
    }
}

impl ItemEdit {
    fn fields(&self, rate: Rate) -> Fields {
        let optional = |frames: Option<u32>| frames.map(|frames| time(frames, rate)).unwrap_or_default();
        let framing = match self.framing {
            None => String::new(),
            Some(Framing::Fit) => "fit".into(),
            Some(Framing::Blur) => "blur".into(),
            Some(Framing::Fill) => "fill".into(),
            Some(Framing::Follow) => "follow".into(),
            Some(Framing::At(at)) => format!("{:.0}%", at * 100.0),
        };
        let of_shot = [
            ("in", time(self.skip, rate)),
            ("speed", decimal(self.speed(), 3)),
            ("hold", time(self.hold, rate)),
            ("hold_at", optional(self.hold_at)),
            ("framing", framing),
            ("origin", self.origin.map(|it| it.to_string()).unwrap_or_default()),
        ];
        let mut fields = self.card.as_ref().map_or(of_shot.into(), Wording::fields);
        fields.insert(if self.card.is_some() { fields.len() } else { 1 }, ("length", optional(self.frames)));
        fields.extend([
            ("transition", self.transition.to_string()),
            ("transition_length", optional(self.transition_frames)),
        ]);
        let sound = [
            ("gain", decimal(self.gain_db, 1)),
            ("mute", yes_or_no(self.mute)),
            ("tracks", self.tracks.as_ref().map(ToString::to_string).unwrap_or_default()),
        ];
        fields.extend(sound.into_iter().filter(|_| self.card.is_none()));
        fields.extend([
            ("line", self.line.clone().unwrap_or_default()),
            ("recording", name_of(self.recording.as_ref())),
            ("stretch", yes_or_no(self.stretch)),
        ]);
        fields
    }

    fn set(&mut self, field: &str, given: &Given) -> Setting {
        match field {
            "in" => {
                self.phase = 0.0;
                put(&mut self.skip, given.frames())
            }
            "out" => {
                let shown = given.optional(|it| {
                    Ok((f64::from(it.frames()?.saturating_sub(self.skip)) / self.speed()).round() as u32)
                });
                put(&mut self.frames, shown)
            }
            "length" => put(&mut self.frames, given.optional(Given::frames)),
            "speed" => put(
                &mut self.speed,
                given.optional(|it| if it.text.contains('%') { it.share() } else { it.number("x") }),
            ),
            "hold_at" => {
                (self.hold_passed, self.hold_take_starts) = Default::default();
                put(&mut self.hold_at, given.optional(Given::frames))
            }
            "origin" => put(&mut self.origin, given.optional(|it| it.text.parse())),
            "tracks" => put(&mut self.tracks, given.optional(|it| it.tracks_of(&self.id))),
            "hold" => put(&mut self.hold, given.frames()),
            "transition" => {
                put(&mut self.transition, given.optional(|it| it.text.parse()).map(Option::unwrap_or_default))
            }
            "transition_length" => put(&mut self.transition_frames, given.optional(Given::frames)),
            "framing" => {
                let read = |it: &Given| match it.text.trim() {
                    "fit" => Ok(Framing::Fit),
                    "blur" => Ok(Framing::Blur),
                    "fill" => Ok(Framing::Fill),
                    "follow" => Ok(Framing::Follow),
                    _ => it
                        .share()
                        .map(Framing::At)
                        .map_err(|_| Error::bad_input("Use fill, follow, fit, blur, or a place such as 30%.")),
                };
                put(&mut self.framing, given.optional(read))
            }
            "gain" => put(&mut self.gain_db, given.number("db")),
            "mute" => put(&mut self.mute, parse_yes_or_no(given.text)),
            "line" => put(&mut self.line, Ok(non_empty(given.text))),
            "recording" => put(&mut self.recording, Ok(given.file.cloned())),
            "stretch" => put(&mut self.stretch, parse_yes_or_no(given.text)),
            _ => self.card.as_mut()?.set(field, given),
        }
    }
}

impl Pinned {
    /// `start` is `None` where it is not in the film.
    fn fields(&self, start: Option<u32>, rate: Rate) -> Fields {
        let mut fields = match &self.what {
            Attachment::Title(wording) => wording.fields(),
            Attachment::Annotation(annotation) => annotation.fields(),
            Attachment::Caption(text) => vec![("text", text.clone())],
            Attachment::Sound(sound) => vec![
                ("file", name_of(sound.file.as_ref())),
                ("in", time(sound.skip, rate)),
                ("gain", decimal(sound.gain_db, 1)),
                ("fade_in", time(sound.fade_in, rate)),
                ("fade_out", time(sound.fade_out, rate)),
                ("duck", decimal(sound.duck_db, 1)),
            ],
        };
        let [at, length] = [start, self.frames].map(|it| it.map(|frames| time(frames, rate)).unwrap_or_default());
        fields.extend([("at", at), ("length", length)]);
        fields
    }

    fn set(&mut self, field: &str, given: &Given) -> Setting {
        let usual = Sound::usual(matches!(self.what, Attachment::Sound(Sound { is_music: true, .. })), given.cut.rate);
        match (field, &mut self.what) {
            // Music keeps its place in time, so that cuts can be moved on to its beats.
            ("at", Attachment::Sound(Sound { is_music: true, .. })) => {
                put(&mut self.at, given.frames().map(Anchor::in_film))
            }
            ("at", _) => put(&mut self.at, given.frames().map(|frame| Anchor::at(frame, given.cut))),
            ("on", _) => {
                let item = super::change::find_id(given.text, given.cut.items.iter().map(|item| &item.id));
                let start = |id| given.cut.items.iter().find(|item| item.id == id).map_or(0, |item| item.start);
                put(&mut self.at, item.map(|id| Anchor::at(start(id), given.cut)))
            }
            ("length", _) => put(&mut self.frames, given.optional(Given::frames)),
            (_, Attachment::Title(wording)) => wording.set(field, given),
            (_, Attachment::Annotation(annotation)) => annotation.set(field, given),
            ("text", Attachment::Caption(text)) => put(text, Ok(given.words())),
            ("file", Attachment::Sound(sound)) => put(&mut sound.file, Ok(given.file.cloned())),
            ("in", Attachment::Sound(sound)) => put(&mut sound.skip, given.frames()),
            ("gain", Attachment::Sound(sound)) => {
                put(&mut sound.gain_db, given.or_usual(usual.gain_db, |it| it.number("db")))
            }
            ("fade_in", Attachment::Sound(sound)) => put(&mut sound.fade_in, given.frames()),
            ("fade_out", Attachment::Sound(sound)) => {
                put(&mut sound.fade_out, given.or_usual(usual.fade_out, Given::frames))
            }
            ("duck", Attachment::Sound(sound)) => {
                put(&mut sound.duck_db, given.or_usual(usual.duck_db, |it| it.number("db").map(f64::abs)))
            }
            _ => None,
        }
    }
}

impl Edit {
    /// Those of one of its parts, or with no `id` its own.
    pub fn fields(&self, id: Option<&str>, cut: &Cut) -> Fields {
        let Some(id) = id else {
            return vec![
                ("aspect", self.aspect.map(|it| format!("{}:{}", it.width, it.height)).unwrap_or_default()),
                ("follow", yes_or_no(!self.is_closed)),
                ("fade_out", time(self.fade_out, cut.rate)),
                ("style", self.style.to_string()),
                ("font", font_name(self.font.as_ref())),
                ("captions", self.captions.to_string()),
                ("captions_high", yes_or_no(self.captions_high)),
                ("caption_lines", yes_or_no(!self.lines_uncaptioned)),
                ("voice", self.voice.clone().unwrap_or_default()),
                ("mute_takes", yes_or_no(self.mute_takes)),
                ("colour_match", format!("{:.0}%", self.colour_match * 100.0)),
                ("lut", name_of(self.lut.as_ref())),
                ("story", self.story.to_string()),
                ("tags", yes_or_no(self.is_tagged)),
                ("anonymous", yes_or_no(self.is_anonymous)),
            ];
        };
        let of_item = self.items.iter().find(|item| item.id == id).map(|item| item.fields(cut.rate));
        let of_pinned = |pinned: &Pinned| pinned.fields(Locator::new(self, cut).place(pinned).frame(), cut.rate);
        of_item.or_else(|| self.pinned.iter().find(|it| it.id == id).map(of_pinned)).unwrap_or_default()
    }

    fn set_own(&mut self, field: &str, given: &Given) -> Setting {
        let is_not = || given.or_usual(false, |it| parse_yes_or_no(it.text).map(|is_so| !is_so));
        match field {
            "aspect" => {
                let read = |it: &Given| {
                    let sides = it.pair(&[':', 'x'], "9:16")?;
                    let scale = if sides.iter().any(|side| side.fract() > 0.0) { 100.0 } else { 1.0 };
                    let [width, height] = sides.map(|side| (side * scale).round() as u32);
                    Ok(Size::new(width, height))
                };
                put(&mut self.aspect, given.optional(read))
            }
            "follow" => put(&mut self.is_closed, is_not()),
            "fade_out" => put(&mut self.fade_out, given.frames()),
            "style" => put(&mut self.style, given.or_usual(TitleStyle::default(), |it| it.text.parse())),
            "font" => put(&mut self.font, Ok(given.font())),
            "captions" => put(&mut self.captions, given.or_usual(CaptionMode::default(), |it| it.text.parse())),
            "captions_high" => put(&mut self.captions_high, parse_yes_or_no(given.text)),
            "caption_lines" => put(&mut self.lines_uncaptioned, is_not()),
            "voice" => put(&mut self.voice, Ok(non_empty(given.text))),
            "mute_takes" => put(&mut self.mute_takes, parse_yes_or_no(given.text)),
            "colour_match" => put(&mut self.colour_match, given.share()),
            "story" => put(&mut self.story, given.or_usual(Story::default(), |it| it.text.parse())),
            "tags" => put(&mut self.is_tagged, parse_yes_or_no(given.text)),
            "anonymous" => put(&mut self.is_anonymous, parse_yes_or_no(given.text)),
            "lut" => put(&mut self.lut, Ok(given.file.cloned())),
            _ => None,
        }
    }

    pub(super) fn set(&mut self, id: Option<&str>, field: &str, given: &Given) -> Result<()> {
        let setting = match id {
            None => self.set_own(field, given),
            Some(id) => match self.items.iter_mut().find(|item| item.id == id) {
                Some(item) => item.set(field, given),
                None => self.pinned.iter_mut().find(|it| it.id == id).and_then(|it| it.set(field, given)),
            },
        };
        let known = || words::list(self.fields(id, given.cut).iter().map(|(name, _)| name));
        let unknown = || Err(Error::bad_input(format!("there is no such field here. Use one of: {}.", known())));
        setting.unwrap_or_else(unknown).map_err(|error| error.about(field))
    }
}
