//! Shows a cut's parts as named fields of text, for the command line and the window's inspector.

use shotlock_model::{time::Rate, words::decimal};

use super::{Cut, Envelope, anchor::Locator, edit::*, title::*};

pub type Fields = Vec<(&'static str, String)>;

fn time(frames: u32, rate: Rate) -> String {
    let seconds = decimal(rate.seconds(frames), 2);
    let is_exact = seconds.parse().is_ok_and(|seconds: f64| (seconds * rate.fps() - f64::from(frames)).abs() < 0.06);
    if is_exact { format!("{seconds}s") } else { format!("{frames}f") }
}

fn offset(frames: i32, rate: Rate) -> String {
    format!("{}{}", if frames < 0 { "-" } else { "" }, time(frames.unsigned_abs(), rate))
}

fn percent(share: f64) -> String {
    format!("{}%", decimal(share * 100.0, 1))
}

/// Keys as they are typed, such as `0s:1, 1.5s:0.3`.
pub fn write_keys(keys: &Envelope, rate: Rate) -> String {
    Vec::from_iter(keys.0.iter().map(|&(at, value)| format!("{}:{}", time(at, rate), decimal(value, 3)))).join(", ")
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

impl Title {
    fn fields(&self) -> Fields {
        let mut fields = vec![
            ("text", self.text.clone()),
            ("subtitle", self.subtitle.clone()),
            ("image", name_of(self.image.as_ref())),
            ("font", font_name(self.font.as_ref())),
            ("colour", self.colour.map(|[r, g, b]| format!("#{r:02x}{g:02x}{b:02x}")).unwrap_or_default()),
            ("position", self.position.map(|[x, y]| format!("{x}, {y}")).unwrap_or_default()),
        ];
        fields.extend([("scale", percent(self.scale.unwrap_or(1.0))), ("motion", self.motion.to_string())]);
        if self.has_a_design() {
            fields.push(("design", self.design.to_string()));
        }
        fields.retain(|(name, _)| self.kind != TitleKind::Logo || !["text", "subtitle", "font"].contains(name));
        fields
    }
}

impl ItemEdit {
    /// The fields of a shot's picture, which a cover has too.
    fn picture_fields(&self, cut: &Cut) -> Fields {
        let framing = match self.framing {
            None => String::new(),
            Some(Framing::Fit) => "fit".into(),
            Some(Framing::Blur) => "blur".into(),
            Some(Framing::Fill) => "fill".into(),
            Some(Framing::Follow) => "follow".into(),
            Some(Framing::At(at)) => format!("{:.0}%", at * 100.0),
        };
        let grade = cut.clip(&self.id).map_or(self.grade, |clip| clip.grade);
        let Placing { scale, position: [x, y], flip, opacity } = self.placing;
        vec![
            ("in", time(self.skip, cut.rate)),
            ("speed", decimal(self.speed(), 3)),
            ("ramp", write_keys(&self.ramp, cut.rate)),
            ("reverse", yes_or_no(self.reverse)),
            ("framing", framing),
            ("crop", write_keys(&self.crop, cut.rate)),
            ("scale", percent(scale)),
            ("position", format!("{x}, {y}")),
            ("flip", yes_or_no(flip)),
            ("opacity", percent(opacity)),
            ("origin", self.origin.map(|it| it.to_string()).unwrap_or_default()),
            ("exposure", decimal(grade.exposure, 2)),
            ("temperature", decimal(grade.temperature, 1)),
            ("tint", decimal(grade.tint, 1)),
            ("contrast", percent(grade.contrast)),
            ("saturation", percent(grade.saturation)),
            ("keep_skin", percent(grade.keep_skin)),
            ("lut", name_of(self.lut.as_ref())),
        ]
    }

    fn fields(&self, cut: &Cut) -> Fields {
        let rate = cut.rate;
        let optional = |frames: Option<u32>| frames.map(|frames| time(frames, rate)).unwrap_or_default();
        let mut fields = Fields::new();
        if let Some(card) = &self.card {
            fields.extend(card.fields());
            fields.extend([("footer", card.footer.clone()), ("backdrop", card.backdrop.to_string())]);
        }
        fields.push(("length", optional(self.frames)));
        if self.shot.is_some() {
            fields.extend(self.picture_fields(cut));
            fields.swap(0, 1);
            fields.extend([("hold", time(self.hold, rate)), ("hold_at", optional(self.hold_at))]);
        }
        fields.extend([
            ("transition", self.transition.to_string()),
            ("transition_length", optional(self.transition_frames)),
        ]);
        let sound = [
            ("gain", decimal(self.gain_db, 1)),
            ("mute", yes_or_no(self.mute)),
            ("sound_lag", offset(self.sound_lag, rate)),
            ("tracks", self.tracks.as_ref().map(ToString::to_string).unwrap_or_default()),
        ];
        fields.extend(sound.into_iter().filter(|_| self.shot.is_some()));
        fields.push(("sound_lead", offset(self.sound_lead, rate)));
        fields.extend([
            ("line", self.line.clone().unwrap_or_default()),
            ("recording", name_of(self.recording.as_ref())),
            ("stretch", yes_or_no(self.stretch)),
        ]);
        fields
    }
}

impl Overlay {
    /// The overlay's fields. `start` is `None` where the overlay is not in the film.
    fn fields(&self, start: Option<u32>, cut: &Cut) -> Fields {
        let rate = cut.rate;
        let optional = |frames: Option<u32>| frames.map(|frames| time(frames, rate)).unwrap_or_default();
        let mut fields = match &self.what {
            Attachment::Title(title_text) => title_text.fields(),
            Attachment::Annotation(annotation) => annotation.fields(),
            Attachment::Caption(text) | Attachment::Marker(text) => vec![("text", text.clone())],
            Attachment::Cover(cover) => {
                let fades = vec![("fade_in", time(cover.fade_in, rate)), ("fade_out", time(cover.fade_out, rate))];
                [cover.clip.picture_fields(cut), fades].concat()
            }
            Attachment::Sound(sound) => vec![
                ("file", name_of(sound.file.as_ref())),
                ("in", time(sound.skip, rate)),
                ("gain", decimal(sound.gain_db, 1)),
                ("fade_in", time(sound.fade_in, rate)),
                ("fade_out", time(sound.fade_out, rate)),
                ("duck", decimal(sound.duck_db, 1)),
                ("levels", write_keys(&sound.levels, rate)),
                ("fit", yes_or_no(sound.fit)),
                ("hit", optional(sound.hit)),
                ("hit_at", optional(sound.landing(cut))),
            ],
        };
        fields.extend([("at", optional(start)), ("length", optional(self.frames))]);
        fields.retain(|&(name, _)| match name {
            "fit" => self.is_music(),
            "length" => !matches!(self.what, Attachment::Marker(_)),
            _ => true,
        });
        fields
    }
}

impl Edit {
    /// The fields of one part of the cut or, with no `id`, of the cut itself.
    pub fn fields(&self, id: Option<&str>, cut: &Cut) -> Fields {
        let Some(id) = id else {
            return vec![
                ("aspect", self.aspect.map(|it| format!("{}:{}", it.width, it.height)).unwrap_or_default()),
                ("follow", yes_or_no(!self.is_closed)),
                ("follow_main", yes_or_no(self.follows_main)),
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
        let of_item = self.items.iter().find(|item| item.id == id).map(|item| item.fields(cut));
        let of_pinned = |pinned: &Overlay| pinned.fields(Locator::new(self, cut).place(pinned).frame(), cut);
        of_item.or_else(|| self.pinned.iter().find(|it| it.id == id).map(of_pinned)).unwrap_or_default()
    }
}
