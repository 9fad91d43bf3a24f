//! The Cut room's preview of a graded film with a moving title, played with nothing cached, beside the film's own clock.

#[cfg(target_os = "linux")]
mod measure {
    use shotlock_e2e::Fixture;

    const SHOTS: u32 = 5;
    const SECONDS: u32 = 4;
    const FPS: u32 = 24;
    const PLATES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../assets/samples/trailer/plates");

    /// Notes when each picture is drawn on the stage.
    const WATCH: &str = "window.drawn = [];
        const draw = CanvasRenderingContext2D.prototype.drawImage;
        CanvasRenderingContext2D.prototype.drawImage = function (...values) {
            draw.apply(this, values);
            if (this.canvas.closest?.('.cut-stage')) drawn.push(performance.now());
        };";

    pub fn run() {
        let fixture = Fixture::empty();
        fixture.new_project(&["--size", "1280x720"]);
        let cli = |words: &str| fixture.cli(&Vec::from_iter(words.split(' ')));
        for nth in 1..=SHOTS {
            let pan =
                "scale=1920:1080:out_range=tv,format=yuv420p,loop=-1:1,setpts=N/24/TB,fps=24,crop=1280:720:n*5:n*2";
            let clip =
                fixture.clip(&format!("{nth}.mp4"), &format!("movie={PLATES}/0{nth}0.jpg,{pan},trim=end={SECONDS}"));
            cli(&format!("shots add Hills,{SECONDS}s"));
            fixture.cli(&["takes", "add", &format!("{nth}0"), &clip]);
            cli(&format!("pick t{nth}"));
            cli(&format!("cut set {nth}0 exposure=0.4 temperature=-20 contrast=1.1 saturation=1.2 keep_skin=1"));
        }
        cli(&format!("cut add title text=Lighthouse motion=push at=0s length={}s", SHOTS * SECONDS));

        let window = fixture.open();
        window.resize(1920, 1080);
        window.press("Ctrl+5");
        window.wait_for(".cut-stage[aria-busy=false] canvas[width='1280']");
        window.script(WATCH, &[]);
        for pass in ["with nothing cached", "again"] {
            window.press("Home");
            window.wait_for(".cut-stage[aria-busy=false]");
            window.script("drawn.length = 0", &[]);
            window.press("Space");
            std::thread::sleep(std::time::Duration::from_secs((SHOTS * SECONDS).into()));
            window.wait_for(".cut-transport [aria-label=Play]");
            let seen = window.script("return [drawn.length, (drawn.at(-1) - drawn[0]) / 1000]", &[]);
            let [pictures, seconds] = [0, 1].map(|nth| seen[nth].as_f64().expect("a number"));
            let frames = f64::from(SHOTS * SECONDS * FPS);
            // The first frame shows before the film plays, so the span that is timed starts on the second.
            println!(
                "preview at 1280x720, {pass}: {pictures} of {frames} frames at {:.1} a second, in {:.2} times the film's length",
                pictures / seconds,
                seconds * f64::from(FPS) / (frames - 2.0)
            );
        }
    }
}

fn main() {
    #[cfg(target_os = "linux")]
    measure::run();
    #[cfg(not(target_os = "linux"))]
    println!("SKIPPED preview: it needs Linux, with Xvfb and WebKitGTK's driver.");
}
