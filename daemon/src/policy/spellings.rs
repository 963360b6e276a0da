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

/// Spellings of one option, for the programs whose options deny rules most often name.
pub const SAME_OPTIONS: &[(&str, &[&str])] = &[
    ("rm", &["-r", "-R", "--recursive"]),
    ("rm", &["-f", "--force"]),
    ("git", &["-f", "--force"]),
    ("chmod", &["-R", "--recursive"]),
    ("chown", &["-R", "--recursive"]),
];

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
