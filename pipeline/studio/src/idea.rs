//! A paragraph becomes a logline, a look, cast sheets and a timed shot list, for a person to edit.

use serde::{Deserialize, Deserializer, de::DeserializeOwned};
use serde_json::{Value, json};
use shotlock_api::{Change, DraftFilm, DraftedFilm, shot_changes};
use shotlock_generate::Brief;
use shotlock_macros::handler;
use shotlock_model::{
    Error, Result, duration,
    generator::GeneratorRole,
    id::ShotId,
    lock::Draft,
    look::{Look, Sheet, featured},
    project::Project,
    prompt::without_duration,
    sentence,
    shot::{DEFAULT_SECONDS, MAX_TEXT_CHARS, Shot},
    time::Rate,
    words::{self, count, non_empty},
};

use crate::{
    Context,
    brief::{MOST_BRIEF_CHARS, MOST_SHOTS},
    generators, shots,
    writer::Writer,
};

const MOST_SHEETS: usize = 12;
const TITLE_CHARS: usize = 80;
const LONGEST_SHOT_SECONDS: f64 = 30.0;

const INSTRUCTIONS: &str = r#"You plan short films that image and video models will make. Answer with one JSON object and nothing else:
{"title": "", "logline": "", "style": "", "avoid": "", "cast": [{"name": "", "kind": "character", "description": ""}], "shots": [{"sentence": "", "seconds": 4}]}
The logline is the film in one sentence. The style is five to eight descriptors of medium, palette, light and lens, with commas between them, and names no artist, studio or film. Avoid lists what the pictures should not have.
The cast has each character, prop or place that is seen in two shots or more, and at most six. Its kind is character, prop or place. Its name is one or two words. Its description says only what it looks like: build, age, face, hair, clothes, colours and materials.
Each shot is one continuous take of 3 to 8 seconds with one action. Its sentence is in English, and has these parts in this order, with commas between them: who does what, the shot size, the camera's move, the place and its light, and the mood. For example: "Mara lifts a lantern, medium shot, slow push in, on a misty pier at dawn, hopeful". Call the cast by their exact names in every shot that shows them, never by a pronoun. Describe only what is seen, and leave out the visual style.
Unless a length is given, the film lasts about 30 seconds. Keep to what the idea says, and give the film a beginning, a turn and an end."#;

/// Models leave fields out and write null for others, so each is optional.
#[derive(Debug, Default, Deserialize)]
struct Outline {
    title: Option<String>,
    logline: Option<String>,
    #[serde(default)]
    style: Value,
    #[serde(default)]
    avoid: Value,
    #[serde(default, deserialize_with = "members")]
    cast: Vec<Member>,
    #[serde(deserialize_with = "beats")]
    shots: Vec<Beat>,
}

#[derive(Debug, Deserialize)]
struct Member {
    name: Option<String>,
    kind: Option<String>,
    description: Option<String>,
}

#[derive(Debug, Deserialize)]
struct Beat {
    sentence: Option<String>,
    #[serde(default)]
    seconds: Value,
}

/// The items of a list that can be read. One that is only text is taken as its field `main`.
fn readable<T: DeserializeOwned>(list: Value, main: &str) -> Vec<T> {
    let Value::Array(items) = list else { return Vec::new() };
    let as_object = |item: Value| if item.is_string() { json!({ main: item }) } else { item };
    items.into_iter().filter_map(|item| serde_json::from_value(as_object(item)).ok()).collect()
}

fn members<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Member>, D::Error> {
    Value::deserialize(from).map(|list| readable(list, "name"))
}

fn beats<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Beat>, D::Error> {
    Value::deserialize(from).map(|list| readable(list, "sentence"))
}

fn schema() -> Value {
    let object = |fields: Value| {
        let names = Vec::from_iter(fields.as_object().into_iter().flat_map(|fields| fields.keys()));
        json!({ "type": "object", "required": names, "additionalProperties": false, "properties": fields })
    };
    let text = json!({ "type": "string" });
    let kind = json!({ "type": "string", "enum": ["character", "prop", "place"] });
    object(json!({
        "title": text, "logline": text, "style": text, "avoid": text,
        "cast": { "type": "array", "items": object(json!({ "name": text, "kind": kind, "description": text })) },
        "shots": { "type": "array", "items": object(json!({ "sentence": text, "seconds": { "type": "number" } })) },
    }))
}

/// Text on one line that fits any field, with room for a length to be added.
fn tidy(text: Option<&str>) -> String {
    let words = text.unwrap_or_default().split(|c: char| c.is_whitespace() || c.is_control());
    Vec::from_iter(words.filter(|word| !word.is_empty())).join(" ").chars().take(MAX_TEXT_CHARS / 2).collect()
}

/// Descriptors come as one text or as a list.
fn descriptors(value: &Value) -> String {
    let all = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    tidy(Some(&words::list(all.iter().filter_map(Value::as_str))))
}

impl Outline {
    /// Finds the object in whatever the model says or thinks around it.
    fn read(answer: &str) -> Option<Self> {
        let answer = answer.rsplit("</think>").next()?;
        let at = |start: usize| serde_json::Deserializer::from_str(&answer[start..]).into_iter::<Self>().next()?.ok();
        let has_shots = |outline: &Self| outline.shots.iter().any(|beat| !tidy(beat.sentence.as_deref()).is_empty());
        answer.match_indices('{').take(20).filter_map(|(start, _)| at(start)).find(has_shots)
    }

    /// With no writer, each of the idea's sentences is a shot.
    fn of_sentences(idea: &str) -> Self {
        let mut sentences = vec![String::new()];
        let mut chars = idea.trim().chars().peekable();
        while let Some(c) = chars.next() {
            let Some(sentence) = sentences.last_mut() else { break };
            sentence.push(c);
            let last_word = sentence.rsplit(' ').next().unwrap_or_default();
            let is_a_title = ["Mr.", "Mrs.", "Ms.", "Dr.", "St."].contains(&last_word);
            let is_a_stop = ".!?".contains(c) && chars.peek().is_none_or(|next| next.is_whitespace()) && !is_a_title;
            if is_a_stop || "\n。！？".contains(c) {
                sentences.push(String::new());
            }
        }
        let beat = |sentence| Beat { sentence: Some(sentence), seconds: Value::Null };
        Self {
            logline: sentences.first().cloned(),
            shots: sentences.into_iter().map(beat).collect(),
            ..Self::default()
        }
    }

    /// Each shot's sentence with its length. Services bill whole seconds, so the lengths are whole, and add up to
    /// `target` where every shot can have a second.
    fn sentences(&self, target: Option<f64>, rate: Rate) -> Vec<String> {
        let timed = |beat: &Beat| {
            let text = non_empty(&tidy(beat.sentence.as_deref()))?;
            let given = beat.seconds.as_f64().or_else(|| duration::parse(beat.seconds.as_str()?, rate).ok());
            let seconds = given.filter(|&it| it > 0.0).or(sentence::read(&text, rate).parts.seconds);
            let words = non_empty(without_duration(&text, rate).trim_end_matches(['.', ',']))?;
            Some((words, seconds.unwrap_or(DEFAULT_SECONDS).clamp(1.0, LONGEST_SHOT_SECONDS)))
        };
        let beats: Vec<_> = self.shots.iter().filter_map(timed).take(MOST_SHOTS as usize).collect();
        let scale = target.map_or(1.0, |target| target / beats.iter().map(|(_, seconds)| seconds).sum::<f64>());
        let (mut wanted_end, mut end, mut sentences) = (0.0, 0.0, Vec::new());
        for (words, seconds) in beats {
            wanted_end += seconds * scale;
            let length = f64::max((wanted_end - end).round(), 1.0);
            end += length;
            sentences.push(format!("{words}, {length}s"));
        }
        sentences
    }

    fn sheets(&self) -> impl Iterator<Item = Sheet> {
        let sheet = |member: &Member| {
            Some(Sheet {
                name: non_empty(&tidy(member.name.as_deref()))?,
                kind: member.kind.as_deref().and_then(|kind| kind.to_lowercase().parse().ok()).unwrap_or_default(),
                description: tidy(member.description.as_deref()),
                ..Sheet::default()
            })
        };
        self.cast.iter().filter_map(sheet).take(MOST_SHEETS)
    }
}

fn request(idea: &str, draft: &Draft, seconds: Option<f64>) -> String {
    let mut lines = vec![idea.trim().to_owned()];
    lines.extend(
        draft.cast.iter().map(|it| format!("The cast has the {} \"{}\": {}", it.kind, it.name, it.description)),
    );
    lines.extend(seconds.map(|seconds| format!("The film lasts {seconds:.0} seconds.")));
    lines.join("\n\n")
}

#[handler]
async fn draft_film(cx: &Context, DraftFilm { idea, seconds, writer, retitle }: DraftFilm) -> Result<DraftedFilm> {
    if idea.trim().is_empty() || idea.chars().nth(MOST_BRIEF_CHARS).is_some() {
        return Err(Error::bad_input(format!("An idea has 1 to {MOST_BRIEF_CHARS} characters.")));
    }
    if let Some(seconds) = seconds {
        duration::check(seconds, &seconds.to_string())?;
    }
    let (snapshot, mut warnings) = (cx.snapshot().await?, Vec::new());
    let target = seconds.or(snapshot.project.target_seconds.filter(|_| snapshot.draft.shots.is_empty()));
    let usual = generators::usual_roster(&cx.machine, writer.as_slice(), &snapshot.project.generators)?;
    let named = writer.map(|name| generators::find(&cx.machine, &name)?.serving(&cx.machine, GeneratorRole::Writer));
    let writer = match named.transpose()?.flatten() {
        Some(generator) => Some(Writer::Generator(generator.into())),
        None => Writer::usual(&cx.machine, &snapshot.project.generators)?,
    };
    let outline = match writer {
        Some(writer) => {
            let brief = Brief { instructions: INSTRUCTIONS, request: request(&idea, &snapshot.draft, target) };
            let answer = writer.ask(cx, brief, Some(schema()), "Nothing was drafted").await?;
            Outline::read(&answer).ok_or_else(|| Writer::no_list_of("shots", &answer))?
        }
        None => {
            warnings.push(
                "No generator of yours writes, so each sentence became a shot. Set the look and the cast yourself."
                    .into(),
            );
            Outline::of_sentences(&idea)
        }
    };

    let db = cx.edit().await?;
    let (project, draft) = (db.snapshot.project.clone(), db.snapshot.draft.clone());
    let sentences = outline.sentences(target, project.rate);
    if sentences.is_empty() {
        return Err(Error::bad_input("The idea has no sentence to make a shot of."));
    }
    let ids = ShotId::unused(db.snapshot.shot_ids().chain(&db.snapshot.retired_ids()));
    let shots: Vec<_> = ids.zip(&sentences).map(|(id, sentence)| Shot::new(id, sentence, project.rate)).collect();
    let all_shots = [&draft.shots[..], &shots].concat();
    shots::check_count(&all_shots)?;
    let mut changes = shot_changes(&draft.shots, &all_shots);

    let mut cast = Vec::<String>::new();
    for sheet in outline.sheets() {
        let is_known = db.snapshot.find_sheet(&sheet.name).is_some()
            || cast.iter().any(|it| it.to_lowercase() == sheet.name.to_lowercase());
        if is_known {
            continue;
        }
        if shots.iter().all(|shot| featured(shot, std::slice::from_ref(&sheet)).is_empty()) {
            warnings.push(format!("No shot names {}, so none is held to that sheet.", sheet.name));
        }
        cast.push(sheet.name.clone());
        let sheet = Sheet { painted_as: crate::cast::other_study_name(&db.snapshot, &sheet.name), ..sheet };
        changes.push(Change::Sheet { name: sheet.name.clone(), before: None, after: Some(sheet) });
    }

    let own_or = |own: &str, drafted: String| if own.is_empty() { drafted } else { own.into() };
    let style = own_or(&draft.look.style, descriptors(&outline.style));
    let look = Look {
        style: style.clone(),
        avoid: own_or(&draft.look.avoid, descriptors(&outline.avoid)),
        ..draft.look.clone()
    };
    changes.push(Change::Look { before: draft.look.clone(), after: look });
    let logline = own_or(&project.logline, tidy(outline.logline.as_deref()));
    let title =
        non_empty(&tidy(outline.title.as_deref()).chars().take(TITLE_CHARS).collect::<String>()).filter(|_| retitle);
    let after = Project {
        title: title.unwrap_or_else(|| project.title.clone()),
        logline: logline.clone(),
        notes: own_or(&project.notes, idea.trim().chars().take(MAX_TEXT_CHARS).collect()),
        target_seconds: project.target_seconds.or(seconds.filter(|_| draft.shots.is_empty())),
        // The film's price is that of these generators, so the project keeps to them.
        generators: usual.into_iter().chain(project.generators.clone()).collect(),
        ..project.clone()
    };
    changes.push(Change::Project { before: project, after });
    db.commit_edit(format!("Drafted a film of {} from an idea", count(shots.len(), "shot")), changes).await?;
    Ok(DraftedFilm { logline, style, cast, shots, warnings })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_outline_is_found_among_thoughts_and_fences_and_its_lengths_add_up() {
        let answer = r#"<think>{"shots": [{"sentence": "no"}]}</think> Here {it is}:
            ```json
            {"title": null, "style": ["ink", "teal"], "shots": [
              {"sentence": "A fox runs, 9s.", "seconds": "3s"}, {"sentence": "It stops\nand looks", "seconds": 4.5},
              {"sentence": null}, {"sentence": "Snow falls, 2 s", "seconds": -1}]}
            ``` Enjoy {:"#;
        let outline = Outline::read(answer).unwrap();
        assert_eq!(descriptors(&outline.style), "ink, teal");
        assert_eq!(outline.sentences(None, Rate::FILM), ["A fox runs, 3s", "It stops and looks, 5s", "Snow falls, 2s"]);
        assert_eq!(
            outline.sentences(Some(20.0), Rate::FILM),
            ["A fox runs, 6s", "It stops and looks, 10s", "Snow falls, 4s"]
        );
    }

    #[test]
    fn no_piece_of_an_answer_panics_and_only_the_whole_is_an_outline() {
        let answer = r#"{"cast": [{"name": "狐"}], "shots": [{"sentence": "狐 runs, é", "seconds": 1e308}]}"#;
        let cut_short = answer.char_indices().map(|(at, _)| &answer[..at]);
        assert!(cut_short.into_iter().all(|part| Outline::read(part).is_none()));
        assert_eq!(Outline::read(answer).unwrap().sentences(None, Rate::FILM), ["狐 runs, é, 30s"]);
    }

    #[test]
    fn with_no_writer_each_sentence_is_a_shot() {
        let outline = Outline::of_sentences("Dr. Ode walks 2.5 km north. She rests, 6s!\n\nNight falls");
        let sentences = outline.sentences(None, Rate::FILM);
        assert_eq!(sentences.len(), 3, "{sentences:?}");
        assert_eq!([&sentences[0], &sentences[2]], ["Dr. Ode walks 2.5 km north, 4s", "Night falls, 4s"]);
    }
}
