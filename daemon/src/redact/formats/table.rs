//! The well-known formats, each beside a sample of what follows its prefix.

use super::shapes::Shape;
use crate::redact::vocabulary::has_digit;

pub(super) struct Format {
    /// The public starts. None may start another, and past 64 in all the search loses its SIMD prefilter.
    pub prefixes: &'static [&'static str],
    pub shape: Shape,
    /// The secret is between `«` and `»`, and `{N}` stands for N random-looking letters and digits.
    #[cfg_attr(not(test), expect(dead_code))]
    sample: &'static str,
}

const fn token(
    prefixes: &'static [&'static str],
    extra: &'static str,
    shortest: usize,
    sample: &'static str,
) -> Format {
    Format { prefixes, shape: Shape::Token { extra, shortest, check: |_| true }, sample }
}

impl Format {
    /// Adds a check of the token's body, for a prefix that ordinary words have too.
    const fn only_if(mut self, condition: fn(&[u8]) -> bool) -> Format {
        if let Shape::Token { check, .. } = &mut self.shape {
            *check = condition;
        }
        self
    }
}

pub(super) const FORMATS: &[Format] = &[
    // GitHub
    token(&["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], "", 30, "«{36}»"),
    token(&["github_pat_"], "_", 60, "«{22}_{59}»"),
    // GitLab
    token(&["glpat-", "glrt-", "gldt-", "glptt-", "glcbt-"], "_-.", 20, "«{9}-{10}»"),
    // AWS
    token(&["AKIA", "ASIA"], "", 16, "«0000AAAA1111BBBB»").only_if(is_aws_key_id),
    Format {
        prefixes: &["secret_access_key", "SECRET_ACCESS_KEY", "SecretAccessKey"],
        shape: Shape::AwsSecretKey,
        sample: "\": \"«{19}/{20}»\"",
    },
    // Slack
    token(&["xoxb-", "xoxp-", "xoxa-", "xoxe-", "xapp-"], "-", 20, "«1111-2222-{24}»").only_if(has_digit),
    token(&["hooks.slack.com/"], "/", 40, "«services/T{8}/B{8}/{24}»"),
    // OpenAI, Anthropic, and the many services that copy them
    token(&["sk-"], "_-", 20, "«ant-api03-{40}_{52}»").only_if(is_model_key),
    // Stripe
    token(&["sk_live_", "sk_test_", "rk_live_", "whsec_"], "", 20, "«{24}»"),
    // npm, PyPI
    token(&["npm_"], "", 36, "«{36}»"),
    token(&["pypi-AgE"], "_-", 50, "«{70}»"),
    // Google
    token(&["AIza"], "_-", 35, "«{20}-{14}»"),
    token(&["ya29."], "_-.", 30, "«{80}»"),
    token(&["GOCSPX-"], "_-", 24, "«{28}»"),
    // Hugging Face, Groq
    token(&["hf_", "gsk_"], "", 34, "«{34}»"),
    // Docker Hub, DigitalOcean, Shopify, Vault, SendGrid, Tailscale, age
    token(&["dckr_pat_"], "_-", 24, "«{27}»"),
    token(&["dop_v1_", "shpat_"], "", 32, "«{64}»"),
    token(&["hvs."], "_-", 24, "«{90}»").only_if(is_mixed),
    token(&["SG."], "_-.", 66, "«{22}.{43}»"),
    token(&["tskey-"], "-", 30, "«auth-{12}-{32}»").only_if(has_digit),
    token(&["AGE-SECRET-KEY-"], "", 50, "«{59}»"),
    // JSON Web Tokens and HTTP headers
    token(&["eyJ"], "_-.", 30, "«{17}.{40}.{43}».").only_if(has_three_parts),
    token(&["Bearer "], "_-.~+/=", 20, "«{32}»").only_if(has_digit),
    token(&["Authorization: Basic ", "authorization: Basic "], "+/=", 8, "«{18}==»").only_if(is_base64_length),
    Format { prefixes: &["://"], shape: Shape::UrlPassword, sample: "ada:«{4}@{4}»@example.com:5432/a@b" },
    Format {
        prefixes: &["-BEGIN "],
        shape: Shape::PrivateKey,
        sample: "EC PRIVATE KEY-----\n«{64}»\n«{30}+/{32}»\n«{6}==»\n-----END EC PRIVATE KEY-----\n{64}",
    },
];

fn is_mixed(body: &[u8]) -> bool {
    has_digit(body) && body.iter().any(u8::is_ascii_uppercase) && body.iter().any(u8::is_ascii_lowercase)
}

fn is_aws_key_id(body: &[u8]) -> bool {
    body.len() == 16 && !body.iter().any(u8::is_ascii_lowercase)
}

/// Tells a key from a name such as `sk-ecdsa-sha2-nistp256-cert-v01`.
fn is_model_key(body: &[u8]) -> bool {
    body.starts_with(b"ant-")
        || body.starts_with(b"proj-")
        || is_mixed(body)
        || body.split(|byte| b"_-".contains(byte)).any(|part| part.len() >= 20)
}

/// Tells a JSON Web Token from other JSON in base64, such as a source map.
fn has_three_parts(body: &[u8]) -> bool {
    body.split(|byte| *byte == b'.').count() >= 3
}

fn is_base64_length(body: &[u8]) -> bool {
    body.len().is_multiple_of(4)
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;
    use crate::redact::Secrets;
    use crate::redact::formats::LONGEST_PREFIX;
    use crate::redact::secrets::tests::{masked, written_and_masked};

    /// A sample as printed, and as masked.
    fn expand(sample: &str) -> (String, String) {
        let filled = sample.split(['{', '}']).enumerate().map(|(index, part)| match index % 2 {
            0 => part.to_owned(),
            _ => "aB3xY7q".chars().cycle().take(part.parse().unwrap()).collect(),
        });
        written_and_masked(&filled.collect::<String>())
    }

    pub fn samples() -> Vec<(String, String)> {
        let of =
            |format: &'static Format| format.prefixes.iter().map(|prefix| expand(&[*prefix, format.sample].concat()));
        FORMATS.iter().flat_map(of).collect()
    }

    #[test]
    fn every_sample_is_masked_wherever_it_stands() {
        for (text, expected) in samples() {
            for (before, after) in
                [("", ""), ("k=\"", "\"\r\n"), ("\x1b[1m", "\x1b[0m"), ("a\\n", "\\n"), ("\n-", "\n")]
            {
                let actual = masked(&Secrets::default(), &format!("{before}{text}{after}"));
                assert_eq!(actual, format!("{before}{expected}{after}"));
            }
        }
    }

    #[test]
    fn private_keys_are_masked_inside_other_formats() {
        for line_break in ["\r\n", "\\n", "\n+", "\n    ", "\\n\" +\n  \"", "\nkeys/a.pem:1234:", " "] {
            let lines = ["-----BEGIN RSA PRIVATE", "«{64}»", "«{64}»", "«{11}=»", "-----END RSA PRIVATE"];
            let (text, expected) = expand(&lines.join(line_break).replace("PRIVATE", "PRIVATE KEY-----"));
            assert_eq!(masked(&Secrets::default(), &text), expected);
        }
    }

    #[test]
    fn hashes_ids_and_source_code_stay() {
        for sample in [
            "commit 9fceb02d0ae598e95dc970b74767f19372d61af8 run 123e4567-e89b-12d3-a456-426614174000",
            "integrity sha512-{86}== docker://alpine:3@sha256:{64} task-{32} sourceMappingURL=base64,eyJ{90}",
            "sk-ecdsa-sha2-nistp256-cert-v01@openssh.com npm_config_registry hf_hub_download ASIAN ghp_short",
            "http://localhost:3000/a@b ssh://git@example.com:22/a https://[::1]:80 https://u:$PW@h https://u:***@h",
            "Authorization: Bearer YOUR_ACCESS_TOKEN_GOES_HERE; aws_secret_access_key = settings.secret",
            "if pem.starts_with(\"-----BEGIN PRIVATE KEY-----\") then\n  parse_private_key(text)\n  else None\n",
            "-----BEGIN CERTIFICATE-----\n{64}\n-----END CERTIFICATE-----",
        ] {
            let (text, _) = expand(sample);
            assert_eq!(masked(&Secrets::default(), &text), text);
        }
    }

    #[test]
    fn prefixes_suit_the_search() {
        let prefixes: Vec<_> = FORMATS.iter().flat_map(|format| format.prefixes).collect();
        assert!(prefixes.len() <= 64);
        for prefix in &prefixes {
            assert!((3..=LONGEST_PREFIX).contains(&prefix.len()), "{prefix}");
            assert_eq!(prefixes.iter().filter(|other| other.starts_with(**prefix)).count(), 1, "{prefix}");
        }
    }
}
