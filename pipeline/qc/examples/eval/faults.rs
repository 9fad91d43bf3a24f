//! What is done to a clip: faults, and changes that only resemble them.

use shotlock_model::{finding::Code, media::MediaInfo};

pub struct Fault {
    pub name: &'static str,
    pub code: Code,
    pub frames: [u32; 2],
    /// For FFmpeg, whose first input is the clip and whose second is another scene.
    pub arguments: String,
}

pub fn innocent(info: &MediaInfo) -> [(&'static str, String); 4] {
    let (fade, last) = (info.rate.frames(0.6), info.frames);
    let fades = format!("fade=in:0:{fade},fade=out:{}:{fade}", last.saturating_sub(fade));
    [
        ("CRF 30 with many key frames", format!("-crf 30 -g {}", info.rate.frames(0.5).max(2))),
        ("faded in and out", format!("-vf {fades}")),
        ("dimmed to night", "-vf lutyuv=y=16+(val-16)*0.3:u=128+(val-128)*0.3:v=128+(val-128)*0.3".into()),
        ("with grain and a vignette", "-vf vignette,noise=c0s=8:c0f=t".into()),
    ]
}

/// `turn` moves the faults, so that they start at another place in each clip.
pub fn all(info: &MediaInfo, turn: usize) -> Vec<Fault> {
    let (size, rate, total) = (info.size, info.rate, info.frames);
    let (width, height) = (size.width, size.height);
    let start = (total * (20 + turn as u32 * 7 % 20) / 100).max(3);
    let lasting = |seconds: f64| [start, (start + rate.frames(seconds).max(1)).min(total.saturating_sub(3))];
    let during = |[start, end]: [u32; 2]| format!("between(n,{start},{})", end - 1);
    let (one, short, second, whole) = ([start, start + 1], lasting(0.75), lasting(1.2), [0, total]);
    let each_other = |frames: u32| format!("{}*not(mod(floor((n-{start})/{frames}),2))", during(second));
    let strobe = each_other((rate.fps() / 10.0).max(1.0) as u32);
    // Frames that are dropped leave a gap, which `fps` fills with the frame before.
    let held = |dropped: String| format!("-vf select='not({dropped})',fps={rate}");
    let cut_out = |frames| format!("-an -vf select='not({})',setpts=N/({rate})/TB -r {rate}", during(frames));
    let painted = |colour: &str, when: &str| format!("-vf drawbox=c={colour}:t=fill:enable='{when}'");
    let brighter = |by: &str, frames| format!("-vf eq=brightness='{by}':eval=frame:enable='{}'", during(frames));
    let bar = |shape: &str| format!("drawbox={shape}:c=black:t=fill:enable='{}'", during(second));
    let spliced = format!(
        "-an -filter_complex [0]trim=end_frame={start}[a];[1]scale=s={size},setsar=1[b];[a][b]concat,settb=1/({rate}),setpts=N -r {rate}"
    );
    let mut faults = vec![
        ("one frame", Code::Black, one, painted("black", &during(one))),
        ("0.75 s", Code::Black, short, painted("black", &during(short))),
        ("0.75 s", Code::Freeze, short, held(during([start + 1, short[1]]))),
        ("two repeats", Code::RepeatedFrames, [start, start + 3], held(during([start + 1, start + 3]))),
        ("half the rate for 1.2 s", Code::RepeatedFrames, second, held(format!("{}*mod(n-{start},2)", during(second)))),
        ("3% up and down", Code::Flicker, second, brighter("0.03*(1-2*mod(n,2))", second)),
        ("up to 4%, unevenly", Code::Flicker, second, brighter("0.02*(sin(n*2.1)+sin(n*2.9))", second)),
        ("a tenth darker", Code::Flicker, second, format!("-vf lutyuv=y=16+(val-16)*0.9:enable='{}'", each_other(1))),
        ("white", Code::Flash, second, painted("white", &strobe)),
        ("red", Code::Flash, second, painted("red", &strobe)),
        ("0.75 s cut out", Code::JumpCut, one, cut_out(short)),
        ("another scene", Code::JumpCut, one, spliced),
        ("letterbox", Code::Bars, whole, format!("-vf crop=iw:ih*0.8,pad={width}:{height}:0:-1")),
        ("at the sides for 1.2 s", Code::Bars, second, format!("-vf {},{}", bar("w=iw/8"), bar("x=iw-iw/8"))),
        ("enlarged four times", Code::Soft, whole, format!("-vf scale=iw/4:ih/4,scale=s={size}")),
        ("blurred for 1.2 s", Code::Soft, second, format!("-vf gblur=sigma=3:enable='{}'", during(second))),
        (
            "uneven times",
            Code::VariableRate,
            whole,
            format!("-an -vf settb=1/9000,setpts='(N+gte(N,{start})*2)/({rate})/TB' -fps_mode vfr"),
        ),
    ];
    if info.sound.is_some() {
        let [from, to] = second.map(|frame| rate.seconds(frame));
        let level = |gain: &str| format!("-af aeval='if(between(t,{from},{to}),{gain},val(ch))':c=same");
        faults.extend([
            ("60 dB louder for 1.2 s", Code::Clipping, second, level("clip(val(ch)*1000,-1,1)")),
            ("1.2 s", Code::Silence, second, level("0")),
            ("cut short", Code::SoundLength, [second[1], total], format!("-af atrim=0:{to}")),
        ]);
    }
    faults.into_iter().map(|(name, code, frames, arguments)| Fault { name, code, frames, arguments }).collect()
}
