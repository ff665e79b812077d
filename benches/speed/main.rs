//! Measures speed and memory against baselines, on repositories that it generates.
//!
//! `cargo bench` runs everything; `cargo bench -- NAME` runs the benchmarks whose name has NAME.
//! Those that need real code or the Python verifier take its path from a variable: see docs/benchmarks.md.

mod history;
mod languages;
mod measure;
mod prover;
mod real;
mod repository;
mod scripts;
mod shapes;

fn main() {
    let filter: Option<String> = std::env::args().skip(1).find(|arg| !arg.starts_with('-'));
    let benchmarks: [(&str, fn()); 11] = [
        ("prove", prover::against_baselines),
        ("prove-large", prover::large),
        ("shapes", shapes::all),
        ("real-commits", real::commits),
        ("real-chain", real::chain),
        ("hook", history::hook),
        ("reconcile", history::reconcile),
        ("rewritten", history::rewritten),
        ("scripts", scripts::against_baselines),
        ("growth", scripts::growth),
        ("flood", scripts::flood),
    ];
    for (name, benchmark) in benchmarks {
        if filter.as_ref().is_none_or(|filter| name.contains(filter)) {
            println!("\n{name}");
            benchmark();
        }
    }
}
