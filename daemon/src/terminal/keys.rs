//! Keys by name, and what an xterm sends for each.

use std::str::FromStr;
use std::sync::LazyLock;

use regex::Regex;

use crate::text;

const SHIFT: u8 = 1;
const ALT: u8 = 2;
const CTRL: u8 = 4;

#[rustfmt::skip]
const MODIFIERS: &[(&str, u8)] = &[
    ("ctrl", CTRL), ("control", CTRL), ("ctl", CTRL), ("c", CTRL), ("shift", SHIFT), ("s", SHIFT),
    ("alt", ALT), ("meta", ALT), ("option", ALT), ("m", ALT), ("a", ALT),
];

/// Each key's name, what browsers, tmux, vim and curses call it, and its code.
const NAMES: &[(&str, &[&str], Code)] = &[
    ("Enter", &["return", "ret", "cr"], Code::Character('\r')),
    ("Tab", &[], Code::Character('\t')),
    ("Space", &["spacebar", "spc"], Code::Character(' ')),
    ("Escape", &["esc"], Code::Character('\x1b')),
    ("Backspace", &["bs", "bspace"], Code::Character('\x7f')),
    ("BackTab", &["btab"], Code::BackTab),
    ("Up", &[], Code::Cursor('A')),
    ("Down", &[], Code::Cursor('B')),
    ("Right", &[], Code::Cursor('C')),
    ("Left", &[], Code::Cursor('D')),
    ("Home", &[], Code::Cursor('H')),
    ("End", &[], Code::Cursor('F')),
    ("Insert", &["ins", "ic"], Code::Numbered(2)),
    ("Delete", &["del", "dc"], Code::Numbered(3)),
    ("PageUp", &["pgup", "ppage", "prior"], Code::Numbered(5)),
    ("PageDown", &["pgdn", "pgdown", "npage"], Code::Numbered(6)),
    ("F1", &[], Code::Function('P')),
    ("F2", &[], Code::Function('Q')),
    ("F3", &[], Code::Function('R')),
    ("F4", &[], Code::Function('S')),
    ("F5", &[], Code::Numbered(15)),
    ("F6", &[], Code::Numbered(17)),
    ("F7", &[], Code::Numbered(18)),
    ("F8", &[], Code::Numbered(19)),
    ("F9", &[], Code::Numbered(20)),
    ("F10", &[], Code::Numbered(21)),
    ("F11", &[], Code::Numbered(23)),
    ("F12", &[], Code::Numbered(24)),
];

/// Escape sequences and control keys as programming languages, `cat -v` and manuals write them, and nothing else but
/// line breaks. `\n` alone is left out, since it may be the answer to a question.
static SPELLED_OUT: LazyLock<Regex> = LazyLock::new(|| {
    let escape = r"(?:\^\[|\\+(?:e|x1b|0?33|u001b|u\{0*1b\})|<esc>|␛)";
    let sequence = format!(r"(?:{escape}|esc ?)(?:\[ ?[0-9;]*[a-z~]|O[a-s])|(?-i:\[[A-D])");
    let control =
        r"\\+(?:x[01][0-9a-f]|x7f|0[0-3][0-7]|177|u00[01][0-9a-f])|(?-i:\^[A-Z])|(?:ctrl|control) ?[-+] ?[a-z]";
    let line_break = r"(?:\s|\\+[nr])*";
    text::pattern(&format!(r"(?i)^\s*(?:\$?')?(?:(?:{sequence}|{escape}|{control}){line_break})+'?\s*$"))
});

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Key {
    code: Code,
    modifiers: u8,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Code {
    Character(char),
    /// Sent in one of two ways, as the program has asked.
    Cursor(char),
    Function(char),
    Numbered(u8),
    BackTab,
}

impl Key {
    /// The character that it types, if it is a plain one.
    pub fn character(self) -> Option<char> {
        if let (Code::Character(character), 0) = (self.code, self.modifiers) { Some(character) } else { None }
    }

    pub fn encode(self, has_application_keys: bool) -> String {
        match (self.code, self.modifiers) {
            (Code::Character(character), 0) => character.into(),
            (Code::Character(character), _) => format!("\x1b{character}"),
            (Code::BackTab, _) => "\x1b[Z".to_owned(),
            (Code::Cursor(letter), 0) if !has_application_keys => format!("\x1b[{letter}"),
            (Code::Cursor(letter) | Code::Function(letter), 0) => format!("\x1bO{letter}"),
            (Code::Cursor(letter) | Code::Function(letter), held) => format!("\x1b[1;{}{letter}", held + 1),
            (Code::Numbered(number), 0) => format!("\x1b[{number}~"),
            (Code::Numbered(number), held) => format!("\x1b[{number};{}~", held + 1),
        }
    }

    /// Folds Shift and Ctrl into a character. `None` if a terminal has no way to send the key.
    fn new(code: Code, modifiers: u8) -> Option<Self> {
        let Code::Character(character) = code else { return Some(Self { code, modifiers }) };
        let folded = match (character, modifiers & !ALT) {
            ('\t', SHIFT) => return Some(Self { code: Code::BackTab, modifiers: 0 }),
            // `Alt-F` is how keyboards are labelled, and holds no Shift.
            (_, 0) => character.to_ascii_lowercase(),
            (letter, SHIFT) if letter.is_alphabetic() => letter.to_uppercase().next()?,
            (_, SHIFT) => return None,
            ('a'..='z' | '@'..='_' | ' ', _) => char::from(character as u8 & 0x1f),
            ('/', _) => '\x1f',
            ('?', _) => '\x7f',
            ('\x7f', _) => '\x08',
            _ => return None,
        };
        Some(Self { code: Code::Character(folded), modifiers: modifiers & ALT })
    }
}

impl FromStr for Key {
    type Err = String;

    fn from_str(given: &str) -> Result<Self, String> {
        if let Some(character) = only_character(given) {
            return Ok(Self { code: Code::Character(character), modifiers: 0 });
        }
        let (modifiers, name) = split_modifiers(unbracketed(given.trim()).unwrap_or(given.trim()));
        let shown = text::one_line(given, 40);
        let Some(code) = only_character(name).filter(|_| modifiers != 0).map(Code::Character).or_else(|| named(name))
        else {
            return Err(format!("Unknown key `{shown}`. {}", advice(given, name)));
        };
        Self::new(code, modifiers).ok_or_else(|| format!("A terminal has no way to send `{shown}`."))
    }
}

/// Whether a text is nothing but the spelling of keys, such as `^[[B` or `<Down>`, which would be typed as it stands.
pub fn spells_out_key(input: &str) -> bool {
    let is_key = |part: &str| unbracketed(part.trim()).is_some() && part.parse::<Key>().is_ok();
    SPELLED_OUT.is_match(input) || (!input.trim().is_empty() && input.trim().split_inclusive(['>', '}']).all(is_key))
}

fn only_character(text: &str) -> Option<char> {
    text.parse().ok()
}

fn unbracketed(name: &str) -> Option<&str> {
    name.strip_prefix('<').and_then(|it| it.strip_suffix('>')).or_else(|| name.strip_prefix('{')?.strip_suffix('}'))
}

fn split_modifiers(mut name: &str) -> (u8, &str) {
    if let Some(rest) = name.strip_prefix('^').filter(|rest| only_character(rest).is_some()) {
        return (CTRL, rest);
    }
    let mut modifiers = 0;
    while let Some((first, rest)) = name.split_once(['-', '+', '_', ' '])
        && let Some((_, held)) = MODIFIERS.iter().find(|(word, _)| word.eq_ignore_ascii_case(first))
    {
        (modifiers, name) = (modifiers | held, rest.strip_prefix("+ ").unwrap_or(rest));
    }
    (modifiers, name)
}

fn named(name: &str) -> Option<Code> {
    let name = name.to_lowercase().replace(['-', '_', ' '], "").replace("arrow", "");
    let name = name.strip_prefix("key").unwrap_or(&name);
    NAMES.iter().find(|(ours, others, _)| ours.eq_ignore_ascii_case(name) || others.contains(&name)).map(|it| it.2)
}

/// `name` is the end of `given` that was not understood.
fn advice(given: &str, name: &str) -> String {
    let (first, rest) = name.split_once(['-', '+']).unwrap_or((name, ""));
    let modifier = text::nearest(first, ["Ctrl", "Alt", "Shift"]).filter(|_| !rest.is_empty());
    let names = NAMES.iter().map(|(name, ..)| *name);
    match (modifier, text::nearest(name, names)) {
        (Some(modifier), _) => format!("Did you mean `{modifier}-{}`?", text::one_line(rest, 20)),
        (_, Some(near)) => format!("Did you mean `{}{near}`?", given.trim().strip_suffix(name).unwrap_or_default()),
        _ => {
            "Give each character as a key of its own, or put text in `input`. The names are Enter, Tab, Space, Escape, \
            Backspace, Up, Down, Left, Right, Home, End, PageUp, PageDown, Insert, Delete and F1 to F12, also after \
            Ctrl-, Alt- or Shift-."
                .to_owned()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_spellings_give_one_key() {
        let cases: &[(&[&str], &str)] = &[
            (&["Down", "down", "DOWN", "ArrowDown", "down_arrow", "KEY_DOWN", "<Down>", "{DOWN}", " Down "], "\x1b[B"),
            (&["Enter", "return", "<CR>", "C-m", "\r"], "\r"),
            (
                &["Ctrl-C", "ctrl+c", "Ctrl + C", "C-c", "<C-C>", "^C", "^c", "Control-C", "ctrl_c", "Ctrl-Shift-C"],
                "\x03",
            ),
            (&["Escape", "Esc", "^[", "Ctrl-["], "\x1b"),
            (&["Space", " "], " "),
            (&["PageDown", "Page Down", "page_down", "PgDn", "NPage"], "\x1b[6~"),
            (&["Shift-Tab", "BTab", "S-Tab"], "\x1b[Z"),
            (&["Alt-F", "M-f", "meta+f"], "\x1bf"),
            (&["Alt-Enter"], "\x1b\r"),
            (&["Alt--"], "\x1b-"),
            (&["G", "Shift-g"], "G"),
            (&["Ctrl-Space", "^@"], "\0"),
            (&["Ctrl-Left"], "\x1b[1;5D"),
            (&["Shift-Delete"], "\x1b[3;2~"),
            (&["F1", "f1"], "\x1bOP"),
            (&["F12"], "\x1b[24~"),
            (&["Backspace", "BSpace"], "\x7f"),
            (&["-"], "-"),
            (&["^"], "^"),
            (&["é"], "é"),
        ];
        for (name, sent) in cases.iter().flat_map(|(names, sent)| names.iter().map(move |name| (name, sent))) {
            assert_eq!(name.parse().map(|key: Key| key.encode(false)).as_deref(), Ok(*sent), "{name}");
        }
    }

    #[test]
    fn only_plain_cursor_keys_follow_the_mode() {
        let sent = ["Up", "End", "Ctrl-Up", "PageUp"].map(|name| name.parse::<Key>().unwrap().encode(true));
        assert_eq!(sent, ["\x1bOA", "\x1bOF", "\x1b[1;5A", "\x1b[5~"]);
    }

    #[test]
    fn an_unknown_name_gives_the_nearest() {
        let cases = [
            ("Dwon", "Did you mean `Down`?"),
            ("Ctrl-Lef", "Did you mean `Ctrl-Left`?"),
            ("Crtl-C", "Did you mean `Ctrl-C`?"),
            ("gg", "each character as a key of its own"),
            ("", "The names are"),
            ("Shift-Enter", "no way to send"),
            ("Ctrl-1", "no way to send"),
        ];
        for (name, advice) in cases {
            let error = name.parse::<Key>().unwrap_err();
            assert!(error.contains(advice), "{error}");
        }
    }

    #[test]
    fn spelled_out_keys_are_told_from_text() {
        let spelled = r"^[[B ^[OA \e[B \E[1;5C \x1b[B \x1B[6~ \033[B \u001b[B \\x1b[B ESC[B <Esc>[B ␛[B [B
            \x1b[B\x1b[B\r $'\e[B' \x1b \x03 \004 ^C^C Ctrl-C ctrl+d <Down> <Down><Down><CR> {ENTER} <C-c>";
        spelled.split_whitespace().for_each(|input| assert!(spells_out_key(input), "{input}"));
        assert!(spells_out_key("^[[B\n"));
        let texts =
            r"down Enter escape y \n \d \dt \ef \q c-c <b> {x} {} [a] [1] ^a a^B print('\x1b[B') \e[31mred <html>";
        texts
            .split_whitespace()
            .chain(["", "\n", "\x1b[B"])
            .for_each(|input| assert!(!spells_out_key(input), "{input}"));
    }
}
