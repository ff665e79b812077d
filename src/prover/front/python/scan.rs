//! Finds the imports that run when a module loads, by lines and without parsing.

use bstr::ByteSlice;

use super::imports::TYPE_CHECKING_FLAGS;
use crate::prover::model::{Load, Summary, Timing};

pub fn summarise(source: &[u8]) -> Summary {
    let mut loads = Vec::new();
    let (mut offset, mut skipped_indent, mut open_quote) = (0, None, None::<&str>);
    for line in source.lines_with_terminator() {
        let (start, code) = (offset, line.trim_ascii_start());
        offset += line.len();
        let was_in_string = open_quote.is_some();
        if line.find_byteset("\"'").is_some() && (was_in_string || !code.starts_with(b"#")) {
            open_quote = quote_left_open(line, open_quote);
        }
        let indent = line.len() - code.len();
        if was_in_string || matches!(code.first(), None | Some(b'#' | b')')) {
            continue;
        }
        let is_dormant = skipped_indent.is_some_and(|outer| indent > outer);
        if let Some(at) = ["from ", "import "]
            .iter()
            .filter_map(|word| code.find(word))
            .min()
            .filter(|at| is_dormant || *at > 0)
        {
            loads.extend(
                read_statement(source, start + indent + at)
                    .into_iter()
                    .map(|load| Load { timing: Timing::Call, ..load }),
            );
        }
        if is_dormant {
            continue;
        }
        let is_dormant = |code: &[u8]| {
            TYPE_CHECKING_FLAGS.iter().any(|flag| code.trim_end().ends_with_str(format!("{flag}:")))
                || code.contains_str("__main__")
        };
        let opens_skipped_block = code.starts_with(b"def ")
            || code.starts_with(b"async def ")
            || (code.starts_with(b"if ") && !code.starts_with(b"if not") && is_dormant(code));
        skipped_indent = opens_skipped_block.then_some(indent);
        if code.starts_with(b"import ") || code.starts_with(b"from ") {
            loads.extend(read_statement(source, start + indent));
        }
    }
    Summary { loads, ..Summary::default() }
}

fn quote_left_open(mut line: &[u8], mut open: Option<&'static str>) -> Option<&'static str> {
    loop {
        let candidates = ["\"\"\"", "'''"].into_iter().filter(|quote| open.is_none_or(|open| open == *quote));
        let Some((at, quote)) = candidates.filter_map(|quote| Some((line.find(quote)?, quote))).min() else {
            return open;
        };
        open = if open.is_some() { None } else { Some(quote) };
        line = &line[at + quote.len()..];
    }
}

fn read_statement(source: &[u8], offset: usize) -> Vec<Load> {
    let mut text = String::new();
    for line in source[offset..].lines() {
        let code = line.split_str("#").next().unwrap_or_default().trim_end();
        text += &(code.to_str_lossy() + " ");
        if !code.ends_with(b"\\") && (!text.contains('(') || text.contains(')')) {
            break;
        }
    }
    let text = text.replace(['(', ')', '\\'], " ");
    let names = |list: &str| -> Vec<String> {
        list.split(',').filter_map(|entry| entry.split_whitespace().next()).map(str::to_owned).collect()
    };
    let one = |statement: &str| match statement
        .trim()
        .strip_prefix("from ")
        .and_then(|rest| rest.split_once(" import"))
    {
        Some((module, members)) => {
            vec![Load {
                offset,
                source: module.trim().to_owned(),
                members: names(members),
                is_glob: members.contains('*'),
                timing: Timing::Load,
                ..Load::default()
            }]
        }
        None => {
            let modules = statement.trim().strip_prefix("import ").map(names).unwrap_or_default();
            modules
                .into_iter()
                .map(|source| Load { offset, source, timing: Timing::Load, ..Load::default() })
                .collect()
        }
    };
    text.split(';').flat_map(one).filter(|load| !load.source.is_empty()).collect()
}
