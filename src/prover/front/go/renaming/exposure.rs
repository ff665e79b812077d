//! Whether a Go program can see a name while it runs: which types get to which sinks.

use std::rc::Rc;

use bstr::ByteSlice;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::leaks::sink_in;
use super::selection::{Field, Selected, embedded_in, fields_of};
use super::sinks::{Leak, Reached, Sink};
use super::state::GoRenaming;
use super::types::{Named, Type, parameters};
use crate::prover::front::go::declarations::is_exported;
use crate::prover::front::go::grammar::{field, kind};
use crate::prover::front::go::type_formats::is_a_complaint;
use crate::prover::front::trees::{Bookmark, Site};
use crate::prover::model::{ItemRef, Tie};
use crate::prover::paths;
use crate::prover::words::is_among;

/// Which of a type's names is asked about.
#[derive(Clone, Copy)]
pub enum Aspect<'t> {
    Name {
        is_of_a_struct: bool,
    },
    Method,
    /// A method of an interface.
    Requirement,
    Field {
        is_exported: bool,
        tag: &'t [u8],
    },
}

/// The name that a tag gives its field for one encoder. It is empty if it gives none.
pub fn stored_name<'t>(tag: &'t [u8], key: &str) -> &'t [u8] {
    let value = tag.split_once_str(&format!("{key}:\"")).map(|(_, value)| value).unwrap_or_default();
    value.split(|byte| b",\"".contains(byte)).next().unwrap_or_default()
}

impl Sink {
    fn sees(self, aspect: Aspect) -> bool {
        match (self, aspect) {
            (Self::Kept | Self::Wrapped, _) => false,
            (sink, Aspect::Requirement) => sink == Self::Failure,
            (Self::Reflection, _)
            | (Self::Misfit(_) | Self::Failure | Self::Encoder(_), Aspect::Name { .. })
            | (Self::TypeVerb | Self::SyntaxVerb | Self::Binder, Aspect::Name { .. })
            | (Self::Library, Aspect::Name { is_of_a_struct: true })
            | (Self::FieldVerb | Self::SyntaxVerb, Aspect::Field { .. })
            | (Self::Library | Self::Binder, Aspect::Method) => true,
            (Self::Library | Self::Binder, Aspect::Field { is_exported, .. }) => is_exported,
            (Self::Encoder(key), Aspect::Field { is_exported, tag }) => {
                is_exported && stored_name(tag, key).is_empty()
            }
            _ => false,
        }
    }

    /// Whether it names the type of a value, and none that the value's declaration has.
    fn sees_only_the_whole(self) -> bool {
        matches!(self, Self::TypeVerb | Self::Failure | Self::Misfit(None | Some(b'p' | b'w')))
    }

    /// Whether it names the types that a function takes.
    pub fn sees_signatures(self) -> bool {
        matches!(self, Self::TypeVerb | Self::SyntaxVerb | Self::Reflection)
    }

    /// Whether a part of a value whose type is from this package may be an interface, which it looks behind.
    fn opens_interfaces_of(self, package: &str) -> bool {
        matches!(self, Self::SyntaxVerb | Self::Reflection | Self::Encoder(_))
            && is_among("context encoding errors flag fmt hash io io/fs net sort", package)
    }

    fn tie(self, place: String) -> Tie {
        match self {
            Self::TypeVerb => Tie::Shown(format!("`%T` at {place}")),
            Self::FieldVerb => Tie::Shown(format!("`%+v` at {place}")),
            Self::SyntaxVerb => Tie::Shown(format!("a format at {place}")),
            Self::Misfit(_) => Tie::Shown(format!("a verb that may not fit it at {place}")),
            Self::Failure => Tie::Shown(format!("an error or a panic at {place}")),
            Self::Encoder(key) => Tie::Shown(format!("the {key} encoder at {place}")),
            Self::Reflection => Tie::Reflected(place),
            Self::Library | Self::Binder | Self::Kept | Self::Wrapped => {
                Tie::Registered(format!("a library at {place}"))
            }
        }
    }
}

/// The walk through what one sink can see.
struct Walk<'t, 'r> {
    sink: Sink,
    end: &'r Bookmark,
    reached: &'r mut Reached,
    pending: Vec<(Option<Type<'t>>, bool)>,
}

impl GoRenaming<'_> {
    /// What can see this aspect of a type. A heir has the same fields and methods.
    pub fn exposure<'t>(&'t self, holder: Site<'t>, aspect: Aspect) -> Option<Tie> {
        let name = holder.field(field::name);
        if let Some(path) = name.and_then(|name| self.trees.hiding(&name.text())) {
            return Some(Tie::Reflected(format!("{path}, which does not parse")));
        }
        let holders = if let Aspect::Name { .. } = aspect { vec![holder] } else { self.heirs(holder) };
        let mut sinks = Vec::new();
        for leak in self.leaks().iter().filter(|leak| leak.sink.sees(aspect)) {
            sinks.extend((!sinks.contains(&leak.sink)).then_some(leak.sink));
        }
        sinks.retain(|sink| {
            *sink != Sink::Reflection || !matches!(aspect, Aspect::Method) || self.lists_methods()
        });
        let ends_in = |source: Sink, sink: Sink| {
            let reached = self.reached(source, sink);
            self.trees.find(holders.iter().find_map(|holder| reached.types.get(&holder.bookmark()))?)
        };
        let by_way_of = |source: Sink, sink: Sink| {
            // No value has an interface for its own type.
            self.literal_of(holder).is_none_or(|literal| !literal.is(kind::interface_type)).then_some(())?;
            let (kept, reached) = (ends_in(source, sink)?, self.reached(sink, sink));
            let takes_it = |is_any: bool| match (sink, aspect) {
                (Sink::Library | Sink::Binder | Sink::Misfit(_), _)
                | (Sink::Encoder(_), Aspect::Name { .. }) => is_any && source == Sink::Kept,
                _ => true,
            };
            let is_near = |end: Site| {
                [kept, holder].iter().any(|it| paths::folder(it.path()) == paths::folder(end.path()))
            };
            let ends = reached.open.iter().filter(|(_, is_any)| takes_it(*is_any));
            let end = ends
                .filter_map(|(end, _)| self.trees.find(end))
                .find(|end| is_near(*end) || !complains(*end))?;
            Some(sink.tie(format!("{}, by way of {}", end.place(), kept.place())))
        };
        sinks.iter().find_map(|sink| Some(sink.tie(ends_in(*sink, *sink)?.place()))).or_else(|| {
            sinks
                .iter()
                .find_map(|sink| by_way_of(Sink::Kept, *sink).or_else(|| by_way_of(Sink::Wrapped, *sink)))
        })
    }

    /// Where a verb that does not fit a type may print its name instead. Only one that is declared as a predeclared
    /// type has that in its place: any other shows its parts.
    pub fn misfit_of(&self, item: &ItemRef) -> Option<String> {
        let is_its_own = |spec: &Site| spec.is(kind::type_spec) && item.span.contains(&spec.start());
        let spec = self.trees.root(&item.file.path)?.descendants().find(is_its_own)?;
        matches!(self.named(spec.field(field::of_type)?), Some(Named::Predeclared)).then_some(())?;
        let mut sinks =
            self.leaks().iter().map(|leak| leak.sink).filter(|it| matches!(it, Sink::Misfit(_))).unique();
        sinks.find_map(|sink| {
            let end = self.trees.find(self.reached(sink, sink).types.get(&spec.bookmark())?)?;
            (!complains(end)).then(|| end.place())
        })
    }

    /// Whether code may ask `reflect` for a method.
    fn lists_methods(&self) -> bool {
        let is_asked = |name: Site<'_>| {
            let selector = name.parent().filter(|_| name.role() == field::field);
            selector.is_some_and(|it| matches!(self.type_of(it), None | Some(Type::Outside { .. })))
                && self.spellers.side.spells(name.path(), "reflect")
        };
        let mut names =
            ["Method", "MethodByName", "Methods"].into_iter().flat_map(|word| self.trees.spelled(word));
        *self.lists_methods.get_or_init(|| names.any(is_asked))
    }

    /// What `sink` would see of the values that go to `source`.
    fn reached(&self, source: Sink, sink: Sink) -> Rc<Reached> {
        if let Some(known) = self.reached.borrow().get(&(source, sink)) {
            return known.clone();
        }
        let mut reached = Reached::default();
        for Leak { value, end, .. } in self.leaks().iter().filter(|leak| leak.sink == source) {
            let mut walk = Walk { sink, end, reached: &mut reached, pending: Vec::new() };
            self.trees.find(value).into_iter().for_each(|value| self.start(value, &mut walk));
            while let Some((next, is_whole)) = walk.pending.pop() {
                self.visit(next, is_whole, &mut walk);
            }
        }
        self.reached.borrow_mut().entry((source, sink)).or_insert(reached.into()).clone()
    }

    /// A value whose type is unknown may be made of anything that its text is.
    fn start<'t>(&'t self, value: Site<'t>, walk: &mut Walk<'t, '_>) {
        let (mut pending, mut seen) = (vec![value], FxHashSet::default());
        let later = self.results_of(value).into_iter().skip(1);
        walk.pending.extend(later.map(|result| (self.written_plainly(result), true)));
        while let Some(part) = pending.pop() {
            if self.is_followed_from_its_callers(part) {
                continue;
            }
            let is_a_type = part.kind().contains("type") && !part.kind().ends_with("expression");
            let known = if is_a_type { self.written_plainly(part) } else { self.type_of(part) };
            if matches!(known, None | Some(Type::Outside { is_generic: true, .. })) {
                let source = part
                    .origin()
                    .and_then(|name| name.lineage().skip(1).find(|it| !it.is(kind::expression_list)));
                let source = source.filter(|source| seen.insert(source.start()));
                pending.extend(source.unwrap_or(part).parts().filter(|it| !it.kind().ends_with("_case")));
            }
            let results = known
                .as_ref()
                .and_then(Type::site)
                .filter(|_| part != value)
                .map(|it| it.field(field::result));
            walk.pending.extend(
                parameters(results.flatten()).into_iter().map(|it| (self.written_plainly(it), false)),
            );
            if part == value || known.is_some() {
                // All that a library's own type holds was handed to that library, which sees what an encoder does.
                let is_closed = matches!(walk.sink, Sink::Encoder(_))
                    && matches!(&known, Some(Type::Outside { package, is_generic: false }) if sink_in(package, "") == Some(Sink::Library))
                    && is_concrete(part);
                walk.pending.push((known, part == value && !is_closed));
            }
        }
    }

    /// Whether it is a parameter of any type, of a function whose calls are all in sight.
    fn is_followed_from_its_callers<'t>(&'t self, value: Site<'t>) -> bool {
        let Some(name) = value.origin() else { return false };
        let function = name.lineage().nth(3).filter(|it| it.is(kind::function_declaration));
        let is_assigned = |used: &Site| {
            used.parent().is_some_and(|list| list.role() == field::left || list.bytes().starts_with(b"&"))
        };
        name.lineage().nth(2).is_some_and(|list| list.role() == field::parameters)
            && matches!(self.type_of(value), Some(Type::Any))
            && function.is_some_and(|function| {
                !function.spelled(&name.text()).iter().any(is_assigned)
                    && function.field(field::name).is_some_and(|own| !self.is_a_value(own))
            })
    }

    /// `is_whole` says that it is the type of the value itself.
    fn visit<'t>(&'t self, of: Option<Type<'t>>, is_whole: bool, walk: &mut Walk<'t, '_>) {
        let (site, arguments) = match of {
            Some(Type::Written(site, arguments)) => (site, arguments),
            Some(Type::SliceOf(element)) => return walk.pending.push((element.as_deref().cloned(), false)),
            Some(Type::Basic) => return,
            Some(Type::Outside { package, .. })
                if &*package == "reflect" || !(is_whole || walk.sink.opens_interfaces_of(&package)) =>
            {
                return;
            }
            other => return walk.reached.open.push((walk.end.clone(), matches!(other, Some(Type::Any)))),
        };
        walk.pending.extend(arguments.iter().map(|(_, argument)| (Some(argument.clone()), false)));
        let own = Type::Written(site, arguments);
        let has = |word: &str| matches!(self.select(&own, word, site.path()), Some(Selected::Members(found)) if found.iter().all(|(name, _)| has_a_value_receiver(*name)));
        let is_printed_namelessly = match walk.sink {
            Sink::FieldVerb => is_whole && (has("String") || has("Error")),
            Sink::Misfit(Some(b'w')) => is_whole && has("Error"),
            Sink::Misfit(Some(verb)) => {
                self.fits(verb, &own)
                    || (is_whole && b"sqxX".contains(&verb) && (has("String") || has("Error")))
            }
            _ => false,
        };
        let literal = self.underlying(&own);
        // What a value shows is the type that it holds, and not its interface.
        let is_an_interface =
            literal.as_ref().and_then(Type::site).is_some_and(|it| it.is(kind::interface_type));
        let is_hidden = is_an_interface && is_whole && walk.sink != Sink::Failure;
        let key = if is_hidden { site.parts().last().unwrap_or(site) } else { site }.bookmark();
        if walk.reached.types.contains_key(&key) || is_printed_namelessly {
            return;
        }
        walk.reached.types.insert(key, walk.end.clone());
        if walk.sink == Sink::Reflection && self.lists_methods() {
            walk.pending
                .extend(self.exported_methods_of(site).map(|method| (Some(Type::plain(method)), false)));
        }
        let Some(Type::Written(literal, arguments)) = literal else {
            return walk.pending.push((literal, false));
        };
        let parts: Vec<Site> = match literal.kind() {
            kind::interface_type => {
                walk.pending
                    .extend(self.implementers(site, literal).into_iter().map(|it| (self.type_at(it), false)));
                let is_only_others = self.members_in(literal).next().is_none();
                let others = embedded_in(literal).filter(|_| is_only_others);
                return walk.pending.extend(others.map(|other| (self.written(other, &arguments), true)));
            }
            _ if walk.sink.sees_only_the_whole() && site.is(kind::type_spec) => Vec::new(),
            kind::struct_type => {
                let seen = fields_of(literal).filter(|own| is_entered(walk.sink, own));
                seen.filter_map(|own| own.declaration.field(field::of_type)).collect()
            }
            // A library may call a function, and so get its results.
            _ if literal.field(field::parameters).is_some() => {
                let taken = literal.field(field::parameters).filter(|_| walk.sink.sees_signatures());
                [parameters(taken), parameters(literal.field(field::result))].concat()
            }
            _ => literal
                .parts()
                .filter(|part| [field::key, field::value, field::element].contains(&part.role()))
                .collect(),
        };
        walk.pending.extend(parts.into_iter().map(|part| (self.written(part, &arguments), false)));
    }

    fn exported_methods_of<'t>(&'t self, declaration: Site<'t>) -> impl Iterator<Item = Site<'t>> {
        let name = declaration.field(field::name).filter(|_| declaration.is(kind::type_spec));
        let uses = name.map(|name| self.trees.spelled(&name.text())).unwrap_or_default();
        let receivers =
            uses.into_iter().filter_map(|used| used.lineage().find(|it| it.role() == field::receiver));
        let methods = receivers.filter_map(Site::parent);
        methods.filter(|method| method.field(field::name).is_some_and(|name| is_exported(&name.text())))
    }

    fn implementers<'t>(&'t self, interface: Site<'t>, literal: Site<'t>) -> Vec<Site<'t>> {
        let rarest = self.members_in(literal).min_by_key(|name| self.trees.files_with(&name.text()).len());
        let methods = rarest.into_iter().flat_map(|name| self.trees.spelled(&name.text()));
        let holders =
            methods.filter(|name| name.is_in(kind::method_declaration)).filter_map(|name| self.holder(name));
        let heirs = holders.chain([interface]).flat_map(|holder| self.heirs(holder));
        heirs.filter(|heir| *heir != interface && self.may_satisfy(*heir, interface)).collect()
    }
}

/// Whether a value is declared as a pointer or by a composite literal, so that it is no interface.
fn is_concrete(value: Site) -> bool {
    let by_its_declaration = |name: Site| {
        let statement = name.lineage().nth(2).filter(|it| it.is(kind::short_var_declaration));
        let given = statement.and_then(|it| it.field(field::right)?.parts().exactly_one().ok());
        given.is_some_and(|it| it.end() <= value.start() && is_concrete(it))
            || name
                .parent()
                .and_then(|it| it.field(field::of_type))
                .is_some_and(|it| it.is(kind::pointer_type))
    };
    match value.kind() {
        kind::unary_expression if value.bytes().starts_with(b"&") => value.parts().all(is_concrete),
        kind::identifier => value.origin().is_some_and(by_its_declaration),
        other => other == kind::composite_literal,
    }
}

fn has_a_value_receiver(method: Site) -> bool {
    method.parent().and_then(|it| it.field(field::receiver)).is_some_and(|receiver| !receiver.spells("*"))
}

/// Whether a sink goes on into the value of a field.
fn is_entered(sink: Sink, own: &Field) -> bool {
    let is_open = own.is_embedded || is_exported(&own.name.text());
    let tag = own.declaration.field(field::tag).map(|tag| tag.bytes()).unwrap_or_default();
    match sink {
        Sink::Encoder(key) => is_open && stored_name(tag, key) != b"-",
        Sink::Library | Sink::Binder => is_open,
        // It prints the address.
        Sink::FieldVerb => !own.declaration.field(field::of_type).is_some_and(|it| it.is(kind::pointer_type)),
        _ => true,
    }
}

/// Whether a call makes an error or a line of a log.
fn complains(call: Site) -> bool {
    let callees = call.lineage().filter_map(|outer| outer.field(field::function));
    callees.take(2).any(|callee| is_a_complaint(callee.bytes()))
}
