//! Stage 5: drafts to the curves of one material, once manifests and settings have had their say.

pub mod conditions;
pub mod evidence;
pub mod geometry;
pub mod groups;
pub mod interpretation;
pub mod key;
pub mod legs;
pub mod listing;
pub mod materials;
pub mod overrides;
pub mod sources;
pub mod survey;
