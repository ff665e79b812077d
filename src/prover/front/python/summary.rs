//! Lists the modules that a file asks for.

use std::cell::LazyCell;

use bstr::ByteSlice;
use itertools::Itertools;
use ruff_python_ast::visitor::source_order::{SourceOrderVisitor, walk_expr, walk_stmt};
use ruff_python_ast::{CmpOp, Expr, Stmt};
use ruff_text_size::Ranged;

use super::imports::{self, IMPORTERS, TYPE_CHECKING_FLAGS};
use crate::prover::model::{Load, Summary, Timing};
use crate::prover::project::python::{as_text, parse_module, span_of};
use crate::prover::words::{is_word_byte, qualified_words, words};

const KEYWORD: &str = "import";
/// How far from the keyword a statement that is only text may reach, in bytes.
const REACH: usize = 4096;

pub fn summarise(source: &[u8]) -> Summary {
    let has_calls = IMPORTERS.iter().any(|name| source.contains_str(name));
    let mut finder = Finder { loads: Vec::new(), timing: Timing::Load, has_calls };
    let parsed = parse_module(&as_text(source)).ok();
    parsed.iter().for_each(|parsed| finder.visit_body(parsed.suite()));
    match parsed.filter(|parsed| parsed.has_valid_syntax()) {
        // A notebook parses as a dictionary. Its strings hold code, and so does a doctest.
        Some(parsed) => {
            let is_notebook = source.trim_ascii_start().starts_with(b"{");
            for string in parsed.tokens().iter().filter(|token| token.string_flags().is_some()).map(span_of) {
                let text = source.get(string.clone()).filter(|text| is_notebook || text.contains_str(">>>"));
                text.into_iter().for_each(|text| finder.guess(&text.replace("\\n", " \n"), string.start));
            }
        }
        None => finder.guess(&source.replace("\0", "").replace("\\\r\n", " ").replace("\\\n", " "), 0),
    }
    mark_loads_for_effect(source, &mut finder.loads);
    Summary { loads: finder.loads, ..Summary::default() }
}

/// `import x  # noqa`, where nothing else in the file spells `x`.
fn mark_loads_for_effect(source: &[u8], loads: &mut [Load]) {
    let counts = LazyCell::new(|| words(source).counts());
    for load in loads.iter_mut().filter(|load| load.members.is_empty() && !load.is_glob) {
        let ahead = source.get(load.offset..source.len().min(load.offset + REACH)).unwrap_or_default();
        let line = ahead.lines().next().unwrap_or_default();
        let is_excused = ["noqa", "NOQA", "unused-import"].iter().any(|excuse| line.contains_str(excuse));
        let code = line.split_str("#").next().unwrap_or_default();
        load.is_for_effect = is_excused
            && words(code).last().is_some_and(|name| counts.get(name).is_some_and(|count| *count == 1));
    }
}

struct Finder {
    loads: Vec<Load>,
    timing: Timing,
    /// Expressions need a visit only if a function that imports is spelled.
    has_calls: bool,
}

/// `__name__ == "__main__"`, perhaps with more conditions.
pub fn is_true_only_in_a_script(test: &Expr) -> bool {
    let is_main =
        |side: &Expr| side.as_string_literal_expr().is_some_and(|text| text.value.to_str() == "__main__");
    let is_own_name = |side: &Expr| side.as_name_expr().is_some_and(|name| name.id == "__name__");
    match test {
        Expr::Compare(test) if *test.ops == [CmpOp::Eq] => {
            let sides = || test.comparators.iter().chain([&*test.left]);
            sides().any(is_main) && sides().any(is_own_name)
        }
        Expr::BoolOp(all) if all.op.is_and() => all.values.iter().any(is_true_only_in_a_script),
        _ => false,
    }
}

/// When the body under a condition runs, if not while the module is imported.
fn timing_under(test: &Expr) -> Option<Timing> {
    match test {
        Expr::Name(flag) => TYPE_CHECKING_FLAGS.contains(&flag.id.as_str()).then_some(Timing::Never),
        Expr::Attribute(flag) => TYPE_CHECKING_FLAGS.contains(&flag.attr.as_str()).then_some(Timing::Never),
        Expr::BoolOp(all) if all.op.is_and() => all.values.iter().find_map(timing_under),
        _ => is_true_only_in_a_script(test).then_some(Timing::Call),
    }
}

impl Finder {
    fn add(&mut self, offset: usize, source: String, mut members: Vec<String>, timing: Timing) {
        let is_glob = members.pop_if(|last| last == "*").is_some();
        self.loads.push(Load { offset, source, members, is_glob, timing, ..Load::default() });
    }

    fn body_at(&mut self, timing: Option<Timing>, body: &[Stmt]) {
        let outer = self.timing;
        self.timing = timing.filter(|_| outer == Timing::Load).unwrap_or(outer);
        self.visit_body(body);
        self.timing = outer;
    }

    /// Takes whatever reads like an import statement for one.
    fn guess(&mut self, text: &[u8], offset: usize) {
        for at in text.find_iter(KEYWORD) {
            let end = at + KEYWORD.len();
            let before = text.get(at.saturating_sub(REACH)..at).unwrap_or_default();
            let after = text.get(end..text.len().min(end + REACH)).unwrap_or_default();
            if after.first().is_none_or(|byte| is_word_byte(*byte)) {
                continue;
            }
            let is_bracketed = after.trim_ascii_start().starts_with(b"(");
            let list = after.split_str(if is_bracketed { ")" } else { "\n" }).next().unwrap_or_default();
            let mut earlier = before.rsplit(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
            match (earlier.next(), earlier.next()) {
                (Some(module), Some(keyword)) if keyword.ends_with(b"from") => {
                    let members = words(list).map(|word| word.to_str_lossy().into_owned());
                    let glob = (list.contains(&b'*') || is_bracketed).then(|| "*".to_owned());
                    self.add(
                        offset + at,
                        module.to_str_lossy().into(),
                        members.chain(glob).collect(),
                        Timing::Never,
                    );
                }
                // In the middle of a sentence, it is only a word.
                _ if before
                    .trim_end_with(|c| c == ' ' || c == '\t')
                    .last()
                    .is_some_and(|byte| is_word_byte(*byte)) => {}
                _ => {
                    for entry in list.split_str(",") {
                        let module = qualified_words(entry, 0..entry.len(), ".").into_iter().next();
                        module.into_iter().for_each(|(_, path)| {
                            self.add(offset + at, path.join("."), Vec::new(), Timing::Never)
                        });
                    }
                }
            }
        }
    }
}

impl SourceOrderVisitor<'_> for Finder {
    fn visit_stmt(&mut self, statement: &Stmt) {
        let (offset, now) = (statement.start().into(), self.timing);
        let timing = |is_lazy: bool| if is_lazy && now == Timing::Load { Timing::Call } else { now };
        match statement {
            Stmt::Import(import) => {
                for module in &import.names {
                    self.add(offset, module.name.to_string(), Vec::new(), timing(import.is_lazy));
                }
            }
            Stmt::ImportFrom(from) => {
                let members = from.names.iter().map(|member| member.name.to_string()).collect();
                self.add(offset, imports::source_of(from), members, timing(from.is_lazy));
            }
            Stmt::FunctionDef(function) => {
                function.decorator_list.iter().for_each(|decorator| self.visit_decorator(decorator));
                self.visit_parameters(&function.parameters);
                self.body_at(Some(Timing::Call), &function.body);
            }
            Stmt::If(branch) => {
                self.visit_expr(&branch.test);
                self.body_at(timing_under(&branch.test), &branch.body);
                branch.elif_else_clauses.iter().for_each(|clause| self.visit_elif_else_clause(clause));
            }
            _ => walk_stmt(self, statement),
        }
    }

    fn visit_expr(&mut self, expression: &Expr) {
        if let Some(module) = expression.as_call_expr().and_then(imports::imported_by) {
            // It may be in a lambda or a branch, so nothing relies on its having run.
            self.add(expression.start().into(), module, Vec::new(), Timing::Call);
        }
        if self.has_calls {
            walk_expr(self, expression);
        }
    }
}
