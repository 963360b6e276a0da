//! git, whose settings, aliases and a few subcommands run other commands.

use crate::policy::values::{Argument, Shape, joined_arguments, option_values};
use crate::policy::{Judge, Verdict};
use crate::programs::{is_listed, takes_value};

/// Settings whose value is a command line, by the last part of their name.
const COMMAND_SETTINGS: &str = "pager editor sshcommand fsmonitor askpass gitproxy alternaterefscommand external command textconv \
    cmd driver clean smudge process helper program defaultkeycommand difffilter uploadpack receivepack packobjectshook browser \
    tocmd cccmd sendmailcmd tunnel";

/// Settings that bring in code or other settings, or make git run a command other than the one given.
const OPAQUE_SETTINGS: &str = "path hookspath templatedir autocorrect allow";

impl Judge<'_> {
    pub fn git(&mut self, mut arguments: &[Argument]) -> Verdict {
        if !self.policy.has_lists() {
            return Ok(());
        }
        while let Some(argument) = arguments.split_off_first() {
            match argument.as_option().filter(|_| !argument.several) {
                None if argument.may_start_with("-") && (argument.several || !arguments.is_empty()) => {
                    return self.computed_git_options();
                }
                Some(option) if option.starts_with("--exec-path=") || option.starts_with("--config-env") => {
                    return self.unknowable("this option changes what git runs", "leave it out, or use -c name=value");
                }
                Some(option) if option.starts_with('-') => {
                    let value =
                        if takes_value("git", "", option) == Some(true) { arguments.split_off_first() } else { None };
                    match value {
                        Some(value) if value.several && value.may_start_with("-") => {
                            return self.computed_git_options();
                        }
                        Some(setting) if option == "-c" => self.git_assignment(setting)?,
                        _ => {}
                    }
                }
                _ => {
                    let mut names = argument.shapes.iter().filter_map(Shape::exact);
                    return names.try_for_each(|name| self.git_subcommand(name, arguments));
                }
            }
        }
        Ok(())
    }

    fn computed_git_options(&self) -> Verdict {
        self.unknowable(
            "git's options are computed, and can run other commands",
            "write them out, or put the value in double quotes",
        )
    }

    fn git_subcommand(&mut self, name: &str, arguments: &[Argument]) -> Verdict {
        self.follow_properties("git", Some(name), arguments)?;
        let after = |word: &str| arguments.iter().position(|argument| argument.is(word)).map(|at| &arguments[at + 1..]);
        match name {
            "config" => arguments.windows(2).try_for_each(|pair| match pair[0].known() {
                Some(key) => self.git_setting(key, &pair[1]),
                None => self.unknowable("the setting's name is computed", "write it out"),
            }),
            "clone" => {
                option_values("-c --config", arguments).iter().try_for_each(|setting| self.git_assignment(setting))
            }
            "grep" => {
                let has_value = |it: &&Argument| it.start().len() > "-O".len() && !it.is("--open-files-in-pager");
                let pagers = |it| option_values("-O --open-files-in-pager", std::slice::from_ref(it));
                arguments.iter().filter(has_value).flat_map(pagers).try_for_each(|pager| self.helper_command(&pager))
            }
            "bisect" => after("run").map_or(Ok(()), |words| self.run_inner(words)),
            "submodule" => after("foreach").map_or(Ok(()), |it| self.repeated_code(&joined_arguments(operands(it)))),
            "for-each-repo" => self.run_inner(&[&[Argument::literal("git")], operands(arguments)].concat()),
            _ => Ok(()),
        }
    }

    /// Judges `name=value`.
    fn git_assignment(&mut self, setting: &Argument) -> Verdict {
        setting.shapes.iter().try_for_each(|shape| match shape.split_assignment() {
            Some((key, value)) => self.git_setting(key, &Argument::computed(&setting.text, vec![value])),
            None if shape.exact().is_some() => Ok(()),
            None => self.unknowable("the setting's name is computed", "write it out"),
        })
    }

    fn git_setting(&mut self, key: &str, value: &Argument) -> Verdict {
        let key = key.to_lowercase();
        let (Some((section, _)), Some((_, last))) = (key.split_once('.'), key.rsplit_once('.')) else { return Ok(()) };
        let is_any = |list| value.known().is_some_and(|text| is_listed(list, text));
        let is_switch = is_any("true false yes no on off 0 1 never auto always /dev/null");
        let runs = is_listed(COMMAND_SETTINGS, last) || section == "pager";
        if value.start().starts_with('!') && (runs || section == "alias" || last == "update") {
            self.state.assign("@", &[Shape::ANYTHING]);
            self.helper_command(&value.after(1))
        } else if section == "alias" {
            let Some(words) = value.known().and_then(shlex::split) else {
                return self.unknowable("the alias is computed", "write it out");
            };
            let words =
                ["git".into()].into_iter().chain(words).map(Argument::literal).chain([Argument::unknown_words()]);
            self.run_inner(&words.collect::<Vec<_>>())
        } else if is_listed(OPAQUE_SETTINGS, last)
            && !matches!(section, "submodule" | "http")
            && key != "protocol.file.allow"
            && !is_any("never 0 false /dev/null")
        {
            self.unknowable(&format!("{key} makes git run other code"), "leave it out")
        } else if runs && !is_switch && section != "color" && !(last == "helper" && is_any("store cache")) {
            self.helper_command(value)
        } else {
            Ok(())
        }
    }
}

/// The words after the leading options, none of which takes the next word as its value.
fn operands(words: &[Argument]) -> &[Argument] {
    &words[words.iter().take_while(|word| word.start().starts_with('-')).count()..]
}
