package io.headrace.rig;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Where the checkout's files are. */
public final class Project {
    public static final Path ROOT = Path.of(System.getProperty("headrace.root")).normalize();

    private Project() {}

    /** A file of the shared cases beside the checkout. The test is skipped if they are absent. */
    public static Path sharedCase(String name) {
        Path path = ROOT.resolveSibling("shared/cases").resolve(name);
        assumeTrue(Files.exists(path), () -> "The shared cases are not beside this checkout: no " + path);
        return path;
    }

    public static List<Path> list(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.sorted().toList();
        }
    }

    /** The files below a folder, in the order of their paths. */
    public static List<Path> filesBelow(Path folder) throws IOException {
        if (!Files.exists(folder)) {
            return List.of();
        }
        try (Stream<Path> files = Files.walk(folder)) {
            return files.filter(Files::isRegularFile).sorted().toList();
        }
    }

    /** Deletes a tree without following its links. */
    public static void delete(Path folder) throws IOException {
        try (Stream<Path> paths = Files.walk(folder)) {
            for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(path);
            }
        }
    }

    public static void copy(Path from, Path to) throws IOException {
        for (Path file : filesBelow(from)) {
            Path copy = to.resolve(from.relativize(file));
            Files.createDirectories(copy.getParent());
            Files.copy(file, copy);
        }
    }
}
