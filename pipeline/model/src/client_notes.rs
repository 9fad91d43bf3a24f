//! The file that a client saves from a review page.

use serde::Deserialize;

use crate::{Error, Result, id::TakeId, note::Mark, shot::check_length};

pub const CLIENT_NOTES_FORMAT: u32 = 1;
const MOST_NOTES: usize = 2000;

#[derive(Debug, Clone, Deserialize)]
pub struct ClientNotes {
    shotlock_notes: u32,
    pub cut: String,
    #[serde(default)]
    pub name: String,
    #[serde(default)]
    pub approved: bool,
    pub notes: Vec<ClientNote>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct ClientNote {
    /// The page makes this up, so that a file which is imported twice adds nothing.
    pub id: String,
    pub text: String,
    pub wants_change: bool,
    /// The frame of the film as it was sent.
    pub frame: u32,
    /// The clip that was shown, and how many frames into it the note is.
    pub clip: String,
    pub offset: u32,
    /// It is `None` on a card.
    pub take: Option<SeenTake>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct SeenTake {
    pub id: TakeId,
    /// The start of the hash of its file, since another project has takes with the same ids.
    pub hash: String,
    pub seconds: f64,
    #[serde(default)]
    pub marks: Vec<Mark>,
}

impl ClientNotes {
    pub fn parse(text: &str) -> Result<Self> {
        if text.trim_start().starts_with('<') {
            return Err(Error::bad_input(
                "it is a page, and holds no notes. Ask for the file that its Save button gives.",
            ));
        }
        let read: Self = serde_json::from_str(text).map_err(|cause| {
            Error::bad_input(format!("it is not a whole file of notes from a review page: {cause}."))
        })?;
        if read.shotlock_notes > CLIENT_NOTES_FORMAT {
            return Err(Error::bad_input("it is from a page that a newer Shotlock wrote. Update Shotlock."));
        }
        if read.notes.len() > MOST_NOTES {
            return Err(Error::bad_input(format!("it has more than {MOST_NOTES} notes.")));
        }
        check_length("name", &read.name)?;
        read.notes.iter().try_for_each(|note| check_length("note", &note.text))?;
        Ok(read)
    }
}
