//! Tests of the compressor through its public interface.

mod answers;
mod captures;
mod diagnostics;
mod fixtures;
mod floods;
mod logs;
mod properties;
mod records;
mod redraws;
mod reruns;
mod support;
mod user_filters;
