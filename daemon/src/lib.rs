//! The shellkeep daemon. Modules import only from groups above their own.

pub mod model;
pub mod redact;
pub mod syntax;
pub mod sys;
pub mod text;

pub mod compress;
pub mod policy;
pub mod spool;

pub mod install;
