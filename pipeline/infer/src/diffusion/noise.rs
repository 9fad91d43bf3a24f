//! Normal noise from a seed. SplitMix64 is written out, since a seed must give the same picture after any upgrade.

pub(crate) struct Noise(pub u64);

impl Noise {
    /// Returns a number above 0 and below 1.
    fn uniform(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        (((mixed ^ (mixed >> 31)) >> 12) as f64 + 0.5) / (1_u64 << 52) as f64
    }

    pub fn draw(&mut self, count: usize) -> Vec<f32> {
        let normal = |_| ((-2.0 * self.uniform().ln()).sqrt() * (std::f64::consts::TAU * self.uniform()).cos()) as f32;
        (0..count).map(normal).collect()
    }
}
