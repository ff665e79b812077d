//! What a Go format does with each of its arguments.

use std::sync::LazyLock;

use bstr::ByteSlice;
use itertools::Itertools;
use regex::bytes::Regex;

use super::sinks::Sink;
use super::state::GoRenaming;
use super::types::{Named, Type};
use super::values::arguments_of;
use crate::prover::front::go::grammar::{field, kind};
use crate::prover::front::trees::Site;
use crate::prover::words::is_among;
use crate::text;

static VERB: LazyLock<Regex> = LazyLock::new(|| text::byte_pattern(r"(?-u)%[-+# \d.*\[\]]*[a-zA-Z%]"));

fn verbs_in(format: &[u8]) -> Vec<&[u8]> {
    VERB.find_iter(format).map(|verb| verb.as_bytes()).filter(|verb| *verb != b"%%").collect()
}

fn sinks_of(verb: &[u8]) -> Vec<Sink> {
    match verb.last().copied() {
        Some(b'T') => vec![Sink::TypeVerb],
        Some(b'w') => vec![Sink::Wrapped, Sink::Misfit(Some(b'w'))],
        Some(b'v') if verb.contains(&b'#') => vec![Sink::SyntaxVerb],
        Some(b'v') => Vec::from_iter(verb.contains(&b'+').then_some(Sink::FieldVerb)),
        letter => vec![Sink::Misfit(letter)],
    }
}

/// The verbs that print a value of a predeclared type.
fn verbs_for(basic: &str) -> &'static [u8] {
    match basic {
        "string" => b"sqxX",
        "bool" => b"t",
        _ if basic.starts_with("float") || basic.starts_with("complex") => b"beEfFgGxX",
        _ if basic.contains("int") || is_among("byte rune", basic) => b"bcdoOqxXU",
        _ => b"",
    }
}

fn is_a_string(site: Site) -> bool {
    site.is(kind::interpreted_string_literal) || site.is(kind::raw_string_literal)
}

impl GoRenaming<'_> {
    /// What an earlier argument, if it is a format, does with this one.
    pub fn verbs<'t>(&'t self, value: Site<'t>, call: Site<'t>) -> Option<Vec<Sink>> {
        let text_of = |argument: Site<'t>| match self.named(argument) {
            Some(Named::Declared(names)) => names.first()?.parent().filter(|spec| spec.is(kind::const_spec)),
            _ => (is_a_string(argument) || argument.is(kind::binary_expression)).then_some(argument),
        };
        let earlier = arguments_of(call).take(value.position()).enumerate();
        let mut formats = earlier.filter_map(|(at, it)| Some((at, text_of(it)?)));
        let (start, format) = formats.find(|(_, it)| VERB.is_match(it.bytes()))?;
        let mut verbs = verbs_in(format.bytes());
        let is_whole =
            !format.descendants().any(|part| part.is(kind::identifier) && part.role() != field::name);
        if is_whole
            && !value.is(kind::variadic_argument)
            && !verbs.iter().any(|it| it.find_byteset("*[").is_some())
        {
            let Some(own) = verbs.get(value.position() - start - 1) else {
                return Some(vec![Sink::Misfit(None)]);
            };
            verbs = vec![*own];
        }
        let others = if is_whole { &[] } else { self.loose_verbs() };
        Some(verbs.into_iter().flat_map(sinks_of).chain(others.iter().copied()).collect())
    }

    /// Whether a verb prints a type that is declared as a predeclared one.
    pub fn fits<'t>(&'t self, verb: u8, of: &Type<'t>) -> bool {
        let basic = of.site().and_then(|spec| spec.field(field::of_type));
        let basic = basic.filter(|name| matches!(self.named(*name), Some(Named::Predeclared)));
        basic.is_some_and(|name| verbs_for(&name.text()).contains(&verb))
    }

    /// Those of the strings that do not stand before their arguments, any of which an unknown format may be.
    pub fn loose_verbs(&self) -> &[Sink] {
        self.loose_verbs.get_or_init(|| {
            let roots = self.trees.texts().iter().filter_map(|(path, _)| self.trees.root(path));
            let has_arguments = |format: &Site| {
                format
                    .parent()
                    .is_some_and(|list| list.is(kind::argument_list) && list.parts().last() != Some(*format))
            };
            let formats = roots
                .flat_map(Site::descendants)
                .filter(|it| is_a_string(*it) && it.spells("%") && !has_arguments(it));
            formats.flat_map(|format| verbs_in(format.bytes())).flat_map(sinks_of).unique().collect()
        })
    }
}
