//! A commit's profile: a function of its changed paths, and never of its message.

use std::path::Path;

/// From the lowest priority to the highest. One path of a higher class decides the commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Profile {
    DocumentationOnly,
    NonSourcePatch,
    GovernanceConfig,
    SourceStructural,
    StateArtifactChange,
}

const STATE_NAMES: [&str; 3] = [
    "mechanical_refactor_reproduction_utils.py",
    "chain_report.md",
    "mechanical_refactor_passed_proofs.json",
];
const SOURCE_EXTENSIONS: &str = "asm astro bash bat c c++ cc cjs clj cljs cpp cr cs css cts cu cuh cxx d dart el elm erl ex exs f f90 fish \
    fs go graphql groovy h h++ hh hpp hrl hs hxx inl ipp ipynb java jl js jsx kt kts less lisp lua m mjs ml mli mm mts nim pas php pl pm \
    proto ps1 pxd py pyi pyw pyx r rb rkt rs s sass scala scm scss sh sol sql sv svelte swift tcl thrift ts tsx v vb vhd vue zig zsh";
const CONFIG_EXTENSIONS: &str = "bazel bzl cabal cfg cmake csproj dockerfile gemspec gn gni gradle ini lock m4 mk nix props sbt sln targets toml vcxproj";
/// Each may be followed by a dot and anything.
const CONFIG_NAMES: &str = ".babelrc .bazelrc .browserslistrc .clang-format .clang-tidy .coveragerc .dockerignore .editorconfig \
    .eslintignore .eslintrc .flake8 .gitattributes .gitignore .gitlab-ci .gitmodules .golangci .markdownlint .npmrc .nvmrc \
    .pre-commit-config .prettierignore .prettierrc .pylintrc .python-version .readthedocs .rubocop .ruby-version .shellcheckrc .style.yapf \
    .stylelintrc .swcrc .tool-versions .travis .yamllint .yarnrc .appveyor .cirrus .drone .codecov BUILD CMakeLists.txt CMakePresets \
    CODEOWNERS Containerfile Dockerfile GNUmakefile Gemfile Jenkinsfile Justfile Kbuild Kconfig MANIFEST.in Makefile Pipfile Podfile \
    Rakefile SConstruct Taskfile WORKSPACE appveyor azure-pipelines biome bitbucket-pipelines build.xml bun.lockb codecov compose.yaml \
    compose.yml composer.json conanfile configure.ac deno.json docker-compose environment.yaml environment.yml go.mod go.sum go.work \
    gradle.properties jsconfig justfile lefthook makefile meson.build meson_options.txt npm-shrinkwrap package-lock package.json \
    pnpm-lock pnpm-workspace pom.xml pylintrc pyrightconfig renovate rust-toolchain tsconfig turbo.json vcpkg.json";
const CONFIG_FOLDERS: [&str; 9] = [
    ".github/workflows/",
    ".github/actions/",
    ".github/dependabot.",
    ".circleci/",
    ".buildkite/",
    ".gitlab/ci/",
    ".ci/",
    ".husky/",
    "gradle/wrapper/",
];
const DOCUMENT_EXTENSIONS: &str = "adoc asciidoc markdown md mdx org pod rdoc rst texi textile";
/// With no extension, or with `.txt`.
const DOCUMENT_NAMES: &str = "AUTHORS CHANGELOG CHANGES CONTRIBUTING CONTRIBUTORS COPYING HISTORY INSTALL LICENCE LICENSE NEWS NOTICE README TODO";

fn lists(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|known| known == word)
}

/// Where this run's own state is, as paths in the tree.
#[derive(Default)]
pub struct StatePaths {
    pub proof_folder: Option<String>,
    pub report: Option<String>,
}

impl StatePaths {
    pub fn holds(&self, path: &str) -> bool {
        let name = path.rsplit('/').next().unwrap_or(path);
        // A proof folder that is the whole tree owns only its scripts.
        let is_a_script = name
            .strip_suffix(".py")
            .is_some_and(|stem| stem.len() >= 7 && stem.bytes().all(|byte| byte.is_ascii_hexdigit()));
        let is_in = |folder: &String| {
            if folder.is_empty() { is_a_script } else { Path::new(path).starts_with(folder) }
        };
        STATE_NAMES.contains(&name)
            || self.report.as_deref() == Some(path)
            || self.proof_folder.as_ref().is_some_and(is_in)
    }
}

impl Profile {
    pub fn of<'a>(paths: impl IntoIterator<Item = &'a str>, state: &StatePaths) -> Self {
        let class =
            |path: &str| if state.holds(path) { Self::StateArtifactChange } else { Self::of_file(path) };
        paths.into_iter().map(class).max().unwrap_or(Self::NonSourcePatch)
    }

    fn of_file(path: &str) -> Self {
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        let extension =
            name.rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase()).unwrap_or_default();
        if lists(SOURCE_EXTENSIONS, &extension) {
            return Self::SourceStructural;
        }
        let is_in = |names: &[&str]| folder.split('/').any(|part| names.contains(&part));
        let is_named = |known: &str| {
            name.strip_prefix(known).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        let lists_requirements = matches!(&*extension, "txt" | "in")
            && (name.contains("requirements") || name.contains("constraints") || is_in(&["requirements"]));
        let title = name.split(['.', '-']).next().unwrap_or_default().to_ascii_uppercase();
        if lists(DOCUMENT_EXTENSIONS, &extension) {
            Self::DocumentationOnly
        } else if lists_requirements
            || lists(CONFIG_EXTENSIONS, &extension)
            || CONFIG_NAMES.split_whitespace().any(is_named)
            || CONFIG_FOLDERS.iter().any(|start| path.starts_with(start))
        {
            Self::GovernanceConfig
        } else if matches!(&*extension, "" | "txt") && lists(DOCUMENT_NAMES, &title)
            || (extension == "txt" && is_in(&["doc", "docs", "Documentation"]))
        {
            Self::DocumentationOnly
        } else {
            Self::NonSourcePatch
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::StateArtifactChange => "state_artifact_change",
            Self::SourceStructural => "source_structural",
            Self::GovernanceConfig => "governance_config",
            Self::DocumentationOnly => "documentation_only",
            Self::NonSourcePatch => "non_source_patch",
        }
    }

    pub fn needs_an_after_run(self) -> bool {
        matches!(self, Self::SourceStructural | Self::GovernanceConfig)
    }
}
