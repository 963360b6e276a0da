//! Judges whether a name announces a secret, and of what kind.

use super::vocabulary::{ends_with_any, is_among, is_number, words};

/// A word that ends like this names a password, as in `PGPASSWORD`.
const PASSWORD_ENDINGS: &[&str] = &["password", "passwd", "passphrase", "passcode"];
/// Short for a password at the end of a name, also run together with it: `DB_PASS`, `ADMINPASS`, `rootpw`.
const SHORT_PASSWORDS: &[&str] = &["pass", "pwd", "pw"];
/// Before `PASS`, these make it another word, a round of some work, or a count of tests.
#[rustfmt::skip]
const OTHER_PASSES: &[&str] = &[
    "by", "com", "encom", "sur", "tres", "over", "under", "ask", "get", "no", "low", "high", "band", "multi", "single",
    "sub", "one", "two", "first", "second", "last", "next", "final", "each", "per", "pre", "post", "forward",
    "backward", "render", "shadow", "depth", "compute", "compiler", "optimization", "num", "total", "count", "must",
];
/// Before the word for a password, these make the name a switch, an action or an error.
#[rustfmt::skip]
const ABOUT_PASSWORDS: &[&str] = &[
    "show", "hide", "toggle", "use", "is", "has", "ask", "require", "forgot", "change", "invalid", "wrong", "incorrect",
    "missing", "weak", "enter", "update",
];
const SECRET_ENDINGS: &[&str] = &["token", "secret", "apikey", "secretkey", "accesskey", "privatekey", "authkey"];
const SECRET_WORDS: &[&str] = &["secrets", "credential", "credentials", "creds", "webhook"];
/// These name a secret only as the last word: `NPM_AUTH` does, `AUTH_DOMAIN` does not.
const SECRET_LAST_WORDS: &[&str] = &["psk", "auth", "authorization", "cookie", "bearer"];
/// These name a secret only as the last of several words: `GH_PAT` does, `PAT` does not.
const QUALIFIED_LAST_WORDS: &[&str] = &["pat", "key", "keys", "salt"];
/// Before `KEY` anywhere in a name, these make it a secret.
const SECRET_KEYS: &[&str] = &["api", "private", "access", "master", "encryption"];
/// Before a last `KEY` or `TOKEN`, these say that it lets its holder in.
#[rustfmt::skip]
const GRANTING: &[&str] = &[
    "api", "private", "access", "master", "encryption", "secret", "signing", "auth", "app", "license", "account",
    "admin", "service", "refresh", "session", "bearer", "bot", "oauth", "deploy", "personal",
];
/// Before `SECRET`, these say that it is the secret itself, which a person may have chosen, and not the name of one.
const CHOSEN_SECRETS: &[&str] = &["jwt", "client", "app", "api", "session", "cookie", "signing", "shared", "consumer"];
/// After the word for a secret, these only say which one it is, or how it is written.
#[rustfmt::skip]
const VARIANTS: &[&str] = &[
    "prod", "production", "dev", "staging", "test", "live", "local", "old", "new", "base", "b", "value", "data",
];
/// Tokens of a tokenizer, of a listing's pages or of a request that may be repeated,
/// and the names of Kubernetes secrets.
#[rustfmt::skip]
const PLAIN_TOKENS: &[&str] = &[
    "pad", "eos", "bos", "unk", "sep", "cls", "mask", "start", "stop", "end", "next", "page", "pagination",
    "continuation", "idempotency", "change", "request", "action", "sync", "cursor", "existing", "pull", "tls",
];
/// Keys that are no secret. `s` is `S3` without its number.
#[rustfmt::skip]
const PLAIN_KEYS: &[&str] = &[
    "public", "pub", "publishable", "cache", "sort", "primary", "foreign", "partition", "gpg", "host", "project",
    "object", "s", "idempotency", "routing", "recv", "prefix", "issue",
];
/// A name that ends like this says something about a secret and does not hold it.
#[rustfmt::skip]
const DESCRIPTIONS: &[&str] = &[
    "file", "path", "dir", "directory", "url", "uri", "endpoint", "host", "port", "id", "name", "user", "username",
    "type", "kind", "mode", "method", "format", "length", "size", "limit", "count", "ttl", "timeout", "expiry",
    "expiration", "lifetime", "enabled", "disabled", "required", "stdin", "fd", "env", "var", "command", "cmd",
    "helper", "provider", "backend", "store", "source", "header", "prefix", "prompt", "policy", "region", "arn",
    "version", "issuer", "audience", "scope", "scopes", "algorithm", "namespace", "spec", "address",
];

/// What a secret name holds, which decides how much a value must look like a secret.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    /// What a person may have chosen, so even a word: `DB_PASSWORD`.
    Password,
    /// What a service hands out: `API_KEY`.
    Credential,
    /// A URL that lets its holder in: `SLACK_WEBHOOK_URL`.
    Address,
    /// Perhaps a key, and perhaps a column or a lexer's token: `group_key`, `token`.
    Possible,
}

/// Whether a variable, option, header or field of this name holds a secret.
pub fn is_secret_name(name: impl AsRef<[u8]>) -> bool {
    kind_of(name.as_ref()).is_some()
}

/// `None` unless the name announces a secret.
pub(super) fn kind_of(name: &[u8]) -> Option<Kind> {
    let words: Vec<_> = words(name).filter(|word| !is_number(word)).collect();
    let (&last, before) = words.split_last()?;
    let has = |list: &[&str]| words.iter().any(|word| is_among(word, list));
    if has(&["webhook"]) && is_among(last, &["webhook", "url"]) {
        return Some(Kind::Address);
    }
    let is_key = |word: &[u8]| is_among(word, &["key", "keys"]);
    let names_secret = |word: &&[u8]| ends_with_any(word, PASSWORD_ENDINGS) || ends_with_any(word, SECRET_ENDINGS);
    let is_secret = words.iter().any(names_secret)
        || has(SECRET_WORDS)
        || is_short_password(last, before.last().copied())
        || is_among(last, SECRET_LAST_WORDS)
        || (!before.is_empty() && is_among(last, QUALIFIED_LAST_WORDS) && !(is_key(last) && has(PLAIN_KEYS)))
        || words.windows(2).any(|pair| is_among(pair[0], SECRET_KEYS) && is_key(pair[1]))
        || words.ends_with(&[b"key", b"data"]);
    if !is_secret || is_plain_token(&words) || is_among(last, DESCRIPTIONS) {
        return None;
    }

    let at = words.iter().rposition(|word| !is_among(word, VARIANTS))?;
    let follows = |list: &[&str]| at > 0 && is_among(words[at - 1], list);
    let (word, is_upper_case) = (words[at], !name.iter().any(u8::is_ascii_lowercase));
    let is_password = ends_with_any(word, PASSWORD_ENDINGS)
        || is_short_password(word, words[..at].last().copied())
        || is_among(word, &["psk"])
        || (is_among(word, &["secret"]) && follows(CHOSEN_SECRETS));
    let is_credential = match word {
        _ if is_key(word) => follows(GRANTING),
        _ if is_among(word, &["token"]) => is_upper_case || follows(GRANTING),
        _ => ends_with_any(word, SECRET_ENDINGS) || is_among(word, &["auth", "authorization", "pat", "bearer"]),
    };
    Some(if is_password && !follows(ABOUT_PASSWORDS) {
        Kind::Password
    } else if is_credential {
        Kind::Credential
    } else {
        Kind::Possible
    })
}

fn is_short_password(word: &[u8], previous: Option<&[u8]>) -> bool {
    let Some(ending) = SHORT_PASSWORDS.iter().find(|ending| ends_with_any(word, &[ending])) else { return false };
    let owner = Some(&word[..word.len() - ending.len()]).filter(|stem| !stem.is_empty()).or(previous);
    match (owner, *ending) {
        (Some(owner), "pass") => !is_among(owner, OTHER_PASSES),
        // `PWD` and `OLDPWD` are folders.
        (Some(_), _) => !is_among(word, &["oldpwd", "getpwd", "getpw"]),
        (None, ending) => ending == "pass",
    }
}

/// Whether a name ends in a token that lets nobody in, as `next token` does.
pub(super) fn is_plain_token(words: &[&[u8]]) -> bool {
    matches!(words, [.., before, last] if is_among(last, &["token", "secret"]) && is_among(before, PLAIN_TOKENS))
}

/// Whether all that speaks for a secret is a last word that many other things have, as in `--group-key`.
pub(super) fn merely_ends_in_key(name: &[u8]) -> bool {
    let last = words(name).skip(1).last();
    kind_of(name) == Some(Kind::Possible) && last.is_some_and(|last| is_among(last, &["key", "keys", "token", "salt"]))
}

pub(super) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_hold_secrets() {
        let names = "DEMO_TOKEN GITHUB_TOKEN PGPASSWORD MYSQL_PWD AWS_SECRET_ACCESS_KEY OPENAI_API_KEY STRIPE_KEY \
                     SECRET_KEY_BASE DB_PASS npm_config__authToken apiKey X-Api-Key client-secret GH_PAT API_KEY_2 \
                     TOKEN2 API_KEY_PROD SLACK_WEBHOOK_URL SSHPASS REDISCLI_AUTH ADMINPASS DBPWD rootpw psk AUTH_SALT";
        for name in names.split_whitespace() {
            assert!(is_secret_name(name), "{name}");
        }
    }

    #[test]
    fn names_that_do_not() {
        let names = "PWD OLDPWD PATH SSH_AUTH_SOCK GIT_AUTHOR_NAME TOKENIZERS_PARALLELISM MAX_TOKENS XAUTHORITY key \
                     GIT_ASKPASS PASSWORD_STORE_DIR GITHUB_TOKEN_FILE AWS_ACCESS_KEY_ID GPG_KEY SSH_PUBLIC_KEY S3_KEY \
                     password-stdin KEYTIMEOUT MONKEY BYPASS AUTH_DOMAIN sortKey \
                     NextToken pad-token existingSecret COMPASS RENDER_PASS TOKEN_ADDRESS é _";
        for name in names.split_whitespace() {
            assert!(!is_secret_name(name), "{name}");
        }
    }

    #[test]
    fn names_say_what_kind_of_secret_they_hold() {
        for (kind, names) in [
            (Kind::Password, "PGPASSWORD db.pass jwtSecret DB_PASSWORD_PROD password2"),
            (Kind::Credential, "GITHUB_TOKEN apiKey SECRET_KEY_BASE _authToken secret Authorization"),
            (Kind::Address, "SLACK_WEBHOOK_URL"),
            (Kind::Possible, "STRIPE_KEY token lock_token password_help secretKeyRef"),
        ] {
            names.split(' ').for_each(|name| assert_eq!(kind_of(name.as_bytes()), Some(kind), "{name}"));
        }
    }
}
