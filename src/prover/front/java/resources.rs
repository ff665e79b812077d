//! The resources that Java code finds by the package of a class, under any root.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use bstr::ByteSlice;
use itertools::Itertools;
use regex::bytes::Regex;

use super::classes::{is_class_literal, package_of};
use super::world::World;
use crate::prover::model::facts::JavaFact;
use crate::prover::model::{Binding, ItemRef, Kind, Meaning, Resolution, TokenKind};
use crate::prover::paths::{self, TreePath};
use crate::prover::project::java::KIN;

/// A call of `getResource` on a class, with its argument if that starts with a slash or is one literal.
#[expect(clippy::expect_used, reason = "the pattern is a constant")]
static CALL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?:(\w+)\.class|getClass\(\))\s*\.getResource(?:AsStream)?\(\s*(?:"(/)|"([^"]*)"\s*\))?"#)
        .expect("the pattern is valid")
});

fn folder_of(class: &ItemRef) -> String {
    package_of(&class.file).replace('.', "/")
}

fn ends_in(path: &str, ending: &str) -> bool {
    path.strip_suffix(ending).is_some_and(|root| root.is_empty() || root.ends_with('/'))
}

impl World<'_> {
    /// The files that are no code, by name.
    pub fn all_resources(&self) -> &BTreeMap<String, Vec<TreePath>> {
        self.known.resources.get_or_init(|| {
            let files = self.side.listing().unwrap_or_default().iter().map(|(path, _)| path.clone());
            let files =
                files.filter(|path| !path.ends_with(".java") && !KIN.contains(&paths::extension(path)));
            files.into_group_map_by(|path| paths::name(path).to_owned()).into_iter().collect()
        })
    }

    fn resources_at(&self, folder: &str, name: &str) -> Vec<&TreePath> {
        let whole = paths::follow(folder, name).filter(|_| !name.starts_with('/') && !folder.is_empty());
        let namesakes = self.all_resources().get(paths::name(name)).into_iter().flatten();
        namesakes.filter(|path| whole.as_ref().is_some_and(|whole| ends_in(path, whole))).collect()
    }

    /// Those that are named after a class, as a bundle or a view is, or all if a superclass looks beside it.
    pub fn resources_of_a_class(&self, class: &ItemRef) -> Vec<&TreePath> {
        let (folder, word) = (folder_of(class), class.word());
        let asks_its_subclass = |base: &ItemRef| {
            base.bytes().contains_str("getResource")
                && CALL.captures_iter(base.bytes()).any(|call| call.get(1).or(call.get(2)).is_none())
        };
        let takes_all = self.hierarchy(class).iter().skip(1).any(asks_its_subclass);
        let start = if takes_all { "" } else { word };
        let named =
            self.all_resources().range(start.to_owned()..).take_while(|(name, _)| name.starts_with(start));
        let is_its_own =
            |name: &str| name.strip_prefix(word).is_some_and(|rest| rest.starts_with(['.', '_', '-']));
        let own = named.filter(|(name, _)| takes_all || (class.parent.is_none() && is_its_own(name)));
        let indexes = self.all_resources().get("jaxb.index").into_iter().flatten();
        own.flat_map(|(_, paths)| paths)
            .chain(indexes.filter(|index| self.side.spells(index, word)))
            .filter(|path| !folder.is_empty() && ends_in(paths::folder(path), &folder))
            .collect()
    }

    /// `meanings` are those of the item's references.
    pub fn resources(&self, item: &ItemRef, meanings: &[Meaning]) -> Meaning {
        let place = |path: &TreePath| Binding::to(Resolution::place(path), &[]);
        if item.kind == Kind::Type {
            return self.resources_of_a_class(item).into_iter().map(place).collect();
        }
        let literals = item.references.iter().zip(meanings).filter(|(used, _)| is_class_literal(item, used));
        let anchors: BTreeMap<&[u8], String> = literals
            .flat_map(|(used, meaning)| {
                meaning.iter().filter_map(|class| Some((used.last().as_bytes(), folder_of(class.item()?))))
            })
            .collect();
        let (own, mut needs) = (folder_of(item), Meaning::new());
        for name in item.texts(TokenKind::Text).filter(|text| text.contains(&b'.')).unique() {
            let name = name.trim_with(|c| c == '"').to_str_lossy();
            let anchored = anchors.values().flat_map(|folder| self.resources_at(folder, &name)).collect_vec();
            // One that is found by way of a class is not the same as one that happens to lie beside the code.
            let way = Vec::from_iter(anchored.is_empty().then(|| "beside".to_owned()));
            let found = if anchored.is_empty() { self.resources_at(&own, &name) } else { anchored };
            needs.extend(found.into_iter().map(|path| Binding { rest: way.clone(), ..place(path) }));
        }
        for call in CALL.captures_iter(item.bytes()).filter(|call| call.get(2).is_none()) {
            let folder = call.get(1).map_or(Some(&own), |class| anchors.get(class.as_bytes()));
            let name = call.get(3).map(|name| name.as_bytes().to_str_lossy());
            if let Some(folder) = folder {
                let found = name.iter().flat_map(|name| self.resources_at(folder, name)).collect_vec();
                needs.extend(
                    found
                        .is_empty()
                        .then(|| Binding::within_reach(JavaFact::Resources(folder.clone()), true)),
                );
                needs.extend(found.into_iter().map(place));
            }
        }
        needs
    }
}
