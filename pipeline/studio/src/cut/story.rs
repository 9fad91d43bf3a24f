//! A cut that follows the story: one way through it, or one shot of it.

use std::sync::Arc;

use shotlock_model::{
    Result,
    shot::Shot,
    story::{Listener, ShotVariant, Walk},
};
use shotlock_snapshot::Snapshot;
use shotlock_timeline::cut::{Conversations, Cut, Edit, ItemEdit, Transition};

use super::CutContext;

/// What is said in each shot on the shortest way to it, for a cut that follows no one way.
pub(super) fn first_conversations(snapshot: &Snapshot) -> Conversations {
    let talking = snapshot.draft.shots.iter().filter(|shot| !shot.rules.conversation.is_empty());
    let mut listener = None;
    let heard = |shot: &Shot| {
        let listener = listener.get_or_insert_with(|| Listener::new(snapshot.walk_or_plain(), &snapshot.lines));
        (shot.id.clone(), listener.hear_first_visit(&shot.id))
    };
    Conversations { by_shot: talking.map(heard).collect(), ..Conversations::default() }
}

impl CutContext {
    pub fn walk(&self) -> Result<&Walk> {
        self.snapshot.walk()
    }

    pub fn branches(&self) -> bool {
        self.walk().is_ok_and(Walk::branches)
    }

    /// Whether a player puts the story together from its shots. Otherwise it plays the cut as it was edited.
    pub fn is_played_in_pieces(&self) -> bool {
        self.walk().is_ok_and(|walk| walk.branches() || walk.talks_by_state())
    }

    pub fn saying(&self, conversations: Conversations) -> Self {
        Self { conversations: conversations.into(), ..self.clone() }
    }

    /// Whether the cut shows every shot of a branching story in turn, which no one watches as a film.
    pub fn is_a_reel(&self) -> bool {
        self.branches() && !self.edit.is_closed
    }

    /// A copy of this context, with an edit whose items each show a given variant.
    pub fn showing(&self, edit: Edit, slots: &[&ShotVariant]) -> Self {
        let source = |(item, slot): (&ItemEdit, &&ShotVariant)| {
            (item.shot.as_ref() == Some(&slot.0)).then(|| (item.id.clone(), self.slots.get(slot).cloned()))
        };
        Self { variants: Arc::new(edit.items.iter().zip(slots).filter_map(source).collect()), edit, ..self.clone() }
    }

    /// The whole edit with each shot's first variant, then with its second, and so on.
    pub fn in_each_variant(&self) -> impl Iterator<Item = Self> {
        let slots_of = |item: &ItemEdit| Some(Vec::from_iter(self.walk().ok()?.slots(item.shot.as_ref()?)));
        let (items, slots): (Vec<_>, Vec<_>) =
            self.edit.items.iter().filter_map(|item| Some((item.id.clone(), slots_of(item)?))).unzip();
        (0..slots.iter().map(Vec::len).max().unwrap_or(0)).map(move |nth| {
            let source = |own: &Vec<ShotVariant>| self.slots.get(own.get(nth).or(own.first())?).cloned();
            Self { variants: Arc::new(items.iter().cloned().zip(slots.iter().map(source)).collect()), ..self.clone() }
        })
    }

    /// The whole film of one way through the story, which `path` names by its ending or its choices.
    pub fn along_path(&self, path: &str) -> Result<Self> {
        let (way, mut listener) = (self.walk()?.way(path)?, Listener::new(self.walk()?, &self.snapshot.lines));
        let said: Vec<_> = way.situations.iter().map(|&situation| listener.hear(situation)).collect();
        let shots = Vec::from_iter(way.shots.iter().map(|(shot, _)| shot));
        let (edit, places) = self.edit.along(&shots, [true; 2], &self.snapshot.removed_shots);
        let of_shots =
            edit.items.iter().zip(&places).filter(|&(item, &place)| item.shot.as_ref() == Some(shots[place]));
        let by_item = of_shots.filter_map(|(item, &place)| Some((item.id.clone(), said.get(place)?.clone()))).collect();
        let talking = self.saying(Conversations { by_item, ..Conversations::default() });
        Ok(talking.showing(edit, &Vec::from_iter(places.into_iter().map(|place| &way.shots[place]))))
    }

    /// A cut of one shot that can follow any other shot. It starts on a hard cut, lasts as long as its line needs, and
    /// leaves out what belongs to the film as a whole. It has no conversation, which a player says over it.
    pub fn piece(&self, slot: &ShotVariant, ends: [bool; 2]) -> Self {
        let Edit { mut items, mut pinned, .. } = self.edit.along(&[&slot.0], ends, &self.snapshot.removed_shots).0;
        // A story needs the shot, even where the cut has left it out.
        let is_its_own = |item: &ItemEdit| item.shot.as_ref() == Some(&slot.0);
        items.extend((!items.iter().any(is_its_own)).then(|| ItemEdit::of(&slot.0)));
        items.iter_mut().for_each(|item| item.stretch = true);
        if let Some(first) = items.iter_mut().find(|item| item.shot.is_none() || is_its_own(item)).filter(|_| !ends[0])
        {
            first.transition = Transition::Cut;
        }
        pinned.retain(|it| items.iter().any(|item| it.at.item.as_ref() == Some(&item.id)) && !it.is_music());
        let (slots, fade_out) = (vec![slot; items.len()], if ends[1] { self.edit.fade_out } else { 0 });
        self.saying(Conversations::default()).showing(Edit { items, pinned, fade_out, ..self.edit.clone() }, &slots)
    }

    /// The loop that follows this piece while the story waits, where its shot asks for one. `cut` is the piece, laid out.
    pub fn idle(&self, cut: &Cut) -> Option<Self> {
        let last = cut.items.last().filter(|item| item.source.is_some())?;
        let frames = cut.rate.frames(self.shot_of(last)?.rules.idle?);
        let items = self.edit.items.iter().find(|entry| entry.id == last.id)?.back_and_forth(last, frames, cut.rate);
        let source = self.variants.get(&last.id)?;
        Some(Self {
            variants: Arc::new(items.iter().map(|item| (item.id.clone(), source.clone())).collect()),
            edit: Edit { items: items.into(), pinned: Vec::new(), fade_out: 0, ..self.edit.clone() },
            ..self.clone()
        })
    }
}
