//! Judges whether a name announces a secret, and whether a value could be one.

/// A word that ends like this names a secret, as in `PGPASSWORD`.
const SECRET_ENDINGS: &[&str] = &["token", "secret", "password", "passwd", "passphrase", "apikey", "secretkey"];
const SECRET_WORDS: &[&str] = &["secrets", "credential", "credentials", "creds", "webhook"];
/// These name a secret only as the last word: `NPM_AUTH` does, `AUTH_DOMAIN` does not.
const SECRET_LAST_WORDS: &[&str] = &["pass", "sshpass", "auth", "authorization", "cookie", "bearer"];
/// These name a secret only as the last of several words: `MYSQL_PWD` does, `PWD` does not.
const QUALIFIED_LAST_WORDS: &[&str] = &["pwd", "pw", "pat", "key", "keys"];
/// Before `KEY` anywhere in a name, these make it a secret.
const SECRET_KEYS: &[&str] = &["api", "private", "access", "master", "encryption"];
#[rustfmt::skip]
const PLAIN_KEYS: &[&str] = &[
    "public", "pub", "publishable", "cache", "sort", "primary", "foreign", "partition", "gpg", "host", "project",
    "object", "s3", "idempotency", "routing", "recv", "prefix", "issue",
];
/// A name that ends like this says something about a secret and does not hold it.
#[rustfmt::skip]
const DESCRIPTIONS: &[&str] = &[
    "file", "path", "dir", "directory", "url", "uri", "endpoint", "host", "port", "id", "name", "user", "username",
    "type", "kind", "mode", "method", "format", "length", "size", "limit", "count", "ttl", "timeout", "expiry",
    "expiration", "lifetime", "enabled", "disabled", "required", "stdin", "fd", "env", "var", "command", "cmd",
    "helper", "provider", "backend", "store", "source", "header", "prefix", "prompt", "policy", "region", "arn",
    "version", "issuer", "audience", "scope", "scopes", "algorithm", "namespace",
];
/// Common defaults and switches, which are not masked, since that would blot out ordinary words all over the output.
#[rustfmt::skip]
const ORDINARY_VALUES: &[&str] = &[
    "password", "postgres", "postgresql", "rabbitmq", "changeme", "disabled", "required", "optional", "undefined",
    "localhost", "development", "production", "placeholder", "keychain", "basic-auth", "oauth2", "not-needed",
];

/// Whether a variable, option, header or field of this name holds a secret.
pub fn is_secret_name(name: impl AsRef<[u8]>) -> bool {
    let words = split_name(name.as_ref());
    let Some(&last) = words.last() else { return false };
    if is_among(last, DESCRIPTIONS) {
        // Whoever has a webhook's address can post to it.
        return is_among(last, &["url"]) && words.iter().any(|word| is_among(word, &["webhook"]));
    }
    let is_key = |word: &[u8]| is_among(word, &["key", "keys"]);
    let is_plain_key = is_key(last) && words.iter().any(|word| is_among(word, PLAIN_KEYS));
    words.iter().any(|word| is_among(word, SECRET_WORDS) || SECRET_ENDINGS.iter().any(|end| ends_with(word, end)))
        || is_among(last, SECRET_LAST_WORDS)
        || (words.len() > 1 && is_among(last, QUALIFIED_LAST_WORDS) && !is_plain_key)
        || words.windows(2).any(|pair| is_among(pair[0], SECRET_KEYS) && is_key(pair[1]))
}

/// Whether a value is unusual enough to be masked wherever it appears.
pub(super) fn is_distinctive(value: &[u8]) -> bool {
    let shortest = if value.iter().all(|byte| byte.is_ascii_digit() || *byte == b'.') {
        10
    } else if value.iter().any(u8::is_ascii_digit) {
        6
    } else {
        8
    };
    value.len() >= shortest && !is_switch_or_path(value) && !is_among(value, ORDINARY_VALUES)
}

/// Whether a value is plainly no secret, whatever its name says.
pub(super) fn is_switch_or_path(value: &[u8]) -> bool {
    let switches = ["", "0", "1", "true", "false", "yes", "no", "on", "off", "none", "null"];
    is_among(value, &switches) || is_path(value) || value.starts_with(super::marks::OPENING.as_bytes())
}

fn is_path(value: &[u8]) -> bool {
    match value {
        [b'.' | b'~', b'/' | b'\\', ..] | [b'.', b'.', b'/' | b'\\', ..] => true,
        [drive, b':', b'\\' | b'/', ..] => drive.is_ascii_alphabetic(),
        // One base64 key in 64 starts with a slash too, but not with a folder's name.
        [b'/', _, rest @ ..] => {
            let folder = rest.split(|byte| *byte == b'/').next().unwrap_or_default();
            folder.len() >= 2 && folder.iter().all(|byte| byte.is_ascii_lowercase() || b"._-".contains(byte))
        }
        _ => false,
    }
}

/// Splits `A_B`, `a-b`, `a.b` and `aB` into words, without the digits that number them.
fn split_name(name: &[u8]) -> Vec<&[u8]> {
    let parts = name.split(|byte| !byte.is_ascii_alphanumeric());
    let words = parts.flat_map(|part| part.chunk_by(|a, b| !(a.is_ascii_lowercase() && b.is_ascii_uppercase())));
    let unnumbered = words.filter_map(|word| match word.iter().rposition(|byte| !byte.is_ascii_digit())? {
        // The digits after a single letter are part of the word, as in `S3`.
        0 => Some(word),
        last => Some(&word[..=last]),
    });
    unnumbered.collect()
}

fn is_among(word: &[u8], list: &[&str]) -> bool {
    list.iter().any(|entry| word.eq_ignore_ascii_case(entry.as_bytes()))
}

fn ends_with(word: &[u8], ending: &str) -> bool {
    word.len().checked_sub(ending.len()).is_some_and(|start| word[start..].eq_ignore_ascii_case(ending.as_bytes()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_hold_secrets() {
        let names = "DEMO_TOKEN GITHUB_TOKEN PGPASSWORD MYSQL_PWD AWS_SECRET_ACCESS_KEY OPENAI_API_KEY STRIPE_KEY \
                     SECRET_KEY_BASE DB_PASS npm_config__authToken apiKey X-Api-Key client-secret GH_PAT API_KEY_2 \
                     TOKEN2 API_KEY_PROD SLACK_WEBHOOK_URL SSHPASS REDISCLI_AUTH";
        for name in names.split_whitespace() {
            assert!(is_secret_name(name), "{name}");
        }
    }

    #[test]
    fn names_that_do_not() {
        let names = "PWD OLDPWD PATH SSH_AUTH_SOCK GIT_AUTHOR_NAME TOKENIZERS_PARALLELISM MAX_TOKENS XAUTHORITY key \
                     GIT_ASKPASS PASSWORD_STORE_DIR GITHUB_TOKEN_FILE AWS_ACCESS_KEY_ID GPG_KEY SSH_PUBLIC_KEY S3_KEY \
                     password-stdin KEYTIMEOUT MONKEY BYPASS AUTH_DOMAIN sortKey é _";
        for name in names.split_whitespace() {
            assert!(!is_secret_name(name), "{name}");
        }
    }

    #[test]
    fn short_and_ordinary_values_are_not_distinctive() {
        for value in ["false", "admin", "Postgres", "4096000", "/run/secrets/db", "/Users/a/k", "~/.key", r"C:\keys\a"]
        {
            assert!(!is_distinctive(value.as_bytes()), "{value}");
        }
        for value in ["hunter2", "swordfish", "canary-0000-1111", "/Jalr8UtnFEMI/K7MDENG", "48151623420"] {
            assert!(is_distinctive(value.as_bytes()), "{value}");
        }
    }
}
