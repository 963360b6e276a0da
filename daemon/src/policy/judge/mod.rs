//! The interpreter's core: its state, its limits, its control flow, and the checks at which the rules apply.

mod flow;
mod guards;
mod lists;

use crate::policy::values::{Folders, State, WrittenFile};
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
    pub written: Vec<WrittenFile>,
    /// Inside a function, trap or alias, which runs at some other time.
    pub deferred: bool,
    pub certainty: Certainty,
    depth: usize,
    steps: usize,
}

/// Judges a command, again and again until a pass learns nothing that it had relied on.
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
        judge.folders = Folders::at_start(policy.restricts_dirs(), context.pwd, (context.variable)("OLDPWD"));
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

    /// Counts work against [`MOST_STEPS`], so that no command can stall the daemon. Each call costs one step more.
    pub fn spend(&mut self, steps: usize) -> Verdict {
        self.steps += steps + 1;
        if self.steps > MOST_STEPS {
            Err(self.unreadable("it is too involved. Split it into several calls"))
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
        self.unreadable(&format!("it is nested more than {} deep. Split it into several calls", self.max_depth()))
    }

    /// Refuses text that could not be read, whichever rules are in force.
    pub fn unreadable(&self, why: &str) -> Refusal {
        let fallback = Rules::default();
        let rules = self.layer(Rules::has_lists).or_else(|| self.layer(Rules::reads_commands)).unwrap_or(&fallback);
        Refusal::new(strictest_rule(rules), rules, &self.part).advise(format!("It cannot be judged: {why}."))
    }

    /// Refuses what cannot be known beforehand, if lists or allowed folders are in force. Guards let it pass.
    pub fn unknowable(&self, why: &str, advice: &str) -> Verdict {
        let rules = self.layer(Rules::has_lists).or_else(|| self.layer(|rules| rules.allowed_dirs.is_some()));
        let rules = rules.filter(|_| self.certainty != Certainty::Possible);
        rules.map_or(Ok(()), |rules| Err(self.cannot_know(strictest_rule(rules), rules, why, advice)))
    }

    /// Refuses a value that may be run as code, if lists are in force.
    pub fn may_hide_code(&self, why: &str, advice: &str) -> Verdict {
        if self.policy.has_lists() { self.unknowable(why, advice) } else { Ok(()) }
    }

    pub fn cannot_know(&self, rule: &str, rules: &Rules, why: &str, advice: &str) -> Refusal {
        Refusal::new(rule, rules, &self.part).advise(format!("It cannot be judged beforehand, since {why}: {advice}."))
    }

    /// The first set of rules that is `wanted`.
    pub fn layer(&self, wanted: impl Fn(&Rules) -> bool) -> Option<&'a Rules> {
        self.policy.layers.iter().find(|rules| wanted(rules))
    }
}

fn strictest_rule(rules: &Rules) -> &'static str {
    match rules {
        Rules { allow: Some(_), .. } => "the allow list",
        _ if rules.has_lists() => "the deny list",
        Rules { allowed_dirs: Some(_), .. } => "the allowed folders",
        _ => "the blocked operators and arguments",
    }
}
