import java.io.PrintStream;
import java.io.StringWriter;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.tools.ToolProvider;

/** Compiles every tree with one warm javac, and runs each entry point under a class loader of its own. */
public class Run {
    /** The arguments are the number of trees, the property that they set, and their main classes. */
    public static void main(String[] arguments) throws Exception {
        var javac = ToolProvider.getSystemJavaCompiler();
        var manager = javac.getStandardFileManager(null, null, null);
        for (int tree = 0; tree < Integer.parseInt(arguments[0]); tree++) {
            Path classes = Files.createDirectory(Path.of(tree + "/classes"));
            var errors = new StringWriter();
            try (var paths = Files.walk(Path.of(tree + "/src")); var out = new PrintStream(tree + ".out")) {
                var sources = manager.getJavaFileObjectsFromPaths(paths.filter(Files::isRegularFile).sorted().toList());
                var options = List.of("-proc:none", "-XDstringConcat=inline", "-cp", classes.toString(), "-d", classes.toString());
                if (!javac.getTask(errors, manager, null, options, null, sources).call()) {
                    Files.writeString(Path.of(tree + ".unbuilt"), errors.toString());
                    continue;
                }
                System.setOut(out);
                for (String entry : List.of(arguments).subList(2, arguments.length)) {
                    if (!Files.exists(classes.resolve(entry.replace('.', '/') + ".class"))) {
                        continue;
                    }
                    System.clearProperty(arguments[1]);
                    try (var loader = new URLClassLoader(new URL[] {classes.toUri().toURL()}, null)) {
                        loader.loadClass(entry).getMethod("main", String[].class).invoke(null, (Object) new String[0]);
                        out.println("--");
                    } catch (ReflectiveOperationException | LinkageError | StackOverflowError error) {
                        Files.writeString(Path.of(tree + ".err"), error + ": " + error.getCause());
                    }
                }
            }
        }
    }
}
