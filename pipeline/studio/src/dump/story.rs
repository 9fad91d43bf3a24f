//! A story's variables and plates as a dump or a sample writes them. `P` is the type that names a picture there.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use shotlock_model::{
    Result,
    media::Still,
    names::is_default,
    story::{StatePlate, Value, Variable},
};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct VariableEntry<P> {
    /// The variable's declaration, such as `lantern: lit | broken`.
    pub is: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub everywhere: bool,
    #[serde(default = "BTreeMap::new", skip_serializing_if = "BTreeMap::is_empty")]
    pub value: BTreeMap<String, ValueEntry<P>>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ValueEntry<P> {
    #[serde(default, skip_serializing_if = "is_default")]
    pub words: String,
    #[serde(default = "Vec::new", skip_serializing_if = "Vec::is_empty")]
    pub stills: Vec<P>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PlateEntry<P> {
    #[serde(rename = "if")]
    pub condition: String,
    pub plate: P,
}

impl<P> VariableEntry<P> {
    pub fn of(variable: &Variable, picture: fn(&Still) -> P) -> Self {
        let visible = variable.values.iter().filter(|value| value.is_visible());
        let value = visible.map(|it| {
            (it.name.clone(), ValueEntry { words: it.words.clone(), stills: it.stills.iter().map(picture).collect() })
        });
        Self { is: variable.declaration(), everywhere: variable.everywhere, value: value.collect() }
    }

    pub fn pictures(&self) -> impl Iterator<Item = &P> {
        self.value.values().flat_map(|value| &value.stills)
    }

    pub fn read(&self, mut still: impl FnMut(&P) -> Result<Still>) -> Result<Variable> {
        let mut variable = Variable { everywhere: self.everywhere, ..Variable::declared(&self.is)? };
        for (name, ValueEntry { words, stills }) in &self.value {
            let stills = stills.iter().map(&mut still).collect::<Result<_>>()?;
            variable.describe(Value { name: name.clone(), words: words.clone(), stills })?;
        }
        Ok(variable)
    }
}

impl<P> PlateEntry<P> {
    pub fn read(&self, still: impl FnOnce(&P) -> Result<Still>) -> Result<StatePlate> {
        Ok(StatePlate { condition: self.condition.parse()?, still: still(&self.plate)? })
    }
}
