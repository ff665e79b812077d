//! Which kinds of refactoring a commit is held to, and what to type when more would let it pass.

use super::trailer::{self, REFACTORINGS};
use crate::error::Result;
use crate::git::Commit;
use crate::prover::kinds::{Kinds, UnknownKind};
use crate::prover::{Judgement, Prover};

#[derive(Clone, Copy)]
pub enum Accepted {
    /// Moves, and what each commit's trailer lists.
    AsClaimed,
    /// These, whatever a commit claims.
    Exactly(Kinds),
}

pub struct Decision {
    pub judgement: Judgement,
    /// Markdown.
    pub advice: Option<String>,
}

impl Accepted {
    pub fn kinds_for(self, commit: &Commit) -> std::result::Result<Kinds, UnknownKind> {
        match self {
            Self::AsClaimed => trailer::refactorings(&commit.message),
            Self::Exactly(kinds) => Ok(kinds),
        }
    }

    /// What a commit that has no word yet may come to claim.
    pub fn widest(self) -> Kinds {
        match self {
            Self::AsClaimed => Kinds::all(),
            Self::Exactly(kinds) => kinds,
        }
    }

    pub fn judge(self, prover: &Prover, commit: &Commit) -> Result<Decision> {
        let kinds = match self.kinds_for(commit) {
            Ok(kinds) => kinds,
            Err(UnknownKind(word)) => {
                let reason = format!(
                    "its `{REFACTORINGS}` trailer lists `{word}`, and the kinds are {}; \
                     `git verify-chain label --relabel` writes it anew",
                    Kinds::vocabulary()
                );
                return Ok(Decision { judgement: Judgement::refused(&reason, false), advice: None });
            }
        };
        let judgement = prover.judge(commit, kinds)?;
        let wider =
            if judgement.is_settled() { None } else { prover.kinds_that_mend(commit, kinds, &judgement)? };
        Ok(Decision { judgement, advice: wider.map(|wider| self.advice(commit, wider)) })
    }

    fn advice(self, commit: &Commit, wider: Kinds) -> String {
        let option = format!("`--accept {}`", wider.option());
        match self {
            Self::AsClaimed if commit.is_uncommitted => {
                format!("It is more than a move, and passes with {option}.")
            }
            Self::AsClaimed => format!(
                "It is more than a move, and passes with {option}. To have it claim that itself, give it a trailer: \
                 `git commit --amend --no-edit --trailer '{REFACTORINGS}: {wider}'`, or `git verify-chain label --relabel`."
            ),
            Self::Exactly(kinds) => {
                format!(
                    "`--accept` or `verifychain.accept` holds it to `{}`. It passes with {option}.",
                    kinds.option()
                )
            }
        }
    }
}
