//! The model store. The files are the hub's own, served again from loopback so that a download can be broken off.

use std::{fs, path::PathBuf};

use crate::{
    fixture::{Fixture, Run, column, items, skipped, text},
    server::Server,
};

/// The folder that `./dev test` fills.
pub fn test_models(test: &str) -> Option<PathBuf> {
    let folder = std::env::var_os("SHOTLOCK_TEST_MODELS").map(PathBuf::from);
    if folder.is_none() {
        skipped(test, "SHOTLOCK_TEST_MODELS names no model folder");
    }
    folder
}

fn hub(models: PathBuf) -> Server {
    Server::start(move |request| {
        let name = if request.head.contains("tokenizer.json") { "tokenizer.json" } else { "model.onnx" };
        let bytes = fs::read(models.join("minilm").join(name)).unwrap();
        let from = request
            .head
            .lines()
            .find_map(|line| line.strip_prefix("range: bytes=")?.trim_end_matches('-').parse().ok());
        from.map_or((200, bytes.clone()), |from| (206, bytes[from..].to_vec()))
    })
}

fn through(fixture: &Fixture, hub: &Server, arguments: &[&str]) -> Run {
    Run::of(&fixture.command(arguments).env("HF_ENDPOINT", &hub.url).output().unwrap())
}

#[test]
fn without_consent_nothing_is_fetched_and_the_checks_say_that_they_were_skipped() {
    let (fixture, hub) = (Fixture::bare(), Server::start(|_| (404, Vec::new())));
    let (clip, still) = (fixture.clip("clip.mp4", 1.0), fixture.still("still.png", 1));
    let report = through(&fixture, &hub, &["check", &clip, "--ref", &still, "--says", "A fox runs"]).succeeded();
    for check in ["identity", "drift", "morph", "style", "unclear"] {
        let skip = items(&report["skipped"]).into_iter().find(|skip| skip["check"] == check).unwrap();
        assert!(text(&skip["reason"]).contains("models pull"), "{skip}");
    }
    assert!(report["files"][0]["measures"]["identity"].is_null() && hub.requests().is_empty());
    let listed = items(&fixture.ok(&["models", "list"])["models"]);
    assert_eq!(column(&listed[..3], "licence"), serde_json::json!(["Apache-2.0", "Apache-2.0", "Apache-2.0"]));
    fixture.run(&["models", "pull", "clip"]).refused(2, "not-found", "dinov2-small");
    through(&fixture, &hub, &["models", "pull", "minilm"]).refused(3, "failed", "404");
}

#[test]
fn a_download_resumes_and_a_wrong_one_is_discarded() {
    let Some(models) = test_models("downloads") else { return };
    let (fixture, hub) = (Fixture::bare(), hub(models.clone()));
    fixture.ok(&["settings", "set", "models=my models"]);
    let (folder, whole) = (fixture.path("my models/minilm"), fs::read(models.join("minilm/model.onnx")).unwrap());
    let library = fs::read_dir(models.join("onnxruntime/fetched")).into_iter().flatten().flatten();
    fs::create_dir_all(&folder).and(fs::create_dir_all(fixture.path("my models/onnxruntime"))).unwrap();
    for file in library {
        fs::copy(file.path(), fixture.path("my models/onnxruntime").join(file.file_name())).unwrap();
    }

    fs::write(folder.join("model.onnx.partial"), [0; 1000]).unwrap();
    through(&fixture, &hub, &["models", "pull", "minilm"]).refused(3, "failed", "SHA-256");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);

    fs::write(folder.join("model.onnx.partial"), &whole[..5000]).unwrap();
    assert_eq!(through(&fixture, &hub, &["models", "pull", "minilm"]).succeeded()["models"][2]["present"], true);
    assert!(hub.requests()[1].head.contains("range: bytes=5000-"));
    assert!(fs::read(folder.join("model.onnx")).unwrap() == whole);

    through(&fixture, &hub, &["models", "pull", "minilm"]).succeeded();
    assert_eq!(hub.requests().len(), 3, "what is there is not fetched again");
    fs::write(folder.join("mine.txt"), "kept").unwrap();
    assert_eq!(fixture.ok(&["models", "remove"])["models"][2]["present"], false);
    assert!(folder.join("mine.txt").exists());
}

impl Fixture {
    /// Says whether there are any.
    pub fn use_the_tests_models(&self, test: &str) -> bool {
        test_models(test).map(|folder| self.ok(&["settings", "set", &format!("models={}", folder.display())])).is_some()
    }
}
