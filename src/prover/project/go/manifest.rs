//! Reads a go.mod or a go.work, which share a syntax.

use bstr::ByteSlice;
use gomod_parser::GoMod;

/// Stands for a space within a quoted word, where the parser would end the word.
const SPACE: &str = "\0";

#[derive(Default)]
pub struct Manifest {
    /// Empty in a go.work.
    pub module: String,
    pub go: Option<String>,
    /// In order of key.
    pub debug_settings: Vec<(String, String)>,
    /// Each module, with its version.
    pub requirements: Vec<(String, String)>,
    pub replacements: Vec<Replacement>,
    /// The folders of a workspace's modules, as they are written.
    pub uses: Vec<String>,
    pub tools: Vec<String>,
}

pub struct Replacement {
    pub module: String,
    /// The only version that is replaced.
    pub version: Option<String>,
    pub target: Target,
}

pub enum Target {
    /// As it is written.
    Folder(String),
    /// With its version.
    Module(String),
}

/// The words and brackets of a line, up to any comment.
fn words(line: &str) -> Result<Vec<String>, String> {
    let (mut words, mut rest) = (Vec::new(), line.trim_start());
    while let Some(first) = rest.chars().next().filter(|_| !rest.starts_with("//")) {
        let split = if let Some(quoted) = rest.strip_prefix(['"', '`']) {
            quoted.split_once(first).filter(|(word, _)| first == '`' || !word.contains('\\'))
        } else if matches!(first, '(' | ')') {
            rest.split_at_checked(1)
        } else {
            let ends = [rest.find(|c: char| c.is_whitespace() || c == '(' || c == ')'), rest.find("//")];
            rest.split_at_checked(ends.into_iter().flatten().min().unwrap_or(rest.len()))
        };
        let (word, after) = split.ok_or("it has a string that is not closed, or that has an escape")?;
        words.push(word.replace(' ', SPACE));
        rest = after.trim_start();
    }
    Ok(words)
}

/// Each directive on a line of its own. The parser knows no quotes, and only some blocks and comments.
fn directives(text: &str) -> Result<Vec<(String, String)>, String> {
    let (mut found, mut block) = (Vec::new(), None::<String>);
    for line in text.trim_start_matches('\u{feff}').lines() {
        let words = words(line)?;
        match (&block, words.iter().map(String::as_str).collect::<Vec<_>>().as_slice()) {
            (_, []) | (None, [_, "(", ")"]) => {}
            (None, [verb, "("]) => block = Some((*verb).to_owned()),
            (Some(_), [")"]) => block = None,
            (Some(verb), arguments) => found.push((verb.clone(), arguments.join(" "))),
            (None, [verb, arguments @ ..]) => found.push(((*verb).to_owned(), arguments.join(" "))),
        }
    }
    block.map_or(Ok(found), |verb| Err(format!("its `{verb}` block is not closed")))
}

impl Manifest {
    /// The error says why it cannot be read.
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        let mut manifest = Self::default();
        for (verb, arguments) in directives(&bytes.to_str_lossy())? {
            match verb.as_str() {
                "use" => manifest.uses.push(arguments.replace(SPACE, " ")),
                // These choose versions and tool chains, and never a folder.
                "exclude" | "retract" | "toolchain" | "ignore" => {}
                _ => {
                    let line = format!("{verb} {arguments}\n");
                    manifest.add(line.parse().map_err(|_| format!("`{}` is no directive", line.trim()))?);
                }
            }
        }
        manifest.debug_settings.sort();
        Ok(manifest)
    }

    fn add(&mut self, directive: GoMod) {
        self.module.push_str(&directive.module);
        self.go = directive.go.or(self.go.take());
        self.debug_settings.extend(directive.godebug);
        self.tools.extend(directive.tool);
        let required = directive.require.into_iter().map(|required| required.module);
        self.requirements.extend(required.map(|module| (module.module_path, module.version)));
        self.replacements.extend(directive.replace.into_iter().map(|replaced| Replacement {
            module: replaced.module_path,
            version: replaced.version,
            target: match replaced.replacement {
                gomod_parser::Replacement::FilePath(path) => Target::Folder(path.replace(SPACE, " ")),
                gomod_parser::Replacement::Module(other) => {
                    Target::Module(format!("{} {}", other.module_path, other.version))
                }
            },
        }));
    }

    /// `1.21.3` and `1.21rc1` are both 1.21. With no `go` line, the go command takes 1.16.
    pub fn language_version(&self) -> String {
        let numbers = self.go.as_deref().unwrap_or("1.16").split(|c: char| !c.is_ascii_digit());
        numbers.take(2).collect::<Vec<_>>().join(".")
    }
}
