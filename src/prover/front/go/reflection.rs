//! The names of types that a Go program can see while it runs.

use std::cell::OnceCell;

use bstr::ByteSlice;

use super::flow::spelled_members;
use super::names::Names;
use super::shapes::{self, Shape};
use crate::prover::model::facts::GoFact;
use crate::prover::model::{ItemRef, Kind, TokenKind};
use crate::prover::paths;
use crate::prover::project::go::vendoring;

#[derive(Default)]
pub struct Reflection {
    uses_xml: OnceCell<bool>,
}

/// Whether it puts the name of a type into a value. A complaint is no value.
fn spells_a_type(item: &ItemRef) -> bool {
    let is_a_complaint = |name: &[u8]| {
        let name = name.to_ascii_lowercase();
        ["err", "panic", "fatal", "log", "warn", "debug", "info"].iter().any(|part| name.contains_str(part))
    };
    let texts = item
        .tokens
        .iter()
        .filter(|token| token.start < token.end && !matches!(token.kind, TokenKind::Prose(_)));
    // What a helper of tests prints is its complaint.
    let is_a_report = |callee: &[u8]| callee == b"fmt.Printf" && item.mentions("testing");
    // For each open bracket, what stands before it.
    let (mut callees, mut previous, mut formats) = (Vec::<&[u8]>::new(), &b""[..], false);
    for token in texts {
        let text = item.file.text(token.span());
        match (token.kind, text) {
            (TokenKind::Leaf, b"(") => callees.push(previous),
            (TokenKind::Leaf, b")") => drop(callees.pop()),
            (TokenKind::Text, _) if text.contains_str("%T") || text.contains_str("%#v") => {
                formats |= match callees.as_slice() {
                    [.., outer, callee] if callee.ends_with(b"Sprintf") => !is_a_complaint(outer),
                    [.., callee] => !is_a_complaint(callee) && !is_a_report(callee),
                    [] => true,
                }
            }
            _ => {}
        }
        previous = text;
    }
    let uses = |package: &str, start: &str| {
        item.references.iter().any(|used| used.first() == package && used.last().starts_with(start))
    };
    let asks_for_a_name =
        || spelled_members(item).any(|word| matches!(word.as_str(), "Name" | "String" | "PkgPath"));
    formats
        || uses("gob", "Register")
        || ((uses("reflect", "TypeOf") || uses("reflect", "TypeFor")) && asks_for_a_name())
}

impl Reflection {
    /// `used` is what the item names.
    pub fn needs(&self, names: &Names, item: &ItemRef, used: &[ItemRef]) -> Vec<GoFact> {
        let packages = &names.packages;
        let is_an_element = matches!(shapes::of(item), Shape::Struct)
            && !item.has_token("XMLName")
            && *self.uses_xml.get_or_init(|| uses_xml(names));
        let mut facts = Vec::from_iter(is_an_element.then(|| GoFact::Element(item.word().to_owned())));
        if [item].into_iter().chain(used).any(spells_a_type) {
            let reached = names.flowing_into(item).unwrap_or_else(|| used.to_vec());
            facts.extend(reached.iter().filter(|other| other.kind == Kind::Type).map(|other| {
                let folder = packages.folder(paths::folder(&other.file.path));
                GoFact::KnownAs(format!("{}.{}", folder.package_of(&other.file.path), other.word()))
            }));
        }
        facts
    }
}

/// A value can get to the encoder from anywhere.
fn uses_xml(names: &Names) -> bool {
    let side = names.packages.side;
    let files = side.listing().unwrap_or_default().iter().map(|(path, _)| path);
    let own = files.filter(|path| path.ends_with(".go") && vendoring(paths::folder(path)).is_none());
    own.filter_map(|path| side.summary(path))
        .any(|file| file.loads.iter().any(|load| load.source == "encoding/xml"))
}
