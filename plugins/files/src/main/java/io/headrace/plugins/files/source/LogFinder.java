package io.headrace.plugins.files.source;

import static io.headrace.plugins.files.source.TailSource.SETTLE;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.HeadraceException;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.source.Inlet;
import io.headrace.kit.Io;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Works out which file each of a {@code tail} source's logs is in now, and notices new logs. */
final class LogFinder {
    /** A listing can miss a file that is being renamed, and a copy can be slow to appear. */
    private static final long MEMORY_NANOS = Duration.ofMinutes(10).toNanos();

    private final List<Cursor> cursors = new ArrayList<>();
    private final Map<Found, byte[]> heads = new HashMap<>();
    private final List<Found> undecided = new ArrayList<>();
    private final TailType.Config config;
    private final Inlet inlet;

    LogFinder(TailType.Config config, Inlet inlet) {
        this.config = config;
        this.inlet = inlet;
        for (String key : inlet.names()) {
            StoredDocument stored = requireNonNull(inlet.position(key));
            if (stored.members().containsKey("head")) {
                cursors.add(Cursor.from(key, stored));
            }
        }
    }

    /** The files that the last {@link #place} left for later, because a rotation may still be writing them. */
    List<Found> undecided() {
        return undecided;
    }

    /** Returns the cursor of each file that is to be read. */
    Map<Found, Cursor> place(List<Found> files) throws IOException {
        undecided.clear();
        heads.keySet().retainAll(new HashSet<>(files));
        Map<Long, Found> byInode = new HashMap<>();
        files.forEach(file -> byInode.merge(
                file.inode(), file, (one, link) -> config.pattern().matches(one.lastName()) ? one : link));
        Map<Found, Cursor> placed = new HashMap<>();
        List<Cursor> homeless = new ArrayList<>();
        for (Cursor cursor : cursors) {
            Found file = byInode.get(cursor.inode);
            if (file != null
                    && !placed.containsKey(file)
                    && (file.equals(cursor.caughtUp) || continues(cursor, file))) {
                settle(cursor, file, placed);
            } else {
                homeless.add(cursor);
                noteTruncation(cursor, file);
            }
        }
        List<Found> others = byInode.values().stream()
                .filter(file -> !placed.containsKey(file) && file.size() > 0)
                .sorted(Found.OLDEST_FIRST)
                .toList();
        for (Found file : others) {
            if (config.pattern().matches(file.lastName())
                    || homeless.stream().anyMatch(cursor -> mayHaveBecome(cursor, file))) {
                consider(file, homeless, placed);
            }
        }
        for (Found file : others) {
            if (!placed.containsKey(file) && !undecided.contains(file) && isMissedRotation(file, placed)) {
                considerMissed(file, placed);
            }
        }
        for (Cursor cursor : homeless) {
            giveUpIfDue(cursor);
        }
        return placed;
    }

    /** A log that was begun and rotated between two looks never had a name that the pattern matched. */
    private static boolean isMissedRotation(Found file, Map<Found, Cursor> placed) {
        RotatedName name = RotatedName.of(file.name());
        return name.isRotated()
                && placed.values().stream().anyMatch(known -> known.renamed && name.follows(RotatedName.of(known.name)))
                && Files.isReadable(file.path());
    }

    private void considerMissed(Found file, Map<Found, Cursor> placed) throws IOException {
        if (!file.hasRested(SETTLE)) {
            undecided.add(file);
        } else if (head(file) != null) {
            begin(file, placed).renamed = true;
        }
    }

    /** Of files outside the pattern, only those named after a log are looked at for its copy. */
    private static boolean mayHaveBecome(Cursor cursor, Found file) {
        return file.name().startsWith(cursor.name.replaceFirst("\\.[^.]*$", "")) && Files.isReadable(file.path());
    }

    /** A file that no cursor is in: the new home of one, a copy that will be, or a new log. */
    private void consider(Found file, List<Cursor> homeless, Map<Found, Cursor> placed) throws IOException {
        boolean hasRested = file.hasRested(SETTLE);
        byte[] head = !hasRested && Log.isCompressed(file) ? null : head(file);
        if (head == null) {
            if (!hasRested) {
                undecided.add(file);
            }
            return;
        }
        // Under its old name too, since copying a folder or mounting a disk again gives its files new inodes.
        Cursor match = null;
        for (Cursor cursor : homeless) {
            boolean isCopy = Log.agree(head, cursor.head)
                    && (cursor.renamed || !cursor.name.equals(file.name()) || !cursor.truncated)
                    && continues(cursor, file);
            match = isCopy && (match == null || cursor.offset > match.offset) ? cursor : match;
        }
        boolean resembles = match == null
                && cursors.stream()
                        .anyMatch(cursor -> cursor.inode != file.inode()
                                && !cursor.name.equals(file.name())
                                && Log.agree(head, cursor.head));
        if (resembles && !hasRested && isNamedAfterALog(file)) {
            undecided.add(file);
            return;
        }
        if (match == null && isNamedAfterALog(file)) {
            match = shortCopy(file, head, homeless);
        }
        if (match != null) {
            homeless.remove(match);
            settle(match, file, placed);
        } else if (config.pattern().matches(file.lastName())) {
            begin(file, placed);
        }
    }

    private Cursor begin(Found file, Map<Found, Cursor> placed) {
        Cursor cursor = new Cursor(UUID.randomUUID().toString());
        cursor.name = file.name();
        cursor.inode = file.inode();
        cursor.isWatched = true;
        cursors.add(cursor);
        placed.put(file, cursor);
        return cursor;
    }

    private boolean isNamedAfterALog(Found file) {
        return cursors.stream().anyMatch(cursor -> !cursor.name.equals(file.name()) && mayHaveBecome(cursor, file));
    }

    /** Lines that came between a copy and the truncation have been read, and are not in the copy. Its cursor goes back to its end. */
    private @Nullable Cursor shortCopy(Found file, byte[] head, List<Cursor> homeless) throws IOException {
        for (Cursor cursor : homeless) {
            if (cursor.truncated && !cursor.name.equals(file.name()) && Log.agree(head, cursor.head)) {
                Cursor whole = new Cursor(cursor.key);
                try (InputStream in = Log.open(file)) {
                    for (byte[] piece = in.readNBytes(1 << 16); piece.length > 0; piece = in.readNBytes(1 << 16)) {
                        whole.advance(piece, piece.length);
                    }
                }
                if (whole.offset < cursor.offset) {
                    cursor.offset = whole.offset;
                    cursor.head = whole.head;
                    cursor.tail = whole.tail;
                    return cursor;
                }
            }
        }
        return null;
    }

    private void settle(Cursor cursor, Found file, Map<Found, Cursor> placed) throws IOException {
        placed.put(file, cursor);
        cursor.missingSince = null;
        cursor.goneAt = 0;
        cursor.isWatched = true;
        if (!cursor.name.equals(file.name()) || cursor.inode != file.inode()) {
            cursor.renamed |= !cursor.name.equals(file.name());
            cursor.truncated = false;
            cursor.name = file.name();
            cursor.inode = file.inode();
            inlet.commit(cursor.key, cursor.document());
        }
    }

    private void noteTruncation(Cursor cursor, @Nullable Found file) throws IOException {
        if (file != null && file.name().equals(cursor.name) && !cursor.renamed) {
            cursor.truncated = true;
            cursor.inode = 0;
            inlet.commit(cursor.key, cursor.document());
            inlet.count("headrace_source_truncations_total", "Followed files that were emptied or replaced in place.");
        }
    }

    private void giveUpIfDue(Cursor cursor) throws IOException {
        if (cursor.missingSince != null && cursor.goneAt == 0) {
            cursor.goneAt = System.currentTimeMillis();
        }
        Io.Task storeHeldEvent = cursor.storeHeldEvent;
        if (storeHeldEvent != null
                && cursor.goneAt != 0
                && undecided.isEmpty()) { // No copy is going to continue the event.
            storeHeldEvent.run();
            cursor.storeHeldEvent = null;
        }
        long since = requireNonNullElse(cursor.missingSince, System.nanoTime());
        cursor.missingSince = since;
        if (System.nanoTime() - since >= MEMORY_NANOS) {
            if (!cursor.ended) {
                LogReading.addEvent(inlet, "END", config.path().resolve(cursor.name), cursor.inode);
                cursor.ended = true;
                inlet.commit(cursor.key, cursor.document());
            }
            inlet.forget(cursor.key);
            cursors.remove(cursor);
        }
    }

    /** A file outside the pattern would not be read as a new log, so its bytes alone decide. */
    private boolean continues(Cursor cursor, Found file) throws IOException {
        if (!cursor.mayBe(file) && config.pattern().matches(file.lastName())) {
            return false;
        }
        try (InputStream in = Log.open(file)) {
            return cursor.seekIn(in);
        } catch (HeadraceException unsound) {
            return false;
        }
    }

    /** Null for a file whose compression is unsound, which is reported once it has stopped changing. */
    private byte @Nullable [] head(Found file) throws IOException {
        try {
            byte[] head = heads.containsKey(file) ? heads.get(file) : Log.head(file);
            heads.put(file, head);
            return head;
        } catch (HeadraceException unsound) {
            if (file.hasRested(SETTLE)) {
                inlet.warn(file.name() + ": " + unsound.getMessage());
            }
            return null;
        }
    }
}
