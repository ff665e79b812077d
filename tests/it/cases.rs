//! Runs the commits described in `tests/cases/*.txt`.
//!
//! ```text
//! === PASS a name [=> text that a note must have]
//! === FAIL a name => text that a reason must have
//! --- path [mode]      a file before, and after unless it is replaced
//! +++ path [mode]      a file after; the mode `deleted` removes it
//! >>> from to          a file renamed
//! ~~~ FAIL a name => … a variant of the case, made by the edits below it
//! path: old => new     replaces text in a file after; `\n` is a line end
//! ```
//!
//! In any text, `<CR>` is a carriage return and `<E9>` a Latin-1 `é`.

use bstr::ByteSlice;

use crate::history::{Files, judge_as};
use crate::support::{read, sample_files};

#[derive(Clone, Default)]
struct Case {
    heading: String,
    before: Files,
    after: Files,
}

fn decode(text: &str) -> Vec<u8> {
    text.as_bytes().replace("<CR>", "\r").replace("<E9>", b"\xe9")
}

fn parse(text: &str) -> Vec<Case> {
    let (mut cases, mut base) = (Vec::<Case>::new(), Case::default());
    let starts: Vec<usize> = regex::Regex::new(r"(?m)^(===|---|\+\+\+|>>>|~~~) ")
        .unwrap()
        .find_iter(text)
        .map(|found| found.start())
        .collect();
    for (start, end) in starts.iter().zip(starts[1..].iter().chain([&text.len()])) {
        let (line, body) = text[*start..*end].split_once('\n').unwrap();
        let (marker, rest) = line.split_at(4);
        let (path, option) = rest.split_once(' ').unwrap_or((rest, "100644"));
        let body = body.trim_end_matches('\n');
        let mode =
            ["100755", "120000", "160000"].into_iter().find(|mode| *mode == option).unwrap_or("100644");
        let file = (
            mode,
            decode(&if body.is_empty() || mode == "120000" { body.to_owned() } else { format!("{body}\n") }),
        );
        match marker {
            "=== " => cases.push(Case { heading: rest.to_owned(), ..Case::default() }),
            "~~~ " => cases.push(Case { heading: rest.to_owned(), ..base.clone() }),
            _ => {}
        }
        let case = cases.last_mut().unwrap();
        match marker {
            "--- " => {
                case.before.insert(path.to_owned(), file.clone());
                case.after.insert(path.to_owned(), file);
            }
            "+++ " if option == "deleted" => drop(case.after.remove(path).unwrap()),
            "+++ " => drop(case.after.insert(path.to_owned(), file)),
            ">>> " => {
                let file = case.after.remove(path).unwrap();
                case.after.insert(option.to_owned(), file);
            }
            _ => {}
        }
        for edit in body.lines().filter(|_| matches!(marker, "~~~ " | ">>> ")) {
            let (path, edit) = edit.split_once(": ").unwrap();
            let (old, new) = edit.split_once(" =>").unwrap();
            let [old, new] =
                [old, new.strip_prefix(' ').unwrap_or(new)].map(|text| decode(&text.replace("\\n", "\n")));
            let (_, content) =
                case.after.get_mut(path).unwrap_or_else(|| panic!("{}: no {path}", case.heading));
            assert!(content.contains_str(&old), "{}: no {edit}", case.heading);
            *content = content.replace(old, new);
        }
        if marker == "=== " || (marker != "~~~ " && case.heading == base.heading) {
            base = case.clone();
        }
    }
    cases
}

fn check(name: &str, kinds: &str) {
    let cases: Vec<Case> =
        sample_files("cases", name).into_iter().flat_map(|path| parse(&read(path))).collect();
    let judged = judge_as(
        kinds,
        &cases.iter().map(|case| (case.before.clone(), case.after.clone())).collect::<Vec<_>>(),
    );
    let mut wrong = Vec::new();
    for (case, judged) in cases.iter().zip(judged) {
        let (verdict, expected) = (&case.heading[..4], case.heading.split_once(" => ").map(|(_, text)| text));
        assert!(verdict == "PASS" || expected.is_some(), "{} names no reason", case.heading);
        let reasons = judged["residue"]
            .as_array()
            .unwrap()
            .iter()
            .map(|residue| format!("{}: {}", residue["path"], residue["reason"]));
        let said = if judged["verdict"] == "PASS" {
            judged["notes"].to_string()
        } else {
            reasons.collect::<Vec<_>>().join("\n    ")
        };
        if judged["verdict"] != verdict || !said.contains(expected.unwrap_or_default()) {
            wrong.push(format!("{}\n    {} {said}", case.heading, judged["verdict"]));
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

macro_rules! case_files {
    ($kinds:literal: $($name:ident)*) => {$(
        #[test]
        fn $name() {
            check(stringify!($name), $kinds);
        }
    )*};
}
case_files!("move": c files go java javascript python rust startup);
case_files!("rename": renames);
case_files!("all": tidy);
