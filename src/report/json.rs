//! Results as one JSON document.

use serde::Serialize;

use crate::chain::any_commits::Ruling;
use crate::chain::checkout::build::Build;
use crate::chain::message::word::Kind;
use crate::chain::method::Method;
use crate::chain::range::Endpoint;
use crate::chain::verdict::{ChainResult, Verdict, Warning};

use crate::policy::Checks;
use crate::prover::findings::{Findings, Move, Refactoring, Residue};

#[derive(Serialize)]
struct Chain<'a> {
    schema: &'static str,
    verdict: &'static str,
    base: End<'a>,
    branch: End<'a>,
    method: &'static str,
    proof_folder: Option<String>,
    commits: Vec<Commit<'a>>,
}

#[derive(Serialize)]
struct End<'a> {
    name: &'a str,
    sha: String,
}

impl<'a> From<&'a Endpoint> for End<'a> {
    fn from(end: &'a Endpoint) -> Self {
        Self { name: &end.name, sha: end.id.to_string() }
    }
}

#[derive(Serialize)]
struct Commit<'a> {
    sha: String,
    kind: Option<&'static str>,
    verdict: &'static str,
    subject: &'a str,
    method: Option<&'static str>,
    profile: &'static str,
    checks: Checks,
    cached: bool,
    not_run: bool,
    seconds: f64,
    detail: &'a str,
    notes: &'a [String],
    warnings: &'a [Warning],
    moves: &'a [Move],
    refactorings: &'a [Refactoring],
    residue: &'a [Residue],
    build: &'a Build,
}

pub fn render(chain: &ChainResult) -> String {
    document(&chain_document(chain))
}

pub(super) fn chain_document(chain: &ChainResult) -> impl Serialize {
    let commits = chain.commits.iter().map(|commit| Commit {
        sha: commit.id.to_string(),
        kind: commit.kind.map(Kind::word),
        verdict: commit.verdict().name(),
        subject: &commit.subject,
        method: commit.method.map(Method::name),
        profile: commit.profile.name(),
        checks: commit.checks,
        cached: commit.cached,
        not_run: commit.is_pending(),
        seconds: commit.elapsed.as_millis() as f64 / 1000.0,
        detail: &commit.detail,
        notes: &commit.notes,
        warnings: &commit.warnings,
        moves: commit.findings.as_ref().map_or(&[], |findings| &findings.moves),
        refactorings: commit.findings.as_ref().map_or(&[], |findings| &findings.refactorings),
        residue: commit.findings.as_ref().map_or(&[], |findings| &findings.residue),
        build: &commit.build,
    });
    Chain {
        schema: "verify-chain/v1",
        verdict: Verdict::of(chain.failures().next().is_none()).name(),
        base: (&chain.base).into(),
        branch: (&chain.branch).into(),
        method: chain.method.name(),
        proof_folder: chain.proof_folder.as_ref().map(|folder| folder.display().to_string()),
        commits: commits.collect(),
    }
}

#[derive(Serialize)]
struct Judgements<'a> {
    schema: &'static str,
    verdict: &'static str,
    commits: Vec<Judged<'a>>,
}

#[derive(Serialize)]
struct Judged<'a> {
    sha: String,
    subject: String,
    verdict: &'static str,
    method: &'static str,
    detail: &'a str,
    #[serde(flatten)]
    findings: &'a Findings,
    build: &'a Build,
}

pub fn render_rulings(rulings: &[Ruling]) -> String {
    let commits = rulings.iter().map(|ruling| Judged {
        sha: ruling.commit.id.to_string(),
        subject: ruling.commit.subject(),
        verdict: Verdict::of(ruling.passed).name(),
        method: ruling.method.name(),
        detail: &ruling.detail,
        findings: &ruling.findings,
        build: &ruling.build,
    });
    let verdict = Verdict::of(rulings.iter().all(|ruling| ruling.passed)).name();
    document(&Judgements { schema: "verify-chain-prove/v1", verdict, commits: commits.collect() })
}

/// JSON allows DEL and the C1 controls unescaped, but a terminal obeys them.
pub(super) fn document(value: &impl Serialize) -> String {
    let json = serde_json::to_string_pretty(value).expect("reports have only string keys");
    let mut inert = String::with_capacity(json.len() + 1);
    for c in json.chars() {
        if c != '\n' && crate::text::is_hazardous(c) {
            inert += &format!("\\u{:04x}", u32::from(c));
        } else {
            inert.push(c);
        }
    }
    inert + "\n"
}
