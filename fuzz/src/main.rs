//! libFuzzer's way in. `SHOTLOCK_FUZZ` names the target, and its seeds are written into `SHOTLOCK_FUZZ_CORPUS`.

#![no_main]

use std::{env, fs, panic, path::Path, sync::LazyLock};

use shotlock_fuzz::{TARGETS, Target};

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = env::var("SHOTLOCK_FUZZ").unwrap_or_default();
    TARGETS.iter().find(|target| target.name == name).expect("SHOTLOCK_FUZZ names a target")
});

libfuzzer_sys::fuzz_target!(
    init: {
        // libFuzzer's own hook would abort on a library's panic that Shotlock catches. One that escapes still aborts.
        drop(panic::take_hook());
        let corpus = env::var_os("SHOTLOCK_FUZZ_CORPUS").expect("SHOTLOCK_FUZZ_CORPUS names a folder");
        for (nth, seed) in TARGET.seeds.iter().enumerate() {
            fs::write(Path::new(&corpus).join(format!("seed-{nth}")), seed).expect("a seed is written");
        }
    },
    |bytes: &[u8]| {
        (TARGET.read)(bytes);
    }
);
