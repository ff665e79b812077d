//! A module that code stores can be assigned to through any value, and nothing resolves that.

use bstr::ByteSlice;

use super::lookup::Lookup;
use crate::prover::model::{
    Binding, Family, File, Handling, Import, Item, ItemRef, Kind, Meaning, Mention, Reference, Resolution,
    Timing,
};
use crate::prover::paths::TreePath;
use crate::prover::resolve::Spellers;

/// As in `getattr(module, "name")`.
pub fn asks_for_one_name(file: &File, item: &Item, used: &Reference) -> bool {
    let following =
        item.tokens.iter().filter(|token| token.start < token.end && token.start as usize > used.offset);
    let mut texts = following.map(|token| file.text(token.span()));
    matches!((texts.next(), texts.next()), (Some(b","), Some([b'"' | b'\'', ..])))
        && !matches!(texts.next(), Some(b"+" | b"%" | b"."))
}

/// It goes by the module's last name, and so errs toward yes.
fn stores(file: &File, module: &str) -> bool {
    let ends_in_it = |dotted: &str| dotted.rsplit('.').next() == Some(module);
    let is_it =
        |import: &&Import| ends_in_it(if import.member.is_empty() { &import.source } else { &import.member });
    let imports = || file.imports.iter().filter(is_it);
    let is_the_module = |used: &Reference| match used.mention {
        Mention::Imported => ends_in_it(used.last()),
        Mention::Name if used.rest().is_empty() => imports().any(|import| import.name == used.first()),
        Mention::Name => used.last() == module && file.imports.iter().any(|it| it.name == used.first()),
        _ => false,
    };
    let keeps_it = |item: &Item| {
        let values = item.references.iter().filter(|used| used.timing != Timing::Never);
        let mut kept = values.filter(|used| matches!(used.handling, Handling::Kept | Handling::Handed(_)));
        kept.any(|used| is_the_module(used) && !asks_for_one_name(file, item, used))
    };
    let is_looked_up = |line: &[u8]| {
        line.contains_str("sys.modules")
            && ['"', '\''].iter().any(|quote| line.contains_str(format!("{module}{quote}")))
    };
    file.items.iter().any(keeps_it)
        || imports()
            .any(|import| import.owner.is_some_and(|(owner, _)| file.items[owner].kind == Kind::Class))
        || (file.source.contains_str("sys.modules") && file.source.lines().any(is_looked_up))
}

impl Lookup<'_> {
    fn spellers_of_a_module(&self, module: &str) -> Vec<TreePath> {
        let side = self.side;
        let name = |path: &TreePath| {
            Some(side.profile(path).filter(|it| it.family == Family::Python)?.short_name(path).to_owned())
        };
        let of_changed = self.stored.spellers.get_or_init(|| {
            Spellers::new(side).by_word(Family::Python, self.modules.changed().filter_map(name).collect())
        });
        let search = || {
            let all = side.listing().unwrap_or_default().iter().map(|(path, _)| path);
            all.filter(|path| path.ends_with(".py") && side.spells(path, module)).cloned().collect()
        };
        of_changed.get(module).cloned().unwrap_or_else(search)
    }

    /// Whether some code has as a value a module whose last name is `module`.
    pub fn is_stored(&self, module: &str) -> bool {
        let find = || {
            let mut users = self.spellers_of_a_module(module);
            users.retain(|path| path.ends_with(".py"));
            let _kept = self.side.outline_all(&users);
            users.iter().filter_map(|path| self.side.file(path).ok()).any(|file| stores(&file, module))
        };
        *self.stored.answers.borrow_mut().entry(module.to_owned()).or_insert_with(find)
    }

    /// Whether `name` is assigned to on some value, which may be that module.
    pub fn may_assign_unseen(&self, module: &str, name: &str) -> bool {
        self.modules.habits.assigns_on_any(name) && self.is_stored(module)
    }

    /// Code must go on reading such a name in that module.
    pub fn assignable_reads(&self, item: &ItemRef) -> Meaning {
        let (file, path) = (&item.file, &item.file.path);
        let is_global = |used: &&Reference| {
            let word = used.first();
            used.timing == Timing::Call
                && used.mention == Mention::Name
                && used.local_imports.is_empty()
                && (file.members_named(None, word).next().is_some()
                    || file.imports_named(word).next().is_some())
        };
        let mut names: Vec<&str> = item.references.iter().filter(is_global).map(Reference::first).collect();
        names.sort_unstable();
        names.dedup();
        names.retain(|name| self.may_assign_unseen(file.profile.short_name(path), name));
        let need = |word: &str| {
            let name = format!("{path} (a module that code stores, and whose `{word}` it may assign to)");
            Binding::to(Resolution::Module { path: path.clone(), name }, &[word.to_owned()])
        };
        names.into_iter().map(need).collect()
    }
}
