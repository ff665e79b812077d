//! The built-in prover.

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
    let mut prove = repository.tool(&["prove", "main..topic"]);
    println!("  {label}: {:.2} s, {:.0} MB", seconds(|| succeed(&mut prove)), megabytes(&prove));
}

pub fn large() {
    report("one commit, 50,000 files", &chain(50_000, 1));
    let small = |folder: &str, index: usize| format!("{folder}/file{index}.py");
    let before = (0..5000).map(|index| (small("old", index), Some(function(index, 0))));
    let renames = (0..5000)
        .flat_map(|index| [(small("old", index), None), (small("new", index), Some(function(index, 0)))]);
    report("5,000 files renamed", &Generated::new("move", [before.collect(), renames.collect()]));
    let file = |name: &str, range: std::ops::Range<usize>| {
        (name.to_owned(), Some(range.map(|index| function(0, index)).collect()))
    };
    let split = vec![file("a.py", 0..2500), file("b.py", 2500..5000)];
    report("5,000 definitions split", &Generated::new("move", [vec![file("a.py", 0..5000)], split]));
}
