//! What needs no project: this user's settings, presets, models and generators.

use shotlock_macros::operation;

use crate::*;

/// Checks this machine's set-up.
#[operation(Read -> Vec<Diagnosis>)]
pub struct Doctor;

/// Lists the programs that this machine lacks, with the way to get each.
#[operation(Read -> Vec<MissingProgram>)]
pub struct ListMissingPrograms;

/// Has the system's package manager install a program. The system may ask for a password.
#[operation(Long -> ())]
pub struct InstallProgram {
    pub program: Program,
}

/// Opens the browser at the page where a program can be downloaded.
#[operation(Read -> ())]
pub struct ShowProgramPage {
    pub program: Program,
}

/// Gives versions, the set-up and the end of the log as text for a report of a fault. It holds no key.
#[operation(Read -> String)]
pub struct GetDiagnostics;

/// Gives this user's settings.
#[operation(Read -> Settings)]
pub struct GetSettings;

/// Replaces this user's settings, and gives them back.
#[operation(Edit -> Settings)]
pub struct SaveSettings {
    pub settings: Settings,
}

/// Lists the presets that a film can be exported with or checked against, with the default first.
#[operation(Read -> Vec<Preset>, for_agents)]
pub struct ListPresets;

/// Lists the look presets.
#[operation(Read -> Vec<LookPreset>)]
pub struct ListLookPresets;

/// Gives one look preset, even where another cannot be read.
#[operation(Read -> LookPreset)]
pub struct GetLookPreset {
    pub name: String,
}

/// Lists the presets of generators' models.
#[operation(Read -> Vec<ModelPreset>)]
pub struct ListModelPresets;

/// Lists the finished examples that a project can start from.
#[operation(Read -> Vec<Starter>)]
pub struct ListSamples;

/// Lists the outlines that a project can start from.
#[operation(Read -> Vec<Starter>)]
pub struct ListTemplates;

/// Lists the models that run on this machine.
#[operation(Read -> Models)]
pub struct ListModels;

/// Fetches what is missing or damaged of one model, or of all that QC runs. Asking for all is consent to fetch on first
/// use.
#[operation(Long -> Models)]
pub struct PullModels {
    pub name: Option<String>,
}

/// Deletes one model, or all, and nothing else that their folder holds. The next fetch asks again.
#[operation(Edit -> Models)]
pub struct RemoveModels {
    pub name: Option<String>,
}

/// Lists this user's generators, with what each makes, its price and its licence.
#[operation(Read -> Vec<GeneratorCard>, for_agents)]
pub struct ListGenerators;

/// Gives a generator's set-up.
#[operation(Read -> Setup)]
pub struct GetSetup {
    pub name: String,
}

/// Saves a generator that has proved usable, with a copy of its workflow. A key goes into the keychain or,
/// where there is none, is kept until this program ends.
#[operation(Edit -> Connected)]
pub struct SaveGenerator {
    pub setup: Setup,
    pub key: Option<String>,
    pub is_new: bool,
}

/// Stores the key of a generator's host in the keychain or, with none, takes it out. It says whether one is stored.
#[operation(Edit -> bool)]
pub struct SetKey {
    pub name: String,
    pub key: Option<String>,
}

/// Removes a generator, and lists the rest. Its takes stay, and its tickets can still be taken up.
#[operation(Edit -> Vec<GeneratorCard>)]
pub struct RemoveGenerator {
    pub name: String,
}

/// Looks at all that a generator needs, and spends nothing. A key is tried in place of the stored one.
#[operation(Read -> Vec<Diagnosis>)]
pub struct TestGenerator {
    pub setup: Setup,
    pub key: Option<String>,
}

/// Lists the inputs of a generator's workflow, and what each is bound to.
#[operation(Read -> WorkflowInputs)]
pub struct GetWorkflowInputs {
    pub setup: Setup,
}

/// Makes the take of a local recipe whose pictures lie beside its file, as a cluster's node does.
#[operation(Long -> Written)]
pub struct RenderRecipe {
    pub recipe: PathBuf,
    pub output: PathBuf,
}

/// Lists the voices.
#[operation(Read -> Vec<String>)]
pub struct ListVoices;

/// Speaks a line into a WAV file, and fetches the voice where that is missing.
#[operation(Long -> Written)]
pub struct Say {
    pub voice: String,
    pub words: String,
    pub output: PathBuf,
}

/// Gives timed captions of the speech in any video or recording.
#[operation(Long -> Vec<captions::Cue>)]
pub struct TranscribeFile {
    pub file: PathBuf,
}

/// Lists the projects that this user has had open, the latest first.
#[operation(Read -> Vec<Recent>)]
pub struct ListRecent;

/// Gives the JPEG that a recent project's `thumbnail` names.
#[operation(Read -> Vec<u8>)]
pub struct GetRecentThumbnail {
    pub name: String,
}

/// Takes a project off the list of recent ones, and gives the rest. Its folder is left alone.
#[operation(Edit -> Vec<Recent>)]
pub struct ForgetProject {
    pub folder: PathBuf,
}
