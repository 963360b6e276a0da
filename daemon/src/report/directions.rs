//! How a front end tells its agent to go on. Each has other tools, so a report takes these words from it.

/// In each text, `{id}` stands for the execution id and `{lines}` for the number of lines in the output.
pub struct Directions {
    /// How to wait for a command that still runs.
    pub to_wait: &'static str,
    /// How to answer a command that runs on a terminal.
    pub to_type: &'static str,
    /// How to read what the command's children print later.
    pub to_read_on: &'static str,
    /// The whole note on how to fetch omitted lines. Empty if the layout says that itself.
    pub omitted: &'static str,
    /// The whole note on how to fetch bytes that are not text.
    pub binary: &'static str,
    pub after_timeout: &'static str,
    /// What to do for a program that wanted a terminal or an answer, as the end of a sentence.
    pub to_answer: &'static str,
    pub about_sandbox: &'static str,
    /// Goes before a run's status, where that could be taken for the call's own.
    pub status_label: &'static str,
}
