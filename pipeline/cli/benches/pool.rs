//! One batch on a pool of four ComfyUI servers, against the same on one.
//!
//! The servers are stand-ins that wait where a GPU would work, since four real ones would share this machine's cores.

mod common;

use std::time::Duration;

use shotlock_stand_ins::Comfy;

const WORKFLOW: &str = include_str!("../../../presets/generators/comfyui-wan-2.2.json");
const SHOTS: usize = 8;
const JOB_TIME: Duration = Duration::from_secs(2);

fn main() {
    println!("{} jobs of {JOB_TIME:?} each, from `generate` to the last take", SHOTS * 3);
    let [one, four] = [1, 4].map(|count| {
        let (project, servers) =
            (common::Project::locked(SHOTS), Vec::from_iter((0..count).map(|_| Comfy::start(WORKFLOW))));
        servers.iter().for_each(|server| server.state().job_time = JOB_TIME);
        let urls = servers.iter().flat_map(|server| ["--url", &server.url]);
        project.run(&["generators", "add", "pool", "--kind", "comfyui"].into_iter().chain(urls).collect::<Vec<_>>());
        let seconds = project.run(&["generate", "--with", "pool"]);
        println!("{count} {seconds:>6.1} s");
        seconds
    });
    println!("four are {:.2}x as fast as one", one / four);
}
