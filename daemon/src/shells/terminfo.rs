//! A description of the terminal type `dumb` that has colours, styles and moves, most of which print nothing.
//!
//! `TERM=dumb` keeps programs on our terminal to plain lines. But `tput` exits 1 for whatever the system's `dumb` lacks,
//! which ends a script under `set -e`.

use std::path::{Path, PathBuf};
use std::{fs, io};

/// The variable that names a folder of descriptions, which is searched before the system's.
pub const TERMINFO: &str = "TERMINFO";

const MAGIC: i16 = 0o432;
const ABSENT: i16 = -1;
/// With its NUL, and then the flags `bw` and `am`. The numbers must start at an even offset.
const NAME: &[u8] = b"dumb|plain lines\0";
const FLAGS: &[u8] = &[0, 1, 0];
/// By their places in term(5)'s order: `cols`, `lines` and `colors`.
const NUMBERS: &[(usize, i16)] = &[(0, 80), (2, 24), (13, 8)];
/// `bel`, `cr`, `clear`, `el`, `ed`, `cup`, `cud1`, `home`, `cub1`, `cuf1` and `ind`. A line editor uses these if they are
/// there, so they must work.
#[rustfmt::skip]
const STRINGS: &[(usize, &str)] = &[
    (1, "\x07"), (2, "\r"), (5, "\x1b[H\x1b[J"), (6, "\x1b[K"), (7, "\x1b[J"), (10, "\x1b[%i%p1%d;%p2%dH"), (11, "\n"),
    (12, "\x1b[H"), (14, "\x08"), (17, "\x1b[C"), (129, "\n"),
];
/// These print nothing: `civis`, `cnorm`, `cuu1`, `dl1`, `blink`, `bold`, `smcup`, `dim`, `invis`, `rev`, `smso`, `smul`,
/// `sgr0`, `rmcup`, `rmso`, `rmul`, `rc`, `sc`, `smam`, `rmam`, `el1`, `op`, `sitm` and `ritm`.
const SILENT: [usize; 24] =
    [13, 16, 19, 22, 26, 27, 28, 30, 32, 34, 35, 36, 39, 40, 43, 44, 126, 128, 151, 152, 269, 297, 311, 321];
/// So do `hpa`, `cud`, `cub`, `cuf`, `cuu`, `setf`, `setb`, `setaf` and `setab`. They must take their argument, or `tput`
/// reads it as another name.
const SILENT_WITH_ARGUMENT: [usize; 9] = [8, 107, 111, 112, 114, 302, 303, 359, 360];

/// Writes the description under `folder`, and returns the value for [`TERMINFO`].
pub fn write_terminfo(folder: &Path) -> io::Result<PathBuf> {
    let (root, compiled) = (folder.join("terminfo"), compiled());
    // macOS names the folder by the first letter's code.
    for letter in ["d", "64"] {
        fs::create_dir_all(root.join(letter))?;
        fs::write(root.join(letter).join("dumb"), &compiled)?;
    }
    Ok(root)
}

/// In the format of term(5).
fn compiled() -> Vec<u8> {
    let set = |table: &mut Vec<i16>, at: usize, value| {
        table.resize(table.len().max(at + 1), ABSENT);
        table[at] = value;
    };
    let (mut numbers, mut offsets, mut texts) = (Vec::new(), Vec::new(), Vec::new());
    NUMBERS.iter().for_each(|&(at, value)| set(&mut numbers, at, value));
    let silent = SILENT.map(|at| (at, "")).into_iter().chain(SILENT_WITH_ARGUMENT.map(|at| (at, "%p1%Pa")));
    for (at, text) in STRINGS.iter().copied().chain(silent) {
        set(&mut offsets, at, texts.len() as i16);
        texts.extend(text.bytes().chain([0]));
    }
    let sizes = [NAME.len(), FLAGS.len(), numbers.len(), offsets.len(), texts.len()].map(|size| size as i16);
    let bytes = |shorts: &[i16]| Vec::from_iter(shorts.iter().flat_map(|short| short.to_le_bytes()));
    [&bytes(&[MAGIC]), &bytes(&sizes), NAME, FLAGS, &bytes(&numbers), &bytes(&offsets), &texts].concat()
}
