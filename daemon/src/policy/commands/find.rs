//! `find` and `fd`, which can run commands, delete and write.

use crate::policy::rules::brief;
use crate::policy::values::{Argument, Fact, Shape, skip_value};
use crate::policy::{Judge, Verdict};
use crate::programs::is_listed;

const RUNS: &[&str] = &["-exec", "-execdir", "-ok", "-okdir"];
const WRITES: &[&str] = &["-fprint", "-fprint0", "-fprintf", "-fls"];

/// Tests and actions whose one value is data, whatever it looks like.
const TAKES_VALUE: &str = "-name -iname -path -ipath -wholename -iwholename -regex -iregex -lname -ilname -type -xtype -newer \
    -anewer -cnewer -newermt -samefile -user -group -uid -gid -perm -size -mtime -atime -ctime -mmin -amin -cmin -links -inum \
    -maxdepth -mindepth -printf -regextype -fstype -files0-from";

impl Judge<'_> {
    pub fn find(&mut self, arguments: &[Argument]) -> Verdict {
        self.spend(arguments.len())?;
        let found = found_paths(arguments);
        let mut rest = arguments;
        while let Some(argument) = rest.split_off_first() {
            match argument.known() {
                Some("-delete") => self.delete()?,
                Some(action) if WRITES.contains(&action) => {
                    rest.first().map_or(Ok(()), |file| self.write(file, false))?;
                    for _ in 0..1 + usize::from(action == "-fprintf") {
                        skip_value(&mut rest);
                    }
                }
                Some(action) if RUNS.contains(&action) => {
                    let ends = |index: &usize| {
                        rest[*index].is(";") || (rest[*index].is("+") && *index > 0 && rest[index - 1].is("{}"))
                    };
                    let (words, after) = rest.split_at((0..rest.len()).find(ends).unwrap_or(rest.len()));
                    // A computed `;` would end the command early, and what follows it would be find's again.
                    if let Some(early) = words.iter().position(|word| word.known().is_none() && may_end_command(word)) {
                        let skipped = usize::from(!words[early].several);
                        self.nested(|judge| judge.find(&[&words[early + skipped..], after].concat()))?;
                    }
                    let mut words: Vec<_> = words.iter().map(|word| word.with_replaced("{}", &found)).collect();
                    if let Some(last) = words.last_mut().filter(|_| after.first().is_some_and(|end| end.is("+"))) {
                        last.several = true;
                    }
                    self.in_subshell(|judge| {
                        if action.ends_with("dir") {
                            judge.state.note(Fact::FolderChanged);
                            judge.folders.lose_track();
                        }
                        judge.run_inner(&words)
                    })?;
                    rest = after;
                }
                Some(test) if is_listed(TAKES_VALUE, test) => _ = skip_value(&mut rest),
                Some(_) => {}
                None => self.computed_find_argument(argument, rest)?,
            }
        }
        Ok(())
    }

    fn delete(&self) -> Verdict {
        let arguments = [Argument::literal("-rf"), Argument::unknown_words()];
        self.check_lists("rm", Some("rm"), &arguments, false)
            .map_err(|refusal| refusal.advise("`find -delete` counts as `rm`."))
    }

    fn computed_find_argument(&mut self, argument: &Argument, rest: &[Argument]) -> Verdict {
        let may_be_any = |actions: &[&str]| actions.iter().any(|action| argument.may_be(action));
        // `-exec` needs a command and a `;` or `+` after it, so a word before another of find's options is not one.
        let may_run = may_be_any(RUNS)
            && (argument.several
                || (!rest.first().is_none_or(|next| next.start().starts_with('-'))
                    && rest.iter().any(may_end_command)));
        let may_write =
            may_be_any(WRITES) && !rest.is_empty() && self.write(&Argument::unknown_words(), false).is_err();
        if may_run || may_write || (argument.may_be("-delete") && self.delete().is_err()) {
            self.may_hide_code(
                &format!("`{}` may turn into an action such as -delete", brief(&argument.text)),
                "write it out, or quote it and start it with ./",
            )?;
        }
        Ok(())
    }

    pub fn fd(&mut self, arguments: &[Argument]) -> Verdict {
        for (index, argument) in arguments.iter().enumerate() {
            let start = argument.start();
            let is_group = start.starts_with('-') && start[1..].chars().all(|c| c.is_ascii_alphabetic());
            if matches!(start, "--exec" | "--exec-batch") || (is_group && start.ends_with(['x', 'X'])) {
                let words = arguments[index + 1..].iter().take_while(|word| !word.is(";"));
                let mut words: Vec<_> = words.map(|word| word.with_replaced("{", &[Shape::ANYTHING])).collect();
                words.push(Argument::unknown_words());
                self.run_inner(&words)?;
            } else if start.starts_with("--exec") || start.starts_with("-x") || start.starts_with("-X") {
                self.unknowable("its command is attached to the option", "put a space after -x")?;
            }
        }
        Ok(())
    }
}

fn may_end_command(word: &Argument) -> bool {
    word.may_be(";") || word.may_be("+")
}

/// What `{}` may stand for: a path under one of the starting points.
fn found_paths(arguments: &[Argument]) -> Vec<Shape> {
    if arguments.iter().filter_map(Argument::known).any(|word| matches!(word, "-H" | "-L" | "-P" | "-files0-from")) {
        return vec![Shape::ANYTHING];
    }
    let starts = arguments.iter().take_while(|argument| !argument.start().starts_with(['-', '(', '!']));
    let paths = starts.flat_map(|start| &start.shapes).map(|shape| Shape::starting(&shape.start));
    paths.chain([Shape::starting(".")]).collect()
}
