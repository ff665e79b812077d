//! What the text of a Go type means.

use std::rc::Rc;

use itertools::Itertools;

use super::state::GoRenaming;
use crate::prover::front::go::grammar::{field, kind};
use crate::prover::front::trees::Site;
use crate::prover::model::{Binding, ItemRef, Kind, Reference, Resolution, Unknown};
use crate::prover::paths;
use crate::prover::project::go::{WORKSPACE, is_own};

/// What each type parameter in sight stands for.
pub type Arguments<'t> = Rc<[(String, Type<'t>)]>;

/// A pointer is as good as what it points to. A type that is unknown is `None`.
#[derive(Clone)]
pub enum Type<'t> {
    /// A number, a string or a truth value.
    Basic,
    Any,
    /// Of this package, or got from it. If it is generic, it may hand out values of any type.
    Outside {
        package: Rc<str>,
        is_generic: bool,
    },
    /// A `type_spec`, a type literal, or the declaration of a function or a method.
    Written(Site<'t>, Arguments<'t>),
    SliceOf(Option<Rc<Self>>),
}

/// What a name that is not asked of a value leads to.
pub enum Named<'t> {
    /// The name in its declaration, for each platform that has one.
    Declared(Vec<Site<'t>>),
    Outside(Rc<str>),
    Predeclared,
    Unknown,
}

impl<'t> Type<'t> {
    pub fn plain(site: Site<'t>) -> Self {
        Self::Written(site, Rc::new([]))
    }

    pub fn site(&self) -> Option<Site<'t>> {
        if let Self::Written(site, _) = self { Some(*site) } else { None }
    }
}

pub fn is_a_type_declaration(site: Site) -> bool {
    site.is(kind::type_spec) || site.is(kind::type_alias)
}

/// The names in a list of parameters.
pub fn parameter_names(list: Option<Site<'_>>) -> impl Iterator<Item = Site<'_>> {
    list.into_iter().flat_map(Site::parts).flat_map(|parameter| parameter.fields(field::name))
}

/// Each parameter or result, once for each of its names.
pub fn parameters(list: Option<Site<'_>>) -> Vec<Site<'_>> {
    match list {
        Some(list) if list.is(kind::parameter_list) => (list.parts())
            .flat_map(|one| std::iter::repeat_n(one, one.fields(field::name).count().max(1)))
            .collect(),
        lone => Vec::from_iter(lone),
    }
}

impl GoRenaming<'_> {
    /// The name in the declaration that an item is.
    pub fn name_in(&self, item: &ItemRef, word: &str) -> Option<Site<'_>> {
        let is_its_own = |name: &Site| {
            let outer = name.parent().map(|outer| outer.kind()).unwrap_or_default();
            name.role() == field::name
                && name.local().is_none()
                && !matches!(outer, kind::qualified_type | kind::field_declaration | kind::method_elem)
        };
        self.trees.spelled_in(item, word).find(is_its_own).filter(|_| !item.is_unparsed)
    }

    /// `None` unless it is a lone name, or one that a package qualifies.
    pub fn named<'t>(&'t self, name: Site<'t>) -> Option<Named<'t>> {
        let words = match name.kind() {
            kind::identifier | kind::type_identifier => match name.origin() {
                Some(origin) => return Some(Named::Declared(vec![origin])),
                None => vec![name],
            },
            kind::selector_expression | kind::qualified_type => {
                let is_a_package = |first: &Site| {
                    first.is_leaf()
                        && first.local().is_none()
                        && !self.names.imports_named(name.file(), &first.text()).is_empty()
                };
                vec![name.parts().next().filter(is_a_package)?, name.parts().last()?]
            }
            _ => return None,
        };
        let path = words.iter().map(|word| word.text().into_owned()).collect();
        let reference = Reference { path, ..Reference::default() };
        let meaning = self.names.reference(&name.item()?, &reference);
        let declared = |binding: &Binding| self.name_in(binding.item()?, reference.last());
        Some(match meaning.first().map(|binding| (&binding.target, binding.assumption.is_none())) {
            Some((Resolution::Definition(item), _)) if !is_own(&item.file.path) => Named::Outside(
                paths::folder(&item.file.path).rsplit("vendor/").next()?.rsplit(WORKSPACE).next()?.into(),
            ),
            Some((Resolution::Unknown(Unknown::Import { specifier, .. }), _))
                if self.may_be_own(specifier) =>
            {
                Named::Unknown
            }
            Some((Resolution::Definition(_), _)) => {
                meaning.iter().map(declared).collect::<Option<_>>().map_or(Named::Unknown, Named::Declared)
            }
            Some((
                Resolution::Dependency(path) | Resolution::Unknown(Unknown::Import { specifier: path, .. }),
                _,
            )) => Named::Outside(path.as_str().into()),
            Some((Resolution::Builtin(_), true)) => Named::Predeclared,
            _ => Named::Unknown,
        })
    }

    pub fn written<'t>(&'t self, site: Site<'t>, arguments: &Arguments<'t>) -> Option<Type<'t>> {
        self.trees.step(|| match site.kind() {
            kind::pointer_type | kind::parenthesized_type | kind::parenthesized_expression => {
                self.written(site.parts().next()?, arguments)
            }
            kind::type_elem | kind::type_constraint | kind::unary_expression => {
                self.written(site.parts().exactly_one().ok()?, arguments)
            }
            kind::parameter_declaration => self.written(site.field(field::of_type)?, arguments),
            kind::variadic_parameter_declaration => {
                Some(Type::SliceOf(self.written(site.field(field::of_type)?, arguments).map(Rc::new)))
            }
            kind::generic_type => {
                let given = site.parts().last()?.parts().map(|one| self.written(one, arguments));
                self.named_type(site.field(field::of_type)?, &Rc::from([]), Some(given.collect()))
            }
            kind::interface_type if site.parts().next().is_none() => Some(Type::Any),
            kind::struct_type
            | kind::interface_type
            | kind::function_type
            | kind::map_type
            | kind::slice_type
            | kind::array_type
            | kind::implicit_length_array_type
            | kind::channel_type => Some(Type::Written(site, Rc::clone(arguments))),
            _ => self.named_type(site, arguments, None),
        })
    }

    pub fn written_plainly<'t>(&'t self, site: Site<'t>) -> Option<Type<'t>> {
        self.written(site, &Rc::from([]))
    }

    fn named_type<'t>(
        &'t self,
        name: Site<'t>,
        in_sight: &Arguments<'t>,
        given: Option<Vec<Option<Type<'t>>>>,
    ) -> Option<Type<'t>> {
        if name.local().is_some_and(|local| local.kind == Kind::TypeParameter) {
            return in_sight.iter().find(|(word, _)| *word == name.text()).map(|(_, known)| known.clone());
        }
        match self.named(name)? {
            Named::Declared(names) => {
                let declaration = names.into_iter().exactly_one().ok()?.parent()?;
                let pairs = parameter_names(declaration.field(field::type_parameters))
                    .zip(given.into_iter().flatten());
                let arguments =
                    pairs.filter_map(|(name, one)| Some((name.text().into_owned(), one?))).collect();
                match declaration.kind() {
                    kind::type_spec => Some(Type::Written(declaration, arguments)),
                    kind::type_alias => self.written(declaration.field(field::of_type)?, &arguments),
                    _ => None,
                }
            }
            Named::Outside(package) => Some(Type::Outside { package, is_generic: given.is_some() }),
            Named::Predeclared => Some(match name.bytes() {
                b"any" => Type::Any,
                b"error" => Type::Outside { package: "errors".into(), is_generic: false },
                _ => Type::Basic,
            }),
            Named::Unknown => None,
        }
    }

    pub fn underlying<'t>(&'t self, of: &Type<'t>) -> Option<Type<'t>> {
        match of {
            Type::Written(spec, arguments) if spec.is(kind::type_spec) => {
                self.trees.step(|| self.underlying(&self.written(spec.field(field::of_type)?, arguments)?))
            }
            other => Some(other.clone()),
        }
    }

    /// The type of the keys, or else of the elements.
    pub fn part_of<'t>(&'t self, collection: &Type<'t>, is_the_key: bool) -> Option<Type<'t>> {
        match self.underlying(collection)? {
            Type::Written(site, arguments) => match site.kind() {
                kind::map_type if is_the_key => self.written(site.field(field::key)?, &arguments),
                kind::map_type | kind::channel_type => self.written(site.field(field::value)?, &arguments),
                _ if is_the_key => site.field(field::element).map(|_| Type::Basic),
                _ => self.written(site.field(field::element)?, &arguments),
            },
            Type::SliceOf(_) if is_the_key => Some(Type::Basic),
            Type::SliceOf(element) => element.as_deref().cloned(),
            Type::Outside { is_generic: true, .. } | Type::Any => None,
            other => Some(other),
        }
    }
}
