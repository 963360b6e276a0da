//! Reading and setting variables, some of which decide what runs.

use super::zsh;
use crate::policy::rules::references;
use crate::policy::values::{Argument, Fact, Shape, capped, concatenated, widened};
use crate::policy::{Grammar, Judge, Refusal, Verdict};
use crate::programs::is_listed;
use crate::syntax::{Assignment, Expansion, Part, Word};

/// Variables that change which code an allowed name runs.
const CHOOSE_CODE: &str = "PATH PATHEXT COMSPEC PSMODULEPATH LD_* DYLD_* GCONV_PATH EXECIGNORE BASH_LOADABLES_PATH FPATH HOME \
    NODEFAULTCURRENTDIRECTORYINEXEPATH \
    XDG_CONFIG_HOME ZDOTDIR SHELL GIT_EXEC_PATH GIT_CONFIG GIT_CONFIG_GLOBAL GIT_CONFIG_SYSTEM GIT_TEMPLATE_DIR \
    GIT_ALLOW_PROTOCOL NODE_OPTIONS PYTHONSTARTUP PYTHONHOME PERL5OPT RUBYOPT JAVA_TOOL_OPTIONS RIPGREP_CONFIG_PATH \
    TAR_OPTIONS LESSOPEN LESSCLOSE";

/// Variables that hold code, or settings that make the shell or git run code, in a form that cannot be judged.
const HOLD_CODE: &str =
    "BASH_ENV BASH_FUNC_* BASH_CMDS BASH_ALIASES SHELLOPTS BASHOPTS BASH_COMPAT GIT_CONFIG_PARAMETERS GIT_CONFIG_KEY_*";

/// Variables whose values the shell expands, substitutions included.
const EXPANDED_LATER: &str = "PS0 PS1 PS2 PS4 ENV MAILPATH";

/// Variables whose values programs run as command lines.
const HOLD_COMMANDS: &str = "PAGER MANPAGER EDITOR VISUAL FCEDIT BROWSER PROMPT_COMMAND GIT_PAGER GIT_EDITOR GIT_SEQUENCE_EDITOR \
    GIT_SSH GIT_SSH_COMMAND GIT_EXTERNAL_DIFF GIT_ASKPASS GIT_PROXY_COMMAND SSH_ASKPASS SUDO_ASKPASS SUDO_EDITOR RSYNC_RSH \
    RUSTC_WRAPPER";

/// Variables in which the shell keeps numbers. It evaluates what is assigned to them.
const NUMBERS: &str = "# ? $ ! RANDOM SRANDOM SECONDS LINENO OPTIND HISTCMD BASHPID PPID UID EUID SHLVL EPOCHSECONDS \
    EPOCHREALTIME PIPESTATUS BASH_SUBSHELL BASH_LINENO MAILCHECK";

/// Variables in which the shell keeps text that is not known beforehand.
const SET_BY_SHELL: &str = "_ - 0 REPLY MAPFILE OPTARG OLDPWD DIRSTACK FUNCNAME GROUPS COPROC* BASH* COMP* SHELLOPTS HOSTNAME \
    HOSTTYPE OSTYPE MACHTYPE IFS PS4";

/// Whether expanding a prompt, or reading the start-up file that `ENV` names, may run a command.
fn may_run_commands(name: &str, value: &Argument) -> bool {
    let slices = |inner: &str| inner.split('}').next().is_some_and(|inner| inner.contains([':', '=']));
    value.shapes.iter().flat_map(|shape| shape.start.split('{').skip(1)).any(slices)
        || value.may_contain(&['`', '\\', '(', '[', '!', '@'])
        || (name == "ENV" && value.may_contain(&['/', '.', '$']))
}

impl Judge<'_> {
    /// Every value that a variable may have here.
    pub fn variable(&mut self, name: &str) -> Vec<Shape> {
        if is_listed(NUMBERS, name) {
            return vec![Shape::NUMBER];
        } else if self.is_set_by_shell(name) {
            return vec![Shape::ANYTHING];
        }
        let positional = name == "*" || name.starts_with(|c: char| c == '@' || c.is_ascii_digit());
        let name = if positional { "@" } else { name };
        let mut shapes = self.state.values(name);
        if name == "PWD" {
            shapes.extend(self.current_folders());
        } else if shapes.is_empty() || !self.state.settled.contains(&Fact::Assigned(name.into())) {
            let inherited = if positional { None } else { (self.context.variable)(name) };
            if inherited.is_some() && self.state.may_hold(Fact::EnvironmentReplaced) {
                shapes.push(Shape::default());
            }
            shapes.push(Shape::exactly(inherited.unwrap_or_default()));
        }
        shapes.dedup();
        capped(shapes)
    }

    pub fn is_set_by_shell(&self, name: &str) -> bool {
        is_listed(SET_BY_SHELL, name) || (self.grammar == Grammar::Zsh && zsh::is_special_variable(name))
    }

    pub fn assignment(&mut self, assignment: &Assignment) -> Verdict {
        let Assignment { name, subscript, appends, value } = assignment;
        if let Some(subscript) = subscript {
            self.note_array(name);
            self.subscript(name, subscript)?;
        }
        if let [Part::Expansion { kind: Expansion::Array(elements), .. }] = value.parts.as_slice() {
            self.note_array(name);
            let associative = self.is_associative(name);
            return self.array(name, elements, associative);
        }
        let shapes = self.value(value)?.shapes;
        if *appends { self.append_to_variable(name, &shapes) } else { self.set_variable(name, &shapes) }
    }

    pub fn array(&mut self, name: &str, elements: &[(Option<Word>, Word)], associative: bool) -> Verdict {
        let mut shapes = Vec::new();
        for (subscript, element) in elements {
            match subscript {
                Some(key) if associative => drop(self.value(key)?),
                Some(index) => self.arithmetic(index)?,
                None => {}
            }
            let values = self.expand_all(std::slice::from_ref(element))?;
            let values: Vec<_> = values.into_iter().flat_map(|value| value.shapes).collect();
            // With a subscript the value may be appended, and need not come first.
            shapes.extend(if subscript.is_some() { vec![widened(&values), Shape::default()] } else { values });
        }
        self.state.note(Fact::Array(name.into()));
        shapes.push(Shape::default());
        self.set_variable(name, &capped(shapes))
    }

    pub fn note_array(&mut self, name: &str) {
        self.state.note(Fact::Array(name.into()));
        if !self.state.settled.contains(&Fact::Associative(name.into())) {
            self.state.note(Fact::Indexed(name.into()));
        }
    }

    pub fn append_to_variable(&mut self, name: &str, shapes: &[Shape]) -> Verdict {
        let before = vec![widened(&self.variable(name))];
        self.set_variable(name, &[widened(&concatenated(before, shapes))])
    }

    pub fn set_variable(&mut self, name: &str, shapes: &[Shape]) -> Verdict {
        self.check_value(name, shapes)?;
        self.state.assign(name, shapes);
        Ok(())
    }

    /// Judges giving a variable one of `shapes`.
    pub fn check_value(&mut self, name: &str, shapes: &[Shape]) -> Verdict {
        let upper = if self.context.windows { name.to_uppercase() } else { name.into() };
        let value = Argument::computed(name, shapes.to_vec());
        let zsh = self.grammar == Grammar::Zsh;
        if self.layer(|rules| rules.allow.iter().flatten().any(|rule| references::depends_on(rule, name))).is_some() {
            self.check_guarded_variable(name)?;
        }
        if is_listed(CHOOSE_CODE, &upper) || (zsh && name == "path") {
            self.check_guarded_variable(name)?;
        } else if is_listed(HOLD_CODE, &upper)
            || (zsh && zsh::holds_code(name))
            || (is_listed(EXPANDED_LATER, name) && may_run_commands(name, &value))
        {
            self.may_hide_code(&format!("{name} can make the shell or git run other commands"), "leave it as it is")?;
        } else if is_listed(HOLD_COMMANDS, &upper) {
            self.helper_command(&value)?;
        } else if is_listed(NUMBERS, name) && !shapes.iter().all(Shape::is_number) {
            self.not_a_number(name)?;
        }
        Ok(())
    }

    fn check_guarded_variable(&self, name: &str) -> Verdict {
        self.layer(|rules| rules.allow.is_some()).map_or(Ok(()), |rules| {
            Err(Refusal::new("the allow list", rules, &self.part)
                .advise(format!("Setting {name} changes what an allowed name runs.")))
        })
    }
}
