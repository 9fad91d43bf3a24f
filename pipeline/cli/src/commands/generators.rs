//! `generators` and `spend`.

use std::{
    io::{IsTerminal, stdin},
    path::{Path, PathBuf},
};

use clap::{Args, Subcommand};
use serde::Serialize;
use serde_json::{Value, json};
use shotlock_api::*;
use shotlock_model::{
    Error, Result,
    error::AtPath,
    generator::{Compared, GeneratorCard, Kind, Setup, WorkflowInputs},
    words::{self, decimal},
};
use shotlock_studio::{Machine, Studio};

use super::{Context, generate::setting, machine::diagnoses};
use crate::{
    meter::run_metered,
    reply::{Reply, cell, table},
};

#[derive(Subcommand)]
pub enum Generators {
    /// Lists them, with price and licence
    List,
    /// Sets one up, in this user's settings
    Add(Box<Add>),
    /// Has this project use one, in the roles named or in all that it can fill
    Use { name: String, roles: Vec<GeneratorRole> },
    /// Shows which generator fills each role in this project
    Roles,
    /// Looks for ComfyUI, stable-diffusion.cpp, Ollama and LM Studio on this machine
    Find {
        /// The ports to ask [default: 8188, 8000, 1234 and 11434]
        #[arg(long, value_name = "PORT,PORT", value_delimiter = ',')]
        ports: Vec<u16>,
        /// Sets up what is found
        #[arg(long)]
        add: bool,
    },
    /// Changes one. An empty value clears the field
    Set {
        name: String,
        #[arg(required = true, value_name = "FIELD=VALUE", value_parser = field, help = Setup::FIELDS)]
        fields: Vec<(String, String)>,
    },
    /// Shows one, with every input of its workflow
    Show { name: String },
    /// Checks its connection, key, nodes and models. It spends nothing
    Test { name: String },
    /// Reads a key from standard input, and stores it in the keychain for the generator's host
    Key {
        name: String,
        /// Takes the key out of the keychain
        #[arg(long)]
        forget: bool,
    },
    /// Removes one. Its takes stay
    Remove { name: String },
    /// Compares what they can do, and how their takes have done in this project
    Compare,
}

#[derive(Args)]
pub struct Add {
    name: String,
    /// animatic, onnx, comfyui, sdcpp, fal, replicate, runway, gemini, openai-images, command or world
    #[arg(long)]
    kind: Kind,
    /// The service's address. Several are a pool of ComfyUI servers [default: the maker's]
    #[arg(long)]
    url: Vec<String>,
    /// A preset's name (see `shotlock presets`), the service's id, for onnx a folder or hub name, or for world an ONNX file
    /// [default: a model for each role, or the sample world model]
    #[arg(long, value_name = "ID")]
    model: Option<String>,
    /// A ComfyUI workflow in API format. A copy is kept
    #[arg(long, value_name = "FILE")]
    workflow: Option<PathBuf>,
    /// Your program. It gets a recipe file and an output path, at the end or at {recipe} and {output}
    #[arg(long, value_name = "COMMAND")]
    run: Option<String>,
    /// Runs all its jobs on Slurm
    #[arg(long)]
    slurm: bool,
    /// Binds prompt, avoid, seed, width, height, frames, fps, start, end, reference, source, actions or poses to a workflow's input
    #[arg(long, value_name = "SLOT=NODE.INPUT", value_parser = field)]
    bind: Vec<(String, String)>,
    /// Sets any other input of the model or workflow
    #[arg(long, value_name = "INPUT=VALUE", value_parser = setting)]
    set: Vec<(String, Value)>,
    /// More fields, as for `generators set`
    #[arg(value_name = "FIELD=VALUE", value_parser = field)]
    fields: Vec<(String, String)>,
}

/// The name of an input keeps its case.
fn field(text: &str) -> Result<(String, String)> {
    let (name, value) = text.split_once('=').ok_or_else(|| Error::bad_input("Write it as FIELD=VALUE."))?;
    Ok((name.trim().into(), value.into()))
}

impl Generators {
    pub async fn run(self, context: &Context) -> Result<Reply> {
        let machine = &context.machine;
        let setup_of = async |name: &str| machine.run(GetSetup { name: name.into() }).await;
        match self {
            Self::Compare => compare(context.studio().await?).await,
            Self::Use { name, roles } => {
                context.studio().await?.run(UseGenerator { name, roles }).await?;
                list_roles(context.studio().await?).await
            }
            Self::Roles => list_roles(context.studio().await?).await,
            Self::Find { ports, add } => find(machine, ports, add).await,
            Self::Add(add) => {
                let Add { name, kind, url: urls, model, workflow, run, slurm, bind, set, fields } = *add;
                let setup = Setup {
                    name,
                    kind,
                    urls,
                    model,
                    workflow,
                    slurm,
                    settings: set.into_iter().collect(),
                    ..Setup::default()
                };
                let bound = bind.into_iter().map(|(slot, paths)| (format!("bind.{slot}"), paths));
                save(machine, setup, run.map(|run| ("run".into(), run)).into_iter().chain(bound).chain(fields), true)
                    .await
            }
            Self::Set { name, fields } => save(machine, setup_of(&name).await?, fields, false).await,
            Self::Show { name } => show(machine, &name).await,
            Self::Test { name } => {
                Ok(diagnoses(&machine.run(TestGenerator { setup: setup_of(&name).await?, key: None }).await?))
            }
            Self::Key { name, forget } => {
                setup_of(&name).await?;
                let key = (!forget).then(read_key).transpose()?;
                let stored = machine.run(SetKey { name: name.clone(), key }).await?;
                let text = if forget { "The keychain has no key for it now." } else { "The key is in the keychain." };
                Ok(Reply::new(KeyState { generator: name, stored }, text))
            }
            Self::Remove { name } => {
                machine.run(RemoveGenerator { name: name.clone() }).await?;
                Ok(Reply::of("removed", &name, format!("Removed {name}.")))
            }
            Self::List => {
                let cards = machine.run(ListGenerators).await?;
                Ok(Reply::of("generators", &cards, cards_table(&cards)))
            }
        }
    }
}

#[derive(Serialize)]
struct KeyState {
    generator: String,
    stored: bool,
}

#[derive(Serialize)]
struct Shown<'a> {
    generator: Option<&'a GeneratorCard>,
    setup: Setup,
    workflow: Option<WorkflowInputs>,
}

async fn list_roles(studio: &Studio) -> Result<Reply> {
    let roles = studio.run(ListRoles { chosen: studio.run(GetStatus).await?.project.generators }).await?;
    let row = |it: &FilledRole| [it.role.to_string(), it.generator.clone(), it.price.clone(), it.model.clone()];
    let text =
        table(["role", "generator", "price", "model"], roles.iter().map(row), "No generator fills any role yet.");
    Ok(Reply::of("roles", &roles, text))
}

async fn find(machine: &Machine, ports: Vec<u16>, add: bool) -> Result<Reply> {
    let (servers, mut rows, mut warnings) = (machine.run(FindLocalServers { ports }).await?, Vec::new(), Vec::new());
    for server in &servers {
        let mut added = None;
        if add {
            match machine.run(AddLocalServer { server: server.clone() }).await {
                Ok(name) => added = Some(name.unwrap_or("the writer".into())),
                Err(refusal) => warnings.push(refusal),
            }
        }
        rows.push([server.program.title().into(), server.url.clone(), cell(added), words::list(&server.models)]);
    }
    let text = table(["program", "address", "set up as", "models"], rows, "No local server answered.");
    Ok(Reply::of("servers", &servers, text).warning(warnings))
}

fn read_key() -> Result<String> {
    let mut key = String::new();
    if stdin().is_terminal() {
        eprint!("Key: ");
        return console::Term::stderr().read_secure_line().at(Path::new("standard input"));
    }
    stdin().read_line(&mut key).at(Path::new("standard input")).map(|_| key)
}

async fn save(
    machine: &Machine,
    mut setup: Setup,
    fields: impl IntoIterator<Item = (String, String)>,
    is_new: bool,
) -> Result<Reply> {
    for (field, text) in fields {
        setup.set(&field, &text)?;
        if field == "run" {
            setup.folder = std::env::current_dir().ok();
        }
    }
    show(machine, &machine.run(SaveGenerator { setup, key: None, is_new }).await?.generator.name).await
}

async fn show(machine: &Machine, name: &str) -> Result<Reply> {
    let (setup, mut cards) = (machine.run(GetSetup { name: name.into() }).await?, machine.run(ListGenerators).await?);
    cards.retain(|card| card.name == name);
    let workflow = machine.run(GetWorkflowInputs { setup: setup.clone() }).await.ok();
    let WorkflowInputs { inputs, unclear } = workflow.clone().unwrap_or_default();
    let row = |input: &WorkflowInput| {
        [input.path.clone(), input.node.clone(), cell(input.slot), input.value.to_string().chars().take(60).collect()]
    };
    let fields = json!(setup).as_object().cloned().unwrap_or_default();
    let set =
        fields.iter().filter(|(field, value)| !value.is_null() && !["name", "kind", "model"].contains(&field.as_str()));
    let lines: String = set
        .map(|(field, value)| format!("{field}: {}\n", value.as_str().map_or_else(|| value.to_string(), Into::into)))
        .collect();
    let text = format!(
        "{}{lines}{}",
        cards_table(&cards),
        table(["input", "node", "bound to", "value"], inputs.iter().map(row), "")
    );
    let advice = |slot| {
        format!(
            "More than one input could be the {slot}. Choose: shotlock generators set {name} bind.{slot}=NODE.INPUT"
        )
    };
    let no_price = cards.iter().filter(|card| !card.is_priced && card.error.is_none());
    let no_price = no_price
        .map(|_| format!("Its price is unknown. Give it one: shotlock generators set {name} dollars_a_take=0.05"));
    let reply = Reply::new(Shown { generator: cards.first(), setup, workflow }, text);
    Ok(reply.warning(unclear.iter().map(advice)).warning(no_price))
}

fn cards_table(cards: &[GeneratorCard]) -> String {
    let rows = cards.iter().map(|card| {
        let about = card.error.clone().unwrap_or_else(|| card.about.clone());
        [
            card.name.clone(),
            card.kind.to_string(),
            card.model.clone(),
            card.products(),
            card.price_from(),
            card.licence.clone(),
            about,
        ]
    });
    table(["name", "kind", "model", "makes", "price", "licence", "about"], rows, "")
}

async fn compare(studio: &Studio) -> Result<Reply> {
    let compared = run_metered(studio, "Measuring takes", CompareGenerators { measures: true }).await?;
    let percent = |share: Option<f64>| cell(share.map(|share| format!("{:.0}%", share * 100.0)));
    let rows = compared.iter().map(|Compared { card, record }| {
        [
            card.name.clone(),
            card.commercial_use().into(),
            card.references.to_string(),
            if card.camera_control { "yes" } else { "words" }.into(),
            cell(card.largest),
            card.price_from(),
            record.takes.to_string(),
            percent(record.pick_rate),
            percent(record.clean_rate),
            cell(record.identity.map(|score| decimal(score, 2))),
            cell(record.clarity.map(|score| decimal(score, 2))),
            words::dollars(record.dollars),
        ]
    });
    let headings = [
        "name",
        "commercial",
        "references",
        "camera",
        "largest",
        "price",
        "takes",
        "picked",
        "pass qc",
        "identity",
        "clarity",
        "spent",
    ];
    Ok(Reply::of("generators", &compared, table(headings, rows, "")))
}

pub async fn spend(studio: &Studio) -> Result<Reply> {
    let spend = studio.run(GetSpend).await?;
    let by_shot = spend.shots.iter().map(|it| [it.shot.to_string(), words::dollars(it.dollars)]);
    let by_generator = spend.generators.iter().map(|it| [it.generator.clone(), words::dollars(it.dollars)]);
    let of = spend.budget.map(|budget| format!(" of a budget of {}", words::dollars(budget))).unwrap_or_default();
    let (shots, generators) = (table(["shot", "spent"], by_shot, ""), table(["generator", "spent"], by_generator, ""));
    let text = format!("{} spent{of}.\n\n{shots}\n{generators}", words::dollars(spend.dollars));
    let unpriced = format!("{} with no known price are in no sum.", words::count(spend.unpriced as usize, "job"));
    Ok(Reply::new(&spend, text).warning((spend.unpriced > 0).then_some(unpriced)))
}
