//! `review`, in a terminal and in a browser, and the warnings that lean on the prover.

use crate::support::*;

pub const LIMITS: &str = "import math\n\nCAP = 1e8\n\n\ndef clamp(value):\n    value = math.floor(value)\n    return min(value, CAP)\n\n\ndef keep():\n    return 1\n";
pub const KEPT: &str = "def keep():\n    return 1\n";
pub const MOVED: &str = "import math\n\nCAP = 1e8\n\n\ndef clamp(value):\n    value = math.floor(value)\n    return min(value, CAP)\n";

pub fn moved_as(message: &str, new: &str) -> Repo {
    let repo = Repo::new();
    repo.commit("root", &[("a.py", LIMITS), ("user.py", "from a import clamp\n")]);
    repo.git(&["switch", "-qc", "topic"]);
    repo.commit(message, &[("a.py", KEPT), ("b.py", new), ("user.py", "from b import clamp\n")]);
    repo
}

pub fn changed(output: &str) -> Vec<&str> {
    let is_header = |line: &&str| line.starts_with("--- ") || line.starts_with("+++ ");
    output.lines().filter(|line| line.starts_with(['+', '-']) && !is_header(line)).collect()
}

#[test]
fn only_the_edit_is_shown() {
    let repo = moved_as(EDIT, &MOVED.replace("1e8", "1e9"));
    let ran = repo.tool(&["review"]).exits(0).prints("moved function clamp: a.py:6 -> b.py:6 (verbatim)");
    assert_eq!(changed(&ran.stdout), ["-CAP = 1e8", "+CAP = 1e9"]);
    assert!(ran.stdout.ends_with("read 2 of 20 changed lines\n"), "{}", ran.stdout);
    repo.git(&["config", "color.diff.new", "blue"]);
    repo.tool(&["review", "HEAD", "--color"]).prints("\x1b[34m+CAP = \x1b[7m1e9\x1b[27m");
    repo.tool(&["review", "main"]).exits(0).prints("+from a import clamp");
    repo.tool(&["review", "HEAD", "--base", "main"]).exits(2).says("cannot be combined");
}

#[test]
fn a_renamed_definition_is_compared_with_its_origin() {
    let ran = moved_as(EDIT, &MOVED.replace("def clamp", "def bound")).tool(&["review"]);
    ran.prints("renamed function clamp -> bound").prints("+from b import clamp");
}

#[test]
fn what_no_diff_shows_is_said() {
    let repo = moved_as(EDIT, &MOVED.replace("import math", "import cmath as math").replace("min(", "max("));
    repo.tool(&["review"]).prints("`math.floor` came from math.floor and now comes from cmath.floor");

    let repo = moved_as(EDIT, &MOVED.replace("1e8", "1e9"));
    repo.git(&["checkout", "main", "user.py"]);
    write(&repo.path.join("logo.png"), b"\0\x01");
    write(&repo.path.join("notes.txt"), b"caf\xe9 \x1b[2J\n");
    repo.git(&["add", "-A"]);
    repo.git(&["commit", "-q", "--amend", "--no-edit"]);
    repo.tool(&["review"])
        .prints("remark: user.py:1: `clamp`")
        .prints("remark: logo.png")
        .prints("so a name may now lead to something else")
        .prints("+caf\\xe9 \\x1b[2J");
}

#[test]
fn an_import_that_changed_around_its_name_is_shown() {
    let repo = Repo::new();
    let edits = [
        ("a.c", "#if A\n#include \"a.h\"\n#endif\n#include \"o.h\"\n", ["#if A", "#if B"]),
        ("lib.rs", "#[cfg(unix)]\nuse x::a;\nuse o::o;\n", ["#[cfg(unix)]", "#[cfg(windows)]"]),
        (
            "a.ts",
            "export {\n  a,\n} from 'good';\nimport o from 'o';\n",
            ["} from 'good';", "} from 'evil';"],
        ),
        ("a.txt", "a\nend\n", ["end\n", "end"]),
    ];
    repo.commit("root", &edits.map(|(path, text, _)| (path, text)));
    for (path, text, [old, new]) in edits {
        repo.commit(
            "edit",
            &[(
                path,
                &text.replace(old, new).replace("o.h", "s.h").replace("o::o", "s::s").replace("'o'", "'s'"),
            )],
        );
        repo.tool(&["review", "HEAD"]).prints(&format!("\n+{new}"));
    }
}

#[test]
fn a_terminal_gets_gits_pager() {
    if is_installed("script") {
        let repo = moved_as(EDIT, MOVED);
        repo.git(&["config", "core.pager", "sed s/^/paged:/"]);
        repo.run("script", &["-qec", "git verify-chain review", "/dev/null"]).prints("paged:read 0 of");
        let unpaged = repo.run("script", &["-qec", "git --no-pager verify-chain review", "/dev/null"]);
        assert!(!unpaged.prints("read 0 of").stdout.contains("paged:"));
    }
}

#[test]
fn the_page_in_a_browser() {
    let repo = moved_as("<script>document.title='owned'</script>", &MOVED.replace("1e8", "'<img src=x>'"));
    repo.tool(&["review", "--html", "../page.html"]).exits(0).prints("read 2 of");
    if !is_installed("chromium") {
        return;
    }
    // The page forbids scripts, so the probe goes into a copy that does not.
    let probe = "<script>const all = (what) => [...document.querySelectorAll(what)];
        const [old, now] = ['del', 'ins'].map((tag) => all(tag)[0].getBoundingClientRect());
        const colour = (what) => getComputedStyle(all(what)[0]).color, unseen = colour('nav > a');
        const coloured = colour('.new .s') != colour('.new code');
        all('input')[0].click();
        document.body.textContent = JSON.stringify({
          beside: old.top == now.top && old.right < now.left, open: all('details[open]').length, coloured,
          seen: all('.lines')[0].offsetHeight == 0 && colour('nav > a') != unseen,
          broken: all('a').filter((link) => !document.getElementById(link.hash.slice(1))).length,
          foreign: all('img, script, [src]').length - 1, flows: all('svg path').length, title: document.title,
          background: getComputedStyle(document.body).backgroundColor});</script>";
    let page =
        read(repo.outside("page.html")).replace("Content-Security-Policy", "x").replace("</body>", probe);
    let url = format!("file://{}", write(&repo.outside("probed.html"), page).display());
    for (scheme, background, width) in [(1, "rgb(255, 255, 255)", 1400), (0, "rgb(18, 22, 27)", 600)] {
        let (size, beside) = (format!("--window-size={width},800"), width > 1000);
        let (profile, scheme) = (
            format!("--user-data-dir={}", repo.outside("profile").display()),
            format!("--blink-settings=preferredColorScheme={scheme}"),
        );
        let flags = "--headless --disable-gpu --no-first-run --disable-background-networking --disable-component-update --dump-dom";
        let as_root = rustix::process::geteuid().is_root().then_some("--no-sandbox");
        let args: Vec<&str> =
            flags.split(' ').chain(as_root).chain([&*profile, &scheme, &size, &url]).collect();
        repo.run("chromium", &args).exits(0).prints(&format!(
            r#"{{"beside":{beside},"open":0,"coloured":true,"seen":true,"broken":0,"foreign":0,"flows":1,"title":"Review: read 2 of 20 changed lines","background":"{background}"}}"#
        ));
    }
}

fn warnings(ran: Ran) -> String {
    ran.json()["commits"][0]["warnings"].to_string()
}

#[test]
fn a_move_in_a_commit_for_people_is_a_warning() {
    let whole = moved_as(EDIT, MOVED);
    assert!(
        warnings(whole.tool(&["--format=json"]).exits(0)).contains("it is a pure move, of constant `CAP`")
    );
    whole.git(&["config", "verifychain.strict", "true"]);
    whole.tool(&[]).gives(&["FAIL"]).prints("`hidden_move`");
    whole.tool(&["--no-strict"]).gives(&["HUMAN_REVIEW"]);

    let mixed = warnings(moved_as(EDIT, &MOVED.replace("1e8", "1e9")).tool(&["--format=json"]));
    assert!(
        mixed.contains("beside its edits it moves function `clamp`") && !mixed.contains("CAP"),
        "{mixed}"
    );
    moved_as("no word", MOVED)
        .tool(&[])
        .prints("would give it `mechanical_provable`. `git verify-chain label`");
}

#[test]
fn a_script_must_name_its_commit() {
    let repo = moved_as(MOVE, MOVED);
    let sha = repo.git(&["rev-parse", "HEAD"]);
    repo.proof(&sha, &format!("# {}\n{SAYS_PASS}", repo.git(&["rev-parse", "main"])));
    repo.verify(&["--strict"]).gives(&["FAIL"]).prints("`unbound_proof`").prints("--method both");
    repo.verify(&["--strict", "--method=both"]).gives(&["PASS"]);
    repo.proof(&sha, &format!("# {sha:.7}\n{SAYS_PASS}"));
    repo.verify(&["--strict"]).gives(&["PASS"]);
}
