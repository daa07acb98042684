package io.headrace.compare;

import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** What the folder {@code journal} of a running server shows about its segments. */
record SegmentFolders(Path journal) {
    /** Edition 0, which a rewrite deletes as its last step. */
    private static final String AS_WRITTEN = "19700101F.cq4";

    File open() {
        List<File> all = all();
        return all.get(all.size() - 1);
    }

    /** The length of every file in the closed segments, indexes included. */
    long closedBytes() {
        return closed().flatMap(SegmentFolders::entries).mapToLong(File::length).sum();
    }

    boolean isAllRewritten() {
        return closed().noneMatch(segment -> new File(segment, AS_WRITTEN).exists());
    }

    boolean isRewriting() {
        return Files.exists(journal.resolve("rewriting"));
    }

    private Stream<File> closed() {
        List<File> all = all();
        return all.stream().limit(all.size() - 1);
    }

    private List<File> all() {
        return entries(journal.toFile())
                .filter(entry -> Character.isDigit(entry.getName().charAt(0)))
                .sorted()
                .toList();
    }

    private static Stream<File> entries(File folder) {
        return Stream.of(requireNonNullElse(folder.listFiles(), new File[0]));
    }
}
