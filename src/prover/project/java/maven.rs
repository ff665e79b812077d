//! `pom.xml`: a module's source folders, compiler settings and dependencies, with what its parents give it.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use bstr::ByteSlice;
use roxmltree::{Document, Node, ParsingOptions};
use rustc_hash::FxHashMap;

use crate::prover::paths::{self, TreePath};
use crate::prover::tree::Snapshot;

pub const FILE_NAME: &str = "pom.xml";
/// The parser recurses for each open tag. The largest public lists of dependencies have a third of this.
const MOST_TAGS: usize = 50_000;
/// Of a chain of parents, and of the properties in one value. It also ends a cycle.
const MOST_STEPS: usize = 32;
const RUNNERS: [&str; 2] = ["maven-failsafe-plugin", "maven-surefire-plugin"];
/// Their settings that a test can tell, or that decide whether it runs.
#[rustfmt::skip]
const GIVEN_TO_TESTS: [&str; 9] = [
    "argLine", "environmentVariables", "excludedGroups", "groups", "properties", "skipTests", "systemProperties",
    "systemPropertyVariables", "workingDirectory",
];

#[derive(Clone)]
pub struct Dependency {
    pub group: String,
    pub artifact: String,
    /// Empty for the default, `compile`.
    pub scope: String,
    /// It is on the module's tests, and not on its main code.
    pub is_on_tests: bool,
    pub is_optional: bool,
    /// The artifacts that it does not bring along.
    pub exclusions: Vec<String>,
}

impl Dependency {
    pub fn is_for(&self, is_test: bool) -> bool {
        is_test || !matches!(self.scope.as_str(), "test" | "runtime")
    }

    /// Whether the users of the module get it too.
    pub fn is_passed_on(&self) -> bool {
        matches!(self.scope.as_str(), "" | "compile") && !self.is_optional
    }
}

#[derive(Clone, Default)]
pub struct Pom {
    /// Its properties, and its other settings under the names by which a `${…}` gets them.
    values: BTreeMap<String, String>,
    parent_path: Option<String>,
    modules: Vec<String>,
    /// Those of profiles are left out, since a build may not have them.
    dependencies: Vec<Dependency>,
    managed: Vec<Dependency>,
    /// Those of profiles too.
    pub filters: Vec<Filter>,
    /// Every setting of the compiler, those of profiles too, as `name=value`.
    pub compiler: Vec<String>,
    /// The same for the runners of tests, without their patterns.
    pub runner: Vec<String>,
}

/// A pattern by which a build picks or leaves out source files, or only tests to run.
#[derive(Clone)]
pub struct Filter {
    pub pattern: String,
    pub is_for_running: bool,
}

fn child<'a>(node: Node<'a, 'a>, path: &str) -> Option<Node<'a, 'a>> {
    path.split('.')
        .try_fold(node, |outer, name| outer.children().find(|inner| inner.tag_name().name() == name))
}

fn content(node: Node) -> String {
    node.children().filter(Node::is_text).filter_map(|part| part.text()).collect::<String>().trim().to_owned()
}

fn text(node: Node, path: &str) -> String {
    child(node, path).map(content).unwrap_or_default()
}

fn elements<'a>(node: Node<'a, 'a>, path: &str) -> impl Iterator<Item = Node<'a, 'a>> + use<'a> {
    child(node, path).into_iter().flat_map(|list| list.children()).filter(Node::is_element)
}

fn dependency(node: Node) -> Dependency {
    Dependency {
        group: text(node, "groupId"),
        artifact: text(node, "artifactId"),
        scope: text(node, "scope"),
        is_on_tests: text(node, "type") == "test-jar" || text(node, "classifier") == "tests",
        is_optional: text(node, "optional") == "true",
        exclusions: elements(node, "exclusions").map(|excluded| text(excluded, "artifactId")).collect(),
    }
}

impl Pom {
    fn parse(source: &[u8]) -> Result<Self, String> {
        let (source, ..) = encoding_rs::UTF_8.decode(source);
        if source.as_bytes().find_iter("<").count() > MOST_TAGS {
            return Err(format!("it has more than {MOST_TAGS} tags"));
        }
        let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
        let document = Document::parse_with_options(&source, options).map_err(|error| error.to_string())?;
        let project = document.root_element();
        let mut values: BTreeMap<String, String> = elements(project, "properties")
            .map(|property| (property.tag_name().name().to_owned(), content(property)))
            .collect();
        let mut set =
            |name: String, node: Option<Node>| values.extend(node.map(|node| (name, content(node))));
        set("project.groupId".to_owned(), child(project, "parent.groupId"));
        for path in ["groupId", "artifactId", "parent.groupId", "parent.artifactId"] {
            set(format!("project.{path}"), child(project, path));
        }
        for path in ["build.sourceDirectory", "build.testSourceDirectory"] {
            set(format!("project.{path}"), child(project, path));
        }
        let plugins =
            elements(project, "build.pluginManagement.plugins").chain(elements(project, "build.plugins"));
        for compiler in plugins.filter(|plugin| text(*plugin, "artifactId") == "maven-compiler-plugin") {
            for name in ["release", "source", "encoding"] {
                set(format!("plugin.{name}"), child(compiler, &format!("configuration.{name}")));
            }
        }
        let is_named = |node: &Node, names: &[&str]| names.contains(&node.tag_name().name());
        let levels = child(project, "profiles").into_iter().flat_map(|profiles| profiles.descendants());
        let levels = levels
            .filter(|node| is_named(node, &["maven.compiler.release", "maven.compiler.source", "release"]));
        let levels = levels.map(content).collect::<Vec<_>>().join(" or ");
        values.extend((!levels.is_empty()).then(|| ("profiles.level".to_owned(), levels)));
        let filter = |node: Node| {
            let plugin = text(node.ancestors().find(|outer| is_named(outer, &["plugin"]))?, "artifactId");
            let is_for_running = RUNNERS.contains(&plugin.as_str());
            (is_for_running || plugin == "maven-compiler-plugin")
                .then(|| Filter { pattern: content(node), is_for_running })
        };
        let patterns = project
            .descendants()
            .filter(|node| is_named(node, &["include", "exclude", "testInclude", "testExclude"]));
        let compilers = project.descendants().filter(|node| {
            is_named(node, &["plugin"]) && text(*node, "artifactId") == "maven-compiler-plugin"
        });
        let properties =
            project.descendants().filter(|node| node.tag_name().name().starts_with("maven.compiler."));
        let settings =
            compilers.flat_map(|plugin| plugin.descendants()).filter(Node::is_element).chain(properties);
        let setting = |node: Node| {
            let is_a_processor =
                node.ancestors().any(|outer| outer.tag_name().name().starts_with("annotationProcessor"));
            let name = node.tag_name().name().trim_start_matches("maven.compiler.");
            let name = if is_a_processor && matches!(name, "artifactId" | "annotationProcessor") {
                "processor"
            } else {
                name
            };
            format!("{name}={}", content(node))
        };
        let runners = project.descendants().filter(|node| {
            is_named(node, &["plugin"]) && RUNNERS.contains(&text(*node, "artifactId").as_str())
        });
        let given =
            runners.flat_map(|plugin| plugin.descendants()).filter(|node| is_named(node, &GIVEN_TO_TESTS));
        let given = given
            .flat_map(|list| list.descendants())
            .filter(|node| node.is_element() && !content(*node).is_empty());
        Ok(Self {
            compiler: settings.map(setting).collect(),
            runner: given.map(setting).collect(),
            values,
            filters: patterns.filter_map(filter).collect(),
            parent_path: child(project, "parent.relativePath").map(content),
            modules: elements(project, "modules").map(content).collect(),
            dependencies: elements(project, "dependencies").map(dependency).collect(),
            managed: elements(project, "dependencyManagement.dependencies").map(dependency).collect(),
        })
    }

    fn inherit(&mut self, parent: &Self) {
        for (name, value) in &parent.values {
            self.values.entry(name.clone()).or_insert_with(|| value.clone());
        }
        let own: Vec<String> = self.dependencies.iter().map(|own| own.artifact.clone()).collect();
        self.dependencies
            .extend(parent.dependencies.iter().filter(|given| !own.contains(&given.artifact)).cloned());
        self.managed.extend(parent.managed.iter().cloned());
        self.compiler.extend(parent.compiler.iter().cloned());
        self.runner.extend(parent.runner.iter().cloned());
        self.filters.extend(parent.filters.iter().cloned());
    }

    /// A property that is not known stays as it is written.
    fn expand(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for _ in 0..MOST_STEPS {
            let Some((before, (name, after))) =
                text.split_once("${").and_then(|(before, rest)| Some((before, rest.split_once('}')?)))
            else {
                break;
            };
            let value = match name {
                "basedir" | "project.basedir" => ".",
                _ => self.values.get(name).map_or("", String::as_str),
            };
            if value.is_empty() {
                break;
            }
            text = [before, value, after].concat();
        }
        text
    }

    /// The first of these that is set.
    fn value(&self, names: &[&str]) -> Option<String> {
        names.iter().find_map(|name| self.values.get(*name)).map(|value| self.expand(value))
    }

    pub fn source_folder(&self) -> Option<String> {
        self.value(&["project.build.sourceDirectory"])
    }

    pub fn test_folder(&self) -> Option<String> {
        self.value(&["project.build.testSourceDirectory"])
    }

    /// The version of the language, with `1.8` as `8`.
    pub fn level(&self) -> Option<String> {
        let level = self.value(&[
            "plugin.release",
            "maven.compiler.release",
            "plugin.source",
            "maven.compiler.source",
        ]);
        let levels = level.into_iter().chain(self.value(&["profiles.level"]));
        levels
            .map(|level| level.strip_prefix("1.").unwrap_or(&level).to_owned())
            .reduce(|one, other| format!("{one} or {other}"))
    }

    pub fn encoding(&self) -> Option<String> {
        Some(self.value(&["plugin.encoding", "project.build.sourceEncoding"])?.to_uppercase())
    }

    pub fn dependencies(&self) -> Vec<Dependency> {
        let complete = |declared: &Dependency| {
            let artifact = self.expand(&declared.artifact);
            let managed = (self.managed.iter()).find(|managed| {
                managed.artifact == declared.artifact && managed.is_on_tests == declared.is_on_tests
            });
            let scope = managed.filter(|_| declared.scope.is_empty()).unwrap_or(declared);
            Dependency {
                group: self.expand(&declared.group),
                artifact,
                scope: self.expand(&scope.scope),
                exclusions: managed
                    .into_iter()
                    .chain([declared])
                    .flat_map(|it| it.exclusions.clone())
                    .collect(),
                ..*declared
            }
        };
        self.dependencies.iter().map(complete).collect()
    }
}

/// The error names the file that cannot be read, which may be a parent, and says why.
pub type Reading = Result<Rc<Pom>, (TreePath, String)>;

/// The Maven modules of one tree, each known by its folder.
pub struct Reactor<'a> {
    side: &'a Snapshot<'a>,
    written: RefCell<FxHashMap<String, Option<Reading>>>,
    effective: RefCell<FxHashMap<String, Option<Reading>>>,
    by_coordinates: OnceCell<FxHashMap<[String; 2], Vec<String>>>,
}

impl<'a> Reactor<'a> {
    pub fn new(side: &'a Snapshot<'a>) -> Self {
        let (written, effective, by_coordinates) = Default::default();
        Self { side, written, effective, by_coordinates }
    }

    fn written(&self, folder: &str) -> Option<Reading> {
        let read = || {
            let path = Some(paths::join(folder, FILE_NAME)).filter(|path| self.side.has_file(path))?;
            let source = self.side.bytes(&path).ok_or_else(|| "it is too large".to_owned());
            Some(source.and_then(|source| Pom::parse(&source)).map(Rc::new).map_err(|why| (path.into(), why)))
        };
        self.written.borrow_mut().entry(folder.to_owned()).or_insert_with(read).clone()
    }

    /// With what it inherits. `None` for a folder that has no `pom.xml`.
    pub fn pom(&self, folder: &str) -> Option<Reading> {
        let inherit = |mut nearest: Rc<Pom>| {
            let (mut pom, mut place) = (Pom::clone(&nearest), folder.to_owned());
            for _ in 0..MOST_STEPS {
                let Some((above, parent)) = self.parent(&place, &nearest) else { break };
                (place, nearest) = (above, parent?);
                pom.inherit(&nearest);
            }
            Ok(Rc::new(pom))
        };
        let read = || Some(self.written(folder)?.and_then(inherit));
        self.effective.borrow_mut().entry(folder.to_owned()).or_insert_with(read).clone()
    }

    /// The modules that the file at `path` lists, if it is a `pom.xml`, and that are not there.
    pub fn missing_modules(&self, path: &str) -> Vec<String> {
        let folder = paths::folder(path);
        let pom = (paths::name(path) == FILE_NAME).then(|| self.written(folder)?.ok()).flatten();
        let is_there = |place: String| self.side.has_file(&place) || self.written(&place).is_some();
        let modules = pom.iter().flat_map(|pom| &pom.modules);
        modules.filter(|module| !paths::follow(folder, module).is_some_and(is_there)).cloned().collect()
    }

    fn parent(&self, folder: &str, pom: &Pom) -> Option<(String, Reading)> {
        let artifact = pom.value(&["project.parent.artifactId"])?;
        let relative = pom.parent_path.as_deref().unwrap_or("..");
        let is_it = |place: &String| match self.written(place) {
            Some(Ok(found)) => found.value(&["project.artifactId"]).as_ref() == Some(&artifact),
            found => found.is_some(),
        };
        let place = (paths::follow(folder, relative.trim_end_matches(FILE_NAME)).filter(is_it))
            .or_else(|| self.module(&pom.value(&["project.parent.groupId"])?, &artifact, folder))?;
        self.written(&place).map(|parent| (place, parent))
    }

    /// The folder of the module with these coordinates. Of several, the one nearest to `near`.
    pub fn module(&self, group: &str, artifact: &str, near: &str) -> Option<String> {
        let modules = self.by_coordinates.get_or_init(|| {
            let mut modules: FxHashMap<[String; 2], Vec<String>> = FxHashMap::default();
            let listing = self.side.listing().unwrap_or_default().iter();
            for folder in listing
                .filter(|(path, _)| paths::name(path) == FILE_NAME)
                .map(|(path, _)| paths::folder(path))
            {
                if let Some(Ok(pom)) = self.written(folder) {
                    let key = ["project.groupId", "project.artifactId"].map(|name| pom.value(&[name]));
                    modules.entry(key.map(Option::unwrap_or_default)).or_default().push(folder.to_owned());
                }
            }
            modules
        });
        let shared =
            |folder: &&String| folder.split('/').zip(near.split('/')).take_while(|(a, b)| a == b).count();
        modules.get(&[group.to_owned(), artifact.to_owned()])?.iter().max_by_key(shared).cloned()
    }
}
