//! Redirections: which of them write a file, and whether the lists allow that.

use crate::policy::values::{Argument, Fact, Gap, Shape};
use crate::policy::{Grammar, Judge, Refusal, Verdict};
use crate::syntax::{Descriptor, Expansion, Part, Redirect, Target};

const SINKS: &[&str] = &["/dev/null", "/dev/tty"];
const OWN_OUTPUT: &[&str] = &["/dev/stdout", "/dev/stderr", "/dev/fd/1", "/dev/fd/2"];

impl Judge<'_> {
    /// Judges a redirection, and says whether it can fail and so keep its command from running.
    pub fn redirect(&mut self, redirect: &Redirect) -> Result<bool, Refusal> {
        if let Descriptor::Variable(name) = &redirect.descriptor {
            self.set_variable(name, &[Shape::NUMBER])?;
        }
        let word = match &redirect.target {
            Target::Document(document) => return self.value(document.body()).map(|_| false),
            Target::Word(word) if redirect.operator == "<<<" => return self.value(word).map(|_| false),
            Target::Word(word) => word,
        };
        if self.grammar == Grammar::Zsh && word.source.starts_with('!') {
            self.unknowable("zsh reads ! as part of the redirection", "write >| in its place")?;
        }
        let mut may_fail = false;
        for target in self.expand_all(std::slice::from_ref(word))? {
            let copies = redirect.operator.ends_with('&');
            let copies_output = copies && (target.is("1") || target.is("2"));
            let onto_output = redirect.replaces_stdout() || redirect.descriptor == Descriptor::Number(2);
            if onto_output && !copies_output && (redirect.operator == "<" || copies) {
                self.state.note(Fact::OutputReopened);
            }
            may_fail |= !copies_output && !target.is("/dev/null");
            let to_process = matches!(word.parts.as_slice(), [Part::Expansion { kind: Expansion::Process(_), .. }]);
            if matches!(redirect.operator, "<" | "<&")
                || to_process
                || (copies && target.shapes.iter().all(is_descriptor))
            {
                continue;
            }
            if copies && target.may_contain(&['$', '`', '(']) {
                self.may_hide_code("bash expands the word after >& twice", "write >file 2>&1")?;
            }
            self.write(&target, redirect.operator.ends_with(">>"))?;
        }
        Ok(may_fail)
    }

    /// Judges writing to `target`, by a redirection or by an option that does the same.
    pub fn write(&mut self, target: &Argument, appends: bool) -> Verdict {
        let all_in =
            |names: &[&str]| target.shapes.iter().all(|shape| shape.exact().is_some_and(|path| names.contains(&path)));
        // Opening /dev/stdout opens afresh whatever file is behind it, even one that was only open for reading.
        if all_in(SINKS) || (all_in(OWN_OUTPUT) && !self.state.may_hold(Fact::OutputReopened)) {
            return Ok(());
        }
        self.note_written(target);
        self.check_may_write(appends)
    }
}

/// Whether the word after `>&` copies, moves or closes a descriptor. Any other word names a file.
fn is_descriptor(shape: &Shape) -> bool {
    let number = shape.start.strip_suffix('-').unwrap_or(&shape.start);
    shape.gap != Gap::Anything && shape.end.is_empty() && number.chars().all(|c| c.is_ascii_digit())
}
