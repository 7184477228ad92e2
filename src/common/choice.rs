//! Settings that take one of a few names.

/// One of a few named alternatives, which a front end lists and parses.
pub trait Choice: Copy + 'static {
    /// Every alternative, in the order to list them.
    const ALL: &'static [Self];

    /// In lower case, with hyphens.
    fn name(self) -> &'static str;

    /// One line for a list of the alternatives.
    fn description(self) -> &'static str;

    /// Other names that are accepted.
    fn aliases(self) -> &'static [&'static str] {
        &[]
    }

    /// The alternative of this name, in any letter case.
    fn named(name: &str) -> Option<Self> {
        let is_named = |choice: &Self| {
            choice
                .aliases()
                .iter()
                .chain([&choice.name()])
                .any(|own| own.eq_ignore_ascii_case(name))
        };
        Self::ALL.iter().copied().find(is_named)
    }
}

/// Declares an enum as a [`Choice`]. Each variant's comment is its description.
macro_rules! choices {
    ($(#[$meta:meta])* $vis:vis enum $type:ident {
        $(#[doc = $description:literal] $(#[$own:ident])? $variant:ident = $name:literal,)+
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
        $vis enum $type {
            $(#[doc = $description] #[serde(rename = $name)] $(#[$own])? $variant,)+
        }

        impl $crate::common::choice::Choice for $type {
            const ALL: &'static [Self] = &[$(Self::$variant),+];

            fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),+ }
            }

            fn description(self) -> &'static str {
                match self { $(Self::$variant => $description.trim_ascii()),+ }
            }
        }
    };
}
pub(crate) use choices;
