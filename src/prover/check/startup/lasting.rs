//! What an item leaves changed outside the repository's variables: the environment, a file, a library's name.

use std::sync::LazyLock;

use bstr::ByteSlice;
use itertools::Itertools;
use regex::bytes::Regex;

use super::results::changes;
use super::values::{Values, outside};
use crate::prover::model::{
    Binding, Conduct, Handling, ItemRef, Kind, Meaning, Mention, Parts, Reference, SharedState, Timing,
    TokenKind,
};
use crate::prover::words::{is_among, word_spans};
use crate::text;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct LastingChange {
    /// For a sentence.
    pub what: String,
    /// Code can tell only if it has one of these as a word, a string or the name of something from outside.
    pub signs: Vec<Vec<u8>>,
    /// Its function returns another, which takes it back.
    pub is_undone_by_its_result: bool,
}

impl LastingChange {
    fn new(what: String, signs: Vec<Vec<u8>>) -> Self {
        Self { what, signs, is_undone_by_its_result: false }
    }
}

/// Whether each use of `function` in `caller` at once leaves its result to run on the way out.
pub fn defers_the_result_of(values: &Values, caller: &ItemRef, function: &ItemRef) -> bool {
    static DEFERRAL: LazyLock<Regex> = LazyLock::new(|| {
        text::byte_pattern(
            r"(?x-u) ^\s* (?: defer \s (?<at_once>[\w.]+) \(.*\)\(\) | \w+\.Cleanup\( (?<handed>[\w.]+) \(.*\)\)
                | (?<kept>\w+) \s*:=\s* (?<called>[\w.]+) \(.*\) \s* defer \s (?<deferred>\w+) \(\) ) \s*?\n",
        )
    });
    let is_deferred = |used: &Reference| {
        let start = caller.file.text(0..used.offset).rfind_byte(b'\n').map_or(0, |at| at + 1);
        DEFERRAL.captures(caller.file.text_from(start)).is_some_and(|found| {
            let text = |group: &str| found.name(group).map(|it| it.as_bytes());
            let callee = ["at_once", "handed", "called"].into_iter().find_map(|group| found.name(group));
            callee.is_some_and(|it| it.range().contains(&(used.offset - start)))
                && text("kept") == text("deferred")
        })
    };
    let is_its = |meaning: &Meaning| meaning.iter().any(|it| it.item() == Some(function));
    let meanings = values.meanings(caller);
    let mut uses = caller.references.iter().zip(meanings.iter()).filter(|(_, meaning)| is_its(meaning));
    function.kind == Kind::Function && uses.all(|(used, _)| is_deferred(used))
}

pub fn strings(item: &ItemRef) -> impl Iterator<Item = &[u8]> {
    item.texts(TokenKind::Text).map(|text| text.trim_with(|c| "\"'`".contains(c)))
}

fn paths_in(item: &ItemRef) -> impl Iterator<Item = Vec<u8>> {
    static PATH: LazyLock<Regex> =
        LazyLock::new(|| text::byte_pattern(r"(?-u)^[\w./~-]*\w[./][\w./-]*[A-Za-z][\w./-]*$"));
    static OPENED: LazyLock<Regex> = LazyLock::new(|| {
        text::byte_pattern(r#"(?-u)\b(?:Create|Path|f?open|[wW]riteFile\w*)\(["'](\w+)["']"#)
    });
    let bare = OPENED.captures_iter(item.bytes()).filter_map(|found| Some(found.get(1)?.as_bytes()));
    strings(item).filter(|text| PATH.is_match(text)).chain(bare).map(<[u8]>::to_vec)
}

/// The tables of a database that the SQL in an item changes.
fn tables_changed_by(item: &ItemRef) -> impl Iterator<Item = LastingChange> {
    static CHANGE: LazyLock<Regex> = LazyLock::new(|| {
        text::byte_pattern(
            r#"(?ix-u) \b (?: insert \s+ (?:or\s+\w+\s+)? into \s+ ["`]?(\w+)["`]? \s* (?:\(|values|select)
                | delete \s+ from \s+ ["`]?(\w+) | update \s+ ["`]?(\w+)["`]? \s+ set \s
                | (?:alter|create|drop|truncate) \s+ table \s+ (?:if\s+(?:not\s+)?exists\s+)? ["`]?(\w+) )"#,
        )
    });
    let found = item.texts(TokenKind::Text).flat_map(|text| CHANGE.captures_iter(text));
    let tables = found.filter_map(|groups| Some(groups.iter().skip(1).flatten().next()?.as_bytes()));
    tables.map(|name| LastingChange::new(format!("the table `{}`", name.as_bstr()), vec![name.to_vec()]))
}

/// The string that `rest` starts with, after any bracket.
fn key_in(rest: &[u8]) -> Option<Vec<u8>> {
    static KEY: LazyLock<Regex> =
        LazyLock::new(|| text::byte_pattern(r#"(?-u)^[\[(]?\s*["']([\w.-]+)["']\s*[\]),]"#));
    Some(KEY.captures(rest)?.get(1)?.as_bytes().to_vec())
}

/// A language may look a name up although each use of it is in the scope of a local.
fn is_declared_in(item: &ItemRef, used: &Reference) -> bool {
    let is_a_local = |offset: usize| {
        item.tokens.iter().any(|it| it.span().start == offset && matches!(it.kind, TokenKind::Local(_)))
    };
    used.offsets().all(is_a_local)
}

/// Whether a local is made another name for it, through which the item then assigns or calls a method that changes it.
pub fn is_changed_under_another_name(item: &ItemRef, used: &Reference) -> bool {
    static LOCAL: LazyLock<Regex> =
        LazyLock::new(|| text::byte_pattern(r"(?-u)(\w+)\s*:?=\s*(?:require\(\W?)?$"));
    static USE: LazyLock<Regex> =
        LazyLock::new(|| text::byte_pattern(r"(?-u)^(?:(?:\[[^\]]*\]|\.\w+)+\s*[-+|]?=[^=]|\.(\w+)\()"));
    let is_at = |offset: usize| {
        let line = item.file.text(item.span.start..offset).rsplit_str("\n").next()?;
        let (local, rest) = (LOCAL.captures(line)?.get(1)?.as_bytes(), item.file.text(offset..item.span.end));
        (!rest.get(used.to_string().len()..)?.starts_with(b"[")).then_some(())?;
        let mut uses =
            word_spans(rest, local.to_str().ok()?).filter_map(|at| USE.captures(rest.get(at.end..)?));
        let mutates =
            |method: &[u8]| (item.file.profile.start_up.method)(&method.to_str_lossy()) == Conduct::Mutates;
        Some(uses.any(|found| found.get(1).is_none_or(|method| mutates(method.as_bytes()))))
    };
    let is_a_value = used.handling == Handling::Kept
        && !is_among("None NULL false nil nullptr true undefined", used.first());
    (is_a_value || used.mention == Mention::Required)
        && used.offsets().any(|offset| is_at(offset).unwrap_or_default())
}

fn listed(words: &str) -> Vec<Vec<u8>> {
    words.split(' ').map(Vec::from).collect()
}

/// A key, and the words by which code has a library read the variable of that name.
fn with_its_readers(key: Vec<u8>) -> Vec<Vec<u8>> {
    let readers = match &*key {
        b"HOME" | b"USERPROFILE" => "UserConfigDir UserHomeDir expanduser home homedir",
        b"PATH" => "Command LookPath exec spawn subprocess which",
        b"TEMP" | b"TMP" | b"TMPDIR" => "CreateTemp MkdirTemp TempDir tempfile tmpdir",
        b"TZ" => "Date datetime localtime time",
        _ => return vec![key],
    };
    [vec![key], listed(readers)].concat()
}

/// Finds such changes in one language.
pub struct Finder {
    states: Vec<(&'static SharedState, Regex)>,
}

impl Finder {
    pub fn new(states: &'static [SharedState]) -> Self {
        Self { states: states.iter().map(|state| (state, text::byte_pattern(state.changers))).collect() }
    }

    fn writes_a_file(&self, item: &ItemRef) -> bool {
        self.states.iter().any(|(state, calls)| state.parts == Parts::Paths && calls.is_match(item.bytes()))
    }

    /// The paths that the item may write to: its own and its constants', unless it works in a folder of its own.
    fn written_paths(&self, values: &Values, item: &ItemRef) -> Vec<Vec<u8>> {
        static OWN_FOLDER: LazyLock<Regex> = LazyLock::new(|| {
            text::byte_pattern(r"(?i-u)te?mp_?(dir|file|path)|temporary|mk[ds]temp|(create|mkdir)temp")
        });
        let meanings = values.meanings(item);
        let named = || meanings.iter().flatten().filter_map(Binding::item);
        let writes =
            self.writes_a_file(item) || named().any(|it| it.kind == Kind::Function && self.writes_a_file(it));
        if !writes || OWN_FOLDER.is_match(item.bytes()) {
            return Vec::new();
        }
        let constants = named().filter(|it| matches!(it.kind, Kind::Constant | Kind::Variable));
        constants.chain([item]).flat_map(paths_in).collect()
    }

    /// An assignment to something of a library or of the language, or into it.
    fn assignment(&self, item: &ItemRef, used: &Reference, binding: &Binding) -> Option<LastingChange> {
        let (path, _) = outside(item.file.profile, binding)?;
        let conduct = item.file.profile.start_up.conduct;
        let target = match used.handling {
            Handling::Mutated | Handling::Kept => &path,
            _ => path.rsplit_once('.').map(|(owner, _)| owner).filter(|it| conduct(it) == Conduct::Opens)?,
        };
        let word = target.rsplit('.').next()?;
        let state = self.states.iter().find(|(state, _)| is_among(state.users, word));
        let key = key_in(item.file.text_from(used.offset + used.to_string().len()));
        let signs = match (key, state) {
            (Some(key), _) => with_its_readers(key),
            (_, Some((state, _))) => listed(state.users),
            // A library's handle is had by its whole name, whereas a patch may also be reached as a global.
            _ if conduct(target) == Conduct::Opens => vec![target.into()],
            _ => with_its_readers(word.into()),
        };
        Some(LastingChange::new(format!("`{target}`"), signs))
    }

    /// Each change with its offset, whether or not it lasts.
    pub fn all_in(&self, values: &Values, item: &ItemRef) -> Vec<(usize, LastingChange)> {
        let mut found = Vec::new();
        for (used, meaning) in item.references.iter().zip(values.meanings(item).iter()) {
            let is_changed = changes(&item.file, used) || is_changed_under_another_name(item, used);
            if used.timing == Timing::Call && is_changed && !is_declared_in(item, used) {
                found.extend(
                    meaning.iter().filter_map(|it| Some((used.offset, self.assignment(item, used, it)?))),
                );
            }
        }
        for (state, calls) in self.states.iter().filter(|(state, _)| state.parts != Parts::Paths) {
            for call in calls.find_iter(item.bytes()) {
                let end = item.span.start + call.end();
                let key = key_in(item.file.text_from(end)).filter(|_| state.parts == Parts::Keys);
                let signs = key.map_or_else(|| listed(state.users), with_its_readers);
                found.push((end, LastingChange::new(state.name.to_owned(), signs)));
            }
        }
        found
    }

    /// Without those that the item makes again on its way out, and so takes back.
    pub fn lasting_in(&self, values: &Values, item: &ItemRef) -> Vec<LastingChange> {
        static WAY_OUT: LazyLock<Regex> =
            LazyLock::new(|| text::byte_pattern(r"(?-u)\b(defer|finally|yield)\b|Cleanup\("));
        let way_out = WAY_OUT.find(item.bytes()).map_or(usize::MAX, |it| item.span.start + it.start());
        let all = self.all_in(values, item);
        let is_made_after = |start: usize, change: &LastingChange| {
            all.iter().any(|(at, other)| *at > start && other == change)
        };
        let only_return =
            word_spans(item.bytes(), "return").exactly_one().ok().map(|it| item.span.start + it.start);
        let result = only_return.filter(|at| item.file.text_from(*at).starts_with(b"return func() {"));
        let is_undone = |change: &LastingChange| {
            result.is_some_and(|start| {
                is_made_after(start, change) && all.iter().any(|(at, other)| *at < start && other == change)
            })
        };
        let lasting = all.iter().map(|(_, change)| change).filter(|change| !is_made_after(way_out, change));
        let lasting =
            lasting.map(|it| LastingChange { is_undone_by_its_result: is_undone(it), ..it.clone() });
        let file = |path: Vec<u8>| LastingChange::new(format!("the file `{}`", path.as_bstr()), vec![path]);
        let files = self.written_paths(values, item).into_iter().map(file);
        lasting.chain(files).chain(tables_changed_by(item)).unique().collect()
    }
}
