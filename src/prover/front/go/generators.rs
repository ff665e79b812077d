//! What a `//go:generate` line reads: the types that it spells, and those of the files that it does.

use bstr::ByteSlice;

use super::declarations::is_exported;
use super::names::Names;
use crate::prover::model::{ItemRef, Kind, Meaning, Name, Resolution, TokenKind};
use crate::prover::paths;
use crate::prover::project::commands::may_have_commands;
use crate::prover::words::words;

pub fn generator_needs(names: &Names, item: &ItemRef) -> Meaning {
    let comments = item.tokens.iter().filter(|token| matches!(token.kind, TokenKind::Prose(_)));
    let commands = comments.filter_map(|token| item.file.text(token.span()).strip_prefix(b"//go:generate "));
    let (path, mut needs) = (&item.file.path, Meaning::new());
    for argument in commands.flat_map(|command| command.fields_with(|c| " \t=,\"".contains(c))) {
        let argument = argument.to_str_lossy();
        let named = names.beside(path, &Name::any(&*argument), &[], true).into_iter();
        needs.extend(named.filter(|named| named.item().is_some_and(|other| other.kind == Kind::Type)));
        // What it writes need not be in the tree, and the folder for that is.
        let outer = paths::follow(paths::folder(path), &argument).filter(|_| argument.starts_with("../"));
        let mut folders = outer.iter().flat_map(|outer| paths::ancestors(outer));
        let folder = folders.find(|folder| names.packages.side.folder(folder).is_some());
        needs.extend(folder.into_iter().flat_map(|folder| Resolution::place(folder).with(&[])));
        let source = match &*argument {
            "$GOFILE" | "${GOFILE}" => Some(path.to_string()),
            other => paths::follow(paths::folder(path), other).filter(|_| other.ends_with(".go")),
        };
        if let Some(file) = source.and_then(|source| names.packages.side.file(&source).ok()) {
            let types = file.all_items().filter(|other| other.kind == Kind::Type);
            needs.extend(types.flat_map(|other| Resolution::Definition(other).with(&[])));
        }
    }
    needs
}

fn stringer_words_in(script: &[u8]) -> Vec<String> {
    let commands = script.lines().filter(|line| says!(line, r"(?i-u)(enumer|stringer)\b.* --?type\b"));
    commands.flat_map(words).filter_map(|word| word.to_str().ok()).map(str::to_owned).collect()
}

/// Whether a generator makes text of the names and the comments of the constants in the item's file.
pub fn is_read_by_a_stringer(names: &Names, item: &ItemRef) -> bool {
    let find = || {
        let is_a_script = |path: &str| path.ends_with(".go") || may_have_commands(path);
        let found = names.packages.side.scan(is_a_script, stringer_words_in);
        found.iter().flat_map(|(_, words)| words.iter().cloned()).collect()
    };
    let is_named_by_a_command = || {
        let mut words = names.packages.stringer_words.get_or_init(find).iter();
        words.any(|word| item.file.binds(word) || item.mentions(word))
    };
    matches!(item.kind, Kind::Constant | Kind::Declaration | Kind::Type)
        && (says!(&item.file.source, r"(?m-u)^//go:generate .*\b(enumer|go-enum|stringer)\b")
            || is_named_by_a_command())
}

/// Mage runs what such a file exports, by its name.
pub fn is_for_mage(item: &ItemRef) -> bool {
    is_exported(item.word())
        && (paths::name(paths::folder(&item.file.path)) == "magefiles"
            || says!(&item.file.source, r"(?m-u)^//(go:| \+)build mage\b"))
}
