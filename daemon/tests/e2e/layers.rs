//! Imports run one way.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use regex::Regex;

use crate::harness::files_in;

#[test]
fn modules_import_only_from_the_rows_above_their_own() {
    let top = Path::new(env!("CARGO_MANIFEST_DIR"));
    let page = fs::read_to_string(top.join("docs/architecture.md")).unwrap();
    let table = page.split("## Modules").nth(1).unwrap().split("\n## ").next().unwrap();
    let cells = table.lines().filter(|line| line.starts_with("| `")).map(|line| line.split('|').nth(1).unwrap());
    let row_of: HashMap<&str, usize> = cells
        .enumerate()
        .flat_map(|(row, cell)| cell.split('`').skip(1).step_by(2).map(move |name| (name, row)))
        .collect();

    let (source, import) = (top.join("daemon/src"), Regex::new(r"crate::(\{[^;]*\}|\w+)").unwrap());
    let mut wrong = Vec::new();
    for file in files_in(&source).iter().filter(|file| file.extension().is_some_and(|it| it == "rs")) {
        let module = file.strip_prefix(&source).unwrap().iter().next().unwrap().to_str().unwrap();
        if matches!(module, "lib.rs" | "bin") {
            continue;
        }
        let row = row_of.get(module).unwrap_or_else(|| panic!("{module} is not in the table"));
        for found in import.captures_iter(&fs::read_to_string(file).unwrap()) {
            let names = found[1].trim_matches(['{', '}']).split(',').filter_map(|path| path.trim().split("::").next());
            let upward = names.filter(|name| *name != module && row_of.get(name).is_some_and(|other| other >= row));
            wrong.extend(upward.map(|name| format!("{} imports {name}", file.display())));
        }
    }
    assert_eq!(wrong, [""; 0]);
}
