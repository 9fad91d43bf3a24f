//! A slide's colours.

use shotlock_timeline::{cut::Lettering, explain::Theme};

pub(super) type Colour = [u8; 3];

/// Okabe and Ito's colours, in an order that keeps the first ones furthest apart for colour-blind eyes. Each theme has
/// those that show on its ground.
const ON_DARK: [Colour; 6] =
    [[86, 180, 233], [230, 159, 0], [235, 235, 235], [204, 121, 167], [240, 228, 66], [213, 94, 0]];
const ON_LIGHT: [Colour; 6] = [[0, 114, 178], [213, 94, 0], [30, 30, 30], [86, 180, 233], [230, 159, 0], [0, 158, 115]];
/// Past three curves no colours are far apart for all eyes, so the lines differ too.
const DASHES: [&[f32]; 3] = [&[], &[2.2, 1.7], &[0.01, 1.5]];

#[derive(Clone, Copy)]
pub(super) struct Palette {
    /// Where this is `None`, the slide has the ground of the film's cards.
    pub paper: Option<Colour>,
    pub ink: Colour,
    pub muted: Colour,
    pub faint: Colour,
    /// The ground of a bar or of a marked figure.
    pub well: Colour,
    pub placeholder: Colour,
    pub accent: Colour,
    methods: [Colour; 6],
}

impl Palette {
    pub fn of(theme: Theme, lettering: &Lettering) -> Self {
        match theme {
            Theme::Dark => Self {
                paper: None,
                ink: [246, 246, 244],
                muted: [178, 184, 192],
                faint: [68, 74, 84],
                well: [46, 52, 62],
                placeholder: [250, 208, 92],
                accent: lettering.accent,
                methods: ON_DARK,
            },
            Theme::Light => Self {
                paper: Some([255; 3]),
                ink: [24, 27, 32],
                muted: [86, 92, 102],
                faint: [206, 210, 216],
                well: [233, 237, 242],
                placeholder: [176, 96, 0],
                // The look's accent is chosen to show on a dark ground.
                accent: lettering.accent.map(|level| (f32::from(level) * 0.6) as u8),
                methods: ON_LIGHT,
            },
        }
    }

    pub fn colour_of(&self, method: usize) -> Colour {
        self.methods[method % self.methods.len()]
    }

    pub fn dashes_of(method: usize) -> &'static [f32] {
        DASHES[method / 3 % DASHES.len()]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Machado, Oliveira and Fernandes's matrices for full protanopia, deuteranopia and tritanopia, on linear light.
    const EYES: [[[f32; 3]; 3]; 3] = [
        [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
        [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
        [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
    ];

    #[test]
    fn any_two_curves_differ_in_their_dashes_or_in_colour_for_every_kind_of_eye() {
        for (colours, eye) in [ON_DARK, ON_LIGHT].into_iter().flat_map(|colours| EYES.map(|eye| (colours, eye))) {
            let seen = |method: usize| {
                let light = colours[method % 6].map(|level| (f32::from(level) / 255.0).powf(2.2));
                eye.map(|row| {
                    255.0 * (0..3).map(|nth| row[nth] * light[nth]).sum::<f32>().clamp(0.0, 1.0).powf(1.0 / 2.2)
                })
            };
            for (one, other) in (0..9).flat_map(|one| (0..one).map(move |other| (one, other))) {
                let apart = seen(one).iter().zip(seen(other)).map(|(a, b)| (a - b).powi(2)).sum::<f32>().sqrt();
                assert!(
                    apart > 60.0 || Palette::dashes_of(one) != Palette::dashes_of(other),
                    "{one} and {other}: {apart}"
                );
            }
        }
    }
}
