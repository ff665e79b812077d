//! How each language writes a body. Arguments go in place of `$1`, `$2` and `$3`. What a language lacks is empty.

pub struct Dialect {
    pub path: &'static str,
    /// Of the helper and the body. It calls the function with several arguments.
    pub file: &'static str,
    /// Of a simple statement.
    pub end: &'static str,
    pub and: &'static str,
    pub level: &'static str,
    pub declare: &'static str,
    /// Declares a variable that keeps its value, without a type if that can be.
    pub constant: &'static str,
    pub branch: &'static str,
    pub repeat: &'static str,
    pub defer: &'static str,
    pub closure: &'static str,
    /// Without it, a closure captures nothing that changes.
    pub setter: &'static str,
    pub call: &'static str,
    /// Of the parameters, the body and the result's type.
    pub function: &'static str,
    pub procedure: &'static str,
    /// A function's last statement.
    pub result: &'static str,
    pub parameter: &'static str,
    pub assigned_parameter: &'static str,
    pub number: &'static str,
    pub closure_type: &'static str,
    /// The type of a reference to the record, and the argument for it.
    pub cell: (&'static str, &'static str),
    /// A parameter that gets a copy of the record.
    pub copied_cell: &'static str,
    /// Each with how a number is passed as one.
    pub other_types: &'static [(&'static str, &'static str)],
}

pub const JAVASCRIPT: Dialect = Dialect {
    path: "src/main.js",
    file: "let level = 0;

function show(value) {
    console.log(value);
}

function advance(tag) {
    show(tag);
    level = (level * 3 + tag) % 9973;
    return level;
}

$1function work(first, second) {
    const cell = { value: 1 };
$2
}

for (let round = 0; round < 6; round++) {
    show(work(round, round * round + 200));
}
",
    end: ";",
    and: " && ",
    level: "level",
    declare: "let $1 = $2;",
    constant: "const $1 = $2;",
    branch: "if ($1) {\n$2\n}",
    repeat: "for (let $1 = 0; $1 < 3; $1++) {\n$2\n}",
    defer: "",
    closure: "const $1 = () => $2;",
    setter: "const $1 = () => ($2 = $3);",
    call: "$1()",
    function: "function helper($1) {\n$2\n}",
    procedure: "function helper($1) {\n$2\n}",
    result: "return $1;",
    parameter: "$1",
    assigned_parameter: "$1",
    number: "",
    closure_type: "",
    cell: ("", "cell"),
    copied_cell: "",
    other_types: &[],
};

pub const TYPESCRIPT: Dialect = Dialect {
    path: "src/main.ts",
    file: "let level = 0;

function show(value: number): void {
    console.log(value);
}

function advance(tag: number): number {
    show(tag);
    level = (level * 3 + tag) % 9973;
    return level;
}

$1function work(first: number, second: number): number {
    const cell: { value: number } = { value: 1 };
$2
}

for (let round = 0; round < 6; round++) {
    show(work(round, round * round + 200));
}
",
    function: "function helper($1): $3 {\n$2\n}",
    procedure: "function helper($1): void {\n$2\n}",
    parameter: "$1: $2",
    assigned_parameter: "$1: $2",
    number: "number",
    closure_type: "() => number",
    cell: ("{ value: number }", "cell"),
    ..JAVASCRIPT
};

pub const PYTHON: Dialect = Dialect {
    path: "main.py",
    file: "level = 0

class Cell:
    value = 1

def show(value):
    print(value)

def advance(tag):
    global level
    show(tag)
    level = (level * 3 + tag) % 9973
    return level

$1def work(first, second):
    cell = Cell()
$2

if __name__ == \"__main__\":
    for turn in range(6):
        show(work(turn, turn * turn + 200))
",
    end: "",
    and: " and ",
    declare: "$1 = $2",
    constant: "$1 = $2",
    branch: "if $1:\n$2",
    repeat: "for $1 in range(3):\n$2",
    closure: "$1 = lambda: $2",
    setter: "def $1():\n    nonlocal $2\n    $2 = $3\n    return $2",
    function: "def helper($1):\n$2",
    procedure: "def helper($1):\n$2",
    result: "return $1",
    ..JAVASCRIPT
};

pub const GO: Dialect = Dialect {
    path: "cmd/main/main.go",
    file: "package main

type Cell struct{ value int }

var level int

func show(value int) {
    println(value)
}

func advance(tag int) int {
    show(tag)
    level = (level*3 + tag) % 9973
    return level
}

$1func work(first int, second int) int {
    cell := Cell{value: 1}
$2
}

func main() {
    for round := 0; round < 6; round++ {
        show(work(round, round*round+200))
    }
}
",
    end: "",
    declare: "$1 := $2",
    constant: "$1 := $2",
    branch: "if $1 {\n$2\n}",
    repeat: "for $1 := 0; $1 < 3; $1++ {\n$2\n}",
    defer: "defer show($1)",
    closure: "$1 := func() int { return $2 }",
    setter: "$1 := func() int {\n    $2 = $3\n    return $2\n}",
    function: "func helper($1) $3 {\n$2\n}",
    procedure: "func helper($1) {\n$2\n}",
    result: "return $1",
    parameter: "$1 $2",
    assigned_parameter: "$1 $2",
    number: "int",
    closure_type: "func() int",
    cell: ("*Cell", "&cell"),
    copied_cell: "cell Cell",
    other_types: &[("int32", "int32($1)"), ("int32", "$1")],
    ..JAVASCRIPT
};

pub const JAVA: Dialect = Dialect {
    path: "src/main/java/app/Main.java",
    file: "package app;

import java.util.function.IntSupplier;

public class Main {
static class Cell {
    int value = 1;
}

static int level = 0;

static void show(long value) {
    System.out.println(value);
}

static int advance(int tag) {
    show(tag);
    level = (level * 3 + tag) % 9973;
    return level;
}

$1static int work(int first, int second) {
    Cell cell = new Cell();
$2
}

public static void main(String[] arguments) {
    for (int round = 0; round < 6; round++) {
        show(work(round, round * round + 200));
    }
}
}
",
    declare: "int $1 = $2;",
    constant: "var $1 = $2;",
    repeat: "for (int $1 = 0; $1 < 3; $1++) {\n$2\n}",
    closure: "IntSupplier $1 = () -> $2;",
    setter: "",
    call: "$1.getAsInt()",
    function: "private static $3 helper($1) {\n$2\n}",
    procedure: "private static void helper($1) {\n$2\n}",
    parameter: "$2 $1",
    assigned_parameter: "$2 $1",
    number: "int",
    closure_type: "IntSupplier",
    cell: ("Cell", "cell"),
    other_types: &[("long", "$1"), ("byte", "(byte) $1"), ("float", "$1")],
    ..JAVASCRIPT
};

pub const RUST: Dialect = Dialect {
    path: "src/main.rs",
    file: "use std::sync::atomic::{AtomicI64, Ordering};

#[derive(Clone, Copy)]
struct Cell {
    value: i64,
}

static LEVEL: AtomicI64 = AtomicI64::new(0);

fn show(value: i64) {
    println!(\"{value}\");
}

fn advance(tag: i64) -> i64 {
    show(tag);
    LEVEL.store((LEVEL.load(Ordering::SeqCst) * 3 + tag) % 9973, Ordering::SeqCst);
    LEVEL.load(Ordering::SeqCst)
}

$1fn work(first: i64, second: i64) -> i64 {
    let mut cell: Cell = Cell { value: 1 };
$2
}

fn main() {
    for round in 0..6 {
        show(work(round, round * round + 200));
    }
}
",
    level: "LEVEL.load(Ordering::SeqCst)",
    declare: "let mut $1: i64 = $2;",
    constant: "let $1 = $2;",
    branch: "if $1 {\n$2\n}",
    repeat: "for $1 in 0..3_i64 {\n$2\n}",
    closure: "let $1: &dyn Fn() -> i64 = &|| $2;",
    setter: "",
    function: "fn helper($1) -> $3 {\n$2\n}",
    procedure: "fn helper($1) {\n$2\n}",
    result: "$1",
    parameter: "$1: $2",
    assigned_parameter: "mut $1: $2",
    number: "i64",
    closure_type: "&dyn Fn() -> i64",
    cell: ("&mut Cell", "&mut cell"),
    copied_cell: "mut cell: Cell",
    other_types: &[("i32", "$1 as i32"), ("i32", "$1")],
    ..JAVASCRIPT
};
