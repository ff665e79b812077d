//! Why a Go name is not free to change.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::exposure::Aspect;
use super::kinship::is_a_method;
use super::selection::{fields_of, is_embedded_field, whole_type};
use super::standard;
use super::state::GoRenaming;
use super::types::is_a_type_declaration;
use crate::prover::front::go::declarations::is_exported;
use crate::prover::front::go::generators::{is_for_mage, is_read_by_a_stringer};
use crate::prover::front::go::grammar::{field, kind};
use crate::prover::front::go::locals::{BLOCKS, FUNCTIONS};
use crate::prover::front::go::type_formats::is_a_complaint;
use crate::prover::front::trees::Site;
use crate::prover::model::{ItemRef, Kind, Mention, Reference, Tie};
use crate::prover::paths::{self, TreePath};
use crate::prover::project::go::is_test;
use crate::prover::resolve::{Declaration, Sort};
use crate::prover::words::{has_word, is_among};
use crate::text;

const KEYWORDS: &str = "_ break case chan const continue default defer else fallthrough for func go goto if import \
    interface map package range return select struct switch type var";
const ENTRIES: &str = "init main TestMain";

/// What no two locals of one name may share.
fn block_of(local: Site<'_>) -> Option<Site<'_>> {
    if local.is(kind::label_name) {
        return local.enclosing(&FUNCTIONS);
    }
    let is_a_scope = |outer: &Site| {
        BLOCKS.contains(&outer.kind())
            || outer.field(field::parameters).is_some()
            || outer.field(field::type_parameters).is_some()
    };
    let scope = local.lineage().find(is_a_scope)?;
    Some(scope.field(field::body).filter(|_| FUNCTIONS.contains(&scope.kind())).unwrap_or(scope))
}

impl GoRenaming<'_> {
    pub fn tie_of(&self, declaration: &Declaration) -> Option<Tie> {
        let (word, path) = (declaration.at.word(), &declaration.at.file.path);
        let is_an_entry =
            declaration.sort != Sort::Local && declaration.sort != Sort::Member && is_among(ENTRIES, &word);
        if is_among(KEYWORDS, &word)
            || word.contains('$')
            || is_an_entry
            || word == "C" && declaration.sort == Sort::Alias
        {
            return Some(Tie::Protocol("Go".to_owned()));
        }
        if path.split('/').any(|folder| folder == "testdata") {
            return Some(Tie::Stringified("the tests that read this file".to_owned()));
        }
        if declaration.sort == Sort::Alias {
            return None;
        }
        let (Some(name), Some(item)) = (self.trees.of(&declaration.at), declaration.at.item()) else {
            return Some(Tie::Captured("code that does not parse".to_owned()));
        };
        match declaration.sort {
            Sort::Local => self.local_tie(name.origin()?, item),
            _ => self.linked(item, &word).or_else(|| self.named_tie(name, item)),
        }
    }

    fn local_tie<'t>(&'t self, name: Site<'t>, item: &ItemRef) -> Option<Tie> {
        let (word, scope) = (name.text(), &item.file.scopes[name.local()?.scope]);
        let may_be_it = |key: &&Reference| {
            let braces = name.at(key.offset).and_then(|key| key.enclosing(&[kind::literal_value]));
            key.may_be_local
                && key.first() == word
                && scope.contains(&key.offset)
                && braces.and_then(|braces| self.has_fields_for_keys(braces)) != Some(true)
        };
        if let Some(key) = item.references.iter().find(may_be_it) {
            return Some(Tie::Captured(format!("the key on line {}", item.file.line_of(key.offset))));
        }
        // A bare `return` may not stand where a result is hidden.
        let hides = |local: Site<'t>, result: Site<'t>| {
            let is_within =
                |at: usize| local.local().is_some_and(|it| item.file.scopes[it.scope].contains(&at));
            result.lineage().nth(2).is_some_and(|list| list.role() == field::result)
                && result.enclosing(&FUNCTIONS) == local.enclosing(&FUNCTIONS)
                && local.enclosing(&BLOCKS).is_some_and(|block| {
                    block
                        .descendants()
                        .any(|it| it.bytes() == b"return" && it.is_named() && is_within(it.start()))
                })
        };
        let mut others = self
            .trees
            .spelled_in(item, &word)
            .filter(|other| *other != name && other.origin() == Some(*other));
        if let Some(other) = others
            .find(|other| block_of(*other) == block_of(name) || hides(name, *other) || hides(*other, name))
        {
            return Some(Tie::Captured(format!("the declaration at {}", other.place())));
        }
        if name.parent().is_some_and(is_a_type_declaration) {
            let is_embedded = self
                .members_named_by(name)
                .first()
                .map(|it| Tie::Captured(format!("the field at {}", it.place())));
            return is_embedded.or_else(|| self.named_tie(name, item));
        }
        let is_of_assembly = item.kind == Kind::Function && !item.bytes().contains(&b'{');
        is_of_assembly.then(|| Tie::Linked("assembly".to_owned()))
    }

    fn linked(&self, item: &ItemRef, word: &str) -> Option<Tie> {
        let is_bound = !self.native.needs(self.names, item).is_empty()
            || !self.native.foreign_users(self.names, item).is_empty()
            || (item.kind == Kind::Function && item.has_word(word) && !item.bytes().contains(&b'{'));
        is_bound.then(|| Tie::Linked("the linker".to_owned()))
    }

    fn named_tie<'t>(&'t self, name: Site<'t>, item: &ItemRef) -> Option<Tie> {
        let declaration = name.parent()?;
        let own = match declaration.kind() {
            _ if is_for_mage(item) && name.text() == item.word() => Some(Tie::Discovered("mage".to_owned())),
            kind::type_spec => {
                let is_of_a_struct = self.literal_of(declaration).is_some_and(|it| it.is(kind::struct_type));
                self.exposure(declaration, Aspect::Name { is_of_a_struct })
            }
            kind::const_spec => {
                is_read_by_a_stringer(self.names, item).then(|| Tie::Stringified("a generator".to_owned()))
            }
            kind::function_declaration => self.test_tie(item).or_else(|| self.traced(name)),
            kind::method_declaration => self.traced(name),
            _ => None,
        };
        let members = self.members_named_by(name);
        own.or_else(|| members.iter().find_map(|member| self.member_tie(*member, &members)))
    }

    /// `alike` are all that change with it.
    fn member_tie<'t>(&'t self, member: Site<'t>, alike: &[Site<'t>]) -> Option<Tie> {
        let word = member.text();
        let Some(holder) = self.holder(member) else {
            return Some(Tie::Captured("a type that is declared more than once, or not at all".to_owned()));
        };
        if is_a_method(member) && standard::asks_for(&word) {
            return Some(Tie::Protocol("the standard library".to_owned()));
        }
        if let Some(kin) = self.foreign_kin(member) {
            return Some(Tie::Inherited(kin));
        }
        // An embedded field is a use of its type, so nothing else compares it with a member.
        let mut embedded =
            self.trees.spelled(&word).into_iter().filter(|it| !alike.contains(it) && is_embedded_field(*it));
        if let Some(other) = embedded.find(|other| self.go_together(member, *other)) {
            return Some(Tie::Captured(format!("the field at {}", other.place())));
        }
        match member.parent()?.kind() {
            kind::method_elem => {
                self.interface_tie(member, holder).or_else(|| self.exposure(holder, Aspect::Requirement))
            }
            kind::method_declaration => is_exported(&word).then(|| self.exposure(holder, Aspect::Method))?,
            _ => self.field_tie(member, holder),
        }
    }

    /// A type from outside may be what satisfies the interface.
    fn interface_tie<'t>(&'t self, method: Site<'t>, interface: Site<'t>) -> Option<Tie> {
        let word = method.text();
        let is_asserted = |used: Site<'t>| {
            let outer = whole_type(used).parent();
            outer.is_some_and(|outer| outer.is(kind::type_assertion_expression) || outer.is(kind::type_case))
                && used.file().imports.iter().any(|import| self.is_third_party(used.path(), &import.source))
        };
        let uses =
            || self.heirs(interface).into_iter().flat_map(|heir| self.uses_of(heir)).chain([interface]);
        let may_be_foreign = is_exported(&word)
            && (standard::has_method(&word)
                || !self.trees.spelled(&word).iter().any(|name| name.is_in(kind::method_declaration))
                || uses().any(is_asserted));
        may_be_foreign.then(|| Tie::Inherited("a type that satisfies its interface".to_owned()))
    }

    fn field_tie<'t>(&'t self, name: Site<'t>, holder: Site<'t>) -> Option<Tie> {
        static NAMING: LazyLock<Regex> = LazyLock::new(|| {
            text::byte_pattern(r#"(?-u)\b(json|yaml|xml|toml|bson|mapstructure):\\?"[^,"]"#)
        });
        let tag_of =
            |name: Site<'t>| Some(name.enclosing(&[kind::field_declaration])?.field(field::tag)?.bytes());
        let (tag, is_exported) = (tag_of(name).unwrap_or_default(), is_exported(&name.text()));
        // Tags show that something reads the struct, wherever that is.
        let mut fields = fields_of(name.enclosing(&[kind::struct_type])?);
        let is_tagged = fields.any(|other| tag_of(other.name).is_some());
        let is_named_by_itself = is_exported && !is_embedded_field(name) && !NAMING.is_match(tag);
        if (is_tagged && is_named_by_itself) || name.bytes() == b"XMLName" {
            return Some(Tie::Shown("what reads the tags of its struct".to_owned()));
        }
        self.exposure(holder, Aspect::Field { is_exported, tag })
    }

    /// Code can ask for the name of a function that it is handed, or of its caller.
    fn traced(&self, name: Site<'_>) -> Option<Tie> {
        let calls_into = |package: &str| {
            !is_a_complaint(package.as_bytes())
                && name.parent().is_some_and(|it| it.spells(&format!("{package}.")))
        };
        let askers = ["FuncForPC", "CallersFrames"].map(|word| self.trees.files_with(word));
        let sees_it = |path: &&TreePath| {
            let text = self.names.packages.side.bytes(path).unwrap_or_default();
            (paths::folder(path) == paths::folder(name.path()) && (is_test(name.path()) || !is_test(path)))
                || calls_into(paths::name(paths::folder(path)))
                || (has_word(&text, "reflect") && self.is_a_value(name))
        };
        askers
            .iter()
            .flat_map(|paths| paths.iter())
            .find(sees_it)
            .map(|path| Tie::Reflected(path.to_string()))
    }

    /// What ties an exported member to other packages, which could not name it if it were not.
    pub fn needs_exporting<'t>(&'t self, member: Site<'t>) -> bool {
        let is_elsewhere = |path: &str| paths::folder(path) != paths::folder(member.path()) || is_test(path);
        let is_abroad = |path: &str| {
            let folder = self.names.packages.folder(paths::folder(member.path()));
            is_elsewhere(path) && folder.package_of(path) != folder.package_of(member.path())
        };
        let goes_with = |other: &Site<'t>| {
            is_abroad(other.path())
                && !self.members_named_by(*other).is_empty()
                && other.role() == field::name
                && self.go_together(member, *other)
        };
        let is_set_without_keys = || {
            let owner = self.holder(member).and_then(|holder| holder.field(field::name));
            let owner = owner.map(|name| name.text()).unwrap_or_default();
            let files = self.trees.files_with(&owner);
            let abroad = files.iter().filter(|path| is_abroad(path)).filter_map(|path| self.trees.root(path));
            let mut references =
                abroad.flat_map(|root| root.file().items.iter()).flat_map(|item| &item.references);
            references.any(|used| used.mention == Mention::Implicit && used.last() == owner)
        };
        is_exported(&member.text())
            && (self.trees.spelled(&member.text()).iter().any(goes_with)
                || (!is_a_method(member) && is_set_without_keys()))
    }
}
