//! What a commit message says has been verified.

use std::sync::LazyLock;

use regex::Regex;

use super::{Checks, Status};
use crate::text;

/// The groups are claims about the structure, about behaviour, and about everything.
static CLAIM: LazyLock<Regex> = LazyLock::new(|| {
    text::pattern(
        r"(?x-u) \b(?:
            ( structurally\ (?:verified|proved|proven|checked|equivalent) | structural\ (?:verification|checks?)\ (?:passed|passes|pass)
            | (?:machine|mechanically|formally)[\ -](?:verified|proved|proven|checked) | pure(?:\ code)?[\ -]move | move[\ -]?only )
          | ( (?:no|zero|without(?:\ any)?)\ (?:new\ )?regressions? | regression[\ -]free
            | (?:all\ (?:the\ )?)?(?:tests|test\ suite)\ (?:still\ |are\ )?(?:pass|passes|passed|passing|green) )
          | ( all\ (?:the\ )?checks\ (?:have\ |are\ )?(?:pass|passed|passing|green) | fully\ verified )
        )\b",
    )
});
/// Any of these shortly before a phrase denies it, or only hopes for it.
const HEDGES: [&str; 18] = [
    "not", "no", "never", "cannot", "nor", "neither", "hardly", "almost", "if", "unless", "until", "whether",
    "ensure", "sure", "should", "must", "make", "todo",
];
const REACH_OF_A_HEDGE: usize = 6;

pub struct Assurance {
    pub phrase: String,
    /// What became of the check that would back it.
    pub backing: Status,
}

/// The claims that no passed check backs.
pub fn unsupported(message: &str, checks: Checks) -> Vec<Assurance> {
    // Compiling the pattern costs more than all else in a cached run, so most messages skip it.
    let message = message.to_lowercase().replace('’', "'").replace("\r\n", "\n");
    if !["verif", "prove", "pass", "move", "regress", "green", "check", "equivalent"]
        .iter()
        .any(|part| message.contains(part))
    {
        return Vec::new();
    }
    let everything = match [checks.structural, checks.after_run] {
        both if both.contains(&Status::Failed) => Status::Failed,
        [_, Status::Passed] | [Status::Passed, Status::NotApplicable] => Status::Passed,
        _ => Status::NotRun,
    };
    let mut claims = Vec::new();
    for clause in
        message.split("\n\n").flat_map(|paragraph| paragraph.split(['.', ',', ';', ':', '!', '(', ')']))
    {
        let clause = clause.split_whitespace().collect::<Vec<_>>().join(" ");
        for found in CLAIM.captures_iter(&clause).filter(|_| !clause.ends_with('?')) {
            let Some((phrase, backing)) = found
                .iter()
                .skip(1)
                .zip([checks.structural, checks.after_run, everything])
                .find_map(|(group, backing)| Some((group?, backing)))
            else {
                continue;
            };
            let mut before = clause[..phrase.start()]
                .split_whitespace()
                .rev()
                .take(REACH_OF_A_HEDGE)
                .take_while(|word| !matches!(*word, "but" | "and" | "so" | "-" | "*"));
            if backing != Status::Passed
                && !before.any(|word| HEDGES.contains(&word) || word.ends_with("n't"))
            {
                claims.push(Assurance { phrase: phrase.as_str().to_owned(), backing });
            }
        }
    }
    claims
}
