//! Text that bash's grammar accepts and zsh gives another meaning.

use crate::policy::rules::brief;
use crate::policy::values::Argument;
use crate::policy::{Judge, Verdict};
use crate::programs::is_listed;
use crate::syntax::{Expansion, Part, Word};

/// Keywords and builtins that run text, load code, or change how zsh reads what follows.
const OPAQUE_COMMANDS: &str = "repeat foreach end emulate setopt unsetopt zmodload autoload functions disable sched zstyle zle \
    zparseopts zformat zregexparse zcompile zpty vared getln pushln integer float private r unfunction unhash";

/// Variables that hold code, or change how zsh finds or reads it.
const HOLD_CODE: &str = "functions dis_functions commands aliases galiases saliases options fpath module_path MODULE_PATH cdpath \
    nameddirs dirstack argv NULLCMD READNULLCMD STTY ARGV0 PROMPT* prompt histchars HISTCHARS";

const SET_BY_SHELL: &str =
    "path MATCH match reply funcstack functrace psvar history* parameters ZSH_* zsh_* USERNAME TTY";

/// Variables that zsh keeps as integers, so that it evaluates what is assigned to them.
const INTEGERS: &str =
    "COLUMNS LINES HISTSIZE SAVEHIST LISTMAX KEYTIMEOUT FUNCNEST ERRNO TRY_BLOCK_* EGID GID TMOUT ZLE_*";

pub fn holds_code(name: &str) -> bool {
    is_listed(HOLD_CODE, name) || is_listed(INTEGERS, name)
}

pub fn is_special_variable(name: &str) -> bool {
    is_listed(HOLD_CODE, name) || is_listed(SET_BY_SHELL, name)
}

impl Judge<'_> {
    pub fn zsh_word(&self, word: &Word) -> Verdict {
        let count = |brace| word.bare_parts().map(|text| text.matches(brace).count()).sum::<usize>();
        // `=ls` is the path of ls, and a brace needs no space around it to open or close a group.
        let names_program = matches!(word.parts.first(), Some(Part::Bare(text)) if text.starts_with('='))
            && !matches!(word.source, "=" | "==" | "=~");
        let has_flags = word.source.contains('$')
            && word.parts.iter().any(|part| match part {
                Part::Bare(text) => text.contains('$') && !text.ends_with('$'),
                Part::Quoted(text) => {
                    word.source.contains('"') && ["$=", "$~", "$^", "$+"].iter().any(|flag| text.contains(flag))
                }
                Part::Expansion { .. } => false,
            });
        let has_subscript = word.parts.windows(2).any(|pair| {
            let after = pair[1].text().trim_start_matches(crate::syntax::is_name_char);
            matches!(&pair[0], Part::Expansion { kind: Expansion::Parameter(_), source, .. } if !source.ends_with('}'))
                && after.starts_with('[')
        });
        if names_program || has_flags || has_subscript || count('{') != count('}') {
            return self.unknowable(
                &format!("zsh reads `{}` in a way of its own", brief(word.source)),
                "put it in single quotes, or use bash",
            );
        }
        Ok(())
    }

    pub fn zsh_builtin(&mut self, name: &str, arguments: &[Argument]) -> Verdict {
        let options = || arguments.iter().take_while(|word| !word.is("--")).filter(|word| word.may_start_with("-"));
        let has_option = |letters: &[char]| options().any(|word| word.may_contain(letters));
        let opaque = match name {
            "print" => has_option(&['P', 'v', 'f', 'z', 's', 'S', 'C', 'u', 'x', 'X']),
            "read" => has_option(&['n', 'p', 't', 'a', 'e', 'E']),
            _ => is_listed(OPAQUE_COMMANDS, name) || name.starts_with('{'),
        };
        if opaque {
            return self.unknowable(&format!("zsh's `{}` can run text as commands", brief(name)), "use bash");
        }
        // Where bash wants a number, zsh evaluates arithmetic.
        let is_text = |spec: &str| {
            spec.trim_start_matches(|c: char| c.is_ascii_digit() || "-.".contains(c)).starts_with(['s', 'b', 'q'])
        };
        let converts_numbers = |it: &Argument| it.known().is_none_or(|text| !text.split('%').skip(1).all(is_text));
        let evaluated = match (name, arguments) {
            ("exit" | "return" | "shift" | "break" | "continue" | "logout" | "bye", _) => arguments,
            ("printf", [first, rest @ ..]) if first.may_start_with("-") || converts_numbers(first) => rest,
            ("test" | "[", _) => arguments
                .iter()
                .position(|word| word.may_be("-t"))
                .and_then(|at| arguments.get(at + 1..=at + 1))
                .filter(|next| !next[0].start().starts_with(['-', '=', '!', ']']))
                .unwrap_or_default(),
            _ => &[],
        };
        evaluated.iter().try_for_each(|argument| self.evaluated(argument))
    }
}
