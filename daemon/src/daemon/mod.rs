//! What the whole daemon shares among its sessions: its parts, its health and the page's tickets.

mod health;
mod state;
mod tickets;

pub use health::Health;
pub use state::Daemon;
pub use tickets::random_secret;
