//! What the text of a Java type means, and what a class extends and has.

use std::rc::Rc;

use itertools::Itertools;

use super::state::JavaRenaming;
use crate::prover::front::java::grammar::{
    TYPES, declared_name, field, has_modifier, kind, members, supertypes, type_path,
};
use crate::prover::front::java::world::is_certain;
use crate::prover::front::syntax::Node;
use crate::prover::front::trees::Site;
use crate::prover::front::walker::texts;
use crate::prover::model::{Binding, ItemRef, Kind, Meaning, Namespace, Reference, Resolution, Unknown};

/// Real classes have a few dozen.
const MOST_SUPERTYPES: usize = 128;

pub type Arguments<'t> = Rc<[Option<Type<'t>>]>;

/// A type that is unknown is `None`.
#[derive(Clone)]
pub enum Type<'t> {
    Primitive,
    /// A declaration, or the `new` or enum constant that has an anonymous class.
    Class(Site<'t>, Arguments<'t>),
    /// By its full name. What a member of one gives has that name and `()`.
    Outside(Rc<str>, Arguments<'t>),
    Array(Option<Rc<Self>>),
}

impl<'t> Type<'t> {
    pub fn class(site: Site<'t>) -> Self {
        Self::Class(site, Rc::new([]))
    }

    pub fn outside(name: &str, arguments: impl Into<Arguments<'t>>) -> Self {
        Self::Outside(name.into(), arguments.into())
    }

    pub fn site(&self) -> Option<Site<'t>> {
        if let Self::Class(site, _) = self { Some(*site) } else { None }
    }

    pub fn is(&self, name: &str) -> bool {
        matches!(self, Self::Outside(own, _) if **own == *name)
    }
}

/// A type and its supertypes, nearest first.
pub struct Ancestry<'t> {
    pub types: Vec<Type<'t>>,
    pub is_complete: bool,
}

pub fn body_of(class: Site<'_>) -> Option<Site<'_>> {
    let body = class.parts().find(|part| part.is(kind::class_body));
    body.or_else(|| class.field(field::body).filter(|_| TYPES.contains(&class.kind())))
}

/// A class, and the local and anonymous ones that are named after it.
pub fn with_its_unnamed_classes(class: Site<'_>) -> Vec<Site<'_>> {
    let is_unnamed = |inner: &Site| {
        body_of(*inner).is_some()
            && (inner.field(field::body).is_none()
                || inner.is(kind::enum_constant)
                || inner.is_in(kind::block))
    };
    class.descendants().filter(|inner| *inner == class || is_unnamed(inner)).collect()
}

/// The classes whose bodies or components have a node, innermost first.
pub fn classes_around(inner: Site<'_>) -> impl Iterator<Item = Site<'_>> {
    inner.lineage().skip(1).filter(move |class| {
        let components = class.field(field::parameters).filter(|_| class.is(kind::record_declaration));
        body_of(*class).into_iter().chain(components).any(|part| part.contains(inner.node))
    })
}

/// The declaration that has a name's type and modifiers.
pub fn declaration_of(name: Site<'_>) -> Option<Site<'_>> {
    let outer = name.parent()?;
    if outer.is(kind::variable_declarator) { outer.parent() } else { Some(outer) }
}

/// For a type or a member. A constructor only repeats the name of its class.
pub fn kind_declared_by(name: Site) -> Option<Kind> {
    let declaration = declaration_of(name).filter(|_| name.role() == field::name)?;
    Some(match declaration.kind() {
        kind::method_declaration | kind::annotation_type_element_declaration => Kind::Method,
        kind::field_declaration | kind::constant_declaration => Kind::Field,
        kind::enum_constant => Kind::EnumConstant,
        kind::formal_parameter if declaration.lineage().nth(2)?.is(kind::record_declaration) => Kind::Field,
        declared => TYPES.contains(&declared).then_some(Kind::Type)?,
    })
}

pub fn namespace_of(declared: Site) -> Namespace {
    match kind_declared_by(declared) {
        Some(Kind::Method) => Namespace::Method,
        Some(Kind::Type) => Namespace::Type,
        _ => Namespace::Value,
    }
}

pub fn is_private(member: Site) -> bool {
    declaration_of(member).is_some_and(|declaration| has_modifier(declaration.node, "private"))
}

/// The names of what a class declares in one namespace. A record's component is a field and a method.
pub fn names_in(class: Site<'_>, namespace: Namespace) -> Vec<Site<'_>> {
    let components = class.field(field::parameters).filter(|_| namespace != Namespace::Type);
    let mut names =
        Vec::from_iter(components.into_iter().flat_map(Site::parts).filter_map(|it| declared_name(it.node)));
    for member in body_of(class).into_iter().flat_map(|body| members(body.node)) {
        match (member.kind(), namespace) {
            (kind::field_declaration | kind::constant_declaration, Namespace::Value) => {
                names.extend(member.children().filter_map(|declarator| declarator.field(field::name)));
            }
            (kind::method_declaration | kind::annotation_type_element_declaration, Namespace::Method)
            | (kind::enum_constant, Namespace::Value) => names.extend(member.field(field::name)),
            (declared, Namespace::Type) if TYPES.contains(&declared) => {
                names.extend(member.field(field::name))
            }
            _ => {}
        }
    }
    names.into_iter().map(|name| class.to(name)).collect()
}

impl JavaRenaming<'_> {
    /// What a name means where it stands, if nothing from outside hides that.
    pub fn meaning(&self, names: &[Node], at: Site<'_>, namespace: Namespace) -> Option<Meaning> {
        let item = at.item()?;
        let sees_members = item.kind != Kind::Type || at.enclosing(&[kind::formal_parameter]).is_some();
        let reference = Reference {
            path: texts(names),
            namespace,
            offset: at.start(),
            sees_members,
            ..Reference::default()
        };
        let mut meaning = self.world.resolve(&item, &reference);
        if meaning.iter().any(is_certain) {
            meaning.retain(is_certain);
        }
        Some(meaning)
    }

    /// The name in the declaration that an item is.
    pub fn name_in(&self, item: &ItemRef, word: &str) -> Option<Site<'_>> {
        let is_its_own = |name: &Site| name.local().is_none() && kind_declared_by(*name).is_some();
        self.trees.spelled_in(item, word).find(is_its_own).filter(|_| !item.is_unparsed)
    }

    pub fn type_meant<'t>(&'t self, meaning: &[Binding], arguments: Arguments<'t>) -> Option<Type<'t>> {
        let binding = meaning.first()?;
        match &binding.target {
            Resolution::Definition(class)
                if class.kind == Kind::Type && binding.rest.is_empty() && meaning.len() == 1 =>
            {
                Some(Type::Class(self.name_in(class, class.word())?.parent()?, arguments))
            }
            Resolution::Dependency(name) => Some(Type::outside(name, arguments)),
            Resolution::Unknown(Unknown::Glob { glob, name }) if !meaning.iter().any(is_certain) => {
                Some(Type::outside(&format!("{glob}.*.{name}"), arguments))
            }
            _ => None,
        }
    }

    /// `of` is the type through which the declaration that has the text is used, unless it is used directly.
    pub fn written<'t>(&'t self, site: Site<'t>, of: Option<&Type<'t>>) -> Option<Type<'t>> {
        self.trees.step(|| match site.kind() {
            kind::integral_type | kind::floating_point_type | kind::boolean_type | kind::void_type => {
                Some(Type::Primitive)
            }
            kind::array_type => {
                let element = self.written(site.field(field::element)?, of);
                with_dimensions(element, site.field(field::dimensions))
            }
            kind::annotated_type => self.written(site.parts().last()?, of),
            kind::catch_type => self.written(site.parts().exactly_one().ok()?, of),
            kind::wildcard if !site.spells("super") => self.written(site.parts().last()?, of),
            _ => self.named_type(site, of),
        })
    }

    fn named_type<'t>(&'t self, site: Site<'t>, of: Option<&Type<'t>>) -> Option<Type<'t>> {
        let names = type_path(site.node);
        let list = site.parts().find(|part| part.is(kind::type_arguments));
        let mut arguments: Vec<_> =
            list.into_iter().flat_map(Site::parts).map(|one| self.written(one, of)).collect();
        arguments.extend((list.is_some() && arguments.is_empty()).then_some(None));
        let Some(local) = site.to(*names.first()?).origin() else {
            return self.type_meant(&self.meaning(&names, site, Namespace::Type)?, arguments.into());
        };
        let declaration = local.parent().filter(|_| names.len() == 1)?;
        match of {
            _ if !declaration.is(kind::type_parameter) => Some(Type::Class(declaration, arguments.into())),
            Some(Type::Class(class, given)) if declaration.parent()?.parent() == Some(*class) => {
                given.get(declaration.position())?.clone()
            }
            Some(_) => None,
            None => {
                let bound = declaration.parts().find(|part| part.is(kind::type_bound))?;
                self.written(bound.parts().exactly_one().ok()?, None)
            }
        }
    }

    pub fn ancestry<'t>(&'t self, of: &Type<'t>) -> Ancestry<'t> {
        let (mut all, mut at) = (Ancestry { types: vec![of.clone()], is_complete: true }, 0);
        while let Some(next) = all.types.get(at).cloned() {
            at += 1;
            let Some(class) = next.site() else { continue };
            let named =
                supertypes(class.node).into_iter().map(|base| self.written(class.to(base), Some(&next)));
            let implied = match class.kind() {
                kind::enum_constant => Some(class.enclosing(&TYPES).map(Type::class)),
                kind::enum_declaration => Some(Some(Type::outside("java.lang.Enum", []))),
                kind::object_creation_expression if supertypes(class.node).is_empty() => Some(None),
                _ => None,
            };
            for base in named.chain(implied) {
                all.is_complete &= base.is_some() && !class.has_error() && at < MOST_SUPERTYPES;
                let is_new = |base: &Type| {
                    base.site().is_none() || !all.types.iter().any(|it| it.site() == base.site())
                };
                all.types.extend(base.filter(|base| at < MOST_SUPERTYPES && is_new(base)));
            }
        }
        all
    }

    /// The members of a name that the types have, each with the type that declares it. Only a method has several.
    pub fn members<'t>(
        &self,
        ancestry: &Ancestry<'t>,
        word: &str,
        namespace: Namespace,
    ) -> Vec<(Site<'t>, Type<'t>)> {
        let declared = ancestry.types.iter().enumerate().flat_map(|(depth, class)| {
            let names = class.site().map(|site| names_in(site, namespace)).unwrap_or_default().into_iter();
            let passed_on =
                names.filter(move |name| name.text() == word && (depth == 0 || !is_private(*name)));
            passed_on.map(|name| (name, class.clone()))
        });
        declared.take(if namespace == Namespace::Method { usize::MAX } else { 1 }).collect()
    }

    /// A class, and each that extends it at any remove.
    pub fn descendants<'t>(&'t self, class: Site<'t>) -> Vec<Site<'t>> {
        let (mut all, mut at) = (vec![class], 0);
        while let Some(next) = all.get(at).copied() {
            at += 1;
            let constants = names_in(next, Namespace::Value).into_iter().filter_map(Site::parent);
            let uses =
                next.field(field::name).map(|name| self.trees.spelled(&name.text())).unwrap_or_default();
            let extending = uses.into_iter().filter_map(|used| {
                let heir = used.lineage().find(|outer| body_of(*outer).is_some())?;
                let base = supertypes(heir.node)
                    .into_iter()
                    .find(|base| type_path(*base).last() == Some(&used.node))?;
                self.written(heir.to(base), None).is_none_or(|base| base.site() == Some(next)).then_some(heir)
            });
            for heir in constants.filter(|constant| body_of(*constant).is_some()).chain(extending) {
                all.extend((!all.contains(&heir)).then_some(heir));
            }
        }
        all
    }
}

pub fn with_dimensions<'t>(element: Option<Type<'t>>, dimensions: Option<Site>) -> Option<Type<'t>> {
    let brackets = dimensions.into_iter().flat_map(|list| list.children()).filter(|part| part.is("["));
    brackets.fold(element, |inner, _| Some(Type::Array(inner.map(Rc::new))))
}
