//! Decides how much of each record a reply shows, and writes that.
//!
//! `extent` orders the forms that a record can take, and says which rows each adds. `block` writes a record in one
//! form, `brief` in one line, and `list` names the records that repeat it. `share` divides the room among them all,
//! starting with their `naming`, and the `ledger` keeps account.

mod block;
mod brief;
mod extent;
mod ledger;
mod list;
mod naming;
mod share;

pub use block::Sheet;
pub use extent::Extent;
pub use ledger::{Room, Shares};
pub use share::share;
