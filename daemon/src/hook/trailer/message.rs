//! The co-author lines of a commit message, and which lines git takes for trailers.

pub const KEY: &str = "Co-Authored-By";
/// The address with which Claude Code has every model sign.
const MODEL_ADDRESS: &str = "noreply@anthropic.com";
/// How a model's name starts. "Claude" alone is also a person's.
const MODEL_NAMES: [&str; 5] = ["claude code", "claude haiku", "claude opus", "claude sonnet", "claude-"];

/// Whether `value` is a plain name, perhaps with an address. That means the same inside either kind of quote and in a
/// here document, so it never needs escaping.
pub fn is_valid(value: &str) -> bool {
    let is_word = |word: &str| {
        word.starts_with(char::is_alphanumeric) && word.chars().all(|c| c.is_alphanumeric() || "._:/+-".contains(c))
    };
    let is_address = |text: &str| text.split_once('@').is_some_and(|(user, host)| is_word(user) && is_word(host));
    let (name, address) = name_and_address(value);
    name.split(' ').all(is_word) && address.is_none_or(is_address)
}

fn name_and_address(author: &str) -> (&str, Option<&str>) {
    let both = author.strip_suffix('>').and_then(|rest| rest.rsplit_once(" <"));
    both.map_or((author, None), |(name, address)| (name, Some(address)))
}

/// Whether a line credits the model, or already credits `value`. An address decides, since people share names.
pub fn is_own(line: &str, value: &str) -> bool {
    let Some((_, author)) = line.split_once(':').filter(|(key, _)| key.trim().eq_ignore_ascii_case(KEY)) else {
        return false;
    };
    let (author, value) = (author.trim().to_lowercase(), value.to_lowercase());
    let (own_name, own_address) = name_and_address(&value);
    let is_model = |name: &str| {
        let goes_on = |rest: &str| rest.is_empty() || rest.contains(|c: char| c.is_ascii_digit());
        MODEL_NAMES.iter().filter_map(|start| name.strip_prefix(start)).any(goes_on)
    };
    match name_and_address(&author) {
        (_, Some(address)) => address == MODEL_ADDRESS || Some(address) == own_address,
        (name, None) => name == own_name || is_model(name),
    }
}

/// `text` without the model's own lines. While `keeps_one` is set the last of them stays, with `value`, and clears it.
pub fn replace_own_lines(text: &str, value: &str, keeps_one: &mut bool) -> String {
    let replace = |line: &str| match line.split_once(':') {
        Some((key, _)) if is_own(line, value) => std::mem::take(keeps_one).then(|| format!("{key}: {value}")),
        _ => Some(line.to_owned()),
    };
    let mut lines: Vec<_> = text.rsplit('\n').filter_map(replace).collect();
    lines.reverse();
    lines.join("\n")
}

/// Whether one of the model's own lines is a trailer, or such lines are all that there is, so that one has to stay.
pub fn is_signed(message: &str, value: &str) -> bool {
    trailer_block(message).iter().any(|line| is_trailer(line) && is_own(line, value))
        || message.lines().all(|line| is_blank(line) || is_own(line, value))
}

/// The line breaks to append before a new trailer. `None` if blank lines at the end would part it from the others,
/// which git would then no longer take for trailers.
pub fn separator(message: &str) -> Option<&'static str> {
    let ending = &message[message.trim_end().len()..];
    match (trailer_block(message).is_empty(), ending.matches('\n').count()) {
        (true, 0) => Some("\n\n"),
        (true, _) | (false, 0) => Some("\n"),
        (false, _) => (ending.trim_start_matches([' ', '\t', '\r']) == "\n").then_some(""),
    }
}

/// The last paragraph if git reads trailers from it, by the rule in git-interpret-trailers(1): it is not the subject,
/// and is all trailers, or a quarter trailers with one that git itself writes.
fn trailer_block(message: &str) -> Vec<&str> {
    let lines: Vec<_> = message.trim().lines().collect();
    let Some(blank) = lines.iter().rposition(|line| is_blank(line)) else { return Vec::new() };
    let paragraph = &lines[blank + 1..];
    let is_gits = |line: &str| line.starts_with("Signed-off-by: ") || line.starts_with("(cherry picked from commit ");
    // An indented line goes on from the one before it.
    let continuations = paragraph.iter().skip(1).filter(|line| line.starts_with([' ', '\t'])).count();
    let trailers = paragraph.iter().filter(|line| is_trailer(line) || is_gits(line)).count();
    let others = paragraph.len() - trailers - continuations;
    let is_block = others == 0 || (paragraph.iter().any(|line| is_gits(line)) && trailers * 3 >= others);
    if is_block { paragraph.to_vec() } else { Vec::new() }
}

fn is_trailer(line: &str) -> bool {
    let is_key = |key: &str| !key.is_empty() && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    line.split_once(':').is_some_and(|(key, rest)| is_key(key.trim_end()) && !rest.starts_with("//"))
}

fn is_blank(line: &str) -> bool {
    line.trim().is_empty()
}
