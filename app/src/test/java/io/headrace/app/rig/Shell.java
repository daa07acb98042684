package io.headrace.app.rig;

import io.headrace.rig.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.agrona.IoUtil;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.opentest4j.TestAbortedException;

/** Runs commands in a scratch folder as a user would, and ends whatever a test leaves running. */
public final class Shell implements BeforeEachCallback, AfterEachCallback {
    /** These processes are short-lived, so they start fastest without the optimising compiler. */
    private static final String QUICK_START = "-XX:TieredStopAtLevel=1 -Xmx128m";

    private final List<Child> children = new CopyOnWriteArrayList<>();
    private Path folder;
    private Path logs;

    @Override
    public void beforeEach(ExtensionContext context) throws IOException {
        logs = Files.createTempDirectory("headrace-it").toRealPath();
        folder = Files.createDirectory(logs.resolve("work"));
    }

    @Override
    public void afterEach(ExtensionContext context) {
        children.forEach(Child::kill);
        if (context.getExecutionException()
                .filter(e -> !(e instanceof TestAbortedException))
                .isPresent()) {
            System.err.println("The failed test's files and logs are kept in " + logs);
        } else {
            IoUtil.delete(logs.toFile(), false);
        }
    }

    public Path path(String name) {
        return folder.resolve(name);
    }

    public Path write(String name, String text) throws IOException {
        Files.createDirectories(path(name).getParent());
        return Files.writeString(path(name), text);
    }

    public Child headrace(String... args) throws IOException {
        return start(List.of(Release.LAUNCHER.toString()), args);
    }

    /** Runs a script, in which {@code headrace} is on the path. */
    public Child sh(String script, String... args) throws IOException {
        return start(List.of("bash", "-o", "pipefail", "-ec", script, "script"), args);
    }

    /** Starts a server on free ports. */
    public Child serve(String... args) throws IOException {
        return start(List.of(Release.LAUNCHER.toString(), "run", "--http", "0", "--tcp", "0", "--admin", "0"), args)
                .awaitReady();
    }

    /** Runs a test's own main class on the release's jars. */
    public Child java(Class<?> main, String... args) throws IOException {
        String classPath = Release.HOME.resolve("lib") + "/*:" + Project.ROOT.resolve("app/target/test-classes");
        return start(
                List.of(
                        System.getProperty("java.home") + "/bin/java",
                        "@" + Release.HOME.resolve("bin/jvm.options"),
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        classPath,
                        main.getName()),
                args);
    }

    private Child start(List<String> command, String... args) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(
                        Stream.concat(command.stream(), Stream.of(args)).toList())
                .directory(folder.toFile());
        builder.environment().put("JAVA_OPTS", QUICK_START);
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        builder.environment().merge("PATH", Release.LAUNCHER.getParent().toString(), (old, ours) -> ours + ":" + old);
        Child child = new Child(builder, logs);
        children.add(child);
        return child;
    }
}
