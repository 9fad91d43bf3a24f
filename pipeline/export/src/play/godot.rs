//! A Godot 4 project. Its scenes and scripts are the same for every story, so a new export changes only data.

use shotlock_media::{SoundFormat, transcode};
use shotlock_model::{Result, error::AtPath};
use shotlock_support::Progress;

use super::{Endings, Music, Story};
use crate::{Folder, Render};

const ENDINGS: Endings = Endings { video: "ogv", sound: "ogg" };
const FILES: [(&str, &str); 9] = [
    ("cutscene/cutscene.gd", include_str!("godot/cutscene.gd")),
    ("cutscene/cutscene.tscn", include_str!("godot/cutscene.tscn")),
    ("cutscene/rules.gd", include_str!("godot/rules.gd")),
    ("demo/demo.gd", include_str!("godot/demo.gd")),
    ("demo/demo.tscn", include_str!("godot/demo.tscn")),
    ("cutscene/README.md", include_str!("godot/README.md")),
    ("cutscene/words.gd", include_str!("godot/words.gd")),
    // Godot would take each CSV file for one of its own translations.
    ("languages/.gdignore", ""),
    (".gitignore", ".godot/\n"),
];

fn project_file(story: &Story) -> String {
    let name = story.title.replace(char::is_control, " ").replace('\\', "\\\\").replace('"', "\\\"");
    let size = story.size.fitted_in(shotlock_model::media::Size::new(1280, 1280));
    format!(
        "config_version=5\n\n\
         [application]\n\nconfig/name=\"{name}\"\nrun/main_scene=\"res://demo/demo.tscn\"\n\n\
         [display]\n\nwindow/size/viewport_width={}\nwindow/size/viewport_height={}\nwindow/stretch/mode=\"canvas_items\"\n\n\
         [rendering]\n\nrenderer/rendering_method=\"gl_compatibility\"\n",
        size.width, size.height
    )
}

impl Render<'_> {
    /// Gives warnings.
    pub fn godot(&self, story: &Story, folder: &mut Folder, progress: &Progress) -> Result<Vec<String>> {
        transcode::check_theora(self.ffmpeg)?;
        let (languages, warnings) = story.translate(&[], folder)?;
        story.write_lines("cutscene/", ENDINGS.sound, folder, |sound, path| {
            transcode::vorbis(self.ffmpeg, sound, path)
        })?;
        std::fs::create_dir_all(self.cache).at(self.cache)?;
        let scratch = tempfile::tempdir_in(self.cache).at(self.cache)?;
        for (piece, progress) in story.pieces(progress) {
            let (render, film) = (piece.render(self), scratch.path().join("piece.mp4"));
            folder.file(&format!("cutscene/{}", piece.file(ENDINGS.video)), render.film_key(story.preset), |path| {
                render.write_piece(story.preset, &film, &progress.part(0, 1, 3))?;
                transcode::theora(self.ffmpeg, &film, piece.frames().len() as u32, path)
                    .and_then(|()| progress.step(1, 1))
            })?;
        }
        let music = self.has_music_in_step(story).then(|| Music::in_step("music.ogg"));
        if let Some(Music { file, .. }) = music {
            self.write_music(&format!("cutscene/{file}"), SoundFormat::Vorbis, folder, progress)?;
        }
        folder.text("cutscene/story.json", &(story.json(ENDINGS, music, &languages) + "\n"))?;
        FILES.iter().try_for_each(|(name, text)| folder.text(name, text))?;
        folder.text("project.godot", &project_file(story)).map(|()| warnings)
    }
}
