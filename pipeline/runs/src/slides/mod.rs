//! What a person's own slide shows, worked out from its fields and today's facts.

mod table;

use shotlock_model::{Error, Result, words::count};
use shotlock_timeline::explain::{
    Body, Explainer, Figure, Grid, OwnSlide, SlideKind, Tile, Video, listed, read_footage, with_facts,
};

const MOST_POINTS: usize = 7;
const MOST_EQUATIONS: usize = 5;
const GRID_SPEEDS: std::ops::RangeInclusive<f64> = 0.1..=64.0;

fn within(what: Vec<String>, most: usize, noun: &str, field: &str) -> Result<Vec<String>> {
    match what.len() {
        0 => Err(Error::bad_input(format!("The slide has no {noun}. Give it the field {field}."))),
        all if all > most => Err(Error::bad_input(format!("A slide holds {}, and this has {all}.", count(most, noun)))),
        _ => Ok(what),
    }
}

fn read_outcome(word: &str) -> Result<Option<bool>> {
    match word.to_lowercase().as_str() {
        "success" | "yes" | "1" | "✓" => Ok(Some(true)),
        "failure" | "fail" | "no" | "0" | "✗" => Ok(Some(false)),
        "-" => Ok(None),
        _ => Err(Error::bad_input(format!("outcomes: \"{word}\" is not success, failure or -."))),
    }
}

fn read_speed(word: &str) -> Result<f64> {
    let speed = word.trim_end_matches(['x', '×']).parse().ok().filter(|speed| GRID_SPEEDS.contains(speed));
    speed.ok_or_else(|| Error::bad_input(format!("speed: \"{word}\" is not a number from 0.1 to 64.")))
}

/// How many clips stand side by side.
fn width_of(slide: &OwnSlide, rows: usize, columns: usize) -> Result<usize> {
    let (clips, shape) = (slide.files.len(), slide.field("shape"));
    let read = |(down, across): (&str, &str)| Some([down.trim().parse().ok()?, across.trim().parse().ok()?]);
    let [down, across]: [usize; 2] = match (shape.split_once(['x', '×']).and_then(read), rows, columns) {
        (Some(shape), ..) => shape,
        _ if !shape.is_empty() => return Err(Error::bad_input("shape: write it as rows by columns, such as 2x3.")),
        (_, 0, 0) => [clips.div_ceil(Grid::width_for(clips)), Grid::width_for(clips)],
        (_, 0, _) => [clips.div_ceil(columns), columns],
        (_, _, 0) => [rows, clips.div_ceil(rows)],
        _ => [rows, columns],
    };
    if clips < 2 || down.max(across) > Grid::MOST_ACROSS {
        return Err(Error::bad_input("A grid has two clips or more, in at most four rows and four columns."));
    }
    if across == 0 || clips.div_ceil(across) != down || ![0, down].contains(&rows) || ![0, across].contains(&columns) {
        return Err(Error::bad_input(format!(
            "{} do not make {} and {} with these labels. Put ; between the labels.",
            count(clips, "clip"),
            count(down, "row"),
            count(across, "column")
        )));
    }
    Ok(across)
}

fn grid(slide: &OwnSlide, explainer: &Explainer, list: impl Fn(&str) -> Vec<String>) -> Result<Grid> {
    let (rows, columns) = (list("rows"), list("columns"));
    let width = width_of(slide, rows.len(), columns.len())?;
    // One value stands for every clip.
    let of_clip = |field: &str, nth: usize| match &list(field)[..] {
        [] => Ok(None),
        [one] => Ok(Some(one.clone())),
        all if all.len() == slide.files.len() => Ok(Some(all[nth].clone())),
        all => Err(Error::bad_input(format!("{field}: it has {} values for {} clips.", all.len(), slide.files.len()))),
    };
    let usual_speed = Grid::speed_for(slide.files.iter().map(|file| file.seconds).fold(0.0, f64::max));
    let tile = |nth: usize| {
        let origin = of_clip("footage", nth)?.map(|word| read_footage(&word).map_err(|error| error.about("footage")));
        let media = &slide.files[nth].media;
        Ok(Tile {
            video: Video::stored(media),
            label: of_clip("labels", nth)?.filter(|label| label != "-").unwrap_or_default(),
            succeeded: of_clip("outcomes", nth)?.map_or(Ok(None), |word| read_outcome(&word))?,
            origin: origin
                .transpose()?
                .or(explainer.rollout(media).and_then(|it| it.origin))
                .or(explainer.settings().footage),
            speed: of_clip("speed", nth)?.map_or(Ok(usual_speed), |word| read_speed(&word))?,
        })
    };
    Ok(Grid { rows, columns, width, tiles: (0..slide.files.len()).map(tile).collect::<Result<_>>()? })
}

pub fn own_figure(slide: &OwnSlide, act: &str, explainer: &Explainer) -> Result<Figure> {
    let filled = |text: &str| with_facts(text, &explainer.facts);
    let list = |field: &str, marks: &[char]| Vec::from_iter(listed(slide.field(field), marks).into_iter().map(filled));
    let picture = || {
        slide
            .files
            .first()
            .map(|file| file.media.clone())
            .ok_or_else(|| Error::bad_input("Give the slide a file to show."))
    };
    let body = match slide.kind {
        SlideKind::Figure => Body::Picture(picture()?),
        SlideKind::Deck => Body::Page(picture()?),
        SlideKind::Points => {
            let unmarked =
                |point: String| point.strip_prefix("- ").or(point.strip_prefix("* ")).unwrap_or(&point).into();
            Body::Points(within(
                list("points", &[';']).into_iter().map(unmarked).collect(),
                MOST_POINTS,
                "point",
                "points",
            )?)
        }
        SlideKind::Equation => {
            let each = slide.field("latex").split("\n\n").map(str::trim).filter(|latex| !latex.is_empty());
            Body::Equations(within(each.map(Into::into).collect(), MOST_EQUATIONS, "equation", "latex")?)
        }
        SlideKind::Table => {
            Body::Table(table::read(slide.field("table"), filled, slide.field("best"), &list("lower", &[';', ',']))?)
        }
        SlideKind::Grid => Body::Grid(grid(slide, explainer, |field| list(field, &[';', ',']))?),
    };
    let [heading, note] = ["heading", "note"].map(|field| filled(slide.field(field)));
    Ok(Figure { act: act.into(), heading, note, body, theme: explainer.settings().theme })
}
