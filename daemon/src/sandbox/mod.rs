//! The plan of what a sandboxed run may touch. The back ends that enforce it are in `sys`.

mod plan;
mod repository;

pub use plan::Plan;
