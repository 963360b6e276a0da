//! How the native tools tell an agent to go on.

use crate::report::Directions;

pub const DIRECTIONS: Directions = Directions {
    to_wait: "get_command_output with wait gives the rest",
    to_type: "answer with send_input",
    to_read_on: "get_command_output reads on, stop_command ends it",
    omitted: "all {lines} lines: get_command_output, executionId {id}",
    binary: "some bytes are not text: get_command_output with raw, executionId {id}",
    after_timeout: "Give a longer timeout, or use background.",
    about_sandbox: "The sandbox may be the cause: get_config shows what it allows.",
    status_label: "",
};
