//! Results as one JSON document.

use serde::Serialize;

use crate::chain::range::Endpoint;
use crate::chain::verdict::{ChainResult, Method, Verdict, Warning};
use crate::chain::word::Kind;
use crate::git;
use crate::prover::Judgement;
use crate::prover::findings::{Findings, Move, Residue};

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
    cached: bool,
    not_run: bool,
    seconds: f64,
    detail: &'a str,
    notes: &'a [String],
    warnings: &'a [Warning],
    moves: &'a [Move],
    residue: &'a [Residue],
}

pub fn render(chain: &ChainResult) -> String {
    let commits = chain.commits.iter().map(|commit| Commit {
        sha: commit.id.to_string(),
        kind: commit.kind.map(Kind::word),
        verdict: commit.verdict.name(),
        subject: &commit.subject,
        method: commit.method.map(Method::name),
        cached: commit.cached,
        not_run: commit.not_run,
        seconds: commit.elapsed.as_millis() as f64 / 1000.0,
        detail: &commit.detail,
        notes: &commit.notes,
        warnings: &commit.warnings,
        moves: commit.findings.as_ref().map_or(&[], |findings| &findings.moves),
        residue: commit.findings.as_ref().map_or(&[], |findings| &findings.residue),
    });
    document(&Chain {
        schema: "verify-chain/v1",
        verdict: Verdict::of(chain.passed()).name(),
        base: (&chain.base).into(),
        branch: (&chain.branch).into(),
        method: chain.method.name(),
        proof_folder: chain.proof_folder.as_ref().map(|folder| folder.display().to_string()),
        commits: commits.collect(),
    })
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
    #[serde(flatten)]
    findings: &'a Findings,
}

pub fn render_judgements(judged: &[(git::Commit, Judgement)]) -> String {
    let commits = judged.iter().map(|(commit, judgement)| Judged {
        sha: commit.id.to_string(),
        subject: commit.subject(),
        verdict: Verdict::of(judgement.is_pure()).name(),
        findings: judgement.findings(),
    });
    let verdict = Verdict::of(judged.iter().all(|(_, judgement)| judgement.is_pure())).name();
    document(&Judgements { schema: "verify-chain-prove/v1", verdict, commits: commits.collect() })
}

/// JSON allows DEL and the C1 controls unescaped, but a terminal obeys them.
fn document(value: &impl Serialize) -> String {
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
