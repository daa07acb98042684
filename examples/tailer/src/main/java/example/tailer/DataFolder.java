package example.tailer;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.time.format.DateTimeFormatter.BASIC_ISO_DATE;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.stream.Stream;

/** The parts of a Headrace data folder that lie outside Chronicle's files: the durable mark, and the names of the segments. */
record DataFolder(Path root) {
    private static final int MARK_SEQ_OFFSET = 8;
    private static final int MARK_COMPLEMENT_OFFSET = 16;
    private static final int MARK_BYTES = 24;

    /** A segment's folder, which is one Chronicle queue. */
    record Segment(Path folder, long firstSeq) {
        List<String> files() {
            return names(folder).sorted().toList();
        }

        /** The highest edition in the folder now, or -1 if there is none. An edition is a daily cycle, counted from 1970. */
        int edition() {
            return names(folder)
                    .filter(name -> name.matches("\\d{8}F\\.cq4"))
                    .mapToInt(name -> (int) LocalDate.parse(name.substring(0, 8), BASIC_ISO_DATE)
                            .toEpochDay())
                    .max()
                    .orElse(-1);
        }
    }

    static DataFolder at(Path root) throws IOException {
        if (!Files.isReadable(root.resolve("durable"))) {
            throw new IOException(
                    root + " holds no journal that this user can read. Name a server's data folder, as its owner.");
        }
        return new DataFolder(root);
    }

    /** The last sequence that is on disk. The mark holds it twice, the second time complemented, and the lower copy counts. */
    long durableSeq() throws IOException {
        ByteBuffer mark =
                ByteBuffer.wrap(Files.readAllBytes(root.resolve("durable"))).order(LITTLE_ENDIAN);
        return mark.limit() < MARK_BYTES
                ? 0
                : Math.min(mark.getLong(MARK_SEQ_OFFSET), ~mark.getLong(MARK_COMPLEMENT_OFFSET));
    }

    long oldestSeq() {
        return segments().stream().mapToLong(Segment::firstSeq).findFirst().orElse(1);
    }

    /** Oldest first. A name is the segment's number, its first sequence and its time. */
    List<Segment> segments() {
        Path journal = root.resolve("journal");
        return names(journal)
                .filter(name -> name.matches("\\d{9}-\\d{19}-\\d+"))
                .sorted()
                .map(name -> new Segment(journal.resolve(name), Long.parseLong(name.split("-", -1)[1])))
                .toList();
    }

    private static Stream<String> names(Path folder) {
        return Stream.of(requireNonNullElse(folder.toFile().list(), new String[0]));
    }
}
