//! The rows of a Parquet file.
//!
//! The library sets memory aside for whatever sizes a page declares, so a few damaged bytes could ask for gigabytes.
//! Every page is therefore held to what its file can really contain, before any is decoded.

use std::{
    fmt::Display,
    fs::File,
    io::{BufRead, BufReader},
    iter,
    panic::{self, AssertUnwindSafe},
    path::Path,
    sync::Arc,
};

use parquet::{
    basic::{Compression, Encoding, Type as Stored},
    column::page::Page,
    errors::{ParquetError, Result as Parsed},
    file::{
        metadata::ColumnChunkMetaData,
        reader::{ChunkReader, FileReader, Length, SerializedFileReader, SerializedPageReader},
    },
    record::{Field, Row},
    schema::types::{ColumnDescriptor, Type},
};
use prost::{bytes::Bytes, encoding::decode_varint};
use shotlock_model::{Error, Result, error::AtPath};

/// Parquet stores a repeated value once, so a file's size says little about the memory that it takes.
const MOST_VALUES: i64 = 100_000_000;
const MOST_UNPACKED_BYTES: u64 = 1 << 30;
/// How much larger than its whole file one page may unpack. Writers aim at pages of 1 MB.
const MOST_PAGE_GROWTH: u64 = 256 << 20;

fn not_parquet(cause: impl Display) -> Error {
    Error::bad_input(format!("it cannot be read as Parquet: {cause}."))
}

fn too_large() -> Error {
    Error::bad_input("it is over the limit of 1 GB, once unpacked.")
}

/// Hands each row to `take`, with the columns whose names are wanted.
pub fn read_rows(path: &Path, is_wanted: impl Fn(&str) -> bool, take: impl FnMut(&Row)) -> Result<()> {
    // The library panics on some damaged files.
    panic::catch_unwind(AssertUnwindSafe(|| read(path, is_wanted, take)))
        .unwrap_or_else(|_| Err(not_parquet("it is damaged")))
}

fn read(path: &Path, is_wanted: impl Fn(&str) -> bool, mut take: impl FnMut(&Row)) -> Result<()> {
    let reader = SerializedFileReader::new(File::open(path).at(path)?).map_err(not_parquet)?;
    let is_read = |chunk: &&ColumnChunkMetaData| is_wanted(&chunk.column_path().parts()[0]);
    let groups = reader.metadata().row_groups();
    let values = groups.iter().map(|group| {
        let values = group.columns().iter().filter(is_read).map(|chunk| chunk.num_values().max(0));
        // Rows are gone through even where none of their columns is wanted.
        values.fold(0, i64::saturating_add).max(group.num_rows())
    });
    if values.fold(0, i64::saturating_add) > MOST_VALUES {
        return Err(Error::bad_input("it is over the limit of 100 million values."));
    }
    let pages = Arc::new(SizedPages(File::open(path).at(path)?));
    for group in groups {
        // A page of each column is in memory at once.
        let mut held = 0;
        for chunk in group.columns().iter().filter(is_read) {
            check_packing(chunk.compression())?;
            held += check_pages(pages.clone(), chunk).map_err(not_parquet)?;
            if held > pages.len() + MOST_UNPACKED_BYTES {
                return Err(too_large());
            }
        }
    }

    let schema = reader.metadata().file_metadata().schema();
    let fields = schema.get_fields().iter().filter(|field| is_wanted(field.name())).cloned().collect();
    let wanted = Type::group_type_builder(schema.name()).with_fields(fields).build().map_err(not_parquet)?;
    let mut text = 0;
    for row in reader.get_row_iter(Some(wanted)).map_err(not_parquet)? {
        let row = row.map_err(not_parquet)?;
        text += row.get_column_iter().map(|(_, field)| text_bytes(field)).sum::<usize>();
        if text as u64 > MOST_UNPACKED_BYTES {
            return Err(too_large());
        }
        take(&row);
    }
    Ok(())
}

fn text_bytes(field: &Field) -> usize {
    match field {
        Field::Str(text) => text.len(),
        Field::ListInternal(list) => list.elements().iter().map(text_bytes).sum(),
        _ => 0,
    }
}

fn overstated() -> ParquetError {
    ParquetError::General("a page declares more than it holds, so the file is damaged".into())
}

fn check_packing(packing: Compression) -> Result<()> {
    let name = match packing {
        Compression::BROTLI(_) => "Brotli",
        Compression::LZ4 | Compression::LZ4_RAW => "LZ4",
        Compression::LZO => "LZO",
        _ => return Ok(()),
    };
    Err(Error::bad_input(format!("it is packed with {name}. Save it with Snappy, Zstandard or gzip.")))
}

/// Gives the most bytes that the column may take while one row is read.
fn check_pages(file: Arc<SizedPages>, chunk: &ColumnChunkMetaData) -> Parsed<u64> {
    let (mut left, mut most) = (chunk.num_values(), 0);
    let holds_lists_of_text = chunk.column_descr().max_rep_level() > 0 && chunk.column_type() == Stored::BYTE_ARRAY;
    for page in SerializedPageReader::new(file, chunk, 0, None)? {
        let page = page?;
        let count = page.num_values();
        let is_sound = if page.is_dictionary_page() {
            // No value takes less than a bit.
            count as usize / 8 <= page.buffer().len()
        } else {
            left -= i64::from(count);
            left >= 0 && check_lengths(&page, chunk.column_descr()).is_some()
        };
        if !is_sound {
            return Err(overstated());
        }
        most = most.max(page.buffer().len() as u64);
        if page.is_dictionary_page() && holds_lists_of_text {
            // One row's list may name the longest entry every time, and each time is a copy.
            most = most.max(longest_entry(page.buffer()) * chunk.num_values().max(0) as u64);
        }
    }
    Ok(most)
}

fn longest_entry(mut dictionary: &[u8]) -> u64 {
    let lengths = iter::from_fn(|| sized_part(&mut dictionary).map(|entry| entry.len() as u64));
    lengths.max().unwrap_or_default()
}

/// Takes off the front a part that starts with its length.
fn sized_part<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = u32::from_le_bytes(bytes.split_off(..4)?.try_into().ok()?);
    bytes.split_off(..length as usize)
}

/// Text in a delta encoding starts with one or two lists of lengths, and each list has a count of its own.
fn check_lengths(page: &Page, column: &ColumnDescriptor) -> Option<()> {
    let lists = match page.encoding() {
        Encoding::DELTA_LENGTH_BYTE_ARRAY => 1,
        Encoding::DELTA_BYTE_ARRAY => 2,
        _ => return Some(()),
    };
    let mut rest = after_levels(page, column)?;
    (0..lists).try_for_each(|_| skip_deltas(&mut rest, page.num_values().into()))
}

/// A page's values come after the levels that place them in lists and mark those that are missing.
fn after_levels<'a>(page: &'a Page, column: &ColumnDescriptor) -> Option<&'a [u8]> {
    let mut rest = &page.buffer()[..];
    if let Page::DataPageV2 { rep_levels_byte_len, def_levels_byte_len, .. } = *page {
        return rest.get(rep_levels_byte_len as usize + def_levels_byte_len as usize..);
    }
    for _ in [column.max_rep_level(), column.max_def_level()].into_iter().filter(|&most| most > 0) {
        sized_part(&mut rest)?;
    }
    Some(rest)
}

/// Steps over a list in the encoding `DELTA_BINARY_PACKED`, unless it declares over `most` numbers.
fn skip_deltas(rest: &mut &[u8], most: u64) -> Option<()> {
    let [block, parts, count, _first] = [(); 4].map(|()| decode_varint(rest).ok());
    let per_part = block?.checked_div(parts?).filter(|&numbers| numbers > 0)?;
    let mut left = count.filter(|&count| count <= most)?.saturating_sub(1);
    while left > 0 {
        let _least = decode_varint(rest).ok()?;
        for &bits in rest.split_off(..usize::try_from(parts?).ok()?)? {
            if left > 0 {
                rest.split_off(..usize::try_from(per_part.checked_mul(bits.into())? / 8).ok()?)?;
                left = left.saturating_sub(per_part);
            }
        }
    }
    Some(())
}

/// A file that is read for its pages alone. The library does not show a page's header before it unpacks the page, but
/// it asks for each header through `get_read`.
struct SizedPages(File);

impl Length for SizedPages {
    fn len(&self) -> u64 {
        self.0.len()
    }
}

impl ChunkReader for SizedPages {
    type T = BufReader<File>;

    fn get_read(&self, start: u64) -> Parsed<Self::T> {
        let mut header = self.0.get_read(start)?;
        // In Thrift's compact form, the page's type and then its unpacked size, which is stored doubled.
        let [0x15, _, 0x15, size @ ..] = header.fill_buf()? else { return Err(overstated()) };
        match decode_varint(&mut &*size) {
            Ok(doubled) if doubled / 2 <= self.len() + MOST_PAGE_GROWTH => Ok(header),
            _ => Err(overstated()),
        }
    }

    fn get_bytes(&self, start: u64, length: usize) -> Parsed<Bytes> {
        if start.saturating_add(length as u64) > self.len() {
            return Err(overstated());
        }
        self.0.get_bytes(start, length)
    }
}
