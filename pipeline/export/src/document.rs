//! Pages of a PDF, and SVG files, as pictures.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread,
};

use hayro::{
    PixmapSettings, RenderCache, RenderSettings,
    hayro_interpret::InterpreterSettings,
    hayro_syntax::{LoadPdfError, Pdf},
    vello_cpu::color::palette::css::WHITE,
};
use image::{RgbaImage, imageops};
use resvg::usvg::{FontdbResolver, ImageHrefResolver, Options, Resolvers, Tree, fontdb};
use shotlock_model::{Error, Result, media::Size};

use crate::{figure::content_of, text::type_set::SANS};

/// A drawing that can be drawn at any size.
pub enum VectorFile {
    Pdf(Box<Pdf>),
    Svg(Box<Tree>),
}

/// It has room for the deepest nesting that the SVG reader accepts.
const STACK_BYTES: usize = 128 << 20;

/// The readers take any bytes, and a fault in one must not end the program.
fn guarded<T: Send>(read: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let ended = thread::scope(|scope| {
        thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, read).ok()?.join().ok()
    });
    ended.unwrap_or_else(|| Err(Error::bad_media("it could not be drawn. Save it as PNG.")))
}

fn scale_within([width, height]: [f32; 2], bounds: Size) -> Result<f32> {
    let scale = (bounds.width as f32 / width).min(bounds.height as f32 / height);
    Some(scale)
        .filter(|scale| width.min(height) * scale >= 2.0)
        .ok_or_else(|| Error::bad_media("it has no size that can be shown."))
}

impl VectorFile {
    pub fn pdf(bytes: Vec<u8>) -> Result<Self> {
        guarded(|| match Pdf::new(bytes) {
            Ok(pdf) => Ok(Self::Pdf(pdf.into())),
            Err(LoadPdfError::Decryption(_)) => Err(Error::bad_media("it has a password. Save it again without one.")),
            Err(LoadPdfError::Invalid) => Err(Error::bad_media("it is not a whole PDF.")),
        })
    }

    /// Pictures that the file holds are drawn, and one that it only names is refused and never read.
    pub fn svg(bytes: &[u8]) -> Result<Self> {
        let mut fonts = fontdb::Database::new();
        fonts.load_system_fonts();
        // Words in a font that this machine lacks are set in the bundled one, and are not lost.
        let own = fonts.load_font_source(fontdb::Source::Binary(Arc::new(SANS)));
        let family = own.first().and_then(|&id| Some(fonts.face(id)?.families.first()?.0.clone())).unwrap_or_default();
        fonts.set_serif_family(&family);
        fonts.set_sans_serif_family(&family);
        guarded(|| {
            let links_out = AtomicBool::new(false);
            let image_href = ImageHrefResolver {
                resolve_string: Box::new(|_, _, _| {
                    links_out.store(true, Ordering::Relaxed);
                    None
                }),
                ..ImageHrefResolver::default()
            };
            let (options, font) =
                (Options { font_family: family, ..Options::default() }, FontdbResolver::new(move || fonts));
            let tree = Tree::from_data(bytes, &options, &Resolvers { image_href, font: &font })
                .map_err(|cause| Error::bad_media(format!("it is not an SVG that can be read: {cause}.")))?;
            if links_out.load(Ordering::Relaxed) {
                return Err(Error::bad_media(
                    "it links to a picture in another file. Save it with its pictures embedded.",
                ));
            }
            Ok(Self::Svg(tree.into()))
        })
    }

    pub fn pages(&self) -> usize {
        match self {
            Self::Pdf(pdf) => pdf.pages().len(),
            Self::Svg(_) => 1,
        }
    }

    /// The page at this index, as large as fits within `bounds`.
    pub fn page(&self, index: usize, bounds: Size) -> Result<RgbaImage> {
        let missing = || Error::bad_input(format!("it has {}.", shotlock_model::words::count(self.pages(), "page")));
        let picture = guarded(|| match self {
            Self::Pdf(pdf) => {
                let page = pdf.pages().get(index).ok_or_else(missing)?;
                let scale = scale_within(page.render_dimensions().into(), bounds)?;
                let settings = PixmapSettings { x_scale: scale, y_scale: scale, bg_color: WHITE };
                let drawn = hayro::render(
                    page,
                    &RenderCache::new(),
                    &InterpreterSettings::default(),
                    &RenderSettings::default(),
                    &settings,
                );
                Ok(RgbaImage::from_raw(drawn.width().into(), drawn.height().into(), drawn.data_as_u8_slice().into()))
            }
            Self::Svg(_) if index > 0 => Err(missing()),
            Self::Svg(tree) => {
                let sides = [tree.size().width(), tree.size().height()];
                let scale = scale_within(sides, bounds)?;
                let [width, height] = sides.map(|side| (side * scale).round() as u32);
                Ok(tiny_skia::Pixmap::new(width, height).and_then(|mut drawn| {
                    resvg::render(tree, tiny_skia::Transform::from_scale(scale, scale), &mut drawn.as_mut());
                    RgbaImage::from_raw(width, height, drawn.take_demultiplied())
                }))
            }
        })?;
        picture.ok_or_else(|| Error::bad_media("it has no size that can be shown."))
    }

    /// The page without its empty margins.
    pub fn figure(&self, index: usize, bounds: Size) -> Result<RgbaImage> {
        let page = self.page(index, bounds)?;
        let [left, top, width, height] = content_of(&page);
        let is_blank = page.pixels().all(|pixel| pixel == page.get_pixel(0, 0));
        match page.get_pixel(0, 0).0 {
            [255, 255, 255, _] | [.., 0] if is_blank => Err(Error::bad_media("that page is blank.")),
            [255, 255, 255, _] | [.., 0] => Ok(imageops::crop_imm(&page, left, top, width, height).to_image()),
            // A coloured ground is part of the figure.
            _ => Ok(page),
        }
    }
}
