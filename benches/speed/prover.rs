//! The built-in prover.

use std::ops::Range;

use crate::measure::{compare, megabytes, seconds, succeed};
use crate::repository::{Change, Generated};

const FUNCTIONS_PER_MODULE: usize = 25;

fn function(module: usize, index: usize) -> String {
    format!(
        "def work_{module}_{index}(rows, limit={index}):\n    \"\"\"Sum the rows that are under the limit.\"\"\"\n    \
         total = 0\n    for row in rows:\n        if row.size < limit and row.name != \"skip {index}\":\n            \
         total += row.size * {module}\n    return max(total, limit)\n\n\n"
    )
}

fn path(module: usize) -> String {
    format!("app/part{}/mod{module}.py", module / 50)
}

/// A module of about 6 kB, without its first `skipped` functions. Each imports from an earlier one.
fn module(module: usize, skipped: usize) -> Change {
    let earlier = module / 2;
    let import = if module == 0 {
        String::new()
    } else {
        format!("from app.part{}.mod{earlier} import work_{earlier}_9\n\n\n", earlier / 50)
    };
    let functions: String = (skipped..FUNCTIONS_PER_MODULE).map(|index| function(module, index)).collect();
    (path(module), Some(import + &functions))
}

fn tree(modules: usize) -> Vec<Change> {
    (0..modules)
        .map(|index| module(index, 0))
        .chain([("app/__init__.py".to_owned(), Some(String::new()))])
        .collect()
}

/// Each commit moves one function to a file of its own.
fn chain(modules: usize, commits: usize) -> Generated {
    let moves = (0..commits)
        .map(|index| vec![module(index, 1), (format!("app/moved{index}.py"), Some(function(index, 0)))]);
    Generated::new("mechanical_provable", [tree(modules)].into_iter().chain(moves))
}

pub fn against_baselines() {
    let repository = chain(1000, 50);
    let show_and_grep = || {
        succeed(&mut repository.git(&["show", "topic"]));
        succeed(&mut repository.git(&["grep", "work_49_0", "topic"]));
    };
    compare(
        "one commit, 1,000 files",
        21,
        || succeed(&mut repository.tool(&["prove", "topic"])),
        "git show + git grep",
        show_and_grep,
    );
    report("a chain of 50", &repository);
}

fn report(label: &str, repository: &Generated) {
    let mut peak = 0.0;
    let time = seconds(|| peak = megabytes(&repository.tool(&["prove", "main..topic"])));
    println!("  {label}: {time:.2} s, {peak:.0} MB");
}

/// Each file imports from another, so each is edited as well as renamed.
fn renames(files: usize) -> Generated {
    let file = |folder: &str, index: usize| {
        let earlier = index / 2;
        let import = format!("from {folder}.file{earlier} import work_{earlier}_0\n\n\n");
        (
            format!("{folder}/file{index}.py"),
            Some(if index == 0 { String::new() } else { import } + &function(index, 0)),
        )
    };
    let moves = (0..files).flat_map(|index| [(file("old", index).0, None), file("new", index)]);
    Generated::new("move", [(0..files).map(|index| file("old", index)).collect(), moves.collect()])
}

/// The definitions differ only in their names.
fn split(definitions: usize) -> Generated {
    let alike = |index: usize| function(0, 0).replace("work_0_0", &format!("work_{index}"));
    let file = |name: &str, range: Range<usize>| (name.to_owned(), Some(range.map(alike).collect()));
    let halves = vec![file("a.py", 0..definitions / 2), file("b.py", definitions / 2..definitions)];
    Generated::new("move", [vec![file("a.py", 0..definitions)], halves])
}

/// One function goes round and round the modules of a small tree.
fn long_chain(commits: usize) -> Generated {
    const MODULES: usize = 20;
    let hosting = |index: usize| {
        let (path, source) = module(index % MODULES, 0);
        (path, source.map(|source| source + &function(MODULES, 0)))
    };
    let moves = (0..commits).map(|index| vec![module(index % MODULES, 0), hosting(index + 1)]);
    Generated::new("move", [[tree(MODULES), vec![hosting(0)]].concat()].into_iter().chain(moves))
}

/// Each at a tenth of its size too, to show how it grows.
pub fn large() {
    let grow = |what: &str, size: usize, generate: fn(usize) -> Generated| {
        [size / 10, size].into_iter().for_each(|size| report(&format!("{size} {what}"), &generate(size)));
    };
    grow("commits", 10_000, long_chain);
    grow("files in the tree", 50_000, |modules| chain(modules, 1));
    grow("files renamed", 5000, renames);
    grow("definitions split", 5000, split);
}
