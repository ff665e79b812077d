//! Generates programs and moves their definitions about. Each move must pass, and must fail after
//! one more edit.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::sample::Index;

use crate::history::{Files, judge, make, plain};
use crate::support::seeded;

const MODULES: usize = 4;

/// A function that calls earlier ones.
#[derive(Clone, Debug)]
struct Function {
    callees: Vec<Index>,
    constant: u16,
    /// Its module before and after.
    homes: [usize; 2],
    /// Where it stands in that module, before and after.
    ranks: [u8; 2],
}

/// How to write a program in one language.
struct Dialect {
    /// Files that are there besides the modules.
    fixed: &'static [(&'static str, &'static str)],
    path: fn(usize) -> String,
    /// A module, from its number, its imports and its functions.
    module: fn(usize, &str, &str) -> String,
    /// What gives access to a function in another module, and how that is then called.
    import: fn(usize, &str) -> (String, String),
    /// A function of `a` and `b`, from its name and the expression that it returns.
    function: fn(&str, &str) -> String,
}

fn render(dialect: &Dialect, functions: &[Function], side: usize) -> BTreeMap<String, String> {
    let module = |module: usize| {
        let mut imports = BTreeSet::new();
        let mut own = vec![(0, (dialect.function)(&format!("Stay{module}"), "a"))];
        for (index, function) in
            functions.iter().enumerate().filter(|(_, function)| function.homes[side] == module)
        {
            let mut expression = format!("(a - b) * {}", function.constant);
            for callee in function.callees.iter().filter(|_| index > 0).map(|callee| callee.index(index)) {
                let (name, home) = (format!("Step{callee}"), functions[callee].homes[side]);
                let (import, call) =
                    if home == module { (String::new(), name) } else { (dialect.import)(home, &name) };
                imports.insert(import);
                expression += &format!(" + {call}(a, b)");
            }
            // In C a function must come before its callers.
            let rank = if (dialect.path)(0).ends_with(".h") { index as u8 } else { function.ranks[side] };
            own.push((rank, (dialect.function)(&format!("Step{index}"), &expression)));
        }
        own.sort();
        let definitions: String = own.into_iter().map(|(_, text)| text).collect();
        (
            (dialect.path)(module),
            (dialect.module)(module, &imports.into_iter().collect::<String>(), &definitions),
        )
    };
    // It has a namesake of every function, so a swapped import still resolves.
    let namesakes: String =
        (0..functions.len()).map(|index| (dialect.function)(&format!("Step{index}"), "b")).collect();
    let decoy = ((dialect.path)(9), (dialect.module)(9, "", &namesakes));
    (0..MODULES)
        .map(module)
        .chain([decoy])
        .chain(dialect.fixed.iter().map(|(path, text)| (path.to_string(), text.to_string())))
        .collect()
}

/// Every way to spoil the files with one small edit.
fn mutants(files: &BTreeMap<String, String>) -> Vec<BTreeMap<String, String>> {
    let edits = [
        (") * ", ") * 1"),
        ("a - b", "b - a"),
        ("(a - b)", "a - b"),
        (" + ", " - "),
        ("(a, b)", "(b, a)"),
        ("Step", "Stop"),
        ("m0", "m9"),
        ("m1", "m9"),
        ("m2", "m9"),
    ];
    let mut mutants = Vec::new();
    for (path, text) in files.iter().filter(|(_, text)| text.contains("Stay")) {
        for (old, new) in edits {
            for (at, _) in text.match_indices(old) {
                let mut mutant = files.clone();
                mutant.insert(path.clone(), format!("{}{new}{}", &text[..at], &text[at + old.len()..]));
                mutants.push(mutant);
            }
        }
    }
    mutants
}

fn programs() -> impl Strategy<Value = (Vec<Function>, [Index; 12])> {
    let function =
        (prop::collection::vec(any::<Index>(), 0..3), 2..999_u16, [0..MODULES, 0..MODULES], any::<[u8; 2]>());
    let functions = prop::collection::vec(function, 2..12).prop_map(|functions| {
        // Callees never sit in a later module than their callers, so there is no import cycle.
        let mut homes =
            [0, 1].map(|side| functions.iter().map(|function| function.2[side]).collect::<Vec<_>>());
        homes.iter_mut().for_each(|homes| homes.sort());
        let numbered = functions.into_iter().enumerate();
        numbered
            .map(|(index, (callees, constant, _, ranks))| Function {
                callees,
                constant,
                homes: [homes[0][index], homes[1][index]],
                ranks,
            })
            .collect()
    });
    (functions, any::<[Index; 12]>())
}

fn check(dialect: &Dialect, functions: &[Function], picks: &[Index]) -> Result<(), TestCaseError> {
    let [before, after] = [0, 1].map(|side| render(dialect, functions, side));
    prop_assume!(before != after);
    let mutants = mutants(&after);
    let versions: Vec<_> = [&after].into_iter().chain(picks.iter().map(|pick| pick.get(&mutants))).collect();
    let commits: Vec<(Files, Files)> =
        versions.iter().map(|version| (plain(before.clone()), plain((*version).clone()))).collect();
    for (index, judged) in judge(&commits).iter().enumerate() {
        prop_assert_eq!(
            &judged["verdict"],
            if index == 0 { "PASS" } else { "FAIL" },
            "{:#?}\n{:#?}\n{}",
            before,
            versions[index],
            judged
        );
    }
    check_reviews(&commits, &after, &versions)
}

/// Whatever a review leaves out was accounted for, so each edit must show, even beside another.
fn check_reviews(
    commits: &[(Files, Files)],
    moved: &BTreeMap<String, String>,
    versions: &[&BTreeMap<String, String>],
) -> Result<(), TestCaseError> {
    let edits_of = |version: &BTreeMap<String, String>| -> Vec<(String, usize, String)> {
        let lines = version.iter().flat_map(|(path, text)| {
            text.lines().zip(moved[path].lines()).enumerate().map(move |line| (path, line))
        });
        lines
            .filter(|(_, (_, (new, old)))| new != old)
            .map(|(path, (index, (new, _)))| (path.clone(), index, new.to_owned()))
            .collect()
    };
    let mut edits: Vec<_> = versions.iter().flat_map(|version| edits_of(version)).collect();
    // A renamed package would make other edits right.
    edits.retain(|(_, _, line)| !line.starts_with("package"));
    edits.sort();
    edits.dedup_by_key(|(path, index, _)| (path.clone(), *index));
    let mut spoiled = moved.clone();
    for (path, index, line) in &edits {
        let lines = spoiled[path]
            .lines()
            .enumerate()
            .map(|(at, old)| format!("{}\n", if at == *index { line } else { old }));
        spoiled.insert(path.clone(), lines.collect());
    }
    let (repo, shas) = make(&[commits[0].clone(), (commits[0].0.clone(), plain(spoiled))]);
    let [pure, edited] =
        [0, 1].map(|index| repo.tool(&["review", shas.lines().nth(index).unwrap()]).exits(0).stdout);
    prop_assert!(pure.contains("\nread 0 of") && !pure.contains("remark"), "{pure}");
    for (path, index, line) in &edits {
        let is_shown = edited.lines().any(|shown| shown.strip_prefix('+') == Some(line))
            || edited.contains(&format!("{path}:{}", index + 1));
        // An import that leads elsewhere is remarked on where it is used.
        let is_explained = line.contains("m9")
            && edited.lines().any(|shown| shown.starts_with("remark") && shown.contains("m9"));
        // A new name has a line of its own.
        let words =
            |text: &str| text.split(|c: char| !c.is_alphanumeric()).map(str::to_owned).collect::<Vec<_>>();
        let (old, new) = (words(moved[path].lines().nth(*index).unwrap()), words(line));
        let is_listed =
            |(old, new): (&String, &String)| old == new || edited.contains(&format!(" -> {new}: "));
        let is_renamed = old != new && old.len() == new.len() && old.iter().zip(&new).all(is_listed);
        prop_assert!(is_shown || is_explained || is_renamed, "{path}:{}: {line}\n{edited}", index + 1);
    }
    Ok(())
}

macro_rules! dialects {
    ($($name:ident: $dialect:expr,)*) => {
        proptest! {
            #![proptest_config(seeded(20))]
            $(
                #[test]
                fn $name((functions, picks) in programs()) {
                    check(&$dialect, &functions, &picks)?;
                }
            )*
        }
    };
}

dialects! {
    python: Dialect {
        fixed: &[("src/app/__init__.py", "")],
        path: |module| format!("src/app/m{module}.py"),
        module: |_, imports, functions| format!("{imports}\n{functions}"),
        import: |module, name| match module % 3 {
            0 => (format!("from .m{module} import {name}\n"), name.to_owned()),
            1 => (format!("import app.m{module}\n"), format!("app.m{module}.{name}")),
            _ => (format!("from app import m{module}\n"), format!("m{module}.{name}")),
        },
        function: |name, expression| format!("def {name}(a, b):\n    return {expression}\n\n"),
    },
    rust: Dialect {
        fixed: &[
            ("Cargo.toml", "[package]\nname = \"app\"\n"),
            ("src/lib.rs", "mod m0;\nmod m1;\nmod m2;\nmod m3;\nmod m9;\n"),
        ],
        path: |module| format!("src/m{module}.rs"),
        module: |_, imports, functions| format!("{imports}\n{functions}"),
        import: |module, name| match module % 3 {
            0 => (format!("use crate::m{module}::{name};\n"), name.to_owned()),
            1 => (String::new(), format!("super::m{module}::{name}")),
            _ => (format!("use crate::m{module};\n"), format!("m{module}::{name}")),
        },
        function: |name, expression| format!("pub fn {name}(a: u32, b: u32) -> u32 {{\n    {expression}\n}}\n\n"),
    },
    go: Dialect {
        fixed: &[("go.mod", "module app\n")],
        path: |module| format!("m{module}/code.go"),
        module: |module, imports, functions| format!("package m{module}\n\n{imports}\n{functions}"),
        import: |module, name| (format!("import \"app/m{module}\"\n"), format!("m{module}.{name}")),
        function: |name, expression| format!("func {name}(a, b int) int {{\n\treturn {expression}\n}}\n\n"),
    },
    typescript: Dialect {
        fixed: &[],
        path: |module| format!("src/m{module}.ts"),
        module: |_, imports, functions| format!("{imports}\n{functions}"),
        import: |module, name| match module % 2 {
            0 => (format!("import {{ {name} }} from './m{module}';\n"), name.to_owned()),
            _ => (format!("import * as m{module} from './m{module}';\n"), format!("m{module}.{name}")),
        },
        function: |name, expression| {
            format!("export function {name}(a: number, b: number) {{\n  return {expression};\n}}\n\n")
        },
    },
    java: Dialect {
        fixed: &[],
        path: |module| format!("src/m{module}/Part{module}.java"),
        module: |module, imports, functions| {
            format!("package m{module};\n\n{imports}\npublic class Part{module} {{\n{functions}}}\n")
        },
        import: |module, name| match module % 2 {
            0 => (format!("import static m{module}.Part{module}.{name};\n"), name.to_owned()),
            _ => (format!("import m{module}.Part{module};\n"), format!("Part{module}.{name}")),
        },
        function: |name, expression| {
            format!("  public static int {name}(int a, int b) {{\n    return {expression};\n  }}\n\n")
        },
    },
    c: Dialect {
        fixed: &[],
        path: |module| format!("m{module}.h"),
        module: |_, imports, functions| format!("#pragma once\n{imports}\n{functions}"),
        import: |module, name| (format!("#include \"m{module}.h\"\n"), name.to_owned()),
        function: |name, expression| {
            format!("static inline int {name}(int a, int b) {{\n  return {expression};\n}}\n\n")
        },
    },
}
