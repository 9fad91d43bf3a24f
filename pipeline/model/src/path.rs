//! Paths as text. The page needs this, since in WebAssembly `std::path` knows only `/`, whichever system it runs on.

use std::path::{MAIN_SEPARATOR, Path};

const SEPARATORS: [char; 2] = ['/', '\\'];

/// A path as it is stored or shown, which reads the same on every system.
pub fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// The last part of a path.
pub fn file_name(path: &str) -> &str {
    path.rsplit(SEPARATORS).next().unwrap_or_default()
}

/// The path without its last part. A root keeps its separator.
pub fn folder(path: &str) -> &str {
    let with_separator = &path[..path.len() - file_name(path).len()];
    let bare = with_separator.trim_end_matches(SEPARATORS);
    if bare.is_empty() || bare.ends_with(':') { with_separator } else { bare }
}

/// The path with another last part, and its own separators.
pub fn with_file_name(path: &str, name: &str) -> String {
    format!("{}{name}", &path[..path.len() - file_name(path).len()])
}

/// The rest of a path that lies inside this folder.
pub fn inside<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    path.strip_prefix(folder.trim_end_matches(SEPARATORS))?.strip_prefix(SEPARATORS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_of_any_system_splits_into_its_folder_and_name() {
        for (path, expected) in [
            ("/home/ada/film.mp4", ("/home/ada", "film.mp4")),
            (r"C:\Users\ada\v1.2\film", (r"C:\Users\ada\v1.2", "film")),
            (r"\\server\share/é.mp4", (r"\\server\share", "é.mp4")),
            (r"D:\film.mp4", (r"D:\", "film.mp4")),
            ("/film.mp4", ("/", "film.mp4")),
            ("film.mp4", ("", "film.mp4")),
        ] {
            assert_eq!((folder(path), file_name(path)), expected);
            assert_eq!(with_file_name(path, file_name(path)), path);
        }
        assert_eq!(with_file_name(r"D:\cuts\film.mp4", "film-2.mp4"), r"D:\cuts\film-2.mp4");
    }

    #[test]
    fn only_a_whole_folder_is_taken_off_the_front() {
        assert_eq!(inside(r"C:\film\exports\a.mp4", r"C:\film"), Some(r"exports\a.mp4"));
        assert_eq!(inside("/film/a.mp4", "/film/"), Some("a.mp4"));
        assert_eq!(inside("/film two/a.mp4", "/film"), None);
    }
}
