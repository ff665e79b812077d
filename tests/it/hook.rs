//! The pre-push hook, through real pushes.

use crate::support::*;

/// `main` is on the remote, the hook is installed, and `topic` has `messages`.
fn hooked<const N: usize>(messages: [&str; N]) -> (Repo, [String; N]) {
    let repo = Repo::new();
    let shas = repo.chain(messages);
    repo.git(&["init", "-q", "--bare", "../remote"]);
    repo.git(&["remote", "add", "origin", "../remote"]);
    repo.git(&["config", "verifychain.proofDir", "../proofs"]);
    repo.tool(&["hook", "install"]).exits(0);
    push(&repo, &["main"]).exits(0);
    (repo, shas)
}

fn push(repo: &Repo, refs: &[&str]) -> Ran {
    repo.run("git", &[&["push", "-q", "origin"], refs].concat())
}

#[test]
fn a_refusal_names_the_commits_and_the_way_on() {
    let (repo, [fine, broken]) = hooked([EDIT, MOVE]);
    repo.git(&["switch", "-q", "main"]);
    let refused = push(&repo, &["main:other", "topic"]).exits(1).says(&format!("{broken:.9}  MISSING_PROOF"));
    let refused = refused.says("git verify-chain --base").says("--no-verify");
    assert!(!refused.stderr.contains(&fine[..9]) && refused.stdout.is_empty());

    repo.counted_proof(&broken, SAYS_PASS);
    push(&repo, &["topic"]).exits(0);
    repo.git(&["config", "verifychain.require", "copy"]);
    push(&repo, &["topic:copy"]).exits(0).says("(cached)");
    assert_eq!(repo.runs(), 1);
}

#[test]
fn other_branches_tags_and_deletions_pass_in_silence() {
    let (repo, _) = hooked(["plain", MOVE]);
    repo.git(&["config", "verifychain.proofDir", "absent"]);
    repo.git(&["tag", "-am", "v1", "v1"]);
    for refs in [
        &["topic~:refs/heads/plain"][..],
        &["v1"],
        &[":plain"],
        &["main"],
        &["topic^{/^pl.?in ?}:refs/heads/x"],
    ] {
        assert_eq!(push(&repo, refs).exits(0).stderr, "");
    }
}

#[test]
fn required_names_are_chains() {
    let (repo, _) = hooked(["plain"]);
    for glob in ["moves/*", "exact"] {
        repo.git(&["config", "--add", "verifychain.require", glob]);
    }
    push(&repo, &["topic:moves/deep/down"]).exits(1).says("UNCLASSIFIED");
    push(&repo, &["topic:exact"]).exits(1);
    push(&repo, &["topic", "main:moves/nothing-new"]).exits(0);
    repo.git(&["config", "--add", "verifychain.require", "["]);
    push(&repo, &["topic:more"]).exits(1).says("verifychain.require");
}

#[test]
fn the_base_branch_is_verified_from_the_remotes_old_tip() {
    for base in ["", "main", "origin/main"] {
        let (repo, [plain, fine, _]) = hooked(["plain", EDIT, MOVE]);
        repo.git(&["config", "verifychain.base", base]);
        repo.git(&["branch", "-f", "main", "topic"]);
        push(&repo, &[&format!("{plain}:main")]).exits(0);
        push(&repo, &[&format!("{fine}:main")]).exits(0);
        push(&repo, &["main"]).exits(1).says("MISSING_PROOF");
    }
}

#[test]
fn a_force_push_over_an_unknown_commit_is_still_verified() {
    let (repo, _) = hooked([MOVE]);
    let remote = repo.at(repo.outside("remote"));
    let unknown = remote.git(&["commit-tree", "-p", "main", "-m", "theirs", "main^{tree}"]);
    for branch in ["main", "topic"] {
        remote.git(&["update-ref", &format!("refs/heads/{branch}"), &unknown]);
        push(&repo, &[&format!("+topic:{branch}")]).exits(1).says("MISSING_PROOF");
    }
}

#[test]
fn pre_commits_variables_stand_in_for_the_input() {
    let (repo, [sha]) = hooked([MOVE]);
    repo.tool(&["hook", "pre-push"]).exits(0);
    let repo = repo.env("PRE_COMMIT_TO_REF", &sha).env("PRE_COMMIT_REMOTE_NAME", "origin");
    repo.env("PRE_COMMIT_REMOTE_BRANCH", "refs/heads/topic")
        .tool(&["hook", "pre-push"])
        .exits(1)
        .says(&sha[..9]);
    repo.env("PRE_COMMIT_REMOTE_BRANCH", "refs/tags/v1").tool(&["hook", "pre-push"]).exits(0);
}

#[test]
fn malformed_input_is_refused() {
    Repo::new()
        .run("sh", &["-c", "echo nonsense | git verify-chain hook pre-push"])
        .exits(2)
        .says("nonsense");
}

#[test]
fn installing_follows_hooks_path_and_spares_other_hooks() {
    let repo = Repo::new();
    repo.git(&["config", "core.hooksPath", "my hooks"]);
    let hook = repo.path.join("my hooks/pre-push");
    let below = repo.at(write(&repo.path.join("sub/file"), "").parent().unwrap().into());
    for (command, exists) in
        [("install", true), ("install", true), ("uninstall", false), ("uninstall", false), ("install", true)]
    {
        below.tool(&["hook", command]).exits(0);
        assert_eq!(hook.exists(), exists);
    }
    let edited = read(&hook) + "# mine\n";
    write(&hook, &edited);
    for command in ["install", "uninstall"] {
        repo.tool(&["hook", command]).exits(2).says("git verify-chain hook pre-push \"$@\"");
    }
    assert_eq!(read(&hook), edited);
}

#[test]
fn a_base_hides_no_commit_that_the_remotes_base_lacks() {
    let (repo, _) = hooked([MOVE]);
    repo.git(&["push", "-q", "--no-verify", "origin", "topic"]);
    repo.git(&["branch", "-f", "main", "topic"]);
    repo.git(&["config", "verifychain.require", "*"]);
    for (base, target, cause) in [
        ("main", "main:new", "MISSING"),
        ("origin/topic", "topic:main", "MISSING"),
        ("mian", "topic:new", "'mian'"),
    ] {
        repo.git(&["config", "verifychain.base", base]);
        push(&repo, &[target]).exits(1).says(cause);
    }
}

#[test]
fn in_a_fork_the_upstreams_commits_make_no_chain() {
    let (repo, [_, landed, _]) = hooked(["plain", MOVE, "typo"]);
    repo.git(&["update-ref", "refs/remotes/upstream/main", &landed]);
    assert_eq!(push(&repo, &["topic"]).exits(0).stderr, "");
}

#[test]
fn what_the_remote_has_is_judged_again_only_where_a_chain_is_required() {
    let (repo, _) = hooked(["plain", EDIT]);
    push(&repo, &["--no-verify", "topic:develop"]).exits(0);
    repo.commit("fix a typo", &[("typo", "fixed\n")]);
    push(&repo, &["topic:typo"]).exits(0);
    repo.git(&["switch", "-q", "main"]);
    repo.git(&["merge", "-q", "--no-ff", "--no-edit", "origin/develop"]);
    push(&repo, &["main"]).exits(0);

    repo.git(&["config", "verifychain.require", "refactor/*"]);
    push(&repo, &["topic:refactor/typo"]).exits(1).says("UNCLASSIFIED");
    repo.git(&["switch", "-q", "topic"]);
    repo.commit(MOVE, &[("new", "new\n")]);
    push(&repo, &["topic:other"]).exits(1).says("MISSING_PROOF");
}
