//! The handler of each request in `shotlock_model::api`, in the table's order.

use std::sync::atomic::Ordering::Relaxed;

use shotlock_model::{Error, ErrorCode, Result, api::*, error::AtPath};
use shotlock_studio::{Progress, Studio, generators, recent, settings, versions};
use tauri::{Manager, async_runtime::spawn_blocking};

use crate::{bridge::crashed, dialogs, host::Host};

pub fn labels(shots: &[ShotId]) -> Vec<String> {
    shots.iter().map(ShotId::to_string).collect()
}

impl Host {
    /// A window has no working folder that a person knows of, so a typed path starts from `base`, or from `~`.
    fn typed_path(&self, path: PathBuf, base: Option<PathBuf>) -> PathBuf {
        let home = self.app.path().home_dir().unwrap_or_default();
        match path.strip_prefix("~") {
            Ok(in_home) => home.join(in_home),
            Err(_) => base.unwrap_or(home).join(path),
        }
    }

    fn exports(&self) -> Option<PathBuf> {
        self.studio().ok().map(|studio| studio.root().join("exports"))
    }

    pub async fn pulse(&self) -> Result<Pulse> {
        self.page_is_new.store(true, Relaxed);
        Ok(self.read_pulse().await)
    }

    pub async fn create_project(&self, folder: PathBuf, new: NewProject) -> Result<()> {
        self.take_up(Studio::create(&self.typed_path(folder, None), new).await?).await?;
        self.show_menus()
    }

    pub async fn open_project(&self, folder: PathBuf) -> Result<()> {
        self.take_up(Studio::open(&folder).await?).await?;
        self.show_menus()
    }

    pub async fn close_project(&self) -> Result<()> {
        self.close().await;
        self.show_menus()
    }

    /// The project goes beside the archive, under its name or the next version of that.
    pub async fn unpack_project(&self, archive: PathBuf) -> Result<()> {
        let is_free = |folder: &PathBuf| !folder.exists() || folder.read_dir().is_ok_and(|mut it| it.next().is_none());
        let folder = versions(&archive.with_extension("")).find(is_free).unwrap_or_default();
        self.take_up(Studio::unpack(&archive, &folder, false, &Progress::default()).await?).await?;
        self.show_menus()
    }

    pub async fn backups(&self, folder: PathBuf) -> Result<Vec<Backup>> {
        Ok(shotlock_studio::backups(&folder))
    }

    pub async fn restore_backup(&self, folder: PathBuf, name: String) -> Result<()> {
        self.while_closed(&folder, Studio::restore_backup(&folder, Some(&name))).await.map(drop)
    }

    pub async fn quit(&self) -> Result<()> {
        self.app.exit(0);
        Ok(())
    }

    pub async fn recent_projects(&self) -> Result<Vec<Recent>> {
        spawn_blocking(recent::list).await.map_err(crashed)
    }

    pub async fn recent_thumbnail(&self, name: String) -> Result<Vec<u8>> {
        let file = recent::thumbnail_path(&name).ok_or_else(|| Error::not_found("There is no such thumbnail."))?;
        tokio::fs::read(&file).await.at(&file)
    }

    pub async fn forget_project(&self, folder: PathBuf) -> Result<()> {
        recent::forget(&folder)
    }

    pub async fn folder_for_projects(&self) -> Result<PathBuf> {
        let paths = self.app.path();
        let documents = paths.document_dir().or_else(|_| paths.home_dir()).unwrap_or_default();
        Ok(recent::list()
            .iter()
            .find(|recent| !recent.missing)
            .and_then(|recent| recent.root.parent())
            .map_or(documents.join("Shotlock"), Into::into))
    }

    pub async fn samples(&self) -> Result<Vec<Starter>> {
        shotlock_studio::samples()
    }

    pub async fn templates(&self) -> Result<Vec<Starter>> {
        shotlock_studio::templates()
    }

    pub async fn choose(&self, choice: Choice) -> Result<Vec<PathBuf>> {
        match (choice, self.studio()) {
            (Choice::Save { title, name }, Ok(studio)) => self.choose_where_to_save(&studio, title, &name).await,
            (choice, _) => self.show_dialog(choice, None).await,
        }
    }

    async fn show_dialog(&self, choice: Choice, folder: Option<PathBuf>) -> Result<Vec<PathBuf>> {
        let app = self.app.clone();
        spawn_blocking(move || dialogs::choose(&app, choice, folder)).await.map_err(crashed)
    }

    /// Where the usual name or the chosen one is a person's file, the dialog offers the next version's.
    async fn choose_where_to_save(&self, studio: &Studio, title: String, name: &str) -> Result<Vec<PathBuf>> {
        let ask = async |title: String, offered: PathBuf| {
            let name = offered.file_name().unwrap_or_default().to_string_lossy().into();
            self.show_dialog(Choice::Save { title, name }, offered.parent().map(Into::into)).await
        };
        let usual = self.exports().unwrap_or_default().join(name);
        let chosen = ask(title, studio.next_version_of(&usual).await.unwrap_or(usual)).await?;
        let Some(path) = chosen.first() else { return Ok(chosen) };
        match studio.next_version_of(path).await {
            Some(next) => {
                let name = path.file_name().unwrap_or_default().display();
                ask(format!("Keep {name}, and save as a new version"), next).await
            }
            None => Ok(chosen),
        }
    }

    pub async fn doctor(&self) -> Result<Vec<Diagnosis>> {
        spawn_blocking(shotlock_studio::doctor).await.map_err(crashed)
    }

    pub async fn settings(&self) -> Result<Settings> {
        settings::load()
    }

    pub async fn save_settings(&self, settings: Settings) -> Result<()> {
        spawn_blocking(move || settings::save(&settings)).await.map_err(crashed)??;
        self.show_menus()
    }

    pub async fn models(&self) -> Result<Models> {
        shotlock_studio::models::list()
    }

    pub async fn remove_models(&self) -> Result<()> {
        spawn_blocking(|| shotlock_studio::models::remove(None)).await.map_err(crashed)?
    }

    pub async fn presets(&self) -> Result<Vec<Preset>> {
        shotlock_studio::presets()
    }

    pub async fn look_presets(&self) -> Result<Vec<LookPreset>> {
        shotlock_studio::look_presets()
    }

    pub async fn generators(&self) -> Result<Vec<GeneratorCard>> {
        spawn_blocking(generators::cards).await.map_err(crashed)
    }

    pub async fn model_presets(&self) -> Result<Vec<ModelPreset>> {
        generators::model_presets()
    }

    pub async fn generator_setup(&self, name: String) -> Result<Setup> {
        generators::setup(&name)
    }

    pub async fn save_generator(&self, setup: Setup, key: Option<String>, is_new: bool) -> Result<GeneratorCard> {
        spawn_blocking(move || generators::save(setup, key.as_deref(), is_new)).await.map_err(crashed)?
    }

    pub async fn remove_generator(&self, name: String) -> Result<()> {
        generators::remove(&name)
    }

    pub async fn test_generator(&self, setup: Setup, key: Option<String>) -> Result<Vec<Diagnosis>> {
        spawn_blocking(move || generators::test(setup, key.as_deref())).await.map_err(crashed)?
    }

    pub async fn workflow_inputs(&self, setup: Setup) -> Result<WorkflowInputs> {
        spawn_blocking(move || generators::workflow_inputs(setup)).await.map_err(crashed)?
    }

    pub async fn status(&self) -> Result<Status> {
        self.studio()?.status().await
    }

    pub async fn set_project(&self, fields: Vec<(String, String)>) -> Result<Project> {
        self.studio()?.set_project(&fields).await
    }

    pub async fn add_shots(&self, sentences: Vec<String>, after: Option<ShotId>) -> Result<Vec<ShotId>> {
        self.studio()?.add_shots(&sentences, after.as_ref().map(ShotId::as_str)).await
    }

    pub async fn import_shots(&self, file: PathBuf) -> Result<ImportReport> {
        self.studio()?.import_shots(&file).await
    }

    pub async fn export_shots(&self, file: PathBuf) -> Result<()> {
        self.studio()?.export_shots(&file, false).await
    }

    pub async fn set_shots(&self, shots: Vec<ShotId>, fields: Vec<(String, String)>) -> Result<Vec<Shot>> {
        self.studio()?.set_shots(&labels(&shots), &fields).await
    }

    pub async fn remove_shots(&self, shots: Vec<ShotId>) -> Result<()> {
        self.studio()?.remove_shots(&labels(&shots)).await
    }

    pub async fn move_shots(&self, shots: Vec<ShotId>, after: Option<ShotId>, scene: Option<String>) -> Result<()> {
        self.studio()?.move_shots_into(&labels(&shots), after.as_ref().map(ShotId::as_str), scene.as_deref()).await
    }

    pub async fn edit_look(&self, edit: LookEdit) -> Result<Look> {
        self.studio()?.edit_look(edit).await
    }

    pub async fn edit_sheet(&self, edit: SheetEdit) -> Result<Sheet> {
        self.studio()?.edit_sheet(edit).await
    }

    pub async fn rename_sheet(&self, name: String, new_name: String) -> Result<()> {
        self.studio()?.rename_sheet(&name, &new_name).await
    }

    pub async fn remove_sheet(&self, name: String) -> Result<()> {
        self.studio()?.remove_sheet(&name).await
    }

    pub async fn edit_variable(&self, sheet: String, edit: VariableEdit) -> Result<Sheet> {
        self.studio()?.edit_variable(&sheet, edit).await
    }

    pub async fn set_state_plate(&self, shot: ShotId, condition: String, file: Option<PathBuf>) -> Result<Shot> {
        self.studio()?.set_state_plate(shot.as_str(), &condition, file).await
    }

    pub async fn takes_beside(&self, slot: ShotVariant) -> Result<[Option<Take>; 2]> {
        self.studio()?.takes_beside(&slot).await
    }

    pub async fn way(&self, path: String) -> Result<Way> {
        self.studio()?.way(&path).await
    }

    pub async fn play(&self, situation: usize) -> Result<(Played, CutView)> {
        self.studio()?.play(situation).await
    }

    pub async fn record_drive(&self, shot: ShotId, recording: Recording) -> Result<Shot> {
        self.studio()?.record_drive(shot.as_str(), recording).await
    }

    pub async fn lines(&self, sheet: String) -> Result<Library> {
        self.studio()?.lines(Some(&sheet)).await
    }

    pub async fn add_line(&self, sheet: String, words: String, condition: String) -> Result<String> {
        self.studio()?.add_line(&sheet, &words, &condition).await
    }

    pub async fn judge_line(&self, line: String, verdict: Option<Verdict>) -> Result<()> {
        self.studio()?.judge_lines(&[line], verdict).await
    }

    pub async fn reword_line(&self, line: String, words: String) -> Result<()> {
        self.studio()?.reword_line(&line, &words).await
    }

    pub async fn palette(&self) -> Result<Vec<Swatch>> {
        self.studio()?.palette().await
    }

    pub async fn use_frame(&self, take: TakeId, frame: u32, purpose: FrameUse) -> Result<()> {
        self.studio()?.use_frame(take, frame, purpose).await
    }

    pub async fn preview_recipe(&self, shot: ShotId) -> Result<Recipe> {
        self.studio()?.preview_recipe(shot.as_str()).await
    }

    pub async fn preview_lock(&self) -> Result<LockReport> {
        self.studio()?.preview_lock().await
    }

    pub async fn lock(&self) -> Result<LockReport> {
        self.studio()?.lock().await
    }

    pub async fn generate(&self, request: GenerateRequest) -> Result<Plan> {
        self.studio()?.generate(request).await
    }

    pub async fn compare_generators(&self) -> Result<Vec<Compared>> {
        self.studio()?.compare_generators(None).await
    }

    pub async fn spend(&self) -> Result<Spend> {
        self.studio()?.spend().await
    }

    pub async fn adopt_ticket(&self, job: JobId, ticket: String) -> Result<()> {
        self.studio()?.adopt_ticket(job, &ticket).await
    }

    pub async fn cancel_jobs(&self, jobs: Vec<JobId>) -> Result<()> {
        self.studio()?.cancel_jobs(&jobs).await
    }

    pub async fn retry_jobs(&self, jobs: Vec<JobId>) -> Result<()> {
        self.studio()?.retry_jobs(&jobs).await
    }

    pub async fn pause_jobs(&self, jobs: Vec<JobId>) -> Result<()> {
        self.studio()?.pause_jobs(&jobs).await
    }

    pub async fn resume_jobs(&self, jobs: Vec<JobId>) -> Result<()> {
        self.studio()?.resume_jobs(&jobs).await
    }

    pub async fn move_job(&self, job: JobId, after: Option<JobId>) -> Result<()> {
        self.studio()?.move_job(job, after).await
    }

    pub async fn takes(&self, shot: ShotId) -> Result<Vec<Take>> {
        self.studio()?.takes(Some(shot.as_str())).await
    }

    pub async fn take(&self, take: TakeId) -> Result<Take> {
        self.studio()?.take(take).await
    }

    pub async fn judge(&self, take: TakeId, verdict: Option<Verdict>) -> Result<()> {
        self.studio()?.judge(take, verdict).await
    }

    pub async fn flag(&self, shot: ShotId, note: String, take: Option<TakeId>) -> Result<()> {
        self.studio()?.flag(shot.as_str(), &note, take).await
    }

    pub async fn unflag(&self, shot: ShotId) -> Result<()> {
        self.studio()?.unflag(shot.as_str()).await
    }

    pub async fn flag_shots(&self, shots: Vec<ShotId>, note: Option<String>) -> Result<()> {
        self.studio()?.flag_shots(&labels(&shots), note.as_deref()).await
    }

    pub async fn trim(&self, take: TakeId, start: Option<u32>, end: Option<u32>) -> Result<()> {
        self.studio()?.trim(take, start, end).await
    }

    pub async fn notes(&self, shot: ShotId) -> Result<Vec<Note>> {
        self.studio()?.notes(Some(shot.as_str())).await
    }

    pub async fn add_note(&self, note: NewNote) -> Result<Note> {
        self.studio()?.add_note(note).await
    }

    pub async fn remove_note(&self, note: String) -> Result<()> {
        self.studio()?.remove_note(&note).await
    }

    pub async fn last_qc(&self) -> Result<QcReport> {
        self.studio()?.last_qc().await
    }

    pub async fn gate_report(&self, request: ExportRequest) -> Result<GateReport> {
        self.studio()?.gate_report(&request).await
    }

    pub async fn waive(&self, finding: String, reason: Option<String>) -> Result<()> {
        self.studio()?.waive(&finding, reason.as_deref()).await
    }

    pub async fn ranking(&self, shot: ShotId) -> Result<Ranking> {
        self.studio()?.ranking_so_far(shot.as_str()).await
    }

    pub async fn pick_all(&self, takes: Vec<TakeId>) -> Result<()> {
        self.studio()?.pick_all(&takes).await
    }

    pub async fn give_way(&self) -> Result<()> {
        self.studio().map(|studio| studio.give_way())
    }

    pub async fn cut(&self, name: String, preset: String) -> Result<CutView> {
        let studio = self.studio()?;
        // An undo or another program may have taken the cut away, and then the main one shows.
        match studio.cut(Some(&name), Some(&preset)).await {
            Err(error) if error.code == ErrorCode::NotFound => studio.cut(None, None).await,
            view => view,
        }
    }

    pub async fn change_cut(&self, name: String, change: CutChange) -> Result<CutChanged> {
        self.studio()?.change_cut(&name, change).await
    }

    pub async fn wave(&self, media: MediaId) -> Result<Wave> {
        self.studio()?.wave(media).await
    }

    pub async fn voices(&self) -> Result<Vec<String>> {
        shotlock_studio::voices()
    }

    pub async fn explainer(&self) -> Result<Option<Explainer>> {
        self.studio()?.explainer().await
    }

    pub async fn mark_rollout(&self, take: TakeId, ending: Option<Ending>) -> Result<()> {
        self.studio()?.mark_rollout(take, ending).await
    }

    pub async fn history(&self, query: HistoryQuery) -> Result<Vec<Entry>> {
        self.studio()?.history(query).await
    }

    pub async fn undo(&self) -> Result<Entry> {
        self.studio()?.undo().await
    }

    pub async fn redo(&self) -> Result<Entry> {
        self.studio()?.redo().await
    }

    pub async fn name_version(&self, name: String, entry: Option<i64>) -> Result<Entry> {
        self.studio()?.name_version(&name, entry).await
    }

    pub async fn restore(&self, entry: i64, scope: Scope) -> Result<Option<Entry>> {
        self.studio()?.restore(&entry.to_string(), scope).await
    }

    pub async fn back_up(&self) -> Result<Backup> {
        self.studio()?.back_up().await
    }

    pub async fn unused(&self, with_rejected: bool) -> Result<Unused> {
        self.studio()?.unused(with_rejected).await
    }

    pub async fn clean(&self, with_rejected: bool) -> Result<Unused> {
        let root = self.studio()?.root().to_owned();
        self.while_closed(&root, Studio::clean(&root, with_rejected)).await
    }

    pub async fn start_work(&self, mut task: Task) -> Result<()> {
        if let Task::Export(request) = &mut task {
            request.output = self.typed_path(request.output.clone(), self.exports());
        }
        if let Task::Explain(ExplainRequest { sources: Some(sources), .. }) = &mut task {
            let root = self.studio()?.root().to_owned();
            for source in sources {
                // Runs inside the project are shown from there.
                let is_inside = source.path.iter().next().is_some_and(|first| root.join(first).exists());
                source.path = self.typed_path(std::mem::take(&mut source.path), is_inside.then(|| root.clone()));
            }
        }
        self.project()?.works.start(self.studio()?, task)
    }

    pub async fn cancel_work(&self, work: u32) -> Result<()> {
        self.project().map(|project| project.works.cancel(work))
    }

    pub async fn acknowledge_work(&self, work: u32) -> Result<()> {
        self.project().map(|project| project.works.acknowledge(work))
    }

    /// The name comes back as it was typed, with only its last part changed.
    pub async fn next_version(&self, request: ExportRequest) -> Result<Option<PathBuf>> {
        let typed = request.output.clone();
        let output = self.typed_path(typed.clone(), self.exports());
        let next = self.studio()?.next_version(&ExportRequest { output, ..request }).await?;
        Ok(next.and_then(|next| Some(typed.with_file_name(next.file_name()?))))
    }

    pub async fn reveal_film(&self) -> Result<()> {
        let (_, film) =
            self.project()?.works.film().ok_or_else(|| Error::not_found("No film has been exported yet."))?;
        dialogs::reveal(&film)
    }
}
