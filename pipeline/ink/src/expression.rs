//! Ink's expressions and their values.

use std::{cmp::Ordering, fmt};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Value {
    Number(i32),
    Truth(bool),
    Text(String),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Operator {
    And,
    Or,
    Equal,
    Unequal,
    Below,
    AtMost,
    Above,
    AtLeast,
    Contains,
    Lacks,
    Plus,
    Minus,
    Times,
    Over,
    Remainder,
    Min,
    Max,
}

/// `N` names a variable.
#[derive(Debug, Clone, PartialEq)]
pub enum Expression<N> {
    Value(Value),
    Name(N),
    Not(Box<Self>),
    Binary(Operator, Box<[Self; 2]>),
    Call(String, Vec<Self>),
    /// Something that Shotlock cannot work out, as a noun such as "a decimal number".
    Lost(String),
}

impl Value {
    pub fn is_true(&self) -> bool {
        match self {
            Self::Text(text) => !text.is_empty(),
            other => other.number() != Some(0),
        }
    }

    /// Ink counts true as 1.
    pub fn number(&self) -> Option<i32> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Truth(truth) => Some(i32::from(*truth)),
            Self::Text(_) => None,
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Truth(truth) => truth.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}

impl Operator {
    pub fn compares(self) -> bool {
        use Operator::*;
        matches!(self, Equal | Unequal | Below | AtMost | Above | AtLeast | Contains | Lacks)
    }

    /// Gives `None` where Ink would stop with an error, as on dividing by zero.
    fn apply(self, left: &Value, right: &Value) -> Option<Value> {
        let numbers = left.number().zip(right.number());
        let order = numbers.map_or_else(|| left.to_string().cmp(&right.to_string()), |(a, b)| a.cmp(&b));
        let arithmetic = |work: fn(i32, i32) -> Option<i32>| numbers.and_then(|(a, b)| work(a, b)).map(Value::Number);
        let truth = match self {
            Self::And => left.is_true() && right.is_true(),
            Self::Or => left.is_true() || right.is_true(),
            Self::Equal => order == Ordering::Equal,
            Self::Unequal => order != Ordering::Equal,
            Self::Below => order.is_lt(),
            Self::AtMost => order.is_le(),
            Self::Above => order.is_gt(),
            Self::AtLeast => order.is_ge(),
            Self::Contains => left.to_string().contains(&right.to_string()),
            Self::Lacks => !left.to_string().contains(&right.to_string()),
            Self::Plus if numbers.is_none() => return Some(Value::Text(format!("{left}{right}"))),
            Self::Plus => return arithmetic(i32::checked_add),
            Self::Minus => return arithmetic(i32::checked_sub),
            Self::Times => return arithmetic(i32::checked_mul),
            Self::Over => return arithmetic(i32::checked_div),
            Self::Remainder => return arithmetic(i32::checked_rem),
            Self::Min => return arithmetic(|a, b| Some(a.min(b))),
            Self::Max => return arithmetic(|a, b| Some(a.max(b))),
        };
        Some(Value::Truth(truth))
    }
}

impl<N> Expression<N> {
    pub fn number(number: i32) -> Self {
        Self::Value(Value::Number(number))
    }

    pub fn binary(operator: Operator, left: Self, right: Self) -> Self {
        Self::Binary(operator, Box::new([left, right]))
    }

    /// The expression and all that are inside it.
    pub fn parts(&self) -> Vec<&Self> {
        let inner = match self {
            Self::Not(inner) => std::slice::from_ref(&**inner),
            Self::Binary(_, sides) => &sides[..],
            Self::Call(_, arguments) => arguments,
            _ => &[],
        };
        [self].into_iter().chain(inner.iter().flat_map(Self::parts)).collect()
    }

    pub fn names(&self) -> impl Iterator<Item = &N> {
        self.parts().into_iter().filter_map(|part| if let Self::Name(name) = part { Some(name) } else { None })
    }

    pub fn constants(&self) -> impl Iterator<Item = &Value> {
        self.parts().into_iter().filter_map(|part| if let Self::Value(value) = part { Some(value) } else { None })
    }

    /// The first thing in it that Shotlock cannot work out.
    pub fn lost(&self) -> Option<&str> {
        self.parts().into_iter().find_map(|part| if let Self::Lost(what) = part { Some(what.as_str()) } else { None })
    }

    pub fn evaluate(&self, value_of: &impl Fn(&N) -> Option<Value>) -> Option<Value> {
        match self {
            Self::Value(value) => Some(value.clone()),
            Self::Name(name) => value_of(name),
            Self::Not(inner) => Some(Value::Truth(!inner.evaluate(value_of)?.is_true())),
            Self::Binary(operator, sides) => {
                operator.apply(&sides[0].evaluate(value_of)?, &sides[1].evaluate(value_of)?)
            }
            Self::Call(..) | Self::Lost(_) => None,
        }
    }

    /// Its value, where it names no variable.
    pub fn constant(&self) -> Option<Value> {
        self.evaluate(&|_| None)
    }
}
