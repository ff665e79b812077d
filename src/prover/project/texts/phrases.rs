//! Divides text into what may be a path, a pattern or a qualified name, and what lies between.

use std::borrow::Cow;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::media::Medium;
use crate::prover::model::{File, Span, Token, TokenKind};
use crate::prover::paths;
use crate::prover::words::is_word_byte;
use crate::text;

/// How much of a line around a phrase is looked at, so that one long line is not quadratic work.
pub(super) const REACH: usize = 400;

/// A part of a file.
#[derive(Clone)]
pub struct Passage<'t> {
    pub file: &'t str,
    pub source: &'t [u8],
    pub span: Span,
    pub medium: Medium,
}

/// Where a path starts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Base {
    /// Its medium decides.
    Unsaid,
    /// At a slash, which is the top of the tree, of a site or of a machine.
    Slash,
    Variable,
    OwnFolder,
}

#[derive(Clone)]
pub struct Phrase<'t> {
    pub at: Passage<'t>,
    /// Without its base, and with no backslash.
    pub word: Cow<'t, str>,
    pub base: Base,
    /// Code puts it together as a path.
    pub is_built: bool,
}

const OWN_FOLDER: &str = r#"(?x-u)
    (\$\(|`) \s* dirname \s+ (--\s+)? "? \$\{? (0|BASH_SOURCE(\[0\])?) \}? "? \s* (\)|`) "?
    | \$\{ (0|BASH_SOURCE(\[0\])?) %/\*\} "?
    | \$PSScriptRoot | \$\{CMAKE_CURRENT_(LIST|SOURCE)_DIR\}"#;

impl<'t> Passage<'t> {
    pub fn whole(file: &'t str, source: &'t [u8], medium: Medium) -> Self {
        Self { file, source, span: 0..source.len(), medium }
    }

    pub fn of_token(file: &'t File, token: Token) -> Self {
        let medium = if token.kind == TokenKind::Text { Medium::Code } else { Medium::Comment };
        Self { file: &file.path, source: &file.source, span: token.span(), medium }
    }

    /// From 1.
    pub fn line(&self) -> usize {
        self.source.get(..self.span.start).unwrap_or_default().find_iter("\n").count() + 1
    }

    pub fn line_text(&self) -> &'t [u8] {
        self.with_later_lines().lines().next().unwrap_or_default()
    }

    pub fn with_later_lines(&self) -> &'t [u8] {
        self.source.get(self.span.start - self.before().len()..).unwrap_or_default()
    }

    pub fn part(&self, span: Span) -> Self {
        Self { span, ..*self }
    }

    pub fn text(&self) -> &'t [u8] {
        self.source.get(self.span.clone()).unwrap_or_default()
    }

    /// What stands before it on its line.
    pub(super) fn before(&self) -> &'t [u8] {
        let near =
            self.source.get(self.span.start.saturating_sub(REACH)..self.span.start).unwrap_or_default();
        near.rsplit_once_str("\n").map_or(near, |(_, line)| line)
    }

    /// What follows it, up to and beyond the end of its line.
    pub(super) fn after(&self) -> &'t [u8] {
        let rest = self.source.get(self.span.end..).unwrap_or_default();
        rest.get(..REACH).unwrap_or(rest)
    }

    pub fn lines(&self) -> impl Iterator<Item = Self> {
        self.text().lines_with_terminator().scan(self.span.start, |start, line| {
            *start += line.len();
            Some(self.part(*start - line.len()..*start))
        })
    }

    fn byte(&self, at: usize) -> u8 {
        self.source.get(at).filter(|_| self.span.contains(&at)).copied().unwrap_or(b' ')
    }

    /// How many bytes at `at` continue the run that began at `start`.
    fn step(&self, start: usize, at: usize) -> usize {
        let is_for_tools = !matches!(self.medium, Medium::Prose | Medium::Comment);
        let (last, next) = (self.byte(at.wrapping_sub(1)), self.byte(at + 1));
        let follows_a_word = at > start && is_word_byte(last);
        let so_far = || self.source.get(start..at).unwrap_or_default();
        match self.byte(at) {
            b'.' | b'/' | b'-' => 1,
            b'*' => usize::from(is_for_tools),
            b'%' => usize::from(is_for_tools && next == b'.'),
            b'#' => usize::from(
                next.is_ascii_alphabetic() && !so_far().ends_with(b".md") && !so_far().starts_with(b"//"),
            ),
            b'$' => usize::from(follows_a_word && next.is_ascii_uppercase()),
            b':' if follows_a_word && next == b':' && so_far().find_byteset(b"./").is_none() => 2,
            b'\\' if next == b'.' && follows_a_word => 1,
            b'\\' if next == b'\\' && follows_a_word && self.byte(at + 3).is_ascii_alphanumeric() => 2,
            b'\\' => usize::from(at > start && is_word_byte(next) && self.medium != Medium::Code),
            b'{' if so_far().ends_with(b"*.") || (next == b'.' && so_far().contains(&b'*')) => {
                let choices = self.part(at..at).after().iter().position(|byte| *byte == b'}');
                choices.map_or(0, |length| length + 1)
            }
            byte => usize::from(is_word_byte(byte)),
        }
    }

    fn runs(&self) -> impl Iterator<Item = Span> {
        let mut at = self.span.start;
        std::iter::from_fn(move || {
            while at < self.span.end {
                let start = at;
                // No path is this long, and each step looks back over the run.
                while at < self.span.end.min(start + REACH)
                    && let step @ 1.. = self.step(start, at)
                {
                    at = self.span.end.min(at + step);
                }
                let run = self.source.get(start..at).unwrap_or_default();
                let ends_in_dots =
                    run.rsplit_str("/").next().is_some_and(|last| last.iter().all(|c| *c == b'.'));
                let kept = if ends_in_dots { run } else { run.trim_end_with(|c| ".-:".contains(c)) };
                if !kept.is_empty() {
                    return Some(start..start + kept.len());
                }
                // A variable's name and an escape's letter are no part of what follows.
                at += match self.byte(at) {
                    b'$' => 1 + (at + 1..).take_while(|at| is_word_byte(self.byte(*at))).count(),
                    b'\\' if b"nrt".contains(&self.byte(at + 1)) => 2,
                    _ => usize::from(at == start),
                };
            }
            None
        })
    }

    /// A URL is none of them, and nor is the end of an element.
    pub fn phrases(&self) -> impl Iterator<Item = Phrase<'t>> {
        self.runs().filter_map(|span| {
            let run = self.part(span.clone());
            let sign = match run.text() {
                [b'/', b'/', ..] if says!(run.before(), r"(?-u)\b(ext|cfg|file):$") => 2,
                [b'm', b'y', b'p', b'y', b'-', _, ..] if run.before() == b"[" => 5,
                [b'-', b'm', rest @ ..] if rest.contains(&b'.') => 2,
                [b'-', _, ..] if run.before().ends_with(b":") => 1,
                [b'-', b'I' | b'L', _, ..] => 2,
                [b'-', b'r' | b'c', rest @ ..] if rest.ends_with(b".txt") => 2,
                // A link into a repository's newest tree.
                [b'/', b'/', ..] if matches!(self.medium, Medium::Prose | Medium::Comment) => {
                    static TREE: LazyLock<Regex> =
                        LazyLock::new(|| text::byte_pattern(r"(?-u)/(blob|tree)/(main|master|HEAD)/"));
                    TREE.find(run.text()).map_or(0, |found| found.end() - 1)
                }
                // A pickle names a class in two lines.
                [b'c', _, ..]
                    if says!(run.before(), r#"(?-u)\bb["'](\\x\w\w)*$"#)
                        && run.after().starts_with(b"\\n") =>
                {
                    1
                }
                _ => 0,
            };
            let at = self.part(span.start + sign..span.end);
            let (lead, text) = (at.before(), at.text());
            let is_an_end_tag =
                text.starts_with(b"/") && lead.ends_with(b"<") && at.after().starts_with(b">");
            if is_an_end_tag || (text.starts_with(b"//") && lead.ends_with(b":")) {
                return None;
            }
            let folder = text.strip_suffix(b"...").filter(|folder| folder.ends_with(b"/"));
            let mut word = folder.unwrap_or(text).trim_start_with(|c| c == '/').to_str_lossy();
            if word.contains('\\') {
                word = word.replace("\\\\", "/").replace("\\.", ".").replace('\\', "/").into();
            }
            let base = if text.starts_with(b"/") { at.base_before_a_slash() } else { Base::Unsaid };
            let is_shown = paths::has_ending(at.file, &["html", "htm"])
                && says!(lead, r"(?-u)<(h\d|p|li|td|a|b|code|span|div|title)\b[^<>]*>[^<{]*$");
            let at = Self { medium: if is_shown { Medium::Prose } else { at.medium.after(lead) }, ..at };
            Some(Phrase { at, word, base, is_built: false })
        })
    }

    fn base_before_a_slash(&self) -> Base {
        static OWN: LazyLock<Regex> = LazyLock::new(|| text::byte_pattern(OWN_FOLDER));
        static VARIABLE: LazyLock<Regex> =
            LazyLock::new(|| text::byte_pattern(r#"(?-u)(\$\w+"?|[})]"?|<rootDir>|\+\s*["'])$"#));
        let lead = self.before();
        match OWN.find_iter(lead).last() {
            Some(own) if own.end() == lead.len() => Base::OwnFolder,
            _ if VARIABLE.is_match(lead) => Base::Variable,
            _ => Base::Slash,
        }
    }

    /// The text between its phrases.
    pub fn frame(&self) -> Vec<&'t [u8]> {
        let (mut pieces, mut start) = (Vec::new(), self.span.start);
        for phrase in self.phrases() {
            pieces.push(self.part(start..phrase.at.span.start).text());
            start = phrase.at.span.end;
        }
        pieces.push(self.part(start..self.span.end).text());
        pieces
    }

    /// Where a script asks for its own place, and does not go on to spell a path from there.
    pub fn own_places(&self) -> Vec<Phrase<'t>> {
        static OWN: LazyLock<Regex> = LazyLock::new(|| text::byte_pattern(OWN_FOLDER));
        static PLACE: LazyLock<Regex> = LazyLock::new(|| {
            text::byte_pattern(
                r"(?x-u) (dirname|realpath|readlink) [^\n]* \$\{?0 | \$\{0% | BASH_SOURCE | %~dp0 | PSScriptRoot
                | MAKEFILE_LIST | FindBin | __(?i:dir|file)__ | __dirname | import\.meta\.(url|dirname)",
            )
        });
        let mut places = Vec::new();
        for line in self.lines().filter(|line| PLACE.is_match(line.text())) {
            let (text, steps) = (line.text(), line.text().find_iter("dirname").count());
            let goes_on = OWN.find(text).is_some_and(|own| text.get(own.end()) == Some(&b'/'));
            let at = Self { medium: self.medium.after(text.get(..2).unwrap_or_default()), ..line };
            let phrase = |word: String| Phrase {
                at: at.clone(),
                word: word.into(),
                base: Base::OwnFolder,
                is_built: true,
            };
            places.extend((!goes_on || steps > 1).then(|| phrase(".".to_owned())));
            places.extend((steps > 1).then(|| phrase("../".repeat(steps - 1))));
        }
        places
    }
}

impl Phrase<'_> {
    pub fn is_prose(&self) -> bool {
        self.at.medium == Medium::Prose
    }

    /// Whether it is a word like any other, with nothing of a path or a qualified name about it.
    pub fn is_bare(&self) -> bool {
        self.base == Base::Unsaid && !self.word.contains(['/', '.', ':', '#', '*'])
    }

    pub fn is_a_pattern(&self) -> bool {
        self.word.contains(['*', '%'])
    }

    /// Whether it stands for a package and for all those below it.
    pub fn is_recursive(&self) -> bool {
        self.at.text().ends_with(b"/...")
    }

    /// The wildcards that it ends in.
    pub fn wildcards(&self) -> &str {
        self.word.get(self.word.trim_end_matches(['.', '*']).len()..).unwrap_or_default()
    }

    /// The names in it, whatever parts them.
    pub fn names(&self) -> Vec<&str> {
        self.word.split(['/', '.', ':', '#', '$']).filter(|name| !name.is_empty()).collect()
    }
}
