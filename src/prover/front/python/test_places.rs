//! How much of a test's place the code that pytest runs for it may go by.

use std::sync::LazyLock;

use bstr::ByteSlice;
use itertools::Itertools;
use regex::bytes::Regex;

use crate::prover::model::facts::PythonFact;
use crate::prover::model::{ItemRef, Kind, TokenKind};
use crate::prover::paths;
use crate::prover::words::word_spans;
use crate::text;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Extent {
    Folder,
    /// Its file and its class.
    Whole,
}

/// `lead` and `rest` are the text of the line around one use of an object that stands for the test.
fn extent_of_a_use(lead: &[u8], rest: &[u8]) -> Option<Extent> {
    let is_a_path = says!(rest, r"(?-u)^(\.(node|definition))?\.(path|fspath|module\.__file__)\b");
    let is_its_folder = says!(rest, r"(?-u)^[\w.]*path\.(parent|dirname|dirpath)\b")
        || lead.ends_with(b"dirname(")
        || (lead.ends_with(b"Path(") && says!(rest, r"(?-u)^[\w.]*\)(\.resolve\(\))?\.parent"));
    // What is asked of its module by name is compared where it is defined.
    let is_handed_on = says!(rest, r"(?-u)^(\.(node|definition|module))?\s*([,)]|$)")
        && !says!(lead, r"(?-u)(attr|isinstance)\($");
    let is_a_name = says!(
        rest,
        r"(?-u)^(\.(node|definition))?\.(nodeid|location|parent|listchain|listnames|getparent|reportinfo|(module|cls)\.__)"
    );
    match (is_a_path, is_its_folder) {
        (true, true) => Some(Extent::Folder),
        _ => (is_a_path || is_a_name || is_handed_on).then_some(Extent::Whole),
    }
}

fn extent_read_by(reader: &ItemRef) -> Option<Extent> {
    static OF_A_FIXTURE: LazyLock<Regex> =
        LazyLock::new(|| text::byte_pattern(r"(?-u)\b(request|metafunc)\b"));
    let code = reader.bytes();
    if code.contains_str("PYTEST_CURRENT_TEST") || code.contains_str("self.id()") {
        return Some(Extent::Whole);
    } else if reader.word() == "pytest_collection_modifyitems" {
        // The strings that it looks for are read as filters. What it computes of a path is taken to be of the folder.
        return says!(code, r"(?-u)\.(path|fspath|__file__)\b").then_some(Extent::Folder);
    }
    let is_given = |start: usize, word: &[u8]| {
        let token = reader.tokens.iter().find(|token| token.span() == (start..start + word.len()));
        matches!(token.map(|it| it.kind), Some(TokenKind::Local(id)) if reader.file.symbols[id].kind == Kind::Parameter)
    };
    let is_a_hook = reader.word().starts_with("pytest_");
    let handles = word_spans(code, "item")
        .filter(|_| is_a_hook)
        .chain(OF_A_FIXTURE.find_iter(code).map(|it| it.range()));
    // The first of each is its declaration.
    let handles = handles
        .filter(|span| is_given(reader.span.start + span.start, code.get(span.clone()).unwrap_or_default()));
    let uses = handles
        .into_group_map_by(|span| code.get(span.clone()))
        .into_values()
        .flat_map(|all| all.into_iter().skip(1));
    uses.filter_map(|span| {
        let (lead, rest) = (code.get(..span.start)?, code.get(span.end..)?);
        extent_of_a_use(lead, rest.lines().next().unwrap_or_default())
    })
    .max()
}

pub fn place_read_by(reader: &ItemRef, test: &ItemRef) -> Option<PythonFact> {
    let path = &test.file.path;
    let place = match (extent_read_by(reader)?, test.container()) {
        (Extent::Folder, _) => format!("{}/", paths::folder(path)),
        (Extent::Whole, Some(class)) => format!("{path}::{}", class.word()),
        (Extent::Whole, None) => path.to_string(),
    };
    Some(PythonFact::PlaceOfATest { place, reader: reader.word().to_owned() })
}
