//! Ranges, default bases, and the forms that a repository takes.

use crate::support::*;

#[test]
fn a_base_that_moved_on_needs_merge_base_unless_it_is_a_default() {
    let repo = Repo::new();
    repo.chain([EDIT]);
    repo.git(&["switch", "-q", "main"]);
    repo.commit("later", &[]);
    repo.git(&["switch", "-q", "topic"]);
    repo.verify(&[]).exits(2).says("not an ancestor").says("--merge-base");
    repo.verify(&["--merge-base"]).gives(&["HUMAN_REVIEW"]);
    repo.tool(&["--proof", "../proofs"]).gives(&["HUMAN_REVIEW"]);
}

#[test]
fn the_default_base_is_config_then_the_remotes_then_main() {
    let repo = Repo::new();
    let [first, second, _] = repo.chain([EDIT; 3]);
    let base_is =
        |name: &str| repo.tool(&["--proof", "../proofs"]).exits(0).prints(&format!("- base: `{name}`"));
    repo.git(&["branch", "-m", "main", "old"]);
    repo.tool(&["--proof", "../proofs"]).exits(2).says("verifychain.base");
    repo.git(&["branch", "-m", "old", "master"]);
    base_is("master");
    repo.git(&["update-ref", "refs/remotes/origin/trunk", &first]);
    repo.git(&["symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/trunk"]);
    base_is("origin/trunk").gives(&["HUMAN_REVIEW"; 2]);
    repo.git(&["config", "verifychain.base", &second]);
    base_is(&second).gives(&["HUMAN_REVIEW"]);
}

#[test]
fn any_spelling_of_a_commit_will_do() {
    let repo = Repo::new();
    repo.chain([EDIT]);
    repo.git(&["tag", "-am", "inner", "inner", "main"]);
    repo.git(&["tag", "-am", "outer", "outer", "inner"]);
    repo.git(&["branch", "-qu", "main"]);
    for base in ["outer", ":/root", "@{upstream}", "HEAD~"] {
        repo.verify(&["--base", base]).gives(&["HUMAN_REVIEW"]);
    }
}

#[test]
fn other_object_and_ref_formats() {
    let has_reftable = Repo::new().run("git", &["init", "-h"]).stdout.contains("ref-format");
    for flag in ["--object-format=sha256"].into_iter().chain(has_reftable.then_some("--ref-format=reftable"))
    {
        let repo = Repo::with_flags(&[flag]);
        let [sha] = repo.chain([MOVE]);
        repo.proof(&sha, SAYS_PASS);
        repo.verify(&[]).gives(&["PASS"]);
        repo.git(&["gc", "-q"]);
        repo.verify(&["--skip-passed"]).gives(&["PASS"]).says("(cached)");
    }
}

#[test]
fn clones_of_every_kind_and_their_linked_worktrees() {
    let repo = Repo::new();
    let [_, sha] = repo.chain(["before", MOVE]);
    repo.proof(&sha, SAYS_PASS);
    repo.git(&["config", "uploadpack.allowFilter", "true"]);
    let url = format!("file://{}", repo.path.display());
    for (flag, name) in
        [("--bare", "bare"), ("--filter=tree:0", "partial"), ("--depth=2", "shal\nlow"), ("--shared", "é")]
    {
        let clone = repo.at(repo.outside(name));
        repo.git(&["clone", "-q", flag, &url, clone.path.to_str().unwrap()]);
        clone.verify(&["--base", "HEAD~"]).gives(&["PASS"]);
        clone.git(&["worktree", "add", "-q", "--detach", "linked"]);
        let linked = clone.at(clone.path.join("linked"));
        linked.verify(&["--base", "HEAD~", "--skip-passed"]).gives(&["PASS"]).says("(cached)");
    }
    repo.at(repo.outside("shal\nlow")).verify(&["--base", "HEAD~2"]).exits(2).says("git fetch --unshallow");
}

#[test]
fn repo_root_beats_the_environment() {
    let (repo, other) = (Repo::new(), Repo::new());
    repo.chain([EDIT]);
    let elsewhere = other.env("GIT_DIR", other.path.join(".git"));
    elsewhere.verify(&["--repo-root", repo.path.to_str().unwrap()]).gives(&["HUMAN_REVIEW"]);
    other.at(other.outside("proofs")).verify(&[]).exits(2).says("--repo-root");
}

#[test]
fn replace_refs_and_grafts_disguise_nothing() {
    let repo = Repo::new();
    let [honest, last] = repo.chain(["unlabelled", EDIT]);
    let disguise = repo.git(&["commit-tree", "-p", "main", "-m", EDIT, "HEAD^{tree}"]);
    repo.git(&["replace", &honest, &disguise]);
    write(&repo.path.join(".git/info/grafts"), format!("{last} {}\n", repo.git(&["rev-parse", "main"])));
    repo.verify(&[]).gives(&["UNCLASSIFIED", "HUMAN_REVIEW"]);
}

#[test]
fn a_pull_requests_merge_commit_is_refused_with_the_fix() {
    let repo = Repo::new();
    let [head] = repo.chain([EDIT]);
    let merge = repo.git(&["commit-tree", "-p", "main", "-p", &head, "-m", "Merge", "HEAD^{tree}"]);
    repo.verify(&["--branch", &merge]).exits(2).says(&merge[..9]).says(&format!("--branch {head:.12}"));
}

#[test]
fn an_old_git_is_named() {
    let repo = Repo::new();
    let old = write_program(&repo.outside("old/git"), "echo 'git version 2.25.1'");
    repo.env("PATH", old.parent().unwrap()).verify(&[]).exits(2).says("2.25.1 is too old").says("2.31");
}
