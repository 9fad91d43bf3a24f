"""Writes small Parquet files into sound/, and into damaged/ with one size in a page raised as far as it goes."""

from pathlib import Path

import pyarrow
import pyarrow.parquet

ROWS = 333
# 2**31 - 1, as Thrift writes it. The delta encodings read these bytes as twice as much.
HUGE = b"\xfe\xff\xff\xff\x0f"
DOUBLED_ROWS = b"\x9a\x05"
# Blocks of 128 numbers in 4 parts, and the count of rows.
DELTAS = b"\x80\x01\x04\xcd\x02"
TABLE = pyarrow.table(
    {
        "step": range(ROWS),
        "reward": [step / 7 for step in range(ROWS)],
        "note": [f"try {step**2}" for step in range(ROWS)],
    }
)


def write(name, find, **options):
    """`find` gives the place of the size, from the file's bytes and the start of the notes' first page."""
    sound, damaged = (
        Path("sound", f"{name}.parquet"),
        Path("damaged", f"{name}.parquet"),
    )
    sound.parent.mkdir(exist_ok=True)
    damaged.parent.mkdir(exist_ok=True)
    pyarrow.parquet.write_table(TABLE, sound, write_statistics=False, **options)
    notes = pyarrow.parquet.read_metadata(sound).row_group(0).column(2)
    data = sound.read_bytes()
    start = find(data, notes.dictionary_page_offset or notes.data_page_offset)
    end = next(at for at in range(start, len(data)) if data[at] < 0x80) + 1
    # The notes are the last column, so their last bytes give way and the footer stays where it was.
    footer = len(data) - 8 - int.from_bytes(data[-8:-4], "little")
    pages = (data[:start] + HUGE + data[end:footer])[:footer]
    grown = len(HUGE) - (end - start)
    if name in ("dictionary", "values"):
        pages = with_shorter_page(
            pages, notes.dictionary_page_offset or notes.data_page_offset, grown
        )
    damaged.write_bytes(pages + data[footer:])


def with_shorter_page(pages, header, by):
    """Takes from the page's two sizes what its header has grown by. Each takes two bytes here."""
    pages = bytearray(pages)
    for at in (header + 3, header + 6):
        doubled = (pages[at] & 0x7F | pages[at + 1] << 7) - 2 * by
        pages[at : at + 2] = [doubled & 0x7F | 0x80, doubled >> 7]
    return bytes(pages)


def count_of_values(data, page):
    return data.index(DOUBLED_ROWS, page + 8)


write("dictionary", count_of_values, compression="none")
write("values", count_of_values, compression="none", use_dictionary=False)
write("unpacked", lambda data, page: page + 3, compression="gzip")
for version in ("1.0", "2.0"):
    for name, encoding, find in [
        (
            "lengths",
            "DELTA_LENGTH_BYTE_ARRAY",
            lambda data, page: data.index(DELTAS, page) + 3,
        ),
        ("suffixes", "DELTA_BYTE_ARRAY", lambda data, page: data.rindex(DELTAS) + 3),
    ]:
        options = {
            "compression": "none",
            "use_dictionary": False,
            "data_page_version": version,
        }
        write(f"{name}-{version}", find, column_encoding={"note": encoding}, **options)
