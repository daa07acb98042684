package io.headrace.server.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.headrace.kit.IoErrors;
import io.headrace.kit.Libraries;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.agrona.IoUtil;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A plugin whose jars are not in {@code lib}. A release keeps them in {@code plugins/<name>}. In a checkout that is its
 * module, which Maven builds on first use.
 */
public record PluginFolder(String name) {
    private static final Logger LOG = LoggerFactory.getLogger(PluginFolder.class);
    private static final Path HOME =
            Path.of(System.getProperty("headrace.root", ".")).toAbsolutePath().normalize();
    private static final boolean IS_CHECKOUT = Files.exists(HOME.resolve("pom.xml"));

    /** Where a release keeps the sources of the plugins that it lacks, laid out as in a checkout. */
    private static final Path SOURCES = IS_CHECKOUT ? HOME : HOME.resolve("src");

    private static final List<String> COMPILED_AGAINST = List.of("engine/api/src/main", "engine/kit/src/main");

    /** Lets plugins load each other's jars. */
    public static final class Installed implements Libraries {
        @Override
        public ClassLoader load(String name, ClassLoader parent) {
            return new PluginFolder(name).load(parent);
        }
    }

    /** The folders of all the plugins whose sources this installation has, by name. */
    static List<PluginFolder> all() {
        String[] names = requireNonNullElse(SOURCES.resolve("plugins").toFile().list(), new String[0]);
        return Stream.of(names).sorted().map(PluginFolder::new).toList();
    }

    public Path jars() {
        return IS_CHECKOUT ? built() : HOME.resolve("plugins").resolve(name);
    }

    public boolean isAdded() throws IOException {
        return IS_CHECKOUT ? isBuilt() : Files.isDirectory(jars());
    }

    /** Builds the plugin unless it is there. Other processes may be doing the same. */
    public void add() throws IOException {
        if (isAdded()) {
            return;
        }
        try (FileChannel file = FileChannel.open(
                        Files.createDirectories(module().resolve("target")).resolve("lock"),
                        StandardOpenOption.CREATE,
                        StandardOpenOption.WRITE);
                FileLock lock = file.lock()) {
            if (!isAdded()) {
                LOG.info("Building the plugin {}, which takes a moment the first time", name);
                IoUtil.delete(built().toFile(), true);
                runMaven();
                if (!IS_CHECKOUT) {
                    Files.move(built(), jars(), StandardCopyOption.ATOMIC_MOVE);
                }
            }
        }
    }

    /** Loads the plugin's jars. A plugin that a release lacks is an {@link IllegalArgumentException}. */
    public ClassLoader load(ClassLoader parent) {
        try {
            if (IS_CHECKOUT) {
                add();
            } else if (!isAdded()) {
                throw new IllegalArgumentException(
                        "this needs the plugin " + name + ". Add it with 'headrace plugin add " + name + "'.");
            }
            return Libraries.inFolder(name, jars(), parent);
        } catch (IOException e) {
            throw new IllegalArgumentException("the plugin " + name + " cannot be loaded: " + IoErrors.describe(e), e);
        }
    }

    Path module() {
        return SOURCES.resolve("plugins").resolve(name);
    }

    private Path built() {
        return module().resolve("target/lib");
    }

    private boolean isBuilt() throws IOException {
        long builtAt = module().resolve("target/built").toFile().lastModified();
        List<Path> inputs = new ArrayList<>(List.of(module().resolve("pom.xml")));
        if (Files.exists(module().resolve("src/main"))) {
            inputs.add(module().resolve("src/main"));
            COMPILED_AGAINST.forEach(folder -> inputs.add(HOME.resolve(folder)));
        }
        for (Path input : inputs) {
            try (Stream<Path> files = Files.walk(input)) {
                if (files.anyMatch(file -> file.toFile().lastModified() > builtAt)) {
                    return false;
                }
            }
        }
        return Files.isDirectory(built());
    }

    private void runMaven() throws IOException {
        // Maven leaves a list that has not changed untouched, and its time is what tells that the build is current.
        Files.deleteIfExists(module().resolve("target/built"));
        ProcessBuilder command = new ProcessBuilder(
                        "mvn",
                        "-B",
                        "-q",
                        "package",
                        "-Dmaven.test.skip",
                        "-Dheadrace.lib=" + HOME.resolve(IS_CHECKOUT ? "app/target/lib" : "lib"))
                .directory(module().toFile())
                .redirectErrorStream(true);
        Process maven;
        try {
            maven = command.start();
        } catch (IOException e) {
            throw new IOException(
                    "mvn was not found. Install Maven and a JDK"
                            + (IS_CHECKOUT
                                    ? "."
                                    : ", or copy plugins/" + name + " from another installation of this release."),
                    e);
        }
        maven.getOutputStream().close();
        String output = new String(maven.getInputStream().readAllBytes(), UTF_8);
        if (maven.onExit().join().exitValue() != 0) {
            throw new IOException("'mvn package' failed in " + module() + ":\n" + output.strip());
        }
    }
}
