//! Text for users, in which settings stay data until it is shown.

use std::fmt::{self, Display, Formatter};

use serde::{Serialize, Serializer};

use super::setting::{Mention, Setting};

/// Words, and the settings that they refer to. It displays and serialises as a string, with the
/// settings worded as [`word_settings_with`](crate::word_settings_with) chose.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Text(Vec<Part>);

/// A piece of a [`Text`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Part {
    /// Shown as they are.
    Words(String),
    /// Shown in the front end's name for it.
    Setting(Mention),
}

impl Text {
    /// Its pieces in their order.
    pub fn parts(&self) -> &[Part] {
        &self.0
    }

    /// The settings that it refers to.
    pub fn mentions(&self) -> impl Iterator<Item = &Mention> {
        self.0.iter().filter_map(|part| match part {
            Part::Setting(mention) => Some(mention),
            Part::Words(_) => None,
        })
    }

    /// Whether it says nothing.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// This text followed by `more`.
    pub fn and(mut self, more: impl Into<Self>) -> Self {
        for part in more.into().0 {
            match (self.0.last_mut(), part) {
                (Some(Part::Words(words)), Part::Words(next)) => *words += &next,
                (_, part) => self.0.push(part),
            }
        }
        self
    }

    pub(crate) fn join(texts: impl IntoIterator<Item = impl Into<Self>>, separator: &str) -> Self {
        let joined =
            texts.into_iter().map(Into::into).reduce(|all, next| all.and(separator).and(next));
        joined.unwrap_or_default()
    }
}

impl From<String> for Text {
    fn from(words: String) -> Self {
        Self(Vec::from_iter((!words.is_empty()).then_some(Part::Words(words))))
    }
}

impl From<Mention> for Text {
    fn from(mention: Mention) -> Self {
        Self(vec![Part::Setting(mention)])
    }
}

impl From<Setting> for Text {
    fn from(setting: Setting) -> Self {
        Mention { setting, value: None }.into()
    }
}

impl From<&Self> for Text {
    fn from(text: &Self) -> Self {
        text.clone()
    }
}

macro_rules! from_displayed {
    ($($type:ty),+) => {$(
        impl From<$type> for Text {
            fn from(value: $type) -> Self {
                value.to_string().into()
            }
        }
    )+};
}
from_displayed!(&str, &String, f64, usize);

impl Display for Text {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|part| match part {
            Part::Words(words) => out.write_str(words),
            Part::Setting(mention) => mention.fmt(out),
        })
    }
}

impl Serialize for Text {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// A [`Text`] of its parts in turn. A literal is a format string: `text!["{label}: give ", Setting::Id]`.
macro_rules! text {
    ([$($part:expr),* $(,)?]) => {
        $crate::common::text::Text::default()$(.and($crate::common::text::text!($part)))*
    };
    ($words:literal) => { $crate::common::text::Text::from(format!($words)) };
    ($part:expr) => { $crate::common::text::Text::from($part) };
    ($($part:expr),+ $(,)?) => { $crate::common::text::text!([$($part),+]) };
}
pub(crate) use text;

/// A label, and the text beside it. An empty label continues the row above.
pub type Row = (&'static str, String);

/// Such as "1 test" or "3 tests".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
