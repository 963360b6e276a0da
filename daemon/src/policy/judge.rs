//! One judgement in progress: what it knows so far, and the ways in which it can refuse.

use super::argument::{Argument, Gap, Shape};
use super::places::Folders;
use super::refusal::brief;
use super::scripts::Written;
use super::state::State;
use super::{Context, Grammar, Policy, Refusal, Rules};
use crate::syntax::{self, NESTING_CEILING, Shells, SyntaxError};

/// Steps (a word, or a few bytes parsed) that one judgement may take. The longest command needs a fraction of them.
const MOST_STEPS: usize = 1_000_000;
const BYTES_PER_STEP: usize = 8;

pub type Verdict = Result<(), Refusal>;

pub struct Judge<'a> {
    pub policy: &'a Policy,
    pub context: &'a Context<'a>,
    /// The grammar of the text being judged, which changes inside `sh -c`.
    pub grammar: Grammar,
    /// The command being judged, for refusals.
    pub part: String,
    pub state: State,
    pub folders: Folders,
    pub written: Vec<Written>,
    /// Inside a function, trap or alias, which runs at some other time.
    pub deferred: bool,
    /// Judging what may or may not be a command, to which only deny rules apply.
    pub guessing: bool,
    depth: usize,
    steps: usize,
}

pub fn judge(policy: &Policy, command: &str, context: &Context) -> Verdict {
    let mut judge = Judge {
        policy,
        context,
        grammar: context.grammar,
        part: String::new(),
        state: State::default(),
        folders: Folders::default(),
        written: Vec::new(),
        deferred: false,
        guessing: false,
        depth: 0,
        steps: 0,
    };
    loop {
        judge.folders = Folders::at_start(policy, context);
        judge.written.clear();
        judge.text(command)?;
        if !judge.state.needs_another_pass() {
            return Ok(());
        }
        judge.spend(command.len())?;
    }
}

impl<'a> Judge<'a> {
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
        let script = syntax::parse(text, self.max_depth().saturating_sub(self.depth)).map_err(|error| match error {
            SyntaxError::TooDeep { .. } => self.too_deep(),
            SyntaxError::Expected { offset, .. } => {
                let line = text[..offset].trim_end().rfind('\n').map_or(0, |at| at + 1);
                self.unjudged(&format!("{error}. Correct the syntax")).about(&text[line..])
            }
        })?;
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
        self.script(&script)
    }

    /// Judges an argument that a shell will run as commands.
    pub fn code(&mut self, code: &Argument) -> Verdict {
        let texts = code.shapes.iter().map(as_code).collect::<Option<Vec<_>>>().filter(|_| !code.several);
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
        arguments.iter().for_each(|argument| self.state.assign("@", &argument.shapes));
        let outer = (std::mem::replace(&mut self.grammar, grammar), std::mem::take(&mut self.state.settled));
        self.in_subshell(|judge| judge.code(code))?;
        (self.grammar, self.state.settled) = outer;
        Ok(())
    }

    /// Judges a command line that gets unknown arguments each time something runs it, as an alias does.
    pub fn command_prefix(&mut self, prefix: &Argument) -> Verdict {
        let part = self.part.clone();
        if prefix
            .shapes
            .iter()
            .any(|shape| shape.start.contains("<<") || shape.start.contains(" #") || shape.start.starts_with('#'))
        {
            self.unknowable("it changes how the text after it is read", "run the command itself")?;
        }
        let mut line = prefix.clone();
        line.shapes.iter_mut().for_each(|shape| shape.append(&Shape::exactly(" $_")));
        self.later(|judge| judge.code(&line)).map_err(|refusal| refusal.about(&part))
    }

    pub fn nested(&mut self, step: impl FnOnce(&mut Self) -> Verdict) -> Verdict {
        if self.depth >= self.max_depth() {
            return Err(self.too_deep());
        }
        self.depth += 1;
        let verdict = step(self);
        self.depth -= 1;
        verdict
    }

    pub fn spend(&mut self, steps: usize) -> Verdict {
        self.steps += steps + 1;
        if self.steps > MOST_STEPS {
            Err(self.unjudged("it is too involved. Split it into several calls"))
        } else {
            Ok(())
        }
    }

    fn max_depth(&self) -> usize {
        self.context.max_nesting.min(NESTING_CEILING)
    }

    fn too_deep(&self) -> Refusal {
        self.unjudged(&format!("it is nested more than {} deep. Split it into several calls", self.max_depth()))
    }

    /// Refuses text that could not be read, whichever rules are in force.
    pub fn unjudged(&self, why: &str) -> Refusal {
        let fallback = Rules::default();
        let rules = self.layer(Rules::has_lists).or_else(|| self.layer(Rules::reads_commands)).unwrap_or(&fallback);
        Refusal::new(kind_of(rules), rules, &self.part).advise(format!("It cannot be judged: {why}."))
    }

    /// Refuses what may hide a command, if lists or allowed folders are in force. Guards judge only what they can see.
    pub fn unknowable(&self, why: &str, advice: &str) -> Verdict {
        let rules = self.layer(Rules::has_lists).or_else(|| self.layer(|rules| rules.allowed_dirs.is_some()));
        rules.map_or(Ok(()), |rules| Err(self.cannot_know(kind_of(rules), rules, why, advice)))
    }

    /// Refuses a value that the shell would evaluate as code, if lists are in force.
    pub fn evaluated_again(&self, why: &str, advice: &str) -> Verdict {
        if self.policy.has_lists() { self.unknowable(why, advice) } else { Ok(()) }
    }

    pub fn cannot_know(&self, rule: &str, rules: &Rules, why: &str, advice: &str) -> Refusal {
        Refusal::new(rule, rules, &self.part).advise(format!("It cannot be judged beforehand, since {why}: {advice}."))
    }

    pub fn layer(&self, wanted: impl Fn(&Rules) -> bool) -> Option<&'a Rules> {
        self.policy.layers.iter().find(|rules| wanted(rules))
    }
}

/// Text that the shell reads as it would read `shape`. A number, as in `trap "kill $pid"`, becomes an expansion.
fn as_code(shape: &Shape) -> Option<String> {
    let word_so_far = shape.start.rsplit(' ').next().unwrap_or_default();
    match shape.gap {
        Gap::None => Some(shape.start.clone()),
        Gap::Number if !word_so_far.contains(['$', '\\']) && !shape.start.contains("<<") => {
            Some(format!("{}${{?}}{}", shape.start, shape.end))
        }
        _ => None,
    }
}

fn kind_of(rules: &Rules) -> &'static str {
    match rules {
        Rules { allow: Some(_), .. } => "the allow list",
        _ if rules.has_lists() => "the deny list",
        Rules { allowed_dirs: Some(_), .. } => "the allowed folders",
        _ => "the blocked operators and arguments",
    }
}
