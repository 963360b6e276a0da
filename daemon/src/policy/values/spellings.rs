//! What is known of common programs' options, so that a rule holds for more than one way of writing a command.

/// Options that come before a subcommand: the program, those that take a value, and those that take none.
const LEADING_OPTIONS: &[(&str, &str, &str)] = &[
    (
        "git",
        "-C -c --git-dir --work-tree --namespace --config-env --super-prefix --attr-source --shallow-file",
        "-p -P --paginate --no-pager --bare --no-replace-objects --no-lazy-fetch --no-optional-locks --no-advice \
         --literal-pathspecs --no-literal-pathspecs --glob-pathspecs --noglob-pathspecs --icase-pathspecs",
    ),
    ("cargo", "-C -Z --color --config", "-q -v -vv --quiet --verbose --locked --offline --frozen"),
    ("npm", "-C -w --prefix --workspace --loglevel --registry", "-s -q -g --silent --quiet --global --workspaces"),
    ("pnpm", "-C -F --dir --filter", "-r -s -w --recursive --silent"),
    ("yarn", "--cwd", "-s --silent"),
    ("docker", "-H -c -l -f -p --host --context --config --log-level --file --project-name", "-D --debug"),
    ("kubectl", "-n -s --namespace --context --kubeconfig --cluster --user --server", ""),
    ("make", "-C --directory", "-s -k -B --silent --no-print-directory"),
    ("go", "-C", ""),
    ("gh", "-R --repo", ""),
    ("uv", "--directory --project", "-q -v --quiet --verbose --offline"),
    ("pip", "", "-q -v --quiet --verbose"),
    ("systemctl", "-H -M --host --machine", "-q --user --system --no-pager --quiet"),
];

/// The usual options of the commands that deny rules most often name, as [`super::options::parse`] reads them.
const OPTIONS: &[(&str, &str)] = &[
    ("rm", "r,R,recursive f,force v,verbose"),
    ("cp", "r,R,recursive f,force"),
    ("mv", "f,force"),
    ("chmod", "R,recursive"),
    ("chown", "R,recursive"),
    ("sed", "i,in-place? n,quiet,silent E,r,regexp-extended e,expression= f,file="),
    (
        "curl",
        "k,insecure s,silent S,show-error L,location f,fail X,request= H,header= d,data= o,output= T,upload-file=",
    ),
    ("git", "f,force"),
    ("git add", "A,all u,update"),
    ("git branch", "d,delete m,move"),
    (
        "git commit",
        "a,all n,no-verify q,quiet s,signoff v,verbose amend no-edit allow-empty u,untracked-files? S,gpg-sign? \
         m,message= F,file= C,reuse-message= author= date= fixup= squash= trailer=",
    ),
    ("git merge", "q,quiet no-ff ff-only no-edit squash m,message="),
    ("git push", "d,delete u,set-upstream q,quiet o,push-option="),
    ("git tag", "a,annotate s,sign d,delete m,message="),
    ("gh pr", "title= body="),
    ("gh issue", "title= body="),
    ("npm", "g,global"),
    ("pip install", "U,upgrade e,editable= r,requirement="),
];

/// Names of one subcommand, the usual one first.
const SAME_SUBCOMMANDS: &[(&str, &str)] = &[
    ("npm", "install i in ins inst insta instal isnt isnta isntal isntall add"),
    ("npm", "uninstall un unlink remove rm r"),
    ("npm", "update up upgrade udpate"),
    ("npm", "ci clean-install ic install-clean"),
    ("npm", "run run-script rum urn"),
    ("npm", "exec x"),
    ("npm", "test t tst"),
    ("pnpm", "install i"),
    ("pnpm", "remove rm uninstall un"),
    ("pnpm", "update up upgrade"),
    ("bun", "install i"),
    ("bun", "add a"),
    ("bun", "remove rm"),
    ("cargo", "build b"),
    ("cargo", "check c"),
    ("cargo", "run r"),
    ("cargo", "test t"),
    ("cargo", "remove rm"),
    ("git", "add stage"),
];

/// They have no subcommands, and do the same to a file wherever it stands among the others.
const TAKE_FILES: &str =
    "cat head tail less more grep rg sed wc ls du rm rmdir shred touch truncate tee cp mv chmod chown";

pub fn takes_files(program: &str) -> bool {
    TAKE_FILES.split(' ').any(|known| known == program)
}

/// Whether `--` only ends the options. To `git reset` and `git checkout`, say, it also means that paths follow.
pub fn has_plain_end_of_options(program: &str, subcommand: Option<&str>) -> bool {
    takes_files(program)
        || (program == "git"
            && matches!(subcommand, Some("push" | "fetch" | "add" | "rm" | "clean" | "branch" | "tag")))
}

/// `pip3` and `pip3.12` are `pip`.
pub fn usual_program(name: &str) -> &str {
    if without_version(name) == "pip" { "pip" } else { name }
}

pub fn without_version(name: &str) -> &str {
    name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')
}

/// Every name of a subcommand, if it has several.
pub fn subcommand_names(program: &str, subcommand: &str) -> impl Iterator<Item = &'static str> {
    let found =
        SAME_SUBCOMMANDS.iter().find(|(of, names)| *of == program && names.split(' ').any(|it| it == subcommand));
    found.into_iter().flat_map(|(_, names)| names.split(' '))
}

/// The table of a subcommand's options, or with `None` of the program's.
pub fn options_of(program: &str, subcommand: Option<&str>) -> Option<&'static str> {
    let is_wanted = |command: &str| {
        command.split_once(' ').map_or((command, None), |(program, word)| (program, Some(word)))
            == (program, subcommand)
    };
    OPTIONS.iter().find(|(command, _)| is_wanted(command)).map(|(_, table)| *table)
}

/// Every spelling of an option, if it has several.
pub fn option_spellings(program: &str, subcommand: Option<&str>, option: &str) -> Vec<String> {
    let tables = [subcommand, None].into_iter().filter_map(|subcommand| options_of(program, subcommand));
    let mut entries =
        tables.flat_map(|table| table.split(' ')).map(|entry| entry.trim_end_matches(['=', '?']).split(','));
    let found = entries.find(|names| names.clone().any(|name| with_dashes(name) == option));
    found.into_iter().flatten().map(with_dashes).collect()
}

pub fn with_dashes(name: &str) -> String {
    [if name.len() == 1 { "-" } else { "--" }, name].concat()
}

/// Whether a leading option takes the next argument as its value, if that is known.
pub fn takes_value(program: &str, option: &str) -> Option<bool> {
    if (option.starts_with("--") && option.contains('=')) || (program == "cargo" && option.starts_with('+')) {
        return Some(false);
    }
    let (_, valued, plain) = LEADING_OPTIONS.iter().find(|(name, ..)| *name == program)?;
    [(valued, true), (plain, false)]
        .into_iter()
        .find(|(options, _)| options.split(' ').any(|known| known == option))
        .map(|(_, takes)| takes)
}

pub fn is_option(text: &str) -> bool {
    text.len() > 1 && text.starts_with(['-', '+'])
}
