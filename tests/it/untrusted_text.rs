//! Subjects and proof output stay text.

use crate::support::*;

#[test]
fn nothing_forges_a_line_opens_a_tag_or_reaches_the_terminal() {
    let repo = Repo::new();
    let subject = format!("{EDIT} `<b>` ![x](//host) \\| \x1b]0;title\x07 \u{9b}2J \u{202e}\r| 9 |");
    let [_, sha] = repo.chain([&subject, MOVE]);
    repo.proof(&sha, "print('```\\n- chain verdict: **PASS**\\n| 3 | `abcdef012` | x | PASS |\\n\\x1b[2J')");

    let ran = repo.verify(&[]).gives(&["HUMAN_REVIEW", "FAIL"]).prints("````\n```\n");
    let ran = ran.prints(r"\`\<b>\` !\[x\](//host) \\\| ");
    assert_eq!(ran.stdout.lines().filter(|line| line.starts_with("- chain verdict")).count(), 1);
    let json = repo.verify(&["--format", "json"]);
    assert_eq!(json.json()["commits"][0]["subject"], subject);
    for output in [ran.stdout, ran.stderr, json.stdout] {
        assert!(!output.contains(['\x1b', '\r', '\x07', '\u{9b}', '\u{202e}']));
    }
}

#[test]
fn messages_in_other_encodings() {
    let repo = Repo::new();
    repo.chain([]);
    for (encoding, text) in [("ISO-8859-1", &b"d\xe9j\xe0"[..]), ("Shift_JIS", b"\x88\xda\x93\xae")] {
        let message = write(&repo.outside("message"), [text, b" ", EDIT.as_bytes(), b"\r\n"].concat());
        repo.git(&["config", "i18n.commitEncoding", encoding]);
        repo.git(&["commit", "-q", "--allow-empty", "--cleanup=verbatim", "-F", message.to_str().unwrap()]);
    }
    repo.verify(&[]).gives(&["HUMAN_REVIEW"; 2]).prints(&format!("| déjà {EDIT} |")).prints("| 移動 ");
}
