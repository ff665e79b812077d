//! Holds the prover's source to the order of layers in docs/architecture.md.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use ra_ap_syntax::{AstNode, Edition, SourceFile, ast};

use crate::support::read;

type Module = Vec<String>;

/// From the bottom up. A layer imports only itself and those before it.
const LAYERS: [&str; 21] = [
    "limits", "paths", "words", "kinds", "findings", "fault", "model", "tree", "project", "resolve",
    "propose", "check", "front", "reading", "probe", "steps", "renames", "comments", "prove", "split", "",
];

fn sources() -> BTreeMap<Module, String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/prover");
    let files = walkdir::WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path());
    let source = |path: std::path::PathBuf| {
        let relative = path.strip_prefix(&root).unwrap().with_extension("");
        let names = relative.iter().map(|name| name.to_str().unwrap().to_owned());
        (names.filter(|name| name != "mod").collect(), read(&path))
    };
    files.filter(|path| path.is_file()).map(source).collect()
}

/// Every path in a file, with the prefixes of the `use` trees around it.
fn paths_in(text: &str) -> Vec<Vec<String>> {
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
        trees.iter().rev().filter_map(ast::UseTree::path).chain([path]).flat_map(segments).collect()
    };
    whole.map(prefixed).collect()
}

fn imports(sources: &BTreeMap<Module, String>) -> BTreeMap<&Module, BTreeSet<Module>> {
    let follow = |from: &Module, path: Vec<String>| {
        let (mut at, rest) = match path.strip_prefix(&["crate".to_owned(), "prover".to_owned()]) {
            Some(rest) => (Vec::new(), rest),
            None => (from.clone(), &path[..]),
        };
        for name in rest {
            let inner = [&at[..], std::slice::from_ref(name)].concat();
            match name.as_str() {
                "super" => drop(at.pop()),
                _ if sources.contains_key(&inner) => at = inner,
                _ => break,
            }
        }
        at
    };
    let of = |module: &Module, text: &str| -> BTreeSet<Module> {
        paths_in(text).into_iter().map(|path| follow(module, path)).filter(|other| other != module).collect()
    };
    sources.iter().map(|(module, text)| (module, of(module, text))).collect()
}

#[test]

fn imports_point_down_and_make_no_cycle() {
    let sources = sources();
    let mut imports = imports(&sources);
    let layer = |module: &Module| {
        LAYERS.iter().position(|layer| *layer == module.first().map_or("", String::as_str)).unwrap()
    };
    assert!(imports[&vec!["prove".to_owned()]].contains(&vec!["check".to_owned()]));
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
        sources().iter().filter(|(module, _)| module.first().is_some_and(|top| top == "check"))
    {
        let names_one = |path: &Vec<String>| path.len() > 1 && path[path.len() - 2] == "Family";
        assert!(!paths_in(text).iter().any(names_one), "{module:?}");
    }
}
