//! A player that needs no server.

use shotlock_media::{SoundFormat, transcode};
use shotlock_model::Result;
use shotlock_support::{Progress, key_of};
use shotlock_timeline::cut::SoundClip;

use super::{Endings, Music, Story};
use crate::{Folder, Render};

const PLAYER: [(&str, &str); 6] = [
    ("index.html", include_str!("web/index.html")),
    ("player.css", include_str!("web/player.css")),
    ("player.js", include_str!("web/player.js")),
    ("pictures.js", include_str!("web/pictures.js")),
    ("settings.js", include_str!("web/settings.js")),
    ("rules.js", include_str!("web/rules.js")),
];
const MUSIC_FILE: &str = "music.m4a";
const ENDINGS: Endings = Endings { video: "mp4", sound: "m4a" };
/// The player's own words, which can be translated with the story's.
const LABELS: [&str; 13] = [
    "Play",
    "Continue",
    "Start again",
    "Play again",
    "The end",
    "Pause",
    "Skip",
    "Captions",
    "Mute",
    "Restart",
    "Full screen",
    "Go on",
    "This shot cannot be played",
];

impl Render<'_> {
    /// In a story that branches, `music` goes on under every shot, and starts again at its end. Gives warnings.
    pub fn web(
        &self,
        story: &Story,
        music: Option<&SoundClip>,
        folder: &mut Folder,
        progress: &Progress,
    ) -> Result<Vec<String>> {
        let (languages, warnings) = story.translate(&LABELS, folder)?;
        story.write_lines("", ENDINGS.sound, folder, |sound, path| transcode::aac(self.ffmpeg, sound, 0.0, path))?;
        for (piece, progress) in story.pieces(progress) {
            let render = piece.render(self);
            let write = |path: &_| render.write_piece(story.preset, path, &progress);
            folder.file(&piece.file(ENDINGS.video), render.film_key(story.preset), write)?;
        }
        let is_in_step = self.has_music_in_step(story);
        if is_in_step {
            self.write_music(MUSIC_FILE, SoundFormat::Aac(192), folder, progress)?;
        } else if let Some(SoundClip { file, skip_seconds, .. }) = music {
            let write = |path: &_| transcode::aac(self.ffmpeg, &self.path_of(&file.media), *skip_seconds, path);
            folder.file(MUSIC_FILE, key_of(&(&file.media, skip_seconds)), write)?;
        }
        let volume = |db: f64| (10_f64.powf(db / 20.0).min(1.0) * 1000.0).round() / 1000.0;
        let looping = music.map(|it| Music {
            file: MUSIC_FILE,
            volume: volume(it.gain_db),
            ducked: volume(it.gain_db - it.duck_db),
            in_step: false,
        });
        let music = if is_in_step { Some(Music::in_step(MUSIC_FILE)) } else { looping };
        // A page that is opened from a folder may load a script, but not a JSON file.
        folder.text("story.js", &format!("const STORY = {};\n", story.json(ENDINGS, music, &languages)))?;
        PLAYER.iter().try_for_each(|(name, text)| folder.text(name, text)).map(|()| warnings)
    }
}
