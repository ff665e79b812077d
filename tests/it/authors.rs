//! An author's loop: before the commit, after a rebase, and in a terminal.

use crate::support::*;

pub const WHOLE: &str = "def keep():\n    return 1\n\n\ndef gone():\n    return 2\n";
pub const MOVED: [(&str, &str); 2] =
    [("a.py", "def keep():\n    return 1\n"), ("b.py", "def gone():\n    return 2\n")];
pub const EDITED: [(&str, &str); 2] = [MOVED[0], ("b.py", "def gone():\n    return 3\n")];

pub fn on_a_topic() -> Repo {
    let repo = Repo::new();
    repo.commit("root", &[("a.py", WHOLE), (".gitignore", "*.log\n")]);
    repo.git(&["switch", "-qc", "topic"]);
    repo
}

fn put(repo: &Repo, files: &[(&str, &str)]) {
    files.iter().for_each(|(name, text)| drop(write(&repo.path.join(name), text)));
}

#[test]
fn uncommitted_work_is_judged_and_nothing_is_written() {
    let repo = on_a_topic();
    put(&repo, &[MOVED[0], MOVED[1], ("run.log", "ignored\n")]);
    let state = || repo.run("sh", &["-c", "find . -type f | sort | xargs -d '\n' cksum"]).exits(0).stdout;
    let before = state();
    repo.tool(&["prove", "--worktree"]).exits(0).prints("gone");
    repo.tool(&["prove"]).says("HEAD").says("--worktree");
    assert_eq!(state(), before);

    repo.git(&["add", "-A"]);
    put(&repo, &EDITED);
    let before = state();
    repo.tool(&["prove", "--staged"]).exits(0);
    repo.tool(&["prove", "--worktree"]).exits(1);
    repo.tool(&["review", "--staged"]).exits(0).prints("read 0 of");
    repo.tool(&["review", "--worktree"]).exits(0).prints("+    return 3");
    assert_eq!(state(), before);
}

#[test]
fn uncommitted_work_cannot_be_mixed_with_revisions_or_be_nothing() {
    let repo = on_a_topic();
    for args in
        [&["prove", "--staged", "--worktree"][..], &["prove", "--staged", "HEAD"], &["prove", "--staged"]]
    {
        assert_eq!(repo.tool(args).exits(2).stdout, "", "{args:?}");
    }
}

#[test]
fn a_squashed_fixup_is_mended_by_relabelling() {
    let repo = on_a_topic();
    repo.commit("Move", &MOVED);
    repo.tool(&["label"]).exits(0);
    repo.commit("fixup! Move", &EDITED);
    repo.tool(&["--base", "main"]).gives(&["PASS", "UNCLASSIFIED"]).prints("--autosquash");
    repo.env("GIT_SEQUENCE_EDITOR", ":").git(&["rebase", "-qi", "--autosquash", "main"]);
    repo.tool(&["--base", "main"]).gives(&["FAIL"]).prints("--relabel");
    repo.tool(&["label"]).exits(0).prints("--relabel");

    repo.tool(&["label", "--relabel", "--split"]).exits(0);
    repo.tool(&["--base", "main", "--strict"]).gives(&["PASS", "HUMAN_REVIEW"]);
    repo.tool(&["label", "--relabel", "--split"]).exits(0).prints("nothing to change");
}

#[test]
fn relabelling_replaces_a_word_where_it_stands_and_leaves_one_trailer() {
    let repo = on_a_topic();
    let old = repo.commit(&format!("Move ({EDIT}) it"), &MOVED);
    let squashed = format!(
        "One\n\nVerify-Chain: {MOVE}\nVerify-Chain-Refactorings: rename\n\nTwo\n\nVerify-Chain: {EDIT}"
    );
    repo.commit(&squashed, &EDITED);
    let done = repo.tool(&["label", "--relabel", "--format", "json"]).exits(0).json();
    assert_eq!(repo.git(&["log", "-1", "--format=%B", "HEAD^"]), format!("Move ({MOVE}) it"));
    assert_eq!(repo.git(&["log", "-1", "--format=%B"]), format!("One\n\nTwo\n\nVerify-Chain: {EDIT}"));
    let first = &done["commits"][0];
    assert_eq!([&first["sha"], &first["action"], &first["kind"]], [&*old, "set", MOVE]);
    assert_eq!(done["refs"][0]["new"], repo.git(&["rev-parse", "HEAD"]));
}

#[test]
fn label_names_the_notes_and_branches_that_it_leaves_or_takes_them_along() {
    let repo = on_a_topic();
    let old = repo.commit("Move", &MOVED);
    repo.git(&["branch", "lower"]);
    repo.git(&["notes", "add", "-m", "tested"]);
    repo.commit("More", &[("c.txt", "c\n")]);
    repo.tool(&["label", "--dry-run"])
        .exits(0)
        .says("notes.rewriteRef")
        .says("lower: left on the old commits");

    repo.git(&["config", "notes.rewriteRef", "refs/notes/commits"]);
    write_program(&repo.path.join(".git/hooks/post-rewrite"), "{ echo $1; cat; } >../rewritten");
    repo.tool(&["label", "--update-refs"]).exits(0);
    let new = repo.git(&["rev-parse", "topic^"]);
    assert_eq!([repo.git(&["rev-parse", "lower"]), repo.git(&["notes", "show", &new])], [&new, "tested"]);
    assert!(read(repo.outside("rewritten")).starts_with(&format!("rebase\n{old} {new}\n")));
}

#[test]
fn a_terminal_gets_a_line_for_each_commit_and_each_explanation_once() {
    let repo = Repo::new();
    repo.chain(["work"; 11]);
    let text = repo.tool(&["--base", "main", "--format", "text"]).exits(1).stdout;
    assert_eq!(
        [text.matches("UNCLASSIFIED").count(), text.matches("verify-chain label").count()],
        [11, 1],
        "{text}"
    );
    if is_installed("script") {
        let shown = repo.run(
            "script",
            &["-qec", "stty cols 80; git verify-chain --base main --color=never 2>/dev/null", "/dev/null"],
        );
        let shown = shown.exits(1).stdout;
        assert!(shown.lines().all(|line| line.chars().count() <= 80 && !line.starts_with('|')), "{shown}");
    }
}

#[test]
fn subjects_in_code_pages_are_decoded() {
    let repo = on_a_topic();
    for (encoding, bytes, text) in
        [("CP932", &b"\x88\xda\x93\xae"[..], "移動"), ("CP437", b"caf\x82", "café")]
    {
        let message = write(&repo.outside("message"), [bytes, b" ", EDIT.as_bytes()].concat());
        let setting = format!("i18n.commitEncoding={encoding}");
        repo.git(&["-c", &setting, "commit", "-q", "--allow-empty", "-F", message.to_str().unwrap()]);
        repo.tool(&["--base", "main"]).exits(0).prints(text);
    }
}

#[test]
fn a_script_finds_a_repository_that_only_git_dir_leads_to() {
    let repo = Repo::new();
    let [sha] = repo.chain([MOVE]);
    let body = format!(
        "import subprocess\nsubprocess.run(['git', 'cat-file', '-e', '{sha}'], check=True)\nopen('README')\n"
    );
    repo.proof(&sha, &(body + SAYS_PASS));
    std::fs::rename(repo.path.join(".git"), repo.outside("elsewhere")).unwrap();
    repo.env("GIT_DIR", repo.outside("elsewhere")).verify(&[]).gives(&["PASS"]);
}
