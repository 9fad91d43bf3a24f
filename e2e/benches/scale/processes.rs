//! The window's processes, as Linux's /proc has them.

use std::{
    fs,
    time::{SystemTime, UNIX_EPOCH},
};

const TICKS_A_SECOND: f64 = 100.0;
/// Places in /proc/ID/stat, counted from after the program's name.
const PARENT: usize = 1;
const START_TICK: usize = 19;

fn read(id: u32, file: &str) -> String {
    fs::read_to_string(format!("/proc/{id}/{file}")).unwrap_or_default()
}

fn stat(id: u32, place: usize) -> Option<u64> {
    read(id, "stat").rsplit_once(") ")?.1.split(' ').nth(place)?.parse().ok()
}

fn family(id: u32) -> Vec<u32> {
    let ids =
        fs::read_dir("/proc").expect("/proc").flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    let children = ids.filter(|&other| stat(other, PARENT) == Some(id.into()));
    std::iter::once(id).chain(children.flat_map(family)).collect()
}

/// The `shotlock-studio` that this benchmark has running.
pub struct Studio(u32);

impl Studio {
    pub fn find() -> Self {
        let is_studio = |&id: &u32| read(id, "comm").trim() == "shotlock-studio";
        Self(family(std::process::id()).into_iter().find(is_studio).expect("the window's process"))
    }

    /// In milliseconds since 1970.
    pub fn started_ms(&self) -> f64 {
        let uptime = fs::read_to_string("/proc/uptime").expect("the uptime");
        let uptime_s: f64 = uptime.split(' ').next().and_then(|seconds| seconds.parse().ok()).expect("the uptime");
        let age_s = uptime_s - stat(self.0, START_TICK).expect("a start time") as f64 / TICKS_A_SECOND;
        (SystemTime::now().duration_since(UNIX_EPOCH).expect("a clock").as_secs_f64() - age_s) * 1000.0
    }

    /// Its own and the web view's. A page that they share counts once.
    pub fn megabytes(&self) -> f64 {
        let kilobytes = |id| {
            let sums = read(id, "smaps_rollup");
            sums.lines().find_map(|line| line.strip_prefix("Pss:"))?.split_whitespace().next()?.parse::<f64>().ok()
        };
        family(self.0).into_iter().filter_map(kilobytes).sum::<f64>() / 1024.0
    }
}
