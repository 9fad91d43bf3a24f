//! Stable-Baselines3's `evaluations.npz`. An evaluation is the mean of its episodes.

use std::{fs::File, io::Read, path::Path};

use shotlock_model::{Error, Result, error::AtPath};

use crate::{Run, Series, Tally, Unit};

const MOST_ARRAY_BYTES: u64 = 256 << 20;

/// NumPy's format, as rows. `None` for anything but plain numbers in one or two dimensions.
fn rows(bytes: &[u8]) -> Option<Vec<Vec<f64>>> {
    let rest = bytes.strip_prefix(b"\x93NUMPY")?;
    let (length, rest) = rest.get(2..)?.split_at_checked(if rest[0] == 1 { 2 } else { 4 })?;
    let (header, data) =
        rest.split_at_checked(length.iter().rev().fold(0, |sum, &byte| sum << 8 | usize::from(byte)))?;
    let between = |start: &str, end: char| std::str::from_utf8(header).ok()?.split_once(start)?.1.split(end).next();
    let shape = between("'shape': (", ')')?
        .split(',')
        .filter(|side| !side.trim().is_empty())
        .map(|side| side.trim().parse().ok());
    let (shape, kind): (Vec<usize>, _) = (shape.collect::<Option<_>>()?, between("'descr': '", '\'')?);
    let values: Vec<f64> = match kind {
        "<f8" => data.as_chunks().0.iter().map(|&it| f64::from_le_bytes(it)).collect(),
        "<f4" => data.as_chunks().0.iter().map(|&it| f32::from_le_bytes(it).into()).collect(),
        "<i8" => data.as_chunks().0.iter().map(|&it| i64::from_le_bytes(it) as f64).collect(),
        "<i4" => data.as_chunks().0.iter().map(|&it| i32::from_le_bytes(it).into()).collect(),
        "|b1" | "|u1" => data.iter().map(|&it| it.into()).collect(),
        _ => return None,
    };
    let (count, is_by_column) = (
        *shape.first().filter(|&&count| (1..=values.len()).contains(&count))?,
        between("'fortran_order': ", ',')? == "True",
    );
    let width = Some(values.len() / count)
        .filter(|&width| shape[1..].iter().try_fold(1_usize, |all, side| all.checked_mul(*side)) == Some(width))?;
    Some(
        (0..count)
            .map(|row| {
                (0..width).map(|at| values[if is_by_column { at * count + row } else { row * width + at }]).collect()
            })
            .collect(),
    )
}

pub fn read(path: &Path) -> Result<Run> {
    let mut archive = zip::ZipArchive::new(File::open(path).at(path)?)
        .map_err(|_| Error::bad_input("it is cut short, or is not NumPy's archive."))?;
    let mut array = |name: &str| {
        let mut bytes = Vec::new();
        archive.by_name(&format!("{name}.npy")).ok()?.take(MOST_ARRAY_BYTES).read_to_end(&mut bytes).ok()?;
        rows(&bytes)
    };
    let foreign =
        || Error::bad_input("it has no timesteps and results as plain numbers, so it is not an evaluations.npz.");
    let (steps, mut run) = (array("timesteps").ok_or_else(foreign)?, Run::default());
    for (own, name) in
        [("results", "eval/mean_reward"), ("ep_lengths", "eval/mean_ep_length"), ("successes", "eval/success_rate")]
    {
        let (Some(rows), mut series) = (array(own), Series { unit: Unit::Steps, ..Series::new(name, path) }) else {
            continue;
        };
        steps.iter().zip(&rows).for_each(|(step, row)| series.log(step[0], row.iter().sum::<f64>() / row.len() as f64));
        if let Some(last) = rows.last().filter(|_| own == "successes") {
            run.tallies.push(Tally {
                is_evaluation: true,
                count: last.iter().filter(|&&it| it > 0.5).count(),
                of: last.len(),
                files: series.files.clone(),
            });
        }
        run.series.push(series);
    }
    if run.series.is_empty() { Err(foreign()) } else { Ok(run) }
}
