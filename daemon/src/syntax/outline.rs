//! A flat view of a command line, for callers that only ask which programs it runs.

use super::{Command, CommandKind, DEFAULT_MAX_NESTING, List, Redirect, SyntaxError, Word, parse};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outline {
    /// Each pipeline, in source order. Those inside a compound command follow the pipeline that holds it; those inside
    /// substitutions and function bodies are left out.
    pub pipelines: Vec<Vec<Stage>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Stage {
    /// Quotes removed, expansions as written, assignments left out. Empty for a compound command.
    pub words: Vec<String>,
    /// Whether its stdout is redirected, by itself or by a compound command around it.
    pub stdout_redirected: bool,
}

pub fn outline(text: &str) -> Result<Outline, SyntaxError> {
    let mut outline = Outline::default();
    outline.add(&parse(text, DEFAULT_MAX_NESTING)?.list, false);
    Ok(outline)
}

impl Outline {
    fn add(&mut self, list: &List, inside_redirected: bool) {
        let redirected =
            |command: &Command| inside_redirected || command.redirects.iter().any(Redirect::replaces_stdout);
        for pipeline in list.iter().filter(|pipeline| !pipeline.commands.is_empty()) {
            let stages = pipeline.commands.iter().map(|command| Stage {
                words: match &command.kind {
                    CommandKind::Simple { words, .. } => words.iter().map(Word::text).collect(),
                    _ => Vec::new(),
                },
                stdout_redirected: redirected(command),
            });
            self.pipelines.push(stages.collect());
            for command in &pipeline.commands {
                for inner in command.kind.lists() {
                    self.add(inner, redirected(command));
                }
            }
        }
    }
}
