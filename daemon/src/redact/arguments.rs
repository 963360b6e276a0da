//! Finds the passwords in command text: options, assignments, headers, fields, URLs and what is piped.

use std::ops::Range;

use super::look::Look;
use super::marks::OPENING;
use super::names::{is_name_byte, is_secret_name, merely_ends_in_key};
use super::values::is_harmless;
use super::vocabulary::{contains_any, has_digit};
use super::words::{self, Word};
use super::{formats, piped};

/// How many levels of `sh -c '…'` are read.
const DEEPEST_SCRIPT: usize = 4;
/// Options that start like this take no value: `--no-password`, `--with-token`.
const SWITCH_STARTS: &[&str] =
    &["--no-", "--ask-", "--with-", "--use-", "--skip-", "--show-", "--disable-", "--enable-"];

/// Programs whose input is a script.
const SHELLS: &[&str] = &["sh", "bash", "zsh", "dash", "ksh", "ssh"];

/// Programs that search. A `password=…` given to one is more often source code to look for than a password.
const SEARCHERS: &[&str] = &["grep", "egrep", "fgrep", "rg", "ag", "ack"];

#[derive(Clone, Copy, PartialEq)]
enum Takes {
    /// `-p x` or `-px`.
    Password,
    /// Only `-px`: after `mysql -p` comes the database.
    AttachedPassword,
    /// `-u user:x`.
    UserAndPassword,
}

/// Options that take a password although their names do not say so, each after the programs that have them.
const PROGRAM_OPTIONS: &[(&[&str], &[&str], Takes)] = &[
    (&["mysql", "mysqldump", "mysqladmin", "mariadb", "mariadb-dump", "7z"], &["-p"], Takes::AttachedPassword),
    (&["sshpass", "login", "mongo", "mongosh", "mongodump", "mongorestore"], &["-p"], Takes::Password),
    (&["redis-cli", "valkey-cli"], &["-a"], Takes::Password),
    (&["sqlcmd", "zip", "unzip"], &["-P"], Takes::Password),
    (&["ldapsearch", "ldapadd", "ldapmodify"], &["-w"], Takes::Password),
    (&["openssl"], &["-passin", "-passout"], Takes::Password),
    (&["keytool", "jarsigner"], &["-storepass", "-keypass"], Takes::Password),
    (&["curl"], &["-u", "-U", "--user", "--proxy-user"], Takes::UserAndPassword),
    (&["http", "https", "xh"], &["-a"], Takes::UserAndPassword),
];

pub(super) struct Argument {
    /// Where it is written in the command.
    pub source: Range<usize>,
    /// What the program receives.
    pub value: Vec<u8>,
    /// The program reads it from its input.
    pub is_input: bool,
}

pub(super) fn find(command: &[u8]) -> Vec<Argument> {
    let mut found = find_in_script(command, 0);
    let in_urls = formats::url_passwords(command).into_iter();
    found.extend(in_urls.map(|(source, value)| Argument { source, value, is_input: false }));
    found
}

fn find_in_script(text: &[u8], depth: usize) -> Vec<Argument> {
    let (commands, mut found) = (words::split(text), Vec::new());
    for (index, command) in commands.iter().enumerate() {
        find_in_command(&command.words, depth, &mut found);
        if let Some(script) = command.input.as_ref().filter(|input| is_script(&command.words, input)) {
            find_inside(script, 0, depth, &mut found);
        }
        let is_fed = command.input.is_some() || !command.piped_from.is_empty();
        if let Some(reads) = is_fed.then(|| piped::reads(&command.words)).flatten() {
            let input = piped::input(&commands, index);
            for part in piped::passwords(&input.text, reads) {
                let value = &input.text[part.clone()];
                if !is_harmless(value) && !input.expands_at(part.start) {
                    found.push(Argument { source: input.source(&part), value: value.to_vec(), is_input: true });
                }
            }
        }
    }
    found
}

/// Whether a command's here document is for a shell, now or once it is saved.
fn is_script(command: &[Word], input: &Word) -> bool {
    let first_line = input.text.split(|byte| *byte == b'\n').next().unwrap_or_default();
    (first_line.starts_with(b"#!") && first_line.ends_with(b"sh"))
        || command.iter().any(|word| word.is_program(SHELLS) || word.text.ends_with(b".sh"))
}

/// Reads a word from `start` on as a script.
fn find_inside(word: &Word, start: usize, depth: usize, found: &mut Vec<Argument>) {
    if depth < DEEPEST_SCRIPT {
        let inner = find_in_script(&word.text[start..], depth + 1).into_iter();
        let in_word = |part: &Range<usize>| start + part.start..start + part.end;
        found.extend(inner.map(|it| Argument { source: word.source(&in_word(&it.source)), ..it }));
    }
}

fn find_in_command(command: &[Word], depth: usize, found: &mut Vec<Argument>) {
    let mut options: (&[&str], Takes) = (&[], Takes::Password);
    let (mut is_remote, mut is_search) = (false, false);
    let mut previous: &[u8] = b"";
    for (index, word) in command.iter().enumerate() {
        let text = word.text.as_slice();
        let password = program_option(previous, text, options);
        let is_script = is_remote || matches!(previous, b"-c" | b"-lc" | b"-ec" | b"-Command" | b"/c" | b"eval");
        if is_script && text.contains(&b' ') && depth < DEEPEST_SCRIPT {
            find_inside(word, 0, depth, found);
        } else {
            // Between double quotes, `$(…)` is part of a word.
            if let Some(at) = memchr::memmem::find_iter(text, "$(").find(|at| word.expands_at(*at)) {
                find_inside(word, at + 1, depth, found);
            }
            let whole = password
                .or_else(|| named_value(previous, text))
                .or_else(|| is_configured(&command[..index], text).then_some(0));
            for part in whole.map(|start| start..text.len()).into_iter().chain(secret_fields(text)) {
                let value = &text[part.clone()];
                let is_code = is_search && !has_digit(value);
                if !is_code && !is_harmless(value) && !word.expands_at(part.start) {
                    found.push(Argument { source: word.source(&part), value: value.to_vec(), is_input: false });
                }
            }
        }
        let is_named = |names: &[&str]| word.is_program(names);
        is_search |= is_named(SEARCHERS);
        if is_named(&["ssh", "scp", "rsync"]) {
            // After `sshpass -p x ssh`, `-p` is a port.
            (is_remote, options.0) = (true, &[]);
        } else if let Some(&(_, names, takes)) = PROGRAM_OPTIONS.iter().find(|(programs, ..)| is_named(programs))
            && !previous.starts_with(b"--name")
        {
            options = (names, takes);
        }
        // In `mysql -prootpass shop`, the word that ends in `pass` is no option's name.
        previous = if password.is_some_and(|start| start < text.len()) { b"" } else { text };
    }
}

/// Where the password starts in `word`, if it belongs to one of this program's options.
fn program_option(previous: &[u8], word: &[u8], (names, takes): (&[&str], Takes)) -> Option<usize> {
    let start = names.iter().map(|name| name.as_bytes()).find_map(|name| {
        if previous == name && takes != Takes::AttachedPassword && !word.starts_with(b"-") {
            return Some(0);
        }
        match word.strip_prefix(name)? {
            [b'=', ..] => Some(name.len() + 1),
            _ => (name.len() == 2).then_some(2),
        }
    })?;
    let value = &word[start..];
    match takes {
        // The colon of a mark is not the one before a password.
        Takes::UserAndPassword if contains_any(value, &[OPENING]) => None,
        Takes::UserAndPassword => Some(start + memchr::memchr(b':', value)? + 1),
        // `docker run --name db mongo -p 27017:27017` publishes a port.
        _ if value.contains(&b':') && value.iter().all(|byte| b"0123456789:.".contains(byte)) => None,
        _ => Some(start),
    }
}

/// Where the secret starts in `x` after `--token`, in `--token=x`, `TOKEN=x` or `Authorization: Bearer x`.
fn named_value(previous: &[u8], word: &[u8]) -> Option<usize> {
    // `docker build --secret id=npm,src=.npmrc` only says where a secret is.
    if is_secret_option(previous) && !word.starts_with(b"-") && !word.starts_with(b"id=") {
        return (!is_ordinary(previous, word)).then_some(0);
    }
    let unscoped = word.strip_prefix(b"$env:").unwrap_or(word);
    let (name, rest) = unscoped.split_at(name_length(unscoped));
    let start = word.len() - rest.len() + 1;
    match rest {
        // In a form, `secret_fields` finds where the value ends.
        [b'=', value @ ..] if name.first().is_some_and(u8::is_ascii_lowercase) && is_form(value) => None,
        [b'=', value @ ..] => (is_secret_name(name) && !is_ordinary(name, value)).then_some(start),
        [b':', value @ ..] if is_secret_header(previous, name) => {
            let credentials = value.trim_ascii_start();
            let scheme = credentials.iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
            let credentials = credentials[scheme..].strip_prefix(b" ").unwrap_or(credentials);
            Some(word.len() - credentials.trim_ascii_start().len())
        }
        _ => None,
    }
}

/// Whether `word` is the secret in `aws configure set NAME word` or `npm config set NAME word`.
fn is_configured(before: &[Word], word: &[u8]) -> bool {
    let [.., config, set, name] = before else { return false };
    config.is_program(&["config", "configure"])
        && set.text == b"set"
        && !name.text.contains(&b'=')
        && is_secret_name(&name.text)
        && !word.starts_with(b"-")
        && !is_ordinary(&name.text, word)
}

/// The values of secret-looking fields in a query string, form, connection string or JSON object.
pub(super) fn secret_fields(text: &[u8]) -> Vec<Range<usize>> {
    let mut fields: Vec<Range<usize>> = Vec::new();
    for at in memchr::memchr2_iter(b'=', b':', text) {
        if fields.last().is_some_and(|field| at < field.end) {
            continue;
        }
        let is_json = text[at] == b':';
        let Some(before) = (if is_json { text[..at].strip_suffix(b"\"") } else { Some(&text[..at]) }) else { continue };
        let (before, name) =
            before.split_at(before.len() - before.iter().rev().take_while(|b| is_name_byte(**b)).count());
        let after = &text[at + 1..];
        let (value, ends): (_, &[u8]) = match before.last() {
            Some(b'"') if is_json => (after.trim_ascii_start().strip_prefix(b"\""), b"\""),
            Some(b'?' | b'&' | b';' | b'=' | b':') if !is_json => (Some(after), b"&;\"' \n"),
            None if !is_json && name.first().is_some_and(u8::is_ascii_lowercase) && is_form(after) => {
                (Some(after), b"&")
            }
            _ => continue,
        };
        if let Some(value) = value.filter(|_| is_secret_name(name)) {
            let start = text.len() - value.len();
            let value = &value[..value.iter().take_while(|byte| !ends.contains(byte)).count()];
            fields.extend((!is_ordinary(name, value)).then_some(start..start + value.len()));
        }
    }
    fields
}

/// Whether a value is a column, a field or the like, under a name that merely ends in `key` or `token`.
fn is_ordinary(name: &[u8], value: &[u8]) -> bool {
    let is_word = |word: &[u8]| word.len() <= 3 || Look::of(word).is_wordy();
    merely_ends_in_key(name) && value.split(|byte| b" ,+=<>|[]".contains(byte)).all(is_word)
}

fn is_form(value: &[u8]) -> bool {
    memchr::memchr(b'&', value).is_some_and(|at| value[at..].contains(&b'='))
}

fn is_secret_option(word: &[u8]) -> bool {
    word.starts_with(b"-")
        && name_length(word) == word.len()
        && is_secret_name(word)
        && !SWITCH_STARTS.iter().any(|start| word.starts_with(start.as_bytes()))
}

fn is_secret_header(previous: &[u8], name: &[u8]) -> bool {
    name.eq_ignore_ascii_case(b"authorization") || (matches!(previous, b"-H" | b"--header") && is_secret_name(name))
}

fn name_length(text: &[u8]) -> usize {
    text.iter().take_while(|byte| is_name_byte(**byte)).count()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use crate::redact::Secrets;
    use crate::redact::secrets::tests::written_and_masked;

    /// Each secret is between `«` and `»`.
    const WITH_SECRETS: &[&str] = &[
        "true --password=«canary2222»",
        "login --token «abc» --verbose",
        "grep password=«hunter22» app.log | TOKEN=«abc» send",
        "login --password '«two words»' && echo '«two words»'",
        "login --password='«$ecret»'",
        "API_KEY=«x» cmd; export DB_PASS=\"«pä&ss=1»\"",
        "docker run -e MYSQL_ROOT_PASSWORD=«r00t» -p 3306:3306 mysql",
        "docker login -u me -p «pw» registry.example",
        "kubectl create secret generic db --from-literal=password=«pw»",
        "curl -u ada:«pw» -H 'Authorization: Bearer «abc»' -H \"X-Api-Key: «def»\" example.com",
        "curl --user=ada:«pw» 'https://example.com/?page=2&access_token=«abc»&q=1'",
        "curl -d 'password=«pw»&user=ada' -d '{\"user\": \"ada\", \"password\": \"«p w»\"}' example.com",
        "/usr/bin/mysql -u root -p«pw» shop",
        "sshpass -p «pw» ssh -p 2222 host 'redis-cli -a «pw2» ping'",
        "git clone https://ada:«pw»@example.com/a.git",
        "sudo bash -c \"sh -c 'PGPASSWORD=«pw» psql'\"",
        "java -Ddb.password=«pw» \\\n  -jar app.jar",
        "npm config set //registry.example/:_authToken=«abc»",
        "$env:API_TOKEN='«abc»'; Connect-Thing -Password «pw»",
        "cat > .env <<'EOF'\n# Ada's keys\nAPI_KEY=«abc123»\nPORT=80\nEOF\nrun --token «def»",
        "cat > a.yml <<EOF\ndb:\n  password: «figJam1234»\nEOF",
        "deploy --stripe-key «abc123def456» --hf-token=«q8Zr2LmV0aXw» --api-key «plum»",
        "echo «pw» | sudo -S true; echo -n '«a b»' |\n  sudo -u root -kS id",
        "printf '%s\\n' «pw» | docker login -u ada --password-stdin; printf '«pw2»\\n' | su -c id",
        "sudo -S id <<< '«pw»'; gh auth login --with-token <<<«abc»",
        "sudo -S tee f <<EOF\n«pw»\nworkers 4\nEOF",
        "cat <<'EOF' | sudo chpasswd\nada:«pw»\nbob:«$pw2»\nEOF",
        "printf '%s:%s\\n' ada «pw» | chpasswd; echo «pw2» | passwd --stdin ada",
        "echo -e '«pw»\\n«pw»' | passwd ada; (echo «pw2»; echo «pw2») | smbpasswd -s",
        "{ echo «pw3»; } | kinit",
        "echo «pw» | gpg --batch --passphrase-fd 0 -d f; echo «pw2» | openssl enc -pass stdin",
        "echo «pw» | htpasswd -ci f ada; echo «pw2» | tr -d x | cryptsetup open --key-file=- a b",
        "echo «pw» | ssh host 'sudo -S id'; ssh host 'echo «pw2» | sudo -S id'",
        "P=«pw»; echo \"$P\" | sudo -S id",
        "x=\"$(echo «pw» | sudo -S id)\"; echo «pw2» | nohup nice sudo -S id; sudo -S id < <(echo «pw3»)",
        "bash <<'E'\necho «pw» | sudo -S id\nE\ncat > x.sh <<'E'\nmysql -p«pw2»\nE",
        "echo «pw» | mysql -u root -p; aws configure set aws_secret_access_key «pw2»",
        "echo 'unclosed --x; run' --token=«abc» \"",
    ];

    const WITHOUT_SECRETS: &[&str] = &[
        "login --token $TOKEN --password=\"${PW}\" --secret \"$(cat f)\" --api-key `cat f`",
        "curl -u \"ada:$PW\" -H \"Authorization: Bearer $TOKEN\" https://ada:$PW@example.com",
        "sh -c 'login --token $TOKEN'",
        "mysql -p shop; mkdir -p a/b; ssh -p 22 host; docker run -u 1000:1000 -p 80:80 nginx",
        "docker run --name mongo -p 27017 mongo",
        "sort --key=2 f; psql --no-password shop; docker login --password-stdin registry.example",
        "docker build --secret id=npm,src=.npmrc .; tool --token-file t.txt --private-key ~/.ssh/id",
        "git commit -m 'Fix --token handling' -m 'auth: check the password'",
        "TOKENIZERS_PARALLELISM=false USE_AUTH=true API_KEY= python x.py --max-tokens 100",
        "python - <<EOF\nconnect(\n    password=db_password,\n)\nAPI_KEY=os.environ['K']\nEOF",
        "grep -rn 'password=' src",
        "q --sort-key created_at --group-key customer --pad-token endoftext --stop-token='<|end|>'",
        "q --join-key a,sha256 --password changeme",
        "GROUP_KEY=customer q; docker run -e POSTGRES_PASSWORD=postgres db; login --token '<token>'",
        "echo $PW | sudo -S id; cat f | sudo -S id; echo hello | sudo tee /etc/passwd; echo hello || sudo -S id",
        "echo hello | grep passwd; echo hello | sshpass -e ssh host cat; echo hello | sort --key=2",
        "echo whoami | sudo su; echo 'apt-get update' | su; echo 'select 1' | psql -W; echo status | mysql -uapp",
        "echo ubuntu | sudo -S id; http --auth basic; aws configure set region eu-west-1",
        "curl -u [REDACTED:1] --token [REDACTED] -d password=[REDACTED:2]",
        "grep -e password=user_password a.py; git grep 'api_key=settings.API_KEY'",
    ];

    #[test]
    fn passwords_in_commands_are_masked() {
        for case in WITH_SECRETS {
            let (command, expected) = written_and_masked(case);
            assert_eq!(Secrets::default().mask_command(&command), expected);
            assert_eq!(Secrets::default().mask_command(&expected), expected);
        }
    }

    #[test]
    fn other_commands_stay_as_written() {
        for command in WITHOUT_SECRETS {
            assert_eq!(Secrets::default().mask_command(command), *command);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn spliced_commands_are_cut_between_characters(
            pieces in prop::collection::vec((prop::sample::select(WITH_SECRETS), 0..60usize, 0..40usize), 1..6),
        ) {
            let command: String = pieces.iter().flat_map(|&(case, skip, take)| case.chars().skip(skip).take(take)).collect();
            prop_assert!(!Secrets::default().mask_command(&command).contains(char::REPLACEMENT_CHARACTER));
        }
    }
}
