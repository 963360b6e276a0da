//! What a keeper's threads tell its supervisor.

use super::protocol::Order;
use crate::sys::{TreeEvent, Writer};

pub(super) enum Message {
    Order(Order),
    /// A later daemon has connected, and events now go to it.
    Adopted(Writer),
    Tree(TreeEvent),
    /// The spool has grown.
    Wrote,
    StreamEnded,
}
