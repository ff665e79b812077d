//! Adds comments to a program's text, or respells it, by a search and replace in its lines.

use fastrand::Rng;
use regex::Regex;

use crate::languages::Files;

/// The endings of the files that it is for, the slip or nothing, a pattern, and what replaces that.
type Rule = (&'static str, &'static str, &'static str, &'static str);

const ALL: &str = "py js ts go rs java cpp h";
const BRACED: &str = "js ts go rs java cpp h";

const COMMENTS: &[Rule] = &[
    ("py", "", r"^( *)(\S.*)", "$1# About this.\n$1$2"),
    ("py", "", r"\S$", "$0  # a remark"),
    ("py", "", r"^( *)(def|class) .*:$", "$0\n$1    \"\"\"What it is for.\"\"\""),
    (BRACED, "", r"^(\s*)(\S.*)", "$1// About this.\n$1$2"),
    (BRACED, "", r"\S$", "$0 // a remark"),
    (BRACED, "", r"^(\s*)(\S.*)", "$1/* About\n$1 * this. */\n$1$2"),
    (BRACED, "", r" \+ ", " + /* and */ "),
    ("py", "a line is commented out", r"^( *)(\S.*[^:])$", "$1# $2"),
    ("py", "the end of a line is", r" [+%] [^()]*$", "  #$0"),
    ("py", "it is in a string", r#""(\w+)"#, "\"$1  # a remark"),
    ("py", "it is a docstring with a field", r"^( *)def .*:$", "$0\n$1    f\"\"\"{print(1)}\"\"\""),
    ("py", "a docstring swallows a line", r"^( +)(print.*)", "$1\"\"\"About this.\n$1$2\"\"\""),
    (BRACED, "a line is commented out", r"^(\s*)(\S.*[;)])$", "$1// $2"),
    (BRACED, "it swallows a line", r"^(\s+)(\S.*[;)])$", "$1/* About this.\n$1$2 /* a remark */"),
    (BRACED, "it ends early", r"^(\s+)(\S.*[;)])$", "$1/* As in */ $2 /* above. */\n$0"),
    (BRACED, "it is in a string", r#""(\w+)"#, "\"$1 /* a remark */"),
    ("js ts go", "it has a line end", r"return ", "return /* the\n value */ "),
    ("js ts", "it has a line separator", r"^(\s+)(\S.*;)$", "$1// As in\u{2028}$2\n$0"),
    ("ts", "it is a directive", r"^(\s*)(\S.*;)$", "$1// @ts-expect-error\n$0"),
    ("go", "it is a directive", r"^package ", "//go:build ignore\n\n$0"),
    ("go", "it is a directive", r"^var ", "//go:embed data\n$0"),
    ("rs", "it nests", r"^(\s*)(\S.*)", "$1/* In src/*.rs. */\n$0"),
    ("rs", "it documents its surroundings", r"^(pub )?fn ", "//! About this.\n$0"),
    ("rs", "it documents nothing", r"^\}$", "    /// The end.\n    /* Of it. */\n}"),
    ("java", "it has an escaped line end", r"^(\s+)(\S.*;)$", "$1// As in \\u000a $2\n$0"),
    ("java", "it has a broken escape", r"^(\s*)(\S.*)", "$1// In C:\\users.\n$0"),
    ("cpp h", "it ends in a backslash", r"^(\s*)(\S.*;)$", "$1// In C:\\\n$0"),
];

const FORMAT: &[Rule] = &[
    ("py js ts", "", r#""([^"]*)""#, "'$1'"),
    ("py", "", r"^( *)(print\()(.*)\)$", "$1$2\n$1    $3,\n$1)"),
    ("py", "", r"^class (\w+):", "class $1():"),
    ("py", "", r#""app\."#, "\"app\" \"."),
    ("py go", "", r"return (.*[^{])$", "return ($1)"),
    ("js ts", "", r"return (.*);$", "return ($1)"),
    ("js ts", "", r"new (\w+)\(\)", "(new $1)"),
    ("js ts", "", r"\b9973\b", "9973.0"),
    ("go", "", r"\(\) int \{", "() (int) {"),
    ("js ts go rs java", "", r" \+ ", " +\n        "),
    ("java", "", "static final", "final static"),
    ("java", "", r#""(\d+) ""#, "\"$1\" + \" \""),
    ("rs", "", r"\|\| ([\w:]+\(\))", "|| { $1 }"),
    ("rs", "", r"(println.*)\);$", "$1,);"),
    ("rs", "", r"^( +)\((.*)\) %", "$1(($2)) %"),
    ("cpp", "", r#""(\d+) %d"#, "\"$1 \"\n        \"%d"),
    ("cpp h", "", r"^#(include|define)", "#  $1"),
    ("cpp", "", r" \+ ", "+"),
    (ALL, "brackets go", r"\((\d+ \+ .*)\) %", "$1 %"),
    (ALL, "brackets regroup", r"\((\d+ \+ [\w.:]+(\(\))?) \*", "(($1) *"),
    (ALL, "a number gets a zero", r"\b[1-7][0-7]\b", "0$0"),
    (ALL, "a string loses a space", r#"("\d+) "#, "$1"),
    (ALL, "a string gains a space", r#""(\w+)"#, "\" $1"),
    ("py go rs java cpp", "a number gets a point", r"\b9973\b", "9973.0"),
    ("py", "a comma makes a tuple", r"return (.*)", "return ($1,)"),
    ("py", "a line is indented less", r"^    (print.*)", "$1"),
    ("py", "a string becomes bytes", r#""[A-Za-z_.]+""#, "b$0"),
    ("py js ts go", "a line is cut after `return`", r"^(\s*)return ", "${1}return\n$1"),
    ("js ts", "a semicolon goes", r";$", ""),
    ("js ts", "brackets change what is constructed", r"new (\w+)\(\)\.(\w+)", "new $1.$2"),
    ("js ts", "a body gets braces", r"=> ([\w.]+\(\))", "=> { $1 }"),
    ("java", "a string is cut into a sum", r#""(\d+) " \+"#, "$1 + ' ' +"),
    ("rs", "a value gets a semicolon", r"\|\| ([\w:]+\(\))", "|| { $1; }"),
    ("rs", "a comma makes a tuple", r"\) %", ",) %"),
    ("cpp", "a macro gets parameters", r"^(#define \w+) (\d+)", "$1($2)"),
];

/// It names its places by their text, so that it still applies to a program that has shrunk.
#[derive(Clone)]
pub struct Rewrite {
    path: String,
    /// For the whole file.
    careful: Option<&'static Rule>,
    /// With the line that it is made in.
    slip: Option<(&'static Rule, String)>,
}

fn pattern(rule: &Rule) -> Regex {
    Regex::new(rule.2).unwrap()
}

/// A rule that fits, with a path and a line that it fits.
fn choose<'f>(
    rules: &'static [Rule],
    is_careful: bool,
    files: &[(&'f String, &'f String)],
    rng: &mut Rng,
) -> Option<(&'static Rule, &'f str, &'f str)> {
    let mut rules: Vec<&Rule> = rules.iter().filter(|rule| rule.1.is_empty() == is_careful).collect();
    rng.shuffle(&mut rules);
    rules.into_iter().find_map(|rule| {
        let is_for = |path: &str| rule.0.split(' ').any(|ending| path.rsplit('.').next() == Some(ending));
        let own = files.iter().filter(|(path, _)| is_for(path) && !path.ends_with(".d.ts"));
        let lines = own.flat_map(|(path, text)| text.lines().map(move |line| (rule, path.as_str(), line)));
        let pattern = std::cell::LazyCell::new(|| pattern(rule));
        rng.choice(lines.filter(|(.., line)| pattern.is_match(line)).collect::<Vec<_>>())
    })
}

/// A slip hides among careful edits of its file.
pub fn make(kind: &str, files: &Files, is_careful: bool, rng: &mut Rng) -> Option<Rewrite> {
    let (rules, mut files) = (if kind == "comments" { COMMENTS } else { FORMAT }, Vec::from_iter(files));
    let (rule, path, line) = choose(rules, is_careful, &files, rng)?;
    files.retain(|(other, _)| *other == path);
    let (careful, slip) = match is_careful {
        true => (Some(rule), None),
        false => (choose(rules, true, &files, rng).map(|(rule, ..)| rule), Some((rule, line.to_owned()))),
    };
    Some(Rewrite { path: path.to_owned(), careful, slip })
}

impl Rewrite {
    pub fn slip(&self) -> Option<&'static str> {
        self.slip.as_ref().map(|(rule, _)| rule.1)
    }

    pub fn apply(&self, mut files: Files) -> Files {
        let careful = self.careful.map(|rule| (pattern(rule), rule.3));
        let rewritten = |line: &str| match (&self.slip, &careful) {
            (Some((rule, place)), _) if line == place => format!("{}\n", pattern(rule).replace(line, rule.3)),
            (_, Some((pattern, new))) => format!("{}\n", pattern.replace_all(line, *new)),
            _ => format!("{line}\n"),
        };
        files.entry(self.path.clone()).and_modify(|text| *text = text.lines().map(rewritten).collect());
        files
    }
}
