//! Abstract values: what can be known before a command runs. Nothing here knows of rules.

mod argument;
mod options;
mod places;
mod state;

pub use argument::{Argument, Gap, Shape, capped, concatenated, joined_arguments, widened, without_leading};
pub use options::{Options, option_values, options_and_operands, parse_options, skip_value, without_values};
pub use places::{Folders, Place, Places};
pub use state::{Fact, State, WrittenFile};
