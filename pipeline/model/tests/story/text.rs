//! Rules as people write them. They are stored and dumped as text, so what is read must be written readably.

use proptest::{collection::vec, prelude::*, sample::select};
use shotlock_model::story::{Condition, Effects, Variable, Walk, read_choices};

use crate::{
    graph::{graphs, id},
    seeded,
};

const NAMES: [&str; 16] = [
    "a",
    "Time  of day",
    "-1",
    "007",
    "it's",
    "a-",
    "-",
    "sandy",
    "iffy",
    "İß",
    "夜",
    "day–night",
    "−2",
    "1",
    "3000000000",
    "3000000001",
];
const MARKS: [&str; 34] = [
    "=", "==", "!=", "<", "<=", ">", ">=", "≠", "≥", "+", "-", "+=", "-=", "|", ",", ";", "；", ":", "..", "…", ".",
    "->", "→", " and ", " AND ", " or ", " if ", " then ", " ", "\n", "\u{a0}", "\u{80}", "32768", "",
];

/// Text of some shape, in which each `_` is a name. Half of it is then marred with marks.
fn near(shapes: &'static [&'static str]) -> impl Strategy<Value = String> {
    let marks = prop_oneof![Just(Vec::new()), vec((any::<prop::sample::Index>(), select(&MARKS[..])), 1..4)];
    (select(shapes), vec(select(&NAMES[..]), 12), marks).prop_map(|(shape, names, marks)| {
        let mut text = names.iter().fold(shape.to_owned(), |text, name| text.replacen('_', name, 1));
        for (at, mark) in marks {
            let gaps = Vec::from_iter(text.char_indices().map(|(at, _)| at).chain([text.len()]));
            text.insert_str(*at.get(&gaps), mark);
        }
        text
    })
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn a_condition_reads_back(text in near(&["_=_", "_ != _|_ and _<=_", "_ > _; _ ≥ _, _<_"])) {
        if let Ok(read) = text.parse::<Condition>() {
            prop_assert_eq!(read.to_string().parse(), Ok(read));
        }
    }

    #[test]
    fn effects_read_back(text in near(&["_ = _", "_+1, _ -= 2", "_ - 32768 and _=_; _ + 0"])) {
        if let Ok(read) = text.parse::<Effects>() {
            prop_assert_eq!(read.to_string().parse(), Ok(read));
        }
    }

    #[test]
    fn choices_read_back(text in near(&["_->_", "-> _ if _ = _ then _ + 1; _; _ → _.", "_, then _ -> _ then _ = _; _ - 1\n_ -> _"])) {
        // A shot's id may be any text, even a rule's own word, and then no choice can name it.
        let is_plain = |to: &str| !to.contains([';', '>']) && !to.ends_with("if") && !to.ends_with("then");
        if let Some(read) = read_choices(&text).ok().filter(|read| read.iter().all(|it| is_plain(it.to.as_str()))) {
            prop_assert_eq!(read_choices(&Vec::from_iter(read.iter().map(ToString::to_string)).join("\n")), Ok(read));
        }
    }

    #[test]
    fn a_variable_reads_back_and_rules_can_name_each_of_its_values(text in near(&["_: _|_", "_: _, _, a = A", "_:_.._", "_: 3..0 = 1"])) {
        if let Ok(read) = Variable::declared(&text) {
            prop_assert_eq!(Variable::declared(&read.declaration()), Ok(read.clone()));
            for value in &read.values {
                let rule = format!("{} = {}", read.name, value.name);
                prop_assert_eq!(rule.parse::<Condition>().map(|it| it.to_string()), Ok(rule.clone()));
                prop_assert_eq!(rule.parse::<Effects>().map(|it| it.to_string()), Ok(rule));
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn any_text_as_a_path_is_refused_or_ends(graph in graphs(), text in near(&["", "1,2", "Go on, 200, home", "_,_,,_"])) {
        let walk = Walk::of(&graph.cast(), &graph.shots()).unwrap();
        prop_assert!(walk.way(&text).ok().is_none_or(|way| walk.outline().endings.contains(&way.ending)));
        prop_assert!(walk.variant(&id(0), &text).ok().is_none_or(|it| walk.variants(&id(0)).contains(it)));
    }
}

#[test]
fn rules_are_read_as_they_are_meant() {
    let choices = |text| Vec::from_iter(read_choices(text).unwrap().iter().map(ToString::to_string));
    assert_eq!(choices("Stop; think → 020.;; -> 030 IF a≠b|c"), ["Stop; think -> 020", "-> 030 if a != b | c"]);
    assert_eq!(
        choices("Go -> 020 if a>1; b==c then a-=1; b=d; Wait; rest -> 030"),
        ["Go -> 020 if a > 1, b = c then a - 1, b = d", "Wait; rest -> 030"]
    );
    let declared = |text| Variable::declared(text).unwrap().declaration();
    assert_eq!(
        ["health: 3..0", "cold: −1…1", "n: 1, 2", "n: 01|02", "n: 3000000000|3000000001", "t: a–b|c = C"].map(declared),
        ["health: 0..3 = 3", "cold: -1..1", "n: 1..2", "n: 01 | 02", "n: 3000000000 | 3000000001", "t: a-b | c = c"]
    );
    assert!(["a", "a = b or c", "a < b|c", "a => 1", "= b"].iter().all(|text| text.parse::<Condition>().is_err()));
    assert!(["a", "a + b", "a + 40000", "a = b|c"].iter().all(|text| text.parse::<Effects>().is_err()));
    assert!(["a", "a: b", "a: b|B", "a: b|c = d", "a: 1..1"].iter().all(|text| Variable::declared(text).is_err()));
    assert_eq!(Walk::default().way_to(&"Home".into()), None);
}
