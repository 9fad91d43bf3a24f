//! Driving the camera in the real window, beside the same plate slid about flat on a canvas of the same size.
//!
//! The sample world model is driven too, with the ONNX Runtime in `SHOTLOCK_TEST_MODELS`.
//!
//! Keys go in through the X server. A picture counts at the display's next frame after its canvas has changed.

#[cfg(target_os = "linux")]
mod measure {
    use std::{process::Command, thread::sleep, time::Duration};

    use shotlock_e2e::{Fixture, Value, Window};

    const AIM_FPS: f64 = 20.0;
    const TAPS: usize = 15;
    const LEGS: [&str; 4] = ["w", "s", "w", "s"];
    const LEG: Duration = Duration::from_secs(2);

    /// Notes when each key goes down, and when each new picture is due on the display.
    const WATCH: &str = "window.seen = { keys: [], pictures: [] };
        addEventListener('keydown', (event) => event.repeat || seen.keys.push(event.timeStamp), true);
        const draw = CanvasRenderingContext2D.prototype.drawImage;
        seen.draw = draw;
        let isDue = false;
        CanvasRenderingContext2D.prototype.drawImage = function (...values) {
            draw.apply(this, values);
            if (!isDue) requestAnimationFrame(() => { isDue = false; seen.pictures.push(performance.now()); });
            isDue = true;
        };";
    /// A model draws all the time, so for it a picture counts only where it differs from the one before.
    const WATCH_CHANGES: &str =
        "const copy = document.createElement('canvas').getContext('2d', { willReadFrequently: true });
        const counted = seen.counted = CanvasRenderingContext2D.prototype.drawImage;
        let before = [];
        CanvasRenderingContext2D.prototype.drawImage = function (...values) {
            seen.draw.call(copy, values[0], 0, 0);
            const now = copy.getImageData(100, 50, 100, 100).data;
            let changed = 0;
            for (let at = 1; at < now.length; at += 16) changed += Math.abs(now[at] - before[at]) > 2;
            before = now;
            (changed > 25 ? counted : seen.draw).apply(this, values);
        };";
    /// The least that any driving can cost here: no depth, no engine, and no pictures to fetch.
    const PEER: &str = "const own = document.querySelector('.story-drive canvas');
        const plate = own.cloneNode();
        plate.getContext('2d').drawImage(own, 0, 0);
        const canvas = own.cloneNode();
        own.replaceWith(canvas);
        let [held, zoom] = [0, 0];
        addEventListener('keydown', (event) => { held = event.key === 'w' ? 1 : -1; event.stopPropagation(); }, true);
        addEventListener('keyup', () => (held = 0), true);
        (function slide() {
            zoom = Math.max(0, zoom + held / 4);
            if (held) canvas.getContext('2d').drawImage(plate, -zoom, -zoom, canvas.width + 2 * zoom, canvas.height + 2 * zoom);
            requestAnimationFrame(slide);
        })();";

    fn hold(window: &Window, key: &str, time: Duration) {
        let keys = ["keydown", key, "sleep", &time.as_secs_f64().to_string(), "keyup", key];
        assert!(
            Command::new("xdotool").args(keys).env("DISPLAY", window.display()).status().expect("xdotool").success()
        );
    }

    fn seen(window: &Window) -> [Vec<f64>; 2] {
        let seen = window.script("return [seen.keys.splice(0), seen.pictures.splice(0)]", &[]);
        let times = |list: &Value| list.as_array().into_iter().flatten().filter_map(Value::as_f64).collect();
        [times(&seen[0]), times(&seen[1])]
    }

    /// Frames a second while a key is held, and the middle and the worst time from a key to its picture.
    fn drive(window: &Window) -> [f64; 3] {
        seen(window);
        LEGS.iter().for_each(|key| hold(window, key, LEG));
        let [keys, pictures] = seen(window);
        let is_held = |at: &&f64| keys.iter().any(|down| (*down..down + LEG.as_millis() as f64).contains(at));
        let fps = pictures.iter().filter(is_held).count() as f64 / (LEGS.len() as f64 * LEG.as_secs_f64());
        let tap = |nth: usize| {
            // It glides for a while after a key.
            while !seen(window)[1].is_empty() {
                sleep(Duration::from_millis(400));
            }
            hold(window, LEGS[nth % 2], Duration::from_millis(200));
            let [keys, pictures] = seen(window);
            let wait = pictures.iter().map(|at| at - keys[0]).find(|&wait| wait > 0.0);
            sleep(Duration::from_millis(400));
            wait.expect("a key moves the picture")
        };
        let mut waits: Vec<_> = (0..TAPS).map(tap).collect();
        waits.sort_by(f64::total_cmp);
        [fps, waits[TAPS / 2], waits[TAPS - 1]]
    }

    pub fn run() {
        for (rate, is_a_model) in [("24", true), ("24", false), ("60", false)] {
            let fixture = Fixture::empty();
            fixture.new_project(&["--size", "640x360", "--fps", rate]);
            let plate = concat!(env!("CARGO_MANIFEST_DIR"), "/../assets/samples/trailer/plates/020.jpg");
            fixture.cli(&["shots", "add", "Pip walks"]);
            fixture.cli(&["shots", "set", "010", &format!("plate={plate}")]);
            if let Ok(models) = std::env::var("SHOTLOCK_TEST_MODELS") {
                fixture.cli(&["settings", "set", &format!("models={models}")]);
            }
            let window = fixture.open();
            window.click("[data-shot='010']");
            window.press("W");
            window.wait_until("document.querySelector('.story-drive canvas')?.height === 360");
            window.script(WATCH, &[]);
            if is_a_model {
                window.choose("[aria-label='World model']", "+");
                window.wait_for_text(".story-world output", " ms");
                window.script(WATCH_CHANGES, &[]);
            }
            let [fps, usual, worst] = drive(&window);
            if is_a_model {
                println!("the window says: {}", window.texts(".story-world output").concat());
                window.choose("[aria-label='World model']", "");
                window.wait_until("document.querySelector('.story-drive canvas')?.height === 360");
                window.script("CanvasRenderingContext2D.prototype.drawImage = seen.counted", &[]);
            }
            let what = if is_a_model { "the sample world model" } else { "640x360" };
            window.script(PEER, &[]);
            let [peer_fps, peer_usual, _] = drive(&window);
            println!(
                "drive {what} in a {rate} fps project: {fps:.1} fps (aim {AIM_FPS}), {:.2}x a flat canvas's {peer_fps:.1}; \
                 key to picture {usual:.0} ms, at worst {worst:.0}, {:.1}x its {peer_usual:.0} ms",
                fps / peer_fps,
                usual / peer_usual,
            );
        }
    }
}

fn main() {
    #[cfg(target_os = "linux")]
    measure::run();
    #[cfg(not(target_os = "linux"))]
    println!("SKIPPED drive: it needs Linux, with Xvfb and WebKitGTK's driver.");
}
