//! Which strings may be used as a format that spells the type of its operand.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::names::Names;
use crate::prover::model::{ItemRef, Kind, TokenKind};
use crate::prover::paths::TreePath;
use crate::prover::project::go::{is_own, is_test};
use crate::text;

type Leaf<'t> = (TokenKind, &'t [u8]);

/// Whether a function of this name makes an error or a line of a log.
pub fn is_a_complaint(name: &[u8]) -> bool {
    static PART: LazyLock<Regex> = LazyLock::new(|| {
        text::byte_pattern(
            r"(?x-u) (^|[^A-Za-z]) [a-z]? (err|panic|fatal|log|warn|debug|info) | Err|Panic|Fatal|Log|Warn|Debug|Info",
        )
    });
    PART.is_match(name)
}

/// `%#v`, with any other flags.
pub fn has_a_syntax_verb(text: &[u8]) -> bool {
    says!(text, r"(?-u)%[-+ \d.*\[\]]*#[-+ #\d.*\[\]]*v")
}

/// That, or `%T`. In "100% True" the sign is no verb.
pub fn has_a_type_verb(text: &[u8]) -> bool {
    says!(text, r"(?-u)%[-+#\d.*\[\]]*(T| [-+ #\d.*\[\]]*T\b)") || has_a_syntax_verb(text)
}

pub fn own_files<'a>(names: &Names<'a>) -> impl Iterator<Item = &'a TreePath> + use<'a> {
    let files = names.packages.side.listing().unwrap_or_default().iter().map(|(path, _)| path);
    files.filter(|path| path.ends_with(".go") && is_own(path))
}

fn leaves(item: &ItemRef) -> Vec<Leaf<'_>> {
    let code = item.tokens.iter().filter(|it| it.start < it.end && !matches!(it.kind, TokenKind::Prose(_)));
    code.map(|token| (token.kind, item.file.text(token.span()))).collect()
}

/// The arguments of the call whose opening bracket `rest` follows.
fn arguments<'l, 't>(rest: &'l [Leaf<'t>]) -> Vec<&'l [Leaf<'t>]> {
    let (mut depth, mut start, mut found) = (0_usize, 0, Vec::new());
    for (at, leaf) in rest.iter().enumerate() {
        match (leaf, depth) {
            ((TokenKind::Leaf, sign @ (b"," | b")")), 0) => {
                found.extend(rest.get(start..at).filter(|argument| !argument.is_empty()));
                start = at + 1;
                if *sign == b")" {
                    break;
                }
            }
            ((TokenKind::Leaf, b"(" | b"[" | b"{"), _) => depth += 1,
            ((TokenKind::Leaf, b")" | b"]" | b"}"), _) => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    found
}

/// The functions that take a format and its operands: each name, with the place of the format among its parameters.
type Formatters = BTreeSet<(String, usize)>;

/// Each signature that ends in a format and its operands: the function's name, and the parameters up to the format's.
fn signatures_in(text: &[u8]) -> impl Iterator<Item = [&[u8]; 2]> {
    static SIGNATURE: LazyLock<Regex> = LazyLock::new(|| {
        text::byte_pattern(
            r"(?-u)(\w+)(?: +(?::?= *)?func)?\(([^()]*)\bstring, (?:\w+ )?\.\.\.(?:any|interface)",
        )
    });
    SIGNATURE.captures_iter(text).map(|found| found.extract().1)
}

fn formatters_in(text: &[u8]) -> impl Iterator<Item = (String, usize)> {
    signatures_in(text)
        .map(|[name, earlier]| (name.to_str_lossy().into_owned(), earlier.find_iter(",").count()))
}

/// A template has a `printf` of its own.
fn is_a_formatting_template(text: &[u8]) -> bool {
    text.contains_str("{{") && text.contains_str("printf ")
}

/// Whether the item gives a formatter some operands, and a format that is neither written there nor passed on.
fn computes_a_format(item: &ItemRef, formatters: &Formatters) -> bool {
    let leaves = leaves(item);
    let is_written = |leaf: &Leaf| matches!(leaf, (TokenKind::Text, _) | (_, b"+"));
    let is_its_own_format = |(_, name): &Leaf| {
        // To put literals around it makes no other format of it.
        let is_replaced = |at: usize| match leaves.get(at..) {
            Some([(_, own), (_, b"=" | b":=" | b"+="), value @ ..]) if own == name => {
                let length = value.iter().take_while(|leaf| is_written(leaf) || leaf.1 == *name).count();
                let last = value.get(length.wrapping_sub(1));
                last.is_none_or(|(_, text)| *text == b"+")
            }
            _ => false,
        };
        signatures_in(item.bytes()).any(|[_, earlier]| earlier.fields().last() == Some(name))
            && !(0..leaves.len()).any(is_replaced)
    };
    let is_computed = |(at, (_, callee)): (usize, &Leaf)| {
        let name = callee.rsplit_str(".").next().unwrap_or_default().to_str_lossy().into_owned();
        let standard = (name.ends_with("rintf") || matches!(&*name, "Appendf" | "Errorf"))
            .then(|| usize::from(matches!(&*name, "Fprintf" | "Appendf")));
        let Some([(_, b"("), rest @ ..]) = leaves.get(at + 1..) else {
            return standard.is_some() && matches!(leaves.get(at.wrapping_sub(1)), Some((_, b"=" | b":=")));
        };
        let own = formatters.range((name.clone(), 0)..=(name, usize::MAX)).map(|(_, place)| *place);
        let is_at = |place: usize| match arguments(rest).get(place..) {
            // The last is a signature's.
            None | Some([] | [_] | [.., [(_, b"..."), _, ..] | [_, (_, b"..."), _, ..]]) => false,
            Some([format, ..]) => !format.iter().all(|leaf| is_written(leaf) || is_its_own_format(leaf)),
        };
        *callee != b"func" && standard.into_iter().chain(own).any(is_at)
    };
    item.is_unparsed
        || is_a_formatting_template(item.bytes())
        || (!item.mentions("testing")
            && !is_a_complaint(item.word().as_bytes())
            && leaves.iter().enumerate().any(is_computed))
}

/// Whether any code that ships can use a string from a table as a format.
fn has_a_computed_format(names: &Names) -> bool {
    let side = names.packages.side;
    let paths = || own_files(names).filter(|path| !is_test(path));
    let texts = paths().filter_map(|path| side.bytes(path));
    let formatters = texts.flat_map(|text| formatters_in(&text).collect::<Formatters>()).collect();
    paths().any(|path| {
        side.file(path)
            .map_or(true, |file| file.all_items().any(|item| computes_a_format(&item, &formatters)))
    })
}

/// Whether a callee is a function that ships and is not variadic, for which a string is data like any other.
fn takes_no_operands(names: &Names, user: &ItemRef, callee: &[u8]) -> bool {
    let is_plain = |function: &ItemRef| {
        function.kind == Kind::Function
            && !is_test(&function.file.path)
            && !function.mentions("testing")
            && formatters_in(function.bytes()).next().is_none()
    };
    let used = user.references.iter().find(|used| used.to_string().as_bytes() == callee);
    let meaning = used.map(|used| names.reference(user, used)).unwrap_or_default();
    !meaning.is_empty() && meaning.iter().all(|binding| binding.item().is_some_and(is_plain))
}

/// Whether the item has a format that puts the name of a type into a value. A complaint is no value.
pub fn formats_a_type(names: &Names, item: &ItemRef) -> bool {
    if !has_a_type_verb(item.bytes()) {
        return false;
    }
    // What a test or its helper prints or asserts with is its complaint.
    let is_a_report = |callee: &[u8]| {
        let is_an_assertion =
            callee.rsplit_str(".").next().is_some_and(|name| name.eq_ignore_ascii_case(b"assert"));
        (callee == b"fmt.Printf" || is_an_assertion) && item.mentions("testing")
    };
    let is_any_computed = || *names.packages.computes_formats.get_or_init(|| has_a_computed_format(names));
    // For each open round bracket, what stands before it. A brace has nothing.
    let (mut open, mut previous) = (Vec::<Option<&[u8]>>::new(), &b""[..]);
    leaves(item).into_iter().any(|(kind, text)| {
        let before = std::mem::replace(&mut previous, text);
        match (kind, text) {
            (TokenKind::Leaf, b"(" | b"{") => open.push((text == b"(").then_some(before)),
            (TokenKind::Leaf, b")" | b"}") => drop(open.pop()),
            (TokenKind::Text, _) if has_a_type_verb(text) => {
                return match open.as_slice() {
                    _ if is_a_formatting_template(text) => true,
                    [.., None] if matches!(before, b"{" | b"," | b":") => is_any_computed(),
                    [.., Some(outer), Some(callee)] if callee.ends_with(b"Sprintf") => !is_a_complaint(outer),
                    [.., Some(callee)] if takes_no_operands(names, item, callee) => is_any_computed(),
                    [.., Some(callee)] => !is_a_complaint(callee) && !is_a_report(callee),
                    _ => true,
                };
            }
            _ => {}
        }
        false
    })
}
