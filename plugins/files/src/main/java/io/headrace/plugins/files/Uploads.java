package io.headrace.plugins.files;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.flow.TargetContext;
import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import io.headrace.kit.files.ObjectStore;
import io.headrace.kit.files.RemoteFiles;
import io.headrace.kit.remote.Remote;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import org.agrona.CloseHelper;

/**
 * Moves a commit's finished files to an object store. They are first uploaded unseen, and that is noted on disk.
 * Publishing uses an upload up, so after a crash the store can say whether it happened, even if a consumer has taken the
 * object since. A store that fails can lose an upload, so its word is not taken then: what is missing is sent again.
 */
record Uploads(Path folder, String prefix, Remote remote, ObjectStore store, TargetContext context) {
    /** S3 takes parts of 5 MiB and more, and 10,000 of them. */
    private static final long PART_BYTES = 16 << 20;

    private static final int MAX_PARTS = 10_000;

    /** Stores drop unpublished uploads after a day at the soonest. Past this, one that is gone may have been dropped. */
    private static final Duration TRUSTED = Duration.ofHours(12);

    private record Ticket(String path, String upload, List<String> parts, long at) {}

    /** {@code before} is the path of an object that an earlier commit published, or empty. */
    private record UploadNotes(String token, String before, Map<String, Ticket> tickets) {
        UploadNotes next(String nextToken) {
            return new UploadNotes(
                    nextToken, tickets.keySet().stream().max(String::compareTo).orElse(before), Map.of());
        }

        UploadNotes with(Map<String, Ticket> others) {
            return new UploadNotes(token, before, others);
        }
    }

    void publish(Manifest committed) throws IOException {
        List<OutputFile> files = waiting(committed);
        if (files.isEmpty()) {
            return;
        }
        UploadNotes stored = read();
        boolean isRepeat = stored.token().equals(committed.token());
        UploadNotes earlier = isRepeat ? stored : stored.next(committed.token());
        Map<String, Ticket> tickets = new ConcurrentHashMap<>(earlier.tickets());
        Parallel parallel = new Parallel(context.disk());
        parallel.forEach(
                files.stream()
                        .filter(file -> !tickets.containsKey(file.toString()))
                        .toList(),
                file -> {
                    if (isRepeat && remote.call(() -> isInStore(file))) {
                        Files.delete(file.finished(folder));
                    } else {
                        tickets.put(file.toString(), remote.call(() -> upload(file)));
                    }
                });
        write(earlier.with(tickets));
        try {
            // In order within a directory, for consumers that go by the last name that they saw.
            parallel.forEach(
                    List.copyOf(waiting(committed).stream()
                            .collect(Collectors.groupingBy(OutputFile::directory))
                            .values()),
                    inOrder -> {
                        for (OutputFile file : inOrder) {
                            remote.run(() -> publish(file, requireNonNull(tickets.get(file.toString())), earlier));
                            Files.delete(file.finished(folder));
                        }
                    });
        } catch (IOException e) {
            write(earlier.with(Map.of()));
            throw e;
        }
    }

    private List<OutputFile> waiting(Manifest committed) {
        return committed.entries(Manifest.State.FINISHED).stream()
                .map(Manifest.ManifestEntry::file)
                .filter(file -> Files.exists(file.finished(folder)))
                .toList();
    }

    private void publish(OutputFile file, Ticket ticket, UploadNotes earlier) throws Exception {
        String key = prefix + file;
        if (store.publish(key, ticket.upload(), ticket.parts()) || isInStore(file)) {
            return;
        }
        if (wasTaken(file, earlier)) {
            context.warn(
                    "%s was being published when Headrace stopped. It is gone, as is an earlier object, so a consumer is taken to have had it. If none did, 'headrace flow rewind %s --to %d --replace' writes it again."
                            .formatted(
                                    store.urlOf(key),
                                    context.flowId(),
                                    file.name().firstSeq()));
            return;
        }
        Ticket fresh = upload(file);
        if (!store.publish(key, fresh.upload(), fresh.parts())) {
            throw new Remote.Trouble("the upload of " + key + " was dropped before it was complete. It is sent again.");
        }
    }

    private boolean isInStore(OutputFile file) throws Exception {
        RemoteFiles.RemoteFile found = store.find(prefix + file);
        return found != null && found.size() == Files.size(file.finished(folder));
    }

    /** For an upload that is used up. That an earlier object is gone too shows that there is a consumer. */
    private boolean wasTaken(OutputFile file, UploadNotes earlier) throws Exception {
        Ticket ticket = earlier.tickets().get(file.toString());
        return ticket != null
                && Math.abs(System.currentTimeMillis() - ticket.at()) <= TRUSTED.toMillis()
                && !earlier.before().isEmpty()
                && store.find(prefix + file) == null
                && store.find(prefix + earlier.before()) == null;
    }

    private Ticket upload(OutputFile file) throws Exception {
        Path path = file.finished(folder);
        long at = System.currentTimeMillis();
        long size = Files.size(path);
        long partBytes = Math.max(PART_BYTES, size / MAX_PARTS + 1);
        String upload = store.begin(prefix + file);
        List<String> parts = new ArrayList<>();
        for (long next = 0; next < size; next += partBytes) {
            long start = next;
            long length = Math.min(partBytes, size - start);
            MessageDigest md5 = MessageDigest.getInstance("MD5");
            try (InputStream in = new DigestInputStream(slice(path, start, length), md5)) {
                in.transferTo(OutputStream.nullOutputStream());
            }
            // Clients do not all close what they read.
            List<InputStream> opened = new CopyOnWriteArrayList<>();
            try {
                parts.add(store.upload(
                        prefix + file,
                        upload,
                        new ObjectStore.UploadPart(parts.size() + 1, length, md5.digest(), () -> {
                            opened.add(slice(path, start, length));
                            return opened.get(opened.size() - 1);
                        })));
            } finally {
                CloseHelper.quietCloseAll(opened);
            }
        }
        return new Ticket(file.toString(), upload, parts, at);
    }

    private static InputStream slice(Path file, long start, long length) {
        try {
            return new Bounded(Channels.newInputStream(FileChannel.open(file).position(start)), length);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Path notes() {
        return folder.resolve(Root.OWN + "uploads");
    }

    private UploadNotes read() throws IOException {
        if (!Files.exists(notes())) {
            return new UploadNotes("", "", Map.of());
        }
        StoredDocument stored = StoredDocument.decode(notes().toString(), Files.readAllBytes(notes()));
        return new UploadNotes(
                stored.text("token"),
                stored.text("before"),
                stored.objects("uploads").stream()
                        .map(each -> new Ticket(
                                each.text("path"), each.text("upload"), each.texts("parts"), each.whole("at")))
                        .collect(Collectors.toMap(Ticket::path, each -> each)));
    }

    private void write(UploadNotes notes) throws IOException {
        byte[] document = StoredDocument.encode(Documents.object(
                "token",
                notes.token(),
                "before",
                notes.before(),
                "uploads",
                notes.tickets().values().stream()
                        .map(each -> Documents.object(
                                "path", each.path(), "upload", each.upload(), "parts", each.parts(), "at", each.at()))
                        .toList()));
        context.disk().replace(notes(), file -> context.disk().write(file, ByteBuffer.wrap(document), 0));
    }
}
