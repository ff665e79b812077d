//! The order of a namespace's names, which code sees when it loops over them.

use std::rc::Rc;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use crate::prover::model::facts::PythonFact;
use crate::prover::model::{Binding, File, ItemRef, Meaning};
use crate::prover::paths::TreePath;
use crate::prover::project::is_vendored;
use crate::prover::tree::Snapshot;
use crate::prover::words::is_among;
use crate::text;

/// How code has a class that it does not name.
const ANY_CLASS: &str = "__class__ base cls klass owner type(cls) type(self)";

/// Each value whose names the code loops over. That is empty for its own scope.
fn looped_over(source: &[u8]) -> Vec<String> {
    static LOOP: LazyLock<Regex> = LazyLock::new(|| {
        text::byte_pattern(
            r"(?x-u) (?: \bfor\b[^\n:]*\bin\s+ | \b(?:list|tuple)\( ) (?: (?:list|tuple|dict|enumerate)\( )*
                (?: (?:globals|locals)\(()\) | vars\( (?:\w+\.)* (type\(\w+\)|\w*) \) | (?:\w+\.)* (type\(\w+\)|\w+) \.__dict__ )",
        )
    });
    let value = |found: regex::bytes::Captures| {
        Some(found.iter().skip(1).flatten().next()?.as_bytes().to_str_lossy().into_owned())
    };
    LOOP.captures_iter(source).filter_map(value).collect()
}

fn place(item: &ItemRef, number: usize) -> Binding {
    Binding::within_reach(PythonFact::Place { name: item.word().to_owned(), number }, true)
}

fn is_named(item: &ItemRef) -> bool {
    !item.binds.is_empty() && item.role.is_code()
}

/// The place of each definition in a module that `lister` lists, if it may see those.
pub fn places_in(module: &Rc<File>, lister: &ItemRef) -> Meaning {
    let is_seen = !looped_over(lister.bytes()).is_empty();
    let named = module.all_items().filter(|item| is_seen && item.parent.is_none() && is_named(item));
    named.zip(1..).map(|(item, number)| place(&item, number)).collect()
}

pub fn place_in_its_class(member: &ItemRef) -> Option<Binding> {
    let class = member.parent.filter(|_| is_named(member))?;
    let above = member.file.inside(class).take_while(|id| *id != member.id);
    let siblings = above.filter(|id| {
        member.file.items[*id].parent == Some(class) && !member.file.items[*id].binds.is_empty()
    });
    Some(place(member, siblings.count() + 1))
}

/// Whether code loops over the names of a class: by its name, in its file, or in that of a base or a decorator.
pub fn is_looped_over(side: &Snapshot, class: &ItemRef) -> bool {
    let may_get_it = |path: &TreePath| {
        let defines =
            |word: &str| side.file(path).map_or(true, |file| file.members_named(None, word).next().is_some());
        *path == class.file.path || class.references.iter().any(|used| defines(used.last()))
    };
    let loops = side.scan(|path| path.ends_with(".py") && !is_vendored(path), looped_over);
    loops.iter().any(|(path, values)| {
        values.iter().any(|value| value == class.word() || (is_among(ANY_CLASS, value) && may_get_it(path)))
    })
}
