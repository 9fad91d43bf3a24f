//! A display of the harness's own, which nobody sees and whose pixels can be read.

use std::{
    fs,
    io::{BufRead, BufReader},
    os::unix::fs::FileExt,
    process::Stdio,
};

use image::RgbImage;
use tempfile::TempDir;

use crate::process::{Tethered, installed};

const WIDTH: u32 = 1920;
const HEIGHT: u32 = 1200;

pub struct Screen {
    pub display: String,
    _server: Tethered,
    folder: TempDir,
}

impl Screen {
    pub fn start() -> Self {
        let folder = TempDir::new().expect("a temporary folder");
        let mut xvfb = Tethered::command();
        xvfb.arg(installed("Xvfb")).args(["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-nocursor"]);
        xvfb.args(["-screen", "0", &format!("{WIDTH}x{HEIGHT}x24"), "-fbdir"]).arg(folder.path());
        let mut server = Tethered(xvfb.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("Xvfb starts"));
        let mut number = String::new();
        BufReader::new(server.0.stdout.as_mut().expect("a pipe"))
            .read_line(&mut number)
            .expect("Xvfb names its display");
        assert!(!number.is_empty(), "Xvfb found no free display");
        Self { display: format!(":{}", number.trim()), _server: server, folder }
    }

    /// Read from the frame buffer, since WebDriver's own screenshot never returns while compositing is off.
    pub fn picture(&self) -> RgbImage {
        let dump = fs::read(self.folder.path().join("Xvfb_screen0")).expect("Xvfb's frame buffer");
        // An XWD file ends in its pixels: blue, green, red and a spare byte.
        let pixels = &dump[dump.len() - (WIDTH * HEIGHT * 4) as usize..];
        let rgb = pixels.chunks_exact(4).flat_map(|pixel| [pixel[2], pixel[1], pixel[0]]).collect();
        RgbImage::from_raw(WIDTH, HEIGHT, rgb).expect("a whole screen")
    }

    /// The green of a few pixels, quickly enough to ask every millisecond.
    pub fn greens_at(&self, points: &[[u32; 2]]) -> Vec<u8> {
        let dump = fs::File::open(self.folder.path().join("Xvfb_screen0")).expect("Xvfb's frame buffer");
        let start = dump.metadata().expect("its length").len() - u64::from(WIDTH * HEIGHT * 4);
        let green = |&[x, y]: &[u32; 2]| {
            let mut pixel = [0; 4];
            dump.read_exact_at(&mut pixel, start + u64::from((y * WIDTH + x) * 4)).expect("a pixel on the screen");
            pixel[1]
        };
        points.iter().map(green).collect()
    }
}
