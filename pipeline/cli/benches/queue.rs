//! The cost of a job in a queue of 10,000, against one of 1,000. Each is a still from a server that answers at once.

mod common;

use shotlock_stand_ins::{Maker, Service};

const TAKES: usize = 100;

fn main() {
    println!("{:>7} {:>15} {:>14}", "jobs", "queueing ms/job", "working ms/job");
    let [small, large] = [1000, 10_000].map(|jobs| {
        let (project, service) = (common::Project::locked(jobs / TAKES), Service::start(Maker::OpenAi));
        let set_up = ["--url", &service.url, "--model", "plain"];
        project.run(&[&["generators", "add", "g", "--kind", "openai-images"], &set_up[..]].concat());
        let queueing = project.run(&["generate", "--with", "g", "--takes", &TAKES.to_string(), "--yes", "--no-wait"]);
        let [queueing, working] =
            [queueing, project.run(&["queue", "run"])].map(|seconds| seconds * 1000.0 / jobs as f64);
        println!("{jobs:>7} {queueing:>15.2} {working:>14.2}");
        [queueing, working]
    });
    println!("{:>7} {:>14.2}x {:>13.2}x", "ratio", large[0] / small[0], large[1] / small[1]);
}
