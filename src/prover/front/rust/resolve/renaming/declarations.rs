//! What a name declares, whose member it is, and who can use it.

use std::rc::Rc;

use super::context::{Names, Place};
use crate::prover::front::rust::library;
use crate::prover::front::rust::resolve::found::Receiver;
use crate::prover::front::rust::resolve::receivers::Typed;
use crate::prover::model::{Access, ItemRef, Kind, Origin, Resolution, TokenKind};
use crate::prover::project::cargo::TargetKind;
use crate::prover::resolve::{Audience, Declaration, Region, Sort};

/// What has a member.
#[derive(Clone, PartialEq)]
pub enum Owner {
    Type(ItemRef),
    /// It is declared by this trait, or in an `impl` of it.
    Trait(ItemRef),
    /// It is in an `impl` of a trait, which is named here, that the tree does not declare.
    Foreign(String),
    Unknown,
}

/// Of a name that follows its keyword.
pub fn kind_after_a_keyword(name: &Place) -> Option<Kind> {
    let keyword = if matches!(name.previous(), "mut" | "ref") { name.step(-2) } else { name.step(-1) };
    Some(match keyword.text() {
        "fn" => Kind::Function,
        "struct" | "enum" | "union" | "type" => Kind::Type,
        "trait" => Kind::Trait,
        "const" | "static" if name.next() == ":" => Kind::Constant,
        "!" if keyword.previous() == "macro_rules" => Kind::Macro,
        _ => return None,
    })
}

pub fn declared_at(name: &Place) -> Option<(Sort, Kind)> {
    let (item, holder) = (&name.code.item, name.holder());
    if name.is_among_tokens() {
        let callee = holder.filter(|bracket| bracket.holder().is_none())?.callee()?;
        let is_a_static = library::only_declares(callee.word()) && item.has_word(name.text());
        return kind_after_a_keyword(name).filter(|_| is_a_static).map(|kind| (Sort::Definition, kind));
    }
    let is_in = |keywords: &str| holder.as_ref().is_some_and(|brace| brace.is_the_body_of(keywords));
    match name.kind() {
        TokenKind::Member if !matches!(name.previous(), "{" | "," | "]") => None,
        TokenKind::Member if is_in("enum") => Some((Sort::Member, Kind::EnumConstant)),
        TokenKind::Member => {
            let is_of_a_variant = name.holders().nth(1).is_some_and(|brace| brace.is_the_body_of("enum"));
            (name.next() == ":" && (is_in("struct union") || is_of_a_variant))
                .then_some((Sort::Member, Kind::Field))
        }
        TokenKind::Leaf => {
            let kind = kind_after_a_keyword(name)?;
            let is_inherent = holder.is_none() && item.binds.iter().any(|own| own.owner.is_some());
            match kind {
                _ if !is_inherent && !is_in("impl trait") => {
                    item.has_word(name.text()).then_some((Sort::Definition, kind))
                }
                Kind::Function => Some((Sort::Member, Kind::Method)),
                Kind::Type => Some((Sort::Member, Kind::TypeAlias)),
                _ => Some((Sort::Member, kind)),
            }
        }
        _ => None,
    }
}

pub fn takes_self(function: &Place) -> bool {
    let list = function.to(function.code.after_generics(function.at + 1));
    list.text() != "(" || list.inside().take_while(|it| it.text() != ",").any(|it| it.text() == "self")
}

/// The trait that the `impl` with this body is of.
fn implemented(brace: &Place) -> Option<Place> {
    let keyword = brace.keyword().filter(|keyword| keyword.text() == "impl")?;
    let first = brace.code.after_generics(keyword.at + 1);
    let mut head = (first..brace.at).map(|at| brace.to(at)).take_while(|it| it.text() != "where");
    head.any(|it| it.text() == "for").then(|| brace.to(first))
}

impl Names<'_, '_> {
    /// Where the name is declared. The first occurrence of a local may be a use.
    pub fn origin(&self, declaration: &Declaration) -> Option<Place> {
        let at = &declaration.at;
        match at.local.filter(|_| declaration.sort == Sort::Local).map(|id| at.file.symbols[id].origin) {
            Some(Origin::Local(offset)) => Some(self.place_in(at.item()?, offset)),
            _ => self.place(at),
        }
    }

    /// What the `impl` that a member is directly in is for.
    pub fn self_type(&self, name: &Place) -> Typed {
        let is_nested = name.holders().count() > usize::from(name.code.item.kind == Kind::Impl);
        if is_nested { Typed::default() } else { self.program.own_type(&name.code, 0) }
    }

    pub fn owner(&self, name: &Place) -> Owner {
        let (code, holder) = (&name.code, name.holder());
        if let Some(of_trait) = holder.as_ref().and_then(implemented) {
            return match self.program.meant_at(code, of_trait.at).map(|it| it.target) {
                Some(Resolution::Definition(item)) if item.kind == Kind::Trait => Owner::Trait(item),
                _ if matches!(of_trait.kind(), TokenKind::Local(_)) => Owner::Unknown,
                _ => Owner::Foreign(of_trait.text().to_owned()),
            };
        }
        let is_at_the_top = name.holders().skip(1).all(|brace| brace.is_the_body_of("enum"));
        match code.item.kind {
            Kind::Trait if is_at_the_top => Owner::Trait(code.item.clone()),
            Kind::Type if is_at_the_top && holder.is_some() => Owner::Type(code.item.clone()),
            _ => match self.self_type(name) {
                Typed { receiver: Receiver::Own(item), is_boxed: false, .. } => Owner::Type(item),
                _ => Owner::Unknown,
            },
        }
    }

    pub fn access(&self, declaration: &Declaration) -> Access {
        let Declaration { at, sort, kind } = declaration;
        let Some((item, name)) = at.item().zip(self.place(at)) else { return Access::Public };
        let is_open = *kind == Kind::Macro
            || (*sort == Sort::Member && !matches!(self.owner(&name), Owner::Type(_)))
            || name.holders().any(|brace| brace.is_the_body_of("enum"));
        let own =
            item.visibilities.iter().rfind(|own| own.offset <= at.span.start && own.name.word == at.word());
        own.filter(|_| !is_open).map_or(Access::Public, |own| own.access)
    }

    /// A macro that is defined anywhere can use whatever its caller can.
    pub fn audience_of(&self, declaration: &Declaration) -> Audience {
        if declaration.sort == Sort::Local {
            return Audience { region: Region::Nowhere, is_public: false };
        }
        let (program, path, access) = (self.program, &declaration.at.file.path, self.access(declaration));
        let mut region = program.region(path, access);
        if let Region::Files(files) = &mut region {
            let makers = ["macro_rules", "quote"].map(|word| program.files_spelling(word));
            files.extend(makers.iter().flat_map(Rc::as_ref).cloned());
        }
        let is_in_a_library = |site| program.site(site).of_crate.kind() == Some(TargetKind::Library);
        let is_public = access == Access::Public
            && declaration.at.item().is_some_and(|item| item.access() == Access::Public)
            && program.tree().sites_at(path, "", 0).into_iter().any(is_in_a_library);
        Audience { region, is_public }
    }
}
