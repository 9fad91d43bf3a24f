//! Changes to the fields of a cut and of its parts.

use std::{
    collections::HashMap,
    mem::take,
    path::{Path, PathBuf},
};

use shotlock_macros::changes;
use shotlock_model::{
    Error, Result,
    patch::{Patch, fields_set_in},
    sound::TrackChoice,
    words::{self, non_empty},
};

use super::{anchor::Anchor, change::find_id, *};

/// Changes to a cut or to one of its parts. A field that is left out stays as it is, and `null` brings back the usual
/// value. Times are whole frames at the project's rate. Each part has only some of these fields, and get_cut lists
/// them.
#[changes]
pub struct CutFields {
    /// How much of a shot's take or of a sound is skipped.
    #[serde(rename = "in")]
    pub skip: Option<u32>,
    /// Where a shot leaves its take. It sets the length.
    pub out: Patch<u32>,
    pub length: Patch<u32>,
    /// The playback speed, where 1 is the take's own speed.
    pub speed: Patch<f64>,
    /// Factors of the speed, as pairs of a frame of the take and a factor.
    pub ramp: Option<Envelope>,
    pub reverse: Option<bool>,
    /// By how much an item's sound starts before its picture, and ends after it.
    pub sound_lead: Option<i32>,
    pub sound_lag: Option<i32>,
    /// Places of the crop from 0 to 1, as pairs of a frame of the take and a place.
    pub crop: Option<Envelope>,
    /// A shot's or a title's size, where 1 is the usual one.
    pub scale: Patch<f64>,
    pub flip: Option<bool>,
    pub opacity: Patch<f64>,
    /// Takes a shot's grade away, before any other field of it is set.
    pub reset_grade: Option<bool>,
    /// In stops.
    pub exposure: Patch<f64>,
    /// From -100 (cool) to 100 (warm).
    pub temperature: Patch<f64>,
    /// From -100 (green) to 100 (magenta).
    pub tint: Patch<f64>,
    /// Contrast and saturation are factors.
    pub contrast: Patch<f64>,
    pub saturation: Patch<f64>,
    /// How far a grade leaves skin its colour, from 0 to 1.
    pub keep_skin: Patch<f64>,
    /// How long a shot freezes.
    pub hold: Option<u32>,
    /// Where a shot freezes. By default, it freezes at its end.
    pub hold_at: Patch<u32>,
    pub framing: Patch<Framing>,
    /// What a shot's tag calls its footage.
    pub origin: Patch<Origin>,
    /// The transition into an item.
    pub transition: Option<Transition>,
    pub transition_length: Patch<u32>,
    /// The gain of the sound, in dB.
    pub gain: Patch<f64>,
    pub mute: Option<bool>,
    /// Which of the take's sound tracks are heard.
    #[schemars(skip)]
    pub tracks: Patch<TrackChoice>,
    /// What is spoken over the item, in place of its shot's line.
    pub line: Option<String>,
    /// A sound file to play for the line.
    pub recording: Patch<PathBuf>,
    /// Whether the item grows to hold its line.
    pub stretch: Option<bool>,

    /// The words of a card, a title, a caption or a label.
    pub text: Option<String>,
    pub subtitle: Option<String>,
    /// A card's small print.
    pub footer: Option<String>,
    pub motion: Option<TitleMotion>,
    pub design: Option<TitleDesign>,
    pub backdrop: Option<Backdrop>,
    pub image: Patch<PathBuf>,
    /// A family's name, or a font file.
    pub font: Option<String>,
    /// The colour, as red, green and blue.
    pub colour: Patch<[u8; 3]>,
    /// The position across and down the picture, each from 0 to 1.
    pub position: Patch<[f32; 2]>,
    /// Where a title, a caption or a sound starts in the film.
    pub at: Option<u32>,
    /// The item that the part starts with.
    pub on: Option<String>,
    /// The file of a piece of music or an effect.
    pub file: Patch<PathBuf>,
    pub fade_in: Option<u32>,
    pub fade_out: Patch<u32>,
    /// How many dB music drops under speech.
    pub duck: Patch<f64>,
    /// Changes of a sound's gain, as pairs of a frame of its file and dB.
    pub levels: Option<Envelope>,
    /// Whether music is shortened on its beats, so that it ends with the film.
    pub fit: Option<bool>,
    /// The frame of a sound's file that lands at the film's frame `hit_at`, or on the start of the item `hit_on`.
    pub hit: Patch<u32>,
    pub hit_at: Patch<u32>,
    pub hit_on: Option<String>,

    /// The table that a signal plots.
    pub data: Patch<PathBuf>,
    pub column: Option<String>,
    /// Whether an annotation follows what it was drawn on.
    pub track: Option<bool>,
    /// An annotation's two corners, or its tail and tip, in fractions of the take's picture.
    pub points: Option<[[f32; 2]; 2]>,
    /// The frame of the take on which the points were drawn.
    pub drawn_on: Option<u32>,
    /// An alternative to `points` and `drawn_on`: a frame of the film, and the points on the film's picture.
    #[schemars(skip)]
    pub drawn: Option<(u32, [[f32; 2]; 2])>,

    /// The cut's own shape, as 9x16.
    pub aspect: Patch<Size>,
    /// Whether the cut takes in new shots from the list.
    pub follow: Option<bool>,
    /// Whether changes to the main cut are made in this one too.
    pub follow_main: Option<bool>,
    pub style: Option<TitleStyle>,
    pub captions: Option<CaptionMode>,
    pub captions_high: Option<bool>,
    /// Whether spoken lines are captioned.
    pub caption_lines: Option<bool>,
    /// The narrator's voice.
    pub voice: Option<String>,
    pub mute_takes: Option<bool>,
    /// How far the shots are graded toward the look, from 0 to 1.
    pub colour_match: Option<f64>,
    /// A .cube file.
    pub lut: Patch<PathBuf>,
    /// The shape of story that QC holds the cut to.
    pub story: Option<Story>,
    /// Whether shots are tagged with their origin and speed.
    pub tags: Option<bool>,
    pub anonymous: Option<bool>,
}

/// What the files that a change names have become, by the field's name.
pub type Assets = HashMap<&'static str, Asset>;

fn names_a_font_file(text: &str) -> bool {
    let ending = Path::new(text).extension().and_then(|ending| ending.to_str()).unwrap_or_default().to_lowercase();
    text.contains(['/', '\\']) || ["ttf", "otf", "ttc", "woff", "woff2"].contains(&ending.as_str())
}

impl CutFields {
    /// The files that must be stored first, each with its field's name.
    pub fn files(&self) -> Vec<(&'static str, &Path)> {
        let named = [
            ("data", &self.data),
            ("file", &self.file),
            ("recording", &self.recording),
            ("image", &self.image),
            ("lut", &self.lut),
        ];
        let font = self.font.as_deref().filter(|font| names_a_font_file(font)).map(|font| ("font", Path::new(font)));
        named.into_iter().filter_map(|(field, path)| Some((field, path.value()?.as_path()))).chain(font).collect()
    }

    pub fn font_family(&self) -> Option<String> {
        non_empty(self.font.as_deref().filter(|font| !names_a_font_file(font))?)
    }

    pub fn names(&self) -> Vec<String> {
        fields_set_in(self)
    }

    pub(super) fn retimes_an_item(&self) -> bool {
        self.skip.is_some()
            || self.hold.is_some()
            || self.ramp.is_some()
            || self.reverse.is_some()
            || !self.speed.is_keep()
            || [self.out, self.length, self.hold_at].iter().any(|it| !it.is_keep())
    }
}

// A part takes the fields that it has out of the change, so what is left over was not meant for it.

fn put<T>(place: &mut T, field: &mut Option<T>) {
    if let Some(value) = field.take() {
        *place = value;
    }
}

fn put_words(place: &mut String, field: &mut Option<String>) {
    put(place, &mut field.take().map(|text| text.replace("\r\n", "\n").trim().into()));
}

fn put_file(place: &mut Option<Asset>, field: &mut Patch<PathBuf>, asset: Option<&Asset>) {
    if !take(field).is_keep() {
        *place = asset.cloned();
    }
}

fn put_font(place: &mut Option<Font>, fields: &mut CutFields, assets: &Assets) {
    if let Some(font) = fields.font.take() {
        *place = assets.get("font").cloned().map(Font::File).or_else(|| non_empty(&font).map(Font::Family));
    }
}

impl Title {
    fn take_fields(&mut self, fields: &mut CutFields, assets: &Assets) {
        put_words(&mut self.text, &mut fields.text);
        put_words(&mut self.subtitle, &mut fields.subtitle);
        put_file(&mut self.image, &mut fields.image, assets.get("image"));
        put_font(&mut self.font, fields, assets);
        take(&mut fields.colour).apply_to(&mut self.colour);
        take(&mut fields.position).apply_to(&mut self.position);
        take(&mut fields.scale).apply_to(&mut self.scale);
        put(&mut self.motion, &mut fields.motion);
        if self.has_a_design() {
            put(&mut self.design, &mut fields.design);
        }
    }

    pub(super) fn has_a_design(&self) -> bool {
        matches!(self.kind, TitleKind::Title | TitleKind::EndCard)
    }
}

impl Annotation {
    fn take_fields(&mut self, fields: &mut CutFields, assets: &Assets) {
        if self.kind == AnnotationKind::Signal {
            put_file(&mut self.data, &mut fields.data, assets.get("data"));
            return put_words(&mut self.text, &mut fields.column);
        }
        if self.kind != AnnotationKind::Zoom {
            put_words(&mut self.text, &mut fields.text);
        }
        put(&mut self.follows, &mut fields.track);
        put(&mut self.points, &mut fields.points);
        put(&mut self.drawn_on, &mut fields.drawn_on);
    }
}

impl Sound {
    fn take_fields(&mut self, fields: &mut CutFields, assets: &Assets, cut: &Cut) -> Result<()> {
        let usual = Self::usual(self.is_music, cut.rate);
        put(&mut self.levels, &mut fields.levels);
        if self.is_music {
            put(&mut self.fit, &mut fields.fit);
        }
        if fields.hit == Patch::Clear {
            self.hit_at = None;
        }
        take(&mut fields.hit).apply_to(&mut self.hit);
        if let Some(label) = fields.hit_on.take() {
            fields.hit_at = Patch::Set(start_of(&label, cut).map_err(|error| error.about("hit_on"))?);
        }
        let on_its_item =
            |frame: &u32| Ok(Anchor { timing: None, take_starts: Default::default(), ..Anchor::at(*frame, cut) });
        take(&mut fields.hit_at).try_map(on_its_item)?.apply_to(&mut self.hit_at);
        put_file(&mut self.file, &mut fields.file, assets.get("file"));
        put(&mut self.skip, &mut fields.skip);
        put(&mut self.fade_in, &mut fields.fade_in);
        take(&mut fields.gain).apply_or(&mut self.gain_db, usual.gain_db);
        take(&mut fields.fade_out).apply_or(&mut self.fade_out, usual.fade_out);
        take(&mut fields.duck).apply_or(&mut self.duck_db, usual.duck_db);
        match self.hit.zip(self.file.as_ref()) {
            Some((hit, file)) if cut.rate.seconds(hit) >= file.seconds => {
                Err(Error::bad_input(format!("hit: {} lasts only {} s.", file.name, words::decimal(file.seconds, 2))))
            }
            _ => Ok(()),
        }
    }
}

fn start_of(label: &str, cut: &Cut) -> Result<u32> {
    let id = find_id(label, cut.items.iter().map(|item| &item.id))?;
    Ok(cut.clip(&id).map_or(0, |item| item.start))
}

impl ItemEdit {
    /// The fields that say which frames of the take are shown. Gives the length that they ask for.
    fn take_timing(&mut self, fields: &mut CutFields) -> Result<Patch<u32>> {
        if let Some(skip) = fields.skip.take() {
            (self.skip, self.phase) = (skip, 0.0);
        }
        take(&mut fields.speed).apply_to(&mut self.speed);
        put(&mut self.ramp, &mut fields.ramp);
        put(&mut self.reverse, &mut fields.reverse);
        // The out point depends on the start and the speed, so it is worked out after them.
        let length_to = |out: &u32| Ok(self.pace().frames_between(self.skip.into(), (*out).into()).round() as u32);
        let (length, out) = (take(&mut fields.length), take(&mut fields.out));
        if out.is_keep() { Ok(length) } else { out.try_map(length_to) }
    }

    /// The fields of a shot's framing, placing and colour.
    fn take_picture(&mut self, fields: &mut CutFields, assets: &Assets, cut: &Cut) {
        if !fields.framing.is_keep() {
            self.crop = Envelope::default();
        }
        take(&mut fields.framing).apply_to(&mut self.framing);
        if self.shot.is_none() {
            return;
        }
        put(&mut self.crop, &mut fields.crop);
        take(&mut fields.origin).apply_to(&mut self.origin);
        let usual = Placing::default();
        take(&mut fields.scale).apply_or(&mut self.placing.scale, usual.scale);
        take(&mut fields.position).apply_or(&mut self.placing.position, usual.position);
        take(&mut fields.opacity).apply_or(&mut self.placing.opacity, usual.opacity);
        put(&mut self.placing.flip, &mut fields.flip);
        put_file(&mut self.lut, &mut fields.lut, assets.get("lut"));

        let usual = Grade::default();
        if fields.reset_grade.take() == Some(true) {
            self.grade = usual;
            self.matched.clear();
        }
        // Where the take on show has a matched grade, that is the one that a person sees and adjusts.
        let shown = cut.clip(&self.id).and_then(|clip| clip.source.as_ref());
        let grade = shown.and_then(|source| self.matched.get_mut(&source.media)).unwrap_or(&mut self.grade);
        take(&mut fields.exposure).apply_or(&mut grade.exposure, usual.exposure);
        take(&mut fields.temperature).apply_or(&mut grade.temperature, usual.temperature);
        take(&mut fields.tint).apply_or(&mut grade.tint, usual.tint);
        take(&mut fields.contrast).apply_or(&mut grade.contrast, usual.contrast);
        take(&mut fields.saturation).apply_or(&mut grade.saturation, usual.saturation);
        take(&mut fields.keep_skin).apply_or(&mut grade.keep_skin, usual.keep_skin);
    }

    fn take_fields(&mut self, fields: &mut CutFields, assets: &Assets, cut: &Cut) -> Result<()> {
        self.take_timing(fields)?.apply_to(&mut self.frames);
        self.take_picture(fields, assets, cut);
        put(&mut self.sound_lead, &mut fields.sound_lead);
        put(&mut self.sound_lag, &mut fields.sound_lag);
        if !fields.hold_at.is_keep() {
            (self.hold_passed, self.hold_take_starts) = Default::default();
        }
        if let Some(choice) = fields.tracks.value() {
            let item = cut.items.iter().find(|item| item.id == self.id);
            let sound = item.and_then(|item| item.source.as_ref()?.info.sound.clone());
            let sound = sound.ok_or_else(|| Error::bad_input("The item has no take with sound."));
            sound.and_then(|mut sound| sound.choose(choice).map(drop)).map_err(|error| error.about("tracks"))?;
        }
        take(&mut fields.hold_at).apply_to(&mut self.hold_at);

        take(&mut fields.tracks).apply_to(&mut self.tracks);
        take(&mut fields.transition_length).apply_to(&mut self.transition_frames);
        take(&mut fields.gain).apply_or(&mut self.gain_db, 0.0);
        put(&mut self.hold, &mut fields.hold);
        put(&mut self.transition, &mut fields.transition);
        put(&mut self.mute, &mut fields.mute);
        put(&mut self.stretch, &mut fields.stretch);
        put(&mut self.line, &mut fields.line.take().map(|line| non_empty(&line)));
        if !fields.recording.is_keep() {
            self.recorded_line = None;
        }
        put_file(&mut self.recording, &mut fields.recording, assets.get("recording"));
        if let Some(card) = &mut self.card {
            card.take_fields(fields, assets);
            put_words(&mut card.footer, &mut fields.footer);
            put(&mut card.backdrop, &mut fields.backdrop);
        }
        Ok(())
    }
}

impl Overlay {
    fn take_fields(&mut self, fields: &mut CutFields, assets: &Assets, cut: &Cut) -> Result<()> {
        if let Some(label) = fields.on.take() {
            self.at = Anchor::at(start_of(&label, cut).map_err(|error| error.about("on"))?, cut);
        }
        if let Some(frame) = fields.at.take() {
            // Music keeps its place in time, so that cuts can be moved on to its beats.
            self.at = if self.is_music() { Anchor::in_film(frame) } else { Anchor::at(frame, cut) };
        }
        take(&mut fields.length).apply_to(&mut self.frames);
        match &mut self.what {
            Attachment::Title(title_text) => title_text.take_fields(fields, assets),
            Attachment::Annotation(annotation) => annotation.take_fields(fields, assets),
            Attachment::Caption(text) | Attachment::Marker(text) => put_words(text, &mut fields.text),
            Attachment::Cover(cover) => {
                cover.clip.take_timing(fields)?.apply_to(&mut self.frames);
                cover.clip.take_picture(fields, assets, cut);
                put(&mut cover.fade_in, &mut fields.fade_in);
                take(&mut fields.fade_out).apply_or(&mut cover.fade_out, 0);
            }
            Attachment::Sound(sound) => sound.take_fields(fields, assets, cut)?,
        }
        Ok(())
    }
}

impl Edit {
    fn take_own_fields(&mut self, fields: &mut CutFields, assets: &Assets) {
        take(&mut fields.aspect).apply_to(&mut self.aspect);
        take(&mut fields.fade_out).apply_or(&mut self.fade_out, 0);
        put(&mut self.is_closed, &mut fields.follow.take().map(|follows| !follows));
        put(&mut self.lines_uncaptioned, &mut fields.caption_lines.take().map(|captioned| !captioned));
        put(&mut self.voice, &mut fields.voice.take().map(|voice| non_empty(&voice)));
        put(&mut self.follows_main, &mut fields.follow_main);
        put(&mut self.style, &mut fields.style);
        put(&mut self.captions, &mut fields.captions);
        put(&mut self.captions_high, &mut fields.captions_high);
        put(&mut self.mute_takes, &mut fields.mute_takes);
        put(&mut self.colour_match, &mut fields.colour_match);
        put(&mut self.story, &mut fields.story);
        put(&mut self.is_tagged, &mut fields.tags);
        put(&mut self.is_anonymous, &mut fields.anonymous);
        put_font(&mut self.font, fields, assets);
        put_file(&mut self.lut, &mut fields.lut, assets.get("lut"));
    }

    /// Sets the fields of one part of the cut or, with no `id`, of the cut itself.
    pub(super) fn set(&mut self, id: Option<&str>, mut fields: CutFields, assets: &Assets, cut: &Cut) -> Result<()> {
        if id.is_none() {
            self.take_own_fields(&mut fields, assets);
        } else if let Some(item) = self.items.iter_mut().find(|item| Some(&*item.id) == id) {
            item.take_fields(&mut fields, assets, cut)?;
        } else if let Some(pinned) = self.pinned.iter_mut().find(|pinned| Some(&*pinned.id) == id) {
            pinned.take_fields(&mut fields, assets, cut)?;
        }
        match fields.names().first() {
            Some(field) => Err(no_such_field(&self.fields(id, cut)).about(field)),
            None => Ok(()),
        }
    }
}

pub(super) fn no_such_field(known: &Fields) -> Error {
    let advice = match known.as_slice() {
        [] => "`cut show` lists each part's fields.".into(),
        known => format!("Use one of: {}.", words::list(known.iter().map(|(name, _)| name))),
    };
    Error::bad_input(format!("there is no such field here. {advice}"))
}
