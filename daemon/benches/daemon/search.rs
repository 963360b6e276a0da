//! Searching 1 GB of stored output.

use std::path::Path;
use std::time::Duration;

use serde_json::json;

use crate::harness::{Scratch, files_in};
use crate::measure::medians;
use crate::stored::{Dice, fill, print_sizes};

const ALL_BYTES: usize = 1_000_000_000;

pub fn report() {
    let captures = files_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("config/filters/fixtures"));
    let captures = captures.iter().filter(|file| file.ends_with("stdout") || file.ends_with("stderr"));
    let mut captures: Vec<_> = captures.filter_map(|file| std::fs::read_to_string(file).ok()).collect();
    captures.sort();
    let log = |dice: &mut Dice, bytes: usize| {
        let mut text = String::new();
        while text.len() < bytes {
            for line in captures[dice.below(captures.len())].lines() {
                text += &format!("{:06}.{:03} {line}\n", dice.below(240_000), dice.below(1000));
            }
        }
        text[..text.floor_char_boundary(bytes)].to_owned()
    };
    search("the project's captured logs, with a time on each line", 1000, log);
    search("the same in small runs", 100_000, log);
    search("random letters", 1000, Dice::noise);
}

fn search(what: &str, runs: usize, text: impl Fn(&mut Dice, usize) -> String) {
    let (scratch, mut dice) = (Scratch::new(), Dice(1));
    fill(&scratch, runs as i64, |number| {
        let middle = if number as usize == runs / 2 { "\nthe okapis are 错误\n" } else { "" };
        [&text(&mut dice, ALL_BYTES / runs / 2), middle, &text(&mut dice, ALL_BYTES / runs / 2)].concat()
    });
    println!("{what}");
    print_sizes(&scratch);
    let mut client = scratch.connect(&[]);
    for (what, text, expected) in [
        ("a word in the middle", "okapis", "okapis"),
        ("two Chinese characters", "错误", "the okapis are"),
        ("a phrase of common words, no match", "error in test file", "No commands found."),
        ("a number, no match", "314159265", "No commands found."),
    ] {
        let mut work = || _ = client.call("list_commands", json!({"search": text})).has(expected).lacks("time ran out");
        println!("  {what:44} {:.1?}", medians(5, Duration::from_millis(10), [&mut work])[0]);
    }
}
