//! What a declaration declares, as far as its tokens show without knowing which words are types.

use std::ops::Range;

use itertools::Itertools;

use super::lexer::{Lexeme, Sort, part};
use super::library::{is_built_in_type, is_tag, takes_an_operand};
use crate::prover::model::Activity;

/// Said once for a function or variable, so a prototype and its definition may differ in them.
pub const SPECIFIERS: [&str; 9] =
    ["static", "extern", "inline", "__inline", "__inline__", "virtual", "explicit", "override", "final"];

pub struct Declaration<'c, 'a> {
    /// Without comments and directives.
    pub code: &'c [Lexeme<'a>],
    /// The indices that are outside all brackets, with those of the opening ones.
    top: Vec<usize>,
}

#[derive(Clone)]
pub struct Function {
    /// With its qualifiers.
    pub name: Range<usize>,
    /// Where the name starts without them.
    pub own_name: usize,
    pub parameters: Vec<Range<usize>>,
    pub head_end: usize,
    pub has_a_body: bool,
}

/// The index of the bracket that closes the one at `open`.
pub fn closer(code: &[Lexeme], open: usize) -> Option<usize> {
    let is_angle = code.get(open)?.text == "<";
    let (mut depth, mut angles) = (0_isize, 0_isize);
    for (index, lexeme) in code.iter().enumerate().skip(open) {
        match lexeme.text {
            ";" | "{" if is_angle => return None,
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth -= 1,
            "<" if is_angle && depth == 0 => angles += 1,
            ">" | ">>" if is_angle && depth == 0 => angles -= lexeme.text.len() as isize,
            _ => {}
        }
        if depth <= 0 && angles <= 0 || depth < 0 {
            return (depth == 0).then_some(index);
        }
    }
    None
}

fn outermost(code: &[Lexeme], range: Range<usize>) -> Vec<usize> {
    let (mut found, mut index, mut in_a_value) = (Vec::new(), range.start, false);
    let code = part(code, ..range.end);
    while let Some(Lexeme { text, .. }) = code.get(index).copied() {
        found.push(index);
        let previous = code.get(index.wrapping_sub(1));
        let follows_a_name = previous.is_some_and(|word| word.is_name() || word.text == "template");
        let is_bracket = matches!(text, "(" | "[" | "{");
        in_a_value = (in_a_value || text == "=") && text != ",";
        if is_bracket || (text == "<" && follows_a_name && !in_a_value) {
            index = closer(code, index).unwrap_or(if is_bracket { range.end } else { index });
        }
        index += 1;
    }
    found
}

/// The parts between the commas of the brackets at `open`.
fn list(code: &[Lexeme], open: usize) -> Vec<Range<usize>> {
    let end = closer(code, open).unwrap_or(code.len());
    let commas = outermost(code, open + 1..end)
        .into_iter()
        .filter(|index| code.get(*index).is_some_and(|part| part.text == ","));
    let bounds = [open].into_iter().chain(commas).chain([end]);
    bounds.tuple_windows().map(|(before, after)| before + 1..after).filter(|part| !part.is_empty()).collect()
}

impl<'c, 'a> Declaration<'c, 'a> {
    pub fn new(code: &'c [Lexeme<'a>]) -> Self {
        Self { code, top: outermost(code, 0..code.len()) }
    }

    pub fn text(&self, index: usize) -> &'a str {
        self.code.get(index).map_or("", |lexeme| lexeme.text)
    }

    pub fn is_name(&self, index: usize) -> bool {
        self.code.get(index).is_some_and(Lexeme::is_name)
    }

    pub fn follows_a_name(&self, index: usize) -> bool {
        self.is_name(index.wrapping_sub(1))
    }

    fn is_capitals(&self, index: usize) -> bool {
        self.code.get(index).is_some_and(Lexeme::is_capitals)
    }

    fn follows_capitals(&self, index: usize) -> bool {
        self.is_capitals(index.wrapping_sub(1))
    }

    /// Where the lexeme at `index` starts in the file.
    pub fn offset(&self, index: usize) -> Option<usize> {
        self.code.get(index).map(|lexeme| lexeme.start)
    }

    pub fn before(&self, index: usize) -> &'a str {
        self.text(index.wrapping_sub(1))
    }

    pub fn find(&self, text: &str) -> Option<usize> {
        self.top.iter().copied().find(|index| self.text(*index) == text && self.before(*index) != "operator")
    }

    pub fn has(&self, text: &str) -> bool {
        self.find(text).is_some()
    }

    pub fn has_a_value(&self) -> bool {
        self.has("=")
    }

    /// The indices before any value or body.
    fn head(&self) -> impl Iterator<Item = usize> {
        let is_end =
            |index: &usize| matches!(self.text(*index), "=" | "{") && self.before(*index) != "operator";
        self.top.iter().copied().take_while(move |index| !is_end(index))
    }

    /// The brackets that follow a name. Those of a macro count only if there are no others.
    fn parameter_list(&self) -> Option<usize> {
        if let Some(operator) = self.head().find(|index| self.text(*index) == "operator") {
            return self.top.iter().copied().find(|index| *index > operator + 1 && self.text(*index) == "(");
        }
        let is_a_list = |index: &usize| {
            let is_named = self.follows_a_name(*index) || self.before(*index) == ">";
            self.text(*index) == "(" && is_named && !matches!(self.text(index + 1), "*" | "&" | "^")
        };
        self.head().filter(is_a_list).min_by_key(|index| self.follows_capitals(*index))
    }

    /// For the start of a declaration: whether a brace after it would open a function's body.
    pub fn awaits_a_body(&self) -> bool {
        let (has_a_tag, last) = (self.head().any(|index| is_tag(self.text(index))), self.code.last());
        let is_initialiser = self.has(":") && last.is_some_and(|last| last.is_name() || last.text == ">");
        match self.parameter_list() {
            _ if self.has_a_value() || is_initialiser => false,
            Some(open) => !(has_a_tag && self.follows_capitals(open)),
            None => !has_a_tag && last.is_some_and(|last| last.text == ")"),
        }
    }

    /// The arguments, if the whole is the use of a macro: `DEFINE_LOCK(name);`, `TEST(a, b) {…}`.
    pub fn macro_arguments(&self) -> Option<&'c [Lexeme<'a>]> {
        let name = self.top.iter().copied().find(|index| !SPECIFIERS.contains(&self.text(*index)))?;
        let is_called = self.parameter_list() == Some(name + 1) && self.is_name(name);
        is_called.then(|| self.code.get(name + 2..closer(self.code, name + 1)?)).flatten()
    }

    pub fn function(&self) -> Option<Function> {
        let open = self.parameter_list().filter(|_| !self.has("typedef") && !self.has("using"))?;
        let brace = self.top.iter().copied().find(|index| *index > open && self.text(*index) == "{");
        let is_body =
            |brace: &usize| self.has(":") || Declaration::new(part(self.code, ..*brace)).awaits_a_body();
        let is_type = self.head().any(|index| is_tag(self.text(index))) && self.follows_capitals(open);
        if is_type
            || brace.is_some_and(|brace| !is_body(&brace))
            || (brace.is_none() && self.follows_capitals(open))
        {
            return None;
        }
        let earlier =
            |index: usize| self.top.iter().copied().rfind(|other| *other < index && self.text(*other) != "<");
        let operator = self.head().find(|index| self.text(*index) == "operator");
        let own_name = operator.or(earlier(open)).map(|name| name - usize::from(self.before(name) == "~"))?;
        let mut start = own_name;
        while self.before(start) == "::"
            && let Some(outer) = earlier(start - 1).filter(|outer| self.is_name(*outer))
        {
            start = outer;
        }
        let starts_the_body =
            |index: &usize| *index > open && matches!(self.text(*index), "{" | ":" | "try" | ";");
        let head_end = self.top.iter().copied().find(starts_the_body).unwrap_or(self.code.len());
        Some(Function {
            name: start..open,
            own_name,
            parameters: list(self.code, open),
            head_end,
            has_a_body: brace.is_some(),
        })
    }

    /// `T name(x);` makes a variable if `x` is a value.
    pub fn has_typed_parameters(&self, function: &Function, is_cpp: bool) -> bool {
        let is_typed = |parameter: &Range<usize>| {
            let parts = part(self.code, parameter.start..self.default_of(parameter).start);
            let is_declarator = |(first, second): (&Lexeme, &Lexeme)| {
                (first.sort == Sort::Word || first.text == ">")
                    && first.text != "new"
                    && (second.is_name() || matches!(second.text, "*" | "&" | "&&"))
            };
            // `rows * columns`
            let is_a_product = is_cpp
                && matches!(parts, [left, sign, right] if matches!(sign.text, "*" | "&")
                && left.is_name()
                && (left.is_capitals() || !left.text.starts_with(char::is_uppercase))
                && !left.text.ends_with("_t")
                && (left.end < sign.start) == (sign.end < right.start));
            !is_a_product
                && !parts
                    .iter()
                    .any(|part| matches!(part.sort, Sort::Text) || matches!(part.text, "." | "->"))
                && (parts.first().is_some_and(|first| first.text == "..." || is_built_in_type(first.text))
                    || parts.iter().tuple_windows().any(is_declarator))
        };
        let is_a_bare_name = |parameter: &&Range<usize>| {
            part(self.code, (*parameter).clone()).iter().all(|part| part.is_name() || part.text == "::")
        };
        let mut telling = function
            .parameters
            .iter()
            .filter(|parameter| is_typed(parameter) || !is_a_bare_name(parameter))
            .peekable();
        self.has("void")
            || function.parameters.is_empty()
            || (telling.peek().is_some() && telling.all(is_typed))
    }

    /// From the `=` on; empty if there is none.
    pub fn default_of(&self, parameter: &Range<usize>) -> Range<usize> {
        let equals =
            outermost(self.code, parameter.clone()).into_iter().find(|index| self.text(*index) == "=");
        equals.unwrap_or(parameter.end)..parameter.end
    }

    pub fn name_of(&self, parameter: &Range<usize>) -> Option<usize> {
        let parts = outermost(self.code, parameter.start..self.default_of(parameter).start);
        let (last, others) = parts.split_at(parts.iter().rposition(|index| self.text(*index) != "[")?);
        let has_a_type = last.iter().any(|index| self.is_name(*index) || is_built_in_type(self.text(*index)));
        let name = *others.first()?;
        let is_a_type = self.before(name) == "::" || is_tag(self.before(name));
        (has_a_type && self.is_name(name) && !is_a_type).then_some(name)
    }

    /// The keyword of a class or enumeration that is defined here, and its opening brace.
    pub fn type_body(&self) -> Option<(usize, usize)> {
        let keyword = self.head().find(|index| is_tag(self.text(*index)))?;
        let brace = self.find("{").filter(|brace| self.find("=").is_none_or(|equals| equals > *brace))?;
        Some((keyword, brace))
    }

    /// The last name before the bases or the body, since a macro may come first.
    pub fn tag(&self) -> Option<&'a str> {
        let keyword = self.head().find(|index| is_tag(self.text(*index)))?;
        let names = self.head().filter(|index| *index > keyword).take_while(|index| self.text(*index) != ":");
        names.filter(|index| self.is_name(*index)).last().map(|index| self.text(index))
    }

    /// `class Name;`
    pub fn is_forward_declaration(&self) -> bool {
        let is_template = |index: &usize| matches!(self.text(*index), "template" | "<");
        let parts: Vec<usize> = self.top.iter().copied().skip_while(is_template).collect();
        let parts = part(&parts, usize::from(self.has("enum") && parts.len() == 4)..);
        let is_instance = self.has("template") && (self.text(1) != "<" || self.text(2) == ">");
        matches!(*parts, [keyword, _, end] if is_tag(self.text(keyword)) && self.text(end) == ";")
            && !is_instance
    }

    pub fn enumerators(&self, brace: usize) -> Vec<usize> {
        list(self.code, brace).into_iter().map(|entry| entry.start).collect()
    }

    /// The variables or aliases that it declares.
    pub fn declarators(&self) -> Vec<usize> {
        let start = self.type_body().map_or(0, |(_, brace)| brace);
        let parts: Vec<usize> = self.top.iter().copied().filter(|index| *index >= start).collect();
        let name_in = |parts: &[usize]| {
            let parts = || parts.iter().copied().take_while(|index| !matches!(self.text(*index), "=" | ":"));
            let pointer = parts().find(|index| {
                self.text(*index) == "("
                    && matches!(self.text(index + 1), "*" | "&")
                    && !takes_an_operand(self.before(*index))
            });
            let names = || parts().filter(|index| self.is_name(*index));
            // `int count GUARDED_BY(lock)`
            let is_attribute = |index: &usize| {
                self.is_capitals(*index)
                    && self.text(index + 1) == "("
                    && self.follows_a_name(*index)
                    && *index > 1
            };
            // `int (CALL *name)(void)`, `int CALLBACK(name)(void)`
            let wrapped =
                parts().filter(|index| self.text(*index) == "(" && !takes_an_operand(self.before(*index)));
            let mut wrapped = wrapped.filter_map(|open| closer(self.code, open));
            let wrapped = wrapped.find(|close| self.text(close + 1) == "(" && self.follows_a_name(*close));
            match pointer {
                Some(open) => (open..self.code.len()).find(|index| self.is_name(*index)),
                None if wrapped.is_some() => wrapped.map(|close| close - 1),
                None => names().filter(|index| !is_attribute(index)).last(),
            }
        };
        parts.split(|index| self.text(*index) == ",").filter_map(name_in).collect()
    }

    /// Where a variable's value starts, or else its end.
    pub fn value_start(&self, name: usize) -> usize {
        let starts = |index: &usize| {
            matches!(self.text(*index), "=" | "{" | ";") || (*index == name + 1 && self.text(*index) == "(")
        };
        self.top.iter().copied().filter(|index| *index > name).find(starts).unwrap_or(self.code.len())
    }

    /// What runs to give a variable its value. A standard type's constructor affects nothing else.
    pub fn activity(&self, name: usize) -> Activity {
        let (of_type, value) = (part(self.code, ..name), part(self.code, self.value_start(name)..));
        let calls = value
            .iter()
            .tuple_windows()
            .any(|(first, second)| first.text == "new" || (first.is_name() && second.text == "("));
        let has =
            |test: fn(&str) -> bool| self.top.iter().any(|index| *index < name && test(self.text(*index)));
        let is_plain = has(|text| is_built_in_type(text) || is_tag(text) || text == "*");
        let is_standard = of_type.iter().any(|part| part.text == "std");
        if self.has("constexpr") {
            Activity::Inert
        } else if calls
            || !(is_plain || is_standard)
            || (!is_plain && self.text(name + 1) == "(")
            || of_type.iter().any(|part| part.text.ends_with("stream") || part.text == "thread")
        {
            Activity::Computes
        } else if !is_plain || value.iter().any(|part| part.is_name() && !part.is_capitals()) {
            Activity::Reads
        } else {
            Activity::Inert
        }
    }

    /// Whether the variable at `name` can never be assigned to.
    pub fn is_constant(&self, name: usize) -> bool {
        let last =
            self.top.iter().rfind(|index| **index < name && matches!(self.text(**index), "const" | "*"));
        self.has("constexpr") || last.is_some_and(|index| self.text(*index) == "const")
    }
}
