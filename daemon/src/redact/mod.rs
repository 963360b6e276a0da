//! `redact`.
