//! Every option, defined once with its documentation.
//!
//! In the prose, backticks mark what is typed.

use crate::prover::kinds::Kinds;

/// What follows an option, which also decides how a shell completes it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Value {
    /// Nothing, and there is no `--no-` form.
    Action,
    /// Nothing, and there is a `--no-` form.
    Boolean,
    Revision,
    /// One or more, up to the next option.
    Revisions,
    Folder,
    File,
    Program,
    Number(&'static str),
    Text(&'static str),
    Choice(&'static str, &'static [&'static str]),
    /// Any of these, with commas between them.
    List(&'static str, &'static [&'static str]),
    /// One of [`WHEN`], `always` if left out. There is a `--no-` form.
    When,
}

pub const WHEN: &[&str] = &["auto", "always", "never"];

impl Value {
    pub fn placeholder(self) -> Option<&'static str> {
        match self {
            Self::Action | Self::Boolean => None,
            Self::Revision => Some("rev"),
            Self::Revisions => Some("range"),
            Self::Folder => Some("dir"),
            Self::File | Self::Program => Some("path"),
            Self::Number(name) | Self::Text(name) | Self::Choice(name, _) | Self::List(name, _) => Some(name),
            Self::When => Some("when"),
        }
    }

    pub fn choices(self) -> Option<&'static [&'static str]> {
        match self {
            Self::Choice(_, choices) => Some(choices),
            Self::When => Some(WHEN),
            _ => None,
        }
    }

    /// What a shell offers.
    pub fn suggestions(self) -> Option<&'static [&'static str]> {
        match self {
            Self::List(_, words) => Some(words),
            _ => self.choices(),
        }
    }

    /// Whether the next word belongs to the option.
    pub fn is_required(self) -> bool {
        self != Self::When && self.placeholder().is_some()
    }

    pub fn is_negatable(self) -> bool {
        matches!(self, Self::Boolean | Self::When)
    }
}

pub struct Flag {
    pub name: &'static str,
    pub short: Option<char>,
    pub value: Value,
    /// The git config key that supplies a default.
    pub config: Option<&'static str>,
    /// One line, for `-h` and the shells.
    pub summary: &'static str,
    /// The manual's text.
    pub doc: &'static str,
}

impl Flag {
    const fn new(name: &'static str, value: Value, summary: &'static str) -> Self {
        Self { name, short: None, value, config: None, summary, doc: "" }
    }

    const fn short(self, letter: char) -> Self {
        Self { short: Some(letter), ..self }
    }

    const fn config(self, key: &'static str) -> Self {
        Self { config: Some(key), ..self }
    }

    const fn doc(self, doc: &'static str) -> Self {
        Self { doc, ..self }
    }

    /// Each long spelling, without its dashes.
    pub fn spellings(&self) -> impl Iterator<Item = String> {
        let negated = self.value.is_negatable().then(|| format!("no-{}", self.name));
        std::iter::once(self.name.to_owned()).chain(negated)
    }

    /// As git's manuals write it: `-j, --jobs <n>`.
    pub fn usage(&self) -> String {
        let short = self.short.map(|letter| format!("-{letter}, ")).unwrap_or_default();
        let negation = if self.value.is_negatable() { "[no-]" } else { "" };
        let value = match (self.value, self.value.placeholder()) {
            (Value::When, Some(name)) => format!("[=<{name}>]"),
            (Value::Revisions, Some(name)) => format!(" <{name}>..."),
            (_, Some(name)) => format!(" <{name}>"),
            (_, None) => String::new(),
        };
        format!("{short}--{negation}{}{value}", self.name)
    }
}

pub static BASE: Flag = Flag::new("base", Value::Revision, "the commit that the chain starts from")
    .config("verifychain.base")
    .doc(
        "The commit that the chain starts from. It must be an ancestor of the branch, unless \
         `--merge-base` is given. Without this option the base is `verifychain.base`, else the \
         remote's default branch, else `main` or `master`, and the chain starts at the merge base.",
    );

pub static BRANCH: Flag = Flag::new("branch", Value::Revision, "the tip of the chain (default: HEAD)")
    .doc("The last commit of the chain. The default is `HEAD`.");

pub static MERGE_BASE: Flag =
    Flag::new("merge-base", Value::Boolean, "start where the base and the branch diverged")
        .doc("Start the chain where the base and the branch diverged. Use it when the base has moved on.");

pub static ALLOW_MERGES: Flag = Flag::new("allow-merges", Value::Boolean, "take merges of the base")
    .config("verifychain.allowMerges")
    .doc(
        "Take a merge whose other parents the base reaches. It needs no word, and is `PASS` if it equals git's \
         own merge of its parents, and otherwise `HUMAN_REVIEW`. Any other merge is still an error.",
    );

pub static IF_CHAIN: Flag = Flag::new("if-chain", Value::Boolean, "pass a branch that is no chain").doc(
    "Exit 0, with one line, if no commit has either word and `--require` does not match the branch's name. In a \
     job, that name is also taken from `GITHUB_HEAD_REF` or `CI_MERGE_REQUEST_SOURCE_BRANCH_NAME`.",
);

pub static STAGED: Flag = Flag::new("staged", Value::Action, "take the staged changes")
    .doc("Take the index, as a commit on `HEAD`. The index, the refs and the files stay as they are.");

pub static WORKTREE: Flag = Flag::new("worktree", Value::Action, "take all uncommitted changes")
    .doc("Take the worktree, with the untracked files that are not ignored, as a commit on `HEAD`.");

pub static PROOF: Flag =
    Flag::new("proof", Value::Folder, "the folder of proof scripts").config("verifychain.proofDir").doc(
        "The folder of proof scripts. A commit's script is `<sha-prefix>.py`, with at least seven \
         lower-case hex digits, in this folder or in its `repro_scripts`. A script is the author's \
         code, and it runs with your rights.",
    );

pub static METHOD: Flag = Flag::new(
    "method",
    Value::Choice("method", &["script", "builtin", "either", "both"]),
    "how to prove: script, builtin, either or both",
)
.config("verifychain.method")
.doc(
    "How a mechanical commit is proved. `script` runs its proof script, and is the default when a \
     proof folder is named. `builtin` uses the built-in prover and never runs a script; it is the \
     default otherwise. `either` uses the commit's script if it has one. `both` needs both.",
);

pub static TEXT_OR_JSON: Flag =
    Flag::new("format", Value::Choice("format", &["text", "json"]), "what to print: text or json")
        .doc("What to print: `text` (the default) or `json`.");

pub static PYTHON: Flag =
    Flag::new("python", Value::Program, "the interpreter for scripts (default: python3)")
        .config("verifychain.python")
        .doc(
            "The interpreter for scripts. The default is `python3`. A shim or wrapper is run once, to \
         find the real interpreter and its environment, so it cannot serve as a sandbox. `study` cycles through several.",
        );

pub static JOBS: Flag = Flag::new("jobs", Value::Number("n"), "how many proofs run at once")
    .short('j')
    .config("verifychain.jobs")
    .doc("How many proofs run at once. The default is 3 for scripts, and one for each core for the built-in prover.");

pub static TIMEOUT: Flag =
    Flag::new("timeout", Value::Number("secs"), "time for each script (default: 1800, 0 for no limit)")
        .config("verifychain.timeout")
        .doc(
            "End a script and its process group after this many seconds, and fail its commit. The \
             default is 1800, and 0 means no limit.",
        );

pub static SKIP_PASSED: Flag =
    Flag::new("skip-passed", Value::Boolean, "reuse this machine's earlier passes")
        .config("verifychain.skipPassed")
        .doc(
            "Do not run a script that has passed in this repository before, if the commit, the script \
         and every importable file in the proof folder are unchanged. A check or a build is reused for the \
         same tree and command, and a scripted diff for the same commit. The hook does this by default, \
         `prove` and `label` reuse only builds, and `study` reuses nothing.",
        );

pub static FAIL_FAST: Flag =
    Flag::new("fail-fast", Value::Boolean, "stop at the first failure").config("verifychain.failFast").doc(
        "Stop at the first failure, and end the proofs that are running. A commit whose proof did \
         not finish is reported as `FAIL`, with \"not run\" as the reason.",
    );

pub static STRICT: Flag = Flag::new("strict", Value::Boolean, "fail a commit that has a warning")
    .config("verifychain.strict")
    .doc("Give the verdict `FAIL` to a commit that has a warning, such as `hidden_move` or `unbound_proof`.");

pub static SCRIPTED_DIFF: Flag = Flag::new(
    "scripted-diff",
    Value::Boolean,
    "run the script in a commit's message",
)
.config("verifychain.scriptedDiff")
.doc(
    "Prove a commit that has a script between `-BEGIN VERIFY SCRIPT-` and `-END VERIFY SCRIPT-` lines by \
         running that under `bash -e` in a scratch checkout of its parent. This runs the author's code, \
         unless `--method builtin` is given. `review` and `label` ignore the config key.",
);

pub static CHECK: Flag = Flag::new("check", Value::Text("command"), "a shell command to run on each commit")
    .config("verifychain.check")
    .doc(
        "Run this shell command, such as the tests, on each commit that changes source code or its \
         configuration. It runs in a scratch checkout of that commit, and its failure is the commit's.",
    );

pub static NO_CHECK: Flag =
    Flag::new("no-check", Value::Action, "do not run the configured check").doc("Run no check.");

pub static BUILD: Flag =
    Flag::new("build", Value::Text("command"), "a shell command that shows that a commit compiles")
        .config("verifychain.build")
        .doc(
            "Run this shell command on each commit that the built-in prover would pass, but for doubts that \
             could only be compile errors. The commit then passes if the command does, so it must compile \
             every target, tests included. It runs the commit's code, in a scratch checkout as `--check` does.",
        );

pub static NO_BUILD: Flag =
    Flag::new("no-build", Value::Action, "do not run the configured build").doc("Run no build.");

pub static ACCEPT: Flag = Flag::new("accept", Value::List("kinds", Kinds::WORDS), "the kinds of refactoring that may pass")
    .config("verifychain.accept")
    .doc(
        "The kinds of refactoring that the built-in prover passes, with commas between them: `move`, which is \
         always among them, `rename`, `comments`, `imports`, `dead-code`, `format`, `extract`, or `all`. This replaces what each commit claims, so it can widen or narrow \
         that. Without it, a commit claims moves and what its `Verify-Chain-Refactorings` trailer lists. `label` \
         writes that trailer, for any kind unless this is set.",
    );

pub static SCOPE: Flag = Flag::new("scope", Value::Text("glob"), "paths that may change (repeatable)")
    .config("verifychain.scope")
    .doc("Fail a commit that changes a path outside these globs, which match as in `.gitignore`. The option and the key can both be repeated.");

pub static FORBID: Flag = Flag::new("forbid", Value::Text("glob"), "paths that may not change (repeatable)")
    .config("verifychain.forbid")
    .doc("Fail a commit that changes a path that matches one of these globs. The option and the key can both be repeated.");

pub static TARGET: Flag = Flag::new("target", Value::Revision, "where the commits land")
    .doc("Where the commits land, or should have. For `land` it is a local branch. A branch beats a tag of the same name.");

pub static APPROVED: Flag = Flag::new("approved", Value::Revisions, "commits that must have landed")
    .doc("Ranges or single commits that must be reachable from the target, and not reverted since.");

pub static EXCLUDED: Flag = Flag::new("excluded", Value::Revisions, "commits that must not land").doc(
    "Ranges or single commits that must not be in the target, \
     either themselves, as a copy of their patch, or as a change that its files have, whole or in part.",
);

pub static SINCE: Flag = Flag::new("since", Value::Revision, "where the window starts")
    .doc("Look for copies, reverts and unapproved commits after this commit. The default is the approved ranges' base.");

pub static ALLOW_REWRITTEN: Flag =
    Flag::new("allow-rewritten", Value::Boolean, "accept rebased and squashed copies")
        .doc("Accept a commit's patch, verbatim, in another commit, or a whole range's in one.");

pub static EXACT: Flag = Flag::new("exact", Value::Boolean, "fail on commits that nobody approved")
    .doc("Also fail on each commit in the window that was not approved, apart from merges that add nothing of their own.");

pub static DELETE_BRANCH: Flag = Flag::new("delete-branch", Value::Boolean, "delete the branch afterwards")
    .doc("Once the target reconciles, remove the branch's linked worktree if it holds nothing unsaved, and delete the branch.");

pub static RESUME: Flag = Flag::new("resume", Value::Action, "finish an interrupted landing")
    .doc("Finish an interrupted landing, with the tips that it recorded, through the gate again.");

pub static ABORT: Flag = Flag::new("abort", Value::Action, "undo an interrupted landing")
    .doc("Undo an interrupted landing's own steps.");

pub static RUNS: Flag = Flag::new("runs", Value::Number("k"), "how often to run each proof (default: 5)")
    .doc("How often to run each proof: from 2 to 50, and by default 5.");

pub static COMMIT: Flag = Flag::new("commit", Value::Revisions, "study only these commits")
    .doc("Study only these commits of the chain.");

pub static STUDY_REPORT: Flag = Flag::new("report", Value::File, "where to save the JSON report")
    .doc("Save the JSON report here, and not under `verify-chain/studies` in the git common dir. Only its owner can read it.");

pub static HTML: Flag = Flag::new("html", Value::File, "write the review as one page")
    .doc("Write the review to this file as one self-contained page, and print only the saving, unless `--format` is given.");

pub static SQUASH: Flag = Flag::new("squash", Value::Boolean, "review the range as one change")
    .doc("Review the whole range as one change, from the merge base to the tip.");

pub static PREVIOUS: Flag = Flag::new("previous", Value::Revision, "show what is new since this tip").doc(
    "Review only what is new since this commit, the tip that was last reviewed. It is first merged with the \
     base, so a rebase or a force-push brings in nothing of its own.",
);

pub static FORCED: Flag = Flag::new("forced", Value::Boolean, "list the edits that moves force").doc(
    "Also list each edit that a move forces, such as an import. The page and the JSON always have them.",
);

pub static REVIEW_FORMAT: Flag = Flag::new(
    "format",
    Value::Choice("format", &["text", "markdown", "json"]),
    "what to print: text, markdown or json",
)
.doc("What `review` prints: `text` (the default), `markdown` for a comment or a job summary, or `json`.");

pub static SPLIT: Flag = Flag::new("split", Value::Boolean, "part renames and moves from edits").doc(
    "Turn a commit that mixes renames or moves with edits into those and then the rest, where the prover \
     passes them. A commit that is declared `mechanical_provable` is split only with `--relabel`.",
);

pub static RELABEL: Flag = Flag::new("relabel", Value::Boolean, "judge labelled commits again").doc(
    "Also judge the commits that have a word, and replace their trailers with what is now true. A word elsewhere \
     in a message is replaced where it stands. A commit that has a proof script keeps its word.",
);

pub static UPDATE_REFS: Flag = Flag::new("update-refs", Value::Boolean, "move stacked branches too")
    .config("rebase.updateRefs")
    .doc("Also move each branch that is at a rewritten commit and is not checked out, as `git rebase` does.");

pub static DRY_RUN: Flag = Flag::new("dry-run", Value::Boolean, "say what would change")
    .short('n')
    .doc("Say what would change, and write nothing.");

pub static REPORT: Flag = Flag::new("report", Value::File, "where to save the Markdown report").doc(
    "Save the Markdown report here, and not as `chain_report.md` in the proof folder or, \
 without one, in the git common dir.",
);

pub static FORMAT: Flag = Flag::new(
    "format",
    Value::Choice("format", &["text", "markdown", "json", "junit", "github"]),
    "what to print: text, markdown, json, junit or github",
)
.doc(
    "What to print: `text` (the default on a terminal, if no proof folder is named), `markdown` (the default \
     otherwise), `json`, `junit` (XML), or `github` (annotations, with \
     the report appended to the file that `GITHUB_STEP_SUMMARY` names). The saved report is always \
     Markdown.",
);

pub static REPO_ROOT: Flag = Flag::new("repo-root", Value::Folder, "use the repository in this folder")
    .doc("Use the repository in this folder. Other paths stay relative to the current folder.");

pub static COLOR: Flag =
    Flag::new("color", Value::When, "use colour: auto, always or never").config("color.verifychain").doc(
        "Use colour `always`, `never`, or only on a terminal (`auto`). Without this option, the first \
         of `NO_COLOR`, `color.verifychain` and `color.ui` that is set decides.",
    );

pub static REQUIRE: Flag =
    Flag::new("require", Value::Text("glob"), "branches that must be chains (repeatable)")
        .config("verifychain.require")
        .doc(
            "In the hook and under `--if-chain`, treat a branch of this name as a chain even if no commit carries either \
             word. `*` also matches a slash. The option and the key can both be repeated.",
        );

pub static PREFIX: Flag = Flag::new("prefix", Value::Folder, "install under <dir>/share").doc(
    "Put every file under `<dir>/share`, as a package would. Without this option each file goes \
     where `man` or its shell looks for the current user.",
);

pub static UNINSTALL: Flag =
    Flag::new("uninstall", Value::Action, "remove the files again").doc("Remove the files again.");

pub static PRINT: Flag = Flag::new(
    "print",
    Value::Choice("what", &["man", "bash", "zsh", "zsh-git", "fish", "skill"]),
    "print man, bash, zsh, zsh-git, fish or skill",
)
.doc(
    "Print one file and install nothing: `man`, `bash`, `zsh`, `zsh-git`, `fish` or `skill`. `zsh` is for \
     zsh's own git completion, and `zsh-git` connects it to the completion that git ships. `skill` is the \
     guide for authors, as a `SKILL.md` for coding agents.",
);

pub static HELP: Flag = Flag::new("help", Value::Action, "print a summary of the options")
    .short('h')
    .doc("Print a summary of the options. Straight after `git verify-chain`, `--help` shows this page.");

pub static VERSION: Flag = Flag::new("version", Value::Action, "print the version").doc("Print the version.");
