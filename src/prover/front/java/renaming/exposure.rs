//! Whether a Java program can see a name while it runs: what asks for names, and which classes get to it.

use std::cell::LazyCell;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::aspects::Aspect;
use super::carriers::{Carriers, Holders};
use super::fates::{Fate, is_printed};
use super::state::JavaRenaming;
use super::types::{Type, body_of};
use super::values::{CLASS, arguments_of};
use crate::prover::front::java::classes::package_of;
use crate::prover::front::java::grammar::{field, kind};
use crate::prover::front::trees::{Bookmark, Site};
use crate::prover::model::{Namespace, Tie};
use crate::prover::words::{fits_any, is_among};
use crate::text;

/// Whether it only goes into an exception or a log.
fn complains(call: Site) -> bool {
    call.lineage().any(|outer| {
        outer.is(kind::throw_statement)
            || (outer.is(kind::method_invocation) && outer.bytes().starts_with(b"System.err."))
            || outer.field(field::name).is_some_and(|name| {
                outer.is(kind::method_invocation)
                    && is_among("debug error fail info log trace warn warning", &name.text())
            })
    })
}

impl JavaRenaming<'_> {
    /// The calls that ask for an aspect of some class.
    fn requests(&self, aspect: Aspect) -> Vec<Site<'_>> {
        static REFLECTIVE: LazyLock<Regex> =
            LazyLock::new(|| text::byte_pattern(r"(?-u)getClass\b|\.class\b|\bClass\b|lang\.reflect\."));
        let is_a_request = |call: &Site| {
            let word = call
                .field(field::name)
                .or_else(|| call.parts().last())
                .map(|name| name.text())
                .unwrap_or_default();
            let is_for_a_logger =
                call.enclosing(&[kind::method_invocation]).and_then(|outer| outer.field(field::name));
            // A name that is spelled is sought as a string.
            !arguments_of(*call).next().is_some_and(|first| first.is(kind::string_literal))
                && !is_for_a_logger.is_some_and(|name| name.spells("getLog"))
                && match self.receiver(*call) {
                    _ if word == "getClass" => is_printed(*call),
                    Some(Type::Outside(owner, _)) if matches!(aspect, Aspect::Name) => {
                        owner.starts_with(CLASS)
                    }
                    Some(Type::Outside(owner, _)) => owner.starts_with("java.lang."),
                    Some(_) => false,
                    None => word != "getName" || call.spells("Class") || call.spells("class"),
                }
        };
        let list = || -> Vec<Bookmark> {
            let names = aspect.askers().split(' ').flat_map(|word| {
                let files = self.trees.files_with(word);
                let texts = files
                    .iter()
                    .filter(|path| self.world.side.bytes(path).is_some_and(|it| REFLECTIVE.is_match(&it)));
                texts
                    .filter_map(|path| self.trees.root(path))
                    .flat_map(|root| root.spelled(word))
                    .collect::<Vec<_>>()
            });
            let calls = names.filter(|name| name.position() > 0).filter_map(Site::parent);
            let calls =
                calls.filter(|call| call.is(kind::method_invocation) || call.is(kind::method_reference));
            calls.filter(is_a_request).map(Site::bookmark).collect()
        };
        let mut known = self.requests.borrow_mut();
        known
            .entry(aspect.askers())
            .or_insert_with(list)
            .iter()
            .filter_map(|call| self.trees.find(call))
            .collect()
    }

    /// A file that uses a library which goes by such names.
    fn binder(&self, aspect: Aspect) -> Option<&str> {
        /// These see only what is public.
        const OF_PROPERTIES: &str = "java.beans.* javax.management.* org.json.*";
        static BINDER: LazyLock<Regex> = LazyLock::new(|| {
            text::byte_pattern(
                r"(?m-u)^import [\w.]*(java\.beans|jackson|\.gson\.|yaml|xstream|\.bind\.|json\b|freemarker|velocity|thymeleaf|mustache|springframework|beanutils|moshi|\.el\.|javax\.management|ReflectionToString)",
            )
        });
        let is_hidden = matches!(aspect, Aspect::Field { is_public: false, .. });
        let imports_one = |text: &[u8]| {
            BINDER.find_iter(text).any(|found| {
                let line = text
                    .get(found.start()..)
                    .unwrap_or_default()
                    .split(|byte| *byte == b';')
                    .next()
                    .unwrap_or_default();
                let statement = line.to_str_lossy();
                let name = statement.trim_start_matches("import ");
                !(name.rsplit_once('.').is_some_and(|(package, _)| self.world.has_package(package))
                    || (is_hidden && fits_any(OF_PROPERTIES, name)))
            })
        };
        self.trees.texts().iter().find(|(_, text)| imports_one(text)).map(|(path, _)| &**path)
    }

    pub fn exposure<'t>(&'t self, class: Site<'t>, aspect: Aspect) -> Option<Tie> {
        let key = (class.bookmark(), aspect);
        if let Some(known) = self.exposures.borrow().get(&key) {
            return known.clone();
        }
        let tie = self.find_exposure(class, aspect);
        self.exposures.borrow_mut().insert(key, tie.clone());
        tie
    }

    fn find_exposure<'t>(&'t self, class: Site<'t>, aspect: Aspect) -> Option<Tie> {
        let requests = self.requests(aspect);
        if requests.is_empty()
            && matches!(aspect, Aspect::Parameter | Aspect::TypeParameter | Aspect::Relative)
        {
            return None;
        }
        // The name of a class is part of that of each class inside it.
        let classes = match aspect {
            Aspect::Name => class.descendants().filter(|inner| body_of(*inner).is_some()).collect(),
            _ => self.descendants(class),
        };
        let kin = self.carriers(classes.clone(), Holders::Excluded);
        let asked =
            |call: Site<'t>| self.type_of(call).filter(|own| own.is(CLASS)).or_else(|| self.receiver(call));
        let subject = |call: Site<'t>| match asked(call)? {
            Type::Outside(owner, arguments) if *owner == *CLASS => arguments.first()?.as_ref()?.site(),
            _ => None,
        };
        // No object has an interface for its class.
        let is_abstract =
            aspect == Aspect::Name && classes.iter().all(|it| it.is(kind::interface_declaration));
        let is_about_it = |call: &&Site<'t>| match (subject(**call), call.parts().next()) {
            (Some(named), Some(object)) if object.is(kind::class_literal) => classes.contains(&named),
            _ if is_abstract && call.spells("getClass") => false,
            (named, _) => named.is_some_and(|named| kin.0.contains(&named)),
        };
        if let Some(call) = requests.iter().find(is_about_it) {
            return Some(Tie::Reflected(call.place()));
        }
        // To ask any class for one member takes a string that spells it.
        let is_open = |call: &Site<'t>| {
            subject(*call).is_none()
                && !call
                    .field(field::name)
                    .is_some_and(|name| name.bytes().ends_with(b"Field") || name.bytes().ends_with(b"Method"))
        };
        let open: Vec<Site> = requests.into_iter().filter(is_open).collect();
        let taker = |value: Site| {
            let is_near = |call: &Site| {
                [class, value].iter().any(|it| package_of(it.file()) == package_of(call.file()))
            };
            open.iter().find(|call| is_near(call) || !complains(**call)).map(|call| call.place())
        };
        let binder = aspect.is_data().then(|| self.binder(aspect)).flatten();
        if open.is_empty() && !aspect.is_data() && aspect != Aspect::Name {
            return None;
        }
        if let Some(path) = class.field(field::name).and_then(|name| self.trees.hiding(&name.text())) {
            return Some(Tie::Reflected(format!("{path}, which does not parse")));
        }

        if let Some(place) =
            (aspect == Aspect::Name).then(|| self.component_with_default_text(class)).flatten()
        {
            return Some(Tie::Shown(format!("the record at {}", place.place())));
        }
        // Code can have a library's objects without importing it, but not those of one that only tests import.
        let has_a_library = LazyCell::new(|| {
            let mut paths = self.trees.texts().iter().map(|(path, _)| path);
            paths.any(|path| !self.world.project.is_among_tests(path) && self.imports_a_curious_library(path))
        });
        let may_be_lent = |value: Site| self.imports_a_curious_library(value.path()) || *has_a_library;
        let is_wanted = |fate: Fate, value: Site<'t>| match fate {
            _ if is_abstract && !self.type_of(value).is_some_and(|own| own.is(CLASS)) => false,
            Fate::Printed => aspect == Aspect::Name && self.has_the_default_text(class),
            Fate::Opened => matches!(aspect, Aspect::Parameter | Aspect::TypeParameter),
            Fate::Named => aspect == Aspect::Name,
            Fate::Lent if aspect == Aspect::Name => true,
            Fate::Lent if aspect.is_data() => true,
            Fate::Lost if aspect.is_data() && may_be_lent(value) => true,
            Fate::Lent | Fate::Lost | Fate::Loose => binder.is_some() || taker(value).is_some(),
        };
        // A serialiser goes on into the fields of what it is given.
        let may_serialise =
            |path: &str| binder.is_some() || !open.is_empty() || self.imports_a_curious_library(path);
        let inside_another = || {
            aspect.is_data().then(|| {
                self.first_fate(&self.carriers(classes.clone(), Holders::Included), may_serialise, is_wanted)
            })?
        };
        let value = self.first_fate(&kin, |_| true, is_wanted).or_else(inside_another)?;
        Some(match taker(value).or(binder.map(str::to_owned)) {
            Some(taker) => Tie::Reflected(format!("{taker}, by way of {}", value.place())),
            None => Tie::Shown(format!("what gets it at {}", value.place())),
        })
    }

    /// Whether the text of its objects starts with its name.
    fn has_the_default_text<'t>(&'t self, class: Site<'t>) -> bool {
        class.is(kind::class_declaration)
            && self.members(&self.ancestry(&Type::class(class)), "toString", Namespace::Method).is_empty()
    }

    fn component_with_default_text<'t>(&'t self, class: Site<'t>) -> Option<Site<'t>> {
        let component = self.typed_by(class).into_iter().find(|it| it.is(kind::formal_parameter));
        component.filter(|_| self.has_the_default_text(class))
    }

    /// Where text that has the name of a class is made of one of its objects, other than for an exception or a log.
    pub fn printer_of_the_name<'t>(&'t self, class: Site<'t>) -> Option<Site<'t>> {
        let mut calls = class.spelled("toString").into_iter().filter_map(Site::parent);
        let is_of_object = || {
            let methods = self.members(&self.ancestry(&Type::class(class)), "toString", Namespace::Method);
            methods.iter().all(|(_, owner)| owner.site() == Some(class))
        };
        if let Some(call) = calls.find(|call| call.bytes().starts_with(b"super.")).filter(|_| is_of_object())
        {
            return Some(call);
        }
        self.has_the_default_text(class).then_some(())?;
        // With an identity for its hash, the text is another in each run.
        let hash = || self.members(&self.ancestry(&Type::class(class)), "hashCode", Namespace::Method).pop();
        let steady = || Some(hash().filter(|_| self.site_is_at_large(class, Holders::Excluded))?.0);
        let is_shown = |fate, value: Site<'t>| {
            fate == Fate::Printed && self.type_of(value).is_some() && !complains(value)
        };
        self.component_with_default_text(class)
            .or_else(|| self.first_fate(&Carriers(vec![class]), |_| true, is_shown))
            .or_else(steady)
    }

    /// For an enum's constants and a record, whose names are their text.
    pub fn printing<'t>(&'t self, class: Site<'t>) -> Option<Tie> {
        let is_in_a_record = |it: &Site| {
            it.is(kind::formal_parameter)
                && it.lineage().nth(2).is_some_and(|it| it.is(kind::record_declaration))
        };
        let uses = self.trees.spelled(&class.field(field::name)?.text());
        let is_parsed = |used: &&Site| {
            used.parent().is_some_and(|call| call.parts().any(|name| name.bytes() == b"valueOf"))
        };
        let is_a_component = |used: &&Site| used.lineage().any(|outer| is_in_a_record(&outer));
        let mut own = ["name", "toString", "valueOf"].into_iter().flat_map(|word| class.spelled(word));
        let place = (own.find(|name| name.is_in(kind::method_invocation) && name.role() == field::name))
            .or_else(|| uses.iter().find(|used| is_parsed(used) || is_a_component(used)).copied())
            .or_else(|| {
                self.first_fate(
                    &self.carriers(self.descendants(class), Holders::Excluded),
                    |_| true,
                    |_, _| true,
                )
            })?;
        Some(Tie::Shown(format!("the code at {}", place.place())))
    }
}
