//! Gradle's scripts are programs, so only their plain declarations are read.

use std::borrow::Cow;

use bstr::ByteSlice;

use super::lexer::{Lexeme, Sort, code};
use super::maven::Filter;
use crate::prover::paths;
use crate::prover::tree::Snapshot;
use crate::prover::words::is_among;

const SCRIPTS: [&str; 2] = ["build.gradle", "build.gradle.kts"];
const SETTINGS: [&str; 2] = ["settings.gradle", "settings.gradle.kts"];
const SOURCE_CALLS: [&str; 3] = ["srcDir", "srcDirs", "setSrcDirs"];
/// Real scripts are shallower, and each statement has a copy of the blocks around it.
const DEEPEST_BLOCK: usize = 8;
const LEVEL_SETTINGS: [&str; 3] = ["sourceCompatibility", "languageVersion", "release"];
/// Gradle's own plugins that leave the compiler alone.
const PLAIN_PLUGINS: [&str; 10] = [
    "application",
    "base",
    "eclipse",
    "idea",
    "jacoco",
    "java",
    "java-library",
    "maven",
    "maven-publish",
    "signing",
];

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

pub fn is_script(name: &str) -> bool {
    SCRIPTS.contains(&name) || SETTINGS.contains(&name)
}

/// The strings in the file at `path`, if it is a settings script, that are not the path of a project with a script.
/// Most never were, so only one that joins them says anything.
pub fn missing_projects(side: &Snapshot, path: &str) -> Vec<String> {
    let source =
        SETTINGS.contains(&paths::name(path)).then(|| side.bytes(path)).flatten().unwrap_or_default();
    let is_there = |project: &String| {
        paths::follow(paths::folder(path), &project.replace(':', "/"))
            .is_some_and(|folder| script(side, &folder).is_some())
    };
    let literals = code(&source).filter(|lexeme| lexeme.sort == Sort::Literal);
    literals.map(|literal| unquoted(&literal).into_owned()).filter(|project| !is_there(project)).collect()
}

fn unquoted<'a>(lexeme: &Lexeme<'a>) -> Cow<'a, str> {
    lexeme.text.trim_with(|c| c == '"' || c == '\'').to_str_lossy()
}

pub fn script(side: &Snapshot, folder: &str) -> Option<String> {
    SCRIPTS.iter().map(|name| paths::join(folder, name)).find(|path| side.has_file(path))
}

/// The words and strings of each statement in a folder's script, after those that open the blocks around it.
fn statements(side: &Snapshot, folder: &str) -> Vec<(Vec<String>, Vec<String>)> {
    let source = script(side, folder).and_then(|path| side.bytes(&path)).unwrap_or_default();
    let (mut all, mut blocks, mut words) = (Vec::new(), Vec::<Vec<String>>::new(), Vec::new());
    let mut lexemes = code(&source);
    while let Some(lexeme) = lexemes.next() {
        words.extend((lexeme.sort != Sort::Sign).then(|| unquoted(&lexeme).into_owned()));
        let ends_its_line = lexemes.peek().is_none_or(|next| {
            !next.is("{") && source.get(lexeme.start..next.start).unwrap_or_default().contains(&b'\n')
        });
        let is_continued = lexeme.is(",") || lexeme.is("(") || lexeme.is("[");
        let ends = lexeme.is("{") || lexeme.is("}") || lexeme.is(";") || (ends_its_line && !is_continued);
        if ends && !words.is_empty() && blocks.len() <= DEEPEST_BLOCK {
            all.push((blocks.concat(), words.clone()));
        }
        match lexeme.text {
            b"{" => blocks.push(std::mem::take(&mut words)),
            b"}" => _ = blocks.pop(),
            _ => {}
        }
        if ends {
            words.clear();
        }
    }
    all
}

/// The folders that the script gives to a source set's Java code, as `sourceSets.main.java.srcDir("src")` does.
pub fn source_folders(side: &Snapshot, folder: &str, set: &str) -> Vec<String> {
    let folders = |(blocks, words): (Vec<String>, Vec<String>)| {
        let mut whole = [blocks, words].concat();
        whole.retain(|word| !matches!(word.as_str(), "named" | "getByName" | "listOf"));
        match whole.as_slice() {
            [sets, name, language, call, folders @ ..]
                if sets == "sourceSets"
                    && name == set
                    && language == "java"
                    && SOURCE_CALLS.contains(&call.as_str()) =>
            {
                folders.to_vec()
            }
            _ => Vec::new(),
        }
    };
    statements(side, folder).into_iter().flat_map(folders).collect()
}

/// The patterns of each `include` and `exclude` that may be about sources or tests.
pub fn filters(side: &Snapshot, folder: &str) -> Vec<Filter> {
    let of_statement = |(blocks, words): (Vec<String>, Vec<String>)| {
        let whole = [blocks, words].concat();
        let is_for_running =
            !whole.iter().any(|word| word == "sourceSets" || word.to_lowercase().contains("compile"));
        let patterns = whole.into_iter().skip_while(|word| !matches!(word.as_str(), "include" | "exclude"));
        patterns
            .filter(|word| word.contains(['*', '/']))
            .map(move |pattern| Filter { pattern, is_for_running })
    };
    statements(side, folder).into_iter().flat_map(of_statement).collect()
}

/// The numbers in whatever sets the version of the language, under any condition.
pub fn level(side: &Snapshot, folder: &str) -> Option<String> {
    let sets_it = |word: &String| LEVEL_SETTINGS.contains(&word.as_str());
    let settings = statements(side, folder).into_iter().filter(|(_, words)| words.iter().any(sets_it));
    let numbers = settings.filter_map(|(_, words)| {
        let number = words.last()?.rsplit(['.', '_']).next()?;
        number.parse::<u8>().is_ok().then(|| number.to_owned())
    });
    numbers.reduce(|one, other| format!("{one} or {other}"))
}

/// Those of the script's own `dependencies` block. One under a condition is left out.
pub fn dependencies(side: &Snapshot, folder: &str) -> Vec<Dependency> {
    let has_settings = |outer: &&str| SETTINGS.iter().any(|name| side.has_file(&paths::join(outer, name)));
    let root = [folder].into_iter().chain(paths::ancestors(folder)).find(has_settings).unwrap_or_default();
    let declared = statements(side, folder).into_iter().filter(|(blocks, _)| *blocks == ["dependencies"]);
    declared.filter_map(|(_, words)| dependency(&words, root)).collect()
}

fn dependency(words: &[String], root: &str) -> Option<Dependency> {
    let (configuration, notation) = words.split_first()?;
    let project = match notation {
        [call, path] | [call, _, path] if call == "project" => path.strip_prefix(':'),
        _ => None,
    };
    Some(Dependency {
        configuration: configuration.clone(),
        notation: notation.join("."),
        module: project.and_then(|path| paths::follow(root, &path.replace(':', "/"))),
    })
}

/// Whether a statement sets the compiler up with a value or under a condition that only running it would show.
fn is_computed(words: &[&str]) -> bool {
    let after = |names: &[&str]| {
        words.iter().rposition(|word| names.contains(word)).and_then(|at| words.get(at + 1..))
    };
    let is_a_number = |word: &&str| word.ends_with(|c: char| c.is_ascii_digit());
    let is_a_flag = |word: &&str| {
        (word.starts_with('-') && !word.contains('$')) || matches!(*word, "add" | "addAll" | "listOf")
    };
    let (level, arguments) = (after(&LEVEL_SETTINGS), after(&["compilerArgs", "compilerArgumentProviders"]));
    level.and_then(<[_]>::last).is_some_and(|value| !is_a_number(value))
        || arguments.is_some_and(|values| !values.iter().all(is_a_flag))
        || (level.or(arguments).is_some() && is_conditional(words))
}

fn is_conditional(words: &[&str]) -> bool {
    words.iter().any(|word| matches!(*word, "if" | "else" | "when" | "switch" | "configure"))
}

/// What a project's script may set up for the compiler, in the form of Maven's settings. Logic that is not read,
/// such as a plugin's, stands for itself.
pub fn compiler(side: &Snapshot, folder: &str) -> Vec<String> {
    let setting = |words: Vec<String>| match words.iter().map(String::as_str).collect::<Vec<_>>().as_slice() {
        ["dependencies", "annotationProcessor", rest @ ..] => Some(format!("processor={}", rest.join("."))),
        ["plugins", "alias", path @ ..] => Some(format!("logic={}", path.join("."))),
        ["plugins", "id" | "kotlin", plugin, ..] | [.., "apply", "plugin", plugin] => {
            (!PLAIN_PLUGINS.contains(plugin)).then(|| format!("logic={plugin}"))
        }
        ["apply", "from", .., path] => Some(format!("logic={}", paths::name(path))),
        all if is_computed(all) => Some(format!("logic={}", all.join(" "))),
        all if all.contains(&"compilerArgs") => Some(format!("arg={}", all.join(" "))),
        _ => None,
    };
    let own = statements(side, folder).into_iter().map(|(blocks, words)| [blocks, words].concat());
    let mut settings: Vec<String> = own.filter_map(setting).collect();
    for (blocks, words) in
        paths::ancestors(folder).filter(|outer| *outer != folder).flat_map(|outer| statements(side, outer))
    {
        let heads: Vec<&str> = blocks.iter().map(String::as_str).collect();
        let whole = [&*blocks, &words].concat();
        // A script above may set one project up by its name, or pick some in a way that only running it shows.
        settings.extend(match heads.as_slice() {
            ["project", path, ..] if path.rsplit(':').next() == Some(paths::name(folder)) => {
                setting(whole.into_iter().skip(2).collect())
            }
            ["allprojects" | "subprojects" | "configure", ..] if is_conditional(&heads) => setting(whole)
                .filter(|it| it.starts_with("logic="))
                .map(|_| format!("logic=what a script above computes for {folder}")),
            _ => None,
        });
    }
    settings
}

/// What a project's own script says in the block of its tests, other than which files they are.
pub fn runner(side: &Snapshot, folder: &str) -> Vec<String> {
    const GIVEN: &str =
        "environment jvmArgs systemProperties systemProperty useJUnitPlatform useTestNG workingDir";
    let own = statements(side, folder).into_iter().map(|(blocks, words)| [blocks, words].concat());
    let setting = |words: Vec<String>| {
        let start = words.iter().position(|word| is_among(GIVEN, word))?;
        let is_of_tests = words.get(..start)?.iter().any(|word| word.eq_ignore_ascii_case("test"));
        is_of_tests.then(|| words.iter().skip(start).cloned().collect::<Vec<_>>().join(" "))
    };
    own.filter_map(setting).collect()
}
