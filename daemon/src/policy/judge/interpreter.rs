//! One judgement in progress: what it knows so far, and the ways in which it can refuse.

use crate::policy::values::{Folders, State, Written};
use crate::policy::{Context, Grammar, Policy, Refusal, Rules, Verdict};
use crate::syntax::NESTING_CEILING;

/// Steps (a word, or a few bytes parsed) that one judgement may take. The longest command needs a fraction of them.
const MOST_STEPS: usize = 1_000_000;

/// How sure it is that the words being judged are a command. Where it is not, only deny rules apply.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    Sure,
    /// They follow a launcher, and may be an option's value.
    Likely,
    /// They may well name a task or a file, as in `yarn watch`. So what cannot be known of them passes.
    Possible,
}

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
    pub certainty: Certainty,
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
        certainty: Certainty::Sure,
        depth: 0,
        steps: 0,
    };
    loop {
        judge.folders = Folders::at_start(policy.restricts_dirs(), (context.variable)("OLDPWD"));
        judge.written.clear();
        judge.text(command)?;
        if !judge.state.needs_another_pass() {
            return Ok(());
        }
        judge.spend(command.len())?;
    }
}

impl<'a> Judge<'a> {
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

    /// How many more levels may nest inside the current one.
    pub fn depth_left(&self) -> usize {
        self.max_depth().saturating_sub(self.depth)
    }

    fn max_depth(&self) -> usize {
        self.context.max_nesting.min(NESTING_CEILING)
    }

    pub fn too_deep(&self) -> Refusal {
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
        let rules = rules.filter(|_| self.certainty != Certainty::Possible);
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

fn kind_of(rules: &Rules) -> &'static str {
    match rules {
        Rules { allow: Some(_), .. } => "the allow list",
        _ if rules.has_lists() => "the deny list",
        Rules { allowed_dirs: Some(_), .. } => "the allowed folders",
        _ => "the blocked operators and arguments",
    }
}
