//! The manual page, in roff.

use super::options::{Flag, Value};
use super::table::{self, COMMANDS, MAIN};

const EXIT_STATUS: [(&str, &str); 3] = [
    ("`0`", "What was asked holds: the chain verifies, or the command did its work."),
    ("`1`", "It does not hold: at least one commit does not verify."),
    (
        "`2`",
        "Nothing was decided: a bad option, a name that does not resolve, a base that is no ancestor, an \
         empty range, a merge in the chain, a missing folder or an unwritable report.",
    ),
];

const EXAMPLES: [(&str, &str); 4] = [
    (
        "`git verify-chain --base main --proof ../proofs`",
        "Verify the current branch against a folder of scripts.",
    ),
    (
        "`git verify-chain --base main --merge-base --skip-passed`",
        "Verify again after `main` has moved on, and run only what changed.",
    ),
    ("`git verify-chain --format junit >chain.xml`", "Write a result that CI systems can show."),
    (
        "`git config verifychain.require 'refactor/*' && git verify-chain hook install`",
        "Refuse to push a broken chain, or any `refactor/` branch that is not a chain.",
    ),
];

const FILES: [(&str, &str); 2] = [
    (
        "`$GIT_COMMON_DIR/verify-chain/`",
        "Scratch checkouts, and the checks, builds and scripted diffs that have passed.",
    ),
    (
        "`$GIT_COMMON_DIR/mechanical_refactor_passed_proofs.json`",
        "The scripts that have passed on this machine. It is safe to delete.",
    ),
];

pub fn render() -> String {
    let version = env!("CARGO_PKG_VERSION");
    let mut page = format!(
        ".TH GIT\\-VERIFY\\-CHAIN 1 \"\" \"git\\-verify\\-chain {version}\" \"Git Manual\"\n.nh\n.ad l\n"
    );
    let mut section = |title: &str, body: String| page += &format!(".SH \"{title}\"\n{body}");

    section("NAME", prose(&format!("git-verify-chain - {}", MAIN.summary)));
    let usages =
        COMMANDS.iter().map(|command| prose(&format!("`{}` {}", command.name(), command.arguments())));
    section("SYNOPSIS", format!(".nf\n{}.fi\n", usages.collect::<String>()));
    section("DESCRIPTION", prose(MAIN.doc));
    let commands = COMMANDS.iter().filter(|command| !command.words.is_empty());
    section(
        "COMMANDS",
        commands.map(|command| entry(&format!("`{}`", command.words.join(" ")), command.doc)).collect(),
    );
    section("OPTIONS", table::all_flags().into_iter().map(option).collect());
    let preface = prose(
        "An option beats its key. Settings come from git config, and never from the tree under review.",
    );
    section("CONFIGURATION", preface + &table::all_flags().into_iter().filter_map(key).collect::<String>());
    for (title, entries) in [("EXIT STATUS", &EXIT_STATUS[..]), ("EXAMPLES", &EXAMPLES), ("FILES", &FILES)] {
        section(title, entries.iter().map(|(term, text)| entry(term, text)).collect());
    }
    section("SEE ALSO", prose("`git-config`(1), `git-rebase`(1), `githooks`(5)"));
    page
}

fn option(flag: &'static Flag) -> String {
    let takers = COMMANDS.iter().filter(|command| command.flags().any(|taken| std::ptr::eq(taken, flag)));
    let names: Vec<String> = takers
        .map(|command| match command.words {
            [] => "the main command".to_owned(),
            words => format!("`{}`", words.join(" ")),
        })
        .collect();
    let scope =
        if names.len() < COMMANDS.len() { format!("\n\nFor {}.", names.join(", ")) } else { String::new() };
    entry(&format!("`{}`", flag.usage()), &format!("{}{scope}", flag.doc))
}

fn key(flag: &Flag) -> Option<String> {
    let paths = match flag.value {
        Value::Folder | Value::File | Value::Program => {
            " A path is relative to the worktree's root, and may start with `~`."
        }
        _ => "",
    };
    Some(entry(&format!("`{}`", flag.config?), &format!("The default for `--{}`.{paths}", flag.name)))
}

fn entry(term: &str, text: &str) -> String {
    format!(".TP 4\n{}{}", prose(term), prose(text))
}

/// Backticks become bold. Hyphens and quotes are escaped so that what is shown can be pasted.
fn prose(text: &str) -> String {
    let paragraph = |text: &str| {
        let escaped = text.replace('\\', "\\e").replace('-', "\\-").replace('\'', "\\(aq");
        let escaped = escaped.replace('~', "\\(ti").replace('^', "\\(ha");
        let spans = escaped.split('`').zip([false, true].into_iter().cycle());
        let line: String =
            spans.map(|(span, typed)| if typed { format!("\\fB{span}\\fR") } else { span.into() }).collect();
        line + "\n"
    };
    text.split("\n\n").map(paragraph).collect::<Vec<_>>().join(".sp\n")
}
