//! Which types have a trait, and the traits whose members may stand in for a renamed one.

use super::context::{Names, Place};
use super::declarations::{Owner, takes_self};
use super::library::{AMBIENT_TRAITS, POINTER_METHODS};
use crate::prover::front::rust::methods;
use crate::prover::front::rust::resolve::found::Receiver;
use crate::prover::front::rust::resolve::receivers::Typed;
use crate::prover::model::{ItemRef, Kind, Namespace, Resolution, Tie};
use crate::prover::resolve::{Declaration, Likelihood, Standing};
use crate::prover::words::is_among;

#[derive(Default)]
pub struct Implementers {
    pub types: Vec<ItemRef>,
    /// Some `impl` is for a type from outside.
    pub has_outsiders: bool,
    /// Some `impl` may be for any type: it is generic, or a macro writes it.
    pub is_open: bool,
}

impl Implementers {
    pub fn likelihood(&self, of_type: &ItemRef) -> Likelihood {
        match self.types.contains(of_type) {
            true => Likelihood::Surely,
            false if self.is_open => Likelihood::Perhaps,
            false => Likelihood::Never,
        }
    }

    pub fn may_overlap(&self, other: &Self) -> bool {
        self.is_open
            || other.is_open
            || (self.has_outsiders && other.has_outsiders)
            || self.types.iter().any(|own| other.types.contains(own))
    }
}

/// Whether the trait is known to declare a member of this name.
pub fn declares(of_trait: &Resolution, word: &str) -> bool {
    match of_trait {
        Resolution::Definition(item) => item.visibilities.iter().skip(1).any(|own| own.name.word == word),
        Resolution::Dependency(path) => methods::known_trait(path).is_some_and(|known| known.has(word)),
        Resolution::Builtin(name) => methods::known_traits_with(word).any(|known| known == name),
        _ => false,
    }
}

impl Names<'_, '_> {
    pub fn implementers(&self, of_trait: &ItemRef) -> Implementers {
        let mut found = Implementers::default();
        for at in self.occurrences(of_trait.word()) {
            let is_aliased = at.standing == Standing::Import && {
                let rest = at.file.text_from(at.span.end);
                rest.starts_with(b" as ") && !rest.starts_with(b" as _")
            };
            found.is_open |= is_aliased || at.standing == Standing::Unparsed;
            let Some(name) = self.place(&at).filter(|_| at.is_in_a_reference) else { continue };
            let joint = name.to(name.code.after_generics(name.at + 1));
            if joint.text() != "for" {
                let is_derived = at.uses().any(|(used, _)| used.namespace == Namespace::Macro);
                found.is_open |= is_derived
                    || (name.code.item.kind == Kind::MacroCall && !name.is_in_a_macro_definition());
                continue;
            }
            let meant = self.program.meant_at(&name.code, name.at);
            if meant.is_some_and(|it| it.item().is_some_and(|other| other != of_trait)) {
                continue;
            }
            match self.program.named_type(&name.code, joint.at + 1, 0) {
                Typed { receiver: Receiver::Own(of_type), is_boxed: false, .. } => found.types.push(of_type),
                Typed { receiver: Receiver::Outside(_), .. } => found.has_outsiders = true,
                _ => found.is_open = true,
            }
        }
        found
    }

    /// A trait from outside that the type may have, and that has a method of this name. One that is in no table
    /// is taken to have any name of one word, if the type implements it.
    fn outside_rival(&self, of_type: &ItemRef, word: &str) -> Option<String> {
        let has = |name: &str| self.program.possible_impls(of_type, name).is_none_or(|all| !all.is_empty());
        let may_have = |name: &&str| {
            is_among(AMBIENT_TRAITS, name) || has(if *name == "Itertools" { "Iterator" } else { name })
        };
        let unlisted = || {
            let items = self.occurrences(of_type.word()).into_iter().filter_map(|at| at.item().cloned());
            items.filter(|item| item.kind == Kind::Impl && !word.contains('_')).find_map(|item| {
                let code = self.program.code(&item);
                let is_its =
                    matches!(self.program.own_type(&code, 0).receiver, Receiver::Own(own) if own == *of_type);
                let meant = self.program.meant_at(&code, code.head()?.of_trait.filter(|_| is_its)?)?;
                let Resolution::Dependency(path) = meant.target else { return None };
                let is_unlisted = !methods::is_standard(&path) && methods::known_trait(&path).is_none();
                (is_unlisted || path.ends_with("::Future")).then(|| methods::without_version(&path))
            })
        };
        methods::known_traits_with(word).find(may_have).map(str::to_owned).or_else(unlisted)
    }

    /// A call prefers whatever takes `self` most directly, so it may not mean an inherent method at all.
    pub fn inherited_tie(&self, declaration: &Declaration, name: &Place) -> Option<Tie> {
        let (word, owner) = (name.text(), self.owner(name));
        let is_called_on_values = declaration.kind == Kind::Method && takes_self(name);
        let is_standard =
            || methods::is_standard_method(word) || methods::known_traits_with(word).next().is_some();
        let standard = || is_standard().then(|| "the standard library".to_owned());
        let rival = match &owner {
            Owner::Foreign(of_trait) => Some(format!("`{of_trait}`")),
            _ if is_called_on_values
                && is_among(POINTER_METHODS, word)
                && !self.program.files_spelling("Pin").is_empty() =>
            {
                standard()
            }
            Owner::Type(of_type) if is_called_on_values => {
                self.outside_rival(of_type, word).map(|it| format!("`{it}`"))
            }
            Owner::Unknown if is_called_on_values => standard(),
            Owner::Type(_) | Owner::Unknown => None,
            Owner::Trait(of_trait) => {
                let all = self.implementers(of_trait);
                let is_shared = all.is_open || all.has_outsiders;
                let of_a_type = all.types.iter().find_map(|of_type| self.outside_rival(of_type, word));
                let ambient = || {
                    methods::known_traits_with(word)
                        .find(|it| is_among(AMBIENT_TRAITS, it))
                        .map(str::to_owned)
                };
                let by_a_path = || self.owner_from_outside(word).filter(|_| is_shared);
                of_a_type
                    .or_else(ambient)
                    .or_else(by_a_path)
                    .map(|it| format!("`{it}`"))
                    .or_else(|| standard().filter(|_| is_shared))
            }
        };
        rival.map(Tie::Inherited)
    }

    /// A type from outside that some path asks for this member. Such a path is taken to lead outside.
    fn owner_from_outside(&self, word: &str) -> Option<String> {
        self.occurrences(word).iter().find_map(|at| {
            let (used, place) = at.uses().find(|(_, place)| *place > 0)?;
            let meaning = self.program.meaning(at.item()?, used);
            meaning.iter().any(|it| it.path().is_none()).then(|| used.path.get(place - 1).cloned())?
        })
    }
}
