package io.headrace.core.state;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.io.Disk;
import io.headrace.engine.io.StoredDocument;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.agrona.IoUtil;
import org.jspecify.annotations.Nullable;

/**
 * A flow's folder below {@code state} in the data folder. It holds the snapshots, and the working copy of one while the flow
 * runs. The methods that change it are for one thread at a time.
 */
public record StateFolder(Path folder, Disk disk) {
    /** The name of the folder that holds every flow's, in a data folder and in a backup. */
    public static final String NAME = "state";

    private static final String SNAPSHOT_PREFIX = "snapshot-";

    /** Beside the newest snapshot, the oldest within each of these ages is kept, for a rewind to start from. */
    private static final List<Duration> KEPT_AGES =
            List.of(Duration.ofHours(1), Duration.ofDays(1), Duration.ofDays(7));

    /** {@code flowKey} is the id that the flow had first. */
    public static StateFolder of(Path data, String flowKey, Disk disk) {
        return new StateFolder(data.resolve(NAME).resolve(flowKey), disk);
    }

    /** The finished snapshots, newest first. Any thread may ask. */
    public List<StateSnapshot> snapshots() throws IOException {
        List<StateSnapshot> found = new ArrayList<>();
        for (Path entry : entries(folder)) {
            Path file = entry.resolve(StateSnapshot.FILE);
            try {
                found.add(new StateSnapshot(entry, StoredDocument.decode(file.toString(), Files.readAllBytes(file))));
            } catch (NoSuchFileException unfinished) {
                // It is a working copy, or a snapshot that is being made or deleted.
            }
        }
        found.sort(Comparator.comparingLong(StateSnapshot::throughSeq)
                .thenComparing(StateSnapshot::takenAt)
                .reversed());
        return found;
    }

    /** Deletes the working copies and unfinished snapshots that a crash has left. */
    public void deleteUnfinished() throws IOException {
        for (Path entry : entries(folder)) {
            if (Files.notExists(entry.resolve(StateSnapshot.FILE))) {
                IoUtil.delete(entry.toFile(), true);
            }
        }
    }

    public void delete(Predicate<StateSnapshot> isUnwanted) throws IOException {
        for (StateSnapshot snapshot : snapshots()) {
            if (isUnwanted.test(snapshot)) {
                delete(snapshot);
            }
        }
    }

    /** The document goes first and for good, so that a crash leaves nothing that looks finished. */
    public void delete(StateSnapshot snapshot) throws IOException {
        Files.delete(snapshot.folder().resolve(StateSnapshot.FILE));
        disk.syncFolder(snapshot.folder());
        IoUtil.delete(snapshot.folder().toFile(), true);
    }

    public void deleteAll() throws IOException {
        delete(snapshot -> true);
        IoUtil.delete(folder.toFile(), true);
    }

    /** Deletes the snapshots other than {@code newest}, except a few of those that pass {@code isUseful}. */
    public void thin(StateSnapshot newest, Predicate<StateSnapshot> isUseful) throws IOException {
        Map<Long, Path> oldestByAge = new HashMap<>();
        for (StateSnapshot each : snapshots()) {
            Duration age = Duration.between(each.takenAt(), newest.takenAt());
            long passed =
                    KEPT_AGES.stream().filter(kept -> age.compareTo(kept) > 0).count();
            if (passed < KEPT_AGES.size() && isUseful.test(each)) {
                oldestByAge.put(passed, each.folder());
            }
        }
        delete(each -> !each.folder().equals(newest.folder()) && !oldestByAge.containsValue(each.folder()));
    }

    /** Notes that the flow had no further input through this sequence. */
    public StateSnapshot extend(StateSnapshot snapshot, long throughSeq) throws IOException {
        Map<String, Object> members = snapshot.members();
        members.put("throughSeq", throughSeq);
        return describe(snapshot.folder(), members);
    }

    /** Saves a store as a snapshot with this document. */
    StateSnapshot save(RocksStore store, Map<String, Object> members) throws IOException {
        Path copy = folder.resolve(SNAPSHOT_PREFIX + UUID.randomUUID());
        store.checkpoint(copy);
        disk.syncFolder(folder);
        return describe(copy, members);
    }

    /** Makes the folder for a working copy, with a snapshot's files or with none. */
    Path checkOut(@Nullable StateSnapshot snapshot) throws IOException {
        disk.createFolder(folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        Path copy = Files.createDirectory(folder.resolve("work-" + UUID.randomUUID()));
        for (Path file : snapshot == null ? List.<Path>of() : entries(snapshot.folder())) {
            String name = file.getFileName().toString();
            if (name.endsWith(".sst")) {
                Files.createLink(copy.resolve(name), file);
            } else if (!name.startsWith(StateSnapshot.FILE)) {
                Files.copy(file, copy.resolve(name));
            }
        }
        return copy;
    }

    RocksStore open(Path workingCopy) throws IOException {
        return RocksStore.open(workingCopy, requireNonNull(folder.getParent()));
    }

    private StateSnapshot describe(Path snapshot, Map<String, Object> members) throws IOException {
        Path file = snapshot.resolve(StateSnapshot.FILE);
        byte[] json = StoredDocument.encode(members);
        disk.replace(file, channel -> disk.write(channel, ByteBuffer.wrap(json), 0));
        return new StateSnapshot(snapshot, StoredDocument.decode(file.toString(), json));
    }

    /** A folder's entries, or none if it does not exist. */
    public static List<Path> entries(Path folder) throws IOException {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.toList();
        } catch (NoSuchFileException none) {
            return List.of();
        }
    }
}
