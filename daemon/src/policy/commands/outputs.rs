//! The files that a program writes although its usual job is to print, which is why read-only lists name it.

use crate::policy::values::{Argument, option_values, read_by};
use crate::policy::{Judge, Verdict};

/// Options whose value is the file.
const OUTPUT_OPTIONS: &[(&str, &str)] = &[
    ("sort", "-o --output"),
    ("shuf", "-o --output"),
    ("iconv", "-o --output"),
    ("base64", "-o --output"),
    ("tree", "-o"),
    ("less", "-o -O --log-file --LOG-FILE"),
];

/// Programs whose second operand is the file, with their options as [`super::options::parse`] reads them.
const OUTPUT_OPERANDS: &[(&str, &str)] = &[
    (
        "uniq",
        "c,count d,repeated D i,ignore-case u,unique z,zero-terminated f,skip-fields= s,skip-chars= w,check-chars=",
    ),
    ("xxd", "a? b? C? d? e? E? i? p? r? u? c= g= l= n= o= R= s="),
];

/// Programs that rewrite their input when given `-i`, with their options.
const IN_PLACE: &[(&str, &str)] = &[
    ("sed", "i,in-place? n,quiet,silent E,r,regexp-extended s,separate u,unbuffered z,null-data e,expression= f,file="),
    ("yq", "i,inplace,in-place e n r y Y P o,output-format= p,input-format="),
];

impl Judge<'_> {
    pub fn output_files(&mut self, name: &str, arguments: &[Argument]) -> Verdict {
        let entry = |table: &[(&str, &'static str)]| table.iter().find(|(program, _)| *program == name).map(|it| it.1);
        if let Some(spellings) = entry(OUTPUT_OPTIONS) {
            option_values(spellings, arguments).iter().try_for_each(|file| self.write(file, false))?;
        }
        if let Some(table) = entry(OUTPUT_OPERANDS) {
            let (_, operands) = options_and_operands(table, arguments);
            // A glob that matches two files overwrites the second.
            let outputs = operands.iter().enumerate().filter(|(index, file)| *index > 0 || file.several);
            outputs.filter(|(_, file)| !file.is("-")).try_for_each(|(_, file)| self.write(file, false))?;
        }
        if let Some(table) = entry(IN_PLACE) {
            let (options, _) = options_and_operands(table, arguments);
            let is_in_place =
                |option: &Argument| ["-i", "--in-", "--inpl"].iter().any(|it| option.start().starts_with(it));
            if options.iter().any(is_in_place) {
                // What is edited stays a file on disk, which the same command may then run.
                self.check_may_write(false)?;
            }
        }
        Ok(())
    }
}

/// What may be either counts as an operand.
fn options_and_operands(table: &'static str, arguments: &[Argument]) -> (Vec<Argument>, Vec<Argument>) {
    let mut before = read_by(table, arguments);
    let after = before.split_off(before.iter().position(|argument| argument.is("--")).unwrap_or(before.len()));
    let (options, mut operands): (Vec<_>, Vec<_>) =
        before.into_iter().partition(|argument| argument.start().starts_with('-') && !argument.is("-"));
    operands.extend(after.into_iter().skip(1));
    (options, operands)
}
