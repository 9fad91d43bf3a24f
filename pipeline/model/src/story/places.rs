//! A set of a variable's values. A counter has thousands, so the set is kept as runs.

/// The first and the last place of a run, which both belong to it.
pub type Span = [u16; 2];

/// Values of one variable, by their places in its order. The runs are in order, and no two touch.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Places(Vec<Span>);

impl Places {
    pub fn of_spans(spans: impl IntoIterator<Item = Span>) -> Self {
        let mut spans: Vec<_> = spans.into_iter().filter(|[first, last]| first <= last).collect();
        spans.sort_unstable();
        let mut runs = Vec::<Span>::new();
        for [first, last] in spans {
            match runs.last_mut() {
                Some(run) if first <= run[1].saturating_add(1) => run[1] = run[1].max(last),
                _ => runs.push([first, last]),
            }
        }
        Self(runs)
    }

    /// Every value of a variable that has `count` of them.
    pub fn all(count: u16) -> Self {
        Self::of_spans(count.checked_sub(1).map(|last| [0, last]))
    }

    pub fn spans(&self) -> &[Span] {
        &self.0
    }

    pub fn iter(&self) -> impl Iterator<Item = u16> + Clone {
        self.0.iter().flat_map(|&[first, last]| first..=last)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn contains(&self, place: u16) -> bool {
        self.0.get(self.0.partition_point(|run| run[1] < place)).is_some_and(|run| run[0] <= place)
    }

    pub fn insert(&mut self, place: u16) {
        if !self.contains(place) {
            *self = self.union(&Self(vec![[place; 2]]));
        }
    }

    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        Self::of_spans(self.0.iter().chain(&other.0).copied())
    }

    /// The other values of a variable that has `count` of them.
    #[must_use]
    pub fn complement(&self, count: u16) -> Self {
        let starts = [0].into_iter().chain(self.0.iter().map(|run| run[1].saturating_add(1)));
        let ends = self.0.iter().map(|run| run[0].min(count)).chain([count]);
        Self::of_spans(starts.zip(ends).filter(|(start, end)| start < end).map(|(start, end)| [start, end - 1]))
    }

    #[must_use]
    pub fn intersection(&self, other: &Self) -> Self {
        self.complement(u16::MAX).union(&other.complement(u16::MAX)).complement(u16::MAX)
    }
}

impl FromIterator<u16> for Places {
    fn from_iter<T: IntoIterator<Item = u16>>(places: T) -> Self {
        Self::of_spans(places.into_iter().map(|place| [place; 2]))
    }
}
