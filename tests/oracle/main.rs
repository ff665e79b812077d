//! Holds the prover to real toolchains: both sides of a commit that it passes must print the same.
//!
//! docs/oracle.md has the settings.

mod commit;
mod extraction;
mod generate;
#[path = "../it/installed.rs"]
mod installed;
mod languages;
mod model;
mod moves;
mod renames;
mod shrink;
mod tidying;

use std::collections::BTreeMap;

use commit::{Commit, Comparison, Edit, Slip, Trial, Verdict};
use extraction::dialects::{self, Dialect};
use fastrand::Rng;
use itertools::Itertools;
use languages::Language;
use languages::javascript::JavaScript;

/// They share the run of their first side.
const COMMITS_PER_PROGRAM: usize = 8;
/// Bounds the disk and the memory that one compiler needs.
const BATCH: usize = 400;
/// Refused slips are run only to show that slips matter, so a sample will do.
const SLIPS_RUN: usize = 12;
/// Refusals of one class that are run, to find one whose sides print the same.
const MISSES_RUN: usize = 4;

fn setting(name: &str, default: usize) -> usize {
    std::env::var(name)
        .map_or(default, |value| value.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

/// Gives the commits of a seed, half of which have a slip. They share a first side, unless they inline.
type Author<'a> = &'a dyn Fn(&dyn Language, u64, &mut Rng) -> Vec<Commit>;

fn moves(language: &dyn Language, seed: u64, rng: &mut Rng) -> Vec<Commit> {
    let before = generate::program(language.features(), rng);
    let make = |index: usize| {
        let (after, slip) = moves::make(&before, index.is_multiple_of(2), rng)?;
        Some(Commit::new(language, (seed, "move"), slip.map(Slip::Move), Edit::None, [before.clone(), after]))
    };
    (0..COMMITS_PER_PROGRAM).filter_map(make).collect()
}

/// One in five comes with a careful move.
fn renames(language: &dyn Language, seed: u64, rng: &mut Rng) -> Vec<Commit> {
    let before = generate::program(language.features(), rng);
    let make = |index: usize| {
        let after = if rng.u8(..5) == 0 { moves::make(&before, true, rng)?.0 } else { before.clone() };
        let rename = renames::make(&after, &language.render(&after), index.is_multiple_of(2), rng)?;
        let slip = rename.slip.map(Slip::Rename);
        Some(Commit::new(language, (seed, "rename"), slip, Edit::Rename(rename), [before.clone(), after]))
    };
    (0..COMMITS_PER_PROGRAM).filter_map(make).collect()
}

fn tidyings(language: &dyn Language, seed: u64, rng: &mut Rng) -> Vec<Commit> {
    let before = tidying::with_unused_imports(generate::program(language.features(), rng), rng);
    let ways = tidying::KINDS.into_iter().cartesian_product([true, false]);
    ways.filter_map(|way| tidying::make(language, seed, &before, way, rng)).collect()
}

fn extractions(dialect: &'static Dialect) -> impl Fn(&dyn Language, u64, &mut Rng) -> Vec<Commit> {
    move |language, seed, rng| {
        let all = extraction::of_a_body(dialect, COMMITS_PER_PROGRAM, rng).into_iter();
        all.map(|extraction| Commit::of_extraction(language, seed, extraction)).collect()
    }
}

fn commits_of(language: &dyn Language, author: Author, seed: u64) -> impl Iterator<Item = Commit> + use<> {
    let commits = author(language, seed, &mut Rng::with_seed(seed)).into_iter();
    commits.filter(|commit| commit.trees[0] != commit.trees[1]).unique_by(|commit| commit.trees.clone())
}

#[derive(Default)]
struct Share {
    hits: usize,
    of: usize,
}

impl Share {
    fn count(&mut self, is_a_hit: bool) {
        (self.hits, self.of) = (self.hits + usize::from(is_a_hit), self.of + 1);
    }

    fn is_at_least(&self, percent: usize) -> bool {
        self.of > 0 && self.hits * 100 >= self.of * percent
    }
}

impl std::fmt::Display for Share {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{} of {}", self.hits, self.of)
    }
}

#[derive(Default)]
struct Tally {
    proved: Share,
    /// The careful commits that were proved and the slips that were refused.
    by_kind: BTreeMap<&'static str, [Share; 2]>,
    /// Among the refused slips that were run.
    harmful_slips: Share,
    sound_programs: Share,
    /// The refused careful commits, by the class of their reason.
    misses: BTreeMap<String, Vec<(Commit, Verdict)>>,
    void: Option<Trial>,
    false_passes: Vec<Trial>,
}

impl Tally {
    fn add(&mut self, language: &dyn Language, commits: Vec<Commit>) {
        let (mut chosen, mut sampled) = (Vec::new(), self.harmful_slips.of);
        for (commit, verdict) in commit::judge(commits) {
            let (is_careful, class) = (commit.slip.is_none(), verdict.class());
            let [proved, refused_slips] = self.by_kind.entry(commit.kind).or_default();
            match is_careful {
                true => [proved, &mut self.proved].into_iter().for_each(|it| it.count(class.is_none())),
                false => refused_slips.count(class.is_some()),
            }
            match class {
                Some(class) if is_careful && !verdict.may_pass() => {
                    self.misses.entry(class).or_default().push((commit, verdict))
                }
                _ if verdict.may_pass() => chosen.push((commit, verdict)),
                _ if sampled < SLIPS_RUN => {
                    chosen.push((commit, verdict));
                    sampled += 1;
                }
                _ => {}
            }
        }
        for trial in Trial::all(language, chosen) {
            self.sound_programs.count(!matches!(trial.comparison, Comparison::Void(_)));
            match trial.comparison {
                Comparison::Void(_) => self.void = Some(trial),
                _ if trial.is_a_false_pass() => self.false_passes.push(trial),
                _ if trial.verdict.may_pass() => {}
                _ => self.harmful_slips.count(!matches!(trial.comparison, Comparison::Same)),
            }
        }
    }
}

/// Straight to stderr, since the harness hides what a passing test prints.
fn say(text: String) {
    std::io::Write::write_all(&mut std::io::stderr(), (text + "\n").as_bytes()).unwrap();
}

fn show(heading: &str, expected: &str, Trial { commit, verdict, comparison }: &Trial) {
    let reason = verdict.reason().map(|reason| format!("the prover says: {reason}\n")).unwrap_or_default();
    say(format!("\n{heading}\n{reason}{comparison}\n\n{}", commit.as_a_case(expected)));
}

/// A small example of each of the commonest reasons for refusing a careful commit.
fn show_misses(name: &str, language: &dyn Language, misses: BTreeMap<String, Vec<(Commit, Verdict)>>) {
    let mut misses: Vec<_> = misses.into_iter().collect();
    misses.sort_by_key(|(_, refused)| std::cmp::Reverse(refused.len()));
    for (class, mut refused) in misses.into_iter().take(setting("ORACLE_MISSES", 0)) {
        let heading = format!("{name}: {} careful commits refused: {class}", refused.len());
        refused.truncate(MISSES_RUN);
        match Trial::all(language, refused)
            .into_iter()
            .find(|trial| matches!(trial.comparison, Comparison::Same))
        {
            Some(trial) => show(&heading, "PASS", &shrink::shrink(language, trial)),
            None => say(format!("\n{heading}\nrightly so, in those that were run")),
        }
    }
}

fn check(name: &str, language: &dyn Language, author: Author) {
    if !language.tools().iter().all(|tool| installed::is_installed(tool)) {
        return;
    }
    let (count, first_seed) = (setting("ORACLE_COMMITS", 48), setting("ORACLE_SEED", 1) as u64);
    let mut commits =
        (first_seed..).flat_map(|seed| commits_of(language, author, seed)).take(count).peekable();
    let mut tally = Tally::default();
    while commits.peek().is_some() {
        tally.add(language, commits.by_ref().take(BATCH).collect());
    }
    let Tally { proved, by_kind, harmful_slips, sound_programs, misses, void, false_passes } = tally;
    for (kind, [proved, refused]) in by_kind {
        let (count, wrong) =
            (proved.of + refused.of, false_passes.iter().filter(|it| it.commit.kind == kind).count());
        say(format!(
            "{name} {kind}: {count} commits, {proved} careful commits proved, {refused} slips refused, {wrong} false PASSes"
        ));
    }
    show_misses(name, language, misses);

    let found: Vec<_> = false_passes.iter().map(|trial| (trial.commit.seed, trial.commit.slip)).collect();
    // False PASSes with the same slip mostly have the same cause.
    let one_of_each = false_passes.into_iter().unique_by(|trial| trial.commit.slip);
    for trial in one_of_each.take(setting("ORACLE_REPORTS", 1)) {
        show(&format!("{name}: a false PASS"), "FAIL", &shrink::shrink(language, trial));
    }
    assert!(found.is_empty(), "false PASSes, by seed and slip: {found:?}");

    // Without these, programs that show nothing would do, or a prover that refuses everything.
    if let Some(void) = void.filter(|_| !sound_programs.is_at_least(75)) {
        show(&format!("{name}: a program that shows nothing"), "PASS", &void);
        panic!("only {sound_programs} first sides run");
    }
    assert!(harmful_slips.is_at_least(15), "only {harmful_slips} refused slips change what a program does");
    assert!(proved.is_at_least(25), "too few careful commits pass; ORACLE_MISSES=3 shows why");
}

macro_rules! languages {
    ($($name:ident: $language:expr $(, $dialect:expr)?;)*) => {$(
        mod $name {
            use super::*;

            #[test]
            fn moves() {
                check(stringify!($name), &$language, &super::moves);
            }

            #[test]
            fn renames() {
                check(stringify!($name), &$language, &super::renames);
            }

            #[test]
            fn tidyings() {
                check(stringify!($name), &$language, &super::tidyings);
            }

            $(#[test]
            fn extractions() {
                check(stringify!($name), &$language, &super::extractions(&$dialect));
            })?
        }
    )*};
}
languages! {
    python: languages::python::Python, dialects::PYTHON;
    commonjs: JavaScript::CommonJs, dialects::JAVASCRIPT;
    es_modules: JavaScript::Modules;
    typescript: JavaScript::TypeScript, dialects::TYPESCRIPT;
    go: languages::go::Go, dialects::GO;
    rust: languages::rust::Rust, dialects::RUST;
    java: languages::java::Java, dialects::JAVA;
    cpp: languages::cpp::Cpp;
}
