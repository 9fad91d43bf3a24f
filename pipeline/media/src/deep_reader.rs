//! Reading a clip's frames for a cut, with all the bits that they have.

use shotlock_model::{
    Error, Result,
    media::{Matrix, MediaInfo, Size},
    time::Rate,
};

use crate::{
    Clip, DeepFrame, Ffmpeg, Subsampling,
    child::Child,
    decode::{decode_command, filters_to},
    seek::skipping,
    still,
};

/// Gives upright BT.709 frames in order. Past the clip's end, it gives the last one.
pub struct DeepReader {
    /// There is none for a still, or once the clip has ended.
    child: Option<Child>,
    matrix: Matrix,
    /// The latest frame as FFmpeg gave it.
    bytes: Vec<u8>,
    /// The number of the frame that comes next.
    next: u32,
    frame: DeepFrame,
    is_converted: bool,
}

/// A clip of 8 bits is read in 8, which halves what goes through the pipe.
fn has_eight_bits(info: &MediaInfo) -> bool {
    info.file.as_ref().is_some_and(|file| file.pixel_format.starts_with("yuv") && file.pixel_format.ends_with('p'))
        && !info.colour.hdr
}

impl DeepReader {
    /// Only the frames from `first` to `last`, counted at `rate`, may be asked for. They are stretched to `size`.
    pub fn open(
        ffmpeg: &Ffmpeg,
        clip: &Clip,
        (size, subsampling): (Size, Subsampling),
        rate: Rate,
        [first, last]: [u32; 2],
    ) -> Result<Self> {
        let mut frame = DeepFrame::black(size, subsampling);
        if clip.info.still {
            let frame = DeepFrame::from_rgb(&still::resize(&still::load(&clip.path)?, frame.size())?, subsampling);
            return Ok(Self {
                child: None,
                matrix: Matrix::Bt709,
                bytes: Vec::new(),
                next: 0,
                frame,
                is_converted: true,
            });
        }
        let planes = if subsampling == Subsampling::Yuv420 { "yuv420p" } else { "yuv422p" };
        let (format, depth) =
            if has_eight_bits(&clip.info) { (planes.into(), 1) } else { (format!("{planes}16le"), 2) };
        let mut command = ffmpeg.command();
        let timing = skipping(&mut command, clip, rate, first);
        let (filters, matrix) = filters_to(ffmpeg, &clip.info, frame.size(), &format);
        let mut command =
            decode_command(command, ffmpeg, clip, &format!("{timing},{filters}"), Some(last.saturating_sub(first) + 1));
        let child = Some(Child::spawn(command.args(["-f", "rawvideo", "pipe:1"]))?);
        let bytes = vec![0; frame.samples_mut().len() * depth];
        let mut reader = Self { child, matrix, bytes, next: first, frame, is_converted: true };
        reader.read_to(first)?;
        // A file can hold fewer frames than it claims, and then its last one is wanted.
        if reader.next == first && first > 0 {
            return Self::open(ffmpeg, clip, (size, subsampling), rate, [first / 2, last]);
        }
        Ok(reader)
    }

    fn read_to(&mut self, number: u32) -> Result<()> {
        while let Some(child) = self.child.as_mut().filter(|_| self.next <= number) {
            if child.read_up_to(&mut self.bytes)? < self.bytes.len() {
                child.wait()?.into_result().map_err(|error| Error::bad_media(&error.message).caused_by(error))?;
                self.child = None;
            } else {
                (self.next, self.is_converted) = (self.next + 1, false);
            }
        }
        Ok(())
    }

    /// `prepare` is given each frame once, before it is first returned.
    pub fn frame(&mut self, number: u32, prepare: impl FnOnce(&mut DeepFrame)) -> Result<&DeepFrame> {
        self.read_to(number)?;
        let is_a_new_still = self.bytes.is_empty() && std::mem::replace(&mut self.next, 1) == 0;
        if !std::mem::replace(&mut self.is_converted, true) {
            let samples = self.frame.samples_mut();
            if samples.len() == self.bytes.len() {
                samples.iter_mut().zip(&self.bytes).for_each(|(sample, &byte)| *sample = u16::from(byte) << 8);
            } else {
                samples
                    .iter_mut()
                    .zip(self.bytes.as_chunks().0)
                    .for_each(|(sample, &bytes)| *sample = u16::from_le_bytes(bytes));
            }
            self.frame.convert_from(self.matrix);
            prepare(&mut self.frame);
        } else if is_a_new_still {
            prepare(&mut self.frame);
        }
        Ok(&self.frame)
    }
}
