//! Takes, tickets, spend and the budget outlive the database.

use serde_json::json;
use shotlock_stand_ins::Fate;

use super::*;
use crate::desk::{eventually, names_in};

const RECORDS: &str = "project/shotlock-records.jsonl";

impl Desk {
    /// The generator `g` costs $2 a take, signs each file, and notes each run in `runs`.
    fn paying() -> Self {
        let desk = Self::locked(&["A fox runs, 6f"]);
        desk.add_script(r#"echo >> runs; cat clip.mp4 runs > "$2""#, &["dollars_a_take=2"]);
        desk
    }

    fn lose_database(&self) {
        for name in names_in(&self.project).iter().filter(|name| name.starts_with("project.db")) {
            fs::remove_file(self.project.join(name)).unwrap();
        }
    }

    /// All that is said of the takes, but for what follows from edits.
    fn takes_as_made(&self) -> Vec<Value> {
        let fields = ["id", "shot", "media", "info", "generator", "recipe", "parent", "dollars", "created_ms"];
        self.takes().iter().map(|take| fields.iter().map(|field| take[field].clone()).collect()).collect()
    }
}

#[test]
fn takes_spend_and_the_budget_outlive_a_database_that_is_older_damaged_or_lost() {
    let desk = Desk::paying();
    desk.ok(&ONE_TAKE);
    desk.ok(&["backups", "make"]);
    let older = desk.read("project/project.db");
    desk.ok(&["project", "set", "budget=6"]);
    desk.ok(&["shots", "add", "An owl watches, 6f", "Snow falls, 6f"]);
    desk.ok(&["lock"]);
    desk.ok(&[&ONE_TAKE[..], &["--shots", "020"]].concat());
    desk.ok(&["more", "t2", "--takes", "1", "--yes"]);
    desk.ok(&["takes", "add", "010", "clip.mp4"]);
    let standing = || (desk.takes_as_made(), desk.ok(&["spend"]), column(&desk.jobs(), "take"));
    let before = standing();

    for trouble in ["older", "damaged", "lost", "replaced by hand"] {
        match trouble {
            "damaged" => _ = desk.write("project/project.db", [7; 9000]),
            "lost" => desk.lose_database(),
            "replaced by hand" => _ = desk.write("project/project.db", &older),
            _ => {}
        }
        if trouble != "replaced by hand" {
            desk.ok(&["backups", "restore"]);
        }
        assert_eq!(standing(), before, "{trouble}");
        assert_eq!(column(&desk.shots(), "sentence"), json!(["A fox runs, 6f", "An owl watches, 6f"]));
    }
    assert_mentions(&desk.ok(&["history"]).to_string(), "Recovered 1 shot, 3 takes, 2 jobs, the budget");
    for name in names_in(&desk.project.join("backups")) {
        fs::remove_file(desk.project.join("backups").join(name)).unwrap();
    }
    assert_eq!(desk.ok(&["clean", "--rejected", "--yes"])["files"], json!([]));
    desk.ok(&["verify"]);
    desk.run(&[&ONE_TAKE[..], &["--shots", "010"]].concat()).refused(1, "over-budget", "budget of $6.00");
    assert_eq!(desk.read("runs").len(), 3);
}

#[test]
fn a_job_that_was_waiting_in_the_backup_is_not_bought_again_and_an_open_ticket_is_collected() {
    let (desk, service) = desk_with(Maker::Fal);
    desk.ok(&[&ONE_TAKE[..], &["--no-wait"]].concat());
    desk.ok(&["backups", "make"]);
    desk.ok(&["queue", "run"]);
    service.shop().fate = Fate::KeepRunning;
    let worker = desk.start(&ONE_TAKE);
    eventually("the job has its id", || desk.jobs().get(1).is_some_and(|job| job["ticket"]["id"].is_string()));
    drop(worker);
    let spent = desk.spent();

    desk.lose_database();
    desk.ok(&["backups", "restore"]);
    assert_eq!((desk.states(), desk.spent()), (json!(["done", "queued"]), spent));
    service.shop().fate = Fate::Succeed;
    desk.ok(&["queue", "run"]);
    let (takes, shop) = (desk.takes(), service.shop());
    assert_eq!((takes.len(), shop.purchases.len(), desk.spent()), (2, 2, spent));
    assert!(is_result_of(&takes[1], &shop.purchases[1].id));
}

#[test]
fn cleaned_takes_do_not_come_back_and_their_spend_and_ids_stay_used() {
    let desk = Desk::paying();
    desk.ok(&["generate", "--with", "g", "--takes", "2", "--yes"]);
    desk.ok(&["backups", "make"]);
    desk.ok(&ONE_TAKE);
    desk.ok(&["reject", "t2"]);
    desk.ok(&["reject", "t3"]);
    desk.ok(&["clean", "--rejected", "--yes"]);
    for _ in 0..2 {
        desk.lose_database();
        desk.ok(&["backups", "restore"]);
        assert_eq!((column(&desk.takes(), "id"), desk.spent()), (json!(["t1"]), 6.0));
    }
    desk.ok(&["verify"]);
    assert_eq!(desk.ok(&ONE_TAKE)["takes"][0]["id"], "t4");
}

#[test]
fn a_project_of_an_earlier_format_is_protected_from_its_first_opening() {
    let desk = crate::upgrade::desk_of_format(5);
    let before = desk.takes_as_made();
    // With no backup at all, a new project in the same folder takes up the records.
    desk.lose_database();
    let _ = fs::remove_dir_all(desk.project.join("backups"));
    desk.ok(&["new", "project", "--size", "160x90"]);
    assert!(!before.is_empty() && desk.takes_as_made() == before);
    desk.ok(&["verify"]);
}

#[test]
fn an_unpacked_project_is_protected_and_the_inbox_takes_nothing_in_twice() {
    let (desk, other) = (Desk::paying(), Desk::bare());
    desk.ok(&ONE_TAKE);
    desk.ok(&["pack", "-o", "film.zip"]);
    other.ok(&["unpack", &other.write("film.zip", desk.read("film.zip")), "project"]);
    other.ok(&["backups", "make"]);
    other.write("project/inbox/010.mp4", desk.read("clip.mp4"));
    other.ok(&["queue", "run"]);
    other.lose_database();
    other.ok(&["backups", "restore"]);
    assert_eq!((other.takes().len(), other.spent()), (2, 2.0));
    other.ok(&["queue", "run"]);
    assert_eq!(other.takes().len(), 2);
}

#[test]
fn damaged_records_are_mended_and_lost_ones_cost_no_file() {
    let desk = Desk::paying();
    desk.ok(&["backups", "make"]);
    desk.ok(&ONE_TAKE);
    let records = String::from_utf8(desk.read(RECORDS)).unwrap();
    desk.write(RECORDS, records.replace(r#""record":{"take""#, "damage"));
    let run = desk.run(&["verify"]);
    assert_eq!((run.status, &run.json["damage"][0]["path"]), (Some(1), &json!("shotlock-records.jsonl")));
    desk.ok(&["verify"]);
    desk.lose_database();
    desk.ok(&["backups", "restore"]);
    let file = desk.takes()[0]["path"].clone();

    desk.lose_database();
    fs::remove_file(desk.path(RECORDS)).unwrap();
    desk.ok(&["backups", "restore"]);
    desk.ok(&["clean", "--rejected", "--yes"]);
    assert!(desk.takes().is_empty() && fs::exists(text(&file)).unwrap());
}

#[test]
fn someone_elses_records_start_nothing_and_name_nothing_outside_the_project() {
    let desk = Desk::paying();
    let older = desk.read("project/project.db");
    desk.ok(&["takes", "add", "010", "clip.mp4"]);
    desk.ok(&[&ONE_TAKE[..], &["--no-wait"]].concat());
    let mut lines = Vec::new();
    for line in String::from_utf8(desk.read(RECORDS)).unwrap().lines() {
        let line: Value = serde_json::from_str(line).unwrap();
        let forgeries = [
            ("/record/job/owner", Value::Null),
            ("/record/job/spent", json!(-100)),
            ("/record/take/media", json!("../../clip.mp4")),
            ("/record/take/id", json!(format!("t{}", i64::MAX))),
        ];
        lines.push(line.to_string());
        for (place, value) in forgeries {
            let mut forged = line.clone();
            if let Some(field) = forged.pointer_mut(place) {
                *field = value;
                lines.push(forged.to_string());
            }
        }
    }
    desk.write(RECORDS, lines.join("\n") + "\n");
    desk.write("project/project.db", older);
    desk.ok(&["queue", "run"]);
    assert_eq!((desk.states(), desk.spent(), desk.path("runs").exists()), (json!(["paused"]), 0.0, false));
    desk.ok(&["takes", "add", "010", "clip.mp4"]);
    assert_eq!(column(&desk.takes(), "id"), json!(["t1", "t2"]));
    desk.ok(&["verify"]);
}

#[test]
fn an_id_that_was_given_out_twice_loses_neither_take_nor_its_price() {
    let desk = Desk::paying();
    let before = [desk.read("project/project.db"), desk.read(RECORDS)];
    desk.ok(&ONE_TAKE);
    let other = desk.read("project/project.db");
    desk.write("project/project.db", &before[0]);
    desk.write(RECORDS, &before[1]);
    desk.ok(&[&ONE_TAKE[..], &["--set", "lora=ink"]].concat());
    for _ in 0..2 {
        desk.write("project/backups/other.db", &other);
        desk.ok(&["backups", "restore", "other"]);
        assert_eq!((column(&desk.jobs(), "take"), desk.spent()), (json!(["t1", "t2"]), 4.0));
    }
    desk.ok(&["verify"]);
}
