//! `label` and `label --split`.

use crate::review::{MOVED, moved_as};
use crate::support::*;

#[test]
fn it_adds_trailers_and_changes_nothing_else() {
    let repo = moved_as("Move clamp", MOVED);
    write(&repo.outside("message"), b"Caf\xe9\n\nSigned-off-by: Test <test@example.invalid>\n");
    write(&repo.path.join("a.py"), read(repo.path.join("a.py")) + "print(1)\n");
    repo.git(&[
        "-c",
        "i18n.commitEncoding=latin1",
        "commit",
        "-qaF",
        "../message",
        "--date=1234567890 +0530",
    ]);
    write(&repo.path.join("staged.txt"), "kept");
    repo.git(&["add", "staged.txt"]);
    let facts = || {
        [&["log", "--format=%T %an %ad %cd %s"][..], &["status", "--porcelain"]].map(|args| repo.git(args))
    };
    let (before, objects, tip) = (facts(), repo.git(&["count-objects"]), repo.git(&["rev-parse", "HEAD"]));

    repo.tool(&["label", "--dry-run", "--split"]).exits(0).prints("add  mechanical_provable").prints("Café");
    assert_eq!((repo.git(&["count-objects"]), repo.git(&["rev-parse", "HEAD"])), (objects, tip.clone()));
    let labelled = repo.tool(&["label"]).exits(0);
    assert_eq!((facts(), repo.git(&["rev-parse", "topic@{1}"])), (before, tip.clone()));
    assert_eq!(repo.git(&["log", "-1", "--format=%(trailers:keyonly)"]), "Signed-off-by\nVerify-Chain");
    repo.tool(&[]).gives(&["PASS", "HUMAN_REVIEW"]);
    repo.tool(&["label", "--split"]).exits(0).prints("nothing to change");

    repo.run("sh", &["-c", labelled.stdout.split_once("to undo: ").unwrap().1]).exits(0);
    assert_eq!(repo.git(&["rev-parse", "HEAD"]), tip);
}

#[test]
fn a_split_leaves_only_the_edits() {
    let edits = [
        MOVED.replace("1e8", "1e9"),
        MOVED
            .replace("import math", "import math, os")
            .replace("min(value, CAP)", "min(value, os.cpu_count())"),
        MOVED.replace("import math\n\n", "").replace("math.floor", "int"),
        format!("{MOVED}\n\ndef extra():\n    pass\n"),
    ];
    for (edited, message) in edits.iter().zip(["Tune", EDIT].into_iter().cycle()) {
        let repo = moved_as(message, edited);
        let tree = repo.git(&["rev-parse", "HEAD^{tree}"]);
        repo.tool(&["label", "--split"]).exits(0).prints("split:");
        repo.tool(&["--strict"]).gives(&["PASS", "HUMAN_REVIEW"]);
        assert_eq!(repo.git(&["diff", "--name-only", "HEAD^", "HEAD"]), "b.py");
        assert_eq!(repo.git(&["rev-parse", "HEAD^{tree}"]), tree);
        repo.git(&["fsck", "--strict"]);
    }
}

#[test]
fn a_commit_that_cannot_be_split_stays_whole() {
    let repo = Repo::new();
    repo.commit("root", &[("a.py", "def f():\n    return 1\n"), ("user.py", "from a import f\n")]);
    repo.git(&["switch", "-qc", "topic"]);
    repo.git(&["mv", "a.py", "b.py"]);
    repo.commit("Forget the user", &[]);
    repo.tool(&["label", "--split"]).exits(0).prints("stays whole").prints("user.py:1");
    repo.tool(&[]).gives(&["HUMAN_REVIEW"]);
}

#[test]
fn it_refuses_in_the_middle_of_something_and_when_the_ref_cannot_move() {
    let repo = moved_as("Move", MOVED);
    let tip = repo.git(&["rev-parse", "topic"]);
    repo.git(&["-c", "sequence.editor=sed -i s/^pick/edit/", "rebase", "-qi", "main"]);
    repo.tool(&["label"]).exits(2).says("a rebase is in progress");
    repo.git(&["worktree", "add", "-q", "../other", "main"]);
    repo.at(repo.outside("other")).tool(&["label", "--branch", "topic"]).exits(2).says("rebase");
    repo.git(&["rebase", "--abort"]);
    repo.git(&["tag", "mark"]);
    repo.tool(&["label", "--branch", "mark"]).exits(2).says("not a local branch");
    write(&repo.path.join(".git/refs/heads/topic.lock"), "");
    repo.tool(&["label"]).exits(2).says("left as it is");
    assert_eq!(repo.git(&["rev-parse", "topic"]), tip);
}

#[test]
fn signatures_pushes_and_scripts() {
    let repo = moved_as("Move", MOVED);
    let signer = "cat >/dev/null; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; printf -- '-----BEGIN PGP SIGNATURE-----\\n\\nx\\n-----END PGP SIGNATURE-----\\n'";
    repo.git(&["config", "gpg.program", write_program(&repo.outside("signer"), signer).to_str().unwrap()]);
    repo.git(&["commit", "-q", "--amend", "--no-edit", "-S", "--date=1234567890 +0530"]);
    repo.git(&["update-ref", "refs/remotes/origin/topic", "HEAD"]);
    repo.proof(&repo.git(&["rev-parse", "HEAD"]), SAYS_PASS);
    repo.tool(&["label", "-n", "--proof", "../proofs"])
        .says("signature is dropped")
        .says("already pushed")
        .says("named by a proof script");

    repo.git(&["config", "commit.gpgSign", "true"]);
    assert!(!repo.tool(&["label"]).exits(0).stderr.contains("dropped"));
    let commit = repo.git(&["cat-file", "commit", "HEAD"]);
    assert!(
        commit.contains("gpgsig") && commit.contains("1234567890 +0530") && commit.ends_with(MOVE),
        "{commit}"
    );
}
