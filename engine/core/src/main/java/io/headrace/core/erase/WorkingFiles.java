package io.headrace.core.erase;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The files that sources and targets keep in the data folder, beside the journal. */
record WorkingFiles(Path data) {
    /** The output that object-store targets have yet to upload. Their own bookkeeping is hidden, and holds no records. */
    List<String> staged() throws IOException {
        return find(data.resolve("staging"), Integer.MAX_VALUE, name -> !name.startsWith(".headrace"));
    }

    /** The files that sources have downloaded, and the scratch files of comparisons. */
    List<String> unexamined() throws IOException {
        return Stream.concat(
                        find(data.resolve("downloads"), Integer.MAX_VALUE, name -> true).stream(),
                        find(data, 1, name -> name.startsWith("validate-")).stream())
                .toList();
    }

    private static List<String> find(Path folder, int depth, Predicate<String> names) throws IOException {
        try (Stream<Path> files = Files.find(
                folder,
                depth,
                (file, facts) -> facts.isRegularFile()
                        && facts.size() > 0
                        && names.test(file.getFileName().toString()))) {
            return files.map(Path::toString).sorted().toList();
        } catch (NoSuchFileException none) {
            return List.of();
        } catch (UncheckedIOException e) {
            if (e.getCause() instanceof NoSuchFileException) {
                return find(folder, depth, names);
            } // A file went during the walk.
            throw e;
        }
    }
}
