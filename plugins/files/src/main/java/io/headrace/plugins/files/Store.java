package io.headrace.plugins.files;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import io.headrace.engine.flow.Progress;
import io.headrace.engine.flow.TargetContext;
import io.headrace.engine.io.Disk;
import io.headrace.engine.io.Documents;
import io.headrace.kit.IoErrors;
import io.headrace.plugins.files.Manifest.ManifestEntry;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Everything that a target does to the disk, in the order that survives a crash at any point. */
final class Store {
    /** A file is synced in the background each time it grows by this much, so that a commit finds little left to wait for. */
    private static final int EARLY_SYNC_BYTES = 2 << 20;

    /** With more under way the disk is the limit, and writing waits for it. */
    private static final int MAX_EARLY_SYNCS = 16;

    private final Root root;
    private final TargetContext context;
    private final Disk disk;
    private final Parallel parallel;
    private final Finisher finisher;
    private final Path manifestPath;
    private final SeqIndex index;
    private final Announcements announcements;

    /** Folders that have gained an entry since the last commit. */
    private final Set<Path> changedFolders = new LinkedHashSet<>();

    /** Linux reports a failed write to one sync only, so a commit must hear from these too. */
    private final List<CompletableFuture<?>> earlySyncs = new ArrayList<>();

    private @Nullable Manifest manifest;

    Store(Root root, TargetContext context) {
        String own = Root.OWN + context.flowIds().get(0) + "-" + context.id();
        this.root = root;
        this.context = context;
        this.disk = context.disk();
        this.parallel = new Parallel(disk);
        this.finisher = new Finisher(root.path(), disk);
        this.manifestPath = root.path().resolve(own + ".manifest");
        this.index = new SeqIndex(root.path().resolve(own + ".index"), disk);
        this.announcements = new Announcements(root.path().resolve(own + ".pending"), disk);
    }

    /** Output without a manifest belongs to a history that nothing is known of, and must not be written over. */
    @Nullable
    Progress stored() throws IOException {
        manifest = Manifest.read(manifestPath);
        if (manifest != null) {
            disk.syncFolder(root.path()); // The process that renamed the manifest may have died before doing this.
            return manifest.progress();
        }
        return root.finishedFiles().stream()
                .map(OutputFile::name)
                .max(Comparator.comparingInt(FileName::generation).thenComparingLong(FileName::lastSeq))
                .map(last -> new Progress("", Progress.UNKNOWN_EPOCH, last.generation(), last.lastSeq()))
                .orElse(null);
    }

    /** Rolls the last commit forward, and finishes the files that it left open at the lengths that it recorded. */
    void recover() throws IOException {
        root.open();
        disk.createFolder(root.path());
        Manifest last = manifest;
        List<ManifestEntry> known = last == null ? List.of() : last.entries();
        Set<Path> committed =
                known.stream().map(entry -> entry.file().temporary(root.path())).collect(Collectors.toSet());
        Set<Path> tidied = new LinkedHashSet<>();
        for (OutputFile file : announcements.read()) {
            tidied.add(file.folder(root.path()));
            for (Path left : committed.contains(file.temporary(root.path()))
                    ? List.<Path>of()
                    : List.of(file.temporary(root.path()), file.whole(root.path()))) {
                if (Files.isRegularFile(left, NOFOLLOW_LINKS)) {
                    Files.deleteIfExists(left);
                }
            }
        }
        syncFolders(tidied); // Or power loss could bring a file back once nothing announces it.
        index.cutTo(last == null ? 0 : last.indexBytes());
        if (last != null) {
            apply(last);
            List<ManifestEntry> unfinished = last.entries(Manifest.State.OPEN);
            if (!unfinished.isEmpty()) {
                Map<ManifestEntry, ManifestEntry> cut = new ConcurrentHashMap<>();
                parallel.forEach(unfinished, entry -> cut.put(entry, cutBack(entry)));
                List<ManifestEntry> inOrder = unfinished.stream()
                        .map(entry -> requireNonNull(cut.get(entry)))
                        .toList();
                seal(last.progress(), madeWhole(inOrder));
            }
        }
    }

    /** Must come before these files' first {@link #append}. */
    void announce(List<OutputFile> files) throws IOException {
        announcements.add(files);
    }

    /** Appends to a temporary file that holds {@code length} bytes, and returns its new length. */
    long append(OutputFile file, long length, ByteBuffer bytes) throws IOException {
        Path path = file.temporary(root.path());
        long end = length + bytes.remaining();
        if (length == 0) {
            Files.createDirectories(file.folder(root.path()));
            for (Path folder = file.folder(root.path());
                    folder != null && folder.startsWith(root.path()) && changedFolders.add(folder); ) {
                folder = folder.getParent();
            }
        }
        try (FileChannel channel = length == 0 ? create(path) : reopen(path, length)) {
            disk.write(channel, bytes, length);
        } catch (IOException e) {
            throw e instanceof FileSystemException ? e : new IOException(path + ": " + IoErrors.describe(e), e);
        }
        if (end / EARLY_SYNC_BYTES > length / EARLY_SYNC_BYTES) {
            awaitEarlySyncs(MAX_EARLY_SYNCS);
            earlySyncs.add(parallel.start(() -> syncAsItIs(path)));
        }
        return end;
    }

    /** Commits files that have been flushed. */
    void commit(Progress through, List<OpenFile> files) throws IOException {
        List<OpenFile> changed =
                files.stream().filter(file -> file.isDirty() || file.finishing).toList();
        parallel.forEach(changed, file -> sync(file.file(), file.length));
        if (index.pruneIfDue(context.firstKeptSeq(), files)) {
            // The last manifest must not cover the place where entries that are not yet committed now go.
            Manifest last = requireNonNull(manifest);
            new Manifest(last.progress(), last.token(), index.length(), last.entries()).write(manifestPath, disk);
        }
        index.add(changed);
        seal(through, madeWhole(files.stream().map(OpenFile::entry).toList()));
    }

    Replacement planReplacement(long afterSeq) throws IOException {
        return new Replacement(committedFiles(), afterSeq, index, manifest == null ? 0 : manifest.indexBytes());
    }

    /** The files that have a line from one of these positions. */
    List<String> filesWith(LongPredicate positions) throws IOException {
        Map<Long, OutputFile> byId = committedFiles().stream()
                .collect(Collectors.toMap(OutputFile::id, file -> file, (first, second) -> first));
        Set<OutputFile> found = new LinkedHashSet<>();
        index.read(manifest == null ? 0 : manifest.indexBytes(), byId.keySet(), (id, seq) -> {
            OutputFile file = positions.test(seq) ? requireNonNull(byId.get(id)) : null;
            if (file != null && seq <= file.name().lastSeq()) {
                found.add(file);
            }
        });
        return found.stream().map(root::placeOf).toList();
    }

    private List<OutputFile> committedFiles() throws IOException {
        List<OutputFile> files = root.finishedFiles();
        if (manifest != null) {
            manifest.entries(Manifest.State.OPEN).forEach(entry -> files.add(entry.file()));
        }
        return files;
    }

    /** Retires the files that hold anything after a position, and moves to it, in one commit. Call it after recovery. */
    void replaceAfter(Progress from) throws IOException {
        Replacement replacement = planReplacement(from.seq());
        // A carried file reuses its old temporary name, which the last manifest must no longer claim.
        seal(requireNonNull(manifest).progress(), List.of());
        seal(from, replacement.prepare(this, root));
    }

    void sync(OutputFile file, long length) throws IOException {
        Path path = file.temporary(root.path());
        try (FileChannel channel = reopen(path, length)) {
            disk.sync(channel, path);
        }
    }

    /** Carries the first records of a finished file of a spooled format into a new one, and returns its length. */
    long copyFirst(long records, long total, OutputFile file) throws IOException {
        changedFolders.add(file.folder(root.path()));
        return finisher.copyFirst(records, total, file);
    }

    /** One at a time, since each takes a good deal of memory. */
    private List<ManifestEntry> madeWhole(List<ManifestEntry> entries) throws IOException {
        List<ManifestEntry> made = new ArrayList<>();
        for (ManifestEntry entry : entries) {
            OutputFile file = entry.file();
            if (entry.state() == Manifest.State.FINISHED && file.name().isSpooled()) {
                made.add(new ManifestEntry(file, entry.state(), finisher.finish(file), entry.records()));
                changedFolders.add(file.folder(root.path()));
            } else {
                made.add(entry);
            }
        }
        return made;
    }

    /** The commit point, and what follows from it. */
    private void seal(Progress progress, List<ManifestEntry> entries) throws IOException {
        awaitEarlySyncs(0);
        syncFolders(changedFolders);
        changedFolders.clear();
        Manifest next = new Manifest(progress, UUID.randomUUID().toString(), index.length(), entries);
        next.write(manifestPath, disk);
        manifest = next;
        apply(next);
    }

    /** Does what a manifest says. Doing it again changes nothing, even after a consumer has taken the files away. */
    private void apply(Manifest committed) throws IOException {
        Set<Path> folders = new LinkedHashSet<>();
        List<TargetContext.Event> events = new ArrayList<>();
        for (ManifestEntry entry : committed.entries()) {
            Path path = entry.file().finished(root.path());
            if (entry.state() == Manifest.State.RETIRED) {
                Files.deleteIfExists(path);
            } else if (entry.state() == Manifest.State.FINISHED) {
                if (Files.exists(entry.file().whole(root.path()))) {
                    disk.rename(entry.file().whole(root.path()), path);
                }
                Files.deleteIfExists(entry.file().temporary(root.path()));
                events.add(new TargetContext.Event(
                        "file-closed",
                        1,
                        Documents.object(
                                "filepath",
                                root.placeOf(entry.file()),
                                "filename",
                                entry.file().name(),
                                "length",
                                entry.length(),
                                "record-count",
                                entry.records())));
            } else if (entry.state() == Manifest.State.LOST) {
                if (entry.file().name().isSpooled()) {
                    Files.deleteIfExists(entry.file().whole(root.path()));
                }
                events.add(reportLoss(entry));
            }
            if (entry.state() != Manifest.State.OPEN) {
                folders.add(entry.file().folder(root.path()));
            }
        }
        syncFolders(folders);
        root.settle(committed);
        committed
                .entries(Manifest.State.RETIRED)
                .forEach(entry -> removeIfEmpty(entry.file().folder(root.path())));
        if (!root.keepsFiles()) {
            syncFolders(folders); // Or power loss could bring back a file that no later manifest names.
            folders.forEach(this::removeIfEmpty);
        }
        context.publish(committed.token(), events);
        announcements.clear();
    }

    private void syncAsItIs(Path path) throws IOException {
        try (FileChannel channel = FileChannel.open(path, WRITE, NOFOLLOW_LINKS)) {
            disk.sync(channel, path);
        }
    }

    private void awaitEarlySyncs(int mostLeft) throws IOException {
        while (earlySyncs.size() > mostLeft) {
            Parallel.join(earlySyncs.remove(0));
        }
    }

    private TargetContext.Event reportLoss(ManifestEntry entry) {
        FileName name = entry.file().name();
        Path path = entry.file().temporary(root.path());
        context.warn(
                "the unfinished file %s was removed or cut short, and with it its records from sequence %d to %d. 'headrace flow rewind %s --to %d --replace' writes them again."
                        .formatted(path, name.firstSeq(), name.lastSeq(), context.flowId(), name.firstSeq()));
        return new TargetContext.Event(
                "file-lost",
                1,
                Documents.object(
                        "filepath",
                        path,
                        "record-count",
                        entry.records(),
                        "first-seq",
                        name.firstSeq(),
                        "last-seq",
                        name.lastSeq()));
    }

    private ManifestEntry cutBack(ManifestEntry entry) throws IOException {
        Path path = entry.file().temporary(root.path());
        try (FileChannel channel = FileChannel.open(path, WRITE, NOFOLLOW_LINKS)) {
            if (channel.size() < entry.length()) {
                return entry.as(Manifest.State.LOST);
            }
            disk.sync(channel.truncate(entry.length()), path);
            return entry.as(Manifest.State.FINISHED);
        } catch (NoSuchFileException gone) {
            return entry.as(Manifest.State.LOST);
        }
    }

    private void syncFolders(Set<Path> folders) throws IOException {
        parallel.forEach(List.copyOf(folders), folder -> {
            try {
                disk.syncFolder(folder);
            } catch (NoSuchFileException consumed) {
                return; // Whoever took the files took their folder too.
            }
        });
    }

    /** So that a wrong layout leaves no trace. */
    private void removeIfEmpty(Path folder) {
        for (Path each = folder;
                each != null
                        && !each.equals(root.path())
                        && Files.isDirectory(each, NOFOLLOW_LINKS)
                        && each.toFile().delete(); ) {
            each = each.getParent();
        }
    }

    static FileChannel create(Path path) throws IOException {
        return FileChannel.open(path, CREATE, TRUNCATE_EXISTING, WRITE, NOFOLLOW_LINKS);
    }

    private static FileChannel reopen(Path path, long length) throws IOException {
        FileChannel channel = FileChannel.open(path, WRITE, NOFOLLOW_LINKS);
        if (channel.size() != length) {
            channel.close();
            throw new FileSystemException(path.toString(), null, "something else changed this unfinished file");
        }
        return channel;
    }
}
