//! Programs that find or set up a command, and then run it.

use crate::policy::values::spellings::without_version;
use crate::policy::values::{Argument, joined_arguments, option_values, parse_options};
use crate::policy::{Grammar, Judge, Refusal, Verdict};

/// Programs that take a command somewhere after these words. Their options are too many to know, so each word that
/// may start the command meets the deny rules. To an allow list they are interpreters.
const LAUNCHERS: &str = "npx,bunx,uvx,npm exec,npm x,pnpm exec,pnpm dlx,yarn exec,uv run,poetry run,pipenv run,pdm run,\
    pipx run,conda run,micromamba run,bundle exec,rustup run,direnv exec,mise exec,valgrind,perf stat,perf record,numactl,\
    systemd-run,systemd-cat,xvfb-run,dbus-run-session,ssh-agent,firejail,proxychains,torsocks,rlwrap,ccache,sccache,xcrun,arch,\
    choom,runcon,logsave,start-stop-daemon,ld.so";

/// Their options that are known to take no value.
const SWITCHES: &[(&str, &str)] = &[("npx", "-y --yes --no --no-install -q --quiet")];

/// Their options whose value is shell text.
const SHELL_OPTIONS: &[(&str, &str)] = &[("npx", "-c --call"), ("npm", "-c --call"), ("mise", "-c --command")];

const PYTHON_OPTIONS: &str = "b B d E i I O P q R s S u v x W= X= c= m=";
const MOST_PYTHON_OPTIONS: usize = 32;

impl Judge<'_> {
    pub fn launcher(&mut self, name: &str, arguments: &[Argument]) -> Verdict {
        if matches!(without_version(name), "python" | "pypy" | "py") {
            return python_module(arguments).map_or(Ok(()), |(module, rest)| self.check_deny(&module, rest));
        }
        let entries = LAUNCHERS.split(',').map(|entry| entry.split_once(' ').unwrap_or((entry, "")));
        let start = entries.filter(|(program, _)| *program == name).find_map(|(_, word)| match word {
            "" => Some(0),
            _ => arguments.iter().position(|argument| argument.is(word)).map(|at| at + 1),
        });
        let Some(start) = start else { return Ok(()) };
        let outer = std::mem::replace(&mut self.guessing, true);
        let (own, command) = arguments.split_at(self.guess_commands(name, arguments, start)?);
        // npm reads its own options after the command's name too.
        let own = if name == "npm" { arguments } else { own };
        let own = own.split(|argument| argument.is("--")).next().unwrap_or_default();
        for (_, spellings) in SHELL_OPTIONS.iter().filter(|(program, _)| *program == name) {
            option_values(spellings, own).iter().try_for_each(|line| self.code_in_new_shell(Grammar::Sh, line, &[]))?;
        }
        if name == "pnpm" && own.iter().any(|option| option.is("-c") || option.is("--shell-mode")) {
            let first = arguments[start..].iter().take_while(|word| word.start().starts_with('-')).count();
            for words in [&arguments[start + first..], command] {
                self.code_in_new_shell(Grammar::Sh, &joined_arguments(words), &[])?;
            }
        }
        self.guessing = outer;
        Ok(())
    }

    /// Judges each word from `start` on that may begin the command, and returns where the launcher's own must end.
    fn guess_commands(&mut self, name: &str, arguments: &[Argument], start: usize) -> Result<usize, Refusal> {
        let switches = || SWITCHES.iter().filter(|(program, _)| *program == name).flat_map(|(_, all)| all.split(' '));
        // These take one operand before the command.
        let mut may_be_value = matches!(name, "rustup" | "direnv" | "runcon" | "logsave");
        for (index, argument) in arguments.iter().enumerate().skip(start) {
            let is_option = argument.start().starts_with('-');
            if !is_option && (argument.known().is_some() || !may_be_value) {
                self.run_inner(&arguments[index..])?;
            }
            if !is_option && !may_be_value {
                // mise takes its options after the tools' names.
                return Ok(if name == "mise" { arguments.len() } else { index });
            }
            may_be_value = is_option
                && !argument.is("--")
                && !argument.start().contains('=')
                && !switches().any(|switch| argument.is(switch));
        }
        Ok(arguments.len())
    }
}

/// The module that `python -m` runs, which is usually also a program's name, and its arguments.
fn python_module(arguments: &[Argument]) -> Option<(String, &[Argument])> {
    // Python's own options end with the module's name, so those after it must not be read.
    (1..=arguments.len().min(MOST_PYTHON_OPTIONS)).find_map(|end| {
        let options = parse_options(PYTHON_OPTIONS, &arguments[..end]).ok().filter(|options| !options.has(&["c"]))?;
        let module = options.values(&["m"]).next()?.known()?.to_lowercase();
        Some((module, &arguments[end..]))
    })
}
