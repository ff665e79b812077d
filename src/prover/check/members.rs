//! Uses of members that entered or left a container.

use std::rc::Rc;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::checker::Checker;
use super::world::World;
use crate::prover::findings::Side;
use crate::prover::model::{File, Mention, Overrides, TokenKind};
use crate::prover::words::words;
use crate::text;

/// As in `{0.name}`, `{{ cart.name }}` and `{{.Name}}`.
static FORMAT_FIELD: LazyLock<Regex> =
    LazyLock::new(|| text::byte_pattern(r"(?-u)\{[\s#$]*[\w\[\]]*\.[\w.\[\]]+"));

impl Checker<'_> {
    /// Without types, any `.name` may mean a member that entered or left a container, and any
    /// other member of that name may override it.
    pub(super) fn check_members_by_name(&self, world: &World, file: &Rc<File>) {
        let members = &self.suspects.members;
        if members.is_empty() || !self.suspects.families.contains(&file.profile.family) {
            return;
        }
        let resolver = world.resolver(file.profile);
        let doubt = |offset: usize, name: &str, what: &str| {
            self.doubt(world.at(file, offset), format!("`{name}` changed its container, and {what}"))
        };
        for item in file.all_items() {
            let is_guessed = file.profile.overrides == Overrides::Guessed || item.is_unparsed;
            let may_ask =
                |kind: TokenKind| kind == TokenKind::Text || (kind == TokenKind::Member && is_guessed);
            for token in item.tokens.iter().filter(|token| may_ask(token.kind)) {
                let name = file.text(token.span()).trim_with(|c| c == '"' || c == '\'').to_str_lossy();
                if members.contains(&*name)
                    && !item.references.iter().any(|resolved| resolved.offset == token.start as usize)
                {
                    doubt(token.start as usize, &name, "this may be a use of it");
                }
                for field in FORMAT_FIELD.find_iter(file.text(token.span())) {
                    let named = words(field.as_bytes()).map(|word| word.to_str_lossy());
                    for name in named.filter(|name| members.contains(&**name)) {
                        doubt(token.start as usize, &name, "this format may use it");
                    }
                }
            }
            for reference in item
                .references
                .iter()
                .filter(|reference| is_guessed && reference.mention != Mention::Linked)
                .filter(|reference| reference.path.iter().skip(1).any(|name| members.contains(name)))
            {
                let meaning = resolver.reference(&item, reference);
                let unresolved = meaning
                    .iter()
                    .filter(|binding| binding.item().is_some())
                    .flat_map(|binding| &binding.rest);
                unresolved
                    .filter(|name| members.contains(*name))
                    .for_each(|name| doubt(reference.offset, name, "this may be a use of it"));
            }
            let has_moved =
                if world.which == Side::Before { self.map.moved(&item) } else { self.map.arrived(&item) };
            if !has_moved
                && file.profile.overrides == Overrides::Guessed
                && item.container().is_some_and(|container| !container.is_plain_container)
            {
                let shared = item.binds.iter().map(|name| &name.word).filter(|name| members.contains(*name));
                shared.for_each(|name| doubt(item.span.start, name, "this member may override it"));
            }
        }
    }
}
