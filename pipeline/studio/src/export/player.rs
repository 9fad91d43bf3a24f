//! The exports that play the story: for a browser and for Godot.

use std::collections::{BTreeSet, HashSet};

use shotlock_export::{
    Folder,
    play::{LibraryLine, Story, StoryShot, Talk},
};
use shotlock_model::{
    ErrorCode, Result,
    generator::Credit,
    preset::Document,
    story::{Move, ScriptLine, Utterance, Walk},
    take::Verdict,
    words,
};
use shotlock_support::Progress;
use shotlock_timeline::cut::{Bus, Line};

use super::Delivery;

/// Takes out the choices whose shots are not exported. A game could open one, and would then wait for a shot that is not
/// there. A choice that is shown while it is closed stays, and can never open.
fn close_choices(choices: &mut Vec<Move>, walk: &Walk) -> Vec<String> {
    let is_lost = |choice: &Move| !walk.is_reached(&choice.to);
    let lost = choices.iter().filter(|it| is_lost(it)).map(|choice| choice.to.to_string()).collect();
    choices.retain(|choice| !is_lost(choice) || choice.is_shown_closed && !choice.condition.is_empty());
    choices.iter_mut().filter(|it| is_lost(it)).flat_map(|it| it.condition.values_mut()).for_each(Vec::clear);
    lost
}

impl Delivery {
    /// The voices of the cut and, in a player, those of the lines that it says itself.
    pub(super) fn voices_heard(&self) -> BTreeSet<String> {
        let mut voices = self.cut_context.voices();
        if matches!(self.cut_context.preset.document, Some(Document::Web | Document::Godot)) {
            let shots = self.parts.iter().filter_map(|part| self.cut_context.shot(&part.shot));
            let lines = shots.flat_map(|shot| &shot.rules.conversation);
            let of_lines = lines.map(|line| self.voiced(line.speaker.as_deref(), line.voice.as_deref(), ""));
            voices
                .extend(of_lines.chain(self.library().0.into_iter().map(|it| it.voiced)).flatten().map(|it| it.voice));
        }
        voices
    }

    fn voiced(&self, speaker: Option<&str>, voice: Option<&str>, words: &str) -> Option<Line> {
        let said = Utterance { speaker: speaker.map(Into::into), voice: voice.map(Into::into), words: words.into() };
        Some(Line { voice: self.cut_context.material().voice_of(&self.cut_context.edit, &said)?, words: said.words })
    }

    /// The picked lines, and the ids of those among them that name a variable which has gone.
    fn library(&self) -> (Vec<LibraryLine<'_>>, Vec<&str>) {
        let (mut library, mut broken) = (Vec::new(), Vec::new());
        for line in self.cut_context.snapshot.lines.iter().filter(|line| line.verdict == Some(Verdict::Picked)) {
            match Walk::allowed_by(&self.cut_context.draft.cast, &line.condition) {
                Ok(when) => {
                    library.push(LibraryLine { line, when, voiced: self.voiced(Some(&line.sheet), None, &line.words) })
                }
                Err(_) => broken.push(line.id.as_str()),
            }
        }
        (library, broken)
    }

    fn talk<'a>(&'a self, ScriptLine { line, condition }: ScriptLine, broken: &[&str]) -> Talk<'a> {
        let voiced = |words: &str| self.voiced(line.speaker.as_deref(), line.voice.as_deref(), words);
        let candidates =
            line.candidates(&self.cut_context.snapshot.lines).filter(|it| !broken.contains(&it.id.as_str()));
        let candidates = candidates.map(|it| (it, voiced(&it.words))).collect();
        Talk { voiced: voiced(&line.words).filter(|_| !line.from_library), candidates, when: condition, line }
    }

    pub(super) fn write_player(
        &self,
        document: Document,
        credits: &[Credit],
        folder: &mut Folder,
        progress: &Progress,
    ) -> Result<Vec<String>> {
        let (cut_context, walk) = (&self.cut_context, self.cut_context.walk()?);
        let groups: Vec<_> = self.parts.chunk_by(|a, b| a.shot == b.shot).collect();
        let (mut unreached, (library, broken)) = (BTreeSet::new(), self.library());
        let shots = groups.iter().enumerate().map(|(place, parts)| {
            let id = &parts[0].shot;
            let mut script = walk.script(id, groups.get(place + 1).map(|next| &next[0].shot));
            unreached.extend(close_choices(&mut script.choices, walk));
            // A film that plays as it was edited has its conversations in its files.
            let lines = std::mem::take(&mut script.lines).into_iter().filter(|_| cut_context.is_played_in_pieces());
            StoryShot {
                id,
                sentence: cut_context.shot(id).filter(|_| self.with_recipes).map_or("", |shot| &shot.sentence),
                conversation: lines.map(|line| self.talk(line, &broken)).collect(),
                script,
                variants: parts.iter().map(|part| &part.piece).collect(),
            }
        });
        let mut story = Story {
            title: cut_context.public_title(),
            logline: &cut_context.project.logline,
            disclosure: &self.disclosure(&self.cut, credits),
            credits,
            voices: &self.voices(),
            size: self.cut.size,
            variables: cut_context.draft.cast.iter().flat_map(|sheet| &sheet.variables).collect(),
            shots: shots.collect(),
            library,
            sounds: Default::default(),
            preset: &cut_context.preset,
        };
        let (lines, mut warnings) =
            (Vec::from_iter(HashSet::<_>::from_iter(story.voiced_lines().cloned())), Vec::new());
        match crate::cut::speak(&cut_context.store.machine, &lines, &progress.unseen()) {
            Ok(sounds) => story.sounds = lines.into_iter().zip(sounds).collect(),
            // A draft goes on with captions alone where a voice cannot be had.
            Err(error) if self.draft && error.code != ErrorCode::Cancelled => {
                warnings.push(format!("Some lines are not spoken: {error}"));
            }
            Err(error) => return Err(error),
        }
        let music =
            self.cut.sound_clips.iter().find(|it| it.what.bus == Bus::Music).filter(|_| document == Document::Web);
        warnings.extend(cut_context.rendering(&self.cut, self.draft, |render| match document {
            Document::Web => render.web(&story, music.map(|it| &it.what), folder, progress),
            _ => render.godot(&story, folder, progress),
        })?);

        let pinned = cut_context.edit.pinned.iter().filter(|_| cut_context.is_played_in_pieces());
        let of_the_film = pinned.filter(|it| it.at.item.is_none() || it.is_music());
        let lost = words::list(of_the_film.filter(|it| music.is_none_or(|music| music.id != it.id)).map(|it| &it.id));
        let unanswered = story.shots.iter().flat_map(|shot| {
            let asking = shot.conversation.iter().filter(|it| it.line.from_library && it.candidates.is_empty());
            asking.map(|it| format!("\"{}\" in shot {}", it.line, shot.id))
        });
        let left_out = [
            ("they belong to no one shot", lost),
            ("no way leads to them, with the choices that name them", words::list(unreached)),
            ("they name a variable or a value that has gone", words::list(broken)),
            ("no picked line answers them", words::list(unanswered)),
        ];
        let left_out = left_out.iter().filter(|(_, what)| !what.is_empty());
        Ok(warnings.into_iter().chain(left_out.map(|(why, what)| format!("Left out, since {why}: {what}."))).collect())
    }
}
