//! What Spring, Jackson, Lombok, Mockito and JUnit take from the place of a class or a member.

use std::sync::LazyLock;

use bstr::ByteSlice;
use itertools::Itertools;
use regex::bytes::Regex;

use super::annotations::annotations;
use super::classes::{direct_members, home, is_static, package_of};
use super::world::{Habits, World};
use crate::prover::model::facts::JavaFact;
use crate::prover::model::{Binding, ItemRef, Kind, Meaning};
use crate::prover::paths::TreePath;
use crate::prover::words::is_among;
use crate::text;

/// A class that has one is a bean, which is named after the class and those around it.
const STEREOTYPES: &str = "Component Configuration Controller Named Repository RestController Service";

pub fn is_a_bean(class: &ItemRef) -> bool {
    annotations(class.bytes()).iter().any(|it| is_among(STEREOTYPES, &it.name))
}

impl World<'_> {
    pub fn habits(&self) -> &Habits {
        static MOCKED: LazyLock<Regex> =
            LazyLock::new(|| text::byte_pattern(r"(?-u)\bmockStatic\(\s*(?:\w+\.)*(\w+)\.class"));
        static LISTED: LazyLock<Regex> = LazyLock::new(|| {
            text::byte_pattern(
                r"(?-u)\b(?:Collection|List|ObjectProvider|Set)<(\w+)(?:<[^=;(]*)?> \w+\s*[,);]",
            )
        });
        let lists_properties = |code: &[u8]| {
            says!(
                code,
                r"(?x-u) import \s+ ( com\.(fasterxml\.jackson\.databind|alibaba\.fastjson2?) | java\.beans\.Introspector
                    | (javax|jakarta)\.(json\.bind|ws\.rs|xml\.bind) | org\.springframework\.web ) \b"
            )
        };
        let mocked = |code: &[u8]| text::captured(&MOCKED, code).collect();
        let injected = |code: &[u8]| {
            let is_a_bean = says!(code, r"(?-u)import org\.springframework\.(stereotype|context|beans|web)");
            if is_a_bean { text::captured(&LISTED, code).collect() } else { Vec::new() }
        };
        let is_a_source = |path: &str| path.ends_with(".java");
        let all = |find: fn(&[u8]) -> Vec<String>| {
            self.side.scan(is_a_source, find).iter().flat_map(|(_, names)| names.iter().cloned()).collect()
        };
        self.known.habits.get_or_init(|| Habits {
            lists_properties: !self.side.files_where(is_a_source, lists_properties).is_empty(),
            mocked: all(mocked),
            injected: all(injected),
        })
    }

    /// Spring injects the beans of a type in the order of their files.
    pub fn order_among_beans(&self, class: &ItemRef) -> Vec<JavaFact> {
        if !is_a_bean(class)
            || class.bytes().contains_str("Order")
            || !self.changed.contains(&class.file.path)
        {
            return Vec::new();
        }
        let place = |base: &ItemRef| {
            let is_its_bean = |path: &&TreePath| {
                let is_one = |it: ItemRef| {
                    it.kind == Kind::Type && is_a_bean(&it) && self.hierarchy(&it).contains(base)
                };
                self.side.file(path).is_ok_and(|file| file.all_items().any(is_one))
            };
            let spellers = self.trees.files_with(base.word());
            let earlier = spellers.iter().filter(|path| **path < class.file.path).filter(is_its_bean).count();
            JavaFact::AmongBeans { of_type: base.word().to_owned(), earlier }
        };
        let bases = self.hierarchy(class);
        bases
            .iter()
            .filter(|base| *base != class && self.habits().injected.contains(base.word()))
            .map(place)
            .collect()
    }

    /// A framework may call a member type after the class around it, and find or replace a method by way of its class.
    pub fn framework_ties(&self, item: &ItemRef) -> Option<Binding> {
        let class = item.container().filter(|_| self.changed.contains(&item.file.path))?;
        let is_tied = match item.kind {
            Kind::Type => {
                let names_its_heirs = |base: &ItemRef| {
                    annotations(base.bytes())
                        .iter()
                        .any(|it| it.name == "JsonTypeInfo" && it.text.contains("Id.NAME"))
                        && !says!(base.bytes(), r"(?-u)\.class,\s*name\s*=")
                };
                is_a_bean(item)
                    || (self.hierarchy(item).iter().any(names_its_heirs) && !item.mentions("JsonTypeName"))
            }
            Kind::Method if is_static(item) => {
                let asks_for_it = |test: ItemRef| {
                    test.has_word(item.word())
                        && annotations(test.bytes()).iter().any(|it| it.text == "@MethodSource")
                };
                (class.bytes().contains_str("MethodSource") && direct_members(&class).any(asks_for_it))
                    || self.habits().mocked.contains(class.word())
            }
            _ => false,
        };
        is_tied.then(|| home(&class, "framework", true))
    }

    /// `meanings` are those of the item's references.
    pub fn lombok_neighbours(&self, item: &ItemRef, meanings: &[Meaning]) -> Meaning {
        let hides_a_member = |class: &&ItemRef| {
            let code = class.bytes();
            let hides_a_constructor = || {
                says!(code, r"(?-u)Constructor\([^)]*AccessLevel\.(MODULE|PACKAGE|PROTECTED)")
                    || (says!(code, r"(?-u)@Builder\b") && !code.contains_str("ArgsConstructor"))
            };
            class.kind == Kind::Type
                && package_of(&class.file) == package_of(&item.file)
                && (says!(code, r"(?-u)@(Getter|Setter|With)\([^)]*AccessLevel\.(MODULE|PACKAGE|PROTECTED)")
                    || (hides_a_constructor() && item.bytes().contains_str(format!("new {}(", class.word()))))
        };
        let need = |class: &ItemRef| Binding {
            is_checked_by_a_build: true,
            may_be_gained: true,
            ..Binding::within_reach(JavaFact::BesideLombok(class.word().to_owned()), true)
        };
        meanings
            .iter()
            .flatten()
            .filter_map(Binding::item)
            .unique()
            .filter(hides_a_member)
            .map(need)
            .collect()
    }

    pub fn undeclared_services(&self, item: &ItemRef) -> Vec<JavaFact> {
        static LOADED: LazyLock<Regex> =
            LazyLock::new(|| text::byte_pattern(r"(?-u)\bServiceLoader\.load\((?:\w+\.)*(\w+)\.class"));
        let loaded = item
            .mentions("ServiceLoader")
            .then(|| text::captured(&LOADED, item.bytes()))
            .into_iter()
            .flatten();
        loaded
            .filter(|it| !self.project.may_load(&item.file.path, it))
            .map(JavaFact::UndeclaredService)
            .collect()
    }
}
