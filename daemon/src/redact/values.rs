//! Values that are no secret whatever their name says: switches, paths, templates and well-known examples.

use super::look::{Look, is_scrambled};
use super::marks::OPENING;
use super::vocabulary::{contains_any, ends_with_any, has_digit, is_among, is_number, words};

/// Switches, types, and the defaults that every tutorial has.
#[rustfmt::skip]
const ORDINARY: &[&str] = &[
    "", "0", "1", "true", "false", "yes", "no", "on", "off", "none", "null", "nil", "undefined", "empty", "unset",
    "enabled", "disabled", "required", "optional", "inherit", "include", "omit", "always", "never", "unknown",
    "missing", "invalid", "incorrect", "expired", "accepted", "rejected", "unchanged", "configured", "generated",
    "encrypted", "plaintext", "sensitive", "hidden", "masked", "filtered", "prompt", "stdin", "string", "boolean",
    "localhost", "development", "production", "keychain", "basic-auth", "oauth2", "not-needed", "postgres",
    "postgresql", "mysql", "mariadb", "mongo", "redis", "rabbitmq", "guest", "minioadmin", "tiger", "changeit",
    "notasecret", "ubuntu", "vagrant", "raspberry", "wordpress", "neo4j", "elastic", "grafana", "airflow", "keycloak",
    "hashed", "bcrypt", "scrypt", "argon2", "pbkdf2", "basic", "digest", "bearer", "ntlm", "negotiate", "kerberos",
    "oauth", "passed", "failed", "skipped", "my-secret-pw",
];
/// A value with one of these words asks to be replaced.
#[rustfmt::skip]
const REQUESTS: &[&str] = &[
    "your", "here", "example", "sample", "placeholder", "dummy", "change", "changeme", "changethis", "replace",
    "replaceme", "insert", "todo", "tbd", "redacted", "xxx",
];
/// A value of only these words says what belongs in its place, as `mypassword` and `API_KEY` do.
#[rustfmt::skip]
const GENERIC: &[&str] = &[
    "password", "passwd", "passphrase", "pass", "pwd", "secret", "token", "key", "api", "access", "auth", "client",
    "my", "your", "the", "some", "a", "db", "user", "name", "admin", "root", "test", "dev", "default", "new", "old",
    "value", "foo", "bar", "testing", "random", "fake", "wrong",
];
const FILE_ENDINGS: &[&str] =
    &[".pem", ".key", ".crt", ".p12", ".jks", ".json", ".txt", ".yml", ".yaml", ".env", ".html", ".js", ".ts", ".py"];

/// Whether a value is plainly no secret.
pub(super) fn is_harmless(value: &[u8]) -> bool {
    is_path(value) || ends_with_any(value, FILE_ENDINGS) || is_placeholder(value)
}

/// Whether a value stands in for a secret: a template, an example or a default.
pub(super) fn is_placeholder(value: &[u8]) -> bool {
    is_among(value.strip_suffix(b"!").unwrap_or(value), ORDINARY)
        || is_template(value)
        || is_example(value)
        || is_generic(value)
}

/// Whether a value is unusual enough to be masked wherever it appears.
pub(super) fn is_distinctive(value: &[u8]) -> bool {
    let shortest = if value.iter().all(|byte| byte.is_ascii_digit() || *byte == b'.') {
        10
    } else if has_digit(value) {
        6
    } else {
        8
    };
    value.len() >= shortest && !is_harmless(value)
}

pub(super) fn is_path(value: &[u8]) -> bool {
    match value {
        [b'.' | b'~', b'/' | b'\\', ..] | [b'.', b'.', b'/' | b'\\', ..] => true,
        [drive, b':', b'\\' | b'/', ..] => drive.is_ascii_alphabetic(),
        // One base64 key in 64 starts with a slash too, but not with a folder's name. `//host` is no folder either.
        [b'/', b'/', b'/', rest @ ..] | [b'/', rest @ ..] => match rest.split(|byte| *byte == b'/').next() {
            Some([_, name @ ..]) => {
                !name.is_empty() && name.iter().all(|it| it.is_ascii_lowercase() || b"._-".contains(it))
            }
            _ => false,
        },
        _ => false,
    }
}

/// `$PW`, `$1`, `$(cat f)` and `$this->password`, but not `$2b$12$…` or `$ecr3t!`.
pub(super) fn is_variable(value: &[u8]) -> bool {
    let is_name = |name: &[u8]| name.len() <= 2 || Look::of(name).is_wordy();
    match value {
        [b'$', b'(', .., b')'] | [b'$', b'{', .., b'}'] => true,
        _ if is_scrambled(value) => false,
        [b'$', b'(' | b'{', ..] => true,
        [b'$', rest @ ..] => rest.split(|byte| b"$->[]'\"".contains(byte)).all(is_name),
        _ => false,
    }
}

/// Whether the value is one that documentation shows, or is blanked out.
pub(super) fn is_example(value: &[u8]) -> bool {
    let longest_blank = value.chunk_by(|a, b| a == b).filter(|run| b"xX*".contains(&run[0])).map(<[u8]>::len).max();
    // A word that touches a digit is part of a password: `Here4Good`.
    let mut plain_parts = value.split(|byte| !byte.is_ascii_alphanumeric()).filter(|part| !has_digit(part));
    longest_blank.is_some_and(|length| length >= 8 || (length >= 3 && length * 4 >= value.len()))
        || value.iter().all(|byte| b"*.-_#?0 ".contains(byte))
        || value.ends_with(b"...")
        || contains_any(value, &["EXAMPLE", "…", "••", OPENING])
        || (plain_parts.any(|part| words(part).any(|word| is_among(word, REQUESTS))) && is_plain_text(value))
}

fn is_plain_text(value: &[u8]) -> bool {
    value.split(|byte| b" !".contains(byte)).all(|part| part.is_empty() || Look::of(part).is_wordy())
}

fn is_generic(value: &[u8]) -> bool {
    /// Short enough that trying every way to split it costs nothing.
    const LONGEST: usize = 32;
    fn is_run_together(word: &[u8]) -> bool {
        let rest_after = |start: &&str| word.split_at_checked(start.len()).filter(|(it, _)| is_among(it, &[start]));
        word.is_empty() || GENERIC.iter().filter_map(rest_after).any(|(_, rest)| is_run_together(rest))
    }
    value.len() <= LONGEST && value.split(|byte| b"_-. ".contains(byte)).all(is_run_together)
}

/// Whether the value is, or holds, a place that something else fills in.
fn is_template(value: &[u8]) -> bool {
    let is_name = |name: &[u8]| is_plain_text(name) || (name.len() <= 2 && is_number(name));
    let holds_name_in = |open: &str, close: u8| {
        memchr::memmem::find_iter(value, open).any(|at| {
            let rest = &value[at + open.len()..];
            // Passwords have letters between brackets too, so where digits are around, it takes more to be sure.
            memchr::memchr(close, rest).is_some_and(|end| {
                let name = rest[..end].split(|byte| b":!|([".contains(byte)).next().unwrap_or_default();
                is_name(name)
                    && ((open.len() > 1 && name.len() > 2) || !has_digit(&value[..at]) && !has_digit(&rest[end..]))
            })
        })
    };
    match value {
        [b'$' | b'#' | b'%', b'{', .., b'}'] | [b'{', b'{', .., b'}', b'}'] => true,
        _ if is_scrambled(value) => false,
        [b'{', b'{' | b'%', ..] | [b'<', b'%' | b'|', ..] => true,
        [b'%', b's' | b'v' | b'q' | b'r' | b'd' | b'@'] | [b'%', _, b'$', b's'] => true,
        [b'%', name @ .., b'%'] | [b'@', name @ .., b'@'] | [b'_', b'_', name @ .., b'_', b'_'] if is_name(name) => {
            true
        }
        [b'[', name @ .., b']'] | [b'(', name @ .., b')'] | [b'<', name @ .., b'>'] if is_name(name) => true,
        _ => {
            (contains_any(value, &["{{"]) && contains_any(value, &["}}"]))
                || (contains_any(value, &["%s"]) && !has_digit(value))
                || [("{", b'}'), ("${", b'}'), ("#{", b'}'), ("%(", b')'), ("$(", b')'), ("<", b'>')]
                    .iter()
                    .any(|it| holds_name_in(it.0, it.1))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn templates_examples_and_defaults_are_harmless() {
        let values = "%(pw)s %s {pw} {} {0} ${PW} ${PW:-x1} {{x}} <password> #{x} %PW% @PW@ __PW__ [hidden] pre-{name} \
                      postgres guest changeme CHANGE_ME your-api-key-here xxxx sk-xxxxxxxx **** ... mypassword DB_PASS \
                      AKIAIOSFODNN7EXAMPLE [REDACTED] ghp_[REDACTED:2] certs/a.pem /run/secrets/db /Users/a/k ~/.key \
                      ubuntu my-secret-pw Required!";
        values.split_whitespace().for_each(|value| assert!(is_harmless(value.as_bytes()), "{value}"));
    }

    #[test]
    fn short_values_are_not_distinctive() {
        for value in ["false", "admin", "Postgres", "4096000", "plum", r"C:\keys\a"] {
            assert!(!is_distinctive(value.as_bytes()), "{value}");
        }
        let values = "hunter2 swordfish canary-0000-1111 /Jalr8UtnFEMI/K7MDENG 48151623420 password123 k9{a}7%sQ<b> \
                      example-q8Zr2LmV0aXw";
        values.split_whitespace().for_each(|value| assert!(is_distinctive(value.as_bytes()), "{value}"));
    }
}
