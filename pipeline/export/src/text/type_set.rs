//! Shapes and draws text. What the bundled faces lack comes from the system's fonts.

use std::{
    collections::{BTreeSet, HashMap},
    fs,
    path::{Path, PathBuf},
    sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError},
};

use cosmic_text::{
    Align, Attrs, Buffer, Color, Family, FontSystem, Metrics, Shaping, SwashCache, Weight, Wrap, fontdb,
};
use image::RgbaImage;
use shotlock_model::{Error, Result, error::AtPath, words};

use super::sheet::dab;

pub(crate) static SANS: &[u8] = include_bytes!("../../../../assets/fonts/Inter-Medium.otf");
/// The bundled faces go by names and weights of our own, so that an installed copy cannot replace one, and so that the
/// system's regular and bold faces are found to go with them.
static BUNDLED: [(&str, Weight, &[u8]); 4] = [
    ("Shotlock Sans", Weight::NORMAL, SANS),
    ("Shotlock Sans Bold", Weight::BOLD, include_bytes!("../../../../assets/fonts/Inter-SemiBold.otf")),
    ("Shotlock Serif", Weight::NORMAL, include_bytes!("../../../../assets/fonts/EBGaramond12-Regular.otf")),
    ("Shotlock Display", Weight::BOLD, include_bytes!("../../../../assets/fonts/LeagueSpartan-Bold.otf")),
];

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Face {
    Sans,
    SansBold,
    Serif,
    Display,
    Family(String),
    File(PathBuf),
}

struct Fonts {
    system: FontSystem,
    glyphs: SwashCache,
    files: HashMap<PathBuf, String>,
}

/// Reading the system's fonts is slow, so the second set, which includes them, is made only where the bundled faces
/// will not do.
static FONTS: [LazyLock<Mutex<Fonts>>; 2] =
    [LazyLock::new(|| Fonts::new(false).into()), LazyLock::new(|| Fonts::new(true).into())];

fn fonts(with_system: bool) -> MutexGuard<'static, Fonts> {
    FONTS[usize::from(with_system)].lock().unwrap_or_else(PoisonError::into_inner)
}

fn add(
    database: &mut fontdb::Database,
    name: &str,
    weight: Weight,
    bytes: Arc<dyn AsRef<[u8]> + Send + Sync>,
) -> Option<()> {
    let mut alone = fontdb::Database::new();
    let id = *alone.load_font_source(fontdb::Source::Binary(bytes)).first()?;
    let families = vec![(name.into(), fontdb::Language::English_UnitedStates)];
    let (style, stretch) = (fontdb::Style::Normal, fontdb::Stretch::Normal);
    database.push_face_info(fontdb::FaceInfo { families, weight, style, stretch, ..alone.face(id)?.clone() });
    Some(())
}

fn add_file(database: &mut fontdb::Database, name: &str, path: &Path) -> Result<()> {
    let bytes = Arc::new(fs::read(path).at(path)?);
    add(database, name, Weight::NORMAL, bytes).ok_or_else(|| Error::bad_media("it is not a TrueType or OpenType font."))
}

pub fn check_font(path: &Path) -> Result<()> {
    add_file(&mut fontdb::Database::new(), "", path)
}

pub fn check_family(name: &str) -> Result<()> {
    fonts(true).family(&Face::Family(name.into())).map(drop)
}

impl Fonts {
    fn new(with_system: bool) -> Self {
        let mut database = fontdb::Database::new();
        for (name, weight, bytes) in BUNDLED {
            add(&mut database, name, weight, Arc::new(bytes));
        }
        if with_system {
            database.load_system_fonts();
        }
        Self {
            system: FontSystem::new_with_locale_and_db("en-US".into(), database),
            glyphs: SwashCache::new(),
            files: HashMap::new(),
        }
    }

    fn family(&mut self, face: &Face) -> Result<(String, Weight)> {
        let bundled = |nth: usize| Ok((BUNDLED[nth].0.into(), BUNDLED[nth].1));
        match face {
            Face::Sans => bundled(0),
            Face::SansBold => bundled(1),
            Face::Serif => bundled(2),
            Face::Display => bundled(3),
            Face::Family(name) => {
                let named = |face: &fontdb::FaceInfo| {
                    Some((face.families.iter().find(|it| it.0.eq_ignore_ascii_case(name))?.0.clone(), face.weight))
                };
                let found = self
                    .system
                    .db()
                    .faces()
                    .filter_map(named)
                    .min_by_key(|(_, weight)| weight.0.abs_diff(Weight::NORMAL.0));
                found.ok_or_else(|| {
                    Error::bad_input(format!(
                        "the font \"{name}\" is not installed. Install it, or give its .ttf or .otf file."
                    ))
                })
            }
            Face::File(path) => {
                if !self.files.contains_key(path) {
                    let name = format!("Shotlock File {}", self.files.len());
                    add_file(self.system.db_mut(), &name, path)?;
                    self.files.insert(path.clone(), name);
                }
                Ok((self.files[path].clone(), Weight::NORMAL))
            }
        }
    }
}

pub(crate) struct Setting<'a> {
    pub face: &'a Face,
    pub pixels: f32,
    /// The space between letters, and the space between lines, are shares of the size.
    pub spacing: f32,
    pub leading: f32,
    pub room: f32,
    pub is_centred: bool,
}

pub(crate) struct Paragraph {
    buffer: Buffer,
    with_system: bool,
    pub sides: [f32; 2],
}

impl Paragraph {
    /// Setting the text fails where no font has one of the characters.
    pub fn set(text: &str, setting: &Setting) -> Result<Self> {
        let paragraph = Self::set_anyhow(text, setting)?;
        match paragraph.lacking() {
            lacking if lacking.is_empty() => Ok(paragraph),
            lacking => Err(Error::bad_input(format!(
                "no font on this machine has {}. Install one that does, such as Noto.",
                words::list(lacking)
            ))),
        }
    }

    /// A character that no font has is drawn as a box.
    pub(crate) fn set_anyhow(text: &str, setting: &Setting) -> Result<Self> {
        let is_bundled = !matches!(setting.face, Face::Family(_) | Face::File(_));
        let plain = is_bundled.then(|| Self::shaped(text, setting, false)).transpose()?;
        plain.filter(|plain| plain.lacking().is_empty()).map_or_else(|| Self::shaped(text, setting, true), Ok)
    }

    fn shaped(text: &str, setting: &Setting, with_system: bool) -> Result<Self> {
        let (mut fonts, pixels) = (fonts(with_system), setting.pixels.max(1.0));
        let (family, weight) = fonts.family(setting.face)?;
        // Spacing would pull joined scripts apart.
        let spacing = if text.chars().all(|c| c < '\u{530}' || ('\u{2000}'..'\u{2100}').contains(&c)) {
            setting.spacing
        } else {
            0.0
        };
        let attributes = Attrs::new().family(Family::Name(&family)).weight(weight).letter_spacing(spacing);
        let text: String = text.chars().map(|c| if c.is_control() && c != '\n' { ' ' } else { c }).collect();
        let mut buffer = Buffer::new_empty(Metrics::new(pixels, pixels * setting.leading));
        buffer.set_wrap(Wrap::Word);
        buffer.set_text(&text, &attributes, Shaping::Advanced, setting.is_centred.then_some(Align::Center));
        let mut sides = [setting.room, 0.0];
        // The second round aligns the lines within the widest of them.
        for _ in 0..2 {
            buffer.set_size(Some(sides[0] + 1.0), None);
            buffer.shape_until_scroll(&mut fonts.system, false);
            sides = buffer
                .layout_runs()
                .fold([0.0; 2], |[widest, down], run| [run.line_w.max(widest), down + run.line_height]);
        }
        Ok(Self { buffer, with_system, sides })
    }

    /// How far below the top the first line's baseline lies.
    pub(super) fn baseline(&self) -> f32 {
        self.buffer.layout_runs().next().map_or(0.0, |run| run.line_y)
    }

    /// The words of each line, and its baseline.
    pub(super) fn lines(&self) -> impl Iterator<Item = (&str, f32)> {
        self.buffer.layout_runs().filter_map(|run| {
            let [start, end] = [run.glyphs.iter().map(|it| it.start).min()?, run.glyphs.iter().map(|it| it.end).max()?];
            Some((run.text.get(start..end)?.trim(), run.line_y))
        })
    }

    fn lacking(&self) -> BTreeSet<String> {
        let runs = self.buffer.layout_runs();
        let glyphs = runs.flat_map(|run| {
            run.glyphs
                .iter()
                .filter(|glyph| glyph.glyph_id == 0)
                .filter_map(move |glyph| run.text.get(glyph.start..glyph.end))
        });
        glyphs.filter(|text| !text.trim().is_empty()).map(Into::into).collect()
    }

    pub fn draw(mut self, sheet: &mut RgbaImage, [left, top]: [f32; 2], [r, g, b]: [u8; 3]) {
        let Fonts { system, glyphs, .. } = &mut *fonts(self.with_system);
        self.buffer.draw(system, glyphs, Color::rgb(r, g, b), |x, y, _, _, colour| {
            dab(
                sheet,
                [left.round() as i32 + x, top.round() as i32 + y],
                [colour.r(), colour.g(), colour.b()],
                f32::from(colour.a()) / 255.0,
            );
        });
    }
}
