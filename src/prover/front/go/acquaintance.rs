//! Which types a piece of code can meet, however far their values have come.

use std::collections::BTreeSet;

use bstr::ByteSlice;
use rustc_hash::FxHashSet;

use super::members::embedded_in;
use super::names::Names;
use super::shapes::{self, Shape};
use super::type_formats::has_a_syntax_verb;
use crate::prover::model::{ItemRef, Kind, Reference, Resolution, TokenKind};
use crate::prover::words::{fits_any, is_among};

/// Nothing that these give can hold a value of the repository's.
const PLAIN_NAMES: &str = "bytes.* encoding/gob.Register* fmt.Errorf fmt.Fprint* fmt.Print* fmt.Sprint* io.Writer math.* \
    reflect.TypeFor reflect.TypeOf strconv.* strings.* sync.Mutex sync.RWMutex testing.* time.*";

/// The types that some code may have a value of.
#[derive(Default)]
pub struct Acquaintance {
    pub is_open: bool,
    named: FxHashSet<ItemRef>,
    /// Those of the interfaces that it can get.
    methods: BTreeSet<String>,
}

impl Acquaintance {
    pub fn with_all() -> Self {
        Self { is_open: true, ..Self::default() }
    }

    /// What `user` can get, and all that such a value holds.
    pub fn of(names: &Names, user: &ItemRef) -> Self {
        let mut found = Self::default();
        found.add(names, user);
        found
    }

    fn add(&mut self, names: &Names, user: &ItemRef) {
        let Some(mut pending) = names.flowing_into(user) else { return self.is_open = true };
        // What is inside a value of an interface may be anything.
        let is_deep = has_a_syntax_verb(user.bytes());
        let mut seen = FxHashSet::default();
        while let Some(item) = pending.pop().filter(|_| !self.is_open) {
            if !seen.insert(item.clone()) {
                continue;
            }
            let is_a_callee = item != *user && matches!(item.kind, Kind::Function | Kind::Method);
            let end = if is_a_callee { shapes::last_part(&item) } else { item.tokens.len() };
            let is_an_interface = matches!(shapes::of(&item), Shape::Interface);
            let mut methods = Vec::new();
            for token in item.tokens.iter().take(end) {
                let text = item.file.text(token.span());
                match token.kind {
                    TokenKind::Member if is_an_interface => methods.push(text.to_str_lossy().into_owned()),
                    TokenKind::Leaf => self.is_open |= text == b"interface" && !is_an_interface,
                    TokenKind::Reference(index) => {
                        let Some(used) = item.references.get(index as usize) else { continue };
                        methods.extend((used.path == ["error"]).then(|| "Error".to_owned()));
                        pending.extend(
                            self.follow(names, &item, used)
                                .into_iter()
                                .filter(|it| is_deep && matches!(it.kind, Kind::Type | Kind::TypeAlias)),
                        );
                    }
                    _ => {}
                }
            }
            self.is_open |= if methods.is_empty() { is_an_interface } else { is_deep };
            self.methods.extend(methods);
            self.named.insert(item);
        }
    }

    /// Returns the definitions that a name leads to.
    fn follow(&mut self, names: &Names, item: &ItemRef, used: &Reference) -> Vec<ItemRef> {
        let mut found = Vec::new();
        for binding in names.reference(item, used) {
            match &binding.target {
                Resolution::Definition(target) => found.push(target.clone()),
                Resolution::Builtin(name) => self.is_open |= is_among("any comparable recover", name),
                Resolution::Dependency(path) => {
                    let path = [path.replace('\t', ".")].into_iter().chain(binding.rest.iter().cloned());
                    self.is_open |= !fits_any(PLAIN_NAMES, &path.collect::<Vec<_>>().join("."));
                }
                Resolution::Need(_) | Resolution::Module { .. } => {}
                Resolution::Missing(_) | Resolution::Unknown(_) => self.is_open = true,
            }
        }
        found
    }

    /// `item` is a type, or a function that declares one.
    pub fn includes(&self, names: &Names, item: &ItemRef) -> bool {
        let may_inherit = item.kind != Kind::Type || embedded_in(item).next().is_some();
        self.is_open
            || self.named.contains(item)
            || self.methods.iter().any(|word| may_inherit || names.method(item, word).next().is_some())
    }
}
