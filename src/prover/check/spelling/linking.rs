//! What a build makes of a C source without listing it: a program by make's own rule, an override, a wrapped call.

use bstr::ByteSlice;

use super::super::checker::Checker;
use super::super::world::Spot;
use crate::prover::findings::Side;
use crate::prover::model::{Access, ItemRef, Kind, Role, Schedule};
use crate::prover::paths::{self, TreePath};
use crate::prover::project::build_lists::is_compiled;
use crate::prover::project::texts::is_a_project;
use crate::prover::words::{has_word, words};

fn lines_with_weak_symbols(source: &[u8]) -> Vec<Vec<u8>> {
    let lines = source.contains_str("weak").then(|| source.lines()).into_iter().flatten();
    lines.filter(|line| says!(line, r"(?-u)\(weak\b|__weak\b|pragma weak")).map(<[u8]>::to_vec).collect()
}

impl Checker<'_> {
    pub(super) fn check_linking(&self) {
        let is_a_source = |path: &str| {
            is_compiled(path)
                && self.profile(path).is_some_and(|it| it.start_up.schedule == Schedule::Unordered)
        };
        let flows: Vec<_> =
            self.flows().filter(|(giver, heir)| is_a_source(giver) && is_a_source(heir)).collect();
        let listing = self.after.side.listing().filter(|_| !flows.is_empty()).unwrap_or_default();
        let is_searched =
            |path: &str| !flows.is_empty() && self.profile(path).is_some_and(|it| it.headers.is_some());
        let weak = self.after.side.scan(is_searched, lines_with_weak_symbols);
        let weak: Vec<_> =
            weak.iter().flat_map(|(path, lines)| lines.iter().map(|line| (*path, line.clone()))).collect();
        flows.iter().for_each(|(giver, heir)| self.check_overrides(giver, heir, &weak));
        for path in listing.iter().map(|(path, _)| path).filter(|path| is_a_project(path)) {
            let text = self.after.side.bytes(path).unwrap_or_default();
            let spot = || Spot::file(Side::After, path);
            if let Some((giver, heir)) =
                flows.iter().find(|(giver, heir)| self.builds_alone(path, &text, giver, heir))
            {
                self.doubt(
                    spot(),
                    format!("it may build {giver} by make's own rule, without {heir}, which got its code"),
                );
            }
            if let Some(name) = self.moved_past_a_wrapper(&text) {
                self.doubt(
                    spot(),
                    format!("it has the linker wrap `{name}`, which reaches only calls from another file"),
                );
            }
        }
    }

    /// Nothing asks the linker for what replaces a default, so that is linked only for the code beside it.
    fn check_overrides(&self, giver: &TreePath, heir: &TreePath, weak: &[(&TreePath, Vec<u8>)]) {
        let overrides = |item: &ItemRef| {
            let has_a_default = || {
                weak.iter().any(|(path, line)| ![giver, heir].contains(path) && has_word(line, item.word()))
            };
            item.kind == Kind::Function
                && item.role != Role::Prototype
                && item.access() != Access::Private
                && (says!(item.bytes(), r"(?-u)^[^({]*\boperator\s+(new|delete)\b") || has_a_default())
        };
        if let Some(item) =
            self.before.side.file(giver).ok().and_then(|file| file.all_items().find(overrides))
        {
            let reason = format!(
                "{} replaces a default only if its file is linked, and that file was divided",
                item.describe()
            );
            self.doubt(self.before.at_item(&item), reason);
        }
    }

    /// Whether a makefile names the program of `giver`, and has neither a pattern nor a word for the new `heir`.
    fn builds_alone(&self, makefile: &str, text: &[u8], giver: &TreePath, heir: &TreePath) -> bool {
        paths::name(makefile).to_lowercase().ends_with("makefile")
            && paths::folder(makefile) == paths::folder(giver)
            && self.changes.is_created(heir)
            && has_word(text, paths::stem(giver))
            && !has_word(text, paths::stem(heir))
            && !says!(text, r"(?m-u)\*\.c|\$[({](shell|wildcard)|^-?include\b")
    }

    fn moved_past_a_wrapper(&self, text: &[u8]) -> Option<String> {
        let wrapped = text
            .split_str("-wrap")
            .skip(1)
            .filter_map(|rest| words(rest.strip_prefix(b"=").or(rest.strip_prefix(b","))?).next());
        let is_concerned = |name: &str, item: &ItemRef| {
            self.map.left_its_file(item) && (item.word() == name || item.mentions(name))
        };
        wrapped
            .map(|name| name.to_str_lossy().into_owned())
            .find(|name| self.before.items().any(|item| is_concerned(name, &item)))
    }
}
