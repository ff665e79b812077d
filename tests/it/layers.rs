//! Holds the source to the order of layers in docs/architecture.md.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use ra_ap_syntax::ast::HasVisibility;
use ra_ap_syntax::{AstNode, Edition, SourceFile, ast};

use crate::support::read;

type Module = Vec<String>;

/// From the bottom up, as is the next. A layer imports only itself and those before it.
const LAYERS: [&str; 19] = [
    "error", "text", "files", "git", "run", "prover", "policy", "chain", "push", "label", "review", "study",
    "landing", "report", "cli", "commands", "fuzzing", "", "main",
];
const PROVER_LAYERS: [&str; 21] = [
    "limits", "paths", "words", "kinds", "findings", "fault", "model", "tree", "project", "resolve",
    "propose", "check", "front", "reading", "probe", "steps", "renames", "comments", "prove", "split", "",
];

fn sources() -> BTreeMap<Module, String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = walkdir::WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path());
    let source = |path: std::path::PathBuf| {
        let relative = path.strip_prefix(&root).unwrap().with_extension("");
        let names = relative.iter().map(|name| name.to_str().unwrap().to_owned());
        (names.filter(|name| name != "mod" && name != "lib").collect(), read(&path))
    };
    files.filter(|path| path.is_file()).map(source).collect()
}

/// Every path in a file, with the prefixes of the `use` trees around it, and whether the file only passes it on.
fn paths_in(text: &str) -> Vec<(Vec<String>, bool)> {
    let segments = |path: ast::Path| path.segments().map(|segment| segment.to_string()).collect::<Vec<_>>();
    let file = SourceFile::parse(text, Edition::CURRENT).tree();
    let whole = file.syntax().descendants().filter_map(ast::Path::cast).filter(|path| {
        let tree = path.syntax().parent().and_then(ast::UseTree::cast);
        path.parent_path().is_none()
            && tree.is_none_or(|tree| tree.use_tree_list().is_none())
            && !path.syntax().ancestors().any(|outer| ast::Visibility::can_cast(outer.kind()))
    });
    let prefixed = |path: ast::Path| {
        let trees: Vec<_> = path.syntax().ancestors().filter_map(ast::UseTree::cast).skip(1).collect();
        let is_passed_on =
            path.syntax().ancestors().filter_map(ast::Use::cast).any(|own| own.visibility().is_some());
        (
            trees.iter().rev().filter_map(ast::UseTree::path).chain([path]).flat_map(segments).collect(),
            is_passed_on,
        )
    };
    whole.map(prefixed).collect()
}

/// A name that a module passes on counts as an import of the file that it comes from.
fn imports(sources: &BTreeMap<Module, String>) -> BTreeMap<&Module, BTreeSet<Module>> {
    let follow = |from: &Module, path: &[String]| {
        let mut at = from.clone();
        for name in path {
            let inner = [&at[..], std::slice::from_ref(name)].concat();
            match name.as_str() {
                "crate" => at.clear(),
                "super" => drop(at.pop()),
                _ if sources.contains_key(&inner) => at = inner,
                _ => return (at, inner),
            }
        }
        (at.clone(), at)
    };
    let paths: BTreeMap<_, _> = sources.iter().map(|(module, text)| (module, paths_in(text))).collect();
    let mut homes = BTreeMap::new();
    for (module, paths) in &paths {
        for (path, _) in paths.iter().filter(|(_, is_passed_on)| *is_passed_on) {
            homes.insert([module, &path[path.len() - 1..]].concat(), follow(module, path).0);
        }
    }
    let of = |module: &Module, paths: &[(Vec<String>, bool)]| -> BTreeSet<Module> {
        let used =
            paths.iter().filter(|(_, is_passed_on)| !is_passed_on).map(|(path, _)| follow(module, path));
        used.map(|(at, item)| homes.get(&item).cloned().unwrap_or(at))
            .filter(|other| other != module)
            .collect()
    };
    paths.iter().map(|(module, paths)| (*module, of(module, paths))).collect()
}

#[test]
fn imports_point_down_and_make_no_cycle() {
    let sources = sources();
    let mut imports = imports(&sources);
    let layer = |module: &Module| {
        let place = |layers: &[&str], depth: usize| {
            layers.iter().position(|layer| *layer == module.get(depth).map_or("", String::as_str)).unwrap()
        };
        (
            place(&LAYERS, 0),
            module.first().is_some_and(|top| top == "prover").then(|| place(&PROVER_LAYERS, 1)),
        )
    };
    let module = |path: &str| -> Module { path.split("::").map(str::to_owned).collect() };
    assert!(imports[&module("commands::prove")].contains(&module("git::repository")));
    for (module, imported) in &imports {
        assert!(imported.iter().all(|other| layer(other) <= layer(module)), "{module:?}: {imported:?}");
    }
    // What is left once the files that import nothing, or that nothing imports, are gone lies on a cycle.
    loop {
        let all = imports.clone();
        imports.retain(|module, imported| {
            imported.iter().any(|other| all.contains_key(other))
                && all.values().any(|others| others.contains(*module))
        });
        if imports.len() == all.len() {
            break;
        }
    }
    assert!(imports.is_empty(), "a cycle among {:?}", imports.keys());
}

#[test]
fn the_checker_names_no_language() {
    for (module, text) in
        sources().iter().filter(|(module, _)| module.get(1).is_some_and(|layer| layer == "check"))
    {
        let names_one = |(path, _): &(Vec<String>, bool)| path.len() > 1 && path[path.len() - 2] == "Family";
        assert!(!paths_in(text).iter().any(names_one), "{module:?}");
    }
}
