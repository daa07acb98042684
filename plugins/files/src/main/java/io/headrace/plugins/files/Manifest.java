package io.headrace.plugins.files;

import io.headrace.engine.flow.Progress;
import io.headrace.engine.io.Disk;
import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One commit of a target, stored as JSON beside its output.
 *
 * @param token names the commit, so that its events are published once
 * @param indexBytes how much of the {@link SeqIndex} it covers
 */
record Manifest(Progress progress, String token, long indexBytes, List<ManifestEntry> entries) {
    /** What the commit says of a file. */
    enum State {
        /** Its temporary file holds this much, and will grow. */
        OPEN,
        /** Its temporary file is to be renamed. */
        FINISHED,
        /** Someone removed or shortened its temporary file. */
        LOST,
        /** A rewind has it deleted. */
        RETIRED
    }

    record ManifestEntry(OutputFile file, State state, long length, long records) {
        ManifestEntry as(State other) {
            return new ManifestEntry(file, other, length, records);
        }
    }

    static @Nullable Manifest read(Path path) throws IOException {
        StoredDocument stored;
        try {
            stored = StoredDocument.decode(path.toString(), Files.readAllBytes(path));
        } catch (NoSuchFileException none) {
            return null;
        }
        List<ManifestEntry> entries = new ArrayList<>();
        for (StoredDocument entry : stored.objects("files")) {
            entries.add(new ManifestEntry(
                    OutputFile.parse(entry.text("path")),
                    State.valueOf(entry.text("state")),
                    entry.whole("length"),
                    entry.whole("records")));
        }
        return new Manifest(Progress.from(stored), stored.text("token"), stored.whole("indexBytes"), entries);
    }

    void write(Path path, Disk disk) throws IOException {
        Map<String, Object> document = progress.document();
        document.putAll(Documents.object(
                "token",
                token,
                "indexBytes",
                indexBytes,
                "files",
                entries.stream()
                        .map(entry -> Documents.object(
                                "path",
                                entry.file(),
                                "state",
                                entry.state(),
                                "length",
                                entry.length(),
                                "records",
                                entry.records()))
                        .toList()));
        disk.replace(path, file -> disk.write(file, ByteBuffer.wrap(StoredDocument.encode(document)), 0));
    }

    List<ManifestEntry> entries(State state) {
        return entries.stream().filter(entry -> entry.state() == state).toList();
    }
}
