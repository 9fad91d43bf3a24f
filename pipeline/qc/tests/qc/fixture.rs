//! Makes clips, measures them and judges them.

use std::{path::Path, process::Command, sync::LazyLock};

use shotlock_media::{Clip, Ffmpeg, Frame, VideoWriter};
use shotlock_model::{
    camera::Move,
    finding::{Code, Finding, Pass, Severity},
    id::TakeId,
    media::{MediaInfo, Size},
    preset::{Encoder, Preset},
    shot::Shot,
    time::Rate,
};
use shotlock_qc::{Inspection, Measures, Sequence, Standard, Subject, inspect, measure};
use shotlock_support::Progress;

pub const SIZE: Size = Size::new(256, 144);
pub static FFMPEG: LazyLock<Ffmpeg> = LazyLock::new(|| Ffmpeg::locate(None).expect("FFmpeg is installed"));

/// Endless scenery with detail at several scales, from 0 to 1.
pub fn scenery(x: f32, y: f32) -> f32 {
    let corner = |x: f32, y: f32| {
        let mixed = (x as i32 as u32).wrapping_mul(0x9E37_79B9) ^ (y as i32 as u32).wrapping_mul(0x85EB_CA6B);
        ((mixed ^ mixed >> 15).wrapping_mul(0xC2B2_AE35) >> 24) as f32 / 255.0
    };
    let layer = |cell: f32| {
        let (x, y) = (x / cell + 1000.0, y / cell + 1000.0);
        let row = |y: f32| corner(x, y) + (corner(x + 1.0, y) - corner(x, y)) * x.fract();
        row(y) + (row(y + 1.0) - row(y)) * y.fract()
    };
    0.5 * layer(23.0) + 0.32 * layer(5.0) + 0.18 * layer(1.6)
}

/// A grey frame. `shade` is given pixels from the centre.
pub fn paint(shade: impl Fn(f32, f32) -> f32) -> Frame {
    let mut frame = Frame::black(SIZE);
    let [luma, ..] = frame.planes_mut();
    for (y, row) in luma.chunks_mut(SIZE.width as usize).enumerate() {
        for (x, level) in row.iter_mut().enumerate() {
            *level =
                (16.5 + 219.0 * shade(x as f32 - SIZE.width as f32 / 2.0, y as f32 - SIZE.height as f32 / 2.0)) as u8;
        }
    }
    frame
}

/// Frame `n` of a steady pan to the right.
pub fn pan(n: u32) -> Frame {
    dimmed_pan(n, 1.0)
}

pub fn dimmed_pan(n: u32, gain: f32) -> Frame {
    paint(|x, y| gain * scenery(x + n as f32, y))
}

#[derive(Clone)]
pub struct Measured {
    pub info: MediaInfo,
    pub measures: Measures,
}

impl Measured {
    /// Its measures have been through JSON, as cached ones have.
    pub fn file(path: &Path) -> Self {
        let clip = Clip::open(&FFMPEG, path, path.parent().expect("a folder")).expect("a clip");
        let fresh = measure(&FFMPEG, &clip, &Progress::default()).expect("measures");
        let measures = serde_json::from_str(&serde_json::to_string(&fresh).expect("JSON")).expect("JSON");
        assert_eq!(fresh, measures);
        Self { info: clip.info, measures }
    }

    pub fn clip(frames: u32, frame: impl Fn(u32) -> Frame) -> Self {
        Self::encoded(Rate::FILM, 23, frames, frame)
    }

    pub fn encoded(rate: Rate, crf: u8, frames: u32, frame: impl Fn(u32) -> Frame) -> Self {
        let folder = tempfile::tempdir().expect("a folder");
        let path = folder.path().join("clip.mp4");
        write_clip(&path, rate, crf, frames, frame);
        Self::file(&path)
    }

    /// A still of the scenery, `offset` pixels along, with its red, green and blue multiplied by `light`.
    pub fn still(offset: f32, light: [f32; 3]) -> Self {
        let folder = tempfile::tempdir().expect("a folder");
        let path = folder.path().join("still.ppm");
        let mut bytes = format!("P6 {} {} 255\n", SIZE.width, SIZE.height).into_bytes();
        for (x, y) in (0..SIZE.height).flat_map(|y| (0..SIZE.width).map(move |x| (x as f32, y as f32))) {
            bytes.extend(light.map(|gain| (255.0 * gain * scenery(x + offset, y)) as u8));
        }
        std::fs::write(&path, bytes).expect("a still");
        Self::file(&path)
    }

    pub fn as_file(&self, preset_name: &str) -> Inspection {
        Film { preset: preset_name, ..Film::default() }.files(&[self])
    }

    pub fn as_take(&self, shot: Shot) -> Vec<Finding> {
        Film::default().takes(&[(shot, self)]).findings.remove(0)
    }
}

pub fn write_clip(path: &Path, rate: Rate, crf: u8, frames: u32, frame: impl Fn(u32) -> Frame) {
    let encoder = Encoder::h264(crf, "veryfast");
    let mut writer = VideoWriter::create(&FFMPEG, &encoder, SIZE, rate, path).expect("an encoder");
    (0..frames).for_each(|n| writer.write(&frame(n)).expect("a frame"));
    writer.finish().expect("a clip");
}

/// Runs FFmpeg in `folder`, and gives its log.
pub fn ffmpeg(folder: &Path, arguments: &str) -> String {
    let mut command = Command::new(FFMPEG.path());
    let output =
        command.current_dir(folder).args(["-y", "-nostdin"]).args(arguments.split(' ')).output().expect("FFmpeg");
    let log = String::from_utf8_lossy(&output.stderr).into_owned();
    assert!(output.status.success(), "{log}");
    log
}

pub fn shot(sentence: &str, seconds: f64) -> Shot {
    let mut shot = Shot::new("010".parse().expect("an id"), sentence, Rate::FILM);
    shot.parts.seconds = Some(seconds);
    shot
}

pub fn moving(camera_move: Move, seconds: f64) -> Shot {
    Shot { camera_move: Some(camera_move), ..shot("A valley", seconds) }
}

pub fn preset(name: &str) -> Preset {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../presets/platforms/{name}.toml"));
    toml::from_str(&std::fs::read_to_string(path).expect("a preset")).expect("a valid preset")
}

pub struct Film<'a> {
    pub preset: &'a str,
    pub passes: &'a [Pass],
    pub references: &'a [Measures],
    /// Of every take.
    pub first_frame: u32,
    pub is_animatic: bool,
}

impl Default for Film<'_> {
    fn default() -> Self {
        Self { preset: "master", passes: &[Pass::Technical], references: &[], first_frame: 0, is_animatic: false }
    }
}

impl Film<'_> {
    pub fn takes(&self, takes: &[(Shot, &Measured)]) -> Inspection {
        let subjects = takes.iter().zip(1..).map(|((shot, take), n)| Subject {
            name: format!("shot {:03}", n * 10),
            key: TakeId(n).to_string(),
            shot: Some(shot),
            take: Some(TakeId(n)),
            first_frame: self.first_frame,
            playing: None,
            is_animatic: self.is_animatic,
            kind: shotlock_qc::SubjectKind::Shot,
            is_voiced: false,
            opinions: Default::default(),
            read: Ok((&take.info, &take.measures)),
        });
        self.judge(&subjects.collect::<Vec<_>>(), Some((SIZE, Rate::FILM)))
    }

    pub fn files(&self, files: &[&Measured]) -> Inspection {
        self.judge(&files.iter().map(|file| file_subject(file)).collect::<Vec<_>>(), None)
    }

    pub fn judge(&self, subjects: &[Subject], film: Option<(Size, Rate)>) -> Inspection {
        let Self { passes, references, .. } = *self;
        let standard = &Standard { references: references.to_vec(), ..Standard::default() };
        inspect(&Sequence { subjects, standard, preset: &preset(self.preset), film, passes })
    }
}

pub fn file_subject(file: &Measured) -> Subject<'_> {
    Subject::file("clip.mp4".into(), Ok((&file.info, &file.measures)))
}

pub fn outline(findings: &[Finding]) -> Vec<(Code, Severity, [u32; 2])> {
    findings.iter().map(|finding| (finding.code, finding.severity, finding.frames)).collect()
}

pub fn only(code: Code, mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.retain(|finding| finding.code == code);
    findings
}

pub fn codes(findings: &[Finding]) -> Vec<(Code, Severity)> {
    findings.iter().map(|finding| (finding.code, finding.severity)).collect()
}

/// The places of the subjects that have a finding with `code`.
pub fn blamed(inspection: &Inspection, code: Code) -> Vec<usize> {
    let has_code = |&at: &usize| inspection.findings[at].iter().any(|finding| finding.code == code);
    (0..inspection.findings.len()).filter(has_code).collect()
}

pub fn skipped(inspection: &Inspection) -> Vec<&str> {
    inspection.skipped.iter().map(|skipped| skipped.check.as_str()).collect()
}
