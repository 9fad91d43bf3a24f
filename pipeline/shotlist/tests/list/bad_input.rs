use proptest::{prelude::*, test_runner::RngSeed};
use shotlock_model::{shot::MAX_SHOTS, time::Rate};
use shotlock_shotlist::{MAX_BYTES, merge, read, to_csv};

use crate::{import, workbooks::workbook};

#[test]
fn what_is_no_shot_list_is_refused_with_its_cause() {
    let cases: [(&str, Vec<u8>, &str); 11] = [
        ("a.txt", "".into(), "empty"),
        ("a.csv", "\u{feff} \r\n".into(), "empty"),
        ("a.csv", "id,description\n".into(), "no shots"),
        ("a.txt", (0..=255).collect(), "not text"),
        ("a.txt", "[{\"id\": 1}]".into(), "JSON"),
        ("a.csv", "id,description\n1,\"Fox runs\n2,Owl lands\n".into(), "line 2: a quotation mark"),
        ("a.txt", format!("Fox runs\n{}", "a".repeat(10_001)).into(), "line 2"),
        ("a.xlsx", workbook(&[("One", "Description\nFox")], "A1:A1")[..300].into(), "not a readable"),
        ("a.txt", "Fox runs, 0:04\n".repeat(MAX_SHOTS + 2).into(), "at most"),
        ("a.csv", format!("description\n{}", "Fox\n".repeat(MAX_SHOTS + 1)).into(), "at most"),
        ("a.txt", vec![b'a'; MAX_BYTES as usize + 1], "32 MB"),
    ];
    for (file_name, bytes, cause) in cases {
        let error = read(&bytes, file_name, Rate::FILM).unwrap_err();
        assert!(error.message.contains(cause), "{cause}: {error}");
    }
}

fn jumbled() -> impl Strategy<Value = String> {
    let pieces = "id,shot,duration\n¦scene;description;in;out\n¦| Time | Action |\n|-|-|\n¦\n¦\n¦\n  - ¦\n## ¦Shot 1¦Scene 2¦Camera: ¦\
                  Fox runs¦pan left¦4s¦0:03¦-¦010¦48¦,¦,¦;¦|¦\"¦\t¦=¦'¦> ¦~~¦é狐¦ ¦Total";
    prop::collection::vec(prop::sample::select(pieces.split('¦').collect::<Vec<_>>()), 0..24)
        .prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn whatever_reads_imports_twice_alike_and_survives_export(text in jumbled(), name in "a\\.(csv|md|txt)") {
        let Ok(list) = read(text.as_bytes(), &name, Rate::FILM) else { return Ok(()) };
        let shots = merge(&list, &[], &[], Rate::FILM).unwrap().shots;
        prop_assert_eq!(&merge(&list, &shots, &[], Rate::FILM).unwrap().shots, &shots);
        prop_assert_eq!(&import("a.csv", to_csv(&shots, Rate::FILM), &[]).shots, &shots);
    }
}
