//! How much of a test's place the code that pytest runs for it may go by.

use bstr::ByteSlice;

use crate::prover::model::facts::PythonFact;
use crate::prover::model::{ItemRef, Kind, Origin, Symbol, TokenKind};
use crate::prover::paths;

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

/// The strings that the hook looks for are read as filters. Else a path tells it the folder, unless it may take the name
/// of the file from there and computes a mark or a keyword.
fn extent_read_in_collection(hook: &[u8]) -> Option<Extent> {
    let takes_a_name = says!(
        hook,
        r"(?-u)\.(nodeid|location|stem|(pure)?basename|parts)\b|(path|parent)\.name\b|module\.__name__"
    );
    let computes_a_mark = says!(
        hook,
        r#"(?x-u) getattr\(\s*(pytest\.)?mark | __getattr__\( | (keywords\[ | matches\.add\() \s* [^"'\s]
            | add_marker\(\s* ( f["'] | [\w.]*\.(stem|name|\w*basename|__name__|replace|split|remove\w+)\b | \w+\[ )"#
    );
    let adds_a_variable = says!(hook, r"(?-u)add_marker\(\s*\w+\s*\)") && !hook.contains_str("mark.");
    match takes_a_name && (computes_a_mark || adds_a_variable) {
        true => Some(Extent::Whole),
        false => says!(hook, r"(?-u)\.(path|fspath|__file__)\b").then_some(Extent::Folder),
    }
}

fn extent_read_by(reader: &ItemRef) -> Option<Extent> {
    let (file, code) = (&reader.file, reader.bytes());
    if code.contains_str("PYTEST_CURRENT_TEST") || code.contains_str("self.id()") {
        return Some(Extent::Whole);
    } else if reader.word() == "pytest_collection_modifyitems" {
        return extent_read_in_collection(code);
    }
    let stands_for_the_test = |name: &Symbol| {
        let word = &*name.name.word;
        name.kind == Kind::Parameter
            && (matches!(word, "request" | "metafunc")
                || (word == "item" && reader.word().starts_with("pytest_")))
    };
    let uses = reader.tokens.iter().filter(|token| match token.kind {
        TokenKind::Local(id) => {
            stands_for_the_test(&file.symbols[id])
                && file.symbols[id].origin != Origin::Local(token.span().start)
        }
        _ => false,
    });
    uses.filter_map(|token| {
        let (lead, rest) =
            (file.text(reader.span.start..token.span().start), file.text_from(token.span().end));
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
