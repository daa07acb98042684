package io.headrace.storage;

import static java.time.format.DateTimeFormatter.BASIC_ISO_DATE;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One segment. Its folder's name says where it starts, so a seek opens only the segment it needs.
 *
 * <p>The file that the sequencer wrote is edition 0, and each rewrite makes the next edition. Only the highest edition in
 * the folder counts, so an older file that a crash has left or brought back is never read.
 *
 * @param number rises with each segment, and is the high half of a place in the journal
 * @param firstSeq the sequence of its first record
 * @param micros the journal's time when it began: no earlier record is later, and none of its own is earlier
 */
record Segment(Path folder, int number, long firstSeq, long micros) {
    private static final Pattern NAME = Pattern.compile("(\\d{9})-([0-8]\\d{18})-(\\d{16,18})");
    private static final String FILE_ENDING = "F.cq4";
    private static final Pattern EDITION_FILE = Pattern.compile("(\\d{8})F\\.(cq4|index)");

    static Segment of(DataFolder data, int number, long firstSeq, long micros) {
        String name = String.format(Locale.ROOT, "%09d-%019d-%016d", number, firstSeq, micros);
        return new Segment(data.journal().resolve(name), number, firstSeq, micros);
    }

    static Optional<Segment> parse(Path folder) {
        Matcher name = NAME.matcher(folder.getFileName().toString());
        if (!name.matches()) {
            return Optional.empty();
        }
        return Optional.of(new Segment(
                folder, Integer.parseInt(name.group(1)), Long.parseLong(name.group(2)), Long.parseLong(name.group(3))));
    }

    static int numberOf(long place) {
        return (int) (place >>> 32);
    }

    static long offsetOf(long place) {
        return place & 0xFFFFFFFFL;
    }

    long place(long offset) {
        return ((long) number << 32) | offset;
    }

    /** The same segment in another folder. */
    Segment in(Path otherFolder) {
        return new Segment(otherFolder, number, firstSeq, micros);
    }

    /** The highest edition in the folder now, or 0 if there is none. */
    int edition() throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.map(file -> file.getFileName().toString())
                    .filter(name -> name.endsWith(FILE_ENDING))
                    .mapToInt(Segment::editionOf)
                    .reduce(0, Math::max);
        } catch (NoSuchFileException removed) {
            return 0;
        }
    }

    /** The edition that a file in a segment's folder belongs to, or -1 if it is someone else's. */
    static int editionOf(String fileName) {
        Matcher name = EDITION_FILE.matcher(fileName);
        return name.matches()
                ? (int) LocalDate.parse(name.group(1), BASIC_ISO_DATE).toEpochDay()
                : -1;
    }

    /** The file of the highest edition. */
    Path file() throws IOException {
        return file(edition());
    }

    /** Chronicle names a file after the day of its cycle, and an edition is a cycle. */
    Path file(int edition) {
        return folder.resolve(day(edition) + FILE_ENDING);
    }

    Path index(int edition) {
        return folder.resolve(day(edition) + "F.index");
    }

    private static String day(int edition) {
        return BASIC_ISO_DATE.format(LocalDate.ofEpochDay(edition));
    }

    /** Chronicle's lock and settings, which matter only while the segment is written. */
    Path chronicleMetadata() {
        return folder.resolve("metadata.cq4t");
    }

    /** Where its file is made, before Chronicle may see it. */
    Path unopenedFile() {
        return folder.resolve("unopened");
    }

    String name() {
        return folder.getFileName().toString();
    }

    /** The length of its file, which is more than it holds while it is open. */
    long bytes() throws IOException {
        return file().toFile().length();
    }
}
