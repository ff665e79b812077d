//! Colours for the page. It goes by the look of the text alone, so it works on any line of any version of a file.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::text;

const KEYWORDS: &str = "False None Self True abstract and as assert async await auto bool break case catch chan char \
    class const constexpr continue crate def default defer del delete do done double dyn elif else end enum esac except \
    export extends extern false fi final finally float fn for from func function global go goto if impl implements \
    import in inline instanceof int interface is lambda let local long loop match mod mut namespace new nil not null \
    nullptr of operator or override package pass private protected pub public raise range readonly return self \
    sizeof static struct super switch template then this throw throws trait true try type typedef typename typeof \
    undefined unsafe unsigned use using var virtual void where while with yield";

const SLASHES: &str = r"//[^\n]*|/\*(?s:.*?)\*/";
const HASHES: &str = r"(?m:(?:^|[ \t])#[^\n]*)";
const QUOTES: &str = r#""(?:[^"\\\n]|\\(?s:.))*"|'(?:[^'\\\n]|\\.)*'"#;
const TRIPLES: &str = "(?s:\"\"\".*?\"\"\"|\'\'\'.*?\'\'\')";
const BACKTICKS: &str = r"`[^`]*`";
/// A lone apostrophe starts a lifetime.
const RUST_QUOTES: &str = r##"r#"(?s:.*?)"#|"(?s:[^"\\]|\\.)*"|'(?:[^'\\\n]|\\[^\n][^'\n]{0,8})'"##;

/// The endings of some languages, and what their comments and strings look like.
const LOOKS: [(&str, &[&str], &[&str]); 6] = [
    ("rs", &[SLASHES], &[RUST_QUOTES]),
    (
        "c cc cpp cs css cu cxx dart gradle h hh hpp java json kt m mm php proto scala scss swift",
        &[SLASHES],
        &[TRIPLES, QUOTES],
    ),
    ("cjs cts go js jsx mjs mts ts tsx", &[SLASHES], &[BACKTICKS, QUOTES]),
    ("bazel bzl py pyi pyx toml", &[HASHES], &[TRIPLES, QUOTES]),
    ("am bash cmake mk pl r rb sh yaml yml zsh", &[HASHES], &[QUOTES]),
    ("hs lua sql", &[r"--[^\n]*"], &[QUOTES]),
];

/// The spans of a file that have a colour, in order, each with its class in the style sheet.
#[derive(Default)]
pub struct Colours(Vec<(Range<usize>, &'static str)>);

impl Colours {
    pub fn of(path: &str, source: &[u8]) -> Self {
        static PATTERNS: LazyLock<Vec<(&str, Regex)>> = LazyLock::new(|| {
            let pattern = |(endings, comments, strings): (&'static str, &[&str], &[&str])| {
                let (comments, strings) = (comments.join("|"), strings.join("|"));
                (
                    endings,
                    text::byte_pattern(
                        format!(r"(?-u)({comments})|({strings})|\b(\d[\w.]*)|\w+(\()?").leak(),
                    ),
                )
            };
            LOOKS.into_iter().map(pattern).collect()
        });
        let ending = path.rsplit_once('.').map_or("", |(_, ending)| ending);
        let Some((_, pattern)) =
            PATTERNS.iter().find(|(endings, _)| endings.split(' ').any(|own| own == ending))
        else {
            return Self::default();
        };
        let coloured = pattern.captures_iter(source).filter_map(|found| {
            let (span, is_called) = (found.get_match().range(), found.get(4).is_some());
            let span = span.start..span.end - usize::from(is_called);
            let word = &source[span.clone()];
            let class = match [1, 2, 3].map(|group| found.get(group).is_some()) {
                [true, ..] => "c",
                [_, true, _] => "s",
                [.., true] => "d",
                _ if KEYWORDS.split_whitespace().any(|keyword| keyword.as_bytes() == word) => "k",
                _ if is_called => "f",
                _ => word.first()?.is_ascii_uppercase().then_some("t")?,
            };
            Some((span, class))
        });
        Self(coloured.collect())
    }

    pub fn at(&self, offset: usize) -> Option<&'static str> {
        let (span, class) = self.0.get(self.0.partition_point(|(span, _)| span.end <= offset))?;
        span.contains(&offset).then_some(class)
    }
}
