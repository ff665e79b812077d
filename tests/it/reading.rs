//! `review` shows everything that someone wrote, once.

use proptest::prelude::*;

use crate::review::{KEPT, MOVED, changed, moved_as};
use crate::support::*;

fn edited(before: &[(&str, &str)], after: &[(&str, &str)]) -> Repo {
    let repo = Repo::new();
    repo.commit("root", before);
    repo.git(&["switch", "-qc", "topic"]);
    repo.commit("Edit", after);
    repo
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

#[test]
fn a_message_a_header_and_forced_edits() {
    let repo = moved_as("Move\n\nFor a reason.\n+++ b/forged", &format!("\"\"\"Limits.\"\"\"\n{MOVED}"));
    let ran =
        repo.tool(&["review"]).prints("\n    For a reason.\n    +++ b/forged\n").prints("a pure move: only");
    assert_eq!(changed(&ran.stdout), ["+\"\"\"Limits.\"\"\""]);
    assert!(!ran.stdout.contains("from b import clamp"));
    repo.tool(&["review", "--forced"]).prints("forced: user.py:1: from b import clamp");
}

#[test]
fn modes_links_and_binary_files() {
    let script = lines(2000, |index| format!("echo {index}"));
    let repo = edited(
        &[("run.sh", &script), ("data", "text\n")],
        &[("run.sh", &format!("{script}echo \0\n")), ("data", "\0")],
    );
    write_program(&repo.path.join("new.sh"), ":");
    std::os::unix::fs::symlink("else\nwhere", repo.path.join("link")).unwrap();
    repo.git(&["add", "new.sh", "link"]);
    repo.git(&["commit", "-q", "--amend", "--no-edit"]);
    let ran = repo
        .tool(&["review"])
        .prints("new executable (100755): new.sh")
        .prints("new symbolic link: link -> else\\x0awhere");
    let ran = ran.prints("+echo \\x00").prints("data: a binary file changed");
    assert!(changed(&ran.stdout).iter().all(|line| line.starts_with('+')), "{}", ran.stdout);
}

#[test]
fn what_leaves_no_mark_is_spelled_out() {
    for (before, after, shown) in [
        ("x\r\ny\n", "x\ny\r\n", "+y\\x0d"),
        ("a\nb\n", "a\nnew\r\nb\n", "+new\\x0d"),
        ("admin\n", "ad\u{200b}min\n", "+ad\\u{200b}min"),
        ("a b\n", "a\u{a0}b\n", "+a\\u{a0}b"),
        ("a \\\nb\n", "a \\ \nb\n", "+a \\\\x20"),
    ] {
        edited(&[("a.txt", before)], &[("a.txt", after)]).tool(&["review"]).prints(&format!("\n{shown}\n"));
    }
}

#[test]
fn a_substitution_is_one_example_and_its_departures() {
    let text = lines(50, |index| format!("step{index} = old_pool.take({index})"));
    let after =
        text.replace("old_pool", "pool").replace("(37)", "(73)").replace("pool.take(9)", "old_pool.take(9)");
    let repo = edited(&[("a.lua", &text)], &[("a.lua", &after)]);
    let ran =
        repo.tool(&["review"]).prints("not proved: `old_pool` -> `pool`, 48 times in a.lua, as at a.lua:1");
    let ran = ran
        .prints("but not at a.lua:10: step9 = old_pool.take(9)")
        .prints("read 4 of 98 changed lines; 94 more");
    assert_eq!(changed(&ran.stdout)[2..], ["-step37 = old_pool.take(37)", "+step37 = pool.take(73)"]);
}

#[test]
fn a_change_of_logic_repeats_only_beside_the_same_name() {
    let text = lines(6, |index| {
        format!("{} = true", ["verbose", "verbose", "verbose", "verbose", "verbose", "verify"][index])
    });
    let ran = edited(&[("a.ini", &text)], &[("a.ini", &text.replace("true", "false"))]).tool(&["review"]);
    assert_eq!(
        changed(&ran.stdout),
        ["-verbose = true", "+verbose = false", "-verify = true", "+verify = false"]
    );
}

#[test]
fn a_block_that_moved_is_marked_in_both_places() {
    let block = lines(6, |index| format!("call{index}()"));
    let rest = lines(9, |index| format!("stay{index}()"));
    let nested = format!("if ready then\n{}end\n", lines(6, |index| format!("  call{index}()")));
    let repo = edited(&[("a.lua", &format!("{block}{rest}"))], &[("a.lua", &format!("{rest}{nested}"))]);
    let ran = repo.tool(&["review"]).prints("6 lines moved to a.lua:11, indented by 2 (not proved)");
    assert_eq!(
        changed(&ran.prints("+if ready then\n~ ⋮ 6 lines moved from a.lua:1").stdout),
        ["+if ready then", "+end"]
    );
}

#[test]
fn a_file_that_git_takes_for_renamed_is_compared_with_its_origin() {
    let text = lines(20, |index| format!("setting{index} = {index}"));
    let repo = edited(&[("old.ini", &text)], &[("new.ini", &text.replace("= 7", "= 8"))]);
    repo.git(&["rm", "-q", "old.ini"]);
    repo.git(&["commit", "-q", "--amend", "--no-edit"]);
    repo.tool(&["review"]).prints("--- a/old.ini\n+++ b/new.ini").prints("read 2 of 2 changed lines\n");
}

#[test]
fn remarks_of_one_cause_are_one() {
    let users: Vec<String> = (0..9).map(|index| format!("user{index}.py")).collect();
    let mut files: Vec<(&str, &str)> = users.iter().map(|path| (&**path, "from a import keep\n")).collect();
    files.push(("a.py", KEPT));
    let ran = edited(&files, &[("a.py", "LIMIT = 1\n"), ("b.py", KEPT)]).tool(&["review"]);
    ran.prints("remark: user0.py:1").prints("likewise at user1.py:1").prints(", and 1 remark\n");
}

#[test]
fn markdown_and_json_keep_text_as_text() {
    let repo = moved_as("<img src=x> @all\n\n```\n</details>", &MOVED.replace("1e8", "'````'"));
    let ran = repo.tool(&["review", "--format", "markdown"]).prints("`<img src=x> @all`");
    ran.prints("````text\n```\n</details>\n````").prints("`````diff\n").prints("+CAP = '````'");
    let json = repo.tool(&["review", "--format", "json"]).json();
    assert_eq!((&json["schema"], &json["lines_to_read"]), (&"verify-chain-review/v1".into(), &2.into()));
    let commit = &json["commits"][0];
    assert_eq!(
        commit["diffs"][0]["hunks"][0][1],
        serde_json::json!({"kind": "added", "before": null, "after": 3, "text": "CAP = '````'"})
    );
    assert!(commit["forced"].to_string().contains("from b import clamp"));
}

proptest! {
    #![proptest_config(seeded(40))]

    /// Whatever else repeats or moves, a line that nothing else explains is shown, and the total is git's at most.
    #[test]
    fn a_lone_edit_is_never_folded(
        picks in prop::collection::vec((0..6usize, 0..4usize), 12..40),
        cut in 0..12usize,
        planted in any::<prop::sample::Index>(),
    ) {
        let line = |(name, number): &(usize, usize)| format!("v{name} = old.get(v{number}, {number})\n");
        let before: Vec<String> = picks.iter().map(line).collect();
        let mut after: Vec<String> = before.iter().map(|line| line.replacen("v1 = old", "v1 = new", 1)).collect();
        after.rotate_left(cut);
        let place = planted.index(after.len());
        after[place] = after[place].replace(')', " + 1)");
        let repo = edited(&[("a.txt", &before.concat())], &[("a.txt", &after.concat())]);
        repo.tool(&["review"]).prints(&format!("\n+{}", after[place]));
        let counts = repo.git(&["show", "-M", "--numstat", "--format="]);
        let most: u64 = counts.split_whitespace().filter_map(|count| count.parse::<u64>().ok()).sum();
        prop_assert!(repo.tool(&["review", "--format=json"]).json()["changed_lines"].as_u64().unwrap() <= most);
    }
}

#[test]
fn the_files_of_a_folder_that_moved_are_one_line() {
    let repo = Repo::new();
    (0..9).for_each(|index| {
        drop(write(&repo.path.join(format!("old/m{index}.py")), format!("LIMIT_{index} = {index}\n")))
    });
    repo.commit("root", &[]);
    repo.git(&["mv", "old", "new"]);
    repo.commit("Move", &[]);
    let shown = repo.tool(&["review", "HEAD"]).exits(0).prints("moved 9 files: old/ -> new/").stdout;
    assert_eq!(shown.matches("moved").count(), 1, "{shown}");
}
