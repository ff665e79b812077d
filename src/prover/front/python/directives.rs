//! Comments that tell a checker or a compiler how to treat a line or a file.

use bstr::ByteSlice;

use crate::prover::model::facts::PythonFact;
use crate::prover::model::{Binding, Meaning, Resolution};
use crate::prover::words::is_among;

const LINE_DIRECTIVES: [&str; 8] =
    ["noqa", "type: ignore", "pragma:", "nosec", "pylint:", "pyright:", "ty: ignore", "fmt: skip"];
const CHECKERS: &str = "mypy ruff flake8 pylint pyright pyre pytype ty type";
const COMPILERS: &str = "cython distutils";
/// Rules about imports, which are no part of any item.
const IMPORT_RULES: &str =
    "e402 f401 f403 i001 unused-import wildcard-import wrong-import-position wrong-import-order";

/// Whether a comment at the end of a line is about that line alone.
pub fn governs_its_line(comment: &[u8]) -> bool {
    let comment = comment.to_ascii_lowercase();
    LINE_DIRECTIVES.iter().any(|directive| comment.contains_str(directive))
}

/// Whether it is only for coverage.py, which takes the lines of a statement or of a clause's head as one.
pub fn governs_its_statement(comment: &[u8]) -> bool {
    matches!(comment.trim_ascii_end(), b"# pragma: no cover" | b"# pragma: nocover" | b"# pragma: no branch")
}

/// What the directives of a file mean for its code. It may leave one that silences a checker, but not come under
/// one; it may not leave one that makes a checker stricter; and a compiler's must stay as they are.
///
/// A file that `is_unchecked` has the same said of it by a manifest.
pub fn of_file(source: &[u8], is_unchecked: bool) -> Meaning {
    let mut meaning = Vec::new();
    let configured = is_unchecked.then_some(&b"mypy: ignore-errors"[..]);
    for line in source.lines().filter_map(|line| line.strip_prefix(b"#")).chain(configured) {
        let line = line.to_str_lossy().trim().to_lowercase();
        let Some((tool, settings)) = line.split_once(':').or(line.split_once('-')) else { continue };
        let of_the_tool = |setting: &str, is_optional: bool| Binding {
            is_optional,
            ..Binding::to(Resolution::Dependency(format!("the directive `{tool}: {setting}`")), &[])
        };
        let settings = settings.split('#').next().unwrap_or_default().trim();
        let (verb, rules) = settings.split_once([':', '=']).unwrap_or((settings, ""));
        let is_silencing =
            ["noqa", "ignore", "disable", "skip", "unsafe", "basic"].iter().any(|it| verb.contains(it));
        if is_among(COMPILERS, tool) {
            meaning.push(of_the_tool(settings, false));
        } else if !is_among(CHECKERS, tool) || verb.ends_with("-next") {
        } else if is_silencing
            || settings.contains("ignore-errors")
            || (tool == "pyright" && rules.contains("false"))
        {
            let each = rules.split(',').map(str::trim).filter(|rule| !is_among(IMPORT_RULES, rule));
            meaning.extend(each.map(|rule| of_the_tool(format!("{verb} {rule}").trim_end(), true)));
        } else if !rules.contains("false")
            && !verb.starts_with("allow")
            && !verb.starts_with("no")
            && tool != "type"
        {
            meaning.push(Binding::within_reach(PythonFact::Directive(format!("# {line}")), true));
        }
    }
    meaning
}
