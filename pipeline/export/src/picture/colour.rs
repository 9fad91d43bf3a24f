//! All that is done to a take's colour: the cut's match, the clip's grade, and the LUTs.

use std::fmt::Write;

use shotlock_media::{DeepFrame, Grader};
use shotlock_model::{Result, grade::Grade};
use shotlock_timeline::cut::{Finish, Footage};

use super::{Cube, survey::Survey};
use crate::Render;

const CUBE_SIDE: usize = 33;

pub struct Colourist {
    levels: Option<[[f32; 2]; 3]>,
    grader: Option<Grader>,
    cubes: Vec<Cube>,
}

impl Render<'_> {
    pub fn colourist(&self, footage: &Footage, finish: &Finish) -> Result<Colourist> {
        let levels = (!finish.references.is_empty()).then(|| Survey::of(self, footage)?.matching(self, finish));
        let cubes =
            finish.luts.iter().map(|lut| Cube::read(&self.path_of(&lut.media)).map_err(|error| error.about(&lut.name)));
        Ok(Colourist {
            levels: levels.transpose()?,
            grader: (!finish.grade.changes_nothing()).then(|| Grader::new(&finish.grade)),
            cubes: cubes.collect::<Result<_>>()?,
        })
    }
}

impl Colourist {
    pub fn apply(&self, frame: &mut DeepFrame) {
        self.levels.into_iter().for_each(|levels| frame.map_levels(levels));
        if self.grader.is_none() && self.cubes.is_empty() {
            return;
        }
        frame.map_colours(|[r, g, b]| {
            self.grader.iter().for_each(|grader| grader.apply([r, g, b]));
            for cube in &self.cubes {
                for ((r, g), b) in r.iter_mut().zip(g.iter_mut()).zip(b.iter_mut()) {
                    [*r, *g, *b] = cube.apply([*r, *g, *b]).map(|level| level.clamp(0.0, 1.0));
                }
            }
        });
    }
}

/// A grade as the text of a `.cube` file, which any editor can apply.
pub(crate) fn cube_of(grade: &Grade) -> String {
    let level = |at: usize, axis: u32| (at / CUBE_SIDE.pow(axis) % CUBE_SIDE) as f32 / (CUBE_SIDE - 1) as f32;
    let mut rows = [0, 1, 2].map(|axis| Vec::from_iter((0..CUBE_SIDE.pow(3)).map(|at| level(at, axis))));
    Grader::new(grade).apply(rows.each_mut().map(Vec::as_mut_slice));
    let mut text = format!("LUT_3D_SIZE {CUBE_SIDE}\n");
    for ((r, g), b) in rows[0].iter().zip(&rows[1]).zip(&rows[2]) {
        let _ = writeln!(text, "{r:.5} {g:.5} {b:.5}");
    }
    text
}
