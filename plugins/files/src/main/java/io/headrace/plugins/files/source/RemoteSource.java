package io.headrace.plugins.files.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.headrace.engine.source.Inlet;
import io.headrace.engine.source.PollingType;
import io.headrace.kit.RetryLater;
import io.headrace.kit.files.After;
import io.headrace.kit.files.FileOptions;
import io.headrace.kit.files.RemoteFiles;
import io.headrace.kit.files.RemoteFiles.RemoteFile;
import io.headrace.kit.files.RemoteOptions;
import io.headrace.kit.queue.BrokerMessage;
import io.headrace.kit.remote.Remote;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads another system's files. Each is copied beside the journal, and then read as a directory's would be. */
public final class RemoteSource implements PollingType.Source {
    /** A file that never rests must not keep a run from ending. */
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private static final Logger LOG = LoggerFactory.getLogger(RemoteSource.class);

    /** A file as it was last listed, since when it has been so, and since when it has been due. */
    private record FileSighting(Found file, long sameNanos, long firstNanos) {}

    private final Map<String, FileSighting> sightings = new HashMap<>();
    private final RemoteOptions options;
    private final Duration settle;
    private final Inlet inlet;
    private final Remote remote;
    private final ReadFiles read;
    private final Path copy;
    private final RemoteFiles files;
    private final String folder;
    private final @Nullable String archive;
    private boolean isWaiting;
    private long polls;

    public RemoteSource(
            String path,
            Duration settle,
            RemoteOptions options,
            Inlet inlet,
            Remote remote,
            Callable<RemoteFiles> connect)
            throws IOException {
        this.options = options;
        this.settle = settle;
        this.inlet = inlet;
        this.remote = remote;
        this.read = new ReadFiles(options.files(), options.after(), inlet);
        this.copy =
                Files.createDirectories(inlet.dataFolder().resolve("downloads")).resolve(inlet.id());
        Files.deleteIfExists(copy);
        this.files = remote.call(connect);
        this.folder = files.pathOf(path);
        this.archive = options.archiveTo() == null ? null : files.pathOf(options.archiveTo());
    }

    @Override
    public boolean poll() throws IOException {
        Map<Found, RemoteFile> listed = new HashMap<>();
        for (RemoteFile entry :
                remote.call(() -> files.list(folder, options.files().recursive()))) {
            if (isWanted(entry.path())) {
                listed.put(found(entry), entry);
            }
        }
        if (polls++ == 0 && listed.isEmpty()) { // In an object store, a mistyped path is just an empty one.
            LOG.info("Source '{}' finds no file in {} for now", inlet.id(), files.urlOf(folder));
        }
        List<Found> due = read.due(List.copyOf(listed.keySet()));
        sightings.keySet().retainAll(due.stream().map(Found::name).collect(Collectors.toSet()));
        long listedNanos = System.nanoTime();
        isWaiting = false;
        String trouble = null;
        for (Found file : due) {
            try {
                if (hasRested(file, listedNanos) && !inlet.isStopping()) {
                    take(file, requireNonNull(listed.get(file)));
                }
            } catch (AccessDeniedException e) { // The others need not wait for it.
                trouble = e.getMessage();
            }
        }
        if (!isWaiting) {
            read.onIdle();
            if (trouble != null) {
                throw new RetryLater(trouble, options.interval());
            }
        } else if (trouble != null) {
            inlet.warn(trouble);
        }
        return isWaiting;
    }

    @Override
    public boolean hasTried() {
        return polls > 1 || !isWaiting;
    }

    @Override
    public Duration pause() {
        return isWaiting && !settle.isZero() && settle.compareTo(options.interval()) < 0 ? settle : options.interval();
    }

    @Override
    public void close() {
        Remote.close(files::close);
    }

    private boolean isWanted(String path) {
        boolean isArchived = archive != null && archive.startsWith(folder) && path.startsWith(archive);
        return !isArchived
                && !path.endsWith("/")
                && Stream.of(path.substring(folder.length()).split("/", -1)).noneMatch(FileOptions::isUnfinished);
    }

    /** In place of an inode it has what tells one upload of an object from another. */
    private Found found(RemoteFile entry) {
        long upload = entry.tag().isEmpty()
                ? 0
                : UUID.nameUUIDFromBytes((entry.tag() + entry.modified()).getBytes(UTF_8))
                        .getMostSignificantBits();
        return new Found(copy, entry.path().substring(folder.length()), upload, entry.size(), entry.modified(), 0);
    }

    /** By our own clock, since the other system's may be off. */
    private boolean hasRested(Found file, long nowNanos) {
        FileSighting seen = sightings.merge(
                file.name(),
                new FileSighting(file, nowNanos, nowNanos),
                (old, now) -> old.file().equals(file) ? old : new FileSighting(file, nowNanos, old.firstNanos()));
        boolean hasRested = nowNanos - seen.sameNanos() >= settle.toNanos();
        if (!hasRested
                && (seen.sameNanos() == seen.firstNanos()
                        || seen.sameNanos() - seen.firstNanos() < PATIENCE.toNanos())) {
            isWaiting = true;
        } else if (!hasRested) {
            inlet.warn(file.name() + " keeps changing, and is read once it stops.");
        }
        return hasRested;
    }

    private void take(Found file, RemoteFile entry) throws IOException {
        if (entry.path().contains("\uFFFD") && remote.call(() -> files.find(entry.path())) == null) {
            throw new AccessDeniedException(files.urlOf(entry.path()), null, "its name is not UTF-8. Rename it.");
        }
        if (!read.isWhole(file)) {
            try {
                Map<String, String> attributes = download(entry);
                isWaiting |= attributes == null || read.read(file, attributes) == FileState.FilePhase.READING;
            } finally {
                Files.deleteIfExists(copy);
            }
        }
        if (options.after() != After.KEEP && read.isWhole(file)) {
            if (remote.call(() -> dispose(file, entry))) {
                read.forget(file.name());
            } else {
                isWaiting = true;
            }
        }
    }

    /** Returns its records' attributes, or null if it is no longer the file that was listed. */
    private @Nullable Map<String, String> download(RemoteFile entry) throws IOException {
        Map<String, String> own;
        try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(copy), 256 << 10)) {
            own = remote.call(() -> files.download(entry, out));
        } catch (IOException e) {
            if (isUnchanged(entry)) {
                throw e;
            }
            return null;
        }
        if (!isUnchanged(entry)) {
            return null;
        }
        if (Files.size(copy) != entry.size()) {
            throw new AccessDeniedException(
                    files.urlOf(entry.path()),
                    null,
                    "it is listed with " + entry.size() + " bytes, but " + Files.size(copy)
                            + " arrived. Check what lies between.");
        }
        Map<String, String> attributes = new LinkedHashMap<>(own);
        attributes.putAll(BrokerMessage.attributes(
                "file",
                files.nameOf(entry.path()),
                "filename",
                entry.name(),
                "mtime",
                entry.modified(),
                "baseDir",
                files.nameOf(folder)));
        return attributes;
    }

    /** Returns false if it has changed, and so has more to be read. Nothing in the archive is written over. */
    private boolean dispose(Found file, RemoteFile entry) throws Exception {
        String target = null;
        for (int number = 1; archive != null && (target == null || files.find(target) != null); number++) {
            target = archive
                    + file.name()
                            .substring(0, file.name().length() - entry.name().length())
                    + After.numbered(entry.name(), number);
        }
        if (!entry.isSameAs(files.find(entry.path()))) {
            return false;
        }
        if (target == null) {
            files.delete(entry);
        } else {
            files.move(entry, target);
        }
        return true;
    }

    private boolean isUnchanged(RemoteFile entry) throws IOException {
        return remote.call(() -> entry.isSameAs(files.find(entry.path())));
    }
}
