package io.headrace.server.sim;

import io.headrace.engine.io.Disk;
import io.headrace.rig.Project;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;

/** A disk whose every fault follows from a seed. One thread at a time calls it. */
final class SimulatedDisk extends Disk implements AutoCloseable {
    enum Fault {
        POWER_CUT,
        KILL,
        FAILED_CALL,
        FAILED_SYNC,
        FILLED
    }

    private static final long ENDLESS = Long.MAX_VALUE / 4;
    private static final Field PATH = pathField();

    /** Told before any failure is thrown. */
    Runnable onFailure = () -> {};

    final Map<String, Integer> tally;
    private final Path root;
    private final Path image;
    private final Random random;
    private final Flaw flaw;

    /** How far each segment has really been written, since its file is sparse. */
    private final Map<Path, Long> extents = new HashMap<>();

    private PageCache cache;
    private long capacity = ENDLESS;
    private int refusals;

    /** The file being written, and how long it can get. Measuring for each write would take most of the time. */
    private Path measured;

    private long endOfRoom;
    private Fault planned;
    private int callsLeft;
    private boolean dead;

    SimulatedDisk(Path root, Random random, Flaw flaw, Map<String, Integer> tally) throws IOException {
        this.root = Files.createDirectories(root);
        this.image = root.resolveSibling("image");
        this.random = random;
        this.flaw = flaw;
        this.tally = tally;
        this.cache = new PageCache(root);
    }

    void plan(Fault fault, int call) {
        planned = fault;
        callsLeft = call;
    }

    boolean isDead() {
        return dead;
    }

    boolean isSqueezed() {
        return capacity != ENDLESS;
    }

    /** Has another program leave only this much free. */
    void squeeze(long freeBytes) {
        capacity = used() + freeBytes;
        measured = null;
    }

    void free() {
        capacity = ENDLESS;
    }

    /** Takes the picture of what survives, and fails every later call. */
    void cutPower() throws IOException {
        tally.merge("power cuts", 1, Integer::sum);
        cache.cutPower(image, random);
        dead = true;
    }

    /** Call it once the process has let go of its files. */
    void reboot() throws IOException {
        if (Files.exists(image)) {
            cache.close();
            Project.delete(root);
            Files.move(image, root);
            cache = new PageCache(root);
            extents.clear();
        }
        dead = false;
    }

    /** Changes a file between two lives, for good. */
    void overwrite(Path file, String text) throws IOException {
        Files.writeString(file, text);
        cache.sync(file);
    }

    /** A consumer takes a finished file away, for good. */
    void consume(Path file) throws IOException {
        Files.delete(file);
        cache.syncFolder(file.getParent());
    }

    @Override
    public long freeBytes(Path folder) {
        return isSqueezed() ? Math.max(0, capacity - used()) : ENDLESS;
    }

    @Override
    public void inBackground(Runnable syncs) {
        syncs.run();
    }

    @Override
    public void write(FileChannel file, ByteBuffer bytes, long offset) throws IOException {
        Path path = pathOf(file);
        int length = bytes.remaining();
        long room = room(path, offset);
        boolean isFiller = length >= Long.BYTES && bytes.getLong(bytes.position()) == 0;
        if (dead || !isFiller || random.nextInt(64) == 0) {
            put(
                    path,
                    file,
                    bytes.slice().limit(dead ? 0 : (int) Math.min(room, (long) (length * random.nextDouble()))),
                    offset);
            step();
            room = room(path, offset);
        }

        put(path, file, bytes.slice().limit((int) Math.min(room, length)), offset);
        if (room < length) {
            tally.merge("writes to a full disk", 1, Integer::sum);
            if (++refusals % 6
                    == 0) { // Someone makes room in the end, or a write that waits for it would never return.
                free();
            }
            throw failure("No space left on device");
        }

        bytes.position(bytes.limit());
    }

    @Override
    public void sync(FileChannel file, Path path) throws IOException {
        if (!dead && planned == Fault.FAILED_SYNC && callsLeft <= 0) {
            planned = null;
            tally.merge("failed syncs", 1, Integer::sum);
            cache.failSync(path);
            if (flaw != Flaw.FAILED_SYNC_RETRIED) {
                throw failure("Input/output error");
            }
        }
        step();
        String name = path.getFileName().toString();
        boolean skipped = (flaw == Flaw.JOURNAL_SYNC_SKIPPED && name.endsWith(".cq4") && random.nextInt(4) == 0)
                || (flaw == Flaw.REWRITE_SYNC_SKIPPED && path.getParent().endsWith("rewriting"))
                || (flaw == Flaw.POSITION_SAVED_BEFORE_OUTPUT && name.startsWith("_tmp_"));
        if (!skipped) {
            cache.sync(path);
        }
    }

    @Override
    public void syncFolder(Path folder) throws IOException {
        step();
        if (flaw != Flaw.FOLDER_SYNC_SKIPPED || !folder.endsWith("journal")) {
            cache.syncFolder(folder);
        }
    }

    @Override
    public void rename(Path from, Path to) throws IOException {
        step();
        super.rename(from, to);
    }

    @Override
    public void close() {
        cache.close();
    }

    private void put(Path path, FileChannel file, ByteBuffer bytes, long offset) throws IOException {
        int length = bytes.remaining();
        if (length > 0) {
            super.write(file, bytes, offset);
            cache.onWrite(path, offset, length);
            if (path.toString().endsWith(".cq4") || path.endsWith("unopened")) {
                extents.merge(path.getParent(), offset + length, Math::max);
            }
        }
    }

    private void step() throws IOException {
        if (!dead && --callsLeft == 0) {
            switch (planned) {
                case POWER_CUT -> cutPower();
                case KILL -> {
                    tally.merge("kills", 1, Integer::sum);
                    dead = true;
                }
                case FAILED_CALL -> throw failure("Input/output error");
                case FAILED_SYNC -> {} // The next sync fails.
                case FILLED -> squeeze(0);
            }
        }
        if (dead) {
            throw failure("The process is gone");
        }
    }

    private IOException failure(String message) {
        measured = null;
        onFailure.run();
        return new IOException(message + " (simulated)");
    }

    /** How many bytes fit from this offset on. */
    private long room(Path path, long offset) {
        if (!isSqueezed()) {
            return ENDLESS;
        }
        if (!path.equals(measured) || offset == 0) {
            measured = path;
            endOfRoom = bytesOf(path.toFile()) + freeBytes(root);
        }
        return Math.max(0, endOfRoom - offset);
    }

    private long used() {
        return bytesOf(root.toFile());
    }

    private long bytesOf(File file) {
        File[] entries = file.listFiles();
        if (entries != null) {
            return Arrays.stream(entries).mapToLong(this::bytesOf).sum();
        }
        return file.getName().endsWith(".cq4t")
                ? 0
                : file.getName().endsWith(".cq4")
                        ? Math.min(
                                file.length(),
                                extents.getOrDefault(file.toPath().getParent(), ENDLESS))
                        : file.length();
    }

    private static Path pathOf(FileChannel file) {
        try {
            return Path.of((String) PATH.get(file));
        } catch (IllegalAccessException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }

    private static Field pathField() {
        try {
            Field path = Class.forName("sun.nio.ch.FileChannelImpl").getDeclaredField("path");
            path.setAccessible(true);
            return path;
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }
}
