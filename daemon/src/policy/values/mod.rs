//! Abstract values: what can be known before a command runs. Nothing here knows of rules.

mod argument;
mod option_values;
mod options;
mod places;
pub mod spellings;
mod state;

pub use argument::{Argument, Gap, Shape, capped, joined, joined_arguments, merged};
pub use option_values::{option_values, read_by, without_values};
pub use options::{Options, parse_options};
pub use places::{Folders, Place, Places};
pub use state::{Fact, State, Written};
