//! What the targets in `fuzz/` run: each of the project's own parsers, and what must hold of its result.
//!
//! A panic here is a finding.

use std::collections::BTreeMap;
use std::path::Path;

use bstr::ByteSlice;

use crate::chain::judge::classify::classify;
use crate::chain::message::word::{self, Declaration, Kind};
use crate::chain::message::{scripted_diff, trailer};
use crate::chain::proof_scripts::cache::Cache;
use crate::chain::proof_scripts::fingerprint::Fingerprint;
use crate::error::Result;
use crate::git::{Commit, Content, Mode, ObjectId, Repository, Tree};
use crate::landing::journal::Record;
use crate::policy::claims;
use crate::prover::findings::Residue;
use crate::prover::kinds::Kinds;
use crate::prover::reading::Readings;
use crate::prover::split::Split;
use crate::prover::{self, Prover};
use crate::push::Update;
use crate::run::pool;
use crate::text;

fn some_id() -> ObjectId {
    ObjectId::from_hex(&[b'a'; 40]).expect("forty digits are an id")
}

pub fn hook_input(input: &[u8]) {
    let lines = input.lines().filter(|line| !line.trim().is_empty()).count();
    assert!(Update::parse_all(input).map_or(true, |updates| updates.len() == lines), "a ref was skipped");
}

/// A raw commit or tree, and a commit's message.
pub fn object(raw: &[u8]) {
    if let Some(tree) = Tree::parse(raw, 20) {
        assert!(tree.entries().all(|(name, entry)| tree.get(name) == Some(entry)));
    }
    let Some(commit) = Commit::parse(some_id(), raw) else { return };
    let result = classify(&commit);
    claims::unsupported(&commit.message, result.checks);
    assert!(!text::markdown(&result.subject).contains(text::is_hazardous));

    let message = commit.message.as_bytes();
    scripted_diff::script_in(message);
    trailer::for_a_part_of(message, Kinds::all());
    if word::declaration(&commit.message) == Declaration::Neither {
        let labelled = trailer::with_word(message, Kind::Mechanical, Kinds::all());
        assert_eq!(word::declaration(&labelled.to_str_lossy()), Declaration::One(Kind::Mechanical));
    }
}

/// Whatever the file held, a pass that is recorded is found, and one that is evicted is not.
pub fn cache(file: &[u8]) {
    let digest = |digit: &str| digit.repeat(64);
    let pass = Fingerprint {
        script_sha256: digest("1"),
        utils_sha256: digest("2"),
        helpers_sha256: digest("3"),
        has_own_helpers: true,
    };
    let mut cache = Cache::parse(file);
    cache.has_pass(some_id(), &pass);
    for change in [Some(pass.clone()), None] {
        cache.apply(&[(some_id(), change.clone())]);
        let stored = Cache::parse(&cache.document().expect("a cache can be written"));
        assert_eq!(stored.has_pass(some_id(), &pass), change.is_some());
    }
}

pub fn journal(file: &[u8]) {
    let write = |record: &Record| serde_json::to_vec(record).expect("a record can be written");
    if let Ok(written) = Record::parse(file).map(|record| write(&record)) {
        assert_eq!(Record::parse(&written).map(|record| write(&record)), Ok(written));
    }
}

/// The first line is the file's name.
pub fn outline(file: &[u8]) {
    let (name, source) = file.split_once_str("\n").unwrap_or_default();
    on_a_worker(|| prover::probe::outline(&name.to_str_lossy(), source));
}

/// The whole prover, with `review`'s reading and `label`'s split, on a commit that is written as in
/// `tests/cases`. Nothing is written to the repository.
pub struct Commits(Repository);

impl Commits {
    pub fn in_repository(folder: &Path) -> Result<Self> {
        Repository::discover(Some(folder)).map(Self)
    }

    /// Where the name at each path and offset leads, in the tree of a commit.
    pub fn resolve(&self, commit: &str, marks: &[(String, usize)]) -> Result<Vec<String>> {
        let tree = self.0.commit(ObjectId::from_hex(commit.as_bytes()).expect("it is a whole id"))?.tree;
        Ok(on_a_worker(|| prover::probe::resolve(&self.0, tree, marks)))
    }

    pub fn prove(&self, case: &[u8]) -> Result<()> {
        let [before, after] = files_of(case).map(|files| self.0.draft_tree(self.0.empty_tree()?, files));
        let (before, after, prover) = (before?, after?, Prover::new(&self.0, 1, 1));
        let outcome = on_a_worker(|| {
            let judgement = prover.judge_trees([before, after], Kinds::all())?;
            let Readings { plain, renamed } = prover.read_trees([before, after])?;
            let reading = prover.complete([before, after], renamed.unwrap_or(plain))?;
            let is_a_fault = |residue: &Residue| residue.reason.contains("please report");
            let residue = [&judgement, &reading.judgement].map(|own| &own.findings().residue);
            assert!(!residue.into_iter().flatten().any(is_a_fault), "the prover failed");
            assert_eq!(judgement.is_pure(), reading.judgement.is_pure(), "`prove` and `review` disagree");
            if !judgement.is_pure()
                && let Split::At(middle, kinds) = prover.split([before, after], Kinds::all())?
            {
                assert!(prover.judge_trees([before, middle], kinds)?.is_pure(), "a split is not proved");
            }
            Ok(())
        });
        self.0.forget_drafts();
        outcome
    }
}

/// `--- path` starts a file of both sides, and `+++ path` one that replaces it, or deletes it if empty.
fn files_of(case: &[u8]) -> [BTreeMap<String, Option<(Mode, Content)>>; 2] {
    let mut sections: Vec<(&[u8], Vec<u8>)> = Vec::new();
    for line in case.lines_with_terminator() {
        match sections.last_mut() {
            _ if line.starts_with(b"--- ") || line.starts_with(b"+++ ") => sections.push((line, Vec::new())),
            Some((_, body)) => body.extend(line),
            None => {}
        }
    }
    let mut sides: [BTreeMap<_, _>; 2] = Default::default();
    for (heading, body) in sections {
        let path = heading.fields().nth(1).unwrap_or_default().to_str_lossy();
        if path.contains(['\0', '\u{fffd}']) || path.split('/').any(|name| matches!(name, "" | "." | "..")) {
            continue;
        }
        let is_after = heading.starts_with(b"+");
        let file = (!is_after || !body.is_empty()).then_some((Mode::File, Content::Bytes(body)));
        for side in &mut sides[usize::from(is_after)..] {
            side.insert(path.clone().into_owned(), file.clone());
        }
    }
    sides
}

/// The prover needs a worker's stack.
fn on_a_worker<R: Send>(work: impl Fn() -> R + Sync) -> R {
    pool::map(&[()], 1, |()| work()).ok().and_then(|mut results| results.pop()).expect("a worker starts")
}
