//! Applies the allow and deny lists to one command, or to writing a file.

use super::Certainty;
use crate::policy::rules::{Matcher, brief, listed, references};
use crate::policy::values::Argument;
use crate::policy::{Grammar, Judge, Refusal, Rule, Verdict};
use crate::programs::{canonical_name, program_name, without_extension, without_version};

const NEED_NO_ENTRY: &[&str] = &["true", "false", ":", "test", "["];
const SYSTEM_FOLDERS: &[&str] = &["/bin", "/usr/bin", "/sbin", "/usr/sbin", "/usr/local/bin"];

impl Judge<'_> {
    /// Applies the lists to one command. `path` is its first word, or `None` if only the `name` at its end is known.
    pub fn check_lists(&self, name: &str, path: Option<&str>, arguments: &[Argument], is_function: bool) -> Verdict {
        self.check_deny(name, arguments)?;
        if is_function || self.certainty != Certainty::Sure || path.is_some_and(|path| NEED_NO_ENTRY.contains(&path)) {
            return Ok(());
        }
        let matcher = Matcher { program: name, context: self.context, counts_unknown: false, any_case: false };
        for rules in &self.policy.layers {
            let Some(allow) = &rules.allow else { continue };
            let named: Vec<_> = allow.iter().filter(|rule| path.is_some_and(|path| self.names(rule, path))).collect();
            if !named.iter().any(|rule| matcher.allows(rule, arguments)) {
                let refusal = Refusal::new("the allow list", rules, &self.part);
                return Err(refusal.advise(match named.is_empty() {
                    true => format!("`{}` is not in it. It allows: {}.", brief(path.unwrap_or(name)), listed(allow)),
                    false => format!("It allows only: {}. Write those words out, before other options.", listed(named)),
                }));
            }
        }
        Ok(())
    }

    pub fn check_deny(&self, name: &str, arguments: &[Argument]) -> Verdict {
        let name = usual_program(name);
        let canonical = canonical_name(self.grammar, name);
        let any_case = self.ignores_case();
        let exact = Matcher { program: name, context: self.context, counts_unknown: false, any_case };
        for rules in &self.policy.layers {
            for rule in &rules.deny {
                let denied = program_name(&rule.program);
                let denied = canonical_name(self.grammar, usual_program(&denied));
                // PowerShell tries `Get-name` for a name that it cannot find.
                let implied = self.grammar == Grammar::PowerShell && denied.strip_prefix("get-") == Some(name);
                if denied != canonical && !implied {
                    continue;
                }
                let title = || format!("the deny rule `{rule}`");
                if exact.denies(rule, arguments) {
                    return Err(Refusal::new(&title(), rules, &self.part));
                } else if (Matcher { counts_unknown: true, ..exact }).denies(rule, arguments) {
                    let advice = match exact.is_helped_by_end_of_options(rule, arguments) {
                        true => "write them out, or put -- after the options and before them",
                        false => "find their values first, and write them out",
                    };
                    return Err(self.cannot_know(&title(), rules, "its arguments are computed", advice));
                }
            }
        }
        Ok(())
    }

    pub fn check_may_write(&self, appends: bool) -> Verdict {
        let covers =
            |rule: &&Rule| rule.arguments.is_empty() && (rule.program == ">" || (appends && rule.program == ">>"));
        for rules in &self.policy.layers {
            if let Some(rule) = rules.deny.iter().find(covers) {
                return Err(
                    Refusal::new(&format!("the deny rule `{rule}`"), rules, &self.part).advise("It writes a file.")
                );
            }
            if rules.allow.as_ref().is_some_and(|allow| !allow.iter().any(|rule| covers(&rule))) {
                return Err(Refusal::new("the allow list", rules, &self.part)
                    .advise("It writes a file, which needs `>` in the list."));
            }
        }
        Ok(())
    }

    fn ignores_case(&self) -> bool {
        self.context.windows || matches!(self.grammar, Grammar::PowerShell | Grammar::Cmd)
    }

    /// Whether an allow rule's program is the one at `path`: `/bin/ls` is `ls`, but `./ls` is not.
    fn names(&self, rule: &Rule, path: &str) -> bool {
        let canonical = |name: &str| canonical_name(self.grammar, &without_extension(name)).to_owned();
        let plain = path.rsplit_once('/').filter(|(folder, _)| SYSTEM_FOLDERS.contains(folder)).map_or(path, |it| it.1);
        references::expansions(&rule.program, self.context).any(|program| {
            program == path || program == plain || (self.ignores_case() && canonical(&program) == canonical(plain))
        })
    }
}

/// The name that deny rules compare: `pip` for `pip3`. Other versions stay apart: denying `python2` leaves `python3`.
fn usual_program(name: &str) -> &str {
    if without_version(name) == "pip" { "pip" } else { name }
}
