//! A project for the queue's benchmarks.

use std::{fs, process::Command, time::Instant};

use tempfile::TempDir;

pub struct Project(TempDir);

impl Project {
    pub fn locked(shots: usize) -> Self {
        let project = Self(tempfile::tempdir().expect("a temporary folder"));
        for (name, level) in [("a.png", 40), ("b.png", 120), ("c.png", 200)] {
            let still = image::RgbImage::from_fn(320, 180, |x, y| [level, x as u8, y as u8].into());
            still.save(project.0.path().join(name)).expect("the still is written");
        }
        let list: String = (0..shots).map(|nth| format!("Fox {nth} runs, pan left, 1s\n")).collect();
        fs::write(project.0.path().join("shots.txt"), list).expect("the list is written");
        project.run(&["new", "project", "--size", "320x180"]);
        project.run(&["shots", "import", "shots.txt"]);
        project.run(&["look", "set", "--style", "ink wash", "--ref", "a.png", "--ref", "b.png", "--ref", "c.png"]);
        project.run(&["lock"]);
        project
    }

    /// Gives the seconds that it took.
    pub fn run(&self, arguments: &[&str]) -> f64 {
        let (mut command, started) = (Command::new(env!("CARGO_BIN_EXE_shotlock")), Instant::now());
        command.current_dir(&self.0).env("SHOTLOCK_CONFIG_DIR", self.0.path().join("settings")).args(["-C", "project"]);
        let ended =
            command.env("OPENAI_API_KEY", shotlock_stand_ins::KEY).args(arguments).output().expect("shotlock starts");
        assert!(ended.status.success(), "{}", String::from_utf8_lossy(&ended.stderr));
        started.elapsed().as_secs_f64()
    }
}
