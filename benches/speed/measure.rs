//! Wall time and peak memory of a command.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Instant;

pub fn seconds(work: impl FnOnce()) -> f64 {
    let started = Instant::now();
    work();
    started.elapsed().as_secs_f64()
}

/// Runs a command that must succeed, with its output discarded.
pub fn succeed(command: &mut Command) {
    let status = command.stdout(Stdio::null()).stderr(Stdio::null()).status().expect("the command starts");
    assert!(status.success(), "{command:?}: {status}");
}

pub struct Usage {
    /// Of CPU, in the program and in the kernel.
    pub seconds: f64,
    /// The largest resident set of the command or any of its children.
    pub megabytes: f64,
}

pub fn megabytes(command: &Command) -> f64 {
    usage(command).megabytes
}

/// From GNU time, since a child of this program would inherit this program's own peak.
pub fn usage(command: &Command) -> Usage {
    let mut timed = Command::new("time");
    timed.args(["-f", "%U %S %M"]).arg(command.get_program()).args(command.get_args());
    timed.current_dir(command.get_current_dir().expect("the command has a folder"));
    timed.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let output = timed.stdout(Stdio::null()).output().expect("GNU time is installed");
    assert!(output.status.success(), "{command:?}: {}", output.status);
    let said = String::from_utf8_lossy(&output.stderr);
    let figures: Vec<f64> =
        said.lines().last().into_iter().flat_map(|line| line.split(' ')).flat_map(str::parse).collect();
    let [user, system, kilobytes] = figures[..] else { panic!("time printed {said}") };
    Usage { seconds: user + system, megabytes: kilobytes / 1024.0 }
}

pub fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

/// Alternates the two, so that a busy machine slows both alike, and prints their medians.
pub fn compare(
    label: &str,
    rounds: usize,
    mut ours: impl FnMut(),
    baseline_name: &str,
    mut baseline: impl FnMut(),
) {
    let (ours, theirs) = (0..rounds).map(|_| (seconds(&mut ours), seconds(&mut baseline))).unzip();
    let (ours, theirs) = (median(ours) * 1000.0, median(theirs) * 1000.0);
    let ratio =
        if ours < theirs { format!("1/{:.1}", theirs / ours) } else { format!("{:.2}", ours / theirs) };
    println!("  {label}: {ours:.1} ms; {baseline_name}: {theirs:.1} ms; ratio {ratio}");
}

/// The path in a variable. Without it, says what is left out.
pub fn given(variable: &str) -> Option<PathBuf> {
    let path = std::env::var_os(variable).map(|path| std::fs::canonicalize(path).expect("the path exists"));
    if path.is_none() {
        println!("  skipped: {variable} is not set");
    }
    path
}

/// A program of the Python verifier, by the end of its name.
pub fn peer(program: &str) -> Option<String> {
    let path = given("VERIFY_CHAIN_PEER")?.join(format!("mechanical_refactor_{program}.py"));
    Some(path.to_string_lossy().into_owned())
}
