//! How the cost of one commit grows, for each shape of refactoring and each language.

use crate::languages::{LANGUAGES, Language, Module, Tree};
use crate::measure::usage;
use crate::repository::Generated;

/// Each shape is also run at this fraction of its size.
const GROWTH: usize = 8;

struct Shape {
    name: &'static str,
    size: usize,
    trees: fn(Language, usize) -> [Tree; 2],
    command: &'static [&'static str],
}

const PROVE: &[&str] = &["prove", "--accept", "all", "topic"];
const SHAPES: [Shape; 6] = [
    Shape { name: "package of 1,000 renamed", size: 1000, trees: renamed_package, command: PROVE },
    Shape { name: "symbol in 2,000 files", size: 2000, trees: renamed_symbol, command: PROVE },
    Shape { name: "32,000 functions split", size: 32_000, trees: split_file, command: PROVE },
    Shape { name: "2,000 files reformatted", size: 1000, trees: reformatted, command: PROVE },
    Shape { name: "review", size: 1000, trees: mixed, command: &["review", "topic"] },
    Shape { name: "label --split", size: 1000, trees: mixed, command: &["label", "--dry-run", "--split"] },
];

fn module(package: &'static str, number: usize, function: String, callee: Option<Module>) -> Module {
    Module { package, number, functions: vec![function], callee: callee.map(Box::new) }
}

/// Its files import each other, and each has a user outside it.
fn package(language: Language, name: &'static str, size: usize) -> Tree {
    let member = |number: usize, callee| module(name, number, format!("Work{number}"), callee);
    let members = (0..size).map(|number| member(number, (number > 0).then(|| member(number / 2, None))));
    let users = (0..size)
        .map(|number| module("users", size + number, format!("Use{number}"), Some(member(number, None))));
    language.tree(&members.chain(users).collect::<Vec<_>>())
}

fn renamed_package(language: Language, size: usize) -> [Tree; 2] {
    ["first", "second"].map(|name| package(language, name, size))
}

fn mixed(language: Language, size: usize) -> [Tree; 2] {
    let [before, mut after] = renamed_package(language, size);
    after.values_mut().for_each(|text| *text = text.replace("x * 2", "x * 3"));
    [before, after]
}

fn reformatted(language: Language, size: usize) -> [Tree; 2] {
    let after = package(language, "first", size);
    [after.iter().map(|(path, text)| (path.clone(), text.replace(" + 1", "+1"))).collect(), after]
}

fn renamed_symbol(language: Language, size: usize) -> [Tree; 2] {
    ["Compute", "Calculate"].map(|name| {
        let core = module("core", 0, name.to_owned(), None);
        let users =
            (1..size).map(|number| module("users", number, format!("Use{number}"), Some(core.clone())));
        language.tree(&users.chain([core.clone()]).collect::<Vec<_>>())
    })
}

fn split_file(language: Language, size: usize) -> [Tree; 2] {
    [1, 2].map(|files| {
        let part = |number: usize| {
            let functions =
                (number * size / files..(number + 1) * size / files).map(|index| format!("Work{index}"));
            Module { package: "core", number, functions: functions.collect(), callee: None }
        };
        language.tree(&(0..files).map(part).collect::<Vec<_>>())
    })
}

fn repository([before, after]: [Tree; 2]) -> Generated {
    let gone: Vec<_> =
        before.keys().filter(|path| !after.contains_key(*path)).map(|path| (path.clone(), None)).collect();
    let written = |tree: Tree| tree.into_iter().map(|(path, text)| (path, Some(text)));
    Generated::new("work", [written(before).collect(), written(after).chain(gone).collect()])
}

pub fn all() {
    for Shape { name, size, trees, command } in SHAPES {
        println!("  {name}");
        for language in LANGUAGES {
            let [small, large] =
                [size / GROWTH, size].map(|size| usage(&repository(trees(language, size)).tool(command)));
            let (seconds, megabytes, growth) =
                (large.seconds, large.megabytes, large.seconds / small.seconds);
            println!(
                "    {language:?}: {seconds:.1} s of CPU, {growth:.1} times an eighth's; {megabytes:.0} MB"
            );
        }
    }
}
