//! What every stage of the tool uses, and no stage owns.

pub mod choice;
pub mod error;
pub mod files;
pub mod numeric;
pub mod progress;
pub mod setting;
pub mod text;

pub use error::Result;
pub(crate) use error::{error, require};
pub use setting::Setting;
pub use text::Text;
pub(crate) use text::text;
