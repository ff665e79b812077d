//! Where Go code hands a value to something that can read the names in its type.

use rustc_hash::FxHashSet;

use super::generics::is_generic;
use super::panics::may_panic;
use super::sinks::{Leak, Sink};
use super::standard::is_standard;
use super::state::GoRenaming;
use super::types::{Named, Type, parameters};
use crate::prover::front::go::grammar::{field, kind};
use crate::prover::front::go::locals::FUNCTIONS;
use crate::prover::front::trees::Site;
use crate::prover::words::is_among;

/// Libraries that compare or pass on what they are given, and show it only when a test fails.
const INCURIOUS: [&str; 9] = [
    "github.com/go-errors/errors",
    "github.com/google/go-cmp/",
    "github.com/pkg/errors",
    "github.com/samber/lo",
    "github.com/stretchr/testify/assert",
    "github.com/stretchr/testify/require",
    "golang.org/x/exp/maps",
    "golang.org/x/exp/slices",
    "golang.org/x/sync/",
];
/// Encoders that name a field by a tag, with a word of their path and the tag's key.
const ENCODERS: [(&str, &str); 5] = [
    ("sigs.k8s.io/yaml", "json"),
    ("json", "json"),
    ("yaml", "yaml"),
    ("toml", "toml"),
    ("mapstructure", "mapstructure"),
];
const BINDERS: &str = "encoding/gob encoding/xml expvar html/template net/rpc net/rpc/jsonrpc text/template";
/// Their errors name a type that they cannot handle.
const REFUSERS: &str = "database/sql database/sql/driver encoding/asn1 encoding/binary";
/// What `reflect` has that takes only a name, a number or its own values, or that only compares.
const INCURIOUS_REFLECTION: &str = "DeepEqual Field FieldByName Index Lookup";
const KEEPERS: &str = "container/heap container/list container/ring context runtime/cgo sync sync/atomic";
/// How many functions and locals one value is followed through.
const MOST_HOPS: usize = 24;

/// The search for where one value goes.
struct Trail<'t> {
    start: Site<'t>,
    ends: Vec<(Sink, Site<'t>)>,
    followed: Vec<Site<'t>>,
    /// The name of each generic that gets it or its type, with the place where that happens.
    generics: Vec<(Site<'t>, Site<'t>)>,
    /// How many of the ends are places of no known type, as those of a type parameter are.
    untyped_ends: usize,
    is_ever_any: bool,
}

/// Whether it stands where it may be converted to an interface.
fn is_handed_on(value: Site) -> bool {
    let Some(outer) = value.parent().filter(|_| value.is_named()) else { return false };
    match outer.kind() {
        kind::argument_list | kind::type_arguments => true,
        kind::literal_element => true,
        kind::index_expression => {
            let is_assigned =
                outer.parent().is_some_and(|it| it.role() == field::left || it.is("inc_statement"));
            value.role() == field::index && (outer.role() == field::function || is_assigned)
        }
        kind::range_clause => {
            value.role() == field::right && outer.node.children().any(|part| part.bytes() == b"=")
        }
        kind::send_statement => value.role() == field::value,
        kind::type_conversion_expression => value.role() == field::operand,
        kind::expression_list => {
            outer.is_in(kind::return_statement)
                || (outer.is_in(kind::assignment_statement) && outer.role() == field::right)
                || (outer.role() == field::right && outer.parent().is_some_and(assigns_to_an_earlier_name))
                || outer
                    .parent()
                    .is_some_and(|spec| spec.is(kind::var_spec) && spec.field(field::of_type).is_some())
        }
        _ => false,
    }
}

/// A short declaration of several names assigns to those that its scope already has.
fn assigns_to_an_earlier_name(statement: Site) -> bool {
    let mut names = statement.field(field::left).into_iter().flat_map(Site::parts);
    statement.is(kind::short_var_declaration) && names.any(|name| name.origin().is_some_and(|it| it != name))
}

pub fn sink_in(package: &str, function: &str) -> Option<Sink> {
    let encoder = ENCODERS.iter().find(|(word, _)| package.contains(word) && !package.contains("schema"));
    match package {
        _ if is_among(BINDERS, package) => Some(Sink::Binder),
        _ if is_among(REFUSERS, package) => Some(Sink::Failure),
        _ if encoder.is_some() => encoder.map(|(_, key)| Sink::Encoder(key)),
        "reflect" => (!is_among(INCURIOUS_REFLECTION, function)).then_some(Sink::Reflection),
        "errors" => (function == "Join").then_some(Sink::Wrapped),
        "log/slog" => Some(Sink::SyntaxVerb),
        _ if is_standard(package) => (is_among(KEEPERS, package) || function == "Push").then_some(Sink::Kept),
        _ => (!INCURIOUS.iter().any(|start| package.starts_with(start))).then_some(Sink::Library),
    }
}

impl GoRenaming<'_> {
    pub fn leaks(&self) -> &[Leak] {
        self.leaks.get_or_init(|| {
            let roots = self.trees.texts().iter().filter_map(|(path, _)| self.trees.root(path));
            let (mut leaks, mut given, mut leaking) = (self.panics(), Vec::new(), FxHashSet::default());
            for value in roots.flat_map(Site::descendants).filter(|value| is_handed_on(*value)) {
                leaks.extend(self.encoder_as_a_value(value));
                let is_plain = value.is(kind::comment) || self.is_a_field_key(value);
                // Only as an argument does a value that is not of the tree's types tell something.
                let is_of_no_interest = || match self.type_of(value) {
                    Some(Type::Outside { is_generic: false, .. }) => !value.is_in(kind::argument_list),
                    known => matches!(known, Some(Type::Basic)),
                };
                if is_plain || (is_of_no_interest() && self.results_of(value).len() < 2) {
                    continue;
                }
                let mut trail = Trail {
                    start: value,
                    ends: Vec::new(),
                    followed: Vec::new(),
                    generics: Vec::new(),
                    untyped_ends: 0,
                    is_ever_any: false,
                };
                self.hand_on(value, &mut trail);
                // Of a function that is written in place, only its type can be seen, and by a binder its results.
                trail.ends.retain(|(sink, _)| {
                    !value.is(kind::func_literal)
                        || sink.sees_signatures()
                        || matches!(sink, Sink::Kept | Sink::Binder)
                });
                let leak =
                    |(sink, end): (Sink, Site)| Leak { value: value.bookmark(), sink, end: end.bookmark() };
                let owner = self.generic_around(value).filter(|_| self.may_be_of_a_type_parameter(value));
                let owner = owner.map(|it| it.bookmark());
                let is_converted = trail.ends.len() > if trail.is_ever_any { 0 } else { trail.untyped_ends };
                leaking.extend(owner.clone().filter(|_| is_converted));
                leaks.extend(trail.ends.into_iter().map(leak));
                let gift = |(generic, end): (Site, Site)| {
                    (generic.bookmark(), owner.clone(), leak((Sink::Kept, end)))
                };
                given.extend(trail.generics.into_iter().map(gift));
            }
            // Generic code leaks what it is given if any value of its own does, also by way of other generic code.
            while let Some(at) = given.iter().position(|(generic, ..)| leaking.contains(generic)) {
                let (_, owner, leak) = given.swap_remove(at);
                leaking.extend(owner);
                leaks.push(leak);
            }
            leaks
        })
    }

    /// Nothing shows what it is called with, so it may get any value that is kept.
    fn encoder_as_a_value<'t>(&'t self, value: Site<'t>) -> Option<Leak> {
        let word = value.field(field::field).filter(|_| value.is(kind::selector_expression))?.text();
        ["Decode", "Encode", "Marshal", "Unmarshal"]
            .iter()
            .any(|start| word.starts_with(start))
            .then_some(())?;
        let Type::Outside { package, .. } = self.type_of(value)? else { return None };
        let sink = sink_in(&package, &word).filter(|sink| matches!(sink, Sink::Encoder(_) | Sink::Binder))?;
        Some(Leak { value: value.bookmark(), sink, end: value.bookmark() })
    }

    fn is_a_field_key<'t>(&'t self, value: Site<'t>) -> bool {
        let is_of_a_map = || {
            let literal = self.underlying(&self.type_of(value.enclosing(&[kind::literal_value])?)?)?;
            Some(literal.site()?.is(kind::map_type))
        };
        value.is(kind::identifier)
            && value.parent().is_some_and(|element| element.role() == field::key)
            && is_of_a_map() != Some(true)
    }

    fn hand_on<'t>(&'t self, value: Site<'t>, trail: &mut Trail<'t>) -> Option<()> {
        let (outer, statement) = (value.parent()?, value.parent()?.parent()?);
        let target = match outer.kind() {
            kind::argument_list => return self.pass(value, statement, trail),
            kind::type_arguments => return self.instantiate(statement, trail),
            kind::index_expression if outer.role() == field::function => {
                return self.instantiate(outer, trail);
            }
            kind::index_expression => {
                self.type_of(outer.parts().next()?).and_then(|it| self.part_of(&it, true))
            }
            kind::literal_element => {
                if let Some(Type::Outside { package, .. }) =
                    self.type_of(outer.enclosing(&[kind::literal_value])?)
                    && is_among(BINDERS, &package)
                {
                    trail.ends.push((Sink::Binder, statement));
                }
                self.type_of_element(outer)
            }
            kind::send_statement => {
                self.type_of(outer.parts().next()?).and_then(|it| self.part_of(&it, false))
            }
            kind::type_conversion_expression => self.written_plainly(outer.field(field::of_type)?),
            kind::range_clause => None,
            _ => {
                // One call may give the values of several targets.
                for later in 0..self.results_of(value).len().max(1) {
                    self.assign(statement, value.position() + later, trail);
                }
                return None;
            }
        };
        self.keep(target, statement, trail)
    }

    /// To the result, or the name on the left, that is at `place` in a statement.
    fn assign<'t>(&'t self, statement: Site<'t>, place: usize, trail: &mut Trail<'t>) -> Option<()> {
        if statement.is(kind::return_statement) {
            let results = parameters(statement.enclosing(&FUNCTIONS)?.field(field::result));
            return self.keep(self.written_plainly(*results.get(place)?), statement, trail);
        }
        let name = statement.field(field::left).unwrap_or(statement).parts().nth(place)?;
        let target = match statement.field(field::of_type) {
            Some(of_type) => self.written_plainly(of_type),
            None if name.bytes() == b"_" => return None,
            None if statement.is(kind::short_var_declaration) && name.origin() == Some(name) => return None,
            None => self.type_of(name),
        };
        trail.is_ever_any |= matches!(target, Some(Type::Any));
        match name.origin().filter(|_| matches!(target, Some(Type::Any))) {
            Some(local) => self.follow(local, trail),
            None => self.keep(target, statement, trail),
        }
    }

    /// A value that is kept as one of the tree's own types is found by way of that type.
    fn keep<'t>(&'t self, target: Option<Type<'t>>, end: Site<'t>, trail: &mut Trail<'t>) -> Option<()> {
        trail.untyped_ends += usize::from(target.is_none());
        let sink = match target.and_then(|target| self.underlying(&target)) {
            None | Some(Type::Any) => Sink::Kept,
            Some(Type::Outside { package, .. }) if is_standard(&package) => Sink::Wrapped,
            Some(Type::Outside { package, .. }) => sink_in(&package, "")?,
            // With no method of its own, it does not say which types it may hold.
            Some(Type::Written(literal, _)) if literal.is(kind::interface_type) => {
                self.members_in(literal).next().is_none().then_some(Sink::Wrapped)?
            }
            Some(_) => return None,
        };
        trail.ends.push((sink, end));
        Some(())
    }

    /// Generic code can make a value of a type that it is given.
    fn instantiate<'t>(&'t self, generic: Site<'t>, trail: &mut Trail<'t>) -> Option<()> {
        let name = generic.parts().next()?;
        let sink = match self.named(name)? {
            Named::Outside(package) => sink_in(&package, "").filter(|sink| *sink != Sink::Kept)?,
            Named::Declared(names) => {
                trail.generics.extend(names.into_iter().filter(|it| is_generic(*it)).map(|it| (it, generic)));
                return None;
            }
            _ => Sink::Kept,
        };
        trail.ends.push((sink, generic));
        Some(())
    }

    fn pass<'t>(&'t self, value: Site<'t>, call: Site<'t>, trail: &mut Trail<'t>) -> Option<()> {
        let callee = call.field(field::function)?;
        let is_instantiated = |name: &Site<'t>| {
            callee.is(kind::index_expression) && matches!(self.named(*name), Some(Named::Outside(_)))
        };
        let callee = callee.parts().next().filter(is_instantiated).unwrap_or(callee);
        let (named, word) = (self.named(callee), callee.parts().last().unwrap_or(callee).text());
        if let Some(Named::Predeclared) = named {
            let target = match &*word {
                "append" if value.position() > 0 && !value.is(kind::variadic_argument) => {
                    self.type_of(call).and_then(|list| self.part_of(&list, false))
                }
                "panic" | "any" => Some(Type::Any),
                "error" => self.written_plainly(callee),
                _ => return None,
            };
            return self.keep(target, call, trail);
        }
        if let Some(target) = self.conversion(callee) {
            return self.keep(Some(target), call, trail);
        }
        let function = self.type_of(callee).and_then(|own| self.underlying(&own)).or_else(|| {
            // A method of a generic type from outside.
            self.type_of(callee.field(field::operand)?).filter(|own| matches!(own, Type::Outside { .. }))
        });
        let is_of_tests = matches!(&function, Some(Type::Outside { package, .. }) if &**package == "testing" || package.contains("/testify/"));
        let is_printed =
            matches!(&function, Some(Type::Outside { package, .. }) if is_among("fmt log", package));
        // Its text has the types of its keys and values.
        trail.ends.extend((is_printed && self.is_a_context(value)).then_some((Sink::TypeVerb, call)));
        let sink = match (self.verbs(value, call), function) {
            _ if is_of_tests && !word.starts_with("JSON") => return None,
            (Some(verbs), _) => {
                trail.ends.extend(verbs.into_iter().map(|verb| (verb, call)));
                return None;
            }
            (_, Some(Type::Outside { package, .. })) if is_among("fmt log", &package) => {
                // Each caller of a function that passes its arguments on has its own format.
                let may_take_a_format = word.ends_with('f') || !matches!(named, Some(Named::Outside(_)));
                let is_formatted = may_take_a_format && !trail.start.is(kind::variadic_argument);
                let is_an_operand = value.position() > usize::from(is_among("Appendf Fprintf", &word));
                let verbs = self.loose_verbs().iter().copied().chain([Sink::Misfit(None)]);
                trail.ends.extend(verbs.filter(|_| is_formatted && is_an_operand).map(|verb| (verb, call)));
                return None;
            }
            // It is the text that is decoded.
            (_, Some(Type::Outside { package, .. }))
                if is_among("NewDecoder Unmarshal", &word)
                    && value.position() == 0
                    && is_standard(&package) =>
            {
                return None;
            }
            (_, Some(Type::Outside { package, .. })) => sink_in(&package, &word)?,
            (_, Some(Type::Written(function, _))) => {
                // The results of one call may be all the arguments of another.
                for later in 0..self.results_of(value).len().max(1) {
                    self.receive(value, value.position() + later, function, trail);
                }
                return None;
            }
            _ => Sink::Library,
        };
        trail.ends.push((sink, call));
        Some(())
    }

    fn is_a_context<'t>(&'t self, value: Site<'t>) -> bool {
        let last_name = value.field(field::function).unwrap_or(value).field(field::field);
        matches!(self.type_of(value), Some(Type::Outside { package, .. }) if &*package == "context")
            && !last_name
                .is_some_and(|it| is_among("Canceled Cause Deadline DeadlineExceeded Err Value", &it.text()))
    }

    /// For a function of the tree.
    fn receive<'t>(
        &'t self,
        value: Site<'t>,
        place: usize,
        function: Site<'t>,
        trail: &mut Trail<'t>,
    ) -> Option<()> {
        let all = parameters(function.field(field::parameters));
        let place = place.min(all.len().checked_sub(1)?);
        let parameter = *all.get(place)?;
        let name =
            parameter.fields(field::name).nth(all.iter().take(place).filter(|it| **it == parameter).count());
        let target = self.written_plainly(parameter.field(field::of_type)?);
        trail
            .generics
            .extend(function.field(field::name).filter(|it| is_generic(*it)).map(|it| (it, function)));
        let target = target.and_then(|own| self.underlying(&own));
        trail.is_ever_any |= matches!(target, Some(Type::Any));
        match (target, function.field(field::body)) {
            (None | Some(Type::Any), Some(_)) => self.follow(name?, trail),
            (target, _) => self.keep(target, value, trail),
        }
    }

    /// Each use of a local whose type no longer says what it holds.
    fn follow<'t>(&'t self, local: Site<'t>, trail: &mut Trail<'t>) -> Option<()> {
        if trail.followed.contains(&local) {
            return None;
        }
        let is_a_result = local.lineage().nth(2).is_some_and(|list| list.role() == field::result);
        if trail.followed.len() >= MOST_HOPS || is_a_result {
            return self.keep(None, local, trail);
        }
        trail.followed.push(local);
        let uses = local.enclosing(&FUNCTIONS)?.spelled(&local.text());
        for used in uses.into_iter().filter(|used| *used != local && used.origin() == Some(local)) {
            self.follow_use(used, trail);
        }
        Some(())
    }

    fn follow_use<'t>(&'t self, used: Site<'t>, trail: &mut Trail<'t>) -> Option<()> {
        let outer = used.parent()?;
        let declaring = if outer.is(kind::expression_list) { outer.parent()? } else { outer };
        match declaring.kind() {
            _ if outer.role() == field::left => None,
            kind::parenthesized_expression
            | kind::unary_expression
            | kind::variadic_argument
            | kind::index_expression
            | kind::slice_expression => self.follow_use(outer, trail),
            kind::short_var_declaration | kind::range_clause | kind::type_switch_statement => {
                let names = declaring.field(field::left).or(declaring.field(field::alias))?.parts();
                names.filter_map(Site::origin).for_each(|name| _ = self.follow(name, trail));
                None
            }
            kind::binary_expression | kind::type_assertion_expression => {
                trail
                    .ends
                    .extend(may_panic(declaring).then(|| Some((Sink::Failure, self.recovery()?))).flatten());
                self.keep(self.written_plainly(declaring.field(field::of_type)?), declaring, trail)
            }
            kind::selector_expression => None,
            _ if is_handed_on(used) => self.hand_on(used, trail),
            _ => self.keep(None, outer, trail),
        }
    }
}
