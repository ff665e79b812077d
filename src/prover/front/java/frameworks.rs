//! What Spring, Jackson, Lombok, Mockito and JUnit take from the place of a class or a member.

use std::sync::LazyLock;

use bstr::ByteSlice;
use itertools::Itertools;
use regex::bytes::Regex;

use super::annotations::annotations;
use super::classes::{direct_members, home, is_static, package_of};
use super::world::{Habits, World};
use crate::prover::model::facts::JavaFact;
use crate::prover::model::{Anchor, Binding, ItemRef, Kind, Meaning};
use crate::prover::words::is_among;
use crate::text;

/// A class that has one is a bean, which is named after the class and those around it.
const STEREOTYPES: &str = "Component Configuration Controller Named Repository RestController Service";

fn is_a_bean(class: &ItemRef) -> bool {
    annotations(class.bytes()).iter().any(|it| is_among(STEREOTYPES, &it.name))
}

impl World<'_> {
    pub fn habits(&self) -> &Habits {
        static MOCKED: LazyLock<Regex> =
            LazyLock::new(|| text::byte_pattern(r"(?-u)\bmockStatic\(\s*(?:\w+\.)*(\w+)\.class"));
        static LISTED: LazyLock<Regex> = LazyLock::new(|| {
            text::byte_pattern(
                r"(?x-u) \b (?: Collection | Iterable | List | Map | ObjectProvider | Set ) < (?: String,\ ? )? (?: \?\ extends\ )? (\w+)
                    | \b ([A-Z]\w*) (?: \[\] | \.\.\. ) | getBean(?:Provider|sOfType)\( (\w+)",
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

    /// The types of the beans that a class is or makes, as far as some list may be injected with them.
    fn listed_beans_of(&self, class: &ItemRef) -> Vec<ItemRef> {
        let makers =
            direct_members(class).filter(|it| annotations(it.bytes()).iter().any(|it| it.name == "Bean"));
        let made = makers.flat_map(|maker| {
            maker.references.iter().flat_map(|used| self.resolve(&maker, used)).collect_vec()
        });
        let made = made.filter_map(|it| it.item().cloned()).filter(|it| it.kind == Kind::Type);
        let all = made.chain([class.clone()]).flat_map(|it| self.hierarchy(&it));
        all.filter(|it| self.habits().injected.contains(it.word())).unique().collect()
    }

    /// Spring injects the beans of a type by their `@Order`, and otherwise in the order of their files.
    pub fn order_among_beans(&self, class: &ItemRef) -> Vec<JavaFact> {
        if !self.changed.contains(&class.file.path) || !is_a_bean(class) {
            return Vec::new();
        }
        let rank = |bean: &ItemRef| {
            annotations(bean.bytes()).into_iter().find(|it| it.name == "Order").map(|it| it.text)
        };
        let place = |base: ItemRef| {
            let is_a_peer = |it: &ItemRef| {
                it.kind == Kind::Type
                    && is_a_bean(it)
                    && rank(it) == rank(class)
                    && self.listed_beans_of(it).contains(&base)
            };
            let paths = STEREOTYPES.split(' ').flat_map(|word| self.trees.files_with(word).to_vec()).unique();
            let files =
                paths.filter(|path| *path < class.file.path).filter_map(|path| self.side.file(&path).ok());
            let earlier = files.map(|file| file.all_items().filter(is_a_peer).count()).sum();
            JavaFact::AmongBeans { of_type: base.word().to_owned(), earlier }
        };
        self.listed_beans_of(class).into_iter().map(place).collect()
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
                        && !base.bytes().contains_str(format!("{}.class, name =", item.word()))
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
        is_tied.then(|| home(&class, Anchor::Framework, true))
    }

    /// `meanings` are those of the item's references.
    pub fn lombok_neighbours(&self, item: &ItemRef, meanings: &[Meaning]) -> Meaning {
        let hides_a_member = |class: &&ItemRef| {
            let own = annotations(class.bytes());
            let is_narrow = |text: &[u8]| says!(text, r"(?-u)AccessLevel\.(MODULE|PACKAGE|PROTECTED)");
            let of_constructors = own.iter().filter(|it| it.name.ends_with("Constructor")).collect_vec();
            let narrow = of_constructors.iter().filter(|it| is_narrow(it.text.as_bytes())).count();
            let hides_a_constructor =
                narrow > 0 || (of_constructors.is_empty() && own.iter().any(|it| it.name == "Builder"));
            let word = class.word();
            let makers = [format!("new {word}("), format!("{word}::new"), format!("extends {word}")];
            class.bytes().lines().filter(|line| is_narrow(line)).count() > narrow
                || (hides_a_constructor && makers.iter().any(|it| item.bytes().contains_str(it)))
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
            .filter(|it| it.kind == Kind::Type && package_of(&it.file) == package_of(&item.file))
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
