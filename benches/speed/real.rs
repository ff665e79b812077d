//! The prover on real code, from clones that the caller names.

use std::collections::BTreeMap;
use std::fs;
use std::process::{Command, Stdio};

use crate::measure::{compare, given, median, peer, seconds, succeed};
use crate::repository::{Change, Generated, TOOL, stdout};

const ROUNDS: usize = 3;
const MOVES: usize = 50;

/// Each line of the list is a group's name, a clone's path and a revision, with tabs between.
pub fn commits() {
    let Some(list) = given("VERIFY_CHAIN_COMMITS") else { return };
    let list = fs::read_to_string(list).expect("the list is text");
    let mut groups: BTreeMap<&str, Vec<[f64; 2]>> = BTreeMap::new();
    for line in list.lines() {
        let [group, clone, revision] = line.split('\t').collect::<Vec<_>>()[..] else {
            panic!("bad line: {line}")
        };
        let succeeds = |program: &str, args: &[&str]| {
            let mut command = Command::new(program);
            let status =
                command.args(args).current_dir(clone).stdout(Stdio::null()).stderr(Stdio::null()).status();
            status.expect("the command starts").success()
        };
        let mut is_proved = false;
        let mut round = || {
            let ours = seconds(|| is_proved = succeeds(TOOL, &["prove", revision]));
            let git = [&["show", revision][..], &["grep", "-F", "moved_name", revision]];
            (ours, seconds(|| git.iter().for_each(|args| _ = succeeds("git", args))))
        };
        let (ours, theirs) = (0..ROUNDS).map(|_| round()).unzip();
        let times = [median(ours), median(theirs)];
        for group in [group, "all"].into_iter().chain(is_proved.then_some("all that pass")) {
            groups.entry(group).or_default().push(times);
        }
    }
    for (group, times) in groups {
        let of = |figure: fn(&[f64; 2]) -> f64| median(times.iter().map(figure).collect());
        println!(
            "  {group}, {} commits: {:.0} ms; git show + git grep: {:.0} ms; ratio {:.2}; slowest {:.2} s",
            times.len(),
            of(|[ours, _]| ours * 1000.0),
            of(|[_, theirs]| theirs * 1000.0),
            of(|[ours, theirs]| ours / theirs),
            times.iter().map(|[ours, _]| *ours).fold(0.0, f64::max),
        );
    }
}

/// Each way to move a top-level function to a module of its own, and to import it from there.
fn moves_from(path: &str, source: &str) -> Vec<Vec<Change>> {
    // Where the Python generator puts an import when no formatter runs: after the last one.
    let Some(last) = source.rfind("\nimport ").max(source.rfind("\nfrom ")) else { return Vec::new() };
    let Some(imports) = source[last..].find("\n\n").map(|end| last + end) else { return Vec::new() };
    let moved = |function: &str| {
        let name = function.strip_prefix("def ")?.split_once('(')?.0;
        let home = format!("{}_{name}", path.strip_suffix(".py")?);
        let start = source.find(function).filter(|start| *start > imports && !function.ends_with('\n'))?;
        let mut rest = [&source[..start], source.get(start + function.len() + 1..)?].concat();
        rest.insert_str(imports, &format!("\nfrom {} import {name}", home.replace('/', ".")));
        Some(vec![(path.to_owned(), Some(rest)), (format!("{home}.py"), Some(format!("{function}\n")))])
    };
    source.split("\n\n\n").filter_map(moved).collect()
}

/// A chain of moves in the Python code of a clone, proved from nothing by each tool.
pub fn chain() {
    let (Some(clone), Some(generator), Some(verifier)) =
        (given("VERIFY_CHAIN_TREE"), peer("proof_generator"), peer("reproduction_cli"))
    else {
        return;
    };
    let trial = Generated::on_top_of(&clone, "mechanical_provable", []);
    let is_pure = |changes: &Vec<Change>| {
        trial.extend("mechanical_provable", [changes.clone()]);
        trial.tool(&["prove", "topic"]).output().expect("the tool starts").status.success()
    };
    let listing = stdout(trial.git(&["ls-tree", "-r", "--name-only", "main"]));
    let moves = listing
        .lines()
        .filter(|path| path.ends_with(".py") && !path.contains(['-', ' ']))
        .filter_map(|path| {
            let source = stdout(trial.git(&["show", &format!("main:{path}")])) + "\n";
            moves_from(path, &source).into_iter().find(is_pure)
        });
    let moves: Vec<Vec<Change>> = moves.take(MOVES).collect();
    let label = format!("{} moves", moves.len());
    let chain = Generated::on_top_of(&clone, "mechanical_provable", moves);
    let mut generated = String::new();
    let theirs = || {
        generated = stdout(chain.command("python3", &[&generator, "main..topic", "--out", "proofs"]));
        stdout(
            chain
                .command("python3", &[&verifier, "--base", "main", "--branch", "topic", "--proof", "proofs"]),
        );
    };
    compare(&label, 1, || succeed(&mut chain.tool(&["--base", "main"])), "generator + verifier", theirs);
    println!("  the generator said: {}", generated.lines().last().unwrap_or_default());
}
