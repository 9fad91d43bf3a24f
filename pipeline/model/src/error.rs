//! The one error type: a stable code for programs and a message for people.

use std::{fmt, io, path::Path};

use serde::{Deserialize, Serialize};

use crate::names::named_enum;

pub type Result<T, E = Error> = std::result::Result<T, E>;

named_enum! {
    ErrorCode as "an error code" {
        NoLock = "no-lock",
        NoPick = "no-pick",
        OpenError = "open-error",
        PriceNotAccepted = "price-not-accepted",
        OverBudget = "over-budget",
        Usage = "usage",
        BadInput = "bad-input",
        BadMedia = "bad-media",
        NotFound = "not-found",
        NoProject = "no-project",
        WouldOverwrite = "would-overwrite",
        StaleDump = "stale-dump",
        NewerProject = "newer-project",
        ProjectMoved = "project-moved",
        ReadOnly = "read-only",
        DiskFull = "disk-full",
        NoFfmpeg = "no-ffmpeg",
        Cancelled = "cancelled",
        Failed = "failed",
    }
}

impl ErrorCode {
    /// 1 where a gate said no, 2 for bad usage or input, 3 where a job, program or service failed.
    pub fn exit_status(self) -> u8 {
        use ErrorCode::*;
        match self {
            NoLock | NoPick | OpenError | PriceNotAccepted | OverBudget => 1,
            Usage | BadInput | BadMedia | NotFound | NoProject | NewerProject | ReadOnly | WouldOverwrite
            | StaleDump => 2,
            ProjectMoved | DiskFull | NoFfmpeg | Cancelled | Failed => 3,
        }
    }
}

/// The message names the file, line or field, the cause, and what to do.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Error {
    pub code: ErrorCode,
    pub message: String,
}

impl Error {
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }

    pub fn bad_input(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::BadInput, message)
    }

    pub fn bad_media(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::BadMedia, message)
    }

    pub fn not_found(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::NotFound, message)
    }

    pub fn failed(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::Failed, message)
    }

    pub fn cancelled() -> Self {
        Self::new(ErrorCode::Cancelled, "Cancelled.")
    }

    /// Puts what the error concerns, such as a file or a shot, in front of its message.
    #[must_use]
    pub fn about(self, subject: impl fmt::Display) -> Self {
        Self::new(self.code, format!("{subject}: {}", self.message))
    }

    pub fn io(path: &Path, cause: &io::Error) -> Self {
        use io::ErrorKind::*;
        let (code, reason) = match cause.kind() {
            NotFound => (ErrorCode::NotFound, "there is no such file or folder. Check the path.".into()),
            StorageFull | QuotaExceeded => {
                (ErrorCode::DiskFull, "the disk is full. Free some space and try again.".into())
            }
            PermissionDenied | ReadOnlyFilesystem => (
                ErrorCode::ReadOnly,
                "permission denied, or the folder is read-only. Change its permissions or use another folder.".into(),
            ),
            IsADirectory => (ErrorCode::BadInput, "this is a folder. Name a file.".into()),
            NotADirectory | AlreadyExists => (ErrorCode::BadInput, "a file stands where a folder is needed.".into()),
            InvalidFilename | InvalidInput => (ErrorCode::BadInput, format!("{cause}. Check the path.")),
            _ => (ErrorCode::Failed, format!("{cause}.")),
        };
        Self::new(code, reason).about(path.display())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Names the file in an I/O error.
pub trait AtPath<T> {
    fn at(self, path: &Path) -> Result<T>;
}

impl<T> AtPath<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::io(path, &cause))
    }
}
