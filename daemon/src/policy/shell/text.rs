//! Shell text: the command itself, and arguments that a shell runs as commands. Each is parsed and then walked.

use crate::policy::judge::Certainty;
use crate::policy::rules::brief;
use crate::policy::values::{Argument, Gap, Shape};
use crate::policy::{Grammar, Judge, Verdict};
use crate::syntax::{self, Shells, SyntaxError};

/// Parsing this many bytes, about a word, counts as one step.
const BYTES_PER_STEP: usize = 8;

impl Judge<'_> {
    /// Judges shell text in the current grammar.
    pub fn text(&mut self, text: &str) -> Verdict {
        let outer = std::mem::replace(&mut self.part, brief(text));
        self.spend(text.len() / BYTES_PER_STEP)?;
        match self.grammar {
            Grammar::PowerShell | Grammar::Cmd => self.windows_text(text)?,
            _ => self.posix_text(text)?,
        }
        self.part = outer;
        Ok(())
    }

    fn posix_text(&mut self, text: &str) -> Verdict {
        let script = match syntax::parse(text, self.depth_left()) {
            Ok(script) => script,
            Err(SyntaxError::TooDeep { .. }) => return Err(self.too_deep()),
            Err(_) if self.certainty == Certainty::Possible => return Ok(()),
            Err(error @ SyntaxError::Expected { offset, .. }) => {
                let line = text[..offset].trim_end().rfind('\n').map_or(0, |at| at + 1);
                return Err(self.unreadable(&format!("{error}. Correct the syntax")).about(&text[line..]));
            }
        };
        for doubt in &script.doubts {
            let applies = match doubt.shells {
                Shells::All => true,
                Shells::AllButBash => self.grammar != Grammar::Bash,
                Shells::Sh => self.grammar == Grammar::Sh,
            };
            if applies {
                self.unknowable("shells differ on how to read this", doubt.advice)
                    .map_err(|refusal| refusal.about(doubt.source))?;
            }
        }
        self.check_operators(&script.operators, text)?;
        self.list(&script.list)
    }

    /// Judges an argument that a shell will run as commands.
    pub fn code(&mut self, code: &Argument) -> Verdict {
        let texts = code.shapes.iter().map(as_shell_text).collect::<Option<Vec<_>>>().filter(|_| !code.several);
        let Some(texts) = texts else {
            return self.unknowable(
                "the commands are put together when it runs",
                "write them out, and pass values as arguments: sh -c 'ls \"$1\"' sh \"$x\"",
            );
        };
        self.either(texts, |judge, text| judge.nested(|judge| judge.text(&text)))
    }

    /// Judges commands that a new shell will run, with `arguments` as its `$1` and on.
    pub fn code_in_new_shell(&mut self, grammar: Grammar, code: &Argument, arguments: &[Argument]) -> Verdict {
        self.state.assign_positional(arguments);
        self.in_new_shell(grammar, |judge| judge.code(code))
    }

    pub fn code_in_sh(&mut self, code: &Argument) -> Verdict {
        self.code_in_new_shell(Grammar::Sh, code, &[])
    }

    /// Judges commands that a program runs again and again, in folders of its choice, as `git rebase -x` does.
    pub fn repeated_code(&mut self, code: &Argument) -> Verdict {
        self.later(|judge| judge.code_in_sh(code))
    }

    /// Judges a command line that a program is told to use as its pager, editor or the like.
    pub fn helper_command(&mut self, line: &Argument) -> Verdict {
        let turns_it_off = |shape: &Shape| matches!(shape.exact(), Some("" | "cat" | "true" | "false" | ":"));
        if line.shapes.iter().all(turns_it_off) || !self.policy.has_lists() {
            return Ok(());
        }
        self.in_new_shell(Grammar::Sh, |judge| judge.command_prefix(line))
    }

    fn in_new_shell(&mut self, grammar: Grammar, step: impl FnOnce(&mut Self) -> Verdict) -> Verdict {
        let outer = (std::mem::replace(&mut self.grammar, grammar), std::mem::take(&mut self.state.settled));
        self.in_subshell(step)?;
        (self.grammar, self.state.settled) = outer;
        Ok(())
    }

    /// Judges a command line that gets unknown arguments each time something runs it, as an alias does.
    pub fn command_prefix(&mut self, prefix: &Argument) -> Verdict {
        let part = self.part.clone();
        let hides_rest = |start: &str| start.contains("<<") || start.contains(" #") || start.starts_with('#');
        if prefix.shapes.iter().any(|shape| hides_rest(&shape.start)) {
            self.unknowable("it changes how the text after it is read", "run the command itself")?;
        }
        let mut line = prefix.clone();
        line.shapes.iter_mut().for_each(|shape| shape.append(&Shape::exactly(" $_")));
        self.later(|judge| judge.code(&line)).map_err(|refusal| refusal.about(&part))
    }
}

/// Text that the shell reads as it would read `shape`. A number, as in `trap "kill $pid"`, becomes an expansion.
fn as_shell_text(shape: &Shape) -> Option<String> {
    let word_so_far = shape.start.rsplit(' ').next().unwrap_or_default();
    match shape.gap {
        Gap::None => Some(shape.start.clone()),
        Gap::Number if !word_so_far.contains(['$', '\\']) && !shape.start.contains("<<") => {
            Some(format!("{}${{?}}{}", shape.start, shape.end))
        }
        _ => None,
    }
}
