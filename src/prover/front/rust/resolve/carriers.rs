//! What the whole tree says about a type or a trait. It is searched by spelling, and so errs toward too much.

use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::code::{Code, before};
use super::found::Receiver;
use super::known::Carriers;
use super::program::Program;
use crate::prover::front::rust::library;
use crate::prover::model::{File, ItemRef, Kind, Namespace, TokenKind};
use crate::prover::paths::TreePath;
use crate::prover::words::{has_word, is_among};

/// Beyond this many files that spell a name, or types that pass one on, anything may have a value of it.
const MOST_FOLLOWED: usize = 64;

impl Carriers {
    /// Code has a value only if it spells one of them, or a name that a derive makes of one.
    pub fn may_reach(&self, code: &Code) -> bool {
        let mut paths = code.item.references.iter().flat_map(|used| &used.path).map(String::as_str);
        let carries =
            |word: &str| self.words.contains(word) || self.types.iter().any(|name| word.starts_with(name));
        paths.any(carries)
            || code.places().any(|at| code.kind(at) == TokenKind::Member && carries(code.text(at)))
    }

    fn add_type(&mut self, name: &str) {
        if !self.types.iter().any(|known| known == name) {
            self.types.push(name.to_owned());
        }
    }

    /// Adds what the mention of a type at `at` declares. `None` if that cannot be told.
    fn add(&mut self, code: &Code, at: usize) -> Option<()> {
        let (item, head) = (&code.item, code.head());
        let own_type = || head.and_then(|head| code.reference(head.of_type)).map(|used| used.last());
        if own_type().is_some_and(|own| self.types.iter().any(|known| known == own)) {
            return Some(());
        }
        if let Some(head) = head.filter(|head| at < head.end) {
            let of_trait = head.of_trait.and_then(|at| code.reference(at)).map_or("", |used| used.last());
            // These take a value and give none. `Vec<Type>` cannot be had without a carrier of its own.
            if at < head.of_type
                && !is_among("From TryFrom PartialEq PartialOrd Extend FromIterator", of_trait)
            {
                self.add_type(own_type().filter(|own| !library::is_predefined(own))?);
            }
            return Some(());
        }
        let declares = |at: &usize| match code.text(*at) {
            "fn" => code.text(at + 1) != "(",
            "const" | "static" | "type" => code.text(before(*at)) != "*",
            _ => item.kind == Kind::Type && code.kind(*at) == TokenKind::Member && code.text(at + 1) != "=",
        };
        match (item.kind, code.backwards(at).find(declares)) {
            (Kind::Macro, _) if !item.has_token("fn") => self.words.extend([item.word().to_owned()]),
            (Kind::Macro | Kind::MacroCall, _) => return None,
            (Kind::Impl, Some(keyword)) if code.text(keyword) == "type" => {
                self.add_type(own_type().filter(|own| !library::is_predefined(own))?);
            }
            (Kind::Type | Kind::Trait, Some(keyword)) if code.text(keyword) == "type" => {
                self.add_type(item.word())
            }
            (Kind::Type, None) => self.add_type(item.word()),
            (Kind::Type, Some(member)) => self.words.extend([code.text(member).to_owned()]),
            (_, Some(keyword)) => {
                let name = keyword + 1 + usize::from(code.text(keyword + 1) == "mut");
                self.words.insert(code.text(name).to_owned());
            }
            // A supertrait's argument, as in `Iterator<Item = Type>`.
            (Kind::Trait, None) if code.holder(at).is_none() => self.add_type(item.word()),
            (_, None) => {}
        }
        Some(())
    }
}

impl Program<'_> {
    pub fn files_spelling(&self, word: &str) -> Rc<Vec<TreePath>> {
        self.known.spellers.get(word.to_owned(), || {
            let files = self.tree().sites.iter().map(|site| &site.file).unique();
            Rc::new(files.filter(|path| self.side.spells(path, word)).cloned().collect())
        })
    }

    /// `None` if there are too many, or one has no outline.
    fn outlines_spelling(&self, word: &str, is_wanted: impl Fn(&TreePath) -> bool) -> Option<Vec<Rc<File>>> {
        let paths = self.files_spelling(word).iter().filter(|path| is_wanted(path)).cloned().collect_vec();
        (paths.len() <= MOST_FOLLOWED)
            .then(|| paths.iter().map(|path| self.side.file(path).ok()).collect())?
    }

    /// Calls `visit` with each place where a path ends in `word`, and returns the other names that imports give it.
    fn each_mention(
        file: &Rc<File>,
        word: &str,
        mut visit: impl FnMut(&Rc<Code>, usize) -> Option<()>,
    ) -> Option<Vec<String>> {
        for item in file.all_items().filter(|item| item.mentions(word)) {
            let code = (!item.is_unparsed).then(|| Code::of(&item))?;
            let mentions =
                code.places().filter(|at| code.reference(*at).is_some_and(|used| used.last() == word));
            mentions.into_iter().try_for_each(|at| visit(&code, at))?;
        }
        let renamed = file.imports.iter().filter(|it| it.source.rsplit("::").next() == Some(word));
        Some(
            renamed
                .map(|it| it.name.clone())
                .filter(|name| name != word && name != "_" && !name.is_empty())
                .collect(),
        )
    }

    /// `None` if any code may have a value of the type.
    pub fn carriers(&self, of_type: &ItemRef) -> Option<Rc<Carriers>> {
        self.known.carriers.get(of_type.clone(), || {
            let homes = self.homes(of_type);
            let limits = homes.iter().map(|home| {
                of_type.visibilities.first().and_then(|own| self.limit(*home, own.access, &own.text))
            });
            let audience: Option<FxHashSet<&TreePath>> = limits.collect::<Option<Vec<_>>>().map(|limits| {
                let sites = limits.into_iter().flat_map(|limit| self.tree().subtree(limit));
                sites.map(|site| &self.site(site).file).collect()
            });
            let (mut found, mut done) = (Carriers::default(), 0);
            found.add_type(of_type.word());
            while let Some(word) = found.types.get(done).cloned() {
                let can_name_it =
                    |path: &TreePath| done > 0 || audience.as_ref().is_none_or(|all| all.contains(path));
                for file in self.outlines_spelling(&word, can_name_it).filter(|_| done < MOST_FOLLOWED)? {
                    let aliases = Self::each_mention(&file, &word, |code, at| found.add(code, at))?;
                    aliases.iter().for_each(|alias| found.add_type(alias));
                }
                done += 1;
            }
            Some(Rc::new(found))
        })
    }

    /// The types that have a trait's methods only while it is in scope. `None` unless all are types of the tree.
    pub fn implementors(&self, of_trait: &ItemRef) -> Option<Rc<Vec<ItemRef>>> {
        self.known.implementors.get(of_trait.clone(), || {
            let mut found = Vec::new();
            let mut visit = |code: &Rc<Code>, at: usize| {
                if code.head().is_some_and(|head| head.of_trait == Some(at)) {
                    let typed = self.own_type(code, 0);
                    let (Receiver::Own(of_type), false) = (typed.receiver, typed.is_boxed) else {
                        return None;
                    };
                    found.push(of_type);
                } else if code.item.kind == Kind::Type && code.reference(at)?.namespace == Namespace::Macro {
                    found.push(code.item.clone());
                } else if code.text(before(at)) != "dyn" {
                    // A parameter's bound is harmless. A result's, a supertrait and an inner `impl` are not.
                    let is_a_bound =
                        code.backwards(at).any(|at| code.text(at) == "fn" || code.starts_an_impl(at))
                            && code.text(code.after_generics(at + 1)) != "for"
                            && code
                                .backwards(at)
                                .take_while(|at| code.text(*at) != "where")
                                .all(|at| code.text(at) != "->");
                    (is_a_bound || code.item.kind == Kind::Type).then_some(())?;
                }
                Some(())
            };
            for file in self.outlines_spelling(of_trait.word(), |_| true)? {
                Self::each_mention(&file, of_trait.word(), &mut visit)?.is_empty().then_some(())?;
            }
            Some(Rc::new(found))
        })
    }

    /// The items that may implement the trait of this name for the type: by hand, by a derive or by a macro.
    pub fn possible_impls(&self, of_type: &ItemRef, of_trait: &str) -> Option<Vec<ItemRef>> {
        let mut found = Vec::new();
        for path in self.files_spelling(of_type.word()).iter() {
            let has_it = |item: &ItemRef| match item.kind {
                Kind::MacroCall => {
                    let sources =
                        self.homes(item).into_iter().flat_map(|site| self.with_its_macros(item, site));
                    sources.into_iter().any(|source| source.mentions(of_trait))
                }
                Kind::Impl => {
                    let code = Code::of(item);
                    let mut head =
                        (0..code.head().map_or(0, |head| head.end)).map(|at| code.text(at).as_bytes());
                    head.clone().any(|text| has_word(text, of_trait))
                        && head.any(|text| has_word(text, of_type.word()))
                }
                _ => {
                    item.mentions(of_trait)
                        && (item.has_token("for") && item.has_token("impl") || item.kind == Kind::Type)
                }
            };
            let is_about_it = |item: &ItemRef| item == of_type || item.mentions(of_type.word());
            if self.side.spells(path, of_trait) || *path == of_type.file.path {
                found.extend(self.side.file(path).ok()?.all_items().filter(is_about_it).filter(has_it));
            }
        }
        Some(found)
    }

    /// Whether a member that the type lacks or hides can be found on another.
    pub fn may_dereference(&self, of_type: &ItemRef) -> bool {
        self.known.dereferences.get(of_type.clone(), || {
            self.possible_impls(of_type, "Deref").is_none_or(|impls| !impls.is_empty())
        })
    }

    pub fn may_have_one(&self, sources: &[Rc<Code>], of_type: &ItemRef) -> bool {
        sources.iter().any(|code| code.item.mentions(of_type.word()))
            || self
                .carriers(of_type)
                .is_none_or(|carriers| sources.iter().any(|code| carriers.may_reach(code)))
    }
}
