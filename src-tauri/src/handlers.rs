//! The operations that only the window can do: opening and closing projects, dialogs and menus.

use std::{path::PathBuf, sync::atomic::Ordering::Relaxed};

use shotlock_api::*;
use shotlock_macros::handler;
use shotlock_model::{Error, Result};
use shotlock_studio::{Progress, Studio, execute_call, next_version_of, versions};
use tauri::{Manager, async_runtime::spawn_blocking};

use crate::{bridge::crashed, dialogs, host::Host};

#[handler]
async fn get_session(host: &Host, _: GetSession) -> Result<SessionState> {
    host.page_is_new.store(true, Relaxed);
    Ok(host.session_state().await)
}

async fn show(host: &Host, studio: Studio) -> Result<SessionState> {
    host.take_up(studio).await?;
    host.show_menus()?;
    Ok(host.session_state().await)
}

#[handler]
async fn create_project(host: &Host, CreateProject { folder, new }: CreateProject) -> Result<SessionState> {
    show(host, Studio::create(&host.machine, &whole_path(host, folder, None), new).await?).await
}

#[handler]
async fn open_project(host: &Host, OpenProject { folder }: OpenProject) -> Result<SessionState> {
    show(host, Studio::open(&host.machine, &folder).await?).await
}

#[handler]
async fn close_project(host: &Host, _: CloseProject) -> Result<SessionState> {
    host.close().await;
    host.show_menus()?;
    Ok(host.session_state().await)
}

/// The project goes beside the archive, under its name or the next version of that.
#[handler]
async fn unpack_project(host: &Host, UnpackProject { archive }: UnpackProject) -> Result<SessionState> {
    let is_free = |folder: &PathBuf| !folder.exists() || folder.read_dir().is_ok_and(|mut it| it.next().is_none());
    let folder = versions(&archive.with_extension("")).find(is_free).unwrap_or_default();
    show(host, Studio::unpack(&host.machine, &archive, &folder, false, &Progress::default()).await?).await
}

#[handler]
async fn while_closed(host: &Host, WhileClosed { folder, call }: WhileClosed) -> Result<String> {
    host.close_without_a_backup().await;
    let done = execute_call(&host.machine, None, &call, &Progress::default()).await;
    let opened = async { host.take_up(Studio::open(&host.machine, &folder).await?).await }.await;
    host.show_menus()?;
    done.and_then(|done| opened.map(|()| done))
}

#[handler]
async fn refresh_menus(host: &Host, _: RefreshMenus) -> Result<()> {
    host.show_menus()
}

#[handler]
async fn quit(host: &Host, _: Quit) -> Result<()> {
    host.app.exit(0);
    Ok(())
}

#[handler]
async fn get_projects_folder(host: &Host, _: GetProjectsFolder) -> Result<PathBuf> {
    // OneDrive and iCloud sync Documents, and would copy a database and its log at different moments.
    let usual = host.app.path().home_dir().unwrap_or_default().join("Shotlock");
    let recent = host.machine.run(ListRecent).await?;
    let beside_the_last = recent.iter().find(|recent| !recent.missing).and_then(|recent| recent.root.parent());
    Ok(beside_the_last.map_or(usual, Into::into))
}

/// A relative path starts from `base`, or else from the home folder.
fn whole_path(host: &Host, typed: PathBuf, base: Option<PathBuf>) -> PathBuf {
    let home = host.app.path().home_dir().unwrap_or_default();
    match typed.strip_prefix("~") {
        Ok(in_home) => home.join(in_home),
        Err(_) => base.unwrap_or(home).join(typed),
    }
}

#[handler]
async fn resolve_path(host: &Host, ResolvePath { typed, from }: ResolvePath) -> Result<PathBuf> {
    let store = host.studio()?.store;
    let base = match from {
        PathBase::Exports => Some(store.exports_folder()),
        PathBase::ProjectOrHome => {
            typed.iter().next().filter(|first| store.root().join(first).exists()).map(|_| store.root().into())
        }
    };
    Ok(whole_path(host, typed, base))
}

#[handler]
async fn choose_files(host: &Host, ChooseFiles { choice }: ChooseFiles) -> Result<Vec<PathBuf>> {
    match (choice, host.studio()) {
        (Choice::Save { title, name }, Ok(studio)) => choose_where_to_save(host, &studio, title, &name).await,
        (choice, _) => show_dialog(host, choice, None).await,
    }
}

async fn show_dialog(host: &Host, choice: Choice, folder: Option<PathBuf>) -> Result<Vec<PathBuf>> {
    let app = host.app.clone();
    spawn_blocking(move || dialogs::choose(&app, choice, folder)).await.map_err(crashed)
}

/// Where the usual name or the chosen one is a person's file, the dialog offers the next version's.
async fn choose_where_to_save(host: &Host, studio: &Studio, title: String, name: &str) -> Result<Vec<PathBuf>> {
    let ask = async |title: String, offered: PathBuf| {
        let name = offered.file_name().unwrap_or_default().to_string_lossy().into();
        show_dialog(host, Choice::Save { title, name }, offered.parent().map(Into::into)).await
    };
    let usual = studio.store.exports_folder().join(name);
    let chosen = ask(title, next_version_of(studio, &usual).await.unwrap_or(usual)).await?;
    let Some(path) = chosen.first() else { return Ok(chosen) };
    match next_version_of(studio, path).await {
        Some(next) => {
            let name = path.file_name().unwrap_or_default().display();
            ask(format!("Keep {name}, and save as a new version"), next).await
        }
        None => Ok(chosen),
    }
}

#[handler]
async fn reveal_film(host: &Host, _: RevealFilm) -> Result<PathBuf> {
    let (_, film) = host.studio()?.tasks.film().ok_or_else(|| Error::not_found("No film has been exported yet."))?;
    dialogs::reveal(&film).map(|()| film)
}
