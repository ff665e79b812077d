//! The names that a declaration binds.

use std::ops::Range;

use super::declaration::{Declaration, Function};
use super::lexer::part;
use crate::prover::model::Name;

/// The name whose qualifiers start at `start`, with its own part at `own`.
fn name(declaration: &Declaration, start: usize, own: Range<usize>) -> Name {
    let text =
        |range: Range<usize>| part(declaration.code, range).iter().map(|part| part.text).collect::<String>();
    let owner = (start < own.start).then(|| text(start..own.start - 1));
    let mut word = text(own.clone());
    // A specialisation goes by its template's name.
    if declaration.text(own.start) != "operator" {
        word.truncate(word.find('<').unwrap_or(word.len()));
    }
    Name { owner, ..Name::any(word) }
}

fn qualified(declaration: &Declaration, own: usize) -> Name {
    let start = (0..=own).rev().step_by(2).find(|index| *index < 2 || declaration.before(*index) != "::");
    name(declaration, start.unwrap_or(own), own..own + 1)
}

/// `class` is the one that it stands in.
pub fn of(declaration: &Declaration, function: Option<&Function>, class: Option<&str>) -> Vec<Name> {
    let mut names: Vec<Name> = match (function, declaration.macro_arguments()) {
        (Some(function), _) => {
            vec![name(declaration, function.name.start, function.own_name..function.name.end)]
        }
        (_, Some(arguments)) => {
            let first = arguments.first().filter(|first| first.is_name() && !declaration.has("{"));
            first.map(|first| Name::any(first.text)).into_iter().collect()
        }
        _ if declaration.has("friend") && declaration.tag().is_none() => Vec::new(),
        _ => {
            let body = declaration.type_body();
            let is_open_enum = |(keyword, _): &(usize, usize)| {
                declaration.text(*keyword) == "enum"
                    && !matches!(declaration.text(keyword + 1), "class" | "struct")
            };
            let enumerators = body
                .filter(is_open_enum)
                .map(|(_, brace)| declaration.enumerators(brace))
                .unwrap_or_default();
            let declarators = declaration.declarators();
            // The members of a union with no name belong to the scope around it.
            let is_open_union = |(keyword, brace): &(usize, usize)| {
                class.is_none()
                    && declaration.text(*keyword) == "union"
                    && keyword + 1 == *brace
                    && declarators.is_empty()
            };
            let members =
                body.filter(is_open_union).into_iter().flat_map(|(_, brace)| brace..declaration.code.len());
            let members = members.filter(|at| {
                declaration.is_name(*at) && matches!(declaration.text(at + 1), ";" | "=" | "[" | ",")
            });
            let others = declarators
                .iter()
                .copied()
                .chain(members)
                .chain(enumerators)
                .map(|own| qualified(declaration, own));
            body.and(declaration.tag()).map(Name::any).into_iter().chain(others).collect()
        }
    };
    for (name, class) in names.iter_mut().filter_map(|name| Some((name, class?))) {
        name.owner = Some(name.owner.take().map_or(class.to_owned(), |inner| format!("{class}::{inner}")));
    }
    names.dedup();
    names
}

/// The class of a member, without any qualifiers of its own.
pub fn class_of(name: &Name) -> Option<&str> {
    name.owner.as_deref()?.rsplit("::").next()
}
