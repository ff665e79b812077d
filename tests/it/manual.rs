//! The man page and completions, in the real `man` and the real shells.

use std::path::{Path, PathBuf};

use crate::support::*;

const COMMITTED: [(&str, &str); 5] = [
    ("man", "man/git-verify-chain.1"),
    ("bash", "completions/git-verify-chain.bash"),
    ("zsh", "completions/_git-verify-chain"),
    ("zsh-git", "completions/_git_verify_chain"),
    ("fish", "completions/git-verify-chain.fish"),
];

/// What is typed after `git verify-chain`, and what Tab makes of it.
const COMPLETIONS: [(&str, &str); 12] = [
    ("ho", "hook"),
    ("hook unin", "hook uninstall"),
    ("--merge-b", "--merge-base"),
    ("--no-skip", "--no-skip-passed"),
    ("--base top", "--base topic"),
    ("--branch=top", "--branch=topic"),
    ("--base main --format ju", "--base main --format junit"),
    ("--color=nev", "--color=never"),
    ("--proof scr", "--proof scripts"),
    ("--report scra", "--report scrap.md"),
    ("setup --print fi", "setup --print fish"),
    ("hook pre-push --requ", "hook pre-push --require"),
];

#[test]
fn committed_copies_are_current() {
    for (name, path) in COMMITTED {
        let (path, fresh) =
            (Path::new(env!("CARGO_MANIFEST_DIR")).join(path), Repo::new().tool(&["setup", "--print", name]));
        if std::env::var_os("TRYCMD").is_some_and(|mode| mode == "overwrite") {
            write(&path, &fresh.stdout);
        }
        assert!(read(&path) == fresh.exits(0).stdout, "{path:?} is stale: run `TRYCMD=overwrite cargo test`");
    }
}

/// A home with the tool in `~/.cargo/bin`, after `setup`.
fn installed() -> Repo {
    let repo = Repo::new();
    repo.chain([EDIT]);
    write(&repo.path.join("scripts/one.py"), "");
    write(&repo.path.join("scrap.md"), "");
    let bin = repo.outside(".cargo/bin");
    std::fs::create_dir_all(&bin).unwrap();
    std::os::unix::fs::symlink(BINARY, bin.join("git-verify-chain")).unwrap();
    let repo = repo
        .env("PATH", format!("{}:{}", bin.display(), std::env::var("PATH").unwrap()))
        .env("TERM", "xterm");
    repo.tool(&["setup"]).exits(0).prints("fpath=(");
    repo
}

#[test]
fn setup_under_a_prefix_and_back() {
    let repo = Repo::new();
    let files = || repo.run("find", &["a prefix", "-type", "f"]).stdout.lines().count();
    let other = write(&repo.path.join("a prefix/share/man/man1/other.1"), "");
    repo.tool(&["setup", "--prefix", "a prefix"]).exits(0).prints("MANPATH='/");
    assert_eq!(files(), 6);
    for _ in 0..2 {
        repo.tool(&["setup", "--prefix", "a prefix", "--uninstall"]).exits(0);
    }
    assert!(files() == 1 && other.exists());
    repo.tool(&["setup", "--prefix", other.to_str().unwrap()]).exits(2).says("--prefix");
}

#[test]
fn a_prefix_may_start_at_home_and_the_guide_is_a_skill() {
    let repo = Repo::new();
    repo.tool(&["setup", "--prefix", "~/x"]).exits(0);
    assert!(repo.outside("x/share/man/man1/git-verify-chain.1").exists() && !repo.path.join("~").exists());
    let skill = repo.tool(&["setup", "--print", "skill"]).exits(0).prints("prove --worktree").stdout;
    assert!(skill.starts_with("---\nname: verify-chain\ndescription: "));
}

#[test]
fn help_shows_the_page_without_a_formatter_warning() {
    if !is_installed("man") {
        return;
    }
    let page = installed().env("MANOPT", "--warnings").tool(&["--help"]).exits(0);
    assert_eq!(page.stderr, "");
    for text in
        ["SYNOPSIS", "hook pre-push", "--[no-]skip-passed", "verifychain.proofDir", "EXIT STATUS", "EXAMPLES"]
    {
        assert!(page.stdout.contains(text), "{text}");
    }
}

/// Types each line and a Tab into an interactive shell, and has it echo the result.
fn completes_in_a_terminal(repo: &Repo, shell: &str) {
    let keys: String = COMPLETIONS
        .iter()
        .map(|(typed, _)| format!("git verify-chain {typed}\t\x01echo >>../lines \n"))
        .collect();
    let keys = std::fs::File::open(write(&repo.outside("keys"), keys + "exit\n")).unwrap();
    Ran::from(repo.command("script", &["-qc", shell, "/dev/null"]).stdin(keys).output().unwrap()).exits(0);
    let lines = read(repo.outside("lines"));
    let completed =
        lines.lines().map(|line| line.trim_start_matches("git verify-chain ").trim_end_matches(['/', '=']));
    assert_eq!(completed.collect::<Vec<_>>(), COMPLETIONS.map(|(_, completed)| completed));
}

#[test]
fn bash() {
    let library = "/usr/share/bash-completion/bash_completion";
    if is_installed("script") && is_installed(library) {
        let repo = installed();
        write(&repo.outside(".bashrc"), format!(". {library}\n"));
        completes_in_a_terminal(&repo, "bash -i");
    }
}

fn zsh_with(git_completion: Option<String>) {
    if is_installed("script") && is_installed("zsh") {
        let repo = installed();
        git_completion.map(|source| write(&repo.outside(".zsh/_git"), source));
        let start_up = "fpath=(~/.zsh ~/.local/share/zsh/site-functions $fpath)\nbindkey -e\nautoload compinit\ncompinit -u\n";
        write(&repo.outside(".zshrc"), start_up);
        completes_in_a_terminal(&repo, "zsh -d -i");
    }
}

#[test]
fn zsh() {
    zsh_with(None);
}

/// Debian does not package git's `git-completion.zsh`, so by default this uses a stand-in with
/// its calling convention. `GIT_COMPLETION_ZSH` names the real file.
#[test]
fn zsh_with_gits_own_completion() {
    let stand_in = "#compdef git
local -a whole=($words)
local _ret=1 cword=$((CURRENT - 1))
(( CURRENT-- ))
words=($whole)
() { emulate -L ksh; _git_verify_chain }
return _ret
";
    zsh_with(Some(
        std::env::var_os("GIT_COMPLETION_ZSH").map(PathBuf::from).map_or(stand_in.to_owned(), read),
    ));
}

#[test]
fn fish() {
    if !is_installed("fish") {
        return;
    }
    let repo = installed();
    for (typed, completed) in COMPLETIONS {
        let offered =
            repo.run("fish", &["-c", &format!("complete -C 'git verify-chain {typed}'")]).exits(0).stdout;
        let mut words: Vec<&str> = offered
            .lines()
            .map(|line| line.split('\t').next().unwrap().trim_end_matches(['/', '=']))
            .collect();
        words.dedup();
        assert_eq!(words, [completed.rsplit(' ').next().unwrap()], "{typed}");
    }
}
