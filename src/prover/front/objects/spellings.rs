//! Tells text that may look a name up from text that is for people.

use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::tree::{ClassRef, Objects};
use crate::prover::paths;
use crate::prover::project::texts::Medium;
use crate::prover::resolve::Spelling;
use crate::prover::words::is_word_byte;
use crate::text;

impl Spelling<'_> {
    pub fn is_a_file_name(&self) -> bool {
        self.source == paths::name(self.path).as_bytes()
    }

    /// What comes before it on its line, or in its string if that starts later.
    pub fn lead(&self) -> &[u8] {
        let start = self.occurrence.map_or(0, |at| at.extent().start);
        let before = self.source.get(start..self.span.start).unwrap_or_default();
        before.rsplit_str("\n").next().unwrap_or_default()
    }

    pub fn tail(&self) -> &[u8] {
        let end = self.occurrence.map_or(self.source.len(), |at| at.extent().end);
        self.source.get(self.span.end..end).unwrap_or_default().lines().next().unwrap_or_default()
    }

    /// Whether it stands where a runner prints the name of a value's class or of a function.
    pub fn is_in_a_snapshot(&self) -> bool {
        paths::has_ending(self.path, &["ambr", "snap"])
            && (says!(self.lead(), r"(?-u)\[Function:? $")
                || (says!(self.lead(), r#"(?-u)(^\s*|": |`|=> )$"#) && says!(self.tail(), r"(?-u)^ [{\[]")))
    }

    /// Whether its string is all of the name that something is asked for.
    fn is_a_whole_name(&self) -> bool {
        static ASKS: LazyLock<Regex> =
            LazyLock::new(|| text::byte_pattern(r#"(?-u)(attr\([\w.]+, *|__dict__\.\w+\()["']$"#));
        ASKS.is_match(self.lead()) && matches!(self.tail(), [b'"' | b'\'', b',' | b')', ..])
    }

    /// Whether it stands among words, with nothing around it that code or a template has.
    fn is_in_a_sentence(&self) -> bool {
        static CODE_BEFORE: LazyLock<Regex> = LazyLock::new(|| {
            text::byte_pattern(
                r#"(?-u)([.{$@:<(\[=,#'"]|[{(\[=,+*/|&] +|::)$|\b(import|export|new|class|def|function|return|await)\b|\{[{%][^}]*$|>>>"#,
            )
        });
        static CODE_AFTER: LazyLock<Regex> =
            LazyLock::new(|| text::byte_pattern(r"(?-u)^([(\[]|\.\w| *[=+*|&}])"));
        static WORDS: LazyLock<Regex> = LazyLock::new(|| text::byte_pattern(r"(?-u)^\w?\W*[\w, ]+\W*$"));
        let (lead, tail) = (self.lead(), self.tail());
        let is_opening = lead.iter().all(|byte| b"\"'`".contains(byte)) && self.occurrence.is_some();
        let has_a_neighbour = (lead.ends_with(b" ") && lead.iter().any(|byte| is_word_byte(*byte)))
            || (tail.contains(&b' ') && tail.iter().any(|byte| is_word_byte(*byte)));
        let may_be_split = || {
            self.medium != Medium::Comment
                && WORDS.is_match(&[lead, tail].concat())
                && ["split(", "namedtuple", "Enum("].iter().any(|it| self.source.contains_str(it))
        };
        has_a_neighbour
            && (is_opening || !CODE_BEFORE.is_match(lead))
            && !CODE_AFTER.is_match(tail)
            && !may_be_split()
    }
}

impl Objects<'_> {
    fn is_in_a_message(&self, spelling: &Spelling) -> bool {
        let side = self.spellers.side;
        let own = || side.file(spelling.path).ok().filter(|file| *file.source == *spelling.source);
        let file = spelling.occurrence.map(|at| at.file.clone()).or_else(own);
        let file = file.filter(|file| file.profile.family == self.dialect.family);
        file.is_some_and(|file| {
            self.sketch(&file).messages.iter().any(|it| it.contains(&spelling.span.start))
        })
    }

    /// For a name that code outside its scope can ask for. `class` has it, if it is a member.
    pub fn may_look_up(&self, spelling: &Spelling, class: Option<&ClassRef>) -> bool {
        let is_own_code =
            || self.spellers.side.profile(spelling.path).is_some_and(|it| it.family == self.dialect.family);
        // A module that is a value ties all its names, unless it was loaded by a computed one.
        let may_have_it = || match class {
            Some(class) => !is_own_code() || self.reaches(class, spelling.path),
            None => {
                is_own_code() && self.dialect.loaders.iter().any(|sign| spelling.source.contains_str(sign))
            }
        };
        let is_a_setting = || [":", "-"].iter().any(|sign| spelling.lead().trim_end().ends_with_str(sign));
        match spelling.medium {
            _ if spelling.is_a_file_name() || self.is_in_a_message(spelling) => false,
            _ if spelling.is_partial => !spelling.is_a_whole_name() && may_have_it(),
            Medium::Script => true,
            _ if spelling.is_in_a_snapshot() => true,
            Medium::Config if is_a_setting() => true,
            _ => !spelling.is_in_a_sentence(),
        }
    }
}
