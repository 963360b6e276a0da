//! Imports run one way.

use std::collections::{BTreeSet, HashMap};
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

/// The modules in which not even two files import each other.
const WITHOUT_CIRCLES: [&str; 11] =
    ["compat", "compress", "daemon", "keeper", "model", "output", "report", "sandbox", "session", "terminal", "tools"];

/// A module's path from the crate's root, or an item's.
type Module = Vec<String>;

/// `a::{b, c::{d as e}}` as `a::b` and `a::c::d`.
fn flatten(tree: &str) -> Vec<Module> {
    let (mut prefixes, mut path, mut paths) = (vec![Module::new()], Module::new(), Vec::new());
    for token in Regex::new(r"\bas \w+|\w+|[{},]").unwrap().find_iter(&format!("{tree},")).map(|it| it.as_str()) {
        let prefix = prefixes.last().unwrap().clone();
        match token {
            "{" => prefixes.push([prefix, std::mem::take(&mut path)].concat()),
            "," | "}" if !path.is_empty() => paths.push([prefix, std::mem::take(&mut path)].concat()),
            name if name.chars().all(|it| it.is_alphanumeric() || it == '_') => path.push(name.to_owned()),
            _ => {}
        }
        prefixes.truncate(prefixes.len() - usize::from(token == "}"));
    }
    paths
}

/// What each file outside tests imports, as paths from the crate's root.
fn imports() -> HashMap<Module, Vec<Module>> {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("daemon/src");
    let import = Regex::new(r"(?m)^(?:pub\S* )?use ([^;]*);").unwrap();
    let read = |file: &std::path::PathBuf| {
        let names = file.strip_prefix(&source).unwrap().with_extension("");
        let module: Module = names.iter().map(|it| it.to_str().unwrap().to_owned()).filter(|it| it != "mod").collect();
        let absolute = |path: Module| {
            path.into_iter().fold(module.clone(), |mut sofar, name| {
                match name.as_str() {
                    "crate" => sofar.clear(),
                    "super" => drop(sofar.pop()),
                    "self" => {}
                    _ => sofar.push(name),
                }
                sofar
            })
        };
        let text = fs::read_to_string(file).unwrap();
        let paths = import.captures_iter(&text).flat_map(|found| flatten(&found[1])).map(absolute).collect();
        (module, paths)
    };
    let files = files_in(&source).into_iter().filter(|file| file.extension().is_some_and(|it| it == "rs"));
    files.map(|file| read(&file)).filter(|(module, _)| !module.iter().any(|name| name == "tests")).collect()
}

/// The module that defines an item, behind any re-exports.
fn home_of(item: &[String], imports: &HashMap<Module, Vec<Module>>) -> Module {
    let length = (0..=item.len()).rfind(|&length| imports.contains_key(&item[..length])).unwrap_or(0);
    let mut brought_in = imports.get(&item[..length]).into_iter().flatten();
    match brought_in
        .find(|path| path.last() == item.get(length) && !path.starts_with(&item[..item.len().min(length + 1)]))
    {
        Some(path) => home_of(path, imports),
        None => item[..length].to_vec(),
    }
}

#[test]
fn files_and_folders_inside_a_module_form_no_circle() {
    let (imports, mut edges) = (imports(), BTreeSet::new());
    for (module, items) in imports.iter().filter(|(module, _)| WITHOUT_CIRCLES.contains(&module[0].as_str())) {
        for home in items.iter().map(|item| home_of(item, &imports)).filter(|home| home != module) {
            // The two entries of the innermost folder that holds both. A folder's own name stands for its `mod.rs`.
            let shared = module.iter().zip(&home).take_while(|(ours, theirs)| ours == theirs).count();
            let entry = |path: &Module| {
                path[..path.len().min(shared + 1)].join("/") + if path.len() == shared { "/mod" } else { "" }
            };
            edges.extend((shared > 0).then(|| (entry(module), entry(&home))));
        }
    }
    assert!(edges.contains(&("keeper/start".into(), "keeper/supervise".into())));
    // Edges that lead to an entry without imports are in no circle. What is left in the end is.
    while let Some(edge) = edges.iter().find(|(_, to)| !edges.iter().any(|(from, _)| from == to)).cloned() {
        edges.remove(&edge);
    }
    assert_eq!(edges, BTreeSet::new());
}
