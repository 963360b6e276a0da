//! Judges which environment variables may hold a secret, for a caller that would rather lose one than keep a secret.

use std::ffi::OsStr;
use std::sync::LazyLock;

use regex::Regex;

use super::Secrets;
use super::look::holds_random_text;
use super::names::is_secret_name;
use super::values::is_path;

/// Names that are too common in output to mask by, but reason enough not to store a value.
static DOUBTFUL_NAME: LazyLock<Regex> =
    LazyLock::new(|| pattern("(?i-u)pass|phrase|mnemonic|(^|_)(pin|seed|salt|otp|totp)(_|$)"));

/// A user and a password, even a default one: in a URL, `me:pw@proxy`, Oracle's `me/pw@db`, and curl's `-u me:pw`.
static LOGIN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        "://[^ /@]*:[^ /@]+@|",
        r#"(^|[ =,;"'])[[:word:]][[:word:].%+-]*(:[^ /@][^ @]*|/[^ /@]+)@|(^| )(-[uU]|--(proxy-)?user)[ =]?[^ ]+:[^ ]"#,
    ))
});

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// The names of the variables that have a secret's name, hold a secret or a password, or hold what may be a key.
pub fn secret_looking<'a>(variables: &[(&'a str, &'a str)]) -> Vec<&'a str> {
    let secrets = Secrets::of_environment(variables.iter().map(|(name, value)| (OsStr::new(name), OsStr::new(value))));
    let is_suspect = |(name, value): &&(&str, &str)| {
        is_secret_name(name)
            || DOUBTFUL_NAME.is_match(name)
            || LOGIN.is_match(value)
            || may_hold_key(value)
            || secrets.clone().mask_command(value) != *value
    };
    variables.iter().filter(is_suspect).map(|(name, _)| *name).collect()
}

/// Paths do not count: package managers put hashes in them. Of `C:\a`, the piece after the colon is `\a`.
fn may_hold_key(value: &str) -> bool {
    let mut pieces = value.split([' ', ':', '=', ';', ',']).map(str::as_bytes);
    pieces.any(|piece| !is_path(piece) && !piece.starts_with(b"\\") && holds_random_text(piece))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_found_by_name_by_value_and_by_shape() {
        let variables = [
            ("DEMO_TOKEN", "canary-word"),
            ("POSTGRES_PASSWORD", "postgres"),
            ("COPY", "prefix canary-word"),
            ("https_proxy", "http://me:pw@proxy:3128"),
            ("DATABASE_URL", "postgres://postgres:postgres@db"),
            ("http_proxy", "me:pw@proxy:3128"),
            ("DB", "root:pw@tcp(localhost:3306)/db"),
            ("ORACLE_CONN", "app/pw@orcl"),
            ("CURL_OPTS", "-s -u me:pw"),
            ("DBPASS", "word"),
            ("VAULT_PIN", "1234"),
            ("SEED_PHRASE", "some plain words"),
            ("ODBC", "Server=db;Password=canary3333"),
            ("TOOL_OPTS", "--verbose --password=abc"),
            ("VAULT_SESSION", "q3ZrT8bW1xLm0aKd7YpE2vNc5HsU9gJf4RiO6tXw+/A="),
            ("SERVICE", "9f8a7c1e4b2d6f30a5c8e1b7d4f2a690"),
            ("ACCOUNT", "3f2b8c1a-7d4e-4a9b-b6c5-0e1f2a3d4c5b"),
            ("TRACKER_DSN", "https://9f8a7c1e4b2d6f30a5c8e1b7d4f2a690@errors.example/4"),
            ("PING_URL", "https://ping.example/9f8a7c1e4b2d6f30a5c8e1b7d4f2a690"),
        ];
        assert_eq!(secret_looking(&variables), variables.map(|(name, _)| name));
    }

    #[test]
    fn what_profiles_usually_export_is_not_suspect() {
        let variables = [
            ("JAVA_HOME", "/usr/lib/jvm/java-17-openjdk-amd64"),
            ("JAVA_OPTS", "-Xmx4g -XX:+UseContainerSupport -XX:MaxRAMPercentage=75.0"),
            ("LOCALE_ARCHIVE", "/nix/store/9f8a7c1e4b2d6f30a5c8e1b7d4f2a690-glibc/lib/locale/locale-archive"),
            ("ANDROID_HOME", "/Users/a/Library/Android/sdk/9f8a7c1e4b2d6f30a5c8e1b7d4f2a690"),
            ("DOCKER_HOST", "unix:///run/user/1000/docker.sock"),
            ("SSH_AUTH_SOCK", "/tmp/ssh-Xk3bT9qLm2Zr/agent.41277"),
            ("CARGO_BUILD_TARGET", "x86_64-unknown-linux-gnu"),
            ("GOPRIVATE", "code.example/team1/*,code.example/team2/backend-services"),
            ("https_proxy", "http://proxy.example:3128"),
            ("LS_COLORS", "rs=0:di=01;34:ln=01;36:*.tar=01;31"),
            ("LDFLAGS", "-L/opt/homebrew/opt/openssl@3/lib"),
            ("PKG_CONFIG_PATH", "/opt/lib:/opt/homebrew/opt/openssl@3/lib"),
            ("DOCKER_HOST_2", "ssh://me@box"),
            ("EMAIL", "me@example.com"),
            ("PIPENV_VENV_IN_PROJECT", "1"),
            ("LANG", "en_US.UTF-8"),
            ("AWS_PROFILE", "team-dev-123456789012-admin"),
        ];
        assert_eq!(secret_looking(&variables), [""; 0]);
    }
}
