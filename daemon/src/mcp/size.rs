//! Bounds what parsing a request may cost. A value takes a few bytes of text, but hundreds once it is parsed.

const MOST_VALUES: usize = 20_000;

/// Counts the values of JSON text without parsing it.
pub fn check_values(text: &[u8]) -> Result<(), String> {
    let (mut rest, mut values) = (text, 0);
    while !rest.is_empty() && values <= MOST_VALUES {
        let quote = memchr::memchr(b'"', rest).unwrap_or(rest.len());
        values += memchr::memchr3_iter(b',', b'[', b'{', &rest[..quote]).take(MOST_VALUES + 1).count();
        rest = after_string(rest.get(quote + 1..).unwrap_or_default());
    }
    if values > MOST_VALUES {
        return Err(format!("The request has more than {MOST_VALUES} JSON values, which is the limit."));
    }
    Ok(())
}

/// What follows the string that this text is inside of.
fn after_string(mut rest: &[u8]) -> &[u8] {
    while let Some(at) = memchr::memchr2(b'"', b'\\', rest) {
        if rest[at] == b'"' {
            return &rest[at + 1..];
        }
        rest = rest.get(at + 2..).unwrap_or_default();
    }
    &[]
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_what_is_outside_strings_counts() {
        let fits = |value: serde_json::Value| check_values(value.to_string().as_bytes()).is_ok();
        assert!(fits(json!({"stdin": "[\",\\".repeat(2 * MOST_VALUES), "keys": vec![0; MOST_VALUES - 9]})));
        assert!(!fits(json!(["\\", vec!["\""; MOST_VALUES]])));
        assert!(!fits(json!(vec![json!({}); MOST_VALUES / 2 + 1])));
    }
}
