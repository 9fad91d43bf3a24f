//! What a stand-in delivers: the picture that it was given, or a pattern, as a small still or clip.

use std::{
    collections::HashMap,
    fs,
    io::Cursor,
    process::Command,
    sync::{LazyLock, Mutex},
};

use image::{ImageFormat, RgbImage, imageops::FilterType};

use crate::locked;

const SIZE: (u32, u32) = (320, 180);

type Clips = HashMap<(Vec<u8>, u64), Vec<u8>>;

pub(crate) fn still(given: Option<&[u8]>) -> Vec<u8> {
    let pattern = || RgbImage::from_fn(SIZE.0, SIZE.1, |x, y| [(x / 20 * 15) as u8, (y / 20 * 25) as u8, 128].into());
    let scaled = |picture: image::DynamicImage| picture.resize_to_fill(SIZE.0, SIZE.1, FilterType::Triangle).to_rgb8();
    let (picture, mut png) = (given.and_then(|bytes| image::load_from_memory(bytes).ok()), Cursor::new(Vec::new()));
    picture.map_or_else(pattern, scaled).write_to(&mut png, ImageFormat::Png).expect("a PNG");
    png.into_inner()
}

/// A slow zoom, at 24 fps.
pub(crate) fn clip(given: Option<&[u8]>, seconds: f64) -> Vec<u8> {
    static MADE: LazyLock<Mutex<Clips>> = LazyLock::new(Mutex::default);
    let frames = (seconds * 24.0).round().max(1.0) as u64;
    let render = || {
        let folder = tempfile::tempdir().expect("a temporary folder");
        fs::write(folder.path().join("start.png"), still(given)).expect("the start is written");
        let zoom = format!("zoompan=z=1+on/400:d={frames}:s={}x{}:fps=24", SIZE.0, SIZE.1);
        let arguments = format!(
            "-v error -i start.png -vf {zoom} -pix_fmt yuv420p -preset ultrafast -movflags +faststart clip.mp4"
        );
        Command::new("ffmpeg").current_dir(&folder).args(arguments.split(' ')).status().expect("FFmpeg is installed");
        fs::read(folder.path().join("clip.mp4")).expect("FFmpeg made the clip")
    };
    locked(&MADE).entry((given.unwrap_or_default().into(), frames)).or_insert_with(render).clone()
}

/// With `id` at its end, in a box that players skip, so that a test can tell whose result a take is.
pub(crate) fn signed(file: Vec<u8>, id: &str) -> Vec<u8> {
    [&file[..], &(id.len() as u32 + 8).to_be_bytes(), b"free", id.as_bytes()].concat()
}
