//! Agreement with others' results: FFmpeg's loudness meter, and the published verdicts on flashing clips.

use std::{
    fs,
    path::{Path, PathBuf},
};

use shotlock_model::finding::{Code, Severity};

use crate::lab::{Lab, Outcome};

const LOUDNESS_AIM_LU: f64 = 0.1;
const PEAK_AIM_DB: f64 = 0.3;
const MIXES: [&str; 5] =
    ["-c:a copy", "-af volume=-17dB", "-af volume=12dB -ar 44100", "-ac 1 -ar 22050", "-af surround -ar 48000"];

pub fn loudness(lab: &Lab, clips: &[PathBuf]) -> Outcome<bool> {
    println!("\n== Against FFmpeg's ebur128");
    let (mut tracks, mut worst_lu, mut worst_db) = (0, 0.0_f64, 0.0_f64);
    for path in clips {
        if lab.open(path)?.info.sound.is_none() {
            continue;
        }
        for mix in MIXES {
            let mixed = lab.made(&[path], &format!("-s 64x64 {mix}"))?;
            let ours = lab.check(&mixed)?.headline;
            // Its summary has one decimal, and the values that it keeps with each frame have three.
            let meter = "-vn -af ebur128=peak=true:metadata=1,ametadata=print:key=lavfi.r128.I -f null";
            let log = lab.run(&[&mixed], meter, Path::new("-"))?;
            let last = |label: &str| log.rsplit(label).next()?.split_whitespace().next()?.parse::<f64>().ok();
            let gap = |ours: Option<f64>, label| Some((ours? - last(label)?).abs());
            worst_lu = worst_lu.max(gap(ours.lufs, "lavfi.r128.I=").ok_or("A loudness is missing.")?);
            worst_db = worst_db.max(gap(ours.true_peak_db, " Peak:").ok_or("A true peak is missing.")?);
            tracks += 1;
        }
    }
    if tracks == 0 {
        println!("SKIPPED: no clip has sound.");
    } else {
        println!("{tracks} tracks: loudness within {worst_lu:.2} LU, true peak within {worst_db:.2} dB");
    }
    Ok(worst_lu <= LOUDNESS_AIM_LU && worst_db <= PEAK_AIM_DB)
}

pub fn flashes(lab: &Lab, folder: &Path) -> Outcome<bool> {
    println!("\n== Against the published verdicts on flashes");
    let Ok(labels) = fs::read_to_string(folder.join("labels.csv")) else {
        println!("SKIPPED: {} has no labels.csv.", folder.display());
        return Ok(true);
    };
    let mut all_agree = true;
    for mut fields in labels.lines().skip(1).map(|line| line.split(',')) {
        let Some((file, verdict)) = fields.next().zip(fields.next()) else { continue };
        let due = match verdict {
            "flash_fail" => Some(Severity::Error),
            "extended_fail" => Some(Severity::Warning),
            "pass" | "pass_with_warning" => None,
            _ => return Err(format!("{file} has the unknown verdict \"{verdict}\".").into()),
        };
        let mut findings = lab.check(&folder.join(file))?.findings;
        findings.retain(|finding| finding.code == Code::Flash);
        let agrees = findings.iter().map(|finding| finding.severity).min() == due;
        let told: Vec<_> =
            findings.iter().map(|finding| format!("{} {:?}", finding.severity, finding.frames)).collect();
        println!("{file:<28}{verdict:<20}{:<10}{}", if agrees { "agrees" } else { "DIFFERS" }, told.join(", "));
        all_agree &= agrees;
    }
    Ok(all_agree)
}
