//! Reading an event file of a million points, against TensorBoard's `EventAccumulator`.

use std::{env, process::Command, time::Instant};

fn main() {
    let Some(python) = env::var_os("SHOTLOCK_TEST_CLIENTS") else {
        return println!("SKIPPED events: SHOTLOCK_TEST_CLIENTS names no Python.");
    };
    let folder = tempfile::tempdir().expect("a temporary folder");
    let peer = Command::new(python)
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/events_peer.py"))
        .arg(folder.path())
        .output()
        .expect("Python starts");
    let said: Vec<f64> = String::from_utf8_lossy(&peer.stdout).split_whitespace().flat_map(str::parse).collect();
    let [theirs, their_points, their_sum] = said[..] else { panic!("{}", String::from_utf8_lossy(&peer.stderr)) };

    let started = Instant::now();
    let runs = shotlock_runs::read(folder.path()).expect("the file is read");
    let own = started.elapsed().as_secs_f64();
    let values: Vec<_> = runs[0].series.iter().flat_map(|series| &series.points).map(|point| point[1]).collect();
    assert_eq!((values.len() as f64, values.iter().sum::<f64>()), (their_points, their_sum));
    println!("An event file of {their_points} points, with its checksums checked");
    println!("shotlock {own:.2} s, EventAccumulator {theirs:.1} s: {:.0}x as fast (aim: 10)", theirs / own);
}
