//! GitHub Actions annotations.
//!
//! The runner obeys any line of the log that looks like a command, so other people's text
//! appears only inside one, escaped.

use crate::chain::verdict::{ChainResult, CommitResult, Verdict};
use crate::text;

pub fn render(chain: &ChainResult) -> String {
    let mut log = String::new();
    for commit in &chain.commits {
        if commit.has_failed() {
            log += &annotation("error", commit.verdict.name(), commit, &commit.detail);
        } else if commit.not_run {
            log += &annotation("warning", "not run", commit, &commit.detail);
        } else if commit.verdict == Verdict::HumanReview {
            log += &annotation("notice", commit.verdict.name(), commit, &commit.detail);
        }
        for warning in &commit.warnings {
            log += &annotation("warning", warning.code, commit, &warning.message);
        }
    }
    log + &format!("chain verdict: {}\n", Verdict::of(chain.passed()).name())
}

fn annotation(level: &str, label: &str, commit: &CommitResult, message: &str) -> String {
    let title = format!("{} {label}: {}", commit.id.short(), text::line(&commit.subject));
    format!("::{level} title={}::{}\n", data(&title).replace(':', "%3A").replace(',', "%2C"), data(message))
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}
