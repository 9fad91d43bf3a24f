//! Story state and branching. Sheets have [`Variable`]s, shots have [`Rules`], and a [`Walk`] follows both.

mod conversation;
mod course;
mod fault;
mod path;
mod places;
mod player;
mod rule;
mod variable;
mod variant;
mod walk;

pub use self::{
    conversation::{
        ConversationLine, Listener, MAX_CONVERSATION_LINES, Utterance, check_conversation, name_of_speaker,
        read_conversation,
    },
    path::{Route, Way},
    places::Places,
    player::{Move, Offer, Played, Script, ScriptLine},
    rule::{
        Choice, Comparison, Condition, Effect, Effects, MAX_CHOICES, Rules, Shift, StatePlate, Test, check_choices,
        read_choices,
    },
    variable::{
        MAX_STEPS, MAX_VALUES, MAX_VARIABLES, State, Value, Variable, VariableEdit, check_variables, checked_name,
        overlap, summary_of,
    },
    variant::{Possible, Seen, ShotVariant, Variant},
    walk::{Diagnostic, Edge, MAX_SITUATIONS, MAX_VARIANTS, Outline, Walk},
};

/// Compares two names, ignoring case and spacing.
pub fn same(one: &str, other: &str) -> bool {
    folded(one) == folded(other)
}

fn folded(name: &str) -> String {
    tidy(name).to_lowercase()
}

/// Rules read a typeset dash as a plain one, so names do too.
fn tidy(name: &str) -> String {
    name.replace(['−', '–'], "-").split_whitespace().collect::<Vec<_>>().join(" ")
}
