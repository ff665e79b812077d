//! Where the text of a Java file may ask a class for its name or its members.

use std::cell::OnceCell;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::complaints::is_no_data;
use super::world::Question;
use crate::prover::model::{Kind, Span};
use crate::prover::words::{has_word, is_word_byte};
use crate::text;

/// Each with the variable that is asked, which is empty for a result, and the text from there to the question's end.
pub fn questions_in(text: &[u8]) -> Vec<(Question, &[u8], Span)> {
    static ASKING: LazyLock<Regex> = LazyLock::new(|| {
        text::byte_pattern(
            r"(?x-u) (?: (?<subject>\w+) | \) ) (?<of_a_value> \s*\.\s* getClass\(\) )? \s*\.\s*
                (?: (?<name> get(?:Canonical|Type|Package)?Name | getPackage ) | get(?:Declared)?(?<members>Fields|Methods|Classes)
                  | newInstance | getDeclared(?:Constructor|Field|Method) ) \(",
        )
    });
    let may_ask = [".getClass()", "Class<", "Class "].iter().any(|sign| text.contains_str(sign));
    let classes = OnceCell::new();
    let is_a_class = |name| classes.get_or_init(|| class_variables(text)).contains(&name);
    let questions = ASKING.captures_iter(if may_ask { text } else { &[] }).filter_map(|found| {
        let (subject, start) =
            (found.name("subject").map_or(&b""[..], |it| it.as_bytes()), found.get(0)?.start());
        let before = text.get(..start + usize::from(subject.is_empty()))?;
        let question = match found.name("members").map(|it| it.as_bytes()) {
            _ if matches!(subject, b"class" | b"this") => return None,
            _ if found.name("of_a_value").is_none() && !is_a_class(subject) => return None,
            Some(b"Fields") => Question::Members(Kind::Field),
            Some(b"Methods") => Question::Members(Kind::Method),
            Some(_) => Question::Members(Kind::Type),
            None if found.name("name").is_some() => (!is_no_data(before)).then_some(Question::Name)?,
            None => (!has_word(text, "setAccessible")).then_some(Question::Access)?,
        };
        Some((question, subject, start..found.get(0)?.end()))
    });
    let printed = variables_printed_in(text).filter(|(_, variable, span)| {
        is_a_class(variable) && !is_no_data(text.get(..span.start).unwrap_or_default())
    });
    questions.chain(other_names_in(text)).chain(printed).collect()
}

/// The names that are asked of a method's result or by a method reference, and the classes that are made text.
fn other_names_in(text: &[u8]) -> impl Iterator<Item = (Question, &[u8], Span)> {
    static ASKING: LazyLock<Regex> = LazyLock::new(|| {
        text::byte_pattern(
            r"(?x-u) \bClass::get(?:Canonical|Type|Package)?Name
                | (?: [a-z](?:Type|[a-su-z]Class|tClass[A-Z]\w*) | \b(?:type|clazz|klass) | Superclass ) \(\) \s*\.\s* get(?:Canonical|Type|Package)?Name\(
                | (?: \+\s* | (?:append|print|println|valueOf)\( ) (?<shown>\w+) \.getClass\(\) \s* [+),;]
                | \b(?<told>\w+) \.getClass\(\) (?: \.toString\( | \s*\+ )",
        )
    });
    let may_ask = text.contains_str("Class");
    ASKING.captures_iter(if may_ask { text } else { &[] }).filter_map(move |found| {
        let subject = found.name("shown").or(found.name("told"));
        let start = subject.unwrap_or(found.get(0)?).start();
        let variable = subject.map_or(&b""[..], |it| it.as_bytes());
        (variable != b"this" && !is_no_data(text.get(..start)?)).then_some((
            Question::Name,
            variable,
            start..found.get(0)?.end(),
        ))
    })
}

/// The text of a `Class` has its name.
fn variables_printed_in(text: &[u8]) -> impl Iterator<Item = (Question, &[u8], Span)> {
    static PRINTED: LazyLock<Regex> = LazyLock::new(|| {
        text::byte_pattern(
            r#"(?x-u) (?: "\s*\+\s* | \+=\s* | (?:append|print|println|valueOf)\( ) ([a-z]\w*) \s* [+),;]
                | \b([a-z]\w*) (?: \.toString\( | \s*\+\s*" )"#,
        )
    });
    PRINTED.captures_iter(if has_word(text, "Class") { text } else { &[] }).filter_map(|found| {
        let variable = found.get(1).or(found.get(2))?;
        Some((Question::Name, variable.as_bytes(), variable.start()..variable.start() + "v(".len()))
    })
}

fn class_variables(text: &[u8]) -> Vec<&[u8]> {
    static VARIABLE: LazyLock<Regex> = LazyLock::new(|| {
        text::byte_pattern(r"(?-u)\bClass(?:<[^;(){}=]*?>)?\s+(\w+)|\bvar\s+(\w+)\s*=[^;]*Class\(\);")
    });
    VARIABLE.captures_iter(text).filter_map(|found| Some(found.get(1).or(found.get(2))?.as_bytes())).collect()
}

/// The methods and the fields whose type has a `Class` in it.
pub fn givers_of_classes(text: &[u8]) -> Vec<Vec<u8>> {
    static GIVER: LazyLock<Regex> =
        LazyLock::new(|| text::byte_pattern(r"(?-u)\bClass\b(?:<[^;(){}=]*>)?[>\[\]]*\s+(\w+)\s*[(=;]"));
    GIVER.captures_iter(text).filter_map(|found| Some(found.get(1)?.as_bytes().to_vec())).collect()
}

/// Each call that has the name of one that asks a class for its name, with the last word outside brackets before it.
pub fn namesakes_in(text: &[u8]) -> Vec<(Vec<u8>, Span)> {
    static CALL: LazyLock<Regex> =
        LazyLock::new(|| text::byte_pattern(r"(?-u)\.\s*get(?:Canonical|Type|Package)?Name\(\)"));
    let word_before = |end: usize| {
        let mut depth = 0_usize;
        let is_skipped = |byte: &&u8| {
            depth += usize::from(b")]".contains(byte));
            let is_inside = depth > 0;
            depth -= usize::from(is_inside && b"([".contains(byte));
            is_inside || byte.is_ascii_whitespace()
        };
        let earlier = text.get(..end).unwrap_or_default().iter().rev().skip_while(is_skipped);
        let mut word: Vec<u8> = earlier.take_while(|byte| is_word_byte(**byte)).copied().collect();
        word.reverse();
        word
    };
    let calls =
        CALL.find_iter(text).map(|call| (word_before(call.start()), call.start()..call.end() - ")".len()));
    calls.filter(|(word, _)| !matches!(&**word, b"class" | b"getClass" | b"this")).collect()
}
