//! Where a framework writes the module of a definition down, in a migration or a schema.

use bstr::ByteSlice;

use crate::prover::front::objects::{Objects, place};
use crate::prover::model::{ItemRef, Kind};
use crate::prover::words::word_spans;

/// Code that has one of these makes a schema of pydantic's models.
pub const SCHEMA_MAKERS: [&str; 2] = ["json_schema(", "FastAPI("];

/// Django's migrations name what a field is given.
fn field_that_takes(objects: &Objects, word: &str) -> Option<String> {
    let is_an_option = |lead: &[u8]| {
        let line = lead.lines().next_back().unwrap_or_default();
        says!(
            line,
            r"(?-u)\b(choices|default|encoder|on_delete|storage|upload_to|validators)=(\[[\w., ]*|[\w.]*)$"
        ) && !says!(line, r"(?-u)\b(forms|serializers)\.|dumps?\(|add_argument")
    };
    objects.containing("django.db").iter().find_map(|path| {
        let code = objects.spellers.side.bytes(path)?;
        let mut uses = word_spans(&code, word).filter(|at| code.get(at.end) != Some(&b'('));
        let at = uses.find(|at| code.get(..at.start).is_some_and(is_an_option))?;
        Some(place(&*objects.spellers.side.file(path).ok()?, at.start))
    })
}

/// Pydantic tells two models of one name apart by their modules.
fn maker_of_a_schema(objects: &Objects, class: &ItemRef) -> Option<String> {
    let namesakes = objects.containing(&format!("class {}(", class.word()));
    let are_models =
        namesakes.iter().filter(|path| objects.spellers.side.spells(path, "pydantic")).count() > 1;
    let mut makers = SCHEMA_MAKERS.into_iter().filter(|_| are_models);
    makers.find_map(|sign| Some(objects.containing(sign).first()?.to_string()))
}

pub fn reader_of(objects: &Objects, item: &ItemRef) -> Option<String> {
    match item.kind {
        Kind::Class => field_that_takes(objects, item.word()).or_else(|| maker_of_a_schema(objects, item)),
        Kind::Function => field_that_takes(objects, item.word()),
        _ => None,
    }
}
