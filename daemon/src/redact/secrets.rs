//! The values known to be secret in one run, taken from its environment and its command text.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::findings::Span;
use super::known::{Known, Pattern};
use super::look::Look;
use super::marks::{Identity, Marks};
use super::names::is_secret_name;
use super::values::{is_distinctive, is_harmless};
use super::{Masker, arguments, formats, piped, settings, words};

/// The longest value kept whole. Longer ones become overlapping pieces, which bounds what a [`Masker`] holds back.
const LONGEST_PIECE: usize = 1024;
/// The shortest line that is masked in a value of several. Shorter ones are structure, such as a JSON key's braces.
const SHORTEST_LINE: usize = 16;
/// The most values that are known. Each costs a pass over the output, and a command may write a whole file of them.
const MOST_KNOWN: usize = 1024;

/// Values to mask wherever they appear, and the marks given so far. No value holds a line break, so masking keeps the
/// number of lines.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Secrets {
    values: BTreeSet<Known>,
    /// `values` made ready for a search, once there is one.
    #[serde(skip)]
    patterns: Option<Arc<[Pattern]>>,
    pub(super) marks: Marks,
}

impl Secrets {
    /// The values of secret-looking variables, and the passwords inside any variable's URLs and connection strings.
    pub fn of_environment<'a>(variables: impl IntoIterator<Item = (&'a OsStr, &'a OsStr)>) -> Secrets {
        let mut secrets = Secrets::default();
        for (name, value) in variables {
            let value = value.as_encoded_bytes();
            if is_secret_name(name.as_encoded_bytes()) {
                secrets.add(value);
            }
            formats::url_passwords(value).iter().for_each(|(_, password)| secrets.add(password));
            arguments::secret_fields(value).into_iter().for_each(|field| secrets.add(&value[field]));
        }
        secrets
    }

    /// Adds the passwords in a command, so that they are masked in its output too.
    pub fn add_from_command(&mut self, command: &str) {
        self.learn_from(command.as_bytes());
    }

    /// Adds the passwords in a command's standard input, if the command reads any from there.
    pub fn add_from_input(&mut self, command: &str, input: &str) {
        let commands = words::split(command.as_bytes());
        let unfed = commands.iter().filter(|command| command.input.is_none() && command.piped_from.is_empty());
        for reads in unfed.filter_map(|command| piped::reads(&command.words)) {
            let passwords = piped::passwords(input.as_bytes(), reads);
            passwords.into_iter().for_each(|password| self.add_password(&input.as_bytes()[password]));
        }
    }

    /// Adds the secret settings and the passwords of the URLs in a file's text.
    pub fn add_from_settings(&mut self, text: &[u8]) {
        settings::values(text).iter().for_each(|value| self.add(value));
        formats::url_passwords(text).iter().for_each(|(_, password)| self.add(password));
    }

    /// Adds what is certainly a password. One that is too short to mask everywhere is masked as a word of its own.
    pub fn add_password(&mut self, password: &[u8]) {
        let password = password.trim_ascii();
        let shortest = if matches!(Look::of(password), Look::Word | Look::Number) { 4 } else { 3 };
        if is_distinctive(password) {
            self.add(password);
        } else if password.len() >= shortest && !is_harmless(password) && !password.iter().any(u8::is_ascii_control) {
            self.insert(Known { text: password.to_vec(), identity: Identity::of(password), is_whole_word: true });
        }
    }

    /// The command without its passwords, however short, and without anything that [`Self::mask`] hides.
    pub fn mask_command(&mut self, command: &str) -> String {
        let spans = self.learn_from(command.as_bytes());
        String::from_utf8_lossy(&Masker::mask_with_spans(self, command.as_bytes(), spans)).into_owned()
    }

    /// The bytes with these values, well-known token formats and secret settings masked.
    pub fn mask(&mut self, bytes: &[u8]) -> Vec<u8> {
        let (mut masker, mut masked) = (Masker::default(), Vec::with_capacity(bytes.len()));
        masker.push(self, bytes, &mut masked);
        masker.finish(self, &mut masked);
        masked
    }

    /// The highest number that a mark has been given, or 0 if nothing has been masked.
    pub fn highest_mark(&self) -> u32 {
        self.marks.highest
    }

    pub(super) fn patterns(&mut self) -> &[Pattern] {
        self.patterns.get_or_insert_with(|| self.values.iter().map(Pattern::new).collect())
    }

    /// Adds the passwords in a command, and returns where its arguments have them.
    fn learn_from(&mut self, command: &[u8]) -> Vec<Span> {
        let arguments = arguments::find(command);
        for argument in &arguments {
            if argument.is_input { self.add_password(&argument.value) } else { self.add(&argument.value) }
        }
        settings::values(command).iter().for_each(|value| self.add(value));
        arguments.into_iter().map(|argument| Span::found(argument.source, &argument.value)).collect()
    }

    fn insert(&mut self, known: Known) {
        if self.values.len() < MOST_KNOWN && self.values.insert(known) {
            self.patterns = None;
        }
    }

    fn add(&mut self, value: &[u8]) {
        let value = value.trim_ascii();
        for line in value.split(|byte| b"\r\n".contains(byte)).map(<[u8]>::trim_ascii) {
            let is_structure = line.len() < value.len() && (line.len() < SHORTEST_LINE || line.starts_with(b"-----"));
            if is_structure || !is_distinctive(line) {
                continue;
            }
            let last_start = line.len().saturating_sub(LONGEST_PIECE);
            for start in (0..last_start).step_by(LONGEST_PIECE - 1).chain([last_start]) {
                let text = line[start..line.len().min(start + LONGEST_PIECE)].to_vec();
                self.insert(Known { text, identity: Identity::of(line), is_whole_word: false });
            }
        }
    }
}

impl fmt::Debug for Secrets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Secrets({} hidden)", self.values.len())
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    pub fn secrets_of(variables: &[(&str, &str)]) -> Secrets {
        Secrets::of_environment(variables.iter().map(|(name, value)| (OsStr::new(name), OsStr::new(value))))
    }

    pub fn masked(secrets: &Secrets, text: &str) -> String {
        String::from_utf8(secrets.clone().mask(text.as_bytes())).unwrap()
    }

    pub fn masked_in_pieces(secrets: &Secrets, text: &str, size: usize) -> String {
        let (mut masker, mut secrets, mut out) = (Masker::default(), secrets.clone(), Vec::new());
        text.as_bytes().chunks(size).for_each(|piece| masker.push(&mut secrets, piece, &mut out));
        masker.finish(&mut secrets, &mut out);
        String::from_utf8(out).unwrap()
    }

    /// A case whose secrets are between `«` and `»`, as it is written and as it is masked.
    pub fn written_and_masked(case: &str) -> (String, String) {
        let (mut seen, mut masked) = (Vec::new(), String::new());
        for (index, part) in case.split(['«', '»']).enumerate() {
            if index % 2 == 1 && !seen.contains(&part) {
                seen.push(part);
            }
            let number = seen.iter().position(|secret| *secret == part).filter(|_| index % 2 == 1);
            masked += &number.map_or_else(|| part.to_owned(), |number| crate::redact::mark(number as u32 + 1));
        }
        (case.replace(['«', '»'], ""), masked)
    }

    #[test]
    fn an_environment_dump_loses_only_its_secrets() {
        let variables = [
            ("DEMO_TOKEN", "canary-0000-1111"),
            ("DATABASE_URL", "postgres://app:canary2222@db/app"),
            ("ODBC", "Server=db;Password=canary3333;Database=app"),
            ("PWD", "/home/ada/project"),
            ("TOKENIZERS_PARALLELISM", "false"),
            ("GOOGLE_APPLICATION_CREDENTIALS", "/etc/keys/google.json"),
            ("POSTGRES_PASSWORD", "postgres"),
        ];
        let dump = variables.map(|(_, value)| value).join(" ") + " canary2222";
        assert_eq!(
            masked(&secrets_of(&variables), &dump),
            "[REDACTED:1] postgres://app:[REDACTED:2]@db/app Server=db;Password=[REDACTED:3];Database=app \
             /home/ada/project false /etc/keys/google.json postgres [REDACTED:2]"
        );
    }

    #[test]
    fn a_value_of_several_lines_is_masked_line_by_line() {
        let secrets = secrets_of(&[("APP_SECRET", "{\n  first-canary-0000-1111\n  second-canary-0000-1111\n}\n")]);
        let on_a_terminal = "{\r\n  first-canary-0000-1111\r\n  second-canary-0000-1111\r\n}\r\n";
        assert_eq!(masked(&secrets, on_a_terminal), "{\r\n  [REDACTED:1]\r\n  [REDACTED:2]\r\n}\r\n");
    }

    #[test]
    fn a_long_value_is_one_mask() {
        let value: String = (0..2000).map(|number| format!("k{number}")).collect();
        assert_eq!(masked(&secrets_of(&[("BIG_SECRET", &value)]), &format!("<{value}>")), "<[REDACTED:1]>");
    }

    #[test]
    fn password_arguments_are_masked_in_the_output_too() {
        let mut secrets = Secrets::default();
        secrets.add_from_command("login --password='canary 2222' --token abc");
        assert_eq!(masked(&secrets, "bad password canary 2222, abc"), "bad password [REDACTED:1], abc");
    }

    #[test]
    fn a_short_password_is_masked_only_as_a_word_of_its_own() {
        let mut secrets = Secrets::default();
        ["plum", "4471", "yes", "root", "q"].iter().for_each(|password| secrets.add_password(password.as_bytes()));
        let text = "plum, plumber 44710 '4471' yes root q plum";
        assert_eq!(masked(&secrets, text), "[REDACTED:1], plumber 44710 '[REDACTED:2]' yes root q [REDACTED:1]");
        assert_eq!(masked_in_pieces(&secrets, text, 1), masked(&secrets, text));
    }

    #[test]
    fn standard_input_is_secret_only_for_a_program_that_reads_a_password() {
        for (command, expected) in [
            ("sudo -S tee f", "[REDACTED:1] ada:figJam5678"),
            ("cd /; chpasswd", "[REDACTED:1] ada:[REDACTED:2]"),
            ("sudo tee f", "figJam1234 ada:figJam5678"),
            ("cat f | sudo -S true", "figJam1234 ada:figJam5678"),
        ] {
            let mut secrets = Secrets::default();
            secrets.add_from_input(command, "figJam1234\r\nada:figJam5678\n");
            assert_eq!(masked(&secrets, "figJam1234 ada:figJam5678"), expected);
        }
    }

    #[test]
    fn values_survive_serde_and_stay_out_of_debug() {
        let mut secrets = secrets_of(&[("DEMO_TOKEN", "canary-0000-1111")]);
        secrets.mask_command("login --token abc");
        assert_eq!(format!("{secrets:?}"), "Secrets(1 hidden)");
        let mut sent: Secrets = serde_json::from_str(&serde_json::to_string(&secrets).unwrap()).unwrap();
        assert_eq!(sent.mask_command("canary-0000-1111 --token abc"), "[REDACTED:2] --token [REDACTED:1]");
    }
}
