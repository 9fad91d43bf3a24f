//! AV1 through the rav1e crate, in an IVF file.

use std::{
    fs::File,
    io::{BufWriter, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use rav1e::prelude::{
    ColorDescription, ColorPrimaries, Config, Context, EncoderConfig, EncoderStatus, MatrixCoefficients, PixelRange,
    Rational, TransferCharacteristics,
};
use shotlock_model::{Error, Result, error::AtPath, media::Size, time::Rate};

use crate::Frame;

const HEADER_BYTES: u16 = 32;
const FRAME_COUNT_OFFSET: u64 = 24;
/// rav1e gives each thread a tile. Smaller tiles than this cost more in size than they gain in speed.
const PIXELS_A_TILE: usize = 320 * 240;

pub(crate) struct Av1Writer {
    context: Context<u8>,
    file: BufWriter<File>,
    path: PathBuf,
    packets: u32,
}

impl Av1Writer {
    pub fn create(path: &Path, size: Size, rate: Rate, quantizer: u8, speed: u8) -> Result<Self> {
        let settings = EncoderConfig {
            width: size.width as usize,
            height: size.height as usize,
            time_base: Rational::new(rate.den().into(), rate.num().into()),
            quantizer: quantizer.into(),
            pixel_range: PixelRange::Limited,
            color_description: Some(ColorDescription {
                color_primaries: ColorPrimaries::BT709,
                transfer_characteristics: TransferCharacteristics::BT709,
                matrix_coefficients: MatrixCoefficients::BT709,
            }),
            tiles: rayon::current_num_threads().min(size.pixels() / PIXELS_A_TILE).max(1),
            ..EncoderConfig::with_speed_preset(speed)
        };
        let context = Config::new().with_encoder_config(settings).new_context().map_err(encoder_error)?;
        let mut file = BufWriter::new(File::create(path).at(path)?);
        let (width, height) = (size.width as u16, size.height as u16);
        let header: [&[u8]; 8] = [
            b"DKIF\0\0",
            &HEADER_BYTES.to_le_bytes(),
            b"AV01",
            &width.to_le_bytes(),
            &height.to_le_bytes(),
            &rate.num().to_le_bytes(),
            &rate.den().to_le_bytes(),
            &[0; 8],
        ];
        file.write_all(&header.concat()).at(path)?;
        Ok(Self { context, file, path: path.into(), packets: 0 })
    }

    pub fn write(&mut self, frame: &Frame) -> Result<()> {
        let mut input = self.context.new_frame();
        for ((plane, samples), shrink) in input.planes.iter_mut().zip(frame.planes()).zip([1, 2, 2]) {
            plane.copy_from_raw_u8(samples, frame.size().width as usize / shrink, 1);
        }
        self.context.send_frame(input).map_err(encoder_error)?;
        self.drain()
    }

    pub fn finish(mut self) -> Result<()> {
        self.context.flush();
        self.drain()?;
        self.file.seek(SeekFrom::Start(FRAME_COUNT_OFFSET)).at(&self.path)?;
        self.file.write_all(&self.packets.to_le_bytes()).and_then(|()| self.file.flush()).at(&self.path)
    }

    fn drain(&mut self) -> Result<()> {
        loop {
            match self.context.receive_packet() {
                Ok(packet) => {
                    let length = packet.data.len() as u32;
                    let record = [&length.to_le_bytes()[..], &packet.input_frameno.to_le_bytes(), &packet.data];
                    self.file.write_all(&record.concat()).at(&self.path)?;
                    self.packets += 1;
                }
                Err(EncoderStatus::Encoded) => {}
                Err(EncoderStatus::NeedMoreData | EncoderStatus::LimitReached) => return Ok(()),
                Err(status) => return Err(encoder_error(status)),
            }
        }
    }
}

fn encoder_error(cause: impl std::fmt::Display) -> Error {
    Error::failed(format!("The AV1 encoder failed: {cause}."))
}
