//! Shell builtins that run text, set variables or change what a name means.

use crate::policy::commands::Interpreter;
use crate::policy::rules::brief;
use crate::policy::values::{Argument, Fact, Shape, joined_arguments, without_leading};
use crate::policy::{Grammar, Judge, Refusal, Verdict};
use crate::syntax::{DECLARATIONS, is_keyword, is_name_char};

/// Shell options under which the same text runs something else.
const MISLEADING_OPTIONS: &[&str] = &[
    "keyword",
    "histexpand",
    "history",
    "cdable_vars",
    "autocd",
    "interactive-comments",
    "interactive_comments",
    "braceexpand",
];

impl Judge<'_> {
    /// Judges a builtin's effects. Returns false if `name` is not a builtin that has any.
    pub fn builtin(&mut self, name: &str, arguments: &[Argument]) -> Result<bool, Refusal> {
        if self.grammar == Grammar::Zsh {
            self.zsh_builtin(name, arguments)?;
        }
        let operands = without_leading("--", arguments);
        match name {
            "eval" => self.code(&joined_arguments(operands))?,
            "source" | "." => self.script_file(Interpreter::ThisShell, operands.first())?,
            "command" if arguments.first().is_some_and(|first| first.is("-v") || first.is("-V")) => {}
            "command" | "builtin" | "exec" | "time" | "noglob" | "nocorrect" | "-" => self.program(name, arguments)?,
            "trap" => self.trap(arguments)?,
            "alias" => self.alias(operands)?,
            "cd" | "chdir" | "pushd" | "popd" => self.change_folder(name, arguments)?,
            "exit" | "break" | "continue" => self.folders.jump(name == "exit" && arguments.len() <= 1),
            "let" => arguments.iter().try_for_each(|argument| self.evaluated(argument))?,
            "test" | "[" => self.test(arguments)?,
            "printf" => self.printf(arguments)?,
            "read" | "mapfile" | "readarray" | "getopts" | "wait" => self.read(name, arguments)?,
            "unset" => self.unset(arguments)?,
            "set" => self.set(arguments)?,
            "shopt" => arguments.iter().try_for_each(|option| self.shell_option(option))?,
            "hash" | "enable" | "fc" | "compgen" | "complete" | "bind" | "jobs" => {
                self.check_rebinding(name, arguments)?
            }
            _ if DECLARATIONS.contains(&name) => self.declare(name, arguments)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn trap(&mut self, arguments: &[Argument]) -> Verdict {
        let Some(options) = self.options("l p P", arguments)? else { return Ok(()) };
        let [action, signals @ ..] = options.operands else { return Ok(()) };
        let sets_action = options.found.is_empty() && (action.several || !signals.is_empty()) && !action.is("-");
        if sets_action { self.later(|judge| judge.code(action)) } else { Ok(()) }
    }

    fn alias(&mut self, definitions: &[Argument]) -> Verdict {
        for definition in definitions.iter().filter(|definition| !definition.is("-p")) {
            match definition.known().map(|text| text.split_once('=').ok_or(text)) {
                Some(Ok((name, text))) => {
                    self.state.note(Fact::Function(name.into()));
                    self.state.assign("@", &[Shape::ANYTHING]);
                    self.command_prefix(&Argument::literal(text))?;
                    if !name.chars().all(|c| c.is_alphanumeric() || "_.-".contains(c)) || is_keyword(name) {
                        self.unknowable("the alias changes how later text is read", "give it another name")?;
                    }
                }
                Some(Err(name)) if !name.starts_with(['-', '+']) => {}
                _ => self.unknowable("the alias is not a plain name=text", "run the command itself")?,
            }
        }
        Ok(())
    }

    /// Refuses the options with which these builtins run text, or bind a name to other code.
    fn check_rebinding(&mut self, name: &str, arguments: &[Argument]) -> Verdict {
        let letters: &[char] = match name {
            "hash" => &['p'],
            "enable" => &['f', 'n', 'd'],
            "jobs" => &['x'],
            "bind" => &['x', 'f'],
            _ => &['C', 'F', 'W', 'V'],
        };
        let active = |argument: &Argument| {
            (argument.may_start_with("-") && argument.may_contain(letters))
                || (name == "hash" && argument.may_contain(&['=']) && self.grammar == Grammar::Zsh)
        };
        let only_lists = name != "fc" || arguments.first().is_some_and(|first| first.is("-l"));
        if arguments.iter().any(active) || !only_lists {
            self.unknowable(
                &format!("`{name}` can make a name or a word run something else"),
                "run the command itself",
            )?;
        }
        Ok(())
    }

    fn set_named(&mut self, names: &Argument, shapes: &[Shape]) -> Verdict {
        self.variable_names(names)?.iter().try_for_each(|name| self.set_variable(name, shapes))
    }

    /// Judges the variables that `printf` sets, with `-v` or `%n`.
    fn printf(&mut self, arguments: &[Argument]) -> Verdict {
        let Some(first) = arguments.first() else { return Ok(()) };
        // A computed format may be `-vname`, unless it is the only argument or ends as no variable's name does.
        let ends_as_name =
            |shape: &Shape| shape.end.chars().all(|c| is_name_char(c) || c == ']') || shape.end.ends_with(']');
        let mut operands = arguments;
        if first.known().is_some_and(|text| text == "--" || text.starts_with("-v"))
            || (first.known().is_none()
                && first.may_start_with("-v")
                && (first.several || arguments.len() > 1)
                && first.shapes.iter().any(ends_as_name))
        {
            let Some(options) = self.options("v=", arguments)? else { return Ok(()) };
            options.values("v").try_for_each(|name| self.set_named(name, &[Shape::ANYTHING]))?;
            operands = options.operands;
        }
        let is_count = |spec: &str| spec.trim_start_matches(|c: char| !c.is_ascii_alphabetic()).starts_with('n');
        if let Some((format, values)) = operands.split_first()
            && format.start().replace("%%", "").split('%').skip(1).any(is_count)
        {
            values.iter().try_for_each(|name| self.set_named(name, &[Shape::NUMBER]))?;
        }
        Ok(())
    }

    /// Judges builtins that put what they read into variables named by their arguments.
    fn read(&mut self, name: &str, arguments: &[Argument]) -> Verdict {
        let is_option = |it: &Argument| it.start().starts_with('-') || (it.several && it.may_be("-p"));
        let table = match name {
            "read" => "a= d= e E i= n= N= p= r s t= u=",
            "getopts" => "",
            "wait" if !arguments.iter().any(is_option) => return Ok(()),
            "wait" => "f n p=",
            _ => "d= n= O= s= t u= c= C=",
        };
        let Some(options) = self.options(table, arguments)? else { return Ok(()) };
        options.values("C").try_for_each(|callback| self.command_prefix(callback))?;
        let names: Vec<_> = match name {
            "wait" => options.values("p").collect(),
            // The name comes second, unless the first operand splits.
            "getopts" => {
                options.operands.first().filter(|it| it.several).into_iter().chain(options.operands.get(1)).collect()
            }
            _ => options.values("a").chain(options.operands).collect(),
        };
        for variable in names {
            if options.has("a") || matches!(name, "mapfile" | "readarray") {
                self.note_array(variable.start());
            }
            self.set_named(variable, &[Shape::ANYTHING])?;
        }
        Ok(())
    }

    fn unset(&mut self, arguments: &[Argument]) -> Verdict {
        let Some(options) = self.options("f v n", arguments)? else { return Ok(()) };
        for operand in options.operands {
            for name in self.variable_names(operand)? {
                if name == "PATH" {
                    self.set_variable(&name, &[Shape::default()])?;
                }
                self.state.assign(&name, &[Shape::default()]);
                if !operand.text.contains('[') {
                    self.state.note(Fact::Unset(name));
                }
            }
        }
        Ok(())
    }

    fn set(&mut self, arguments: &[Argument]) -> Verdict {
        let mut rest = arguments;
        while let Some(option) = rest.split_off_first() {
            if option.is("--") || option.is("-") || !option.may_be_flags() {
                break;
            }
            let Some(letters) = option.known() else {
                return self.unknowable("its arguments may turn into options", "put -- before them");
            };
            self.shell_flags(letters, &mut rest)?;
        }
        self.state.assign_positional(arguments.iter().filter(|argument| !argument.is("--")));
        Ok(())
    }

    /// Judges a group of flags such as `-euo`, taking the names of options from `rest`.
    pub fn shell_flags(&mut self, group: &str, rest: &mut &[Argument]) -> Verdict {
        for letter in group.chars().skip(1) {
            match letter {
                'o' if group == "+o"
                    && rest.first().is_some_and(|name| name.is("history") || name.is("histexpand")) =>
                {
                    *rest = &rest[1..];
                }
                'o' | 'O' => rest.split_off_first().map_or(Ok(()), |option| self.shell_option(option))?,
                'a' => self.state.note(Fact::FunctionsExported),
                'k' | 'H' if group.starts_with('-') => self.misleading_option(group)?,
                'B' if group.starts_with('+') => self.misleading_option(group)?,
                _ if self.grammar == Grammar::Zsh && !"cefilnsuvx".contains(letter) => self.misleading_option(group)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn shell_option(&mut self, option: &Argument) -> Verdict {
        if option.may_be("allexport") {
            self.state.note(Fact::FunctionsExported);
        }
        let usual_in_zsh = ["errexit", "nounset", "pipefail", "xtrace"].iter().any(|name| option.is(name));
        if MISLEADING_OPTIONS.iter().any(|name| option.may_be(name))
            || option.may_start_with("compat")
            || (self.grammar == Grammar::Zsh && !usual_in_zsh)
        {
            self.misleading_option(&option.text)?;
        }
        Ok(())
    }

    fn misleading_option(&self, option: &str) -> Verdict {
        self.unknowable(&format!("`{}` changes how the shell reads commands", brief(option)), "leave it out")
    }
}
