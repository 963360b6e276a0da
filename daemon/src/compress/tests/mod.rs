//! Tests of the compressor through its public interface.

mod answers;
mod cases;
mod fixtures;
mod floods;
mod logs;
mod properties;
mod support;
mod user_filters;
