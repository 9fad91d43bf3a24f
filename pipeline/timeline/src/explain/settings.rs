//! The fields of an explainer that are choices or numbers, and not free text.

use shotlock_macros::named;
use shotlock_model::{Error, Result, rollout::Origin};

/// Each field of the plots, its label, and what it asks for.
pub const PLOT_FIELDS: [(&str, &str, &str); 12] = [
    ("metric", "Metric", "The series to plot"),
    ("unit", "X unit", "What the log's steps are, such as epochs"),
    ("x", "X axis", "A series such as time/time_elapsed, or a factor for the steps"),
    ("x_range", "X range", "Such as 0..500k"),
    ("y_range", "Y range", "Such as -500..0"),
    ("x_label", "X label", "Steps of training"),
    ("y_label", "Y label", "The name of the series"),
    ("smoothing", "Smoothing", "How many points are averaged, or 1 for none"),
    ("average", "Line", "mean, median or iqm"),
    ("band", "Band", "range, deviation, interval or none"),
    ("theme", "Theme", "dark or light"),
    ("conditions", "Conditions", "How many the grid of methods shows, from 1 to 4"),
];

#[named("an audience")]
#[derive(Default)]
pub enum Audience {
    #[default]
    Public,
    Reviewers,
}

#[named("a theme")]
#[derive(Default)]
pub enum Theme {
    #[default]
    Dark,
    Light,
}

/// What a curve shows of a method's runs.
#[named("an average")]
#[derive(Default)]
pub enum Average {
    #[default]
    Mean,
    Median,
    /// The mean of what is left without the lowest and the highest quarter.
    Iqm,
}

#[named("a band")]
#[derive(Default)]
pub enum Band {
    #[default]
    Range,
    /// One standard deviation of the sample, to either side.
    Deviation,
    /// The 95% percentile interval of a bootstrap over the runs.
    Interval,
    None,
}

/// What a plot's x axis counts.
#[derive(Debug, Clone, PartialEq)]
pub enum Along {
    StepsTimes(f64),
    Series(String),
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct FilmSettings {
    pub audience: Audience,
    pub theme: Theme,
    pub footage: Option<Origin>,
    pub along: Option<Along>,
    /// Either end of a range may be open.
    pub x_range: [Option<f64>; 2],
    pub y_range: [Option<f64>; 2],
    pub smoothing: Option<usize>,
    pub average: Average,
    pub band: Band,
    pub conditions: Option<usize>,
}

/// Reads a number such as `1,500`, `2e5`, `500k`, `1.5M` or `80%`.
pub fn read_amount(text: &str) -> Option<f64> {
    let text = text.trim().replace('−', "-");
    let units = [("k", 1e3), ("K", 1e3), ("M", 1e6), ("B", 1e9), ("%", 0.01)];
    let (digits, unit) =
        units.iter().find_map(|(sign, unit)| Some((text.strip_suffix(sign)?, *unit))).unwrap_or((&text, 1.0));
    let has_thousands = !digits.trim_start_matches('-').starts_with("0,")
        && digits.split('.').next()?.split(',').skip(1).all(|group| group.len() == 3);
    let plain = if has_thousands { digits.replace(',', "") } else { digits.replace(',', ".") };
    Some(plain.trim().parse::<f64>().ok()? * unit).filter(|amount| amount.is_finite())
}

fn read_range(text: &str) -> Result<[Option<f64>; 2]> {
    let end = |text: &str| if text.trim().is_empty() { Some(None) } else { read_amount(text).map(Some) };
    match text.split_once("..").and_then(|(from, to)| Some([end(from)?, end(to)?])) {
        Some([Some(from), Some(to)]) if from >= to => Err(Error::bad_input("its start must be below its end.")),
        Some(range) => Ok(range),
        None => Err(Error::bad_input("write it as 0..500k. Either end may be left out.")),
    }
}

pub fn read_footage(text: &str) -> Result<Origin> {
    let origin = text.parse().ok().filter(|it| matches!(it, Origin::Recorded | Origin::Simulated | Origin::Generated));
    origin.ok_or_else(|| Error::bad_input("use recorded, simulated or generated."))
}

impl FilmSettings {
    /// Passes over a field that is free text.
    pub(super) fn set(&mut self, field: &str, text: &str) -> Result<()> {
        let count = |most: usize, advice: &str| {
            text.parse().ok().filter(|count| (1..=most).contains(count)).ok_or_else(|| Error::bad_input(advice))
        };
        match field {
            "audience" => self.audience = text.parse()?,
            "theme" => self.theme = text.parse()?,
            "footage" => self.footage = Some(read_footage(text)?),
            "x" => {
                self.along = Some(match read_amount(text) {
                    Some(factor) if (1e-9..1e9).contains(&factor) => Along::StepsTimes(factor),
                    Some(_) => return Err(Error::bad_input("a factor is above 0, and under a billion.")),
                    None => Along::Series(text.into()),
                })
            }
            "x_range" => self.x_range = read_range(text)?,
            "y_range" => self.y_range = read_range(text)?,
            "smoothing" => {
                self.smoothing = Some(count(1_000_000, "give a whole number of points to average, or 1 for none.")?)
            }
            "average" => self.average = text.parse()?,
            "band" => self.band = text.parse()?,
            "conditions" => self.conditions = Some(count(4, "give a number from 1 to 4.")?),
            _ => {}
        }
        Ok(())
    }
}
