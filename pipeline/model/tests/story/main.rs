//! The story's rules against a brute-force walker, its parsers, and the driven camera.

mod drive;
mod graph;
mod text;
mod walk;

use proptest::{prelude::ProptestConfig, test_runner::RngSeed};

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}
