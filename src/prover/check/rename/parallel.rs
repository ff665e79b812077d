//! Text: the two sides of a file differ only in whole names, and are read in the same way.

use std::mem::discriminant;
use std::rc::Rc;

use bstr::ByteSlice;
use itertools::Itertools;

use super::state::{Both, Change, Renamer, on};
use crate::prover::check::world::Spot;
use crate::prover::findings::Side;
use crate::prover::model::{File, Form, Import, Item, ItemRef, Span, Token, TokenKind};
use crate::prover::paths;
use crate::prover::resolve::Occurrence;
use crate::prover::words::names;
use crate::text;

/// A source file on both sides, with the place of each name in it.
pub struct Parallel {
    pub files: Both<Rc<File>>,
    pub names: Vec<Both<Span>>,
}

/// The place of each name on both sides, if all that is between them is the same.
pub fn aligned_names(old: &[u8], new: &[u8]) -> Option<Vec<Both<Span>>> {
    let (was, is): (Vec<Span>, Vec<Span>) = (names(old).collect(), names(new).collect());
    let gaps = |text: &[u8], names: &[Span]| {
        let (ends, starts) = (names.iter().map(|name| name.end), names.iter().map(|name| name.start));
        [0].into_iter().chain(ends).zip(starts.chain([text.len()])).collect_vec()
    };
    let is_same = |((start, end), (from, to))| old.get(start..end) == new.get(from..to);
    (was.len() == is.len() && gaps(old, &was).into_iter().zip(gaps(new, &is)).all(is_same))
        .then(|| was.into_iter().zip(is).map(Into::into).collect())
}

/// A mark may hash a name, and a column may follow one. The bytes that either stands for are the same.
fn is_read_alike(old: &Token, new: &Token) -> bool {
    match old.kind {
        TokenKind::Mark(_) | TokenKind::Prose(_) => discriminant(&old.kind) == discriminant(&new.kind),
        kind => kind == new.kind,
    }
}

fn is_alike(old: &Item, new: &Item) -> bool {
    let of = |item: &Item| {
        let namespaces = item.binds.iter().map(|name| name.namespace).collect_vec();
        ((item.role, item.kind, item.parent, item.activity, item.is_unparsed), namespaces)
    };
    of(old) == of(new)
}

pub fn does_the_same(old: &Import, new: &Import) -> bool {
    let of = |import: &Import| {
        let is_verbatim = matches!(import.form, Form::Directive | Form::Attribute | Form::ExportList);
        (
            (import.form, import.is_local, import.is_type_only, import.is_ambient, import.is_anonymous),
            (import.owner, import.module.clone(), import.conditions.clone(), import.exposure.clone()),
            is_verbatim.then(|| import.source.clone()),
        )
    };
    of(old) == of(new)
}

impl Parallel {
    pub fn new(files: Both<Rc<File>>) -> Option<Self> {
        let names = aligned_names(&files[0].source, &files[1].source)?;
        Some(Self { files, names })
    }

    fn words(&self, [old, new]: &Both<Span>) -> Both<&[u8]> {
        [self.files[0].text(old.clone()), self.files[1].text(new.clone())]
    }

    /// Those of the names that differ, and those of the others that are `wanted`.
    pub fn occurrences(&self, wanted: impl Fn(&[u8]) -> bool) -> Vec<Both<Occurrence>> {
        let is_chosen = |spans: &&Both<Span>| {
            let [old, new] = self.words(spans);
            old != new || wanted(old)
        };
        let chosen: (Vec<Span>, Vec<Span>) =
            self.names.iter().filter(is_chosen).cloned().map(Into::into).unzip();
        let (was, is) =
            (Occurrence::at_each(&self.files[0], chosen.0), Occurrence::at_each(&self.files[1], chosen.1));
        was.into_iter().zip(is).map(Into::into).collect()
    }

    /// The changes within a span of the side before.
    fn changes_in(&self, span: &Span) -> impl Iterator<Item = Change> {
        let inside = self.names.iter().filter(|[old, _]| span.contains(&old.start));
        let changes = inside.map(|spans| self.words(spans)).filter(|[old, new]| old != new);
        changes.map(|words| words.map(|word| word.to_str_lossy().into_owned())).unique()
    }

    /// An item that stands apart from its class spells the way there itself, and a class on that way may be renamed.
    fn keeps_its_module(&self, old: &Item, new: &Item) -> bool {
        let corresponds = |(was, is): (&str, &str)| {
            was == is || self.changes_in(&old.span).any(|change| change == [was, is])
        };
        old.module
            .split("::")
            .zip_longest(new.module.split("::"))
            .all(|steps| steps.both().is_some_and(corresponds))
    }

    /// How many names end before an offset. It is the same for corresponding offsets.
    pub fn ordinal(&self, side: Side, offset: usize) -> usize {
        self.names.partition_point(|spans| on(side, spans).end <= offset)
    }

    pub fn items(&self) -> impl Iterator<Item = Both<ItemRef>> {
        self.files[0].all_items().zip(self.files[1].all_items()).map(Into::into)
    }
}

impl Renamer<'_, '_> {
    /// The source files that differ, apart from those that are refused here.
    pub fn changed_files(&self) -> Vec<Parallel> {
        let checker = self.checker;
        for (path, _) in
            checker.changes.created().filter(|(path, _)| checker.map.files.before(path).is_none())
        {
            checker.refuse(Spot::file(Side::After, path), "no rename makes this file");
        }
        let mut found = Vec::new();
        for (from, old) in &checker.changes.before {
            let refuse = |reason: &str| checker.refuse(Spot::file(Side::Before, from), reason);
            let is_its_like = |to: &str| {
                checker.changes.after.get(to).is_some_and(|new| new.mode == old.mode && old.is_regular())
                    && (paths::folder(from), paths::extension(from))
                        == (paths::folder(to), paths::extension(to))
            };
            let Some(to) = checker.map.files.after(from).filter(|to| is_its_like(to)) else {
                refuse("no rename does this to a file");
                continue;
            };
            if checker.profile(from).is_none() && from == to {
                continue;
            }
            let files = checker.before.side.file(from).ok().zip(checker.after.side.file(to).ok());
            match files.map(Into::into).and_then(Parallel::new) {
                Some(parallel) => found.extend(self.is_read_alike(&parallel).then_some(parallel)),
                None => refuse("more than its names changed"),
            }
        }
        found
    }

    fn is_read_alike(&self, parallel: &Parallel) -> bool {
        let [old, new] = &parallel.files;
        let refuse = |span: &Span, offset: usize| {
            let changes = parallel.changes_in(span).collect_vec();
            let suspected = if changes.is_empty() { &(0..old.source.len()) } else { span };
            parallel.changes_in(suspected).for_each(|change| self.spoil(&change));
            let name = names(new.text_from(offset)).next().unwrap_or_default();
            let name = new.text(offset + name.start..offset + name.end).to_str_lossy();
            let reason = match changes.iter().find(|change| change.iter().any(|word| *word == name)) {
                Some([from, to]) => {
                    format!("once `{from}` is renamed to `{to}`, this `{name}` means something else")
                }
                None if changes.is_empty() => {
                    "after the renames around it, this is read in another way".to_owned()
                }
                None => {
                    let changes = changes.iter().map(|[from, to]| format!("`{from}` renamed to `{to}`"));
                    format!("with {}, this is read in another way", text::some_of(changes))
                }
            };
            self.checker.refuse(self.checker.after.at(new, offset), reason);
            false
        };
        let whole = 0..old.source.len();
        if old.items.len() != new.items.len() || old.imports.len() != new.imports.len() {
            return refuse(&whole, 0);
        }
        let mut is_sound = true;
        for (was, is) in old.imports.iter().zip(&new.imports).filter(|(was, is)| !does_the_same(was, is)) {
            is_sound = refuse(&was.span, is.span.start);
        }
        for [was, is] in parallel.items() {
            let pairs = || was.tokens.iter().zip(&is.tokens);
            let start = |token: &Token| token.span().start;
            // A name that joins another shifts the symbols after it, so its own token says the most.
            let differing = pairs().find(|(old, new)| !is_read_alike(old, new)).map(|(_, new)| start(new));
            let is_same = was.tokens.len() == is.tokens.len()
                && is_alike(&was, &is)
                && parallel.keeps_its_module(&was, &is)
                && self.checker.map.item(&was).as_ref() == Some(&is);
            if differing.is_some() || !is_same {
                is_sound = refuse(&was.span, differing.unwrap_or(is.span.start));
            }
        }
        is_sound && self.has_no_new_fault(parallel)
    }

    /// A fault may spell a name, so only their number is compared.
    fn has_no_new_fault(&self, parallel: &Parallel) -> bool {
        let [old, new] = &parallel.files;
        let faults = |side: Side, file: &Rc<File>| {
            [file.faults.clone(), self.world(side).resolver(file.profile).faults(file)].concat()
        };
        let found = faults(Side::After, new);
        let known = if found.is_empty() { Vec::new() } else { faults(Side::Before, old) };
        let is_known = |offset: usize| {
            let place = parallel.ordinal(Side::After, offset);
            known.iter().any(|(earlier, _)| parallel.ordinal(Side::Before, *earlier) == place)
        };
        let fresh =
            found.iter().min_by_key(|(offset, _)| is_known(*offset)).filter(|_| found.len() > known.len());
        let Some((offset, what)) = fresh else { return true };
        parallel.changes_in(&(0..old.source.len())).for_each(|change| self.spoil(&change));
        self.checker.refuse(
            self.checker.after.at(new, *offset),
            format!("with the renames alone, the file now has {what}"),
        );
        false
    }
}
