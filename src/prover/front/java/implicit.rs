//! The types that every file sees without an import.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

const JAVA_LANG: &str = "\
    AbstractMethodError Appendable ArithmeticException ArrayIndexOutOfBoundsException ArrayStoreException \
    AssertionError AutoCloseable Boolean BootstrapMethodError Byte CharSequence Character Class \
    ClassCastException ClassCircularityError ClassFormatError ClassLoader ClassNotFoundException \
    ClassValue CloneNotSupportedException Cloneable Comparable Deprecated Double Enum \
    EnumConstantNotPresentException Error Exception ExceptionInInitializerError Float FunctionalInterface \
    IO IllegalAccessError IllegalAccessException IllegalArgumentException IllegalCallerException \
    IllegalMonitorStateException IllegalStateException IllegalThreadStateException \
    IncompatibleClassChangeError IndexOutOfBoundsException InheritableThreadLocal InstantiationError \
    InstantiationException Integer InternalError InterruptedException Iterable LayerInstantiationException \
    LinkageError Long MatchException Math Module ModuleLayer NegativeArraySizeException \
    NoClassDefFoundError NoSuchFieldError NoSuchFieldException NoSuchMethodError NoSuchMethodException \
    NullPointerException Number NumberFormatException Object OutOfMemoryError Override Package Process \
    ProcessBuilder ProcessHandle Readable Record ReflectiveOperationException Runnable Runtime \
    RuntimeException RuntimePermission SafeVarargs ScopedValue SecurityException SecurityManager Short \
    StackOverflowError StackTraceElement StackWalker StrictMath String StringBuffer StringBuilder \
    StringIndexOutOfBoundsException SuppressWarnings System Thread ThreadDeath ThreadGroup ThreadLocal \
    Throwable TypeNotPresentException UnknownError UnsatisfiedLinkError UnsupportedClassVersionError \
    UnsupportedOperationException VerifyError VirtualMachineError Void WrongThreadException var";

/// No wildcard import can supply one of these without an ambiguity.
pub fn is_implicit(name: &str) -> bool {
    static NAMES: LazyLock<FxHashSet<&str>> = LazyLock::new(|| JAVA_LANG.split_whitespace().collect());
    NAMES.contains(name)
}
