//! Every command, and the options that it takes.

use super::options::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Verify,
    Prove,
    Review,
    Label,
    Reconcile,
    Land,
    Study,
    Clean,
    InstallHook,
    UninstallHook,
    PrePush,
    Setup,
}

pub struct Operands {
    pub usage: &'static str,
    pub value: Value,
    /// Whether what follows `--` is paths.
    pub takes_paths: bool,
}

pub struct Command {
    pub action: Action,
    /// What follows `git verify-chain`; nothing for the main command.
    pub words: &'static [&'static str],
    pub operands: Option<Operands>,
    pub summary: &'static str,
    /// The manual's text. A blank line parts paragraphs.
    pub doc: &'static str,
    flags: &'static [&'static [&'static Flag]],
}

/// How to verify a chain, for each command that does.
const VERIFYING: &[&Flag] = &[
    &ALLOW_MERGES,
    &METHOD,
    &ACCEPT,
    &PROOF,
    &PYTHON,
    &JOBS,
    &TIMEOUT,
    &SKIP_PASSED,
    &FAIL_FAST,
    &STRICT,
    &SCRIPTED_DIFF,
    &CHECK,
    &NO_CHECK,
    &BUILD,
    &NO_BUILD,
    &SCOPE,
    &FORBID,
];

impl Command {
    pub fn flags(&self) -> impl Iterator<Item = &'static Flag> + Clone + use<> {
        self.flags.iter().copied().flatten().copied()
    }

    pub fn name(&self) -> String {
        [&["git verify-chain"], self.words].concat().join(" ")
    }

    /// What follows the name.
    pub fn arguments(&self) -> String {
        let operands = self.operands.as_ref().map(|operands| format!(" {}", operands.usage));
        format!("[<options>]{}", operands.unwrap_or_default())
    }
}

pub static MAIN: Command = Command {
    action: Action::Verify,
    words: &[],
    operands: None,
    summary: "Prove the mechanical commits of a branch, and leave the rest to review",
    doc: "Checks each commit of `<base>..<branch>`, which must not be empty, and must be linear unless \
          `--allow-merges` is given. A commit's \
          message must contain exactly one of two words. `mechanical_provable` says that the commit \
          only moves code, or also makes the refactorings that its `Verify-Chain-Refactorings` trailer lists, \
          and that claim is then proved. `non_mechanical_provable` leaves the commit \
          to a person.\n\n\
          The built-in prover passes a commit if every change is such a refactoring or an edit that one \
          forces, and every name means what it meant before. A proof script passes if it exits 0 and a line of its standard output starts with `PASS:`.\n\n\
          The report goes to standard output and to a file. It gives each commit one verdict: `PASS`, \
          `HUMAN_REVIEW`, `FAIL`, `MISSING_PROOF`, `AMBIGUOUS_PROOF`, `UNCLASSIFIED` or \
          `AMBIGUOUS_KIND`. The chain verifies if it has only the first two.",
    flags: &[
        &[&BASE, &BRANCH, &MERGE_BASE, &IF_CHAIN, &REQUIRE],
        VERIFYING,
        &[&REPORT, &FORMAT, &REPO_ROOT, &COLOR, &HELP, &VERSION],
    ],
};

pub static COMMANDS: &[&Command] = &[
    &MAIN,
    &Command {
        action: Action::Prove,
        words: &["prove"],
        operands: Some(Operands {
            usage: "[<rev> | <range>]...",
            value: Value::Revision,
            takes_paths: false,
        }),
        summary: "Judge whether any commits are pure refactorings",
        doc: "Run the built-in prover on each commit, by default `HEAD`. It prints what moved or was renamed, how many \
              edits that forced, notes, and the residue: each change that none of those explains, with its \
              place and a reason. It exits 0 if every commit is only what it claims or `--accept` allows, and otherwise 1.",
        flags: &[&[
            &STAGED,
            &WORKTREE,
            &ACCEPT,
            &SCRIPTED_DIFF,
            &BUILD,
            &NO_BUILD,
            &SKIP_PASSED,
            &TIMEOUT,
            &JOBS,
            &TEXT_OR_JSON,
            &REPO_ROOT,
            &COLOR,
            &HELP,
        ]],
    },
    &Command {
        action: Action::Review,
        words: &["review"],
        operands: Some(Operands {
            usage: "[<rev> | <range>]... [-- <path>...]",
            value: Value::Revision,
            takes_paths: true,
        }),
        summary: "Show only what a person must still read",
        doc: "Name what each commit moved or renamed, whatever it claims, and show the rest as a diff. Code that moved and was also \
              edited is compared with its origin. A change that repeats is shown once, and marked as not proved. Of a merge, \
              only what differs from git's own is shown. Without revisions it takes the main command's range, and paths \
              narrow what is shown. \
              It runs nothing unless `--scripted-diff` is given, and exits 0 whatever the verdicts.",
        flags: &[&[
            &BASE,
            &BRANCH,
            &MERGE_BASE,
            &STAGED,
            &WORKTREE,
            &SQUASH,
            &PREVIOUS,
            &FORCED,
            &REVIEW_FORMAT,
            &HTML,
            &ACCEPT,
            &SCRIPTED_DIFF,
            &JOBS,
            &REPO_ROOT,
            &COLOR,
            &HELP,
        ]],
    },
    &Command {
        action: Action::Label,
        words: &["label"],
        operands: None,
        summary: "Give each commit of a branch its word",
        doc: "Add the right word, as a trailer, to each commit that has none. Authors, dates and the final \
              tree stay the same, and the index and working tree are not touched. The branch moves once, \
              and the command prints how to undo that. As after a rebase, notes are copied as `notes.rewriteRef` says, \
              and the `post-rewrite` hook runs.",
        flags: &[&[
            &BASE,
            &BRANCH,
            &MERGE_BASE,
            &ALLOW_MERGES,
            &SPLIT,
            &RELABEL,
            &UPDATE_REFS,
            &ACCEPT,
            &DRY_RUN,
            &SCRIPTED_DIFF,
            &BUILD,
            &NO_BUILD,
            &SKIP_PASSED,
            &TIMEOUT,
            &PROOF,
            &JOBS,
            &TEXT_OR_JSON,
            &REPO_ROOT,
            &HELP,
        ]],
    },
    &Command {
        action: Action::Reconcile,
        words: &["reconcile"],
        operands: None,
        summary: "Check that what was approved is what landed",
        doc: "Check that each approved commit is reachable from the target and has not been reverted, and \
              that no excluded commit is there, even as a copy. It changes nothing, and claims reachability and no more.",
        flags: &[&[
            &TARGET,
            &APPROVED,
            &EXCLUDED,
            &SINCE,
            &ALLOW_REWRITTEN,
            &EXACT,
            &TEXT_OR_JSON,
            &REPO_ROOT,
            &COLOR,
            &HELP,
        ]],
    },
    &Command {
        action: Action::Land,
        words: &["land"],
        operands: None,
        summary: "Verify a chain and fast-forward a branch to it",
        doc: "Verify the chain from the target to the branch, and reconcile it. Then move the target, unless \
              something else has, and bring its worktree along. Nothing is deleted until the target has \
              reconciled again. It never pushes.",
        flags: &[
            &[&TARGET, &BRANCH, &EXCLUDED, &DELETE_BRANCH, &RESUME, &ABORT, &BASE, &MERGE_BASE],
            VERIFYING,
            &[&REPORT, &TEXT_OR_JSON, &REPO_ROOT, &COLOR, &HELP],
        ],
    },
    &Command {
        action: Action::Study,
        words: &["study"],
        operands: None,
        summary: "Repeat proofs to find flaky ones",
        doc: "Run each mechanical commit's proof, and any check, several times in fresh processes, and measure how \
              far the verdicts, causes and output agree. It uses no cache and retries nothing. Divergence is a \
              result, so it exits 0.",
        flags: &[&[
            &RUNS,
            &COMMIT,
            &BASE,
            &BRANCH,
            &MERGE_BASE,
            &ALLOW_MERGES,
            &METHOD,
            &ACCEPT,
            &PROOF,
            &PYTHON,
            &JOBS,
            &TIMEOUT,
            &SKIP_PASSED,
            &SCRIPTED_DIFF,
            &CHECK,
            &NO_CHECK,
            &STUDY_REPORT,
            &TEXT_OR_JSON,
            &REPO_ROOT,
            &COLOR,
            &HELP,
        ]],
    },
    &Command {
        action: Action::Clean,
        words: &["clean"],
        operands: None,
        summary: "Delete the scratch checkouts",
        doc: "Delete the checkouts that `--check`, `--build` and `--scripted-diff` keep. It exits 1 if one is in use.",
        flags: &[&[&REPO_ROOT, &HELP]],
    },
    &Command {
        action: Action::InstallHook,
        words: &["hook", "install"],
        operands: None,
        summary: "Install the pre-push hook",
        doc: "Install a pre-push hook that refuses to push a chain that does not verify. It goes where \
              `core.hooksPath` says. Another hook is never overwritten: the command then prints the \
              line to add to it, and exits 2.",
        flags: &[&[&REPO_ROOT, &HELP]],
    },
    &Command {
        action: Action::UninstallHook,
        words: &["hook", "uninstall"],
        operands: None,
        summary: "Remove the pre-push hook",
        doc: "Remove the hook that `hook install` wrote. Any other hook is left alone.",
        flags: &[&[&REPO_ROOT, &HELP]],
    },
    &Command {
        action: Action::PrePush,
        words: &["hook", "pre-push"],
        operands: Some(Operands {
            usage: "[<remote> [<url>]]",
            value: Value::Text("remote"),
            takes_paths: false,
        }),
        summary: "Verify what a push would send",
        doc: "Verify the branches of a push, read from git's input to a pre-push hook or from the \
              `PRE_COMMIT_*` variables. A branch is a chain if one of its commits carries either word, \
              or if `verifychain.require` matches its remote name. Other branches, tags and deletions \
              pass in silence. A push to the base branch is verified from the remote's old tip. Commits that the \
              remote already has are left out, unless `verifychain.require` matches.",
        flags: &[&[&REQUIRE], VERIFYING, &[&COLOR, &HELP]],
    },
    &Command {
        action: Action::Setup,
        words: &["setup"],
        operands: None,
        summary: "Install the manual page and shell completions",
        doc: "Install this page, and the completions for bash, zsh and fish.",
        flags: &[&[&PREFIX, &UNINSTALL, &PRINT, &HELP]],
    },
];

/// The words that can follow `words`, each with a summary.
pub fn next_words(words: &[&'static str]) -> Vec<(&'static str, &'static str)> {
    let mut next: Vec<(&str, &str)> = (COMMANDS.iter())
        .filter_map(|command| match command.words.strip_prefix(words)? {
            [] => None,
            [word] => Some((*word, command.summary)),
            [group, ..] => Some((*group, "Manage or run the pre-push hook")),
        })
        .collect();
    next.dedup();
    next
}

/// Each option once, in the order of the table.
pub fn all_flags() -> Vec<&'static Flag> {
    let mut flags: Vec<&Flag> = Vec::new();
    for flag in COMMANDS.iter().flat_map(|command| command.flags()) {
        if !flags.iter().any(|known| std::ptr::eq(*known, flag)) {
            flags.push(flag);
        }
    }
    flags
}
