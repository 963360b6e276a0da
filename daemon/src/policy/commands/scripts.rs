//! Script files. One on disk is a program like any other, and is not read; one that the command supplies is judged.

use crate::policy::values::{Argument, Gap, Shape, WrittenFile};
use crate::policy::{Grammar, Judge, Refusal, Verdict};
use crate::programs::{file_name, program_name};

/// Comparing this many names of files counts as one step.
const NAMES_PER_STEP: usize = 16;

/// Who reads a script.
#[derive(Clone, Copy)]
pub enum Interpreter {
    ThisShell,
    NewShell(Grammar),
    /// A shell whose language is not parsed.
    Foreign,
}

impl Judge<'_> {
    pub fn note_written(&mut self, file: &Argument) {
        for shape in &file.shapes {
            let path = if shape.gap == Gap::None { &shape.start } else { &file.text };
            self.written.push(WrittenFile { name: file_name(path).into(), text: None });
        }
    }

    /// Notes what `tee` writes, and a copy of a denied program or a link to one, which is still that program.
    pub fn note_made_files(&mut self, program: &str, arguments: &[Argument]) {
        let is_denied = |path: &str| self.check_deny(&program_name(path), &[Argument::unknown_words()]).is_err();
        match (program, arguments) {
            ("tee", files) => files.iter().for_each(|file| self.note_written(file)),
            ("cp" | "ln" | "install", [sources @ .., copy])
                if sources.iter().any(|it| it.known().is_none_or(is_denied)) =>
            {
                self.note_written(copy)
            }
            _ => {}
        }
    }

    pub fn script_file(&mut self, interpreter: Interpreter, file: Option<&Argument>) -> Verdict {
        let Some(file) = file else { return self.shell_on_stdin() };
        if file.shapes.iter().any(may_be_stream) {
            self.unknowable("the script may come from another command", "name a file, or give its commands directly")?;
        }
        let Some(text) = self.written_text(file)? else { return Ok(()) };
        self.state.assign("@", &[Shape::ANYTHING]);
        match interpreter {
            Interpreter::ThisShell => self.perhaps(|judge| judge.code(&Argument::literal(text))),
            Interpreter::NewShell(grammar) => self.code_in_new_shell(grammar, &Argument::literal(text), &[]),
            Interpreter::Foreign => self.unknown_text(),
        }
    }

    /// Judges a program that is named by its path, if the same command writes it.
    pub fn program_file(&mut self, file: &Argument) -> Verdict {
        let Some(text) = self.written_text(file)? else { return Ok(()) };
        let Some(first_line) = text.lines().next().and_then(|line| line.strip_prefix("#!")) else {
            return self.script_file(Interpreter::NewShell(Grammar::Sh), Some(file));
        };
        let words = first_line.split_whitespace().map(Argument::literal);
        self.run_inner(&words.chain([file.clone(), Argument::unknown_words()]).collect::<Vec<_>>())
    }

    pub fn check_not_written(&mut self, file: &Argument) -> Verdict {
        self.written_text(file)?.map_or(Ok(()), |_| self.unknown_text())
    }

    /// What the command has written to `file`. Refuses if that is not known, or comes in pieces.
    fn written_text(&mut self, file: &Argument) -> Result<Option<String>, Refusal> {
        if !self.policy.has_lists() {
            return Ok(None);
        }
        self.spend(self.written.len() * file.shapes.len() / NAMES_PER_STEP)?;
        let names: Vec<_> = file.shapes.iter().filter_map(Shape::exact).chain([&*file.text]).map(file_name).collect();
        let mut writes = self.written.iter().filter(|written| names.contains(&&*written.name));
        match writes.next() {
            None => Ok(None),
            Some(WrittenFile { text: Some(text), .. }) if writes.all(|other| other.text.as_ref() == Some(text)) => {
                Ok(Some(text.clone()))
            }
            Some(_) => self.unknown_text().map(|()| None),
        }
    }

    fn unknown_text(&self) -> Verdict {
        self.may_hide_code(
            "it runs a file that the same command puts together",
            "give the file's commands directly, or write it with one cat <<'EOF'",
        )
    }
}

/// Whether a path may be `/dev/stdin`, `/dev/fd/3` or the like, whose text comes from another command.
fn may_be_stream(shape: &Shape) -> bool {
    let is_stream = |path: &str| {
        let name = file_name(path);
        matches!(name, "stdin" | "stdout" | "stderr" | "tty" | "environ" | "cmdline" | "-")
            || name.chars().all(|c| c.is_ascii_digit())
    };
    match shape.exact() {
        Some(path) => is_stream(path),
        None => !shape.end.contains('.') && (!shape.end.contains('/') || is_stream(&shape.end)),
    }
}
