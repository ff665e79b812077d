//! The fields and methods of a Go type, with those that it gets from what it embeds.

use std::rc::Rc;

use itertools::Itertools;

use super::standard;
use super::state::GoRenaming;
use super::types::{Arguments, Named, Type, is_a_type_declaration, parameter_names};
use crate::prover::front::go::declarations::is_exported;
use crate::prover::front::go::grammar::{field, kind};
use crate::prover::front::trees::{Bookmark, Site};
use crate::prover::model::Kind;
use crate::prover::paths;

/// Real types embed others three or four deep.
const MOST_EMBEDDED: usize = 256;

pub struct Field<'t> {
    /// That of its type, if it is embedded.
    pub name: Site<'t>,
    pub declaration: Site<'t>,
    pub is_embedded: bool,
}

pub enum Selected<'t> {
    /// The name in each declaration. Several are for several platforms, or ambiguous.
    Members(Vec<(Site<'t>, Arguments<'t>)>),
    Outside {
        package: Rc<str>,
        is_generic: bool,
    },
    Nothing,
}

pub fn fields_of(structure: Site<'_>) -> impl Iterator<Item = Field<'_>> {
    structure.parts().flat_map(Site::parts).flat_map(|declaration| {
        let is_embedded = declaration.field(field::name).is_none();
        let embedded = declaration.descendants().find(|part| is_embedded && part.is(kind::type_identifier));
        let names = declaration.fields(field::name).chain(embedded);
        names.map(move |name| Field { name, declaration, is_embedded })
    })
}

/// The declaration of a type literal, or the literal if it has no name.
fn declared_as(literal: Site<'_>) -> Site<'_> {
    literal.parent().filter(|spec| spec.is(kind::type_spec)).unwrap_or(literal)
}

/// The whole of the type that starts with this name: with its package and its arguments.
pub fn whole_type(name: Site<'_>) -> Site<'_> {
    let is_part = |outer: &Site| matches!(outer.kind(), kind::qualified_type | kind::generic_type);
    name.lineage().skip(1).take_while(is_part).last().unwrap_or(name)
}

pub fn is_embedded_field(name: Site) -> bool {
    whole_type(name).parent().is_some_and(|declaration| {
        declaration.is(kind::field_declaration) && declaration.field(field::name).is_none()
    })
}

/// Whether code at `path` can name a member, or another package's member of the same name is the same.
pub fn is_seen_from(member: Site, path: &str) -> bool {
    is_exported(&member.text()) || paths::folder(member.path()) == paths::folder(path)
}

impl GoRenaming<'_> {
    /// What code at `path` gets by asking a value for `word`.
    pub fn select<'t>(&'t self, of: &Type<'t>, word: &str, path: &str) -> Option<Selected<'t>> {
        let (mut level, mut outside, mut seen) = (vec![Some(of.clone())], None, Vec::new());
        while !level.is_empty() && seen.len() < MOST_EMBEDDED {
            let (mut found, mut next, mut is_unknown) = (Vec::new(), Vec::new(), false);
            let is_hidden = outside.is_some();
            for holder in level {
                let site = holder.as_ref().and_then(Type::site);
                if site.is_some_and(|site| seen.contains(&site)) {
                    continue;
                }
                seen.extend(site);
                found.extend(holder.iter().flat_map(|holder| self.methods(holder, word)));
                match holder.and_then(|holder| self.underlying(&holder)) {
                    Some(Type::Written(literal, arguments)) => {
                        let own = self.members_in(literal).filter(|name| name.text() == word);
                        found.extend(own.map(|name| (name, Rc::clone(&arguments))));
                        next.extend(embedded_in(literal).map(|embedded| self.written(embedded, &arguments)));
                    }
                    Some(Type::Outside { package, is_generic })
                        if may_have(&package, word, seen.is_empty()) =>
                    {
                        outside = Some(Selected::Outside { package, is_generic });
                    }
                    Some(_) => {}
                    None => is_unknown = true,
                }
            }
            found.retain(|(name, _)| is_seen_from(*name, path));
            if !found.is_empty() {
                return (!is_hidden).then_some(Selected::Members(found));
            }
            if is_unknown {
                return None;
            }
            level = next;
        }
        level.is_empty().then(|| outside.unwrap_or(Selected::Nothing))
    }

    /// The names that a struct or an interface declares itself.
    pub fn members_in<'t>(&self, literal: Site<'t>) -> impl Iterator<Item = Site<'t>> + use<'t> {
        let fields = literal.is(kind::struct_type).then(|| fields_of(literal)).into_iter().flatten();
        let methods = literal.parts().filter(|part| part.is(kind::method_elem));
        fields.map(|own| own.name).chain(methods.filter_map(|method| method.field(field::name)))
    }

    fn methods<'t>(&'t self, of: &Type<'t>, word: &str) -> Vec<(Site<'t>, Arguments<'t>)> {
        let Type::Written(spec, given) = of else { return Vec::new() };
        let name = spec.field(field::name).filter(|name| spec.is(kind::type_spec) && name.local().is_none());
        let Some(owner) = name else { return Vec::new() };
        // A receiver has its own names for the type's parameters.
        let with_arguments = |method: Site<'t>| {
            let receiver = method.parent().and_then(|declaration| declaration.field(field::receiver));
            let list = receiver.and_then(|it| it.descendants().find(|part| part.is(kind::type_arguments)));
            let pairs = list
                .into_iter()
                .flat_map(Site::parts)
                .zip(parameter_names(spec.field(field::type_parameters)));
            let known = pairs.filter_map(|(own, declared)| {
                let (_, argument) = given.iter().find(|(word, _)| *word == declared.text())?;
                Some((own.text().into_owned(), argument.clone()))
            });
            (method, known.collect())
        };
        let aliases = self.aliases_beside(owner.path());
        let is_its_own =
            |alias: &Site<'t>| alias.parent().and_then(|it| self.type_at(it)?.site()) == Some(*spec);
        let owners =
            aliases.iter().filter_map(|alias| self.trees.find(alias)).filter(is_its_own).chain([owner]);
        let items = owners.flat_map(|name| self.names.method_of(owner.path(), &name.text(), word));
        items.filter_map(|item| self.name_in(&item, word)).map(with_arguments).collect()
    }

    /// The names of the aliases in a file's folder that have methods.
    fn aliases_beside(&self, path: &str) -> Rc<[Bookmark]> {
        let list = |folder: &String| {
            let folder = self.names.packages.folder(folder);
            let files = folder.files.iter().filter_map(|path| self.names.packages.side.file(path).ok());
            let items = files.flat_map(|file| file.all_items().collect_vec()).collect_vec();
            let is_an_owner = |word: &str| {
                items.iter().flat_map(|it| &it.binds).any(|it| it.owner.as_deref() == Some(word))
            };
            let aliases =
                items.iter().filter(|item| item.kind == Kind::TypeAlias && is_an_owner(item.word()));
            aliases.filter_map(|alias| self.name_in(alias, alias.word())).map(Site::bookmark).collect()
        };
        Rc::clone(self.aliases.borrow_mut().entry(paths::folder(path).to_owned()).or_insert_with_key(list))
    }

    /// The type that declares a member.
    pub fn holder<'t>(&'t self, member: Site<'t>) -> Option<Site<'t>> {
        match member.parent()?.field(field::receiver) {
            Some(receiver) => self.written_plainly(receiver.parts().next()?)?.site(),
            None => member.enclosing(&[kind::struct_type, kind::interface_type]).map(declared_as),
        }
    }

    /// The names that lead to a type's declaration.
    pub fn uses_of<'t>(&'t self, declaration: Site<'t>) -> Vec<Site<'t>> {
        let Some(name) = declaration.field(field::name) else { return Vec::new() };
        let leads_there = |used: &Site<'t>| {
            let is_qualified = used.is_in(kind::qualified_type) || used.is_in(kind::selector_expression);
            let whole = used.parent().filter(|_| is_qualified).unwrap_or(*used);
            *used != name
                && matches!(self.named(whole), Some(Named::Declared(names)) if names.contains(&name))
        };
        self.trees.spelled(&name.text()).into_iter().filter(leads_there).collect()
    }

    /// A type, and each that gets members from it, by embedding it or by being declared as it.
    pub fn heirs<'t>(&'t self, holder: Site<'t>) -> Vec<Site<'t>> {
        if let Some(known) = self.heirs.borrow().get(&holder.bookmark()) {
            return known.iter().filter_map(|heir| self.trees.find(heir)).collect();
        }
        let heir_by = |used: Site<'t>| {
            let outer = whole_type(used).parent()?;
            let is_embedded = outer.is(kind::type_elem) && outer.is_in(kind::interface_type);
            match is_embedded || is_embedded_field(used) {
                true => self.holder(used),
                false => is_a_type_declaration(outer).then_some(outer),
            }
        };
        let (mut heirs, mut at) = (vec![holder], 0);
        while let Some(next) = heirs.get(at).copied() {
            let alias = next.parent().filter(|alias| alias.is(kind::type_alias));
            for heir in self.uses_of(next).into_iter().filter_map(heir_by).chain(alias) {
                heirs.extend((!heirs.contains(&heir)).then_some(heir));
            }
            at += 1;
        }
        self.heirs.borrow_mut().insert(holder.bookmark(), heirs.iter().map(|heir| heir.bookmark()).collect());
        heirs
    }

    /// The type that a declaration or a literal stands for.
    pub fn type_at<'t>(&'t self, holder: Site<'t>) -> Option<Type<'t>> {
        match holder.kind() {
            kind::type_alias => self.written_plainly(holder.field(field::of_type)?),
            _ => Some(Type::plain(holder)),
        }
    }

    pub fn literal_of<'t>(&'t self, holder: Site<'t>) -> Option<Site<'t>> {
        self.underlying(&self.type_at(holder)?)?.site()
    }

    /// Whether a type may have each method that an interface itself declares.
    pub fn may_satisfy<'t>(&'t self, holder: Site<'t>, interface: Site<'t>) -> bool {
        let has = |name: Site<'t>| {
            let found = self.type_at(holder).and_then(|own| self.select(&own, &name.text(), name.path()));
            !matches!(found, Some(Selected::Nothing))
        };
        self.literal_of(interface).is_none_or(|literal| self.members_in(literal).all(has))
    }
}

/// The types that a struct or an interface embeds.
pub fn embedded_in(literal: Site<'_>) -> impl Iterator<Item = Site<'_>> {
    let fields = literal.is(kind::struct_type).then(|| fields_of(literal)).into_iter().flatten();
    let embedded =
        fields.filter(|own| own.is_embedded).filter_map(|own| own.declaration.field(field::of_type));
    embedded.chain(literal.parts().filter(|part| part.is(kind::type_elem)))
}

fn may_have(package: &str, word: &str, is_asked_directly: bool) -> bool {
    is_asked_directly
        || match package {
            "errors" => word == "Error",
            "sync" => standard::has_method(word),
            _ => is_exported(word),
        }
}
