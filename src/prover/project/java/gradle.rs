//! Gradle's scripts are programs, so only their plain declarations of dependencies are read.

use bstr::ByteSlice;

use super::lexer::{Lexeme, Sort, code};
use crate::prover::paths;
use crate::prover::tree::Snapshot;

const SCRIPTS: [&str; 2] = ["build.gradle", "build.gradle.kts"];
const SETTINGS: [&str; 2] = ["settings.gradle", "settings.gradle.kts"];

pub struct Dependency {
    /// `implementation`, `testImplementation`, …
    pub configuration: String,
    /// The rest of its line, without quotes, brackets and white space.
    pub notation: String,
    /// The folder of the project that it names, if it does.
    pub module: Option<String>,
}

impl Dependency {
    pub fn is_for(&self, is_test: bool) -> bool {
        matches!(
            self.configuration.as_str(),
            "api" | "implementation" | "compile" | "compileOnly" | "compileOnlyApi"
        ) || is_test
            && matches!(self.configuration.as_str(), "testImplementation" | "testCompile" | "testCompileOnly")
    }

    /// Whether the users of the project get it too.
    pub fn is_passed_on(&self) -> bool {
        matches!(self.configuration.as_str(), "api" | "compile" | "compileOnlyApi")
    }
}

pub fn script(side: &Snapshot, folder: &str) -> Option<String> {
    SCRIPTS.iter().map(|name| paths::join(folder, name)).find(|path| side.has_file(path))
}

/// Those of the script's own `dependencies` block. One under a condition is left out.
pub fn dependencies(side: &Snapshot, folder: &str) -> Vec<Dependency> {
    let Some((source, path)) = script(side, folder).and_then(|path| Some((side.bytes(&path)?, path))) else {
        return Vec::new();
    };
    let has_settings = |outer: &&str| SETTINGS.iter().any(|name| side.has_file(&paths::join(outer, name)));
    let root = paths::ancestors(&path).find(has_settings).unwrap_or_default();
    let (mut depth, mut is_inside, mut declared) = (0_usize, false, Vec::new());
    let mut previous: Option<Lexeme> = None;
    for lexeme in code(&source) {
        if lexeme.is("{") {
            is_inside |= depth == 0 && previous.is_some_and(|word| word.is("dependencies"));
            depth += 1;
        } else if lexeme.is("}") {
            depth = depth.saturating_sub(1);
            is_inside &= depth > 0;
        } else if is_inside && depth == 1 {
            declared.push(lexeme);
        }
        previous = Some(lexeme);
    }
    let is_one_statement = |one: &Lexeme, next: &Lexeme| {
        !one.is(";") && !source.get(one.start..next.start).unwrap_or_default().contains(&b'\n')
    };
    declared.chunk_by(is_one_statement).filter_map(|statement| dependency(statement, root)).collect()
}

fn dependency(statement: &[Lexeme], root: &str) -> Option<Dependency> {
    let parts = statement.iter().filter(|lexeme| lexeme.sort != Sort::Sign);
    let parts: Vec<_> =
        parts.map(|part| part.text.trim_with(|c| c == '"' || c == '\'').to_str_lossy()).collect();
    let (configuration, notation) = parts.split_first()?;
    let project = match notation {
        [call, path] | [call, _, path] if call == "project" => path.strip_prefix(':'),
        _ => None,
    };
    Some(Dependency {
        configuration: configuration.to_string(),
        notation: notation.join("."),
        module: project.and_then(|path| paths::follow(root, &path.replace(':', "/"))),
    })
}
