//! Which types the values in a Go item can have, as far as declarations show.

use std::collections::BTreeSet;

use bstr::ByteSlice;
use rustc_hash::FxHashSet;

use super::names::Names;
use super::shapes::last_part;
use crate::prover::model::{ItemRef, Kind, Mention, Name, Namespace, Reference, Resolution, TokenKind};

/// Real functions can get at a few dozen declarations.
const MOST_DECLARATIONS: usize = 1024;

/// The fields and methods that an item spells.
pub fn spelled_members(item: &ItemRef) -> impl Iterator<Item = String> {
    let selected = item.references.iter().flat_map(|used| {
        if item.is_unparsed || matches!(used.mention, Mention::Key(_)) { &used.path } else { used.rest() }
    });
    item.texts(TokenKind::Member).map(|text| text.to_str_lossy().into_owned()).chain(selected.cloned())
}

/// The references that say what a user of `item` gets: a function's signature, and of a type's members only
/// those in `spelled`.
fn face<'i>(item: &'i ItemRef, spelled: &BTreeSet<String>) -> Vec<&'i Reference> {
    let has_a_body = matches!(item.kind, Kind::Function | Kind::Method) && item.bytes().contains(&b'{');
    let end = if has_a_body { last_part(item) } else { item.tokens.len() };
    let is_a_type = matches!(item.kind, Kind::Type | Kind::TypeAlias);
    // For each open node, whether it declares members and, if so, whether one of them is spelled.
    let (mut open, mut face) = (Vec::<Option<bool>>::new(), Vec::new());
    for token in item.tokens.iter().take(end) {
        match token.kind {
            TokenKind::Open(_) => open.push(open.last().copied().flatten().filter(|is_spelled| !is_spelled)),
            TokenKind::Close => drop(open.pop()),
            TokenKind::Member if is_a_type => {
                let is_spelled = spelled.contains(&*item.file.text(token.span()).to_str_lossy());
                open.last_mut().into_iter().for_each(|node| *node = Some(is_spelled || *node == Some(true)));
            }
            TokenKind::Reference(index) if open.last() != Some(&Some(false)) => {
                face.extend(item.references.get(index as usize))
            }
            _ => {}
        }
    }
    face
}

impl Names<'_> {
    pub fn method(&self, of_type: &ItemRef, word: &str) -> impl Iterator<Item = ItemRef> + use<> {
        self.method_of(&of_type.file.path, of_type.word(), word)
    }

    /// For the type that the file at `path` declares as `owner`.
    pub fn method_of(&self, path: &str, owner: &str, word: &str) -> impl Iterator<Item = ItemRef> + use<> {
        let name = Name::new(word, Namespace::Member).owned_by(owner);
        self.beside(path, &name, &[], true).into_iter().filter_map(|binding| binding.item().cloned())
    }

    /// The item, and each declaration through which it can get a value. `None` if that may be any.
    pub fn flowing_into(&self, item: &ItemRef) -> Option<Vec<ItemRef>> {
        let mut spelled: BTreeSet<String> = spelled_members(item).collect();
        let (mut reached, mut seen) = (vec![item.clone()], FxHashSet::from_iter([item.clone()]));
        let mut at = 0;
        while let Some(holder) = reached.get(at).cloned() {
            let known = spelled.len();
            // A variable has the type of its value, which may be a member of something seen earlier.
            if matches!(holder.kind, Kind::Variable | Kind::Constant) {
                spelled.extend(spelled_members(&holder));
            }
            let references =
                if at == 0 { holder.references.iter().collect() } else { face(&holder, &spelled) };
            let mut next = Vec::new();
            for binding in references.into_iter().flat_map(|used| self.reference(&holder, used)) {
                match binding.target {
                    Resolution::Definition(target) => next.push(target),
                    Resolution::Unknown(_) if binding.path().is_some() => return None,
                    _ => {}
                }
            }
            if matches!(holder.kind, Kind::Type | Kind::TypeAlias) {
                next.extend(spelled.iter().flat_map(|word| self.method(&holder, word)));
            }
            reached.extend(next.into_iter().filter(|target| seen.insert(target.clone())));
            if holder.is_unparsed || reached.len() > MOST_DECLARATIONS {
                return None;
            }
            at = if spelled.len() > known { 0 } else { at + 1 };
        }
        Some(reached)
    }
}
