//! Whether a use that no reference settles means a declaration.

use itertools::Itertools;

use super::context::{Names, Place};
use super::declarations::{Owner, takes_self};
use super::library::STANDARD_FIELDS;
use super::requests::Request;
use super::traits;
use crate::prover::front::rust::library::{self};
use crate::prover::front::rust::methods;
use crate::prover::front::rust::resolve::found::Receiver;
use crate::prover::front::rust::resolve::uses::Manner;
use crate::prover::model::{Access, Form, Import, ItemRef, Kind, Meaning, Resolution, TokenKind};
use crate::prover::resolve::{Declaration, Likelihood, Occurrence, Sort, Standing};
use crate::prover::words::{has_word, is_among, joints};

/// Two conditions may each have a type of one name.
pub fn is_same_type(one: &ItemRef, other: &ItemRef) -> bool {
    (one.word(), &one.file.path, &one.module) == (other.word(), &other.file.path, &other.module)
}

fn perhaps_if(condition: bool) -> Likelihood {
    if condition { Likelihood::Perhaps } else { Likelihood::Never }
}

impl Names<'_, '_> {
    /// Whether the item can come by a value of the type. A macro is given its values.
    pub fn may_hold(&self, user: &ItemRef, of_type: &ItemRef) -> bool {
        let sources =
            self.program.homes(user).into_iter().flat_map(|site| self.program.with_its_macros(user, site));
        let codes = sources.map(|source| self.program.code(&source)).collect_vec();
        // A macro that a function defines for itself is given only that function's values.
        let is_enclosed =
            matches!(user.kind, Kind::Function | Kind::Method) && !has_word(user.bytes(), "macro_export");
        user.has_token("$") && !is_enclosed
            || user.has_token("#") && user.mentions("quote")
            || codes.is_empty()
            || self.program.may_have_one(&codes, of_type)
    }

    fn may_mean_inherent(
        &self,
        name: &Place,
        (manner, receiver): (Manner, &Receiver),
        owner: &ItemRef,
        is_hidden: bool,
    ) -> Likelihood {
        let is_exact = matches!(manner, Manner::Key | Manner::Path);
        let comes_first = |of_type: &ItemRef| {
            manner == Manner::Call
                && self
                    .program
                    .inherent(of_type, name.text())
                    .is_some_and(|it| self.program.is_usable(&it, &name.code.item))
        };
        match receiver {
            Receiver::Own(own) if is_same_type(own, owner) => {
                if is_hidden && !is_exact && self.program.may_dereference(own) {
                    Likelihood::Perhaps
                } else {
                    Likelihood::Surely
                }
            }
            Receiver::Own(own) if is_exact || comes_first(own) || !self.program.may_dereference(own) => {
                Likelihood::Never
            }
            Receiver::Outside(_) => Likelihood::Never,
            Receiver::Bounded(_) if is_exact => Likelihood::Never,
            Receiver::Unknown if is_exact && self.is_another_name(name, owner) => Likelihood::Never,
            Receiver::Bounded(bounds)
                if manner != Manner::Field && bounds.iter().any(|it| traits::declares(it, name.text())) =>
            {
                Likelihood::Never
            }
            _ => perhaps_if(is_exact || self.may_hold(&name.code.item, owner)),
        }
    }

    fn may_mean_of_trait(&self, (manner, receiver): (Manner, &Receiver), owner: &ItemRef) -> Likelihood {
        let all = || self.implementers(owner);
        match receiver {
            Receiver::Bounded(bounds) if bounds.contains(&Resolution::Definition(owner.clone())) => {
                Likelihood::Surely
            }
            Receiver::Own(own) if manner == Manner::Call && self.program.may_dereference(own) => {
                Likelihood::Perhaps
            }
            Receiver::Own(own) => all().likelihood(own),
            Receiver::Outside(_) => {
                let all = all();
                perhaps_if(all.is_open || all.has_outsiders)
            }
            _ => Likelihood::Perhaps,
        }
    }

    pub fn may_mean_member(&self, usage: &Occurrence, declaration: &Declaration) -> Likelihood {
        let Some((name, own)) = self.place(usage).zip(self.place(&declaration.at)) else {
            return Likelihood::Never;
        };
        let owner = self.owner(&own);
        let (manner, receiver, variant) = match self.request(usage, &name) {
            Request::Of(manner, receiver, variant) => (manner, receiver, variant),
            Request::Declared(other @ Owner::Trait(_)) if other == owner => return Likelihood::Surely,
            Request::Declared(_) if let Owner::Type(of_type) = &owner => {
                return perhaps_if(self.may_be_given(&name.code.item, of_type));
            }
            Request::Declared(_) | Request::Any => return Likelihood::Perhaps,
            Request::None => return Likelihood::Never,
        };
        let own_variant =
            own.holder().filter(|brace| brace.keyword().is_none()).map(|brace| brace.previous().to_owned());
        let fits = match (declaration.kind, manner) {
            (Kind::Field, Manner::Field) => own_variant.is_none(),
            (Kind::Field, Manner::Key) => variant.is_none() || variant == own_variant,
            (Kind::Method, Manner::Call) => takes_self(&own),
            (kind, manner) => kind != Kind::Field && manner == Manner::Path,
        };
        let is_hidden = || {
            self.access(declaration) != Access::Public
                && (&usage.file.path, &name.code.item.module)
                    != (&declaration.at.file.path, &own.code.item.module)
        };
        match (&owner, &receiver) {
            _ if !fits => Likelihood::Never,
            (Owner::Type(owner), _) => self.may_mean_inherent(&name, (manner, &receiver), owner, is_hidden()),
            (Owner::Trait(owner), _) => self.may_mean_of_trait((manner, &receiver), owner),
            // What nothing binds may be a type that a macro makes.
            (_, Receiver::Outside(path)) => {
                perhaps_if(path.strip_prefix("std::").is_some_and(|name| {
                    name.starts_with(char::is_uppercase) && !library::is_predefined(name)
                }))
            }
            _ => Likelihood::Perhaps,
        }
    }

    /// For a definition or an alias, and a word that does not resolve.
    pub fn may_mean_definition(&self, usage: &Occurrence) -> Likelihood {
        let Some(name) = self.place(usage) else { return Likelihood::Never };
        let is_unresolved = |meaning: Meaning| {
            meaning
                .iter()
                .any(|it| it.item().is_none_or(|item| !matches!(item.kind, Kind::Type | Kind::Trait)))
        };
        let mut paths = usage.uses().filter(|(_, place)| *place > 0);
        let is_in_a_module = name.kind() == TokenKind::Member
            && matches!(name.previous(), ":" | "::")
            && matches!(self.qualifier(&name), Receiver::Unknown)
            && !name
                .step(if name.previous() == ":" { -3 } else { -2 })
                .text()
                .starts_with(|first: char| first == '>' || first.is_uppercase());
        perhaps_if(
            is_in_a_module
                || paths.any(|(used, _)| is_unresolved(self.program.meaning(&name.code.item, used)))
                || (usage.is_leaf && name.code.backwards(name.at).any(|at| name.code.text(at) == "use"))
                || (name.previous() != "."
                    && usage.uses().all(|(_, place)| place == 0)
                    && name.is_among_tokens()
                    && self.may_be_remade(&name, &usage.word())),
        )
    }

    pub fn may_mean_any(&self, usage: &Occurrence, declaration: &Declaration) -> Likelihood {
        let is_its = |import: &Import| {
            matches!(import.form, Form::Named | Form::Glob | Form::Directive)
                && import.span.contains(&usage.span.start)
        };
        match declaration.sort {
            Sort::Local => Likelihood::Never,
            _ if usage.standing == Standing::Import => perhaps_if(
                (declaration.sort != Sort::Member || declaration.kind == Kind::EnumConstant)
                    && usage.file.imports.iter().any(is_its),
            ),
            Sort::Member => self.may_mean_member(usage, declaration),
            Sort::Definition | Sort::Alias => self.may_mean_definition(usage),
        }
    }

    /// No table has the members of other crates. Those are taken to have any name of one word.
    pub fn may_be_of_outsiders(&self, usage: &Occurrence) -> bool {
        let (word, Some(name)) = (usage.word(), self.place(usage)) else { return true };
        let is_common = || {
            let project = &self.program.tree().project;
            joints(&word).next().is_none()
                && project.package_of(&usage.file.path).is_none_or(|package| !package.dependencies.is_empty())
        };
        match self.request(usage, &name) {
            Request::Of(Manner::Field | Manner::Key, ..) => is_among(STANDARD_FIELDS, &word) || is_common(),
            Request::Of(_, Receiver::Outside(path), _) if !methods::is_standard(&path) => true,
            Request::Of(..) => {
                methods::is_standard_method(&word)
                    || methods::known_traits_with(&word).next().is_some()
                    || is_common()
            }
            _ => true,
        }
    }

    /// Whether a value that has the method can have no other of its name: each of those is inherent in a type
    /// that stands for no other.
    pub fn is_unrivalled(&self, usage: &Occurrence, declaration: &Declaration) -> bool {
        let is_apart = |name: Place| matches!(self.owner(&name), Owner::Type(of_type) if !self.program.may_dereference(&of_type));
        let may_rival = |at: &Occurrence| match self.place(at).filter(|_| at.standing == Standing::Code) {
            Some(name) if name.previous() == "fn" => name.is_among_tokens() || !is_apart(name),
            Some(name) => name.is_among_tokens() && name.previous() != ".",
            None => at.standing == Standing::Unparsed,
        };
        // Otherwise the earlier uses of the name were of something outside.
        let was_declared = |at: &Occurrence| {
            !self.program.changed.contains(&at.file.path)
                && self.place(at).is_some_and(|name| name.previous() == "fn")
        };
        let namesakes = self.occurrences(&declaration.at.word());
        declaration.kind == Kind::Method
            && self.place(usage).is_some_and(|name| name.previous() == ".")
            && !self.may_be_of_outsiders(usage)
            && namesakes.iter().any(was_declared)
            && !namesakes.iter().any(may_rival)
    }

    pub fn may_share_members(&self, one: &Declaration, other: &Declaration) -> bool {
        let Some((first, second)) = self.place(&one.at).zip(self.place(&other.at)) else { return true };
        if one.kind == Kind::Field || other.kind == Kind::Field {
            return one.kind == other.kind
                && first.code.item == second.code.item
                && first.code.holder(first.at) == second.code.holder(second.at);
        }
        let may_have = |of_type: &ItemRef, name: &Place| match self.self_type(name).receiver {
            Receiver::Own(own) => is_same_type(&own, of_type),
            receiver => !matches!(receiver, Receiver::Outside(_)),
        };
        match (self.owner(&first), self.owner(&second)) {
            (Owner::Type(one), Owner::Type(other)) => is_same_type(&one, &other),
            (Owner::Trait(one), Owner::Trait(other)) => {
                one == other
                    || self.implementers(&one).may_overlap(&self.implementers(&other))
                    || self.may_bound_together(&one, &other)
            }
            (Owner::Type(of_type), Owner::Trait(of_trait))
            | (Owner::Trait(of_trait), Owner::Type(of_type)) => {
                self.implementers(&of_trait).likelihood(&of_type) != Likelihood::Never
            }
            (Owner::Foreign(_), Owner::Type(of_type)) => may_have(&of_type, &first),
            (Owner::Foreign(_), Owner::Trait(of_trait)) => {
                let all = self.implementers(&of_trait);
                all.is_open || all.has_outsiders || all.types.iter().any(|of_type| may_have(of_type, &first))
            }
            _ => true,
        }
    }

    /// Whether one item names both traits, as it does to bound a type by them.
    fn may_bound_together(&self, one: &ItemRef, other: &ItemRef) -> bool {
        let names_both = |item: &ItemRef| item == other || item.mentions(other.word());
        one.mentions(other.word())
            || self.occurrences(one.word()).iter().filter_map(Occurrence::item).any(names_both)
    }
}
