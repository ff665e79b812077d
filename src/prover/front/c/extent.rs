//! Where a declaration ends, and where a conditional does.

use super::declaration::{Declaration, closer};
use super::lexer::{Lexeme, Sort, part};

/// Counts brackets. Branches of a conditional may each open the same one, so only the first counts.
#[derive(Default)]
struct Nesting {
    depth: isize,
    /// For each open conditional: the depth at its start, and after its first branch.
    conditionals: Vec<(isize, Option<isize>)>,
}

impl Nesting {
    /// `false` for what closes or continues something that started earlier.
    fn step(&mut self, lexeme: &Lexeme) -> bool {
        match lexeme.text {
            "(" | "[" | "{" => self.depth += 1,
            ")" | "]" | "}" => self.depth -= 1,
            "#endif" => match self.conditionals.pop() {
                Some((_, first)) => self.depth = first.unwrap_or(self.depth),
                None => return false,
            },
            _ if lexeme.opens_a_conditional() => self.conditionals.push((self.depth, None)),
            _ if lexeme.continues_a_conditional() => {
                let Some((start, first)) = self.conditionals.last_mut() else { return false };
                first.get_or_insert(self.depth);
                self.depth = *start;
            }
            _ => {}
        }
        self.depth >= 0
    }
}

/// How many lexemes the declaration at the start takes. `Err` if it does not end properly.
pub fn of_declaration(lexemes: &[Lexeme]) -> Result<usize, usize> {
    if let Some(length) = of_lone_macro(lexemes) {
        return Ok(length);
    }
    let (mut nesting, mut code) = (Nesting::default(), Vec::new());
    let (mut in_a_body, mut is_complete, mut has_a_value) = (false, false, false);
    for (index, lexeme) in lexemes.iter().enumerate() {
        if lexeme.text == "{" && nesting.depth == 0 && !in_a_body && !has_a_value {
            let head = Declaration::new(&code);
            (in_a_body, has_a_value) = (head.awaits_a_body(), head.has_a_value());
        }
        if !nesting.step(lexeme) {
            return Err(index.max(1));
        }
        if lexeme.is_code() {
            code.push(*lexeme);
            let is_caught = || {
                part(lexemes, index + 1..)
                    .iter()
                    .find(|next| next.is_code())
                    .is_some_and(|next| next.text == "catch")
            };
            is_complete = nesting.depth == 0
                && (lexeme.text == ";" || (lexeme.text == "}" && in_a_body && !is_caught()));
        }
        if is_complete && nesting.conditionals.is_empty() {
            let has_semicolon =
                lexeme.text == "}" && lexemes.get(index + 1).is_some_and(|next| next.text == ";");
            return Ok(index + 1 + usize::from(has_semicolon));
        }
    }
    // The last members of a struct may be macros that bring their own semicolons.
    let is_only_macros = nesting.conditionals.is_empty()
        && (code.iter().all(Lexeme::is_capitals) || are_calls_of_one_macro(&code));
    if is_only_macros { Ok(lexemes.len()) } else { Err(lexemes.len()) }
}

fn are_calls_of_one_macro(code: &[Lexeme]) -> bool {
    let Some(name) = code.first().filter(|name| name.is_capitals()) else { return false };
    let mut at = 0;
    while let [own, open, ..] = part(code, at..) {
        match closer(code, at + 1).filter(|_| (own.text, open.text) == (name.text, "(")) {
            Some(close) => at = close + 1,
            None => return false,
        }
    }
    at == code.len()
}

/// A macro that stands for a whole declaration needs no semicolon: `Q_OBJECT`, `END_SUITE()`.
fn of_lone_macro(lexemes: &[Lexeme]) -> Option<usize> {
    let name = lexemes.first().filter(|name| name.is_capitals())?;
    let mut length = 1;
    if lexemes.get(1).is_some_and(|next| next.text == "(") {
        let mut nesting = Nesting::default();
        length +=
            1 + part(lexemes, 1..).iter().position(|lexeme| !nesting.step(lexeme) || nesting.depth == 0)?;
    }
    let mut following =
        part(lexemes, length..).iter().skip_while(|next| next.sort == Sort::Comment && next.breaks == 0);
    let stands_alone = following.next().is_none_or(|next| {
        let is_known = ["_NAMESPACE", "_DECLS", "_OBJECT"].iter().any(|end| name.text.ends_with(end));
        let starts_another = matches!(next.text, "public" | "private" | "protected" | "}" | "#endif");
        starts_another || (!matches!(next.text, "{" | ";") && next.breaks > usize::from(!is_known))
    });
    stands_alone.then_some(length)
}

/// The index of the directive that ends the branch which the first lexeme starts.
pub fn of_branch(lexemes: &[Lexeme]) -> Option<usize> {
    let mut open = 0_usize;
    lexemes
        .iter()
        .skip(1)
        .position(|lexeme| {
            let ends = open == 0 && (lexeme.text == "#endif" || lexeme.continues_a_conditional());
            open = (open + usize::from(lexeme.opens_a_conditional()))
                .saturating_sub(usize::from(lexeme.text == "#endif"));
            ends
        })
        .map(|index| index + 1)
}

/// Whether the conditional at the start holds whole declarations, as opposed to parts of one.
pub fn holds_declarations(lexemes: &[Lexeme]) -> bool {
    let Some(branch) = of_branch(lexemes).map(|end| part(lexemes, 1..end)) else { return false };
    let code: Vec<&Lexeme> = branch.iter().filter(|lexeme| lexeme.is_code()).collect();
    let mut nesting = Nesting::default();
    match code.as_slice() {
        [] => true,
        [only] if only.text == "}" => true,
        [first, _, last] if matches!(first.text, "extern" | "namespace") && last.text == "{" => true,
        [.., last] => {
            matches!(last.text, ";" | "}" | ":")
                && branch.iter().all(|lexeme| nesting.step(lexeme))
                && nesting.depth == 0
        }
    }
}
