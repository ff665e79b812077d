//! The traits that are in scope, and whether code may rely on one being there.

use std::rc::Rc;

use bstr::ByteSlice;
use itertools::Itertools;

use super::code::{Code, before};
use super::found::{Found, Receiver, distinct};
use super::known::Maker;
use super::lookup::Reached;
use super::modules::SiteId;
use super::paths::imports_of_item;
use super::program::Program;
use super::receivers::Typed;
use super::uses::{Manner, Subject, Use, is_camel_case, is_capitalised};
use crate::prover::front::rust::methods::{self, KnownTrait};
use crate::prover::model::facts::RustFact;
use crate::prover::model::{
    Binding, Form, ImportRef, ItemRef, Kind, Meaning, Namespace, Resolution, Unknown,
};
use crate::prover::resolve::Reach;

/// Starts what is no name in a `rest`.
const CONDITION: char = '?';
/// The `rest` of a macro's call that may define a trait in the user's own module.
pub const MADE_HERE: &str = "its trait";

/// What is known of something that is, or may be, a trait.
enum Trait<'b> {
    Own(&'b ItemRef),
    Known(KnownTrait),
    /// From outside or from a macro, and in no table.
    Unknown,
}

fn outside_path(target: &Resolution, rest: &[String]) -> Option<String> {
    match target {
        Resolution::Dependency(path) => Some(path.clone()),
        Resolution::Unknown(Unknown::Import { specifier, .. }) => {
            Some([specifier].into_iter().chain(rest).join("::"))
        }
        _ => None,
    }
}

impl<'b> Trait<'b> {
    fn of(target: &'b Resolution, rest: &[String]) -> Option<Self> {
        let rest = rest.split(|name| name.starts_with(CONDITION)).next().unwrap_or_default();
        match (target, outside_path(target, rest)) {
            (Resolution::Definition(item), _) if item.kind == Kind::Trait => {
                rest.is_empty().then_some(Self::Own(item))
            }
            (Resolution::Definition(item), _) => (item.kind == Kind::MacroCall
                && (item.binds.is_empty() || item.has_token("trait")))
            .then_some(Self::Unknown),
            (_, Some(path)) => {
                methods::known_trait(&path)
                    .map(Self::Known)
                    .or((!methods::is_standard(&path) && !methods::is_a_derive_macro(&path))
                        .then_some(Self::Unknown))
            }
            _ => None,
        }
    }

    fn has(&self, word: &str) -> bool {
        match self {
            Self::Own(item) => {
                let mut members = item.visibilities.iter().skip(1);
                members.any(|it| it.name.word == word && it.name.namespace == Namespace::Value)
                    || (item.mentions(word) && has_members_by_a_macro(item))
            }
            Self::Known(known) => known.has(word),
            Self::Unknown => true,
        }
    }
}

pub fn may_be_a_trait(binding: &Binding) -> bool {
    Trait::of(&binding.target, &binding.rest).is_some()
}

fn has_members_by_a_macro(of_trait: &ItemRef) -> bool {
    let is_among_members = |code: &Code, at: usize| {
        code.holder(at).is_some_and(|it| code.text(it) == "{" && code.holder(it).is_none())
    };
    of_trait.has_token("!") && {
        let code = Code::of(of_trait);
        code.places().any(|at| code.text(at) == "!" && is_among_members(&code, at))
    }
}

/// No standard method is awaited, but extensions have many of their names.
fn is_awaited(used: &Use) -> bool {
    let Subject::Value(end) = used.subject else { return false };
    used.code.partner(end + 3).is_some_and(|close| used.code.text(close + 2) == "await")
        && (methods::is_standard_method(&used.word)
            || methods::known_traits_with(&used.word).next().is_some())
}

/// Whether the trait is named after what it extends, as `StreamExt` is, and only other code of its file has that.
fn extends_what_others_handle(used: &Use, need: &Binding) -> bool {
    let (path, import) = (outside_path(&need.target, &need.rest), need.route.last());
    let subject = path.as_deref().and_then(|path| path.rsplit("::").next()?.strip_suffix("Ext"));
    subject.zip(import).is_some_and(|(subject, import)| {
        !used.code.item.bytes().to_ascii_lowercase().contains_str(subject.to_ascii_lowercase())
            && import.file.all_items().any(|item| item.role.is_code() && item.mentions(subject))
    })
}

/// How a function takes `self`, if it does.
fn self_parameter<'c>(code: &'c Code, function: &str) -> Option<Vec<&'c str>> {
    let name = code.places().find(|at| code.text(*at) == function && code.text(before(*at)) == "fn")?;
    let first = code.after_generics(name + 1) + 1;
    let end = (first..first + 4).find(|at| code.text(*at) == "self")?;
    Some(
        (first..=end + 1).map(|at| code.text(at)).filter(|text| matches!(*text, "&" | "mut" | ":")).collect(),
    )
}

impl Program<'_> {
    /// What is plainly no trait is not resolved, so its file need not be outlined.
    fn imported_traits(&self, import: &ImportRef, home: SiteId) -> Vec<Found> {
        let declared = self.known.declared_words.get_or_init(|| {
            let files = self.tree().sites.iter().map(|site| &site.file).unique();
            files
                .filter_map(|path| self.side.summary(path))
                .flat_map(|summary| summary.declares.clone())
                .collect()
        });
        let word = import.source.rsplit("::").next().unwrap_or_default();
        let may_be_one = || {
            let edition = self.site(home).of_crate.edition;
            is_camel_case(word) && !self.non_traits(&import.file, edition).contains(&import.name)
        };
        if !declared.contains(word) && !methods::names_a_known_trait(word) && !may_be_one() {
            return Vec::new();
        }
        let may_be_made = |it: &Found| {
            let sources = it.binding.item().zip(it.site).map(|(call, site)| self.with_its_macros(call, site));
            sources.is_none_or(|all| all.len() == 1 || all.iter().any(|source| source.has_token("trait")))
        };
        let as_trait = |it: &Found| match Trait::of(&it.binding.target, &it.binding.rest)? {
            Trait::Unknown => (may_be_one() && may_be_made(it)).then(|| it.clone()),
            Trait::Known(known) if methods::is_standard(known.path) => {
                Some(Found::new(Resolution::Dependency(known.path.to_owned())).inside(&it.binding))
            }
            _ => Some(it.clone()),
        };
        self.imported(import, home).types.iter().filter_map(as_trait).collect()
    }

    pub fn traits_from(&self, start: Vec<Reached>) -> Vec<Found> {
        let mut found = Vec::new();
        self.walk_globs(start, |Reached { source, viewer }| {
            let mut own = Vec::new();
            if let Some(module) = outside_path(&source.binding.target, &source.binding.rest) {
                let is_a_module = !module.rsplit("::").next().is_some_and(is_capitalised);
                let known = methods::traits_under(&module).map(|known| known.path.to_owned());
                let paths = known.chain((!methods::is_standard(&module)).then(|| format!("{module}::*")));
                own.extend(
                    paths.filter(|_| is_a_module).map(|path| Found::new(Resolution::Dependency(path))),
                );
            }
            for part in source.module().iter().flat_map(|module| &self.site(*module).parts) {
                let is_visible = |item: &ItemRef| {
                    item.visibilities
                        .first()
                        .is_none_or(|own| self.can_see(*viewer, self.limit(*part, own.access, &own.text)))
                };
                let defined = self
                    .items_in(*part)
                    .into_iter()
                    .filter(|item| item.kind == Kind::Trait && is_visible(item));
                own.extend(defined.map(|item| Found::definition(item, *part)));
                let imports = self.imports_in(*part);
                let offered =
                    imports.iter().filter(|it| it.form == Form::Named && self.offers(it, *part, *viewer));
                own.extend(offered.flat_map(|import| self.imported_traits(import, *part)));
            }
            found.extend(own.into_iter().map(|it| it.inside(&source.binding)));
            true
        });
        found
    }

    fn traits_in_scope(&self, item: &ItemRef, site: SiteId) -> Vec<Found> {
        let mut found = Vec::new();
        for import in imports_of_item(&item.file, &item.span) {
            found.extend(match import.form {
                Form::Glob => self.traits_from(self.reached_by(&import, site, Some(site))),
                _ => self.imported_traits(&import, site),
            });
        }
        let start = || vec![Reached { source: self.as_module(site), viewer: Some(self.site(site).module) }];
        found.extend(self.known.traits.get(site, || Rc::new(self.traits_from(start()))).iter().cloned());
        found
    }

    /// The traits in scope that may have a member which the code uses. If only some of the item's builds import
    /// one, its `rest` ends in those conditions.
    pub fn traits_within_reach(&self, item: &ItemRef, homes: &[SiteId], uses: &[Use]) -> Meaning {
        let words =
            uses.iter().filter(|used| !used.is_of_a_field()).map(|used| &used.word).unique().collect_vec();
        let has_one = |it: &Found| {
            Trait::of(&it.binding.target, &it.binding.rest)
                .is_some_and(|own| words.iter().any(|word| own.has(word)))
        };
        let in_scope = |site: &SiteId| {
            let (mut found, inherited) = (self.traits_in_scope(item, *site), self.inherited(*site));
            found.retain(has_one);
            let makes_one = |it: &&Maker| {
                it.macro_words.contains("trait")
                    && words.iter().any(|word| it.macro_words.contains(*word) || it.words.contains(*word))
            };
            let makers = self.makers(*site);
            let calls = makers.iter().filter(makes_one).filter(|it| it.item != *item);
            found.extend(
                calls.map(|it| Found::definition(it.item.clone(), *site).with(&[MADE_HERE.to_owned()])),
            );
            for Found { binding, .. } in &mut found {
                let conditions = binding.route.iter().take(1).flat_map(|import| &import.conditions);
                let unmet =
                    conditions.filter(|fact| !inherited.contains(fact) && !item.conditions.contains(fact));
                binding.rest.extend(unmet.map(|fact| format!("{CONDITION}{fact}")));
            }
            found
        };
        distinct(homes.iter().filter(|_| !words.is_empty()).flat_map(in_scope))
    }

    pub fn traits_may_have(&self, item: &ItemRef, used: &Use) -> bool {
        !self.traits_within_reach(item, &self.homes(item), std::slice::from_ref(used)).is_empty()
    }

    /// For one of [`Self::traits_within_reach`].
    pub fn weigh_trait(&self, item: &ItemRef, need: &Binding, reach: Reach) -> Option<Binding> {
        let own = Trait::of(&need.target, &need.rest)?;
        // No type has both kinds of `Write`, and the standard library's wrappers of one only pass calls on.
        let is_harmless =
            matches!(own, Trait::Unknown) || matches!(own, Trait::Known(known) if known.is_write());
        // An `impl` has its own trait in scope.
        let code = self.code(item);
        let implemented = code.head().and_then(|head| self.meant_at(&code, head.of_trait?));
        if (reach == Reach::Gained && is_harmless)
            || implemented.is_some_and(|it| is_same_trait(&it.target, &need.target))
        {
            return None;
        }
        let uses = self.uses_of(item);
        let sources =
            uses.iter().map(|used| Rc::clone(&used.code)).unique_by(Rc::as_ptr).chain([code]).collect_vec();
        let named = uses.iter().filter(|used| !used.is_of_a_field() && own.has(&used.word));
        let has_no_stand_in = named.clone().filter_map(|used| {
            let typed = self.receiver_of(used);
            let may_rely = !is_given_by_a_bound(&typed, used, need)
                && !self.has_an_inherent(item, &typed, used, &own)
                && match &own {
                    Trait::Own(of_trait) => self.may_implement(&typed, used, of_trait, &sources),
                    Trait::Known(known) => self.may_have_known(&typed, used, *known, need),
                    Trait::Unknown => self.may_have_unknown(&typed, used, need),
                };
            may_rely
                .then(|| (used.word == "write_fmt" || self.has_nothing_else(item, &typed, used), &used.word))
        });
        let shown = match outside_path(&need.target, &[]).filter(|_| matches!(own, Trait::Unknown)) {
            Some(path) => {
                Binding::within_reach(RustFact::OutsideTrait(methods::without_version(&path)), true)
            }
            None => need.clone(),
        };
        let Some((has_no_stand_in, call)) = has_no_stand_in.min() else {
            let is_a_guess = matches!(own, Trait::Unknown)
                || matches!(own, Trait::Known(known) if known.imitates_the_standard());
            let is_open = |used: &Use| !self.has_an_inherent(item, &self.receiver_of(used), used, &own);
            let is_assumed = is_a_guess && reach == Reach::Lost && named.clone().any(is_open);
            return is_assumed.then_some(Binding { is_optional: true, ..shown });
        };
        let name = match &need.target {
            Resolution::Definition(of_trait) => {
                Some(format!("`{}` of {}", of_trait.word(), of_trait.file.path))
            }
            target => {
                outside_path(target, &need.rest).map(|path| format!("`{}`", methods::without_version(&path)))
            }
        };
        let for_the_call =
            name.map(|name| Resolution::Need(RustFact::TraitOfACall(name, call.clone()).into()));
        Some(Binding {
            target: for_the_call.unwrap_or(shown.target),
            route: need.route.clone(),
            is_checked_by_a_build: has_no_stand_in && reach == Reach::Lost,
            ..shown
        })
    }

    fn may_have_unknown(&self, typed: &Typed, used: &Use, need: &Binding) -> bool {
        let is_an_extension =
            outside_path(&need.target, &need.rest).is_some_and(|path| path.ends_with("Ext"));
        let is_standard = matches!(&typed.receiver, Receiver::Outside(path) if methods::is_standard(path));
        let is_bounded_from_outside = matches!(&typed.receiver, Receiver::Bounded(bounds)
            if bounds.iter().any(|bound| matches!(Trait::of(bound, &[]), Some(Trait::Unknown))));
        let may_be_its = self.is_unaccounted_for(used)
            && (is_an_extension || !is_bounded_from_outside)
            && !self.is_called_without(used, need);
        (is_an_extension || !self.is_used_as_a_type(need))
            && (may_be_its
                || (is_an_extension && !is_standard && is_awaited(used))
                || !(self.is_explained(need, &Trait::Unknown) || extends_what_others_handle(used, need)))
    }

    /// An inherent function comes first, unless the trait's takes `self` more directly.
    fn has_an_inherent(&self, item: &ItemRef, typed: &Typed, used: &Use, own: &Trait) -> bool {
        let Receiver::Own(of_type) = &typed.receiver else { return false };
        let Some(function) = self.inherent(of_type, &used.word).filter(|it| self.is_usable(it, item)) else {
            return false;
        };
        let takes_it_alike = |of_trait: &ItemRef| {
            self_parameter(&self.code(of_trait), &used.word)
                == self_parameter(&self.code(&function), &used.word)
        };
        function.conditions.is_empty()
            && match own {
                _ if used.manner == Manner::Path => true,
                Trait::Own(of_trait) => {
                    takes_it_alike(of_trait) && !(typed.is_boxed && self.may_be_for_a_box(of_trait))
                }
                Trait::Known(known) => !typed.is_boxed || known.is_write(),
                Trait::Unknown => true,
            }
    }

    fn may_implement(&self, typed: &Typed, used: &Use, of_trait: &ItemRef, sources: &[Rc<Code>]) -> bool {
        if used.manner == Manner::Call
            && !of_trait.has_token("!")
            && self_parameter(&self.code(of_trait), &used.word).is_none()
        {
            return false;
        }
        let is_standard_new = |path: &str| used.word == "new" && methods::is_standard(path);
        match (&typed.receiver, self.implementors(of_trait)) {
            (Receiver::Outside(path), _) if methods::is_a_method_of_str(path, &used.word) => false,
            (Receiver::Outside(path), None) => {
                !is_standard_new(path) && (used.word != "new" || self.may_be_implemented_for(of_trait, path))
            }
            (Receiver::Outside(_), Some(_)) => false,
            (_, None) => true,
            (Receiver::Own(own), Some(all)) if all.contains(own) => true,
            (Receiver::Own(own), _) if used.manner == Manner::Path || !self.may_dereference(own) => false,
            (_, Some(all)) => all.iter().any(|of_type| self.may_have_one(sources, of_type)),
        }
    }

    /// Whether an `impl` of the trait may be for a type from outside: by its name, for any type, or through a macro.
    fn may_be_implemented_for(&self, of_trait: &ItemRef, path: &str) -> bool {
        let name = path.rsplit("::").next().unwrap_or_default();
        let is_one = |item: ItemRef| match item.kind {
            Kind::MacroCall => item.mentions(name),
            _ => {
                item.mentions(of_trait.word()) && {
                    let code = Code::of(&item);
                    let mut targets =
                        code.places().filter(|at| code.text(before(*at)) == "for" && code.text(*at) != "$");
                    item.has_token("impl")
                        && targets.any(|at| match code.reference(at) {
                            Some(used) => used.last() == name,
                            None => code.text(at + 1) != "in",
                        })
                }
            }
        };
        let paths = [name, of_trait.word()].map(|word| self.files_spelling(word));
        let mut files = paths.iter().flat_map(|paths| paths.iter()).map(|path| self.side.file(path));
        files.any(|file| file.map_or(true, |file| file.all_items().any(is_one)))
    }

    fn may_have_known(&self, typed: &Typed, used: &Use, known: KnownTrait, need: &Binding) -> bool {
        let source = match used.subject {
            Subject::Value(end) => used.code.partner(end).map_or("", |open| used.code.text(before(open))),
            _ => "",
        };
        match &typed.receiver {
            Receiver::Outside(path) if methods::does_without(path, known, &used.word) => false,
            // No iterator of the standard library is a reader.
            _ if known.path == methods::IO_READ
                && methods::gives_an_iterator(source)
                && source != "take"
                && source != "chain" =>
            {
                false
            }
            // `Trait::member` names the trait.
            Receiver::Outside(path)
                if methods::known_trait(path).is_some() && used.manner == Manner::Path =>
            {
                false
            }
            // Neither kind of `Write` has an `impl` for every type.
            Receiver::Own(own) if known.is_write() && !self.may_dereference(own) => {
                let is_of_the_other = |it: &ItemRef| {
                    let code = self.code(it);
                    let meant = code.head().and_then(|head| self.meant_at(&code, head.of_trait?));
                    meant.is_some_and(|it| !is_same_trait(&it.target, &need.target))
                };
                let impls = self.possible_impls(own, "Write");
                impls.is_none_or(|impls| !impls.iter().all(is_of_the_other) || impls.is_empty())
            }
            _ if known.imitates_the_standard()
                && used.manner == Manner::Call
                && methods::is_standard_method(&used.word) =>
            {
                (used.word == "join" && methods::gives_an_iterator(source))
                    || !self.is_explained(need, &Trait::Known(known))
            }
            _ => true,
        }
    }

    /// Whether the file that imports a trait shows why, other than by a call that has a more common meaning.
    fn is_explained(&self, need: &Binding, own: &Trait) -> bool {
        let Some(import) = need.route.last() else { return true };
        let is_a_reason = |used: &Use| match own {
            Trait::Unknown => !used.is_of_a_field() && (is_awaited(used) || self.is_unaccounted_for(used)),
            _ => own.has(&used.word) && !methods::is_standard_method(&used.word),
        };
        self.known.explained.get((import.clone(), outside_path(&need.target, &need.rest)), || {
            import.exposure.is_some()
                || (import.form == Form::Glob
                    && !(import.source.ends_with("prelude") && matches!(own, Trait::Unknown)))
                || import.file.all_items().any(|item| item.mentions(&import.name))
                || import.file.all_items().any(|item| self.uses_of(&item).iter().any(is_a_reason))
        })
    }

    /// Whether the use could mean nothing without the one trait that has it.
    fn has_nothing_else(&self, item: &ItemRef, typed: &Typed, used: &Use) -> bool {
        let is_closed = match &typed.receiver {
            Receiver::Own(own) => !self.may_dereference(own) && self.inherent(own, &used.word).is_none(),
            Receiver::Outside(path) => methods::is_standard(path),
            _ => false,
        };
        is_closed
            && !methods::is_standard_method(&used.word)
            && self.traits_within_reach(item, &self.homes(item), std::slice::from_ref(used)).len() == 1
            && self.files_spelling(&format!("fn {}", used.word)).len() <= 1
    }

    /// Whether some `impl` of the trait is for a type parameter or a pointer.
    fn may_be_for_a_box(&self, of_trait: &ItemRef) -> bool {
        let is_one = |item: ItemRef| {
            let code = Code::of(&item);
            let is_its = |at: usize| code.reference(at).is_some_and(|used| used.last() == of_trait.word());
            code.head().is_some_and(|head| head.of_trait.is_some_and(is_its)) && {
                let typed = self.own_type(&code, 0);
                typed.is_boxed || !matches!(typed.receiver, Receiver::Own(_))
            }
        };
        self.known.for_boxes.get(of_trait.clone(), || {
            let paths = self.files_spelling(&format!("{} for", of_trait.word()));
            let code = self.code(of_trait);
            let is_generic = code.onwards(0).any(|at| code.text(at) == "<");
            (is_generic && self.implementors(of_trait).is_none())
                || paths
                    .iter()
                    .any(|path| self.side.file(path).map_or(true, |file| file.all_items().any(is_one)))
        })
    }
}

/// `core` and `std` have the same traits.
fn is_same_trait(one: &Resolution, other: &Resolution) -> bool {
    let known = |target| Some(methods::known_trait(&outside_path(target, &[])?)?.path);
    one == other || known(one).is_some_and(|path| known(other) == Some(path))
}

/// What is bounded by a trait has its methods wherever it is used.
fn is_given_by_a_bound(typed: &Typed, used: &Use, need: &Binding) -> bool {
    let Receiver::Bounded(bounds) = &typed.receiver else { return false };
    let gives_it = |bound: &Resolution| match Trait::of(bound, &[]) {
        // A box is of the trait `Any` itself.
        _ if is_same_trait(bound, &need.target) => !(typed.is_boxed && used.word == "type_id"),
        Some(Trait::Known(known)) if known.is_write() => known.has(&used.word),
        Some(own @ (Trait::Own(_) | Trait::Known(_))) => !typed.is_boxed && own.has(&used.word),
        _ => false,
    };
    bounds.iter().any(gives_it)
}
