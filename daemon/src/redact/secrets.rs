//! The values known to be secret in one run, taken from its environment and its command text.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::findings::Span;
use super::marks::Marks;
use super::names::{is_distinctive, is_secret_name};
use super::{Masker, arguments, formats};

/// The longest value kept whole. Longer ones become overlapping pieces, which bounds what a [`Masker`] holds back.
const LONGEST_PIECE: usize = 1024;
/// The shortest line that is masked in a value of several. Shorter ones are structure, such as a JSON key's braces.
const SHORTEST_LINE: usize = 16;

/// Values to mask wherever they appear. None holds a line break, so masking keeps the number of lines.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Secrets {
    values: BTreeSet<Vec<u8>>,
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
            for password in formats::url_passwords(value).into_iter().chain(arguments::secret_fields(value)) {
                secrets.add(&value[password]);
            }
        }
        secrets
    }

    /// Adds the command's password arguments, so that they are masked in its output too.
    pub fn add_from_command(&mut self, command: &str) {
        for argument in arguments::find(command.as_bytes()) {
            self.add(&argument.value);
        }
    }

    /// The command without its password arguments, however short, and without anything that [`Self::mask`] hides.
    pub fn mask_command(&mut self, command: &str) -> String {
        let mut spans = Vec::new();
        for argument in arguments::find(command.as_bytes()) {
            self.add(&argument.value);
            spans.push(Span::found(argument.source, &argument.value));
        }
        String::from_utf8_lossy(&Masker::mask_with_spans(self, command.as_bytes(), spans)).into_owned()
    }

    /// The bytes with these values and well-known token formats masked.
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

    pub(super) fn values(&self) -> impl Iterator<Item = &[u8]> {
        self.values.iter().map(Vec::as_slice)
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
                self.values.insert(line[start..line.len().min(start + LONGEST_PIECE)].to_vec());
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
    fn values_survive_serde_and_stay_out_of_debug() {
        let mut secrets = secrets_of(&[("DEMO_TOKEN", "canary-0000-1111")]);
        secrets.mask_command("login --token abc");
        assert_eq!(format!("{secrets:?}"), "Secrets(1 hidden)");
        assert_eq!(serde_json::from_str::<Secrets>(&serde_json::to_string(&secrets).unwrap()).unwrap(), secrets);
    }
}
