//! The page's files, and the limits that it runs under.

use std::borrow::Cow;

use tauri::{
    Assets, Wry,
    plugin::{Builder, TauriPlugin},
    utils::{
        assets::{AssetKey, AssetsIter, CspHash},
        config::Csp,
    },
};

/// Where the page is served from: the first on Linux and macOS, the second on Windows.
pub const ORIGINS: [&str; 2] = ["tauri://localhost", "http://tauri.localhost"];

/// The files of `ui/dist`.
pub struct Files;

impl Assets<Wry> for Files {
    fn get(&self, key: &AssetKey) -> Option<Cow<'_, [u8]>> {
        read(key.as_ref().strip_prefix('/').filter(|name| !name.contains(['/', '\\', ':']))?)
    }

    fn iter(&self) -> Box<AssetsIter<'_>> {
        Box::new(std::iter::empty())
    }

    fn csp_hashes(&self, _: &AssetKey) -> Box<dyn Iterator<Item = CspHash<'_>> + '_> {
        Box::new(std::iter::empty())
    }
}

/// A debug build reads the page from disk, so that a change to it needs no new window.
#[cfg(debug_assertions)]
fn read(name: &str) -> Option<Cow<'static, [u8]>> {
    const NOT_BUILT: &[u8] = b"<!doctype html><p>The page is not built. Run scripts/build-page.sh.</p>";
    let file = std::fs::read(std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../ui/dist").join(name));
    file.ok().map(Cow::Owned).or((name == "index.html").then_some(Cow::Borrowed(NOT_BUILT)))
}

#[cfg(not(debug_assertions))]
fn read(name: &str) -> Option<Cow<'static, [u8]>> {
    static DIST: include_dir::Dir = include_dir::include_dir!("$SHOTLOCK_PAGE");
    DIST.get_file(name).map(|file| Cow::Borrowed(file.contents()))
}

/// The page loads its own files and the media server's, and nothing else.
pub fn content_security_policy(media: &str) -> Csp {
    Csp::Policy(format!(
        "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; font-src 'self'; \
         img-src 'self' blob: data: {media}; media-src blob: {media}; connect-src 'self' ipc: http://ipc.localhost {media}; \
         base-uri 'none'; form-action 'none'"
    ))
}

/// Refuses to show anything but the page.
pub fn stay_on_the_page() -> TauriPlugin<Wry> {
    let is_page = |url: &str| {
        ORIGINS
            .iter()
            .filter_map(|origin| url.strip_prefix(origin))
            .any(|path| path.is_empty() || path.starts_with('/'))
    };
    Builder::new("stay").on_navigation(move |_, url| is_page(url.as_str()) || url.as_str() == "about:blank").build()
}
