//! Sound that is edited apart from its picture: leads and lags, and music.

use super::{sound::level, spans};
use crate::fixture::{Fixture, skipped};

/// A beat every half second for 20 s, over a tone that steps up at 12 s, and then a high last note.
const SONG: &str = "aevalsrc='if(lt(t,20),0.6*sin(600*t)*exp(-25*mod(t,0.5))+0.1*sin(if(lt(t,12),2000,12000)*t),0.3*sin(40000*t))':d=21";

fn clicking_at(fixture: &Fixture, name: &str, seconds: [f64; 2]) -> String {
    let clicks = seconds.map(|at| format!("between(t,{at},{at}+0.01)")).join("+");
    let sound = format!("aevalsrc='0.5*sin(6000*t)*({clicks})':d=3");
    fixture.ffmpeg(&format!("-f lavfi -i testsrc2=s=160x90:r=24:d=3 -f lavfi -i {sound} -pix_fmt yuv420p"), name)
}

#[test]
fn sound_leads_and_lags_its_picture_in_sync_and_follows_a_new_pick() {
    let fixture = Fixture::with_greys(&["One, 1s", "Two, 3s", "Three, 1s"]);
    let clicks =
        || Vec::from_iter(fixture.export("film.mp4", &[]).clicks().iter().map(|at| (at * 100.0).round() as u32));
    fixture.pick_file("020", &clicking_at(&fixture, "first.mp4", [0.75, 2.25]));
    fixture.cut("set 020 in=1s length=1s");
    assert!(clicks().is_empty());
    let cut = fixture.cut("set 020 sound_lead=0.5s sound_lag=0.5s");
    assert_eq!((clicks(), &*spans(&cut, "shot")[1]), (vec![75, 225], "020 24-48"));
    fixture.pick_file("020", &clicking_at(&fixture, "second.mp4", [0.65, 2.35]));
    assert_eq!(clicks(), [65, 235]);
}

#[test]
fn music_is_keyed_in_level_and_split_with_no_seam() {
    let fixture = Fixture::with_greys(&["One, 6s"]);
    fixture.ffmpeg("-f lavfi -i sine=200:d=9", "song.flac");
    fixture.cut("add music file=song.flac gain=0 fade_out=0 levels=1s:0,2s:-12");
    let heard = || fixture.export("film.mov", &["--preset", "prores"]).samples("anull");
    let whole = heard();
    assert!((level(&whole, 0.2..0.8) - level(&whole, 2.2..2.8) - 12.0).abs() < 0.2);
    assert_eq!(spans(&fixture.cut("split 3s music1"), "music"), ["music1 0-72", "music2 72-144"]);
    assert_eq!(heard(), whole);
    fixture.cut("set music2 gain=-6");
    let parted = heard();
    assert!((level(&parted, 2.2..2.8) - level(&parted, 4.0..5.0) - 6.0).abs() < 0.2);
}

#[test]
fn fitted_music_keeps_its_pulse_and_its_own_ending() {
    let fixture = Fixture::with_greys(&["One, 11s"]);
    fixture.ffmpeg(&format!("-f lavfi -i {SONG}"), "song.flac");
    fixture.cut("add music file=song.flac gain=0");
    let ending = || level(&fixture.export("film.mp4", &[]).samples("highpass=5000,highpass=5000"), 10.2..10.8);
    assert!(ending() < -50.0);
    assert_eq!(fixture.cut("set music1 fit=yes")["warnings"], serde_json::json!([]));
    assert!(ending() > -25.0);
    let drum = fixture.export("film.mp4", &[]).samples("lowpass=150,lowpass=150");
    for beat in (1..19).map(|nth| f64::from(nth) / 2.0) {
        assert!(level(&drum, beat..beat + 0.06) > level(&drum, beat - 0.12..beat - 0.02) + 12.0, "at {beat} s");
    }
}

#[test]
fn a_hit_lands_on_its_item_and_moves_with_it() {
    let fixture = Fixture::with_greys(&["One, 3s"]);
    fixture.cut("add end-card text=End length=2s transition=cut");
    fixture.ffmpeg(&format!("-f lavfi -i {SONG}"), "song.flac");
    fixture.cut("add music file=song.flac hit=12s hit_on=card1");
    for (length, at) in [("3s", 3.0), ("101f", 101.0 / 24.0)] {
        fixture.cut(&format!("set 010 length={length}"));
        let tone = fixture.export("film.mp4", &[]).samples("highpass=1500,highpass=1500");
        assert!(level(&tone, at + 0.005..at + 0.03) > level(&tone, at - 0.035..at - 0.01) + 15.0, "at {at} s");
    }
    for edit in ["set music1 hit_at=3s", "split 1s", "move 010+1 --first"] {
        fixture.cut(edit);
    }
    assert_eq!(fixture.cut("show music1")["fields"]["hit_at"], "2s");
    fixture.cut("set music1 hit_on=card1");
    assert!(fixture.cut("remove card1")["warnings"].to_string().contains("hit of music1"));
}

#[test]
fn music_drops_under_speech_in_a_take_and_not_under_its_noise_or_its_tune() {
    let fixture = Fixture::with_shots(&["One, 3s", "Two, 3s", "Three, 3s"]);
    let words = "Hello there, I am speaking inside the take right now";
    if fixture.program("espeak-ng").args(["-w", "speech.wav", words]).output().is_err() {
        return skipped("music under a take's speech", "espeak-ng is not installed");
    }
    let tune = "-f lavfi -i aevalsrc='0.3*sin(t*1400*pow(1.12,mod(floor(4*t),5)))*exp(-6*mod(t,0.25))'";
    for (shot, sound) in
        [("010", "-i speech.wav"), ("020", "-f lavfi -i anoisesrc=c=brown:a=0.3:seed=1"), ("030", tune)]
    {
        let picture = "-f lavfi -i testsrc2=s=160x90:r=24 -af lowpass=5000,lowpass=5000,apad -t 3 -pix_fmt yuv420p";
        fixture.pick_file(shot, &fixture.ffmpeg(&format!("{sound} {picture}"), &format!("{shot}.mp4")));
    }
    fixture.ffmpeg("-f lavfi -i sine=12000:d=9:r=48000", "song.wav");
    fixture.cut("add music file=song.wav gain=0 fade_out=0");
    let music = fixture.export("film.mp4", &["--draft"]).samples("bandpass=12000:width_type=h:w=50");
    let [speech, noise, tune] = [0.5, 4.0, 7.0].map(|from| level(&music, from..from + 1.5));
    assert!((noise - tune).abs() < 0.5 && noise - speech > 9.0, "{speech}, {noise}, {tune}");
}
