package io.headrace.storage;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.io.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Where things are in a data folder, and the identity that makes it one. */
record DataFolder(Path root) {
    /** The version of the folder as a whole: its layout, the segment names and the durable mark. Version 2 adds rewritten segments. */
    static final int VERSION = 2;

    private static final Pattern IDENTITY = Pattern.compile("headrace-journal (\\d{1,9})\\s+id (\\S+)\\s*");

    private static final Pattern OWN_NAMES = Pattern.compile(
            "(identity|lock|durable|checkpoint|checkpoint-spare|reserve|lost|expired|backup|admin)(\\.tmp)?|journal|set-aside|in-hand|erased|state");

    static boolean isOwn(Path entry) {
        return OWN_NAMES.matcher(entry.getFileName().toString()).matches();
    }

    Path spareCheckpoint() {
        return root.resolve("checkpoint-spare");
    }

    Path reserve() {
        return root.resolve("reserve");
    }

    Path lost() {
        return root.resolve("lost");
    }

    Path expired() {
        return root.resolve("expired");
    }

    Path erasures() {
        return root.resolve("erased");
    }

    Path backupMark() {
        return root.resolve("backup");
    }

    Path lock() {
        return root.resolve("lock");
    }

    Path durableMark() {
        return root.resolve("durable");
    }

    Path checkpoint() {
        return root.resolve("checkpoint");
    }

    Path setAside() {
        return root.resolve("set-aside");
    }

    Path journal() {
        return root.resolve("journal");
    }

    /** Where a segment's next edition is written, before it is moved into the segment's folder. */
    Path rewriting() {
        return journal().resolve("rewriting");
    }

    /** The segments, oldest first. */
    List<Segment> segments() throws IOException {
        try (Stream<Path> entries = Files.list(journal())) {
            return entries.map(Segment::parse)
                    .flatMap(Optional::stream)
                    .sorted(Comparator.comparingInt(Segment::number))
                    .toList();
        } catch (NoSuchFileException none) {
            return List.of();
        }
    }

    /** The segments that another follows, oldest first. */
    List<ClosedSegment> closedSegments() throws IOException {
        List<Segment> segments = segments();
        return IntStream.range(1, segments.size())
                .mapToObj(i ->
                        new ClosedSegment(segments.get(i - 1), segments.get(i).firstSeq()))
                .toList();
    }

    /** Reads the journal's id, and refuses a folder that this release cannot read. */
    String readId() throws IOException {
        if (!Files.isRegularFile(identity())) {
            throw new HeadraceException(
                    ErrorCode.JOURNAL_MISSING,
                    root
                            + " holds no journal. Name the server's data folder with --data, or start one with 'headrace run'.");
        }
        Matcher identity = IDENTITY.matcher(Files.readString(identity(), ISO_8859_1));
        if (!identity.lookingAt()) {
            throw new HeadraceException(
                    ErrorCode.JOURNAL_DAMAGED,
                    identity()
                            + " is damaged. Restore it from a backup, or delete it to keep the records under a new journal id.");
        }
        int version = Integer.parseInt(identity.group(1));
        if (version > VERSION) {
            throw tooNew(identity(), version);
        }
        return identity.group(2);
    }

    /** Gives a new folder its id. The caller holds the lock. */
    void createId(Disk disk) throws IOException {
        if (!Files.exists(identity())) {
            writeId(UUID.randomUUID().toString(), disk);
        }
    }

    /** Marks a folder of an earlier version, so that earlier releases refuse it. The caller holds the lock. */
    void upgrade(Disk disk) throws IOException {
        String id = readId();
        if (!Files.readString(identity(), ISO_8859_1).equals(identityOf(id))) {
            writeId(id, disk);
        }
    }

    private static String identityOf(String id) {
        return "headrace-journal " + VERSION + "\nid " + id + "\n";
    }

    void writeId(String id, Disk disk) throws IOException {
        disk.replace(identity(), file -> disk.write(file, ISO_8859_1.encode(identityOf(id)), 0), OwnerOnly.FILE);
    }

    static HeadraceException tooNew(Path file, int version) {
        return new HeadraceException(
                ErrorCode.FORMAT_TOO_NEW,
                file + " has format version " + version + ", which a newer Headrace wrote. Upgrade to read it.");
    }

    private Path identity() {
        return root.resolve("identity");
    }
}
