//! JUnit XML: a test case for each commit.
//!
//! A commit that nothing proved is never a passed test: it is failed or skipped.

use crate::chain::verdict::{ChainResult, CommitResult, Verdict};
use crate::text;

pub fn render(chain: &ChainResult) -> String {
    let tests = chain.commits.len();
    let failures = chain.commits.iter().filter(|commit| commit.has_failed()).count();
    let skipped =
        tests - failures - chain.commits.iter().filter(|commit| commit.verdict() == Verdict::Pass).count();
    let time = chain.commits.iter().map(|commit| commit.elapsed).sum::<std::time::Duration>().as_secs_f64();
    let totals =
        format!(r#"tests="{tests}" failures="{failures}" errors="0" skipped="{skipped}" time="{time:.3}""#);
    let name = attribute(&format!("{}..{}", chain.base.name, chain.branch.name));
    let cases: String = chain.commits.iter().map(case).collect();
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"git verify-chain\" {totals}>\n  \
         <testsuite name=\"{name}\" {totals}>\n{cases}  </testsuite>\n</testsuites>\n"
    )
}

fn case(commit: &CommitResult) -> String {
    let (verdict, reason) =
        (commit.verdict().name(), attribute(commit.detail.lines().next().unwrap_or_default()));
    let mut body = match commit.verdict() {
        Verdict::Pass => String::new(),
        _ if commit.has_failed() => {
            format!(
                "      <failure type=\"{verdict}\" message=\"{verdict}: {reason}\">{}</failure>\n",
                content(&commit.detail)
            )
        }
        _ => {
            format!("      <skipped message=\"{verdict}: {reason}\">{}</skipped>\n", content(&commit.detail))
        }
    };
    let warnings = commit.warnings.iter().map(|warning| format!("{}: {}", warning.code, warning.message));
    let remarks: Vec<String> = warnings.chain(commit.notes.iter().cloned()).collect();
    if !remarks.is_empty() {
        body += &format!("      <system-out>{}</system-out>\n", content(&remarks.join("\n")));
    }
    format!(
        "    <testcase classname=\"verify-chain\" name=\"{} {}\" time=\"{:.3}\">\n{body}    </testcase>\n",
        commit.id.short(),
        attribute(&commit.subject),
        commit.elapsed.as_secs_f64()
    )
}

/// XML 1.0 cannot hold most control characters at all, so they are spelled out first.
fn content(raw: &str) -> String {
    text::lines(raw).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

fn attribute(raw: &str) -> String {
    text::html(raw).replace('\t', "&#9;")
}
